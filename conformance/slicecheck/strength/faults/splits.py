"""Mistakes in the axis, the sizes and the outputs of SPLIT and SPLIT_V."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from slicecheck.strength.fault import SPLIT, SPLIT_V, SPLITS, Fault, from_rank
from slicecheck.strength.kernels import (
    Axis,
    Kernel,
    afterwards,
    gather,
    misread,
    per_axis,
    refusing,
    run_of,
    unwritten,
    windows,
)
from sliceoracle.call import Call
from sliceoracle.dtypes import Array


def _pieces(rule: Callable[[Axis], range | None]) -> Kernel:
    """The rule gives a piece's indices on the split axis."""
    return per_axis(lambda a: rule(a) if a.index == a.params.axis % len(a.shape) else None)


def _sizes(a: Axis) -> list[int]:
    given = getattr(a.params, "size_splits", None) or [len(a.right)] * a.params.num_splits
    return [a.length - sum(given) - 1 if size == -1 else size for size in given]


def _inferred(count: Callable[[Axis, Any], int | None]) -> Kernel:
    """Gives the size of -1 another value."""

    def rule(a: Axis) -> range | None:
        sizes = a.params.size_splits
        return a.counted(n) if sizes[a.output] == -1 and (n := count(a, sizes)) is not None else None

    return _pieces(rule)


def _written(keep: Callable[[int, list[Array]], object]) -> Kernel:
    return afterwards(lambda ys, _: [y if keep(i, ys) else unwritten(y.shape, y) for i, y in enumerate(ys)])


def _at_most(count: int) -> Fault:
    why = f"The output pointers are held in an array of {count}; later outputs stay unwritten."
    # The array is filled before any switch on the dtype or the rank, so only the usual size is confined.
    usual = count == 8
    return Fault(
        f"at-most-{count}-outputs", why, SPLITS, _written(lambda i, _: i < count), by_dtype=usual, by_rank=usual
    )


def _contiguous(ys: list[Array], call: Call) -> list[Array]:
    ends = np.cumsum([y.size for y in ys])
    return [call.input.ravel()[end - y.size : end].reshape(y.shape) for y, end in zip(ys, ends, strict=True)]


def _offset_unscaled(call: Call) -> list[Array]:
    x, pieces = call.input, windows(call)
    axis = call.params.axis % x.ndim
    inner = int(np.prod(x.shape[axis + 1 :]))
    return [gather(x, w.sources(x.shape) - w.axes[axis].start * (inner - 1)) for w in pieces]


