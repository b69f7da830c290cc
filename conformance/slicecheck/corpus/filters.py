"""Choosing cases by what they are. Command-line selections, profiles, causes and baselines all use `Filter`."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, Protocol

from msgspec import to_builtins

from slicecheck.corpus import fields as f
from slicecheck.corpus.case import FEATURES
from slicecheck.support import limits
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.ops import OPS


class Subject(Protocol):
    """A case or a result."""

    @property
    def id(self) -> str: ...
    @property
    def op(self) -> str: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> Shape: ...
    @property
    def features(self) -> Collection[str]: ...


_RANK, _COUNT = f.integer(0, limits.RANK), f.integer(0, 1 << 62)
_FEATURES = f.list_of(f.choice(FEATURES), or_one=True)
FILTER_KEYS = {
    "op": f.list_of(f.choice(OPS), or_one=True),
    "dtype": f.list_of(f.choice(DTYPES), or_one=True),
    "rank": f.list_of(_RANK, or_one=True),
    "min_rank": _RANK,
    "max_rank": _RANK,
    "max_elements": _COUNT,
    "class": f.list_of(f.choice(CaseClass), or_one=True),
    "with": _FEATURES,
    "without": _FEATURES,
    "match": f.list_of(f.TEXT, or_one=True),
}
_ATTRIBUTES = {"class": "klass", "with": "having"}


@dataclass(frozen=True)
class Filter:
    """Every condition that is given must hold. A list means any of them, but for `having`: all."""

    op: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    rank: tuple[int, ...] = ()
    min_rank: int | None = None
    max_rank: int | None = None
    max_elements: int | None = None
    klass: tuple[str, ...] = ()
    having: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    match: tuple[str, ...] = ()

    @staticmethod
    def from_keys(keys: Mapping[str, Any]) -> Filter:
        given: dict[str, Any] = {
            _ATTRIBUTES.get(key, key): tuple(value) if isinstance(value, list) else value
            for key, value in keys.items()
            if key in FILTER_KEYS and value is not None
        }
        return Filter(**given)

    def to_keys(self) -> dict[str, Any]:
        pairs = zip(FILTER_KEYS, (getattr(self, field.name) for field in fields(self)), strict=True)
        return {key: to_builtins(list(v) if isinstance(v, tuple) else v) for key, v in pairs if v not in ((), None)}

    def accepts(self, subject: Subject, klass: str) -> bool:
        rank = len(subject.shape)
        return (
            (not self.op or subject.op in self.op)
            and (not self.dtype or subject.dtype in self.dtype)
            and (not self.klass or klass in self.klass)
            and (not self.rank or rank in self.rank)
            and (self.min_rank is None or rank >= self.min_rank)
            and (self.max_rank is None or rank <= self.max_rank)
            and (self.max_elements is None or math.prod(subject.shape) <= self.max_elements)
            and self.accepts_id(subject.id)
            and all(feature in subject.features for feature in self.having)
            and not any(feature in subject.features for feature in self.without)
        )

    def accepts_id(self, id: str) -> bool:
        exact, patterns = self._ids
        return not self.match or id in exact or any(_fits(parts, id) for parts in patterns)

    def may_accept_family(self, family: str) -> bool:
        """False if no id from that file can match, so that it need not be read."""
        heads = (pattern.partition("*") for pattern in self.match)
        start = family + "/"
        return not self.match or any(
            head.startswith(start) or (star and start.startswith(head)) for head, star, _ in heads
        )

    @functools.cached_property
    def _ids(self) -> tuple[set[str], list[list[str]]]:
        return set(self.match), [pattern.split("*") for pattern in self.match if "*" in pattern]


def _fits(parts: list[str], text: str) -> bool:
    """Whether the text is these parts with anything between them. Only `*` is special in a pattern."""
    if not text.startswith(parts[0]):
        return False
    position = len(parts[0])
    for part in parts[1:-1]:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.endswith(parts[-1], position)
