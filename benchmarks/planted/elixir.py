"""Imitates the pure backend of an Elixir tensor library: a tensor is a binary, taken apart by pattern matching.
Clauses with guards check the operands, and a recursion over the weighted shape cuts out the sub-binaries."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "s64-segment-unsigned": "The clause for 64-bit operands matches `little-64` and leaves out `signed`.",
    "runtime-operand-as-s32": "Run-time operands go to the 32-bit clause whatever their type.",
    "bf16-clause-missing": "The function that sizes a type has no clause for the `:bf` tag.",
    "complex-size-of-one-part": "A complex type is sized as one of its two floats.",
    "weights-from-lengths": "The weighted shape multiplies up the lengths taken instead of the input's dimensions.",
    "whole-axis-ignores-step": "The pattern for a whole trailing axis compares only the count, so a reversal matches.",
    "prefix-offset-overwritten": "The recursion over single leading indices passes on its own offset, not the sum.",
    "contiguous-any-step": "The clause for one contiguous part guards on `step > 0` instead of matching 1.",
    "pieces-keyed-by-start": "The map of pieces is keyed by start, so an empty piece is overwritten by the next.",
    "gap-after-last-chunk": "The chunk pattern demands the skipped bytes after the last chunk too.",
    "backward-from-exclusive-end": "A backward walk finds its lowest index from count steps, plus one.",
    "reverse-bytes-not-chunks": "The last axis is reversed as a list of bytes instead of a list of chunks.",
    "open-end-normalized": "end_mask's -1 for a backward range goes through the wrap of negative bounds.",
    "zip-hides-count": "SLICE counts its entries after Enum.zip, which has cut the lists to the shortest.",
    "rest-ignores-begin": "The clause for size -1 returns the dimension without taking begin from it.",
    "begin-guard-strict": "The guard on SLICE's begin is `begin < dim`, which rejects an empty window at the end.",
    "size-guard-ignores-begin": "The guard on SLICE's size compares it with the dimension alone.",
    "new-axis-keeps-masks": "The clause for a new axis recurses without shifting begin_mask and end_mask.",
    "base-clause-drops-axes": "When the entries run out, the recursion returns [] instead of the remaining axes.",
    "ellipsis-counts-new-axes": "The ellipsis leaves an axis for every later entry, new axes included.",
    "ellipsis-range-descends": "The ellipsis iterates over `1..n` without `//1`, which has two items when n is 0.",
    "shrink-not-normalized": "A shrunk index is checked against both bounds, but the rebinding inside `if` is lost.",
    "wrap-with-integer-mod": "A negative bound is wrapped with Integer.mod, so one below -dim is not clamped.",
    "backward-floor-zero": "Bounds are clamped from 0 for backward ranges too, so element 0 is out of reach.",
    "offset-zero-is-truthy": "The offset option arrives as 0 or 1 and is tested with `if`, for which 0 is true.",
    "range-size-truncates": "The range size has no clause for empty ranges, and `div` rounds a small deficit to 0.",
    "axis-guard-excludes-first": "The guard for negative axes is `axis > -rank`.",
    "pieces-from-map-values": "Pieces are gathered in a map and read with Map.values, unordered past 32 keys.",
    "split-rem-swapped": "The pipe puts num_splits first in the `rem` that tests for an even split.",
    "inferred-goes-last": "The -1 is removed with `--` and the inferred size appended instead of put in its place.",
    "inferred-sum-keeps-marker": "The sum of the known sizes includes the -1.",
    "starts-not-accumulated": "The map_reduce over the sizes passes on the size instead of start + size.",
}

TYPES = {"float32": "f", "float64": "f", "float16": "f", "bfloat16": "bf", "complex64": "c", "complex128": "c"}
TYPES |= {"bool": "u"} | {f"{p}int{bits}": p or "s" for p in ("", "u") for bits in (8, 16, 32, 64)}
MAX_PIECES = 100_000
SMALL_MAP = 32


class Cut(NamedTuple):
    """What is taken from one axis."""

    dim: int
    start: int
    n: int
    step: int = 1


def div(a: int, b: int) -> int:
    """Kernel.div/2, which rounds towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def binary_part(binaries: Array, start: int, size: int) -> Array:
    """The same part of each binary. Bytes run along the last axis, and the others are the enclosing lists."""
    if start < 0 or size < 0 or start + size > binaries.shape[-1]:
        raise Crashed("MatchError: no match of right hand side value")
    return binaries[..., start : start + size]


