"""Decides which trails are one bug."""

from __future__ import annotations

import functools
import itertools
import math
import statistics
from collections.abc import Collection
from dataclasses import dataclass, field

from slicecheck.diagnosis.census import Census
from slicecheck.diagnosis.descriptions import by_description
from slicecheck.diagnosis.likeness import Suspect, keeps_to, may_be_one, signs
from slicecheck.diagnosis.slips import same_slip
from slicecheck.diagnosis.trails import Link, Trail
from slicecheck.results.outcome import Outcome
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES

_SURE = 4.0  # points
_KIN = 1.0  # points, on average over all the trails of two groups


@dataclass
class Bug:
    trails: list[Trail] = field(default_factory=list)
    doubts: dict[Trail, float] = field(default_factory=dict)  # joined on few points, or fail in another way


def join(
    suspects: list[Suspect], links: Collection[Link], same_bytes: Collection[Link], census: Census, unchecked: set[str]
) -> list[Bug]:
    """From the simplest on, each joins the bug of the one earlier trail that it is most like, or starts its own.

    So a trail that shrank badly, and has the features of two bugs, cannot tie those together.
    What the `unchecked` operators accept is one bug, whichever rule it breaks: they trust their input.
    """

    def are_linked(a: Trail, b: Trail) -> bool:
        return (a, b) in links or (b, a) in links

    @functools.cache
    def likeness(first: Suspect, second: Suspect) -> float:
        found = signs(first, second, are_linked(first.trail, second.trail), census)
        return sum(worth * count for worth, count in found.values())

    def points(root: Trail, first: Suspect, second: Suspect) -> float:
        a, b = first.trail, second.trail
        if all(trail.case.op in unchecked and trail.result.outcome == Outcome.ACCEPTED for trail in (a, b)):
            return math.inf
        if a.result.klass == CaseClass.INVALID and (a.case.op, a.core) == (b.case.op, b.core):
            return math.inf  # one check is missing, whatever comes of that
        linked = are_linked(a, b)
        twinned = first.twins.proven and second.twins.proven and first.twins.overlap(second.twins)
        if not (twinned or may_be_one(a, b, linked)) or not (linked or a is root or keeps_to(root, a, b)):
            return -math.inf
        return likeness(first, second)

    def are_kin(ours: Bug, theirs: Bug) -> bool:
        """A bug's first two trails may be unlike by chance. Those that followed them then show that they are one."""
        sides = ([suspect for suspect in placed if suspect.trail in bug.trails] for bug in (ours, theirs))
        pairs = [sorted(pair, key=_simplicity) for pair in itertools.product(*sides)]
        alike = [(a.trail, b.trail) for a, b in pairs if a.trail.manner == b.trail.manner]
        # Each kind of refusal may be a gap of its own.
        possible = any(a.result.outcome != Outcome.REFUSED and may_be_one(a, b, are_linked(a, b)) for a, b in alike)
        return possible and statistics.fmean(itertools.starmap(likeness, pairs)) > _KIN

    bugs: list[Bug] = []
    placed: dict[Suspect, Bug] = {}
    for suspect in sorted(suspects, key=_simplicity):
        options = ((points(bug.trails[0], earlier, suspect), bug) for earlier, bug in placed.items())
        most, bug = max([(0.0, Bug()), *options], key=lambda option: option[0])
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
        if a.manner != b.manner:  # an experiment turned the one failure into the other
            _merge(bugs, a, b)
    kin = [
        (ours.trails[0], theirs.trails[0])
        for ours, theirs in itertools.combinations(bugs, 2)
        if same_slip(ours.trails[0], theirs.trails[0]) or are_kin(ours, theirs)
    ]
    for a, b in kin + by_description([bug.trails for bug in bugs], suspects, census):
        _merge(bugs, a, b, points=0)
    return bugs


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
