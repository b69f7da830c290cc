"""The summary for a CI job's page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from slicecheck.diagnosis.causes import Cause
from slicecheck.reporting.summary import Summary
from slicecheck.results.outcome import Outcome
from slicecheck.support.text import counted, plain

_ROWS = 20


def text(words: str) -> str:
    """Words that no renderer takes for markup, a link or a mention."""
    return re.sub(r"[\\`*_{}\[\]<>|&#!~$@]|(?<=\w):(?=\S)|(?<=www)\.", lambda m: f"&#{ord(m[0])};", plain(words))


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def render(summaries: Sequence[Summary]) -> str:
    return "\n\n".join(part for summary in summaries for part in _parts(summary)) + "\n"


def _parts(summary: Summary) -> Iterator[str]:
    verdict = summary.verdict
    yield f"## slicecheck: {text(str(summary.run.adapter))}: {verdict.word}"
    yield "\n".join(f"- {text(line)}" for line in (*verdict.reasons, *verdict.notes))
    if verdict.claim:
        yield f"Claim: {text(verdict.claim)}"
    yield f"Oracle: {text(summary.run.oracle)}. Selection: {text(summary.selection)}."
    outcomes = [outcome for outcome in Outcome if any(outcome in row for row in summary.tallies.values())]
    counts = [[klass, *(f"{row.get(o, 0):,}" for o in outcomes)] for klass, row in summary.tallies.items()]
    yield table(["class", *map(text, outcomes)], counts)
    bugs = [(number, cause) for number, cause in enumerate(summary.causes, 1) if not cause.not_implemented]
    if bugs:
        rows = [_row(number, cause, summary.is_known(cause)) for number, cause in bugs[:_ROWS]]
        yield table(["cause", "cases", "example", "what happens"], rows)
    if len(bugs) > _ROWS:
        yield f"The HTML report has {counted(len(bugs) - _ROWS, 'more cause')}."
    if summary.gaps:
        yield "Not implemented:"
        yield "\n".join(f"- {text(line)}" for line in summary.not_implemented)
    if others := [(result, why) for result, why in summary.objections if not result.failed]:
        yield "\n".join(f"- {text(result.id)}: {text(why)}" for result, why in others[:_ROWS])


def _row(number: int, cause: Cause, known: bool) -> list[str]:
    (_, example), *rest = cause.report()
    title = f"{number}. {cause.title} (known)" if known else f"{number}. {cause.title}"
    happens = ". ".join(line if label == "Result" else f"{label}: {line}" for label, line in rest)
    return [text(title), cause.count, text(example), text(happens)]