# fmt: off
FAULTS = [
    Fault("negative-axis-refused", "A negative axis is not wrapped.", SPLITS, refusing(lambda p, _: p.axis < 0)),
    Fault("negative-axis-is-first", "A negative axis is clamped to 0.", SPLITS,
          misread(axis=lambda p, _: max(p.axis, 0)), from_rank(2)),
    Fault("negative-axis-is-last", "Any negative axis is taken for the last.", SPLITS,
          misread(axis=lambda p, _: max(p.axis, -1)), from_rank(2)),
    Fault("negative-axis-wrapped-with-4", "A negative axis has 4 added, the padded rank.", SPLITS,
          misread(axis=lambda p, _: p.axis + 4 if p.axis < 0 else p.axis), (1, 2, 3, 5)),
    Fault("minus-rank-refused", "Axis -rank is taken to be out of range.", SPLITS,
          refusing(lambda p, shape: p.axis == -len(shape))),
    Fault("always-first-axis", "The axis operand is not read: it stays 0.", SPLITS,
          misread(axis=lambda *_: 0), from_rank(2)),
    Fault("always-last-axis", "Only channels can be split.", SPLITS, misread(axis=lambda *_: -1), from_rank(2)),
    Fault("axis-innermost-first", "The axis is counted from the last.", SPLITS,
          misread(axis=lambda p, _: ~p.axis), from_rank(2)),
    Fault("middle-axis-refused", "There are paths for the first and the last axis only.", SPLITS,
          refusing(lambda p, shape: shape and 0 < p.axis % len(shape) < len(shape) - 1), from_rank(3)),
    Fault("axis-mapped-to-nchw", "The axis is mapped to NCHW, but the data stays NHWC.", SPLITS,
          misread(axis=lambda p, shape: (0, 2, 3, 1)[p.axis] if len(shape) == 4 else p.axis), (4,)),
    *(Fault(f"split-axis-{k}-not-advanced", f"The path for axis {k} does not advance between pieces.", SPLITS,
            _pieces(lambda a, k=k: a.at(0) if a.index == k else None),  # type: ignore[misc]
            from_rank(k + 1), by_dtype=False) for k in range(5)),

    Fault("pieces-contiguous", "Each piece is one block of the input: the outer loop is missing.", SPLITS,
          afterwards(_contiguous), from_rank(2)),
    Fault("offset-not-scaled", "A piece's offset is not multiplied by the inner size.", SPLITS,
          _offset_unscaled, from_rank(2)),
    Fault("offset-not-advanced", "Every piece starts at 0.", SPLITS, _pieces(lambda a: a.at(0))),
    Fault("offset-not-accumulated", "The offset is set to the last size, not increased by it.", SPLITS,
          _pieces(lambda a: a.at(_sizes(a)[a.output - 1]) if a.output > 1 else None)),
    Fault("outputs-reversed", "The outputs are in the opposite order.", SPLITS, afterwards(lambda ys, _: ys[::-1])),
    Fault("outputs-sorted-by-name", "The outputs are ordered as text, so 10 comes before 2.", SPLITS,
          afterwards(lambda ys, _: [ys[i] for i in sorted(range(len(ys)), key=str)]), by_dtype=False, by_rank=False),
    Fault("one-output-unwritten", "A split into one piece is taken for a no-op, and nothing is copied.", SPLITS,
          _written(lambda _, ys: len(ys) > 1)),
    Fault("odd-output-unwritten", "Outputs are written in pairs, and an odd one is left.", SPLITS,
          _written(lambda i, ys: len(ys) == 1 or i < len(ys) // 2 * 2)),
    *map(_at_most, (4, 8, 16, 32, 64, 255)),
    Fault("unit-pieces-unstacked", "Pieces of length 1 lose their axis, as in UNPACK.", SPLITS,
          afterwards(lambda ys, call: [y.squeeze(call.params.axis) for y in ys]
                     if all(y.shape[call.params.axis] == 1 for y in ys) else ys)),

    Fault("pieces-interleaved", "Elements are dealt to the outputs in turn.", SPLIT,
          _pieces(lambda a: run_of(a.output, len(a.right), a.params.num_splits))),
    Fault("count-taken-for-size", "num_splits is taken for the distance between pieces.", SPLIT,
          _pieces(lambda a: a.at(a.output * a.params.num_splits))),
    Fault("count-as-shift", "The axis is divided with a shift, which fits only powers of two.", SPLIT,
          _pieces(lambda a: a.counted(a.length >> a.params.num_splits.bit_length() - 1))),

    Fault("sizes-assumed-equal", "The sizes are not read: the axis is divided evenly.", SPLIT_V,
          _pieces(lambda a: run_of(a.output * (n := a.length // len(_sizes(a))), n))),
    Fault("sizes-equal-if-divisible", "An axis that divides evenly takes SPLIT's path, whatever the sizes.", SPLIT_V,
          misread(size_splits=lambda p, shape: p.size_splits if shape[p.axis] % (n := len(p.size_splits))
                  else [shape[p.axis] // n] * n)),
    Fault("unpacked-by-count", "As many outputs as the axis is long get one index each, whatever the sizes.", SPLIT_V,
          misread(size_splits=lambda p, shape: [1] * n if (n := len(p.size_splits)) == shape[p.axis]
                  else p.size_splits), edition=6),
    Fault("offset-from-own-size", "Piece i starts at i times its own size.", SPLIT_V,
          _pieces(lambda a: a.at(a.output * len(a.right)))),
    Fault("sizes-reversed", "The sizes are read from the last to the first.", SPLIT_V,
          misread(size_splits=lambda p, _: p.size_splits[::-1])),
    Fault("sizes-as-cut-points", "The sizes are taken for the indices to cut at, as in NumPy.", SPLIT_V,
          _pieces(lambda a: range(a.length)[slice(*[0, *_sizes(a)[:-1], None][a.output : a.output + 2])])),
    Fault("inferred-only-last", "A size of -1 is resolved only in last place.", SPLIT_V,
          refusing(lambda p, _: -1 in p.size_splits[:-1])),
    Fault("inferred-not-first", "The index of the -1 is tested with > 0, so first place is missed.", SPLIT_V,
          refusing(lambda p, _: p.size_splits[:1] == (-1,) and len(p.size_splits) > 1)),
    Fault("inferred-not-last", "The search for the -1 stops one short.", SPLIT_V,
          refusing(lambda p, _: p.size_splits[1:][-1:] == (-1,))),
    Fault("inferred-not-in-middle", "A size of -1 is resolved only in first or last place.", SPLIT_V,
          refusing(lambda p, _: -1 in p.size_splits[1:-1])),
    Fault("inferred-ignores-later-sizes", "A size of -1 takes all that is left at its place.", SPLIT_V,
          _inferred(lambda a, _: a.length - a.right.start)),
    Fault("inferred-counts-itself", "The -1 is included in the sum of the other sizes.", SPLIT_V,
          _inferred(lambda a, _: len(a.right) + 1)),
    Fault("inferred-from-last-axis", "A size of -1 is resolved with the last axis's length.", SPLIT_V,
          _inferred(lambda a, _: len(a.right) + a.shape[-1] - a.length), from_rank(2)),
    Fault("inferred-cannot-be-zero", "A size of -1 is refused where nothing is left for it.", SPLIT_V,
          _inferred(lambda a, _: None if a.right else -1)),
    Fault("offset-adds-raw-size", "The offset is advanced by -1, not by the inferred size.", SPLIT_V,
          _pieces(lambda a: a.at(sum(a.params.size_splits[: a.output])))),
    Fault("zero-size-inferred", "A size of 0 is taken for -1.", SPLIT_V,
          misread(size_splits=lambda p, _: [size or -1 for size in p.size_splits])),
    Fault("empty-piece-ends-loop", "The loop over the outputs ends at the first empty one.", SPLIT_V,
          _written(lambda i, ys: all(y.size for y in ys[:i]))),
    Fault("empty-piece-advances", "An empty piece advances the offset by 1.", SPLIT_V,
          _pieces(lambda a: a.at(a.right.start + _sizes(a)[: a.output].count(0)))),
]
# fmt: on
