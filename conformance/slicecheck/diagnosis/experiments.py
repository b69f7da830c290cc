"""Finds causes by experiment: shrinks a few failures of each kind, joins those that meet, and varies what is left."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.causes import is_right_alone, manner, smallest_first
from slicecheck.diagnosis.census import Census
from slicecheck.diagnosis.gaps import find_gaps
from slicecheck.diagnosis.joining import Bug, join
from slicecheck.diagnosis.lab import MOST_ELEMENTS, Ask, Lab, Spent
from slicecheck.diagnosis.likeness import Suspect
from slicecheck.diagnosis.looks import Look, look
from slicecheck.diagnosis.trails import Trail, follow, vary_axes, vary_dtype
from slicecheck.diagnosis.traits import Needs, Traits, traits_of
from slicecheck.diagnosis.translation import Link, in_other_operators
from slicecheck.diagnosis.writeup import write_up
from slicecheck.results.controls import holds
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, Standing, kind
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass

CALLS = 3000  # at most, however quick they are
_IN_VAIN = 6  # failures of one operator and manner that are shrunk and show nothing new
_SAMPLE = 600  # passing cases of each operator, against which needs are chosen
# Silent wrong answers matter most, and each call that hangs may use up all the time.
_URGENCY = (Outcome.WRONG, Outcome.REFUSED, Outcome.ERROR, Outcome.ACCEPTED, Outcome.CRASH, Outcome.TIMEOUT)


class _Failure(NamedTuple):
    case: Case
    result: Result
    traits: Traits
    manner: tuple[str, str]
    look: Look | None


def worth_experiments(result: Result) -> bool:
    """Not so a failure that needs earlier calls, or whose reason a baseline gives."""
    return result.failed and not result.after and result.baseline != Standing.KNOWN


def investigate(results: Sequence[Result], cases: Mapping[str, Case], ask: Ask, calls: int = CALLS) -> list[Finding]:
    """`cases` are those of the results, by id. Failures that the calls did not suffice for are in no finding."""
    new = filter(worth_experiments, results)
    inquiry = _Inquiry([_failure(cases[result.id], result) for result in smallest_first(new)], results, Lab(ask, calls))
    with contextlib.suppress(Spent):
        inquiry.run(last={result.id for gap in find_gaps(results) for result in gap.members})

    @functools.cache
    def passing(op: str, klass: CaseClass = CaseClass.VALID) -> list[Traits]:
        passed = [cases[r.id] for r in results if r.op == op and r.klass == klass and holds(r)]
        made = [case for case, r in inquiry.lab.made if r.op == op and r.klass == klass and holds(r)]
        return [traits_of(case) for calls in (passed, made) for case in calls[:: 1 + len(calls) // _SAMPLE]]

    @functools.cache
    def sureness(trail: Trail) -> tuple[int, float]:
        """How many features it needs, and then the share of failures among the calls that have all its traits."""
        failing = sum(_fits(trail, failure) for failure in inquiry.failures)
        right = sum(map(trail.reach.met_by, passing(trail.case.op, trail.result.klass)))
        return len(trail.traits.core), failing / (1 + failing + right)

    def sort_out() -> tuple[dict[Trail, list[_Failure]], list[Bug]]:
        members: dict[Trail, list[_Failure]] = {trail: [] for trail in inquiry.trails}
        for failure in inquiry.failures:
            if trail := inquiry.explains(failure, sureness) or inquiry.resembles(failure):
                members[trail].append(failure)
        suspects = [Suspect(trail, [failure.traits for failure in own]) for trail, own in members.items()]
        return members, join(suspects, set(inquiry.links), census, _unchecked(results))

    census = Census(results, cases)
    members, bugs = sort_out()
    if contested := inquiry.contested(bugs):
        with contextlib.suppress(Spent):
            inquiry.decide(contested)
        members, bugs = sort_out()
    findings = []
    for bug in bugs:
        if own := [failure.result for trail in bug.trails for failure in members[trail]]:
            findings.append(write_up(bug, own, passing, results, cases))
    return findings


def _unchecked(results: Sequence[Result]) -> set[str]:
    """The operators that refuse hardly any invalid case."""
    invalid = Counter((r.op, r.outcome) for r in results if r.klass == CaseClass.INVALID)
    return {op for op, _ in invalid if invalid[op, Outcome.ACCEPTED] > 2 * invalid[op, Outcome.PASS]}


def _failure(case: Case, result: Result) -> _Failure:
    """A case whose operator is also wrong alone stands for that bug."""
    if case.context and result.control and not is_right_alone(result):
        case = replace(case, context=())
    return _Failure(case, result, traits_of(case), manner(result), look(result))


class _Inquiry:
    def __init__(self, failures: list[_Failure], results: Sequence[Result], lab: Lab) -> None:
        self.failures, self.lab = failures, lab
        self.trails: list[Trail] = []
        self.links: list[Link] = []
        self._followed: dict[str, Trail | None] = {}  # by the failure's id
        self._dtypes = sorted({"float32", "int8", "int32", *(r.dtype for r in results if r.outcome != Outcome.SKIPPED)})

    def run(self, last: set[str]) -> None:
        """What tells most comes first, since the budget may end it at any point. `last` has what seems a gap."""
        for seems_a_gap in (False, True):
            for failure in self._in_turn():
                if (failure.result.id in last) == seems_a_gap and not self.resembles(failure):
                    self._follow(failure)
        for trail in self.trails:
            self._vary(trail)
        # A second bug can hide among the failures that a wide one seems to explain. So those that differ get a trial.
        in_vain: Counter[object] = Counter()
        for failure in self._in_turn():
            group = failure.case.op, failure.manner
            if self._is_novel(failure) or (in_vain[group] < _IN_VAIN and not self.explains(failure)):
                found = self._follow(failure)
                in_vain[group] += not found
                for trail in found:
                    self._vary(trail)

    def explains(self, failure: _Failure, merit: Callable[[Trail], Any] | None = None) -> Trail | None:
        """The trail that it was seen to lead to, or else the best one that it has all the traits of."""
        if failure.result.id in self._followed:
            return self._followed[failure.result.id]
        return max((t for t in self.trails if _fits(t, failure)), key=merit or _narrowness, default=None)

    def resembles(self, failure: _Failure) -> Trail | None:
        """For a failure that could not be shrunk, being disputed, huge or too late: a trail whose features it has."""
        outcome = failure.result.outcome

        def fits(trail: Trail) -> bool:
            if failure.result.klass == CaseClass.DISPUTED:
                alike = (trail.result.klass, kind(trail.result.outcome)) == (CaseClass.VALID, kind(outcome))
            else:
                alike = trail.manner == failure.manner and trail.result.klass == failure.result.klass
            # The interpreter's other dtypes were never tried.
            dtypes = trail.reach.dtypes if failure.case.dtype in failure.case.params.DTYPES else frozenset()
            alike = alike and trail.may_look(failure.look)
            if MOST_ELEMENTS < max(trail.case.shape, default=0) <= max(failure.case.shape, default=0):
                return alike  # only an empty input with such an axis can be tried, so the trail has idle features
            return alike and Needs(dtypes, trail.reach.min_rank, None, trail.core).met_by(failure.traits)

        return max((t for t in self.trails if t.case.op == failure.case.op and fits(t)), key=_narrowness, default=None)

    def contested(self, bugs: list[Bug]) -> list[_Failure]:
        """The failures that were not shrunk, and have all that two bugs need."""
        return [f for f in self._in_turn() if sum(any(_fits(t, f) for t in bug.trails) for bug in bugs) > 1]

    def decide(self, contested: list[_Failure]) -> None:
        """Shrinks each, only to see which of the known trails it meets."""
        for failure in contested:
            if (trail := follow(failure.case, self.lab, list(self.trails))) in self.trails:
                self._followed[failure.result.id] = trail

    def _in_turn(self) -> Iterator[_Failure]:
        """The smallest of each operator and manner, then the second of each, and so on."""
        groups: dict[object, list[_Failure]] = {}
        for failure in sorted(self.failures, key=_urgency):
            if failure.result.klass != CaseClass.DISPUTED:
                groups.setdefault((failure.case.op, failure.manner, bool(failure.case.context)), []).append(failure)
        for row in itertools.zip_longest(*groups.values()):
            yield from (failure for failure in row if failure and failure.result.id not in self._followed)

    def _follow(self, failure: _Failure) -> list[Trail]:
        """Returns the trails that it found: its own, and those of other operators that are asked for the same."""
        count = place = len(self.trails)
        self._followed[failure.result.id] = follow(failure.case, self.lab, self.trails)
        while place < len(self.trails):
            trail, place = self.trails[place], place + 1
            ops = sorted({other.case.op for other in self.failures if other.manner == trail.manner})
            self.links += in_other_operators(trail, ops, self.lab, self.trails)
            if trail.case.dtype != "float32":  # or each dtype would be shrunk anew
                vary_dtype(trail, self.lab, self._dtypes)
        return self.trails[count:]

    def _is_novel(self, failure: _Failure) -> bool:
        """Whether it has a feature, or a dtype that matters, that no failure on its trail was seen to have."""
        trail = self.explains(failure) or self.resembles(failure)
        if not trail:
            return True
        seen = trail.failing.values()
        if failure.case.dtype in trail.passing_dtypes and not any(t.dtype in trail.passing_dtypes for t in seen):
            return True
        return bool(failure.traits.core.difference(*(traits.features for traits in seen)))

    def _vary(self, trail: Trail) -> None:
        vary_axes(trail, self.lab)
        vary_dtype(trail, self.lab, self._dtypes)


def _fits(trail: Trail, failure: _Failure) -> bool:
    alike = trail.case.op == failure.case.op and trail.manner == failure.manner and trail.may_look(failure.look)
    return alike and trail.reach.met_by(failure.traits)


def _urgency(failure: _Failure) -> tuple[int, bool, str]:
    """Splits go first, since slices can then be asked for their pieces, which saves shrinking."""
    return _URGENCY.index(failure.result.outcome), not failure.case.params.OUTPUTS_FIELD, failure.case.op


def _narrowness(trail: Trail) -> tuple[int, bool, int, int]:
    return len(trail.traits.core), trail.case.dtype != "float32", trail.traits.rank, sum(trail.reach.sizes)
