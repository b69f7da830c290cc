"""Each experiment waits for the answer to the last, so an inquiry keeps only one worker busy. Scouts use the others.

A scout is an inquiry into one kind of failure. It makes nearly the same calls as the main one will, which then finds
their answers ready. So scouts change no cause, unless the time runs out.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.diagnosis.inquiry import Inquiry
from slicecheck.diagnosis.lab import Ask, Lab
from slicecheck.diagnosis.turns import kinds
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass


def shared(ask: Ask) -> Ask:
    """Makes each call once, whichever threads ask for it."""
    answers: dict[str, Result] = {}
    locks: dict[str, threading.Lock] = {}

    def ask_once(entry: CorpusEntry) -> Result:
        with locks.setdefault(entry.case.id, threading.Lock()):
            if entry.case.id not in answers:
                answers[entry.case.id] = ask(entry)
            return answers[entry.case.id]

    return ask_once


@contextlib.contextmanager
def scouting(inquiry: Inquiry, ask: Ask, count: int) -> Iterator[None]:
    """If the inquiry's lab is spent at the end, it takes over the trails that it did not get to. `ask` is `shared`."""
    if not count:
        yield
        return
    # An illegal call would cost the next legal one a new worker.
    groups = kinds(failure for failure in inquiry.failures if failure.result.klass == CaseClass.VALID)
    # Each kind is surveyed first. Workers that are then left over go on to the rest of its inquiry.
    jobs = [(work, inquiry.into(group, Lab(ask))) for work in (Inquiry.survey, Inquiry.run) for _, group in groups]
    threads = ThreadPoolExecutor(count)
    for work, scout in jobs:
        threads.submit(work, scout)  # however a scout ends, the inquiry does not depend on it
    try:
        yield
    finally:
        for _, scout in jobs:
            scout.lab.close()
        threads.shutdown(wait=inquiry.lab.spent, cancel_futures=True)
    if inquiry.lab.spent:
        for _, scout in jobs:
            inquiry.adopt(scout)
