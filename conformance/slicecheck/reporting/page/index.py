"""What the page needs at once: the cases, and each run's verdict, causes and outcomes."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping, Sequence

from slicecheck.corpus.selection import SelectionRecord
from slicecheck.diagnosis.causes import Cause
from slicecheck.reporting.page.models import shared_models
from slicecheck.reporting.page.packing import column, pack
from slicecheck.reporting.summary import Summary
from slicecheck.results.result import Result
from slicecheck.results.run import Run

_NOTATION = 200  # characters


def pack_index(summaries: Sequence[Summary], cases: Mapping[str, Result]) -> str:
    results = cases.values()
    return pack(
        {
            "ids": list(cases),
            "notations": [result.notation[:_NOTATION] for result in results],
            "params": [result.params for result in results],
            "kinds": column((r.klass, r.op, r.dtype, r.edition, r.why) for r in results),
            "shapes": column(result.shape for result in results),
            "features": column(result.features for result in results),
            "expectations": column(result.expectation for result in results),
            "models": shared_models(results),
            "runs": [_run(summary, cases) for summary in summaries],
        }
    )


def _run(summary: Summary, ids: Iterable[str]) -> dict[str, object]:
    run = summary.run
    cause_of = {result.id: number for number, cause in enumerate(summary.causes, 1) for result in cause.members}
    objected = {result.id for result, _ in summary.objections}
    states = {
        r.id: (r.outcome, cause_of.get(r.id), r.id in objected, r.baseline, r.entry, r.side, r.shapes_checked)
        for r in run.results
    }
    return {
        "name": run.adapter.name,
        "version": run.adapter.version,
        "options": ", ".join(f"{key}={value}" for key, value in run.adapter.options.items()),
        "oracle": run.oracle,
        "disputed": run.disputed,
        "selection": summary.selection,
        "baseline": run.baseline,
        "verdict": summary.verdict,
        "tallies": summary.tallies,
        "commands": _commands(run),
        "causes": [_cause(summary, cause) for cause in summary.causes],
        "notImplemented": summary.not_implemented,
        "results": column(map(states.get, ids)),
    }


def _commands(run: Run) -> dict[str, str]:
    """Each but `whole` lacks only a case."""
    commands = {"show": shlex.join(["slicecheck", "show", *SelectionRecord(run.selection.cases).flags()])}
    if run.imported:
        return commands | {"export": run.command("run")}
    whole = shlex.join([*run.adapter.command("run", run.disputed), *run.selection.flags()])
    return commands | {"whole": whole} | {name: run.command(name) for name in ("run", "debug", "shrink")}


def _cause(summary: Summary, cause: Cause) -> dict[str, object]:
    return {
        "title": cause.title,
        "outcome": cause.outcome,
        "count": cause.count,
        "failing": len(cause.members),
        "fitting": cause.fitting,
        "example": cause.members[0].id,
        "report": cause.report(),
        "known": summary.is_known(cause),
        "notImplemented": cause.not_implemented,
    }
