"""The summary for a terminal."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from slicecheck.diagnosis.causes import evidence
from slicecheck.reporting.summary import Summary
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.support.text import plain
from sliceoracle.classes import CaseClass

_CAUSES, _CASES = 15, 10


def render(summary: Summary) -> str:
    lines = [f"{summary.run.adapter} against {summary.run.oracle}, on {summary.selection}"]
    for klass, row in summary.tallies.items():
        lines.append(f"  {klass:<9}{sum(row.values()):>7,}: " + ", ".join(f"{n:,} {o}" for o, n in row.items()))
    lines += [*_causes(summary), *_surprises(summary), ""]
    lines += [f"Note: {note}" for note in summary.verdict.notes]
    lines.append(f"Verdict: {summary.verdict.word.upper()}: {'; '.join(summary.verdict.reasons)}")
    return "\n".join(map(plain, lines))


def compare(summaries: Sequence[Summary]) -> str:
    width = max(len(summary.run.adapter.name) for summary in summaries)
    lines = []
    for summary in summaries:
        shares = (
            f"{k} {row.get(Outcome.PASS, 0):,} of {sum(row.values()):,}"
            for k, row in summary.tallies.items()
            if k != "disputed"
        )
        lines.append(f"{summary.run.adapter.name:<{width}}  {summary.verdict.word:<17} passes {', '.join(shares)}")
    return "\n".join(map(plain, lines))


def _causes(summary: Summary) -> Iterator[str]:
    causes = [cause for cause in summary.causes if not summary.is_known(cause)]
    if not causes:
        return
    yield from ("", "Causes of new failures:" if summary.run.baseline else "Causes:")
    largest = sorted(causes, key=lambda cause: (cause.klass != CaseClass.VALID, -len(cause.members)))[:_CAUSES]
    for number, cause in enumerate((cause for cause in causes if any(cause is other for other in largest)), 1):
        example = cause.members[0]
        yield f"{number:>3}. {cause.title}, {cause.count}"
        yield f"       {example.id}: {example.call}"
        yield f"       {evidence(example)[:300]}"
        if cause.fault:
            yield f"       Matches the fault `{cause.fault[0]}`: {cause.fault[1]}"
    if len(causes) > _CAUSES:
        rest = sum(len(cause.members) for cause in causes) - sum(len(cause.members) for cause in largest)
        yield f"     The report has {len(causes) - _CAUSES} more, for {rest:,} of the cases."
    if not summary.run.imported:
        yield f"     To make one minimal: {summary.run.command('shrink')} {shlex.quote(causes[0].members[0].id)}"


def _surprises(summary: Summary) -> Iterator[str]:
    """What fails the run without being a failure."""
    skips = Counter(result.message for result, _ in summary.objections if result.outcome == Outcome.SKIPPED)
    if skips:
        yield from ("", "New skips:" if summary.run.baseline else "Skips:")
        example = {result.message: result.id for result, _ in summary.objections if result.outcome == Outcome.SKIPPED}
        yield from (f"  {count:,} such as {example[text]}: {text}" for text, count in skips.most_common(_CASES))
    fixed: dict[int | None, list[Result]] = {}
    for result, _ in summary.objections:
        if result.baseline == Standing.FIXED:
            fixed.setdefault(result.entry, []).append(result)
    if fixed and (baseline := summary.run.baseline):
        yield from ("", "Now passing, but still in the baseline:")
        for results in list(fixed.values())[:_CASES]:
            entry = summary.run.entry_of(results[0])
            yield f"  {baseline.file}:{entry.line}: {len(results):,} such as {results[0].id} ({entry.reason})"
