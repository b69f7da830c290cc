"""What every view says about a run, worked out once."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from slicecheck.diagnosis.causes import Cause, find_causes
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.results.verdict import Verdict, objections, tallies, verdict


@dataclass(frozen=True)
class Summary:
    run: Run
    verdict: Verdict
    tallies: dict[str, dict[str, int]]
    causes: list[Cause]
    objections: list[tuple[Result, str]]  # the results that fail the run, and why

    @property
    def implementation(self) -> str:
        return f"{self.run.adapter['name']} {self.run.adapter['version']}".strip()

    @property
    def selection(self) -> str:
        flags = dict(self.run.selection)
        less = f", less {flags.pop('deselected')} that pytest deselected" if "deselected" in flags else ""
        return (shlex.join(_flags(flags)) or "the bundled corpus") + less

    def is_known(self, cause: Cause) -> bool:
        return all(result.baseline == "known" for result in cause.members)

    def command(self, name: str) -> str:
        """`slicecheck NAME` for this adapter and these case files, to which a case can be added."""
        run = self.run
        if run.imported:
            return shlex.join(
                ["slicecheck", "export", *_flags({"format": run.imported, "cases": run.selection.get("cases")})]
            )
        words = ["slicecheck", name, run.adapter["name"], *_flags({"cases": run.selection.get("cases")})]
        # Options that are not text came from pyproject.toml, and will again.
        words += _flags({"option": [f"{k}={v}" for k, v in run.adapter["options"].items() if isinstance(v, str)]})
        return shlex.join(words + ["--disputed", "interpreter"] * (run.disputed == "interpreter"))


def summarize(run: Run) -> Summary:
    # Under a baseline, what is new gets causes of its own, and they come first.
    new = find_causes([result for result in run.results if result.baseline != "known"])
    known = find_causes([result for result in run.results if result.baseline == "known" or not result.failed])
    return Summary(run, verdict(run), tallies(run), new + known, objections(run))


def _flags(options: dict[str, object]) -> list[str]:
    words = []
    for key, given in options.items():
        if key == "shard" and isinstance(given, list):
            given = "/".join(map(str, given))
        if given is not None and (key, given) != ("cases", ["builtin"]):
            for value in given if isinstance(given, list) else [given]:
                words += [f"--{key.replace('_', '-')}", str(value)]
    return words
