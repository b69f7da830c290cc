"""What running leaves for writing: FOLDER/NAME holds a runtime's results.json and findings.json."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import msgspec

from slicecheck.results.run import FILE, Run
from slicecheck.support.errors import InputError
from slicecheck.support.files import write_files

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


def load(folder: Path) -> dict[str, Stored]:
    """By runtime."""
    return {name: _stored(folder / name) for name in RUNTIMES if (folder / name / FILE).exists()}


def _stored(place: Path) -> Stored:
    run, name = Run.load(place), place.name
    if not run.complete:
        raise InputError(f"the run of {name} is incomplete; run it again")
    if not case_file(name).exists():
        return Stored(run, [])
    if not (place / _FINDINGS).exists():
        raise InputError(f"the findings of {name} are not confirmed; run `python -m reports.scoreboard confirm {name}`")
    return Stored(run, msgspec.json.decode((place / _FINDINGS).read_bytes(), type=list[Finding]))
