"""An index that is out of range crashes or is refused. In a larger input, the same index gives a wrong answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.trails import Link, Trail, follow
from slicecheck.results.controls import holds
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV

_ROOM = 16  # times as long


def with_more_room(trail: Trail, lab: Lab, trails: list[Trail]) -> Iterator[Link]:
    """If room turns its failure into a wrong answer, and leaves the call beside it right, those are one bug."""
    case, outcome = trail.case, trail.result.outcome
    if trail.result.klass != CaseClass.VALID or _is_answer(trail.result) or outcome == Outcome.TIMEOUT or case.context:
        return
    for roomy, *border in zip(*map(_roomier, (case, *trail.border[:1])), strict=True):
        if roomy and (wrong := _wrong_answer(roomy, lab)):
            beside = [lab.result(near) for near in border if near]
            # That a crash goes away with room says enough. A refusal may be about the very shape.
            if all(near and holds(near) for near in beside) and (beside or outcome != Outcome.REFUSED):
                other = follow(wrong, lab, trails)
                # If that needs less, it is a wider bug. A refusal may be about the rank, too.
                rank = trail.traits.rank if outcome == Outcome.REFUSED else min(2, trail.traits.rank)
                if other and trail.families <= other.families and other.traits.rank >= rank:
                    yield trail, other
            return


def _wrong_answer(roomy: Case, lab: Lab) -> Case | None:
    """The call, if it gives one. A single piece looks the same along any axis, so that is cut in two."""
    result, params = lab.result(roomy), roomy.params
    if result and holds(result) and isinstance(params, SplitV) and len(params.size_splits) == 1:
        return _wrong_answer(replace(roomy, params=replace(params, size_splits=(1, roomy.shape[0] - 1))), lab)
    return roomy if result and _is_answer(result) else None


def _is_answer(failure: Result) -> bool:
    return failure.reason in ("values", "shape")


def _roomier(case: Case) -> Iterator[Case | None]:
    """With a longer first axis, and then with all axes equally long. None where that would change what is taken."""
    shape, longest = case.shape, max(case.shape, default=0)
    if isinstance(case.params, Split | SplitV):
        yield None
        yield replace(case, shape=(shape[case.params.axis],) * len(shape), values=None)
        return
    for larger in ((_ROOM * shape[0], *shape[1:]) if shape else (), (2 * longest,) * len(shape)):
        same = legal_windows(case.params, larger) == legal_windows(case.params, shape)
        yield replace(case, shape=larger, values=None) if same else None
