"""The calls of STRIDED_SLICE that TensorFlow's converter writes as they are."""

from __future__ import annotations

from sliceoracle.ops.base import CallForm
from sliceoracle.ops.slice import CONVERTED_DTYPES, CONVERTED_RANK
from sliceoracle.ops.strided_slice.rules import StridedRules

_DTYPES = (*CONVERTED_DTYPES, "int16")


def converter_writes(p: StridedRules, form: CallForm) -> bool:
    if not form.has_dtype(_DTYPES) or len(form.shape) > CONVERTED_RANK or form.index_dtype != "int32":
        return False
    if p.offset or not len(p.begin) == len(p.end) == len(p.strides):  # TensorFlow has no `offset`
        return False
    rank = len(form.shape)
    if form.index_mode == "runtime":
        # A new axis becomes a RESHAPE once the ellipsis is expanded, and that takes constant indices.
        if p.new_axis_mask and not p.ellipsis_mask:
            return False
        return len(p.begin) <= rank and rank + p.kinds().count("new-axis") <= CONVERTED_RANK
    if p.ellipsis_mask or p.new_axis_mask:
        return False
    # It pads short vectors, removes an empty result, and writes a box as a SLICE.
    return len(p.begin) == rank and form.has_result and not _is_box(p)


def _is_box(p: StridedRules) -> bool:
    if p.begin_mask or p.end_mask or p.shrink_axis_mask:
        return False
    return all(0 <= begin <= end and stride == 1 for begin, end, stride in zip(p.begin, p.end, p.strides, strict=True))
