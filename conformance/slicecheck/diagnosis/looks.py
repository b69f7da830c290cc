"""What a wrong answer looks like. One bug seldom leaves elements unwritten here, and misreads them there."""

from __future__ import annotations

import math
from enum import StrEnum

from slicecheck.results.result import Result
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops import OPS

COARSE = ("bool", "int4")  # with so few values, a wrong element is often right by chance
_TELLING_BYTES = 4  # fewer wrong ones may look like poison by chance. Any number of misread ones may look rounded


class Look(StrEnum):
    UNWRITTEN = "unwritten"
    MISREAD = "misread"
    ALTERED = "altered"
    RANK = "rank"
    LENGTHS = "lengths"


def look(result: Result) -> Look | None:
    """None if the values do not tell. Stray memory can look like anything."""
    expected, actual, symptom = result.detail.expected, result.detail.actual, result.detail.symptom
    if not expected or not actual:
        return None
    if result.reason == "shape":
        return Look.LENGTHS if len(actual.shape) == len(expected.shape) else Look.RANK
    if symptom not in (Look.UNWRITTEN, Look.MISREAD, Look.ALTERED) or result.dtype in COARSE:
        return None
    if "explicit-values" in result.features:  # they repeat, and hold zeros
        return None
    if DTYPES[result.dtype].bits == 8 and (symptom == Look.ALTERED or actual.marks.count("w") < _TELLING_BYTES):
        return None
    return Look(symptom)


def may_agree(a: Look | None, b: Look | None) -> bool:
    return a is None or b is None or a == b


def starts_wrong(result: Result) -> bool | None:
    """A wrong start spoils the first element, and a wrong step only later ones. None unless the values are wrong."""
    return None if (place := first_wrong(result)) is None else not place


def may_lead_to(before: Result, after: Result) -> bool:
    """One bug seldom makes a shape too long and then too short, or fails elsewhere in an output of the same size."""
    if _drift(before) * _drift(after) < 0:
        return False
    ours, theirs = before.detail.actual, after.detail.actual
    if not ours or not theirs or math.prod(ours.shape) != math.prod(theirs.shape):
        return True
    reversal = ("negative-stride" in before.features) != ("negative-stride" in after.features)
    telling = before.dtype == after.dtype and DTYPES[before.dtype].bits > 8  # a wrong byte may be right by chance
    return reversal or not telling or first_wrong(before) == first_wrong(after)


def _drift(result: Result) -> int:
    """1 if a shape has too many axes or elements, and -1 if too few. What one piece of a split gains, another loses."""
    expected, actual = result.detail.expected, result.detail.actual
    if not expected or not actual or result.reason != "shape" or OPS[result.op].OUTPUTS_FIELD:
        return 0
    if more := len(actual.shape) - len(expected.shape):
        return 1 if more > 0 else -1
    pairs = list(zip(actual.shape, expected.shape, strict=True))
    return any(ours > right for ours, right in pairs) - any(ours < right for ours, right in pairs)


def first_wrong(result: Result) -> int | None:
    """Its place in the flattened output."""
    actual = result.detail.actual
    if not actual or not actual.columns or "w" not in actual.marks:
        return None
    row, column = divmod(actual.marks.index("w"), actual.columns)
    return ((actual.row or 0) + row) * (actual.shape[-1] if actual.shape else 1) + (actual.column or 0) + column
