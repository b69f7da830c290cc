"""Failures in types that the interpreter lacks for an operator. No experiment can be made on them."""

from dataclasses import replace

import numpy as np
import pytest

from slicecheck import Crashed, Refused
from slicecheck.adapters.reference import run as right
from slicecheck.strength.kernels import right as lenient  # on any dtype
from slicecheck.strength.kernels import unwritten, wrap
from studies import Study, chosen

BOTH = ("valid", "disputed")


def demoted(call):
    with np.errstate(all="ignore"):
        return [y.astype("float32").astype(y.dtype) if call.dtype == "float64" else y for y in lenient(call)]


def test_a_dtype_bug_takes_the_operators_in_which_that_dtype_is_disputed():
    (cause,) = Study(demoted, chosen(klass=BOTH, dtype=("float64",))).causes
    assert cause.title.startswith("All operators")
    assert {result.op for result in cause.members if result.klass == "disputed"} == {"split", "split_v"}
    assert all(cause.filter.accepts(result, result.klass) for result in cause.members)


def test_another_failure_in_that_dtype_stays_apart():
    def kernel(call):
        if call.op == "split":
            raise Crashed("no such instantiation")
        return demoted(call)

    wrong, crash = Study(kernel, chosen(klass=BOTH, dtype=("float64",))).causes
    assert {result.op for result in crash.members} == {"split"} and wrong.outcome == "wrong"


def test_indices_that_lose_their_high_word_are_one_bug_whichever_rule_they_break():
    def kernel(call):
        vectors = {name: value for name, value in vars(call.params).items() if type(value) is tuple}
        narrowed = {name: tuple(wrap(number, 32) for number in vector) for name, vector in vectors.items()}
        return right(replace(call, params=replace(call.params, **narrowed)))

    entries = chosen(klass=(*BOTH, "invalid"), having=("int64-indices",)) + chosen(8, klass=("valid", "invalid"))
    (cause,) = Study(kernel, list({entry.case.id: entry for entry in entries}.values())).causes
    assert "int64 indices" in cause.title
    assert {result.op for result in cause.members} == {"slice", "split_v", "strided_slice"}


def test_a_bfloat16_scalar_is_tried():
    def kernel(call):
        return [np.zeros_like(y) if y.itemsize == 2 and y.size == 1 else y for y in right(call)]

    (cause,) = Study(kernel, chosen(dtype=("bfloat16", "int16", "float32"), op=("slice",), max_rank=1)).causes
    assert "slice/scalars/rank-0[bfloat16]" in {result.id for result in cause.members}


def test_a_bug_of_long_rows_does_not_take_another_operators_failures():
    def kernel(call):
        outputs = [y.copy() for y in lenient(call)]
        for y in (y for y in outputs if y.ndim and call.dtype == "float16"):
            y[..., 16 if call.op == "slice" else 0 :] = unwritten((), y)
        return outputs

    entries = chosen(klass=BOTH, op=("slice", "split"), dtype=("float16",))
    assert sorted(cause.filter.op for cause in Study(kernel, entries).causes) == [("slice",), ("split",)]


def test_a_gap_does_not_take_the_wrong_answers_of_another_operator():
    def kernel(call):
        if call.op == "slice" and call.index_dtype == "int64":
            raise Refused("indices must be int32")
        return [y[..., None] for y in lenient(call)] if call.index_dtype == "int64" else right(call)

    entries = chosen(klass=BOTH, op=("slice", "strided_slice"), dtype=("float32",), max_rank=2)
    wrong, gap = Study(kernel, entries).causes
    assert (wrong.klass, wrong.filter.op) == ("disputed", ("strided_slice",))
    assert gap.not_implemented and gap.filter.op == ("slice",)


def test_complex128_joins_a_bug_that_complex64_shows():
    def kernel(call):
        return [y.real.astype(y.dtype) if "complex" in call.dtype else y for y in lenient(call)]

    (cause,) = Study(kernel, chosen(klass=BOTH, dtype=("complex64", "complex128"))).causes
    assert ("split", "complex128") in {(result.op, result.dtype) for result in cause.members}


def test_a_disputed_corner_joins_the_bug_of_its_features_at_any_rank():
    def kernel(call):
        """An ellipsis takes one place in the output, whatever it spans."""
        (y,), kinds = lenient(call), call.params.kinds()
        if "ellipsis" in kinds and "new-axis" in kinds[kinds.index("ellipsis") :]:
            spanned = call.input.ndim - kinds.count("range") - kinds.count("shrink")
            return [y if spanned == 1 else y[None]]
        return [y]

    (cause,) = Study(kernel, chosen(klass=BOTH, op=("strided_slice",), dtype=("float32",))).causes
    assert {result.klass for result in cause.members} == set(BOTH)


def losing_imaginary_parts(in_splits):
    """Only the copy that goes row by row loses them, so no tiny call shows it."""

    def kernel(call):
        lose = in_splits if call.op.startswith("split") else np.real
        by_rows = call.dtype == "complex64" and call.input.ndim > 1
        return [lose(y).astype(y.dtype) if by_rows and y.size > 3 else y for y in lenient(call)]

    return Study(kernel, chosen(klass=BOTH, dtype=("complex64",)), 1500)


def test_a_wrong_piece_joins_the_slice_that_gives_the_same_answer():
    (cause,) = losing_imaginary_parts(np.real).causes
    assert {result.op for result in cause.members if result.klass == "disputed"} >= {"split", "split_v"}


def test_a_piece_that_is_wrong_in_another_way_stays_apart():
    assert {cause.filter.op for cause in losing_imaginary_parts(np.conj).causes} == {
        ("slice", "strided_slice"),
        ("split", "split_v"),
    }


@pytest.mark.parametrize(("ops", "count"), [(("slice", "split_v"), 1), (("slice",), 2)])
def test_negative_int64_indices_are_one_bug_if_two_operators_show_that_they_share_it(ops, count):
    def kernel(call):
        vectors = {name: value for name, value in vars(call.params).items() if type(value) is tuple}
        if call.index_dtype == "int64" and call.op in (*ops, "strided_slice"):
            unsigned = {name: tuple(number % 2**31 for number in vector) for name, vector in vectors.items()}
            call = replace(call, params=replace(call.params, **unsigned), index_dtype="int32")
        return right(call)

    entries = chosen(klass=BOTH, having=("int64-indices",)) + chosen(8)
    causes = Study(kernel, list({entry.case.id: entry for entry in entries}.values())).causes
    assert len(causes) == count
    assert any(result.klass == "disputed" for cause in causes for result in cause.members)


@pytest.mark.parametrize(("feature", "count"), [("ellipsis", 1), ("shrink", 2)])
def test_a_crash_in_a_disputed_corner_joins_only_the_wrong_answers_of_its_mask(feature, count):
    def kernel(call):
        kinds, (y,) = call.params.kinds(), lenient(call)
        if kinds[:1] == ["ellipsis"] and len(kinds) == 2 and call.input.ndim == 1 and kinds[1] == "range":
            raise Crashed("out of range")
        return [y[None] if feature in kinds and call.input.ndim > 1 else y]

    causes = Study(kernel, chosen(klass=BOTH, op=("strided_slice",), dtype=("float32",))).causes
    assert len(causes) == count
    assert {result.klass for cause in causes for result in cause.members if result.outcome == "crash"} == {"disputed"}
