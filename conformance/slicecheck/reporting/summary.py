"""What every view says about a run, worked out once."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from slicecheck.diagnosis.causes import Cause, find_causes
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.results.verdict import Verdict, objections, tallies, verdict
from sliceoracle.classes import CaseClass


@dataclass(frozen=True)
class Summary:
    run: Run
    verdict: Verdict
    tallies: dict[CaseClass, dict[Outcome, int]]
    causes: list[Cause]
    objections: list[tuple[Result, str]]  # the results that fail the run, and why

    @property
    def selection(self) -> str:
        selection = self.run.selection
        less = f", less {selection.deselected} that pytest deselected" if selection.deselected else ""
        return (shlex.join(selection.flags()) or "the bundled corpus") + less

    def is_known(self, cause: Cause) -> bool:
        return all(result.baseline == Standing.KNOWN for result in cause.members)


def summarize(run: Run) -> Summary:
    # Under a baseline, what is new gets causes of its own, and they come first.
    new = find_causes([result for result in run.results if result.baseline != Standing.KNOWN])
    known = find_causes([result for result in run.results if result.baseline == Standing.KNOWN or not result.failed])
    return Summary(run, verdict(run), tallies(run), new + known, objections(run))
