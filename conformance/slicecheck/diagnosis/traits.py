"""What a call is like, in terms that mean the same for every operator; and which of them a failure needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from slicecheck.corpus.case import FEATURES, Case
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.smaller import CONVERTED, HARMLESS
from slicecheck.diagnosis.details import Details, details_of, features_in, has, in_words
from slicecheck.diagnosis.surroundings import facts_of
from slicecheck.diagnosis.terms import NO_TERMS, TERMS, terms_of
from sliceoracle.call import legal_windows
from sliceoracle.contexts import CONTEXTS
from sliceoracle.ops.base import Window
from sliceoracle.ops.strided_slice.params import StridedSlice

_INPUT = "an input of {:,} elements or more"
_OUTPUT = "an output of {:,} elements or more"
_OUTPUTS = "{:,} outputs or more"
# Of sizes that explain a failure equally well, the first is named.
SIZES = (
    "a row of {:,} or more",
    "an axis of {:,} or more",
    _INPUT,
    "an output row of {:,} or more",
    _OUTPUT,
    "an output of {:,} rows or more",
    _OUTPUTS,
    "a start at {:,} or later",
    "a read at offset {:,} or later",
    "an index of magnitude {:,} or more",
)
# One line of a kernel often handles both features.
_FAMILIES = {
    "a mask on begin or end": {"begin-mask", "end-mask"},
    "a negative index": {"negative-begin", "negative-end"},
    "an index outside the axis": {"clamped-begin", "clamped-end"},
}
_IMPLIES = {
    "minus-one-not-last": "size-minus-one",
    "empty-ellipsis": "ellipsis",
    "huge-stride": "wide-stride",
    "backwards-range": "empty-output",
    "empty-input": "empty-output",
    **dict.fromkeys(CONTEXTS, "in-context"),
}
# What one line of a kernel may test for, and calls with quite different features can have.
_COINCIDENCES: dict[str, Callable[[StridedSlice, int], object]] = {
    "an end of 0": lambda p, _: any(
        kind == "range" and p.end[i] == 0 and not p.end_mask >> i & 1 for i, kind in enumerate(p.kinds())
    ),
    "a stride other than 1": lambda p, _: any(stride != 1 for stride in p.strides),
    "a negative number in `strides`": lambda p, _: any(stride < 0 for stride in p.strides),
    "a bit in `shrink_axis_mask`": lambda p, _: p.shrink_axis_mask,
    "more entries than axes": lambda p, rank: len(p.begin) > rank,
}
_SCALAR, SINGLE = "a scalar input", "an output of one element"
# Shrinking keeps these for the sake of another trait: a size, or a dtype.
_INCIDENTAL = (HARMLESS - {"explicit-values"}) | {"large", "many-outputs", "quantized", "in-context"}
_INCIDENTAL |= {_SCALAR, SINGLE, *_COINCIDENCES}


class Traits(NamedTuple):
    op: str
    dtype: str
    rank: int
    features: frozenset[str]  # with the families of those that have one, and the facts
    sizes: tuple[int, ...]  # as in SIZES
    terms: tuple[int, ...]  # as in TERMS
    facts: frozenset[str]  # of its model, if it has a context
    case: Case

    @property
    def core(self) -> frozenset[str]:
        """The features that shrinking would have dropped, had the failure done without them."""
        return self.features - _INCIDENTAL - self.facts

    @property
    def elements(self) -> tuple[int, int]:
        """Of the input, and of the largest output."""
        return self.sizes[SIZES.index(_INPUT)], self.sizes[SIZES.index(_OUTPUT)]

    @property
    def outputs(self) -> int:
        return self.sizes[SIZES.index(_OUTPUTS)]


@lru_cache(maxsize=1 << 15)
def traits_of(case: Case) -> Traits:
    features = case.features - {CONVERTED}
    families = frozenset(filter(None, map(family, features)))
    # What the notation cannot say of a legal call's vectors is ignored, unless `offset` gives it another meaning.
    if "offset" not in features and not breaches(features):
        odd = (name for name, value in case.params.unsaid().items() if isinstance(value, list))
        features |= {f"an odd value where `{name}` is ignored" for name in odd}
    if not case.shape:
        features |= {_SCALAR}
    windows = legal_windows(case.params, case.shape, case.index_dtype) or ()
    if any(math.prod(window.shape) == 1 for window in windows):
        features |= {SINGLE}
    if isinstance(case.params, StridedSlice) and len(case.params.begin) == len(case.params.end):
        features |= {name for name, holds in _COINCIDENCES.items() if holds(case.params, len(case.shape))}
    sizes, terms = _sizes(case, windows), terms_of(case, windows)
    facts = facts_of(case.situation) if case.context else frozenset()
    return Traits(case.op, case.dtype, len(case.shape), features | families | facts, sizes, terms, facts, case)


def traits_alone(case: Case) -> Traits:
    """For a bug that needs no context. Building a model takes long."""
    return traits_of(replace(case, context=()) if case.context else case)


def breaches(features: Iterable[str]) -> set[str]:
    return {feature for feature in features if feature.startswith("breaks-")}


@cache
def family(feature: str) -> str:
    """Words for it and its like, such as "a negative index". Empty if it has none."""
    return next((name for name, members in _FAMILIES.items() if feature in members), "")


def _sizes(case: Case, windows: Sequence[Window]) -> tuple[int, ...]:
    shape = case.shape
    of_input = shape[-1] if shape else 1, max(shape, default=1), case.size
    row = size = rows = start = reach = 0
    for window in windows:
        if all(window.axes) and window.axes:
            counts, last = [len(kept) for kept in window.axes], 0
            for kept, length in zip(window.axes, shape, strict=True):
                last = last * length + max(kept[0], kept[-1])
            row, size, rows = max(row, counts[-1]), max(size, math.prod(counts)), max(rows, math.prod(counts[:-1]))
            start, reach = max(start, *(kept.start for kept in window.axes)), max(reach, last)
    index = max((abs(n) for vector in vars(case.params).values() if type(vector) is tuple for n in vector), default=0)
    return *of_input, row, size, rows, len(windows), start, reach, index


@dataclass(frozen=True)
class Needs:
    """Conditions on a call, which must all hold."""

    dtypes: frozenset[str] = frozenset()  # any, if empty
    min_rank: int = 0
    max_rank: int | None = None
    features: frozenset[str] = frozenset()
    sizes: tuple[int, ...] = (0,) * len(SIZES)  # the least of each
    terms: tuple[int, ...] = NO_TERMS
    details: tuple[Details, ...] = ()  # for each, some axis or run has them all

    @staticmethod
    def shared_by(calls: Sequence[Traits]) -> Needs:
        """All that they have in common."""
        ranks = [call.rank for call in calls]
        features = frozenset.intersection(*(call.features for call in calls))
        sizes = tuple(map(min, zip(*(call.sizes for call in calls), strict=True)))
        terms = tuple(map(min, zip(*(call.terms for call in calls), strict=True)))
        return Needs(frozenset(call.dtype for call in calls), min(ranks), max(ranks), features, sizes, terms)

    @property
    def least_input(self) -> int:
        return self.sizes[SIZES.index(_INPUT)]

    def or_else(self, other: Needs) -> Needs:
        """The dtypes, features, least rank, sizes and terms that a call has if it meets either."""
        return Needs(
            dtypes=self.dtypes | other.dtypes if self.dtypes and other.dtypes else frozenset(),
            min_rank=min(self.min_rank, other.min_rank),
            features=self.features & other.features,
            sizes=tuple(map(min, self.sizes, other.sizes)),
            terms=tuple(map(min, self.terms, other.terms)),
        )

    def and_also(self, other: Needs) -> Needs:
        """With the other's features, least rank, sizes, terms and details."""
        return replace(
            self,
            min_rank=max(self.min_rank, other.min_rank),
            features=self.features | other.features,
            sizes=tuple(map(max, self.sizes, other.sizes)),
            terms=tuple(map(max, self.terms, other.terms)),
            details=self.details + other.details,
        )

    def each(self) -> Iterator[Needs]:
        """Its features, its least rank, its sizes and its terms, one at a time."""
        yield from (Needs(features=frozenset({feature})) for feature in sorted(self.features))
        yield Needs(min_rank=self.min_rank)
        yield from (Needs(sizes=sizes) for sizes in _each_alone(self.sizes))
        yield from (Needs(terms=terms) for terms in _each_alone(self.terms))

    def met_by(self, call: Traits) -> bool:
        return (
            self.features <= call.features
            and (not self.dtypes or call.dtype in self.dtypes)
            and self.min_rank <= call.rank
            and (self.max_rank is None or call.rank <= self.max_rank)
            and all(size >= least for size, least in zip(call.sizes, self.sizes, strict=True))
            and all(term >= least for term, least in zip(call.terms, self.terms, strict=True))
            and all(has(details_of(call.case), wanted) for wanted in self.details)
        )

    def filter(self, ops: Iterable[str]) -> Filter:
        """As much of it as a filter can say."""
        having = self.features - {_IMPLIES.get(feature) for feature in self.features}
        rule = Filter(tuple(ops), tuple(sorted(self.dtypes)), having=tuple(f for f in FEATURES if f in having))
        if self.min_rank == self.max_rank:
            return replace(rule, rank=(self.min_rank,))
        return replace(rule, min_rank=self.min_rank or None, max_rank=self.max_rank)

    def others(self) -> Iterator[str]:
        """The rest, in words."""
        yield from sorted(self.features - set(FEATURES) - set(map(family, self.features)) - features_in(self.details))
        yield from (
            words.format(least) for words, least in zip((*SIZES, *TERMS), self.sizes + self.terms, strict=True) if least
        )
        yield from map(in_words, self.details)


def _each_alone(numbers: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    return (tuple(n * (i == place) for i, n in enumerate(numbers)) for place, number in enumerate(numbers) if number)
