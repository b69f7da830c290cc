"""Mistakes in SLICE's begin and size, and in the window of either slicing operator."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from slicecheck.strength.fault import ALL, SLICE, SLICES, SPLIT_V, Fault, from_rank
from slicecheck.strength.kernels import Axis, Kernel, afterwards, misread, per_axis, refusing, unwritten, when, wrap


def _rest(count: Callable[[Axis], int | None]) -> Kernel:
    """Gives a size of -1 another meaning."""
    return per_axis(lambda a: a.counted(n) if a.params.size[a.index] == -1 and (n := count(a)) is not None else None)


def _begin_lost(axis: int) -> Fault:
    kernel = per_axis(lambda a: a.at(0) if a.index == axis and a.right.step > 0 else None)
    why = f"The loop over axis {axis} starts at 0, not at begin."
    return Fault(f"begin-ignored-on-axis-{axis}", why, SLICES, kernel, from_rank(axis + 1), by_dtype=axis == 0)


# fmt: off
FAULTS = [
    Fault("size-taken-for-end", "Size is read as the end index.", SLICE,
          misread(size=lambda p, _: [s if s < 0 else max(s - b, 0) for b, s in zip(p.begin, p.size, strict=True)])),
    Fault("begin-and-size-swapped", "The two index operands are read in the wrong order.", SLICE,
          misread(begin=lambda p, _: p.size, size=lambda p, _: p.begin)),
    Fault("rest-ignores-begin", "A size of -1 becomes the whole axis: begin is not subtracted.", SLICE,
          _rest(lambda a: a.length)),
    Fault("rest-subtracts-begin-twice", "A size of -1 has begin subtracted twice.", SLICE,
          _rest(lambda a: max(a.length - 2 * a.right.start, 0))),
    Fault("rest-drops-last", "A size of -1 is wrapped like a negative end, which loses the last element.", SLICE,
          _rest(lambda a: max(len(a.right) - 1, 0))),
    Fault("rest-only-on-last-axis", "A size of -1 is resolved on the last axis only.", SLICE,
          _rest(lambda a: None if a.last else -1), from_rank(2)),
    Fault("rest-only-on-first-axis", "A size of -1 is resolved on the first axis only.", SLICE,
          _rest(lambda a: -1 if a.index else None), from_rank(2)),
    Fault("rest-only-once", "Only the first size of -1 is resolved, as in a reshape.", SLICE,
          _rest(lambda a: -1 if -1 in a.params.size[: a.index] else None), from_rank(2)),
    Fault("rest-from-last-axis", "A size of -1 is resolved with the last axis's length.", SLICE,
          _rest(lambda a: a.shape[-1] - a.right.start), from_rank(2)),
    Fault("rest-cannot-be-empty", "A size of -1 is refused where it leaves nothing.", SLICE,
          _rest(lambda a: None if a.right else -1)),
    Fault("size-zero-means-all", "A size of 0 is taken for the rest of the axis.", SLICE,
          misread(size=lambda p, _: [s or -1 for s in p.size])),
    Fault("begin-at-length-refused", "Begin must lie inside the axis, even where nothing is taken.", SLICE,
          refusing(lambda p, shape: any(b == n > 0 for b, n in zip(p.begin, shape, strict=False)))),
    Fault("window-at-end-refused", "The bounds check is off by one, for a window that starts inside the axis.", SLICE,
          refusing(lambda p, shape: any(0 < b == n - s for b, s, n in zip(p.begin, p.size, shape, strict=False)))),
    Fault("indices-innermost-first", "The index vectors are read from the last axis to the first.", SLICE,
          misread(begin=lambda p, _: p.begin[::-1], size=lambda p, _: p.size[::-1]), from_rank(2)),

    *map(_begin_lost, range(5)),
    Fault("begin-ignored-on-last-axis", "Each row is copied from its start.", SLICES,
          per_axis(lambda a: a.at(0) if a.last and a.right.step > 0 else None)),
    Fault("begin-ignored-for-one-index", "An axis that gives one element is dropped, and its begin with it.", ALL,
          per_axis(lambda a: a.at(0) if len(a.right) == 1 else None)),
    Fault("batch-not-cut", "The first axis is taken for a batch, and passed through whole.", SLICES,
          per_axis(lambda a: None if a.index else range(a.length))),
    Fault("one-element-short-at-end", "The end is clamped to the last index, not to the length.", ALL,
          per_axis(lambda a: a.right[:-1] if a.right.start > 0 < a.right.step and a.length - 1 in a.right else None)),
    Fault("begin-in-int8", "The start on an axis is kept in 8 signed bits.", ALL,
          per_axis(lambda a: a.at(wrap(a.right.start, 8)))),
    Fault("begin-in-uint8", "The start on an axis is kept in 8 bits.", ALL,
          per_axis(lambda a: a.at(wrap(a.right.start, 8, signed=False)))),
    Fault("begin-in-int16", "The start on an axis is kept in 16 signed bits.", ALL,
          per_axis(lambda a: a.at(wrap(a.right.start, 16)))),
    Fault("length-in-uint8", "An output's axis length is kept in 8 bits.", ALL,
          per_axis(lambda a: a.right[: len(a.right) % 256])),
    Fault("length-in-int16", "An output's axis length is kept in 16 signed bits.", ALL,
          per_axis(lambda a: a.counted(wrap(len(a.right), 16)))),
    Fault("axis-over-65535-refused", "A descriptor holds the input's axis lengths in 16 bits.", ALL,
          refusing(lambda _, shape: max(shape, default=0) > 65535)),

    Fault("unit-axes-squeezed", "Axes of length 1 are dropped from the output's shape.", ALL,
          afterwards(lambda ys, _: [y.squeeze() for y in ys])),
    Fault("leading-unit-axis-dropped", "Undoing the padding of the shape also strips a real leading 1.", ALL,
          when(lambda call: call.input.ndim > 1,
               afterwards(lambda ys, _: [y.squeeze(0) if y.shape[:1] == (1,) else y for y in ys])), from_rank(2)),
    Fault("empty-output-refused", "An output without elements is an error.", SLICES + SPLIT_V,
          when(lambda call: call.input.size and any(0 in s for s in call.output_shapes), refusing(lambda *_: True))),
    Fault("empty-input-refused", "An input without elements is an error.", ALL,
          refusing(lambda _, shape: 0 in shape)),
    Fault("empty-axis-becomes-one", "Output lengths are raised to at least 1.", ALL,
          afterwards(lambda ys, _: [y if y.size else unwritten(tuple(n or 1 for n in y.shape), y) for y in ys])),
    Fault("empty-output-loses-shape", "An early return for empty outputs gives them shape [0].", ALL,
          afterwards(lambda ys, call: [y if y.size or call.input.ndim < 2 else np.empty(0, y.dtype) for y in ys]),
          from_rank(2)),
    Fault("path-missing", "The kernel has no path for this dtype or rank.", ALL, refusing(lambda *_: True)),
    Fault("scalar-input-refused", "The kernel assumes at least one axis.", SLICES,
          refusing(lambda _, shape: not shape), (0,), by_dtype=False),
    Fault("rank-6-refused", "Shapes are held in arrays of five.", ALL, refusing(lambda _, shape: len(shape) > 5), (6,)),
    Fault("rank-7-refused", "Shapes are held in arrays of six.", ALL,
          refusing(lambda _, shape: len(shape) > 6), (7,), by_dtype=False),
    Fault("axes-before-last-five-ignored", "The loops cover five axes; any before them stay at index 0.", ALL,
          per_axis(lambda a: a.at(0) if a.index < len(a.shape) - 5 else None), (6,)),
]
# fmt: on
