"""Decides which trails in a context are one bug. One pass of a compiler shows beside each neighbour that it takes."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from slicecheck.corpus.casefile import read_content
from slicecheck.corpus.locate import find_case_files
from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.habits import Habits
from slicecheck.diagnosis.joining import Bug
from slicecheck.diagnosis.looks import starts_wrong
from slicecheck.diagnosis.manners import manner_or_message
from slicecheck.diagnosis.parting import Members
from slicecheck.diagnosis.surroundings import ARRANGEMENTS, COUNTS
from slicecheck.diagnosis.table import Table
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Needs, Traits, traits_of
from slicecheck.results.misreadings import MISREADINGS
from slicecheck.results.outcome import Outcome
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import Array

T = TypeVar("T")

_SURE = 1.0  # points
_TELLING = 5  # halvings. Rarer still says no more
_SAMPLE, _QUICK = 1000, 5000  # so many bundled cases tell what is rare, of at most so many elements
_VALUES = Outcome.WRONG, "values"


class _Run:
    """Its cases in a context, less those that something else fails."""

    def __init__(self, failing: Sequence[Traits], passing: Sequence[Traits]) -> None:
        self._failing, self._passing = Table(failing), Table(passing)
        calls = [*failing, *passing]
        self._ops, self._dtypes = {call.op for call in calls}, {call.dtype for call in calls}

    @functools.cached_property
    def _selected(self) -> Array:
        found: Array = _bundled().having(*self._ops) & _bundled().having(*self._dtypes)
        return found

    def rarity(self, needs: Needs) -> float:
        """How often they halve the bundled cases of its operators and dtypes. Its own may be too few, or all alike."""
        return math.log2((1 + self._selected.sum()) / (1 + (self._selected & _bundled().covered(needs)).sum()))

    def share(self, needs: Needs, failing: int | None = None) -> float:
        """Of failures, among the cases that meet the needs. `failing` stands for the number of those, if given."""
        failing = int(self._failing.covered(needs).sum()) if failing is None else failing
        return (failing + 0.5) / (failing + int(self._passing.covered(needs).sum()) + 1)


class _Group:
    """What is taken for one bug."""

    def __init__(self, bug: Bug, failures: list[Failure], run: _Run) -> None:
        self.bug, self.failures = bug, failures
        calls: list[Trail | Failure] = [*bug.trails, *failures]
        self.needs = Needs.shared_by([call.traits for call in calls])
        self.facts = calls[0].traits.facts & self.needs.features
        self.share = run.share(self.needs, len(failures))
        self.ways = {manner_or_message(call.result) for call in bug.trails or failures}
        self.contexts = {frozenset(call.case.context) for call in bug.trails or failures}
        self.cuts = set(map(_cuts, bug.trails))
        self.ranks = {trail.traits.rank for trail in bug.trails}
        self.starts = [wrong for failure in failures if (wrong := starts_wrong(failure.result)) is not None]
        habits = Habits.of(failure.result for failure in failures)
        self.misread = {name for name in MISREADINGS if habits[name, True] >= max(1, habits[name, False])}


def join_in_context(
    members: Members, unexplained: Sequence[Failure], passing: Sequence[Traits]
) -> tuple[list[Bug], Members]:
    """The bugs, and the failures of each trail. All of these have a context, and `passing` are the run's cases.

    Failures that the experiments left `unexplained` go to the bug that they are most like, if to any.
    """
    run = _Run([failure.traits for failure in itertools.chain(unexplained, *members.values())], passing)
    alike = (Bug(trails) for trails in _by(_setting, members))
    groups = _joined([_Group(bug, [f for trail in bug.trails for f in members[trail]], run) for bug in alike], run)
    homes = dict(members)
    for failures in _by(lambda f: (f.case.context, manner_or_message(f.result)), unexplained):
        stray = _Group(Bug(), failures, run)
        most, trail = max(((_points(g, stray, run), g.bug.trails[0]) for g in groups), key=operator.itemgetter(0))
        if most > 0:
            homes[trail] = homes[trail] + failures
    return [group.bug for group in groups], homes


def _joined(groups: list[_Group], run: _Run) -> list[_Group]:
    """The two that are most alike become one, again and again."""
    points = functools.cache(functools.partial(_points, run=run))
    while len(groups) > 1:
        groups.sort(key=lambda group: -len(group.failures))
        larger, smaller = pair = max(itertools.combinations(groups, 2), key=lambda pair: points(*pair))
        if points(*pair) <= 0:
            break
        bug = Bug(larger.bug.trails + smaller.bug.trails, larger.bug.doubts | smaller.bug.doubts)
        if points(*pair) < _SURE or larger.ways.isdisjoint(smaller.ways):
            bug.doubts[smaller.bug.trails[0]] = points(*pair)
        groups = [*(g for g in groups if g not in pair), _Group(bug, larger.failures + smaller.failures, run)]
    return groups


def _points(larger: _Group, smaller: _Group, run: _Run) -> float:
    return sum(worth * count for worth, count in _signs(larger, smaller, run).values())


def _signs(larger: _Group, smaller: _Group, run: _Run) -> dict[str, tuple[float, float]]:
    """Each has its points, and how often they count. docs/causes.md says how the points were chosen."""
    both = larger.needs.or_else(smaller.needs)
    ways, firsts = larger.ways & smaller.ways, larger.bug.trails[:1] + smaller.bug.trails[:1]
    dtypes_apart = any(a.case.dtype in b.passing_dtypes for a, b in itertools.permutations(firsts, 2))
    extends = any(a < b for a, b in itertools.product(larger.contexts, smaller.contexts))
    ours, theirs = larger.misread, smaller.misread
    return {
        "to begin with": (-1.4, 1),
        "each halving of the bundled cases by what all their failures have": (0.9, min(_TELLING, run.rarity(both))),
        "the share of failures that is lost as one": (-3, max(larger.share, smaller.share) - run.share(both)),
        "the smaller lacks a fact that all the larger's failures have": (-0.5, not larger.facts <= smaller.facts),
        "minimal calls that take the same elements": (0.7, bool(larger.cuts & smaller.cuts)),
        "minimal calls of the same rank": (0.7, bool(larger.ranks & smaller.ranks)),
        "the smaller fails alike in a context that includes one of the larger's": (0.5, bool(ways) and extends),
        "one is right in the other's dtype": (-0.7, dtypes_apart),
        "they fail in different ways": (-1.7, not ways),
        "a wrong answer would vanish among refusals that need less": (-3, _would_vanish(smaller, larger)),
        "wrong values, which say less than the same words or site": (-1, _VALUES in ways),
        "one misreading gives the answers of both": (0.4, bool(ours & theirs)),
        "each has a misreading of its own": (-2, bool(ours and theirs and not ours & theirs)),
        "the first element is wrong more often in one": (-1.1, _distance(larger.starts, smaller.starts)),
    }


def _would_vanish(wrong: _Group, refused: _Group) -> bool:
    ours, theirs = ({outcome for outcome, _ in group.ways} for group in (wrong, refused))
    needs_more = not (wrong.facts - refused.facts).isdisjoint(ARRANGEMENTS)
    return theirs == {Outcome.REFUSED} and Outcome.WRONG in ours and Outcome.REFUSED not in ours and needs_more


def _setting(trail: Trail) -> object:
    """Trails with the same one differ in little but their operator."""
    return trail.core, trail.case.dtype, manner_or_message(trail.result), trail.traits.facts.difference(COUNTS)


def _cuts(trail: Trail) -> object:
    """What it takes of each axis. Those of length 1 are left out, since a neighbour may need a rank."""
    case = trail.case
    windows = legal_windows(case.params, case.shape, case.index_dtype) or ()
    return tuple(tuple(axis for axis in zip(case.shape, w.axes, strict=True) if axis[0] != 1) for w in windows)


def _distance(ours: list[bool], theirs: list[bool]) -> float:
    """Between the shares that are true. It counts in full from seven of each on."""
    if not ours or not theirs:
        return 0
    return abs(statistics.fmean(ours) - statistics.fmean(theirs)) * min(1, math.log(1 + min(len(ours), len(theirs)), 8))


@functools.cache
def _bundled() -> Table:
    files = (file for file in find_case_files(["builtin"]) if file.family.startswith("contexts/"))
    cases = [case for file in files for case in read_content(file.path, file.family).cases if case.size <= _QUICK]
    return Table([traits_of(case) for case in cases[:: 1 + len(cases) // _SAMPLE]])


def _by(key: Callable[[T], object], items: Iterable[T]) -> list[list[T]]:
    found: dict[object, list[T]] = {}
    for item in items:
        found.setdefault(key(item), []).append(item)
    return list(found.values())
