"""One slip that fails legal calls and accepts illegal ones, and two slips that only look like it."""

from dataclasses import replace

import numpy as np
import pytest

from slicecheck import Refused
from slicecheck.adapters.reference import run as right
from studies import Study, chosen


def entries(op):
    return chosen(op=(op,), dtype=("float32",)) + chosen(op=(op,), klass=("invalid",))


def split_that_refuses(uneven, words="uneven"):
    def kernel(call):
        axis, count = call.params.axis, call.params.num_splits
        if not -call.input.ndim <= axis < call.input.ndim or count < 1:
            raise Refused("bad operand")
        if uneven(call.input.shape[axis], count):
            raise Refused(words)
        return np.array_split(call.input, count, axis)

    return kernel


def test_a_wrong_test_for_an_even_split_is_one_bug():
    (cause,) = Study(split_that_refuses(lambda length, count: count > length), entries("split")).causes
    assert {result.outcome for result in cause.members} == {"refused", "accepted"}
    assert "accepted" in dict(cause.report())["Also"]
    fitting = [entry for entry in entries("split") if {"empty-input", "breaks-uneven"} & entry.case.features]
    assert sum(cause.fitting.values()) == len(fitting)


def test_a_test_for_an_even_split_with_its_operands_swapped_is_one_bug():
    (cause,) = Study(split_that_refuses(lambda length, count: length and count % length), entries("split")).causes
    assert {result.outcome for result in cause.members} == {"refused", "accepted"}


def test_a_wrong_test_is_one_bug_although_its_words_serve_a_second_rule():
    def kernel(call):
        if call.params.num_splits < 1:
            raise Refused("uneven")
        return split_that_refuses(lambda length, count: count > length)(call)

    (cause,) = Study(kernel, entries("split")).causes
    assert {result.outcome for result in cause.members} == {"refused", "accepted"}


@pytest.mark.parametrize(
    ("lacks", "gaps"), [(lambda ys: not all(y.size for y in ys), 1), (lambda ys: sum(y.size for y in ys) > 255, 0)]
)
def test_a_gap_or_a_limit_stays_apart_from_a_missing_check(lacks, gaps):
    def kernel(call):
        outputs = split_that_refuses(lambda length, count: False)(call)
        if lacks(outputs):
            raise Refused("not supported")
        return outputs

    study = Study(kernel, entries("split"))
    assert sorted(cause.outcome for cause in study.causes) == ["accepted", "refused"] and len(study.gaps) == gaps


def test_words_that_every_check_uses_join_nothing():
    kernel = split_that_refuses(lambda length, count: count > length, "bad operand")
    assert {cause.outcome for cause in Study(kernel, entries("split")).causes} == {"refused", "accepted"}


def test_a_call_that_an_earlier_slip_made_illegal_stays_apart_from_a_loose_check():
    def kernel(call):
        """A size of -1 ignores the begin. The check for the end forgets it too, unless the size was -1."""
        begin, size, shape = call.params.begin, call.params.size, call.input.shape
        if len(begin) == len(size) == len(shape):
            if any(b > 0 and s == -1 for b, s in zip(begin, size, strict=True)):
                size = tuple(n if s == -1 else s for s, n in zip(size, shape, strict=True))
            else:
                size = tuple(min(s, n - b) if s <= n else s for b, s, n in zip(begin, size, shape, strict=True))
        return right(replace(call, params=replace(call.params, size=size)))

    assert sorted(cause.outcome for cause in Study(kernel, entries("slice")).causes) == ["accepted", "refused"]


def slice_taking_the_rest(*tests):
    def kernel(call):
        size = tuple(-1 if any(test(s) for test in tests) else s for s in call.params.size)
        return right(replace(call, params=replace(call.params, size=size)))

    return kernel


def test_the_rest_for_any_size_up_to_zero_is_one_bug_whose_title_names_both_kinds():
    (cause,) = Study(slice_taking_the_rest(lambda size: size <= 0), entries("slice")).causes
    assert cause.needs.startswith("empty output or a breach of negative-size")
    assert all(cause.filter.accepts(result, result.klass) for result in cause.members)
    fitting = [entry for entry in entries("slice") if {"empty-output", "breaks-negative-size"} & entry.case.features]
    assert sum(cause.fitting.values()) == len(fitting)


def test_the_rest_for_size_zero_stays_apart_from_a_negative_size_that_gives_nothing():
    def kernel(call):
        size = tuple(-1 if s == 0 else 0 if s < -1 else s for s in call.params.size)
        return right(replace(call, params=replace(call.params, size=size)))

    assert sorted(cause.outcome for cause in Study(kernel, entries("slice")).causes) == ["accepted", "wrong"]


def test_a_run_time_axis_that_is_read_too_early_is_one_bug():
    def kernel(call):
        return right(replace(call, params=replace(call.params, axis=0)) if call.index_mode == "runtime" else call)

    (cause,) = Study(kernel, entries("split")).causes
    assert any("breaks-axis-range" in result.features for result in cause.members)
    assert "run-time indices" in cause.title


def test_the_length_of_the_wrong_axis_is_one_bug_although_it_first_shows_in_a_shape():
    def kernel(call):
        x, axis, count = call.input, call.params.axis, call.params.num_splits
        if not -x.ndim <= axis < x.ndim or count < 1:
            raise Refused("bad operand")
        mirrored = x.ndim - 1 - axis % x.ndim
        if x.shape[mirrored] % count:
            raise Refused("uneven")
        return np.split(x, count, mirrored)

    (cause,) = Study(kernel, entries("split"), 1500).causes
    assert {result.outcome for result in cause.members} == {"wrong", "refused", "accepted"}
