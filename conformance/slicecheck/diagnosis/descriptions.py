"""Two groups of failures are one bug if one narrow description fits both, and two if that fits far too much."""

from __future__ import annotations

from slicecheck.diagnosis.census import Census, Group, Scope
from slicecheck.diagnosis.induction import bits_to_pick
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Needs
from slicecheck.results.outcome import Outcome

_DENSE = 0.6  # of the cases that the description fits, at least this share are their failures
_NARROW = 0.5  # it fits at most this share of the cases in their operators and dtypes
_MINOR = 0.05  # a group with a smaller share of the failures would vanish in the other, whatever its bug
_SAVED, _SAVED_EACH = 100, 3.5  # bits: in all, and for each failure of the smaller group


def fit_one_description(first: Group, second: Group, census: Census) -> bool:
    """Unrelated bugs have little in common, so what fits both also fits many cases that pass."""
    least, failing = min(len(first.cases), len(second.cases)), len(first.cases) + len(second.cases)
    if least < _MINOR * failing or not any(_may_share_a_line(a, b) for a in first.trails for b in second.trails):
        return False
    ours, theirs = first.scope, second.scope
    both = _around(ours, theirs)
    passing, anywhere = census.passing(both), census.passing(Scope(both.ops, Needs(both.needs.dtypes)))
    return (
        failing >= _DENSE * (failing + passing)
        and failing + passing <= _NARROW * (failing + anywhere)
        and census.passing(both, ours, theirs) <= least
    )


def need_two_descriptions(first: Group, second: Group, census: Census) -> bool:
    """Whether it is much easier to say which cases fail with a description for each, than with one for both."""
    ours, theirs = len(first.cases), len(second.cases)
    together = bits_to_pick(ours + theirs, census.passing(_around(first.scope, second.scope)))
    apart = bits_to_pick(ours, census.passing(first.scope)) + bits_to_pick(theirs, census.passing(second.scope))
    return together - apart > max(_SAVED, _SAVED_EACH * min(ours, theirs))


def _around(ours: Scope, theirs: Scope) -> Scope:
    return Scope(ours.ops | theirs.ops, ours.needs.or_else(theirs.needs))


def _may_share_a_line(a: Trail, b: Trail) -> bool:
    """Two bugs that merely need the same are told apart by how and where they fail."""
    if a.of_value or b.of_value:
        return False
    nested = a.core <= b.core or b.core <= a.core
    if a.result.outcome == b.result.outcome == Outcome.REFUSED and not nested:
        return False  # each feature may be a gap
    values = [trail.result.reason == "values" for trail in (a, b)]
    if a.case.op != b.case.op:
        return all(values)  # operators share a copy, but little else
    # A stray index gives wrong values here, and anything there. Otherwise another way to fail means another line.
    return a.manner == b.manner or (any(values) and nested)
