"""reports/README.md. Its sentences are in page.txt, and its tables come from stored results."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from string import Template

from slicecheck.diagnosis.manners import evidence
from slicecheck.reporting.markdown import table
from slicecheck.results.outcome import DEATHS, Outcome
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops import OPS

from .findings import Finding
from .runtimes import RUNTIMES
from .store import Stored

_CONVERTER, _CONTEXT = "converter-writes", "in-context"  # features
_EVERYDAY = ("float32", "int8")
_GOOD = {Outcome.PASS, Outcome.COMPILED}
_UNTESTED = {Outcome.SKIPPED, Outcome.INCONCLUSIVE, Outcome.ERROR}


def render(stored: dict[str, Stored]) -> str:
    stored = dict(sorted(stored.items(), key=lambda item: _rank(_cases(item[1], CaseClass.VALID))))
    findings = [finding.result for each in stored.values() for finding in each.findings]
    missing = [f"`{name}`" for name in RUNTIMES if name not in stored]
    text = Template(Path(__file__).with_name("page.txt").read_text("utf-8")).substitute(
        trust=_trust(stored),
        missing=f"These could not be run where this page was written: {', '.join(missing)}." if missing else "",
        versions=_versions(stored),
        illegal=_illegal(stored),
        contexts=_contexts(stored),
        support="\n\n".join(_support(stored)),
        bug_count=len(findings),
        reachable=sum(_CONVERTER in result.features for result in findings),
        bugs="\n\n".join(_bugs(stored)),
    )
    return re.sub(r"\n{3,}", "\n\n", text)


def _cases(stored: Stored, klass: CaseClass) -> list[Result]:
    return [result for result in stored.run.results if result.klass == klass]


def _count(results: Iterable[Result], outcomes: Container[Outcome]) -> int:
    return sum(result.outcome in outcomes for result in results)


def _wrong(valid: list[Result]) -> tuple[int, int]:
    """The silently wrong answers to everyday calls, and to all."""
    wrong = [result for result in valid if result.outcome == Outcome.WRONG]
    return sum(map(_is_everyday, wrong)), len(wrong)


def _is_everyday(result: Result) -> bool:
    return result.dtype in _EVERYDAY and _CONVERTER in result.features and "huge-stride" not in result.features


def _rank(valid: list[Result]) -> tuple[bool, int, int, int]:
    """A runtime that computed nothing cannot have been wrong, so it comes last."""
    right = _count(valid, {Outcome.PASS})
    return not right, *_wrong(valid), -right


def _alarm(count: int) -> str:
    return f"**{count:,}**" if count else "0"


def _trust(stored: dict[str, Stored]) -> str:
    rows = []
    for name, each in stored.items():
        valid, profile = _cases(each, CaseClass.VALID), each.run.selection.profile
        rows.append(
            [
                f"`{name}` (profile `{profile}`)" if profile else f"`{name}`",
                *_answers(valid),
                _alarm(_count(valid, DEATHS)),
                f"{_count(valid, {Outcome.REFUSED}):,}",
                f"{_count(valid, _UNTESTED):,}",
                f"[{len(each.findings)}](#{name})" if each.findings else "0",
            ]
        )
    answers = ["trust its answers?", "right", "silently wrong", "of those, everyday"]
    return table(["runtime", *answers, "crash or hang", "not implemented", "not tested", "bugs"], rows)


def _answers(valid: list[Result]) -> list[str]:
    right, compiled = _count(valid, {Outcome.PASS}), _count(valid, {Outcome.COMPILED})
    if not right:
        return ["unknown", f"{compiled:,} compile" if compiled else "0", "-", "-"]
    everyday, wrong = _wrong(valid)
    trust = "no" if everyday else "in everyday calls" if wrong else "yes"
    return [trust, f"{right:,}", _alarm(wrong), _alarm(everyday)]


def _contexts(stored: dict[str, Stored]) -> str:
    rows = []
    for name, each in stored.items():
        results = [result for result in _cases(each, CaseClass.VALID) if _CONTEXT in result.features]
        failures = [result for result in results if result.failed]
        only_there = [result for result in failures if result.control and result.control.outcome in _GOOD]
        cells = [
            f"{_count(results, _GOOD):,}",
            _alarm(_count(only_there, {Outcome.WRONG})),
            _alarm(_count(only_there, DEATHS)),
            f"{_count(only_there, {Outcome.REFUSED}):,}",
            f"{len(failures) - len(only_there):,}",
            f"{_count(results, _UNTESTED):,}",
        ]
        if results:
            rows.append([f"`{name}`", *cells])
    only = ["wrong only here", "crash or hang only here", "refused only here"]
    return table(["runtime", "right, or compiles", *only, "fails alone too", "not tested"], rows)


def _illegal(stored: dict[str, Stored]) -> str:
    columns = ({Outcome.PASS}, {Outcome.ACCEPTED, Outcome.WRONG}, DEATHS, _UNTESTED)
    invalid = {name: _cases(each, CaseClass.INVALID) for name, each in stored.items()}
    rows = [[f"`{name}`", *(f"{_count(own, column):,}" for column in columns)] for name, own in invalid.items() if own]
    return table(["runtime", "refused", "accepted", "crash or hang", "not tested"], rows)


def _version(version: str) -> str:
    return re.sub(r" \(/.*", "", version)  # without the path of the module


def _versions(stored: dict[str, Stored]) -> str:
    rows = [[f"`{name}`", _version(s.run.adapter.version), f"{len(s.run.results):,}"] for name, s in stored.items()]
    return table(["runtime", "version", "cases"], rows)


def _support(stored: dict[str, Stored]) -> Iterator[str]:
    valid = {name: _cases(each, CaseClass.VALID) for name, each in stored.items()}
    for op in OPS:
        of_op = [
            [result for result in results if result.op == op and _CONTEXT not in result.features]
            for results in valid.values()
        ]
        rows = [[dtype, *(_share([r for r in own if r.dtype == dtype]) for own in of_op)] for dtype in DTYPES]
        yield table([op.upper(), *valid], [row for row in rows if any(row[1:])])


def _share(results: list[Result]) -> str:
    given = len(results) - _count(results, _UNTESTED)
    if not given:
        return "-" if results else ""
    text = f"{_count(results, _GOOD)}/{given}"
    return f"**{text}**" if _count(results, {Outcome.WRONG, Outcome.CRASH}) else text


def _bugs(stored: dict[str, Stored]) -> Iterator[str]:
    for name, each in stored.items():
        if each.findings:
            yield f"### {name}\n\nVersion {_version(each.findings[0].version)}."
            yield table(["id", "bug", "input", "result", "converter"], list(map(_bug, each.findings)))


def _bug(finding: Finding) -> list[str]:
    result = finding.result
    told = f"`{result.call}`"
    if finding.values:
        told += f" holding {', '.join(finding.values)}"
    seen = str(result.outcome)
    if result.outcome == Outcome.CRASH:
        seen += f": {result.message.partition(': ')[0]}"
    elif result.outcome != Outcome.REFUSED:
        seen += f": {evidence(result).partition(' (')[0]}"
    return [f"`{result.id}`", result.why, told, seen, "yes" if _CONVERTER in result.features else ""]
