"""An ahead-of-time compiler for microcontrollers. It lowers all four operators to one strided copy, plans their
buffers in one arena, and emits a table of 16-bit or 32-bit fields for a tiny runtime to walk."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "pool-width-from-max": "The constant pool picks int8 for a vector by its largest value and ignores the smallest.",
    "live-int64-as-words": "Run-time int64 indices are read as consecutive int32 words.",
    "slice-rest-from-zero": "SLICE turns a size of -1 into the whole length, without taking begin away.",
    "slice-begin-strict": "SLICE requires begin to be below the length.",
    "slice-size-alone": "SLICE checks size against the length, not against what is left after begin.",
    "ellipsis-counts-new-axes": "The span of an ellipsis counts the new axes after it as taking input axes.",
    "shrink-before-new-axis": "An entry with both bits is read as a shrunk axis instead of a new one.",
    "end-mask-by-axis": "The bit of end_mask is picked by input axis instead of by entry.",
    "shrink-through-range": "A shrunk axis gets its count from the range code, with end set to begin + 1.",
    "offset-counts-steps": "With offset, end is taken as a number of steps from begin instead of a distance.",
    "reverse-begin-clamp": "With a negative stride, begin is clamped to the length instead of the last index.",
    "count-rounds-in-int32": "The count is (distance + stride - 1) / stride in int32.",
    "axis-wraps-at-nhwc": "A negative axis has at least 4 added, the rank of the padded NHWC shape.",
    "split-needs-elements": "SPLIT refuses more outputs than the axis has indices, even when it has none.",
    "split-start-uint8": "SPLIT holds the start of each piece in a uint8.",
    "splitv-cursor-raw": "SPLIT_V advances its cursor by the size as given, even when that is -1.",
    "splitv-sum-at-most": "SPLIT_V only checks that the sizes do not exceed the axis.",
    "start-scaled-by-step": "The source address multiplies each start by the loop's stride instead of the pitch.",
    "empty-test-outer-only": "The test for an empty copy leaves out the innermost axis.",
    "fuse-by-quotient": "Two loops are fused if the truncated quotient of their strides is the inner count.",
    "fuse-ignores-sign": "Loop fusion compares the magnitudes of the strides.",
    "identity-by-size": "Any output with as many bytes as the input is planned as an alias of it.",
    "view-address-in-elements": "A contiguous output becomes a view whose address is in elements, not bytes.",
    "slot-rounds-down": "The planner rounds the end of a buffer down to the alignment.",
    "addresses-in-sorted-order": "The planner places the largest buffer first and hands out addresses in that order.",
    "word-ignores-source": "The word width is chosen without regard to the source address.",
    "descriptor-key-omits-run": "Copies share a descriptor when their loops match, even if their runs differ.",
    "depth-in-two-bits": "The number of loops is packed into two bits of the header.",
    "narrow-table-unsigned": "The 16-bit table is chosen for values up to 65535, but its fields are signed.",
    "gather-moves-one-word": "The gather opcode, meant for runs of one word, is picked for any run of one element.",
    "float-gather-through-fpu": "Gathered float32 words pass through a double register, which quiets signalling NaNs.",
    "burst-tail-from-start": "The words after the last full DMA burst are read from the start of the run.",
}

MAX_RANK = 8
ALIGN = 4  # of every buffer, and the widest word
BURST = 256  # words in one DMA transfer
SPARE = 1 << 16  # RAM beyond twice the input
FILL = 0xCD  # what unwritten RAM holds
BLOCK, GATHER, GATHER_FLOAT = range(3)  # opcodes

On = frozenset[str]
Shape = tuple[int, ...]
Axis = tuple[int, int, int]  # start, step and count on one input axis
Piece = tuple[list[Axis], Shape]  # one output: what it takes, and the shape that it is given


class Copy(NamedTuple):
    """The only operation: runs of bytes, visited by nested loops and written densely."""

    source: int
    run: int
    loops: tuple[tuple[int, int], ...]  # count and source stride, outermost first


def int32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def operand(on: On, call: Call, values: Sequence[int]) -> list[int]:
    """An index vector, from the constant pool or from its tensor."""
    data: Array = np.array(values, np.int64)
    if call.index_mode == "constant":
        low = 0 if "pool-width-from-max" in on else min(values, default=0)
        if low >= -128 and max(values, default=0) <= 127:
            data = data.astype(np.int8)
    elif call.index_dtype == "int64" and "live-int64-as-words" in on:
        data = data.view(np.int32)[: len(values)]
    return [int(value) for value in data]


def lower_slice(on: On, call: Call, shape: Shape) -> list[Piece]:
    begins, sizes = operand(on, call, call.params.begin), operand(on, call, call.params.size)
    if not len(begins) == len(sizes) == len(shape):
        raise Refused("begin and size need one entry per axis")
    axes = []
    for begin, size, n in zip(begins, sizes, shape, strict=True):
        if not 0 <= begin <= (n - 1 if "slice-begin-strict" in on else n):
            raise Refused("begin is outside its axis")
        if not -1 <= size <= (n if "slice-size-alone" in on else n - begin):
            raise Refused("size does not fit its axis")
        rest = n if "slice-rest-from-zero" in on else n - begin
        axes.append((begin, 1, rest if size == -1 else size))
    return [(axes, tuple(count for _, _, count in axes))]


def resolve_range(on: On, n: int, begin: int | None, end: int | None, step: int) -> Axis:
    """A masked bound is None."""
    low, high = (0, n) if step > 0 else (-1, n - 1)
    first, last = (low, high) if step > 0 else (high, low)
    if begin is not None:
        first = min(max(begin + n if begin < 0 else begin, low), n if "reverse-begin-clamp" in on else high)
    if end is not None:
        last = min(max(end + n if end < 0 else end, low), high)
    distance = last - first if step > 0 else first - last
    padded = distance + abs(step) - 1
    if "count-rounds-in-int32" in on:
        padded = int32(padded)
    return first, step, max(padded // abs(step), 0)


def lower_strided_slice(on: On, call: Call, shape: Shape) -> list[Piece]:
    p = call.params
    begins, ends, steps = (operand(on, call, values) for values in (p.begin, p.end, p.strides))
    if not len(begins) == len(ends) == len(steps) <= 31:
        raise Refused("begin, end and strides need the same length, at most 31")
    if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("more than one ellipsis")
    new = p.new_axis_mask & ~p.shrink_axis_mask if "shrink-before-new-axis" in on else p.new_axis_mask
    takes = [not (p.ellipsis_mask | new) >> i & 1 for i in range(len(begins))]
    if sum(takes) > len(shape):
        raise Refused("more entries than axes")
    axes: list[Axis] = []
    out: list[int] = []

    def keep_until(stop: int) -> None:
        for n in shape[len(axes) : max(stop, 0)]:
            axes.append((0, 1, n))
            out.append(n)

    for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
        if p.ellipsis_mask >> i & 1:
            later = takes[i + 1 :]
            keep_until(len(shape) - (len(later) if "ellipsis-counts-new-axes" in on else sum(later)))
            continue
        if not takes[i]:
            out.append(1)
            continue
        n = shape[len(axes)]
        if step == 0:
            raise Refused("a stride is 0")
        if p.shrink_axis_mask >> i & 1:
            if step < 0 or not -n <= begin < n:
                raise Refused("a shrunk axis needs a positive stride and an index within it")
            through_range = "shrink-through-range" in on
            axes.append(resolve_range(on, n, begin, begin + 1, 1) if through_range else (begin % n, 1, 1))
            continue
        if p.offset:
            end = begin + (end * step if "offset-counts-steps" in on else end)
        open_end = p.end_mask >> (len(axes) if "end-mask-by-axis" in on else i) & 1
        axes.append(resolve_range(on, n, None if p.begin_mask >> i & 1 else begin, None if open_end else end, step))
        out.append(axes[-1][2])
    keep_until(len(shape))
    return [(axes, tuple(out))]


def split_axis(on: On, axis: int, rank: int) -> int:
    if axis < 0:
        axis += max(rank, 4) if "axis-wraps-at-nhwc" in on else rank
    if not 0 <= axis < rank:
        raise Refused("the axis is out of range")
    return axis


def slab(shape: Shape, axis: int, start: int, size: int) -> Piece:
    axes = [(start, 1, size) if i == axis else (0, 1, n) for i, n in enumerate(shape)]
    return axes, tuple(count for _, _, count in axes)


def lower_split(on: On, call: Call, shape: Shape) -> list[Piece]:
    if call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    axis, count = split_axis(on, call.params.axis, len(shape)), call.params.num_splits
    if count < 1 or shape[axis] % count or ("split-needs-elements" in on and count > shape[axis]):
        raise Refused("num_splits does not divide the axis")
    size = shape[axis] // count
    return [slab(shape, axis, i * size & 0xFF if "split-start-uint8" in on else i * size, size) for i in range(count)]


def lower_split_v(on: On, call: Call, shape: Shape) -> list[Piece]:
    axis, sizes = split_axis(on, call.params.axis, len(shape)), operand(on, call, call.params.size_splits)
    if not sizes or min(sizes) < -1 or sizes.count(-1) > 1:
        raise Refused("sizes must be at least 0, but for one -1")
    rest = shape[axis] - sum(size for size in sizes if size != -1)
    if rest < 0 or (rest and -1 not in sizes and "splitv-sum-at-most" not in on):
        raise Refused("the sizes do not add up to the axis")
    pieces, cursor = [], 0
    for given in sizes:
        size = rest if given == -1 else given
        pieces.append(slab(shape, axis, cursor, size))
        cursor += given if "splitv-cursor-raw" in on else size
    return pieces


LOWER = {"slice": lower_slice, "strided_slice": lower_strided_slice, "split": lower_split, "split_v": lower_split_v}


def fusable(on: On, outer: int, count: int, inner: int) -> bool:
    """Whether a step of the outer loop lands where the inner one would have gone on."""
    if "fuse-ignores-sign" in on:
        outer, inner = abs(outer), abs(inner)
    if "fuse-by-quotient" in on:
        return inner != 0 and math.trunc(outer / inner) == count
    return outer == count * inner


def canonicalise(on: On, axes: list[Axis], shape: Shape, item: int) -> Copy | None:
    """The copy with the fewest loops, or None if nothing moves."""
    if any(count == 0 for _, _, count in (axes[:-1] if "empty-test-outer-only" in on else axes)):
        return None
    source, pitch = 0, item
    loops: list[tuple[int, int]] = []  # innermost first
    for (start, step, count), n in zip(axes[::-1], shape[::-1], strict=True):
        stride = step * pitch
        source += start * (stride if "start-scaled-by-step" in on else pitch)
        pitch *= n
        if count <= 1:
            continue
        if loops and fusable(on, stride, *loops[-1]):
            loops[-1] = (loops[-1][0] * count, loops[-1][1])
        else:
            loops.append((count, stride))
    run = item * loops.pop(0)[0] if loops and loops[0][1] == item else item
    return Copy(source, run, tuple(loops[::-1]))


def view_address(on: On, call: Call, copy: Copy | None, size: int) -> int | None:
    """Where the output already lies in the input, if that is known ahead of time."""
    if copy is None or call.index_mode != "constant":
        return None
    if size == call.input.nbytes and ("identity-by-size" in on or not copy.loops):
        return 0
    if copy.loops or copy.source % ALIGN:
        return None
    return copy.source // call.input.itemsize if "view-address-in-elements" in on else copy.source


def plan(on: On, input_size: int, sizes: list[int]) -> list[int]:
    """Addresses for the buffers, after the input at address 0. The largest goes first."""
    top = -(-input_size // ALIGN) * ALIGN
    addresses = [0] * len(sizes)
    for place, i in enumerate(sorted(range(len(sizes)), key=lambda i: -sizes[i])):
        addresses[place if "addresses-in-sorted-order" in on else i] = top
        top = (top + sizes[i] + (0 if "slot-rounds-down" in on else ALIGN - 1)) // ALIGN * ALIGN
    return addresses


def emit(on: On, call: Call, copies: list[tuple[Copy, int]]) -> Array:
    """A row count, rows of (descriptor, source, target), then descriptors of (header, run, loops), all in words."""
    rows, pool = [len(copies)], list[int]()
    seen: dict[Any, int] = {}
    for (source, run, loops), target in copies:
        word = math.gcd(ALIGN, run, 0 if "word-ignores-source" in on else source, *(stride for _, stride in loops))
        opcode = BLOCK
        if run == (max(word, call.input.itemsize) if "gather-moves-one-word" in on else word):
            opcode = GATHER_FLOAT if call.dtype == "float32" else GATHER
        key = (word, loops) if "descriptor-key-omits-run" in on else (word, loops, run)
        if key not in seen:
            seen[key] = 1 + 3 * len(copies) + len(pool)
            depth = len(loops) & (3 if "depth-in-two-bits" in on else 15)
            pool += [opcode << 8 | word << 4 | depth, run // word]
            pool += [field for count, stride in loops for field in (count, stride // word)]
        rows += [seen[key], source // word, target // word]
    fields = rows + pool
    narrow = max(map(abs, fields)) <= (0xFFFF if "narrow-table-unsigned" in on else 0x7FFF)
    return np.array([int32(field) for field in fields], np.int32).astype(np.int16 if narrow else np.int32)


def words(ram: Array, word: int, base: int, counts: list[int], strides: list[int]) -> Array:
    """The words that a loop nest visits. Leaving RAM is a bus fault."""
    reach = [(count - 1) * stride for count, stride in zip(counts, strides, strict=True)]
    low, high = base + sum(min(r, 0) for r in reach), base + sum(max(r, 0) for r in reach)
    if min(counts) < 1 or low < 0 or (high + 1) * word > ram.size:
        raise Crashed("bus fault in the copy loop")
    return np.ndarray(counts, f"u{word}", ram.data, base * word, [stride * word for stride in strides])


def execute(on: On, table: Array, ram: Array) -> None:
    """The whole runtime."""
    fields = table.tolist()
    for row in range(fields[0]):
        at, source, target = fields[1 + 3 * row : 4 + 3 * row]
        header, run = fields[at], fields[at + 1]
        opcode, word, depth = header >> 8, header >> 4 & 15, header & 15
        loops = fields[at + 2 : at + 2 + 2 * depth]
        counts = [*loops[::2], run if opcode == BLOCK else 1]
        src = words(ram, word, source, counts, [*loops[1::2], 1])
        dst = words(ram, word, target, [math.prod(counts[:-1]) * run], [1]).reshape(*counts[:-1], run)
        if opcode == GATHER_FLOAT and "float-gather-through-fpu" in on:
            src = np.where(src & 0x7FFFFFFF > 0x7F800000, src | 0x00400000, src)
        if opcode == BLOCK:
            whole = run - run % BURST
            tail = 0 if "burst-tail-from-start" in on else whole
            dst[..., :whole] = src[..., :whole]
            dst[..., whole:] = src[..., tail : tail + run - whole]
        else:
            dst[..., :1] = src


def compile_and_run(on: On, call: Call) -> list[Array]:
    x = call.input
    pieces = LOWER[call.op](on, call, x.shape)
    sizes = [math.prod(shape) * x.itemsize for _, shape in pieces]
    copies = [canonicalise(on, axes, x.shape, x.itemsize) for axes, _ in pieces]
    views = [view_address(on, call, copy, size) for copy, size in zip(copies, sizes, strict=True)]
    slots = plan(on, x.nbytes, [size if view is None else 0 for size, view in zip(sizes, views, strict=True)])
    addresses = [slot if view is None else view for slot, view in zip(slots, views, strict=True)]
    top = max(x.nbytes, *(address + size for address, size in zip(addresses, sizes, strict=True)))
    if top > 2 * x.nbytes + SPARE:
        raise Refused("the arena does not fit in RAM")
    moves = [(copy, slot) for copy, slot, view in zip(copies, slots, views, strict=True) if copy and view is None]
    ram = np.full(top + 64, FILL, np.uint8)
    ram[: x.nbytes] = np.frombuffer(x.tobytes(), np.uint8)
    execute(on, emit(on, call, moves), ram)
    if min(addresses) < 0:
        raise Crashed("bus fault reading an output")
    return [
        ram[address : address + size].copy().view(x.dtype).reshape(shape)
        for address, size, (_, shape) in zip(addresses, sizes, pieces, strict=True)
    ]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype in ("string", "int4", "complex128") or call.input.ndim > MAX_RANK:
            return reference.run(call)
        return compile_and_run(on, call)

    return run
