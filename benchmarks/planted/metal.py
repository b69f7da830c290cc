"""Imitates a Swift and Metal back end: each output is a strided view of the input, which is encoded as blit copies
where its rows allow it, and otherwise as compute dispatches that take their parameters from a uniform struct."""

import struct
from collections.abc import Callable
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "sizes-bound-as-int32": "SPLIT_V binds the memory of size_splits to Int32 without looking at the tensor's type.",
    "begin-in-half-open-range": "SLICE tests begin against 0..<length where it needs 0...length.",
    "rest-is-whole-length": "SLICE resolves a size of -1 to the axis length without subtracting begin.",
    "end-guard-omits-begin": "SLICE compares the size with the axis length, not with what is left after begin.",
    "end-mask-read-by-axis": "The end mask is shifted by the input axis, not by the position of the entry.",
    "reverse-end-floored-at-zero": "The end of a range is clamped from below to 0 whatever the sign of the stride.",
    "count-rounded-in-int32": "The count is rounded up by adding the stride in Int32, which traps on overflow.",
    "shrink-begin-not-wrapped": "A shrunk axis clamps a negative begin without first adding the axis length.",
    "masked-begin-always-zero": "begin_mask sets the start to 0 without looking at the sign of the stride.",
    "ellipsis-counts-new-axes": "The width of a written ellipsis treats new axes as entries that take an input axis.",
    "offset-added-after-wrap": "With offset, begin is added to end after a negative end has had the length added.",
    "backwards-range-traps": "A forward range is built as start..<stop without a guard, and traps if stop is lower.",
    "lowest-axis-refused": "The split axis is checked with abs(axis) < rank, which leaves out -rank.",
    "split-count-compared-not-divided": "SPLIT tests num_splits <= length in place of isMultiple(of:).",
    "inferred-size-must-be-positive": "SPLIT_V demands that the size inferred for -1 be above 0, not at least 0.",
    "cursor-advances-by-raw-size": "SPLIT_V moves its cursor by the size as written, so -1 moves it back by one.",
    "empty-buffer-force-unwrapped": "An output asks for a buffer of 0 bytes and force-unwraps the nil that it gets.",
    "complex-sized-as-float": "The table of element sizes lists complex64 in the case for 32-bit types.",
    "merge-compares-magnitudes": "Two loops are fused when the magnitudes of their steps match, whatever the signs.",
    "unit-loops-kept-with-step": "A loop of one trip is dropped only at stride 1, so huge steps reach Int32().",
    "blit-offset-alignment-unchecked": "The blit test checks that size and pitch are multiples of 4, not the offset.",
    "blit-offset-in-elements": "The blit's sourceOffset adds the row pitch in elements, not in bytes.",
    "blit-accepts-reversed-rows": "The blit test takes an innermost step of magnitude 1 for a contiguous row.",
    "vector-ignores-outer-steps": "The four-lane kernel is chosen without checking that the outer steps divide by 4.",
    "vector-base-not-scaled": "The four-lane kernel gets its steps in vectors but its base still in elements.",
    "threadgroup-rows-round-down": "The number of threadgroups down the grid is max(1, height / 8), not rounded up.",
    "thread-position-is-ushort": "The shader declares thread_position_in_grid as ushort3.",
    "uniform-steps-are-unsigned": "The shader's struct declares the steps as uint4, so they widen without a sign.",
    "uniform-ring-not-drained": "The ring of uniform slots wraps without waiting for the dispatches that read it.",
    "depth-decoded-outermost-first": "The shader peels the outer coordinates off gid.z starting from the outermost.",
    "host-loop-output-step": "The host loop over extra axes advances the output by one plane, not a whole dispatch.",
    "float-kernel-flushes-denormals": "float32 goes to the shader's float variant, where fast math flushes denormals.",
}

ELEMENT_SIZE = {
    **dict.fromkeys(("bool", "int8", "uint8"), 1),
    **dict.fromkeys(("float16", "bfloat16", "int16", "uint16"), 2),
    **dict.fromkeys(("float32", "int32", "uint32"), 4),
    **dict.fromkeys(("int64", "uint64", "complex64"), 8),
}
PAGE, BUFFER_ALIGNMENT = 16384, 256
MAX_BLITS, MAX_LOOPS, RING_SLOTS, GROUP_HEIGHT = 8, 4, 16, 8
INT32_MAX = 2**31 - 1
UNIFORMS = struct.Struct("<iI4I4i")  # int base; uint outBase; uint4 count; int4 step


class Loop(NamedTuple):
    trips: int
    step: int


