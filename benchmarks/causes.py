"""How often experiments give one cause for one bug, and two for two, on the catalogue's faulty kernels.

    python benchmarks/causes.py [--half held-out|tuning] [--singles N] [--pairs N] [--every N] [--verbose]

A hash of its name puts each fault in one half. The method was developed on the tuning half only. The catalogue's names
play no part: a cause counts as it comes from the experiments.
"""

import argparse
import random
import time
import zlib
from collections import Counter

from msgspec.structs import replace

from slicecheck.adapters.host import answer
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.experiments import investigate
from slicecheck.diagnosis.gaps import find_gaps
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.results.judge import judge
from slicecheck.results.outcome import FAILURES
from slicecheck.results.result import result_of
from slicecheck.strength.catalogue import FAULTS
from slicecheck.strength.kernels import right


class Bench:
    def __init__(self, every):
        """The cases are `smoke` and every Nth of the others, without those that need a model or are very large."""
        smoke = {entry.case.id for entry in Selection(profile="smoke").load(models=False).entries}
        entries = Selection().load(models=False).entries
        chosen = [e for e in entries if e.case.id in smoke or zlib.crc32(e.case.id.encode()) % every == 0]
        self.entries = [entry for entry in chosen if entry.case.size < 300_000]
        self.cases = {entry.case.id: entry.case for entry in self.entries}
        self.right = [result_of(entry, answer(right, entry.case)) for entry in self.entries]

    def failures(self, fault):
        replies = ((e, answer(fault.run, e.case)) for e in self.entries if e.case.op in fault.ops)
        return {e.case.id: result_of(e, r) for e, r in replies if judge(e.golden, r).outcome in FAILURES}

    def causes(self, kernel, failures):
        results = [failures.get(result.id, result) for result in self.right]
        calls = []

        def ask(entry):
            calls.append(entry)
            return result_of(entry, answer(kernel, entry.case))

        findings = investigate(results, self.cases, ask)
        unnamed = [replace(result, detail=replace(result.detail, answer="")) for result in results]
        return find_causes(unnamed, findings, find_gaps(results, findings)), len(calls)


def both(first, second):
    """A kernel with two faults. Where both apply, the first decides."""

    def kernel(call):
        case = type("Given", (), {"call": lambda: call})
        return second.run(call) if answer(first.run, case) == answer(right, case) else first.run(call)

    return kernel


def show(name, causes, calls):
    print(f"{name}: {len(causes)} causes from {calls} calls")
    for cause in causes:
        print(f"    {cause.title}, {cause.count} | {cause.example.call if cause.finding else 'guessed'}")


def singles(bench, faults, verbose):
    counts, calls = Counter(), []
    for fault in faults:
        if failures := bench.failures(fault):
            causes, made = bench.causes(fault.run, failures)
            counts[len(causes)] += 1
            calls.append(made)
            if verbose or len(causes) > 1:
                show(fault.name, causes, made)
    print(f"One bug: {counts[1]} of {counts.total()} give one cause; kernels by their causes: {sorted(counts.items())}")
    print(f"Experiments: median {sorted(calls)[len(calls) // 2]}, most {max(calls)}")


def pairs(bench, drawn, verbose):
    """Two bugs are joined if one cause holds most of the cases that only the first fails, and likewise the second."""
    counts = Counter()
    for first, second in drawn:
        a, b = bench.failures(first), bench.failures(second)
        only = a.keys() - b.keys(), b.keys() - a.keys()
        if not all(only):
            continue
        causes, made = bench.causes(both(first, second), b | a)
        shares = [[len(own & {r.id for r in cause.members}) for cause in causes] for own in only]
        joined = len({share.index(max(share)) for share in shares}) == 1
        kind = "in the same operator" if set(first.ops) & set(second.ops) else "in different operators"
        counts.update({(kind, "pairs"): 1, (kind, "joined"): joined, (kind, "two"): len(causes) == 2 and not joined})
        if verbose or joined:
            show(f"{first.name} + {second.name}{' JOINED' if joined else ''}", causes, made)
    for kind in sorted({kind for kind, _ in counts}):
        print(
            f"Two bugs {kind}: {counts[kind, 'joined']} of {counts[kind, 'pairs']} joined; {counts[kind, 'two']} give two causes"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--singles", type=int, default=1000)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--every", type=int, default=8)
    parser.add_argument("--only", nargs="*", help="names of faults; A+B for a pair")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    bench, chance = Bench(options.every), random.Random(1)
    half = sorted(
        (f for f in FAULTS if zlib.crc32(f.name.encode()) % 2 == (options.half == "tuning")), key=lambda f: f.name
    )
    chance.shuffle(half)
    one, two = half[: options.singles], [chance.sample(half, 2) for _ in range(options.pairs)]
    if options.only:
        named = [[f for name in names.split("+") for f in FAULTS if f.name == name] for names in options.only]
        one, two = [f[0] for f in named if len(f) == 1], [f for f in named if len(f) == 2]
    print(f"{len(bench.entries):,} cases")
    if one:
        singles(bench, one, options.verbose)
    pairs(bench, two, options.verbose)
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
