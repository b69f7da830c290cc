"""The hooks of a session that has suites. Under xdist, only the controller writes results."""

from __future__ import annotations

import contextlib
import gc
import json
import time
from collections.abc import Container, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import pytest

from slicecheck.pytest_front.items import CaseItem, Cases, SuiteState, folder_name
from slicecheck.pytest_front.last_failed import doubts, remember
from slicecheck.pytest_front.suite import Suite
from slicecheck.results.busy import within_allowance
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result, not_run
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.session.options import GATE, SELECTION, SETUP
from slicecheck.session.whole_run import with_findings
from slicecheck.support.errors import InputError

_FLAG = "slicecheck"  # the node id of the suite that --slicecheck asks for


class Front:
    def __init__(self, config: pytest.Config, collected_by_xdist: list[Sequence[str]]) -> None:
        self._config, self._collected_by_xdist = config, collected_by_xdist
        self._states: dict[str, SuiteState] = {}
        self._started = time.monotonic()
        self._summaries: list[str] = []
        self._named: set[str] = set()  # node ids of that suite, given as arguments
        flags = {o.key: getattr(config.option, f"slicecheck_{o.key}") for o in (*SELECTION, *SETUP, *GATE)}
        self._flags = {key: value for key, value in flags.items() if value not in (None, False)}
        self._writes = not hasattr(config, "workerinput")

    def collector(self, parent: pytest.Collector, name: str, suite: Suite) -> Cases:
        """For a suite in a test file. The command line's options win over its own."""
        suite, key = suite.beside(parent.path.parent), f"{parent.nodeid}::{name}"
        given = {"out": f"reports/{folder_name(key)}", **suite.given, **self._flags}
        try:
            state = SuiteState(key, suite.adapter, given)
            if state.gate.update and any(other.gate.baseline == state.gate.baseline for other in self._states.values()):
                raise InputError(
                    f"two suites would update {state.gate.baseline}; give each its own, or run one at a time"
                )
            self._states[key] = state
        except InputError as error:
            return Cases.from_parent(parent, name=name, state=error)
        return Cases.from_parent(parent, name=name, state=self._states[key])

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        config = self._config
        if config.args_source != pytest.Config.ArgsSource.ARGS:
            config.args = []  # the suite alone, not whatever tests lie in this folder
        self._named = {arg for arg in config.args if arg.startswith(f"{_FLAG}::")}
        config.args = [arg for arg in config.args if arg not in self._named]  # pytest would look for a file
        try:
            with _long_lived():
                state = self._states[_FLAG] = SuiteState(_FLAG, config.option.slicecheck, self._flags)
                corpus = state.corpus if self._writes else None
            if corpus and (processes := len(config.getoption("tx", None) or ())):
                state.open(processes).close()  # one message, not one from each xdist worker
        except InputError as error:
            pytest.exit(f"slicecheck: {error}", 2)
        if self._named and (unknown := self._named - {f"{_FLAG}::{entry.case.id}" for entry in state.corpus.entries}):
            raise pytest.UsageError(f"{min(unknown)}: the selection has no case with this id")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Generator[None]:
        if _FLAG in self._states:
            cases = session.genitems(Cases.from_parent(session, name=_FLAG, nodeid=_FLAG, state=self._states[_FLAG]))
            items += (item for item in cases if not self._named or item.nodeid in self._named)
        collected = list(items)
        yield
        if self._config.getoption("lf", False):  # alone, a failure that needs earlier calls would look mended
            for state in self._states.values():
                own = [item for item in collected if isinstance(item, CaseItem) and item.state is state]
                known = doubts(self._config, state.key)
                if any(known.get(item.name) == "stateful" for item in own):
                    items[:] = [item for item in items if getattr(item, "state", None) is not state] + own

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if isinstance(item, CaseItem) and item.payload:
            report.slicecheck, item.payload = item.payload, ""
        return report

    def receive(self, payload: str) -> None:
        if not self._writes:
            return
        data = json.loads(payload)
        key = data["suite"]
        if key not in self._states:  # collected by an xdist worker
            self._states[key] = SuiteState(key, data["adapter"]["name"], data["given"])
        state, result = self._states[key], msgspec.convert(data["result"], Result)
        if "adapter" in data:
            state.adapter = msgspec.convert(data["adapter"], AdapterRecord)
        state.results[result.id] = result

    @pytest.hookimpl(tryfirst=True)  # before --junitxml is written
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        broke_off = session.exitstatus in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR)
        for state in self._states.values():
            state.close()
            if broke_off and self._writes and not state.adapter:
                state.set_aside()
        selected = set(*self._collected_by_xdist) or {item.nodeid for item in session.items}
        done = [state for state in self._states.values() if state.adapter]
        statuses = set()
        for state in done:
            if len(done) > 1 and "out" in self._flags:
                state.folder /= folder_name(state.key)
            last_failed = self._config.getoption("lf", False)
            run = _run(state, selected, doubts(self._config, state.key) if last_failed else ())
            remember(self._config, state.key, run)
            with contextlib.chdir(self._config.invocation_params.dir):  # a test may have left it
                run = with_findings(run, state.corpus.entries, state.setup, time.monotonic() - self._started)
            try:
                text, status = replace(state.gate, out=state.folder_for(len(run.results))).finish(run)
            except InputError as error:
                text, status = f"error: {error}", 2
            self._summaries.append(text)
            statuses.add(status)
            if status and not session.exitstatus:  # such as "no valid case passed", which is no one test's failure
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
                self._fail_a_test(f"{state.key}::verdict", text)
        if any(result.outcome == Outcome.NOT_RUN for state in done for result in state.results.values()):
            # As `run` gives it. pytest's own depends on whether xdist is at work.
            session.exitstatus = 1 if 1 in statuses else max(statuses)

    def _fail_a_test(self, nodeid: str, text: str) -> None:
        """For whoever reads the tests' reports and not the exit status, such as a CI page."""
        location = nodeid, None, nodeid
        for report in (
            pytest.TestReport(nodeid, location, {}, "passed", None, "setup"),
            pytest.TestReport(nodeid, location, {}, "failed", text, "call"),
            pytest.TestReport(nodeid, location, {}, "passed", None, "teardown"),
        ):
            self._config.hook.pytest_runtest_logreport(report=report)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for text in self._summaries:
            terminalreporter.section("slicecheck")
            terminalreporter.write_line(text)


@contextlib.contextmanager
def _long_lived() -> Iterator[None]:
    """Spares the garbage collector the corpus, which it would walk again and again. No test has been imported yet."""
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
        gc.freeze()
    finally:
        gc.set_threshold(*thresholds)


def _run(state: SuiteState, selected: set[str], unconfirmed: Container[str]) -> Run:
    """`unconfirmed` has the ids of earlier failures that may have needed other cases."""
    assert state.adapter
    corpus = state.corpus
    entries = [e for e in corpus.entries if e.case.id in state.results or f"{state.key}::{e.case.id}" in selected]
    results = [state.results.get(e.case.id) or not_run(e, "pytest stopped early") for e in entries]
    selection = msgspec.structs.replace(corpus.selection, deselected=len(corpus.entries) - len(entries))
    if selection.deselected and (count := sum(result.id in unconfirmed for result in results)):
        selection = msgspec.structs.replace(selection, unconfirmed=count)
    return Run(state.adapter, corpus.oracle, selection, within_allowance(results), state.setup.disputed, corpus.digest)
