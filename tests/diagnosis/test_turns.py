"""Where the experiments go when they cannot cover every failure."""

import string

from slicecheck import Refused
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
