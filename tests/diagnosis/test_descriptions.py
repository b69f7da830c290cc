"""Failures that are spelt differently, and that one description of the copy's loops fits."""

import numpy as np
import pytest

from slicecheck import Crashed, Refused
from slicecheck.adapters.reference import run as right
from slicecheck.diagnosis.loops import nest
from sliceoracle.call import legal_windows
from sliceoracle.ops.strided_slice.params import StridedSlice
from studies import ALL_FAULTS, Study, chosen, refusing


@pytest.fixture(scope="module")
def slices():
    return chosen(6, op=("slice", "strided_slice"), dtype=("float32", "int32"))


def copying(spoil):
    """A kernel that copies through its loops, after `spoil` has changed the start and the loops."""

    def kernel(call):
        (y,), (window,) = right(call), legal_windows(call.params, call.input.shape)
        if not y.size:
            return [y]
        start, loops = spoil(window, call.input.shape, window.sources(call.input.shape).flat[0])
        places = np.array(start)
        for length, step in reversed(loops):
            places = places[..., None] + step * np.arange(length)
        if places.min() < 0:
            raise Crashed("segmentation fault")
        return [call.input.ravel().take(places, mode="wrap").reshape(y.shape)]

    return kernel


def unit_step(window, shape, start):
    loops = nest(window, shape)
    return start, [(length, step if place else 1) for place, (length, step) in enumerate(loops)]


def last_start_only(window, shape, start):
    return window.axes[-1].start if shape else 0, nest(window, shape)


@pytest.mark.parametrize(
    ("index", "shape", "loops"),
    [
        (np.s_[1:3, :], (4, 5), [(10, 1)]),
        (np.s_[:, 1:2], (4, 5), [(4, 5)]),
        (np.s_[:, ::2], (3, 4), [(6, 2)]),
        (np.s_[::-1, 1:3], (4, 5), [(2, 1), (4, -5)]),
        (np.s_[2:3, 1:2], (4, 5), []),
    ],
)
def test_axes_merge_into_loops(index, shape, loops):
    (window,) = legal_windows(StridedSlice.from_index(index), shape)
    assert nest(window, shape) == loops


def test_a_stride_and_a_column_that_share_a_loop_are_one_bug(slices):
    (cause,) = Study(copying(unit_step), slices, 1500, without=ALL_FAULTS).causes
    assert "an innermost step other than 1" in cause.needs


def test_a_lost_start_is_one_bug_although_it_crashes_in_reverse(slices):
    (cause,) = Study(copying(last_start_only), slices, 1500, without=ALL_FAULTS).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}
    assert "a start on an outer axis" in cause.needs


def test_a_new_axis_and_a_shrink_that_share_a_reshape_are_one_bug():
    def kernel(call):
        (y,) = right(call)
        return [np.flip(y) if {"shrink", "new-axis"} & set(call.params.kinds()) else y]

    entries = chosen(4, op=("strided_slice",), dtype=("float32", "int32"))
    (cause,) = Study(kernel, entries, 1500, without=ALL_FAULTS).causes
    assert "an axis added or dropped" in cause.needs


def test_a_new_axis_and_a_shrink_that_are_refused_in_other_words_are_two_bugs():
    def kernel(call):
        if call.input.size > 3 and (kinds := {"shrink", "new-axis"} & set(call.params.kinds())):
            raise Refused(f"no {min(kinds)}")
        return right(call)

    entries = chosen(4, op=("strided_slice",), dtype=("float32", "int32"))
    assert len(Study(kernel, entries, 1500, without=ALL_FAULTS).causes) == 2


@pytest.mark.parametrize("other", ["ellipsis", "shrink"])
def test_two_features_that_are_refused_in_the_same_words_are_two_gaps(other):
    kernel = refusing(lambda call: {"new-axis", other} & set(call.params.kinds()))
    study = Study(kernel, chosen(4, op=("strided_slice",), dtype=("float32", "int32")), 1500)
    assert sorted(cause.filter.having for cause in study.causes) == sorted([("new-axis",), (other,)])
    assert all(cause.not_implemented for cause in study.causes)


def test_a_stride_and_a_column_with_bugs_of_their_own_stay_apart(slices):
    def kernel(call):
        (y,), (window,) = right(call), legal_windows(call.params, call.input.shape)
        reverses = any(kept.step < 0 for kept in window.axes)
        return [np.flip(y) if reverses or (call.op == "slice" and y.ndim > 1 and y.shape[-1] == 1) else y]

    causes = Study(kernel, slices, 1500, without=ALL_FAULTS).causes
    assert sorted(cause.filter.op for cause in causes) == [("slice",), ("strided_slice",)]


def length_with_two_slips(p, entry, length):
    """Of a reversal whose open end is wrapped as -1, and whose begin is clamped one past the last element."""
    begin, end = p.begin[entry], -1 if p.end_mask >> entry & 1 else p.end[entry] + p.offset * p.begin[entry]
    begin, end = (max(index + length if index < 0 else index, -1) for index in (begin, end))
    begin = length - 1 if p.begin_mask >> entry & 1 else min(begin, length)
    return len(range(begin, min(end, length - 1), p.strides[entry]))


def test_two_bugs_of_a_reversal_stay_apart_since_each_has_a_far_better_description_alone():
    def kernel(call):
        p, (y,) = call.params, right(call)
        shape, axis, place, kinds = list(y.shape), 0, 0, p.kinds()
        span = call.input.ndim - kinds.count("range") - kinds.count("shrink")
        for entry, kind in enumerate(kinds):
            if kind == "range" and p.strides[entry] < 0:
                shape[place] = length_with_two_slips(p, entry, call.input.shape[axis])
            axis += span if kind == "ellipsis" else kind != "new-axis"
            place += span if kind == "ellipsis" else kind != "shrink"
        return [np.resize(y, shape)]

    causes = Study(kernel, chosen(op=("strided_slice",)), 2000, without=ALL_FAULTS).causes
    assert [{"end-mask", "clamped-begin"} & set(c.filter.having) for c in causes] == [{"end-mask"}, {"clamped-begin"}]


def test_two_masks_that_are_wrong_on_a_single_entry_are_two_bugs():
    def kernel(call):
        (y,), kinds = right(call), call.params.kinds()
        if "new-axis" in kinds:
            return [y.reshape(-1) if y.ndim > 1 else y.reshape(1, -1)]
        return [y[:0] if "ellipsis" in kinds and y.ndim else y]

    study = Study(kernel, chosen(op=("strided_slice",), dtype=("float32",)), without=ALL_FAULTS)
    assert sorted(cause.filter.having for cause in study.causes) == [("ellipsis",), ("new-axis",)]
