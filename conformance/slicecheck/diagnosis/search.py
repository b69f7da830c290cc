"""Reduces a failing case to a minimal one that fails in the same way."""

from __future__ import annotations

import re
import time
from dataclasses import replace
from typing import NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.corpus.selection import CorpusEntry
from slicecheck.corpus.smaller import counting, is_like, smaller
from slicecheck.diagnosis.causes import evidence
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.running.oracle import Oracle
from slicecheck.running.runner import Runner


class Shrunk(NamedTuple):
    entry: CorpusEntry
    result: Result
    minimal: bool  # no step makes it smaller; otherwise the time ran out
    engine: str  # that wrote the golden


def shrink(entry: CorpusEntry, failure: Result, runner: Runner, seconds: float) -> Shrunk:
    result, tried, deadline = failure, {entry.case.fingerprint}, time.monotonic() + seconds
    with Oracle(jobs=1) as oracle:

        def attempt(case: Case) -> bool:
            nonlocal entry, result
            if case.fingerprint in tried or time.monotonic() > deadline or not is_like(case, entry.case):
                return False
            tried.add(case.fingerprint)
            ((golden, objection),) = oracle.ask([replace(case, expect="any")])
            if objection or golden.klass != failure.klass:
                return False
            found = runner.result(CorpusEntry(case, golden))
            if _manner(found) != _manner(failure):
                return False
            entry, result = CorpusEntry(case, golden), found
            return True

        while any(map(attempt, smaller(entry.case))):
            pass
        if readable := counting(entry.case):
            attempt(readable)
    return Shrunk(entry, result, time.monotonic() <= deadline, oracle.engine)


def _manner(result: Result) -> tuple[str, str]:
    """A refusal in other words has another cause. Its numbers change as the case shrinks."""
    worded = result.outcome in (Outcome.REFUSED, Outcome.ERROR)
    return result.outcome, re.sub(r"[^A-Za-z]+", " ", evidence(result)) if worded else result.reason
