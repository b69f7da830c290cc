"""The one worker pool, for adapters and the oracle alike. It only schedules: what an answer means is up to the job.

Each seat has a thread and, when it needs one, a worker. It takes jobs from one queue, in order, and sends several at
once while their answers are routine and quick. After any other answer the worker waits, so the job that got it can
ask the same worker more, or have it replaced, before anything else runs there.
"""

from __future__ import annotations

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from slicecheck.support.errors import InputError
from slicecheck.workers.future import Future
from slicecheck.workers.process import Request, Response, Stopped, Worker
from slicecheck.workers.supervisor import Supervisor
from slicecheck.workers.worker import Handler

T = TypeVar("T")

_LARGEST_BATCH = 256
_BATCH_SECONDS = 0.25  # a longer batch gains nothing, and could leave other seats without work
_GRACE_SECONDS = 1.0
_LEAD = 300  # jobs that go ahead of any costly one, so that a run that stops early does not wait for an import
_REMEMBERED = 20_000


class Halted(Exception):
    """The job was not run, and no later one will be. The message says why."""


class Past(NamedTuple):
    """What a worker had done at some moment."""

    calls: int
    damaged: bool


class Seat:
    """A place for one worker at a time, and what the present one has been through."""

    def __init__(self, supervisor: Supervisor, worker: Worker | None = None) -> None:
        self._supervisor, self._worker = supervisor, worker
        self.calls = 0
        self.recent: deque[Any] = deque(maxlen=_REMEMBERED)  # whatever jobs note of its calls
        self.damaged = False  # a job has found that its memory may be
        self.saw_illegal = False

    @property
    def alive(self) -> bool:
        return self._worker is not None and self._worker.alive

    def renew(self) -> None:
        """The next request goes to a fresh worker."""
        if self._worker:
            self._worker.close()
        self._worker, self.calls, self.recent = None, 0, deque(maxlen=_REMEMBERED)
        self.damaged = self.saw_illegal = False

    def ask(self, request: Request) -> tuple[Response, Past]:
        (answer,) = self.ask_all([request])
        return answer

    def ask_all(self, batch: Sequence[Request]) -> Iterator[tuple[Response, Past]]:
        """As `Worker.ask`. Each response comes with what the worker had done before."""
        if self._worker is None or not self._worker.alive:
            self.renew()
            try:
                self._worker = self._supervisor.start()
            except (InputError, OSError) as error:
                raise Halted(f"a new worker could not be started: {error}") from None
        for response in self._worker.ask(batch):
            past = Past(self.calls, self.damaged)
            self.calls += 1
            yield response, past


class Job(NamedTuple, Generic[T]):
    request: Request
    legal: bool  # it then never goes to a worker that has seen an illegal request
    # Runs in the seat's thread. It may use the seat only if the answer was not routine, and may raise Halted.
    settle: Callable[[Seat, Response, Past], T]
    costly: bool = False  # the first such job costs a worker a slow import, so one seat takes them all if it can


Pending = deque[tuple[Job[Any], Future[Any]]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, factory: Callable[[], Handler], jobs: int | None, python: str | None = None) -> None:
        """Starts the first worker. Raises InputError if its handler cannot be built."""
        self._supervisor = Supervisor(factory, python)
        try:
            first = self._supervisor.start()
        except BaseException:
            self._supervisor.interrupt()
            self._supervisor.close()
            raise
        self.info, self.max_workers = self._supervisor.info, self._supervisor.max_workers
        self.size = min(jobs or cores(), self.max_workers or 1 << 30)
        self._idle = [*(Seat(self._supervisor) for _ in range(self.size - 1)), Seat(self._supervisor, first)]
        self._queue: Pending = deque()
        self._costly: Pending = deque()
        self._importer = self._idle[0] if self.size > 1 else None  # the seat for costly jobs
        self._taken = 0
        self.halted: str | None = None  # why, once it is
        self._changed = threading.Condition()

    def warm_up(self) -> None:
        """Has the imports of a second worker done in the background."""
        if self.size > 1:
            self._supervisor.start_server()

    def submit(self, jobs: Iterable[Job[T]]) -> list[Future[T]]:
        """Give legal jobs first: each return to them from illegal ones costs a process. A future may raise Halted."""
        pairs: list[tuple[Job[T], Future[T]]] = [(job, Future()) for job in jobs]
        with self._changed:
            for pair in pairs:
                self._queue_of(pair[0]).append(pair)
            for _ in range(min(len(pairs), len(self._idle))):  # the seat that was last used goes first
                threading.Thread(target=self._work, args=(self._idle.pop(),), daemon=True).start()
        return [future for _, future in pairs]

    def halt(self, why: str) -> None:
        """Begins no more jobs."""
        self.halted = why if self.halted is None else self.halted

    def abort(self, why: str) -> None:
        """Also gives up those that are under way, unless they end soon. A worker that is killed cannot tear down."""
        self.halt(why)
        timer = threading.Timer(_GRACE_SECONDS, self._supervisor.interrupt)
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        """Halts the jobs that are not done, and ends every worker."""
        self.abort("")
        with self._changed:
            self._changed.wait_for(lambda: len(self._idle) == self.size)
        self._supervisor.interrupt()
        self._supervisor.close()

    def _work(self, seat: Seat) -> None:
        size = 1
        while batch := self._take(seat, size):
            # The first request also waits for the handler's look ahead, which must be nothing beside its time limit.
            started, brief = time.monotonic(), min(_BATCH_SECONDS, batch[0][0].request.seconds / 20)
            try:
                self._run(seat, batch)
            except (Halted, Stopped) as error:
                self.halt(str(error))
            except Exception as error:  # a fault of ours, for whoever waits to see
                batch.popleft()[1].set_exception(error)
                self.halt(f"slicecheck itself failed: {error!r}")
            quick = time.monotonic() - started < brief
            size = min(2 * size, _LARGEST_BATCH) if quick and not batch else max(1, size // 4)
            with self._changed:
                for pair in reversed(batch):
                    self._queue_of(pair[0]).appendleft(pair)

    def _queue_of(self, job: Job[Any]) -> Pending:
        return self._costly if job.costly and self._importer else self._queue

    def _take(self, seat: Seat, most: int) -> Pending:
        """The next jobs, all legal or all illegal. Without any, the seat becomes idle."""
        batch: Pending = deque()
        with self._changed:
            while self.halted is not None and (queue := self._queue or self._costly):
                queue.popleft()[1].set_exception(Halted(self.halted))
            imports = seat is self._importer and self._taken >= _LEAD
            queue = (self._costly or self._queue) if imports else (self._queue or self._costly)
            while queue and len(batch) < most and (not batch or queue[0][0].legal == batch[0][0].legal):
                batch.append(queue.popleft())
            self._taken += len(batch)
            if not batch:
                self._idle.append(seat)
                self._changed.notify_all()
        return batch

    @staticmethod
    def _run(seat: Seat, batch: Pending) -> None:
        """Leaves in `batch` the jobs that were not settled."""
        if batch[0][0].legal and seat.saw_illegal:
            seat.renew()
        for response, past in seat.ask_all([job.request for job, _ in batch]):
            job, future = batch[0]
            future.set_result(job.settle(seat, response, past))
            seat.saw_illegal |= not job.legal  # only now, since settling may renew the worker and ask it again
            batch.popleft()
