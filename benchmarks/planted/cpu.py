"""Imitates a C++ CPU runtime: Prepare checks the operands and infers shapes, and Eval copies bytes with a
generic loop and a few optimised paths."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "half-types-not-registered": "The type switch has no case for float16 and bfloat16.",
    "complex-sized-as-float": "The size table gives complex64 the four bytes of one float.",
    "null-input-check": "Eval demands a non-null input pointer, which an empty tensor lacks.",
    "six-dims-on-stack": "The copy keeps its counters in an array of six, and higher ranks overrun it.",
    "int8-must-be-symmetric": "Prepare applies the int16 demand for a zero point of 0 to int8 too.",
    "fold-ignores-outer-step": "A whole inner axis is folded into an outer one whose step is not 1.",
    "wide-rows-lose-tail": "The 64-byte block copy of long rows finishes in 4-byte words and drops the last bytes.",
    "shards-round-down": "Rows are dealt to four threads by floor division, so the last few go to nobody.",
    "step-two-path-too-eager": "The every-other-element path for four-byte types is taken for any step above 1.",
    "reverse-swaps-bytes": "The reversed-row path uses the byte shuffle for two-byte elements too.",
    "string-length-by-strlen": "Strings are appended as C strings, so they end at their first zero byte.",
    "slice-rest-ignores-begin": "SLICE resolves a size of -1 to the whole length of the axis.",
    "slice-begin-at-end-refused": "SLICE demands begin < length, which rules out an empty box at the end.",
    "slice-end-check-omits-begin": "SLICE compares size with the length and not with what is left after begin.",
    "slice-int64-begin-as-int32": "SLICE reads an int64 begin tensor through an int32 pointer.",
    "slice-int4-odd-start": "The packed int4 path starts each row at a whole byte, even for an odd offset.",
    "count-overflows-int32": "STRIDED_SLICE rounds up with distance + stride - 1 in 32 bits.",
    "backward-end-clamped-to-zero": "With a negative stride, an explicit end is clamped to 0 instead of -1.",
    "end-mask-by-axis": "end_mask is tested at the input axis instead of the entry.",
    "shrink-uses-end": "A shrunk axis is checked for being non-empty with its end, which should be ignored.",
    "scalar-becomes-vector": "STRIDED_SLICE gives shape [1] where the output should be a scalar.",
    "ellipsis-counts-new-axes": "The span of the ellipsis is shortened by the new axes that follow it.",
    "offset-ignored": "The offset option is never copied from the parsed parameters.",
    "crossed-range-not-clamped": "A forward range whose end lies before its begin gets a negative length.",
    "split-runtime-axis-read-early": "SPLIT reads a run-time axis in Prepare, while the tensor still holds 0.",
    "split-single-output-skipped": "SPLIT returns early for one output without copying the input.",
    "split-zero-count-divides": "SPLIT takes the remainder by num_splits before checking that it is positive.",
    "split-unzip-four-lane-order": "The four-way channel unzip of SPLIT stores its two middle lanes swapped.",
    "splitv-first-inferred-missed": "SPLIT_V tests the position of the -1 with > 0, so one in front is not resolved.",
    "splitv-empty-piece-breaks": "The SPLIT_V copy loop breaks at an empty piece instead of continuing.",
    "splitv-offset-in-int16": "SPLIT_V keeps the running position on the axis in a 16-bit integer.",
    "splitv-short-sum-accepted": "SPLIT_V only checks that the sizes do not exceed the axis.",
}

UNWRITTEN = 0xCD  # what the arena holds before a kernel writes
STATUS = "kernel returned an error status"


class Axis(NamedTuple):
    length: int
    start: int
    step: int
    size: int


class Plan(NamedTuple):
    """What Prepare leaves for Eval, for one output."""

    axes: list[Axis]
    shape: list[int]
    skip: bool = False


def ensure(condition: bool, message: str = STATUS) -> None:
    if not condition:
        raise Refused(message)


def narrow(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def bit(mask: int, i: int) -> bool:
    return bool(mask >> i & 1)


def whole(dims: Sequence[int]) -> list[Axis]:
    return [Axis(n, 0, 1, n) for n in dims]


def offsets(axes: list[Axis]) -> Array:
    """The source offset of each element, one row for each run of the innermost axis."""
    found = np.zeros(1, np.int64)
    for a in axes:
        found = (found[:, None] * a.length + a.start + a.step * np.arange(a.size)).ravel()
    return found.reshape(-1, axes[-1].size)


def load(memory: Array, at: Array) -> Array:
    if at.min() < 0 or at.max() >= len(memory):
        raise Crashed("segmentation fault")
    return np.take(memory, at, axis=0)


class Runtime:
    def __init__(self, bugs: frozenset[str]) -> None:
        self.on = bugs.__contains__

    def run(self, call: Call) -> list[Array]:
        plans = self.prepare(call)
        if self.on("null-input-check"):
            ensure(call.input.size > 0)
        x = np.ascontiguousarray(call.input)
        return [self.evaluate(x, call.dtype, plan).reshape(plan.shape) for plan in plans]

    def prepare(self, call: Call) -> list[Plan]:
        if self.on("half-types-not-registered"):
            ensure(call.dtype not in ("float16", "bfloat16"), f"type {call.dtype} is not supported")
        if self.on("int8-must-be-symmetric") and call.dtype == "int8" and call.quantization is not None:
            ensure(call.quantization.zero_point == 0)
        prepare = {"slice": self.slice, "strided_slice": self.strided, "split": self.split, "split_v": self.split_v}
        plans = prepare[call.op](call, call.params, call.input.shape)
        if any(n < 0 for plan in plans for n in plan.shape):
            raise Crashed("terminate called after throwing std::bad_alloc")
        return plans

    def slice(self, call: Call, p: Any, dims: Sequence[int]) -> list[Plan]:
        ensure(len(p.begin) == len(p.size) == len(dims), "begin and size must match the input's rank")
        begins = list(p.begin)
        if self.on("slice-int64-begin-as-int32") and call.index_dtype == "int64":
            begins = np.array(begins, np.int64).view(np.int32)[: len(dims)].tolist()
        axes = []
        for n, begin, size in zip(dims, begins, p.size, strict=True):
            ensure(0 <= begin <= (n - 1 if self.on("slice-begin-at-end-refused") else n), "invalid begin")
            if size == -1:
                size = n if self.on("slice-rest-ignores-begin") else n - begin
            else:
                ensure(0 <= size <= (n if self.on("slice-end-check-omits-begin") else n - begin), "invalid size")
            axes.append(Axis(n, begin, 1, size))
        return [Plan(axes, [a.size for a in axes])]

    def strided(self, call: Call, p: Any, dims: Sequence[int]) -> list[Plan]:
        entries = len(p.begin)
        ensure(len(p.end) == len(p.strides) == entries <= 31)
        ensure((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "more than one ellipsis")
        span = len(dims) - sum(not bit(p.ellipsis_mask | p.new_axis_mask, i) for i in range(entries))
        ensure(span >= 0, "too many indices")
        axes, axis = whole(dims), 0
        shape: list[int] = []
        for i in range(entries):
            if bit(p.ellipsis_mask, i):
                if self.on("ellipsis-counts-new-axes"):
                    span = max(0, span - sum(bit(p.new_axis_mask, j) for j in range(i + 1, entries)))
                shape += dims[axis : axis + span]
                axis += span
            elif bit(p.new_axis_mask, i):
                shape.append(1)
            else:
                ensure(p.strides[i] != 0, "stride must not be zero")
                if bit(p.shrink_axis_mask, i):
                    axes[axis] = self.shrink(p, i, dims[axis])
                else:
                    axes[axis] = self.interval(p, i, axis, dims[axis])
                    shape.append(axes[axis].size)
                axis += 1
        shape += dims[axis:]
        return [Plan(axes, [1] if not shape and self.on("scalar-becomes-vector") else shape)]

    def shrink(self, p: Any, i: int, n: int) -> Axis:
        ensure(p.strides[i] > 0 and -n <= p.begin[i] < n, "shrink index out of bounds")
        index = p.begin[i] % n
        if self.on("shrink-uses-end") and not bit(p.end_mask, i):
            end = p.end[i] + (p.begin[i] if p.offset else 0)
            ensure((end + n if end < 0 else end) > index)
        return Axis(n, index, 1, 1)

    def interval(self, p: Any, i: int, axis: int, n: int) -> Axis:
        begin, end, step = p.begin[i], p.end[i], p.strides[i]
        if p.offset and not self.on("offset-ignored"):
            end += begin
        low, high = (0, n) if step > 0 else (-1, n - 1)
        begin, end = (min(max(v + n if v < 0 else v, low), high) for v in (begin, end))
        if self.on("backward-end-clamped-to-zero"):
            end = max(end, 0)
        if bit(p.begin_mask, i):
            begin = low if step > 0 else high
        if bit(p.end_mask, axis if self.on("end-mask-by-axis") else i):
            end = high if step > 0 else low
        distance = end - begin if step > 0 else begin - end
        if step < 0 or not self.on("crossed-range-not-clamped"):
            distance = max(distance, 0)
        rounded = distance + abs(step) - 1
        if self.on("count-overflows-int32"):
            rounded = max(narrow(rounded, 32), min(rounded, 0))
        size = abs(rounded) // abs(step) * (-1 if rounded < 0 else 1)
        return Axis(n, begin, step if size > 1 else 1, size)

    def piece(self, dims: Sequence[int], axis: int, start: int, size: int, skip: bool) -> Plan:
        axes = whole(dims)
        axes[axis] = Axis(dims[axis], start, 1, size)
        return Plan(axes, [a.size for a in axes], skip)

    def split_axis(self, axis: int, rank: int) -> int:
        ensure(-rank <= axis < rank, "axis out of range")
        return axis % rank

    def split(self, call: Call, p: Any, dims: Sequence[int]) -> list[Plan]:
        ensure(call.index_dtype == "int32")
        early = self.on("split-runtime-axis-read-early") and not call.index_mode.startswith("const")
        axis, count = self.split_axis(0 if early else p.axis, len(dims)), p.num_splits
        if count == 0 and self.on("split-zero-count-divides"):
            raise Crashed("floating point exception")
        ensure(count > 0 and dims[axis] % count == 0, "not an even split")
        size, lanes = dims[axis] // count, list(range(count))
        if self.on("split-unzip-four-lane-order") and count == 4 and size == 1 and axis == len(dims) - 1:
            lanes = [0, 2, 1, 3]
        skip = count == 1 and self.on("split-single-output-skipped")
        return [self.piece(dims, axis, lane * size, size, skip) for lane in lanes]

    def split_v(self, call: Call, p: Any, dims: Sequence[int]) -> list[Plan]:
        axis, sizes = self.split_axis(p.axis, len(dims)), list(p.size_splits)
        ensure(len(sizes) > 0 and min(sizes) >= -1 and sizes.count(-1) <= 1, "invalid size_splits")
        inferred = sizes.index(-1) if -1 in sizes else -1
        left = dims[axis] - sum(size for size in sizes if size != -1)
        ensure(left >= 0, "size_splits must add up to the axis")
        if inferred >= (1 if self.on("splitv-first-inferred-missed") else 0):
            sizes[inferred] = left
        elif not self.on("splitv-short-sum-accepted"):
            ensure(sum(sizes) == dims[axis], "size_splits must add up to the axis")
        plans, start, stopped = [], 0, False
        for size in sizes:
            stopped |= size == 0 and self.on("splitv-empty-piece-breaks")
            plans.append(self.piece(dims, axis, start, size, stopped))
            start = narrow(start + size, 16) if self.on("splitv-offset-in-int16") else start + size
        return plans

    def fold(self, axes: list[Axis]) -> list[Axis]:
        """Folds whole inner axes into the one outside them, to make rows as long as they can be."""
        axes = list(axes) or whole([1])
        while len(axes) > 1:
            outer, inner = axes[-2:]
            n = inner.length
            if inner != Axis(n, 0, 1, n) or (outer.step != 1 and not self.on("fold-ignores-outer-step")):
                break
            axes[-2:] = [Axis(outer.length * n, outer.start * n, 1, outer.size * n)]
        return axes

    def evaluate(self, x: Array, dtype: str, plan: Plan) -> Array:
        total = prod(plan.shape)
        if dtype == "string":
            out = np.full(total, b"", object)
        else:
            out = np.full(total * x.itemsize, 0x0D if dtype == "int4" else UNWRITTEN, np.uint8).view(x.dtype)
        if total == 0 or plan.skip:
            return out
        if len(plan.axes) > 6 and self.on("six-dims-on-stack"):
            raise Crashed("stack smashing detected")
        axes = self.fold(plan.axes)
        at, step = offsets(axes), axes[-1].step
        if dtype == "string":
            out[:] = load(x.reshape(-1), at.ravel())
            if self.on("string-length-by-strlen"):
                out[:] = [text.partition(b"\0")[0] for text in out]
        elif dtype == "int4":
            if step == 1 and self.on("slice-int4-odd-start"):
                at = at - at[:, :1] % 2
            out[:] = load(x.reshape(-1), at.ravel())
        else:
            width = 4 if dtype == "complex64" and self.on("complex-sized-as-float") else x.itemsize
            rows = self.copy_rows(x.reshape(-1).view(np.uint8).reshape(-1, width), at, step)
            if total >= 16384 and len(rows) >= 4 and self.on("shards-round-down"):
                rows = rows[: len(rows) // 4 * 4]
            out.view(np.uint8)[: rows.size] = rows.ravel()
        return out

    def copy_rows(self, memory: Array, at: Array, step: int) -> Array:
        """Copies each row by blocks, by a reversing or an unzipping shuffle, or by the generic loop."""
        rows = load(memory, at).reshape(len(at), -1)
        row_bytes = rows.shape[1]
        if step == 1:
            if row_bytes >= 64 and self.on("wide-rows-lose-tail"):
                rows[:, row_bytes // 4 * 4 :] = UNWRITTEN
        elif step == -1:
            if memory.shape[1] == 2 and self.on("reverse-swaps-bytes"):
                rows.view(np.uint16)[:, : row_bytes // 16 * 8].byteswap(inplace=True)
        elif memory.shape[1] == 4 and (step > 1 if self.on("step-two-path-too-eager") else step == 2):
            rows = load(memory, at[:, :1] + 2 * np.arange(at.shape[1])).reshape(len(at), -1)
        return rows


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    runtime = Runtime(frozenset(bugs))

    def run(call: Call) -> list[Array]:
        return reference.run(call) if call.context else runtime.run(call)

    return run
