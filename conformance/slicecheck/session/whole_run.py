"""A whole run from the command line: from a selection and an adapter to results, also if it is interrupted."""

from __future__ import annotations

import signal
from collections.abc import Callable

from slicecheck.corpus.selection import Selection
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.progress import progress


def run_selection(selection: Selection, setup: Setup, mark: Callable[[Result], Result] | None = None) -> Run:
    corpus = selection.load()
    results: dict[str, Result] = {}
    with Runner(setup, mark) as runner:
        try:
            for result in progress(runner.run(corpus.entries), len(corpus.entries), setup.adapter):
                results[result.id] = result
        except KeyboardInterrupt:
            for number in (signal.SIGINT, signal.SIGTERM):  # a second one must not cost the results
                signal.signal(number, signal.SIG_IGN)
    ordered = [results.get(entry.case.id) or runner.result(entry) for entry in corpus.entries]
    return Run(runner.adapter, corpus.oracle, corpus.selection, ordered, setup.disputed, corpus.digest)
