"""A data-centre GPU library, simulated: the host infers shapes and folds each copy into a few strided loops,
then launches a copy engine transfer or a grid-stride kernel that it chooses by rank and alignment."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "magic-16": "The fast divider keeps 16 fraction bits of the reciprocal, which is inexact for large operands.",
    "trips-round-down": "The trip count of a grid-stride loop is rounded down once the grid is capped.",
    "base-alignment": "The vector width is chosen without looking at the source offset.",
    "pitch-alignment": "The vector width is chosen without looking at the outer pitches.",
    "merge-unsigned": "Two loops are merged when their strides match in magnitude, whatever their signs.",
    "rank4-pitch": "The rank-4 kernel multiplies its outermost coordinate by the next loop's pitch.",
    "unsigned-pitch": "The kernels take their outer pitches as unsigned 32-bit arguments.",
    "burst-tail": "The 2D copy takes the tail of a row of several bursts from the start of the row.",
    "memcpy-backwards": "A single loop goes to the copy engine if its stride is one element in either direction.",
    "narrow-register": "The element kernel holds 8-byte elements in a 32-bit register.",
    "short-counts": "The generic kernel's argument block has room for four loop counts, and is not checked.",
    "unit-axis-pitch": "Folding skips an axis with one selected index before it multiplies the pitch by its length.",
    "alias-by-size": "An output as large as the input is taken for a plain copy of it.",
    "readback-words": "Run-time int64 index vectors are read back from the device as 32-bit words.",
    "slice-begin-at-end": "SLICE requires begin to be below the length of a non-empty axis.",
    "slice-size-alone": "SLICE checks size against the length of the axis, and leaves out begin.",
    "slice-rest-once": "SLICE subtracts begin only for the first size of -1.",
    "count-int32": "The length of a range is rounded up by adding the stride in 32 bits.",
    "reverse-begin-floor": "The begin of a backward range is clamped to 0 rather than -1.",
    "end-wraps-twice": "A negative end is wrapped by the caller and again by the clamp.",
    "end-mask-by-axis": "end_mask is tested at the input axis rather than at the entry.",
    "ellipsis-late-new-axes": "New axes after an ellipsis are counted as taking input axes.",
    "reverse-open-end": "end_mask on a backward range sets end to 0, and so leaves out the first element.",
    "shrink-before-new-axis": "An entry with both bits is shrunk, although a new axis should win.",
    "shrink-checks-end": "A shrunk axis requires end to follow the wrapped index, although end does not matter.",
    "split-uneven": "SPLIT does not check that num_splits divides the axis length.",
    "split-empty-launch": "The fused split kernel is launched for an empty input, with a grid of no blocks.",
    "axis-lowest": "The check of the split axis leaves out -rank.",
    "search-first-tie": "The search for a column's piece takes the first of equal starts, which is an empty piece.",
    "split-width-row": "The fused split kernel takes its vector width from the source row, and not from the pieces.",
    "inferred-offset": "SPLIT_V sums the piece offsets with the size of -1 still counted as 0.",
    "inferred-zero": "SPLIT_V requires the inferred size to be positive.",
}

BLOCK, MAX_BLOCKS = 256, 108  # threads in a block; one block for each multiprocessor
MAX_RANK, TABLE = 8, 32  # loops in an argument block; output pointers in one launch
BURST = 256  # bytes that the copy engine moves at once
POOL = 1 << 28  # bytes of device memory for one output
POISON = 0xCD

On = frozenset[str]
Range = tuple[int, int, int]  # start, step and count on one input axis
Loop = tuple[int, int]  # count and source stride


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


# Device memory and launches


def allocate(size: int) -> Array:
    if size > POOL:
        raise Refused("out of device memory")
    return np.full(size, POISON, np.uint8)


def words(memory: Array, width: int) -> Array:
    return memory[: memory.size // width * width].view("V16" if width == 16 else f"u{width}")


def load(memory: Array, at: Array, site: str) -> Array:
    if at.size and (at.min() < 0 or at.max() >= memory.size):
        raise Crashed(f"illegal address in {site}")
    return memory[at]


def span(memory: Array, start: int, size: int) -> Array:
    if start < 0 or start + size > memory.size:
        raise Crashed("illegal address in the copy engine")
    return memory[start : start + size]


def widest(sizes: Sequence[int]) -> int:
    """The widest load, in bytes, that divides all of these. Allocations themselves are aligned."""
    return math.gcd(16, *sizes)


def launch(total: int, on: On) -> Array:
    """Every work item that a grid-stride loop visits."""
    threads = min(-(-total // BLOCK), MAX_BLOCKS) * BLOCK
    if not threads:
        raise Refused("invalid launch configuration")
    trips = max(total // threads, 1) if "trips-round-down" in on else -(-total // threads)
    return np.arange(min(total, trips * threads), dtype=np.int64)


def fast_divmod(n: Array, d: int, on: On) -> tuple[Array, Array]:
    """Division by a multiplication and a shift, exact below 2^30."""
    shift = 16 if "magic-16" in on else 30 + (d - 1).bit_length()
    quotient = (n * -(-(1 << shift) // d)) >> shift
    return quotient, n - quotient * d


# Kernels


def copy_2d(src: Array, dst: Array, base: int, rows: int, pitch: int, width: int, on: On) -> None:
    if pitch < width:
        raise Refused("invalid pitch")
    region = span(src, base, (rows - 1) * pitch + width)
    source = np.lib.stride_tricks.as_strided(region, (rows, width), (pitch, 1), writeable=False)
    target, body = dst.reshape(rows, width), width // BURST * BURST
    target[:, :body] = source[:, :body]
    tail = 0 if "burst-tail" in on and body > BURST else body
    target[:, body:] = source[:, tail : tail + width - body]


def gather(src: Array, dst: Array, base: int, loops: list[Loop], width: int, on: On) -> None:
    """Each work item moves one word. The offset and the strides count words."""
    counts, strides = [count for count, _ in loops], [stride for _, stride in loops]
    if "unsigned-pitch" in on:
        strides[:-1] = [stride & 0xFFFFFFFF for stride in strides[:-1]]
    if len(loops) == 4 and "rank4-pitch" in on:
        strides[0] = strides[1]
    if len(loops) > (4 if "short-counts" in on else MAX_RANK):
        raise Crashed("argument block overrun")
    rest, at = launch(math.prod(counts), on), np.array(base, np.int64)
    for count, stride in zip(counts[:0:-1], strides[:0:-1], strict=True):
        rest, coordinate = fast_divmod(rest, count, on)
        at = at + coordinate * stride
    at = at + rest * strides[0]
    words(dst, width)[: at.size] = load(words(src, width), at, "gather")


def reverse_packed(src: Array, dst: Array, base: int, loops: list[Loop], item: int, on: On) -> None:
    """Loads 32-bit words backwards, then permutes the narrow elements within each."""
    outer = [(count, stride // 4) for count, stride in loops[:-1]]
    gather(src, dst, (base + item) // 4 - 1, [*outer, (loops[-1][0] * item // 4, -1)], 4, on)
    order = [3, 2, 1, 0] if item == 1 else [2, 3, 0, 1]
    dst[:] = dst.reshape(-1, 4)[:, order].ravel()


def scatter(src: Array, outs: list[Array], rows: int, pitch: int, starts: list[int], ends: list[int], on: On) -> None:
    """The fused split: each work item reads a word, and searches the table for the piece that owns its column."""
    sizes = [out.size // max(rows, 1) for out in outs]
    width = widest([pitch, starts[0], *([] if "split-width-row" in on else [*sizes, *starts])])
    origin = starts[0] // width
    columns, table = (ends[-1] - starts[0]) // width, np.array([(s - starts[0]) // width for s in starts])
    if src.size and columns <= 0:
        return
    row, column = fast_divmod(launch(rows * columns, on), columns, on)
    values = load(words(src, width), row * (pitch // width) + origin + column, "split")
    piece = np.searchsorted(table, column, "right") - 1
    if "search-first-tie" in on:
        piece = np.searchsorted(table, table[piece], "left")
    for i, out in enumerate(outs):
        length = sizes[i] // width
        mine = np.flatnonzero(piece == i)
        mine = mine[(column[mine] >= table[i]) & (column[mine] < table[i] + length)]
        words(out, width)[row[mine] * length + column[mine] - table[i]] = values[mine]


# Host: choosing a kernel


def fold(shape: Sequence[int], box: list[Range], item: int, on: On) -> tuple[int, list[Loop]]:
    """The source offset and the fewest loops that walk the box, in bytes, outermost first."""
    base, pitch = 0, item
    loops: list[Loop] = []
    for length, (start, step, count) in zip(shape[::-1], box[::-1], strict=True):
        base += start * pitch
        if count > 1:
            stride, reach = step * pitch, math.prod(loops[0]) if loops else 0
            if abs(stride) == abs(reach) if "merge-unsigned" in on else stride == reach:
                loops[0] = (count * loops[0][0], loops[0][1])
            else:
                loops.insert(0, (count, stride))
        if count > 1 or "unit-axis-pitch" not in on:
            pitch *= length
    return base, loops or [(1, item)]


def copy_box(x: Array, box: list[Range], shape: list[int], on: On) -> Array:
    item = x.itemsize
    src, dst = x.reshape(-1).view(np.uint8), allocate(math.prod(shape) * item)
    y: Array = dst.view(x.dtype).reshape(shape)
    if not dst.size:
        return y
    base, loops = (0, [(x.size, item)]) if "alias-by-size" in on and y.size == x.size else fold(x.shape, box, item, on)
    *outer, (count, stride) = loops
    run, pitches = count * item, [pitch for _, pitch in outer]
    if (abs(stride) if "memcpy-backwards" in on else stride) == item and not outer:
        dst[:] = span(src, base, run)
    elif stride == item and len(outer) == 1 and run >= 64 and pitches[0] > 0:
        copy_2d(src, dst, base, outer[0][0], pitches[0], run, on)
    elif stride == -item and item < 4 and widest([base + item, run, *pitches]) >= 4:
        reverse_packed(src, dst, base, loops, item, on)
    else:
        checked = [run, 0 if "base-alignment" in on else base, *([] if "pitch-alignment" in on else pitches)]
        width = widest(checked) if stride == item else item
        inner = (run // width, stride // item)
        gather(src, dst, base // width, [*((n, pitch // width) for n, pitch in outer), inner], width, on)
        if "narrow-register" in on and width == item == 8:
            words(dst, 4)[1::2] = 0
    return y


def copy_pieces(x: Array, axis: int, offsets: list[int], sizes: list[int], on: On) -> list[Array]:
    rows, inner = math.prod(x.shape[:axis]), math.prod(x.shape[axis + 1 :]) * x.itemsize
    src, outs = x.reshape(-1).view(np.uint8), [allocate(rows * size * inner) for size in sizes]
    starts = [offset * inner for offset in offsets]
    ends = [start + size * inner for start, size in zip(starts, sizes, strict=True)]
    if rows == 1:  # every piece is contiguous
        for out, start in zip(outs, starts, strict=True):
            out[:] = span(src, start, out.size)
    elif x.size or "split-empty-launch" in on:
        for first in range(0, len(outs), TABLE):
            batch = slice(first, first + TABLE)
            scatter(src, outs[batch], rows, x.shape[axis] * inner, starts[batch], ends[batch], on)
    shapes = [(*x.shape[:axis], size, *x.shape[axis + 1 :]) for size in sizes]
    return [out.view(x.dtype).reshape(shape) for out, shape in zip(outs, shapes, strict=True)]


# Host: shape inference


def read_indices(call: Call, values: Sequence[int], on: On) -> list[int]:
    """Constants are on the host already. Run-time operands are copied back from the device."""
    if call.index_mode == "constant":
        return list(values)
    staged = np.array(values, call.index_dtype)
    return [int(value) for value in staged.view("int32" if "readback-words" in on else staged.dtype)[: len(values)]]


def slice_(call: Call, x: Array, on: On) -> list[Array]:
    begins, sizes = read_indices(call, call.params.begin, on), read_indices(call, call.params.size, on)
    if not len(begins) == len(sizes) == x.ndim:
        raise Refused("begin and size need one entry per axis")
    box: list[Range] = []
    for axis, (begin, size, length) in enumerate(zip(begins, sizes, x.shape, strict=True)):
        if not 0 <= begin <= (max(length - 1, 0) if "slice-begin-at-end" in on else length):
            raise Refused("begin is outside the axis")
        if size < -1 or size > (length if "slice-size-alone" in on else length - begin):
            raise Refused("size is negative or reaches past the axis")
        if size == -1:
            size = length if "slice-rest-once" in on and -1 in sizes[:axis] else length - begin
        box.append((begin, 1, size))
    return [copy_box(x, box, [count for _, _, count in box], on)]


def resolve_range(p: Any, entry: tuple[int, int, int], masked: tuple[int, int], n: int, on: On) -> Range:
    begin, end, step = entry
    if p.offset:
        end += begin
    if "end-wraps-twice" in on and end < 0:
        end += n
    low, high = (0, n) if step > 0 else (-1, n - 1)
    begin = min(max(begin + n if begin < 0 else begin, 0 if "reverse-begin-floor" in on else low), high)
    end = min(max(end + n if end < 0 else end, low), high)
    if masked[0]:
        begin = low if step > 0 else high
    if masked[1]:
        end = high if step > 0 else 0 if "reverse-open-end" in on else low
    padded = (end - begin if step > 0 else begin - end) + abs(step) - 1
    return begin, step, max((signed(padded, 32) if "count-int32" in on else padded) // abs(step), 0)


def strided_slice(call: Call, x: Array, on: On) -> list[Array]:
    p = call.params
    begins, ends, steps = (read_indices(call, values, on) for values in (p.begin, p.end, p.strides))
    if not len(begins) == len(ends) == len(steps) <= 31:
        raise Refused("begin, end and strides need the same number of entries, at most 31")
    if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("there is more than one ellipsis")
    live = (1 << len(begins)) - 1
    dots = p.ellipsis_mask & live
    new = p.new_axis_mask & live & ~dots & ~(p.shrink_axis_mask if "shrink-before-new-axis" in on else 0)
    box: list[Range] = []
    shape: list[int] = []
    for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
        axis = len(box)
        if dots >> i & 1:
            later = ((live if "ellipsis-late-new-axes" in on else live & ~new) >> (i + 1)).bit_count()
            covered = x.shape[axis : max(x.ndim - later, 0)]
            box += [(0, 1, n) for n in covered]
            shape += covered
        elif new >> i & 1:
            shape.append(1)
        elif axis >= x.ndim or step == 0:
            raise Refused("an entry has no axis, or a stride of 0")
        elif p.shrink_axis_mask >> i & 1:
            n = x.shape[axis]
            index = begin + n if begin < 0 else begin
            if step < 0 or not 0 <= index < n or ("shrink-checks-end" in on and end != index + 1):
                raise Refused("a shrunk axis needs a positive stride and an index within it")
            box.append((index, 1, 1))
        else:
            masked = p.begin_mask >> i & 1, p.end_mask >> (axis if "end-mask-by-axis" in on else i) & 1
            box.append(resolve_range(p, (begin, end, step), masked, x.shape[axis], on))
            shape.append(box[-1][2])
    whole = x.shape[len(box) :]
    return [copy_box(x, box + [(0, 1, n) for n in whole], [*shape, *whole], on)]


def split_axis(axis: int, rank: int, on: On) -> int:
    if abs(axis) >= rank if "axis-lowest" in on else not -rank <= axis < rank:
        raise Refused("the axis is out of range")
    return axis % rank


def split(call: Call, x: Array, on: On) -> list[Array]:
    if call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    axis, count = split_axis(call.params.axis, x.ndim, on), call.params.num_splits
    if count < 1 or ("split-uneven" not in on and x.shape[axis] % count):
        raise Refused("num_splits must be positive and divide the axis")
    size = x.shape[axis] // count
    return copy_pieces(x, axis, [i * size for i in range(count)], [size] * count, on)


def split_v(call: Call, x: Array, on: On) -> list[Array]:
    axis, given = split_axis(call.params.axis, x.ndim, on), read_indices(call, call.params.size_splits, on)
    if not given or min(given) < -1 or given.count(-1) > 1:
        raise Refused("there must be sizes, all at least 0 but for one -1")
    known = [max(size, 0) for size in given]
    rest = x.shape[axis] - sum(known)
    if rest < (1 if "inferred-zero" in on else 0) if -1 in given else rest != 0:
        raise Refused("the sizes do not add up to the axis")
    sizes = [rest if size == -1 else size for size in given]
    return copy_pieces(x, axis, [0, *accumulate(known if "inferred-offset" in on else sizes)][:-1], sizes, on)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")
    operators = {"slice": slice_, "strided_slice": strided_slice, "split": split, "split_v": split_v}

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype in ("string", "int4") or call.input.ndim > MAX_RANK:
            return reference.run(call)
        return operators[call.op](call, np.asarray(call.input, order="C"), on)

    return run
