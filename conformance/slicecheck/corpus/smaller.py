"""The cases that are one step simpler than a given one. Nothing here runs them."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.spelling import on_fewer_axes, on_one_axis, plainer
from sliceoracle import contexts
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES, Shape, from_bytes, to_bytes
from sliceoracle.ops.base import WINDOW_FEATURES, Params, field_types

CONVERTED = "converter-writes"  # this feature is no behaviour of a kernel
# A smaller case may gain these. Any other new feature could lead to another bug.
_GEOMETRY = {*WINDOW_FEATURES, "one-output", "nonzero-begin", "unequal-sizes"} - {"empty-output"}
HARMLESS = frozenset({*_GEOMETRY, "explicit-values", CONVERTED})
_COUNTING = 64  # elements
_PLACES = 32  # numbers that are nudged. Axes are dropped first, so later ones get their turn


def smaller(case: Case, may_leap: Callable[[Case], bool] = lambda landing: True) -> Iterator[Case]:
    """Candidates, the boldest first. They are cheap to make, and `is_step` tells which to try.

    A leap is a new call, which keeps little of the case. It saves many steps, but may land on another bug.
    """
    yield from plainer_cases(case)
    plain = (case.params.plain(rank) for rank in dict.fromkeys((1, len(case.shape))))
    yield from filter(may_leap, itertools.chain(_flattened(case), _with_calls(case, plain)))
    yield from _with_calls(case, itertools.chain(case.params.simpler(case.shape), _nudged(case.shape, case.params)))
    yield from _with_calls(case, on_fewer_axes(case.params, case.shape))


def plainer_cases(case: Case) -> Iterator[Case]:
    """The candidates that do without one of the case's traits, and keep its size."""
    names = case.context
    if names:
        yield replace(case, context=())
        yield from (replace(case, context=(*names[:i], *names[i + 1 :])) for i in range(len(names)))
    yield replace(case, values=None)
    yield replace(case, index_mode="constant")
    yield replace(case, index_dtype="int32")
    yield with_dtype(case, "float32")
    yield replace(case, quantization=DEFAULT_QUANTIZATION.get(case.dtype))
    if 0 in case.shape:
        yield replace(case, shape=tuple(length or 1 for length in case.shape), values=None)
    yield from (replace(case, params=params) for params in plainer(case.params, case.shape))


def with_dtype(case: Case, dtype: str) -> Case:
    return replace(case, dtype=dtype, quantization=DEFAULT_QUANTIZATION.get(dtype), values=None)


def is_step(candidate: Case, case: Case) -> bool:
    """Whether it is simpler, breaks the same rules, and gains no feature that could lead to another bug."""
    return (
        candidate != case
        and not candidate.features - case.features - HARMLESS - {"quantized"}
        and _broken_rules(candidate) == _broken_rules(case)
        and _complexity(candidate) < _complexity(case)
        and can_be_built(candidate)
    )


def can_be_built(case: Case) -> bool:
    """Whether its indices fit their type, and its context fits the call."""
    limit = 1 << DTYPES[case.index_dtype].bits - 1
    if min(case.shape, default=0) < 0 or not all(-limit <= number < limit for number in indices(case.params)):
        return False
    try:
        if case.context:
            contexts.build(case.situation)
    except contexts.Misfit:
        return False
    return True


def indices(params: Params) -> list[int]:
    """The numbers among its parameters, without masks and flags."""
    return [number for _, _, number in _places(params)]


def counting(case: Case) -> Case | None:
    """The case on the input 1, 2, 3, ..., if it is small enough to be read."""
    dtype = DTYPES[case.dtype]
    if case.context or case.size > _COUNTING or dtype.kind not in ("float", "int", "uint"):
        return None
    return replace(case, values=to_bytes(np.arange(1, case.size + 1).astype(dtype.numpy)))


def _broken_rules(case: Case) -> set[str]:
    return {feature for feature in case.features if feature.startswith("breaks-")}


def _with_calls(case: Case, calls: Iterable[tuple[Shape, Params]]) -> Iterator[Case]:
    for shape, params in calls:
        yield from _with_values(replace(case, shape=shape, params=params), case)


