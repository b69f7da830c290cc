"""A run: its results and all that is needed to read them, as `results.json` holds it."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from slicecheck import __version__
from slicecheck.corpus.selection import SelectionRecord
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_json, shown
from slicecheck.support.jsontext import json_text

FILE = "results.json"
SET_ASIDE = ".old"  # ends the names of a run's files, from the start of the next run in its folder


class AdapterRecord(Struct, frozen=True):
    name: str
    version: str = ""
    options: dict[str, Any] = {}  # whatever the user gave
    python: str = ""  # the workers' interpreter, if it was not our own
    timeout: float = limits.CASE_SECONDS
    source: str = ""  # a digest of the user's Python code
    builds: tuple[str, ...] = ()  # of a shared library, its digest; of merged shards, each one that they ran

    def command(self, name: str, disputed: str) -> list[str]:
        """The words of `slicecheck NAME` for this adapter, as it was run."""
        words = ["slicecheck", name, self.name]
        for key, value in self.options.items():
            if isinstance(value, str | int | float):  # a list came from pyproject.toml, and will again
                words += ["--option", f"{key}={value}"]
        in_workers = name != "debug"
        if self.python and in_workers:
            words += ["--python", self.python]
        if self.timeout != limits.CASE_SECONDS and in_workers:
            words += ["--timeout", f"{self.timeout:g}"]
        if disputed != "either":
            words += ["--disputed", disputed]
        return words

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


class EntryRecord(Struct, frozen=True):
    reason: str
    outcome: Outcome
    line: int


class BaselineRecord(Struct, frozen=True):
    """The baseline as it applied."""

    file: str
    entries: tuple[EntryRecord, ...] = ()
    edition: int = 1


class Run(Struct, frozen=True):
    adapter: AdapterRecord
    oracle: str
    selection: SelectionRecord
    results: list[Result]
    disputed: str = "either"
    corpus: str = ""  # a digest of the cases that were selected, before sharding
    imported: str = ""  # the format of the export, if the cases ran on a target and not through an adapter
    findings: tuple[Finding, ...] = ()  # of the experiments that followed the run
    # Set by the gate:
    allow_skips: bool = False
    baseline: BaselineRecord | None = None
    missing_shards: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return not self.missing_shards and all(result.outcome != Outcome.NOT_RUN for result in self.results)

    def command(self, name: str) -> str:
        """`slicecheck NAME` for this adapter and these case files, to which a case can be added."""
        cases = SelectionRecord(self.selection.cases).flags()
        if self.imported:
            if self.imported == "c" and any("in-context" in result.features for result in self.results):
                cases.append("--models")
            return shlex.join(["slicecheck", "export", "--format", self.imported, *cases])
        return shlex.join([*self.adapter.command(name, self.disputed), *cases])

    def entry_of(self, result: Result) -> EntryRecord:
        """The entry of the baseline that takes the result."""
        assert self.baseline and result.entry is not None
        return self.baseline.entries[result.entry]

    def dump(self, **derived: object) -> str:
        """One line per result."""
        rest = msgspec.to_builtins(msgspec.structs.replace(self, results=[]), enc_hook=str)
        head = {"format": 1, "slicecheck": __version__, **derived, **rest, "baseline": rest["baseline"] or {}}
        del head["results"]
        lines = ",\n".join(map(json_text, self.results))
        return f'{json.dumps(head)[:-1]}, "results": [\n{lines}\n]}}\n'

    @staticmethod
    def load(path: Path) -> Run:
        """`path` is a results file, or the folder of one."""
        path = path / FILE if path.is_dir() else path
        if not path.exists() and (old := path.with_name(path.name + SET_ASIDE)).exists():
            raise InputError(f"{shown(path.parent)}: its last run did not finish; {old.name} is from an earlier one")
        data = read_json(path, "results")
        try:
            run = msgspec.convert(_upgraded(data), Run)
            _check(run)
        except (ValueError, TypeError, KeyError, AttributeError, msgspec.ValidationError) as error:
            raise InputError(f"{shown(path)}: not a results file, or a damaged one: {error}") from None
        return run


def _upgraded(data: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1 left `pass` on a case that failed only after other valid ones, and flagged it `unprovoked`."""
    known = (r for r in data["results"] if r.get("baseline") == "known" and r["class"] == "valid")
    excuse = next(({"baseline": "known", "entry": r["entry"]} for r in known if r["outcome"] in ("wrong", "crash")), {})
    for result in data["results"]:
        if result.get("unprovoked"):
            result |= excuse
            outcome, _, message = result["unstable"].partition(": ")
            result |= {"outcome": outcome, "message": message, "after": {"calls": 1, "last": [], "alone": "pass"}}
    return data | {"baseline": data.get("baseline") or None}


def _check(run: Run) -> None:
    """Raises ValueError on what the types cannot rule out."""
    if (shard := run.selection.shard) and not 1 <= shard[0] <= shard[1] < 10**6:
        raise ValueError("the shard is not I of N")
    if not run.results or len({result.id for result in run.results}) < len(run.results):
        raise ValueError("there are no results, or two for one case")
    places = range(len(run.baseline.entries) if run.baseline else 0)
    for result in run.results:
        if result.baseline not in (Standing.UNLISTED, Standing.NEW) and result.entry not in places:
            raise ValueError(f"{result.id} names no entry of the baseline")
