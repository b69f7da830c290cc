"""Finds the faulty kernels that no case catches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from slicecheck.adapters.host import answer
from slicecheck.corpus.budget import early
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.filters import Filter
from slicecheck.results.judge import judge
from slicecheck.results.outcome import FAILURES
from slicecheck.strength.fault import Fault, Variant
from slicecheck.support.text import counted
from sliceoracle.call import Call
from sliceoracle.ops import OPS

_KEPT_BYTES = 512 << 20  # of inputs, which are costly to generate again for each fault


class Trial:
    """A case that is tried on many faults."""

    def __init__(self, entry: CorpusEntry, keep: bool, siblings: Sequence[Trial]) -> None:
        self.case, self.golden = entry
        self.rank = len(self.case.shape)
        self.paths = (None, None), (self.case.dtype, None), (None, self.rank)  # of the kernels that it can catch
        self.siblings = siblings
        self._keep = keep
        self._call: Call | None = None

    def call(self) -> Call:
        call = self._call or self.case.call()
        call.input.flags.writeable = False
        self._call = call if self._keep else None
        return call

    def catches(self, fault: Fault) -> bool:
        """Whether `slicecheck run` would fail the faulty kernel on this case."""
        return self.fails(fault.run, fault.name)

    def fails(self, run: Callable[[Call], object], name: str) -> bool:
        reply = answer(run, cast(Case, self))
        if reply.kind == "error":  # a bug in the catalogue must not count as a catch
            raise RuntimeError(f"the fault {name} broke on {self.case.id}: {reply.message}\n{reply.log}")
        return judge(self.golden, reply).outcome in FAILURES


def trials(entries: Iterable[CorpusEntry]) -> dict[str, list[Trial]]:
    """By operator: the strongest, then one case of each YAML entry before the second of any, small before large."""
    siblings: dict[object, list[Trial]] = defaultdict(list)
    turns, room = [], _KEPT_BYTES
    for entry in sorted(entries, key=lambda entry: entry.case.size):
        room -= 8 * entry.case.size
        family = siblings[entry.case.op, entry.case.path, entry.case.line]
        family.append(Trial(entry, room > 0, family))
        turns.append(((early(entry), len(family)), family[-1]))
    found = defaultdict(list)
    for _, trial in sorted(turns, key=lambda turn: turn[0]):
        found[trial.case.op].append(trial)
    return found


@dataclass(frozen=True)
class Score:
    variants: list[Variant]
    survivors: list[Variant]


def score(entries: Sequence[CorpusEntry], faults: Iterable[Fault], scope: Filter | None = None) -> Score:
    """`scope` leaves out the kernels whose operator, dtype or rank was not asked for."""
    by_op, kernels, survivors = trials(entry for entry in entries if not entry.case.context), [], []
    for fault in faults:
        for op in fault.ops:
            variants = [v for v in fault.variants(op) if scope is None or _within(scope, fault, v)]
            kernels += variants
            survivors += _survivors(fault, variants, by_op[op])
    return Score(kernels, survivors)


def _within(scope: Filter, fault: Fault, variant: Variant) -> bool:
    dtypes = [variant.dtype] if variant.dtype else [name for name in OPS[variant.op].DTYPES if name in fault.dtypes]
    return (
        (not scope.op or variant.op in scope.op)
        and (not scope.dtype or any(name in scope.dtype for name in dtypes))
        and (scope.max_rank is None or (variant.rank or min(fault.ranks)) <= scope.max_rank)
    )


def _survivors(fault: Fault, variants: list[Variant], candidates: list[Trial]) -> list[Variant]:
    # A confined kernel is the fault on its own dtype or rank, and right elsewhere. So one catch settles three.
    alive = {(variant.dtype, variant.rank): variant for variant in variants}
    stack, tried, dtypes = candidates[::-1], set(), set(fault.dtypes)
    while stack and alive:
        trial = stack.pop()
        if alive.keys().isdisjoint(trial.paths) or trial in tried or trial.case.dtype not in dtypes:
            continue
        tried.add(trial)
        if trial.catches(fault):
            for key in trial.paths:
                alive.pop(key, None)
            stack += reversed(trial.siblings)  # the same behaviour, in other dtypes and ranks
    return list(alive.values())


def summary(result: Score, whys: Mapping[str, str], cases: int, noun: str = "kernel") -> str:
    """One line for each fault and operator with a survivor, then the totals."""
    groups = defaultdict(list)
    for variant in result.survivors:
        groups[variant.fault, variant.op].append(variant)
    lines = []
    for (name, op), variants in groups.items():
        where = f"only {_places(variants)}" if variants[0].confined else f"everywhere. {whys[name]}"
        lines.append(f"{name} ({op}) survives {where}")
    ways = "a dtype or a rank" if noun == "kernel" else "a dtype, an axis, a piece or a neighbour"
    for label, confined in (("unconfined", False), (f"confined to {ways}", True)):
        total, left = (sum(v.confined == confined for v in some) for some in (result.variants, result.survivors))
        lines.append(f"{label}: caught {total - left:,} of {total:,}")
    faults = counted(len({variant.fault for variant in result.variants}), "fault")
    totals = f"{counted(len(result.variants), f'faulty {noun}')} from {faults}, on {counted(cases, 'case')}"
    verdict = {0: "none survives", 1: "1 survives"}.get(len(result.survivors), f"{len(result.survivors):,} survive")
    return "\n".join([*lines, f"{totals}: {verdict}"])


def _places(variants: list[Variant]) -> str:
    dtypes = " ".join(v.dtype for v in variants if v.dtype)
    ranks = " ".join(str(v.rank) for v in variants if v.rank is not None)
    inside = "; ".join(filter(None, (dtypes, ranks and f"rank {ranks}")))
    return "; ".join(filter(None, (inside and f"in {inside}", *(v.place for v in variants))))
