"""The pytest plugin's entry point. Without a suite in the session it only adds options, and imports nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pytest

from slicecheck.options import GATE, SELECTION, SETUP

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
    if config.option.slicecheck:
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
        is_suite = type(obj).__module__ == "slicecheck.pytest_front.suite"
        return self.front().collector(collector, name, obj) if is_suite else None  # type: ignore[arg-type]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._collected[:] = [ids]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if payload := getattr(report, "slicecheck", None):
            self.front().receive(payload)
