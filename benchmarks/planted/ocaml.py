"""Imitates a typed array library in OCaml with a TFLite front end: options become lists of inclusive per-axis ranges,
folds and Bigarray blits do the copying, and the front end turns its own exception, but no other, into an error."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "slice-last-is-exclusive": "SLICE hands begin + size to the library, whose ranges include their last index.",
    "int32-read-unsigned": "Constant int32 indices are assembled from bytes in a native int and never sign-extended.",
    "map2-raises": "SLICE leaves the length check to List.map2, whose Invalid_argument is not handled.",
    "zero-size-takes-rest": "The guard of the match arm for size -1 is s <= 0.",
    "begin-must-be-an-index": "SLICE checks begin with the helper for element indices, which excludes the length.",
    "rest-is-minus-one-last": "Size -1 is lowered by the general formula begin + size - 1, as a last index to wrap.",
    "mask-tuple-swapped": "begin_mask and end_mask change places in the tuple that the parser is given.",
    "index-lowered-as-span": "Index shares the match arm of Span, so its end and masks count.",
    "masks-shift-with-list": "The recursion over entries passes end_mask on unshifted after a new axis.",
    "ellipsis-at-least-one": "The ellipsis expands to All :: replicate (k - 1), so it never covers no axis.",
    "padding-prepended": "Missing entries are added with padding @ entries instead of entries @ padding.",
    "zero-stride-divides": "No guard rejects a stride of 0, so Division_by_zero escapes.",
    "wrap-uses-mod": "A negative bound is wrapped with a Euclidean mod instead of one addition.",
    "open-start-always-zero": "An open start is Option.value ~default:0, whatever the direction.",
    "inclusive-end-always-pred": "An exclusive end becomes an inclusive one with pred, whatever the step's sign.",
    "reverse-floor-zero": "Bounds are clamped from below to 0 for negative steps too.",
    "count-truncates-to-zero": "(last - first) / step + 1 lacks a test for emptiness, and / rounds towards zero.",
    "shape-filters-ones": "Indexed axes are removed by filtering every length of 1 out of the result's shape.",
    "new-axes-inserted-in-reverse": "The positions of new axes are consed up in a fold and inserted without List.rev.",
    "negative-axis-from-last": "A negative split axis is added to the last axis rather than to the rank.",
    "replicate-arguments-swapped": "SPLIT calls replicate with the size first and the count second.",
    "pieces-not-reversed": "The fold over the sizes of SPLIT_V conses its pieces, and List.rev is missing.",
    "known-sum-includes-hole": "The fold that sums the known sizes adds the -1 too.",
    "short-sum-accepted": "Sizes without a -1 are only checked not to exceed the length.",
    "zero-sizes-filtered": "The filter s > 0 that is meant for the sum shadows the list of sizes.",
    "whole-ignores-step": "An axis counts as whole when its count equals its length, even if it is reversed.",
    "sub-left-ignores-step": "The pattern for the sub_left shortcut has a wildcard for the step.",
    "block-takes-strided-axis": "The first partial axis joins the blitted block if its step is positive, not just 1.",
    "strides-fold-left": "The strides are scanned from the left, which gives those of fortran_layout.",
    "pair-loop-drops-odd": "The element loop is unrolled by two for long rows, and has no step for an odd last one.",
    "float32-through-float": "The element loop reads float32 as an OCaml float, which quiets signalling NaNs.",
    "empty-result-is-flat": "The shortcut for an empty selection returns an array of dims [|0|].",
}

FLOAT_KINDS = ("float16", "float32", "float64", "complex64", "complex128")
KINDS = (*FLOAT_KINDS, "int8", "uint8", "int16", "uint16", "int32", "int64", "bool")
MAX_INT = 2**62 - 1
UNROLL_FROM = 8

Flags = frozenset[str]


class TfliteError(Exception):
    """The front end's own exception."""


class StdlibError(Exception):
    """Invalid_argument, Failure or Division_by_zero."""


