"""Decides which trails are one bug, of those that need no context."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from slicecheck.diagnosis.census import Census
from slicecheck.diagnosis.checks import Checks
from slicecheck.diagnosis.descriptions import need_two_descriptions
from slicecheck.diagnosis.kinship import group_of, kin
from slicecheck.diagnosis.likeness import Suspect, keeps_to, may_be_one, signs
from slicecheck.diagnosis.trails import Link, Trail
from slicecheck.results.outcome import Outcome
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES

_SURE, _SLIGHT = 4.0, 2.0  # points


@dataclass
class Bug:
    trails: list[Trail] = field(default_factory=list)
    doubts: dict[Trail, float] = field(default_factory=dict)  # joined on few points, or fail in another way

    def by_operator(self) -> list[Bug]:
        ops = sorted({trail.case.op for trail in self.trails})
        return [Bug([trail for trail in self.trails if trail.case.op == op]) for op in ops]


def join(
    suspects: list[Suspect], links: Collection[Link], same_bytes: Collection[Link], census: Census, checks: Checks
) -> list[Bug]:
    """From the simplest on, each joins the bug of the one earlier trail that it is most like, or starts its own.

    So a trail that shrank badly, and has the features of two bugs, cannot tie those together.
    What operators with hardly any `checks` accept is one bug, whichever rule it breaks: they trust their input.
    """

    def are_linked(a: Trail, b: Trail) -> bool:
        return (a, b) in links or (b, a) in links

    @functools.cache
    def weigh(*pair: Suspect) -> float:
        first, second = sorted(pair, key=_simplicity)
        found = signs(first, second, are_linked(first.trail, second.trail), census)
        return sum(worth * count for worth, count in found.values())

    def points(root: Trail, first: Suspect, second: Suspect) -> float:
        a, b = first.trail, second.trail
        if all(trail.case.op in checks.missing and trail.result.outcome == Outcome.ACCEPTED for trail in (a, b)):
            return math.inf
        if a.result.klass == CaseClass.INVALID and (a.case.op, a.core) == (b.case.op, b.core):
            return math.inf  # one check is missing, whatever comes of that
        linked = are_linked(a, b)
        twinned = first.twins.proven and second.twins.proven and first.twins.overlap(second.twins)
        if not (twinned or may_be_one(a, b, linked)) or not (linked or a is root or keeps_to(root, a, b)):
            return -math.inf
        return weigh(first, second)

    def joined(least: float) -> list[Bug]:
        bugs: list[Bug] = []
        placed: dict[Suspect, Bug] = {}
        for suspect in sorted(suspects, key=_simplicity):
            options = ((points(bug.trails[0], earlier, suspect), bug) for earlier, bug in placed.items())
            most, bug = max([(least, Bug()), *options], key=lambda option: option[0])
            if not bug.trails:
                bugs.append(bug)
            elif suspect.cases and (most < _SURE or suspect.trail.manner != bug.trails[0].manner):
                bug.doubts[suspect.trail] = most
            bug.trails.append(suspect.trail)
            placed[suspect] = bug
        for a, b in same_bytes:
            root = next(bug.trails[0] for bug in bugs if a in bug.trails)
            if a.families <= root.families and a.traits.rank <= root.traits.rank and a.manner == root.manner:
                _merge(bugs, a, b)  # a trail that needs more than its bug's first may be there by mistake
        for a, b in links:
            # An experiment turned the one failure into the other, or gave one answer for the calls of two groups.
            if a.manner != b.manner or (suspect_of[a].cases and suspect_of[b].cases and not _shrank_far(a, b)):
                _merge(bugs, a, b)
        for a, b in kin([[suspect_of[trail] for trail in bug.trails] for bug in bugs], weigh, census, checks):
            _merge(bugs, a, b, points=0)
        return bugs

    suspect_of = {suspect.trail: suspect for suspect in suspects}
    likely, firm = joined(least=0), joined(least=_SLIGHT)
    return [part for bug in likely for part in _borne_out(bug, firm, suspect_of, census)]


def _borne_out(bug: Bug, firm: list[Bug], suspect_of: Mapping[Trail, Suspect], census: Census) -> Iterator[Bug]:
    """The bug, and those of its `firm` parts that were joined on slight evidence, which the run speaks against."""
    parts = [part for part in firm if set(part.trails) <= set(bug.trails)]
    for part in sorted(parts, key=lambda part: sum(len(suspect_of[trail].cases) for trail in part.trails))[:-1]:
        rest = [trail for trail in bug.trails if trail not in part.trails]
        ours, theirs = (group_of([suspect_of[trail] for trail in trails]) for trails in (part.trails, rest))
        if ours and theirs and need_two_descriptions(ours, theirs, census):
            yield part
            bug = Bug(rest, {trail: bug.doubts[trail] for trail in rest[1:] if trail in bug.doubts})
    yield bug


def _shrank_far(asked: Trail, reached: Trail) -> bool:
    """Then the other operator's call may have slipped to a wider bug."""
    return reached.traits.rank < asked.traits.rank or 2 * reached.case.size < asked.case.size


def _merge(bugs: list[Bug], a: Trail, b: Trail, points: float = _SURE) -> None:
    first, *others = (bug for bug in bugs if a in bug.trails or b in bug.trails)
    for other in others:
        first.trails += other.trails
        first.doubts |= other.doubts | {other.trails[0]: points}
        bugs.remove(other)


def _simplicity(suspect: Suspect) -> tuple[int, ...]:
    trail, count = suspect.trail, len(suspect.cases)
    odd = trail.result.klass != CaseClass.VALID, len(trail.families), trail.case.dtype != "float32"
    return *odd, trail.traits.rank, trail.case.size, DTYPES[trail.case.dtype].bits, -count
