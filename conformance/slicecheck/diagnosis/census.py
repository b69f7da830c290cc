"""Counts how the run's cases fared where two trails' needs are met."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.table import Table
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Needs, Traits, traits_alone
from slicecheck.results.controls import holds
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import Array

_SAMPLE = 3000


class Tally(NamedTuple):
    cases: int
    failing: int

    @property
    def share(self) -> float:
        """Of failures. It is a half if there is no case."""
        return (self.failing + 0.5) / (self.cases + 1)


class Regions(NamedTuple):
    everywhere: Tally
    first: Tally
    second: Tally
    common: Tally  # the cases with what both need
    between: Tally  # those of them that meet the whole needs of neither


class Scope(NamedTuple):
    ops: frozenset[str]
    needs: Needs  # it names its dtypes, and no greatest rank

    def covers(self, call: Traits) -> bool:
        return call.op in self.ops and self.needs.met_by(call)


class Group(NamedTuple):
    """The valid calls of what seems one bug."""

    trails: list[Trail]
    cases: list[Traits]  # the run's failures
    scope: Scope  # all that they have in common


class Census:
    def __init__(self, results: Sequence[Result], cases: Mapping[str, Case]) -> None:
        ran = [result for result in results if result.failed or holds(result)]
        self._right = [cases[r.id] for r in ran if r.klass == CaseClass.VALID and not r.failed]
        self.every = 1 + len(ran) // _SAMPLE  # one case in so many is counted
        ran = ran[:: self.every]
        calls = [traits_alone(cases[result.id]) for result in ran]
        self.sample = [c for c, r in zip(calls, ran, strict=True) if r.klass == CaseClass.VALID and not r.failed]
        table = Table(calls)
        for place, result in enumerate(ran):
            table.mark(place, result.klass, manner(result) if result.failed else None)
        self._having, self._meeting, self._in_dtypes = table.having, table.meeting, table.covered

    def regions(self, a: Trail, b: Trail, first: Needs, second: Needs) -> Regions:
        """In their operators. A case that fails in a third way hides both bugs, so it is left out."""
        failing = self._having(a.manner, b.manner)
        peers = self._having(a.case.op, b.case.op) & self._having(a.result.klass) & (failing | self._having(None))
        if a.reach.dtypes & b.reach.dtypes:
            peers &= self._having(*a.reach.dtypes | b.reach.dtypes)
        ours, theirs, common = (peers & self._meeting(needs) for needs in (first, second, first.or_else(second)))
        regions = peers, ours, theirs, common, common & ~ours & ~theirs
        return Regions(*(Tally(int(region.sum()), int(failing[region].sum())) for region in regions))

    def passing(self, within: Scope, *outside: Scope) -> int:
        """About how many valid cases pass in that scope, and in none of the others."""
        found = self._having(None) & self._having(CaseClass.VALID) & self._covered(within)
        for scope in outside:
            found &= ~self._covered(scope)
        return self.every * int(found.sum())

    @cached_property
    def right(self) -> list[Traits]:
        """All valid cases that pass, and not a sample."""
        return [traits_alone(case) for case in self._right]

    def _covered(self, scope: Scope) -> Array:
        found: Array = self._having(*scope.ops) & self._in_dtypes(scope.needs)
        return found
