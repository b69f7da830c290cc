"""What wrong values have in common, and how that tells bugs apart."""

import numpy as np
import pytest

from slicecheck.adapters.reference import run as right
from slicecheck.results.pattern import pattern_of
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES
from sliceoracle.inputs import generate
from sliceoracle.ops.strided_slice.params import StridedSlice
from studies import ALL_FAULTS, Study, chosen

X = np.arange(1.37, 49, dtype=np.float32).reshape(6, 8)
BOX = np.s_[1:4, 2:6]
FILL = np.frombuffer(b"\xcd" * 4, np.float32)[0]


def pattern(got, x=X, index=BOX):
    (window,) = legal_windows(StridedSlice.from_index(index), x.shape)
    return pattern_of(x, window, np.ascontiguousarray(got, x.dtype))


def with_end(value):
    return np.append(X[BOX].ravel()[:-2], [value, value])


@pytest.mark.parametrize(
    ("got", "holding"),
    [
        (X[2:5, 2:6], "first last shifted rows linear"),
        (X.ravel()[10:22], "last rows linear"),
        (X[1:4, 2:0:-1].repeat(2, axis=1), "last"),
        (X[1:4, 0:8:2], "first last linear"),
        (X[BOX][:, ::-1], "first last reordered inside linear"),
        (np.resize(X[BOX].ravel()[:5], 12), "last inside"),
        (with_end(FILL), "last filled"),
        (X[BOX].byteswap(), "first last swapped"),
        ((X[BOX].view(np.uint32) & 0xFFFF0000).view(np.float32), "first last halved"),
    ],
    ids=["start", "pitch", "irregular", "step", "order", "stuck", "tail", "swapped", "half"],
)
def test_each_slip_has_its_pattern(got, holding):
    assert {question for question, answer in pattern(got).items() if answer} == set(holding.split())


def test_a_stray_read_does_not_hide_the_drift_of_the_others():
    assert pattern([*X[5, 5:], FILL], index=np.s_[5:, 4:])["shifted"]


def test_unwritten_rows_are_not_a_wrong_start():
    assert not pattern([X[3, 2:6], *np.zeros((2, 4))])["shifted"]


def test_what_an_output_cannot_settle_is_left_out():
    assert pattern(X[:1, :1], index=np.s_[1:2, 1:2]).keys() == {"first", "last", "filled", "swapped", "halved"}
    counting = np.arange(48, dtype=np.int8).reshape(6, 8)
    assert "shifted" not in pattern(counting[BOX] + 1, counting)  # or was a zero point added?
    assert "shifted" not in pattern(X[2:5, 2:6] // 2, X // 2)  # each value stands twice
    assert pattern(~(X[BOX] > 20), X > 20) == {}


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_that_can_tell_shows_a_reversal(dtype):
    x = generate(dtype, X.shape, b"")
    assert pattern(x[BOX][::-1], x).get("reordered") is (None if dtype in ("string", "bool", "int4") else True)


def test_zeros_are_not_a_right_half():
    whole = np.arange(1, 49, dtype=np.float32).reshape(6, 8)
    assert not pattern(np.zeros((3, 4)), whole)["halved"]


def reading(*slips):
    """A kernel that reads the places that its slips make of the right ones. The first that applies decides."""

    def kernel(call):
        outputs, memory = right(call), np.append(call.input, FILL.view(call.input.dtype))
        for number, window in enumerate(legal_windows(call.params, call.input.shape)):
            if outputs[number].size:
                places = window.sources(call.input.shape).reshape([len(kept) for kept in window.axes])
                wrong = next((wrong for slip in slips if (wrong := slip(places, window)) is not None), places)
                outputs[number] = memory[np.clip(wrong, -1, call.input.size)].reshape(window.shape)
        return outputs

    return kernel


def no_start(places, window):
    return places - places.flat[0] if places.flat[0] and all(kept.step > 0 for kept in window.axes) else None


def dense_rows(places, window):
    if places.ndim == 2 and min(places.shape) > 1:
        return places[0] + places.shape[1] * np.arange(len(places))[:, None]
    return None


def unit_step(places, window):
    return places[..., :1] + np.arange(places.shape[-1]) if places.ndim and places.shape[-1] > 1 else None


def swapped_pairs(places, window):
    if places.ndim and places.shape[-1] >= 4 and window.axes[-1].step == -1:
        return np.concatenate([places[..., 1::-1], places[..., 2:]], axis=-1)
    return None


def no_tail_after_8(places, window):
    flat = np.where(np.arange(places.size) < places.size // 8 * 8, places.ravel(), -1)
    return flat if places.size > 8 and places.size % 8 and places.ndim == 1 else None


@pytest.fixture(scope="module")
def slices():
    return chosen(3, op=("slice", "strided_slice"), dtype=("float32", "int32"))


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (no_start, "as after a wrong start"),
        (dense_rows, "as with a wrong pitch"),
        (unit_step, "read with a wrong step"),
        (swapped_pairs, "in another order"),
    ],
)
def test_a_cause_says_what_its_wrong_values_are_like(slices, slip, words):
    (cause,) = Study(reading(slip), slices, without=ALL_FAULTS).causes
    assert words in dict(cause.report())["Pattern"] == cause.to_json()["pattern"]


@pytest.mark.parametrize(("dtype", "added"), [("int8", 3), ("int16", 3), ("int32", 1)])
def test_an_added_number_is_one_cause_and_no_misread(dtype, added):
    study = Study(lambda call: [y + y.dtype.type(added) for y in right(call)], chosen(2, op=("slice",), dtype=(dtype,)))
    (cause,) = study.causes
    assert "wrong start" not in cause.pattern and "pitch" not in cause.pattern


def test_a_repeated_last_row_is_not_called_a_wrong_pitch(slices):
    def last_row_again(places, window):
        return np.concatenate([places[:-1], places[-2:-1]]) if places.ndim > 1 and len(places) > 2 else None

    assert {cause.pattern for cause in Study(reading(last_row_again), slices).causes} == {""}


def test_a_misread_that_often_leaves_the_input_stays_one_cause(slices):
    study = Study(reading(lambda places, window: places + places.flat[0]), slices, without=ALL_FAULTS)
    (cause,) = study.causes
    assert {result.detail.pattern.get("filled") for result in cause.members} >= {True, False}


@pytest.mark.parametrize("narrow", [swapped_pairs, no_tail_after_8])
def test_a_narrow_bug_gets_its_cases_from_a_wide_one(slices, narrow):
    def failing(slip):
        return {result.id for result in Study(reading(slip), slices, calls=0).results if result.failed}

    ours, theirs = failing(narrow), failing(no_start)
    causes = Study(reading(narrow, no_start), slices, without=ALL_FAULTS).causes
    assert len(causes) == 2
    first, second = ({result.id for result in cause.members} for cause in causes)
    assert theirs - ours <= first
    assert len(second - theirs) > len(ours - theirs) / 2
