"""Finds out whether a failure is about a value, wherever that stands, and not about a position."""

from __future__ import annotations

from dataclasses import replace

from slicecheck.corpus import values
from slicecheck.corpus.case import Case
from slicecheck.corpus.smaller import with_dtype
from slicecheck.corpus.spelling import on_one_axis
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.search import minimize
from slicecheck.results.controls import holds
from slicecheck.results.result import Result
from sliceoracle.dtypes import DTYPES, to_bytes

_PLAIN = ("1", "0", "100", "1073741824")  # few bugs change all of these
_PAST_HALF = "2049"  # the least integer that float16 rounds


def bad_value(case: Case, result: Result, lab: Lab) -> tuple[Case, Case] | None:
    """A failing call on nothing but the first value that came out wrong, and the same call passing on another value.

    It copies one element if that will do. Otherwise it is the case's own, since only some paths may change values.
    """
    expected, actual = result.detail.expected, result.detail.actual
    call = on_one_axis(case.params, 0, 1)
    if not (call and expected and actual) or result.reason != "values" or "w" not in actual.marks:
        return None
    if case.context or DTYPES[case.dtype].kind not in ("float", "int", "uint"):
        return None
    text, wrong = (excerpt.cells[actual.marks.index("w")] for excerpt in (expected, actual))
    copy = replace(case, shape=call[0], params=call[1], index_mode="constant", index_dtype="int32")
    calls = (copy, case) if result.detail.symptom in ("altered", "misread") else (copy,)
    filled = filter(None, (_holding(one, text) for one in calls))
    if not (failing := next((one for one in filled if _changed(one, lab) == wrong), None)):
        return None
    as_float = _holding(with_dtype(failing, "float32"), text)
    if as_float and _changed(as_float, lab) and not _only_floats_are_rounded(failing, as_float, lab):
        failing = as_float
    # Where nothing is written, the value that happened to be there passes.
    others = filter(None, (_holding(failing, text) for text in _PLAIN if wrong not in (text, f"{text}.0")))
    return next(((failing, other) for other in others if (seen := lab.result(other)) and holds(seen)), None)


def least_on_that_value(failing: Case, passing: Case, lab: Lab) -> tuple[Case, Case]:
    """Shrinks what `bad_value` gave, through calls that keep the value, and pass on the other."""
    (other,) = values.as_text(passing.call().input.ravel()[:1])

    def fails(case: Case) -> bool:
        if case.values is None or case.dtype != failing.dtype or not _changed(case, lab):
            return False
        beside = _holding(case, other)
        return bool(beside and (seen := lab.result(beside)) and holds(seen))

    least = minimize(failing, fails) if failing.size > 1 else failing
    return least, _holding(least, other) or passing


def spoils_one_element(case: Case, lab: Lab) -> bool:
    """Whether the operator cannot even copy one element of that dtype."""
    call = on_one_axis(case.params, 0, 1)
    result = call and lab.result(replace(case, shape=call[0], params=call[1], values=None, context=()))
    return bool(result and result.reason == "values")


def _only_floats_are_rounded(copy: Case, as_float: Case, lab: Lab) -> bool:
    """Then float32 takes a detour of its own."""
    ours, theirs = _holding(copy, _PAST_HALF), _holding(as_float, _PAST_HALF)
    return bool(ours and theirs and "int" in copy.dtype and _changed(theirs, lab) and not _changed(ours, lab))


def _holding(case: Case, text: str) -> Case | None:
    try:
        return replace(case, values=to_bytes(values.decode([text], case.dtype).repeat(case.size)))
    except values.BadValue:  # an excerpt clips long cells, and a dtype holds only some values
        return None


def _changed(copy: Case, lab: Lab) -> str:
    """What its one value turns into, if that is another."""
    result = lab.result(copy)
    actual = result.detail.actual if result and result.reason == "values" else None
    return actual.cells[actual.marks.index("w")] if actual and "w" in actual.marks else ""
