"""Reads NumPy's index notation."""

from __future__ import annotations

import re

from slicecheck.support.text import clipped, parse_integer
from sliceoracle.ops.base import IndexEntry

# What a word processor or a web page makes of plain characters.
_TYPESET = (
    ("[\u2018\u2019\u201c\u201d\u201e]", 'a curly quote; write a straight one, as in "1:, ::2"'),
    ("[\u2010-\u2015]", "a dash that is not a minus sign; write a plain `-`"),
)


def parse_index(text: str) -> list[IndexEntry]:
    """The entries of `1:, ..., None, -1`. Raises ValueError."""
    for pattern, what in _TYPESET:
        if found := re.search(pattern, text):
            raise ValueError(f"`{found[0]}` is {what}")
    inner = re.fullmatch(r"x?\[(.*)\]", text.strip(), re.DOTALL)
    body = (inner[1] if inner else text).strip()
    return [] if body == "()" else [_entry(entry.strip()) for entry in body.removesuffix(",").split(",")]


def _entry(text: str) -> IndexEntry:
    if text in ("...", "\N{HORIZONTAL ELLIPSIS}"):
        return ...
    if text in ("None", "newaxis", "np.newaxis", "tf.newaxis"):
        return None
    parts = [part.strip() for part in text.split(":")]
    numbers = [parse_integer(part) for part in parts]
    unread = any(n is None and part not in ("", "None") for n, part in zip(numbers, parts, strict=True))
    if unread or len(parts) > 3 or not text:
        raise ValueError(f"cannot read `{clipped(text)}`; write an integer, begin:end:stride, `...` or `None`")
    return numbers[0] if len(parts) == 1 else slice(*numbers)