@dataclass
class Backend:
    bugs: frozenset[str]
    call: Call

    def on(self, bug: str) -> bool:
        return bug in self.bugs

    def to_list(self, name: str) -> list[int]:
        operand = operands(self.call)[name]
        match operand.itemsize:
            case _ if self.call.index_mode == "runtime" and self.on("runtime-operand-as-s32"):
                segment = "<i4"
            case 8:
                segment = "<u8" if self.on("s64-segment-unsigned") else "<i8"
            case _:
                segment = "<i4"
        return [int(i) for i in np.frombuffer(operand.tobytes(), segment)]

    def byte_size(self) -> int:
        match TYPES[self.call.dtype]:
            case "bf" if self.on("bf16-clause-missing"):
                raise Crashed("FunctionClauseError in Type.byte_size/1")
            case "c" if self.on("complex-size-of-one-part"):
                return self.call.input.itemsize // 2
        return self.call.input.itemsize

    def weighted_shape(self, cuts: list[Cut], weight: int) -> list[tuple[Cut, int]]:
        """Pairs each axis with the bytes that one of its indices covers."""
        if not cuts:
            return []
        *outer, cut = cuts
        above = weight * (cut.n if self.on("weights-from-lengths") else cut.dim)
        return [*self.weighted_shape(outer, above), (cut, weight)]

    def fold_whole(self, cuts: list[Cut], weight: int) -> tuple[list[Cut], int]:
        """Folds the trailing axes that are taken whole into one chunk."""
        match cuts:
            case [*outer, Cut(dim, _, n, step)] if n == dim and (step == 1 or self.on("whole-axis-ignores-step")):
                return self.fold_whole(outer, weight * dim)
        return cuts, weight

    def contiguous(self, axes: list[tuple[Cut, int]], offset: int) -> tuple[int, int] | None:
        match axes:
            case [(Cut(_, start, n, step), weight)] if step == 1 or (step > 0 and self.on("contiguous-any-step")):
                return offset + start * weight, n * weight
            case [(Cut(_, start, 1, _), weight), *rest]:
                return self.contiguous(rest, start * weight + (0 if self.on("prefix-offset-overwritten") else offset))
        return None

    def chunks(self, binaries: Array, start: int, n: int, step: int, weight: int) -> Array:
        """Matches <<chunk::binary-size(weight), _::binary-size(gap), rest::binary>> n times."""
        span = n * step if self.on("gap-after-last-chunk") else (n - 1) * step + 1
        part = binary_part(binaries, start * weight, max(span, 0) * weight)
        pitch = step * weight if n > 1 else 0
        return as_strided(part, (*part.shape[:-1], n, weight), (*part.strides[:-1], pitch, 1), writeable=False)

    def traverse(self, binaries: Array, axes: list[tuple[Cut, int]]) -> Array:
        match axes:
            case [(Cut(_, start, n, 1), weight)]:
                return binary_part(binaries, start * weight, n * weight)
            case [(Cut(_, start, n, step), weight), *rest] if step > 0:
                return self.traverse(self.chunks(binaries, start, n, step, weight), rest)
            case [(Cut(_, start, n, step), weight), *rest]:
                lowest = start + n * step + 1 if self.on("backward-from-exclusive-end") else start + (n - 1) * step
                taken = self.chunks(binaries, lowest, n, -step, weight)[..., ::-1, :]
                if not rest and self.on("reverse-bytes-not-chunks"):
                    return taken[..., ::-1]
                return self.traverse(taken, rest)
        return binaries

    def bin_slice(self, cuts: list[Cut]) -> Array:
        data = np.ascontiguousarray(self.call.input).reshape(-1).view(np.uint8)
        size = self.byte_size()
        if any(cut.n == 0 for cut in cuts):
            return data[:0]
        axes = self.weighted_shape(*self.fold_whole(cuts, size))
        if part := self.contiguous(axes, 0):
            return binary_part(data, *part)
        return self.traverse(data, axes)

    def from_binary(self, iodata: Array, shape: Sequence[int]) -> Array:
        if min(shape, default=0) < 0 or iodata.size != math.prod(shape) * self.call.input.itemsize:
            raise Refused(f"ArgumentError: cannot give {iodata.size} bytes the shape {tuple(shape)}")
        return iodata.flatten().view(self.call.input.dtype).reshape(shape)

    def window(self, dim: int, begin: int, size: int) -> Cut:
        if begin < 0 or begin > dim - self.on("begin-guard-strict"):
            raise Refused(f"ArgumentError: begin {begin} is outside an axis of {dim}")
        match size:
            case -1:
                return Cut(dim, begin, dim if self.on("rest-ignores-begin") else dim - begin)
            case _ if 0 <= size <= (dim if self.on("size-guard-ignores-begin") else dim - begin):
                return Cut(dim, begin, size)
        raise Refused(f"ArgumentError: size {size} from {begin} does not fit an axis of {dim}")

    def slice(self) -> list[Array]:
        shape, begin, size = self.call.input.shape, self.to_list("begin"), self.to_list("size")
        zipped = list(zip(shape, begin, size, strict=False))
        if ({len(zipped)} if self.on("zip-hides-count") else {len(begin), len(size)}) != {len(shape)}:
            raise Refused("ArgumentError: begin and size must have one entry per axis")
        cuts = [self.window(*entry) for entry in zipped]
        return [self.from_binary(self.bin_slice(cuts), [cut.n for cut in cuts])]

    def parse(self, entries: list[tuple[int, int, int]], masks: list[int]) -> list[tuple[Any, ...]]:
        """Tags each entry. The masks move down one bit at each step of the recursion."""
        if not entries:
            return []
        (begin, end, step), *rest = entries
        shifted = [mask >> 1 for mask in masks]
        bits = [mask & 1 for mask in masks]
        match bits:
            case [1, *_]:
                return [("ellipsis",), *self.parse(rest, shifted)]
            case [_, 1, *_]:
                kept = shifted[:3] + masks[3:] if self.on("new-axis-keeps-masks") else shifted
                return [("new",), *self.parse(rest, kept)]
            case _ if step == 0:
                raise Refused("ArgumentError: a stride must not be zero")
            case [_, _, 1, *_]:
                return [("index", begin, step), *self.parse(rest, shifted)]
        return [("range", begin, end, step, *bits[3:]), *self.parse(rest, shifted)]

    def bound(self, index: int, dim: int, step: int) -> int:
        if index < 0:
            index = index % dim if dim and self.on("wrap-with-integer-mod") else index + dim
        if step > 0:
            return min(max(index, 0), dim)
        return min(max(index, 0 if self.on("backward-floor-zero") else -1), dim - 1)

    def to_range(self, dim: int, begin: int, end: int, step: int, open_begin: int, open_end: int) -> Cut:
        first = self.bound(begin, dim, step)
        if self.call.params.offset or self.on("offset-zero-is-truthy"):
            end += begin
        stop = self.bound(end, dim, step)
        if open_begin:
            first = 0 if step > 0 else dim - 1
        if open_end:
            stop = dim if step > 0 else -1
            stop = self.bound(stop, dim, step) if self.on("open-end-normalized") else stop
        last = stop - 1 if step > 0 else stop + 1
        if (last - first) * step < 0 and not self.on("range-size-truncates"):
            return Cut(dim, first, 0, step)
        return Cut(dim, first, max(div(last - first, step) + 1, 0), step)

    def expand(self, specs: list[tuple[Any, ...]], dims: list[int]) -> list[tuple[Cut | None, int | None]]:
        """Walks the entries and the axes together, giving what each reads and the length that it adds."""
        match specs, dims:
            case [], _:
                return [] if self.on("base-clause-drops-axes") else [(Cut(dim, 0, dim), dim) for dim in dims]
            case [("new",), *rest], _:
                return [(None, 1), *self.expand(rest, dims)]
            case [("ellipsis",), *rest], _:
                if ("ellipsis",) in rest:
                    raise Refused("ArgumentError: more than one ellipsis")
                n = max(len(dims) - sum(s != ("new",) or self.on("ellipsis-counts-new-axes") for s in rest), 0)
                n = 2 if n == 0 and self.on("ellipsis-range-descends") else n
                return self.expand([("whole",)] * n + rest, dims)
            case [("whole",), *rest], [dim, *inner]:
                return [(Cut(dim, 0, dim), dim), *self.expand(rest, inner)]
            case [("index", index, step), *rest], [dim, *inner]:
                if step < 0 or not -dim <= index < dim:
                    raise Refused(f"ArgumentError: cannot take index {index} with stride {step} from an axis of {dim}")
                index += dim if index < 0 and not self.on("shrink-not-normalized") else 0
                return [(Cut(dim, index, 1), None), *self.expand(rest, inner)]
            case [("range", *fields), *rest], [dim, *inner]:
                cut = self.to_range(dim, *fields)
                return [(cut, cut.n), *self.expand(rest, inner)]
        raise Refused("ArgumentError: more indices than axes")

    def strided_slice(self) -> list[Array]:
        p = self.call.params
        begin, end, strides = (self.to_list(name) for name in ("begin", "end", "strides"))
        if not len(begin) == len(end) == len(strides) <= 31:
            raise Refused("ArgumentError: begin, end and strides must be equally long, with at most 31 entries")
        masks = [p.ellipsis_mask, p.new_axis_mask, p.shrink_axis_mask, p.begin_mask, p.end_mask]
        specs = self.parse(list(zip(begin, end, strides, strict=True)), masks)
        plan = self.expand(specs, list(self.call.input.shape))
        data = self.bin_slice([cut for cut, _ in plan if cut is not None])
        return [self.from_binary(data, [n for _, n in plan if n is not None])]

    def normalize_axis(self) -> int:
        rank = self.call.input.ndim
        match self.to_list("axis"):
            case [axis] if 0 <= axis < rank:
                return axis
            case [axis] if -rank + self.on("axis-guard-excludes-first") <= axis < 0:
                return axis + rank
        raise Refused(f"ArgumentError: the axis is invalid for rank {rank}")

    def pieces(self, axis: int, spans: list[tuple[int, int]]) -> list[Array]:
        shape = self.call.input.shape
        done: dict[int, Array] = {}
        for place, span in enumerate(spans):
            key = span[0] if self.on("pieces-keyed-by-start") else place
            cuts = [Cut(dim, *span) if i == axis else Cut(dim, 0, dim) for i, dim in enumerate(shape)]
            done[key] = self.from_binary(self.bin_slice(cuts), [cut.n for cut in cuts])
        hashed = len(done) > SMALL_MAP and self.on("pieces-from-map-values")
        return [done[key] for key in sorted(done, key=lambda k: zlib.crc32(str(k).encode()) if hashed else k)]

    def split(self) -> list[Array]:
        if self.call.index_dtype != "int32":
            raise Refused("ArgumentError: the axis must be {:s, 32}")
        axis, n = self.normalize_axis(), self.call.params.num_splits
        dim = self.call.input.shape[axis]
        if n < 1:
            raise Refused("ArgumentError: num_splits must be positive")
        if dim and (n % dim if self.on("split-rem-swapped") else dim % n):
            raise Refused(f"ArgumentError: cannot split {dim} into {n} equal pieces")
        if n > MAX_PIECES:
            raise Crashed("eheap_alloc: cannot allocate memory")
        return self.pieces(axis, [(i * div(dim, n), div(dim, n)) for i in range(n)])

    def infer(self, sizes: list[int], dim: int) -> list[int]:
        known = [size for size in sizes if size != -1]
        match [size for size in sizes if size < 0]:
            case [] if sizes and sum(sizes) == dim:
                return sizes
            case [-1] if sum(known) <= dim:
                left = dim - sum(sizes if self.on("inferred-sum-keeps-marker") else known)
                return [*known, left] if self.on("inferred-goes-last") else [left if s == -1 else s for s in sizes]
        raise Refused(f"ArgumentError: the sizes do not partition an axis of {dim}")

    def split_v(self) -> list[Array]:
        axis, sizes = self.normalize_axis(), self.to_list("size_splits")
        if len(sizes) != len(self.call.params.size_splits):
            raise Refused("ArgumentError: expected one size for each output")
        spans, start = [], 0
        for size in self.infer(sizes, self.call.input.shape[axis]):
            spans.append((start, size))
            start = size if self.on("starts-not-accumulated") else start + size
        return self.pieces(axis, spans)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with the named bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in TYPES:
            return reference.run(call)
        outputs: list[Array] = getattr(Backend(frozenset(bugs), call), call.op)()
        return outputs

    return run
