"""What the wrong elements of an output have in common. One bug mostly keeps to its pattern from call to call."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sliceoracle.dtypes import Array, element_keys
from sliceoracle.ops.base import Window

Pattern = dict[str, bool]  # as in docs/results.md. A question that the output cannot settle is left out
_Answers = Iterator[tuple[str, object]]

_LARGEST = 1 << 18  # elements of an input. A larger one takes too long to sort


def pattern_of(x: Array, window: Window, got: Array, *, altered: bool = False) -> Pattern:
    """`got` is a wrong output, of the right size and dtype, for that window of `x`.

    If its values seem `altered`, any that stand in the input do so by chance. A changed byte often does, too.
    """
    if x.dtype.name in ("object", "bool", "int4") or x.size > _LARGEST:
        return {}
    keys, sources = element_keys(got), window.sources(x.shape).ravel()
    answers = dict(_of_values(keys, element_keys(x)[sources]))
    if x.itemsize > 1 and not altered and (drift := _drift(x, sources, keys)) is not None:
        answers |= _of_drift(drift, sources, window, x.size)
        answers |= {"swapped": False, "halved": False}  # whole elements were misread, and neighbours share bytes
    return {question: bool(answer) for question, answer in answers.items()}


def _of_values(got: Array, right: Array) -> _Answers:
    wrong, in_order = got != right, np.sort(right)
    got_bytes, right_bytes = (keys[wrong].view(np.uint8).reshape(-1, keys.itemsize) for keys in (got, right))
    yield "first", wrong[0]
    yield "last", wrong[-1]
    if got_bytes.size > 1:
        yield "filled", _constant(got_bytes.ravel())
    if wrong.sum() > 1:
        yield "reordered", (np.sort(got) == in_order).all()
    if got.itemsize > 1 and got.size > 1:
        yield "inside", (in_order.take(in_order.searchsorted(got), mode="clip") == got).all()
    if got.itemsize > 1:
        yield "swapped", (np.sort(got_bytes) == np.sort(right_bytes)).all()
    if got.itemsize > 2:
        halves = slice(got.itemsize // 2), slice(got.itemsize // 2, None)
        kept = (got_bytes[:, half] for half in halves if (got_bytes[:, half] == right_bytes[:, half]).all())
        yield "halved", any(((half != 0) & (half != 0xFF)).any() for half in kept)  # many values share those bytes


def _drift(x: Array, sources: Array, got: Array) -> Array | None:
    """How far from its right place each element was read; NaN if the input lacks it. None if not misread."""
    values, places = np.unique(element_keys(x), return_index=True)
    nearest = np.minimum(values.searchsorted(got), values.size - 1)
    found = values[nearest] == got
    drift = np.where(found, places[nearest] - sources, np.nan)
    by_chance = found.mean() <= 0.5 and not _constant(got[~found])
    return None if values.size < x.size or by_chance or not drift[found].any() else drift


def _of_drift(drift: Array, sources: Array, window: Window, input_size: int) -> _Answers:
    found = ~np.isnan(drift)
    if found.sum() > 1:
        missed = sources[~found] + drift[found][0]
        yield "shifted", _constant(drift[found]) and ((missed < 0) | (missed >= input_size)).all()
    axes = drift.reshape([len(kept) for kept in window.axes if len(kept) > 1] or 1)
    steps = [step[~np.isnan(step)] for step in (np.diff(axes, axis=axis) for axis in range(axes.ndim))]
    if steps[-1].size:
        yield "rows", not steps[-1].any()
    if any(step.size > 1 for step in steps):
        yield "linear", all(map(_constant, steps))


def _constant(flat: Array) -> bool:
    return bool((flat == flat[:1]).all())
