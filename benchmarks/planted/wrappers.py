"""An inference runtime whose importer, graph passes and backend glue stand around correct slice and split kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "six-axis-descriptor": "The tensor descriptor holds six axes, so a higher rank is refused.",
    "empty-input-null-data": "An input without elements has a null buffer, which is dereferenced.",
    "int64-stored-as-int32": "The backend stores int64 tensors in 32 bits.",
    "subnormals-flushed": "The copy passes through float registers that flush float32 subnormals to zero.",
    "int8-narrow-range": "Quantized int8 outputs are clamped to -127 at the low end.",
    "dispatch-capped": "One launch covers 65,535 elements, and the rest of an output is unwritten.",
    "int16-splits-unregistered": "The type switch of the two splits lacks int16.",
    "slice-wide-begin-as-pairs": "Run-time int64 begins are read through an int32 pointer.",
    "slice-rest-left-literal": "A size of -1 is resolved only when the indices are constant.",
    "slice-overrun-clamped": "A size that reaches past the axis is clamped instead of refused.",
    "slice-block-copy-too-eager": "The single-copy path checks that the last axis is whole, but not the middle ones.",
    "slice-channel-begin-aligned": "The channel begin of a rank-4 input is rounded down to a group of four.",
    "slice-vector-tail-dropped": "Rows longer than one 16-byte vector leave their last partial vector unwritten.",
    "strided-zero-end-open": "An end of 0 with a positive stride is taken to mean the end of the axis.",
    "strided-reverse-mask-stops-early": "With a negative stride, end_mask is lowered to an end of 0.",
    "strided-begin-wrapped-by-modulo": "A negative begin is wrapped by modulo, so one below the axis is not clamped.",
    "strided-begin-mask-unpadded": "Rank 3 is padded to rank 4 without shifting begin_mask.",
    "strided-offset-unread": "The importer does not read the offset option.",
    "strided-same-shape-elided": "An operator whose output has the shape of its input is removed as an identity.",
    "strided-scalar-as-vector": "A scalar result is given shape [1].",
    "strided-shrink-squeezes-all": "Shrinking is lowered to a squeeze without axes, which drops every length of 1.",
    "strided-shrink-last-empty": "A shrunk index of -1 becomes the range -1:0, and the reshape after it fails.",
    "strided-short-indices-overread": "With fewer entries than axes, the index vectors are read past their end.",
    "strided-new-axis-ellipsis-refused": "The mask expansion fails on a new axis together with an ellipsis.",
    "split-negative-axis-off-by-one": "A negative axis below -1 has the rank added and then one more.",
    "split-remainder-unchecked": "An axis that does not divide evenly loses its remainder instead of being refused.",
    "split-outputs-sorted-by-name": "Outputs are bound in the order of their names, so 10 comes before 2.",
    "split-single-output-skipped": "A split into one piece returns early without copying.",
    "split-v-inferred-from-prefix": "A size of -1 takes the rest of the axis, ignoring the sizes after it.",
    "split-v-offset-not-summed": "Each piece starts at the size of the one before, not at the running sum.",
    "split-v-zero-size-refused": "The check of the sizes demands that each is positive or -1.",
    "split-v-pointer-table-overrun": "More than 32 outputs overrun a fixed table of pointers.",
}

Bugs = frozenset[str]
STATUS = "the node failed to prepare (status 1)"


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    operators = {"slice": run_slice, "strided_slice": run_strided, "split": run_split, "split_v": run_split_v}

    def run(call: Call) -> list[Array]:
        x = upload(call, on)
        return [download(call, y, on) for y in operators[call.op](call, x, on)]

    return run


def blank(count: int, like: Array) -> Array:
    """What fresh arena memory holds."""
    if like.dtype == object:
        return np.full(count, b"", object)
    return np.zeros(count, like.dtype)


def written_up_to(rows: Array, count: int) -> Array:
    """A copy in which only the first `count` elements of each row were written."""
    result = blank(rows.size, rows).reshape(rows.shape)
    result[..., :count] = rows[..., :count]
    return result


def upload(call: Call, on: Bugs) -> Array:
    x = call.input
    if "six-axis-descriptor" in on and x.ndim > 6:
        raise Refused(f"tensor rank {x.ndim} exceeds the maximum of 6")
    if "int16-splits-unregistered" in on and call.op in ("split", "split_v") and x.dtype == np.int16:
        raise Refused(STATUS)
    if "empty-input-null-data" in on and x.size == 0:
        raise Crashed("segmentation fault")
    if "int64-stored-as-int32" in on and x.dtype == np.int64:
        x = x.astype(np.int32).astype(np.int64)
    return x


def download(call: Call, y: Array, on: Bugs) -> Array:
    flat = y.reshape(-1)
    if "subnormals-flushed" in on and y.dtype == np.float32:
        bits = flat.view(np.uint32)
        flat = np.where(bits & 0x7F800000, bits, bits & np.uint32(0x80000000)).view(np.float32)
    if "int8-narrow-range" in on and y.dtype == np.int8 and call.quantization is not None:
        flat = np.maximum(flat, np.int8(-127))
    if "dispatch-capped" in on and y.size > 65535:
        flat = written_up_to(flat, 65535)
    return flat.reshape(y.shape)


def run_slice(call: Call, x: Array, on: Bugs) -> list[Array]:
    p: Any = call.params
    if not len(p.begin) == len(p.size) == x.ndim:
        return reference.cut(x, p)
    begin, size = list(p.begin), list(p.size)
    dynamic = call.index_mode == "runtime"
    if "slice-rest-left-literal" in on and dynamic and -1 in size:
        raise Refused("cannot resize a tensor to a negative dimension")
    if "slice-wide-begin-as-pairs" in on and dynamic and call.index_dtype == "int64":
        begin = [int(word) for word in np.array(begin, "<i8").view("<i4")[: x.ndim]]
    if "slice-overrun-clamped" in on:
        size = [min(s, n - b) for b, s, n in zip(begin, size, x.shape, strict=True)]
    (y,) = reference.cut(x, replace(p, begin=tuple(begin), size=tuple(size)))
    if y.size == 0 or y.ndim == 0:
        return [y]
    if "slice-channel-begin-aligned" in on and x.ndim == 4:
        begin[3] -= begin[3] % 4
        (y,) = reference.cut(x, replace(p, begin=tuple(begin), size=y.shape))
    if "slice-block-copy-too-eager" in on and y.shape[-1] == x.shape[-1]:
        first = int(np.ravel_multi_index(begin, x.shape))
        y = x.reshape(-1)[first : first + y.size].reshape(y.shape).copy()
    if "slice-vector-tail-dropped" in on and y.dtype != object:
        lanes, row = 16 // y.itemsize, y.shape[-1]
        if row > lanes:
            y = written_up_to(y, row - row % lanes)
    return [y]


def entry_axes(p: Any, rank: int) -> dict[int, int]:
    """For each entry that takes an input axis, that axis. The call is legal."""
    entries = range(len(p.begin))
    taken = sum(not reference.bit(p.ellipsis_mask | p.new_axis_mask, i) for i in entries)
    axes, axis = {}, 0
    for i in entries:
        if reference.bit(p.ellipsis_mask, i):
            axis += rank - taken
        elif not reference.bit(p.new_axis_mask, i):
            axes[i] = axis
            axis += 1
    return axes


def import_strided(p: Any, x: Array, on: Bugs) -> Any:
    if "strided-new-axis-ellipsis-refused" in on and p.ellipsis_mask and p.new_axis_mask:
        raise Refused(STATUS)
    plain = not p.ellipsis_mask and not p.new_axis_mask
    if "strided-short-indices-overread" in on and plain and len(p.begin) < x.ndim:
        raise Crashed("segmentation fault")
    if "strided-offset-unread" in on:
        p = replace(p, offset=False)
    if "strided-begin-mask-unpadded" in on and plain and x.ndim == 3:
        p = replace(p, begin_mask=p.begin_mask >> 1)
    begin, end, end_mask = list(p.begin), list(p.end), p.end_mask
    for i, axis in entry_axes(p, x.ndim).items():
        length = x.shape[axis]
        if reference.bit(p.shrink_axis_mask, i):
            if "strided-shrink-last-empty" in on and begin[i] == -1:
                raise Refused("reshape: the input and the output differ in their number of elements")
            continue
        if "strided-begin-wrapped-by-modulo" in on and length and begin[i] < -length:
            begin[i] %= length
        if "strided-zero-end-open" in on and p.strides[i] > 0 and end[i] == 0 and not p.offset:
            end[i] = length
        if "strided-reverse-mask-stops-early" in on and p.strides[i] < 0 and reference.bit(end_mask, i):
            end[i] = -begin[i] if p.offset else 0
            end_mask &= ~(1 << i)
    return replace(p, begin=tuple(begin), end=tuple(end), end_mask=end_mask)


def run_strided(call: Call, x: Array, on: Bugs) -> list[Array]:
    p: Any = call.params
    (y,) = reference.cut(x, p)  # refuses illegal calls
    if (imported := import_strided(p, x, on)) != p:
        (y,) = reference.cut(x, imported)
    if "strided-same-shape-elided" in on and call.index_mode == "constant" and y.shape == x.shape:
        y = x.copy()
    if "strided-shrink-squeezes-all" in on and p.shrink_axis_mask:
        y = y.squeeze()
    if "strided-scalar-as-vector" in on and y.ndim == 0:
        y = y.reshape(1)
    return [y]


def run_split(call: Call, x: Array, on: Bugs) -> list[Array]:
    p: Any = call.params
    if call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    axis = reference.wrap_axis(p.axis, x.ndim)
    if "split-negative-axis-off-by-one" in on and p.axis < -1:
        axis += 1
    if "split-remainder-unchecked" in on and p.num_splits > 0:
        x = x[(slice(None),) * axis + (slice(x.shape[axis] - x.shape[axis] % p.num_splits),)]
    outputs = reference.cut(x, replace(p, axis=axis))
    if "split-single-output-skipped" in on and len(outputs) == 1:
        outputs = [blank(x.size, x).reshape(x.shape)]
    if "split-outputs-sorted-by-name" in on:
        outputs = [outputs[i] for i in sorted(range(len(outputs)), key=str)]
    return outputs


def run_split_v(call: Call, x: Array, on: Bugs) -> list[Array]:
    p: Any = call.params
    if "split-v-zero-size-refused" in on and 0 in p.size_splits:
        raise Refused(STATUS)
    outputs = reference.cut(x, p)
    if "split-v-pointer-table-overrun" in on and len(outputs) > 32:
        raise Crashed("stack smashing detected")
    axis = reference.wrap_axis(p.axis, x.ndim)
    sizes = [y.shape[axis] for y in outputs]
    starts = [0, *(int(total) for total in np.cumsum(sizes[:-1]))]
    before = (slice(None),) * axis
    if "split-v-inferred-from-prefix" in on and -1 in p.size_splits:
        i = p.size_splits.index(-1)
        outputs[i] = x[(*before, slice(starts[i], None))].copy()
    if "split-v-offset-not-summed" in on:
        for i in range(2, len(outputs)):
            start = sizes[i - 1]
            outputs[i] = x[(*before, slice(start, start + outputs[i].shape[axis]))].copy()
    return outputs
