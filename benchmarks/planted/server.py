"""Imitates a server CPU runtime in C++: each operator becomes a strided copy whose axes are normalised and coalesced,
whose rows are sharded over a thread pool (run here in order), and whose microkernel is picked by element size."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy, operands
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "sizes-read-as-int32": "SPLIT_V reads size_splits through an int32 pointer, whatever the tensor's type.",
    "plan-never-rebuilt": "The plan cache is keyed on the input's shape and not on the values of run-time indices.",
    "complex-element-size": "The element size table gives complex64 the size of one component.",
    "axis-lower-bound": "The shared axis check is abs(axis) < rank, which leaves out -rank.",
    "rest-ignores-begin": "SLICE turns a size of -1 into the whole length, without subtracting begin.",
    "begin-at-length-refused": "SLICE requires begin < length, where begin <= length is legal.",
    "bound-ignores-begin": "SLICE checks size against the length and not against what is left after begin.",
    "ellipsis-counts-new-axes": "The ellipsis's span is the rank less all other entries, new axes among them.",
    "scalar-becomes-vector": "STRIDED_SLICE pads an empty output shape to [1], as the copy loops do.",
    "end-mask-by-axis": "end_mask is tested with the input axis's number and not the entry's.",
    "shrink-not-wrapped": "A shrunk axis checks its wrapped index, but stores the raw one.",
    "masked-begin-is-zero": "begin_mask replaces begin by 0, whatever the sign of the stride.",
    "reverse-clamps-to-zero": "The lower clamp is 0 for either sign of the stride.",
    "ceil-div-overflow": "A range's length is (distance + stride - 1) / stride in int32.",
    "zero-stride-unchecked": "Nothing refuses a stride of 0 before the division by it.",
    "count-above-length-refused": "SPLIT requires num_splits <= length, which no empty axis meets.",
    "inferred-from-prefix": "SPLIT_V sums the known sizes only up to the -1.",
    "inferred-must-be-positive": "SPLIT_V requires the known sizes to sum to less than the length if one is -1.",
    "piece-offset-by-product": "A piece starts at its number times its own size, which holds only for equal pieces.",
    "empty-piece-returns": "The loop over the outputs leaves at an empty one, with return in place of continue.",
    "same-count-is-memcpy": "The whole-tensor shortcut compares element counts only, so it also takes reversals.",
    "unit-axis-loses-start": "An axis of one index is dropped before its start is added to the base offset.",
    "coalesce-ignores-sign": "The test for merging two loops compares the magnitudes of their strides.",
    "loop-array-too-short": "The array of coalesced loops has four slots, and nothing checks that they suffice.",
    "shard-remainder-dropped": "Rows per shard is rounded down, so the last rows belong to no shard.",
    "shard-seek-no-carry": "A shard seeks its first row without dividing the row number on the way out.",
    "chunk-source-unscaled": "The chunks of one long row advance the source by elements, without the row's stride.",
    "vector-tail-in-words": "The row copy's tail moves 4-byte words and has no loop for the last bytes.",
    "short-row-threshold": "Two overlapping 8-byte moves, which cover 16 bytes, serve every row below 32 bytes.",
    "reverse-x16-byte-shuffle": "The 2-byte reversal kernel uses the shuffle mask of the 1-byte one.",
    "unzip-takes-negative": "The stride-2 kernel is chosen by the stride's magnitude, and always walks forwards.",
    "gather-tail-step": "After its loop unrolled by four, the gather kernel advances by one element, not one step.",
}

ELEMENT_SIZES = {
    **dict.fromkeys(("bool", "int8", "uint8"), 1),
    **dict.fromkeys(("int16", "uint16", "float16", "bfloat16"), 2),
    **dict.fromkeys(("int32", "uint32", "float32"), 4),
    **dict.fromkeys(("int64", "uint64", "float64", "complex64"), 8),
}
THREADS = 4
GRAIN = 512  # the fewest bytes that are worth a task
CACHE_LINE = 64
VECTOR = 32
PAGE = 4096
MAX_ENTRIES = 31
HEAP = (np.arange(PAGE) * 167 + 91).astype(np.uint8)  # what earlier allocations left behind


class Axis(NamedTuple):
    start: int
    extent: int
    step: int = 1


class Plan(NamedTuple):
    """One output: a range on each input axis, and the shape that the result is given."""

    axes: list[Axis]
    shape: list[int]


def enforce(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


class Buffer:
    """An allocation, with a mapped page on either side of it."""

    def __init__(self, size: int) -> None:
        if not 0 <= size < 1 << 29:
            raise Crashed("operator new: std::bad_alloc")
        self.memory = np.full(size + 2 * PAGE, 0xCD, np.uint8)
        self.memory[:PAGE] = self.memory[-PAGE:] = HEAP
        self.data = self.memory[PAGE:-PAGE]

    def lanes(self, rows: Array, count: int, step: int, width: int) -> tuple[Array, Array]:
        """A view with a row of `count` lanes at every byte address, and where `rows` are in it."""
        low, high, reach = int(rows[rows.argmin()]), int(rows[rows.argmax()]), (count - 1) * step
        if low + min(reach, 0) < -PAGE or high + max(reach, 0) + width > self.data.size + PAGE:
            raise Crashed("copy microkernel: SIGSEGV")
        return np.ndarray((high - low + 1, count), f"u{width}", self.memory, PAGE + low, (1, step)), rows - low


class Copier:
    """Runs plans on one input. Strides of loops are in elements, and all addresses and steps are in bytes."""

    def __init__(self, on: frozenset[str], call: Call) -> None:
        self.on, self.x = on, call.input
        self.width = 4 if call.dtype == "complex64" and "complex-element-size" in on else ELEMENT_SIZES[call.dtype]
        self.source = Buffer(self.x.nbytes)
        self.source.data[:] = self.x.ravel().view(np.uint8)

    def execute(self, plans: list[Plan]) -> list[Array]:
        buffers = [Buffer(math.prod(plan.shape) * self.x.itemsize) for plan in plans]
        for plan, out in zip(plans, buffers, strict=True):
            count = math.prod(axis.extent for axis in plan.axes)
            if count == 0 and "empty-piece-returns" in self.on:
                break
            in_order = "same-count-is-memcpy" in self.on or all(a.step == 1 and a.start == 0 for a in plan.axes)
            if count == self.x.size and in_order:
                origin = np.zeros(1, np.int64)
                self.move(out, origin, origin, count, self.width, self.width)
            elif count:
                self.shard(out, *self.coalesce(plan.axes))
        return [out.data.view(self.x.dtype).reshape(plan.shape) for plan, out in zip(plans, buffers, strict=True)]

    def coalesce(self, axes: list[Axis]) -> tuple[int, list[tuple[int, int]]]:
        """The first element's offset, and the fewest (extent, stride) loops that visit the rest, innermost first."""
        base, pitch = 0, 1
        loops: list[tuple[int, int]] = []
        for axis, length in zip(reversed(axes), reversed(self.x.shape), strict=True):
            if axis.extent != 1 or "unit-axis-loses-start" not in self.on:
                base += axis.start * pitch
            stride, pitch = axis.step * pitch, pitch * length
            if axis.extent == 1:
                continue
            if loops:
                extent, inner = loops[-1]
                span = extent * inner
                if abs(stride) == abs(span) if "coalesce-ignores-sign" in self.on else stride == span:
                    loops[-1] = extent * axis.extent, inner
                    continue
            loops.append((axis.extent, stride))
        if len(loops) > 4 and "loop-array-too-short" in self.on:
            raise Crashed("CoalesceAxes: stack smashing detected")
        return base, loops or [(1, 1)]

    def shard(self, out: Buffer, base: int, loops: list[tuple[int, int]]) -> None:
        (count, stride), outer, width = loops[0], loops[1:], self.width
        rows = math.prod(extent for extent, _ in outer)
        tasks = max(1, min(THREADS, rows * count * width // GRAIN))
        if not outer:  # one long row is cut at cache lines
            chunk = -(-count * width // (tasks * CACHE_LINE)) * CACHE_LINE // width
            for first in range(0, count, chunk):
                skip = first if "chunk-source-unscaled" in self.on else first * stride
                dst, src = np.array([first * width]), np.array([(base + skip) * width])
                self.microkernel(out, dst, src, min(chunk, count - first), stride)
            return
        tasks = min(tasks, rows)
        block = rows // tasks if "shard-remainder-dropped" in self.on else -(-rows // tasks)
        for first in range(0, min(rows, tasks * block), block):
            ticks = np.arange(min(block, rows - first))
            dst, src, seek = (first + ticks) * count * width, np.full(ticks.size, base), first
            for extent, pitch in outer:  # the odometer, set to the shard's first row
                ticks, index = np.divmod(ticks + seek % extent, extent)
                src += index * pitch
                if "shard-seek-no-carry" not in self.on:
                    seek //= extent
            self.microkernel(out, dst, src * width, count, stride)

    def move(self, out: Buffer, dst: Array, src: Array, count: int, step: int, width: int) -> None:
        if count > 0:
            source, read = self.source.lanes(src, count, step, width)
            target, write = out.lanes(dst, count, width, width)
            target[write] = source[read]

    def microkernel(self, out: Buffer, dst: Array, src: Array, count: int, stride: int) -> None:
        width = self.width
        if stride == 1:
            self.copy_rows(out, dst, src, count * width)
        elif stride == -1:
            self.reverse_rows(out, dst, src, count)
        elif width <= 4 and (abs(stride) if "unzip-takes-negative" in self.on else stride) == 2:
            self.move(out, dst, src, count, 2 * width, width)
        else:
            step, body = stride * width, count - count % 4
            self.move(out, dst, src, body, step, width)
            tail_step = width if "gather-tail-step" in self.on else step
            self.move(out, dst + body * width, src + body * step, count - body, tail_step, width)

    def copy_rows(self, out: Buffer, dst: Array, src: Array, size: int) -> None:
        if size < 8:
            self.move(out, dst, src, size, 1, 1)
        elif size < (VECTOR if "short-row-threshold" in self.on else 16):
            self.move(out, dst, src, 1, 8, 8)
            self.move(out, dst + size - 8, src + size - 8, 1, 8, 8)
        else:
            body = size - size % VECTOR
            self.move(out, dst, src, body // 8, 8, 8)
            unit = 4 if "vector-tail-in-words" in self.on else 1
            self.move(out, dst + body, src + body, (size - body) // unit, unit, unit)

    def reverse_rows(self, out: Buffer, dst: Array, src: Array, count: int) -> None:
        """Shuffles 16 bytes at a time, and finishes element by element."""
        width = self.width
        body = count * width // 16 * 16
        lane = 1 if width == 2 and "reverse-x16-byte-shuffle" in self.on else width
        self.move(out, dst, src + width - lane, body // lane, -lane, lane)
        self.move(out, dst + body, src - body, count - body // width, -width, width)


class Planner:
    """Checks one call's operands and turns them into plans."""

    def __init__(self, on: frozenset[str], call: Call) -> None:
        self.on, self.op, self.options = on, call.op, call.params
        self.shape: tuple[int, ...] = call.input.shape
        self.tensors = operands(call)

    def plan(self) -> list[Plan]:
        ops = {"slice": self.slice, "strided_slice": self.strided_slice, "split": self.split, "split_v": self.split_v}
        return ops[self.op]()

    def ints(self, name: str) -> list[int]:
        data = self.tensors[name].ravel()
        if name == "size_splits" and "sizes-read-as-int32" in self.on:
            data = data.view(np.int32)[: data.size]
        return [int(value) for value in data]

    def slice(self) -> list[Plan]:
        begins, sizes, axes = self.ints("begin"), self.ints("size"), []
        enforce(len(begins) == len(sizes) == len(self.shape), "begin and size must have one entry per axis")
        for begin, size, n in zip(begins, sizes, self.shape, strict=True):
            enforce(0 <= begin < n if "begin-at-length-refused" in self.on else 0 <= begin <= n, "begin out of range")
            enforce(-1 <= size <= (n if "bound-ignores-begin" in self.on else n - begin), "size out of range")
            rest = n if "rest-ignores-begin" in self.on else n - begin
            axes.append(Axis(begin, rest if size == -1 else size))
        return [Plan(axes, [axis.extent for axis in axes])]

    def strided_slice(self) -> list[Plan]:
        p, rank = self.options, len(self.shape)
        begins, ends, strides = self.ints("begin"), self.ints("end"), self.ints("strides")
        enforce(len(begins) == len(ends) == len(strides) <= MAX_ENTRIES, "begin, end and strides differ in length")
        enforce((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "more than one ellipsis")
        used = (1 << len(begins)) - 1
        ellipsis, new = p.ellipsis_mask & used, p.new_axis_mask & ~p.ellipsis_mask & used
        spare = rank - (used & ~ellipsis & ~new).bit_count()
        enforce(spare >= 0, "more indices than axes")
        if "ellipsis-counts-new-axes" in self.on:
            spare = max(0, spare - new.bit_count())
        axes: list[Axis] = []
        shape: list[int] = []
        for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            at = len(axes)
            if ellipsis >> entry & 1:
                axes += [Axis(0, n) for n in self.shape[at : at + spare]]
                shape += self.shape[at : at + spare]
            elif new >> entry & 1:
                shape.append(1)
            elif p.shrink_axis_mask >> entry & 1:
                index = begin + self.shape[at] if begin < 0 else begin
                enforce(stride > 0, "a shrunk axis needs a positive stride")
                enforce(0 <= index < self.shape[at], "index out of range")
                axes.append(Axis(begin if "shrink-not-wrapped" in self.on else index, 1))
            else:
                axes.append(self.canonical_range(entry, at, begin, end, stride))
                shape.append(axes[-1].extent)
        rest = self.shape[len(axes) :]
        shape += rest
        return [Plan(axes + [Axis(0, n) for n in rest], shape or ([1] if "scalar-becomes-vector" in self.on else []))]

    def canonical_range(self, entry: int, axis: int, begin: int, end: int, stride: int) -> Axis:
        p, n = self.options, self.shape[axis]
        enforce(stride != 0 or "zero-stride-unchecked" in self.on, "a stride is 0")
        low, high = (0, n) if stride > 0 else (-1, n - 1)
        floor = 0 if "reverse-clamps-to-zero" in self.on else low

        def clamp(index: int) -> int:
            return min(max(index + n if index < 0 else index, floor), high)

        end += begin if p.offset else 0
        first, last = (low, high) if stride > 0 else (high, low)
        begin = (0 if "masked-begin-is-zero" in self.on else first) if p.begin_mask >> entry & 1 else clamp(begin)
        end = last if p.end_mask >> (axis if "end-mask-by-axis" in self.on else entry) & 1 else clamp(end)
        distance, step = max(0, end - begin if stride > 0 else begin - end), abs(stride)
        if step == 0:
            raise Crashed("CanonicalRange: SIGFPE")
        padded = distance + step - 1
        if "ceil-div-overflow" in self.on:
            padded = (padded + 2**31) % 2**32 - 2**31
        return Axis(begin, max(0, padded // step), stride)

    def split_axis(self) -> int:
        (axis,), rank = self.ints("axis"), len(self.shape)
        enforce(self.tensors["axis"].dtype == np.int32, "axis must be int32")
        enforce(abs(axis) < rank if "axis-lower-bound" in self.on else -rank <= axis < rank, "axis out of range")
        return axis + rank if axis < 0 else axis

    def split(self) -> list[Plan]:
        axis, count = self.split_axis(), self.options.num_splits
        enforce(count >= 1, "num_splits must be positive")
        enforce(count <= self.shape[axis] or "count-above-length-refused" not in self.on, "num_splits is too large")
        enforce(self.shape[axis] % count == 0, "num_splits does not divide the axis")
        return self.pieces(axis, [self.shape[axis] // count] * count)

    def split_v(self) -> list[Plan]:
        axis, sizes = self.split_axis(), self.ints("size_splits")
        n = self.shape[axis]
        enforce(len(sizes) > 0, "size_splits is empty")
        enforce(min(sizes) >= -1 and sizes.count(-1) <= 1, "only one size may be negative, and it must be -1")
        if -1 in sizes:
            at = sizes.index(-1)
            known = sum(sizes[:at]) + (0 if "inferred-from-prefix" in self.on else sum(sizes[at + 1 :]))
            enforce(known < n if "inferred-must-be-positive" in self.on else known <= n, "sizes exceed the axis")
            sizes[at] = n - known
        else:
            enforce(sum(sizes) == n, "sizes do not add up to the axis")
        return self.pieces(axis, sizes)

    def pieces(self, axis: int, sizes: list[int]) -> list[Plan]:
        plans, offset, whole = [], 0, [Axis(0, n) for n in self.shape]
        for i, size in enumerate(sizes):
            axes = whole.copy()
            axes[axis] = Axis(i * size if "piece-offset-by-product" in self.on else offset, size)
            plans.append(Plan(axes, [a.extent for a in axes]))
            offset += size
        return plans


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in ELEMENT_SIZES:
            return reference.run(call)
        earlier = decoy(call) if "plan-never-rebuilt" in on else None  # the invocation that filled the cache
        return Copier(on, call).execute(Planner(on, earlier or call).plan())

    return run
