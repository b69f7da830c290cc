"""A small window on a tensor, for reports."""

from __future__ import annotations

import numpy as np

from slicecheck.corpus.values import as_text
from slicecheck.results.detail import Excerpt
from sliceoracle.dtypes import Array

_ROWS, _COLUMNS, _CELL = 5, 6, 48


def grid(array: Array, focus: int, marks: dict[str, Array | None]) -> Excerpt:
    """The part of the array around the flat index `focus`. Columns are the last axis, and rows all the others.

    `marks` maps a letter to flat indices. Each row gets one letter per cell, or `.`; the last letter wins.
    """
    if not array.size:
        return Excerpt(array.shape)
    width = array.shape[-1] if array.ndim else 1
    rows = _around(focus // width, _ROWS, array.size // width)
    columns = _around(focus % width, _COLUMNS, width)
    flat = [row * width + column for row in rows for column in columns]
    letters = ["."] * len(flat)
    for letter, indices in marks.items():
        if indices is not None:
            marked = set(indices[(indices >= flat[0]) & (indices <= flat[-1])].tolist())
            letters = [letter if index in marked else old for index, old in zip(flat, letters, strict=True)]
    cells = [text if len(text) <= _CELL else text[: _CELL - 3] + "..." for text in as_text(np.ravel(array)[flat])]
    marked_cells = "".join(letters) if set(letters) != {"."} else ""
    return Excerpt(array.shape, rows.start, columns.start, len(columns), tuple(cells), marked_cells)


def _around(focus: int, most: int, length: int) -> range:
    start = max(0, min(focus - most // 3, length - most))
    return range(start, min(length, start + most))
