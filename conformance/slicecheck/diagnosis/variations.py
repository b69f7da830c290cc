"""Varies a minimal call in one thing at a time, to learn what its bug does without."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from slicecheck.corpus.case import Case
from slicecheck.corpus.smaller import with_dtype
from slicecheck.diagnosis.bad_values import bad_value, spoils_one_element
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.looks import COARSE, Look
from slicecheck.diagnosis.trails import Trail, fails_in
from slicecheck.results.controls import holds
from slicecheck.results.result import Result
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops.base import Surround

_WHOLE, _UNIT = Surround(2, range(2)), Surround(1, range(1))
_TINY = 2  # elements
_HALVES = {64: "float32", 16: "uint8"}  # by bits


def vary_dtype(trail: Trail, lab: Lab, dtypes: Iterable[str]) -> None:
    if trail.case.values is not None:
        return
    for dtype in dtypes:
        other = with_dtype(trail.case, dtype)
        if (result := lab.result(other)) and holds(result):
            if dtype not in COARSE or trail.result.reason != "values":
                trail.passing_dtypes.add(dtype)
        elif result and _may_share_code(trail, other, result, lab):
            beside = [with_dtype(near, dtype) for near in trail.border if near.dtype == trail.case.dtype]
            if _same_edge(trail, lab, other, beside):
                trail.add([other])
    if trail.case.quantization and fails_in(other := replace(trail.case, quantization=None), lab, trail.manner):
        trail.add([other])


def _may_share_code(trail: Trail, other: Case, result: Result, lab: Lab) -> bool:
    """Wrong values that float32 escapes are about a width or a kind of number. Another dtype may have its own bug."""
    if trail.case.dtype == "float32" or trail.result.reason != "values":
        return True
    ours, theirs = DTYPES[trail.case.dtype], DTYPES[other.dtype]
    akin = ours.bits == theirs.bits or ours.kind.removeprefix("u") == theirs.kind.removeprefix("u")
    unwritten = trail.result.detail.symptom == result.detail.symptom == Look.UNWRITTEN
    if not unwritten and (not akin or spoils_one_element(trail.case, lab) != spoils_one_element(other, lab)):
        return False
    return not bad_value(other, result, lab)


def vary_axes(trail: Trail, lab: Lab) -> None:
    """Another axis before or after its own tells a rank from a length, and a row from any axis."""
    for before, after in (((_UNIT,), ()), ((_WHOLE,), ()), ((), (_WHOLE,))):
        other = _embedded(trail.case, before, after)
        if _same_edge(trail, lab, other, [_embedded(near, before, after) for near in trail.border]):
            trail.add([other])


def with_another_axis(case: Case) -> list[Case]:
    """Before its own, and after."""
    return [_embedded(case, (_WHOLE,), ()), _embedded(case, (), (_WHOLE,))]


def vary_width(trail: Trail, lab: Lab) -> None:
    """A bug that counts bytes needs fewer elements of a wider dtype. Pairs of half its width have the same bytes."""
    case = trail.case
    if case.values is not None or not (half := _HALVES.get(DTYPES[case.dtype].bits)):
        return
    if case.size > _TINY:
        beside = [in_pairs(near, half) for near in trail.border if near.dtype == case.dtype]
    else:  # nothing smaller shows an edge, so float32 has to pass. That leaves a tiny 64-bit call to its own dtype
        beside = [in_pairs(case, "float32")] if half != "float32" else []
    if beside and _same_edge(trail, lab, pairs := in_pairs(case, half), beside):
        trail.add([pairs])


def in_pairs(case: Case, dtype: str) -> Case:
    return with_dtype(_embedded(case, (), (_WHOLE,)), dtype)


def _same_edge(trail: Trail, lab: Lab, failing: Case, passing: list[Case]) -> bool:
    """If the calls beside it fail too, the variation has run into a wider bug."""
    if not fails_in(failing, lab, trail.manner, trail.look):
        return False
    return not any(fails_in(near, lab, trail.manner, trail.look) for near in passing[:1])


def _embedded(case: Case, before: tuple[Surround, ...], after: tuple[Surround, ...]) -> Case:
    shape = (*(axis.length for axis in before), *case.shape, *(axis.length for axis in after))
    values = case.values if shape == (1, *case.shape) else None
    return replace(case, shape=shape, params=case.params.embed(case.shape, before, after), values=values)
