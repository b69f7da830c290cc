"""The calls of STRIDED_SLICE on which the interpreter is unsafe, or may depart from the rules."""

from __future__ import annotations

from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import (
    Hazard,
    Invalid,
    Window,
)
from sliceoracle.ops.strided_slice.rules import StridedRules

_UNCHECKED = ("shrink-range", "shrink-stride", "too-many-entries")  # rules whose breach the interpreter runs into


def hazard(params: StridedRules, shape: Shape, index_dtype: str) -> Hazard:
    features = set(params.features(shape))
    # It gives an empty ellipsis an axis, and drops the last entry.
    drops_entry = "empty-ellipsis" in features and params.kinds()[-1] != "ellipsis"
    try:
        (window,) = params.resolve(shape)
    except Invalid as invalid:
        return Hazard.BROKEN if invalid.rule in _UNCHECKED or drops_entry or params.offset else Hazard.RISKY
    if index_dtype == "int32" and _reads_stray_memory(params, shape, drops_entry):
        return Hazard.ERRATIC
    if drops_entry or (params.offset and not _offset_within(params, window)):
        return Hazard.BROKEN
    return Hazard.RISKY if features & {"offset", "empty-ellipsis", "stray-mask-bits"} else Hazard.NONE


def near_a_dispute(p: StridedRules) -> bool:
    """The disputed corners that do the interpreter no harm, and so are no hazard."""
    shrunk = [i for i, kind in enumerate(p.kinds()) if kind == "shrink"]
    return (
        -(1 << 31) in p.strides
        or any(p.begin_mask >> i & 1 and p.begin[i] for i in shrunk)
        or (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1
        or bool((p.new_axis_mask | p.ellipsis_mask) >> len(p.begin))
        or len(p.strides) > len(p.begin) == len(p.end)
        or (p.offset and any(b < 0 <= b + e for b, e in zip(p.begin, p.end, strict=False)))
    )


def _reads_stray_memory(params: StridedRules, shape: Shape, drops_entry: bool) -> bool:
    """Whether it sizes its output from memory beyond an array."""
    kinds = params.kinds()
    if drops_entry and kinds[-1] == "new-axis":  # the dropped entry took no axis, so one too many is read
        return True
    # With `offset` it reads one entry of `end` for each axis.
    return params.offset and len(kinds) < len(shape) + kinds.count("new-axis")


def _offset_within(p: StridedRules, window: Window) -> bool:
    """With `offset`, it takes end / stride for each length, without clamping. It wraps an end before element 0."""
    if not 0 < len(p.begin) == len(window.axes) or p.end_mask or p.ellipsis_mask or p.new_axis_mask:
        return False
    return all(
        kind == "shrink" or (end * stride >= 0 and -(-end // stride) == len(axis) and axis.start + end >= 0)
        for kind, end, stride, axis in zip(p.kinds(), p.end, p.strides, window.axes, strict=False)
    )
