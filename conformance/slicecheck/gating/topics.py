"""What a baseline needs entries for: each cause of failures, and each reason for skips."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.causes import Cause, describe
from slicecheck.diagnosis.gaps import Gap, find_gaps
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.diagnosis.guess import Guesser
from slicecheck.diagnosis.manners import evidence, manner
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, kind
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass

# A skip hides a refusal, and a refusal a wrong answer. In this order, entries need the fewest exceptions.
_KINDS = (Outcome.REFUSED, Outcome.ERROR, Outcome.WRONG)
_QUOTED = 200  # characters of a message


class Topic(NamedTuple):
    reason: str
    filter: Filter  # takes all its cases
    ids: frozenset[str]
    reliable: bool  # hardly a case that the filter takes passes
    is_gap: bool = False  # a whole dtype, rank or feature: then the cases that were not run fail too


def topics(results: list[Result], findings: Sequence[Finding]) -> Iterator[Topic]:
    """In the order of their entries. A cause has one for each kind of outcome that it shows."""
    gaps = find_gaps(results, findings)
    yield from skip_topics(results, gaps)
    causes = sorted(find_causes(results, findings, gaps), key=_place)
    for wanted in _KINDS:
        for cause in causes:
            if members := [result for result in cause.members if kind(result.outcome) == wanted]:
                is_gap = cause.not_implemented and _has_condition(cause.filter)
                # Invalid and disputed cases may be refused, so they pass.
                rule = replace(cause.filter, klass=(CaseClass.VALID,)) if is_gap else cause.filter
                yield Topic(_reason(cause), rule, _ids(members), _is_reliable(cause), is_gap)


def skip_topics(results: list[Result], gaps: Sequence[Gap]) -> Iterator[Topic]:
    """Those of each gap, then the others by their message."""
    left = [result for result in results if result.outcome == Outcome.SKIPPED]
    for gap in gaps:
        members = [result for result in left if gap.filter.accepts(result, result.klass)]
        if members and gap.outcome == Outcome.SKIPPED:
            yield _skips(members, gap.filter)._replace(is_gap=_has_condition(gap.filter))
            left = [result for result in left if not gap.filter.accepts(result, result.klass)]
    by_message: dict[object, list[Result]] = {}
    for result in left:
        by_message.setdefault(manner(result), []).append(result)
    guesser = Guesser(results)
    for members in by_message.values():
        yield _skips(members, guesser.filter(members))._replace(reliable=False)


def _skips(members: list[Result], rule: Filter) -> Topic:
    return Topic(f"{describe(rule)}: skipped: {_quote(members[0])}", rule, _ids(members), True)


def _has_condition(rule: Filter) -> bool:
    """An operator that fails on a whole selection may yet work outside it."""
    return replace(rule, op=()) != Filter()


def _place(cause: Cause) -> tuple[bool, bool, bool, int]:
    """Sure causes go first. Among bugs, a narrow one goes before a wide one, whose entry would take its cases."""
    size = len(cause.members) if cause.finding and not cause.not_implemented else -len(cause.members)
    return not cause.not_implemented, not _is_reliable(cause), cause.finding is None, size


def _is_reliable(cause: Cause) -> bool:
    return cause.fitting.get(Outcome.PASS, 0) <= len(cause.members) / 10


def _reason(cause: Cause) -> str:
    """Without wrong values, which may differ from run to run."""
    example = cause.example
    said = f" ({_quote(example)})" if example.outcome in (Outcome.REFUSED, Outcome.ERROR) else ""
    return f"{cause.title}, as in {example.call}{said}"


def _quote(result: Result) -> str:
    """Without the folders of the files that it names."""
    return re.sub(r"[\w./-]*/(?=\w+\.\w)", "", evidence(result))[:_QUOTED]


def _ids(results: list[Result]) -> frozenset[str]:
    return frozenset(result.id for result in results)
