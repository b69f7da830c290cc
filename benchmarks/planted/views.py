"""Imitates a tensor library in Go: each operator builds strided views, and an iterator materialises them
through one generic copy for each dtype. A returned error is a refusal, and a bounds panic is a crash."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "scalar-size-zero": "Shape.Size returns 0 for a shape with no axes.",
    "inline-dims-overrun": "NewView reslices its inline [6]int to the rank, with no heap fallback for more axes.",
    "narrow-overwrites-offset": "Narrow assigns the view's offset with = where it needs +=.",
    "narrow-scales-stride-first": "Narrow multiplies the stride by the step before it uses it to move the offset.",
    "select-append-aliases": "Select reads strides[axis] after append(s[:axis], s[axis+1:]...) has shifted the array.",
    "contiguous-abs-stride": "IsContiguous compares the magnitude of each stride, so a reversed view passes.",
    "contiguous-skips-first": "IsContiguous loops while i > 0 and never looks at the outermost stride.",
    "coalesce-assumes-unit": "Coalesce merges when the outer stride equals the inner length, without the inner stride.",
    "iterator-rewinds-one-axis": "On a carry, the iterator's offset rewinds only the axis next to the one it advances.",
    "empty-view-resliced": "Materialize takes data[offset:] before it returns early for an empty view.",
    "workers-drop-remainder": "Each goroutine copies rows/workers rows, and nobody copies the remainder.",
    "reverse-path-any-negative": "The copy-then-slices.Reverse row path is taken for step < 0, not just for -1.",
    "unrolled-tail-unit-step": "The tail after the eight-way unrolled gather advances its source with src++.",
    "float32-through-reflect": "The float32 gather goes through reflect's Float and SetFloat, which quiets NaNs.",
    "uint32-case-missing": "The type switch that instantiates the generic copy has no case for []uint32.",
    "int16-copied-as-bytes": "The memmove of a contiguous int16 view is given the element count as its byte count.",
    "int64-indices-cast": "Ints casts every index buffer to []int32 with unsafe.Slice, whatever its dtype.",
    "slice-count-unchecked": "Slice compares len(begin) with len(size), but neither of them with the rank.",
    "slice-begin-at-length": "Slice rejects begin >= length, although an empty window may start at the length.",
    "slice-rest-ignores-begin": "A size of -1 becomes the whole length, after the range check and without begin.",
    "ellipsis-counts-new-axes": "The ellipsis covers rank-(entries-1) axes, as if each new axis took an input axis.",
    "nil-begin-is-zero": "An open begin keeps Go's zero value, even when the range runs backwards.",
    "end-mask-by-axis": "end_mask is tested at the view's current axis and not at the entry's position.",
    "shrink-negative-unwrapped": "A shrunk axis hands a negative begin to Select without adding the length.",
    "reverse-clamps-to-zero": "The lower clamp is 0 for both directions, so a reversed range cannot end before 0.",
    "count-truncates-to-one": "The count is (d-1)/step+1 with no test of d, and Go's division truncates towards zero.",
    "zero-stride-divides": "The zero-stride check sits in the shrink case alone, so a range divides by zero.",
    "axis-upper-inclusive": "resolveAxis rejects axis > rank where it should reject axis >= rank.",
    "split-remainder-unchecked": "Split drops the error from its divisibility check and uses the truncated quotient.",
    "pieces-share-shape": "Pieces copies the view struct but not its shape slice, so the last size overwrites all.",
    "empty-piece-skipped": "Pieces continues past a size of 0 before it narrows, leaving that piece the whole view.",
    "inferred-zero-is-none": "SplitV tests inferred > 0 for its -1 sentinel, and so misses a -1 in the first place.",
}

SIGNED = ("int8", "int16", "int32", "int64")
KINDS = frozenset((*SIGNED, *(f"u{name}" for name in SIGNED), "bool", "float32", "float64", "complex64", "complex128"))
INLINE_DIMS, UNROLL, WORKERS, PARALLEL_MIN, MAX_ALLOC = 6, 8, 4, 4096, 1 << 26


def wrap(value: int) -> int:
    """Go's int: 64 bits, and it overflows silently."""
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def quo(a: int, b: int) -> int:
    if b == 0:
        raise Crashed("panic: integer divide by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def at(values: Sequence[int], i: int) -> int:
    if not 0 <= i < len(values):
        raise Crashed("panic: index out of range")
    return values[i]


def reslice(data: Array, low: int, high: int) -> Array:
    if not 0 <= low <= high <= len(data):
        raise Crashed("panic: slice bounds out of range")
    return data[low:high]


def load(data: Array, starts: Array, count: int, step: int, site: str) -> Array:
    """data[start + j*step] for each start and each j below count, under the runtime's bounds checks."""
    reach = (count - 1) * step
    if int(starts.min()) + min(reach, 0) < 0 or int(starts.max()) + max(reach, 0) >= len(data):
        raise Crashed(f"panic: out of range in {site}")
    windows = np.ndarray((len(data) - abs(reach), abs(reach) + 1), data.dtype, data, 0, data.strides * 2)
    rows: Array = windows[:, :: step or 1][starts + min(reach, 0)]
    return rows


@dataclass
class View:
    data: Array
    offset: int
    shape: list[int]
    strides: list[int]

    def clone(self) -> View:
        return View(self.data, self.offset, list(self.shape), list(self.strides))


class Package:
    def __init__(self, bugs: Sequence[str]) -> None:
        if unknown := set(bugs) - set(BUGS):
            raise ValueError(f"unknown bugs: {sorted(unknown)}")
        self.on = frozenset(bugs).__contains__

    def new_view(self, x: Array) -> View:
        if x.ndim > INLINE_DIMS and self.on("inline-dims-overrun"):
            raise Crashed("panic: slice bounds out of range in NewView")
        strides = [math.prod(x.shape[i + 1 :]) for i in range(x.ndim)]
        return View(np.ascontiguousarray(x).reshape(-1), 0, list(x.shape), strides)

    def narrow(self, v: View, axis: int, start: int, count: int, step: int = 1) -> None:
        stride = at(v.strides, axis)
        v.shape[axis], v.strides[axis] = count, wrap(stride * step)
        moved = start * (v.strides[axis] if self.on("narrow-scales-stride-first") else stride)
        v.offset = wrap(moved if self.on("narrow-overwrites-offset") else v.offset + moved)

    def select(self, v: View, axis: int, index: int) -> None:
        if not 0 <= index < at(v.shape, axis):
            raise Refused(f"select: index {index} is outside an axis of length {v.shape[axis]}")
        stride = v.strides.pop(axis)
        del v.shape[axis]
        if self.on("select-append-aliases") and axis < len(v.strides):
            stride = v.strides[axis]
        v.offset = wrap(v.offset + index * stride)

    def is_contiguous(self, v: View) -> bool:
        want = 1
        for i in reversed(range(int(self.on("contiguous-skips-first")), len(v.shape))):
            stride = abs(v.strides[i]) if self.on("contiguous-abs-stride") else v.strides[i]
            if v.shape[i] != 1 and stride != want:
                return False
            want *= v.shape[i]
        return True

    def coalesce(self, v: View) -> list[tuple[int, int]]:
        """(length, stride) of each loop, once unit axes are dropped and adjoining ones are merged."""
        loops: list[tuple[int, int]] = []
        for n, stride in zip(v.shape, v.strides, strict=True):
            if n == 1:
                continue
            if loops and loops[-1][1] == (n if self.on("coalesce-assumes-unit") else n * stride):
                loops[-1] = (loops[-1][0] * n, stride)
            else:
                loops.append((n, stride))
        return loops or [(1, 1)]

    def iterate(self, offset: int, loops: list[tuple[int, int]]) -> Array:
        """The odometer's offsets: a carry advances one axis and rewinds those inside it."""
        starts = np.zeros(1, np.int64)
        rewind = 0
        for n, stride in reversed(loops):
            jump = wrap(int(starts[-1]) + stride - rewind)
            starts = (np.arange(n, dtype=np.int64)[:, None] * jump + starts).reshape(-1)
            rewind = (n - 1) * stride + (0 if self.on("iterator-rewinds-one-axis") else rewind)
        return starts + offset

    def copy_rows(self, data: Array, starts: Array, n: int, step: int) -> Array:
        if step == 1:
            return load(data, starts, n, 1, "copyRows")
        if step == -1 or (step < 0 and self.on("reverse-path-any-negative")):
            return load(data, starts - (n - 1), n, 1, "reverseRows")[:, ::-1]
        rows = np.empty((len(starts), n), data.dtype)
        body = n - n % UNROLL
        if body:
            rows[:, :body] = load(data, starts, body, step, "gather")
        if body < n:
            tail_step = 1 if self.on("unrolled-tail-unit-step") else step
            rows[:, body:] = load(data, starts + wrap(body * step), n - body, tail_step, "gather")
        if data.dtype == np.float32 and self.on("float32-through-reflect"):
            bits = rows.view(np.uint32)
            bits[(bits & 0x7FFFFFFF) > 0x7F800000] |= 0x00400000
        return rows

    def materialize(self, v: View) -> Array:
        if v.data.dtype == np.uint32 and self.on("uint32-case-missing"):
            raise Refused("materialize: unsupported dtype uint32")
        if min(v.shape, default=0) < 0 or math.prod(n or 1 for n in v.shape) >> 56 or math.prod(v.shape) > MAX_ALLOC:
            raise Crashed("panic: makeslice: len out of range")
        size = 0 if not v.shape and self.on("scalar-size-zero") else math.prod(v.shape)
        out = np.zeros(v.shape, v.data.dtype)
        flat = out.reshape(-1)
        if self.on("empty-view-resliced"):
            reslice(v.data, v.offset, len(v.data))
        if size == 0:
            return out
        if self.is_contiguous(v):
            source = reslice(v.data, v.offset, v.offset + size).view(np.uint8)
            count = size if out.dtype == np.int16 and self.on("int16-copied-as-bytes") else out.nbytes
            flat.view(np.uint8)[:count] = source[:count]
            return out
        *outer, (n, step) = self.coalesce(v)
        starts = self.iterate(v.offset, outer)
        workers = WORKERS if size >= PARALLEL_MIN and len(starts) >= WORKERS else 1
        share = (len(starts) + (0 if self.on("workers-drop-remainder") else workers - 1)) // workers
        for worker in range(workers):
            low, high = worker * share, min((worker + 1) * share, len(starts))
            if low < high:
                flat.reshape(-1, n)[low:high] = self.copy_rows(v.data, starts[low:high], n, step)
        return out

    def ints(self, values: Sequence[int], dtype: str) -> list[int]:
        buffer = np.array(values, dtype)
        if self.on("int64-indices-cast"):
            buffer = buffer.view(np.int32)[: len(values)]
        return [int(value) for value in buffer]

    def slice(self, v: View, call: Call) -> list[View]:
        begins, sizes = (self.ints(values, call.index_dtype) for values in (call.params.begin, call.params.size))
        if len(begins) != len(sizes) or (len(begins) != len(v.shape) and not self.on("slice-count-unchecked")):
            raise Refused(f"slice: {len(begins)} begins and {len(sizes)} sizes at rank {len(v.shape)}")
        for axis, (begin, size) in enumerate(zip(begins, sizes, strict=True)):
            n = at(v.shape, axis)
            if begin < 0 or (begin >= n if self.on("slice-begin-at-length") else begin > n):
                raise Refused(f"slice: begin {begin} is outside an axis of length {n}")
            if size < -1 or size > n - begin:
                raise Refused(f"slice: size {size} from {begin} does not fit an axis of length {n}")
            rest = n if self.on("slice-rest-ignores-begin") else n - begin
            self.narrow(v, axis, begin, rest if size == -1 else size)
        return [v]

    def classify(self, call: Call, entry: int) -> str:
        p = call.params
        cases = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
        return next((kind for kind, mask in cases if mask >> entry & 1), "range")

    def span(self, n: int, begin: int | None, end: int | None, step: int) -> tuple[int, int]:
        """The first index and the count of a range. A nil bound is open."""
        low, high = (0, n) if step > 0 else (-1, n - 1)
        floor = 0 if self.on("reverse-clamps-to-zero") else low

        def bound(index: int | None, default: int) -> int:
            return default if index is None else min(max(index + n if index < 0 else index, floor), high)

        first = bound(begin, 0 if step > 0 or self.on("nil-begin-is-zero") else high)
        last = bound(end, high if step > 0 else low)
        distance = last - first if step > 0 else first - last
        count = quo(distance - 1, abs(step)) + 1
        return first, max(count, 0) if distance > 0 or self.on("count-truncates-to-one") else 0

    def strided_slice(self, v: View, call: Call) -> list[View]:
        p = call.params
        begins, ends, steps = (self.ints(values, call.index_dtype) for values in (p.begin, p.end, p.strides))
        if not len(begins) == len(ends) == len(steps):
            raise Refused("strided slice: begin, end and strides differ in length")
        kinds = [self.classify(call, entry) for entry in range(len(begins))]
        spare = len(v.shape) - kinds.count("range") - kinds.count("shrink")
        if kinds.count("ellipsis") > 1 or spare < 0:
            raise Refused("strided slice: more than one ellipsis, or more indices than axes")
        axis = 0
        for entry, (kind, begin, end, step) in enumerate(zip(kinds, begins, ends, steps, strict=True)):
            if kind == "ellipsis":
                axis += max(spare - kinds.count("new"), 0) if self.on("ellipsis-counts-new-axes") else spare
            elif kind == "new":
                v.shape.insert(axis, 1)
                v.strides.insert(axis, 0)
                axis += 1
            elif kind == "shrink":
                if step <= 0:
                    raise Refused("strided slice: a single index needs a positive stride")
                wraps = begin < 0 and not self.on("shrink-negative-unwrapped")
                self.select(v, axis, begin + at(v.shape, axis) if wraps else begin)
            else:
                if step == 0 and not self.on("zero-stride-divides"):
                    raise Refused("strided slice: a stride is 0")
                open_end = p.end_mask >> (axis if self.on("end-mask-by-axis") else entry) & 1
                stop = None if open_end else end + begin if p.offset else end
                first, count = self.span(at(v.shape, axis), None if p.begin_mask >> entry & 1 else begin, stop, step)
                self.narrow(v, axis, first, count, step)
                axis += 1
        return [v]

    def resolve_axis(self, axis: int, rank: int) -> int:
        if axis < -rank or (axis > rank if self.on("axis-upper-inclusive") else axis >= rank):
            raise Refused(f"axis {axis} is out of range at rank {rank}")
        return axis + rank if axis < 0 else axis

    def pieces(self, v: View, axis: int, sizes: Sequence[int]) -> list[View]:
        views, start = [], 0
        for size in sizes:
            views.append(replace(v) if self.on("pieces-share-shape") else v.clone())
            if size == 0 and self.on("empty-piece-skipped"):
                continue
            self.narrow(views[-1], axis, start, size)
            start += size
        return views

    def split(self, v: View, call: Call) -> list[View]:
        if call.index_dtype != "int32":
            raise Refused(f"split: the axis is {call.index_dtype}, want int32")
        axis, parts = self.resolve_axis(call.params.axis, len(v.shape)), call.params.num_splits
        n = at(v.shape, axis)
        if parts < 1:
            raise Refused(f"split: {parts} parts")
        if n % parts and not self.on("split-remainder-unchecked"):
            raise Refused(f"split: {parts} does not divide {n}")
        return self.pieces(v, axis, [quo(n, parts)] * parts)

    def split_v(self, v: View, call: Call) -> list[View]:
        axis = self.resolve_axis(call.params.axis, len(v.shape))
        sizes = self.ints(call.params.size_splits, call.index_dtype)
        if not sizes:
            raise Refused("splitv: no sizes")
        left, inferred = at(v.shape, axis), -1
        for i, size in enumerate(sizes):
            if size == -1 and inferred < 0:
                inferred = i
            elif 0 <= size <= left:
                left -= size
            else:
                raise Refused(f"splitv: size {size} at {i}, with {left} left")
        if inferred > 0 if self.on("inferred-zero-is-none") else inferred >= 0:
            sizes[inferred] = left
        elif left:
            raise Refused(f"splitv: the sizes leave {left} over")
        return self.pieces(v, axis, sizes)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with these bugs on."""
    pkg = Package(bugs)
    ops = {"slice": pkg.slice, "strided_slice": pkg.strided_slice, "split": pkg.split, "split_v": pkg.split_v}

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in KINDS:
            return reference.run(call)
        return [pkg.materialize(view) for view in ops[call.op](pkg.new_view(call.input), call)]

    return run
