"""The judge: one pure function from a golden and a reply to an outcome."""

from __future__ import annotations

import math
from typing import NamedTuple

from slicecheck.corpus.goldens import Golden, Side
from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import Reply
from slicecheck.support.text import counted
from sliceoracle.classes import CaseClass

_WHATEVER_THE_GOLDEN = {"right": Outcome.PASS, "unsupported": Outcome.SKIPPED, "lost": Outcome.NOT_RUN}


class Judgement(NamedTuple):
    outcome: Outcome
    message: str = ""
    reason: str = ""  # for `wrong`: count, dtype, shape, values, unwritten, out-of-bounds or input-changed
    # For `disputed` it is `refused`, if the answer was a refusal.
    side: str = ""  # for `disputed`: rules, interpreter, refused or undefined


def judge(golden: Golden, reply: Reply, *, like_interpreter: bool = False) -> Judgement:
    """With `like_interpreter`, a disputed case allows only the interpreter's answer, where that is defined."""
    if outcome := _WHATEVER_THE_GOLDEN.get(reply.kind):
        return Judgement(outcome, reply.message)
    if reply.kind == "compiled":
        must_refuse = golden.klass == CaseClass.INVALID or (like_interpreter and golden.interpreter == "refuses")
        return Judgement(Outcome.ACCEPTED, "the compiler took it") if must_refuse else Judgement(Outcome.COMPILED)
    side = _side_taken(golden, reply) if golden.klass == CaseClass.DISPUTED else None
    if side and (side == "interpreter" or golden.interpreter == "undefined" or not like_interpreter):
        return Judgement(Outcome.DISPUTED, reply.message, "refused" if reply.kind == "refused" else "", side)
    if reply.kind in ("crash", "timeout", "error"):
        return Judgement(Outcome(reply.kind), reply.message)
    if reply.kind == "refused":
        return Judgement(Outcome.PASS if golden.klass == CaseClass.INVALID else Outcome.REFUSED, reply.message)
    wanted = demanded(golden, like_interpreter)
    if isinstance(wanted, str):
        # However the outputs look, the fault is that the call was not refused.
        changed = reply.reason in ("input-changed", "out-of-bounds")
        return (
            Judgement(Outcome.WRONG, reply.message, reply.reason)
            if changed
            else Judgement(Outcome.ACCEPTED, reply.message)
        )
    if reply.kind == "misbehaved":
        return Judgement(Outcome.WRONG, reply.message, reply.reason)
    return _difference(wanted, golden.dtype, reply) or Judgement(Outcome.PASS)


def demanded(golden: Golden, like_interpreter: bool) -> Side:
    """The side that a failing reply is compared with."""
    return golden.interpreter if like_interpreter or isinstance(golden.rules, str) else golden.rules


def _side_taken(golden: Golden, reply: Reply) -> str | None:
    for name, side in (("interpreter", golden.interpreter), ("rules", golden.rules)):
        if reply.kind == "refused" and side == "refuses":
            return name
        if reply.kind == "outputs" and not isinstance(side, str) and not _difference(side, golden.dtype, reply):
            return name
    return "refused" if reply.kind == "refused" else "undefined" if golden.interpreter == "undefined" else None


def _difference(wanted: Side, dtype: str, reply: Reply) -> Judgement | None:
    assert not isinstance(wanted, str)
    if len(reply.outputs) != len(wanted):
        return Judgement(Outcome.WRONG, f"{counted(len(reply.outputs), 'output')}, not {len(wanted)}", "count")
    pairs = list(enumerate(zip(wanted, reply.outputs, strict=True)))
    for i, (expected, actual) in pairs:
        if actual.dtype != dtype:
            return Judgement(Outcome.WRONG, f"output {i} has dtype {actual.dtype}, not {dtype}", "dtype")
        if reply.shapes_checked and actual.shape != expected.shape:
            return Judgement(
                Outcome.WRONG, f"output {i} has shape {list(actual.shape)}, not {list(expected.shape)}", "shape"
            )
        if (size := math.prod(actual.shape)) != math.prod(expected.shape):
            message = f"output {i} has {counted(size, 'element')}, not {math.prod(expected.shape):,}"
            return Judgement(Outcome.WRONG, message, "shape")
    for i, (expected, actual) in pairs:
        if not expected.matches(actual.data):
            return Judgement(Outcome.WRONG, f"output {i} has wrong values", "values")
    return None
