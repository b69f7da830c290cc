"""Groups failures into causes: what their cases share and the passing ones lack."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.induction import Found, Index
from slicecheck.diagnosis.naming import name_fault
from slicecheck.running.result import Result

_MOST = 25  # causes per class and outcome; the rest are put together
# Silent wrong answers come first: nobody notices them in a product.
_ORDER = ("wrong", "crash", "timeout", "error", "refused", "accepted")
_SYMPTOMS = {
    "misread": "wrong values",
    "foreign": "wrong values",
    "values": "wrong values",
    "altered": "values changed in copying",
    "unwritten": "output never written",
    "shape": "wrong shape",
    "reshaped": "right values in the wrong shape",
    "dtype": "wrong dtype",
    "count": "wrong number of outputs",
    "out-of-bounds": "access out of bounds",
    "input-changed": "input changed",
    "crash": "crash",
    "timeout": "timeout",
    "error": "adapter error",
    "refused": "refused",
    "accepted": "accepted",
    "skipped": "skipped",
}


@dataclass(frozen=True)
class Cause:
    klass: str
    outcome: str
    filter: Filter | None  # None for failures that fit no pattern
    members: list[Result]  # the smallest first
    passing: int  # cases that fit the filter and pass all the same
    fault: tuple[str, str] | None = None  # the name and description of a catalogued fault that gives the same answers

    @property
    def title(self) -> str:
        subject = describe(self.filter) if self.filter else "Other cases"
        return f"{subject}{'' if self.klass == 'valid' else f' ({self.klass})'}: {symptoms(self.members)}"

    @property
    def count(self) -> str:
        total = len(self.members)
        return f"{total} of {total + self.passing}" if self.filter else str(total)

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "class": self.klass,
            "outcome": self.outcome,
            "filter": self.filter and self.filter.to_keys(),
            "failing": len(self.members),
            "passing": self.passing,
            "example": self.members[0].id,
            "fault": self.fault and self.fault[0],
        }


def find_causes(results: Sequence[Result]) -> list[Cause]:
    """Covers the failures greedily. A case that fails otherwise, or was skipped, speaks neither for nor against."""
    groups: dict[tuple[str, str], list[int]] = {}
    for i, result in enumerate(results):
        if result.failed:
            groups.setdefault((result.klass, result.outcome), []).append(i)
    if not groups:
        return []
    index = Index(results)
    fine = index.bits(i for i, r in enumerate(results) if r.outcome in ("pass", "disputed") and r.side != "undefined")
    causes = []
    for (klass, outcome), positions in groups.items():
        left, passing = index.bits(positions), fine & index.sets["klass"][klass]
        for turn in range(_MOST):
            if not left:
                break
            found = index.best(left, passing, lambda hits, misses: hits * (hits / (hits + misses)) ** 1.5)
            hits, misses = (found.cases & left).bit_count(), (found.cases & passing).bit_count()
            if turn == _MOST - 1 or (turn and hits < misses / 8):
                causes.append(Cause(klass, outcome, None, _smallest_first(index, left), 0))
                break
            members = _smallest_first(index, found.cases & left)
            rule = _with_operator(found, members)
            misses = sum(rule.accepts(results[i], klass) for i in index.positions(found.cases & passing))
            causes.append(Cause(klass, outcome, rule, members, misses))
            left &= ~found.cases
    causes.sort(key=lambda c: (c.klass != "valid", _ORDER.index(c.outcome), c.filter is None, -len(c.members)))
    passed = [results[i] for i in index.positions(fine)]
    return [replace(c, fault=name_fault(c.members, passed)) if c.outcome == "wrong" else c for c in causes]


def _smallest_first(index: Index, cases: int) -> list[Result]:
    members: list[Any] = [index.subjects[i] for i in index.positions(cases)]
    return sorted(members, key=lambda r: (not r.shape or 0 in r.shape, r.dtype != "float32", math.prod(r.shape), r.id))


def _with_operator(found: Found, members: list[Result]) -> Filter:
    """Names the operator where all the failures have the same, even if other conditions imply it."""
    ops = {result.op for result in members}
    return replace(found.filter, op=tuple(ops)) if len(ops) == 1 else found.filter


def describe(rule: Filter) -> str:
    """Such as "SLICE of int8 at rank 5 with negative begin"."""

    def words(features: tuple[str, ...]) -> list[str]:
        return [
            feature.replace("-", " ") if not feature.startswith(("cuts", "breaks")) else feature for feature in features
        ]

    parts = [_listed([op.upper() for op in rule.op], "and") or "Any operator"]
    parts += [f"of {_listed(rule.dtype, 'or')}"] * bool(rule.dtype)
    parts += [f"at rank {_listed([str(rank) for rank in rule.rank], 'or')}"] * bool(rule.rank)
    parts += [f"from rank {rule.min_rank}"] * (rule.min_rank is not None)
    parts += [f"up to rank {rule.max_rank}"] * (rule.max_rank is not None)
    parts += [f"with {_listed(words(rule.having), 'and')}"] * bool(rule.having)
    parts += [f"without {_listed(words(rule.without), 'or')}"] * bool(rule.without)
    parts += [f"in {_listed(rule.match, 'or')}"] * bool(rule.match)
    return " ".join(parts)


def symptoms(members: Sequence[Result]) -> str:
    """What most of these failures look like."""
    seen = (r.detail.get("symptom", r.reason) if r.outcome == "wrong" else r.outcome for r in members)
    counts = Counter(_SYMPTOMS.get(str(symptom), "wrong values") for symptom in seen).most_common(2)
    return " or ".join(text for i, (text, count) in enumerate(counts) if not i or count > len(members) / 5)


def evidence(result: Result) -> str:
    """The one line that says most about a failure."""
    printed = [line.strip() for line in result.log.splitlines() if re.search(r"[A-Za-z]", line)]
    telling = next((line for line in printed if line.startswith("SUMMARY:")), printed[0] if printed else "")
    told = str(result.detail.get("text", ""))
    if result.outcome in ("wrong", "accepted"):
        return told if told and result.reason in ("", "values", "shape") else result.message
    message = result.message.strip().partition("\n")[0]
    return f"{message} ({telling[:200]})" if telling and result.outcome != "error" else message or result.outcome


def _listed(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
