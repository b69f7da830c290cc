"""Minimal calls that share few features, and still show the very same slip."""

from __future__ import annotations

from slicecheck.diagnosis.loops import nest
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import family
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES

_RANGE_MASKS = ("begin_mask", "end_mask")
# Each moves a mask's bit away from its axis, or sets one that should mean nothing.
_MOVERS = {"new-axis", "ellipsis", "shrink", "overlapping-masks", "stray-mask-bits", "short-indices"}
_MASKS = _MOVERS | {"begin-mask", "end-mask", family("begin-mask")}


def same_slip(a: Trail, b: Trail) -> bool:
    if a.manner != b.manner or a.case.context or b.case.context:
        return False
    return bool(_spoilt_copies(a) & _spoilt_copies(b)) or _misread_mask(a, b)


def _spoilt_copies(trail: Trail) -> set[object]:
    """The loops of each output, with the elements that came out wrong. One element has no loop, and tells nothing."""
    case, detail = trail.case, trail.result.detail
    if trail.result.reason != "values" or not detail.actual:
        return set()
    windows = legal_windows(case.params, case.shape, case.index_dtype) or ()
    nests = (tuple(nest(window, case.shape)) for window in windows if all(window.axes))
    return {(loops, DTYPES[case.dtype].bits, detail.symptom, detail.actual.marks) for loops in nests if loops}


def _misread_mask(a: Trail, b: Trail) -> bool:
    """Whether both need nothing but masks, and one of them the same. Its bits are probably read in the wrong place."""
    same = any(getattr(a.case.params, mask, 0) and getattr(b.case.params, mask, 0) for mask in _RANGE_MASKS)
    return same and a.core | b.core <= _MASKS and bool((a.core | b.core) & _MOVERS)
