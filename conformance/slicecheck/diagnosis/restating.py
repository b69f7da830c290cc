"""Asks one operator for the same bytes in other words, or in another dtype. The same wrong bytes are the same bug."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from slicecheck.corpus import values
from slicecheck.corpus.case import Case
from slicecheck.corpus.smaller import with_dtype
from slicecheck.corpus.spelling import as_stride
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.trails import Link, Trail, follow
from slicecheck.diagnosis.variations import in_pairs, with_another_axis
from slicecheck.results.explain import digest
from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import RawTensor
from sliceoracle.dtypes import DTYPES, to_bytes


def restated(trail: Trail, dtypes: Iterable[str], lab: Lab, trails: list[Trail]) -> Iterator[Link]:
    case = trail.case
    if trail.result.outcome != Outcome.WRONG or case.context:
        return
    if trail.of_value:
        calls = list(_in_its_width(case, dtypes, lab))
    else:
        calls = [*_in_float32(trail, lab), *_as_stride(case, lab)]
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
    return bool(a and b and (a.outcome, a.detail.answer) == (b.outcome, b.detail.answer))
