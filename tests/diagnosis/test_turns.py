"""Where the experiments go when they cannot cover every failure."""

import string

from slicecheck import Refused
from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.turns import in_turn
from slicecheck.results.reply import Reply
from slicecheck.results.result import result_of
from studies import Study, both, chosen


def test_a_second_common_bug_is_shrunk_before_many_rare_ones():
    entries, wrong = (
        chosen(op=("slice", "strided_slice"), dtype=("float32",)),
        both("offset-ignored", "end-mask-ignored"),
    )
    shapes = sorted({entry.case.shape for entry in entries if entry.case.op == "slice" and len(entry.case.shape) == 5})
    words = dict(zip(shapes, string.ascii_lowercase[:8], strict=False))

    def kernel(call):
        if call.op == "slice" and call.input.shape in words:
            raise Refused(f"limit {words[call.input.shape]}")
        return wrong(call)

    causes = Study(kernel, entries, calls=60).causes
    assert len(words) == 8 and not all(cause.finding for cause in causes)
    assert [bool(cause.finding) for cause in causes if cause.outcome == "wrong"] == [True, True]


def test_a_failure_that_took_long_waits_for_quick_ones():
    def failure(entry, message, seconds):
        return Failure.of(entry.case, result_of(entry, Reply("refused", message, seconds=seconds)))

    first, second, third = chosen(op=("slice",), dtype=("float32",))[:3]
    slow, quick = [failure(first, "slow", 9), failure(second, "slow", 9)], failure(third, "quick", 0.9)
    assert list(in_turn([*slow, quick], lambda failure: True)) == [quick, *slow]
