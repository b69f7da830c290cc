"""What the wrong elements of an output have in common. One bug mostly keeps to its pattern from call to call."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sliceoracle.dtypes import Array, element_keys
from sliceoracle.ops.base import Window

Pattern = dict[str, bool]  # as in docs/results.md. A question that the output cannot settle is left out
_Answers = Iterator[tuple[str, object]]

_LARGEST = 1 << 18  # elements of an input. A larger one takes too long to sort


def pattern_of(x: Array, window: Window, got: Array) -> Pattern:
    """`got` is a wrong answer, of the right size and dtype, for that window of `x`."""
    if x.dtype.name in ("object", "bool", "int4") or x.size > _LARGEST:
        return {}
    keys = element_keys(got)
    answers = list(_of_values(keys, element_keys(window.take(x))))
    if x.itemsize > 1:  # a changed byte is often found elsewhere in the input
        answers += _of_places(x, window, keys)
    return {question: bool(answer) for question, answer in answers}  # of two answers, the later counts


def _of_values(got: Array, right: Array) -> _Answers:
    wrong, in_order = got != right, np.sort(right)
    ours, theirs = (keys[wrong].view(np.uint8).reshape(-1, keys.itemsize) for keys in (got, right))
    yield "first", wrong[0]
    yield "last", wrong[-1]
    if ours.size > 1:
        yield "filled", (ours == ours[0, 0]).all()
    if len(ours) > 1:
        yield "reordered", (np.sort(got) == in_order).all()
    if got.itemsize > 1:
        yield "torn", (np.sort(ours) == np.sort(theirs)).all() or _keep_a_half(ours, theirs)
        if got.size > 1:
            yield "inside", (in_order.take(in_order.searchsorted(got), mode="clip") == got).all()


def _keep_a_half(ours: Array, theirs: Array) -> bool:
    """Each row has one element's bytes. A half of one byte, or of mere 0x00 and 0xFF, is often right by chance."""
    middle = ours.shape[1] // 2
    halves = ((ours[:, half], theirs[:, half]) for half in (slice(middle), slice(middle, None)))
    return middle > 1 and any((a == b).all() and (a % 0xFF).any() for a, b in halves)


def _of_places(x: Array, window: Window, got: Array) -> _Answers:
    """By the drift of each element: how far from its right place in the input it was read."""
    values, places = np.unique(element_keys(x), return_index=True)
    nearest = np.minimum(values.searchsorted(got), values.size - 1)
    found = values[nearest] == got
    drift = np.where(found, places[nearest] - window.sources(x.shape).ravel(), np.nan)
    if values.size < x.size or not drift[found].any():
        return
    yield "torn", False  # whole elements were misread, and neighbours often share a half
    if found.sum() > 1:
        yield "shifted", _constant(drift[found])
    loops = drift.reshape([len(kept) for kept in window.axes if len(kept) > 1] or 1)
    steps = [step[~np.isnan(step)] for step in (np.diff(loops, axis=axis) for axis in range(loops.ndim))]
    if steps[-1].size:
        yield "rows", not steps[-1].any()
    if any(step.size > 1 for step in steps):
        yield "linear", all(map(_constant, steps))


def _constant(numbers: Array) -> bool:
    return bool((numbers == numbers[:1]).all())
