"""A kernel library for a RISC-V core with the vector extension (VLEN 256), with one function for each operator.
Rows move in strip-mined loops of unit-stride, strided or segment loads. NumPy runs all rows and strips at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "row-bytes-uint16": "The unit-stride loop takes its byte count as a uint16.",
    "peel-keeps-source": "After the head that aligns a long row's stores, the source pointer is not advanced.",
    "bump-by-vlmax": "The strided loop advances its source by VLMAX elements, although vsetvl may grant fewer.",
    "stride-uint16": "The byte stride of the strided load passes through a uint16.",
    "e64-as-e32": "The 64-bit case of the strided loop calls the 32-bit load and store.",
    "gather-index-hoisted": "The reversing gather's indices are built once, for the first strip's length.",
    "narrow-either-sign": "The narrowing shift for a step of 2 is chosen by the step's magnitude.",
    "scalar-post-increment": "The scalar loop advances its source by one element instead of by the stride.",
    "wide-misaligned": "Short rows are loaded as one wide element without checking their alignment.",
    "merge-unsigned": "Two loops are merged when their strides match in magnitude, whatever their signs.",
    "nest-too-shallow": "The row walker has three outer loops, and runs any further one only once.",
    "unroll-odd-row": "The loop that moves two short rows a turn has no epilogue for an odd last row.",
    "pitch-from-count": "An axis with a single index is left out of the running product of the pitches.",
    "empty-input-null": "The null check on the input's data also rejects a tensor without elements.",
    "slice-rest-from-zero": "SLICE takes a size of -1 as the whole length, whatever the begin.",
    "slice-begin-at-end": "SLICE refuses a begin that equals the length.",
    "slice-size-vs-length": "SLICE checks the size against the length, not against what follows begin.",
    "slice-int64-as-words": "SLICE reads a run-time int64 begin through an int32 pointer.",
    "reverse-end-floor": "With a negative stride, end is clamped to 0 instead of -1.",
    "count-overflow": "The range's length is rounded up by adding the stride in int32.",
    "wrap-by-modulo": "A negative begin is wrapped with a modulo, so one below -length is never clamped.",
    "end-mask-by-axis": "end_mask is tested with the input axis instead of the entry.",
    "offset-forward-only": "The offset option is applied only to ranges with a positive stride.",
    "ellipsis-counts-new-axes": "The ellipsis leaves an input axis for each new axis that follows it.",
    "scalar-gets-an-axis": "STRIDED_SLICE gives a result of rank 0 the shape [1].",
    "shrink-no-wrap": "A shrunk axis does not add the length to a negative begin, and so refuses it.",
    "axis-wraps-at-four": "A negative split axis has at least 4 added, as if every tensor were NHWC.",
    "segment-any-axis": "The segment load is chosen without checking that the split axis is the innermost.",
    "split-uneven-unchecked": "SPLIT does not check that num_splits divides the axis.",
    "piece-start-uint8": "The helper that copies one piece of a split takes its start as a uint8.",
    "infer-from-earlier": "SPLIT_V infers a -1 from the sizes before it only.",
    "start-from-raw-size": "SPLIT_V advances its start by the size operand, where the inferred size is still -1.",
}

VLENB = 32  # bytes in a vector register
MAX_RANK = 6
ARENA = 1 << 26  # the most bytes that an output may take
UNWRITTEN, STRAY, AGNOSTIC = 0xCD, 0xA5, 0xFF
FLOATS = ("float16", "bfloat16", "float32", "float64")
DTYPES = (*FLOATS, "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")

On = frozenset[str]
Span = tuple[int, int, int]  # start, step and count on one axis
Loop = tuple[int, int]  # count and byte stride


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def bit(mask: int, i: int) -> bool:
    return bool(mask >> i & 1)


def strips(avl: int, vlmax: int) -> tuple[Array, Array, Array]:
    """Each element's strip, lane and vl. As the ISA allows, this core's vsetvl evens out the last two strips."""
    full, rest = divmod(avl, vlmax)
    last = [(vlmax + rest + 1) // 2, (vlmax + rest) // 2] if full and rest else [min(avl, vlmax)]
    vls = np.concatenate([np.full(max(full - 1, 0), vlmax), last])
    strip = np.repeat(np.arange(len(vls)), vls)
    return strip, np.arange(avl) - (np.cumsum(vls) - vls)[strip], vls[strip]


def load(x: Array, rows: Array, offsets: Array, width: int) -> Array:
    """`width` bytes from each offset of each row, with shape [rows, offsets, width]."""
    memory = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
    at = (rows[:, None] + offsets)[..., None] + np.arange(width)
    low, high = at.min(initial=0), at.max(initial=-1)
    if low >= 0 and high < memory.size:
        return np.asarray(memory[at])
    if low < -65536 or high >= memory.size + 65536:
        raise Crashed("load access fault")
    return np.asarray(np.append(memory, np.uint8(STRAY))[np.where((at < 0) | (at >= memory.size), -1, at)])


def rows_unit(on: On, x: Array, rows: Array, size: int) -> Array:
    """vle8 and vse8 at LMUL 8. A long row first moves a head that aligns its stores."""
    avl = size & 0xFFFF if "row-bytes-uint16" in on else size
    data = load(x, rows, np.arange(avl), 1)
    if avl > 8 * VLENB:
        heads = -np.arange(len(rows)) * size % VLENB
        for head in np.unique(heads[heads > 0]):
            body = rows[heads == head] + (0 if "peel-keeps-source" in on else head)
            data[heads == head, head:] = load(x, body, np.arange(avl - head), 1)
    if size <= VLENB and len(rows) >= 8 and "unroll-odd-row" in on:  # many short rows go two a turn
        data = data[: len(rows) & ~1]
    return data


def rows_strided(on: On, x: Array, rows: Array, count: int, stride: int, width: int) -> Array:
    """vlse and vse at LMUL 2."""
    vlmax = 2 * VLENB // width
    stride = stride & 0xFFFF if "stride-uint16" in on else stride
    strip, lane, _ = strips(count, vlmax)
    element = strip * vlmax + lane if "bump-by-vlmax" in on else np.arange(count)
    return load(x, rows, element * stride, 4 if width == 8 and "e64-as-e32" in on else width)


def rows_reversed(on: On, x: Array, rows: Array, count: int, width: int) -> Array:
    """vle below the pointer, then vrgather with vl - 1 - vid, at LMUL 1."""
    _, lane, vl = strips(count, VLENB // width)
    index = (vl[0] if "gather-index-hoisted" in on else vl) - 1 - lane
    lowest = -(np.arange(count) - lane + vl - 1)
    data = load(x, rows, (lowest + np.minimum(index, vl - 1)) * width, width)
    data[:, index >= vl] = AGNOSTIC
    return data


def rows_scalar(on: On, x: Array, rows: Array, count: int, stride: int, width: int) -> Array:
    """Too few elements to pay for a vsetvl."""
    return load(x, rows, np.arange(count) * (width if "scalar-post-increment" in on else stride), width)


def plan(on: On, x: Array, box: Sequence[Span]) -> tuple[int, list[Loop]]:
    """The first byte's offset, and the fewest loops that walk the box, innermost first."""
    base, pitch = 0, x.itemsize
    loops: list[Loop] = []
    for length, (start, step, count) in zip(x.shape[::-1], box[::-1], strict=True):
        base += start * pitch
        stride = step * pitch
        if count > 1:
            run = loops[-1][0] * loops[-1][1] if loops else 0
            if loops and (abs(run) == abs(stride) if "merge-unsigned" in on else run == stride):
                loops[-1] = (loops[-1][0] * count, loops[-1][1])
            else:
                loops.append((count, stride))
        if count > 1 or "pitch-from-count" not in on:
            pitch *= length
    return base, loops or [(1, x.itemsize)]


