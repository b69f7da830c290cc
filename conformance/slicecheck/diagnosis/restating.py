"""Asks one operator for the same bytes in other words, or in another dtype. The same wrong bytes are the same bug."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from slicecheck.corpus import values
from slicecheck.corpus.case import Case
from slicecheck.corpus.smaller import with_dtype
from slicecheck.corpus.spelling import as_stride, whole_and_part
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.looks import first_wrong
from slicecheck.diagnosis.manners import manner_or_message
from slicecheck.diagnosis.trails import Link, Trail, follow
from slicecheck.diagnosis.variations import in_pairs, with_another_axis
from slicecheck.results.explain import digest
from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import RawTensor
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, to_bytes

_TELLING = (Outcome.WRONG, Outcome.CRASH)  # a refusal may be about the very words
_WHOLE = {"whole-input", "one-output"}
_LONG = 23  # elements: more than a vector, and no multiple of one


def restated(trail: Trail, dtypes: Iterable[str], lab: Lab, trails: list[Trail]) -> Iterator[Link]:
    case = trail.case
    if trail.result.klass != CaseClass.VALID or trail.result.outcome not in _TELLING or case.context:
        return
    if trail.of_value:
        calls = list(_in_its_width(case, dtypes, lab))
    else:
        calls = [*_in_float32(trail, lab), *_as_stride(case, lab), *_as_part(trail, lab)]
    for call in calls:
        other = follow(call, lab, trails)
        if other and 2 * other.case.size >= case.size:  # a minimal call that shrinks far has met a wider bug
            yield trail, other


def _as_stride(case: Case, lab: Lab) -> Iterator[Case]:
    """Many kernels copy a column and a stride in one loop.

    A lost stride and a block copy give one answer on a tiny call, so one with another axis has to agree too.
    """
    for call in (with_another_axis(case)[0], case):
        if not (words := as_stride(call.params, call.shape)):
            return
        there = replace(call, shape=words[0], params=words[1])
        if not _fare_alike(call, replace(there, values=to_bytes(call.call().input)), lab):
            return
    yield there


def _as_part(trail: Trail, lab: Lab) -> Iterator[Case]:
    """A whole input may take a shortcut, or the common copy. That copy spoils the same places in a part of an input.

    Two bugs can each spoil all of a tiny output, so a long one has to agree too, and be right somewhere.
    """
    case = trail.case
    if trail.result.reason != "values" or len(case.shape) > 1 or case.values or _WHOLE.isdisjoint(case.features):
        return

    def calls(count: int) -> list[Case]:
        return [replace(case, shape=shape, params=params) for shape, params in whole_and_part(case.params, count)]

    whole, part = (_spoilt(call, lab) for call in calls(_LONG))
    if not whole or whole != part or "." not in whole.marks:
        return
    whole, part = (_spoilt(call, lab) for call in calls(case.size))
    if whole and whole == part and whole.symptom == trail.result.detail.symptom:
        yield calls(case.size)[-1]


class _Spoilt(NamedTuple):
    symptom: str
    first: int | None
    marks: str  # of the elements around that


def _spoilt(case: Case, lab: Lab) -> _Spoilt | None:
    """If its first output has wrong values."""
    result = lab.result(case)
    if not result or result.reason != "values" or result.detail.output or not result.detail.actual:
        return None
    return _Spoilt(result.detail.symptom, first_wrong(result), result.detail.actual.marks)


def _in_its_width(case: Case, dtypes: Iterable[str], lab: Lab) -> Iterator[Case]:
    """A path for one width spoils the same bytes in each dtype of that width, and a conversion does not."""
    bits = DTYPES[case.dtype].bits
    if bits <= 8 or case.dtype == "float32":  # two conversions may agree on one byte, and float32 has been asked
        return
    for dtype in dtypes:
        if dtype != case.dtype and DTYPES[dtype].bits == bits:
            there = replace(with_dtype(case, dtype), values=case.values)
            if _fare_alike(case, there, lab):
                yield there


def _in_float32(trail: Trail, lab: Lab) -> Iterator[Case]:
    """An element of 64 bits has the bytes of two of 32."""
    case = trail.case
    if DTYPES[case.dtype].bits != 64 or trail.result.reason != "values":
        return
    there = in_pairs(case, "float32")
    given = replace(there, values=to_bytes(case.call().input))
    result = lab.result(given)
    if result and result.reason == "values" and result.detail.actual:
        halves = values.decode(result.detail.actual.cells, "float32")  # the excerpt may not be the whole answer
        if halves.size % 2 == 0 and digest([RawTensor.of(halves.view("u8"))]) == trail.result.detail.answer:
            yield there if case.values is None else given


def _fare_alike(ours: Case, theirs: Case, lab: Lab) -> bool:
    a, b = lab.result(ours), lab.result(theirs)
    return bool(a and b and (manner_or_message(a), a.detail.answer) == (manner_or_message(b), b.detail.answer))
