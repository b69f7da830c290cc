"""Random and exhaustive calls of STRIDED_SLICE."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from random import Random
from typing import TypeVar

from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import (
    draw_span,
)
from sliceoracle.ops.strided_slice.rules import StridedRules

P = TypeVar("P", bound=StridedRules)

_MAX = (1 << 31) - 1
_FAR = (127, 128, 255, 256, 32767, 32768, 65536, 1 << 30, _MAX - 1, _MAX)
_SMALL_STRIDES = (1, -1, 2, -2, 3, -3)


def _any_index(rng: Random, n: int) -> int:
    far = rng.choice(_FAR)
    return rng.choice((0, -1, n, -n, -n - 1, rng.randint(-n - 2, n + 2), rng.choice((far, -far - 1))))


def _range(rng: Random, n: int, plain: bool) -> tuple[int, int, int]:
    begin, end = draw_span(rng, n)
    stride = 1 if plain else rng.choice((1, 1, 1, 2, 2, 3, rng.randint(1, n + 2), rng.choice((1, 1, *_FAR))))
    if not plain and rng.random() < 0.3:
        begin, end, stride = end - 1, begin - 1, -stride

    def spelled(index: int) -> int:
        if rng.random() < 0.08:
            return _any_index(rng, n)
        if index < 0 or (index == 0 and stride > 0 and rng.random() < 0.2):  # clamped from below
            return rng.choice((-n - 1, -n - 2, -_MAX - 1))
        if index == n - (stride < 0) and rng.random() < 0.3:  # clamped from above
            return rng.choice((n, n + 1, 2 * n + 1, _MAX))
        return index - n if index < n and rng.random() < 0.3 else index

    return spelled(begin), spelled(end), stride


def draw(op: type[P], rng: Random, shape: Shape) -> P:
    entries: list[tuple[str, int, int, int]] = []
    plain, shrinking = rng.random() < 0.35, rng.choice((0, 0, 0.3, 0.8))
    for n in shape:
        if n and rng.random() < shrinking:
            index = rng.randrange(-n, n)
            entries.append(("shrink", index, rng.choice((index + 1, _any_index(rng, n))), rng.choice((1, 1, 1, 2, 3))))
        else:
            entries.append(("range", *_range(rng, n, plain)))

    def filler(kind: str) -> tuple[str, int, int, int]:
        return kind, rng.randint(0, 2), rng.randint(0, 2), 1

    if (form := rng.random()) < 0.2:
        start = rng.randint(0, len(entries))
        entries[start : rng.randint(start, len(entries))] = [filler("ellipsis")]
    elif form < 0.3:
        del entries[rng.randint(0, len(entries)) :]
    while rng.random() < 0.2:
        entries.insert(rng.randint(0, len(entries)), filler("new-axis"))

    def mask(*kinds: str, chance: float = 1) -> int:
        return sum(1 << i for i, entry in enumerate(entries) if entry[0] in kinds and rng.random() < chance)

    begin, end, strides = (tuple(int(entry[i]) for entry in entries) for i in (1, 2, 3))
    masking = rng.choice((0, 0.3, 0.6))
    masks = mask("range", chance=masking), mask("range", "shrink", chance=masking)
    params = op(begin, end, strides, *masks, mask("ellipsis"), mask("new-axis"), mask("shrink"))
    lengths = tuple(e - b for b, e in zip(begin, end, strict=True))
    if rng.random() < 0.1 and all(abs(length) <= _MAX for length in lengths):
        return replace(params, end=lengths, offset=True)
    return params


def on_one_axis(op: type[P], n: int) -> Iterator[P]:
    """Legal or not."""
    indices = range(-n - 1, n + 2)
    yield op((0,), (n,), (0,))
    for offset, shrink, begin_mask, end_mask in product((False, True), (0, 1), (0, 1), (0, 1)):
        for stride, begin, end in product(_SMALL_STRIDES, indices, indices):
            yield op((begin,), (end,), (stride,), begin_mask, end_mask, 0, 0, shrink, offset)
