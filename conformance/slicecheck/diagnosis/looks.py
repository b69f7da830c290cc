"""What a wrong answer looks like. One bug seldom leaves elements unwritten here, and misreads them there."""

from __future__ import annotations

from enum import StrEnum

from slicecheck.results.result import Result
from sliceoracle.dtypes import DTYPES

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
