"""Asks other operators for the elements of a minimal call, to see if they share its bug."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from slicecheck.corpus.case import Case
from slicecheck.corpus.spelling import as_operator
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.trails import Link, Trail, follow
from slicecheck.diagnosis.variations import with_another_axis
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import to_bytes

_TINY = 4  # elements


def in_other_operators(trail: Trail, ops: Iterable[str], lab: Lab, trails: list[Trail]) -> Iterator[Link]:
    """The same wrong answer, with the same edge, is the same bug."""
    if trail.case.context or trail.result.klass != CaseClass.VALID:
        return
    given = replace(trail.case, values=to_bytes(trail.case.call().input))
    for op in ops:
        calls = _translated(given, op)
        there, result = _first_failure(calls, lab)
        if calls and not there and all(map(lab.result, calls)):
            trail.passing_ops.add(op)
        if not there or not result or _answer(result) != _answer(trail.result):
            continue
        beside = (case for near in trail.border for case in _translated(near, op))
        if not any((seen := lab.result(case)) and manner(seen) == trail.manner for case in beside):
            other = follow(replace(there, values=trail.case.values), lab, trails)
            if other and (trail.case.size > _TINY or _agree_beyond(trail.case, op, lab)):
                yield trail, other


def as_slice(case: Case, result: Result, ops: Iterable[str], lab: Lab, trails: list[Trail]) -> Trail | None:
    """The interpreter slices more dtypes than it splits. So a wrong piece may lead to a trail, if sliced as wrongly."""
    if not case.params.OUTPUTS_FIELD or result.reason != "values":
        return None
    given, piece = replace(case, values=to_bytes(case.call().input)), result.detail.output or 0
    for op in ops:
        there, seen = _first_failure(_translated(given, op)[piece : piece + 1], lab)
        if there and seen and seen.detail.actual == result.detail.actual:
            return follow(replace(there, values=case.values), lab, trails)
    return None


def _agree_beyond(case: Case, op: str, lab: Lab) -> bool:
    """Two bugs can give one answer on a tiny call. With another axis, often only one of them still shows."""
    return all(
        bool(_first_failure([wider], lab)[0]) == bool(_first_failure(_translated(wider, op), lab)[0])
        for wider in with_another_axis(case)
    )


def _translated(case: Case, op: str) -> list[Case]:
    return [replace(case, params=params) for params in as_operator(case.params, case.shape, op)]


def _first_failure(cases: list[Case], lab: Lab) -> tuple[Case, Result] | tuple[None, None]:
    for case in cases:
        if (result := lab.result(case)) and result.failed:
            return case, result
    return None, None


def _answer(result: Result) -> object:
    """Stray memory differs from call to call."""
    actual = result.detail.actual
    if actual is None or result.detail.symptom == "foreign":
        return manner(result), result.detail.symptom
    return manner(result), actual.shape, actual.cells
