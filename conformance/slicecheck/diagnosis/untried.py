"""The interpreter lacks some types in some operators, so no experiment can be made there. Other operators may tell."""

from __future__ import annotations

from collections.abc import Sequence

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.causes import manner
from slicecheck.diagnosis.looks import look
from slicecheck.diagnosis.trails import Trail
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result

_TINY = 2  # elements


def needing_its_type(trails: Sequence[Trail], case: Case, result: Result) -> list[Trail]:
    """The trails that need the very type that the interpreter lacks for this failure, and little else."""
    tiny = [trail for trail in trails if trail.case.size <= _TINY]
    if case.index_dtype not in case.params.INDEX_DTYPES:
        return _misreading(tiny) if result.outcome == Outcome.WRONG else []
    if case.dtype in case.params.DTYPES:
        return []
    dtype = "complex64" if case.dtype == "complex128" else case.dtype  # no operator has the wider one
    alike = (trail for trail in tiny if trail.manner == manner(result) and trail.may_look(look(result)))
    return [trail for trail in alike if dtype in trail.reach.dtypes and not trail.core]


def _misreading(trails: list[Trail]) -> list[Trail]:
    """Misread int64 indices give wrong answers in any dtype, or get past the checks of more than one rule."""
    needing = [trail for trail in trails if "int64-indices" in trail.core and not trail.reach.dtypes]
    accepted = [trail for trail in needing if trail.result.outcome == Outcome.ACCEPTED]
    wrong = [trail for trail in needing if trail.result.outcome == Outcome.WRONG and len(trail.core) == 1]
    return wrong or (accepted if len({trail.core for trail in accepted}) > 1 else [])
