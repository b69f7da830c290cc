"""One slip in a kernel's checks can fail legal calls, and also let illegal ones through."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import breaches
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split

_EMPTY = {"empty-input", "empty-output"}
_TINY, _FLAT = 4, 2  # elements, and axes
_ONE_LINE = 2  # rules. Words that more of them share come from a common handler


class Checks:
    """What the run's invalid cases show of them."""

    def __init__(self, results: Sequence[Result]) -> None:
        invalid = [result for result in results if result.klass == CaseClass.INVALID]
        count = Counter((result.op, result.outcome) for result in invalid)
        # The operators that refuse hardly any invalid case.
        self.missing = {op for op, _ in count if count[op, Outcome.ACCEPTED] > 2 * count[op, Outcome.PASS]}
        self._right = [r for r in results if r.klass == CaseClass.VALID and r.outcome == Outcome.PASS]
        # For each operator and wording, the rules that a call so refused breaks alone.
        self._rules: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
        for result in invalid:
            if result.outcome == Outcome.PASS:
                words, broken = manner(replace(result, outcome=Outcome.REFUSED)), breaches(result.features)
                self._rules[result.op][words] |= broken if len(broken) == 1 else set()

    def fail_both(self, legal: Trail, illegal: Trail) -> bool:
        if legal.result.klass != CaseClass.VALID or illegal.result.outcome != Outcome.ACCEPTED:
            return False
        if legal.case.op != illegal.case.op or legal.reach.dtypes != illegal.reach.dtypes:
            return False
        if legal.result.outcome != Outcome.REFUSED:
            return _rest_from_zero(legal, illegal)
        if self._is_limit(legal):
            return False
        return self._wrong_test(legal, illegal) or _read_early(legal, illegal) or _swapped(legal.case, illegal.case)

    def _is_limit(self, refused: Trail) -> bool:
        """A gap, or a limit on the size or rank. The calls that a missing check lets through meet that too."""
        works = any(r.op == refused.case.op and refused.core <= set(r.features) for r in self._right)
        return not works or refused.case.size > _TINY or refused.traits.rank > _FLAT

    def _wrong_test(self, legal: Trail, illegal: Trail) -> bool:
        """The legal call is refused in the words of the very check that the illegal one passes.

        If it needs a feature, a slip before the check may have made it illegal.
        """
        rules = self._rules[legal.case.op]
        checked = rules.get(legal.manner, set())
        return len(rules) > 1 and legal.core <= _EMPTY and len(checked) <= _ONE_LINE and bool(checked & illegal.core)


def _read_early(legal: Trail, illegal: Trail) -> bool:
    """Run-time indices are checked, since the legal call is refused. So the checks see other indices."""
    needs = illegal.core - breaches(illegal.core)
    return legal.core == needs == {"runtime-indices"}


def _swapped(legal: Case, illegal: Case) -> bool:
    """SPLIT refuses one piece of a length of 2, and takes two pieces of a length of 1."""
    if not isinstance(legal.params, Split) or not isinstance(illegal.params, Split):
        return False
    return (legal.shape, illegal.shape) == ((illegal.params.num_splits,), (legal.params.num_splits,))


def _rest_from_zero(legal: Trail, illegal: Trail) -> bool:
    """SLICE takes the rest of the axis for a size of 0 and for one below -1, as after a test for `size <= 0`."""
    outputs = [(trail.result.detail.actual, trail.case) for trail in (legal, illegal)]
    rest = all(output and output.shape == case.shape and case.op == Slice.OP for output, case in outputs)
    return rest and legal.core == {"empty-output"} and illegal.core == {"breaks-negative-size"}
