"""A whole run from the command line: from a selection and an adapter to results, also if it is interrupted."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from slicecheck.corpus.selection import Selection
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.running.runner import Expectations, Runner, Setup
from slicecheck.support.progress import progress
from slicecheck.support.signals import ignore_stops


def run_selection(selection: Selection, setup: Setup, baseline: Expectations | None = None) -> Run:
    results: dict[str, Result] = {}
    with ThreadPoolExecutor(1) as reader:  # the files are read while the first worker starts
        candidates = reader.submit(selection.candidates)
        runner = Runner(setup, baseline)
    with runner:
        corpus = selection.narrow(candidates.result(), runner.takes_models)
        try:
            for result in progress(runner.run(corpus.entries), len(corpus.entries), setup.adapter):
                results[result.id] = result
        except KeyboardInterrupt:
            ignore_stops()
    ordered = [results.get(entry.case.id) or runner.result(entry) for entry in corpus.entries]
    return Run(runner.adapter, corpus.oracle, corpus.selection, ordered, setup.disputed, corpus.digest)
