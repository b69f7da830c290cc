"""Which cases a sweep runs: the generated ones that the user asked for, and that the interpreter survives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.profiles import Profile
from slicecheck.tools.sweep import exhaustive
from slicecheck.tools.sweep.draw import draw, draw_in_context
from sliceoracle import contexts
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Hazard

_PATIENCE = 20_000  # draws in a row that the selection turns down
_IN_CONTEXT = 0.6  # the share of draws; about one in four of them fits


@dataclass(frozen=True)
class SweepPlan:
    filter: Filter = field(default_factory=Filter)
    profile: Profile = field(default_factory=Profile)
    seed: int = 0
    count: int | None = None  # of random cases
    seconds: float | None = None  # for both parts together
    random_only: bool = False
    profile_name: str | None = None

    def accepts(self, case: Case, klass: str) -> bool:
        return self.filter.accepts(case, klass) and self.profile.accepts(case, klass)

    def _may_accept(self, case: Case) -> bool:
        """The class is not known before the oracle has spoken, but the rules leave only two."""
        if not self.filter.accepts(case, self.filter.klass[0] if self.filter.klass else ""):
            return False
        return any(self.accepts(case, klass) for klass in ("valid" if legal(case) else "invalid", "disputed"))

    def exhaustive(self) -> list[Case]:
        """In each dtype that was named, or else in the first that the profile takes. Illegal cases come last."""
        cases = []
        for shape, params in exhaustive.calls():
            if self.filter.op and params.OP not in self.filter.op:
                continue
            for dtype in self.filter.dtype or params.DTYPES:
                case = Case("", shape, dtype, params, quantization=DEFAULT_QUANTIZATION.get(dtype), expect="any")
                if not _answerable(case):
                    break
                if self._may_accept(case):
                    cases.append(case)
                    if not self.filter.dtype:
                        break
        return sorted(cases, key=lambda case: not legal(case))

    def random(self, *, models: bool = False) -> Iterator[Case]:
        """With `models`, some are in a context. Ends only if the selection accepts next to nothing."""
        # Contexts draw from a source of their own, so that a seed gives every way in the same plain cases.
        rng, other, misses = Random(self.seed), Random(f"contexts {self.seed}"), 0
        models = models and self.profile.edition != 1
        ranks = range(7 if self.filter.max_rank is None else min(self.filter.max_rank, 6) + 1)
        while misses < _PATIENCE:
            wanted = self.filter.op or tuple(OPS), self.filter.dtype, ranks
            case = draw_in_context(other, *wanted) if models and other.random() < _IN_CONTEXT else draw(rng, *wanted)
            misses += 1
            if _answerable(case) and self._may_accept(case) and _fits(case):
                misses = 0
                yield case


def legal(case: Case) -> bool:
    return not any(feature.startswith("breaks-") for feature in case.features)


def _fits(case: Case) -> bool:
    try:
        return not case.context or bool(contexts.build(case.situation))
    except contexts.Misfit:
        return False


def _answerable(case: Case) -> bool:
    return case.params.hazard(case.shape, case.index_dtype) < Hazard.BROKEN
