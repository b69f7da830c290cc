"""The reference kernels: plain index loops, to read as the specification and to port to C.

They share no code with the oracle's rules. Every operator comes down to `copy_box`. Python's integers do
not overflow: in C, compute in 64 bits, and mind that `begin + size` can overflow even that.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sliceoracle.call import Call
from sliceoracle.contexts import evaluate
from sliceoracle.dtypes import Array
from sliceoracle.errors import Refused


def run(call: Call) -> list[Array]:
    if call.context:  # NumPy computes the neighbours, and every slice and split of the model comes here
        return evaluate(call.model.graph(), call.model_inputs(), cut)
    if call.op == "split" and call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    return cut(call.input, call.params)


run.takes_models = True  # type: ignore[attr-defined]


def cut(x: Array, p: Any) -> list[Array]:
    kernels = {"slice": slice_, "strided_slice": strided_slice, "split": split, "split_v": split_v}
    return kernels[p.OP](x, p)


def copy_box(x: Array, starts: list[int], steps: list[int], counts: list[int]) -> Array:
    """On each axis, takes `count` indices, `step` apart, from `start`."""
    if 0 in counts:
        return np.empty(counts, x.dtype)
    sources = np.array([0], np.int64)
    for axis in range(x.ndim):
        indices = [starts[axis] + i * steps[axis] for i in range(counts[axis])]
        length = x.shape[axis]
        sources = (sources[:, None] * length + indices).ravel()  # for each source so far, for each index
    # Elements move as bits. Passing them through a number type could quiet a NaN or flush a subnormal.
    return x.reshape(-1)[sources].reshape(counts)


def slice_(x: Array, p: Any) -> list[Array]:
    if len(p.begin) != x.ndim or len(p.size) != x.ndim:
        raise Refused("begin and size need one entry per axis")
    counts = []
    for axis in range(x.ndim):
        begin, size, length = p.begin[axis], p.size[axis], x.shape[axis]
        if begin < 0 or begin > length:
            raise Refused("begin is outside the axis")
        if size == -1:
            size = length - begin
        if size < 0 or size > length - begin:
            raise Refused("size is negative or reaches past the axis")
        counts.append(size)
    return [copy_box(x, list(p.begin), [1] * x.ndim, counts)]


def strided_slice(x: Array, p: Any) -> list[Array]:
    entries = len(p.begin)
    if len(p.end) != entries or len(p.strides) != entries or entries > 31:
        raise Refused("begin, end and strides need the same number of entries, at most 31")
    if sum(bit(p.ellipsis_mask, i) for i in range(32)) > 1:
        raise Refused("there is more than one ellipsis")
    # Mask bits count entries, not axes. An ellipsis and a new axis take no axis of their own.
    taken = sum(not bit(p.ellipsis_mask, i) and not bit(p.new_axis_mask, i) for i in range(entries))
    if taken > x.ndim:
        raise Refused("there are more entries than axes")

    starts, steps, counts = [0] * x.ndim, [1] * x.ndim, list(x.shape)  # an axis without an entry is whole
    shape: list[int] = []
    axis = 0
    for i in range(entries):
        if bit(p.ellipsis_mask, i):
            for _ in range(x.ndim - taken):
                shape.append(x.shape[axis])
                axis += 1
        elif bit(p.new_axis_mask, i):
            shape.append(1)
        else:
            if p.strides[i] == 0:
                raise Refused("a stride is 0")
            if bit(p.shrink_axis_mask, i):
                starts[axis], counts[axis] = shrunk_index(p, i, x.shape[axis]), 1
            else:
                starts[axis], counts[axis] = start_and_count(p, i, x.shape[axis])
                steps[axis] = p.strides[i]
                shape.append(counts[axis])
            axis += 1
    shape += x.shape[axis:]
    return [copy_box(x, starts, steps, counts).reshape(shape)]


def bit(mask: int, i: int) -> bool:
    return (mask >> i) & 1 == 1


def shrunk_index(p: Any, i: int, length: int) -> int:
    """Only begin counts here. It is wrapped, but not clamped."""
    index: int = p.begin[i] + length if p.begin[i] < 0 else p.begin[i]
    if p.strides[i] < 0 or index < 0 or index >= length:
        raise Refused("a shrunk axis needs a positive stride and an index within it")
    return index


def start_and_count(p: Any, i: int, length: int) -> tuple[int, int]:
    begin, stride = p.begin[i], p.strides[i]
    end = begin + p.end[i] if p.offset else p.end[i]
    if begin < 0:
        begin += length
    if end < 0:
        end += length
    if stride > 0:
        begin = 0 if bit(p.begin_mask, i) else min(max(begin, 0), length)
        end = length if bit(p.end_mask, i) else min(max(end, 0), length)
        distance = end - begin
    else:  # walking down, -1 stands for "just before element 0"
        begin = length - 1 if bit(p.begin_mask, i) else min(max(begin, -1), length - 1)
        end = -1 if bit(p.end_mask, i) else min(max(end, -1), length - 1)
        distance = begin - end
    return begin, (distance - 1) // abs(stride) + 1 if distance > 0 else 0


def split(x: Array, p: Any) -> list[Array]:
    axis = wrap_axis(p.axis, x.ndim)
    if p.num_splits < 1 or x.shape[axis] % p.num_splits != 0:
        raise Refused("num_splits must be positive and divide the axis")
    return pieces(x, axis, [x.shape[axis] // p.num_splits] * p.num_splits)


def split_v(x: Array, p: Any) -> list[Array]:
    axis = wrap_axis(p.axis, x.ndim)
    sizes = list(p.size_splits)
    if -1 in sizes:  # a second -1 stays negative, and is refused below
        sizes[sizes.index(-1)] = x.shape[axis] - sum(size for size in sizes if size != -1)
    if not sizes or min(sizes) < 0 or sum(sizes) != x.shape[axis]:
        raise Refused("the sizes must be at least 0, but for one -1, and add up to the axis")
    return pieces(x, axis, sizes)


def wrap_axis(axis: int, rank: int) -> int:
    if axis < -rank or axis >= rank:
        raise Refused("the axis is out of range")
    return axis + rank if axis < 0 else axis


def pieces(x: Array, axis: int, sizes: list[int]) -> list[Array]:
    outputs = []
    starts, counts = [0] * x.ndim, list(x.shape)
    for size in sizes:
        counts[axis] = size
        outputs.append(copy_box(x, starts, [1] * x.ndim, counts))
        starts[axis] += size
    return outputs
