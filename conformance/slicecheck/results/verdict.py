"""The verdict on a run. Every front and every view takes it from here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from slicecheck.results.claim import claim
from slicecheck.results.outcome import DEATHS, Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.support.text import counted
from sliceoracle.classes import CaseClass


@dataclass(frozen=True)
class Verdict:
    status: int  # the exit status
    word: str  # conforms, partial, compiles, as baselined, does not conform, baseline is stale or incomplete
    reasons: list[str]
    notes: list[str]  # what limits the verdict's worth, without changing it
    claim: str  # what was tested, in words, and how much was not


def objection(result: Result, *, strict_skips: bool) -> str:
    """Why this result fails the run, or nothing."""
    if result.baseline == Standing.FIXED:
        return "now passes, but the baseline lists it: run with --update-baseline"
    if result.baseline == Standing.CHANGED:
        return f"is now {result.outcome}, which the baseline does not allow for it"
    if result.baseline == Standing.UNLISTED and (result.failed or (result.outcome == Outcome.SKIPPED and strict_skips)):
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
    return Verdict(*_decide(run), list(_notes(run)), claim(run.selection))


def _decide(run: Run) -> tuple[int, str, list[str]]:
    bad = [result for result, _ in objections(run)]
    faults, not_run = list(_faults(run, bad)), list(_not_run(run))
    stale = []
    if fixed := sum(result.baseline == Standing.FIXED for result in bad):
        stale = [f"{counted(fixed, 'case')} in the baseline now passed: prune it with --update-baseline"]
    if faults or stale:
        return 1, "does not conform" if faults else "baseline is stale", faults + stale + not_run
    if not_run:
        return 3, "incomplete", not_run
    limits = list(_limits(run))
    if not limits:
        return 0, "conforms", [f"no failure in {counted(len(run.results), 'case')}"]
    return 0, limits[0][0], [reason for _, reason in limits]


def lack_of_evidence(counts: Counter[tuple[CaseClass, Outcome]]) -> str:
    """Why results that hold no failure still do not show that anything works, or nothing."""
    valid = {outcome for klass, outcome in counts if klass == CaseClass.VALID}
    if valid and not valid & {Outcome.PASS, Outcome.COMPILED, Outcome.NOT_RUN}:
        return "no valid case passed"
    if counts and {outcome for _, outcome in counts} <= {Outcome.SKIPPED, Outcome.INCONCLUSIVE}:
        return "the run shows nothing: every case was skipped or inconclusive"
    return ""


def _faults(run: Run, bad: list[Result]) -> Iterator[str]:
    unlisted = [result for result in bad if result.baseline == Standing.UNLISTED]
    new = " that the baseline does not list" if run.baseline else ""
    for klass in CaseClass:
        if count := sum(r.failed and r.klass == klass and not r.after for r in unlisted):
            yield f"{counted(count, f'{klass} case')} failed{new}"
    if count := sum(bool(result.after) for result in unlisted):
        yield f"{counted(count, 'case')} failed only after other calls, so the implementation keeps state or races"
    if count := sum(result.outcome == Outcome.SKIPPED for result in unlisted):
        claim = new or f", although the profile `{run.selection.profile}` claims them (see --allow-skips)"
        yield f"{counted(count, 'case')} skipped{claim}"
    changes = Counter((run.entry_of(r).outcome, r.outcome) for r in bad if r.baseline == Standing.CHANGED)
    yield from (f"{counted(count, 'case')} turned from {old} to {now}" for (old, now), count in changes.items())
    if not _is_part(run) and (lack := _lack(run)):
        yield lack


def _is_part(run: Run) -> bool:
    """Then the rest of the run may hold the evidence that this part lacks."""
    return bool(run.missing_shards) or (run.selection.shard is not None and run.selection.shard[1] > 1)


def _lack(run: Run) -> str:
    """What a baseline knows is evidence too."""
    gating = (result for result in run.results if result.baseline != Standing.NEW)
    return lack_of_evidence(
        Counter((r.klass, Outcome.PASS if r.baseline == Standing.KNOWN else r.outcome) for r in gating)
    )


def _not_run(run: Run) -> Iterator[str]:
    if unrun := Counter(result.message for result in run.results if result.outcome == Outcome.NOT_RUN):
        yield f"{counted(unrun.total(), 'case')} not run: {unrun.most_common(1)[0][0]}"
    yield from (f"shard {shard} is missing" for shard in run.missing_shards)


def _limits(run: Run) -> Iterator[tuple[str, str]]:
    """What keeps a run that passes from "conforms": the word for it and the reason, the gravest first."""
    counts = Counter(result.outcome for result in run.results)
    failed = Counter(result.baseline for result in run.results if result.failed)
    if count := failed[Standing.KNOWN]:
        yield "as baselined", f"{counted(count, 'case')} failed as the baseline says"
    if count := failed[Standing.NEW]:
        yield "as baselined", f"{counted(count, 'new case')} failed, and will gate after --update-baseline"
    if count := counts[Outcome.COMPILED]:
        yield "compiles", f"{counted(count, 'case')} compiled, and nothing ran them"
    if count := counts[Outcome.SKIPPED]:
        yield "partial", f"{counted(count, 'case')} skipped, and a skip is not a pass"
    if count := counts[Outcome.INCONCLUSIVE]:
        yield "partial", f"{counted(count, 'case')} inconclusive, since a control did not pass"
    if (count := len(run.adapter.builds)) > 1:
        yield "partial", f"the shards ran {count} different builds of the library, so none ran every case"
    if count := run.selection.unconfirmed:
        yield "partial", f"{counted(count, 'case')} had not been seen to fail alone, so only a whole run shows the fix"
    if count := run.selection.maybe_old:
        yield "partial", f"by their times, the files of {counted(count, 'case')} may be from an earlier run"
    if count := run.selection.untested_operators:
        yield "partial", f"{counted(count, 'operator')} of the model untested, since `extract` left them out"


def _notes(run: Run) -> Iterator[str]:
    if _is_part(run) and (lack := _lack(run)):
        yield f"In this part of the run, {lack}. The merged run fails if that is true of all its shards."
    if run.selection.failed:
        yield "Only earlier failures were run. A change can break other cases, so run them all before you trust it."
    if count := sum(not result.shapes_checked for result in run.results):
        yield f"Shapes went unchecked in {counted(count, 'case')}: the runtime does not report its own."
    if unstable := [result for result in run.results if result.unstable]:
        yield (
            f"In {counted(len(unstable), 'case')} the result on a fresh worker, which is listed, differed from the "
            "first. An earlier failure may have damaged memory, or the machine was busy. "
            f"One: {unstable[0].id} ({unstable[0].unstable})."
        )
    if run.baseline:
        yield from _baseline_notes(run, run.baseline.edition)


def _baseline_notes(run: Run, edition: int) -> Iterator[str]:
    known = [result for result in run.results if result.baseline == Standing.KNOWN]
    lesser = (Outcome.WRONG, Outcome.ACCEPTED)
    if worse := [r for r in known if r.outcome in DEATHS and run.entry_of(r).outcome in lesser]:
        yield (
            f"{counted(len(worse), 'case')} that the baseline lists as {run.entry_of(worse[0]).outcome} turned into a "
            f"{worse[0].outcome}, such as {worse[0].id}. `exact: true` in the entry forbids that."
        )
    if stateful := [result for result in known if result.after]:
        line = run.entry_of(stateful[0]).line
        yield (
            f"{counted(len(stateful), 'case')} failed only after other calls, such as {stateful[0].id}. "
            f"The baseline's entry at line {line} excuses that."
        )
    if new := [result for result in run.results if result.baseline == Standing.NEW]:
        yield (
            f"{counted(len(new), 'case')} new since the baseline's edition {edition} ran, and "
            f"{sum(result.failed for result in new):,} failed. They gate only after --update-baseline."
        )
