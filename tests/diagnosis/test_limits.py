"""Failures that begin at about the same size: when they are one bug, and when two."""

import numpy as np
import pytest

from slicecheck import Crashed, Refused
from slicecheck.adapters.reference import run as right
from sliceoracle.call import legal_windows
from studies import ALL_FAULTS, Study, chosen


def test_a_pitch_in_16_bits_of_bytes_is_one_bug_in_all_operators():
    def kernel(call):
        outputs, x = right(call), call.input
        if x.ndim < 2 or not x.size or x[0].nbytes < 1 << 15:
            return outputs
        if call.op == "split":
            raise Crashed("segmentation fault")
        return [np.zeros_like(y) for y in outputs]

    entries = chosen(op=("slice", "split"), dtype=("float32",), max_elements=100_000)
    (cause,) = Study(kernel, entries, calls=1500, without=ALL_FAULTS).causes
    assert {(result.op, result.outcome) for result in cause.members} == {("slice", "wrong"), ("split", "crash")}


def test_an_unrolled_gather_is_one_bug_under_a_stride_and_down_a_column():
    def kernel(call):
        (y,), x = right(call), call.input
        sources = legal_windows(call.params, x.shape)[0].sources(x.shape).ravel()
        steps = set(np.diff(sources))
        if len(sources) >= 8 and len(steps) == 1 and min(steps) > 1:
            y.flat[4:8] = x.flat[sources[0] + 4 : sources[0] + 8]
        return [y]

    (cause,) = Study(kernel, chosen(op=("strided_slice",), dtype=("float32",)), without=ALL_FAULTS).causes
    assert {"wide-stride" in result.features for result in cause.members} == {True, False}


@pytest.mark.parametrize("limit", [16, 255])
def test_two_checks_with_the_same_limit_are_two_bugs(limit):
    def kernel(call):
        pieces = right(call)
        if len(pieces) > limit:
            raise Refused("too many outputs" if call.op == "split" else "the sizes do not fit the table")
        if call.input.ndim > 1 and call.input.shape[-1] > limit and call.op == "split":
            raise Refused("the row is too long")
        return pieces

    study = Study(kernel, chosen(op=("split", "split_v"), dtype=("float32",)), calls=1500)
    assert [len({result.message for result in cause.members}) for cause in study.causes] == [1, 1, 1]


def test_small_limits_in_two_operators_are_two_bugs():
    def kernel(call):
        outputs = right(call)
        if call.input.size < 256:
            return outputs
        if call.op == "split":
            raise Refused("the input does not fit")
        return [np.zeros_like(y) for y in outputs]

    study = Study(kernel, chosen(2, op=("slice", "split"), dtype=("float32",)), without=ALL_FAULTS)
    assert sorted(cause.filter.op for cause in study.causes) == [("slice",), ("split",)]
