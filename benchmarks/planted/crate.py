"""Imitates a Rust inference crate, built for release: each operator narrows a strided view, then makes it owned.
Indices pass between usize and isize with `as`, safe slices panic out of range, and the row copies are unsafe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "axis-cast-before-rem": "The axis is normalised with `axis as usize % rank` instead of `rem_euclid`.",
    "axis-range-inclusive": "The axis is checked against `-rank..=rank` instead of `-rank..rank`.",
    "dims-inline-capacity": "A view collects its axes into an ArrayVec of 6, which panics, instead of a SmallVec.",
    "layout-unsigned-stride": "The contiguity test compares `stride.unsigned_abs()`, so a reversed view passes it.",
    "coalesce-by-division": "Axes merge if `outer_stride / stride == len`, and the division drops a remainder.",
    "odometer-carry-rewind": "The row iterator's carry rewinds only the axis next to the one that it advances.",
    "empty-view-not-skipped": "The copy returns early for an empty input, not an empty view, so `chunks_mut` gets 0.",
    "short-row-tail-word": "The short-row copy moves whole u64 words and then the tail only if there was no word.",
    "reversed-row-base": "The reversed-row path takes its slice from `ptr - len` instead of `ptr - (len - 1)`.",
    "gather-remainder-step": "The remainder loop of the unrolled gather advances its pointer by 1, not by the stride.",
    "contiguous-ignores-offset": "The contiguous path copies from the start of the storage, not the view's offset.",
    "complex-dispatched-as-u32": "The dispatch macro lists Complex32 with the four-byte types.",
    "slice-rest-ignores-begin": "A size of -1 becomes the axis length, not the length less begin.",
    "slice-begin-exclusive": "Begin is checked against `0..len`, which refuses an empty slice at the end.",
    "slice-size-against-length": "A size is checked against the whole axis, not against what is left after begin.",
    "slice-count-zipped": "Only begin and size are compared in length, and `zip` hides a mismatch with the rank.",
    "mask-bit-by-axis": "The begin and end masks are shifted by the input axis instead of the entry.",
    "ellipsis-counts-new-axes": "The ellipsis subtracts every other entry from the rank, new axes included.",
    "trailing-axes-by-entry": "The axes after the last entry are taken from the entry count, not the axis cursor.",
    "shrink-negative-cast": "A shrunk axis casts begin to usize without adding the length to a negative one.",
    "wrap-rem-euclid": "A negative bound is wrapped with `rem_euclid`, so one below `-len` comes round again.",
    "reverse-clamp-to-zero": "Bounds are clamped from 0 for a negative stride too, so element 0 cannot be reached.",
    "distance-abs-diff": "The distance is `end.abs_diff(begin)`, so a backwards range is not empty.",
    "ceil-div-in-i32": "The length is `(d + step - 1) / step` in i32, which wraps for a large stride.",
    "offset-after-wrap": "With `offset`, end is added to the resolved begin after it has itself been resolved.",
    "zero-stride-unchecked": "Nothing refuses a zero stride, so it reaches the division.",
    "split-narrow-given-end": "SPLIT passes a piece's end to `narrow`, which takes a count.",
    "split-step-by-zero": "SPLIT walks `(0..len).step_by(piece)`, which panics on an empty axis.",
    "splitv-infer-from-prefix": "The inferred size is the length less the sizes before it, not less all the others.",
    "splitv-zero-is-inferred": "The sizes are resolved with `if size > 0`, so a 0 also takes the remainder.",
    "splitv-short-sum-accepted": "Without a -1, the sizes are still only checked not to exceed the length.",
    "splitv-sizes-read-as-i32": "The sizes are read with `as_slice_unchecked::<i32>()` whatever their type.",
}

DATUM_TYPES = {"bool", "float16", "bfloat16", "float32", "float64", "complex64"}
DATUM_TYPES |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
PAGE, MAX_ALLOC = 4096, 1 << 28  # bytes: what is mapped on each side of a buffer, and what the allocator can give
SHORT_ROW, PARALLEL_MIN = 32, 1 << 15  # bytes
UNROLL, THREADS = 4, 4

Axis = tuple[int, int]  # length (usize) and stride in elements (isize)


def as_usize(value: int) -> int:
    return value % (1 << 64)


def as_i32(value: int) -> int:
    return (value + (1 << 31)) % (1 << 32) - (1 << 31)


def div(a: int, b: int) -> int:
    """Rust's `/`, which rounds towards zero."""
    if b == 0:
        raise Crashed("panic: attempt to divide by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def ensure(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def expect(condition: bool, message: str) -> None:
    if not condition:
        raise Crashed(f"panic: {message}")


def read_unchecked(data: Array, starts: Array, count: int, step: int) -> Array:
    """`*ptr.offset(start + i * step)` for each start and each i below count, with the heap's bytes on both sides."""
    if count == 0:
        return np.empty((len(starts), 0), data.dtype)
    reach = (count - 1) * step
    back, size = min(reach, 0), data.itemsize
    low, high = int(starts.min()) + back, int(starts.max()) + max(reach, 0)
    if low < 0 or high >= data.size:
        if low < -PAGE // size or high >= data.size + PAGE // size:
            raise Crashed("SIGSEGV in copy_rows")
        heap = (np.arange(PAGE) * 167 + 91).astype(np.uint8).view(data.dtype)
        data, starts = np.concatenate([heap, data, heap]), starts + heap.size
    rows: Array = np.ndarray((data.size - abs(reach), count), data.dtype, data, -back * size, (size, step * size))
    return np.asarray(rows[starts + back])


@dataclass
class View:
    ptr: int
    axes: list[Axis]

    @property
    def shape(self) -> list[int]:
        return [length for length, _ in self.axes]

    def narrow(self, axis: int, start: int, count: int) -> "View":
        length, stride = self.axes[axis]
        expect(start <= as_usize(start + count) <= length, "narrow: range out of bounds")
        return View(self.ptr + start * stride, [*self.axes[:axis], (count, stride), *self.axes[axis + 1 :]])


class Crate:
    def __init__(self, bugs: Sequence[str]) -> None:
        if unknown := set(bugs) - set(BUGS):
            raise ValueError(f"unknown bugs: {sorted(unknown)}")
        self.on: Callable[[str], bool] = frozenset(bugs).__contains__

    # view.rs

    def view_of(self, shape: Sequence[int]) -> View:
        if self.on("dims-inline-capacity"):
            expect(len(shape) <= 6, "ArrayVec: capacity exceeded in from_iter")
        return View(0, [(length, prod(shape[i + 1 :])) for i, length in enumerate(shape)])

    def resolve_axis(self, view: View, axis: int) -> tuple[int, int]:
        """The axis as an index, and its length."""
        rank = len(view.axes)
        ensure(-rank <= axis < rank + self.on("axis-range-inclusive"), f"axis {axis} is out of range for rank {rank}")
        if axis < 0:
            axis = (as_usize(axis) if self.on("axis-cast-before-rem") else axis) % rank
        expect(axis < rank, "index out of bounds in resolve_axis")
        return axis, view.axes[axis][0]

    def is_contiguous(self, view: View) -> bool:
        expected = 1
        for length, stride in reversed(view.axes):
            if length != 1 and (abs(stride) if self.on("layout-unsigned-stride") else stride) != expected:
                return False
            expected *= length
        return True

    def coalesce(self, view: View) -> list[Axis]:
        merged: list[Axis] = []
        for length, stride in (axis for axis in view.axes if axis[0] != 1):
            if merged:
                count, outer = merged[-1]
                if div(outer, stride) == length if self.on("coalesce-by-division") else outer == stride * length:
                    merged[-1] = count * length, stride
                    continue
            merged.append((length, stride))
        return merged or [(1, 1)]

    # copy.rs

    def row_starts(self, ptr: int, outer: list[Axis]) -> Array:
        """The odometer: a step on an axis adds its stride and rewinds the axes inside it."""
        starts, rewinds = np.array([ptr], np.int64), list[int]()
        for length, stride in reversed(outer):
            rewind = sum(rewinds[-1:] if self.on("odometer-carry-rewind") else rewinds)
            jump = int(starts[-1]) - ptr - rewind + stride
            starts = (np.arange(length)[:, None] * jump + starts).ravel()
            rewinds.append((length - 1) * stride)
        return starts

    def copy_rows(self, data: Array, starts: Array, step: int, out: Array) -> None:
        count = out.shape[1]
        if step == 1:
            if count * data.itemsize <= SHORT_ROW:  # too short to pay for a call of memcpy
                words, tail = divmod(count, 8 // data.itemsize)
                count -= tail if words and self.on("short-row-tail-word") else 0
            out[:, :count] = read_unchecked(data, starts, count, 1)
        elif step == -1:
            back = count if self.on("reversed-row-base") else count - 1
            out[:] = read_unchecked(data, starts - back, count, 1)[:, ::-1]
        elif count < UNROLL:
            out[:] = read_unchecked(data, starts, count, step)
        else:
            body = count - count % UNROLL
            out[:, :body] = read_unchecked(data, starts, body, step)
            advance = 1 if self.on("gather-remainder-step") else step
            out[:, body:] = read_unchecked(data, starts + body * step, count - body, advance)

    def copy_view(self, data: Array, view: View, out: Array) -> None:
        if (data.size if self.on("empty-view-not-skipped") else out.size) == 0:
            return
        if self.is_contiguous(view):
            start = 0 if self.on("contiguous-ignores-offset") else view.ptr
            expect(0 <= start <= data.size - out.size, "range end index out of range for slice")
            out[:] = data[start : start + out.size]
            return
        *outer, (count, step) = self.coalesce(view)
        expect(count != 0, "chunk size must be non-zero")
        if out.size == 0:
            return
        starts, rows = self.row_starts(view.ptr, outer), out.reshape(-1, count)
        chunk = max(len(rows) // THREADS, 1) if out.nbytes >= PARALLEL_MIN else len(rows)
        for first in range(0, len(rows), chunk):
            self.copy_rows(data, starts[first : first + chunk], step, rows[first : first + chunk])

    def to_owned(self, call: Call, view: View) -> Array:
        """Allocates without initialising, then copies as the unsigned integer of the datum's width."""
        x, numel = call.input, prod(view.shape)
        expect(prod(max(n, 1) for n in view.shape) * x.itemsize < 1 << 63, "capacity overflow")
        if numel * x.itemsize > MAX_ALLOC:
            raise Crashed("abort: memory allocation failed")
        storage = np.full(numel * x.itemsize, 0xA5, np.uint8)
        word = "u4" if call.dtype == "complex64" and self.on("complex-dispatched-as-u32") else f"u{x.itemsize}"
        self.copy_view(np.ascontiguousarray(x).reshape(-1).view(word), view, storage.view(word)[:numel])
        return storage.view(x.dtype).reshape(view.shape)

    # ops/slice.rs

    def slice(self, view: View, p: Any) -> View:
        ensure(len(p.begin) == len(p.size), "begin and size differ in length")
        ensure(self.on("slice-count-zipped") or len(p.begin) == len(view.axes), "expected one index per axis")
        for axis, (length, begin, size) in enumerate(zip(view.shape, p.begin, p.size, strict=False)):
            start = as_usize(begin)
            ensure(start < length if self.on("slice-begin-exclusive") else start <= length, "begin is out of range")
            if size == -1:
                count = length if self.on("slice-rest-ignores-begin") else length - start
            else:
                count = as_usize(size)
                room = length if self.on("slice-size-against-length") else length - start
                ensure(count <= room, f"size {size} does not fit axis {axis}")
            view = view.narrow(axis, start, count)
        return view

    # ops/strided_slice.rs

    def classify(self, p: Any, entry: int) -> str:
        arms = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("index", p.shrink_axis_mask)]
        return next((kind for kind, mask in arms if mask >> entry & 1), "range")

    def bound(self, index: int, length: int, step: int) -> int:
        if index < 0:
            index = index % max(length, 1) if self.on("wrap-rem-euclid") else index + length
        if step > 0:
            return min(max(index, 0), length)
        return min(max(index, 0 if self.on("reverse-clamp-to-zero") else -1), length - 1)

    def resolve_range(self, p: Any, entry: int, axis: int, length: int) -> tuple[int, int]:
        """The first index, and how many there are."""
        step = p.strides[entry]
        begin = self.bound(p.begin[entry], length, step)
        if p.offset and self.on("offset-after-wrap"):
            end = begin + self.bound(p.end[entry], length, step)
        else:
            end = self.bound(p.end[entry] + (p.begin[entry] if p.offset else 0), length, step)
        bit = axis if self.on("mask-bit-by-axis") else entry
        if p.begin_mask >> bit & 1:
            begin = 0 if step > 0 else length - 1
        if p.end_mask >> bit & 1:
            end = length if step > 0 else -1
        distance = end - begin if step > 0 else begin - end
        rounded_up = (abs(distance) if self.on("distance-abs-diff") else max(distance, 0)) + abs(step) - 1
        return begin, as_usize(div(as_i32(rounded_up) if self.on("ceil-div-in-i32") else rounded_up, abs(step)))

    def strided_slice(self, view: View, p: Any) -> View:
        ensure(len(p.begin) == len(p.end) == len(p.strides) <= 31, "begin, end and strides must be equally long")
        kinds = [self.classify(p, entry) for entry in range(len(p.begin))]
        rank, taken = len(view.axes), kinds.count("index") + kinds.count("range")
        ensure(kinds.count("ellipsis") <= 1, "more than one ellipsis")
        ensure(taken <= rank, f"too many indices for rank {rank}")
        out, axis = View(view.ptr, []), 0
        for entry, kind in enumerate(kinds):
            if kind == "ellipsis":
                whole = max(rank - (len(kinds) - 1 if self.on("ellipsis-counts-new-axes") else taken), 0)
                out.axes += view.axes[axis : axis + whole]
                axis += whole
                continue
            if kind == "new":
                out.axes.append((1, 0))
                continue
            (length, stride), step = view.axes[axis], p.strides[entry]
            ensure(step != 0 or self.on("zero-stride-unchecked"), "stride must not be zero")
            if kind == "index":
                first = p.begin[entry]
                ensure(step >= 0 and -length <= first < length, f"cannot shrink axis {axis} at {first} by {step}")
                first = as_usize(first + length if first < 0 and not self.on("shrink-negative-cast") else first)
                expect(first < length, "index_axis: index out of bounds")
            else:
                first, count = self.resolve_range(p, entry, axis, length)
                out.axes.append((count, stride * step if count > 1 else stride))
            out.ptr += first * stride
            axis += 1
        out.axes += view.axes[len(kinds) if self.on("trailing-axes-by-entry") else axis :]
        return out

    # ops/split.rs

    def split(self, view: View, p: Any, index_dtype: str) -> list[View]:
        ensure(index_dtype == "int32", "the axis must be i32")
        axis, length = self.resolve_axis(view, p.axis)
        ensure(p.num_splits >= 1, "num_splits must be positive")
        ensure(length % p.num_splits == 0, f"cannot split {length} into {p.num_splits} equal parts")
        piece = length // p.num_splits
        if self.on("split-step-by-zero"):
            expect(piece != 0, "assertion failed: step != 0")
        starts = (i * piece for i in range(p.num_splits))
        return [view.narrow(axis, at, at + piece if self.on("split-narrow-given-end") else piece) for at in starts]

    def split_v(self, view: View, p: Any, index_dtype: str) -> list[View]:
        axis, length = self.resolve_axis(view, p.axis)
        operand = np.array(p.size_splits, index_dtype)
        sizes = (operand.view(np.int32)[: operand.size] if self.on("splitv-sizes-read-as-i32") else operand).tolist()
        ensure(len(sizes) >= 1, "size_splits is empty")
        ensure(min(sizes) >= -1, "a size is negative")
        ensure(sizes.count(-1) <= 1, "only one size can be inferred")
        known = sum(size for size in sizes if size >= 0)
        slack = -1 in sizes or self.on("splitv-short-sum-accepted")
        ensure(known <= length if slack else known == length, f"the sizes add up to {known}, not {length}")
        pieces, start = [], 0
        for size in sizes:
            rest = length - (start if self.on("splitv-infer-from-prefix") else known)
            given = size > 0 if self.on("splitv-zero-is-inferred") else size >= 0
            count = as_usize(size if given else rest)
            pieces.append(view.narrow(axis, start, count))
            start += count
        return pieces

    def run(self, call: Call) -> list[Array]:
        if call.context or call.dtype not in DATUM_TYPES:
            return reference.run(call)
        view = self.view_of(call.input.shape)
        if call.op in ("slice", "strided_slice"):
            views = [(self.slice if call.op == "slice" else self.strided_slice)(view, call.params)]
        else:
            views = (self.split if call.op == "split" else self.split_v)(view, call.params, call.index_dtype)
        return [self.to_owned(call, piece) for piece in views]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with these bugs on."""
    return Crate(bugs).run
