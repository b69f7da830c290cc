"""The summary for a terminal."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from slicecheck.diagnosis.gaps import gap_lines
from slicecheck.reporting.summary import Summary
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.support.text import counted, plain

_CAUSES, _CASES = 15, 10


def render(summary: Summary) -> str:
    lines = [f"{summary.run.adapter} against {summary.run.oracle}, on {summary.selection}"]
    for klass, row in summary.tallies.items():
        lines.append(f"  {klass:<9}{sum(row.values()):>7,}: " + ", ".join(f"{n:,} {o}" for o, n in row.items()))
    lines += [*_causes(summary), *_gaps(summary), *_surprises(summary), ""]
    lines += [f"Note: {note}" for note in summary.verdict.notes]
    if summary.verdict.claim:
        lines.append(f"Claim: {summary.verdict.claim}")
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
    bugs = [cause for cause in summary.causes if not summary.is_known(cause) and not cause.not_implemented]
    if not bugs:
        return
    yield from ("", "Causes of new failures:" if summary.run.baseline else "Causes:")
    for number, cause in enumerate(bugs[:_CAUSES], 1):  # they are the first of the summary's
        yield f"{number:>3}. {cause.title}, {cause.count}"
        yield from (f"       {label + ':':<9}{line}" for label, line in cause.report())
    if rest := bugs[_CAUSES:]:
        yield f"     The report has {len(rest)} more, for {counted(sum(len(c.members) for c in rest), 'case')}."
    if not summary.run.imported:
        yield f"     For a bug report: {summary.run.command('shrink')} {shlex.quote(bugs[0].members[0].id)}"


def _gaps(summary: Summary) -> Iterator[str]:
    """Those that a baseline knows are no news."""
    gaps = [gap for gap in summary.gaps if any(result.baseline != Standing.KNOWN for result in gap.members)]
    if not gaps:
        return
    numbers = [n for n, cause in enumerate(summary.causes, 1) if cause.not_implemented and not summary.is_known(cause)]
    which = f" (cause {numbers[0]})" if numbers else ""
    if len(numbers) > 1:
        which = f" (causes {numbers[0]} to {numbers[-1]})"
    yield from ("", f"Not implemented{which}:")
    yield from (f"  {line}" for line in gap_lines(gaps))
    yield "  To claim only the rest, add --write-profile FILE, and then run with --profile FILE."


def _surprises(summary: Summary) -> Iterator[str]:
    """What fails the run without being a failure."""
    skipped = [result for result, _ in summary.objections if result.outcome == Outcome.SKIPPED]
    if skipped:
        yield from ("", "New skips:" if summary.run.baseline else "Skips:")
        example = {result.message: result.id for result in skipped}
        counts = Counter(result.message for result in skipped).most_common(_CASES)
        yield from (f"  {count:,} such as {example[text]}: {text}" for text, count in counts)
    fixed: dict[int | None, list[Result]] = {}
    for result, _ in summary.objections:
        if result.baseline == Standing.FIXED:
            fixed.setdefault(result.entry, []).append(result)
    if fixed and (baseline := summary.run.baseline):
        yield from ("", "Now passing, but still in the baseline:")
        for results in list(fixed.values())[:_CASES]:
            entry = summary.run.entry_of(results[0])
            yield f"  {baseline.file}:{entry.line}: {len(results):,} such as {results[0].id} ({entry.reason})"
