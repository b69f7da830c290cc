"""Recognises a catalogued fault by its answers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from slicecheck.adapters.host import answer
from slicecheck.corpus.case import Case
from slicecheck.results.explain import digest
from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import RawTensor
from slicecheck.results.result import Result
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass

if TYPE_CHECKING:
    from slicecheck.strength.fault import Fault

_SAMPLE, _ELEMENTS = 12, 100_000
LEAST_ANSWERS = 3  # different ones. Many faults agree on one or two, and on an empty output
_UNFIT = {"explicit-values", "in-context"}


def name_fault(failures: Sequence[Result], passed: Sequence[Result]) -> tuple[str, str] | None:
    """A fault that gives the very same wrong bytes on a sample of the failures.

    Where several do, the one that is also right most often where the implementation is. It must be so nearly always.
    """
    wrong = _sample([r for r in failures if r.detail.answer and r.outcome == Outcome.WRONG], _SAMPLE)
    if len({result.detail.answer for result, _ in wrong}) < LEAST_ANSWERS:
        return None
    from slicecheck.strength.catalogue import FAULTS  # only a run with wrong answers pays for the import

    fitting = [fault for fault in FAULTS if all(answers_alike(fault, case, result) for result, case in wrong)]
    if not fitting:
        return None
    # A fault may sit in one dtype's or one rank's path, so only such cases can speak against it.
    paths = {(result.op, result.dtype, len(result.shape)) for result in failures}
    right = _sample(
        [r for r in passed if r.klass == CaseClass.VALID and (r.op, r.dtype, len(r.shape)) in paths], 4 * _SAMPLE
    )
    misses = [sum(not is_right(fault, case) for _, case in right) for fault in fitting]
    if misses.count(min(misses)) > 1 and len(wrong) < _SAMPLE:  # too few cases to tell them apart
        return None
    best = fitting[misses.index(min(misses))]
    return (best.name, best.why) if min(misses) <= len(right) // 16 else None


def _sample(results: Sequence[Result], count: int) -> list[tuple[Result, Case]]:
    usable = [r for r in results if math.prod(n or 1 for n in r.shape) <= _ELEMENTS and not _UNFIT & set(r.features)]
    picked = usable[:: max(1, len(usable) // count)][:count]
    return [(result, case) for result in picked if (case := result.case())]


def answers_alike(fault: Fault, case: Case, result: Result) -> bool:
    if case.op not in fault.ops:
        return False
    reply = answer(fault.run, case)
    if digest(reply.outputs) != result.detail.answer:
        return False
    shape = result.detail.actual.shape if result.detail.actual else None
    return not result.shapes_checked or shape is None or any(y.shape == shape for y in reply.outputs)


def is_right(fault: Fault, case: Case) -> bool:
    return case.op not in fault.ops or answer(fault.run, case).outputs == _truth(case)


def _truth(case: Case) -> tuple[RawTensor, ...]:
    data = case.call().input
    return tuple(RawTensor.of(window.take(data)) for window in legal_windows(case.params, case.shape) or ())
