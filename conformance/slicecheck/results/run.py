"""A run: its results and all that is needed to read them, as `results.json` holds it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slicecheck import __version__
from slicecheck.corpus.case import CLASSES
from slicecheck.results.judge import OUTCOMES
from slicecheck.results.result import Result
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_json, shown

_RUN = {
    "adapter": {"name": str, "version": str, "options": dict},
    "selection": {"cases?": [str], "profile?": str, "shard?": [int]},
    "baseline": {"file?": str, "entries?": [{"reason": str, "outcome": str, "line": int}]},
    "missing_shards": [str],
    **dict.fromkeys(("oracle", "disputed", "corpus", "imported"), str),
}
_RESULT = {
    "shape": [int],
    "features": [str],
    "params": dict,
    "unprovoked": bool,
    "entry": int | None,
    "detail": {"symptom?": str, "text?": str, "answer?": str, "output?": int, "actual?": {"shape": [int]}},
    **dict.fromkeys(("id", "op", "dtype", "notation", "side", "reason", "message", "log", "unstable", "baseline"), str),
}


@dataclass
class Run:
    adapter: dict[str, Any]  # name, version, options
    oracle: str
    selection: dict[str, Any]
    results: list[Result]
    disputed: str = "either"
    corpus: str = ""  # a digest of the cases that were selected, before sharding
    imported: str = ""  # the format of the export, if the cases ran on a target and not through an adapter
    # Set by the gate:
    allow_skips: bool = False
    baseline: dict[str, Any] = field(default_factory=dict)  # its file, and its entries as they applied
    missing_shards: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return not self.missing_shards and all(result.outcome != "not_run" for result in self.results)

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
    """Raises ValueError, KeyError or TypeError unless every view can read the run."""
    _conform(vars(run), _RUN)
    entries = run.baseline.get("entries", [])
    if (shard := run.selection.get("shard")) and not (len(shard) == 2 and 1 <= shard[0] <= shard[1] < 10**6):
        raise ValueError("the shard is not I of N")
    if run.baseline and not run.baseline["file"]:
        raise ValueError("the baseline has no file")
    if not run.results or len({result.id for result in run.results}) < len(run.results):
        raise ValueError("there are no results, or two for one case")
    for result in run.results:
        _conform({key: getattr(result, key) for key in _RESULT}, _RESULT)
        if result.klass not in CLASSES or result.outcome not in OUTCOMES:
            raise ValueError(f"{result.id} has an unknown class or outcome")
        if result.baseline and result.entry not in range(len(entries)):
            raise ValueError(f"{result.id} names no entry of the baseline")


def _conform(value: Any, form: Any) -> None:
    """`form` is a type, a list of one form, or a dict of forms, in which a key that ends in `?` is optional."""
    if isinstance(form, dict) and isinstance(value, dict):
        for key, inner in form.items():
            if not key.endswith("?") or key[:-1] in value:
                _conform(value[key.removesuffix("?")], inner)
    elif isinstance(form, list) and isinstance(value, list | tuple):
        for item in value:
            _conform(item, form[0])
    elif isinstance(form, dict | list) or not isinstance(value, form):
        raise TypeError(f"{value!r:.40} is of the wrong type")
