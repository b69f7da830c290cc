"""Groups failures where there were no experiments: by their words, and by what they share and passing cases lack."""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.causes import symptoms
from slicecheck.diagnosis.induction import Index, Match
from slicecheck.diagnosis.manners import manner
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result

_MOST = 16  # causes for one operator and manner; the last takes all that are left
_MANNERS = 40  # past these, messages probably quote the call, and tell nothing apart
_CAUSE_BITS = 20  # what one more cause costs a reader
# A condition is named only if chance would hardly sort the cases so. There are many more features to try than ranks.
_CHANCE = {"dtype": 0.01, "rank": 0.02, "min_rank": 0.02, "max_rank": 0.02, "having": 0.001, "without": 0.0002}
# Less is asked of a condition under which no case passes.
_CHANCE_IF_EXACT = {"dtype": 0.51, "rank": 0.2, "min_rank": 0.2, "max_rank": 0.2, "having": 0.02, "without": 0.002}


class Guesser:
    def __init__(self, results: list[Result]) -> None:
        self._results, self._index = results, Index(results)
        self._places = {result.id: i for i, result in enumerate(results)}
        self._outcomes = {o: self._index.bits(i for i, r in enumerate(results) if r.outcome == o) for o in Outcome}
        undefined = self._index.bits(i for i, result in enumerate(results) if result.undefined)
        self._fine = (self._outcomes[Outcome.PASS] | self._outcomes[Outcome.DISPUTED]) & ~undefined

    def groups(self, failures: list[Result]) -> list[list[Result]]:
        """Operators share a group only if they fail alike, under the same condition or always."""
        found: dict[object, list[Result]] = {}
        for (klass, op, way), alike in _by_manner(failures).items():
            failing, passing = self._bits(alike), self._against(alike) & self._index.sets["op"][op]
            for cases in _merged(self._index, list(_cover(self._index, failing, passing)), passing):
                members = [self._results[i] for i in self._index.positions(cases)]
                condition = replace(self.filter(members), op=())
                telling = condition != Filter() or not passing
                key = (klass, way, symptoms(members, most=1), condition if telling else op)
                found.setdefault(key, []).extend(members)
        return list(found.values())

    def filter(self, members: list[Result]) -> Filter:
        """Takes them all. It has only the conditions without which the run's cases did better."""
        wanted, passing = self._bits(members), self._against(members)
        rule = self._index.envelope(wanted, passing)[1].filter
        rule = replace(rule, op=tuple(sorted({result.op for result in members})), klass=(), match=())
        alike = self._outcomes[members[0].outcome] & self._index.sets["klass"][members[0].klass]
        for name, value in reversed(list(_conditions(rule))):
            looser = _less(rule, name, value)
            inside, outside = self._index.taken(rule), self._index.taken(looser) & ~self._index.taken(rule)
            passes = (outside & passing).bit_count()
            chance = _log_choose((inside & passing).bit_count() + len(members), len(members))
            chance -= _log_choose(((inside | outside) & passing).bit_count() + len(members), len(members))
            allowed = (_CHANCE if inside & passing else _CHANCE_IF_EXACT)[name]
            if passes <= (outside & alike).bit_count() or chance > math.log(allowed):
                rule = looser
        return rule

    def fitting(self, rule: Filter, members: list[Result]) -> dict[Outcome, int]:
        cases = self._index.taken(rule) & self._index.sets["klass"][members[0].klass] | self._bits(members)
        return {outcome: count for outcome, bits in self._outcomes.items() if (count := (cases & bits).bit_count())}

    def _bits(self, results: list[Result]) -> int:
        return self._index.bits(self._places[result.id] for result in results)

    def _against(self, members: list[Result]) -> int:
        """A case that was skipped, or failed before the fault could show, speaks neither for a cause nor against it."""
        cases = self._fine
        if all(result.outcome == Outcome.REFUSED for result in members):
            cases |= self._outcomes[Outcome.WRONG] | self._outcomes[Outcome.CRASH] | self._outcomes[Outcome.TIMEOUT]
        return cases & self._index.sets["klass"][members[0].klass]


def _by_manner(failures: list[Result]) -> dict[tuple[str, str, object], list[Result]]:
    # One wrong index gives wrong values here and a wrong shape there.
    ways = [(r.outcome, "") if r.outcome == Outcome.WRONG else manner(r) for r in failures]
    common = {way for way, _ in Counter(ways).most_common(_MANNERS)}
    groups: dict[tuple[str, str, object], list[Result]] = {}
    for result, way in zip(failures, ways, strict=True):
        groups.setdefault((result.klass, result.op, way if way in common else result.outcome), []).append(result)
    return groups


def _conditions(rule: Filter) -> Iterator[tuple[str, str]]:
    """The name of each, and the feature if it is about one."""
    for name in _CHANCE:
        if name in ("having", "without"):
            yield from ((name, feature) for feature in getattr(rule, name))
        elif getattr(rule, name) != getattr(Filter(), name):
            yield name, ""


def _less(rule: Filter, name: str, feature: str) -> Filter:
    rest: Any = (
        tuple(other for other in getattr(rule, name) if other != feature) if feature else getattr(Filter(), name)
    )
    return replace(rule, **{name: rest})


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _cover(index: Index, left: int, passing: int) -> Iterator[int]:
    """Takes off the largest group of failures that a filter describes well, until none is left."""
    for _ in range(_MOST - 1):
        if left:
            found = index.best(left, passing, lambda hits, misses: hits * (hits / (hits + misses)) ** 1.5)
            cases = _purified(index, found, left, passing).cases & left
            left &= ~cases
            yield cases
    if left:
        yield left


def _merged(index: Index, parts: list[int], passing: int) -> list[int]:
    """Joins parts wherever one description is shorter than several. Greedy covering chases accidents of the corpus."""

    singles = set(parts)

    @functools.cache
    def length(cases: int) -> float:
        bits, found = index.envelope(cases, passing)
        vague = (found.cases & passing).bit_count() > 20 * cases.bit_count() and cases not in singles
        return math.inf if vague else _CAUSE_BITS + bits

    while len(parts) > 1:
        options = [*itertools.combinations(parts, 2), *(tuple(parts[i:]) for i in range(len(parts) - 2))]
        saved, group = max((sum(map(length, group)) - length(sum(group)), group) for group in options)
        if saved <= 0:
            break
        parts = sorted([sum(group), *(part for part in parts if part not in group)], key=int.bit_count, reverse=True)
    return parts


def _purified(index: Index, found: Match, failing: int, passing: int) -> Match:
    """Without the dtypes that rode along with the others, although many of their cases pass."""

    def share(cases: int) -> float:
        return (cases & failing).bit_count() / (cases & (failing | passing)).bit_count()

    sets = {name: found.cases & index.sets["dtype"][name] for name in found.filter.dtype}
    kept = {name: cases for name, cases in sets.items() if cases & failing and share(cases) >= 0.8 * share(found.cases)}
    return Match(replace(found.filter, dtype=tuple(kept)), sum(kept.values())) if kept else found
