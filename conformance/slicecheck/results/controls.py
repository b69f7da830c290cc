"""A result counts only if its control passed."""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from slicecheck.corpus.case import Case
from slicecheck.corpus.controls import context_controls, refusal_control
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.results.detail import Control, Detail
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass


def is_refusal(result: Result) -> bool:
    """Whether it passes by a refusal, which could have any reason."""
    if result.outcome == Outcome.DISPUTED:
        return result.reason == "refused"
    return result.klass == CaseClass.INVALID and result.outcome == Outcome.PASS


def holds(control: Result) -> bool:
    return control.outcome in (Outcome.PASS, Outcome.COMPILED)


def with_controls(case: Case, result: Result, ask: Callable[[CorpusEntry], Result]) -> Result:
    """The result in the light of its controls. `ask` gives a control's result, and is called only where that decides.

    In a context, a failure or a skip is inconclusive unless the neighbours pass without the operator. If they do, it
    stands, and its `control` says what the operator does alone.
    """
    if is_refusal(result):
        return held_to(result, ask(refusal_control(case, result.klass)))
    if not case.context or not (result.failed or result.outcome == Outcome.SKIPPED):
        return result
    operator, neighbours = context_controls(case)
    if neighbours and not holds(without := ask(neighbours)):
        return held_to(result, without)
    alone = ask(operator)
    return result if alone.outcome == Outcome.NOT_RUN else replace(result, control=Control(alone.call, alone.outcome))


def held_to(result: Result, control: Result) -> Result:
    told = Control(control.call, control.outcome)
    if holds(control):
        return replace(result, control=told)
    if control.outcome == Outcome.NOT_RUN:
        return replace(result, outcome=Outcome.NOT_RUN, message=f"its control was not run: {control.message}")
    said = f": {control.message}" if control.message else ""
    what = (
        "the neighbours without the operator" if "in-context" in control.features else f"the legal call {control.call}"
    )
    message = f"its control, {what}, is {control.outcome}{said}"
    bare = replace(result, side="", reason="", confirmed=False, detail=Detail())
    return replace(bare, outcome=Outcome.INCONCLUSIVE, control=told, message=message)
