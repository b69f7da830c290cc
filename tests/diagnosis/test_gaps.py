"""What an implementation lacks is listed as that, and only for the operators that lack it."""

import random

import pytest

from slicecheck.adapters.reference import run as right
from slicecheck.diagnosis.gaps import gap_lines
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.ops import OPS
from studies import Study, chosen, refusing, smoke


def lines(study):
    return [line.partition(" (")[0] for line in gap_lines(study.gaps)]


@pytest.mark.parametrize("seed", range(12))
def test_operators_that_each_lack_other_dtypes_have_gaps_and_no_bug(seed):
    chance = random.Random(seed)
    dtypes = ("int8", "uint8", "int16", "int32", "int64")
    lacking = {(op, dtype) for op in sorted(OPS) for dtype in dtypes if chance.random() < 0.4}
    entries = [entry for entry in smoke() if entry.golden.klass == "valid" and not entry.case.context]
    study = Study(refusing(lambda call: (call.op, call.dtype) in lacking), entries, 1500)
    assert study.causes and all(cause.not_implemented for cause in study.causes)
    named = {(op, dtype) for gap in study.gaps for op in gap.filter.op or OPS for dtype in gap.filter.dtype}
    assert all(gap.filter.dtype for gap in study.gaps) and named <= lacking


def test_operators_that_each_stop_at_another_rank_have_gaps_and_no_bug():
    most = {"slice": 5, "strided_slice": 3, "split": 3, "split_v": 5}
    study = Study(refusing(lambda call: call.input.ndim > most[call.op]), chosen(8), 1500)
    assert all(cause.not_implemented for cause in study.causes)
    assert lines(study) == ["All operators: rank 6 and up", "SPLIT and STRIDED_SLICE: rank 4 and up"]


def test_a_dtype_that_only_an_experiment_found_lacking_does_not_hide_a_gap():
    kernel = refusing(lambda call: call.dtype == "int8" or (call.op, call.dtype) == ("slice", "int32"))
    study = Study(kernel, chosen(40, dtype=("int8",)))
    assert lines(study) == ["All operators: int8"] and study.titles == ["All operators on int8: refused"]


def test_an_operator_that_runs_no_case_has_no_narrower_gap_listed():
    def kernel(call):
        if call.op == "slice" and call.input.ndim > 3:
            raise Refused("too many axes")
        if call.op == "slice" and call.dtype == "int8":
            raise Unsupported("no kernel")
        return right(call)

    assert lines(Study(kernel, chosen(20, dtype=("int8",)))) == ["SLICE: everything"]
