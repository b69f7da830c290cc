"""Ends a run: applies the baseline, writes the outputs, and gives the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from slicecheck.corpus.keys import as_name
from slicecheck.corpus.selection import SelectionRecord
from slicecheck.gating.baseline import Baseline, load_baseline
from slicecheck.gating.profile import profile_text
from slicecheck.gating.update import updated
from slicecheck.reporting import html, junit, markdown, terminal
from slicecheck.reporting.summary import Summary, summarize
from slicecheck.results.run import FILE, BaselineRecord, EntryRecord, Run
from slicecheck.session import folder
from slicecheck.support.errors import InputError
from slicecheck.support.files import quoted, shown, why_unwritable, write_files
from slicecheck.support.owned import check_signed, write_signed


@dataclass(frozen=True)
class Gate:
    baseline: Path | None = None
    update: bool = False
    allow_skips: bool = False
    out: Path | None = None
    write_profile: Path | None = None

    def folder(self, adapter: str) -> Path:
        return self.out or Path("reports", as_name(Path(adapter).name))

    def check(self, adapter: str, selection: SelectionRecord) -> Baseline | None:
        """Raises InputError now for what would otherwise waste the run. Returns the baseline, if there is one."""
        if self.update and selection.shard:
            raise InputError("a shard cannot update a baseline; give all the shards to `slicecheck report` for that")
        if self.write_profile and selection.shard:
            raise InputError("a shard cannot write a profile; give all the shards to `slicecheck report` for that")
        folders = [self.folder(adapter)]
        if self.baseline and self.update:
            folders.append(self.baseline.parent)
        if self.write_profile:
            check_signed(self.write_profile)
            folders.append(self.write_profile.parent)
        for path in folders:
            if why := why_unwritable(path):
                raise InputError(f"{shown(path)}: cannot write there: {why}")
        return self._load(selection.cases) if self.baseline else None

    def finish(self, run: Run) -> tuple[str, int]:
        """Writes the outputs. Returns the text to print and the exit status."""
        return self.finish_all([run])

    def finish_all(self, runs: Sequence[Run]) -> tuple[str, int]:
        """Several implementations share one page and one Markdown summary."""
        if self.write_profile and len(runs) > 1:
            raise InputError("--write-profile takes the results of one implementation")
        applied = [self._apply(run) for run in runs]
        notes = [note for _, note in applied if note]
        summaries = [summarize(run) for run, _ in applied]
        out = self.folder(runs[0].adapter.name if len(runs) == 1 else "comparison")
        files = {folder.REPORT: html.render(summaries), folder.MARKDOWN: markdown.render(summaries)}
        if len(runs) == 1:
            files |= {FILE: _stored(summaries[0]), folder.JUNIT: junit.render(summaries[0])}
        folder.publish(out, files)
        if self.write_profile:
            notes.append(_write_profile(self.write_profile, summaries[0]))
        text = terminal.render(summaries[0]) if len(runs) == 1 else terminal.compare(summaries)
        statuses = {summary.verdict.status for summary in summaries}
        return "\n".join([text, *notes, f"Report: {shown(out / folder.REPORT)}"]), 1 if 1 in statuses else max(statuses)

    def _load(self, cases: tuple[str, ...]) -> Baseline:
        if self.baseline and self.baseline.exists():
            return load_baseline(self.baseline, cases)
        if self.baseline and not self.update:
            raise InputError(f"{shown(self.baseline)}: no such baseline; add --update-baseline to write it")
        return Baseline()

    def _apply(self, run: Run) -> tuple[Run, str]:
        run = replace(run, allow_skips=run.allow_skips or self.allow_skips)
        if not self.baseline:
            return run, ""
        old = baseline = self._load(run.selection.cases)
        note = ""
        if self.update and not run.complete:
            note = "The baseline was not updated, since the run is incomplete."
        elif self.update:
            baseline = updated(old, run)
            if baseline != old or not self.baseline.exists():
                write_files({self.baseline: baseline.dump(self.baseline)})
                baseline = self._load(run.selection.cases)  # for its line numbers
            added, gone = (len(set(a.entries) - set(b.entries)) for a, b in ((baseline, old), (old, baseline)))
            note = f"Baseline {quoted(self.baseline)}: {added} written, {gone} removed, {len(baseline.entries)} in all."
        entries = tuple(EntryRecord(entry.reason, entry.outcome, entry.line) for entry in baseline.entries)
        record = BaselineRecord(shown(self.baseline), entries, baseline.edition or 1)
        return replace(run, results=[baseline.mark(result) for result in run.results], baseline=record), note


def _write_profile(path: Path, summary: Summary) -> str:
    if not summary.run.complete:
        return "The profile was not written, since the run is incomplete."
    write_signed(path, profile_text(summary.run, summary.gaps))
    return f"Wrote the profile. To test only what it claims, run with --profile {quoted(path)}"


def _stored(summary: Summary) -> str:
    """The run, with what scripts would otherwise have to work out again."""
    run = summary.run
    return run.dump(
        verdict=summary.verdict.word,
        status=summary.verdict.status,
        complete=run.complete,
        tallies=summary.tallies,
        not_implemented=summary.not_implemented,
        causes=[cause.to_json() for cause in summary.causes],
    )
