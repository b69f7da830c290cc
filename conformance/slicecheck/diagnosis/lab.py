"""Puts calls of our own making to an implementation, each once, and only those whose right answer is certain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import Golden
from slicecheck.corpus.smaller import can_be_built
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.ops.base import Hazard
from sliceoracle.witness import ask_rules

Ask = Callable[[CorpusEntry], Result]

CALLS = 3000  # at most, however quick they are
MOST_ELEMENTS = 1 << 21  # one larger call would take much of the budget


class Spent(Exception):
    """No more experiments may be made."""


class Lab:
    def __init__(self, ask: Ask, calls: int = CALLS) -> None:
        """`ask` gives `not_run` once the time is up."""
        self._ask, self._calls_left = ask, calls
        self._seen: dict[str, tuple[Case, Result] | None] = {}

    @property
    def made(self) -> list[tuple[Case, Result]]:
        return [pair for pair in self._seen.values() if pair]

    @property
    def spent(self) -> bool:
        return self._calls_left <= 0

    def close(self) -> None:
        self._calls_left = 0

    def result(self, case: Case) -> Result | None:
        """None if the call was not made, or its result shows nothing. Raises Spent."""
        if case.fingerprint not in self._seen:
            self._seen[case.fingerprint] = self._run(case)
        pair = self._seen[case.fingerprint]
        return pair[1] if pair else None

    def _run(self, case: Case) -> tuple[Case, Result] | None:
        klass = certain_class(case)
        if not klass or case.size > MOST_ELEMENTS:
            return None
        if self.spent:
            raise Spent
        self._calls_left -= 1
        case = replace(case, id=f"experiment/{case.fingerprint}", why="", edition=1)
        outputs = ask_rules(case.call())
        result = self._ask(CorpusEntry(case, Golden.of(case, klass, outputs, outputs)))
        if result.outcome == Outcome.NOT_RUN:
            self.close()
            raise Spent
        return None if result.after or result.outcome in (Outcome.SKIPPED, Outcome.INCONCLUSIVE) else (case, result)


def certain_class(case: Case) -> CaseClass | None:
    """Its class, where the rules alone can tell. None near the corners in which the interpreter departs from them."""
    params = case.params
    if case.dtype not in params.DTYPES or case.index_dtype not in params.INDEX_DTYPES or not can_be_built(case):
        return None
    if params.hazard(case.shape, case.index_dtype) >= Hazard.BROKEN or params.may_be_disputed():
        return None
    if not case.shape and case.dtype.startswith("float8"):  # the interpreter's answer on a float8 scalar is undefined
        return None
    return CaseClass.VALID if legal_windows(params, case.shape, case.index_dtype) else CaseClass.INVALID
