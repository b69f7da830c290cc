"""Minimal calls that share few features, and still show the very same slip."""

from __future__ import annotations

from slicecheck.diagnosis.loops import nest
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import family
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES

_LEAST = 3  # turns, or elements in a step. Most bugs of a copy can shrink to a loop with fewer
_RANGE_MASKS = ("begin_mask", "end_mask")
_MOVERS = {"new-axis", "ellipsis", "shrink"}  # after these, an entry's number is not that of its axis
_MASKS = _MOVERS | {"begin-mask", "end-mask", family("begin-mask"), "overlapping-masks"}


def same_slip(a: Trail, b: Trail) -> bool:
    if a.manner != b.manner or a.case.context or b.case.context:
        return False
    if a.case.op in b.passing_ops or b.case.op in a.passing_ops:
        return False  # so they do not share the copy
    return bool((copy := _spoilt_copy(a)) and copy == _spoilt_copy(b)) or _misread_mask(a, b)


def _spoilt_copy(trail: Trail) -> object:
    """The loops of its wrong output, and the marks of its excerpt. None if many bugs would give the same."""
    case, detail = trail.case, trail.result.detail
    if trail.result.reason != "values" or not detail.actual or "." not in detail.actual.marks:
        return None
    windows = legal_windows(case.params, case.shape, case.index_dtype)
    loops = nest(windows[detail.output or 0], case.shape) if windows else []
    telling = any(max(loop.length, abs(loop.step)) >= _LEAST for loop in loops)
    return (loops, DTYPES[case.dtype].bits, detail.symptom, detail.actual.marks) if telling else None


def _misread_mask(a: Trail, b: Trail) -> bool:
    """Whether both need a bit in the same mask, an entry that moves it off its axis, and no other feature."""
    same = any(getattr(a.case.params, mask, 0) and getattr(b.case.params, mask, 0) for mask in _RANGE_MASKS)
    return same and all(trail.core <= _MASKS and trail.core & _MOVERS for trail in (a, b))
