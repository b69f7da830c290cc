"""Runs a sweep: the oracle, then the adapter, a batch at a time, until the budget is spent."""

from __future__ import annotations

import math
import shlex
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from slicecheck.contract import DeviceLost
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import SelectionRecord, with_decoys_in_claim
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.results.verdict import lack_of_evidence, objection
from slicecheck.running.oracle import Oracle
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.errors import InputError
from slicecheck.support.files import quoted
from slicecheck.support.progress import progress
from slicecheck.support.text import counted
from slicecheck.tools.sweep.findings import Failures, destination, save
from slicecheck.tools.sweep.plan import SweepPlan
from sliceoracle.classes import CaseClass

# Going from illegal cases back to legal ones restarts the workers, so batches grow: a short sweep starts at once.
_FIRST_BATCH, _LARGEST_BATCH = 500, 8000
_SHOWN = 10


class _OutOfTime(Exception):
    pass


@dataclass
class _Tally:
    findings: Failures = field(default_factory=Failures)
    outcomes: Counter[tuple[CaseClass, Outcome]] = field(default_factory=Counter)  # by class and outcome
    done: Counter[str] = field(default_factory=Counter)  # by part, with the cases that turned out unwanted
    failed: int = 0
    unstable: int = 0
    stateful: int = 0
    stopped: str = ""  # why, if not for the budget


def sweep(plan: SweepPlan, setup: Setup, out: Path | None, forbid_skips: bool = False) -> tuple[str, int]:
    """Returns what to print and the exit status."""
    path, tally = destination(out), _Tally()
    with Runner(setup) as runner, Oracle(jobs=setup.jobs) as oracle:
        small = [] if plan.random_only else plan.exhaustive()
        deadline = time.monotonic() + (plan.seconds or math.inf)
        drawn = islice(plan.random(models=runner.takes_models), plan.count)
        parts = ("exhaustive", small, len(small)), ("random", drawn, plan.count)
        try:
            for part, cases, total in parts:
                for judged in progress(_judged(cases, plan, oracle, runner, deadline), total, part):
                    if judged:
                        _count(tally, *judged, forbid_skips)
                    tally.done[part] += 1
        except _OutOfTime:
            pass
        except KeyboardInterrupt:
            tally.stopped = "interrupted"
        except (DeviceLost, InputError) as error:
            tally.stopped = f"stopped: {error}"
        else:
            if not tally.outcomes:
                raise InputError("the selection matches none of the cases that a sweep generates")
        # Before the workers are closed, which takes long enough for a second Ctrl-C.
        if findings := tally.findings.simplest():
            path = save(findings, path, oracle.engine, f"Found by `slicecheck sweep` with seed {plan.seed}.")

    lines = _totals(tally, plan, len(small))
    for finding in findings[:_SHOWN]:
        case, message = finding.entry.case, " ".join(finding.message.split())[:100]
        call = f"{case.op} {case.dtype} {list(case.shape)} {case.notation[:200]}"
        lines.append(f"  {finding.outcome}: {call}{': ' if message else ''}{message}")
    if findings:
        lines.append(f"{tally.failed:,} failed, {len(findings)} saved.")
        if tally.stateful:
            lines[-1] += " What needs earlier calls passes alone: to see that again, repeat this sweep."
        if tally.stateful < tally.failed:
            decoys = any(finding.entry.case.decoy_keeps for finding in findings)
            rerun = shlex.join([*runner.adapter.command("run", setup.disputed), *_claim(plan, decoys, forbid_skips)])
            lines[-1] += f" To reproduce{' the rest' if tally.stateful else ''}:\n  {rerun} --cases {quoted(path)}"
        return "\n".join(lines), 1
    if not tally.stopped and (lack := lack_of_evidence(tally.outcomes)):
        return "\n".join([*lines, lack]), 1
    return "\n".join([*lines, _nothing_found(tally)]), 3 if tally.stopped or not tally.outcomes else 0


def _claim(plan: SweepPlan, decoys: bool, forbid_skips: bool) -> list[str]:
    """The flags with which `run` chooses the same `decoys`, and fails a skip, which it does under any profile."""
    profile = (plan.profile_name if decoys else None) or ("full" if forbid_skips else None)
    rule = plan.filter if decoys else Filter()
    return SelectionRecord(("builtin",), having=rule.having, without=rule.without, profile=profile).flags()


def _judged(
    cases: Iterable[Case], plan: SweepPlan, oracle: Oracle, runner: Runner, deadline: float
) -> Iterator[tuple[CorpusEntry, Result] | None]:
    """One item per case: None if its class was not asked for, or if the oracle has no answer."""

    def in_time() -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    numbered = (replace(case, id=str(number)) for number, case in enumerate(cases))
    size = _FIRST_BATCH
    while batch := list(islice(numbered, size)):
        started, entries = time.monotonic(), []
        for case, (golden, no_answer) in zip(batch, oracle.ask(batch), strict=True):
            in_time()
            if not no_answer and plan.accepts(case, golden.klass):
                entries.append(CorpusEntry(case, golden))
            else:
                yield None
        for entry in runner.start(with_decoys_in_claim(entries, plan.filter, plan.profile)):
            in_time()
            if (result := runner.result(entry)).outcome == Outcome.NOT_RUN:
                raise DeviceLost(result.message)
            yield entry, result
        # The oracle's work on a batch is lost if time runs out before the adapter has had its turn.
        now = time.monotonic()
        fits = len(batch) * (deadline - now) / max(now - started, 1e-3)
        size = int(max(_FIRST_BATCH, min(2 * size, _LARGEST_BATCH, fits)))


def _count(tally: _Tally, entry: CorpusEntry, result: Result, forbid_skips: bool) -> None:
    if objection(result, strict_skips=forbid_skips):
        tally.findings.add(entry, result)
        tally.failed += 1
    tally.stateful += bool(result.after)
    tally.unstable += bool(result.unstable)
    tally.outcomes[result.klass, result.outcome] += 1


def _nothing_found(tally: _Tally) -> str:
    unjudged = (Outcome.SKIPPED, Outcome.INCONCLUSIVE, Outcome.COMPILED)
    if count := sum(n for (_, outcome), n in tally.outcomes.items() if outcome in unjudged):
        return f"nothing found, but {counted(count, 'case')} gave no answer to judge, which is not a pass"
    return "nothing found"


def _totals(tally: _Tally, plan: SweepPlan, small: int) -> list[str]:
    done = tally.done["exhaustive"]
    cases = counted(small, "case")
    state = f"finished, {cases}" if done == small else f"NOT finished, {done:,} of {cases}"
    lines = [
        f"exhaustive: {'not run' if plan.random_only else state}",
        f"random: {counted(tally.done['random'], 'case')}, seed {plan.seed}",
    ]
    for klass in CaseClass:
        if counts := [f"{n:,} {outcome}" for (k, outcome), n in tally.outcomes.most_common() if k == klass]:
            lines.append(f"{klass}: {', '.join(counts)}")
    if tally.unstable:
        lines.append(f"{tally.unstable:,} failed on a worker that an earlier failure may have damaged, but not alone")
    if tally.stateful:
        lines.append(f"{tally.stateful:,} failed only after other calls, so the implementation keeps state or races")
    return [*lines, tally.stopped] if tally.stopped else lines
