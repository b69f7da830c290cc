"""A graph compiler: it imports the four operators, canonicalises them to one internal slice,
runs a few optimisation passes over it and lowers it to a loop nest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "rank-limit": "The importer refuses inputs with more than six axes.",
    "uint32-not-mapped": "The importer's type table has no entry for uint32.",
    "zero-point-signed": "Zero points of uint8 tensors are verified against the range of int8.",
    "int64-attribute-words": "SLICE reads a constant int64 begin as int32 words.",
    "dynamic-rest-whole": "A run-time size of -1 in SLICE becomes the whole axis, not the rest of it.",
    "begin-at-end-refused": "SLICE refuses a begin that equals the axis length.",
    "past-end-unchecked": "SLICE does not check that the window ends within the axis.",
    "ellipsis-counts-new-axes": "New axes are subtracted from the axes that an ellipsis covers.",
    "shrink-not-wrapped": "A negative index on a shrunk axis does not get the length added.",
    "offset-not-imported": "The offset option of STRIDED_SLICE is dropped on import.",
    "reverse-end-clamp": "An explicit end is clamped to 0, not to -1, when the stride is negative.",
    "begin-mask-by-axis": "The begin mask is indexed by input axis, not by entry.",
    "trip-count-overflow": "The rounding-up sum in the length of a range overflows int32.",
    "squeeze-all-ones": "Shrinking becomes a squeeze without axes, which drops every axis of length 1.",
    "split-lowest-axis": "SPLIT refuses the axis -rank.",
    "uneven-unchecked": "SPLIT does not check that the number of pieces divides the axis.",
    "single-split-erased": "A SPLIT with one output is erased while its result is still in use.",
    "inferred-ignores-later": "The inferred size of SPLIT_V subtracts only the sizes before it.",
    "zero-size-as-inferred": "SPLIT_V takes the first size of 0 or less for the one to infer.",
    "results-sorted-by-name": "Results are ordered by name, so that out10 comes before out2.",
    "empty-folds-flat": "An empty result of a non-empty input is folded to a constant of shape [0].",
    "identity-ignores-step": "A slice that keeps every length is removed even if it reverses an axis.",
    "cse-short-key": "Common slices are matched on their first four axes only.",
    "reverse-from-stop": "A backward range is turned forward from its stop, not from its last element.",
    "fuse-ignores-outer-step": "A loop is fused with a whole inner axis even if it skips rows.",
    "no-loops-crash": "Lowering takes the innermost loop of a nest that has none left.",
    "vector-tail-dropped": "The vectorised inner loop has no scalar epilogue.",
    "unroll-step-unscaled": "An unrolled strided loop advances by the unroll factor, without the stride.",
    "parallel-remainder": "The outer loop of a large nest is shared among threads without its remainder.",
    "stride-immediate-16": "Loop strides are emitted as signed 16-bit immediates.",
    "float64-demoted": "Float64 elements are legalised through float32 and lose their low bits.",
    "complex-one-lane": "Loads and stores of complex elements move only the real part.",
}

FAILED = "compilation failed"
VECTOR_BYTES, UNROLL, THREADS, PARALLEL_FROM, POISON = 32, 4, 4, 16384, 0xCD


@dataclass(frozen=True)
class Dim:
    start: int
    step: int
    count: int


@dataclass(frozen=True)
class Slice:
    """The one internal operator: a Dim for each input axis, and then a reshape."""

    dims: tuple[Dim, ...]
    shape: tuple[int, ...]


def require(condition: bool, message: str = FAILED) -> None:
    if not condition:
        raise Refused(message)


def box(dims: list[Dim]) -> Slice:
    return Slice(tuple(dims), tuple(d.count for d in dims))


def bit(mask: int, i: int) -> bool:
    return bool(mask >> i & 1)


class Compilation:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.bugs = call, bugs
        self.p: Any = call.params
        self.x: Array = call.input
        self.shape: tuple[int, ...] = self.x.shape
        self.static = str(call.index_mode).startswith("const")

    def run(self) -> list[Array]:
        self.verify_types()
        importers = {"slice": self.slice, "strided_slice": self.strided, "split": self.split, "split_v": self.split_v}
        results = {f"out{i}": node for i, node in enumerate(importers[self.call.op]())}
        names = sorted(results) if "results-sorted-by-name" in self.bugs else list(results)
        return [self.evaluate(node) for node in self.share_common([results[name] for name in names])]

    # Import and canonicalisation.

    def verify_types(self) -> None:
        require("rank-limit" not in self.bugs or self.x.ndim <= 6, "tensors of rank above 6 are not supported")
        require("uint32-not-mapped" not in self.bugs or self.x.dtype != np.uint32)
        if "zero-point-signed" in self.bugs and self.call.quantization and self.x.dtype == np.uint8:
            require(self.call.quantization.zero_point <= 127, "zero point is outside the storage type")

    def slice(self) -> list[Slice]:
        begins = list(self.p.begin)
        require(len(begins) == len(self.p.size) == self.x.ndim, "begin and size must match the rank")
        if "int64-attribute-words" in self.bugs and self.static and self.call.index_dtype == "int64":
            begins = np.array(begins, "<i8").view("<i4")[: len(begins)].tolist()
        dims = []
        for begin, size, n in zip(begins, self.p.size, self.shape, strict=True):
            require(0 <= begin <= (n - 1 if "begin-at-end-refused" in self.bugs else n), "begin is out of bounds")
            require(size >= -1)
            require(size <= n - begin or "past-end-unchecked" in self.bugs)
            if size == -1:
                size = n if "dynamic-rest-whole" in self.bugs and not self.static else n - begin
            dims.append(Dim(begin, 1, size))
        return [box(dims)]

    def strided(self) -> list[Slice]:
        p, entries = self.p, range(len(self.p.begin))
        require(len(p.begin) == len(p.end) == len(p.strides) <= 31, "index vectors must be equally long")
        require(sum(bit(p.ellipsis_mask, i) for i in range(32)) <= 1, "more than one ellipsis")
        spare = self.x.ndim - sum(not bit(p.ellipsis_mask | p.new_axis_mask, i) for i in entries)
        require(spare >= 0, "too many indices")
        if "ellipsis-counts-new-axes" in self.bugs:
            spare = max(self.x.ndim - len(entries) + 1, 0)
        dims: list[Dim] = []
        shape: list[int] = []
        for i in entries:
            axis = len(dims)
            if bit(p.ellipsis_mask, i):
                dims += [Dim(0, 1, n) for n in self.shape[axis : axis + spare]]
                shape += self.shape[axis : axis + spare]
            elif bit(p.new_axis_mask, i):
                shape.append(1)
            elif bit(p.shrink_axis_mask, i):
                index, n = p.begin[i], self.shape[axis]
                require(p.strides[i] > 0 and -n <= index < n)
                dims.append(Dim(index if "shrink-not-wrapped" in self.bugs else index % n, 1, 1))
            else:
                dims.append(self.resolve_range(i, axis))
                shape.append(dims[-1].count)
        rest = self.shape[len(dims) :]
        shape += rest
        if "squeeze-all-ones" in self.bugs and any(bit(p.shrink_axis_mask, i) for i in entries):
            shape = [n for n in shape if n != 1]
        return [Slice((*dims, *(Dim(0, 1, n) for n in rest)), tuple(shape))]

    def resolve_range(self, i: int, axis: int) -> Dim:
        p, n = self.p, self.shape[axis]
        start, stop, step = p.begin[i], p.end[i], p.strides[i]
        require(step != 0, "a stride is zero")
        if p.offset and "offset-not-imported" not in self.bugs:
            stop += start
        low, high = (0, n) if step > 0 else (-1, n - 1)
        start = min(max(start + n if start < 0 else start, low), high)
        stop = min(max(stop + n if stop < 0 else stop, 0 if "reverse-end-clamp" in self.bugs else low), high)
        if bit(p.begin_mask, axis if "begin-mask-by-axis" in self.bugs else i):
            start = low if step > 0 else high
        if bit(p.end_mask, i):
            stop = high if step > 0 else low
        rounded = (stop - start if step > 0 else start - stop) + abs(step) - 1
        if "trip-count-overflow" in self.bugs:
            rounded = (rounded + 2**31) % 2**32 - 2**31
        return Dim(start, step, max(rounded // abs(step), 0))

    def split(self) -> list[Slice]:
        p, rank = self.p, self.x.ndim
        require(self.call.index_dtype == "int32" and p.num_splits >= 1)
        lowest = 1 - rank if "split-lowest-axis" in self.bugs else -rank
        require(lowest <= p.axis < rank, "the axis is out of range")
        size, left = divmod(self.shape[p.axis], p.num_splits)
        require(left == 0 or "uneven-unchecked" in self.bugs, "the axis does not divide evenly")
        if "single-split-erased" in self.bugs and p.num_splits == 1:
            raise Crashed("operation destroyed but still has uses")
        return self.pieces([size] * p.num_splits)

    def split_v(self) -> list[Slice]:
        sizes = list(self.p.size_splits)
        require(-self.x.ndim <= self.p.axis < self.x.ndim, "the axis is out of range")
        require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1)
        n, known = self.shape[self.p.axis], sum(size for size in sizes if size > 0)
        require(known <= n if -1 in sizes else known == n, "the sizes do not add up to the axis")
        if -1 in sizes:
            limit = 0 if "zero-size-as-inferred" in self.bugs else -1
            at = next(i for i, size in enumerate(sizes) if size <= limit)
            sizes[at] = n - (sum(sizes[:at]) if "inferred-ignores-later" in self.bugs else known)
            require(min(sizes) >= 0)
        return self.pieces(sizes)

    def pieces(self, sizes: list[int]) -> list[Slice]:
        dims, start, nodes = [Dim(0, 1, n) for n in self.shape], 0, []
        for size in sizes:
            dims[self.p.axis] = Dim(start, 1, size)
            nodes.append(box(dims))
            start += size
        return nodes

    # Optimisation passes.

    def share_common(self, nodes: list[Slice]) -> list[Slice]:
        seen: dict[Slice, Slice] = {}
        axes = 4 if "cse-short-key" in self.bugs else None
        return [seen.setdefault(replace(node, dims=node.dims[:axes]), node) for node in nodes]

    def evaluate(self, node: Slice) -> Array:
        if prod(n or 1 for n in node.shape) > prod(n or 1 for n in self.shape) + 2**20:
            raise Crashed("the result does not fit in the arena")
        if 0 in node.shape:
            return np.empty((0,) if "empty-folds-flat" in self.bugs and self.x.size else node.shape, self.x.dtype)
        if self.is_identity(node):
            return self.x.reshape(node.shape).copy()
        flips = tuple(axis for axis, d in enumerate(node.dims) if d.step < 0)
        dims = [self.forward(d) for d in node.dims]
        out = self.lower(*self.loop_nest(dims)).reshape([d.count for d in dims])
        return (np.flip(out, flips).copy() if flips else out).reshape(node.shape)

    def is_identity(self, node: Slice) -> bool:
        if tuple(d.count for d in node.dims) != self.shape:
            return False
        backward = "identity-ignores-step" in self.bugs
        return all((d.start == 0 and d.step > 0) or (backward and d.step < 0) for d in node.dims)

    def forward(self, d: Dim) -> Dim:
        """Rewrites a backward range as a forward one, which a reverse then follows."""
        if d.step > 0:
            return d
        first = d.start + (d.count - 1) * d.step
        if "reverse-from-stop" in self.bugs:
            first = d.start + d.count * d.step + 1
        return Dim(first, -d.step, d.count)

    def loop_nest(self, dims: list[Dim]) -> tuple[int, list[tuple[int, int]]]:
        """Gives a base offset and (trips, stride) loops, with unit loops dropped and neighbours fused."""
        base = 0
        loops: list[tuple[int, int]] = []
        outer_pitch = 0
        for axis, d in enumerate(dims):
            pitch = prod(self.shape[axis + 1 :])
            base += d.start * pitch
            if d.count == 1:
                continue
            stride = d.step * pitch
            careless = "fuse-ignores-outer-step" in self.bugs and d.step == 1 and outer_pitch == d.count * pitch
            if loops and (careless or loops[-1][1] == d.count * stride):
                loops[-1] = (loops[-1][0] * d.count, stride)
            else:
                loops.append((d.count, stride))
            outer_pitch = pitch
        return base, loops

    # Lowering.

    def lower(self, base: int, loops: list[tuple[int, int]]) -> Array:
        if not loops and "no-loops-crash" in self.bugs:
            raise Crashed("back() called on an empty vector")
        loops = loops or [(1, 1)]
        sources = np.array(base, np.int64)
        for depth, (trips, stride) in enumerate(loops, 1):
            if "stride-immediate-16" in self.bugs:
                stride = (stride + 2**15) % 2**16 - 2**15
            i = np.arange(trips, dtype=np.int64)
            steps = i * stride
            if "unroll-step-unscaled" in self.bugs and depth == len(loops) and trips >= 2 * UNROLL:
                steps = i // UNROLL * UNROLL + i % UNROLL * stride
            sources = sources[..., None] + steps
        out = self.load(sources)
        raw = out.view(np.uint8).reshape(*out.shape, out.itemsize)
        (trips, stride), lanes = loops[-1], VECTOR_BYTES // out.itemsize
        if "vector-tail-dropped" in self.bugs and stride == 1 and trips >= 2 * lanes:
            raw[..., trips - trips % lanes :, :] = POISON
        if "parallel-remainder" in self.bugs and out.size >= PARALLEL_FROM:
            raw[len(raw) // THREADS * THREADS :] = POISON
        if "complex-one-lane" in self.bugs and out.dtype.kind == "c":
            raw[..., out.itemsize // 2 :] = POISON
        if "float64-demoted" in self.bugs and out.dtype == np.float64:
            with np.errstate(all="ignore"):
                out[...] = out.astype(np.float32)
        return out

    def load(self, sources: Array) -> Array:
        """Gathers elements. Whatever lies outside the input reads as a fixed pattern."""
        inside = (sources >= 0) & (sources < self.x.size)
        if inside.all():
            return np.take(self.x, sources)
        out: Array = np.full(sources.size * self.x.itemsize, 0xA5, np.uint8).view(self.x.dtype).reshape(sources.shape)
        out[inside] = self.x.reshape(-1)[sources[inside]]
        return out


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """An adapter with the named bugs switched on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.dtype in ("string", "int4"):  # these fall back to the interpreter
            return reference.run(call)
        return Compilation(call, frozenset(bugs)).run()

    return run
