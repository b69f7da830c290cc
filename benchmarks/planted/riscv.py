"""Imitates a C kernel library for RISC-V with the vector extension: prepare plans loop nests and sizes the outputs,
and eval runs them in one arena, through strip-mined unit-stride, strided, gather and segment micro-kernels."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-read-as-words": "The index reader walks an int64 operand with an int32_t pointer.",
    "complex-width-of-part": "The element width table gives complex64 the width of one float.",
    "empty-test-on-input": "The early return before the do-while loops tests the input's count, not the output's.",
    "fuse-by-magnitude": "Loop fusion compares the magnitudes of the steps, and so joins loops of opposite direction.",
    "odometer-short-rewind": "On a carry the odometer rewinds by count - 1 steps, after it has taken count of them.",
    "row-step-int16": "The parameter block of the 2-D micro-kernels holds the byte step between rows in an int16_t.",
    "copy-bump-by-vlmax": "The unit-stride loop bumps its source by VLMAX, although vsetvl may grant fewer lanes.",
    "unrolled-rows-remainder": "The row copy is unrolled by four, and its remainder loop tests rows & 1, not rows & 3.",
    "vlse64-stride-shift": "The e64 strided load, copied from the e32 one, still shifts its stride left by 2.",
    "vlse-bump-without-stride": "The strided loop bumps its source by vl elements instead of vl strides.",
    "reverse-from-vlmax": "The vrgather indices of the reversal are built once, from VLMAX instead of each strip's vl.",
    "vlseg-stride-magnitude": "The test for the small-stride segment load takes the absolute value of the stride.",
    "vlsseg3-field-repeated": "The three-field short-row kernel puts field 1 into the stored tuple twice.",
    "widen-unaligned-steps": "Short rows move as one wide element if the base is aligned, whatever the row steps are.",
    "scalar-loop-unit-step": "The scalar loop for tiny blocks advances with src++ instead of src += step.",
    "avl-uint16": "The unit-stride micro-kernel takes its element count as a uint16_t.",
    "deinterleave-any-axis": "The deinterleave is chosen without a test that the split axis is the innermost.",
    "slice-rest-ignores-begin": "SLICE resolves a size of -1 to the whole axis length.",
    "slice-zero-size-is-rest": "SLICE takes the rest of the axis when size <= 0 instead of size < 0.",
    "slice-begin-at-length": "SLICE requires begin < length, and refuses an empty window at the end of an axis.",
    "count-rounding-overflow": "A range is counted as (distance + stride - 1) / stride in int32_t.",
    "reverse-clamp-floor": "With a negative stride, indices are clamped from below to 0 instead of -1.",
    "begin-mask-forward-only": "begin_mask starts a range at 0, whatever the sign of the stride.",
    "end-mask-by-axis": "end_mask is tested at the bit of the input axis instead of the entry.",
    "shrink-negative-unwrapped": "A shrunk axis checks the wrapped index but adds the raw one to the base.",
    "ellipsis-counts-new-axes": "The span of the ellipsis is computed as if new-axis entries took input axes.",
    "shrink-all-rank-one": "The output rank is raised to at least 1, so shrinking every axis gives shape [1].",
    "dynamic-axis-unwrapped": "Prepare adds the rank to a negative axis, but eval does not to a run-time one.",
    "split-outer-skips-batch": "The product of the axes before the split axis starts at axis 1.",
    "split-base-from-index": "A piece starts at its index times its own size, which holds only for equal pieces.",
    "splitv-inferred-first": "SPLIT_V tests inferred > 0, and so overlooks a -1 in the first place.",
    "splitv-short-sum": "SPLIT_V refuses only sizes that add up to more than the axis length.",
}

VLENB, ALIGN, MARGIN, HEADROOM = 16, 16, 4096, 1 << 22
WIDTHS = {"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "float16": 2, "bfloat16": 2, "int32": 4}
WIDTHS |= {"uint32": 4, "float32": 4, "int64": 8, "uint64": 8, "float64": 8, "complex64": 8}


class Plan(NamedTuple):
    """One output: its shape, its first input element, and a (count, step in elements) for each loop."""

    shape: list[int]
    base: int
    loops: list[tuple[int, int]]


def ensure(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def strips(n: int, vlmax: int) -> Array:
    """The vl of each trip. As the specification allows, this core shares the last two trips evenly."""
    full, rest = divmod(n, vlmax)
    vl = np.full(full + bool(rest), min(n, vlmax))
    if full and rest:
        vl[-2:] = (vlmax + rest + 1) // 2, (vlmax + rest) // 2
    return vl


def lanes(vl: Array, starts: Array, step: int) -> Array:
    """The byte offset of every lane of every trip, given where each trip starts."""
    offsets: Array = np.repeat(starts - (vl.cumsum() - vl) * step, vl) + np.arange(vl.sum()) * step
    return offsets


class Node:
    """One operator, its op data and its arena: a margin, the input, the outputs, and another margin."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.bugs, self.p, self.dims = call, bugs, call.params, list(call.input.shape)
        self.pitch = [prod(self.dims[axis + 1 :]) for axis in range(len(self.dims))]
        self.sew = 4 if call.dtype == "complex64" and "complex-width-of-part" in bugs else WIDTHS[call.dtype]
        self.axis = 0

    def indices(self, values: tuple[int, ...]) -> list[int]:
        if self.call.index_dtype == "int64" and "int64-read-as-words" in self.bugs:
            return [int(word) for word in np.array(values, "<i8").view("<i4")[: len(values)]]
        return list(values)

    def plan_slice(self) -> list[Plan]:
        begin, size = self.indices(self.p.begin), self.indices(self.p.size)
        ensure(len(begin) == len(size) == len(self.dims), "begin and size need one entry per axis")
        for axis, (b, s, n) in enumerate(zip(begin, size, self.dims, strict=True)):
            ensure(0 <= b <= n - ("slice-begin-at-length" in self.bugs) and s >= -1, "begin or size is out of range")
            ensure(s <= n - b, "slice is too long")
            if s <= 0 if "slice-zero-size-is-rest" in self.bugs else s < 0:
                size[axis] = n if "slice-rest-ignores-begin" in self.bugs else n - b
        base = sum(b * pitch for b, pitch in zip(begin, self.pitch, strict=True))
        return [Plan(size, base, list(zip(size, self.pitch, strict=True)))]

    def resolve_range(self, entry: int, axis: int, begin: int, end: int, stride: int) -> tuple[int, int]:
        n = self.dims[axis]
        low, high = (0, n) if stride > 0 else (-1, n - 1)
        floor = 0 if "reverse-clamp-floor" in self.bugs else low
        first = min(max(begin + n if begin < 0 else begin, floor), high)
        if self.p.offset:
            end += begin
        last = min(max(end + n if end < 0 else end, floor), high)
        if self.p.begin_mask >> entry & 1:
            first = 0 if stride > 0 or "begin-mask-forward-only" in self.bugs else high
        if self.p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else entry) & 1:
            last = high if stride > 0 else low
        distance = last - first if stride > 0 else first - last
        if distance > 0 and "count-rounding-overflow" in self.bugs:
            return first, int(signed(distance + abs(stride) - 1, 32) / abs(stride))
        return first, max(0, (distance - 1) // abs(stride) + 1)

    def plan_strided_slice(self) -> list[Plan]:
        begin, end, strides = self.indices(self.p.begin), self.indices(self.p.end), self.indices(self.p.strides)
        ensure(len(begin) == len(end) == len(strides) < 32, "begin, end and strides need the same length, below 32")
        ensure((self.p.ellipsis_mask & 0xFFFFFFFF).bit_count() < 2, "more than one ellipsis")
        used = (1 << len(begin)) - 1
        ellipsis = self.p.ellipsis_mask & used
        new = self.p.new_axis_mask & used & ~ellipsis
        span = len(self.dims) - (used & ~ellipsis & ~new).bit_count()
        ensure(span >= 0, "more entries than axes")
        if "ellipsis-counts-new-axes" in self.bugs:
            span = max(0, span - new.bit_count())
        shape: list[int] = []
        axis, base, loops = 0, 0, []
        for entry, (b, e, stride) in enumerate(zip(begin, end, strides, strict=True)):
            if ellipsis >> entry & 1:
                shape += self.dims[axis : axis + span]
                loops += [(self.dims[a], self.pitch[a]) for a in range(axis, axis + span)]
                axis += span
                continue
            if new >> entry & 1:
                shape.append(1)
                continue
            ensure(stride != 0, "stride is 0")
            if self.p.shrink_axis_mask >> entry & 1:
                first = b + self.dims[axis] if b < 0 else b
                ensure(stride > 0 and 0 <= first < self.dims[axis], "bad index or stride on a shrunk axis")
                base += (b if "shrink-negative-unwrapped" in self.bugs else first) * self.pitch[axis]
            else:
                first, count = self.resolve_range(entry, axis, b, e, stride)
                base += first * self.pitch[axis]
                shape.append(count)
                loops.append((count, stride * self.pitch[axis]))
            axis += 1
        loops += zip(self.dims[axis:], self.pitch[axis:], strict=True)
        shape += self.dims[axis:]
        return [Plan([1] if not shape and "shrink-all-rank-one" in self.bugs else shape, base, loops)]

    def split_sizes(self, length: int) -> list[int]:
        if self.call.op == "split":
            count: int = self.p.num_splits
            ensure(self.call.index_dtype == "int32" and count > 0, "need an int32 axis and at least one output")
            ensure(length % count == 0, "uneven split")
            return [length // count] * count
        sizes = self.indices(self.p.size_splits)
        ensure(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) < 2, "bad size_splits")
        inferred, total = sizes.index(-1) if -1 in sizes else -1, sum(size for size in sizes if size > 0)
        ensure(total <= length, "sizes exceed the axis")
        if inferred > 0 if "splitv-inferred-first" in self.bugs else inferred >= 0:
            sizes[inferred] = length - total
        elif "splitv-short-sum" not in self.bugs:
            ensure(total == length, "sizes do not cover the axis")
        return sizes

    def plan_split(self, dynamic: bool) -> list[Plan]:
        axis, rank = self.p.axis, len(self.dims)
        if axis < 0 and not (dynamic and "dynamic-axis-unwrapped" in self.bugs):
            axis += rank
        ensure(0 <= axis < rank, "axis is out of range")
        self.axis, before, after, inner = axis, self.dims[:axis], self.dims[axis + 1 :], self.pitch[axis]
        outer = prod(before[1:] if "split-outer-skips-batch" in self.bugs else before)
        base, rows = 0, (outer, self.dims[axis] * inner)
        plans: list[Plan] = []
        for size in self.split_sizes(self.dims[axis]):
            start = len(plans) * size * inner if "split-base-from-index" in self.bugs else base
            plans.append(Plan([*before, size, *after], start, [rows, (size * inner, 1)]))
            base += size * inner
        return plans

    def resize(self, dynamic: bool) -> None:
        planners = {"slice": self.plan_slice, "strided_slice": self.plan_strided_slice}
        self.plans = planners[self.call.op]() if self.call.op in planners else self.plan_split(dynamic)
        x, self.at = self.call.input, []
        self.top = MARGIN + x.nbytes + -x.nbytes % ALIGN
        for plan in self.plans:
            ensure(min(plan.shape, default=0) >= 0, "negative output dimension")
            self.at.append(self.top)
            self.top += -(-prod(plan.shape) * x.itemsize // ALIGN) * ALIGN
        ensure(self.top <= 3 * x.nbytes + HEADROOM, "the arena is too small")
        self.arena = np.full(self.top + MARGIN, 0xA5, np.uint8)
        self.arena[MARGIN : MARGIN + x.nbytes] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)

    def prepare(self) -> None:
        if self.call.index_mode == "constant":
            self.resize(dynamic=False)

    def load(self, addresses: Array, eew: int) -> Array:
        if addresses.size and (addresses.min() < 0 or addresses.max() + eew > self.arena.size):
            raise Crashed("load access fault")
        if eew > 1 and np.bitwise_or.reduce(addresses, axis=None) % eew:
            raise Crashed("load address misaligned")
        values: Array = self.arena.view(f"<u{eew}")[addresses // eew]
        return values

    def store(self, dst: int, values: Array) -> None:
        if dst + values.nbytes > self.top:
            raise Crashed("store access fault")
        self.arena[dst : dst + values.nbytes] = np.ascontiguousarray(values).reshape(-1).view(np.uint8)

    def scalar_rows(self, rows: Array, n: int, step: int) -> Array:
        step = 1 if "scalar-loop-unit-step" in self.bugs else step
        return self.load(rows + np.arange(n) * step * self.sew, self.sew)

    def short_rows(self, rows: Array, n: int, base: int, steps: list[int]) -> Array:
        """Vectorised across rows: one wide element a row with vlse, or n fields with vlsseg."""
        wide = n * self.sew
        aligned = all(step % wide == 0 for step in steps) or "widen-unaligned-steps" in self.bugs
        if wide in (2, 4, 8) and base % wide == 0 and aligned:
            return self.load(rows, wide)
        fields = [0, 1, 1] if n == 3 and "vlsseg3-field-repeated" in self.bugs else list(range(n))
        return self.load(rows + np.array(fields) * self.sew, self.sew)

    def unit_rows(self, rows: Array, n: int) -> Array:
        vlmax = 8 * VLENB // self.sew
        vl = strips(n & 0xFFFF if "avl-uint16" in self.bugs else n, vlmax)
        starts = np.arange(vl.size) * vlmax if "copy-bump-by-vlmax" in self.bugs else vl.cumsum() - vl
        values = self.load(rows + lanes(vl, starts * self.sew, self.sew), self.sew)
        if "unrolled-rows-remainder" in self.bugs and (count := rows.shape[1]) & 2:
            values[:, count - 2 :].view(np.uint8)[...] = 0xA5  # left as the arena was
        return values

    def reversed_rows(self, rows: Array, n: int) -> Array:
        vlmax = 2 * VLENB // self.sew
        vl = strips(n, vlmax)
        top = np.full_like(vl, vlmax) if "reverse-from-vlmax" in self.bugs else vl
        values = self.load(rows + lanes(vl, (top - vl.cumsum()) * self.sew, -self.sew), self.sew)
        values[..., lanes(vl, top - vl, -1) > 0] = np.iinfo(values.dtype).max  # agnostic tail lanes hold all ones
        return values

    def strided_rows(self, rows: Array, n: int, step: int) -> Array:
        fields = abs(step) if "vlseg-stride-magnitude" in self.bugs else step
        if 2 <= fields <= 4:  # vlseg, keeping field 0
            return self.load(rows + np.arange(n) * fields * self.sew, self.sew)
        vl = strips(n, 4 * VLENB // self.sew)
        stride = step * (4 if self.sew == 8 and "vlse64-stride-shift" in self.bugs else self.sew)
        bump = self.sew if "vlse-bump-without-stride" in self.bugs else stride
        return self.load(rows + lanes(vl, (vl.cumsum() - vl) * bump, stride), self.sew)

    def fuse(self, loops: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Drops loops of one trip and joins neighbours that are contiguous. At least two loops come back."""
        fused: list[tuple[int, int]] = []
        for n, step in (loop for loop in loops if loop[0] != 1):
            outer, run = fused[-1][1] if fused else 0, n * step
            if fused and (abs(outer) == abs(run) if "fuse-by-magnitude" in self.bugs else outer == run):
                fused[-1] = fused[-1][0] * n, step
            else:
                fused.append((n, step))
        return [(1, 0)] * (2 - len(fused)) + fused

    def copy(self, plan: Plan, dst: int) -> None:
        if 0 in (self.dims if "empty-test-on-input" in self.bugs else plan.shape):
            return
        *outer, (height, row_step), (n, step) = self.fuse(plan.loops)
        if not n or not height:
            return
        base, row_step = MARGIN + plan.base * self.sew, row_step * self.sew
        if "row-step-int16" in self.bugs:
            row_step = signed(row_step, 16)
        planes, drift = np.zeros(1, np.int64), 0
        for count, pitch in reversed(outer):  # the odometer: a do-while around the 2-D micro-kernel
            planes = (np.arange(max(count, 1))[:, None] * (pitch * self.sew + drift) + planes).ravel()
            drift = drift * count + (pitch * self.sew if "odometer-short-rewind" in self.bugs else 0)
        rows = base + planes[:, None, None] + np.arange(height)[:, None] * row_step
        if height * n <= 4:
            values = self.scalar_rows(rows, n, step)
        elif step == 1 and n <= 4:
            values = self.short_rows(rows, n, base, [row_step, *(pitch * self.sew for _, pitch in outer)])
        elif abs(step) == 1:
            values = self.unit_rows(rows, n) if step > 0 else self.reversed_rows(rows, n)
        else:
            values = self.strided_rows(rows, n, step)
        self.store(dst, values)

    def deinterleave(self) -> bool:
        """Splits an innermost axis into its 2 to 8 channels with one segment load, if that is what is asked."""
        nf, n = len(self.plans), prod(self.plans[0].shape)
        if not (2 <= nf <= 8 and n > 1 and all(plan.shape[self.axis] == 1 for plan in self.plans)):
            return False
        if self.pitch[self.axis] != 1 and "deinterleave-any-axis" not in self.bugs:
            return False
        for field, dst in enumerate(self.at):
            self.store(dst, self.load(MARGIN + (np.arange(n) * nf + field) * self.sew, self.sew))
        return True

    def eval(self) -> list[Array]:
        if self.call.index_mode != "constant":
            self.resize(dynamic=True)
        outputs, dtype = list(zip(self.plans, self.at, strict=True)), self.call.input.dtype
        if not self.deinterleave():
            for plan, dst in outputs:
                self.copy(plan, dst)
        return [np.ndarray(plan.shape, dtype, self.arena.data, dst).copy() for plan, dst in outputs]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in WIDTHS:
            return reference.run(call)
        node = Node(call, frozenset(bugs))
        node.prepare()
        return node.eval()

    return run
