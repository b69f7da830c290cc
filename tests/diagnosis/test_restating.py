"""The same bytes, asked for in other words or in another dtype."""

import numpy as np
import pytest

from slicecheck import Crashed
from slicecheck.adapters.host import answer
from slicecheck.corpus.spelling import as_stride
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.loops import nest
from slicecheck.diagnosis.restating import restated
from slicecheck.diagnosis.trails import follow
from slicecheck.results.result import result_of
from slicecheck.strength.catalogue import find
from slicecheck.strength.kernels import Copy, copied, gather, right
from sliceoracle.call import legal_windows
from sliceoracle.ops import OPS
from studies import Study, chosen


def test_a_column_as_a_stride_takes_the_same_elements():
    cases = [entry.case for entry in chosen(dtype=("float32",))]
    respelt = [(case, call) for case in cases if (call := as_stride(case.params, case.shape))]
    assert len(respelt) > 20
    for case, (shape, params) in respelt:
        (ours,), (theirs,) = legal_windows(case.params, case.shape), legal_windows(params, shape)
        assert ours.sources(case.shape).ravel().tolist() == theirs.sources(shape).ravel().tolist(), case.id
        assert params != case.params


def unit_step(call):
    """The innermost of the merged loops steps by one if it has at most four turns."""
    x, outputs = call.input, []
    for window in legal_windows(call.params, x.shape):
        sources = window.sources(x.shape)
        if sources.size and (loops := nest(window, x.shape)) and loops[0].length <= 4 and loops[0].step > 1:
            sources = sources.reshape(-1, loops[0].length)[:, :1] + np.arange(loops[0].length)
        outputs.append(gather(x, sources.reshape(window.shape)))
    return outputs


def test_a_column_and_a_stride_with_the_same_wrong_bytes_are_one_bug():
    (cause,) = Study(unit_step, chosen(dtype=("float32",)), 2000).causes
    assert {"wide-stride" in result.features for result in cause.members} == {True, False}


def test_a_lost_stride_and_a_block_copy_of_columns_are_two_bugs():
    def is_column(copy: Copy):
        return copy.counts[-1] == 1 and all(kept.step == 1 for kept in copy.axes)

    columns = copied(is_column, lambda copy: copy.first + np.arange(copy.size))
    strides = find("stride-ignored-in-copy").kernel
    entries = chosen(op=("strided_slice",), dtype=("float32",))
    study = Study(lambda call: (columns if set(call.params.strides) <= {1} else strides)(call), entries, 2000)
    assert sorted("stride" in title for title in study.titles) == [False, True]


def low_byte(y):
    return (y.view("u2") & 0xFF).astype("u2").view(y.dtype)


def test_one_width_that_loses_the_same_byte_is_one_bug_in_each_of_its_dtypes():
    dtypes = "int16", "float16", "bfloat16"
    entries = chosen(2, op=("slice", "strided_slice"), dtype=(*dtypes, "float32"))
    (cause,) = Study(lambda call: [low_byte(y) if y.itemsize == 2 else y for y in right(call)], entries, 2000).causes
    assert {result.dtype for result in cause.members} == set(dtypes)


def test_two_conversions_in_one_width_are_two_bugs():
    def kernel(call):
        with np.errstate(all="ignore"):
            detour = {"int64": "int32", "float64": "float32"}.get(call.dtype, call.dtype)
            return [y.astype(detour).astype(y.dtype) for y in right(call)]

    causes = Study(kernel, chosen(2, op=("slice",), dtype=("int64", "float64", "float32")), 2000).causes
    assert sorted(cause.filter.dtype for cause in causes) == [("float64",), ("int64",)]


def counting_elements(in_a_whole_input):
    """A contiguous copy moves one byte for each element. That of a whole input moves so many."""

    def kernel(call):
        outputs = [y.copy() for y in right(call)]
        for y, window in zip(outputs, legal_windows(call.params, call.input.shape), strict=True):
            if y.size and (y.size == 1 or [loop.step for loop in nest(window, call.input.shape)] == [1]):
                y.reshape(-1).view("u1")[in_a_whole_input(y.size) if y.size == call.input.size else y.size :] = 0xCD
        return outputs

    return kernel


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize(("moved", "links"), [(lambda count: count, 1), (lambda count: 1, 0)], ids=["alike", "unlike"])
def test_a_whole_input_leads_to_a_part_only_if_long_ones_are_spoilt_alike(op, moved, links):
    kernel, trails = counting_elements(moved), []
    lab = Lab(lambda entry: result_of(entry, answer(kernel, entry.case)), 500)
    whole = chosen(op=(op,), dtype=("float32",), rank=(1,), having=("one-output" if "split" in op else "whole-input",))
    trail = follow(next(entry.case for entry in whole if entry.case.size), lab, trails)
    assert len(list(restated(trail, (), lab, trails))) == links


@pytest.mark.parametrize(("column", "bugs"), [("index out of bounds", 1), ("division by zero", 2)])
def test_a_column_and_a_stride_are_one_bug_if_they_crash_in_the_same_words(column, bugs):
    def kernel(call):
        """It bounds a stepped loop by one step too many."""
        (window,) = legal_windows(call.params, call.input.shape)
        sources = window.sources(call.input.shape)
        step = nest(window, call.input.shape)[0].step if sources.size > 1 else 1
        if step > 1 and sources.max() + step > call.input.size:
            raise Crashed("index out of bounds" if any(kept.step != 1 for kept in window.axes) else column)
        return right(call)

    assert len(Study(kernel, chosen(op=("slice", "strided_slice"), dtype=("float32",)), 2000).causes) == bugs