def copy_box(on: On, x: Array, box: Sequence[Span]) -> Array:
    shape = [count for _, _, count in box]
    if math.prod(shape) * x.itemsize > ARENA:
        raise Refused("the output does not fit the arena")
    if 0 in shape:
        return np.empty(shape, x.dtype)
    base, ((count, stride), *outer) = plan(on, x, box)
    width = x.itemsize
    size = count * width
    # A contiguous row of 2, 4 or 8 bytes is one wide element of the next loop, if every row is aligned.
    aligned = base % size == 0 and all(step % size == 0 for _, step in outer)
    if stride == width and size in (2, 4, 8) and outer and (aligned or "wide-misaligned" in on):
        if not aligned:
            raise Crashed("vlse: load address misaligned")
        width, (count, stride) = size, outer.pop(0)
    rows = np.array([base], np.int64)
    for n, step in outer[:3] if "nest-too-shallow" in on else outer:
        rows = (np.arange(n)[:, None] * step + rows).ravel()

    if stride == width:
        count, width = count * width, 1
        data = rows_unit(on, x, rows, count)
    elif count < 3:
        data = rows_scalar(on, x, rows, count, stride, width)
    elif stride == -width:
        data = rows_reversed(on, x, rows, count, width)
    elif width < 8 and (abs(stride) if "narrow-either-sign" in on else stride) == 2 * width:
        data = load(x, rows, np.arange(count) * 2 * width, width)  # vle of pairs, then vnsrl keeps the low halves
    else:
        data = rows_strided(on, x, rows, count, stride, width)
    out = np.full(math.prod(shape) * x.itemsize, UNWRITTEN, np.uint8)
    out.reshape(-1, count, width)[: data.shape[0], : data.shape[1], : data.shape[2]] = data
    return out.view(x.dtype).reshape(shape)


