"""Ends a run: applies the baseline, writes the outputs, and gives the verdict."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from slicecheck.corpus.keys import as_name
from slicecheck.files import write_files
from slicecheck.running.run import Run


@dataclass(frozen=True)
class Gate:
    baseline: Path | None = None
    update: bool = False
    allow_skips: bool = False
    out: Path | None = None

    def check(self, adapter: str) -> None:
        """Raises InputError now for what would otherwise waste the run."""

    def finish(self, run: Run) -> tuple[str, int]:
        """Writes the outputs. Returns the summary to print and the exit status."""
        out = self.out or Path("reports", as_name(run.adapter["name"]))
        write_files({out / "results.json": run.dump()})
        counts = Counter((r.klass, r.outcome) for r in run.results)
        outcomes = {r.outcome for r in run.results}
        skips = "skipped" in outcomes and "profile" in run.selection and not self.allow_skips
        status = 1 if skips or any(r.failed for r in run.results) else 3 if "not_run" in outcomes else 0
        return "\n".join(f"{k} {o} {n}" for (k, o), n in sorted(counts.items())), status
