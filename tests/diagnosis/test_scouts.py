"""Spare workers make experiments ahead of the inquiry."""

import threading
import time
from collections import Counter

import pytest
from msgspec.structs import replace

from slicecheck.adapters.host import answer
from slicecheck.diagnosis.experiments import investigate
from slicecheck.results.result import not_run, result_of
from studies import both, chosen


@pytest.fixture(scope="module")
def run():
    kernel = both("offset-ignored", "inferred-ignores-later-sizes")
    entries = chosen(2, op=("split_v", "strided_slice"), dtype=("float32", "int8"))

    def ask(entry):
        return replace(result_of(entry, answer(kernel, entry.case)), seconds=0)

    return list(map(ask, entries)), {entry.case.id: entry.case for entry in entries}, ask


def test_scouts_change_no_finding_and_no_call_is_made_twice(run):
    results, cases, ask = run
    calls, threads = Counter(), set()

    def slowly(entry):
        calls[entry.case.id] += 1
        threads.add(threading.get_ident())
        time.sleep(0.002)
        return ask(entry)

    alone = investigate(results, cases, ask)
    assert len(alone) == 2 and investigate(results, cases, slowly, scouts=3) == alone
    assert set(calls.values()) == {1} and len(threads) > 1


def test_what_a_scout_found_is_kept_when_the_time_is_up(run):
    results, cases, ask = run
    alone = {finding.filter.op: finding for finding in investigate(results, cases, ask)}
    shrunk = threading.Event()

    def stuck_on_splits(entry):
        if entry.case.op == "split_v" and shrunk.wait(60):
            return not_run(entry, "the time is up")
        if entry.case.dtype != "float32" and "offset" in entry.case.features:  # a dtype is varied after shrinking
            shrunk.set()
        return ask(entry)

    (finding,) = investigate(results, cases, stuck_on_splits, scouts=3)
    assert finding.minimal == alone["strided_slice",].minimal and finding.cases == alone["strided_slice",].cases
