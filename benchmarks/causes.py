"""How often experiments give one cause for one bug, and keep two bugs apart.

A catalogued fault is left out of the catalogue while it is measured. The bugs in `planted` and `compilers` were kept
out of the fits; docs/causes.md says what little they prompted. To keep them a fair test, do not tune on them.
"""

from __future__ import annotations

import argparse
import functools
import random
import runpy
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace

from msgspec.structs import replace

from slicecheck.adapters.host import answer, kernel_of
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.causes import Cause
from slicecheck.diagnosis.experiments import investigate
from slicecheck.diagnosis.gaps import find_gaps
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.diagnosis.manners import manner
from slicecheck.results.controls import with_controls
from slicecheck.results.judge import judge
from slicecheck.results.outcome import FAILURES, Outcome
from slicecheck.results.result import Result, result_of
from slicecheck.strength.catalogue import FAULTS, PASSES, FaultyOptimiser
from slicecheck.strength.kernels import Kernel, right
from slicecheck.strength.optimisers.piece import Piece
from slicecheck.strength.optimisers.score import judged_pieces
from sliceoracle.classes import CaseClass
from sliceoracle.witness import ask_rules

Failure = Callable[[CorpusEntry], Result | None]  # None stands for the reference's result
Maker = Callable[..., Failure]  # from the names of bugs

IN_CONTEXT = ("optimisers", "compilers")


def failure(kernel: Kernel, entry: CorpusEntry) -> Result | None:
    reply = answer(kernel, entry.case)
    return result_of(entry, reply) if judge(entry.golden, reply).outcome in FAILURES else None


def catalogued(*names: str) -> Failure:
    """Where several faults show, the first decides."""
    faults = [fault for name in names for fault in FAULTS if fault.name == name]
    return lambda e: next(filter(None, (failure(f.run, e) for f in faults if e.case.op in f.ops)), None)


def controlled(kernel: Kernel, entry: CorpusEntry) -> Result:
    """As in a run, a refusal is right, and a failure in a context counts, only if its control passes."""

    def ask(asked: CorpusEntry) -> Result:
        return result_of(asked, answer(kernel, asked.case))

    return with_controls(entry.case, ask(entry), ask)


def failure_or_refusal(kernel: Kernel, entry: CorpusEntry) -> Result | None:
    """The words of a right refusal are evidence too."""
    return controlled(kernel, entry) if entry.golden.klass == CaseClass.INVALID else failure(kernel, entry)


def planted(path: Path) -> tuple[list[str], Maker]:
    module = runpy.run_path(str(path))
    return list(module["BUGS"]), lambda *names: functools.partial(failure_or_refusal, module["kernel"](*names))


def failure_in_context(kernel: Kernel, entry: CorpusEntry) -> Result | None:
    result = controlled(kernel, entry) if entry.case.context else None
    return result if result and result.outcome != Outcome.PASS else None


def compiler(path: Path) -> tuple[list[str], Maker]:
    module = runpy.run_path(str(path))

    def make(*names: str) -> Failure:
        load = module["compiler"](*names)
        adapter = SimpleNamespace(prepare=lambda model: SimpleNamespace(invoke=load(model.graph)))
        return functools.partial(failure_in_context, kernel_of(adapter))

    return list(module["BUGS"]), make


@functools.lru_cache(maxsize=10_000)
def pieces_of(case: Case) -> list[Piece]:
    return judged_pieces(case.call())


def optimised(*names: str) -> Failure:
    """Where several faulty optimisers show, the first decides."""

    def fails(optimiser: FaultyOptimiser, entry: CorpusEntry) -> Result | None:
        if not entry.case.context or not any(map(optimiser.fault.matches, pieces_of(entry.case))):
            return None  # running a model takes long
        return failure_in_context(kernel_of(optimiser), entry)

    optimisers = [FaultyOptimiser(name) for name in names]
    return lambda entry: next(filter(None, (fails(optimiser, entry) for optimiser in optimisers)), None)


def rightly(entry: CorpusEntry) -> Result:
    return result_of(entry, answer(ask_rules if entry.case.context else right, entry.case))


