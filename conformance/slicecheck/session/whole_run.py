"""A whole run: from a selection and an adapter to results and their causes, also if it is interrupted."""

from __future__ import annotations

import math
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from msgspec.structs import replace

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.experiments import investigate, worth_experiments
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.running.runner import Expectations, Runner, Setup
from slicecheck.support.errors import InputError
from slicecheck.support.progress import progress
from slicecheck.support.signals import ignore_stops

# Experiments may take this share of the time that the cases took, or this many seconds if that is more.
SHARE, LEAST_SECONDS = 0.25, 4.0
_OWN_SECONDS = 0.005  # about our own work for one experiment. Scouts share one interpreter, so more would only slow it


def run_selection(selection: Selection, setup: Setup, baseline: Expectations | None = None) -> Run:
    results: dict[str, Result] = {}
    with ThreadPoolExecutor(1) as reader:  # the files are read while the first worker starts
        candidates = reader.submit(selection.candidates)
        runner = Runner(setup, baseline)
        if not candidates.done():
            runner.warm_up()
    with runner:
        corpus = selection.narrow(candidates.result(), runner.takes_models)
        started = time.monotonic()
        try:
            for result in progress(runner.run(corpus.entries), len(corpus.entries), setup.adapter):
                results[result.id] = result
        except KeyboardInterrupt:
            ignore_stops()
            runner.close()
        ordered = [results.get(entry.case.id) or runner.result(entry) for entry in corpus.entries]
        run = Run(runner.adapter, corpus.oracle, corpus.selection, ordered, setup.disputed, corpus.digest)
        if len(results) == len(ordered) and _wants_experiments(run, setup):
            return _experiment(run, corpus.entries, runner, time.monotonic() - started)
    return run


def with_findings(run: Run, entries: Sequence[CorpusEntry], setup: Setup, seconds: float) -> Run:
    """For a front whose workers are gone. `seconds` is how long the cases took."""
    if not _wants_experiments(run, setup):
        return run
    try:
        runner = Runner(setup)
    except InputError:  # the results stand, although the adapter does not load a second time
        return run
    with runner:
        return _experiment(run, entries, runner, seconds)


def _wants_experiments(run: Run, setup: Setup) -> bool:
    return setup.experiments and run.complete and any(map(worth_experiments, run.results))


def _experiment(run: Run, entries: Sequence[CorpusEntry], runner: Runner, seconds: float) -> Run:
    """Closing the runner ends even a call that hangs. What was found until then is kept."""
    cases = {entry.case.id: entry.case for entry in entries}
    # A hang must leave time for other experiments. The slowest case includes what a new worker does only once.
    if finished := [result.seconds for result in run.results if result.outcome != Outcome.TIMEOUT]:
        runner.hurry(max(1, math.ceil(2 * max(finished))))
    usual = statistics.median(r.seconds for r in run.results if r.outcome != Outcome.SKIPPED)
    scouts = min(runner.workers - 1, int(usual / _OWN_SECONDS))
    with ThreadPoolExecutor(1) as thread:
        findings = thread.submit(investigate, run.results, cases, runner.result, scouts=scouts)
        try:
            wait([findings], max(LEAST_SECONDS, SHARE * seconds))
        except KeyboardInterrupt:
            ignore_stops()
        runner.close()
    if error := findings.exception():  # a fault of ours, which must not cost the results
        print(f"warning: the experiments failed, so causes are guessed: {error!r}", file=sys.stderr)
        return run
    return replace(run, findings=tuple(findings.result()))
