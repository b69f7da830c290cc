"""JUnit XML, with one test per case. It is red exactly where the verdict is."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from slicecheck.diagnosis.causes import evidence
from slicecheck.reporting.summary import Summary
from slicecheck.results.outcome import Outcome, Standing

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(summary: Summary) -> str:
    run, objections = summary.run, {result.id: why for result, why in summary.objections}
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=f"slicecheck {summary.run.adapter}")
    for result in run.results:
        case = SubElement(suite, "testcase", classname=result.id.rpartition("/")[0], name=result.id)
        if why := objections.get(result.id):
            message = f"{why}: {evidence(result)}" if result.baseline != Standing.FIXED else why
            SubElement(case, "failure", type=result.outcome, message=message).text = f"{result.call}\n{result.log}"
        elif result.outcome == Outcome.NOT_RUN:
            SubElement(case, "error", type="not_run", message=result.message)
        elif result.baseline == Standing.KNOWN:
            reason = run.entry_of(result).reason
            SubElement(case, "skipped", message=f"known {result.outcome}: {reason}")
        elif result.outcome == Outcome.SKIPPED:
            SubElement(case, "skipped", message=result.message)
    if run.missing_shards or (summary.verdict.status == 1 and not objections):  # no single case says it
        case = SubElement(suite, "testcase", classname="slicecheck", name="verdict")
        SubElement(case, "failure", message="; ".join(summary.verdict.reasons))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    xml = _ILLEGAL.sub(lambda found: ascii(found[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'
