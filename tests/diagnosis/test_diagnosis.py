"""Causes, explanations and shrinking, on kernels whose fault is known."""

from dataclasses import replace

import numpy as np
import pytest

import broken
from slicecheck.adapters.host import answer
from slicecheck.adapters.reference import run as right
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection, load_one
from slicecheck.diagnosis.causes import describe
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.diagnosis.manners import evidence
from slicecheck.results.result import result_of
from slicecheck.strength.catalogue import FAULTS
from sliceoracle.errors import POISON, Refused
from support import make_corpus


@pytest.fixture(scope="module")
def common():
    narrowed = Filter(dtype=("float32", "int8", "int16", "int32"), max_elements=3000, klass=("valid",))
    return Selection(filter=narrowed).load(models=False).entries


@pytest.fixture(scope="module")
def entries(common):
    return common[::3]


def causes(entries, kernel):
    return find_causes([result_of(entry, answer(kernel, entry.case)) for entry in entries])


@pytest.mark.slow
def test_three_faults_give_three_causes_with_silent_ones_first(entries):
    def kernel(call):
        outputs = right(call)
        if call.op == "split" and call.dtype == "int16":
            raise Refused("no")
        if call.op == "split_v":
            return [np.zeros_like(y) for y in outputs]
        return [np.roll(y, 1) for y in outputs] if call.op == "slice" and call.input.ndim == 5 else outputs

    found = causes(entries, kernel)
    assert [cause.title.split(" without")[0].split(":")[0] for cause in found] == [
        "SPLIT_V",
        "SLICE at rank 5",
        "SPLIT on int16",
    ]
    assert [cause.title.split(": ")[1] for cause in found] == ["output never written", "wrong values", "refused"]
    assert found[2].count == f"{len(found[2].members)} of {len(found[2].members)}"


def test_a_catalogued_fault_is_named_even_in_one_dtypes_path(common):
    (fault,) = (fault for fault in FAULTS if fault.name == "offset-ignored")
    strided = [entry for entry in common if entry.case.op == "strided_slice"]
    cause = causes(strided, lambda call: fault.run(call) if call.dtype == "int8" else right(call))[0]
    assert cause.title.startswith("STRIDED_SLICE on int8 with offset: ")
    assert cause.fault[0] == "offset-ignored"
    assert all(cause.fault is None for cause in causes(strided[:200], broken.always_wrong))


def shifted(call):
    return right(replace(call, params=replace(call.params, begin=(1, 1), size=(2, 5))))


def last_unwritten(call):
    (y,) = right(call)
    y.view(np.uint8)[-1, -4:] = POISON
    return y


@pytest.mark.parametrize(
    ("dtype", "kernel", "text"),
    [
        ("float32", shifted, "read input [1, 1], should have read [1, 2] (10 of 10"),
        ("int8", shifted, "read input [1, 1], should have read [1, 2]"),
        ("float32", last_unwritten, "never written (1 of 10 elements, starting at [1, 4])"),
        ("float32", lambda call: right(call)[0].T.copy().T.reshape(5, 2), "right values in shape [5, 2], not [2, 5]"),
        ("float32", lambda call: right(call)[0].astype("f2").astype("f4"), "changed on its way from input [1, 2]"),
        ("int32", lambda call: right(call)[0] // 7, "the input has no such value"),
    ],
)
def test_a_wrong_output_is_explained(small, dtype, kernel, text):
    entry = load_one(f"small/box[{dtype}]", (str(small),))
    assert text in evidence(result_of(entry, answer(kernel, entry.case)))


def test_a_misread_is_traced_where_values_repeat(tmp_path):
    text = "op: slice\ncases: [{name: a, dtype: int8, shape: [40, 70], begin: [1, 2], size: [2, 5]}]"
    entry = load_one("small/a", (str(make_corpus(tmp_path, text)),))
    assert "read input [1, 1], should have read [1, 2]" in evidence(result_of(entry, answer(shifted, entry.case)))


def test_a_title_says_in_words_what_its_cases_are_without():
    rule = Filter(op=("split_v",), without=("breaks-axis-range", "negative-axis"))
    assert describe(rule) == "SPLIT_V without a breach of axis-range or negative axis"
