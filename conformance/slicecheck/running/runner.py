"""Runs an adapter on cases. `slicecheck run` and pytest are two fronts on this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from msgspec.structs import replace

from slicecheck.adapters.host import AdapterHost
from slicecheck.contract import DeviceLost
from slicecheck.corpus.selection import CorpusEntry
from slicecheck.results.detail import History
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.reply import Reply
from slicecheck.results.result import Result, not_run, result_of
from slicecheck.results.run import AdapterRecord
from slicecheck.support import limits
from slicecheck.workers.pool import Assessed, Done, Job, Pool
from slicecheck.workers.process import Response, Stopped
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES


@dataclass(frozen=True)
class Setup:
    """Which adapter to run, and how."""

    adapter: str
    options: Mapping[str, Any] = field(default_factory=dict)
    jobs: int | None = None
    timeout: float = limits.CASE_SECONDS
    like_interpreter: bool = False

    @property
    def disputed(self) -> str:
        return "interpreter" if self.like_interpreter else "either"


class Runner:
    def __init__(self, setup: Setup, mark: Callable[[Result], Result] | None = None) -> None:
        """Raises InputError if the adapter cannot load. `mark` applies a baseline to each result."""
        self._setup, self._mark = setup, mark
        factory = partial(AdapterHost, setup.adapter, dict(setup.options))
        self._pool: Pool[Result] = Pool(factory, setup.jobs, setup.timeout)
        self._futures: dict[str, Future[Done[Result]]] = {}
        self.max_workers: int | None = self._pool.info["max_workers"]
        self.adapter = AdapterRecord(
            setup.adapter, self._pool.info["version"], dict(setup.options), timeout=setup.timeout
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """After this, `result` gives `not_run` for each started case that was not finished."""
        self._pool.close()

    def start(self, entries: Iterable[CorpusEntry]) -> list[CorpusEntry]:
        """Starts the cases in the background. Returns them in the order in which they will run."""
        ordered = in_running_order(entries)
        for entry in ordered:
            self._futures[entry.case.id] = self._pool.submit(self._job(entry))
        return ordered

    def result(self, entry: CorpusEntry) -> Result:
        """Waits for a case that was started, or else runs it now."""
        future = self._futures.get(entry.case.id)
        try:
            result, alone, overturned, unprovoked = future.result() if future else self._pool.run(self._job(entry))
        except (DeviceLost, Stopped, CancelledError) as error:
            return not_run(entry, str(error))
        finally:
            if future and future.done():
                del self._futures[entry.case.id]
        if overturned and unprovoked and overturned.outcome != Outcome.TIMEOUT:
            return replace(overturned, after=History(1, (), result.outcome))
        unstable = f"{overturned.outcome}: {overturned.message}" if overturned else ""
        return replace(result, confirmed=alone and result.failed, unstable=unstable)

    def run(self, entries: Iterable[CorpusEntry]) -> Iterator[Result]:
        """The results, those of valid cases first."""
        return map(self.result, self.start(entries))

    def _job(self, entry: CorpusEntry) -> Job[Result]:
        job = Job(entry.case, entry.golden.klass == CaseClass.VALID, partial(self._assess, entry))
        # Where the interpreter's answer is undefined, a hang is allowed, and not worth the full wait.
        return job._replace(patience=5.0) if entry.golden.interpreter == "undefined" else job

    def _assess(self, entry: CorpusEntry, answer: Response) -> Assessed[Result]:
        reply = Reply(answer.death, answer.message) if answer.death else answer.value
        if reply.kind == "lost":
            raise DeviceLost(reply.message)
        reply = reply._replace(log=answer.log + reply.log) if answer.log else reply
        result = result_of(entry, reply, like_interpreter=self._setup.like_interpreter)
        if self._mark:
            result = self._mark(result)
        surprising = result.baseline == Standing.FIXED or (result.failed and result.baseline != Standing.KNOWN)
        return Assessed(result, result.failed, surprising, result.outcome == Outcome.CRASH)


def in_running_order(entries: Iterable[CorpusEntry]) -> list[CorpusEntry]:
    """Valid cases first. Among them, those that need ml_dtypes last, so that few workers pay for its import."""
    return sorted(entries, key=lambda e: (e.golden.klass != CaseClass.VALID, not DTYPES[e.case.dtype].native))
