"""What running leaves for writing: FOLDER/NAME holds a runtime's results.json and findings.json."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from slicecheck.results.run import FILE, Run
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_json, write_files

from .findings import Finding, case_file
from .runtimes import RUNTIMES

_FINDINGS = "findings.json"


@dataclass(frozen=True)
class Stored:
    run: Run
    findings: list[Finding]


def store_run(folder: Path, run: Run) -> None:
    write_files({folder / run.adapter.name / FILE: run.dump()})


def store_findings(folder: Path, name: str, findings: list[Finding]) -> None:
    write_files({folder / name / _FINDINGS: msgspec.json.encode(findings)})


def forget(folder: Path, name: str) -> None:
    """So that an earlier run does not stand in for one that did not happen."""
    for file in (FILE, _FINDINGS):
        (folder / name / file).unlink(missing_ok=True)


def load(folders: Sequence[Path]) -> dict[str, Stored]:
    """By runtime. A later folder adds its cases to those of an earlier one, and replaces any that they share."""
    stored = {}
    for name in RUNTIMES:
        places = [folder / name for folder in folders]
        if runs := [Run.load(place) for place in places if (place / FILE).exists()]:
            stored[name] = Stored(_joined(name, runs), _findings(name, places))
    return stored


def _joined(name: str, runs: list[Run]) -> Run:
    if len(versions := {run.adapter.version for run in runs}) > 1:
        raise InputError(f"the results of {name} are from several versions: {', '.join(sorted(versions))}")
    results = {result.id: result for run in runs for result in run.results}
    run = msgspec.structs.replace(runs[0], results=list(results.values()))
    if not run.complete:
        raise InputError(f"the run of {name} is incomplete; run it again")
    return run


def _findings(name: str, places: list[Path]) -> list[Finding]:
    for place in reversed(places):
        if (place / _FINDINGS).exists():
            return msgspec.convert(read_json(place / _FINDINGS, "findings"), list[Finding])
    if case_file(name).exists():
        raise InputError(f"the findings of {name} are not confirmed; run `python -m reports.scoreboard confirm {name}`")
    return []
