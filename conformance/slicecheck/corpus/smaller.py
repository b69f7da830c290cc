"""The cases that are one step simpler than a given one. Nothing here runs them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from sliceoracle.dtypes import DTYPES, Shape, from_bytes, to_bytes
from sliceoracle.ops.base import WINDOW_FEATURES, Params

# A smaller case may gain these. Any other new feature could lead to another bug.
_HARMLESS = {*WINDOW_FEATURES, "explicit-values", "one-output"} - {"empty-output"}
_COUNTING = 64  # elements


def smaller(case: Case) -> Iterator[Case]:
    """Each is simpler than the case, so the search ends. The boldest steps come first."""
    yield replace(case, values=None)
    yield replace(case, index_mode="constant")
    if all(abs(number) < 1 << 31 for number in _numbers(case.params)):
        yield replace(case, index_dtype="int32")
    if case.values is None:
        yield replace(case, dtype="float32", quantization=None)
    if case.quantization:
        yield replace(case, quantization=DEFAULT_QUANTIZATION.get(case.dtype))
    steps = itertools.chain(case.params.simpler(case.shape), _nudged(case.shape, case.params))
    for shape, params in steps:
        if _size(shape, params) < _size(case.shape, case.params):
            yield from _with_values(replace(case, shape=shape, params=params), case)


def is_like(candidate: Case, case: Case) -> bool:
    """Whether it breaks the same rules, and gains no feature that could lead to another bug."""
    return not candidate.features - case.features - _HARMLESS and _broken_rules(candidate) == _broken_rules(case)


def counting(case: Case) -> Case | None:
    """The case on the input 1, 2, 3, ..., if it is small enough to be read."""
    dtype = DTYPES[case.dtype]
    if case.size > _COUNTING or dtype.kind not in ("float", "int", "uint"):
        return None
    return replace(case, values=to_bytes(np.arange(1, case.size + 1).astype(dtype.numpy)))


def _broken_rules(case: Case) -> set[str]:
    return {feature for feature in case.features if feature.startswith("breaks-")}


def _with_values(case: Case, larger: Case) -> Iterator[Case]:
    if larger.values is None:
        yield case
        return
    flat = from_bytes(larger.values, larger.dtype, larger.shape).ravel()
    for start in range(min(flat.size, 32) if case.size < flat.size else 1):  # the value that matters may be anywhere
        yield replace(case, values=to_bytes(np.resize(np.roll(flat, -start), case.size)))


def _numbers(params: Params) -> list[int]:
    values = (getattr(params, field.name) for field in fields(params))
    return [int(number) for value in values for number in (value if isinstance(value, tuple) else [value])]


def _size(shape: Shape, params: Params) -> tuple[int, ...]:
    numbers = _numbers(params)
    return len(shape), math.prod(n or 1 for n in shape), len(numbers), sum(2 * abs(n) + (n < 0) for n in numbers)


def _nudged(shape: Shape, params: Params) -> Iterator[tuple[Shape, Params]]:
    """One number moved towards 0, then two or three by the same amount: a length and the indices that depend on it."""
    numbers = [*shape, *_numbers(params)]
    places = [i for i, number in enumerate(numbers) if number][:24]
    for count in (1, 2, 3):
        for group in itertools.combinations(places, count):
            least = min(abs(numbers[i]) for i in group)
            for amount in dict.fromkeys((least, least - 1, least // 2, least // 8, 2, 1)):
                if 0 < amount <= least:
                    moved = [n - amount * (1 if n > 0 else -1) if i in group else n for i, n in enumerate(numbers)]
                    yield tuple(moved[: len(shape)]), _rebuilt(params, iter(moved[len(shape) :]))


def _rebuilt(params: Params, numbers: Iterator[int]) -> Params:
    old: dict[str, Any] = vars(params)
    new = {
        k: tuple(itertools.islice(numbers, len(v))) if isinstance(v, tuple) else type(v)(next(numbers))
        for k, v in old.items()
    }
    return type(params)(**new)
