"""The search for a minimal case."""

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.search import minimize
from sliceoracle.ops.strided_slice.params import StridedSlice


def test_a_large_number_is_not_lowered_by_the_same_small_step_over_and_over():
    tried = []

    def fails(case):
        tried.append(case)
        return any(stride > length > 0 for stride, length in zip(case.params.strides, case.shape, strict=False))

    start = Case("", (13,), "int32", StridedSlice((1,), (0,), (2**31 - 1,), end_mask=1))
    assert minimize(start, fails).notation == "x[0:1:2]"
    assert len(tried) < 200
