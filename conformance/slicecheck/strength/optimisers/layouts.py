"""The change from NCHW that follows a producer sinks through the cut, and on through the piece's reader."""

from __future__ import annotations

import numpy as np

from slicecheck.strength.fault import STRIDED
from slicecheck.strength.optimisers.optimiser import FaultyPass, Rule, refuse, where
from slicecheck.strength.optimisers.piece import Piece, Values
from slicecheck.strength.optimisers.readers import partner

_TO_NHWC, _TO_NCHW = np.array([0, 2, 3, 1]), np.array([0, 3, 1, 2])
_IN_NCHW = "CONV_2D", "TRANSPOSE"


def _sunk(rule: Rule) -> Rule:
    def from_nchw(p: Piece) -> bool:
        return p.producer.name != "TRANSPOSE" or np.array_equal(p.operands(p.producer)[1], _TO_NHWC)

    return where(lambda p: p.x.ndim == p.y.ndim == 4 and from_nchw(p), rule)


def _steps_stay(p: Piece) -> Values | None:
    steps = [p.axes[axis].step for axis in _TO_NHWC]
    axes = [range(r.start, r.start + len(r) * step, step) for r, step in zip(p.axes, steps, strict=True)]
    return p.gives(p.taken(axes)) if min(steps) > 0 else None


def _aligned_left(p: Piece) -> Values | None:
    if partner(p).ndim != 1:
        return None
    return p.run(p.reader, {1 - p.slots[0]: np.resize(partner(p), (len(p.y), 1, 1, 1))})


def _pad_ends_stay(p: Piece) -> Values:
    before, after = p.operands(p.reader)[1].T
    return p.run(p.reader, {1: np.stack([before, after[_TO_NHWC]], 1)})


def _as_if_elementwise(p: Piece) -> Values:
    (y,) = p.run(p.reader, {0: p.y.transpose(_TO_NCHW)}).values()
    return p.results_in(y.transpose(_TO_NHWC))


def _composed_backwards(p: Piece) -> Values:
    return p.results_in(p.y.transpose(_TO_NCHW).transpose(p.operands(p.reader)[1][_TO_NHWC]))


def _join_axis_stays(p: Piece) -> Values:
    try:
        return p.results_in(np.concatenate(p.operands(p.reader), _TO_NCHW[p.reader.options[0]]))
    except ValueError:
        refuse(p)


# fmt: off
FAULTS = [
    FaultyPass("strides-not-mapped", "Begin and end are mapped to NCHW, and the strides are not.",
               _sunk(_steps_stay), STRIDED, _IN_NCHW),
    FaultyPass("vector-aligned-left", "The reader's operand of lower rank gets its axes of length 1 at the end.",
               _sunk(_aligned_left), after=_IN_NCHW[:1], before=("ADD", "MUL")),
    FaultyPass("pad-ends-not-mapped", "Only the leading widths of a PAD that reads the piece are mapped to NCHW.",
               _sunk(_pad_ends_stay), after=_IN_NCHW, before=("PAD",)),
    FaultyPass("softmax-left-in-nchw", "A SOFTMAX that reads the piece passes for elementwise, and runs on the width.",
               _sunk(_as_if_elementwise), after=("MAX_POOL_2D", "TRANSPOSE"), before=("SOFTMAX",)),
    FaultyPass("orders-composed-backwards", "The permutations on either side of a cut are merged in the wrong order.",
               _sunk(_composed_backwards), after=_IN_NCHW, before=("TRANSPOSE",)),
    FaultyPass("join-axis-not-mapped", "A CONCATENATION that reads the piece runs in NCHW, with its axis of NHWC.",
               _sunk(_join_axis_stays), after=_IN_NCHW[:1], before=("CONCATENATION",)),
]
# fmt: on
