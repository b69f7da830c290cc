"""A small portable C library for embedded Linux: a function for each operator, recursion over axes, memcpy for rows.
Buffers are bytes. Each level of the recursion carries the offsets of all its calls at once, as arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "complex-width": "The table of element sizes lists complex64 with the 4-byte types.",
    "malloc-zero": "The NULL from malloc(0) is reported as out of memory.",
    "rank-limit": "The rank is tested with >= against the largest that is supported.",
    "row-bytes-u16": "The row copy takes its byte count as a uint16_t.",
    "word-tail": "The inline copy for short aligned rows moves whole words and forgets the bytes left over.",
    "fold-reversed": "An axis counts as whole, and is folded away, if it keeps its length, whatever its step.",
    "fold-strided-outer": "A whole axis is folded into the one outside it even if that one has a step.",
    "fold-start": "Folding scales the outer axis's length and count, but not its start.",
    "jump-i16": "The recursion holds the byte distance between two indices of an outer axis in an int16_t.",
    "unroll-tail": "After the gather loop that is unrolled by four, the tail advances by one element, not by the step.",
    "reverse-halfwords": "The byte-reversing shortcut for step -1 is also taken for 2-byte elements.",
    "gather-wide-as-word": "The gather loop moves 8-byte elements through a uint32_t.",
    "slice-begin-words": "SLICE reads an int64 begin through an int32_t pointer.",
    "slice-begin-at-end": "SLICE refuses a begin that equals the length.",
    "slice-size-check": "SLICE tests the size against the length, not against what is left after begin.",
    "slice-rest-of-first": "SLICE works out a size of -1 from begin[0], not from the axis's own begin.",
    "offset-from-origin": "The offset option is never read, so end always counts from the start of the axis.",
    "wrap-loop": "A negative end has the length added until it is no longer negative.",
    "backward-begin-clamp": "With a negative stride, begin is clamped to the length and not to the last index.",
    "backward-end-mask": "With a negative stride, end_mask stops at 0 and not before it.",
    "count-overflow": "The count is rounded up by adding the stride to the distance in int32.",
    "count-zero-distance": "The test for an empty range is < 0, so truncating division gives equal bounds one element.",
    "begin-mask-by-axis": "begin_mask is tested at the number of the input axis, not of the entry.",
    "ellipsis-span": "The span of an ellipsis counts later new axes as if they took an input axis.",
    "shrink-before-new-axis": "An entry with both bits is a shrunk axis and not a new one.",
    "shrink-unwrapped": "A shrunk axis checks the wrapped index but stores the one that was given.",
    "axis-wrap-abs": "A negative split axis is negated, less one, and so counts from the front.",
    "piece-table": "The table of output pointers has 64 places on the stack, and nothing checks the count.",
    "split-spacing": "SPLIT spaces the starts of its pieces by num_splits, not by the length of a piece.",
    "split-v-rest-so-far": "SPLIT_V resolves -1 from the sizes that come before it only.",
    "split-v-zero-inferred": "SPLIT_V finds the size to infer with <= 0, so it takes a 0 for a -1.",
    "split-v-start-u8": "SPLIT_V holds the running start of the pieces in a uint8_t.",
}

MAX_RANK = 6
FRESH = 0xCD  # what malloc returns
STRAY = 0xA5  # what lies around the input
MARGIN = 256  # mapped bytes on each side of the input
HEAP = 1 << 27

On = frozenset[str]


class Axis(NamedTuple):
    length: int
    start: int
    step: int
    take: int


class Job(NamedTuple):
    on: On
    call: Call
    src: Array  # the input's bytes, between two margins
    width: int


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def c_div(a: int, b: int) -> int:
    """Division by a positive number, towards zero."""
    return a // b if a >= 0 else -(-a // b)


def bit(mask: int, i: int) -> bool:
    return bool(mask >> i & 1)


def allocate(job: Job, shape: Sequence[int]) -> Array:
    size = prod(shape) * job.call.input.itemsize
    if size > HEAP or (size == 0 and "malloc-zero" in job.on):
        raise Refused("out of memory")
    return np.full(size, FRESH, np.uint8)


def tensor(job: Job, data: Array, shape: Sequence[int]) -> Array:
    return data.view(job.call.input.dtype).reshape(shape)


def load(job: Job, at: Array, size: int) -> Array:
    """`size` bytes from each offset."""
    if int(at.min()) < -MARGIN or int(at.max()) + size + MARGIN > job.src.size:
        raise Crashed("read outside the input")
    rows: Array = sliding_window_view(job.src, size)[at + MARGIN]
    return rows


def store(dst: Array, to: Array, rows: Array) -> None:
    if int(to.max()) + rows.shape[1] > dst.size:
        raise Crashed("write outside the output")
    sliding_window_view(dst, rows.shape[1], writeable=True)[to] = rows


def copy_rows(job: Job, dst: Array, to: Array, at: Array, size: int) -> None:
    """One memcpy for each pair of offsets. Short aligned rows are copied inline, to save the call."""
    if "row-bytes-u16" in job.on:
        size &= 0xFFFF
    if size == 0:
        return
    rows = load(job, at, size)
    inline = ((to | at) & 3 == 0) & (4 <= size <= 32)
    if inline.any():
        words = size & ~3
        store(dst, to[inline], rows[inline, :words])
        if words < size and "word-tail" not in job.on:
            store(dst, to[inline] + words, rows[inline, words:])
        to, rows = to[~inline], rows[~inline]
    if to.size:
        store(dst, to, rows)


def gather_rows(job: Job, dst: Array, to: Array, at: Array, axis: Axis) -> None:
    """Rows whose elements are not adjacent. `at` is the first element of each."""
    on, width, size = job.on, job.width, axis.take * job.width
    if axis.step == -1 and width <= (2 if "reverse-halfwords" in on else 1):
        store(dst, to, load(job, at + width - size, size)[:, ::-1])
        return
    index = np.arange(axis.take, dtype=np.int64) * axis.step
    body = axis.take & ~3
    if body and "unroll-tail" in on:
        index[body:] = body * axis.step + np.arange(axis.take - body)
    values = load(job, (at[:, None] + index * width).ravel(), width)
    if "gather-wide-as-word" in on:
        values[:, 4:] = 0
    store(dst, to, values.reshape(-1, size))


def fold(on: On, axes: Sequence[Axis]) -> list[Axis]:
    """Joins whole trailing axes to the one outside them, to make rows longer."""
    folded = list(axes) or [Axis(1, 0, 1, 1)]
    while len(folded) > 1:
        outer, inner = folded[-2:]
        whole = inner.take == inner.length and (inner.step == 1 or "fold-reversed" in on)
        if not whole or (outer.step != 1 and "fold-strided-outer" not in on):
            break
        start = outer.start if "fold-start" in on else outer.start * inner.length
        folded[-2:] = [Axis(outer.length * inner.length, start, 1, outer.take * inner.length)]
    return folded


def walk(job: Job, dst: Array, to: Array, at: Array, axes: Sequence[Axis]) -> None:
    axis, rest = axes[0], axes[1:]
    pitch = prod(a.length for a in rest) * job.width
    at = at + axis.start * pitch
    if rest:
        jump = axis.step * pitch if axis.take > 1 else 0
        if "jump-i16" in job.on:
            jump = signed(jump, 16)
        block = prod(a.take for a in rest) * job.width
        i = np.arange(axis.take, dtype=np.int64)
        walk(job, dst, (to[:, None] + i * block).ravel(), (at[:, None] + i * jump).ravel(), rest)
    elif axis.step == 1 or axis.take == 1:
        copy_rows(job, dst, to, at, axis.take * job.width)
    else:
        gather_rows(job, dst, to, at, axis)


def copy_box(job: Job, axes: Sequence[Axis], shape: Sequence[int]) -> list[Array]:
    dst = allocate(job, shape)
    if dst.size:
        origin = np.zeros(1, np.int64)
        walk(job, dst, origin, origin, fold(job.on, axes))
    return [tensor(job, dst, shape)]


def op_slice(job: Job) -> list[Array]:
    on, p, dims = job.on, job.call.params, job.call.input.shape
    if not len(p.begin) == len(p.size) == len(dims):
        raise Refused("begin and size need one entry per axis")
    begins = list(p.begin)
    if "slice-begin-words" in on and job.call.index_dtype == "int64":
        begins = [signed(b >> shift, 32) for b in begins for shift in (0, 32)][: len(dims)]
    axes = []
    for n, begin, size in zip(dims, begins, p.size, strict=True):
        if begin < 0 or begin > n or (begin == n and "slice-begin-at-end" in on):
            raise Refused("begin is out of range")
        if not -1 <= size <= (n if "slice-size-check" in on else n - begin):
            raise Refused("size is out of range")
        if size == -1:
            size = max(0, n - (begins[0] if "slice-rest-of-first" in on else begin))
        axes.append(Axis(n, begin, 1, size))
    return copy_box(job, axes, [a.take for a in axes])


def resolve_range(on: On, p: Any, i: int, axis: int, n: int) -> Axis:
    step, end = p.strides[i], p.end[i]
    begin = p.begin[i] + n if p.begin[i] < 0 else p.begin[i]
    if p.offset and "offset-from-origin" not in on:
        end += p.begin[i]
    if end < 0:
        end = end % n if n and "wrap-loop" in on else end + n
    open_begin = bit(p.begin_mask, axis if "begin-mask-by-axis" in on else i)
    if step > 0:
        begin = 0 if open_begin else min(max(begin, 0), n)
        end = n if bit(p.end_mask, i) else min(max(end, 0), n)
        distance = end - begin
    else:
        begin = n - 1 if open_begin else min(max(begin, -1), n if "backward-begin-clamp" in on else n - 1)
        stop = 0 if "backward-end-mask" in on else -1
        end = stop if bit(p.end_mask, i) else min(max(end, -1), n - 1)
        distance = begin - end
    if distance < (0 if "count-zero-distance" in on else 1):
        return Axis(n, begin, step, 0)
    take = c_div(distance - 1, abs(step)) + 1
    if distance and "count-overflow" in on:
        take = max(0, c_div(signed(distance + abs(step) - 1, 32), abs(step)))
    return Axis(n, begin, step, take)


def resolve_index(on: On, p: Any, i: int, n: int) -> Axis:
    index = p.begin[i] + n if p.begin[i] < 0 else p.begin[i]
    if p.strides[i] < 0 or not 0 <= index < n:
        raise Refused("a shrunk axis needs a positive stride and an index within it")
    return Axis(n, p.begin[i] if "shrink-unwrapped" in on else index, 1, 1)


def entry_kind(on: On, p: Any, i: int) -> str:
    if bit(p.ellipsis_mask, i):
        return "ellipsis"
    shrink = bit(p.shrink_axis_mask, i)
    if bit(p.new_axis_mask, i) and not (shrink and "shrink-before-new-axis" in on):
        return "new"
    return "index" if shrink else "range"


def op_strided_slice(job: Job) -> list[Array]:
    on, p, dims = job.on, job.call.params, job.call.input.shape
    if not len(p.begin) == len(p.end) == len(p.strides) <= 31:
        raise Refused("begin, end and strides need the same number of entries, at most 31")
    if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("more than one ellipsis")
    kinds = [entry_kind(on, p, i) for i in range(len(p.begin))]
    if kinds.count("index") + kinds.count("range") > len(dims):
        raise Refused("more entries than axes")
    axes: list[Axis] = []
    shape: list[int] = []

    def keep_until(stop: int) -> None:
        for n in dims[len(axes) : max(stop, 0)]:
            axes.append(Axis(n, 0, 1, n))
            shape.append(n)

    for i, kind in enumerate(kinds):
        if kind == "ellipsis":
            keep_until(len(dims) - sum(k != "new" or "ellipsis-span" in on for k in kinds[i + 1 :]))
        elif kind == "new":
            shape.append(1)
        elif p.strides[i] == 0:
            raise Refused("a stride is 0")
        elif kind == "index":
            axes.append(resolve_index(on, p, i, dims[len(axes)]))
        else:
            axes.append(resolve_range(on, p, i, len(axes), dims[len(axes)]))
            shape.append(axes[-1].take)
    keep_until(len(dims))
    return copy_box(job, axes, shape)


def split_axis(job: Job) -> int:
    axis: int = job.call.params.axis
    rank = job.call.input.ndim
    if not -rank <= axis < rank:
        raise Refused("the axis is out of range")
    if axis < 0:
        return -axis - 1 if "axis-wrap-abs" in job.on else axis + rank
    return axis


def copy_pieces(job: Job, axis: int, starts: Sequence[int], sizes: Sequence[int]) -> list[Array]:
    """Each piece is one row for each index of the axes outside the split axis."""
    if len(sizes) > 64 and "piece-table" in job.on:
        raise Crashed("stack smashing detected")
    dims = job.call.input.shape
    inner = prod(dims[axis + 1 :]) * job.width
    outputs = []
    for start, size in zip(starts, sizes, strict=True):
        shape = (*dims[:axis], size, *dims[axis + 1 :])
        dst = allocate(job, shape)
        if dst.size:
            i = np.arange(prod(dims[:axis]), dtype=np.int64)
            copy_rows(job, dst, i * size * inner, (i * dims[axis] + start) * inner, size * inner)
        outputs.append(tensor(job, dst, shape))
    return outputs


def op_split(job: Job) -> list[Array]:
    if job.call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    axis, x, count = split_axis(job), job.call.input, job.call.params.num_splits
    if count < 1 or x.shape[axis] % count:
        raise Refused("num_splits must be positive and divide the axis")
    size = x.shape[axis] // count
    spacing = count if "split-spacing" in job.on else size
    return copy_pieces(job, axis, [i * spacing for i in range(count)], [size] * count)


def op_split_v(job: Job) -> list[Array]:
    on, axis, sizes = job.on, split_axis(job), list(job.call.params.size_splits)
    n = job.call.input.shape[axis]
    if not sizes or min(sizes) < -1:
        raise Refused("there must be sizes, and none below -1")
    unknown = [i for i, size in enumerate(sizes) if size < (1 if "split-v-zero-inferred" in on else 0)]
    known = sum(size for size in sizes if size > 0)
    if len(unknown) > 1:
        raise Refused("more than one size is inferred")
    if known > n or (known < n and not unknown):
        raise Refused("the sizes do not add up to the axis")
    for i in unknown:
        sizes[i] = n - (sum(sizes[:i]) if "split-v-rest-so-far" in on else known)
    starts = [0]
    for size in sizes[:-1]:
        start = starts[-1] + size
        starts.append(start & 0xFF if "split-v-start-u8" in on else start)
    return copy_pieces(job, axis, starts, sizes)


OPERATORS = {"slice": op_slice, "strided_slice": op_strided_slice, "split": op_split, "split_v": op_split_v}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        x = call.input
        if call.context or call.dtype in ("string", "int4", "complex128") or x.ndim > MAX_RANK:
            return reference.run(call)
        if x.ndim == MAX_RANK and "rank-limit" in on:
            raise Refused("too many dimensions")
        src = np.full(x.nbytes + 2 * MARGIN, STRAY, np.uint8)
        src[MARGIN:-MARGIN] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
        width = 4 if call.dtype == "complex64" and "complex-width" in on else x.itemsize
        return OPERATORS[call.op](Job(on, call, src, width))

    return run
