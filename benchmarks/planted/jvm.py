"""A port of the four operators to Kotlin on the JVM: tensors are flat primitive arrays, and indices are 32-bit Ints.
Rows move with System.arraycopy. New arrays hold zeros, and an uncaught exception counts as a crash."""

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
    "canonical-nan": "Floats are written back with floatToIntBits, not floatToRawIntBits.",
    "char-array-missing": "The `when` that allocates an output has no branch for CharArray, which holds uint16.",
    "staging-tail": "The input is read in 64 KiB blocks, and the last partial block goes to offset 0.",
    "longs-as-ints": "A run-time int64 index operand is read through asIntBuffer.",
    "complex-one-lane": "The row offset of a complex tensor is not doubled for its two lanes.",
    "long-via-double": "The strided loop reads a LongArray through Number.toDouble.",
    "fuse-reversed": "An axis is fused with the one outside it when it keeps its length, even if it is reversed.",
    "fuse-stepped-outer": "A whole axis is fused with the one outside it although that has a step.",
    "carry-without-step": "The odometer rewinds a middle axis by its count, without its step.",
    "fork-remainder": "A large copy gives each worker rows / workers rows, and nobody the remainder.",
    "switch-stray-break": "In the switch that copies short rows, case 3 ends before it reaches element 0.",
    "empty-still-copies": "An empty output goes on to arraycopy, which checks its source position all the same.",
    "reverse-half": "A row with step -1 is reversed in place by a loop over 0..n/2, which swaps the middle back.",
    "slice-size-as-end": "SLICE passes size to a range constructor that takes an exclusive end.",
    "slice-until": "SLICE requires `begin in 0 until length`, which leaves out the length itself.",
    "slice-rest-once": "SLICE resolves size -1 at indexOf(-1) only; a later one takes the axis from 0.",
    "slice-prefix-run": "SLICE's single-arraycopy path checks the axes after the first two, and not the second.",
    "mask-by-axis": "A range tests begin_mask and end_mask at its axis, not at its entry.",
    "ellipsis-forgets-shrink": "The ellipsis length leaves out the shrunk entries, as if they took no axis.",
    "remove-ascending": "Shrunk axes are dropped with removeAt in ascending order, so later positions have moved.",
    "remove-by-value": "A shrunk axis is dropped with shape.remove(1), which removes the first length equal to 1.",
    "floor-mod-begin": "A negative begin is wrapped with floorMod, so one below -length comes round again.",
    "ceil-overflow": "The count is (distance + stride - 1) / stride in Int arithmetic.",
    "truncating-count": "The count relies on (distance - 1) / stride rounding down, but it rounds toward zero.",
    "reverse-end-coerced": "With a negative stride, end is coerced to at least 0, not -1.",
    "offset-defaulted": "The call that resolves a range leaves out the offset argument, which defaults to false.",
    "axis-floor-mod": "The split axis goes through floorMod before its range is checked.",
    "outputs-by-name": "Outputs are collected from a TreeMap keyed by name, where output10 precedes output2.",
    "split-step-zero": "SPLIT lists its starts with `0 until length step size`, which throws for a size of 0.",
    "boxed-sum": "SPLIT_V compares the boxed sum with the boxed length by identity, which holds up to 127.",
    "inferred-first": "SPLIT_V looks for an inferred size with indexOf(-1) > 0, which misses position 0.",
    "cursor-given-size": "SPLIT_V's cursor advances by the size as given, so by -1 after the inferred piece.",
}

PRIMITIVES = {
    "bool": "Byte", "int8": "Byte", "uint8": "Byte", "int16": "Short", "float16": "Short", "bfloat16": "Short",
    "uint16": "Char", "int32": "Int", "uint32": "Int", "int64": "Long", "uint64": "Long",
    "float32": "Float", "complex64": "Float", "float64": "Double",
}  # fmt: skip
WIDTHS = {"Byte": 1, "Short": 2, "Char": 2, "Int": 4, "Float": 4, "Long": 8, "Double": 8}
STAGING_BYTES = 1 << 16
FORK_THRESHOLD, WORKERS = 1 << 13, 4
OUT_OF_BOUNDS = "ArrayIndexOutOfBoundsException"


class Axis(NamedTuple):
    length: int
    start: int
    step: int
    taken: int


def to_int(value: int) -> int:
    return (value + (1 << 31)) % (1 << 32) - (1 << 31)


def div(a: int, b: int) -> int:
    """Division by a positive b, toward zero."""
    return a // b if a >= 0 else -(-a // b)


