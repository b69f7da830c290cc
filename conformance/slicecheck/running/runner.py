"""Runs an adapter on cases. `slicecheck run`, pytest, `sweep` and `shrink` are all fronts on this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, Self

from slicecheck.adapters.host import AdapterHost, AdapterInfo, Question, ScriptQuestion
from slicecheck.corpus.budget import early
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result, not_run
from slicecheck.results.run import AdapterRecord
from slicecheck.running.referee import Referee
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.text import counted
from slicecheck.workers.future import Future
from slicecheck.workers.pool import Halted, Job, Past, Pool, Seat
from slicecheck.workers.process import Request, Response
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES

_UNDEFINED_SECONDS = 5.0  # where the interpreter's answer is undefined, a hang is allowed, and not worth the full wait
_CLASSES = (CaseClass.VALID, CaseClass.INVALID, CaseClass.DISPUTED)  # an allowed answer to the last may do damage
_AT_ONCE = 500  # cases that the workers can begin on, while the next are made ready
_HOPELESS_TIMEOUTS = 4  # at the start of a run, with no other result


@dataclass(frozen=True)
class Setup:
    """Which adapter to run, and how."""

    adapter: str
    options: Mapping[str, Any] = field(default_factory=dict)
    jobs: int | None = None
    timeout: float = limits.CASE_SECONDS
    like_interpreter: bool = False
    python: str | None = None  # the workers' interpreter, if not ours
    max_timeouts: int = limits.TIMEOUTS  # 0 for no limit
    fail_fast: bool = False
    experiments: bool = True  # whether the adapter is called again, to find causes

    @property
    def disputed(self) -> str:
        return "interpreter" if self.like_interpreter else "either"


class Expectations(Protocol):
    """A baseline."""

    def lists(self, entry: CorpusEntry) -> bool:
        """Whether the case may do something else than pass, without failing the run."""

    def mark(self, result: Result) -> Result: ...


class Runner:
    def __init__(self, setup: Setup, baseline: Expectations | None = None) -> None:
        """Raises InputError if the adapter cannot load."""
        self._setup, self._baseline = setup, baseline
        try:
            self._pool = Pool(partial(AdapterHost, setup.adapter, dict(setup.options)), setup.jobs, setup.python)
        except InputError as error:
            raise InputError(f"with {setup.python}: {error}") if setup.python else error from None
        mark = baseline.mark if baseline else lambda result: result
        self._referee = Referee(self._request, mark, self._must_pass, setup.like_interpreter)
        self._futures: dict[str, Future[Result]] = {}
        self._settled = self._timeouts = 0
        self.waiting_failures: set[str] = set()  # ids of cases that have failed, and whose result nobody has taken
        info: AdapterInfo = self._pool.info
        self.max_workers, self.takes_models, self.options = self._pool.max_workers, info.takes_models, info.options
        python = setup.python or ""
        self.adapter = AdapterRecord(
            setup.adapter, info.version, dict(setup.options), python, setup.timeout, info.source, info.builds
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """After this, `result` gives `not_run` for each case that was not finished."""
        self._pool.close()

    def warm_up(self) -> None:
        """For a caller that will soon have many cases."""
        self._pool.warm_up()

    @property
    def workers(self) -> int:
        return self._pool.size

    def hurry(self, seconds: float) -> None:
        """From now on a call may take no longer than this, and any number of them may time out."""
        self._setup = replace(self._setup, timeout=min(seconds, self._setup.timeout), max_timeouts=0)

    def start(self, entries: Iterable[CorpusEntry]) -> list[CorpusEntry]:
        """Starts the cases in the background. Returns them in the order in which they will run."""
        ordered = in_running_order(entries, self._baseline)
        for at in range(0, len(ordered), _AT_ONCE):
            if self._pool.halted is not None:
                break
            part = ordered[at : at + _AT_ONCE]
            futures = self._pool.submit(map(self._job, part))
            self._futures.update(zip((entry.case.id for entry in part), futures, strict=True))
        return ordered

    def result(self, entry: CorpusEntry) -> Result:
        """Waits for a case that was started, or else runs it now."""
        if entry.case.id not in self._futures:
            if self._pool.halted is not None:
                return not_run(entry, self._pool.halted)
            (self._futures[entry.case.id],) = self._pool.submit([self._job(entry)])
        try:
            result = self._futures[entry.case.id].result()
        except Halted as why:
            result = not_run(entry, str(why))
        del self._futures[entry.case.id]
        self.waiting_failures.discard(entry.case.id)
        return result

    def run(self, entries: Iterable[CorpusEntry]) -> Iterator[Result]:
        """The results, those of valid cases first."""
        return map(self.result, self.start(entries))

    def script(self, case: Case) -> str | None:
        """The adapter's own part of a reproduction script, if it has one."""
        request = Request(ScriptQuestion(case.portable()), self._setup.timeout)
        (future,) = self._pool.submit([Job(request, True, lambda seat, response, past: response)])
        try:
            response = future.result()
        except Halted as why:
            raise InputError(f"the adapter could not write its script: {why}") from None
        if response.death:
            raise InputError(f"the adapter could not write its script: {response.message}\n{response.log}")
        script: str | None = response.value
        return script

    def _job(self, entry: CorpusEntry) -> Job[Result]:
        # Costly jobs may go ahead of the others, which a known failure must not.
        costly = not DTYPES[entry.case.dtype].native and self._must_pass(entry)
        return Job(self._request(entry), entry.golden.klass == CaseClass.VALID, partial(self._settle, entry), costly)

    def _must_pass(self, entry: CorpusEntry) -> bool:
        return entry.golden.klass == CaseClass.VALID and not (self._baseline and self._baseline.lists(entry))

    def _request(self, entry: CorpusEntry) -> Request:
        case, golden = entry
        seconds = self._setup.timeout
        if golden.interpreter == "undefined":
            seconds = min(seconds, _UNDEFINED_SECONDS)
        return Request(Question(case.portable(), golden if self._must_pass(entry) else None), seconds)

    def _settle(self, entry: CorpusEntry, seat: Seat, response: Response, past: Past) -> Result:
        result = self._referee.settle(entry, seat, response, past)
        self._settled += 1
        if result.baseline in (Standing.KNOWN, Standing.NEW):
            return result
        if result.failed:
            self.waiting_failures.add(entry.case.id)
        self._timeouts += Outcome.TIMEOUT in (result.outcome, result.control and result.control.outcome)
        most = self._setup.max_timeouts
        if most and (self._timeouts >= most or self._settled == self._timeouts >= _HOPELESS_TIMEOUTS):
            self._pool.halt(f"the run stopped after {counted(self._timeouts, 'timeout')}; --max-timeouts 0 lifts that")
        elif self._setup.fail_fast and result.failed:
            self._pool.abort("--fail-fast stopped the run")
        return result


def in_running_order(entries: Iterable[CorpusEntry], baseline: Expectations | None = None) -> list[CorpusEntry]:
    """First the valid cases that must pass, so that no known failure can have damaged their workers.

    The strongest lead, so that a common fault shows at once. Those that need ml_dtypes come late, so that few
    workers pay for its import.
    """

    def place(entry: CorpusEntry) -> tuple[int, bool, bool, int]:
        listed = baseline is not None and baseline.lists(entry)
        return _CLASSES.index(entry.golden.klass), listed, not DTYPES[entry.case.dtype].native, early(entry)

    return sorted(entries, key=place)
