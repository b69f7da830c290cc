"""Mutates the reference kernel with every cosmic-ray operator, and lists the mutants that no bundled case fails.

    pip install cosmic-ray==8.9.0
    python benchmarks/mutation/mutate_reference.py

It also counts what `--profile micro` kills, and `--budget 300` of that: the budget owes nothing to these mutants.
Mutants run from memory, in this process: the checkout is not changed, and the corpus is loaded once.
Needs Linux, for the limits on time and memory.
"""

from __future__ import annotations

import difflib
import importlib
import re
import resource
import signal
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, cast

from slicecheck.adapters import reference
from slicecheck.adapters.host import answer
from slicecheck.corpus.budget import strongest
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.selection import Selection
from slicecheck.results.judge import judge
from slicecheck.results.outcome import FAILURES
from slicecheck.strength.score import Trial, trials
from sliceoracle.ops import OPS

SOURCE = Path(reference.__file__).read_text(encoding="utf-8")
ELEMENTS = 4096  # larger cases are slow in pure Python, and leaving them out can only add survivors
CPU_SECONDS = 1  # for one case
MEMORY = 4 << 30
ONLY_FOR = {
    "slice_": ["slice"],
    "split": ["split"],
    "split_v": ["split_v"],
    **dict.fromkeys(("strided_slice", "bit", "shrunk_index", "start_and_count"), ("strided_slice",)),
    **dict.fromkeys(("wrap_axis", "pieces"), ("split", "split_v")),
}


def mutants() -> Iterator[str]:
    ast, plugins = (importlib.import_module(f"cosmic_ray.{name}") for name in ("ast", "plugins"))
    mutating = importlib.import_module("cosmic_ray.mutating")
    nodes = list(ast.ast_nodes(importlib.import_module("parso").parse(SOURCE)))
    for name in sorted(plugins.operator_names()):
        if not (kind := plugins.get_operator(name)).arguments():  # the others must be told what to replace
            places = sum(1 for node in nodes for _ in kind().mutation_positions(node))
            yield from (mutating.mutate_code(SOURCE, kind(), place) for place in range(places))


def killer(source: str, candidates: list[Trial], ops: Collection[str] = tuple(OPS)) -> str | None:
    """The outcome of the first case that fails. That case moves to the front: the next mutant is a similar one."""
    module: dict[str, Any] = {}
    try:
        exec(compile(source, "mutant", "exec"), module)
    except SyntaxError:
        return "not Python"
    for place, trial in enumerate(candidates):
        if trial.case.op not in ops:
            continue
        trial.call()  # making the input is not the mutant's time
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        reply = answer(module["run"], cast(Case, trial))
        signal.setitimer(signal.ITIMER_PROF, 0)
        if (outcome := judge(trial.golden, reply).outcome) in FAILURES:
            candidates.insert(0, candidates.pop(place))
            return outcome
    return None


def operators_at(line: int) -> Collection[str]:
    """Those whose cases can reach this line."""
    functions = re.findall(r"^def (\w+)", "\n".join(SOURCE.splitlines()[:line]), re.MULTILINE)
    return ONLY_FOR.get(functions[-1], OPS) if functions else OPS


def in_turn(entries: list[CorpusEntry]) -> list[Trial]:
    by_op = trials(entry for entry in entries if entry.case.size <= ELEMENTS)
    return [trial for turn in zip_longest(*by_op.values()) for trial in turn if trial]


def out_of_time(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    warnings.simplefilter("ignore", SyntaxWarning)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, out_of_time)
    micro = Selection(profile="micro").load().entries
    selections = {"budget": strongest(micro, 300), "micro": micro, "all": Selection().load(models=False).entries}
    # Each selection holds the one before it, so a mutant meets only the cases that it has not yet survived.
    stages, seen = {}, set[str]()
    for name, entries in selections.items():
        stages[name] = in_turn([entry for entry in entries if entry.case.id not in seen])
        seen.update(entry.case.id for entry in entries)
    if any(killer(SOURCE, candidates) for candidates in stages.values()):
        raise SystemExit("the reference kernel itself fails a case")
    outcomes: Counter[str] = Counter()
    for source in dict.fromkeys(mutants()):
        lines = list(difflib.unified_diff(SOURCE.splitlines(), source.splitlines(), n=0, lineterm=""))
        line = int(lines[2].split()[1][1:].partition(",")[0])
        ops = operators_at(line)
        kills = ((name, outcome) for name, cases in stages.items() if (outcome := killer(source, cases, ops)))
        stage, outcome = next(kills, ("survived", ""))
        outcomes[outcome if outcome == "not Python" else stage] += 1
        if stage in ("micro", "survived"):
            print(f"{stage}: line {line}: {lines[-1][1:].strip()}", flush=True)
    cases = sum(map(len, stages.values()))
    print(f"{cases:,} cases, {outcomes.total()} mutants, by what first killed them: {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
