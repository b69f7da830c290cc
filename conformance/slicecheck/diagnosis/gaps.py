"""Gaps: the whole operators, dtypes, ranks and features of which an implementation refuses or skips every case."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.causes import describe, in_words
from slicecheck.diagnosis.induction import Index
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.support.text import listed
from sliceoracle.classes import CaseClass
from sliceoracle.ops import OPS

_LEAST = 3  # cases that a gap must explain, unless experiments found it
_SAY_NOTHING = (Outcome.NOT_RUN, Outcome.INCONCLUSIVE)
_EVERYTHING = "everything"


@dataclass(frozen=True)
class Gap:
    filter: Filter  # its operators, and at most one other condition
    members: list[Result]  # the valid cases that it explains, and no earlier gap does

    @property
    def outcome(self) -> Outcome:
        """That of most of them: refused or skipped."""
        return Counter(result.outcome for result in self.members).most_common(1)[0][0]


def find_gaps(results: Sequence[Result], findings: Sequence[Finding] = ()) -> list[Gap]:
    """No gap takes a valid case that was run, whether it passed, was wrong or crashed."""
    valid = [r for r in results if r.klass == CaseClass.VALID and r.outcome not in _SAY_NOTHING]
    declined = {r.id for r in valid if r.outcome in (Outcome.REFUSED, Outcome.SKIPPED) and not r.after}
    if not declined:
        return []
    index = Index(valid)
    ran = index.bits(i for i, result in enumerate(valid) if result.id not in declined)
    # Where experiments say why a case is refused, what it happens to share with others counts for nothing.
    whole = [finding for finding in findings if finding.whole and not index.taken(finding.filter) & ran]
    bugs = {id for finding in findings if finding not in whole for id in finding.cases}
    left = index.bits(i for i, result in enumerate(valid) if result.id in declined and result.id not in bugs)
    # A feature is to blame only where the same operator, dtype and rank run without it.
    paths = {(r.op, r.dtype, len(r.shape)) for r in valid if r.id not in declined}
    on_paths = index.bits(i for i, r in enumerate(valid) if (r.op, r.dtype, len(r.shape)) in paths)
    gaps: list[Gap] = []

    def support(rule: Filter) -> int:
        return (index.taken(rule) & left & (on_paths if rule.having else left)).bit_count()

    def add(rule: Filter) -> None:
        nonlocal left
        if cases := index.taken(rule) & left:
            gaps.append(Gap(rule, [valid[i] for i in index.positions(cases)]))
            left &= ~cases

    for finding in whole:
        dtypes = [Filter(dtype=(dtype,)) for dtype in finding.filter.dtype]
        for condition in dtypes or [replace(finding.filter, op=())]:
            alike = [other for other in whole if set(condition.dtype) & set(other.filter.dtype)]
            ops = sorted({op for other in (finding, *alike) for op in other.filter.op})
            add(_where_whole(condition, index, ran) or replace(condition, op=tuple(ops)))
    for op, cases in index.sets["op"].items():
        if not cases & ran and support(Filter(op=(op,))) >= _LEAST:
            add(Filter(op=(op,)))
    candidates = [rule for condition in _conditions(index) if (rule := _where_whole(condition, index, ran))]
    while candidates and support(best := max(candidates, key=support)) >= _LEAST:
        add(best)
    return _dtypes_together(gaps)


def gap_lines(gaps: Sequence[Gap]) -> list[str]:
    """One line for each set of operators, such as "SPLIT: int16; rank 5 and up (40 refused, 2 skipped)"."""
    by_operators: dict[str, list[Gap]] = {}
    for gap in gaps:
        by_operators.setdefault(describe(Filter(op=gap.filter.op)), []).append(gap)
    lines = []
    for operators, own in sorted(by_operators.items()):
        outcomes = [result.outcome for gap in own for result in gap.members]
        counts = ", ".join(f"{outcomes.count(outcome):,} {outcome}" for outcome in sorted(set(outcomes)))
        lacks = [lacking(gap.filter) for gap in own]
        lines.append(f"{operators}: {_EVERYTHING if _EVERYTHING in lacks else '; '.join(lacks)} ({counts})")
    return lines


def lacking(rule: Filter) -> str:
    """A gap's condition in words."""
    if rule.dtype:
        return listed(rule.dtype)
    if rule.rank:
        return f"rank {listed(rule.rank)}"
    if rule.min_rank is not None:
        return f"rank {rule.min_rank} and up"
    if rule.max_rank is not None:
        return f"up to rank {rule.max_rank}"
    return listed(map(in_words, rule.having)) if rule.having else _EVERYTHING


def _conditions(index: Index) -> Iterator[Filter]:
    """Of those that explain as many cases, the first is taken."""
    yield from (Filter(dtype=(dtype,)) for dtype in index.sets["dtype"])
    yield from (Filter(min_rank=rank) for rank in index.sets["rank"] if rank > 1)
    yield from (Filter(rank=(rank,)) for rank in index.sets["rank"])
    yield from (Filter(having=(feature,)) for feature in index.behaviours)


def _where_whole(condition: Filter, index: Index, ran: int) -> Filter | None:
    """The condition, for the operators that run no case of it but do run others."""
    cases = index.taken(condition)
    ops = tuple(op for op, own in index.sets["op"].items() if own & cases and own & ran and not own & cases & ran)
    if not ops:
        return None
    everywhere = len(ops) > 1 and not cases & ran and index.sets["op"].keys() >= OPS.keys()
    return replace(condition, op=() if everywhere else ops)


def _dtypes_together(gaps: list[Gap]) -> list[Gap]:
    joined: dict[object, Gap] = {}
    for gap in gaps:
        key = (gap.filter.op, gap.outcome) if gap.filter.dtype else gap.filter
        if earlier := joined.get(key):
            dtypes = tuple(sorted({*earlier.filter.dtype, *gap.filter.dtype}))
            gap = Gap(replace(gap.filter, dtype=dtypes), earlier.members + gap.members)
        joined[key] = gap
    return list(joined.values())
