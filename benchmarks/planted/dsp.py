"""A vendor's kernel library for a microcontroller with a DSP extension, ported from C.
Parameters are padded to five dimensions and checked, then go to a packed fast path or to the generic loop."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "empty-is-null": "The null pointer check rejects an input without elements.",
    "type-table-gap": "The table of element sizes has no row for bool.",
    "pitch-uint16": "The input's pitches are kept in 16 bits.",
    "fold-ignores-step": "An outer axis is folded into the row without a look at its step.",
    "byte-tail-three": "The byte copy's tail switch has no case for three bytes.",
    "halfword-pack-order": "The 16-bit copy packs each pair backwards when the source is not word-aligned.",
    "burst-unaligned": "Byte rows of 64 or more use load-multiple even from an unaligned address.",
    "dma-source-stuck": "The DMA copy does not advance its source after a full block.",
    "fpu-flush": "The generic loop moves float32 through the FPU, which flushes subnormals.",
    "outer-loop-rewind": "The generic loop does not add the start of the outermost of five axes.",
    "slice-rest-ignores-begin": "SLICE takes a size of -1 as the whole length.",
    "slice-begin-at-end": "SLICE rejects a begin equal to the length.",
    "slice-size-int64": "SLICE reads int64 sizes through an int32 pointer.",
    "slice-end-unchecked": "SLICE does not check that the window ends inside the axis.",
    "slice-crop-channel": "SLICE's NHWC crop path is taken for part of the channels, and starts at channel 0.",
    "end-mask-unshifted": "The end mask is not shifted when the parameters are padded.",
    "count-overflow": "The rounded-up count of a range overflows int32.",
    "reverse-end-clamp": "With a negative stride, end is clamped to 0 instead of -1.",
    "shrink-unwrapped": "A shrunk index is checked before the length is added to it.",
    "offset-after-wrap": "With offset, end is made absolute only after a negative end has been wrapped.",
    "ellipsis-counts-new-axes": "New axes are counted as taking an axis when the ellipsis is expanded.",
    "scalar-keeps-axis": "STRIDED_SLICE gives shape [1] instead of a scalar.",
    "reverse-bytes-rev16": "The byte reversal path uses REV16 instead of REV.",
    "decimate-odd-tail": "The stride-2 path leaves the last element of an odd count unwritten.",
    "split-axis-padded-twice": "SPLIT wraps a negative axis by five and then adds the padding too.",
    "split-uneven-unchecked": "SPLIT does not check that the number of outputs divides the axis.",
    "split-output-table": "SPLIT overruns its table of 32 output pointers.",
    "split-stereo-swapped": "SPLIT's path for two interleaved 16-bit channels swaps its outputs.",
    "splitv-infer-early": "SPLIT_V infers a -1 from the sizes before it only.",
    "splitv-inferred-zero": "SPLIT_V rejects a -1 for which nothing is left.",
    "splitv-zero-ends-loop": "SPLIT_V breaks out of its copy loop at an empty output instead of continuing.",
    "splitv-offset-uint8": "SPLIT_V keeps its running offset in 8 bits.",
}

DIMS = 5
DMA_BLOCK = 32768  # bytes
UNWRITTEN = 0xCD
ARG_ERROR = "DSP_STATUS_ARG_ERROR"

Bugs = frozenset[str]


class Axis(NamedTuple):
    length: int
    start: int
    step: int
    take: int


def whole(length: int) -> Axis:
    return Axis(length, 0, 1, length)


def pad(axes: list[Axis]) -> list[Axis]:
    return [whole(1)] * (DIMS - len(axes)) + axes


def require(condition: bool, message: str = ARG_ERROR) -> None:
    if not condition:
        raise Refused(message)


def arena(shape: list[int], dtype: np.dtype[Any]) -> Array:
    return np.full(math.prod(shape) * dtype.itemsize, UNWRITTEN, np.uint8).view(dtype).reshape(shape)


def load(memory: Array, addresses: Array) -> Array:
    """Reads elements. What lies around the tensor reads as a fixed pattern."""
    values: Array = memory.take(addresses, mode="clip")
    values[(addresses < 0) | (addresses >= memory.size)] = 0x5A
    return values


def fold(on: Bugs, axes: list[Axis]) -> list[Axis]:
    """Makes the row as long as it can be: a whole row joins the axis before it."""
    while len(axes) > 1 and axes[-1] == whole(axes[-1].length):
        outer, n = axes[-2], axes[-1].length
        if outer.step != 1 and not ("fold-ignores-step" in on and outer.step > 0):
            break
        axes = [*axes[:-2], Axis(outer.length * n, outer.start * n, 1, outer.take * n)]
    return pad(axes)


def row_addresses(on: Bugs, axes: list[Axis]) -> Array:
    """The four outer loops: a column with the address of each row's first element."""
    rows: Array = np.array([axes[-1].start], np.int64)
    for d, axis in enumerate(axes[:-1]):
        pitch = math.prod(inner.length for inner in axes[d + 1 :])
        if "pitch-uint16" in on:
            pitch &= 0xFFFF
        start = 0 if d == 0 and "outer-loop-rewind" in on else axis.start
        rows = (rows[:, None] + (start + np.arange(axis.take) * axis.step) * pitch).ravel()
    return rows[:, None]


