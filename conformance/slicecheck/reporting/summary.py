"""What every view says about a run, worked out once."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from slicecheck.diagnosis.causes import Cause
from slicecheck.diagnosis.gaps import Gap, find_gaps, gap_lines
from slicecheck.diagnosis.grouping import find_causes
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
    causes: list[Cause]  # every view numbers them by their place here, from 1
    gaps: list[Gap]
    objections: list[tuple[Result, str]]  # the results that fail the run, and why

    @property
    def selection(self) -> str:
        selection = self.run.selection
        less = f", less {selection.deselected} that pytest deselected" if selection.deselected else ""
        return (shlex.join(selection.flags()) or "the bundled corpus") + less

    @property
    def not_implemented(self) -> list[str]:
        """The gaps, in a few lines."""
        return gap_lines(self.gaps)

    def is_known(self, cause: Cause) -> bool:
        return all(result.baseline == Standing.KNOWN for result in cause.members)


def summarize(run: Run) -> Summary:
    gaps = find_gaps(run.results, run.findings)
    causes = find_causes(run.results, run.findings, gaps, run.baseline.entries if run.baseline else ())
    return Summary(run, verdict(run), tallies(run), causes, gaps, objections(run))
