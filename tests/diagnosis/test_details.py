"""What a bug needs on one axis, or in one run."""

from dataclasses import replace

import numpy as np
import pytest

from slicecheck.adapters.reference import run as right
from slicecheck.corpus.case import Case
from slicecheck.diagnosis.details import details_of, has, in_words
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice.params import StridedSlice
from studies import ALL_FAULTS, Study, chosen, refusing, smoke


def holds(params, shape, *wanted):
    return has(details_of(Case("a", shape, "int16", params)), frozenset(wanted))


def test_details_count_together_only_on_one_axis():
    params = StridedSlice.from_index(np.s_[::-1, None, -3:4])
    assert holds(params, (2, 5), "a negative stride", "a begin mask that changes the range", "on axis 0", "on axis -2")
    assert holds(
        params,
        (2, 5),
        "a negative begin",
        "an entry that a new axis or an ellipsis has moved",
        "an output length of 2",
        "on axis 1",
    )
    assert not holds(params, (2, 5), "a negative stride", "a negative begin")


def test_a_mask_changes_the_range_only_if_the_index_under_it_would_give_another():
    words = "a begin mask that changes the range"
    assert not holds(StridedSlice((0,), (3,), (1,), begin_mask=1), (5,), words)
    assert holds(StridedSlice((1,), (3,), (1,), begin_mask=1), (5,), words)


def test_a_run_goes_on_through_whole_inner_axes():
    assert holds(Slice((1, 0), (2, -1)), (4, 4), "a run of exactly 8 elements", "a run that is a multiple of 16 bytes")
    assert holds(Slice((1, 0), (2, 3)), (4, 4), "a run of exactly 3 elements", "a run of fewer than 8 bytes")


def test_each_piece_of_a_split_has_its_own():
    params = SplitV(-1, (2, -1, 0))
    assert holds(params, (3, 5), "the split", "a size of -1", "a nonzero start", "in an output before the last")
    assert holds(params, (3, 5), "an output length of 0", "in the last output", "on the last axis")
    assert not holds(params, (3, 5), "the split", "on axis 0")


def test_an_illegal_call_has_none():
    assert not details_of(Case("a", (2,), "int8", Slice((1,), (2,))))


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"on axis 1", "a shrink"}, "a shrink on axis 1"),
        ({"a shrink", "a negative begin"}, "both a negative begin and a shrink on one axis"),
        ({"no cut"}, "no cut on some axis"),
        (
            {"a run of at least 4 bytes", "a run of fewer than 8 bytes"},
            "a run of at least 4 bytes and fewer than 8 bytes",
        ),
        (
            {"a run of at least 4 bytes", "a run that is no multiple of 4 bytes"},
            "a run of at least 4 bytes that is no multiple of 4 bytes",
        ),
    ],
)
def test_their_words(details, words):
    assert in_words(frozenset(details)) == words


def window(call):
    return call.params.resolve(call.input.shape)[0]


@pytest.mark.parametrize(
    ("op", "condition", "title"),
    [
        ("slice", lambda c: c.input.ndim > 2 and c.params.begin[2], "SLICE from rank 3 with a nonzero start on axis 2"),
        (
            "slice",
            lambda c: c.input.ndim and len(window(c).axes[-1]) == 3,
            "SLICE with an output length of 3 on the last axis",
        ),
        ("split_v", lambda c: c.params.size_splits[-1] == -1, "SPLIT_V with a size of -1 in the last output"),
        (
            "strided_slice",
            lambda c: not c.params.begin,
            "STRIDED_SLICE with whole input and exactly 0 entries in `begin`",
        ),
        ("split", lambda c: c.params.num_splits == 4, "SPLIT with exactly 4 outputs"),
        ("split", lambda c: c.params.axis % c.input.ndim == 1, "SPLIT from rank 2 with the split on axis 1"),
    ],
)
def test_a_title_names_the_axis_or_the_number_and_then_fits_only_failures(op, condition, title):
    (cause,) = Study(refusing(condition), chosen(2, op=(op,))).causes
    assert cause.title == f"{title}: refused"
    assert cause.fitting == {"refused": len(cause.members)}


def test_the_needs_hold_for_failures_that_the_run_did_not_have():
    def steps_back_on_the_first_axis(call):
        return call.input.ndim > 1 and window(call).axes[0].step < 0

    kernel, entries = refusing(steps_back_on_the_first_axis), chosen(op=("strided_slice",))
    (cause,) = Study(kernel, entries[::5]).causes
    assert "a negative stride on axis 0" in cause.needs
    others = [entry.case for entry in entries if steps_back_on_the_first_axis(entry.case.call())]
    assert len(others) > 3 * len(cause.members)
    assert all(has(details_of(case), {"a negative stride", "on axis 0"}) for case in others)


@pytest.mark.parametrize("salt", range(3))
def test_failures_that_only_chance_picks_get_no_details(salt):
    def kernel(call):
        unlucky = hash((salt, call.input.shape, call.params.begin, call.params.size)) % 4 == 0
        return [y[None] for y in right(call)] if unlucky else right(call)

    entries = [entry for entry in smoke() if entry.case.op == "slice" and entry.golden.klass == "valid"]
    causes = Study(kernel, [entry for entry in entries if not entry.case.context], without=ALL_FAULTS).causes
    assert causes
    assert not any(
        words in cause.title for cause in causes for words in (" on axis", " on one axis", " on some axis", "multiple")
    )


def test_a_feature_stays_in_the_title_beside_a_term_that_only_mentions_it():
    def among_others(call):
        return call.op == "strided_slice" and "ellipsis" in call.params.kinds() and len(call.params.begin) > 1

    (cause,) = Study(refusing(among_others), [entry for entry in smoke() if not entry.case.context]).causes
    assert cause.title.startswith("STRIDED_SLICE with ellipsis and a new axis or an ellipsis among other entries")


def test_a_small_run_does_not_take_the_stride_that_its_failures_happen_to_have_for_a_need():
    def kernel(call):
        if call.op != "strided_slice":
            return right(call)
        right(call)
        axes = (range(kept.start, kept.start - len(kept), -1) if kept.step < 0 else kept for kept in window(call).axes)
        return [replace(window(call), axes=tuple(axes)).take(call.input)]

    (cause,) = Study(kernel, [entry for entry in smoke() if not entry.case.context]).causes
    assert cause.needs.startswith(
        "all of a negative stride, a wide stride and an output length of 2 or more on one axis"
    )
