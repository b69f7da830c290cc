"""The HTML report: one offline file. The page builds itself from compressed JSON, as text nodes only."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import zlib
from collections.abc import Sequence
from importlib import resources
from string import Template
from typing import Any

from msgspec import to_builtins

from slicecheck import __version__
from slicecheck.diagnosis.causes import evidence
from slicecheck.reporting import terminal
from slicecheck.reporting.summary import Summary
from slicecheck.results.result import Result

_BYTES = 4_500_000  # for the data of the whole page


def render(summaries: Sequence[Summary]) -> str:
    cases: dict[str, Result] = {}
    for summary in summaries:
        cases |= {result.id: result for result in summary.run.results if result.id not in cases}
    numbers = {id: number for number, id in enumerate(cases)}
    rows = [[r.id, r.klass, r.op, r.dtype, r.shape, r.notation[:200]] for r in cases.values()]
    index = _pack({"cases": rows, "runs": [_run(summary, numbers) for summary in summaries]})
    assets = resources.files(__package__) / "page"
    style, script = ((assets / name).read_text("utf-8") for name in ("report.css", "report.js"))
    names = ", ".join(summary.run.adapter.name for summary in summaries)
    return Template((assets / "report.html").read_text("utf-8")).substitute(
        title=html.escape(f"{names}: {summaries[0].verdict.word}" if len(summaries) == 1 else names),
        text=html.escape("\n\n".join(map(terminal.render, summaries))),
        version=__version__,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        index=index,
        details=_details(summaries, list(cases.values()), numbers, _BYTES - len(index)),
    )


def _run(summary: Summary, numbers: dict[str, int]) -> dict[str, Any]:
    run = summary.run
    cause_of = {result.id: number for number, cause in enumerate(summary.causes) for result in cause.members}
    results: list[Any] = [None] * len(numbers)
    for result in run.results:
        results[numbers[result.id]] = [result.outcome, cause_of.get(result.id, -1), result.baseline, result.side]
    causes = [
        {
            **cause.to_json(),
            "count": cause.count,
            "known": summary.is_known(cause),
            "fault": cause.fault,
            "call": cause.members[0].call,
            "evidence": evidence(cause.members[0])[:300],
        }
        for cause in summary.causes
    ]
    return {
        "name": run.adapter.name,
        "version": run.adapter.version,
        "options": {key: str(value) for key, value in run.adapter.options.items()},
        "oracle": run.oracle,
        "selection": summary.selection,
        "baseline": to_builtins(run.baseline) or {},
        "verdict": vars(summary.verdict),
        "tallies": summary.tallies,
        "rerun": summary.run.command("run"),
        "shrink": None if run.imported else summary.run.command("shrink"),
        "causes": causes,
        "results": results,
    }


def _details(summaries: Sequence[Summary], cases: list[Result], numbers: dict[str, int], room: int) -> str:
    """What a case's own view shows. If not all fit, the smallest failures of each cause keep theirs."""
    ranked: list[tuple[int, int, Result]] = []
    for number, summary in enumerate(summaries):
        ranked += [(rank, number, result) for cause in summary.causes for rank, result in enumerate(cause.members)]
        others = (r for r in summary.run.results if not r.failed and (r.message or r.log or r.unstable or r.baseline))
        ranked += [(rank // 4, number, result) for rank, result in enumerate(others)]
    ranked.sort(key=lambda item: item[0])
    params = [[result.params, result.features] for result in cases]
    count = len(ranked)
    while True:
        kept = {
            f"{number}:{numbers[result.id]}": _detail(result)
            for _, number, result in sorted(ranked[:count], key=_place)
        }
        packed = _pack({"params": params, "results": kept})
        if len(packed) <= room or not (count or params):
            return packed
        params = params if count else []
        count = int(count * min(0.8, 0.85 * max(room, 0) / len(packed)))


def _place(item: tuple[int, int, Result]) -> tuple[str, int]:
    return item[2].id, item[1]  # neighbours are alike, and compress well


def _detail(result: Result) -> dict[str, Any]:
    own = {"message": result.message, "log": result.log, "why": result.why, "unstable": result.unstable}
    flags = {"confirmed": result.confirmed, "unchecked": not result.shapes_checked}
    return {**to_builtins(result.detail), **{k: v for k, v in (own | flags).items() if v}, "entry": result.entry}


def _pack(data: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 4)).decode()