def _with_values(case: Case, larger: Case) -> Iterator[Case]:
    if larger.values is None:
        yield case
        return
    flat = from_bytes(larger.values, larger.dtype, larger.shape).ravel()
    for start in range(min(flat.size, 32) if case.size < flat.size else 1):  # the value that matters may be anywhere
        yield replace(case, values=to_bytes(np.resize(np.roll(flat, -start), case.size)))


def _places(params: Params) -> list[tuple[str, int | None, int]]:
    """The field, the position within it if it is a vector, and the number."""
    found: list[tuple[str, int | None, int]] = []
    for name, kind in field_types(type(params)).items():
        if kind is tuple:
            found += [(name, i, number) for i, number in enumerate(getattr(params, name))]
        elif kind is int and name not in params.MASKS:
            found.append((name, None, getattr(params, name)))
    return found


@functools.lru_cache(maxsize=4)
def _complexity(case: Case) -> tuple[int, ...]:
    """Every step lowers it, so a search ends."""
    params, numbers = case.params, indices(case.params)
    data = case.values is not None, case.dtype != "float32", case.quantization != DEFAULT_QUANTIZATION.get(case.dtype)
    size = len(case.shape), math.prod(n or 1 for n in case.shape), len(numbers)
    bits = sum((getattr(params, mask) & 0xFFFFFFFF).bit_count() for mask in params.MASKS)
    weight = sum(2 * abs(n) + (n < 0) for n in numbers) + sum(case.shape)
    return len(case.context), *data, len(case.features - HARMLESS), *size, len(params.unsaid()), bits, weight


def _flattened(case: Case) -> Iterator[Case]:
    """Calls at rank 1 that copy as much, or from as far in; then on float32, with as many bytes."""
    windows = legal_windows(case.params, case.shape)
    if not windows or case.values is not None or case.context or not all(windows[-1].axes) or not case.shape:
        return
    kept = windows[-1].axes
    size, row, start = math.prod(map(len, kept)), len(kept[-1]), max(axis.start for axis in kept)
    near, far = (int(np.ravel_multi_index([end(a[0], a[-1]) for a in kept], case.shape)) for end in (min, max))
    for other, bits in ((case, 32), (with_dtype(case, "float32"), DTYPES[case.dtype].bits or 32)):
        for first, count in ((0, row), (0, size), (start, 1), (start, row), (near, size), (far, 1)):
            if call := on_one_axis(case.params, first * bits // 32, -(-count * bits // 32)):
                yield replace(other, shape=call[0], params=call[1])


def _nudged(shape: Shape, params: Params) -> Iterator[tuple[Shape, Params]]:
    """A number moved towards 0; or by the same amount a length, and one or two indices that may depend on it."""
    lengths: list[tuple[str, int | None, int]] = [("", axis, n) for axis, n in enumerate(shape) if n]
    numbers = [place for place in _places(params) if place[2]][:_PLACES]
    pairs = [(a, b) for a, b in itertools.combinations(numbers, 2) if a[1] == b[1]]
    indexing = [*((place,) for place in numbers), *pairs]
    by_axis = not params.OUTPUTS_FIELD and not {"ellipsis", "new-axis"} & set(params.features(shape))
    with_length = [
        (length, *group)
        for length in lengths
        for group in ((), *indexing)
        if not (by_axis and group) or group[0][1] == length[1]
    ]
    for group in (*with_length, *indexing):
        for amount in _amounts(min(abs(number) for _, _, number in group)):
            yield _moved(shape, params, group, amount)


def _amounts(least: int) -> list[int]:
    """Powers of two find a threshold by bisection, and keep a length's remainder by a vector's width."""
    powers = (1 << bit for bit in reversed(range(least.bit_length())))
    return [amount for amount in dict.fromkeys((least, least - 1, least - 2, *powers)) if amount > 0]


def _moved(
    shape: Shape, params: Params, group: tuple[tuple[str, int | None, int], ...], amount: int
) -> tuple[Shape, Params]:
    values: dict[str, Any] = {"": shape, **vars(params)}
    for name, position, number in group:
        new = number - amount if number > 0 else number + amount
        values[name] = new if position is None else (*values[name][:position], new, *values[name][position + 1 :])
    return values.pop(""), type(params)(**values)
