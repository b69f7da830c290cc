"""Imitates the field-section module of a weather model in Fortran, called from C through ISO_C_BINDING.
Row-major shapes are reversed, indices become 1-based triplets, and column-major sections are copied in blocks."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-vector-as-c-int": "c_f_pointer maps an int64 index vector as integer(c_int), so it reads half-words.",
    "dim-not-mirrored": "The Fortran dimension of the split is axis + 1 instead of rank - axis.",
    "extent-default-integer": "The trip count (hi - lo + st) / st is summed in a default integer, which overflows.",
    "extent-without-max": "The trip count lacks its max(0, ...), so a backwards section has a negative extent.",
    "half-kind-missing": "The select case on the type code has no branch for float16 and reaches error stop.",
    "complex-through-real": "The complex version of the blocked copy declares its work array real.",
    "collapse-ignores-stride": "A dimension is merged with the next although the next one has a stride.",
    "collapse-lower-bound": "The merged lower bound is lo * n instead of (lo - 1) * n + 1.",
    "contiguous-skips-second": "The test for one contiguous run starts its loop at dimension 3 instead of 2.",
    "multiplier-from-previous": "Each stride multiplier is the previous extent alone instead of the running product.",
    "nproma-tail-dropped": "The number of blocks in a long row is n / NPROMA, without the partial block.",
    "nproma-start-unscaled": "A block's first source point advances by NPROMA without the stride.",
    "omp-remainder-lost": "Each thread takes n / NTHREADS of the last dimension, and no thread takes the rest.",
    "slice-size-not-reversed": "SLICE reverses begin into Fortran order, but reads size in C order.",
    "slice-rest-one-short": "Size -1 becomes n - lo, with lo already 1-based.",
    "contiguous-abs-stride": "The test for one contiguous run takes abs(stride), so a reversal passes.",
    "slice-upper-check-all": "The upper bounds are rejected with all(hi > n) instead of any.",
    "end-mask-bit-one-based": "end_mask is tested with btest(mask, i) for the 1-based entry i.",
    "begin-mask-by-dimension": "begin_mask is tested at the number of the input axis instead of the entry's.",
    "trailing-bounds-from-zero": "The dimensions after the last entry get the C bounds 0:n-1.",
    "backward-hi-as-forward": "The exclusive end is used as the inclusive 1-based bound for negative strides too.",
    "backward-begin-clamp": "A backward begin is clamped to n + 1, like a forward one.",
    "offset-adds-rebased": "With offset, the 1-based begin is added to the end.",
    "shrink-keeps-end": "A shrunk entry takes its upper bound from end instead of from its own index.",
    "squeeze-by-extent": "With a shrink mask, the result's shape is pack(shape, shape /= 1), which drops too much.",
    "ellipsis-span-off-by-one": "The ellipsis counts itself among the entries that take a dimension.",
    "zero-stride-unchecked": "The stride check tests shrunk entries only, so a range divides by zero.",
    "axis-mod-not-modulo": "A negative axis is wrapped with mod, which keeps the sign, instead of modulo.",
    "level-offset-int16": "The first level of a piece is held in an integer(2).",
    "inferred-must-be-positive": "What is left for the -1 is tested with > 0, so the -1 stays if nothing is left.",
    "findloc-first-missed": "The position of -1 from findloc is tested with > 1 instead of > 0.",
    "empty-piece-exits": "The loop over the pieces leaves with exit, not cycle, at an empty one.",
}

KINDS = {"float16", "float32", "float64", "complex64", "bool", "int8", "int16", "int32", "int64"}
KINDS |= {"uint8", "uint16", "uint32", "uint64"}
MAXRANK, NPROMA, NTHREADS, OMP_THRESHOLD = 15, 32, 4, 1024
PAGE, MAX_POINTS, MAX_PIECES = 4096, 1 << 25, 100_000


class Triplet(NamedTuple):
    """The subscript lo:hi:st, 1-based and inclusive."""

    lo: int
    hi: int
    st: int = 1


class Dim(NamedTuple):
    """One dimension of a section: the parent's extent, the first subscript, the trip count and the stride."""

    n: int
    lo: int
    trips: int
    st: int


def integer(value: int, kind: int) -> int:
    half = 1 << (8 * kind - 1)
    return (value + half) % (2 * half) - half


def idiv(a: int, b: int) -> int:
    if b == 0:
        raise Crashed("SIGFPE: erroneous arithmetic operation")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def btest(mask: int, pos: int) -> bool:
    return bool(mask >> pos & 1)


