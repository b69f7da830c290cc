"""A run: its results and all that is needed to read them, as `results.json` holds it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slicecheck import __version__
from slicecheck.corpus.case import CLASSES
from slicecheck.errors import InputError
from slicecheck.files import read_json, shown
from slicecheck.running.judge import OUTCOMES
from slicecheck.running.result import Result

_TEXTS = ("id", "op", "dtype", "notation", "side", "reason", "message", "log", "why", "unstable", "baseline")


@dataclass
class Run:
    adapter: dict[str, Any]  # name, version, options
    oracle: str
    selection: dict[str, Any]
    results: list[Result]
    disputed: str = "either"
    corpus: str = ""  # a digest of the cases that were selected, before sharding
    imported: bool = False  # the cases ran on a target, not through an adapter
    # Set by the gate:
    allow_skips: bool = False
    baseline: dict[str, Any] = field(default_factory=dict)  # its file, and its entries as they applied
    missing_shards: list[str] = field(default_factory=list)

    def dump(self, **derived: Any) -> str:
        """One line per result."""
        head = {"format": 1, "slicecheck": __version__, **derived, **vars(self)}
        del head["results"]
        lines = ",\n".join(json.dumps(result.to_json(), separators=(",", ":")) for result in self.results)
        return f'{json.dumps(head, default=str)[:-1]}, "results": [\n{lines}\n]}}\n'

    @staticmethod
    def load(path: Path) -> Run:
        """`path` is a results file, or the folder of one."""
        path = path / "results.json" if path.is_dir() else path
        data = read_json(path, "results")
        try:
            given = {key: data[key] for key in Run.__dataclass_fields__ if key in data}
            given["results"] = [Result.from_json(result) for result in data["results"]]
            run = Run(**given)
            _check(run)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(f"{shown(path)}: not a results file, or a damaged one: {error!r}") from None
        return run


def _check(run: Run) -> None:
    texts = (run.adapter["name"], run.adapter["version"], run.oracle, run.disputed)
    tables = (run.adapter["options"], run.selection, run.baseline)
    if not all(isinstance(text, str) for text in texts) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("a field of the header has the wrong type")
    entries = run.baseline.get("entries", [])
    if not all(
        isinstance(entry[key], str) and entry["line"] >= 0 for entry in entries for key in ("reason", "outcome")
    ):
        raise ValueError("an entry of the baseline is damaged")
    if (shard := run.selection.get("shard")) and not 1 <= shard[0] <= shard[1] < 10**6:
        raise ValueError("the shard is not I of N")
    if not run.results or len({result.id for result in run.results}) < len(run.results):
        raise ValueError("there are no results, or two for one case")
    for result in run.results:
        if not (
            (not result.baseline or (type(result.entry) is int and 0 <= result.entry < len(entries)))
            and result.klass in CLASSES
            and result.outcome in OUTCOMES
            and all(isinstance(text, str) for text in (*(getattr(result, key) for key in _TEXTS), *result.features))
            and all(type(length) is int for length in result.shape)
            and isinstance(result.params, dict)
            and isinstance(result.detail, dict)
        ):
            raise ValueError(f"the result of {result.id} has a field of the wrong type")
