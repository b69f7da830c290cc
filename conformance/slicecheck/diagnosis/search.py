"""Reduces a failing case to a minimal one that fails in the same way."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.smaller import counting, is_step, smaller
from slicecheck.diagnosis.manners import manner
from slicecheck.results.result import Result
from slicecheck.running.oracle import Oracle
from slicecheck.running.runner import Runner


class Shrunk(NamedTuple):
    entry: CorpusEntry
    result: Result
    minimal: bool  # no step makes it smaller; otherwise the time ran out
    engine: str  # that wrote the golden


def minimize(
    case: Case,
    fails: Callable[[Case], bool],
    done: Callable[[Case], bool] = lambda case: False,
    steps: Callable[[Case], Iterator[Case]] = smaller,
) -> Case:
    """Takes each step to a smaller case that `fails`, until there is none or the case is `done`."""
    tried, start = {case}, 0
    while not done(case):
        # The steps before the one that worked have just failed to, so they wait until the later ones are used up.
        # So does that one: a timid step can work thousands of times, where a bold one now would.
        for place, candidate in itertools.islice(enumerate(steps(case)), start, None):
            if candidate not in tried and is_step(candidate, case):
                tried.add(candidate)
                if fails(candidate):
                    case, start = candidate, place + 1 if len(candidate.shape) == len(case.shape) else 0
                    break
        else:
            if not start:
                break
            start = 0
    return case


def shrink(entry: CorpusEntry, failure: Result, runner: Runner, seconds: float) -> Shrunk:
    """For a bug report. The interpreter gives each step its golden, so disputed cases shrink too."""
    result, deadline = failure, time.monotonic() + seconds
    with Oracle(jobs=1) as oracle:

        def fails(case: Case) -> bool:
            nonlocal entry, result
            if time.monotonic() > deadline:
                return False
            ((golden, objection),) = oracle.ask([replace(case, expect="any")])
            if objection or golden.klass != failure.klass:
                return False
            found = runner.result(CorpusEntry(case, golden))
            if found.after or manner(found) != manner(failure):
                return False
            entry, result = CorpusEntry(case, golden), found
            return True

        if readable := counting(minimize(entry.case, fails)):
            fails(readable)
    return Shrunk(entry, result, time.monotonic() <= deadline, oracle.engine)
