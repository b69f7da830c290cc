"""A call as a kernel's copy sees it: a nest of loops. A stride and a column are spelt differently, and loop alike."""

from __future__ import annotations

import math
from typing import NamedTuple

from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import Window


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


def first_read(window: Window, shape: Shape) -> int:
    """Its place in the flattened input."""
    return sum(kept.start * math.prod(shape[axis + 1 :]) for axis, kept in enumerate(window.axes))
