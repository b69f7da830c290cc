"""A stray index gives a wrong answer where it lands in memory, and a crash where it does not.

So one bug can leave a group of failures within another, with no edge between them but that of the symptom.
"""

from __future__ import annotations

import statistics

from slicecheck.diagnosis.census import Census, Group
from slicecheck.diagnosis.forecast import share_struck
from slicecheck.diagnosis.looks import Look
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.trails import Trail
from slicecheck.results.outcome import Outcome

# Of the cases that the inner group's description fits, this share are the outer one's.
_BESIDE_A_CRASH, _AMONG_VALUES = 0.45, 0.7
_SURROUNDED, _LEAST = 0.7, 4  # the share of the calls around a minimal one, and the fewest that count
_FORESEEN = 0.8  # of the inner group's cases
_NARROW = 0.5  # a bug that fails more of the cases would reach those of a second bug by chance


def lies_within(inner: Group, outer: Group, census: Census) -> bool:
    """A second bug has calls of its own. So what the inner failures share must not set them apart from the outer."""
    a, b = inner.trails[0], outer.trails[0]
    if len(inner.cases) >= len(outer.cases) or not outer.scope.covers(a.traits) or not _needs_as_much(a, b):
        return False
    crash = _strays_into_a_crash(inner, outer) or _strays_into_a_crash(outer, inner)
    if not (crash or a.result.reason == b.result.reason == "values"):
        return False
    own, among = len(inner.cases), sum(map(inner.scope.covers, outer.cases))
    share = among / (own + among + census.passing(inner.scope))
    if crash:
        return share > _BESIDE_A_CRASH or (2 * among >= own and _is_surrounded(a, outer))
    return share > _AMONG_VALUES


def is_foreseen(inner: Group, outer: Group, census: Census) -> bool:
    """Whether the outer bug would have failed the inner one's cases anyway. A second bug would reach further."""
    outcomes = {group.trails[0].result.outcome for group in (inner, outer)}
    if len(inner.cases) >= len(outer.cases) or not outcomes <= {Outcome.WRONG, Outcome.CRASH}:
        return False
    if not inner.scope.ops <= outer.scope.ops or statistics.fmean(map(outer.scope.covers, inner.cases)) < _FORESEEN:
        return False
    passing = [call for call in census.right if call.op in outer.scope.ops]
    failing = sum(call.op in inner.scope.ops for call in outer.cases)
    peers = failing + sum(call.op in inner.scope.ops and call.dtype in outer.scope.needs.dtypes for call in passing)
    return 0 < failing <= _NARROW * peers and share_struck(outer.cases, passing, inner.cases) > _FORESEEN


def _needs_as_much(inner: Trail, outer: Trail) -> bool:
    """A feature, dtype or value of its own would be the mark of another bug."""
    if inner.of_value or outer.of_value:
        return False
    return inner.families <= outer.families and bool(outer.reach.dtypes or not inner.reach.dtypes)


def _strays_into_a_crash(wrong: Group, crash: Group) -> bool:
    """A copy that only stops early goes nowhere that could crash."""
    outcomes = wrong.trails[0].result.outcome, crash.trails[0].result.outcome
    strays = any(trail.look != Look.UNWRITTEN for trail in wrong.trails if trail.result.outcome == Outcome.WRONG)
    return strays and outcomes == (Outcome.WRONG, Outcome.CRASH)


def _is_surrounded(trail: Trail, group: Group) -> bool:
    """Whether the calls just short of it fail in that group's way. At a bug's own edge they pass."""
    ways = {other.manner for other in group.trails}
    failing = sum(near.failed and manner(near) in ways for near in trail.around)
    return failing >= _SURROUNDED * max(_LEAST, len(trail.around))
