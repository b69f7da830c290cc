"""A result counts only if its control passed."""

from __future__ import annotations

from msgspec.structs import replace

from slicecheck.results.detail import Control
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass


def is_refusal(result: Result) -> bool:
    """Whether it passes by a refusal, which could have any reason."""
    return result.klass == CaseClass.INVALID and result.outcome == Outcome.PASS


def holds(control: Result) -> bool:
    return control.outcome in (Outcome.PASS, Outcome.COMPILED)


def held_to(result: Result, control: Result) -> Result:
    """The result in the light of its control."""
    told = Control(control.call, control.outcome)
    if holds(control):
        return replace(result, control=told)
    if control.outcome == Outcome.NOT_RUN:
        return replace(result, outcome=Outcome.NOT_RUN, message=f"its control was not run: {control.message}")
    said = f": {control.message}" if control.message else ""
    message = f"its control, the legal call {control.call}, is {control.outcome}{said}"
    return replace(result, outcome=Outcome.INCONCLUSIVE, control=told, message=message, reason="", confirmed=False)
