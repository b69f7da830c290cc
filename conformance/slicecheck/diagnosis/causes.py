"""A cause: the failures that one bug explains, and the words for them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slicecheck.corpus.filters import Filter
from slicecheck.corpus.smaller import CONVERTED
from slicecheck.diagnosis.habits import pattern_in_words
from slicecheck.diagnosis.manners import evidence
from slicecheck.diagnosis.surroundings import ARRANGEMENTS, is_neighbour
from slicecheck.diagnosis.terms import implied_by
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.support.text import listed
from sliceoracle.classes import CaseClass
from sliceoracle.contexts import CONTEXTS
from sliceoracle.ops import OPS

_WORDS = {
    "quantized": "quantization",
    "unquantized": "no quantization",
    "large": "a large input",
    "runtime-indices": "run-time indices",
    "size-minus-one": "a size of -1",
    "minus-one-not-last": "a -1 before the last size",
    "in-context": "a context",
}
_PLACES = {
    "cuts-first-axis": "on the first axis",
    "cuts-middle-axis": "on a middle axis",
    "cuts-last-axis": "on the last axis",
    "cuts-several-axes": "on several axes",
}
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
_DTYPES = 6  # that a title names
_DID_NOT_RUN = (Outcome.SKIPPED, Outcome.INCONCLUSIVE, Outcome.NOT_RUN)


@dataclass(frozen=True)
class Cause:
    members: list[Result]  # the smallest first
    filter: Filter  # takes them all
    fitting: dict[Outcome, int]  # what became of the cases that fit its description, the members included
    finding: Finding | None = None  # if it was found by experiment, and not guessed from the results
    fault: tuple[str, str] | None = None  # the name and description of a catalogued fault that gives the same answers
    not_implemented: bool = False  # its members are refused for a whole dtype, rank or feature
    reason: str = ""  # the baseline's, if that knows all the members

    @property
    def example(self) -> Result:
        """The minimal call, if one was found; or else the smallest member that stands for it."""
        return self.finding.minimal if self.finding else self.members[0]

    @property
    def minimal(self) -> str:
        """That call, unless no experiments were left to shrink one."""
        return self.example.call if self.finding and self.example.id not in self.finding.cases else ""

    @property
    def _spoken(self) -> Filter:
        implied = self.finding.implied if self.finding else ()
        return replace(self.filter, having=tuple(feature for feature in self.filter.having if feature not in implied))

    @property
    def klass(self) -> CaseClass:
        return self.example.klass

    @property
    def outcome(self) -> Outcome:
        return Counter(result.outcome for result in self.members).most_common(1)[0][0]

    @property
    def title(self) -> str:
        if self.example.after:
            return f"Only after other calls: {symptoms(self.members)}"
        subject = describe(self._spoken, self.finding.others if self.finding else ())
        klass = "" if self.klass == CaseClass.VALID else f" ({self.klass})"
        alone = "; right alone" if all(map(is_right_alone, self.members)) else ""
        return f"{subject}{klass}: {symptoms(self.members)}{alone}"

    @property
    def count(self) -> str:
        """Its members, of the cases that fit its description and ran."""
        ran = sum(count for outcome, count in self.fitting.items() if outcome not in _DID_NOT_RUN)
        return f"{len(self.members):,} of {max(ran, len(self.members)):,}"

    @property
    def needs(self) -> str:
        """Such as "a row of 256 or more; any dtype". Only experiments can tell."""
        if not self.finding:
            return ""
        return "; ".join(
            [*_needs(_worth_saying(self._spoken, self.finding.others)), *self.finding.others, *self.finding.immaterial]
        )

    @property
    def pattern(self) -> str:
        """What its wrong outputs are like, if that points to a part of the copy."""
        return pattern_in_words(self.members)

    @property
    def reach(self) -> str:
        """Whether a converted model can meet it."""
        count = sum(CONVERTED in result.features for result in self.members)
        if count:
            return f"TensorFlow's converter writes {count:,} of these cases"
        return "TensorFlow's converter writes none of these cases for an input of fixed shape"

    def report(self) -> list[tuple[str, str]]:
        """What a bug report would say, as labels and lines, the same in every view."""
        lines = {
            "Minimal": self.minimal,
            "Example": "" if self.minimal else f"{self.example.id}: {self.example.call}",
            "Result": evidence(self.example)[:300],
            "Pattern": self.pattern,
            "Needs": self.needs,
            "Passes": self.finding.nearby if self.finding else "",
            "Also": "; ".join(self.finding.also) if self.finding else "",
            "Case": self.members[0].id if self.minimal else "",
            "Reach": self.reach if self.klass == CaseClass.VALID and not self.example.after else "",
            "Fault": f"it answers like `{self.fault[0]}`: {self.fault[1]}" if self.fault else "",
            "Known": self.reason,
        }
        return [(label, line) for label, line in lines.items() if line]

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "class": self.klass,
            "outcome": self.outcome,
            "filter": self.filter.to_keys(),
            "failing": len(self.members),
            "passing": self.fitting.get(Outcome.PASS, 0) + self.fitting.get(Outcome.DISPUTED, 0),
            "example": self.members[0].id,
            "fault": self.fault and self.fault[0],
            "minimal": self.minimal or None,
            "pattern": self.pattern,
            "needs": self.needs,
            "passes": self.finding and self.finding.nearby,
            "also": list(self.finding.also) if self.finding else [],
            "converter_writes": any(CONVERTED in result.features for result in self.members),
            "not_implemented": self.not_implemented,
            "cases": [result.id for result in self.members],
        }


def is_right_alone(result: Result) -> bool:
    """Whether it is in a context, and its operator passed without that."""
    return "in-context" in result.features and result.control is not None and result.control.outcome == Outcome.PASS


def smallest_first(results: Iterable[Result]) -> list[Result]:
    """Valid before others, and float32 with some elements before what is harder to read."""

    def place(r: Result) -> tuple[object, ...]:
        odd = r.klass != CaseClass.VALID, "in-context" in r.features, not r.shape or 0 in r.shape, r.dtype != "float32"
        return *odd, math.prod(r.shape) * len(r.shape), r.id

    return sorted(results, key=place)


def describe(rule: Filter, others: Sequence[str] = ()) -> str:
    """Such as "SLICE on int8 at rank 5 with negative begin"."""
    every = not rule.op or set(rule.op) == set(OPS)
    operators = "All operators" if every else listed(op.upper() for op in rule.op)
    return " ".join([operators, *_conditions(_worth_saying(rule, others), others)])


def _worth_saying(rule: Filter, others: Sequence[str]) -> Filter:
    implied = implied_by(others)
    return replace(rule, having=tuple(feature for feature in rule.having if feature not in implied))


def _conditions(rule: Filter, others: Sequence[str]) -> Iterator[str]:
    if 0 < len(rule.dtype) <= _DTYPES:
        yield f"on {listed(rule.dtype, 'or')}"
    elif rule.dtype:
        yield f"on {len(rule.dtype)} dtypes"
    if rule.rank:
        yield f"at rank {listed(rule.rank, 'or')}"
    if rule.min_rank is not None:
        yield f"from rank {rule.min_rank}"
    if rule.max_rank is not None:
        yield f"up to rank {rule.max_rank}"
    yield from (_PLACES[feature] for feature in rule.having if feature in _PLACES)
    neighbours = list(filter(is_neighbour, others))
    neighbours += [in_words(feature) for feature in rule.having if feature in CONTEXTS]
    said = {*_PLACES, *CONTEXTS, "in-context" if neighbours or ARRANGEMENTS.keys() & others else ""}
    features = [feature for feature in rule.having if feature not in said]
    if having := [*map(in_words, features), *(words for words in others if words not in neighbours)]:
        yield f"with {listed(having)}"
    if neighbours:
        yield ", ".join(neighbours)
    if rule.without:
        yield f"without {listed((f if f in CONTEXTS else in_words(f) for f in rule.without), 'or')}"
    if rule.match:
        yield f"in {listed(rule.match, 'or')}"


def _needs(rule: Filter) -> Iterator[str]:
    if rule.dtype:
        yield listed(rule.dtype, "or")
    if rule.rank:
        yield f"rank {listed(rule.rank, 'or')}"
    if rule.min_rank is not None:
        yield f"rank {rule.min_rank} or more"
    if rule.max_rank is not None:
        yield f"rank {rule.max_rank} or less"
    yield from map(in_words, rule.having)


def in_words(feature: str) -> str:
    if feature in CONTEXTS:
        return CONTEXTS[feature].where
    if feature in _PLACES:
        return f"a cut {_PLACES[feature]}"
    if feature.startswith("breaks-"):
        return f"a breach of {feature.removeprefix('breaks-')}"
    return _WORDS.get(feature, feature.replace("-", " "))


def symptoms(members: Sequence[Result], most: int = 2) -> str:
    """What most of these failures look like."""
    seen = ((r.detail.symptom or r.reason) if r.outcome == Outcome.WRONG else r.outcome for r in members)
    counts = Counter(_SYMPTOMS.get(str(symptom), "wrong values") for symptom in seen).most_common(most)
    return " or ".join(text for i, (text, count) in enumerate(counts) if not i or count > len(members) / 5)