class Bench:
    def __init__(self, every: int, calls: int, contexts: bool = False) -> None:
        """`smoke`, one in `every` of the other cases, and perhaps all those in a context. The largest are left out."""
        smoke = {entry.case.id for entry in Selection(profile="smoke").load(models=False).entries}
        entries = Selection().load(models=contexts).entries
        chosen = [
            e for e in entries if e.case.id in smoke or e.case.context or zlib.crc32(e.case.id.encode()) % every == 0
        ]
        self.entries = [entry for entry in chosen if entry.case.size < 300_000]
        self._right = list(map(rightly, self.entries))
        self._calls = calls
        self.made: list[int] = []  # experiments for each kernel
        self.shares: list[float] = []  # for each single bug: of the cases that its main title fits, those that it has
        self.ways: dict[object, dict[str, tuple[str, object]]] = {}  # of each kernel: how its cases failed

    def failures(self, fails: Failure) -> dict[str, Result]:
        return {result.id: result for entry in self.entries if (result := fails(entry))}

    def causes(self, make: Maker, names: Sequence[str]) -> list[Cause]:
        fails, without = make(*names), names if make is catalogued else ()

        def ask(entry: CorpusEntry) -> Result:
            self.made[-1] += 1
            return fails(entry) or rightly(entry)

        self.made.append(0)
        failures = self.failures(fails)
        self.ways[make, *names] = {id: (result.op, manner(result)) for id, result in failures.items() if result.failed}
        results = [failures.get(result.id, result) for result in self._right]
        cases = {entry.case.id: entry.case for entry in self.entries}
        findings = investigate(results, cases, ask, self._calls, without)
        unnamed = [replace(result, detail=replace(result.detail, answer="")) for result in results]
        return find_causes(unnamed, findings, find_gaps(results, findings))


def show(name: str, causes: list[Cause], made: int) -> None:
    print(f"{name}, after {made} experiments:", flush=True)
    for cause in causes:
        print(f"    {cause.title}, {cause.count} | {cause.example.call[:100] if cause.finding else 'guessed'}")


def single(bench: Bench, make: Maker, name: str) -> tuple[str, str] | None:
    """A row and a column of the table of results. None if the bug does not show."""
    if not (causes := bench.causes(make, [name])):
        return None
    show(name, causes, bench.made[-1])
    largest = max(causes, key=lambda cause: len(cause.members))
    bench.shares.append(len(largest.members) / sum(largest.fitting.values()))
    return "One bug", f"causes: {len(causes)}"


def pair(bench: Bench, make: Maker, names: Sequence[str]) -> tuple[str, str] | None:
    """Two bugs are joined if one cause holds most of the cases that only the first fails, and likewise the second."""
    a, b = (bench.ways[make, name] for name in names)  # each has run alone
    if a.keys() <= b.keys() or b.keys() <= a.keys():
        return None
    causes, only = bench.causes(make, names), (a.keys() - b.keys(), b.keys() - a.keys())
    shares = [[len(own & {result.id for result in cause.members}) for cause in causes] for own in only]
    joined = len({share.index(max(share)) for share in shares}) == 1
    ours, theirs = set(a.values()), set(b.values())
    if ours & theirs:
        kind = "that fail alike in one operator"
    elif {op for op, _ in ours} & {op for op, _ in theirs}:
        kind = "that fail in different ways in one operator"
    else:
        kind = "in different operators"
    show(f"{' and '.join(names)}, {kind}{', JOINED' if joined else ''}", causes, bench.made[-1])
    return f"Two bugs {kind}", "joined" if joined else "two causes" if len(causes) == 2 else "more causes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", choices=("catalogue", "planted", *IN_CONTEXT), nargs="?", default="catalogue")
    parser.add_argument("--pairs", type=int, default=300)
    parser.add_argument("--every", type=int, default=16)
    parser.add_argument("--calls", type=int, default=1500, help="experiments for one kernel, at most")
    options = parser.parse_args()
    bench, chance = Bench(options.every, options.calls, options.kernels in IN_CONTEXT), random.Random(1)
    sets: list[tuple[list[str], Maker]] = [([fault.name for fault in FAULTS], catalogued)]
    if load := {"planted": planted, "compilers": compiler}.get(options.kernels):
        sets = [load(path) for path in sorted(Path(__file__).with_name(options.kernels).glob("*.py"))]
    if options.kernels == "optimisers":
        sets = [([fault.name for fault in PASSES], optimised)]
    tally: Counter[tuple[str, str] | None] = Counter()
    for names, make in sets:
        tally.update(single(bench, make, name) for name in names)
        tally.update(pair(bench, make, chance.sample(names, 2)) for _ in range(options.pairs // len(sets)))
    print(f"{len(bench.entries):,} cases")
    for cell in sorted(filter(None, tally)):
        print(*cell, tally[cell], sep=" | ")
    print(f"One bug | its title fits at most twice its cases | {sum(share >= 0.5 for share in bench.shares)}")
    print(f"Experiments: median {sorted(bench.made)[len(bench.made) // 2]}. {time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
