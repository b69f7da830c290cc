"""Picks from an earlier run what `--failed` repeats."""

from __future__ import annotations

import sys
from pathlib import Path

from slicecheck.corpus.selection import Rerun
from slicecheck.reporting.summary import summarize
from slicecheck.results.run import Run
from slicecheck.results.verdict import objections
from slicecheck.support.errors import InputError
from slicecheck.support.text import counted


def rerun_of(results: str, cause: int | None) -> tuple[Rerun, Run]:
    """What failed, known or not, and whatever else failed the run; or the cases of one cause."""
    run = Run.load(Path(results))
    if cause is None:
        chosen = [result for result in run.results if result.failed] + [result for result, _ in objections(run)]
        if not chosen:
            raise InputError(f"--failed: nothing failed in {results}")
    else:
        causes = summarize(run).causes
        if cause > len(causes):
            raise InputError(f"--cause: {results} has {counted(len(causes), 'cause')}, so there is no cause {cause}")
        chosen = list(causes[cause - 1].members)
    if stateful := {result.id for result in chosen if result.after}:  # alone they would pass, and look mended
        said = f"{counted(len(stateful), 'case')} failed only after other calls, so the whole run is repeated"
        print(f"slicecheck: {said}", file=sys.stderr)
        chosen = run.results
    ids = frozenset(result.id for result in chosen)
    unconfirmed = frozenset(result.id for result in chosen if result.may_need_others)
    return Rerun(results, cause, ids, run.disputed == "interpreter", unconfirmed, len(run.results)), run
