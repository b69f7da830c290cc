"""What a bug needs, where no feature or size can say it."""

from dataclasses import replace

import numpy as np
import pytest

from slicecheck import Refused
from slicecheck.adapters.reference import run as right
from slicecheck.diagnosis.terms import TERMS, terms_of
from slicecheck.strength.kernels import copied
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES
from studies import ALL_FAULTS, Study, chosen


def terms(case):
    return dict(zip(TERMS, terms_of(case, legal_windows(case.params, case.shape)), strict=True))


def test_the_terms_of_a_copy_agree_with_the_places_that_it_reads():
    cases = [entry.case for entry in chosen(3, op=("slice", "strided_slice"), dtype=("int8", "int16", "float32"))]
    cases = [case for case in cases if "empty-output" not in case.features]
    assert len(cases) > 500
    for case in cases:
        (window,), width, got = legal_windows(case.params, case.shape), DTYPES[case.dtype].bits // 8, terms(case)
        places = window.sources(case.shape).ravel()
        runs = np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)
        assert got["one contiguous run"] == (len(runs) == 1) != got["gaps between the elements read"]
        assert got["a start past the input's first element"] == (places[0] > 0)
        assert got["an output as large as the input"] == (places.size == case.size)
        if len({len(run) for run in runs}) == 1:  # elsewhere a row's end meets the next one's start by chance
            assert got["runs of several elements"] == (len(runs[0]) > 1)
            assert got["a run that is no multiple of 8 bytes"] == bool(len(runs[0]) * width % 8)
            assert got["a run that starts off a 16-byte boundary"] == any(run[0] * width % 16 for run in runs)


def mask_by_axis(call):
    axes = np.cumsum([0, *(kind != "new-axis" for kind in call.params.kinds())])[:-1]
    mask = sum((call.params.end_mask >> int(axis) & 1) << entry for entry, axis in enumerate(axes))
    return right(replace(call, params=replace(call.params, end_mask=mask)))


def lowest_axis_refused(call):
    if call.params.axis <= -call.input.ndim:
        raise Refused("bad axis")
    return right(call)


def first_size_not_inferred(call):
    if call.params.size_splits[0] == -1:
        raise Refused("negative size")
    return right(call)


def reversal_taken_for_a_copy(call):
    (y,) = right(call)
    return [call.input.reshape(y.shape) if y.size == call.input.size else y]


@pytest.mark.parametrize(
    ("kernel", "op", "words"),
    [
        (mask_by_axis, "strided_slice", "a bit in `end_mask`"),
        (lowest_axis_refused, "split", "an `axis` of minus the rank"),
        (first_size_not_inferred, "split_v", "-1 as the first size"),
        (reversal_taken_for_a_copy, "strided_slice", "an output as large as the input"),
    ],
)
def test_a_cause_names_what_its_bug_needs(kernel, op, words):
    (cause,) = Study(kernel, chosen(op=(op,), dtype=("float32", "int32")), 1500, ALL_FAULTS).causes
    assert words in cause.needs and words in cause.title
    assert len(cause.members) > sum(cause.fitting.values()) / 2


def test_a_load_that_rounds_its_address_down_needs_a_start_off_the_boundary():
    def sources(copy):
        return copy.runs() - copy.runs()[:, :1] % 4

    entries = chosen(op=("slice",), dtype=("float32", "int32"))
    causes = Study(copied(lambda copy: copy.size > 0, sources), entries, 1500, ALL_FAULTS).causes
    assert causes and all("a run that starts off a 16-byte boundary" in cause.needs for cause in causes)


def test_a_title_leaves_out_the_feature_that_its_term_implies():
    (cause,) = Study(lowest_axis_refused, chosen(op=("split",), dtype=("float32",)), without=ALL_FAULTS).causes
    assert cause.title == "SPLIT with an `axis` of minus the rank: refused" and "negative axis" not in cause.needs
    assert cause.filter.having == ("negative-axis",)
