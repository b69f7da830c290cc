"""The pytest plugin's entry point. Without a suite in the session it only adds options, and imports nothing."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING

import pytest

from slicecheck.session.options import GATE, SELECTION, SETUP

if TYPE_CHECKING:
    from slicecheck.pytest_front.front import Front


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("slicecheck", "slicecheck conformance suite")
    group.addoption("--slicecheck", metavar="ADAPTER", help="Run the suite on this adapter, with one test per case.")
    for option in (*SELECTION, *SETUP, *GATE):
        how = {"metavar": option.metavar, "action": "append" if option.repeats else "store"}
        kind = how if option.metavar else {"action": "store_true"}
        group.addoption(f"--slicecheck-{option.flag}", dest=f"slicecheck_{option.key}", help=option.help, **kind)


def pytest_configure(config: pytest.Config) -> None:
    lookout = _Lookout(config)
    config.pluginmanager.register(lookout)
    if config.option.slicecheck is not None:
        lookout.front()


class _Lookout:
    """Brings in the front when a suite turns up: in a test file, or in a report from an xdist worker."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._front: Front | None = None
        self._collected: list[Sequence[str]] = []

    def front(self) -> Front:
        if self._front is None:
            from slicecheck.pytest_front.front import Front

            self._front = Front(self._config, self._collected)
            self._config.pluginmanager.register(self._front)
        return self._front

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
        suite = vars(obj).get("slicecheck_suite") if isinstance(obj, FunctionType) else None
        return self.front().collector(collector, name, suite) if suite else None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A file that cannot be imported may hold suites, whose earlier results must not pass for this run's."""
        if not report.failed:
            return
        out = self._config.option.slicecheck_out
        if out or Path("reports").is_dir():
            from slicecheck.pytest_front.items import set_aside_suites

            set_aside_suites(report.nodeid, out)

    def pytest_collection_finish(self) -> None:
        stray = [key for key, value in vars(self._config.option).items() if key.startswith("slicecheck_") and value]
        if stray and self._front is None and not hasattr(self._config, "workerinput"):
            raise pytest.UsageError(
                "--slicecheck-* options need --slicecheck ADAPTER, or a slicecheck.suite in a test file"
            )

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._collected[:] = [ids]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if payload := getattr(report, "slicecheck", None):
            self.front().receive(payload)
