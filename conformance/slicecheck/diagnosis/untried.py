"""No experiment can be made on a disputed call, such as one in a type that the interpreter lacks. Others may tell."""

from __future__ import annotations

from collections.abc import Sequence

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.looks import look
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import family, traits_of
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass

_TINY = 2  # elements
_MASKS = {"ellipsis", "new-axis", "shrink", family("begin-mask")}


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


def needing_its_masks(trails: Sequence[Trail], case: Case, result: Result) -> list[Trail]:
    """The wrong answers that need only masks that a disputed corner has. There, their slip may end in any way."""
    typed = case.dtype in case.params.DTYPES and case.index_dtype in case.params.INDEX_DTYPES
    if not typed or result.klass != CaseClass.DISPUTED or result.outcome not in (Outcome.WRONG, Outcome.CRASH):
        return []
    masks = traits_of(case).features & _MASKS
    wrong = (trail for trail in trails if trail.result.outcome == Outcome.WRONG and not trail.reach.dtypes)
    return [trail for trail in wrong if trail.families and trail.families <= masks]


def _misreading(trails: list[Trail]) -> list[Trail]:
    """Misread int64 indices give wrong answers in any dtype, or get past the checks of more than one rule."""
    needing = [trail for trail in trails if "int64-indices" in trail.core and not trail.reach.dtypes]
    accepted = [trail for trail in needing if trail.result.outcome == Outcome.ACCEPTED]
    wrong = [trail for trail in needing if trail.result.outcome == Outcome.WRONG and len(trail.core) == 1]
    # A misread may also need a certain index. If two operators have it, the code that reads them is shared.
    shared = [trail for trail in needing if trail.result.klass == CaseClass.VALID and len(trail.core) > 1]
    return (
        wrong
        or (accepted if len({trail.core for trail in accepted}) > 1 else [])
        or (shared if len({trail.case.op for trail in shared}) > 1 else [])
    )
