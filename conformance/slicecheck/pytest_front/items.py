"""One suite in a pytest session: its collector, and a test per case."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.keys import as_name
from slicecheck.corpus.selection import Corpus
from slicecheck.diagnosis.manners import evidence
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.results.verdict import objection, skips_fail
from slicecheck.running.probe import takes_models
from slicecheck.running.runner import Runner, in_running_order
from slicecheck.session import settings
from slicecheck.session.folder import for_rerun, set_aside
from slicecheck.session.gate import Gate
from slicecheck.session.options import GATE, SELECTION, SETUP
from slicecheck.support.errors import InputError
from slicecheck.support.jsontext import json_text
from slicecheck.support.signals import interrupt_on_stop
from slicecheck.support.text import plain


def folder_name(key: str) -> str:
    return as_name(key.replace(".py::", "::"))


def set_aside_suites(file: str, out: str | None) -> None:
    """The results of whatever suites a test file had. `file` is its node id."""
    prefix = folder_name(f"{file}::suite").removesuffix("suite")
    parent = Path(out or "reports")
    for folder in ([parent] if out else []) + [path for path in parent.glob("*") if path.name.startswith(prefix)]:
        set_aside(folder)


class SuiteState:
    """A suite's settings, and what has come of it. Building one raises InputError on bad settings."""

    def __init__(self, key: str, adapter: str, given: dict[str, Any]) -> None:
        self.key, self.given = key, given
        own = [{o.key: given[o.key] for o in options if o.key in given} for options in (SELECTION, SETUP, GATE)]
        self.folder = Gate(out=Path(given["out"]) if given.get("out") else None).folder(adapter)
        with self._or_set_aside():
            self.selection = settings.selection(**own[0])
            self.setup = settings.for_selection(settings.setup(adapter, **own[1]), self.selection)
            self.gate = settings.gate(**own[2])
            self.baseline = self.gate.check(adapter, self.selection.record())
        self.runner: Runner | None = None
        self.adapter: AdapterRecord | None = None
        self.results: dict[str, Result] = {}

    @cached_property
    def corpus(self) -> Corpus:
        with self._or_set_aside():
            return self.selection.load(models=lambda: takes_models(self.setup.adapter, self.setup.python))

    @contextlib.contextmanager
    def _or_set_aside(self) -> Iterator[None]:
        """An earlier run's files must not pass for those of a suite that could not even start."""
        try:
            yield
        except InputError:
            self.set_aside()
            raise

    def set_aside(self) -> None:
        set_aside(self.folder)
        set_aside(self.folder / folder_name(self.key))  # its place when several suites share --slicecheck-out

    def folder_for(self, count: int) -> Path:
        """Where a run of that many of the cases writes: never over the report of them all."""
        if count < len(self.corpus.entries) or self.selection.rerun:
            with contextlib.suppress(InputError):
                earlier = Run.load(self.folder).selection
                if not earlier.deselected and not earlier.failed:
                    return for_rerun(self.folder)
        return self.folder

    def open(self, processes: int) -> Runner:
        """`processes` is the number of xdist workers, each of which gets one worker of ours, or 0."""
        setup = replace(self.setup, jobs=1) if processes else self.setup
        with self._or_set_aside():
            runner = Runner(setup, self.baseline)
            if (most := runner.max_workers) and processes > most:
                runner.close()
                raise InputError(f"adapter `{setup.adapter}` allows {most} at a time: give pytest -n {most}")
        return runner

    def close(self) -> None:
        if self.runner:
            self.runner.close()
            self.runner = None


class Cases(pytest.Collector):
    def __init__(self, *, state: SuiteState | InputError, **node: Any) -> None:
        super().__init__(**node)
        self.state = state

    def collect(self) -> list[pytest.Item]:
        try:
            if isinstance(self.state, InputError):
                raise self.state
            entries = in_running_order(self.state.corpus.entries, self.state.baseline)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        # A node id that pytest parses from text equals the one that --lf reads back; one that it builds may not.
        return [
            CaseItem.from_parent(self, name=e.case.id, nodeid=f"{self.nodeid}::{e.case.id}", state=self.state, entry=e)
            for e in entries
        ]

    def teardown(self) -> None:
        if isinstance(self.state, SuiteState):
            self.state.close()  # the next suite may need the same device


class _Failed(Exception):
    pass


class CaseItem(pytest.Item):
    def __init__(self, *, state: SuiteState, entry: CorpusEntry, **node: Any) -> None:
        super().__init__(**node)
        self.state, self.entry = state, entry
        self.payload = ""  # for the report, which carries it to the process that writes the results

    def runtest(self) -> None:
        state, head = self.state, {}
        if state.runner is None:
            state.runner = self._start()
            head = {"adapter": state.runner.adapter, "given": state.given}
        result = state.runner.result(self.entry)
        self.payload = json_text({"suite": state.key, "result": result, **head})
        if result.log:
            self.add_report_section("call", "output of the worker", result.log)
        if result.outcome == Outcome.NOT_RUN:
            if state.runner.waiting_failures:  # another worker was ahead, and its cases must still be reached
                pytest.skip(f"not run: {result.message}")
            self.session.shouldfail = f"slicecheck: {result.message}"
            raise _Failed(f"not run: {result.message}")
        claimed = skips_fail(state.gate.baseline, state.selection.profile, state.gate.allow_skips)
        if (why := objection(result, strict_skips=claimed)) and not state.gate.update:
            if state.setup.fail_fast and result.failed:
                self.session.shouldfail = "slicecheck: --fail-fast stopped the run"
            told = f"[XPASS(strict)] {why}" if result.baseline == Standing.FIXED else f"{why}: {evidence(result)}"
            raise _Failed("\n".join(map(plain, filter(None, (told, result.call, result.why)))))
        if result.baseline == Standing.KNOWN and state.baseline and result.entry is not None:
            pytest.xfail(state.baseline.entries[result.entry].reason)
        if result.failed:
            pytest.xfail(
                "to be written to the baseline" if state.gate.update else "the case is newer than the baseline"
            )
        if result.outcome == Outcome.SKIPPED:
            pytest.skip(result.message)
        if result.outcome in (Outcome.INCONCLUSIVE, Outcome.COMPILED):
            pytest.skip(f"{result.outcome}: {result.message or 'nothing ran it'}")

    def _start(self) -> Runner:
        processes = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)) if hasattr(self.config, "workerinput") else 0
        ours = [item for item in self.session.items if isinstance(item, CaseItem) and item.state is self.state]
        try:
            with contextlib.chdir(self.config.invocation_params.dir):  # an earlier test may have left it
                set_aside(self.state.folder_for(len(ours)))
                runner = self.state.open(processes)
        except InputError as error:
            if not processes:
                pytest.exit(f"slicecheck: {error}", 2)
            self.session.shouldstop = "slicecheck: the adapter cannot load"
            raise _Failed(str(error)) from None
        if threading.current_thread() is threading.main_thread():
            interrupt_on_stop()
        if not processes:  # run ahead of pytest, on all cores
            runner.start(item.entry for item in ours[ours.index(self) :])
        return runner

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, _Failed) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        case = self.entry.case
        return case.path or self.path, case.line - 1, self.name
