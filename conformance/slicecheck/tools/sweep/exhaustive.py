"""Every small call, within the bounds that docs/strength.md states."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import Params
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice import StridedSlice

LONGEST = 4
STRIDES = (1, -1, 2, -2, 3, -3)


def calls() -> Iterator[tuple[Shape, Params]]:
    """Short axes come first, so that a small budget reaches every operator."""
    for n in range(LONGEST + 1):
        yield from _one_axis(n)
        for shape in (shape for rank in (2, 3) for shape in product(range(n + 1), repeat=rank) if max(shape) == n):
            yield from _several_axes(shape)


def _one_axis(n: int) -> Iterator[tuple[Shape, Params]]:
    """Legal or not."""
    indices = range(-n - 1, n + 2)
    for begin, size in product(range(-1, n + 2), range(-2, n + 2)):
        yield (n,), Slice((begin,), (size,))
    for axis, count in product(range(-2, 2), range(1, n + 2)):
        yield (n,), Split(axis, count)
    for sizes in (sizes for count in (1, 2, 3) for sizes in product(range(-1, n + 1), repeat=count)):
        yield (n,), SplitV(0, sizes)
    yield (n,), StridedSlice((0,), (n,), (0,))
    for offset, shrink, begin_mask, end_mask in product((False, True), (0, 1), (0, 1), (0, 1)):
        for stride, begin, end in product(STRIDES, indices, indices):
            yield (n,), StridedSlice((begin,), (end,), (stride,), begin_mask, end_mask, 0, 0, shrink, offset)


def _several_axes(shape: Shape) -> Iterator[tuple[Shape, Params]]:
    """Legal only. At rank 3, the boxes and the uneven splits stop at length 3 and have no empty axis."""
    rank = len(shape)
    for axis in range(-rank, rank):
        yield from ((shape, Split(axis, count)) for count in range(1, LONGEST + 1) if shape[axis] % count == 0)
    if rank == 3 and not 0 < min(shape) <= max(shape) <= 3:
        return
    for axis, n in enumerate(shape):
        for sizes in product(range(-1, n + 1), repeat=2):
            if sum(sizes) == n if -1 not in sizes else sizes != (-1, -1):
                yield shape, SplitV(axis, sizes)
    spans = [[(b, s) for b in range(n + 1) for s in range(-1, n - b + 1) if rank == 2 or s > 0] for n in shape]
    for box in product(*spans):
        yield shape, Slice(*zip(*box, strict=True))
