"""Tells bugs apart by the patterns of their wrong values, where the calls that set them off are much alike."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping

from slicecheck.diagnosis.habits import Habits
from slicecheck.diagnosis.inquiry import Failure
from slicecheck.diagnosis.joining import Bug
from slicecheck.diagnosis.trails import Link, Trail
from slicecheck.diagnosis.traits import Needs

Members = Mapping[Trail, list[Failure]]

_ODDS = 2  # to 1: those of a habit. Some of a trail's failures may be the other bug's
_OPPOSED = 2  # habits. One bug often changes one with the call: a stray read may land in the input or outside
_FICKLE = {"first", "last"}  # these change with the call even more
_SURE = 2.0  # the log of how much likelier a pattern must be from another bug


def parted(bug: Bug, members: Members, links: Collection[Link]) -> list[Bug]:
    """It is two bugs if its trails fall into two sides with opposite habits."""
    units = {unit: _habits(unit, members) for unit in _units(bug.trails, links)}
    sides = (_side(a, b, units) for a, b in itertools.combinations(units.values(), 2) if _opposed(a, b))
    halves = ([[trail for trail in bug.trails if (trail in side) == on] for on in (True, False)] for side in sides)
    scored = ((_opposed(*(_habits(half, members) for half in pair)), pair) for pair in halves)
    most, pair = max(scored, key=lambda option: option[0], default=(0, []))
    if most < _OPPOSED:
        return [bug]
    return [Bug(half, {t: points for t, points in bug.doubts.items() if t in half[1:]}) for half in pair]


def rehomed(members: Members, bugs: list[Bug]) -> dict[Trail, list[Failure]]:
    """A wide bug seems to explain a narrow one's failures. Each goes to the bug whose habits it clearly has."""
    habits = {trail: own for bug in bugs for own in [_habits(bug.trails, members)] for trail in bug.trails}
    homes: dict[Trail, list[Failure]] = {trail: [] for trail in members}
    for trail, failures in members.items():
        others = [other for other in members if habits[other] is not habits[trail]]
        for failure in failures:
            answers = failure.result.detail.pattern.items()
            options = [trail, *(other for other in others if answers and _may_explain(other, failure))]
            homes[max(options, key=lambda t: habits[t].likelihood(answers) + _SURE * (t is trail))].append(failure)
    return homes


def _habits(trails: Iterable[Trail], members: Members) -> Habits:
    return Habits.of(result for t in trails for result in (t.result, *(failure.result for failure in members[t])))


def _units(trails: list[Trail], links: Collection[Link]) -> Iterator[frozenset[Trail]]:
    """Trails that an experiment has linked stay together."""
    units = {trail: frozenset([trail]) for trail in trails}
    for a, b in links:
        if a in units and b in units:
            units |= dict.fromkeys(both := units[a] | units[b], both)
    yield from dict.fromkeys(units.values())


def _side(first: Habits, second: Habits, units: Mapping[frozenset[Trail], Habits]) -> set[Trail]:
    """The trails that are more like the second."""
    nearer = (u for u, own in units.items() if second.likelihood(own.elements()) > first.likelihood(own.elements()))
    return set().union(*nearer)


def _opposed(first: Habits, second: Habits) -> int:
    theirs = second.firm(_ODDS)
    return sum((question, not answer) in theirs for question, answer in first.firm(_ODDS) if question not in _FICKLE)


def _may_explain(trail: Trail, failure: Failure) -> bool:
    """Its reach may be too short, if the failures that would have widened it went to the other bug."""
    return (
        (trail.case.op, trail.manner) == (failure.case.op, failure.manner)
        and Needs(trail.reach.dtypes, trail.reach.min_rank, None, trail.core).met_by(failure.traits)
        and 2 * failure.case.size >= min(traits.elements[0] for traits in trail.failing.values())
    )
