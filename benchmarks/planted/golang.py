"""Imitates a pure Go inference runtime: flat slices whose bounds checks panic, copy kernels that are generic over
the element size, and a parallelFor that fans rows out to goroutines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-cast-as-int32": "intsOf casts an index vector's bytes to []int32 without switching on its dtype.",
    "axis-read-unsigned": "The axis is int(binary.LittleEndian.Uint32(b)), with no int32 conversion in between.",
    "indices-under-once": "Index operands are decoded inside a sync.Once, even when they are run-time inputs.",
    "two-byte-instantiation": "The size switch's case 2 was pasted from case 1 and still instantiates with uint8.",
    "chunk-rounds-down": "parallelFor gives each worker rows/workers rows, and nobody gets the remainder.",
    "loop-variable-captured": "The goroutines of the split loop close over lo and hi, and all see the last values.",
    "grain-of-empty-row": "The split loop has no skip for an empty piece, so parallelFor divides by a row length of 0.",
    "worker-odometer-at-zero": "A gather worker starts its coordinates at zero instead of unravelling its first row.",
    "nil-shape-is-empty": "isEmpty also returns true for len(shape) == 0, so a scalar output is never written.",
    "coordinates-fixed-array": "The gather keeps its row coordinates in a [4]int, whatever the number of outer axes.",
    "merge-ignores-outer-step": "Coalescing folds a whole inner axis into its neighbour without testing that step.",
    "merge-start-unscaled": "Coalescing scales the outer axis's length and count by the inner length, not its start.",
    "same-size-is-identity": "The single-copy shortcut is taken whenever len(dst) == len(src), even when reversing.",
    "unrolled-tail-unstepped": "The tail of the four-way unrolled strided loop advances with p++, not p += step.",
    "short-row-fallthrough": "The switch that copies rows of up to 4 elements lacks the fallthrough from case 3.",
    "slice-rest-ignores-begin": "A SLICE size of -1 becomes the axis length, without subtracting begin.",
    "slice-size-against-dim": "SLICE compares size with the axis length, not with what is left of it after begin.",
    "slice-begin-at-end": "SLICE checks begin with the helper for element indices, which refuses begin == dim.",
    "end-mask-precedence": "The end mask is tested as mask&1<<i != 0, which Go parses as (mask&1)<<i.",
    "ellipsis-counts-new-axes": "The ellipsis spans the rank less all other entries, including the new axes.",
    "shrink-deletes-in-place": "append(shape[:i], shape[i+1:]...) drops shrunk axes in ascending order of old index.",
    "shrink-wrap-shadowed": "A negative shrink index is wrapped by b := b + dim inside the if, which shadows b.",
    "offset-after-wrap": "With offset, begin is added to end only after both have had the length added if negative.",
    "reverse-clamp-floor": "A backward range clamps its bounds to 0...dim-1 instead of -1...dim-1.",
    "count-truncates-to-one": "The count is (d-1)/step+1 unless d < 0, and Go's division truncates -1/step to 0.",
    "count-in-int32": "The count is (d+step-1)/step on int32 values, which wraps for a large stride.",
    "zero-stride-error-dropped": "The error from checkStrides is assigned to a shadowed err and never returned.",
    "axis-bound-inclusive": "normalizeAxis tests axis > rank instead of axis >= rank.",
    "pitch-assumes-equal-pieces": "The loop that both splits share takes the source pitch as n*len(outputs).",
    "outputs-sorted-as-strings": "Pieces are kept in a map by name and listed with sort.Strings, so 10 comes before 2.",
    "inferred-index-zero-value": "SPLIT_V fills in the -1 only if inferred > 0, which misses the first place.",
    "sizes-may-fall-short": "SPLIT_V refuses sizes whose sum is above the axis length, but not below it.",
}

GOMAXPROCS, GRAIN, MAX_ALLOC = 4, 1024, 1 << 28  # GRAIN: the fewest elements that are worth a goroutine
DTYPES = {"bool", "int8", "uint8", "int16", "uint16", "float16", "bfloat16"}
DTYPES |= {"int32", "uint32", "float32", "int64", "uint64", "float64", "complex64"}


@dataclass
class Axis:
    dim: int
    start: int
    step: int
    count: int


def wrap(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def quo(a: int, b: int) -> int:
    """Go's division, which truncates."""
    if b == 0:
        raise Crashed("panic: integer divide by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def index(i: int, length: int) -> int:
    if not 0 <= i < length:
        raise Crashed("panic: index out of range")
    return i


def make(shape: Sequence[int], like: Array) -> Array:
    if min(shape, default=0) < 0 or prod(max(n, 1) for n in shape) > (1 << 56 if 0 in shape else MAX_ALLOC):
        raise Crashed("panic: makeslice: len out of range")
    return np.zeros(shape, like.dtype)


def reslice(src: Array, starts: Array, n: int) -> Array:
    """src[s:s+n] for each start. That is checked against the capacity, and buffers are rounded up to 64 bytes."""
    spare, top = -src.nbytes % 64 // src.itemsize, int(starts.max()) + n
    if starts.min() < 0 or top > len(src) + spare:
        raise Crashed("panic: slice bounds out of range")
    if top > len(src):
        src = np.concatenate([src, np.zeros(spare, src.dtype)])
    rows: Array = np.ndarray((len(src) - n + 1, n), src.dtype, src, 0, src.strides * 2)[starts]
    return rows


@dataclass(frozen=True)
class Runtime:
    on: frozenset[str]

    def ints_of(self, values: Sequence[int], dtype: str) -> list[int]:
        if dtype == "int64" and "int64-cast-as-int32" in self.on:
            return [int(v) for v in np.array(values, "<i8").view("<i4")[: len(values)]]
        return list(values)

    def words(self, tensor: Array) -> Array:
        """unsafe.Slice((*T)(data), numel), with T chosen by the element size."""
        size = 1 if tensor.itemsize == 2 and "two-byte-instantiation" in self.on else tensor.itemsize
        return np.ascontiguousarray(tensor).reshape(-1).view(f"u{size}")[: tensor.size]

    def parallel_for(self, rows: int, row_length: int) -> list[tuple[int, int]]:
        """The rows lo...hi of each goroutine."""
        workers = max(1, min(GOMAXPROCS, rows // max(1, quo(GRAIN, row_length))))
        chunk = rows // workers if "chunk-rounds-down" in self.on else (rows + workers - 1) // workers
        return [(w * chunk, min(rows, (w + 1) * chunk)) for w in range(workers) if w * chunk < rows]

    def copy_rows(self, dst: Array, src: Array, starts: Array, n: int) -> None:
        """Rows of up to 4 elements are assigned by a switch, from the last element down, to save a memmove call."""
        first = 2 if n in (3, 4) and "short-row-fallthrough" in self.on else 0
        dst.reshape(-1, n)[:, first:] = reslice(src, starts, n)[:, first:]

    def copy_strided(self, dst: Array, src: Array, starts: Array, n: int, step: int) -> None:
        columns = np.arange(n) * step
        if "unrolled-tail-unstepped" in self.on:
            columns[n & ~3 :] = (n & ~3) * step + np.arange(n & 3)
        index(int(starts.min() + columns.min()), len(src))
        index(int(starts.max() + columns.max()), len(src))
        dst.reshape(-1, n)[:] = src[starts[:, None] + columns]

    def coalesce(self, axes: list[Axis]) -> list[Axis]:
        """Folds whole trailing axes into the one before them, to make rows as long as possible."""
        axes = list(axes) or [Axis(1, 0, 1, 1)]
        while len(axes) > 1:
            a, inner = axes[-2:]
            if (inner.start, inner.step, inner.count) != (0, 1, inner.dim):
                break
            if a.step != 1 and "merge-ignores-outer-step" not in self.on:
                break
            start = a.start if "merge-start-unscaled" in self.on else a.start * inner.dim
            axes[-2:] = [Axis(a.dim * inner.dim, start, 1, a.count * inner.dim)]
        return axes

    def gather(self, x: Array, axes: list[Axis], shape: list[int]) -> list[Array]:
        y = make(shape, x)
        if y.size == 0 or (not shape and "nil-shape-is-empty" in self.on):
            return [y]
        src, dst = self.words(x), self.words(y)
        if len(dst) == len(src) and ("same-size-is-identity" in self.on or all(a.step > 0 for a in axes)):
            dst[:] = src
            return [y]
        *outer, last = self.coalesce(axes)
        if outer and "coordinates-fixed-array" in self.on:
            index(len(outer) - 1, 4)
        rows, n = prod(a.count for a in outer), last.count
        for lo, hi in self.parallel_for(rows, n):
            index(hi * n - 1, len(dst))
            row = np.arange(hi - lo) + (0 if "worker-odometer-at-zero" in self.on else lo)
            starts, pitch = np.full(hi - lo, wrap(last.start, 64)), last.dim
            for a in reversed(outer):
                row, coordinate = np.divmod(row, a.count)
                starts += (a.start + coordinate * a.step) * pitch
                pitch *= a.dim
            if last.step == 1:
                self.copy_rows(dst[lo * n : hi * n], src, starts, n)
            else:
                self.copy_strided(dst[lo * n : hi * n], src, starts, n, last.step)
        return [y]

    def slice(self, call: Call) -> list[Array]:
        x, p = call.input, call.params
        begins, sizes = self.ints_of(p.begin, call.index_dtype), self.ints_of(p.size, call.index_dtype)
        if not len(begins) == len(sizes) == x.ndim:
            raise Refused(f"slice: got {len(begins)} begins and {len(sizes)} sizes for rank {x.ndim}")
        axes = []
        for dim, begin, size in zip(x.shape, begins, sizes, strict=True):
            if begin < 0 or (begin >= dim if "slice-begin-at-end" in self.on else begin > dim):
                raise Refused(f"slice: begin {begin} out of range for length {dim}")
            past = size > (dim if "slice-size-against-dim" in self.on else dim - begin)
            if size < -1 or past:
                raise Refused(f"slice: size {size} out of range for length {dim}")
            rest = dim if "slice-rest-ignores-begin" in self.on else dim - begin
            axes.append(Axis(dim, begin, 1, rest if size == -1 else size))
        return self.gather(x, axes, [a.count for a in axes])

    def resolve_range(self, call: Call, i: int, dim: int, entry: Sequence[int]) -> Axis:
        p, (begin, end, step), late = call.params, entry, "offset-after-wrap" in self.on
        if p.offset and not late:
            end += begin
        begin, end = (v + dim if v < 0 else v for v in (begin, end))
        if p.offset and late:
            end += begin
        low, high = (0, dim) if step > 0 else (0 if "reverse-clamp-floor" in self.on else -1, dim - 1)
        begin, end = (min(max(v, low), high) for v in (begin, end))
        if p.begin_mask >> i & 1:
            begin = 0 if step > 0 else dim - 1
        if (p.end_mask & 1) << i if "end-mask-precedence" in self.on else p.end_mask >> i & 1:
            end = dim if step > 0 else -1
        d = end - begin if step > 0 else begin - end
        if d < 0 or (d == 0 and "count-truncates-to-one" not in self.on):
            return Axis(dim, begin, step, 0)
        if "count-in-int32" in self.on:
            return Axis(dim, begin, step, quo(wrap(d + abs(step) - 1, 32), abs(step)))
        return Axis(dim, begin, step, quo(d - 1, abs(step)) + 1)

    def resolve_index(self, dim: int, begin: int, step: int) -> Axis:
        if step < 0 or not -dim <= begin < dim:
            raise Refused(f"strided_slice: cannot shrink length {dim} at {begin} with stride {step}")
        return Axis(dim, begin + dim if begin < 0 and "shrink-wrap-shadowed" not in self.on else begin, 1, 1)

    def strided_slice(self, call: Call) -> list[Array]:
        x, p = call.input, call.params
        if not len(p.begin) == len(p.end) == len(p.strides) <= 31:
            raise Refused("strided_slice: begin, end and strides must have one length, of at most 31")
        entries = list(zip(*(self.ints_of(v, call.index_dtype) for v in (p.begin, p.end, p.strides)), strict=True))
        live = (1 << len(entries)) - 1
        ellipsis = p.ellipsis_mask & live
        new = p.new_axis_mask & live & ~ellipsis
        taking = [e for i, e in enumerate(entries) if not (ellipsis | new) >> i & 1]
        if ellipsis.bit_count() > 1 or len(taking) > x.ndim:
            raise Refused(f"strided_slice: too many indices for rank {x.ndim}")
        if any(e[2] == 0 for e in taking) and "zero-stride-error-dropped" not in self.on:
            raise Refused("strided_slice: stride must not be 0")
        span = x.ndim - (len(entries) - 1 if "ellipsis-counts-new-axes" in self.on else len(taking))
        axes: list[Axis] = []
        shape: list[int] = []
        shrunk = []
        for i, entry in enumerate(entries):
            if ellipsis >> i & 1:
                dims = x.shape[len(axes) : len(axes) + max(span, 0)]
                axes += [Axis(dim, 0, 1, dim) for dim in dims]
                shape += dims
            elif new >> i & 1:
                shape.append(1)
            elif p.shrink_axis_mask >> i & 1:
                axes.append(self.resolve_index(x.shape[len(axes)], entry[0], entry[2]))
                shrunk.append(len(shape))
                shape.append(1)
            else:
                axes.append(self.resolve_range(call, i, x.shape[len(axes)], entry))
                shape.append(axes[-1].count)
        shape += x.shape[len(axes) :]
        axes += [Axis(dim, 0, 1, dim) for dim in x.shape[len(axes) :]]
        for i in shrunk if "shrink-deletes-in-place" in self.on else shrunk[::-1]:
            if i >= len(shape):
                raise Crashed("panic: slice bounds out of range")
            del shape[i]
        return self.gather(x, axes, shape)

    def normalize_axis(self, axis: int, rank: int) -> int:
        given = axis & 0xFFFFFFFF if "axis-read-unsigned" in self.on else axis
        axis = given + rank if given < 0 else given
        if axis < 0 or (axis > rank if "axis-bound-inclusive" in self.on else axis >= rank):
            raise Refused(f"axis {given} out of range for rank {rank}")
        return index(axis, rank)

    def scatter(self, x: Array, axis: int, sizes: list[int]) -> list[Array]:
        rows, inner = prod(x.shape[:axis]), prod(x.shape[axis + 1 :])
        src, column, pieces = self.words(x), 0, []
        for size in sizes:
            pieces.append(make((*x.shape[:axis], size, *x.shape[axis + 1 :]), x))
            dst, n = self.words(pieces[-1]), size * inner
            if len(dst) == 0 and "grain-of-empty-row" not in self.on:
                continue
            pitch = n * len(sizes) if "pitch-assumes-equal-pieces" in self.on else x.shape[axis] * inner
            chunks = self.parallel_for(rows, n)
            for lo, hi in chunks[-1:] if "loop-variable-captured" in self.on else chunks:
                self.copy_rows(dst[lo * n : hi * n], src, np.arange(lo, hi) * pitch + column, n)
            column += n
        order = sorted(range(len(pieces)), key=str if "outputs-sorted-as-strings" in self.on else int)
        return [pieces[i] for i in order]

    def split(self, call: Call) -> list[Array]:
        x, count = call.input, call.params.num_splits
        if call.index_dtype != "int32":
            raise Refused("split: axis must be int32")
        axis = self.normalize_axis(call.params.axis, x.ndim)
        if count < 1 or x.shape[axis] % count:
            raise Refused(f"split: cannot divide length {x.shape[axis]} into {count}")
        return self.scatter(x, axis, [x.shape[axis] // count] * count)

    def split_v(self, call: Call) -> list[Array]:
        x, sizes = call.input, self.ints_of(call.params.size_splits, call.index_dtype)
        axis = self.normalize_axis(call.params.axis, x.ndim)
        if not sizes or min(sizes) < -1 or sizes.count(-1) > 1:
            raise Refused("split_v: want one or more sizes, none negative but for a single -1")
        inferred = sizes.index(-1) if -1 in sizes else -1
        rest = x.shape[axis] - sum(size for size in sizes if size >= 0)
        if rest < 0 or (rest > 0 and inferred < 0 and "sizes-may-fall-short" not in self.on):
            raise Refused(f"split_v: sizes do not add up to {x.shape[axis]}")
        if inferred > 0 if "inferred-index-zero-value" in self.on else inferred >= 0:
            sizes[inferred] = rest
        return self.scatter(x, axis, sizes)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with those bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    rt = Runtime(frozenset(bugs))
    registry = {"slice": rt.slice, "strided_slice": rt.strided_slice, "split": rt.split, "split_v": rt.split_v}

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in DTYPES:
            return reference.run(call)
        if "indices-under-once" in rt.on:
            call = decoy(call) or call  # the indices of the model's first invocation
        return registry[call.op](call)

    return run
