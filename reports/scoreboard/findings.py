"""The bugs in reports/findings. One is listed only if it shows in the harness, and in a script without slicecheck."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from slicecheck.corpus.selection import Selection
from slicecheck.corpus.values import as_text
from slicecheck.results.result import Result
from slicecheck.running.runner import Runner
from slicecheck.tools.shrink.confirm import reproduce

from .runtimes import REPORTS, Runtime


class Finding(Struct, frozen=True):
    version: str  # of the runtime that showed it
    result: Result
    values: tuple[str, ...]  # of the input, if the case spells them out


class NotConfirmed(Exception):
    pass


def case_file(name: str) -> Path:
    return REPORTS / "findings" / f"{name}.yaml"


def confirm(runtime: Runtime) -> list[Finding]:
    """Raises NotConfirmed with each finding that does not show."""
    if not case_file(runtime.name).exists():
        return []
    setup = runtime.setup(jobs=1)
    findings, doubts = [], []
    with Runner(setup) as runner:
        for entry in Selection((str(case_file(runtime.name)),)).load().entries:
            case, result = entry.case, runner.result(entry)
            if not result.failed:
                doubts.append(f"{case.id}: in the harness its outcome is `{result.outcome}`")
            elif not (script := reproduce(entry, result, setup, runner)).confirmed:
                doubts.append(f"{case.id}: `{result.outcome}` in the harness, but its script gives {script.seen}")
            values = tuple(as_text(case.call().input)) if case.values else ()
            findings.append(Finding(runner.adapter.version, result, values))
    if doubts:
        raise NotConfirmed("\n".join(doubts))
    return findings