def rvv_slice(on: On, call: Call) -> list[Array]:
    x, begins, sizes = call.input, list(call.params.begin), call.params.size
    if not len(begins) == len(sizes) == x.ndim:
        raise Refused("begin and size need one entry per axis")
    if "slice-int64-as-words" in on and call.index_dtype == "int64" and call.index_mode == "runtime":
        begins = [signed(begin >> shift, 32) for begin in begins for shift in (0, 32)][: x.ndim]
    box = []
    for length, begin, size in zip(x.shape, begins, sizes, strict=True):
        if begin < 0 or (begin >= length if "slice-begin-at-end" in on else begin > length):
            raise Refused("begin is outside the axis")
        if size == -1:
            size = length if "slice-rest-from-zero" in on else length - begin
        elif size < 0 or size > (length if "slice-size-vs-length" in on else length - begin):
            raise Refused("size is outside the axis")
        box.append((begin, 1, size))
    return [copy_box(on, x, box)]


def resolve_range(on: On, call: Call, i: int, axis: int) -> Span:
    p, n = call.params, call.input.shape[axis]
    begin, end, step = p.begin[i], p.end[i], p.strides[i]
    low, high = (0, n) if step > 0 else (-1, n - 1)
    if begin < 0:
        begin = begin % n if n and "wrap-by-modulo" in on else begin + n
    begin = min(max(begin, low), high)
    if p.offset and (step > 0 or "offset-forward-only" not in on):
        end += p.begin[i]
    end = min(max(end + n if end < 0 else end, 0 if "reverse-end-floor" in on else low), high)
    if bit(p.begin_mask, i):
        begin = low if step > 0 else high
    if bit(p.end_mask, axis if "end-mask-by-axis" in on else i):
        end = high if step > 0 else low
    distance = end - begin if step > 0 else begin - end
    if distance <= 0:
        return 0, 1, 0
    rounded = distance + abs(step) - 1
    if "count-overflow" in on:
        rounded = signed(rounded, 32)
    return begin, step, max(rounded // abs(step), 0)


def rvv_strided_slice(on: On, call: Call) -> list[Array]:
    x, p = call.input, call.params
    entries = len(p.begin)
    if not entries == len(p.end) == len(p.strides) or entries > 31:
        raise Refused("begin, end and strides need the same length, at most 31")
    if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("more than one ellipsis")
    new = p.new_axis_mask & ~p.ellipsis_mask
    spare = x.ndim - sum(not bit(p.ellipsis_mask | new, i) for i in range(entries))
    if spare < 0:
        raise Refused("more entries than axes")
    box: list[Span] = [(0, 1, n) for n in x.shape]
    shape: list[int] = []
    axis = 0
    for i in range(entries):
        if bit(p.ellipsis_mask, i):
            later = sum(bit(new, j) for j in range(i, entries)) if "ellipsis-counts-new-axes" in on else 0
            covered = max(spare - later, 0)
            shape += x.shape[axis : axis + covered]
            axis += covered
        elif bit(new, i):
            shape.append(1)
        elif p.strides[i] == 0:
            raise Refused("a stride is 0")
        elif bit(p.shrink_axis_mask, i):
            index = p.begin[i] + (x.shape[axis] if p.begin[i] < 0 and "shrink-no-wrap" not in on else 0)
            if p.strides[i] < 0 or not 0 <= index < x.shape[axis]:
                raise Refused("a shrunk axis needs a positive stride and an index within it")
            box[axis] = (index, 1, 1)
            axis += 1
        else:
            box[axis] = resolve_range(on, call, i, axis)
            shape.append(box[axis][2])
            axis += 1
    shape += x.shape[axis:]
    if not shape and "scalar-gets-an-axis" in on:
        shape = [1]
    return [copy_box(on, x, box).reshape(shape)]


def split_axis(on: On, axis: int, rank: int) -> int:
    if axis < 0:
        axis += max(rank, 4) if "axis-wraps-at-four" in on else rank
    if not 0 <= axis < rank:
        raise Refused("the axis is out of range")
    return axis


def piece(on: On, x: Array, axis: int, start: int, size: int) -> Array:
    start = start & 0xFF if "piece-start-uint8" in on else start
    return copy_box(on, x, [(start, 1, size) if a == axis else (0, 1, n) for a, n in enumerate(x.shape)])


def rvv_split(on: On, call: Call) -> list[Array]:
    x, count = call.input, call.params.num_splits
    if call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    axis = split_axis(on, call.params.axis, x.ndim)
    if count < 1 or (x.shape[axis] % count and "split-uneven-unchecked" not in on):
        raise Refused("num_splits must be positive and divide the axis")
    size = x.shape[axis] // count
    innermost = math.prod(x.shape[axis + 1 :]) == 1 or "segment-any-axis" in on
    if x.size and innermost and x.shape[axis] == count <= 8:  # vlseg parts interleaved channels, one to a register
        fields = load(x, np.arange(count) * x.itemsize, np.arange(0, x.nbytes, count * x.itemsize), x.itemsize)
        return [f.reshape(-1).view(x.dtype).reshape((*x.shape[:axis], 1, *x.shape[axis + 1 :])) for f in fields]
    return [piece(on, x, axis, i * size, size) for i in range(count)]


def rvv_split_v(on: On, call: Call) -> list[Array]:
    x, given = call.input, list(call.params.size_splits)
    axis = split_axis(on, call.params.axis, x.ndim)
    if not given or min(given) < -1 or given.count(-1) > 1:
        raise Refused("the sizes must be at least 0, but for one -1")
    rest = x.shape[axis] - sum(size for size in given if size > 0)
    if rest < 0 or (rest and -1 not in given):
        raise Refused("the sizes do not add up to the axis")
    outputs, start = [], 0
    for raw in given:
        inferred = x.shape[axis] - start if "infer-from-earlier" in on else rest
        size = inferred if raw == -1 else raw
        outputs.append(piece(on, x, axis, start, size))
        start += raw if "start-from-raw-size" in on else size
    return outputs


OPERATORS = {"slice": rvv_slice, "strided_slice": rvv_strided_slice, "split": rvv_split, "split_v": rvv_split_v}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in DTYPES or call.input.ndim > MAX_RANK:
            return reference.run(call)
        if "empty-input-null" in on and call.input.size == 0:
            raise Refused("the input has no data")
        return OPERATORS[call.op](on, call)

    return run
