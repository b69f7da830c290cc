"""reports/README.md. Its sentences are in page.txt, and its tables come from stored results."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template

from slicecheck.diagnosis.causes import evidence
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
_UNSPOKEN = ("index_mode", "index_dtype", "offset", "quantization", "context")  # by NumPy's notation
_GOOD = {Outcome.PASS, Outcome.COMPILED}
_UNTESTED = {Outcome.SKIPPED, Outcome.INCONCLUSIVE, Outcome.ERROR}


def render(stored: dict[str, Stored]) -> str:
    alone = {name: _cases(each, CaseClass.VALID) for name, each in stored.items()}
    order = sorted(stored, key=lambda name: _rank(alone[name]))
    stored, alone = {name: stored[name] for name in order}, {name: alone[name] for name in order}
    findings = [finding.result for each in stored.values() for finding in each.findings]
    missing = [f"`{name}`" for name in RUNTIMES if name not in stored]
    text = Template(Path(__file__).with_name("page.txt").read_text("utf-8")).substitute(
        trust=_trust(stored),
        missing=f"These could not be run where this page was written: {', '.join(missing)}." if missing else "",
        versions=_versions(stored),
        illegal=_illegal(stored),
        contexts=_contexts(stored),
        support="\n\n".join(_support(alone)),
        bug_count=len(findings),
        reachable=sum(_CONVERTER in result.features for result in findings),
        bugs="\n\n".join(_bugs(stored)),
    )
    return re.sub(r"\n{3,}", "\n\n", text)


def _cases(stored: Stored, klass: CaseClass, *, in_context: bool = False) -> list[Result]:
    return [r for r in stored.run.results if r.klass == klass and (_CONTEXT in r.features) == in_context]


def _count(results: Iterable[Result], outcomes: Iterable[Outcome]) -> int:
    tally = Counter(result.outcome for result in results)
    return sum(tally[outcome] for outcome in outcomes)


def _everyday(results: list[Result]) -> list[Result]:
    return [result for result in results if _CONVERTER in result.features and result.dtype in _EVERYDAY]


def _rank(valid: list[Result]) -> tuple[bool, int, int, int]:
    """A runtime that computed nothing cannot have been wrong, so it comes last."""
    right = _count(valid, {Outcome.PASS})
    return not right, _count(_everyday(valid), {Outcome.WRONG}), _count(valid, {Outcome.WRONG}), -right


def _alarm(count: int) -> str:
    return f"**{count:,}**" if count else "0"


def _outcomes(valid: list[Result]) -> list[str]:
    """The cells under `_OUTCOMES`."""
    right, compiled = _count(valid, {Outcome.PASS}), _count(valid, {Outcome.COMPILED})
    return [
        f"{compiled:,} compile" if compiled else f"{right:,}",
        "unknown" if compiled else _alarm(_count(valid, {Outcome.WRONG})),
        "unknown" if compiled else _alarm(_count(_everyday(valid), {Outcome.WRONG})),
        _alarm(_count(valid, DEATHS)),
        f"{_count(valid, {Outcome.REFUSED}):,}",
        f"{_count(valid, _UNTESTED):,}",
    ]


_OUTCOMES = ("right", "silently wrong", "of those, everyday", "crash or hang", "not implemented", "not tested")


def _trust(stored: dict[str, Stored]) -> str:
    rows = []
    for name, each in stored.items():
        profile = each.run.selection.profile
        title = f"`{name}` (profile `{profile}`)" if profile else f"`{name}`"
        bugs = f"[{len(each.findings)}](#{name})" if each.findings else "0"
        rows.append([title, *_outcomes(_cases(each, CaseClass.VALID)), bugs])
    return table(["runtime", *_OUTCOMES, "bugs"], rows)


def _contexts(stored: dict[str, Stored]) -> str:
    valid = {name: _cases(each, CaseClass.VALID, in_context=True) for name, each in stored.items()}
    rows = [[f"`{name}`", *_outcomes(results)] for name, results in valid.items() if results]
    return table(["runtime", *_OUTCOMES], rows) if rows else "These results hold no such case."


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


def _support(valid: dict[str, list[Result]]) -> Iterator[str]:
    for op in OPS:
        of_op = [[result for result in results if result.op == op] for results in valid.values()]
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
    told = f"`{result.notation}` on {result.dtype} {list(result.shape)}"
    if finding.values:
        told += f" holding {', '.join(finding.values)}"
    told += "".join(f", `{key}: {str(value).lower()}`" for key, value in result.params.items() if key in _UNSPOKEN)
    seen = str(result.outcome)
    if result.outcome != Outcome.REFUSED:
        seen += ": " + re.split(r" \(|(?<=SIG[A-Z]{4}): ", evidence(result))[0]
    return [f"`{result.id}`", result.why, told, seen, "yes" if _CONVERTER in result.features else "no"]
