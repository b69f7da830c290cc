"""An on-device runtime in Swift: Int arithmetic, ranges and subscripts that trap, and unsafe buffer pointers.
Each operator makes strided views, which are coalesced and moved by memcpy, Accelerate routines or a generic loop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-bound-as-int32": "The operand reader binds an int64 tensor's memory to Int32.",
    "slice-zip-unguarded": "SLICE zips begin, size and the axes without comparing their counts.",
    "slice-begin-half-open": "SLICE tests begin against 0..<length instead of 0...length.",
    "slice-rest-from-zero": "A size of -1 becomes the range 0..<length instead of begin..<length.",
    "begin-mask-equals-one": "The begin mask is tested as mask & (1 << i) == 1, which only entry 0 can meet.",
    "zero-stride-unguarded": "No guard rejects a zero stride before the range's count is taken.",
    "wrap-by-modulo": "A negative bound is wrapped by a floored modulo instead of one addition of the length.",
    "reverse-clamp-from-zero": "A reversed range clamps its bounds to 0...n - 1 instead of -1...n - 1.",
    "unit-range-inverted": "The unit-stride shortcut counts begin..<end without max(begin, end).",
    "count-in-int32": "The count is rounded up as (distance + step - 1) / step in the operands' Int32.",
    "open-end-normalized": "The open end is substituted with ?? before normalizing, so its -1 is wrapped.",
    "trailing-from-entry-count": "The implicit whole axes are dims.dropFirst(entries), not those after the last taken.",
    "end-mask-by-axis": "The end mask is tested with the input axis instead of the entry's position.",
    "ellipsis-counts-new-axes": "The ellipsis leaves an input axis for every other entry, new axes included.",
    "shrink-as-range": "A shrunk axis is resolved as begin..<begin + 1 by the range code, so -1 gives nothing.",
    "squeeze-ascending": "Shrunk axes go through remove(at:) in ascending order, which shifts the later ones.",
    "axis-closed-range": "The split axis is tested against -rank...rank instead of -rank..<rank.",
    "split-multiple-reversed": "SPLIT asks whether the count isMultiple(of:) the length, not the other way round.",
    "split-stride-by-piece": "SPLIT takes its starts from stride(from:to:by:) over the axis, even for empty pieces.",
    "splitv-sum-keeps-marker": "The known sizes are summed by reduce(0, +) with the -1 still among them.",
    "splitv-cursor-raw-size": "The cursor advances by the given size instead of the resolved one.",
    "empty-base-address": "The empty test looks at the input, so an empty output's nil baseAddress is unwrapped.",
    "coalesce-by-magnitude": "Coalescing compares the magnitudes of strides, and joins axes that run opposite ways.",
    "memcpy-element-count": "The contiguous path gives memcpy the element count as its byte count.",
    "mmov-pitches-swapped": "vDSP_mmov receives the source and destination row lengths in the wrong order.",
    "blas-negative-increment": "cblas_scopy gets the first element for a negative increment, not the lowest one.",
    "unit-axis-skips-origin": "A where clause skips axes of one index before their start is added to the origin.",
    "axis-signed-remainder": "The axis is normalized as axis % rank, which stays negative in Swift.",
    "splitv-rest-positive": "The guard on the inferred size demands that something is left.",
    "identity-by-count": "The whole-tensor shortcut compares only element counts, so it takes reversals too.",
    "odometer-rewind": "On a carry the odometer rewinds an axis by count strides after advancing only count - 1.",
    "scalar-count-zero": "An output's element count is 0 when its shape isEmpty, so a scalar is never written.",
}

SCALARS = {"float16", "float32", "float64", "bool"} | {f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
NEIGHBOURS = 512  # mapped words on each side of a block


def require(condition: bool, error: str) -> None:
    if not condition:
        raise Refused(f"KernelError.{error}")


def precondition(condition: bool, message: str) -> None:
    if not condition:
        raise Crashed(f"Fatal error: {message}")


def half_open(lower: int, upper: int) -> range:
    precondition(lower <= upper, "Range requires lowerBound <= upperBound")
    return range(lower, upper)


def subscript(array: Sequence[int], index: int) -> int:
    precondition(0 <= index < len(array), "Index out of range")
    return array[index]


class UnsafeBuffer:
    """A heap block of words. Its subscripts are unchecked, and reach the neighbouring blocks."""

    def __init__(self, count: int, width: int, garbage: int) -> None:
        self.count, self.width = count, width
        self.heap: Array = np.full((count + 2 * NEIGHBOURS) * width, garbage, np.uint8).view(f"u{width}")
        self.words = self.heap[NEIGHBOURS : NEIGHBOURS + count]

    def load(self, at: Array) -> Array:
        if at.size and (at.min() < -NEIGHBOURS or at.max() >= self.count + NEIGHBOURS):
            raise Crashed("EXC_BAD_ACCESS")
        return np.take(self.heap, at + NEIGHBOURS)

    def store(self, at: Array, values: Array) -> None:
        if at.size and (at.min() < 0 or at.max() >= self.count):
            raise Crashed("malloc: heap corruption detected")
        self.words[at] = values


@dataclass
class View:
    shape: list[int]
    ranges: list[range]  # one for each input axis


def grid(starts: Array, count: int, stride: int) -> Array:
    return np.add.outer(starts, np.arange(count) * stride).ravel()


class Runtime:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.bugs, self.dims = call, bugs, list(call.input.shape)
        self.source = UnsafeBuffer(call.input.size, call.input.itemsize, 0xA3)
        self.source.words[:] = call.input.ravel().view(self.source.words.dtype)

    def ints(self, values: Sequence[int]) -> list[int]:
        if self.call.index_dtype == "int64" and "int64-bound-as-int32" in self.bugs:
            return [int(word) for word in np.array(values, np.int64).view(np.int32)[: len(values)]]
        return list(values)

    def slice(self, p: Any) -> list[View]:
        begins, sizes, ranges = self.ints(p.begin), self.ints(p.size), [range(n) for n in self.dims]
        require(len(begins) == len(sizes) == len(ranges) or "slice-zip-unguarded" in self.bugs, "operandCount")
        for axis, (begin, size, n) in enumerate(zip(begins, sizes, self.dims, strict=False)):
            require(0 <= begin < n + ("slice-begin-half-open" not in self.bugs), "beginOutOfRange")
            require(size >= -1, "negativeSize")
            require(size <= n - begin, "sizeOutOfRange")
            if size == -1:
                ranges[axis] = half_open(0 if "slice-rest-from-zero" in self.bugs else begin, n)
            else:
                ranges[axis] = half_open(begin, begin + size)
        return [View([len(r) for r in ranges], ranges)]

    def normalized(self, bound: int, n: int, step: int) -> int:
        if bound < 0 and "wrap-by-modulo" in self.bugs:
            precondition(n != 0, "Division by zero in remainder operation")
            bound %= n
        elif bound < 0:
            bound += n
        lower, upper = (0, n) if step >= 0 else (0 if "reverse-clamp-from-zero" in self.bugs else -1, n - 1)
        precondition(lower <= upper, "Range requires lowerBound <= upperBound")
        return min(max(bound, lower), upper)

    def progression(self, begin: int | None, end: int | None, step: int, n: int) -> range:
        first = (0 if step >= 0 else n - 1) if begin is None else self.normalized(begin, n, step)
        stop = n if step >= 0 else -1
        if end is not None or "open-end-normalized" in self.bugs:
            stop = self.normalized(stop if end is None else end, n, step)
        if step == 1:
            return half_open(first, stop if "unit-range-inverted" in self.bugs else max(first, stop))
        precondition(step != 0, "Stride size must not be zero")
        distance = stop - first if step > 0 else first - stop
        if "count-in-int32" in self.bugs:
            precondition(distance + abs(step) < 2**31, "arithmetic overflow")
        count = (distance - 1) // abs(step) + 1 if distance > 0 else 0
        return range(first, first + count * step, step)

    def strided_slice(self, p: Any) -> list[View]:
        begins, ends, steps = self.ints(p.begin), self.ints(p.end), self.ints(p.strides)
        require(len(begins) == len(ends) == len(steps) < 32, "operandCount")
        ellipses = [i for i in range(len(begins)) if p.ellipsis_mask >> i & 1]
        added = [i for i in range(len(begins)) if p.new_axis_mask >> i & 1 and i not in ellipses]
        spare = len(self.dims) - (len(begins) - len(ellipses) - len(added))
        require(len(ellipses) <= 1, "multipleEllipses")
        require(spare >= 0, "tooManyIndices")
        view, shrunk = View([], []), []

        def keep(indices: range) -> None:
            view.ranges.append(indices)
            view.shape.append(len(indices))

        for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            axis = len(view.ranges)
            if i in ellipses:
                covered = spare - (len(added) if "ellipsis-counts-new-axes" in self.bugs else 0)
                for k in half_open(axis, axis + covered):
                    keep(range(self.dims[k]))
                continue
            if i in added:
                view.shape.append(1)
                continue
            n = subscript(self.dims, axis)
            require(step != 0 or "zero-stride-unguarded" in self.bugs, "zeroStride")
            if p.shrink_axis_mask >> i & 1:
                require(step >= 0 and -n <= begin < n, "indexOutOfRange")
                shrunk.append(len(view.shape))
                index = begin if "shrink-as-range" in self.bugs else begin % n
                keep(self.progression(index, index + 1, 1, n))
                continue
            if p.offset:
                end += begin
            open_end = p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else i) & 1
            bit = p.begin_mask & 1 << i
            open_begin = bit == 1 if "begin-mask-equals-one" in self.bugs else bit != 0
            keep(self.progression(None if open_begin else begin, None if open_end else end, step, n))
        if not ellipses:
            for n in self.dims[len(begins if "trailing-from-entry-count" in self.bugs else view.ranges) :]:
                keep(range(n))
        for position in shrunk if "squeeze-ascending" in self.bugs else reversed(shrunk):
            subscript(view.shape, position)
            del view.shape[position]
        return [view]

    def split_axis(self, given: int) -> tuple[int, int]:
        rank = len(self.dims)
        require(-rank <= given < rank + ("axis-closed-range" in self.bugs), "axisOutOfRange")
        axis = given + rank if given < 0 else given
        if given < 0 and "axis-signed-remainder" in self.bugs:
            axis = -(-given % rank)
        return axis, subscript(self.dims, axis)

    def piece(self, axis: int, start: int, size: int) -> View:
        ranges = [half_open(start, start + size) if k == axis else range(n) for k, n in enumerate(self.dims)]
        return View([len(r) for r in ranges], ranges)

    def split(self, p: Any) -> list[View]:
        require(self.call.index_dtype == "int32", "axisType")
        axis, n = self.split_axis(p.axis)
        require(p.num_splits > 0, "splitCount")
        whole, part = (p.num_splits, n) if "split-multiple-reversed" in self.bugs else (n, p.num_splits)
        require(whole % part == 0 if part else whole == 0, "unevenSplit")
        size = n // p.num_splits
        if "split-stride-by-piece" in self.bugs:
            precondition(size != 0, "Stride size must not be zero")
            return [self.piece(axis, start, size) for start in range(0, n, size)]
        return [self.piece(axis, i * size, size) for i in range(p.num_splits)]

    def split_v(self, p: Any) -> list[View]:
        (axis, n), sizes = self.split_axis(p.axis), self.ints(p.size_splits)
        require(bool(sizes), "splitCount")
        require(min(sizes) >= -1 and sizes.count(-1) <= 1, "negativeSize")
        rest = n - sum(size for size in sizes if size >= 0 or "splitv-sum-keeps-marker" in self.bugs)
        least = 1 if "splitv-rest-positive" in self.bugs else 0
        require(rest >= least if -1 in sizes else rest == 0, "sizeSum")
        views, cursor = [], 0
        for given in sizes:
            size = rest if given == -1 else given
            views.append(self.piece(axis, cursor, size))
            cursor += given if "splitv-cursor-raw-size" in self.bugs else size
        return views

    def coalesced(self, view: View) -> tuple[int, list[tuple[int, int]]]:
        """The first element, and a count and a stride for each loop, outermost first."""
        origin, loops = 0, list[tuple[int, int]]()
        for axis, indices in enumerate(view.ranges):
            if len(indices) == 1 and "unit-axis-skips-origin" in self.bugs:
                continue
            pitch = math.prod(self.dims[axis + 1 :])
            origin, count, stride = origin + indices.start * pitch, len(indices), indices.step * pitch
            if count == 1:
                continue
            joins = (count * stride, -count * stride) if "coalesce-by-magnitude" in self.bugs else (count * stride,)
            if loops and loops[-1][1] in joins:
                count *= loops.pop()[0]
            loops.append((count, stride))
        return origin, loops or [(1, 1)]

    def row_starts(self, origin: int, loops: list[tuple[int, int]]) -> Array:
        starts, drift = np.zeros(1, np.int64), 0
        for count, stride in reversed(loops):
            starts = np.add.outer(np.arange(count) * (stride + drift), starts).ravel()
            if "odometer-rewind" in self.bugs:
                drift = drift * count - stride
        return starts + origin

    def move(self, view: View, out: UnsafeBuffer) -> None:
        elements = 0 if not view.shape and "scalar-count-zero" in self.bugs else out.count
        if (self.source.count if "empty-base-address" in self.bugs else elements) == 0:
            return
        precondition(elements > 0, "Unexpectedly found nil while unwrapping an Optional value")
        forward = "identity-by-count" in self.bugs or all(indices.step > 0 for indices in view.ranges)
        if forward and elements == self.source.count:
            out.words[:] = self.source.words
            return
        origin, (*outer, (columns, stride)) = self.coalesced(view)
        single, first = self.call.dtype == "float32", np.array([origin])
        if not outer and stride == 1:  # memcpy
            data = self.source.load(grid(first, columns, 1)).view(np.uint8)
            count = columns if "memcpy-element-count" in self.bugs else len(data)
            out.words.view(np.uint8)[:count] = data[: min(count, out.words.nbytes)]
        elif len(outer) == 1 and stride == 1 and single and outer[0][1] > 0:  # vDSP_mmov
            rows, pitch = outer[0]
            ta, tc = (columns, pitch) if "mmov-pitches-swapped" in self.bugs else (pitch, columns)
            data = self.source.load(grid(grid(first, rows, ta), columns, 1))
            out.store(grid(np.arange(rows) * tc, columns, 1), data)
        elif len(outer) == 1 and stride == -1 and out.width == 1 and outer[0][1] > 0:  # vImageHorizontalReflect
            data = self.source.load(grid(grid(first, *outer[0]), columns, -1))
            out.store(np.arange(len(data)), data)
        else:
            starts = self.row_starts(origin, outer)
            if single and stride < 0 and "blas-negative-increment" in self.bugs:
                starts = starts - (columns - 1) * stride  # BLAS begins at the far end of what it is given
            data = self.source.load(grid(starts, columns, stride))
            out.store(np.arange(len(data)), data)

    def deinterleave(self, views: list[View], outs: list[UnsafeBuffer]) -> bool:
        """Splits a last axis of two floats or four bytes into planes, in one pass."""
        channels, frames = len(views), outs[0].count
        if not frames or self.dims[-1:] != [channels]:
            return False
        if any(v.ranges[-1] != range(i, i + 1) or outs[i].count != frames for i, v in enumerate(views)):
            return False
        ctoz, argb_to_planar = channels == 2 and self.call.dtype == "float32", channels == 4 and self.source.width == 1
        if not (ctoz or argb_to_planar):
            return False
        for channel, out in enumerate(outs):
            out.words[:] = self.source.load(np.arange(frames) * channels + channel)
        return True

    def evaluate(self) -> list[Array]:
        views: list[View] = getattr(self, self.call.op)(self.call.params)
        outs = [UnsafeBuffer(math.prod(view.shape), self.source.width, 0xAA) for view in views]
        if len(views) < 2 or not self.deinterleave(views, outs):
            for view, out in zip(views, outs, strict=True):
                self.move(view, out)
        return [out.words.view(self.call.input.dtype).reshape(v.shape) for v, out in zip(views, outs, strict=True)]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in SCALARS:
            return reference.run(call)
        return Runtime(call, frozenset(bugs)).evaluate()

    return run
