"""How often experiments give one cause for one bug, and keep two bugs apart, on the catalogue's faulty kernels.

The method was developed on about three quarters of the faults, chosen by a hash of their names, and the rest is held
out. The catalogue plays no part in the grouping: answers are not compared with it here.
"""

from __future__ import annotations

import argparse
import random
import time
import zlib
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from slicecheck.adapters.host import answer
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.causes import Cause
from slicecheck.diagnosis.experiments import investigate
from slicecheck.diagnosis.gaps import find_gaps
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.results.judge import judge
from slicecheck.results.outcome import FAILURES
from slicecheck.results.result import Result, result_of
from slicecheck.strength.catalogue import FAULTS
from slicecheck.strength.fault import Fault
from slicecheck.strength.kernels import right


def failure(fault: Fault, entry: CorpusEntry) -> Result | None:
    if entry.case.op not in fault.ops:
        return None
    reply = answer(fault.run, entry.case)
    return result_of(entry, reply) if judge(entry.golden, reply).outcome in FAILURES else None


class Bench:
    def __init__(self, every: int, calls: int) -> None:
        """The cases are those of `smoke` and one in `every` of the others that a kernel can run, but the largest."""
        smoke = {entry.case.id for entry in Selection(profile="smoke").load(models=False).entries}
        entries = Selection().load(models=False).entries
        chosen = [e for e in entries if e.case.id in smoke or zlib.crc32(e.case.id.encode()) % every == 0]
        self.entries = [entry for entry in chosen if entry.case.size < 300_000]
        self._right = [result_of(entry, answer(right, entry.case)) for entry in self.entries]
        self._calls = calls
        self.made: list[int] = []  # experiments for each kernel

    def failures(self, fault: Fault) -> dict[str, Result]:
        return {result.id: result for entry in self.entries if (result := failure(fault, entry))}

    def causes(self, faults: Sequence[Fault], failures: dict[str, Result]) -> list[Cause]:
        """Of a kernel with these faults. Where several show, the first decides."""

        def ask(entry: CorpusEntry) -> Result:
            self.made[-1] += 1
            found = next(filter(None, (failure(fault, entry) for fault in faults)), None)
            return found or result_of(entry, answer(right, entry.case))

        self.made.append(0)
        results = [failures.get(result.id, result) for result in self._right]
        findings = investigate(results, {entry.case.id: entry.case for entry in self.entries}, ask, self._calls)
        unnamed = [replace(result, detail=replace(result.detail, answer="")) for result in results]
        return find_causes(unnamed, findings, find_gaps(results, findings))


def show(name: str, causes: list[Cause], made: int) -> None:
    print(f"{name}, after {made} experiments:", flush=True)
    for cause in causes:
        print(f"    {cause.title}, {cause.count} | {cause.example.call[:100] if cause.finding else 'guessed'}")


def singles(bench: Bench, faults: Sequence[Fault]) -> None:
    counts: Counter[int] = Counter()
    for fault in faults:
        if failures := bench.failures(fault):
            causes = bench.causes([fault], failures)
            counts[len(causes)] += 1
            show(fault.name, causes, bench.made[-1])
    print(f"One bug: {counts[1]} of {counts.total()} give one cause. Kernels by causes: {sorted(counts.items())}")


def pairs(bench: Bench, drawn: Sequence[Sequence[Fault]]) -> None:
    """Two bugs are joined if one cause holds most of the cases that only the first fails, and likewise the second."""
    tallies: dict[str, Counter[str]] = {}
    for first, second in drawn:
        a, b = bench.failures(first), bench.failures(second)
        only = a.keys() - b.keys(), b.keys() - a.keys()
        if all(only):
            causes = bench.causes([first, second], b | a)
            shares = [[len(own & {result.id for result in cause.members}) for cause in causes] for own in only]
            joined = len({share.index(max(share)) for share in shares}) == 1
            where = "the same operator" if set(first.ops) & set(second.ops) else "different operators"
            tallies.setdefault(where, Counter())["joined" if joined else f"{min(len(causes), 3)} causes"] += 1
            show(f"{first.name} and {second.name}, in {where}{', JOINED' if joined else ''}", causes, bench.made[-1])
    for where, tally in sorted(tallies.items()):
        print(f"Two bugs in {where}: {tally['joined']} of {tally.total()} joined; {tally['2 causes']} give two causes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--singles", type=int, default=len(FAULTS))
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--every", type=int, default=16)
    parser.add_argument("--calls", type=int, default=1500, help="experiments for one kernel, at most")
    options = parser.parse_args()
    bench, chance = Bench(options.every, options.calls), random.Random(1)
    drawn = (fault for fault in FAULTS if fault.edition == 1 and zlib.crc32(fault.name.encode()) % 2 == 0)
    held_out = sorted(drawn, key=lambda fault: fault.name)
    chance.shuffle(held_out)
    del held_out[:96]  # these were looked at, too
    faults = held_out if options.part == "held-out" else [fault for fault in FAULTS if fault not in held_out]
    print(f"{len(bench.entries):,} cases, {len(faults)} faults")
    singles(bench, faults[: options.singles])
    pairs(bench, [chance.sample(faults, 2) for _ in range(options.pairs)])
    print(f"Experiments: median {sorted(bench.made)[len(bench.made) // 2]}. {time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