def bit(mask: int, i: int) -> bool:
    return mask >> i & 1 == 1


def whole(length: int) -> Axis:
    return Axis(length, 0, 1, length)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def load(src: Array, positions: Array) -> Array:
    if positions.size and (positions.min() < 0 or positions.max() >= src.size):
        raise Crashed(OUT_OF_BOUNDS)
    values: Array = src[positions]
    return values


def arraycopy(src: Array, positions: Array, dst: Array) -> None:
    """One System.arraycopy for each row of dst."""
    length = dst.shape[1]
    if positions.min() < 0 or positions.max() + length > src.size:
        raise Crashed(f"{OUT_OF_BOUNDS} in arraycopy")
    dst[:] = np.lib.stride_tricks.sliding_window_view(src, length)[positions]


class Port:
    """One invocation. Primitive arrays are held as unsigned integers of the same width."""

    def __init__(self, call: Call, on: frozenset[str]) -> None:
        self.call, self.on = call, on
        self.shape = list(call.input.shape)
        self.primitive = PRIMITIVES[call.dtype]
        self.lanes = 2 if call.dtype == "complex64" else 1
        self.src = self.read_input()

    def read_input(self) -> Array:
        buffer = np.ascontiguousarray(self.call.input).reshape(-1).view(np.uint8)
        array = np.zeros_like(buffer)
        done = buffer.size - buffer.size % STAGING_BYTES
        array[:done] = buffer[:done]
        at = 0 if "staging-tail" in self.on else done
        array[at : at + buffer.size - done] = buffer[done:]
        return array.view(f"u{WIDTHS[self.primitive]}")

    def read_indices(self, values: Sequence[int]) -> list[int]:
        if "longs-as-ints" in self.on and (self.call.index_mode, self.call.index_dtype) == ("runtime", "int64"):
            return [to_int(values[i // 2] >> 32 * (i % 2)) for i in range(len(values))]
        return list(values)

    def allocate(self, shape: Sequence[int]) -> Array:
        require(self.primitive != "Char" or "char-array-missing" not in self.on, "unsupported array type")
        if min(shape, default=0) < 0:
            raise Crashed("NegativeArraySizeException")
        size = math.prod(shape) * self.lanes
        if size > 2 * self.src.size + (1 << 16):
            raise Crashed("OutOfMemoryError")
        return np.zeros(size, self.src.dtype)

    def write_output(self, dst: Array, shape: Sequence[int]) -> Array:
        if self.primitive == "Float" and "canonical-nan" in self.on:
            dst[(dst & 0x7FFFFFFF) > 0x7F800000] = 0x7FC00000
        return dst.view(self.call.input.dtype).reshape(shape)

    def fuse(self, axes: Sequence[Axis]) -> list[Axis]:
        """Merges each whole axis into the one outside it, to make rows long."""
        fused: list[Axis] = []
        for axis in axes:
            is_whole = axis.taken == axis.length if "fuse-reversed" in self.on else axis == whole(axis.length)
            if fused and is_whole and (fused[-1].step == 1 or "fuse-stepped-outer" in self.on):
                outer, n = fused.pop(), axis.length
                fused.append(Axis(outer.length * n, outer.start * n, outer.step, outer.taken * n))
            else:
                fused.append(axis)
        return fused or [whole(1)]

    def row_positions(self, axes: Sequence[Axis]) -> Array:
        """Where the odometer stands at the start of each row, in elements."""
        positions = np.array([axes[-1].start], np.int64)
        pitch, drift = axes[-1].length, 0
        for axis in reversed(axes[:-1]):
            advance = axis.step * pitch + drift
            positions = ((axis.start * pitch + np.arange(axis.taken) * advance)[:, None] + positions).ravel()
            rewind = axis.taken * pitch * (1 if "carry-without-step" in self.on else axis.step)
            drift = axis.taken * advance - rewind
            pitch *= axis.length
        return positions

    def copy_rows(self, positions: Array, step: int, dst: Array) -> None:
        """dst has the axes row, element and lane."""
        rows, n, lanes = dst.shape
        if "complex-one-lane" not in self.on:
            positions = positions * lanes
        flat = dst.reshape(rows, n * lanes)
        if step == 1 and n * lanes <= 4:  # a switch that falls through is faster than a native call
            last = 1 if n * lanes == 3 and "switch-stray-break" in self.on else 0
            for i in range(n * lanes - 1, last - 1, -1):
                flat[:, i] = load(self.src, positions + i)
        elif step == 1:
            arraycopy(self.src, positions, flat)
        elif step == -1:
            arraycopy(self.src, positions - (n - 1) * lanes, flat)
            dst[:] = dst[:, ::-1].copy()
            if "reverse-half" in self.on:
                pair = [n // 2, n - 1 - n // 2]
                dst[:, pair] = dst[:, pair[::-1]]
        else:
            values = load(self.src, positions[:, None, None] + np.arange(n)[:, None] * step * lanes + np.arange(lanes))
            if self.primitive == "Long" and "long-via-double" in self.on:
                doubles = values.view(np.int64).astype(np.float64)
                over = doubles >= 2.0**63  # toLong saturates
                values = np.where(over, (1 << 63) - 1, np.where(over, 0, doubles).astype(np.int64)).view(np.uint64)
            dst[:] = values

    def copy_box(self, axes: Sequence[Axis], shape: Sequence[int]) -> Array:
        dst = self.allocate([axis.taken for axis in axes])
        if math.prod(shape) * self.lanes != dst.size:
            raise Crashed("BufferOverflowException")
        if not dst.size:
            if "empty-still-copies" in self.on:
                first = sum(axis.start * math.prod(self.shape[i + 1 :]) for i, axis in enumerate(axes))
                if not 0 <= first * self.lanes <= self.src.size:
                    raise Crashed(f"{OUT_OF_BOUNDS} in arraycopy")
            return self.write_output(dst, shape)
        axes = self.fuse([axis._replace(step=1) if axis.taken == 1 else axis for axis in axes])
        positions = self.row_positions(axes)
        rows = positions.size
        grid = dst.reshape(rows, axes[-1].taken, self.lanes)
        workers = WORKERS if dst.size >= FORK_THRESHOLD and rows >= WORKERS else 1
        share = rows // workers if "fork-remainder" in self.on else (rows + workers - 1) // workers
        for first in range(0, min(rows, share * workers), share):
            self.copy_rows(positions[first : first + share], axes[-1].step, grid[first : first + share])
        return self.write_output(dst, shape)

    def slice(self, p: Any) -> list[Array]:
        begins, sizes = self.read_indices(p.begin), self.read_indices(p.size)
        require(len(begins) == len(sizes) == len(self.shape), "begin and size need one entry per axis")
        axes = []
        for i, (n, begin, size) in enumerate(zip(self.shape, begins, sizes, strict=True)):
            require(0 <= begin < (n if "slice-until" in self.on else n + 1), "begin is out of range")
            require(-1 <= size <= n - begin, "size is out of range")
            end = size if "slice-size-as-end" in self.on else begin + size
            if size == -1:
                if "slice-rest-once" in self.on and i != sizes.index(-1):
                    begin = 0
                end = n
            axes.append(Axis(n, begin, 1, len(range(begin, end))))
        shape = [axis.taken for axis in axes]
        inner = axes[2:] if "slice-prefix-run" in self.on else axes[1:]
        if axes and 0 not in shape and all(axis == whole(axis.length) for axis in inner):  # one run of memory
            dst = self.allocate(shape)
            first = sum(axis.start * math.prod(self.shape[i + 1 :]) for i, axis in enumerate(axes))
            arraycopy(self.src, np.array([first * self.lanes]), dst.reshape(1, -1))
            return [self.write_output(dst, shape)]
        return [self.copy_box(axes, shape)]

    def progression(self, p: Any, i: int, n: int, given: int, end: int, stride: int) -> Axis:
        low, high = (0, n) if stride > 0 else (-1, n - 1)
        begin = given
        if begin < 0:
            begin = begin % n if n and "floor-mod-begin" in self.on else begin + n
        begin = min(max(begin, low), high)
        if p.offset and "offset-defaulted" not in self.on:
            end += given
        if end < 0:
            end += n
        end = min(max(end, 0 if "reverse-end-coerced" in self.on else low), high)
        if bit(p.begin_mask, i):
            begin = low if stride > 0 else high
        if bit(p.end_mask, i):
            end = high if stride > 0 else low
        distance, step = end - begin if stride > 0 else begin - end, abs(stride)
        if distance <= 0:
            count = max(0, div(distance - 1, step) + 1) if "truncating-count" in self.on else 0
        elif "ceil-overflow" in self.on:
            count = max(0, div(to_int(distance + step - 1), step))
        else:
            count = div(distance - 1, step) + 1
        return Axis(n, begin, stride, count)

    def entry_kind(self, p: Any, i: int) -> str:
        tests = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
        return next((kind for kind, mask in tests if bit(mask, i)), "range")

    def strided_slice(self, p: Any) -> list[Array]:
        begins, ends, strides = (self.read_indices(values) for values in (p.begin, p.end, p.strides))
        require(len(begins) == len(ends) == len(strides) <= 31, "the index vectors differ or are too long")
        require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "there are several ellipses")
        kinds = [self.entry_kind(p, i) for i in range(len(begins))]
        spare = len(self.shape) - kinds.count("range") - kinds.count("shrink")
        require(spare >= 0, "there are more entries than axes")
        if "ellipsis-forgets-shrink" in self.on:
            spare += kinds.count("shrink")
        axes: list[Axis] = []
        shape: list[int] = []
        shrunk: list[int] = []
        for i, kind in enumerate(kinds):
            if kind == "new":
                shape.append(1)
                continue
            for _ in range(spare if kind == "ellipsis" else 1):
                if len(axes) == len(self.shape):
                    raise Crashed(OUT_OF_BOUNDS)
                n = self.shape[len(axes)]
                if kind == "ellipsis":
                    axes.append(whole(n))
                elif kind == "shrink":
                    require(strides[i] > 0 and -n <= begins[i] < n, "a shrunk axis has a bad index or stride")
                    axes.append(Axis(n, begins[i] % n, 1, 1))
                    shrunk.append(len(shape))
                else:
                    require(strides[i] != 0, "a stride is 0")
                    mask_bit = len(axes) if "mask-by-axis" in self.on else i
                    axes.append(self.progression(p, mask_bit, n, begins[i], ends[i], strides[i]))
                shape.append(axes[-1].taken)
        rest = self.shape[len(axes) :]
        shape += rest
        for at in shrunk if "remove-ascending" in self.on else reversed(shrunk):
            if "remove-by-value" in self.on:
                shape.remove(1)
            elif at < len(shape):
                del shape[at]
            else:
                raise Crashed("IndexOutOfBoundsException in removeAt")
        return [self.copy_box([*axes, *map(whole, rest)], shape)]

    def split_axis(self, axis: int) -> int:
        rank = len(self.shape)
        if rank and "axis-floor-mod" in self.on:
            axis %= rank
        require(-rank <= axis < rank, "the axis is out of range")
        return axis % rank

    def pieces(self, axis: int, starts: Sequence[int], sizes: Sequence[int]) -> list[Array]:
        axes = [whole(n) for n in self.shape]
        outputs = {}
        for i, (start, size) in enumerate(zip(starts, sizes, strict=True)):
            axes[axis] = Axis(self.shape[axis], start, 1, size)
            outputs[f"output{i}"] = self.copy_box(axes, [a.taken for a in axes])
        return [outputs[name] for name in (sorted(outputs) if "outputs-by-name" in self.on else outputs)]

    def split(self, p: Any) -> list[Array]:
        require(self.call.index_dtype == "int32", "the axis must be int32")
        axis, count = self.split_axis(p.axis), p.num_splits
        n = self.shape[axis]
        require(count >= 1 and n % count == 0, "num_splits must be positive and divide the axis")
        size = n // count
        if size == 0 and "split-step-zero" in self.on:
            raise Crashed("IllegalArgumentException: step must be positive")
        return self.pieces(axis, [i * size for i in range(count)], [size] * count)

    def split_v(self, p: Any) -> list[Array]:
        axis, given = self.split_axis(p.axis), self.read_indices(p.size_splits)
        n = self.shape[axis]
        require(bool(given) and min(given) >= -1 and given.count(-1) <= 1, "size_splits is malformed")
        known = [size for size in given if size != -1]
        if -1 in given[1 if "inferred-first" in self.on else 0 :]:
            require(sum(known) <= n, "the sizes exceed the axis")
        else:
            require(sum(known) == n and (n <= 127 or "boxed-sum" not in self.on), "the sizes do not fill the axis")
        rest = n - sum(known)
        sizes = [rest if size == -1 else size for size in given]
        starts, cursor = [], 0
        for size in given if "cursor-given-size" in self.on else sizes:
            starts.append(cursor)
            cursor += size
        return self.pieces(axis, starts, sizes)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in PRIMITIVES:
            return reference.run(call)
        outputs: list[Array] = getattr(Port(call, on), call.op)(call.params)
        return outputs

    return run
