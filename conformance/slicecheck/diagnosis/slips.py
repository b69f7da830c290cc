"""Minimal calls that share few features, and still show the very same slip."""

from __future__ import annotations

from slicecheck.diagnosis.likeness import same_dtypes
from slicecheck.diagnosis.looks import first_wrong, may_agree
from slicecheck.diagnosis.loops import nest
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import family
from slicecheck.results.outcome import Outcome
from sliceoracle.call import legal_windows

_RIGHT_TURNS = 2  # most bugs of a copy go wrong sooner
_DEEP = 5  # axes. Fewer are seldom a limit
_FEATURES = {"begin_mask": "begin-mask", "end_mask": "end-mask", "shrink_axis_mask": "shrink"}
_MOVERS = {"new-axis", "ellipsis", "shrink"}  # after these, an entry's number is not that of its axis
_IDLE = {"stray-mask-bits", "overlapping-masks"}
_MASKS = {*_MOVERS, *_IDLE, *_FEATURES.values(), family("begin-mask")}


def same_slip(a: Trail, b: Trail) -> bool:
    if _scalar_as_vector(a, b) or _scalar_as_vector(b, a):
        return True
    if a.manner != b.manner:
        return False
    if a.result.outcome == Outcome.REFUSED:
        return False  # each may be a gap
    if a.case.op in b.passing_ops or b.case.op in a.passing_ops:
        return False  # so they do not share the copy
    return any(rule(a, b) for rule in (_same_turn, _both_halve, _same_depth, _misread_mask))


def _scalar_as_vector(wrong: Trail, other: Trail) -> bool:
    """A scalar that is taken for shape [1] also has too few indices, and an axis to split."""
    actual = wrong.result.detail.actual
    if wrong.case.shape or wrong.core or not actual or actual.shape != (1,):
        return False
    only_scalars = not other.reach.dtypes and not any(call.rank for call in other.failing.values())
    return only_scalars and other.result.outcome in (Outcome.REFUSED, Outcome.ACCEPTED)


def _same_turn(a: Trail, b: Trail) -> bool:
    """A loop's tail goes wrong at one turn, in a row, a column and a reversal alike."""
    turn = _spoilt_turn(a)
    return turn is not None and turn == _spoilt_turn(b) and same_dtypes(a, b) and may_agree(a.look, b.look)


def _spoilt_turn(trail: Trail) -> tuple[int, int] | None:
    """The first that goes wrong in the innermost loop, and how many there are."""
    case, turn = trail.case, first_wrong(trail.result)
    windows = legal_windows(case.params, case.shape, case.index_dtype)
    if turn is None or not windows or trail.result.reason != "values":
        return None
    loops = nest(windows[trail.result.detail.output or 0], case.shape)
    return (turn, loops[0].length) if loops and _RIGHT_TURNS <= turn < loops[0].length else None


def _both_halve(a: Trail, b: Trail) -> bool:
    """One move that is too narrow for a dtype may serve several paths."""
    ours, theirs = a.result.detail, b.result.detail
    halved = ours.pattern.get("halved") and theirs.pattern.get("halved") and ours.symptom == theirs.symptom
    return bool(halved and a.reach.dtypes & b.reach.dtypes)


def _same_depth(a: Trail, b: Trail) -> bool:
    """New axes fill a table of axes as the input's do."""
    ours, theirs = (max(t.traits.rank, len(getattr(t.case.params, "begin", ()))) for t in (a, b))
    return ours == theirs >= _DEEP and {a.core, b.core} == {frozenset(), frozenset({"new-axis"})}


def _misread_mask(a: Trail, b: Trail) -> bool:
    """Whether both need a bit in the same mask and no other feature, and the bit seems to land in another place."""
    if not a.core | b.core <= _MASKS:
        return False
    for mask, feature in _FEATURES.items():
        if all(getattr(trail.case.params, mask, 0) for trail in (a, b)):
            moved = all(trail.core & _MOVERS - {feature} for trail in (a, b))
            if moved or any(feature in used.core and _is_idle(idle, feature) for used, idle in ((a, b), (b, a))):
                return True
    return False


def _is_idle(trail: Trail, feature: str) -> bool:
    """Whether its bit should have no effect. A kernel may well misjudge one on a shrink, so that does not count."""
    return bool(trail.core & _IDLE) and trail.core.isdisjoint({feature, "shrink"})
