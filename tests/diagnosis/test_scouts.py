"""Spare workers make experiments ahead of the inquiry."""

import threading
import time
from collections import Counter

import pytest
from msgspec.structs import replace

from slicecheck.adapters.host import answer
from slicecheck.diagnosis.experiments import investigate
from slicecheck.diagnosis.inquiry import Inquiry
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


def test_a_scout_that_fails_costs_the_inquiry_nothing(run):
    results, cases, ask = run
    failed = threading.Event()

    def only_from_the_main_thread(entry):
        if threading.current_thread() is not threading.main_thread():
            failed.set()
            raise OSError("no worker could be started")
        time.sleep(0.001)
        return ask(entry)

    assert investigate(results, cases, only_from_the_main_thread, scouts=3) == investigate(results, cases, ask)
    assert failed.is_set()


def test_the_inquiry_does_not_wait_for_a_scout_that_hangs_on_a_call_of_its_own(run, monkeypatch):
    results, cases, ask = run
    alone, survey = investigate(results, cases, ask), Inquiry.survey
    released, finished = threading.Event(), threading.Event()

    def hanging(inquiry):
        if threading.current_thread() is threading.main_thread():
            return survey(inquiry)
        released.wait(60)
        return finished.set()

    monkeypatch.setattr(Inquiry, "survey", hanging)
    try:
        assert investigate(results, cases, ask, scouts=1) == alone and not finished.is_set()
    finally:
        released.set()
