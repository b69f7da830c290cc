"""A cut reads straight from what a CONCATENATION, a TILE or a PAD puts together, and is wrong about the seams."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from slicecheck.strength.fault import STRIDED
from slicecheck.strength.optimisers.optimiser import FaultyPass, Rule
from slicecheck.strength.optimisers.piece import Piece, Values
from slicecheck.strength.optimisers.producers import join_axis, joined_parts

_CONCAT = ("CONCATENATION",)


def _at(p: Piece, axis: int, indices: Sequence[int]) -> Values:
    """With these indices on one axis, as many as the piece needs."""
    axes = [np.resize(indices, len(r)) if a == axis else np.array(r) for a, r in enumerate(p.axes)]
    return p.gives(p.x[np.ix_(*axes)].reshape(p.y.shape))


def _from_one_part(start: Callable[[list[range], int], int]) -> Rule:
    """A piece that seems to lie inside a part is read from it. `start` says where a part is thought to start."""

    def rule(p: Piece) -> Values | None:
        parts, taken = joined_parts(p), p.axes[join_axis(p)]
        for number, part in enumerate(parts):
            inside = [index - start(parts, number) for index in taken]
            if min(inside) >= 0 and max(inside) < len(part):
                return _at(p, join_axis(p), [part[index] for index in inside])
        return None

    return rule


def _phase_restarts(p: Piece) -> Values | None:
    taken = p.axes[join_axis(p)]
    spans = [range(max(part.start, taken.start), min(part.stop, taken.stop), taken.step) for part in joined_parts(p)]
    return _at(p, join_axis(p), [index for span in spans for index in span]) if taken.step > 1 else None


def _from_one_copy(p: Piece) -> Values | None:
    x = p.operands(p.producer)[0]
    if any(len(r) > n for r, n in zip(p.axes, x.shape, strict=True)):
        return None
    return p.gives(p.moved([r.start % n for r, n in zip(p.axes, x.shape, strict=True)], x))


def _widths(p: Piece) -> list[list[int]]:
    return [pair.tolist() for pair in p.operands(p.producer)[1]]


def _padding_unstrided(p: Piece) -> Values | None:
    for axis, (r, (before, _)) in enumerate(zip(p.axes, _widths(p), strict=True)):
        if r.step > 1 and r.start < before:
            return _at(p, axis, [*range(r.start, before), *(index for index in r if index >= before)])
    return None


def _only_padding_zeroed(p: Piece) -> Values | None:
    sides = zip(p.axes, _widths(p), p.x.shape, strict=True)
    outside = any(max(r) < before or min(r) >= n - after for r, (before, after), n in sides)
    return p.gives(np.zeros_like(p.y)) if outside else None


# fmt: off
FAULTS = [
    FaultyPass("parts-assumed-equal", "Each part of a join is taken to start at a multiple of the first one's length.",
               _from_one_part(lambda parts, number: number * len(parts[0])), after=_CONCAT),
    FaultyPass("part-offsets-not-summed", "Each part of a join is taken to start at the length of the one before it.",
               _from_one_part(lambda parts, number: number and len(parts[number - 1])), after=_CONCAT),
    FaultyPass("stride-restarts-in-each-part", "A strided slice of a join starts anew at index 0 of each later part.",
               _phase_restarts, STRIDED, _CONCAT),
    FaultyPass("piece-assumed-within-copy", "A piece of a TILE that is no longer than one copy is read from one copy.",
               _from_one_copy, after=("TILE",)),
    FaultyPass("padding-counted-without-stride", "The padding that a slice keeps is counted in elements, not strides.",
               _padding_unstrided, STRIDED, ("PAD",)),
    FaultyPass("only-padding-becomes-zero-bytes", "A piece that is all padding becomes a constant of the byte 0.",
               _only_padding_zeroed, after=("PAD",), dtypes=("int8",)),
]
# fmt: on
