"""Imitates a DirectX compute back end for a game console: the CPU turns each output into a strided view, passes it in
root constants, and dispatches thread groups that load and store the DWORDs of raw byte buffers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "srv-elements-round-down": "The input's raw view has bytes / 4 elements, so a last partial DWORD reads as zero.",
    "empty-output-created": "The early return for an empty output is missing, and a buffer of width 0 is requested.",
    "descriptor-ring-overrun": "The list is not flushed when the ring of UAV descriptors wraps, so slots are reused.",
    "groups-round-down": "The number of thread groups is max(1, threads / 64).",
    "chunk-base-in-groups": "Each further dispatch of a long job gets its first group, not its first thread, as base.",
    "root-constants-one-vector": "Only the first uint4 of the steps is set, so the steps of further axes stay zero.",
    "step-in-mad24": "The shader multiplies by a step with the unsigned 24-bit multiply, which drops a negative sign.",
    "reciprocal-too-short": "The reciprocal that replaces the shader's division is made with a shift of 16, not 32.",
    "merge-ignores-direction": "Neighbouring axes are merged when the magnitudes of their steps fit.",
    "merge-keeps-outer-step": "A merged axis keeps the step of its outer half.",
    "region-offset-in-elements": "CopyBufferRegion gets its source offset in elements instead of bytes.",
    "wide-base-not-doubled": "When 64-bit elements become pairs of DWORDs, the steps are doubled but not the base.",
    "dword-path-base-unchecked": "Narrow rows are moved as DWORDs without a test that the first is aligned.",
    "load4-row-unchecked": "Load4 is chosen when the whole output, not each row, is a multiple of four DWORDs.",
    "load4-swizzle": "The Load4 shader stores .xyzz.",
    "float-permutation-flushes": "The float32 permutation passes values through asfloat, which flushes subnormals.",
    "byte-lane-sign-extends": "The int8 permutation extracts with a signed shift and ORs the result in unmasked.",
    "half-select-by-index": "The 16-bit shader picks the half of a loaded DWORD by the output lane, not the address.",
    "packed-threads-round-down": "The packing shader gets count / lanes threads, so a last partial DWORD is unwritten.",
    "int64-low-dword": "int64 indices are narrowed to their low DWORD before they are validated.",
    "slice-end-unchecked": "SLICE compares size with the axis length and leaves begin out of the comparison.",
    "slice-negative-begin": "SLICE's check of begin has no lower bound.",
    "slice-rest-is-length": "A size of -1 becomes the whole axis length, without begin taken off.",
    "masks-by-axis": "begin_mask and end_mask are tested at the input axis instead of the entry.",
    "short-index-right-aligned": "The implied ellipsis is put before the entries, as shapes are padded, not after.",
    "shrink-as-range": "A shrunk axis goes through the range code with end = begin + 1, which is 0 for index -1.",
    "wrap-by-modulo": "A negative bound is wrapped by a modulo, so one below -length is not clamped.",
    "reverse-begin-at-length": "Bounds are clamped from above at the length for negative strides too.",
    "reverse-count-truncates": "The length of a reversed range is distance / step, without rounding up.",
    "axis-wrapped-unchecked": "The split axis is reduced modulo the rank before its range is checked.",
    "piece-base-by-own-size": "A piece starts at its index times its own size, which holds only for equal pieces.",
    "inferred-zero-refused": "SPLIT_V requires that something is left for the size of -1.",
}

GROUP, MAX_GROUPS = 64, 1024  # threads in a group, and groups in a dispatch, so that graphics work can cut in
RING = 128  # shader-visible UAV descriptors
HEAP_SLACK, MAX_OUTPUTS = 1 << 20, 100_000
STALE = 0xCDCDCDCD  # what the debug allocator leaves in a new buffer
UNHANDLED = ("string", "int4", "float8", "complex")
Bugs = frozenset[str]
Axes = list[tuple[int, int]]  # (count, step), outermost first


@dataclass
class View:
    """An output, as a walk over the input's elements."""

    shape: Sequence[int]
    base: int
    axes: Axes


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(f"E_INVALIDARG: {message}")


def whole(shape: Sequence[int]) -> Axes:
    return [(n, prod(shape[axis + 1 :])) for axis, n in enumerate(shape)]