class View(NamedTuple):
    """One output: its shape, and the first index and the loop on each axis of the input."""

    shape: list[int]
    starts: list[int]
    loops: list[Loop]


def int32(value: int, site: str) -> int:
    """Swift's checked conversion."""
    if not -INT32_MAX - 1 <= value <= INT32_MAX:
        raise Crashed(f"{site}: not enough bits to represent the value")
    return value


def guard(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def plan_slice(call: Call, on: frozenset[str]) -> list[View]:
    p, shape = call.params, call.input.shape
    guard(len(p.begin) == len(p.size) == len(shape), "begin and size need one entry per axis")
    sizes = []
    for begin, size, n in zip(p.begin, p.size, shape, strict=True):
        guard(0 <= begin < (n if "begin-in-half-open-range" in on else n + 1), "begin is out of range")
        rest = n if "rest-is-whole-length" in on else n - begin
        sizes.append(rest if size == -1 else size)
        guard(0 <= sizes[-1] <= (n if "end-guard-omits-begin" in on else n - begin), "size is out of range")
    return [View(sizes, list(p.begin), [Loop(size, 1) for size in sizes])]


def resolve_range(call: Call, entry: int, axis: int, on: frozenset[str]) -> tuple[int, Loop]:
    p, n = call.params, call.input.shape[axis]
    begin, end, stride = p.begin[entry], p.end[entry], p.strides[entry]
    low, high = (0, n) if stride > 0 else (-1, n - 1)
    shift = begin if p.offset else 0
    negative = (end if "offset-added-after-wrap" in on else end + shift) < 0
    start = min(max(begin + n if begin < 0 else begin, low), high)
    stop = min(max(end + shift + (n if negative else 0), 0 if "reverse-end-floored-at-zero" in on else low), high)
    if p.begin_mask >> entry & 1:
        start = 0 if stride > 0 or "masked-begin-always-zero" in on else high
    if p.end_mask >> (axis if "end-mask-read-by-axis" in on else entry) & 1:
        stop = high if stride > 0 else low
    if "backwards-range-traps" in on and stride > 0 and stop < start:
        raise Crashed("resolveRange: Range requires lowerBound <= upperBound")
    distance = max(0, stop - start if stride > 0 else start - stop)
    rounded = distance - 1 + abs(stride)
    if "count-rounded-in-int32" in on:
        int32(rounded, "resolveRange")
    return start, Loop(rounded // abs(stride), stride)


def plan_strided_slice(call: Call, on: frozenset[str]) -> list[View]:
    p, shape = call.params, call.input.shape
    guard(len(p.begin) == len(p.end) == len(p.strides) <= 31, "begin, end and strides must have one length")
    cases = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
    kinds = [next((kind for kind, mask in cases if mask >> i & 1), "range") for i in range(len(p.begin))]
    guard(kinds.count("ellipsis") <= 1, "more than one ellipsis")
    spare = len(shape) - kinds.count("range") - kinds.count("shrink")
    guard(spare >= 0, "more entries than axes")
    if "ellipsis-counts-new-axes" in on:
        spare = max(0, spare - kinds.count("new"))
    view = View([], [], [])

    def take_whole(count: int) -> None:
        for n in shape[len(view.loops) :][:count]:
            view.shape.append(n)
            view.starts.append(0)
            view.loops.append(Loop(n, 1))

    for entry, kind in enumerate(kinds):
        axis = len(view.loops)
        if kind == "ellipsis":
            take_whole(spare)
        elif kind == "new":
            view.shape.append(1)
        elif kind == "shrink":
            begin, n = p.begin[entry], shape[axis]
            guard(p.strides[entry] > 0 and -n <= begin < n, "bad index or stride on a shrunk axis")
            view.starts.append(max(begin, 0) if "shrink-begin-not-wrapped" in on else begin % n)
            view.loops.append(Loop(1, 1))
        else:
            guard(p.strides[entry] != 0, "stride is 0")
            start, loop = resolve_range(call, entry, axis, on)
            view.shape.append(loop.trips)
            view.starts.append(start)
            view.loops.append(loop)
    take_whole(len(shape))
    return [view]


def split_axis(call: Call, on: frozenset[str]) -> int:
    axis, rank = int(call.params.axis), call.input.ndim
    guard(abs(axis) < rank if "lowest-axis-refused" in on else -rank <= axis < rank, "axis is out of range")
    return axis % rank


def piece(call: Call, axis: int, start: int, size: int) -> View:
    shape = [size if i == axis else n for i, n in enumerate(call.input.shape)]
    return View(shape, [start if i == axis else 0 for i in range(len(shape))], [Loop(n, 1) for n in shape])


def plan_split(call: Call, on: frozenset[str]) -> list[View]:
    guard(call.index_dtype == "int32", "axis must be int32")
    axis, count = split_axis(call, on), call.params.num_splits
    n = call.input.shape[axis]
    guard(count > 0, "num_splits must be positive")
    guard(count <= n if "split-count-compared-not-divided" in on else n % count == 0, "the axis does not split evenly")
    return [piece(call, axis, i * (n // count), n // count) for i in range(count)]


def plan_split_v(call: Call, on: frozenset[str]) -> list[View]:
    axis, sizes = split_axis(call, on), list(call.params.size_splits)
    if "sizes-bound-as-int32" in on:
        sizes = np.array(sizes, call.index_dtype).view(np.int32)[: len(sizes)].tolist()
    guard(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "bad size_splits")
    rest = call.input.shape[axis] - sum(size for size in sizes if size != -1)
    least = 1 if "inferred-size-must-be-positive" in on else 0
    guard(rest >= least if -1 in sizes else rest == 0, "size_splits does not add up to the axis length")
    views, cursor = [], 0
    for size in sizes:
        length = rest if size == -1 else size
        views.append(piece(call, axis, cursor, length))
        cursor += size if "cursor-advances-by-raw-size" in on else length
    return views


PLANNERS = {"slice": plan_slice, "strided_slice": plan_strided_slice, "split": plan_split, "split_v": plan_split_v}


def flatten(view: View, shape: tuple[int, ...], on: frozenset[str]) -> tuple[int, list[Loop]]:
    """The view as an offset and the fewest loops over the flat input, in elements, outermost first."""
    base = 0
    loops: list[Loop] = []
    for axis, (start, (trips, stride)) in enumerate(zip(view.starts, view.loops, strict=True)):
        pitch = prod(shape[axis + 1 :])
        base, step = base + start * pitch, stride * pitch
        if trips == 1 and (stride == 1 or "unit-loops-kept-with-step" not in on):
            continue
        outer, span = loops[-1].step if loops else 0, trips * step
        if abs(outer) == abs(span) if "merge-compares-magnitudes" in on else outer == span:
            trips *= loops.pop().trips
        loops.append(Loop(trips, step))
    return base, loops or [Loop(1, 1)]


class CommandBuffer:
    """Commands on one heap, which holds the input first and then the outputs. Nothing runs until `commit`."""

    def __init__(self, call: Call, lengths: list[int], on: frozenset[str]) -> None:
        self.on, self.dtype, self.shape = on, call.dtype, call.input.shape
        self.size = 4 if call.dtype == "complex64" and "complex-sized-as-float" in on else ELEMENT_SIZE[call.dtype]
        if "empty-buffer-force-unwrapped" in on and 0 in lengths:
            raise Crashed("makeBuffer: unexpectedly found nil while unwrapping an Optional value")
        self.offsets, top = [], PAGE  # the heap's first page belongs to other tensors
        for length in (call.input.nbytes, *lengths):
            self.offsets.append(top)
            top += -(-max(length, 1) // BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT
        self.heap = np.full(-(-top // PAGE) * PAGE, 0xA5, np.uint8)
        self.heap[PAGE : PAGE + call.input.nbytes] = np.ascontiguousarray(call.input).reshape(-1).view(np.uint8)
        self.length = call.input.nbytes
        self.ring, self.slot = bytearray(RING_SLOTS * UNIFORMS.size), 0
        self.commands: list[Callable[[], None]] = []

    def commit(self) -> None:
        for command in self.commands:
            command()
        self.commands.clear()

    def encode(self, view: View, output: int) -> None:
        if 0 not in view.shape:
            base, loops = flatten(view, self.shape, self.on)
            if not self.encode_blits(base, loops, output):
                self.encode_compute(base, loops, output)

    def encode_blits(self, base: int, loops: list[Loop], output: int) -> bool:
        rows, row = (Loop(1, 0), *loops)[-2:]
        dense = abs(row.step) == 1 if "blit-accepts-reversed-rows" in self.on else row.step == 1
        offset, pitch, size = base * self.size, rows.step * self.size, row.trips * self.size
        checked = size | pitch if "blit-offset-alignment-unchecked" in self.on else size | pitch | offset
        if len(loops) > 2 or rows.trips > MAX_BLITS or not dense or checked % 4:
            return False
        for i in range(rows.trips):
            source = offset + i * (rows.step if "blit-offset-in-elements" in self.on else pitch)
            if offset % 4:
                raise Crashed("MTLBlitCommandEncoder: sourceOffset must be a multiple of 4")
            if not 0 <= source <= self.length - size:
                raise Crashed("MTLBlitCommandEncoder: sourceOffset + size must be <= the buffer's length")
            self.commands.append(partial(self.blit, PAGE + source, output + i * size, size))
        return True

    def blit(self, source: int, target: int, size: int) -> None:
        self.heap[target : target + size] = self.heap[source : source + size]

    def encode_compute(self, base: int, loops: list[Loop], output: int) -> None:
        *outer, row = loops
        lanes = 1
        aligned = "vector-ignores-outer-steps" in self.on or all(loop.step % 4 == 0 for loop in outer)
        if self.size <= 4 and row.step == 1 and row.trips % 4 == 0 and base % 4 == 0 and aligned:
            lanes, base = 4, base if "vector-base-not-scaled" in self.on else base // 4
            loops = [*(Loop(trips, step // 4) for trips, step in outer), Loop(row.trips // 4, 1)]
        loops = [Loop(1, 0)] * (MAX_LOOPS - len(loops)) + loops
        host, counts = loops[:-MAX_LOOPS], [loop.trips for loop in loops[-MAX_LOOPS:]]
        steps = [int32(loop.step, "CopyUniforms.init") for loop in loops[-MAX_LOOPS:]]
        spare = 0 if "threadgroup-rows-round-down" in self.on else GROUP_HEIGHT - 1
        groups = max(1, (counts[2] + spare) // GROUP_HEIGHT)
        grid = counts[3], groups * GROUP_HEIGHT, counts[0] * counts[1]
        advance = prod(counts[2:] if "host-loop-output-step" in self.on else counts)
        for i, offsets in enumerate(product(*(range(0, trips * step, step) for trips, step in host))):
            if self.slot == RING_SLOTS:
                self.slot = 0
                if "uniform-ring-not-drained" not in self.on:
                    self.commit()
            first = int32(base + sum(offsets), "CopyUniforms.init")
            UNIFORMS.pack_into(self.ring, self.slot * UNIFORMS.size, first, i * advance, *counts, *steps)
            self.commands.append(partial(self.shader, self.slot, lanes * self.size, grid, output))
            self.slot += 1

    def shader(self, slot: int, width: int, grid: tuple[int, int, int], output: int) -> None:
        """`strided_copy<T>` for a T of `width` bytes, over every thread of the grid that passes its bounds test."""
        base, out_base, n0, n1, ny, nx, s0, s1, sy, sx = UNIFORMS.unpack_from(self.ring, slot * UNIFORMS.size)
        if "uniform-steps-are-unsigned" in self.on:
            s0, s1, sy, sx = (step & 0xFFFFFFFF for step in (s0, s1, sy, sx))
        x, y, z = (np.arange(min(threads, n)) for threads, n in zip(grid, (nx, ny, n0 * n1), strict=True))
        if "thread-position-is-ushort" in self.on:
            x, y, z = x[:0x10000], y[:0x10000], z[:0x10000]  # later threads repeat the work of these
        i0, i1 = (z % n0, z // n0) if "depth-decoded-outermost-first" in self.on else (z // n1, z % n1)
        source = ((PAGE // width + base + i0 * s0 + i1 * s1)[:, None] + y * sy)[:, :, None] + x * sx
        target = (output // width + out_base + (z[:, None] * ny + y) * nx)[:, :, None] + x
        memory = self.heap.view(f"u{width}" if width <= 8 else "V16")
        if source.min() < 0 or max(source.max(), target[-1, -1, -1]) >= len(memory):
            raise Crashed("strided_copy: GPU address fault")
        values = memory[source]
        if self.dtype == "float32" and "float-kernel-flushes-denormals" in self.on:
            bits = values.view(np.uint32)
            bits[bits & 0x7F800000 == 0] &= 0x80000000
        memory[target] = values


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in ELEMENT_SIZE:
            return reference.run(call)
        views = PLANNERS[call.op](call, on)
        lengths = [prod(view.shape) * call.input.itemsize for view in views]
        buffer = CommandBuffer(call, lengths, on)
        outputs = list(zip(views, buffer.offsets[1:], lengths, strict=True))
        for view, offset, _ in outputs:
            buffer.encode(view, offset)
        buffer.commit()
        return [buffer.heap[at : at + n].copy().view(call.input.dtype).reshape(view.shape) for view, at, n in outputs]

    return run