class Range(NamedTuple):
    first: int
    last: int  # inclusive
    step: int = 1


class Entry(NamedTuple):
    tag: str  # All, Ellipsis, New, Index or Span
    start: int = 0
    stop: int = 0
    step: int = 1
    open_start: bool = False
    open_stop: bool = False


def div(a: int, b: int) -> int:
    if b == 0:
        raise StdlibError("Division_by_zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# module Ndarray


def cardinal(on: Flags, r: Range) -> int:
    steps = div(r.last - r.first, r.step)
    if (r.last - r.first) * r.step < 0 and "count-truncates-to-zero" not in on:
        return 0
    return max(0, steps + 1)


def strides_of(on: Flags, dims: tuple[int, ...]) -> list[int]:
    if "strides-fold-left" in on:
        return reduce(lambda acc, n: [*acc, acc[-1] * n], dims[:-1], [1])
    return reduce(lambda acc, n: [acc[0] * n, *acc], dims[:0:-1], [1])


def element_loop(on: Flags, flat: Array, positions: Array, row: int) -> Array:
    """Array1.unsafe_get and unsafe_set, specialised for each kind."""
    if not flat.size or positions.min() < -512 or positions.max() >= flat.size + 512:
        raise Crashed("SIGSEGV in Ndarray.element_loop")
    got: Array = flat.take(positions, mode="wrap")
    if got.dtype == np.float32 and "float32-through-float" in on:
        got.view(np.uint32)[np.isnan(got)] |= 1 << 22
    if row >= UNROLL_FROM and row % 2 and "pair-loop-drops-odd" in on:
        got[row - 1 :: row] = 0
    return got


def get_slice(on: Flags, x: Array, ranges: list[Range]) -> Array:
    counts = [cardinal(on, r) for r in ranges]
    if 0 in counts:
        return np.empty([0] if "empty-result-is-flat" in on else counts, x.dtype)
    if prod(counts) > 2**26:
        raise StdlibError("Out_of_memory")
    partial = [
        i
        for i, (r, count, n) in enumerate(zip(ranges, counts, x.shape, strict=True))
        if count != n or ((r.first, r.step) != (0, 1) and "whole-ignores-step" not in on)
    ]
    if not partial:
        return x.copy()
    cut = partial[-1]
    inner = ranges[cut]
    if cut == 0 and (inner.step == 1 or "sub-left-ignores-step" in on):
        if inner.first < 0 or inner.first + counts[0] > len(x):
            raise StdlibError('Invalid_argument "Bigarray.sub: bad sub-array"')
        return x[inner.first : inner.first + counts[0]].copy()
    strides, flat = strides_of(on, x.shape), x.ravel()
    block = prod(counts[cut + 1 :])
    joins = inner.step == 1 or (block > 1 and inner.step > 0 and "block-takes-strided-axis" in on)

    def descend(offsets: Array, i: int) -> Array:
        taken = np.arange(1 if joins and i == cut else counts[i])
        return np.add.outer(offsets, (ranges[i].first + ranges[i].step * taken) * strides[i]).ravel()

    origin: Array = np.zeros(1, np.int64)
    starts = reduce(descend, range(cut + 1), origin)
    block *= counts[cut] if joins else 1
    if block == 1:
        return element_loop(on, flat, starts, counts[cut]).reshape(counts)
    if starts.min() < 0 or starts.max() + block > flat.size:
        raise StdlibError('Invalid_argument "Bigarray.sub: bad sub-array"')
    blits: Array = np.lib.stride_tricks.as_strided(flat, (flat.size - block + 1, block), flat.strides * 2)[starts]
    return blits.reshape(counts)


def split_along(on: Flags, x: Array, axis: int, sizes: list[int]) -> list[Array]:
    if len(sizes) > 100_000:
        raise TfliteError("Stack_overflow")
    whole = [Range(0, n - 1) for n in x.shape]
    return [
        get_slice(on, x, [*whole[:axis], Range(stop - size, stop - 1), *whole[axis + 1 :]])
        for size, stop in zip(sizes, accumulate(sizes), strict=True)
    ]


# module Tflite


def int_list(on: Flags, call: Call, values: tuple[int, ...]) -> list[int]:
    if call.index_dtype == "int32":
        unsigned = call.index_mode == "constant" and "int32-read-unsigned" in on
        return [v & 0xFFFFFFFF if unsigned else v for v in values]
    return [max(-MAX_INT, min(MAX_INT, v)) for v in values]


def eval_slice(on: Flags, call: Call) -> list[Array]:
    x, begins, sizes = call.input, int_list(on, call, call.params.begin), int_list(on, call, call.params.size)
    if not len(begins) == len(sizes) == x.ndim:
        if "map2-raises" in on:
            raise StdlibError('Invalid_argument "List.map2"')
        raise TfliteError("slice: expected one begin and one size per axis")

    def to_range(n: int, begin: int, size: int) -> Range:
        if not 0 <= begin <= (n - 1 if "begin-must-be-an-index" in on else n):
            raise TfliteError(f"slice: begin {begin} is out of bounds")
        if size == -1 or (size <= 0 and "zero-size-takes-rest" in on):
            last = begin + size - 1 if "rest-is-minus-one-last" in on else -1
            return Range(begin, last + n if last < 0 else last)
        if not 0 <= size <= n - begin:
            raise TfliteError(f"slice: size {size} is out of bounds")
        return Range(begin, begin + size if "slice-last-is-exclusive" in on else begin + size - 1)

    return [get_slice(on, x, list(map(to_range, x.shape, begins, sizes)))]


def parse_entries(on: Flags, triples: list[tuple[int, int, int]], masks: tuple[int, ...]) -> list[Entry]:
    if not triples:
        return []
    open_start, open_stop, dots, new, shrink = (bool(mask & 1) for mask in masks)
    rest = [mask >> 1 for mask in masks]
    if dots:
        head = Entry("Ellipsis")
    elif new:
        head = Entry("New")
        if "masks-shift-with-list" in on:
            rest[1] = masks[1]
    elif triples[0][2] == 0 and "zero-stride-divides" not in on:
        raise TfliteError("strided_slice: zero stride")
    else:
        head = Entry("Index" if shrink else "Span", *triples[0], open_start, open_stop)
    return [head, *parse_entries(on, triples[1:], tuple(rest))]


def expand(on: Flags, entries: list[Entry], rank: int) -> list[Entry]:
    tags = [e.tag for e in entries]
    missing = rank - tags.count("Index") - tags.count("Span")
    if missing < 0 or tags.count("Ellipsis") > 1:
        raise TfliteError("strided_slice: too many indices or ellipses")
    if "Ellipsis" not in tags:
        padding = [Entry("All")] * missing
        return padding + entries if "padding-prepended" in on else entries + padding
    k = tags.index("Ellipsis")
    filling = [Entry("All")] * (max(1, missing) if "ellipsis-at-least-one" in on else missing)
    return entries[:k] + filling + entries[k + 1 :]


def range_of_entry(on: Flags, offset: bool, n: int, e: Entry) -> Range:
    if e.tag == "All":
        return Range(0, n - 1)
    if e.tag == "Index" and "index-lowered-as-span" not in on:
        if e.step < 0 or not -n <= e.start < n:
            raise TfliteError(f"strided_slice: cannot take index {e.start}")
        return Range(e.start % n, e.start % n)
    forward = e.step > 0

    def normalise(i: int) -> int:
        if i < 0:
            i = i % n if n and "wrap-uses-mod" in on else i + n
        return max(0 if forward or "reverse-floor-zero" in on else -1, min(n if forward else n - 1, i))

    start, stop = normalise(e.start), normalise(e.start + e.stop if offset else e.stop)
    near, far = 0 if forward or "open-start-always-zero" in on else n - 1, n if forward else -1
    start, stop = near if e.open_start else start, far if e.open_stop else stop
    return Range(start, stop - 1 if forward or "inclusive-end-always-pred" in on else stop + 1, e.step)


def eval_strided_slice(on: Flags, call: Call) -> list[Array]:
    x, o = call.input, call.params
    vectors = [int_list(on, call, v) for v in (o.begin, o.end, o.strides)]
    if len({len(v) for v in vectors}) > 1 or len(o.begin) > 31:
        raise TfliteError("strided_slice: malformed index vectors")
    opens = (o.end_mask, o.begin_mask) if "mask-tuple-swapped" in on else (o.begin_mask, o.end_mask)
    masks = *opens, o.ellipsis_mask, o.new_axis_mask, o.shrink_axis_mask
    entries = expand(on, parse_entries(on, list(zip(*vectors, strict=True)), masks), x.ndim)
    taking = [e for e in entries if e.tag != "New"]
    if len(taking) != x.ndim:
        raise StdlibError('Invalid_argument "List.combine"')
    ranges = [range_of_entry(on, o.offset, n, e) for n, e in zip(x.shape, taking, strict=True)]
    y, counts = get_slice(on, x, ranges), [cardinal(on, r) for r in ranges]
    dims = [n for n, e in zip(counts, taking, strict=True) if e.tag != "Index"]
    if len(dims) < len(counts) and "shape-filters-ones" in on:
        dims = [n for n in counts if n != 1]
    if prod(dims) != y.size:
        raise StdlibError('Invalid_argument "Bigarray.reshape: size mismatch"')
    places = [i for i, e in enumerate(e for e in entries if e.tag != "Index") if e.tag == "New"]
    if "new-axes-inserted-in-reverse" in on:
        places.reverse()
    return [y.reshape(reduce(lambda acc, i: [*acc[:i], 1, *acc[i:]], places, dims))]


def axis_of(on: Flags, options: Any, rank: int) -> int:
    axis: int = options.axis
    if axis < 0:
        axis += rank - 1 if "negative-axis-from-last" in on else rank
    if not 0 <= axis < rank:
        raise TfliteError(f"axis {options.axis} is out of bounds")
    return axis


def eval_split(on: Flags, call: Call) -> list[Array]:
    x, parts = call.input, call.params.num_splits
    axis = axis_of(on, call.params, x.ndim)
    if parts < 1 or x.shape[axis] % parts:
        raise TfliteError(f"split: cannot make {parts} equal parts")
    size = x.shape[axis] // parts
    return split_along(on, x, axis, [parts] * size if "replicate-arguments-swapped" in on else [size] * parts)


def eval_split_v(on: Flags, call: Call) -> list[Array]:
    x, sizes = call.input, int_list(on, call, call.params.size_splits)
    axis = axis_of(on, call.params, x.ndim)
    holes = [s for s in sizes if s < 0]
    if not sizes or holes not in ([], [-1]):
        raise TfliteError("split_v: malformed sizes")
    remainder = x.shape[axis] - sum(s for s in sizes if s > 0 or "known-sum-includes-hole" in on)
    if remainder < 0 or (remainder > 0 and not holes and "short-sum-accepted" not in on):
        raise TfliteError("split_v: sizes do not match the axis")
    sizes = [remainder if s == -1 else s for s in sizes]
    if "zero-sizes-filtered" in on:
        sizes = [s for s in sizes if s > 0]
    pieces = split_along(on, x, axis, sizes)
    return pieces[::-1] if "pieces-not-reversed" in on else pieces


EVAL = {"slice": eval_slice, "strided_slice": eval_strided_slice, "split": eval_split, "split_v": eval_split_v}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if strangers := [bug for bug in bugs if bug not in BUGS]:
        raise ValueError(f"no such bug: {strangers[0]}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in KINDS:
            return reference.run(call)
        try:
            return EVAL[call.op](frozenset(bugs), call)
        except TfliteError as error:
            raise Refused(str(error)) from None
        except StdlibError as error:
            raise Crashed(f"Fatal error: exception {error}") from None

    return run
