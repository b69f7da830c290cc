"""Tells bugs apart by the patterns of their wrong values, where the calls that set them off are much alike."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Mapping

from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.habits import Habits, opposed
from slicecheck.diagnosis.joining import Bug
from slicecheck.diagnosis.trails import Link, Trail
from slicecheck.diagnosis.traits import Needs

Members = Mapping[Trail, list[Failure]]

_OPPOSED = 2  # habits. One bug often changes one with the call: a stray read may land in the input or outside
_SURE = 2.0  # the log of how much likelier a pattern must be from another bug


def parted(bug: Bug, members: Members, links: Collection[Link]) -> list[Bug]:
    """It is two bugs if its trails fall into two sides with opposite habits."""
    units = {unit: _habits(unit, members) for unit in _units(bug.trails, links)}
    most, sides = _OPPOSED - 1, [bug]
    for first, second in itertools.combinations(units.values(), 2):
        if not opposed(first, second):
            continue
        away = {trail for unit, own in units.items() if _is_nearer(second, first, own) for trail in unit}
        halves = [t for t in bug.trails if t not in away], [t for t in bug.trails if t in away]
        if (count := opposed(*(_habits(half, members) for half in halves))) > most:
            most, sides = count, [Bug(half, {t: bug.doubts[t] for t in half[1:] if t in bug.doubts}) for half in halves]
    return sides


def rehomed(members: Members, bugs: list[Bug]) -> dict[Trail, list[Failure]]:
    """Each failure goes to the bug whose habits it clearly has, even if shrinking slipped to another."""
    habits = [_habits(bug.trails, members) for bug in bugs]
    bug_of = {trail: number for number, bug in enumerate(bugs) for trail in bug.trails}

    def home(failure: Failure, own: Trail) -> Trail:
        marks = failure.result.detail.pattern.items()
        others = (t for t in members if marks and bug_of[t] != bug_of[own] and _may_explain(t, failure))
        return max([own, *others], key=lambda trail: habits[bug_of[trail]].likelihood(marks) + _SURE * (trail is own))

    homes: dict[Trail, list[Failure]] = {trail: [] for trail in members}
    for trail, failures in members.items():
        for failure in failures:
            homes[home(failure, trail)].append(failure)
    return homes


def _habits(trails: Iterable[Trail], members: Members) -> Habits:
    return Habits.of(result for t in trails for result in (t.result, *(failure.result for failure in members[t])))


def _units(trails: list[Trail], links: Collection[Link]) -> list[frozenset[Trail]]:
    """Trails that an experiment has linked stay together."""
    units = {trail: frozenset([trail]) for trail in trails}
    for a, b in links:
        if a in units and b in units:
            both = units[a] | units[b]
            units |= dict.fromkeys(both, both)
    return list(dict.fromkeys(units.values()))


def _is_nearer(near: Habits, far: Habits, own: Habits) -> bool:
    return near.likelihood(own.elements()) > far.likelihood(own.elements())


def _may_explain(trail: Trail, failure: Failure) -> bool:
    """Its reach may be too short, if the failures that would have widened it went to the other bug."""
    return (
        (trail.case.op, trail.manner) == (failure.case.op, failure.manner)
        and Needs(trail.reach.dtypes, trail.reach.min_rank, None, trail.core).met_by(failure.traits)
        and 2 * failure.case.size >= trail.reach.least_input
    )
