"""Minimal calls that share few features, and are one bug all the same."""

from dataclasses import replace

import numpy as np
import pytest

from slicecheck import Crashed, Refused
from slicecheck.adapters.reference import run as right
from slicecheck.diagnosis.loops import nest
from slicecheck.strength.catalogue import find
from slicecheck.strength.kernels import misread, unwritten
from sliceoracle.call import legal_windows
from studies import ALL_FAULTS, Study, chosen, refusing


def odd_tail_lost(call):
    """An innermost loop with a step of 2 takes two elements a turn, and leaves an odd one unwritten."""
    outputs = [y.copy() for y in right(call)]
    for y, window in zip(outputs, legal_windows(call.params, call.input.shape), strict=True):
        if y.size and (loops := nest(window, call.input.shape)) and loops[0].step == 2 and loops[0].length % 2:
            y.reshape(-1, loops[0].length)[:, -1] = unwritten((), y)
    return outputs


def test_a_column_and_a_stride_that_lose_the_same_element_are_one_bug():
    (cause,) = Study(odd_tail_lost, chosen(2, op=("slice", "strided_slice"), dtype=("float32",)), 1500).causes
    assert {"wide-stride" in result.features for result in cause.members} == {True, False}


def losing_a_tail(rows, reversals):
    """The loops for rows and for reversals take so many elements a turn, and leave the rest unwritten."""

    def kernel(call):
        (y,), (window,) = right(call), legal_windows(call.params, call.input.shape)
        loops = nest(window, call.input.shape) if y.size else []
        width = loops and {1: rows * (len(loops) > 1), -1: reversals}.get(loops[0].step)
        if width and loops[0].length > width:
            y = y.copy()
            y.reshape(-1, loops[0].length)[:, loops[0].length // width * width :] = unwritten((), y)
        return [y]

    return kernel


@pytest.mark.parametrize(("reversals", "bugs"), [(4, 1), (8, 2)])
def test_rows_and_reversals_are_one_bug_if_they_go_wrong_at_the_same_turn(reversals, bugs):
    entries = chosen(op=("slice", "strided_slice"), dtype=("float32",))
    assert len(Study(losing_a_tail(4, reversals), entries, 2500, ALL_FAULTS).causes) == bugs


def test_tails_in_two_dtypes_are_two_bugs():
    kernels = {"int16": losing_a_tail(4, 0), "int8": losing_a_tail(0, 4), "float32": right}
    entries = chosen(op=("strided_slice",), dtype=tuple(kernels), max_elements=600)
    causes = Study(lambda call: kernels[call.dtype](call), entries, 2000, ALL_FAULTS).causes
    assert sorted(cause.filter.dtype for cause in causes) == [("int16",), ("int8",)]


def test_a_move_of_half_an_element_is_one_bug_on_each_path_that_has_it():
    def kernel(call):
        (y,) = right(call)
        if y.itemsize == 8 and (call.index_mode == "runtime" or min(call.params.strides, default=1) < 0):
            y = y.copy()
            y.reshape(-1).view("u4")[1::2] = 0xCDCDCDCD
        return [y]

    (cause,) = Study(kernel, chosen(op=("strided_slice",), dtype=("int64", "float32")), 1500, ALL_FAULTS).causes
    assert {"negative-stride" in result.features for result in cause.members} == {True, False}


def test_a_table_of_six_axes_is_one_bug_for_the_input_and_for_new_axes():
    def kernel(call):
        outputs = right(call)
        if max(call.input.ndim, outputs[0].ndim) > 6:
            raise Crashed("segmentation fault")
        return outputs

    (cause,) = Study(kernel, chosen(), 1500).causes
    assert {len(result.shape) > 6 for result in cause.members} == {True, False}


def test_a_scalar_that_is_taken_for_a_vector_is_one_bug_in_all_operators():
    entries = chosen(klass=("valid", "invalid"), dtype=("float32",), max_rank=1)
    (finding,) = Study(lambda call: right(replace(call, input=np.atleast_1d(call.input))), entries).findings
    assert len({id.partition("/")[0] for id in finding.cases}) == 4


def test_a_scalar_of_shape_one_does_not_take_the_gap_of_a_dtype():
    def kernel(call):
        if call.dtype == "int16":
            raise Refused("no int16 kernel")
        return [np.atleast_1d(y) for y in right(call)]

    wrong, gap = Study(kernel, chosen(dtype=("float32", "int16"), max_rank=1)).causes
    assert wrong.outcome == "wrong" and gap.not_implemented


@pytest.mark.parametrize(
    "lacks",
    [lambda call: max(call.input.ndim, right(call)[0].ndim) > 4, lambda call: call.params.end_mask],
    ids=["rank", "mask"],
)
def test_a_gap_stays_one_beside_other_refusals_in_the_same_words(strided, lacks):
    assert Study(refusing(lacks), strided, 1500).gaps


def by_axis(name):
    """Reads that mask's bits by input axis."""

    def seen(params, shape):
        kinds, axis, bits = params.kinds(), 0, 0
        for entry, kind in enumerate(kinds):
            if kind == "range":
                bits |= (getattr(params, name) >> axis & 1) << entry
            spanned = len(shape) - sum(other in ("range", "shrink") for other in kinds)
            axis += {"range": 1, "shrink": 1, "ellipsis": spanned}.get(kind, 0)
        return bits

    return misread(**{name: seen})


@pytest.fixture(scope="module")
def strided():
    return chosen(op=("strided_slice",), dtype=("float32", "int8"), max_elements=1000)


@pytest.mark.parametrize("mask", ["begin_mask", "end_mask"])
def test_a_mask_that_is_read_by_axis_is_one_bug_after_a_new_axis_and_an_ellipsis(strided, mask):
    (cause,) = Study(by_axis(mask), strided, 1500).causes
    alone = [{"new-axis", "ellipsis"}.intersection(result.features) for result in cause.members]
    assert {"new-axis"} in alone and {"ellipsis"} in alone


def test_a_mask_that_is_shifted_is_one_bug_where_a_stray_bit_lands_on_an_entry(strided):
    kernel = misread(begin_mask=lambda params, shape: params.begin_mask >> 1)
    (cause,) = Study(kernel, strided, 1500, ALL_FAULTS).causes
    assert {"begin-mask" in result.features for result in cause.members} == {True, False}


def test_a_bug_of_the_same_mask_that_needs_a_reversal_stays_apart(strided):
    def kernel(call):
        params = call.params
        if params.new_axis_mask or params.ellipsis_mask:
            return by_axis("begin_mask")(call)
        down = sum((stride < 0) << entry for entry, stride in enumerate(params.strides))
        return right(replace(call, params=replace(params, begin_mask=params.begin_mask & ~down)))

    causes = Study(kernel, strided, 1500).causes
    assert sorted("negative stride" in cause.title for cause in causes) == [False, True]


def test_groups_whose_first_calls_differ_by_chance_are_one_bug():
    def kernel(call):
        """Every output of an empty input is taken for that input."""
        return [y if call.input.size else call.input for y in right(call)]

    (cause,) = Study(kernel, chosen(dtype=("float32",)), 2000, without=ALL_FAULTS).causes
    assert len({result.op for result in cause.members}) == 4


def test_a_lost_stride_and_another_operators_block_copy_are_two_bugs():
    """Both shrink to two elements that lie two apart, of which the second is wrong."""
    faults = {"strided_slice": find("stride-ignored-in-copy"), "slice": find("window-copied-as-block")}
    entries = chosen(2, op=tuple(faults), dtype=("float32",))
    causes = Study(lambda call: faults[call.op].kernel(call), entries, 1500).causes
    assert sorted(cause.filter.op for cause in causes) == [("slice",), ("strided_slice",)]


def test_a_mask_that_is_too_narrow_is_not_taken_for_one_read_by_axis():
    narrow = misread(end_mask=lambda params, _: params.end_mask & 15)
    entries = chosen(2, op=("strided_slice",), dtype=("float32", "int8"), max_elements=1000)
    study = Study(lambda call: (by_axis("end_mask") if call.params.new_axis_mask else narrow)(call), entries, 1500)
    assert sorted("from rank 5" in title for title in study.titles) == [False, True]


def test_a_masked_end_on_a_shrink_stays_apart_from_a_mask_that_is_too_narrow(strided):
    kernel = misread(
        shrink_axis_mask=lambda params, _: params.shrink_axis_mask & ~params.end_mask,
        end_mask=lambda params, _: params.end_mask & (15 | params.shrink_axis_mask),
    )
    causes = Study(kernel, strided, 1500).causes
    assert sorted(len(cause.example.shape) for cause in causes) == [1, 5]
