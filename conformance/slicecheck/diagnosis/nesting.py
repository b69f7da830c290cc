"""A stray index gives a wrong answer where it lands in memory, and a crash where it does not.

So one bug can leave a group of failures within another, with no edge between them but that of the symptom.
"""

from __future__ import annotations

from slicecheck.diagnosis.causes import manner
from slicecheck.diagnosis.census import Census, Group
from slicecheck.diagnosis.trails import Trail
from slicecheck.results.outcome import Outcome

# Of the cases that the inner group's description fits, this share are the outer one's.
_BESIDE_A_CRASH, _AMONG_VALUES = 0.45, 0.7
_NEARLY_ALL = 0.9
_SURROUNDED, _LEAST = 0.7, 4  # the share of the calls around a minimal one, and the fewest that count


def lies_within(inner: Group, outer: Group, census: Census) -> bool:
    """A second bug has calls of its own. So what the inner failures share must not set them apart from the outer."""
    a, b = inner.trails[0], outer.trails[0]
    crash = {a.result.outcome, b.result.outcome} == {Outcome.CRASH, Outcome.WRONG}
    if not (crash or a.result.reason == b.result.reason == "values") or len(inner.cases) >= len(outer.cases):
        return False
    if any(trail.of_value or trail.case.context for trail in (a, b)) or (a.reach.dtypes and not b.reach.dtypes):
        return False
    own, among = len(inner.cases), sum(map(inner.scope.covers, outer.cases))
    share = among / (own + among + census.passing(inner.scope))
    if share > (_BESIDE_A_CRASH if crash else _AMONG_VALUES) and a.families <= b.families:
        return True
    inside = sum(map(outer.scope.covers, inner.cases)) >= _NEARLY_ALL * own
    return crash and inside and among >= own and _is_surrounded(a, outer)


def _is_surrounded(trail: Trail, group: Group) -> bool:
    """Whether the calls just short of it fail in that group's way. At a bug's own edge they pass."""
    ways = {other.manner for other in group.trails}
    failing = sum(near.failed and manner(near) in ways for near in trail.around)
    return failing >= _SURROUNDED * max(_LEAST, len(trail.around))
