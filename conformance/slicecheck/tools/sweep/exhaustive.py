"""Every small call, within the bounds that docs/strength.md states."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from sliceoracle.dtypes import Shape
from sliceoracle.ops import OPS
from sliceoracle.ops.base import SMALL_LENGTH, Params


def calls() -> Iterator[tuple[Shape, Params]]:
    """Short axes come first, so that a small budget reaches every operator."""
    for n in range(SMALL_LENGTH + 1):
        shapes = (shape for rank in (1, 2, 3) for shape in product(range(n + 1), repeat=rank) if max(shape) == n)
        for shape, op in product(shapes, OPS.values()):
            yield from ((shape, params) for params in op.small_calls(shape))
