"""JUnit XML, with one test per case. It is red exactly where the verdict is."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from slicecheck.diagnosis.causes import evidence
from slicecheck.reporting.summary import Summary
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import Run

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BYTES = 10_000_000  # GitLab takes 30 MB
_LONGEST = 4000  # characters of one message or log, and fewer if the file would be too large


def render(summary: Summary) -> str:
    longest = _LONGEST
    while len((xml := _render(summary, longest)).encode()) > _BYTES and longest:
        longest //= 5
    return xml


def _render(summary: Summary, longest: int) -> str:
    def cut(text: str) -> str:
        return text if len(text) <= longest else f"{text[:longest]}... (results.json has the rest)"

    run, objections = summary.run, {result.id: why for result, why in summary.objections}
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=f"slicecheck {run.adapter}")
    SubElement(SubElement(suite, "properties"), "property", name="claim", value=summary.verdict.claim)
    for result in run.results:
        folder = result.id.rpartition("/")[0]
        case = SubElement(suite, "testcase", classname=folder, name=result.id, time=f"{result.seconds:.4f}")
        if why := objections.get(result.id):
            message = why if result.baseline == Standing.FIXED else f"{why}: {cut(evidence(result))}"
            SubElement(case, "failure", type=result.outcome, message=message).text = cut(f"{result.call}\n{result.log}")
        elif result.outcome == Outcome.NOT_RUN:
            SubElement(case, "error", type="not_run", message=cut(result.message))
        elif excuse := _why_not_a_pass(run, result):
            SubElement(case, "skipped", message=cut(excuse))
    if run.missing_shards or (summary.verdict.status == 1 and not objections):  # no single case says it
        case = SubElement(suite, "testcase", classname="slicecheck", name="verdict")
        SubElement(case, "failure", message="; ".join(summary.verdict.reasons))
    suite.set("tests", str(len(suite.findall("testcase"))))
    suite.set("time", f"{sum(result.seconds for result in run.results):.4f}")
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    xml = _ILLEGAL.sub(lambda found: ascii(found[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'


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
