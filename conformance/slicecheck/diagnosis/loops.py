"""A call as a kernel's copy sees it: a nest of loops. A stride and a column are spelt differently, and loop alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from slicecheck.corpus.case import Case
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.ops.base import Window

# A term without a number is 1 or 0. Of terms that explain a failure equally well, the first is named.
TERMS = (
    "an axis added or dropped",
    "gaps between the elements read",
    "an innermost step other than 1",
    "a stride on an outer axis",
    "a start on an outer axis",
    "an inner axis taken whole",
    "axes that merge into one loop",
    "an innermost loop of {:,} or more",
    "a run of {:,} bytes or more",
    "a step of {:,} elements or more",
)
NO_LOOPS = (0,) * len(TERMS)


class Loop(NamedTuple):
    length: int
    step: int  # in elements of the input


def nest(window: Window, shape: Shape) -> list[Loop]:
    """The loops that repeat, from the innermost on. An axis that goes on where the one within it ends joins that."""
    loops: list[Loop] = []
    for axis, kept in reversed(list(enumerate(window.axes))):
        step = kept.step * math.prod(shape[axis + 1 :])
        if loops and loops[-1].length * loops[-1].step == step:
            loops[-1] = Loop(loops[-1].length * len(kept), loops[-1].step)
        elif len(kept) > 1:
            loops.append(Loop(len(kept), step))
    return loops


def loops_of(case: Case, windows: Sequence[Window]) -> tuple[int, ...]:
    """As in TERMS. Each is the greatest over the outputs that have elements."""
    outputs = [_terms(window, case.shape, DTYPES[case.dtype].bits) for window in windows if all(window.axes)]
    greatest = map(max, zip(*outputs, strict=True)) if outputs else NO_LOOPS[1:]
    return bool(case.features & {"shrink", "new-axis"}), *greatest


def _terms(window: Window, shape: Shape, bits: int) -> tuple[int, ...]:
    loops, outer = nest(window, shape), window.axes[:-1]
    inner = loops[0] if loops else Loop(1, 1)
    return (
        len(loops) > 1 or inner.step != 1,
        inner.step != 1,
        any(len(kept) > 1 and kept.step != 1 for kept in outer),
        any(kept.start for kept in outer),
        any(len(kept) == length for kept, length in zip(window.axes[1:], shape[1:], strict=True)),
        len(loops) < sum(len(kept) > 1 for kept in window.axes),
        inner.length,
        (inner.length if inner.step == 1 else 1) * bits // 8,
        max((abs(loop.step) for loop in loops), default=0),
    )
