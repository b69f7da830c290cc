"""JUnit XML, with one test per case. It is red exactly where the verdict is."""

from __future__ import annotations

import re
from collections import Counter

from slicecheck.diagnosis.manners import evidence
from slicecheck.reporting.summary import Summary
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import Run

_SPECIAL = re.compile('[&<>"\x00-\x1f\ud800-\udfff\ufffe\uffff]')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_BYTES = 10_000_000  # GitLab takes 30 MB
_LONGEST = 4000  # characters of one message or log, and fewer if the file would be too large


def render(summary: Summary) -> str:
    longest = _LONGEST
    while len((xml := _render(summary, longest)).encode()) > _BYTES and longest:
        longest //= 5
    return xml


def _render(summary: Summary, longest: int) -> str:
    """As text, since a tree of elements takes longer to write than the cases take to run."""

    def cut(text: str) -> str:
        return _escaped(text if len(text) <= longest else f"{text[:longest]}... (results.json has the rest)")

    run, objections = summary.run, {result.id: why for result, why in summary.objections}
    cases, counts = [], Counter[str]()
    for result in run.results:
        tag = content = ""
        if why := objections.get(result.id):
            message = why if result.baseline == Standing.FIXED else f"{why}: {evidence(result)}"
            text = cut(f"{result.call}\n{result.log}")
            tag, content = "failure", f'<failure type="{result.outcome}" message="{cut(message)}">{text}</failure>'
        elif result.outcome == Outcome.NOT_RUN:
            tag, content = "error", f'<error type="not_run" message="{cut(result.message)}"/>'
        elif excuse := _why_not_a_pass(run, result):
            tag, content = "skipped", f'<skipped message="{cut(excuse)}"/>'
        counts[tag] += 1
        cases.append(_case(result.id.rpartition("/")[0], result.id, result.seconds, content))
    if run.missing_shards or (summary.verdict.status == 1 and not objections):  # no single case says it
        counts["failure"] += 1
        reasons = _escaped("; ".join(summary.verdict.reasons))
        cases.append(_case("slicecheck", "verdict", 0, f'<failure message="{reasons}"/>'))
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<testsuites><testsuite name="slicecheck {_escaped(str(run.adapter))}" tests="{len(cases)}" '
        f'time="{sum(result.seconds for result in run.results):.4f}" '
        f'failures="{counts["failure"]}" errors="{counts["error"]}" skipped="{counts["skipped"]}">'
        f'<properties><property name="claim" value="{_escaped(summary.verdict.claim)}"/></properties>'
        f"{''.join(cases)}</testsuite></testsuites>\n"
    )


def _case(group: str, name: str, seconds: float, content: str) -> str:
    return f'<testcase classname="{_escaped(group)}" name="{_escaped(name)}" time="{seconds:.4f}">{content}</testcase>'


def _escaped(text: str) -> str:
    """For an attribute or for content. What XML cannot hold is written as Python writes it."""
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0]) or ascii(found[0])[1:-1], text)


def _why_not_a_pass(run: Run, result: Result) -> str:
    if result.baseline == Standing.KNOWN:
        return f"known {result.outcome}: {run.entry_of(result).reason}"
    if result.failed:
        return f"{result.outcome}, in a case that is newer than the baseline: {evidence(result)}"
    if result.outcome == Outcome.SKIPPED:
        return result.message or "skipped"
    if result.outcome in (Outcome.INCONCLUSIVE, Outcome.COMPILED):
        return f"{result.outcome}: {result.message}"
    return ""
