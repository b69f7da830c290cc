"""The signs by which two trails, compared by themselves, are one bug."""

from __future__ import annotations

import math

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.diagnosis.looks import Look, may_agree
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import family
from slicecheck.results.outcome import Outcome
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES

PATHS = frozenset({"runtime-indices", "int64-indices", "explicit-values"})  # each has room for many bugs
_STRIDES = frozenset({"wide-stride", "negative-stride"})
_EMPTY = frozenset({"empty-output", "empty-input"})
_TELLING_SIZE = 8  # elements. Many bugs need fewer
_SPREAD = 4  # between the smallest inputs on which one bug shows


def need_the_same(a: Trail, b: Trail) -> bool:
    if a.case.op == b.case.op and a.of_value and b.of_value:
        return ("int" in a.case.dtype) == ("int" in b.case.dtype)
    if not a.families or a.families != b.families or not same_dtypes(a, b):
        return False
    if a.manner != b.manner and not in_common(a, b):
        return False
    # Wrong answers of two operators can be compared, and have been.
    return a.case.op == b.case.op or (a.manner == b.manner and a.result.outcome != Outcome.WRONG)


def are_variants(a: Trail, b: Trail) -> bool:
    """Whether one is the other's failure again, although it has other features."""
    if _same_bytes(a, b):
        return True
    if not same_dtypes(a, b):
        return False
    if _same_overflow(a, b):
        return True
    if a.case.op != b.case.op:
        return False
    if _same_but_for_direction(a, b):
        return True
    plain, other = sorted((a, b), key=lambda trail: (len(trail.core), trail.case.size))
    signs = _same_threshold, _same_runs, _same_reversal, _same_but_empty, _same_wrong_rank
    return _fail_alike(a, b) and any(sign(plain, other) for sign in signs)


def in_common(a: Trail, b: Trail) -> frozenset[str]:
    """The families of the very features that both need. A clamped begin and a clamped end are only akin."""
    names = {family(feature) for feature in a.core}
    return frozenset(family(feature) or feature for feature in (a.core & b.core) - names)


def same_dtypes(a: Trail, b: Trail) -> bool:
    if a.case.quantization == b.case.quantization != DEFAULT_QUANTIZATION.get(a.case.dtype) and a.case.quantization:
        return True  # it is about these parameters
    return a.case.dtype == b.case.dtype or a.case.dtype in b.reach.dtypes or b.case.dtype in a.reach.dtypes


def _fail_alike(a: Trail, b: Trail) -> bool:
    return a.manner == b.manner and may_agree(a.look, b.look)


def _same_bytes(a: Trail, b: Trail) -> bool:
    """A loop over bytes goes wrong in each narrow dtype, at another number of elements."""
    if a.core or b.core or a.of_value or b.of_value or a.case.op != b.case.op or not _fail_alike(a, b):
        return False
    for flags, other in ((a, b), (b, a)):  # a wrong bool is often right by chance, so it may need a few more
        if flags.case.dtype == "bool" and {"int8", "uint8"} <= other.reach.dtypes:
            return other.case.size <= flags.case.size <= _SPREAD * other.case.size
    (narrow, low), (wide, high) = sorted((DTYPES[t.case.dtype].bits, t.case.size) for t in (a, b))
    return 0 < narrow < wide < 32 and 1 < high < low and abs(wide * high - narrow * low) < wide


def _same_overflow(a: Trail, b: Trail) -> bool:
    """A narrow integer goes wrong in many ways, all at about its limit. One of 16 bits or more spans operators."""
    low, high = sorted(max(trail.traits.sizes) for trail in (a, b))
    least = 1 << 7 if a.case.op == b.case.op else 1 << 15
    return least <= low and high <= min(2 * low + 2, 1 << 25) and may_agree(a.look, b.look)


def _same_but_for_direction(a: Trail, b: Trail) -> bool:
    """Any stride but 1 may set a bug off. Many bugs need only a stride, so the two must share something more."""
    rest = _beside_the_stride(a)
    if not (a.families & _STRIDES and b.families & _STRIDES) or rest != _beside_the_stride(b):
        return False
    return bool(rest) or (_fail_alike(a, b) and a.traits.rank == b.traits.rank > 1)


def _beside_the_stride(trail: Trail) -> frozenset[str]:
    """A reversal needs a mask only to end on element 0."""
    masks = {family("end-mask")} if "negative-stride" in trail.core else set()
    return trail.families - _STRIDES - masks


def _same_threshold(plain: Trail, other: Trail) -> bool:
    """A failure that needs only a size shows under other features too, at about that size and at no lower rank."""
    if other.traits.outputs < plain.traits.outputs:
        return False
    if plain.core or plain.result.detail.symptom != other.result.detail.symptom:
        return False
    telling = not other.core or plain.case.size >= _TELLING_SIZE
    near = plain.case.size <= other.case.size <= _SPREAD * plain.case.size
    return telling and near and plain.traits.rank <= other.traits.rank


def _same_runs(plain: Trail, strided: Trail) -> bool:
    """A stride only cuts the copy into runs. A bug that needs runs of some length, or some number, then shows too."""
    if plain.core or not strided.core & _STRIDES:
        return False
    (length, count), (strided_length, strided_count) = _runs(plain.case), _runs(strided.case)
    return 2 <= length <= strided_length < 2 * length or 3 <= count <= strided_count < 2 * count


def _runs(case: Case) -> tuple[int, int]:
    """How many elements of its first output lie side by side in the input, and how many such runs there are."""
    if not (windows := legal_windows(case.params, case.shape)):
        return 1, 0
    run = 1
    for kept, length in reversed(list(zip(windows[0].axes, case.shape, strict=True))):
        run *= len(kept) if kept.step == 1 else 1
        if kept != range(length):
            break
    return run, math.prod(windows[0].shape) // max(run, 1)


def _same_reversal(a: Trail, b: Trail) -> bool:
    """To end on element 0, a reversal needs a mask or an end outside the axis. Then neither is the bug."""
    if "negative-stride" not in a.core & b.core or a.case.shape != b.case.shape:
        return False
    ours, theirs = (legal_windows(trail.case.params, trail.case.shape) for trail in (a, b))
    return ours == theirs and bool(ours and all(ours[0].axes)) and a.result.reason == "values"


def _same_but_empty(plain: Trail, other: Trail) -> bool:
    """An empty output is often only the far end of a wrong bound."""
    if plain.families & _EMPTY or not other.families & _EMPTY or other.families - _EMPTY != plain.families:
        return False
    valid = plain.result.klass == other.result.klass == CaseClass.VALID
    return valid and plain.traits.rank == other.traits.rank and plain.case.size > 1


def _same_wrong_rank(plain: Trail, other: Trail) -> bool:
    """What gets a plain call's rank wrong does so under any mask too."""
    return not plain.core and plain.look == other.look == Look.RANK
