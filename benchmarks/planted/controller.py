"""Imitates a plain C99 inference runtime in an industrial controller: static tables, shapes padded to a fixed rank,
a Prepare step that returns error codes, and an Eval step that copies bytes within one arena, by memcpy if it can."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "width-table-int16": "The table of element widths gives int16 the one byte of the row above it.",
    "index-pointer-cast": "An int64 index tensor is read through an int32_t pointer.",
    "plan-kept": "Eval prepares again only if no plan exists, so run-time indices are read once.",
    "zero-bytes-is-null": "The allocator returns NULL for zero bytes, which its caller reports as a full arena.",
    "pitch-uint16": "The table of element pitches is an array of uint16_t.",
    "memcpy-tail-mask": "The word-wise memcpy counts its tail bytes with n & 1 instead of n & 3.",
    "memcpy-source-alignment": "memcpy tests only the destination's alignment, and word loads drop low address bits.",
    "block-offset-elements": "The single-block path adds its offset in elements to a byte pointer.",
    "merge-ignores-step": "An axis counts as whole, and joins the run, when its count is its length, at any step.",
    "element-case-missing": "The element loop's switch has no case for eight bytes, and its default moves four.",
    "unroll-remainder": "The remainder loop after the four-way unrolled element loop starts one element late.",
    "slice-rest-ignores-begin": "A size of -1 becomes the whole length, not the length less begin.",
    "slice-begin-padded-behind": "begin is padded to the fixed rank at the back, and the shape at the front.",
    "slice-size-checked-alone": "The bounds check compares size with the length, without begin.",
    "slice-begin-at-length": "The check on begin uses >= where begin may equal the length.",
    "slice-old-rank-limit": "SLICE still checks the rank against the 5 that MAX_DIMS once was.",
    "end-mask-forward-only": "end_mask sets the stop to the length whatever the sign of the stride.",
    "begin-mask-by-axis": "begin_mask is tested with the input axis instead of the entry's position.",
    "wrap-loop": "A negative index has the length added in a while loop instead of once.",
    "reverse-floor-zero": "With a negative stride, indices are clamped from 0 instead of from -1.",
    "ceil-div-wraps": "The count is (distance + stride - 1) / stride in int32_t.",
    "backwards-distance-abs": "The distance is abs(end - begin), so a backwards range is not empty.",
    "shrink-not-wrapped": "A shrunk axis does not add the length to a negative begin.",
    "ellipsis-counts-new-axes": "The span of the ellipsis counts new axes as entries that take an axis.",
    "reverse-ceiling-length": "With a negative stride, indices are clamped to the length, not to one less.",
    "zero-stride-unchecked": "The status of the stride check is dropped, so a zero stride reaches the division.",
    "axis-wrapped-by-max-dims": "A negative split axis has MAX_DIMS added instead of the rank, and is padded again.",
    "axis-lower-bound": "The split axis is checked with <= -rank instead of < -rank.",
    "split-remainder-unchecked": "SPLIT does not check that the count divides the length.",
    "piece-start-by-product": "A piece starts at its index times its size, which holds only for SPLIT.",
    "inferred-slot-positive": "The position of the -1 size is tested with > 0 instead of >= 0.",
    "inferred-sum-includes-marker": "The -1 is added into the sum of the known sizes.",
}

MAX_DIMS = 10
MAX_ENTRIES = 31
MARGIN = 1024  # bytes of other tensors on each side of the input
WIDTHS = {
    **{"bool": 1, "uint8": 1, "int8": 1, "int16": 2, "uint16": 2, "float16": 2},
    **{"int32": 4, "uint32": 4, "float32": 4, "int64": 8, "uint64": 8, "float64": 8},
}
E_COUNT, E_RANGE, E_STRIDE, E_MASK, E_AXIS, E_SIZES, E_TYPE, E_ARENA = range(-1, -9, -1)
MESSAGES = ("wrong count", "out of range", "bad stride", "bad mask", "bad axis", "bad sizes", "bad type", "arena full")


@dataclass
class Plan:
    """One output: its shape, and a start, count and step for each of the MAX_DIMS padded axes."""

    shape: list[int]
    start: list[int]
    count: list[int]
    step: list[int]


def require(condition: bool, status: int) -> None:
    if not condition:
        raise Refused(f"status {status}: {MESSAGES[-status - 1]}")


def int32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def pad(values: Sequence[int], fill: int) -> list[int]:
    return [fill] * (MAX_DIMS - len(values)) + list(values)


def pointer(memory: Array, at: int, loops: list[tuple[int, int]], unit: int = 1) -> Array:
    """The `unit`-byte cells that nested loops of (count, byte step) visit."""
    reach = [(count - 1) * step for count, step in loops]
    if at + sum(r for r in reach if r < 0) < 0 or at + sum(r for r in reach if r > 0) + unit > memory.size:
        raise Crashed("MemManage_Handler")
    steps = [step if count > 1 else 0 for count, step in loops]
    return np.ndarray([count for count, _ in loops], f"u{unit}", memory.data, at, steps)


class Runtime:
    def __init__(self, bugs: frozenset[str], call: Call) -> None:
        self.bugs, self.call = bugs, call
        self.shape: list[int] = list(call.input.shape)
        self.rank, self.dims = len(self.shape), pad(self.shape, 1)
        self.width = 1 if call.dtype == "int16" and "width-table-int16" in bugs else WIDTHS[call.dtype]

    def read_indices(self, values: Sequence[int]) -> list[int]:
        if self.call.index_dtype == "int64" and "index-pointer-cast" in self.bugs:
            return [int(v) for v in np.array(values, np.int64).view(np.int32)[: len(values)]]
        return list(values)

    def prepare_slice(self, call: Call) -> list[Plan]:
        begin, size = self.read_indices(call.params.begin), self.read_indices(call.params.size)
        require(len(begin) == len(size) == self.rank, E_COUNT)
        require(self.rank <= (5 if "slice-old-rank-limit" in self.bugs else MAX_DIMS), E_COUNT)
        count = []
        for n, b, s in zip(self.shape, begin, size, strict=True):
            require(b >= 0 and (b < n if "slice-begin-at-length" in self.bugs else b <= n), E_RANGE)
            if s == -1:
                count.append(n if "slice-rest-ignores-begin" in self.bugs else n - b)
                continue
            require(0 <= s <= (n if "slice-size-checked-alone" in self.bugs else n - b), E_RANGE)
            count.append(s)
        start = begin + [0] * (MAX_DIMS - self.rank) if "slice-begin-padded-behind" in self.bugs else pad(begin, 0)
        return [Plan(count, start, pad(count, 1), pad([], 1))]

    def clamp_index(self, index: int, n: int, stride: int) -> int:
        if index < 0:
            index = index % n if n and "wrap-loop" in self.bugs else index + n
        if stride > 0:
            return min(max(index, 0), n)
        ceiling = n if "reverse-ceiling-length" in self.bugs else n - 1
        return min(max(index, 0 if "reverse-floor-zero" in self.bugs else -1), ceiling)

    def count_steps(self, first: int, stop: int, stride: int) -> int:
        distance = stop - first if stride > 0 else first - stop
        if "backwards-distance-abs" in self.bugs:
            distance = abs(distance)
        if stride == 0:
            raise Crashed("UsageFault_Handler: DIVBYZERO")
        if distance <= 0:
            return 0
        if "ceil-div-wraps" in self.bugs:
            return int(int32(distance + abs(stride) - 1) / abs(stride))
        return (distance - 1) // abs(stride) + 1

    def prepare_strided_slice(self, call: Call) -> list[Plan]:
        p = call.params
        begin, end, strides = (self.read_indices(v) for v in (p.begin, p.end, p.strides))
        entries = len(begin)
        require(entries == len(end) == len(strides) and entries <= MAX_ENTRIES, E_COUNT)
        live = (1 << entries) - 1
        ellipsis = p.ellipsis_mask & live
        require(ellipsis & (ellipsis - 1) == 0, E_MASK)
        new_axes = p.new_axis_mask & live & ~ellipsis
        span = self.rank - (live & ~ellipsis & ~new_axes).bit_count()
        require(span >= 0, E_COUNT)
        if "ellipsis-counts-new-axes" in self.bugs:
            span = max(span - new_axes.bit_count(), 0)
        plan = Plan([], pad([], 0), list(self.dims), pad([], 1))
        d = base = MAX_DIMS - self.rank
        for i, stride in enumerate(strides):
            if ellipsis >> i & 1:
                plan.shape += self.dims[d : d + span]
                d += span
                continue
            if new_axes >> i & 1:
                plan.shape.append(1)
                continue
            n = self.dims[d]
            require(stride != 0 or "zero-stride-unchecked" in self.bugs, E_STRIDE)
            if p.shrink_axis_mask >> i & 1:
                require(stride >= 0 and -n <= begin[i] < n, E_RANGE)
                plan.start[d] = begin[i] if "shrink-not-wrapped" in self.bugs else begin[i] % n
                plan.count[d] = 1
            else:
                first = self.clamp_index(begin[i], n, stride)
                stop = self.clamp_index(end[i] + begin[i] if p.offset else end[i], n, stride)
                if p.begin_mask >> (d - base if "begin-mask-by-axis" in self.bugs else i) & 1:
                    first = 0 if stride > 0 else n - 1
                if p.end_mask >> i & 1:
                    stop = n if stride > 0 or "end-mask-forward-only" in self.bugs else -1
                plan.start[d], plan.count[d], plan.step[d] = first, self.count_steps(first, stop, stride), stride
                plan.shape.append(plan.count[d])
            d += 1
        plan.shape += self.dims[d:]
        return [plan]

    def padded_axis(self, axis: int) -> tuple[int, int]:
        """The axis's place among the padded ones, and its length. A zero word follows the table of lengths."""
        require(-self.rank + ("axis-lower-bound" in self.bugs) <= axis < self.rank, E_AXIS)
        if axis < 0:
            axis += MAX_DIMS if "axis-wrapped-by-max-dims" in self.bugs else self.rank
        d = axis + MAX_DIMS - self.rank
        return d, self.dims[d] if d < MAX_DIMS else 0

    def plan_pieces(self, d: int, sizes: list[int]) -> list[Plan]:
        starts, plans = [0], []
        for size in sizes:
            starts.append(starts[-1] + size)
        for i, size in enumerate(sizes):
            start, count = pad([], 0), list(self.dims)
            if d < MAX_DIMS:
                start[d], count[d] = i * size if "piece-start-by-product" in self.bugs else starts[i], size
            plans.append(Plan(count[MAX_DIMS - self.rank :], start, count, pad([], 1)))
        return plans

    def prepare_split(self, call: Call) -> list[Plan]:
        require(call.index_dtype == "int32", E_TYPE)
        d, n = self.padded_axis(call.params.axis)
        pieces = call.params.num_splits
        require(pieces >= 1, E_COUNT)
        require(n % pieces == 0 or "split-remainder-unchecked" in self.bugs, E_SIZES)
        return self.plan_pieces(d, [n // pieces] * pieces)

    def prepare_split_v(self, call: Call) -> list[Plan]:
        d, n = self.padded_axis(call.params.axis)
        sizes = self.read_indices(call.params.size_splits)
        require(len(sizes) >= 1, E_COUNT)
        slot, known = -1, 0
        for i, size in enumerate(sizes):
            require(size >= 0 or (size == -1 and slot < 0), E_SIZES)
            if size == -1:
                slot = i
            if size != -1 or "inferred-sum-includes-marker" in self.bugs:
                known += size
        if slot > 0 if "inferred-slot-positive" in self.bugs else slot >= 0:
            require(known <= n, E_SIZES)
            sizes[slot] = n - known
        else:
            require(known == n, E_SIZES)
        return self.plan_pieces(d, sizes)

    def allocate(self, shape: list[int]) -> Array:
        size = prod(shape) * self.call.input.itemsize
        require(min(shape, default=0) >= 0, E_RANGE)
        if size > 4 * self.call.input.nbytes + (1 << 20) or max(shape, default=0) >= 1 << 31:
            raise Crashed("arena_alloc: overrun")
        require(size > 0 or "zero-bytes-is-null" not in self.bugs, E_ARENA)
        return np.full(size, 0xCD, np.uint8)

    def copy_runs(self, out: Array, arena: Array, at: int, loops: list[tuple[int, int]], run: int) -> None:
        """One memcpy of `run` bytes for each turn of the loops: by words, then by bytes, if both ends are aligned."""
        rows = prod(count for count, _ in loops)
        target = out[: rows * run].reshape(rows, run)
        target[:] = pointer(arena, at, [*loops, (run, 1)]).reshape(rows, run)
        if run < 4 or not self.bugs & {"memcpy-tail-mask", "memcpy-source-alignment"}:
            return
        sources = np.array([at])
        for count, step in loops:
            sources = (sources[:, None] + np.arange(count) * (step if count > 1 else 0)).ravel()
        by_words, words = np.arange(rows) * run % 4 == 0, run & ~3
        if "memcpy-source-alignment" in self.bugs:
            windows = pointer(arena, 0, [(arena.size - words + 1, 1), (words, 1)])
            target[by_words, :words] = windows[sources[by_words] & ~3]
        else:
            by_words &= sources % 4 == 0
        if "memcpy-tail-mask" in self.bugs:
            target[by_words, words + (run & 1) :] = 0xCD

    def copy_elements(self, out: Array, arena: Array, at: int, loops: list[tuple[int, int]]) -> None:
        inner = loops[-1][0]
        values = pointer(arena, at, loops, self.width).reshape(-1, inner)
        if self.width == 8 and "element-case-missing" in self.bugs:
            values = values & 0xFFFFFFFF | 0xCDCDCDCD00000000
        target = out[: values.nbytes].view(values.dtype).reshape(-1, inner)
        unrolled = inner & ~3
        target[:, :unrolled] = values[:, :unrolled]
        rest = unrolled + ("unroll-remainder" in self.bugs)
        target[:, rest:] = values[:, rest:]

    def evaluate(self, plan: Plan, arena: Array) -> Array:
        out = self.allocate(plan.shape)
        if out.size:
            pitch = [prod(self.dims[d + 1 :]) for d in range(MAX_DIMS)]
            if "pitch-uint16" in self.bugs:
                pitch = [p & 0xFFFF for p in pitch]
            first = sum(s * p for s, p in zip(plan.start, pitch, strict=True))
            loops = [(c, s * p * self.width) for c, s, p in zip(plan.count, plan.step, pitch, strict=True)]
            d, run = MAX_DIMS - 1, 1
            while d >= 0 and plan.count[d] == self.dims[d] and (plan.step[d] == 1 or "merge-ignores-step" in self.bugs):
                run, d = run * self.dims[d], d - 1
            if d >= 0 and plan.step[d] == 1:
                run, d = run * plan.count[d], d - 1
            if d == MAX_DIMS - 1:
                self.copy_elements(out, arena, MARGIN + first * self.width, loops)
            elif prod(plan.count[: d + 1]) == 1:
                offset = first if "block-offset-elements" in self.bugs else first * self.width
                self.copy_runs(out, arena, MARGIN + offset, [], run * self.width)
            else:
                self.copy_runs(out, arena, MARGIN + first * self.width, loops[: d + 1], run * self.width)
        return out.view(self.call.input.dtype).reshape(plan.shape)

    def invoke(self) -> list[Array]:
        prepare = PREPARE[self.call.op]
        earlier = decoy(self.call) if "plan-kept" in self.bugs else None
        plans = prepare(self, earlier or self.call)
        margin = (np.arange(MARGIN) * 37 + 11).astype(np.uint8)
        arena = np.concatenate([margin, self.call.input.ravel().view(np.uint8), margin])
        return [self.evaluate(plan, arena) for plan in plans]


PREPARE: dict[str, Callable[[Runtime, Call], list[Plan]]] = {
    "slice": Runtime.prepare_slice,
    "strided_slice": Runtime.prepare_strided_slice,
    "split": Runtime.prepare_split,
    "split_v": Runtime.prepare_split_v,
}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in WIDTHS or call.input.ndim > MAX_DIMS:
            return reference.run(call)
        return Runtime(frozenset(bugs), call).invoke()

    return run
