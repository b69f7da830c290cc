"""Finds the filter that best separates some cases from others. Causes and baselines are both made with it.

A set of cases is an int with one bit per case, so that a condition is tried in about a microsecond.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from slicecheck.corpus.filters import Filter, Subject
from slicecheck.corpus.smaller import CONVERTED
from sliceoracle.dtypes import Array

_BEAM, _DEPTH = 6, 5
_ANY = Filter()
_BITS = 150  # turns weights into lengths: 3 bits for an operator, 5 for a feature, 24 for a file
Objective = Callable[[int, int], float]  # from the numbers of wanted and unwanted cases that a filter takes


class Classed(Subject, Protocol):
    @property
    def klass(self) -> str: ...


class Match(NamedTuple):
    filter: Filter
    cases: int  # all that it takes, wanted or not
    weight: float = 1.0  # what its conditions leave of its score


def as_bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def bits_to_pick(hits: int, misses: int) -> float:
    """How long it takes to say which of so many cases are the hits."""
    return (math.lgamma(hits + misses + 2) - math.lgamma(hits + 1) - math.lgamma(misses + 1)) / math.log(2)


class Index:
    def __init__(self, subjects: Sequence[Classed]) -> None:
        self.subjects = subjects
        self.all = (1 << len(subjects)) - 1
        members: dict[str, dict[Any, list[int]]] = defaultdict(lambda: defaultdict(list))
        for i, s in enumerate(subjects):
            family = s.id.rpartition("/")[0] + "/*"
            for key, value in (("op", s.op), ("dtype", s.dtype), ("rank", len(s.shape)), ("klass", s.klass)):
                members[key][value].append(i)
            members["match"][family].append(i)
            for feature in s.features:
                members["having"][feature].append(i)
        # Folders nest, and a family's pattern also takes the files in a folder of its name.
        for family in list(members["match"]):
            for other in [other for other in members["match"] if other != family and other.startswith(family[:-1])]:
                members["match"][family] += members["match"][other]
        self.sets = {key: {v: self.bits(values[v]) for v in sorted(values)} for key, values in members.items()}
        self.sets.setdefault("having", {})
        self.behaviours = {feature: bits for feature, bits in self.sets["having"].items() if feature != CONVERTED}

    def bits(self, positions: Iterable[int]) -> int:
        flags = np.zeros(len(self.subjects), np.uint8)
        flags[list(positions)] = 1
        return as_bits(flags)

    def positions(self, cases: int) -> list[int]:
        packed = np.frombuffer(cases.to_bytes(len(self.subjects) // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little")).tolist()

    def taken(self, rule: Filter) -> int:
        """The cases that a filter takes."""
        if rule.match or rule.max_elements is not None:
            return self.bits(i for i, subject in enumerate(self.subjects) if rule.accepts(subject, subject.klass))
        ranks = [r for r in rule.rank or self.sets["rank"] if r >= (rule.min_rank or 0)]
        cases = sum(self.sets["rank"].get(r, 0) for r in set(ranks) if rule.max_rank is None or r <= rule.max_rank)
        for key in ("op", "dtype", "klass"):
            if values := getattr(rule, key):
                cases &= sum(self.sets[key].get(value, 0) for value in set(values))
        for feature in rule.having:
            cases &= self.sets["having"].get(feature, 0)
        for feature in rule.without:
            cases &= ~self.sets["having"].get(feature, 0)
        return cases

    def best(self, wanted: int, unwanted: int, score: Objective) -> Match:
        """A beam search over conditions. Each must earn its place, so that descriptions stay short."""

        def value(found: Match) -> float:
            hits = (found.cases & wanted).bit_count()
            return score(hits, (found.cases & unwanted).bit_count()) * found.weight if hits else -1e18

        best = Match(_ANY, self.all)
        beam = [best]
        for _ in range(_DEPTH):
            steps = (step for found in beam if found.cases & unwanted for step in self._narrow(found, wanted, unwanted))
            distinct: dict[int, Match] = {}
            for step in sorted(steps, key=value, reverse=True):
                distinct.setdefault(step.cases & (wanted | unwanted), step)
                if len(distinct) == _BEAM:
                    break
            beam = list(distinct.values())
            best = max([best, *beam], key=value)
        return best

    def envelope(self, wanted: int, unwanted: int, start: Filter = _ANY) -> tuple[float, Match]:
        """The filter within `start` that takes all the wanted cases and tells them most briefly, and that in bits.

        The length is that of the conditions, plus that of saying which of the cases that they take are wanted.
        """

        def length(found: Match) -> tuple[float, Match]:
            which = bits_to_pick(wanted.bit_count(), (found.cases & unwanted).bit_count())
            return which - _BITS * math.log(found.weight), found

        best = length(Match(start, self.taken(start)))
        while True:
            # A condition that rules out only a few cases may pay in bits, but it explains nothing.
            most = 0.75 * (best[1].cases & unwanted).bit_count()
            narrower = self._narrow(best[1], wanted, unwanted, keep=wanted)
            steps = (length(found) for found in narrower if (found.cases & unwanted).bit_count() <= most)
            if (better := min((best, *steps), key=lambda step: step[0])) is best:
                return best
            best = better

    def _narrow(self, found: Match, wanted: int, unwanted: int, keep: int = 0) -> Iterator[Match]:
        """One more condition. The weights prefer what a kernel has a code path for, to the accidents of a corpus."""
        rule, cases = found.filter, found.cases
        hits, misses = cases & wanted, cases & unwanted

        def step(taken: int, weight: float, **condition: Any) -> Iterator[Match]:
            if keep & taken == keep and hits & taken and misses & ~taken:
                yield Match(replace(rule, **condition), cases & taken, found.weight * weight)

        for key in ("op", "dtype", "klass", "match"):
            if getattr(rule, key):
                continue
            sets = {value: bits for value, bits in self.sets[key].items() if bits & hits}
            purity = {v: (bits & hits).bit_count() / (bits & (hits | misses)).bit_count() for v, bits in sets.items()}
            taken, names = 0, []
            for value in sorted(sets, key=lambda v: -purity[v]):
                if key == "match":
                    yield from step(sets[value], 0.85, match=(value,))
                    continue
                taken |= sets[value]
                names.append(value)
                yield from step(taken, 0.98 if len(names) == 1 else 0.96, **{key: tuple(sorted(names))})
                yield from step(sets[value], 0.98, **{key: (value,)})
        if not rule.rank and rule.min_rank is None and rule.max_rank is None:
            ranks = self.sets["rank"]
            for rank, bits in ranks.items():
                yield from step(bits, 0.98, rank=(rank,))
                yield from step(sum(b for r, b in ranks.items() if r >= rank), 0.97, min_rank=rank)
                yield from step(sum(b for r, b in ranks.items() if r <= rank), 0.96, max_rank=rank)
        for feature, bits in self.behaviours.items():
            incidental = 0.97 if feature.startswith("cuts-") else 1.0
            yield from step(bits, 0.97 * incidental, having=(*rule.having, feature))
            yield from step(~bits, 0.88 * incidental, without=(*rule.without, feature))
