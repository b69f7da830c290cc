"""A portable on-device interpreter: a loader reads the node, a shape pass plans its outputs, and kernels fill them.
Each operator has a reference kernel and an optimised one, and all of them move bytes between flat buffers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "runtime-int64": "A run-time int64 index tensor is read through an int32 pointer.",
    "packed-constants": "The loader packs constant indices into 16 bits without checking that they fit.",
    "offset-unread": "The loader predates the offset option and leaves it false.",
    "output-count-byte": "The node keeps its number of outputs in a signed byte.",
    "complex-width": "The table of element sizes gives complex64 the size of one component.",
    "int16-unregistered": "The list of quantized types lacks int16.",
    "empty-unallocated": "A zero-byte allocation returns null, which the interpreter takes for a full arena.",
    "slice-begin-strict": "SLICE requires begin < length, although begin == length is legal.",
    "slice-end-check": "SLICE compares size with the length, not with what is left after begin.",
    "slice-rest-from-zero": "SLICE resolves a size of -1 to the whole length, after it has checked the bounds.",
    "ellipsis-new-axes": "The span of an ellipsis counts new axes as entries that take an input axis.",
    "end-mask-by-axis": "The bit of end_mask is chosen by the input axis instead of the entry.",
    "shrink-beats-new-axis": "An entry with both the new-axis bit and the shrink bit is shrunk.",
    "shrink-unwrapped": "A negative index on a shrunk axis is clamped to 0 instead of wrapped.",
    "zero-stride-unchecked": "Nothing checks for a stride of 0 before the division.",
    "wrap-modulo": "A negative begin is wrapped with a modulo, so one below -length lands inside the axis.",
    "reverse-end-floor": "With a negative stride, end is clamped to 0 instead of -1.",
    "count-overflow": "The rounding-up division adds the stride to the distance in int32.",
    "axis-lower-bound": "The split axis is required to be above -rank, which excludes -rank itself.",
    "split-uneven": "SPLIT does not check that num_splits divides the length.",
    "inferred-prefix": "SPLIT_V infers a size of -1 from the sizes before it only.",
    "sum-at-most": "SPLIT_V accepts sizes that add up to less than the length.",
    "fold-reversed": "Axis folding takes an inner axis for whole from its count alone, although it may be reversed.",
    "unit-axis-origin": "Axis folding drops an axis of one index before it has added that axis's start to the origin.",
    "vector-tail": "The row copy finds its tail with a mask of 7, although its vectors hold 16 bytes.",
    "pitch-16-bit": "The row copy holds its source pitches in signed 16-bit fields.",
    "shard-remainder": "Work is divided among the threads by rounding down, so the last rows belong to none.",
    "reverse-bytes": "The byte-reversing shuffle is also chosen for 16-bit elements.",
    "gather-float": "The strided gather converts int32 to float32 and back, where it should reinterpret the bits.",
    "unzip-three": "The three-way unzip stores its second and third lanes in each other's outputs.",
    "split-outer-loop": "The reference split kernel computes its outer size from the last two outer axes only.",
    "skip-empty-piece": "The optimised split kernel skips an empty piece without advancing its output pointer.",
}

On = frozenset[str]
Shape = tuple[int, ...]
Loop = tuple[int, int]  # a count, and a pitch in bytes

MAX_RANK, OPTIMISED_RANK = 8, 5
VECTOR, THREADS, THREAD_BYTES = 16, 4, 16384
POISON, GUARD = 0xCD, 256  # what fresh memory holds, and how much of it is mapped around a tensor


class Node(NamedTuple):
    shape: Shape
    width: int  # bytes per element
    dtype: str
    operands: dict[str, list[int]]
    options: dict[str, int]


@dataclass
class Walk:
    """The indices that an output takes on one input axis."""

    start: int
    count: int
    step: int = 1


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def load(call: Call, on: On) -> Node:
    p = call.params
    quantized = ["int8", "uint8", "int32", "int64"] + ([] if "int16-unregistered" in on else ["int16"])
    require(call.quantization is None or call.dtype in quantized, f"no kernel for quantized {call.dtype}")
    require(call.op != "split" or call.index_dtype == "int32", "the axis must be int32")
    operands = {}
    for name in (name for name in p.OPERANDS if name != "input"):
        values = [p.axis] if name == "axis" else list(getattr(p, name))
        if call.index_mode == "constant":
            if "packed-constants" in on:
                values = [signed(value, 16) for value in values]
        elif "runtime-int64" in on and name != "axis" and call.index_dtype == "int64":
            values = [signed(value >> shift, 32) for value in values for shift in (0, 32)][: len(values)]
        operands[name] = values
    options = {}
    if call.op == "strided_slice":
        options = {name: getattr(p, f"{name}_mask") for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")}
        options["offset"] = 0 if "offset-unread" in on else int(p.offset)
    elif call.op != "slice":
        count = p.num_splits if call.op == "split" else len(p.size_splits)
        options["num_splits"] = signed(count, 8) if "output-count-byte" in on else count
    width = 4 if call.dtype == "complex64" and "complex-width" in on else call.input.itemsize
    return Node(call.input.shape, width, call.dtype, operands, options)


# Shape inference
def infer_slice(node: Node, on: On) -> tuple[list[Walk], Shape]:
    begins, sizes = node.operands["begin"], node.operands["size"]
    require(len(begins) == len(sizes) == len(node.shape), "begin and size need one entry per axis")
    walks = []
    for begin, size, n in zip(begins, sizes, node.shape, strict=True):
        require(0 <= begin <= (n - 1 if "slice-begin-strict" in on else n), "begin is outside the axis")
        require(size >= -1, "size is below -1")
        require(size <= (n if "slice-end-check" in on else n - begin), "the slice reaches past the axis")
        rest = n if "slice-rest-from-zero" in on else n - begin
        walks.append(Walk(begin, rest if size < 0 else size))
    return walks, tuple(walk.count for walk in walks)


def infer_range(begin: int, end: int, step: int, n: int, masked: tuple[int, int], on: On) -> Walk:
    low, high = (0, n) if step > 0 else (-1, n - 1)
    if begin < 0:
        begin = begin % max(n, 1) if "wrap-modulo" in on else begin + n
    begin = min(max(begin, low), high)
    end = min(max(end + n if end < 0 else end, 0 if "reverse-end-floor" in on else low), high)
    if masked[0]:
        begin = low if step > 0 else high
    if masked[1]:
        end = high if step > 0 else low
    if step == 0:
        raise Crashed("infer_range: division by zero")
    padded = (end - begin if step > 0 else begin - end) + abs(step) - 1
    if "count-overflow" in on:
        padded = signed(padded, 32)
    return Walk(begin, max(padded // abs(step), 0), step)


def infer_strided_slice(node: Node, on: On) -> tuple[list[Walk], Shape]:
    begins, ends, steps = (node.operands[name] for name in ("begin", "end", "strides"))
    masks, rank = node.options, len(node.shape)
    require(len(begins) == len(ends) == len(steps) <= 31, "the index vectors differ in length, or are too long")
    require((masks["ellipsis"] & 0xFFFFFFFF).bit_count() <= 1, "there is more than one ellipsis")
    order = ["ellipsis", "new_axis", "shrink_axis"]
    if "shrink-beats-new-axis" in on:
        order = ["ellipsis", "shrink_axis", "new_axis"]
    kinds = [next((kind for kind in order if masks[kind] >> i & 1), "range") for i in range(len(begins))]
    taken = kinds.count("range") + kinds.count("shrink_axis")
    require(taken <= rank, "there are more entries than axes")
    span = max(rank - taken - (kinds.count("new_axis") if "ellipsis-new-axes" in on else 0), 0)
    walks, axis = [Walk(0, n) for n in node.shape], 0
    shape: list[int] = []
    for i, (kind, begin, end, step) in enumerate(zip(kinds, begins, ends, steps, strict=True)):
        if kind == "ellipsis":
            shape += node.shape[axis : axis + span]
            axis += span
            continue
        if kind == "new_axis":
            shape.append(1)
            continue
        require(step != 0 or "zero-stride-unchecked" in on, "a stride is 0")
        n = node.shape[axis]
        if kind == "shrink_axis":
            require(step >= 0 and -n <= begin < n, "a shrunk axis needs a positive stride and an index within it")
            walks[axis] = Walk(max(begin, 0) if "shrink-unwrapped" in on else begin % n, 1)
        else:
            masked = masks["begin"] >> i & 1, masks["end"] >> (axis if "end-mask-by-axis" in on else i) & 1
            walks[axis] = infer_range(begin, begin + end if masks["offset"] else end, step, n, masked, on)
            shape.append(walks[axis].count)
        axis += 1
    return walks, (*shape, *node.shape[axis:])


def infer_pieces(node: Node, on: On) -> tuple[int, list[int]]:
    axis, rank = node.operands["axis"][0], len(node.shape)
    require((1 - rank if "axis-lower-bound" in on else -rank) <= axis < rank, "the axis is out of range")
    axis %= rank
    n, count = node.shape[axis], node.options["num_splits"]
    require(count >= 1, "num_splits must be positive")
    if "size_splits" not in node.operands:
        require(n % count == 0 or "split-uneven" in on, "num_splits must divide the axis")
        return axis, [n // count] * count
    sizes = list(node.operands["size_splits"])
    require(len(sizes) == count, "size_splits needs one entry per output")
    require(min(sizes) >= -1 and sizes.count(-1) <= 1, "sizes must be at least 0, but for one -1")
    known = sum(size for size in sizes if size >= 0)
    require(known <= n, "the sizes add up to more than the axis")
    if -1 in sizes:
        at = sizes.index(-1)
        sizes[at] = n - (sum(sizes[:at]) if "inferred-prefix" in on else known)
    else:
        require(known == n or "sum-at-most" in on, "the sizes add up to less than the axis")
    return axis, sizes


# Memory
def allocate(shape: Shape, itemsize: int, on: On) -> Array:
    size = prod(shape) * itemsize
    require(size > 0 or "empty-unallocated" not in on, "failed to allocate an output")
    return np.full(size, POISON, np.uint8)


def read(src: Array, origin: int, loops: Sequence[Loop], width: int) -> Array:
    """The elements that a nest of loops visits, as unsigned words. A near miss reads the guard bytes."""
    loops = [(count, pitch if count > 1 else 0) for count, pitch in loops]
    low = origin + sum(min((count - 1) * pitch, 0) for count, pitch in loops)
    high = origin + sum(max((count - 1) * pitch, 0) for count, pitch in loops) + width
    if low < -GUARD or high > src.size + GUARD:
        raise Crashed("read outside the arena")
    if low < 0 or high > src.size:
        src, origin = np.pad(src, GUARD, constant_values=POISON), origin + GUARD
    return np.ndarray([count for count, _ in loops], f"u{width}", src, origin, [pitch for _, pitch in loops])


def write(dst: Array, values: Array) -> None:
    data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    if data.size > dst.size:
        raise Crashed("write past an output")
    dst[: data.size] = data


def copy_rows(src: Array, origin: int, outer: Sequence[Loop], length: int, dst: Array, on: On) -> None:
    """Copies rows of `length` bytes: whole vectors, then a tail. Large jobs are shared among threads."""
    rows = prod(count for count, _ in outer)
    if rows * length > dst.size:
        raise Crashed("write past an output")
    if "pitch-16-bit" in on:
        outer = [(count, signed(pitch, 16)) for count, pitch in outer]
    source = read(src, origin, [*outer, (length, 1)], 1).reshape(rows, length)
    target = dst[: rows * length].reshape(rows, length)
    body = length - length % VECTOR
    end = body + (length & 7 if "vector-tail" in on else length % VECTOR) if body else length
    threads = THREADS if rows >= THREADS and rows * length >= THREAD_BYTES else 1
    share = rows // threads if "shard-remainder" in on else -(-rows // threads)
    for first in range(0, share * threads, share):
        target[first : first + share, :end] = source[first : first + share, :end]


# SLICE and STRIDED_SLICE
def pitches(node: Node) -> list[int]:
    return [prod(node.shape[axis + 1 :]) * node.width for axis in range(len(node.shape))]


def reference_box(node: Node, walks: list[Walk], src: Array, dst: Array, on: On) -> None:
    axes = list(zip(walks, pitches(node), strict=True))
    origin = sum(walk.start * pitch for walk, pitch in axes)
    write(dst, read(src, origin, [(walk.count, walk.step * pitch) for walk, pitch in axes], node.width))


def fold(node: Node, walks: list[Walk], on: On) -> tuple[int, list[Loop]]:
    """The origin and the fewest loops that do the same. The last loop is the innermost."""
    origin, whole = 0, False
    loops: list[Loop] = []
    for walk, n, pitch in reversed(list(zip(walks, node.shape, pitches(node), strict=True))):
        if walk.count > 1 or "unit-axis-origin" not in on:
            origin += walk.start * pitch
        if walk.count == 1:
            whole = whole and n == 1
            continue
        if whole and walk.step == 1:
            loops[0] = loops[0][0] * walk.count, loops[0][1]
        else:
            loops.insert(0, (walk.count, walk.step * pitch))
        whole = walk.count == n and (walk.step == 1 or "fold-reversed" in on)
    return origin, loops or [(1, node.width)]


def optimised_slice(node: Node, walks: list[Walk], src: Array, dst: Array, on: On) -> None:
    origin, loops = fold(node, walks, on)
    length = node.width * (loops.pop()[0] if loops[-1][1] == node.width else 1)
    copy_rows(src, origin, loops, length, dst, on)


def optimised_strided_slice(node: Node, walks: list[Walk], src: Array, dst: Array, on: On) -> None:
    origin, loops = fold(node, walks, on)
    outer, (count, pitch), width = loops[:-1], loops[-1], node.width
    if pitch == width:
        copy_rows(src, origin, outer, count * width, dst, on)
    elif pitch == -width and width <= (2 if "reverse-bytes" in on else 1):
        write(dst, read(src, origin + width - 1, [*outer, (count * width, -1)], 1))
    else:
        values = read(src, origin, loops, width)
        if node.dtype == "int32" and "gather-float" in on:
            values = values.view(np.int32).astype(np.float32).astype(np.int64).astype(np.int32)
        write(dst, values)


# SPLIT and SPLIT_V
def reference_split(node: Node, axis: int, sizes: list[int], src: Array, outs: list[Array], on: On) -> None:
    outer = prod(node.shape[max(axis - 2, 0) if "split-outer-loop" in on else 0 : axis])
    inner, origin = pitches(node)[axis], 0
    for size, dst in zip(sizes, outs, strict=True):
        if dst.size:
            write(dst, read(src, origin, [(outer, node.shape[axis] * inner), (size * inner, 1)], 1))
        origin += size * inner


def optimised_split(node: Node, axis: int, sizes: list[int], src: Array, outs: list[Array], on: On) -> None:
    inner = pitches(node)[axis]
    outer = [(prod(node.shape[:axis]), node.shape[axis] * inner)]
    if inner == node.width and 2 <= len(sizes) <= 4 and set(sizes) == {1}:  # unzip interleaved channels
        lanes = (0, 2, 1) if len(sizes) == 3 and "unzip-three" in on else range(len(sizes))
        for lane, dst in zip(lanes, outs, strict=True):
            write(dst, read(src, lane * inner, outer, node.width))
        return
    origin = at = 0
    for size in sizes:
        if size:
            copy_rows(src, origin, outer, size * inner, outs[at], on)
        elif "skip-empty-piece" in on:
            continue
        origin, at = origin + size * inner, at + 1


def invoke(call: Call, on: On) -> list[Array]:
    x, node = call.input, load(call, on)
    src = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
    optimised = x.ndim <= OPTIMISED_RANK and node.width <= 4  # the vector unit has no 64-bit lanes
    if call.op in ("slice", "strided_slice"):
        walks, shape = (infer_slice if call.op == "slice" else infer_strided_slice)(node, on)
        shapes, outs = [shape], [allocate(shape, x.itemsize, on)]
        fast = optimised_slice if call.op == "slice" else optimised_strided_slice
        if outs[0].size:
            (fast if optimised else reference_box)(node, walks, src, outs[0], on)
    else:
        axis, sizes = infer_pieces(node, on)
        shapes = [(*node.shape[:axis], size, *node.shape[axis + 1 :]) for size in sizes]
        outs = [allocate(shape, x.itemsize, on) for shape in shapes]
        if src.size:
            (optimised_split if optimised else reference_split)(node, axis, sizes, src, outs, on)
    return [out.view(x.dtype).reshape(shape) for out, shape in zip(outs, shapes, strict=True)]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype in ("string", "int4", "complex128") or call.input.ndim > MAX_RANK:
            return reference.run(call)
        return invoke(call, on)

    return run