def copy_rows(on: Bugs, memory: Array, rows: Array, n: int) -> Array:
    width, lanes = memory.itemsize, np.arange(n)
    if n * width > DMA_BLOCK:
        return load(memory, rows + (lanes % (DMA_BLOCK // width) if "dma-source-stuck" in on else lanes))
    unaligned = rows[:, 0] * width % 4 != 0
    if "burst-unaligned" in on and width == 1 and n >= 64 and unaligned.any():
        raise Crashed("UsageFault: unaligned access")
    addresses = rows + lanes
    if "halfword-pack-order" in on and width == 2:
        addresses[unaligned, : n & ~1] = rows[unaligned] + (lanes[: n & ~1] ^ 1)
    out = load(memory, addresses)
    if "byte-tail-three" in on and width == 1 and n % 4 == 3:
        out[:, -3:] = UNWRITTEN
    return out


def reverse_bytes(on: Bugs, memory: Array, rows: Array, n: int) -> Array:
    lanes = np.arange(n)
    if "reverse-bytes-rev16" in on:
        lanes[: n & ~3] ^= 2
    return load(memory, rows - lanes)


def decimate(on: Bugs, memory: Array, rows: Array, n: int) -> Array:
    out = arena([len(rows), n], memory.dtype)
    done = n & ~1 if "decimate-odd-tail" in on else n
    out[:, :done] = load(memory, rows + 2 * np.arange(done))
    return out


def move(on: Bugs, x: Array, axes: list[Axis], shape: list[int]) -> Array:
    """Copies a window of the input by the best path there is for its rows."""
    if any(axis.take == 0 for axis in axes):
        return arena(shape, x.dtype)
    if x.size == 0 or math.prod(shape) > 4 * x.size + 1024:
        raise Crashed("BusFault: access outside the arena")
    memory = np.ascontiguousarray(x).reshape(-1).view(f"u{x.itemsize}")
    axes = fold(on, pad(axes))
    rows, step, n = row_addresses(on, axes), axes[-1].step, axes[-1].take
    if step == 1 and n > 1:
        out = copy_rows(on, memory, rows, n)
    elif step == -1 and x.itemsize == 1:
        out = reverse_bytes(on, memory, rows, n)
    elif step == 2 and x.itemsize <= 2 and n > 1:
        out = decimate(on, memory, rows, n)
    else:
        out = load(memory, rows + np.arange(n) * step)
        if "fpu-flush" in on and x.dtype == np.float32:
            out[(out & 0x7F800000) == 0] &= 0x80000000
    return out.view(x.dtype).reshape(shape)


def dsp_slice(on: Bugs, call: Call) -> list[Array]:
    x = call.input
    p: Any = call.params
    require(len(p.begin) == len(p.size) == x.ndim, "dsp_slice: begin and size must match the input rank")
    sizes = list(p.size)
    if "slice-size-int64" in on and call.index_dtype == "int64":
        sizes = np.array(sizes, "<i8").view("<i4")[: x.ndim].tolist()
    axes = []
    for length, begin, size in zip(x.shape, p.begin, sizes, strict=True):
        last = length - 1 if "slice-begin-at-end" in on else length
        require(0 <= begin <= last, "dsp_slice: begin out of range")
        require(size >= -1, "dsp_slice: negative size")
        require(size <= length - begin or "slice-end-unchecked" in on, "dsp_slice: window exceeds the input")
        if size == -1:
            size = length if "slice-rest-ignores-begin" in on else length - begin
        require(size < 1 << 28, "dsp_slice: output too large")
        axes.append(Axis(length, begin, 1, size))
    if x.ndim == 4 and x.shape[0] == 1 and (axes[3].take == x.shape[3] or "slice-crop-channel" in on):
        axes[3] = axes[3]._replace(start=0)  # the crop of one image: pixels move from their first channel
    return [move(on, x, axes, [axis.take for axis in axes])]


def resolve_range(on: Bugs, n: int, entry: tuple[int, int, int], masked: tuple[int, int], offset: bool) -> Axis:
    begin, end, step = entry
    if offset and "offset-after-wrap" in on:
        end = begin + (end + n if end < 0 else end)
    else:
        end += begin if offset else 0
        end += n if end < 0 else 0
    begin += n if begin < 0 else 0
    low, high = (0, n) if step > 0 else (-1, n - 1)
    begin = min(max(begin, low), high)
    end = min(max(end, 0 if "reverse-end-clamp" in on else low), high)
    if masked[0]:
        begin = low if step > 0 else high
    if masked[1]:
        end = high if step > 0 else low
    distance = end - begin if step > 0 else begin - end
    rounded = distance + abs(step) - 1
    if "count-overflow" in on:
        rounded = (rounded + 2**31) % 2**32 - 2**31
    take = max(rounded // abs(step), 0) if distance > 0 else 0
    return Axis(n, begin, step if take > 1 else 1, take)


def dsp_strided_slice(on: Bugs, call: Call) -> list[Array]:
    x = call.input
    p: Any = call.params
    entries = len(p.begin)
    require(entries == len(p.end) == len(p.strides) <= 31, "dsp_strided_slice: bad index vectors")
    require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "dsp_strided_slice: more than one ellipsis")
    used = (1 << entries) - 1
    taken = (used & ~p.ellipsis_mask & ~p.new_axis_mask).bit_count()
    require(taken <= x.ndim, "dsp_strided_slice: too many indices")
    if "ellipsis-counts-new-axes" in on:
        taken = (used & ~p.ellipsis_mask).bit_count()
    padding = DIMS - x.ndim
    begin_mask = (p.begin_mask & used) << padding
    end_mask = (p.end_mask & used) << (0 if "end-mask-unshifted" in on else padding)
    axes: list[Axis] = []
    shape: list[int] = []
    for i, entry in enumerate(zip(p.begin, p.end, p.strides, strict=True)):
        if p.ellipsis_mask >> i & 1:
            covered = x.shape[len(axes) : len(axes) + max(x.ndim - taken, 0)]
            axes += map(whole, covered)
            shape += covered
            continue
        if p.new_axis_mask >> i & 1:
            shape.append(1)
            continue
        n, (begin, _, step) = x.shape[len(axes)], entry
        require(step != 0, "dsp_strided_slice: zero stride")
        if p.shrink_axis_mask >> i & 1:
            require(step > 0 and (0 if "shrink-unwrapped" in on else -n) <= begin < n)
            axes.append(Axis(n, begin % n, 1, 1))
        else:
            masked = begin_mask >> (i + padding) & 1, end_mask >> (i + padding) & 1
            axes.append(resolve_range(on, n, entry, masked, p.offset))
            shape.append(axes[-1].take)
    rest = x.shape[len(axes) :]
    shape += rest
    if not shape and "scalar-keeps-axis" in on:
        shape = [1]
    return [move(on, x, [*axes, *map(whole, rest)], shape)]


def piece(on: Bugs, x: Array, axis: int, start: int, size: int) -> Array:
    axes = [Axis(n, start, 1, size) if d == axis else whole(n) for d, n in enumerate(x.shape)]
    return move(on, x, axes, [each.take for each in axes])


def dsp_split(on: Bugs, call: Call) -> list[Array]:
    x = call.input
    p: Any = call.params
    require(call.index_dtype == "int32", "dsp_split: axis must be int32")
    require(-x.ndim <= p.axis < x.ndim, "dsp_split: axis out of range")
    require(p.num_splits >= 1, "dsp_split: no outputs")
    axis = p.axis if p.axis >= 0 else p.axis + (DIMS if "split-axis-padded-twice" in on else x.ndim)
    require(axis + DIMS - x.ndim < DIMS)
    size, left = divmod(x.shape[axis], p.num_splits)
    require(left == 0 or "split-uneven-unchecked" in on, "dsp_split: axis does not divide evenly")
    if p.num_splits > 32 and "split-output-table" in on:
        raise Crashed("HardFault: corrupt stack")
    if x.itemsize == 2 and p.num_splits == 2 and math.prod(x.shape[axis:]) == x.shape[axis] == 2:
        order = (1, 0) if "split-stereo-swapped" in on else (0, 1)
        return [x.take([channel], axis) for channel in order]
    return [piece(on, x, axis, i * size, size) for i in range(p.num_splits)]


def dsp_split_v(on: Bugs, call: Call) -> list[Array]:
    x = call.input
    p: Any = call.params
    require(-x.ndim <= p.axis < x.ndim, "dsp_split_v: axis out of range")
    axis, sizes = p.axis % x.ndim, list(p.size_splits)
    require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "dsp_split_v: bad size_splits")
    left = x.shape[axis] - sum(size for size in sizes if size != -1)
    if -1 in sizes:
        require(left >= (1 if "splitv-inferred-zero" in on else 0))
        at = sizes.index(-1)
        sizes[at] = x.shape[axis] - sum(sizes[:at]) if "splitv-infer-early" in on else left
    else:
        require(left == 0, "dsp_split_v: sizes do not add up to the axis")
    outputs = []
    start, stopped = 0, False
    for size in sizes:
        stopped = stopped or (size == 0 and "splitv-zero-ends-loop" in on)
        shape = [*x.shape[:axis], size, *x.shape[axis + 1 :]]
        outputs.append(arena(shape, x.dtype) if stopped else piece(on, x, axis, start, size))
        start = (start + size) & 0xFF if "splitv-offset-uint8" in on else start + size
    return outputs


OPERATORS = {"slice": dsp_slice, "strided_slice": dsp_strided_slice, "split": dsp_split, "split_v": dsp_split_v}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The library as an adapter, with these bugs switched on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.input.ndim > DIMS or call.dtype in ("string", "int4", "complex128"):
            return reference.run(call)
        require(call.input.size > 0 or "empty-is-null" not in on, "dsp_check_tensor: data pointer is NULL")
        require(call.dtype != "bool" or "type-table-gap" not in on)
        return OPERATORS[call.op](on, call)

    return run
