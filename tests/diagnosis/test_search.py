"""The search for a minimal case."""

import math
from collections import Counter
from random import Random

from slicecheck.corpus.case import Case
from slicecheck.corpus.spelling import on_fewer_axes
from slicecheck.diagnosis.search import minimize
from sliceoracle.ops import OPS
from sliceoracle.ops.split import Split
from sliceoracle.ops.strided_slice.params import StridedSlice


def test_a_large_number_is_not_lowered_by_the_same_small_step_over_and_over():
    tried = []

    def fails(case):
        tried.append(case)
        return any(stride > length > 0 for stride, length in zip(case.params.strides, case.shape, strict=False))

    start = Case("", (13,), "int32", StridedSlice((1,), (0,), (2**31 - 1,), end_mask=1))
    assert minimize(start, fails).notation == "x[0:1:2]"
    assert len(tried) < 200


def test_folding_axes_keeps_every_element_in_its_output():
    rng, folded = Random(1), Counter()
    for op in OPS.values():
        for _ in range(400):
            shape = tuple(rng.randint(1, 3) for _ in range(rng.randint(2, 4)))
            params = op.draw(rng, shape)
            for fewer, other in on_fewer_axes(params, shape):
                assert len(fewer) == len(shape) - 1 and math.prod(fewer) == math.prod(shape)
                assert sources(other, fewer) == sources(params, shape), (params, shape)
                folded[op.OP] += 1
    assert len(folded) == 4 and min(folded.values()) > 20


def sources(params, shape):
    return [window.sources(shape).ravel().tolist() for window in params.resolve(shape)]


def test_a_call_that_needs_many_rows_shrinks_to_one_axis_of_them():
    def fails(case):
        return len(case.shape) > 1 and math.prod(case.shape[:-1]) > 100

    assert minimize(Case("", (5, 5, 5, 2), "float32", Split(3, 2)), fails).shape == (101, 1)
