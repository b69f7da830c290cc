"""Bugs that count bytes, and so need another number of elements in each dtype."""

import numpy as np

from slicecheck.adapters.reference import run as right
from studies import ALL_FAULTS, Study, chosen


def losing_an_odd_row(call):
    """Two threads share an output of more than 128 bytes."""
    (y,) = right(call)
    if y.nbytes > 128 and y.ndim > 1 and len(y) % 2:
        y[-1] = 0
    return [y]


def test_a_bug_that_counts_bytes_is_one_bug_in_a_wider_dtype():
    (cause,) = Study(losing_an_odd_row, chosen(2, op=("slice",), dtype=("float32", "int64")), without=ALL_FAULTS).causes
    assert {result.dtype for result in cause.members} == {"float32", "int64"} and cause.example.dtype == "float32"


def test_a_bug_of_a_wide_dtype_stays_its_own_where_float32_fails_at_any_size():
    def kernel(call):
        if call.dtype == "int64":
            return losing_an_odd_row(call)
        return [np.zeros_like(y) if y.ndim > 2 else y for y in right(call)]

    entries = chosen(op=("slice",), dtype=("float32", "int64"), rank=(2,))
    (cause,) = Study(kernel, entries, without=ALL_FAULTS).causes
    assert cause.filter.dtype == ("int64",)


def losing_two_bytes(call):
    """After its words, the copy takes one byte at most."""
    (y,) = right(call)
    data = np.frombuffer(y.tobytes(), np.uint8).copy()
    data[data.size // 4 * 4 + data.size % 2 :] = 0xCD
    return [data.view(y.dtype).reshape(y.shape)]


def test_a_lost_tail_is_one_bug_in_one_and_two_bytes():
    entries = chosen(2, op=("slice",), dtype=("float32", "int16", "int8"))
    (cause,) = Study(losing_two_bytes, entries, without=ALL_FAULTS).causes
    assert {result.dtype for result in cause.members} == {"int16", "int8"}


def test_a_bug_of_int16_stays_its_own_beside_one_of_any_dtype():
    def kernel(call):
        if call.dtype == "int16":
            return losing_two_bytes(call)
        return [np.zeros_like(y) if y.shape[-1:] == (2,) else y for y in right(call)]

    entries = chosen(op=("slice",), dtype=("int16",))
    (cause,) = Study(kernel, entries + chosen(op=("slice",), dtype=("uint8",), rank=(0,)), without=ALL_FAULTS).causes
    assert {result.dtype for result in cause.members} == {"int16"} and cause.filter.dtype == ("int16",)


def starting_in_words(call):
    """Where whole rows are taken, the first row's number is used as an offset in words."""
    x, (y,) = call.input, right(call)
    if not x.ndim or not y.size or y.shape[1:] != x.shape[1:]:
        return [y]
    words = x.reshape(-1).view(np.uint32)[call.params.begin[0] :]
    return [words[: y.nbytes // 4].copy().view(x.dtype).reshape(y.shape)]


def test_the_same_wrong_bytes_are_one_bug_in_one_word_and_in_two():
    dtypes = "float32", "int64", "complex64"
    (cause,) = Study(starting_in_words, chosen(op=("slice",), dtype=dtypes), without=ALL_FAULTS).causes
    assert {result.dtype for result in cause.members} == set(dtypes)


def test_other_wrong_bytes_in_two_words_are_another_bug():
    def kernel(call):
        if call.dtype == "int64":
            return [~y for y in right(call)]
        return starting_in_words(call)

    causes = Study(kernel, chosen(op=("slice",), dtype=("float32", "int64")), without=ALL_FAULTS).causes
    assert sorted({result.dtype for result in cause.members} == {"int64"} for cause in causes) == [False, True]
