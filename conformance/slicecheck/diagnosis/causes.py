"""Groups failures into causes: what their cases share and the passing ones lack."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.induction import Index, Match
from slicecheck.diagnosis.naming import name_fault
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.support.text import counted
from sliceoracle.classes import CaseClass

_MOST = 16  # causes for one kind of failure; the last takes all that are left
_CAUSE_BITS = 20  # what one more cause costs a reader
# Silent wrong answers come first: nobody notices them in a product.
_ORDER = ("wrong", "crash", "timeout", "error", "refused", "accepted")
_WORDS = {"quantized": "quantization", "unquantized": "no quantization", "large": "a large input"}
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
    "state": "the next legal call goes wrong",
}


@dataclass(frozen=True)
class Cause:
    klass: str
    outcome: str
    filter: Filter
    members: list[Result]  # the smallest first
    passing: int  # cases that fit the filter and do not fail in this way
    fault: tuple[str, str] | None = None  # the name and description of a catalogued fault that gives the same answers

    @property
    def title(self) -> str:
        return f"{describe(self.filter)}{'' if self.klass == 'valid' else f' ({self.klass})'}: {symptoms(self.members)}"

    @property
    def count(self) -> str:
        return f"{len(self.members)} of {len(self.members) + self.passing}"

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "class": self.klass,
            "outcome": self.outcome,
            "filter": self.filter.to_keys(),
            "failing": len(self.members),
            "passing": self.passing,
            "example": self.members[0].id,
            "fault": self.fault and self.fault[0],
        }


def find_causes(results: Sequence[Result]) -> list[Cause]:
    """A case that was skipped, or failed before the fault could show, speaks neither for a cause nor against it."""
    by_operator: dict[tuple[str, str, str], list[int]] = {}
    for i, result in enumerate(results):
        if result.failed:
            by_operator.setdefault((result.klass, result.outcome, result.op), []).append(i)
    if not by_operator:
        return []
    index = Index(results)
    # Operators share a cause only if they mostly fail alike.
    groups: Counter[tuple[str, str, str]] = Counter()
    for (klass, outcome, _), positions in by_operator.items():
        groups[klass, outcome, symptoms([results[i] for i in positions], most=1)] += index.bits(positions)
    fine = index.bits(
        i for i, r in enumerate(results) if r.outcome in (Outcome.PASS, Outcome.DISPUTED) and not r.undefined
    )
    passed = [results[i] for i in index.positions(fine)]
    ran = index.bits(
        i for i, result in enumerate(results) if result.outcome in (Outcome.WRONG, Outcome.CRASH, Outcome.TIMEOUT)
    )

    def against(klass: str, outcome: str) -> int:
        return (fine | ran if outcome == Outcome.REFUSED else fine) & index.sets["klass"][klass]

    parts: dict[tuple[str, str, object], int] = {}
    for (klass, outcome, _), failing in groups.items():
        passing = against(klass, outcome)
        for cases in _merged(index, list(_cover(index, failing, passing)), passing):
            fault = name_fault(_smallest_first(index, cases), passed) if outcome == Outcome.WRONG else None
            key = (klass, outcome, fault or cases)  # the parts that one fault explains are one cause
            parts[key] = parts.get(key, 0) | cases
    causes = []
    for (klass, outcome, label), cases in parts.items():
        passing, members = against(klass, outcome), _smallest_first(index, cases)
        rule = index.envelope(cases, passing)[1].filter
        ops = tuple({result.op for result in members})
        rule = replace(rule, op=ops) if len(ops) == 1 else rule  # even where other conditions imply it
        misses = sum(rule.accepts(results[i], klass) for i in index.positions(passing))
        causes.append(Cause(klass, outcome, rule, members, misses, label if isinstance(label, tuple) else None))
    return sorted(causes, key=lambda c: (c.klass != CaseClass.VALID, _ORDER.index(c.outcome), -len(c.members)))


def _cover(index: Index, left: int, passing: int) -> Iterator[int]:
    """Takes off the largest group of failures that a filter describes well, until none is left."""
    for _ in range(_MOST - 1):
        if left:
            found = index.best(left, passing, lambda hits, misses: hits * (hits / (hits + misses)) ** 1.5)
            cases = _purified(index, found, left, passing).cases & left
            left &= ~cases
            yield cases
    if left:
        yield left


def _merged(index: Index, parts: list[int], passing: int) -> list[int]:
    """Joins parts wherever one description is shorter than several. Greedy covering chases accidents of the corpus."""

    singles = set(parts)

    @functools.cache
    def length(cases: int) -> float:
        bits, found = index.envelope(cases, passing)
        vague = (found.cases & passing).bit_count() > 20 * cases.bit_count() and cases not in singles
        return math.inf if vague else _CAUSE_BITS + bits

    while len(parts) > 1:
        options = [*itertools.combinations(parts, 2), *(tuple(parts[i:]) for i in range(len(parts) - 2))]
        saved, group = max((sum(map(length, group)) - length(sum(group)), group) for group in options)
        if saved <= 0:
            break
        parts = sorted([sum(group), *(part for part in parts if part not in group)], key=int.bit_count, reverse=True)
    return parts


def _purified(index: Index, found: Match, failing: int, passing: int) -> Match:
    """Without the dtypes that rode along with the others, although many of their cases pass."""

    def share(cases: int) -> float:
        return (cases & failing).bit_count() / (cases & (failing | passing)).bit_count()

    sets = {name: found.cases & index.sets["dtype"][name] for name in found.filter.dtype}
    kept = {name: cases for name, cases in sets.items() if cases & failing and share(cases) >= 0.8 * share(found.cases)}
    return Match(replace(found.filter, dtype=tuple(kept)), sum(kept.values())) if kept else found


def _smallest_first(index: Index, cases: int) -> list[Result]:
    members: list[Any] = [index.subjects[i] for i in index.positions(cases)]
    return sorted(
        members,
        key=lambda r: (not r.shape or 0 in r.shape, r.dtype != "float32", math.prod(r.shape) * len(r.shape), r.id),
    )


def describe(rule: Filter) -> str:
    """Such as "SLICE on int8 at rank 5 with negative begin"."""

    def words(features: tuple[str, ...]) -> list[str]:
        return [_WORDS.get(f, f if f.startswith(("cuts", "breaks")) else f.replace("-", " ")) for f in features]

    parts = [_listed([op.upper() for op in rule.op], "and") or "All operators"]
    parts += [f"on {_listed(rule.dtype, 'or')}"] * bool(rule.dtype)
    parts += [f"at rank {_listed([str(rank) for rank in rule.rank], 'or')}"] * bool(rule.rank)
    parts += [f"from rank {rule.min_rank}"] * (rule.min_rank is not None)
    parts += [f"up to rank {rule.max_rank}"] * (rule.max_rank is not None)
    parts += [f"with {_listed(words(rule.having), 'and')}"] * bool(rule.having)
    parts += [f"without {_listed(words(rule.without), 'or')}"] * bool(rule.without)
    parts += [f"in {_listed(rule.match, 'or')}"] * bool(rule.match)
    return " ".join(parts)


def symptoms(members: Sequence[Result], most: int = 2) -> str:
    """What most of these failures look like."""
    seen = ((r.detail.symptom or r.reason) if r.outcome == Outcome.WRONG else r.outcome for r in members)
    counts = Counter(_SYMPTOMS.get(str(symptom), "wrong values") for symptom in seen).most_common(most)
    return " or ".join(text for i, (text, count) in enumerate(counts) if not i or count > len(members) / 5)


def evidence(result: Result) -> str:
    """The one line that says most about a failure."""
    if not (after := result.after):
        return _own_evidence(result)
    latest = f", the last of them {after.last[-1]}" if after.last else ""
    return f"only after {counted(after.calls, 'other call')}{latest}: {_own_evidence(result)}"


def _own_evidence(result: Result) -> str:
    printed = [line.strip() for line in result.log.splitlines() if re.match(r"(?!INFO|I\d{4} ).*[A-Za-z]", line)]
    telling = next((line for line in printed if line.startswith("SUMMARY:")), printed[0] if printed else "")
    told = result.detail.text
    if result.outcome in (Outcome.WRONG, Outcome.ACCEPTED):
        return told if told and result.reason in ("", "values", "shape") else result.message
    message = result.message.strip().partition("\n")[0]
    return (
        f"{message} ({telling[:200]})"
        if telling and result.outcome not in (Outcome.ERROR, Outcome.SKIPPED)
        else message or result.outcome
    )


def _listed(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
