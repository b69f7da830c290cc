"""A twin is a catalogued fault that gives the same wrong answers as a trail. It shows where that bug would end."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.naming import LEAST_ANSWERS, answers_alike, is_right
from slicecheck.diagnosis.trails import Trail
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result

if TYPE_CHECKING:
    from slicecheck.strength.fault import Fault

_SAMPLE, _QUICK = 12, 5000  # so many of a trail's failures are compared, of fewer elements
_LARGEST = 70_000  # elements of a minimal call. That covers indices in 16 bits
_MOST = 0.6  # of the sample. A second bug may change some answers, or hide among them


class Twins(NamedTuple):
    faults: tuple[Fault, ...] = ()
    proven: bool = False  # on enough different answers to rule out chance

    def overlap(self, other: Twins) -> bool:
        return any(ours is theirs for ours in self.faults for theirs in other.faults)

    def show_in(self, case: Case) -> bool:
        return not all(is_right(fault, case) for fault in self.faults)


def find_twins(trail: Trail, failures: Sequence[tuple[Case, Result]], without: Collection[str]) -> Twins:
    """`failures` are those of the run that the trail explains."""
    if not _comparable(trail.case, trail.result, _LARGEST):
        return Twins()
    from slicecheck.strength.catalogue import FAULTS  # only a run with wrong answers pays for the import

    usable = [(case, result) for case, result in failures if _comparable(case, result, _QUICK)]
    sample = usable[:: 1 + len(usable) // _SAMPLE]
    faults, proven = [], False
    for fault in FAULTS:
        if fault.name not in without and answers_alike(fault, trail.case, trail.result):
            alike = [trail.result, *(result for case, result in sample if answers_alike(fault, case, result))]
            if len(alike) >= _MOST * (1 + len(sample)):
                faults.append(fault)
                proven |= len({result.detail.answer for result in alike}) >= LEAST_ANSWERS
    return Twins(tuple(faults), proven)


def _comparable(case: Case, result: Result, elements: int) -> bool:
    return result.outcome == Outcome.WRONG and bool(result.detail.answer) and not case.context and case.size < elements