def load(field: Array, base: int, extents: Sequence[int], steps: Sequence[int]) -> Array:
    """The section that a descriptor points at. Nothing checks bounds: the heap lies on both sides of the field."""
    reach = [(n - 1) * step for n, step in zip(extents, steps, strict=True)]
    low, high = base + sum(min(r, 0) for r in reach), base + sum(max(r, 0) for r in reach)
    if low < 0 or high >= field.size:
        pad = PAGE // field.itemsize
        if low < -pad or high >= field.size + pad:
            raise Crashed("SIGSEGV: invalid memory reference")
        heap = np.full(PAGE, 0xA5, np.uint8).view(field.dtype)
        field, base = np.concatenate([heap, field, heap]), base + pad
    strides = [step * field.itemsize if n > 1 else 0 for n, step in zip(extents, steps, strict=True)]
    return as_strided(field[base:], tuple(extents), strides, writeable=False)


class Sections:
    """The module. `dims` is the input's shape in Fortran order, and `field` its storage sequence."""

    def __init__(self, bugs: frozenset[str], call: Call) -> None:
        self.on, self.call, self.p = bugs.__contains__, call, call.params
        self.dims = list(call.input.shape[::-1])
        if len(self.dims) > MAXRANK:
            raise Refused("ierr=1: the rank exceeds MAXRANK")
        if call.dtype == "float16" and self.on("half-kind-missing"):
            raise Crashed("ERROR STOP: unknown type code")
        self.field = np.ascontiguousarray(call.input).reshape(-1).view(f"u{call.input.itemsize}")

    def c_vector(self, values: Sequence[int]) -> list[int]:
        stored = np.array(values, self.call.index_dtype)
        if self.on("int64-vector-as-c-int"):
            stored = stored.view(np.int32)[: len(values)]
        return [int(value) for value in stored]

    def extent(self, t: Triplet) -> int:
        distance = t.hi - t.lo + t.st
        trips = idiv(integer(distance, 4) if self.on("extent-default-integer") else distance, t.st)
        return trips if self.on("extent-without-max") else max(trips, 0)

    def allocate(self, extents: Sequence[int]) -> Array:
        if min(extents, default=0) < 0 or math.prod(n or 1 for n in extents) >= 1 << 56:
            raise Refused("ierr=2: invalid extent")
        if math.prod(extents) > max(MAX_POINTS, self.field.size):
            raise Crashed("ALLOCATE: out of memory")
        return np.zeros(math.prod(extents), self.field.dtype)

    def to_c(self, out: Array, extents: Sequence[int]) -> Array:
        return out.view(self.call.input.dtype).reshape(tuple(extents)[::-1])

    def collapse(self, section: list[Dim]) -> list[Dim]:
        """Merges each whole dimension with the next, to make the first, contiguous one long."""
        merged = section[:1] or [Dim(1, 1, 1, 1)]
        for d in section[1:]:
            n = merged[-1].n
            if merged[-1] == (n, 1, n, 1) and (d.st == 1 or self.on("collapse-ignores-stride")):
                lo = d.lo * n if self.on("collapse-lower-bound") else (d.lo - 1) * n + 1
                merged[-1] = Dim(n * d.n, lo, n * d.trips, 1)
            else:
                merged.append(d)
        return merged

    def copy_blocked(self, out: Array, base: int, extents: list[int], steps: list[int]) -> None:
        """out(:, ...) = field(lo:hi:st, ...), with long rows taken in blocks of NPROMA points."""
        n, st = extents[0], steps[0]
        blocks = n // NPROMA
        done = blocks * NPROMA
        if blocks:
            advance = NPROMA if self.on("nproma-start-unscaled") else NPROMA * st
            body = load(self.field, base, [NPROMA, blocks, *extents[1:]], [st, advance, *steps[1:]])
            out[:done] = body.reshape((done, *extents[1:]), order="F")
        if done < n and not (blocks and self.on("nproma-tail-dropped")):
            out[done:] = load(self.field, base + done * st, [n - done, *extents[1:]], steps)
        if self.call.dtype == "complex64" and self.on("complex-through-real"):
            out &= 0xFFFFFFFF

    def copy_section(self, out: Array, section: list[Dim]) -> None:
        if any(d.trips <= 0 for d in section):
            return
        section = self.collapse(section)
        base, multiplier, steps = 0, 1, []
        for d in section:
            base += (d.lo - 1) * multiplier
            steps.append(d.st * multiplier)
            multiplier = d.n if self.on("multiplier-from-previous") else multiplier * d.n
        extents = [d.trips for d in section]
        if (total := math.prod(extents)) > out.size:
            raise Crashed("free(): corrupted heap")
        unit = (abs(steps[0]) if self.on("contiguous-abs-stride") else steps[0]) == 1
        if unit and all(n == 1 for n in extents[2 if self.on("contiguous-skips-second") else 1 :]):
            out[:total] = load(self.field, base, [total], [1])
            return
        target = out[:total].reshape(extents, order="F")
        threads = NTHREADS if total >= OMP_THRESHOLD and len(extents) > 1 else 1
        share = extents[-1] // threads if self.on("omp-remainder-lost") else -(-extents[-1] // threads)
        for thread in range(threads):
            first, last = thread * share, min((thread + 1) * share, extents[-1])
            if first < last:
                mine = [*extents[:-1], last - first]
                self.copy_blocked(target[..., first:last], base + first * steps[-1], mine, steps)

    def extract(self, triplets: list[Triplet], extents: list[int]) -> list[Array]:
        out = self.allocate(extents)
        self.copy_section(out, [Dim(n, t.lo, self.extent(t), t.st) for n, t in zip(self.dims, triplets, strict=True)])
        return [self.to_c(out, extents)]

    def slice(self) -> list[Array]:
        begin, size = self.c_vector(self.p.begin), self.c_vector(self.p.size)
        if not len(begin) == len(size) == len(self.dims):
            raise Refused("ierr=3: begin and size need one entry per dimension")
        size = size if self.on("slice-size-not-reversed") else size[::-1]
        triplets, beyond = [], []
        for n, start, count in zip(self.dims, begin[::-1], size, strict=True):
            lo = start + 1
            if not 1 <= lo <= n + 1 or count < -1:
                raise Refused("ierr=4: invalid lower bound or size")
            if count == -1:
                count = n - lo if self.on("slice-rest-one-short") else n - lo + 1
            triplets.append(Triplet(lo, lo + count - 1))
            beyond.append(triplets[-1].hi > n)
        if beyond and (all(beyond) if self.on("slice-upper-check-all") else any(beyond)):
            raise Refused("ierr=5: an upper bound exceeds the extent")
        return self.extract(triplets, [self.extent(t) for t in triplets])

    def triplet(self, i: int, axis: int, n: int, begin: int, end: int, st: int) -> Triplet:
        """The range of entry i, on the input's axis number `axis`. Both count from 1."""
        if self.p.offset:
            end += begin + 1 if self.on("offset-adds-rebased") else begin
        lo, past = begin + 1, end + 1 + (n if end < 0 else 0)
        if begin < 0:
            lo += n
        if st > 0:
            lo, past = min(max(lo, 1), n + 1), min(max(past, 1), n + 1)
        else:
            lo, past = min(max(lo, 0), n + 1 if self.on("backward-begin-clamp") else n), min(max(past, 0), n)
        hi = past - 1 if st > 0 or self.on("backward-hi-as-forward") else past + 1
        if btest(self.p.begin_mask, (axis if self.on("begin-mask-by-dimension") else i) - 1):
            lo = 1 if st > 0 else n
        if btest(self.p.end_mask, i if self.on("end-mask-bit-one-based") else i - 1):
            hi = n if st > 0 else 1
        return Triplet(lo, hi, st)

    def subscript(self, n: int, begin: int, end: int, st: int) -> Triplet:
        if st <= 0 or not -n <= begin < n:
            raise Refused("ierr=6: invalid scalar subscript")
        lo = begin % n + 1
        return Triplet(lo, (end + n if end < 0 else end) if self.on("shrink-keeps-end") else lo)

    def strided_slice(self) -> list[Array]:
        p, shape = self.p, self.dims[::-1]
        begin, end, strides = self.c_vector(p.begin), self.c_vector(p.end), self.c_vector(p.strides)
        if not len(begin) == len(end) == len(strides) <= 31:
            raise Refused("ierr=3: begin, end and strides must conform, with at most 31 entries")
        ellipses = sum(btest(p.ellipsis_mask, bit) for bit in range(len(begin)))
        taking = sum(not btest(p.ellipsis_mask | p.new_axis_mask, bit) for bit in range(len(begin)))
        if ellipses > 1 or taking > len(shape):
            raise Refused("ierr=7: too many subscripts or ellipses")
        triplets: list[Triplet] = []
        extents: list[int] = []
        for i, (b, e, st) in enumerate(zip(begin, end, strides, strict=True), 1):
            at = len(triplets)
            if btest(p.ellipsis_mask, i - 1):
                span = max(len(shape) - taking - self.on("ellipsis-span-off-by-one"), 0)
                triplets += [Triplet(1, n) for n in shape[at : at + span]]
                extents += shape[at : at + span]
            elif btest(p.new_axis_mask, i - 1):
                extents.append(1)
            elif btest(p.shrink_axis_mask, i - 1):
                triplets.append(self.subscript(shape[at], b, e, st))
            elif st == 0 and not self.on("zero-stride-unchecked"):
                raise Refused("ierr=8: zero stride")
            else:
                triplets.append(self.triplet(i, at + 1, shape[at], b, e, st))
                extents.append(self.extent(triplets[-1]))
        rest = shape[len(triplets) :]
        triplets += [Triplet(0, n - 1) if self.on("trailing-bounds-from-zero") else Triplet(1, n) for n in rest]
        extents += rest
        if p.shrink_axis_mask and self.on("squeeze-by-extent"):
            extents = [n for n in extents if n != 1]
        return self.extract(triplets[::-1], extents[::-1])

    def split_dim(self) -> int:
        """The Fortran dimension, from 1, of the C axis."""
        axis, rank = int(self.p.axis), len(self.dims)
        if not -rank <= axis < rank:
            raise Refused("ierr=9: the axis is out of range")
        axis = axis - idiv(axis, rank) * rank if self.on("axis-mod-not-modulo") else axis % rank
        return axis + 1 if self.on("dim-not-mirrored") else rank - axis

    def levels(self, dim: int) -> int:
        """The descriptor holds 1 in the dimensions that the field lacks."""
        return self.dims[dim - 1] if 1 <= dim <= len(self.dims) else 1

    def scatter(self, dim: int, counts: list[int]) -> list[Array]:
        """Sees the input as field(npoints, nlev, nblk), and hands each piece its levels."""
        below, nlev, above = self.dims[: dim - 1], self.levels(dim), self.dims[dim:]
        npoints, nblk = math.prod(below), math.prod(above)
        shapes = [[count if k == dim else n for k, n in enumerate(self.dims, 1)] for count in counts]
        outs, lev = [self.allocate(shape) for shape in shapes], 1
        for out, count in zip(outs, counts, strict=True):
            if count == 0 and self.on("empty-piece-exits"):
                break
            lo = integer(lev, 2) if self.on("level-offset-int16") else lev
            self.copy_section(out, [Dim(npoints, 1, npoints, 1), Dim(nlev, lo, count, 1), Dim(nblk, 1, nblk, 1)])
            lev += count
        return [self.to_c(out, shape) for out, shape in zip(outs, shapes, strict=True)]

    def split(self) -> list[Array]:
        if self.call.index_dtype != "int32":
            raise Refused("ierr=10: the axis must be integer(c_int)")
        dim, pieces = self.split_dim(), self.p.num_splits
        nlev = self.levels(dim)
        if pieces < 1 or nlev % pieces:
            raise Refused("ierr=11: num_splits must be positive and divide the extent")
        if pieces > MAX_PIECES:
            raise Crashed("ALLOCATE: out of memory")
        return self.scatter(dim, [nlev // pieces] * pieces)

    def split_v(self) -> list[Array]:
        dim, counts = self.split_dim(), self.c_vector(self.p.size_splits)
        if not counts or min(counts) < -1 or counts.count(-1) > 1:
            raise Refused("ierr=12: invalid size_splits")
        left = self.levels(dim) - sum(count for count in counts if count >= 0)
        place = counts.index(-1) + 1 if -1 in counts else 0
        enough = left > 0 if self.on("inferred-must-be-positive") else left >= 0
        if enough and place > (1 if self.on("findloc-first-missed") else 0):
            counts[place - 1] = left
        elif left != 0:
            raise Refused("ierr=13: size_splits do not add up to the extent")
        return self.scatter(dim, counts)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with the named bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in KINDS:
            return reference.run(call)
        outputs: list[Array] = getattr(Sections(frozenset(bugs), call), call.op)()
        return outputs

    return run
