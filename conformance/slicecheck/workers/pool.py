"""The one worker pool, for adapters and the oracle alike. It keeps one case from taking another's blame.

Real kernels corrupt the heap on illegal input, and a fresh process for every case is too slow. So:

- a legal request never goes to a worker that has seen an illegal one;
- after a failure or an illegal request, the worker repeats a request that it once passed, and is replaced if
  it no longer does;
- a failure on a used worker is tried again on a fresh one: always if the worker died or failed that check,
  otherwise within a budget.
"""

from __future__ import annotations

import math
import os
import queue
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self, TypeVar

from slicecheck.contract import DeviceLost
from slicecheck.support.errors import InputError
from slicecheck.workers.process import Response, Supervisor, Worker
from slicecheck.workers.worker import Handler

T = TypeVar("T")

CONFIRMATIONS = 16  # failures that a fresh worker may repeat, for legal and for illegal requests each
# Each costs a process. After this many legal requests have failed only after others, such failures stand.
ACQUITTALS = 100


class Assessed(NamedTuple, Generic[T]):
    result: T
    failed: bool  # the worker may have been damaged
    surprising: bool  # worth a fresh worker; a failure that a baseline knows is not
    died: bool = False  # a process that the adapter started did, which counts like the worker's own death


class Job(NamedTuple, Generic[T]):
    request: object
    legal: bool
    assess: Callable[[Response], Assessed[T]]
    patience: float = math.inf  # seconds, where that is less than the pool's time limit


class Done(NamedTuple, Generic[T]):
    result: T
    alone: bool  # it came from a worker that had run nothing else
    overturned: T | None = None  # the surprise that a fresh worker did not repeat
    unprovoked: bool = False  # that was a failure, on a worker that had seen only legal requests and passed them


@dataclass
class _Slot:
    worker: Worker | None = None
    used: bool = False
    tainted: bool = False  # by an illegal request
    has_failed: bool = False


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool(Generic[T]):
    """Submit legal jobs first: every return to them from illegal ones costs a new process.

    A job's future raises DeviceLost once `assess` has, or once a worker could not be started again.
    """

    def __init__(self, factory: Callable[[], Handler], jobs: int | None, timeout: float) -> None:
        """Starts the first worker. Raises InputError if its handler cannot be built."""
        self._supervisor, self._timeout = Supervisor(factory), timeout
        try:
            first = self._supervisor.start()
        except BaseException:
            self._supervisor.interrupt()
            self._supervisor.close()
            raise
        self.info = first.info
        self.size = size = min(jobs or cores(), self.info.get("max_workers") or 1 << 30)
        # Last in, first out: a slot gets a process only when all that have one are busy.
        self._slots: queue.LifoQueue[_Slot] = queue.LifoQueue()
        for slot in (*(_Slot() for _ in range(size - 1)), _Slot(first)):
            self._slots.put(slot)
        self._executor = ThreadPoolExecutor(size)
        self._canary: Job[T] | None = None
        self._lost: str | None = None
        self._spent: Counter[object] = Counter()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drops the jobs that are not done, and ends every worker."""
        self._executor.shutdown(wait=False, cancel_futures=True)
        self._supervisor.interrupt()
        self._executor.shutdown()
        self._supervisor.close()

    def submit(self, job: Job[T]) -> Future[Done[T]]:
        return self._executor.submit(self.run, job)

    def run(self, job: Job[T]) -> Done[T]:
        """Runs the job in the calling thread, once a worker is free."""
        slot = self._slots.get()
        try:
            if self._lost is not None:
                raise DeviceLost(self._lost)
            return self._run(slot, job)
        except DeviceLost as lost:
            self._lost = str(lost)
            raise
        finally:
            self._slots.put(slot)

    def _run(self, slot: _Slot, job: Job[T]) -> Done[T]:
        if job.legal and slot.tainted:
            self._retire(slot)
        alone, spotless = not slot.used, job.legal and not slot.has_failed
        first = self._attempt(slot, job)
        if job.legal and not first.failed and not first.surprising:
            self._canary = self._canary or job
            return Done(first.result, alone)
        forgiving = not job.legal or self._spent["acquittals"] < ACQUITTALS
        sick = slot.worker is None or first.died or (forgiving and not self._healthy(slot))
        if alone or not first.surprising or not (sick or (forgiving and self._spend(job.legal))):
            return Done(first.result, alone)
        self._retire(slot)
        second = self._attempt(slot, job)
        if slot.worker and (second.failed or not job.legal):
            self._healthy(slot)
        if second.surprising:
            return Done(second.result, True)
        with self._lock:
            self._spent[job.legal] -= not sick  # only surprises that stand use up the budget
            self._spent["acquittals"] += job.legal
        return Done(second.result, True, first.result, spotless and first.failed)

    def _attempt(self, slot: _Slot, job: Job[T]) -> Assessed[T]:
        if slot.worker is None:
            try:
                slot.worker = self._supervisor.start()
            except (InputError, OSError) as error:
                raise DeviceLost(f"a new worker could not be started: {error}") from None
        slot.used, slot.tainted = True, slot.tainted or not job.legal
        answer = slot.worker.ask(job.request, min(job.patience, self._timeout))
        assessed = job.assess(answer)
        slot.has_failed |= assessed.failed
        if answer.death:
            self._retire(slot)
        return assessed

    def _healthy(self, slot: _Slot) -> bool:
        if self._canary and self._attempt(slot, self._canary).failed:
            self._retire(slot)
        return slot.worker is not None

    def _spend(self, legal: bool) -> bool:
        with self._lock:
            allowed = self._spent[legal] < CONFIRMATIONS
            self._spent[legal] += allowed
            return allowed

    @staticmethod
    def _retire(slot: _Slot) -> None:
        if slot.worker:
            slot.worker.close()
        slot.worker = None
        slot.used = slot.tainted = slot.has_failed = False
