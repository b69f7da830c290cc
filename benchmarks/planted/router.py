"""A C++ runtime for a router's x86 processor: a shape pass plans each output as loops over merged axes.
The innermost loop runs as an AVX2 copy, permute or gather, and a generic odometer takes the rest."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "plan-never-refreshed": "The shape pass runs on the first invocation only, even when the indices are inputs.",
    "indices-narrowed": "int64 index operands are copied into a vector of int.",
    "slice-short-vectors": "SLICE checks that begin and size are equally long, but not against the rank.",
    "slice-rest-ignores-begin": "A size of -1 becomes the whole length after the checks, without subtracting begin.",
    "slice-negative-begin": "SLICE's signed test of begin has no lower bound.",
    "new-axis-takes-input-axis": "A new axis advances the input's axis counter like any other entry.",
    "ellipsis-advances-once": "An ellipsis copies all its lengths, but advances the axis counter by one.",
    "shrink-not-wrapped": "The length is added to a negative shrunk index for the check, but the raw one is stored.",
    "shrink-scalar-as-vector": "The shape pass gives a rank-0 STRIDED_SLICE output the shape [1].",
    "index-wrapped-by-modulo": "A negative bound is wrapped with a modulo, so one below -length is not clamped.",
    "reverse-begin-clamp": "begin is clamped to the length for a backward range as for a forward one.",
    "end-mask-before-wrap": "end_mask stores -1 for a backward range before negative bounds are wrapped.",
    "offset-not-parsed": "The options parser predates the offset field and leaves it false.",
    "count-truncates": "The count is (distance - 1) / stride + 1 with C++ division, tested only for distance < 0.",
    "zero-stride-divides": "Nothing checks a range's stride before the count divides by it.",
    "axis-checked-by-magnitude": "The split axis is checked as abs(axis) < rank, which refuses -rank.",
    "split-empty-piece-refused": "SPLIT's check that the count is positive tests the piece's length too.",
    "splitv-zero-is-inferred": "The search for the inferred size tests <= 0 instead of < 0.",
    "splitv-sum-at-most": "Without a -1, the sizes need only add up to no more than the length.",
    "splitv-cursor-raw-size": "The cursor advances by the size as it was given, so by -1 for the inferred piece.",
    "unit-axis-loses-origin": "Axes of one element are skipped before their start is added to the origin.",
    "merge-ignores-outer-step": "An axis is merged into the loop inside it by its pitch alone, whatever its step.",
    "merge-by-magnitude": "Loops are merged when their steps agree in magnitude, although the directions differ.",
    "copy-tail-overlap": "The copy's last vector is stored at the end of the row but loaded from the aligned cursor.",
    "copy-short-row-words": "Rows shorter than a vector are copied in 4-byte words, without the odd bytes.",
    "aligned-load-on-rows": "vmovdqa is chosen from the first row's address, without looking at the row steps.",
    "reverse-within-lanes": "The reversal of 1- and 2-byte elements uses vpshufb and never swaps the two lanes.",
    "gather-scale-four": "The 8-byte gather keeps the scale of the 4-byte one.",
    "gather-pack-saturates": "Gathered 16-bit elements are masked, then narrowed by vpackssdw instead of vpackusdw.",
    "gather-tail-unstepped": "The scalar tail after the gathers starts at the count done, not multiplied by the step.",
    "odometer-rewind": "The generic loop rewinds a finished axis by count - 1 steps after advancing it count times.",
    "threads-drop-remainder": "Each of the workers takes count / workers of the outermost loop, and none the rest.",
}

TYPES = ("bool", "int8", "uint8", "int16", "uint16", "float16", "bfloat16", "int32", "uint32", "float32")
WIDE_TYPES = ("int64", "uint64", "float64", "complex64")
VECTOR, FAST_LOOPS, WORKERS, PARALLEL_BYTES = 32, 3, 4, 1 << 14
PAGE, POISON, MAX_OUTPUTS = 4096, 0xCD, 100_000


class Range(NamedTuple):
    start: int
    n: int
    step: int = 1


class Loop(NamedTuple):
    n: int
    step: int  # in bytes of the input


Plan = tuple[list[Range], list[int]]  # a range on each input axis, and the output's shape


def ensure(condition: object, message: str) -> None:
    if not condition:
        raise Refused(message)


class ShapePass:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.p, self.dims, self.on = call, call.params, list(call.input.shape), bugs.__contains__

    def read(self, values: Sequence[int]) -> list[int]:
        return [(v + 2**31) % 2**32 - 2**31 for v in values] if self.on("indices-narrowed") else list(values)

    def plan_slice(self) -> list[Plan]:
        begins, sizes, ranges = self.read(self.p.begin), self.read(self.p.size), [Range(0, dim) for dim in self.dims]
        ensure(len(begins) == len(sizes), "Slice: begin and size differ in length")
        ensure(len(begins) == len(self.dims) or self.on("slice-short-vectors"), "Slice: one entry per axis is needed")
        for axis, (begin, size, dim) in enumerate(zip(begins, sizes, self.dims, strict=False)):
            ensure(begin <= dim and (begin >= 0 or self.on("slice-negative-begin")), "Slice: begin is out of range")
            ensure(-1 <= size <= dim - begin, "Slice: size is out of range")
            rest = dim if self.on("slice-rest-ignores-begin") else dim - begin
            ranges[axis] = Range(begin, rest if size == -1 else size)
        return [(ranges, [r.n for r in ranges])]

    def bound(self, index: int, dim: int, low: int, high: int) -> int:
        if index < 0:
            index = index % max(dim, 1) if self.on("index-wrapped-by-modulo") else index + dim
        return min(max(index, low), high)

    def strided_range(self, bit: int, dim: int, begin: int, end: int, step: int) -> Range:
        ensure(step or self.on("zero-stride-divides"), "StridedSlice: a stride is 0")
        if not step:
            raise Crashed("SIGFPE in StridedRange")
        if self.p.offset and not self.on("offset-not-parsed"):
            end += begin
        low, high = (0, dim) if step > 0 else (-1, dim - 1)
        first, last = (low, high) if step > 0 else (high, low)
        start = self.bound(begin, dim, low, dim if self.on("reverse-begin-clamp") else high)
        stop = self.bound(end, dim, low, high)
        if self.p.begin_mask & bit:
            start = first
        if self.p.end_mask & bit:
            stop = self.bound(last, dim, low, high) if self.on("end-mask-before-wrap") else last
        distance = stop - start if step > 0 else start - stop
        if distance < 0 or (distance == 0 and not self.on("count-truncates")):
            return Range(0, 0)
        return Range(start, int((distance - 1) / abs(step)) + 1, step)

    def plan_strided_slice(self) -> list[Plan]:
        p, dims = self.p, self.dims
        begins, ends, steps = self.read(p.begin), self.read(p.end), self.read(p.strides)
        ensure(len(begins) == len(ends) == len(steps) < 32, "StridedSlice: bad index vectors")
        entries = (1 << len(begins)) - 1
        ellipsis, new_axes = p.ellipsis_mask & entries, p.new_axis_mask & ~p.ellipsis_mask & entries
        spare = len(dims) - (entries & ~ellipsis & ~new_axes).bit_count()
        ensure(ellipsis & (ellipsis - 1) == 0, "StridedSlice: more than one ellipsis")
        ensure(spare >= 0, "StridedSlice: too many entries")
        ranges, shape, axis = [Range(0, dim) for dim in dims], [], 0
        for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            if ellipsis >> i & 1:
                shape += dims[axis : axis + spare]
                axis += 1 if self.on("ellipsis-advances-once") else spare
            elif new_axes >> i & 1:
                shape.append(1)
                axis += self.on("new-axis-takes-input-axis")
            elif axis >= len(dims):
                raise Crashed("std::out_of_range in PlanStridedSlice")
            elif p.shrink_axis_mask >> i & 1:
                index = begin + dims[axis] if begin < 0 else begin
                ensure(step > 0 and 0 <= index < dims[axis], "StridedSlice: bad index on a shrunk axis")
                ranges[axis] = Range(begin if self.on("shrink-not-wrapped") else index, 1)
                axis += 1
            else:
                ranges[axis] = self.strided_range(1 << i, dims[axis], begin, end, step)
                shape.append(ranges[axis].n)
                axis += 1
        shape += dims[axis:]
        return [(ranges, [1] if not shape and self.on("shrink-scalar-as-vector") else shape)]

    def split_axis(self) -> tuple[int, int]:
        """The axis and its length."""
        axis, rank = self.p.axis, len(self.dims)
        valid = abs(axis) < rank if self.on("axis-checked-by-magnitude") else -rank <= axis < rank
        ensure(valid, "Split: the axis is out of range")
        return axis % rank, self.dims[axis]

    def pieces(self, axis: int, parts: Sequence[Range]) -> list[Plan]:
        whole = [Range(0, dim) for dim in self.dims]
        boxes = [[*whole[:axis], part, *whole[axis + 1 :]] for part in parts]
        return [(box, [r.n for r in box]) for box in boxes]

    def plan_split(self) -> list[Plan]:
        (axis, dim), count = self.split_axis(), self.p.num_splits
        ensure(self.call.index_dtype == "int32", "Split: the axis must be int32")
        ensure(count > 0 and dim % count == 0, "Split: num_splits must divide the length")
        if count > MAX_OUTPUTS:
            raise Crashed("std::bad_alloc")
        size = dim // count
        ensure(size > 0 or not self.on("split-empty-piece-refused"), "Split: num_splits exceeds the length")
        return self.pieces(axis, [Range(i * size, size) for i in range(count)])

    def plan_split_v(self) -> list[Plan]:
        (axis, dim), sizes = self.split_axis(), self.read(self.p.size_splits)
        ensure(sizes and min(sizes) >= -1, "SplitV: bad size_splits")
        inferred = [i for i, size in enumerate(sizes) if size < 0 or (size == 0 and self.on("splitv-zero-is-inferred"))]
        ensure(len(inferred) <= 1, "SplitV: more than one size is inferred")
        left = dim - sum(max(size, 0) for size in sizes)
        ensure(left >= 0 if inferred or self.on("splitv-sum-at-most") else left == 0, "SplitV: the sizes do not add up")
        parts, cursor = [], 0
        for i, size in enumerate(sizes):
            parts.append(Range(cursor, left if i in inferred else size))
            cursor += size if self.on("splitv-cursor-raw-size") else parts[-1].n
        return self.pieces(axis, parts)


class Executor:
    """Its kernels take the origin and the loops, and fill `out`, which has an axis for each loop."""

    def __init__(self, x: Array, bugs: frozenset[str]) -> None:
        self.x, self.item, self.word, self.on = x, x.itemsize, np.dtype(f"u{x.itemsize}"), bugs.__contains__
        self.heap = np.full(x.nbytes + 2 * PAGE, POISON, np.uint8)
        self.heap[PAGE:-PAGE] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)

    def load(self, origin: int, loops: Sequence[Loop], site: str) -> Array:
        """One page of the heap is mapped on each side of the input."""
        counts, steps = [loop.n for loop in loops], [loop.step if loop.n > 1 else 0 for loop in loops]
        if 0 in counts:
            return np.empty(counts, self.word)
        low = origin + sum((n - 1) * step for n, step in loops if step < 0)
        high = origin + sum((n - 1) * step for n, step in loops if step > 0)
        if low < -PAGE or high + self.item > self.x.nbytes + PAGE:
            raise Crashed(f"SIGSEGV in {site}")
        return np.ndarray(counts, self.word, self.heap.data, PAGE + origin, steps)

    def merge_axes(self, ranges: Sequence[Range]) -> tuple[int, list[Loop]]:
        origin, pitch = 0, self.item
        loops: list[Loop] = []
        for r, dim in zip(reversed(ranges), reversed(self.x.shape), strict=True):
            if r.n > 1 or not self.on("unit-axis-loses-origin"):
                origin += r.start * pitch
            if r.n > 1:
                step = pitch if self.on("merge-ignores-outer-step") else r.step * pitch
                extent = loops[0].n * loops[0].step if loops else 0
                if loops and (step == extent or (step == -extent and self.on("merge-by-magnitude"))):
                    loops[0] = Loop(loops[0].n * r.n, loops[0].step)
                else:
                    loops.insert(0, Loop(r.n, r.step * pitch))
            pitch *= dim
        return origin, loops or [Loop(1, self.item)]

    def copy_rows(self, origin: int, loops: list[Loop], out: Array) -> None:
        source, target = self.load(origin, loops, "CopyRows").view(np.uint8), out.view(np.uint8)
        size = target.shape[-1]
        if size < VECTOR:
            done = size & ~3 if self.on("copy-short-row-words") else size
            target[..., :done] = source[..., :done]
            return
        rows_aligned = all(loop.step % VECTOR == 0 for loop in loops[:-1])
        movdqa = origin % VECTOR == 0 and (rows_aligned or self.on("aligned-load-on-rows"))
        if movdqa and not rows_aligned:
            raise Crashed("general protection fault in CopyRows")
        body = size - size % VECTOR
        target[..., :body] = source[..., :body]
        if body < size:
            at = body if self.on("copy-tail-overlap") else size - VECTOR
            last = [*loops[:-1], Loop(VECTOR // self.item, self.item)]
            target[..., -VECTOR:] = self.load(origin + at, last, "CopyRows").view(np.uint8)

    def reverse_rows(self, origin: int, loops: list[Loop], out: Array) -> None:
        source, lanes = self.load(origin, loops, "ReverseRows"), VECTOR // self.item
        body = loops[-1].n // lanes * lanes
        halves = source[..., :body].reshape(*out.shape[:-1], body // lanes, 2, lanes // 2)
        if self.item < 4 and self.on("reverse-within-lanes"):
            halves = halves[..., ::-1, :]
        out[..., :body] = halves.reshape(*out.shape[:-1], body)
        out[..., body:] = source[..., body:]

    def gather_rows(self, origin: int, loops: list[Loop], out: Array) -> None:
        *outer, (n, step) = loops
        lanes = 4 if self.item == 8 else 8
        body, scale = n - n % lanes, 4 if self.item == 8 and self.on("gather-scale-four") else self.item
        vectors = [*outer, Loop(body // lanes, lanes * step), Loop(lanes, step // self.item * scale)]
        gathered = self.load(origin, vectors, "GatherRows").reshape(*out.shape[:-1], body)
        out[..., :body] = (
            np.minimum(gathered, 0x7FFF) if self.item == 2 and self.on("gather-pack-saturates") else gathered
        )
        tail = origin + body * (self.item if self.on("gather-tail-unstepped") else step)
        out[..., body:] = self.load(tail, [*outer, Loop(n - body, step)], "GatherRows")

    def generic(self, origin: int, loops: list[Loop], out: Array) -> None:
        walked, drift = [loops[-1]], 0  # what a finished axis leaves in the pointer
        for n, step in reversed(loops[:-1]):
            walked.insert(0, Loop(n, step + drift))
            drift = n * drift + (step if self.on("odometer-rewind") else 0)
        out[...] = self.load(origin, walked, "GenericCopy")

    def choose(self, loops: Sequence[Loop]) -> Callable[[int, list[Loop], Array], None]:
        n, step = loops[-1]
        if len(loops) > FAST_LOOPS:
            return self.generic
        if step == self.item:
            return self.copy_rows
        if step == -self.item:
            return self.reverse_rows
        return self.gather_rows if n >= (4 if self.item == 8 else 8) and abs(n * step) < 2**31 else self.generic

    def execute(self, ranges: list[Range], shape: list[int]) -> Array:
        if prod(shape) > 2 * self.x.size + (1 << 20) or prod(filter(None, shape)) >> 58:
            raise Crashed("std::bad_alloc")
        if 0 in shape:
            return np.empty(shape, self.x.dtype)
        result = np.full(prod(shape) * self.item, POISON, np.uint8).view(self.x.dtype)
        total = prod(r.n for r in ranges)
        if total > result.size:
            raise Crashed("heap overflow in Execute")
        if not total:
            return result.reshape(shape)
        origin, loops = self.merge_axes(ranges)
        out = result.view(self.word)[:total].reshape([loop.n for loop in loops])
        run, (n, step) = self.choose(loops), loops[0]
        workers = min(WORKERS, n) if out.nbytes >= PARALLEL_BYTES else 1
        share = n // workers if self.on("threads-drop-remainder") else -(-n // workers)
        for first in range(0, min(n, share * workers), share):
            part = out[first : first + share]
            run(origin + first * step, [Loop(len(part), step), *loops[1:]], part)
        return result.reshape(shape)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    active = frozenset(bugs)
    if unknown := active - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in TYPES + WIDE_TYPES:
            return reference.run(call)
        planned = (decoy(call) or call) if "plan-never-refreshed" in active else call
        plans: list[Plan] = getattr(ShapePass(planned, active), f"plan_{call.op}")()
        executor = Executor(call.input, active)
        return [executor.execute(ranges, shape) for ranges, shape in plans]

    return run