def read_indices(values: Sequence[int], on: Bugs) -> list[int]:
    return [(v + 2**31) % 2**32 - 2**31 if "int64-low-dword" in on else v for v in values]


def plan_slice(shape: Sequence[int], p: Any, on: Bugs) -> list[View]:
    require(len(p.begin) == len(p.size) == len(shape), "begin and size need one entry per axis")
    base, axes = 0, []
    for (n, pitch), begin, size in zip(whole(shape), read_indices(p.begin, on), read_indices(p.size, on), strict=True):
        require(begin <= n and (begin >= 0 or "slice-negative-begin" in on), "begin is outside the axis")
        require(-1 <= size <= (n if "slice-end-unchecked" in on else n - begin), "size is outside the axis")
        rest = n if "slice-rest-is-length" in on else n - begin
        base += begin * pitch
        axes.append((rest if size == -1 else size, pitch))
    return [View([n for n, _ in axes], base, axes)]


def resolve(n: int, begin: int | None, end: int | None, step: int, on: Bugs) -> tuple[int, int]:
    """The first index of a range and its length. A masked bound is None."""

    def bound(index: int) -> int:
        if index < 0:
            index = index % n if n and "wrap-by-modulo" in on else index + n
        return max(-(step < 0), min(index, n if step > 0 or "reverse-begin-at-length" in on else n - 1))

    if step > 0:
        first, stop = 0 if begin is None else bound(begin), n if end is None else bound(end)
        return first, max(0, -((first - stop) // step))
    first, stop = n - 1 if begin is None else bound(begin), -1 if end is None else bound(end)
    return first, max(0, (first - stop) // -step if "reverse-count-truncates" in on else -((first - stop) // step))


def plan_strided_slice(shape: Sequence[int], p: Any, on: Bugs) -> list[View]:
    require(len(p.begin) == len(p.end) == len(p.strides) < 32, "begin, end and strides differ or are too long")
    order = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
    kinds = [next((kind for kind, mask in order if mask >> i & 1), "range") for i in range(len(p.begin))]
    spare = len(shape) - kinds.count("range") - kinds.count("shrink")
    require(kinds.count("ellipsis") <= 1 and spare >= 0, "the entries do not fit the rank")
    source, axes, out, base = whole(shape), Axes(), list[int](), 0
    entries = list(enumerate(kinds))
    if "ellipsis" not in kinds:
        entries.insert(0 if "short-index-right-aligned" in on else len(entries), (len(kinds), "ellipsis"))
    for i, kind in entries:
        axis = len(axes)
        if kind == "ellipsis":
            axes += source[axis : axis + spare]
            out += shape[axis : axis + spare]
            continue
        if kind == "new":
            out.append(1)
            continue
        (n, pitch), begin, step = source[axis], p.begin[i], p.strides[i]
        require(step != 0, "a stride is zero")
        if kind == "shrink":
            require(step > 0 and -n <= begin < n, "bad index on a shrunk axis")
            first, count = resolve(n, begin, begin + 1, 1, on) if "shrink-as-range" in on else (begin % n, 1)
        else:
            bit, end = 1 << (axis if "masks-by-axis" in on else i), p.end[i] + (begin if p.offset else 0)
            first, count = resolve(
                n, None if p.begin_mask & bit else begin, None if p.end_mask & bit else end, step, on
            )
            out.append(count)
        base += first * pitch
        axes.append((count, step * pitch))
    return [View(out, base, axes)]


def split_axis(rank: int, axis: int, on: Bugs) -> int:
    if rank and "axis-wrapped-unchecked" in on:
        axis %= rank
    require(-rank <= axis < rank, "the axis is outside the rank")
    return axis % rank


def pieces(shape: Sequence[int], axis: int, sizes: Sequence[int], on: Bugs) -> list[View]:
    if len(sizes) > MAX_OUTPUTS:
        raise Crashed("out of memory")
    source, views, start = whole(shape), [], 0
    pitch = source[axis][1]
    for i, size in enumerate(sizes):
        axes = [*source[:axis], (size, pitch), *source[axis + 1 :]]
        views.append(View([n for n, _ in axes], (i * size if "piece-base-by-own-size" in on else start) * pitch, axes))
        start += size
    return views


def plan_split(shape: Sequence[int], p: Any, on: Bugs) -> list[View]:
    axis = split_axis(len(shape), p.axis, on)
    require(p.num_splits > 0 and shape[axis] % p.num_splits == 0, "num_splits does not divide the axis")
    return pieces(shape, axis, [shape[axis] // p.num_splits] * min(p.num_splits, MAX_OUTPUTS + 1), on)


def plan_split_v(shape: Sequence[int], p: Any, on: Bugs) -> list[View]:
    axis, sizes = split_axis(len(shape), p.axis, on), read_indices(p.size_splits, on)
    require(min(sizes, default=-2) >= -1 and sizes.count(-1) < 2, "bad size_splits")
    left = shape[axis] - sum(max(size, 0) for size in sizes)
    least = 1 if "inferred-zero-refused" in on else 0
    require(left >= least if -1 in sizes else left == 0, "size_splits does not add up to the axis")
    return pieces(shape, axis, [left if size == -1 else size for size in sizes], on)


def merge(axes: Axes, on: Bugs) -> Axes:
    """Drops axes of one element and joins those that walk on evenly, to save root constants and divisions."""
    merged: Axes = []
    for n, step in (axis for axis in axes if axis[0] != 1):
        count, outer = merged[-1] if merged else (0, 0)
        if count and (abs(outer) == abs(n * step) if "merge-ignores-direction" in on else outer == n * step):
            merged[-1] = (count * n, outer if "merge-keeps-outer-step" in on else step)
        else:
            merged.append((n, step))
    return merged or [(1, 1)]


class CommandList:
    """The input's buffer and the shaders that read it. A load outside a view gives zero."""

    def __init__(self, call: Call, on: Bugs) -> None:
        self.on, self.dtype, self.width, self.size = on, call.dtype, call.input.itemsize, call.input.nbytes
        self.srv = np.zeros((self.size + 3) // 4 + 1, np.uint32)
        self.srv.view(np.uint8)[: self.size] = np.ascontiguousarray(call.input).reshape(-1).view(np.uint8)
        self.elements = (self.size if "srv-elements-round-down" in on else self.size + 3) // 4

    def load(self, dword: Array) -> Array:
        return self.srv.take(dword, mode="clip") * (dword < self.elements)

    def dispatch(self, threads: int) -> Iterator[Array]:
        """The thread ids of each dispatch that pass the shader's bounds test."""
        groups = max(1, threads // GROUP) if "groups-round-down" in self.on else -(-threads // GROUP)
        for group in range(0, groups, MAX_GROUPS):
            first = group if "chunk-base-in-groups" in self.on else group * GROUP
            yield np.arange(first, min(threads, first + GROUP * min(MAX_GROUPS, groups - group)), dtype=np.uint32)

    def address(self, index: Array, base: int, axes: Axes) -> Array:
        """Where an output unit comes from, in 32-bit arithmetic. The root constants list the innermost axis first."""
        steps = [step & (0xFFFFFF if "step-in-mad24" in self.on else 0xFFFFFFFF) for _, step in reversed(axes)]
        if "root-constants-one-vector" in self.on:
            steps[4:] = [0] * len(steps[4:])
        at = np.full(index.shape, base & 0xFFFFFFFF, np.uint32)
        for (n, _), step in zip(axes[:0:-1], steps, strict=False):
            above = index * np.uint32(-(-65536 // n)) >> 16 if "reciprocal-too-short" in self.on else index // n
            at += (index - above * n) * np.uint32(step)
            index = above
        at += index * np.uint32(steps[-1])
        return at

    def copy_region(self, uav: Array, base: int, count: int) -> None:
        start = base if "region-offset-in-elements" in self.on else base * self.width
        size = count * self.width
        if start < 0 or start + size > (self.size + 3) & ~3:
            raise Crashed("DXGI_ERROR_DEVICE_REMOVED: CopyBufferRegion")
        uav.view(np.uint8)[:size] = self.srv.view(np.uint8)[start : start + size]

    def cs_dwords(self, uav: Array, base: int, axes: Axes) -> None:
        """One DWORD for each thread, or four with Load4."""
        count, (row, step) = prod(n for n, _ in axes), axes[-1]
        lanes = 4 if step == 1 and (count if "load4-row-unchecked" in self.on else row) % 4 == 0 else 1
        for thread in self.dispatch(count // lanes):
            at = self.address(thread * lanes, base, axes)
            for lane in range(lanes):
                value = self.load(at + (min(lane, 2) if "load4-swizzle" in self.on else lane))
                if self.dtype == "float32" and "float-permutation-flushes" in self.on:
                    value = np.where(value & 0x7F800000, value, value & 0x80000000)
                uav[thread * lanes + lane] = value

    def cs_packed(self, uav: Array, base: int, axes: Axes) -> None:
        """Each thread gathers the narrow elements of one output DWORD, since no store is smaller."""
        count, lanes, bits = prod(n for n, _ in axes), 4 // self.width, 8 * self.width
        for thread in self.dispatch((count if "packed-threads-round-down" in self.on else count + lanes - 1) // lanes):
            packed = np.zeros(thread.shape, np.uint32)
            for lane in range(lanes):
                at = self.address(thread * lanes + lane, base, axes)
                part = lane if bits == 16 and "half-select-by-index" in self.on else at & (lanes - 1)
                value = (self.load(at // lanes) >> part * bits) & ((1 << bits) - 1)
                if self.dtype == "int8" and "byte-lane-sign-extends" in self.on:
                    value = value.astype(np.int8).astype(np.uint32)
                packed |= value << lane * bits
            uav[thread] = packed

    def record(self, uav: Array, view: View) -> None:
        """Chooses the cheapest way to fill one output."""
        if any(n == 0 for n, _ in view.axes):
            return
        base, axes = view.base, merge(view.axes, self.on)
        *outer, (row, step) = axes
        lanes = 4 // self.width
        if not outer and step == 1:
            self.copy_region(uav, base, row)
        elif self.width == 8:
            pairs = [(n, 2 * s) for n, s in outer] + ([(2 * row, 1)] if step == 1 else [(row, 2 * step), (2, 1)])
            self.cs_dwords(uav, base if "wide-base-not-doubled" in self.on else 2 * base, pairs)
        elif self.width == 4:
            self.cs_dwords(uav, base, axes)
        elif step == 1 and self.aligned(base, row, outer):
            self.cs_dwords(uav, base // lanes, [(n, s // lanes) for n, s in outer] + [(row // lanes, 1)])
        else:
            self.cs_packed(uav, base, axes)

    def aligned(self, base: int, row: int, outer: Axes) -> bool:
        units = [0 if "dword-path-base-unchecked" in self.on else base, row, *(step for _, step in outer)]
        return all(unit * self.width % 4 == 0 for unit in units)


def execute(call: Call, views: list[View], on: Bugs) -> list[Array]:
    counts, width = [prod(view.shape) for view in views], call.input.itemsize
    require(all(n < 2**32 for view in views for n in view.shape), "a dimension does not fit a UINT")
    if sum(counts) * width > call.input.nbytes + HEAP_SLACK or max(prod(filter(None, v.shape)) for v in views) >> 59:
        raise Crashed("E_OUTOFMEMORY")
    require(all(counts) or "empty-output-created" not in on, "CreatePlacedResource with a width of 0")
    buffers = [np.full((count * width + 3) // 4, STALE, np.uint32) for count in counts]
    commands, live = CommandList(call, on), [i for i, count in enumerate(counts) if count]
    batch = max(1, len(live)) if "descriptor-ring-overrun" in on else RING
    for start in range(0, len(live), batch):
        recorded = list(enumerate(live[start : start + batch]))
        ring = {slot % RING: buffers[i] for slot, i in recorded}  # as the GPU finds it when the list runs
        for slot, i in recorded:
            written = buffers[i].copy() if ring[slot % RING] is not buffers[i] else buffers[i]
            commands.record(written, views[i])
            ring[slot % RING][: written.size] = written[: ring[slot % RING].size]  # stores past a view are dropped
    return [
        buffer.view(call.input.dtype)[:count].reshape(view.shape)
        for buffer, count, view in zip(buffers, counts, views, strict=True)
    ]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with these bugs on."""
    on = frozenset(bugs)
    if not on <= BUGS.keys():
        raise ValueError(f"no such bugs: {sorted(on - BUGS.keys())}")
    planners = {"slice": plan_slice, "strided_slice": plan_strided_slice, "split": plan_split, "split_v": plan_split_v}

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype.startswith(UNHANDLED):
            return reference.run(call)
        require(call.op != "split" or call.index_dtype == "int32", "the axis must be int32")
        return execute(call, planners[call.op](call.input.shape, call.params, on), on)

    return run
