"""Mutates the reference kernel with every cosmic-ray operator, and lists the mutants that no bundled case fails.

    pip install cosmic-ray==8.9.0
    python benchmarks/mutation/mutate_reference.py

Mutants run from memory, in this process: the checkout is not changed, and the corpus is loaded once.
Needs Linux, for the limits on time and memory.
"""

from __future__ import annotations

import difflib
import importlib
import resource
import signal
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, cast

from slicecheck.adapters import reference
from slicecheck.adapters.host import answer
from slicecheck.corpus.case import Case
from slicecheck.corpus.selection import Selection
from slicecheck.results.judge import judge
from slicecheck.results.outcome import FAILURES
from slicecheck.strength.score import Trial, trials

SOURCE = Path(reference.__file__).read_text(encoding="utf-8")
ELEMENTS = 4096  # larger cases are slow in pure Python, and leaving them out can only add survivors
CPU_SECONDS = 1  # for one case
MEMORY = 4 << 30


def mutants() -> Iterator[str]:
    ast, plugins = (importlib.import_module(f"cosmic_ray.{name}") for name in ("ast", "plugins"))
    mutating = importlib.import_module("cosmic_ray.mutating")
    nodes = list(ast.ast_nodes(importlib.import_module("parso").parse(SOURCE)))
    for name in sorted(plugins.operator_names()):
        if not (kind := plugins.get_operator(name)).arguments():  # the others must be told what to replace
            places = sum(1 for node in nodes for _ in kind().mutation_positions(node))
            yield from (mutating.mutate_code(SOURCE, kind(), place) for place in range(places))


def killer(source: str, candidates: list[Trial]) -> str | None:
    """The outcome of the first case that fails. That case moves to the front: the next mutant is a similar one."""
    module: dict[str, Any] = {}
    try:
        exec(compile(source, "mutant", "exec"), module)
    except SyntaxError:
        return "not Python"
    for place, trial in enumerate(candidates):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        reply = answer(module["run"], cast(Case, trial))
        signal.setitimer(signal.ITIMER_PROF, 0)
        if (outcome := judge(trial.golden, reply).outcome) in FAILURES:
            candidates.insert(0, candidates.pop(place))
            return outcome
    return None


def out_of_time(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    warnings.simplefilter("ignore", SyntaxWarning)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, out_of_time)
    by_op = trials(entry for entry in Selection().load().entries if entry.case.size <= ELEMENTS)
    candidates = [trial for turn in zip_longest(*by_op.values()) for trial in turn if trial]
    if killer(SOURCE, candidates):
        raise SystemExit("the reference kernel itself fails a case")
    outcomes: Counter[str] = Counter()
    for source in dict.fromkeys(mutants()):
        outcome = killer(source, candidates)
        outcomes[outcome or "survived"] += 1
        if not outcome:
            lines = list(difflib.unified_diff(SOURCE.splitlines(), source.splitlines(), n=0, lineterm=""))
            print(f"line {lines[2].split()[1][1:]}: {lines[-1][1:].strip()}", flush=True)
    print(f"{len(candidates):,} cases, {outcomes.total()} mutants: {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
