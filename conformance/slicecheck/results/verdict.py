"""The verdict on a run."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from sliceoracle.classes import CaseClass


@dataclass(frozen=True)
class Verdict:
    status: int  # the exit status
    word: str  # conforms, partial, as baselined, does not conform, baseline is stale or incomplete
    reasons: list[str]
    notes: list[str]  # what limits the verdict's worth, without changing it


def objection(result: Result, *, strict_skips: bool) -> str:
    """Why this result fails the run, or nothing."""
    if result.baseline == Standing.FIXED:
        return "now passes, but the baseline lists it: run with --update-baseline"
    if result.baseline == Standing.CHANGED:
        return f"is now {result.outcome}, which the baseline does not allow for it"
    if result.baseline != Standing.KNOWN and (result.failed or (result.outcome == Outcome.SKIPPED and strict_skips)):
        return result.outcome
    return ""


def skips_fail(baseline: object, profile: str | None, allow_skips: bool) -> bool:
    return bool(baseline) or (bool(profile) and not allow_skips)


def objections(run: Run) -> list[tuple[Result, str]]:
    strict = skips_fail(run.baseline, run.selection.profile, run.allow_skips)
    return [(result, why) for result in run.results if (why := objection(result, strict_skips=strict))]


def tallies(run: Run) -> dict[CaseClass, dict[Outcome, int]]:
    """Outcomes by class. The classes stay apart: trusting its input must not hide whether a kernel computes rightly."""
    counts = Counter((result.klass, result.outcome) for result in run.results)
    rows = {klass: {o: counts[klass, o] for o in Outcome if counts[klass, o]} for klass in CaseClass}
    return {klass: row for klass, row in rows.items() if row}


def verdict(run: Run) -> Verdict:
    results, bad = run.results, [result for result, _ in objections(run)]
    new = " that the baseline does not list" if run.baseline else ""
    failing = Counter(r.klass for r in bad if r.failed and not r.baseline)
    reasons = [f"{_cases(failing[klass], klass)} failed{new}" for klass in CaseClass if failing[klass]]
    if skips := sum(r.outcome == Outcome.SKIPPED and not r.baseline for r in bad):
        claim = new or f", although the profile `{run.selection.profile}` claims them (see --allow-skips)"
        reasons.append(f"{_cases(skips)} skipped{claim}")
    changes = Counter((run.entry_of(r).outcome, r.outcome) for r in bad if r.baseline == Standing.CHANGED)
    reasons += [f"{_cases(count)} turned from {old} to {now}" for (old, now), count in changes.items()]
    valid = [result for result in results if result.klass == CaseClass.VALID]
    if valid and not any(r.outcome in (Outcome.PASS, Outcome.NOT_RUN) or r.baseline == Standing.KNOWN for r in valid):
        reasons.append("no valid case passed")
    if count := sum(bool(result.after) for result in bad):
        reasons.append(f"{_cases(count, 'valid')} passed alone, but failed after other valid cases that passed")
    word = "does not conform" if reasons else "baseline is stale"
    if fixed := sum(result.baseline == Standing.FIXED for result in bad):
        reasons.append(f"{_cases(fixed)} in the baseline now passed: prune it with --update-baseline")
    gaps = _gaps(run)
    if reasons or gaps:
        return Verdict(1 if reasons else 3, word if reasons else "incomplete", reasons + gaps, _notes(run))
    known, skipped = sum(r.failed for r in results), sum(r.outcome == Outcome.SKIPPED for r in results)
    reasons = [f"{_cases(known)} failed as the baseline says"] * bool(known)
    reasons += [f"{_cases(skipped)} skipped, and a skip is not a pass"] * bool(skipped)
    word = "as baselined" if known else "partial" if skipped else "conforms"
    return Verdict(0, word, reasons or [f"no failure in {_cases(len(results))}"], _notes(run))


def _gaps(run: Run) -> list[str]:
    unrun = Counter(result.message for result in run.results if result.outcome == Outcome.NOT_RUN)
    gaps = [f"{_cases(unrun.total())} not run: {unrun.most_common(1)[0][0]}"] if unrun else []
    return gaps + [f"shard {shard} is missing" for shard in run.missing_shards]


def _notes(run: Run) -> list[str]:
    notes = []
    if unchecked := sum(not result.shapes_checked for result in run.results):
        notes.append(f"Shapes went unchecked in {_cases(unchecked)}: the runtime does not report its own.")
    if unstable := [result for result in run.results if result.unstable]:
        notes.append(
            f"In {_cases(len(unstable))} the result after other cases differed from the result alone, which is listed. "
            f"The implementation keeps state, races or damages memory. One: {unstable[0].id} ({unstable[0].unstable})."
        )
    return notes


def _cases(count: int, klass: str = "") -> str:
    return " ".join(filter(None, (f"{count:,}", klass, "case" if count == 1 else "cases")))
