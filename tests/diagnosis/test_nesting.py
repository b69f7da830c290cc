"""A stray index that gives wrong answers here, and crashes there."""

import numpy as np
import pytest

from slicecheck import Crashed, Refused
from slicecheck.strength.kernels import copied, only_first, right
from sliceoracle.call import legal_windows
from studies import ALL_FAULTS, Study, chosen


def reading(x, sources, slack):
    """Past the input lie so many elements of something else, and then no memory."""
    if sources.size and sources.max() >= x.size + slack:
        raise Crashed("segmentation fault")
    return np.concatenate([x.ravel(), np.full(slack, 0.375, x.dtype)])[sources]


def start_from_own_size(slack):
    """Piece i starts at i times its own size."""

    def kernel(call):
        x, axis, outputs = call.input, call.params.axis, []
        for number, window in enumerate(legal_windows(call.params, x.shape)):
            kept, pitch = window.axes[axis], int(np.prod(x.shape[axis:][1:]))
            outputs.append(reading(x, window.sources(x.shape) + (number * len(kept) - kept.start) * pitch, slack))
        return outputs

    return kernel


@pytest.fixture(scope="module")
def pieces():
    return chosen(op=("split_v",), dtype=("float32",))


@pytest.mark.parametrize("slack", [0, 64])
def test_a_wrong_start_is_one_bug_where_it_leaves_memory(pieces, slack):
    (cause,) = Study(start_from_own_size(slack), pieces, 1500, ALL_FAULTS).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}


@pytest.mark.parametrize("crashes", [lambda x: x.size > 256, lambda x: x.ndim > 4], ids=["size", "rank"])
def test_a_crash_with_a_limit_of_its_own_stays_apart_from_a_bug_in_every_output(pieces, crashes):
    def kernel(call):
        if crashes(call.input):
            raise Crashed("segmentation fault")
        return [np.full_like(y, 0.375) if y.size > 1 else y for y in right(call)]

    assert [cause.outcome for cause in Study(kernel, pieces, 1500, ALL_FAULTS).causes] == ["wrong", "crash"]


def test_a_reversal_that_is_read_forwards_is_one_bug_where_it_leaves_memory():
    def kernel(call):
        x, (window,) = call.input, legal_windows(call.params, call.input.shape)
        if not all(window.axes) or not x.ndim or window.axes[0].step != -1:
            return right(call)
        shift = 2 * np.arange(len(window.axes[0])) * (x.size // len(x))
        sources = window.sources(x.shape).reshape(len(shift), -1) + shift[:, None]
        return [reading(x, sources.reshape(window.shape), 32)]

    (cause,) = Study(kernel, chosen(op=("strided_slice",), dtype=("float32",)), 2000, ALL_FAULTS).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}


def test_a_refused_rank_stays_apart_from_a_path_that_a_larger_input_takes():
    def kernel(call):
        x, outputs = call.input, right(call)
        if len(outputs) > 1 and outputs[0].size > 1 and outputs[0].shape[-1] == 1 < x.shape[-1]:
            return [outputs[-1]] * len(outputs)  # the path for columns keeps one buffer
        if x.ndim > 6 and len(outputs) > 1:
            raise Refused("too many axes")
        return outputs

    causes = Study(kernel, chosen(op=("split",), dtype=("float32", "int32")), 1500, ALL_FAULTS).causes
    assert [cause.outcome for cause in causes] == ["wrong", "refused"]


@pytest.mark.parametrize(
    "wide",
    [lambda copy: copy.sources() - copy.first, lambda copy: only_first(copy.sources().ravel(), copy.size - 1)],
    ids=["no start", "stops early"],
)
def test_a_crash_that_no_description_fits_stays_apart_from_a_wide_bug(wide):
    def sources(copy):
        if copy.run % 16 == 0:
            raise Crashed("bus error")
        return wide(copy)

    entries = chosen(op=("slice",), dtype=("float32",), max_elements=1500)
    causes = Study(copied(lambda copy: copy.size > 1, sources), entries, 1500).causes
    assert [cause.outcome for cause in causes] == ["wrong", "crash"]


def test_pieces_that_are_spaced_by_their_number_are_one_bug_where_most_of_the_far_ones_crash():
    def kernel(call):
        x, axis, outputs = call.input, call.params.axis, []
        for number, window in enumerate(legal_windows(call.params, x.shape)):
            start, pitch = number * call.params.num_splits, int(np.prod(x.shape[axis:][1:]))
            outputs.append(reading(x, window.sources(x.shape) + (start - window.axes[axis].start) * pitch, 512))
        return outputs

    (cause,) = Study(kernel, chosen(op=("split",), dtype=("float32", "int32")), 1500, ALL_FAULTS).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}
