"""What a run of the model adds to what its file says."""

import contextlib
import random

import numpy as np
import pytest
from click.testing import CliRunner

from slicecheck.commands.extract import command
from slicecheck.support.errors import InputError
from slicecheck.tools.extract.inputs import Setting
from slicecheck.tools.extract.trial import Trials
from sliceoracle.call import Call
from sliceoracle.ops import Slice, SplitV, StridedSlice

X = np.zeros((4, 6), np.float32)


def calls(survey):
    alone = (found.case for found in survey.found.values() if not found.case.context)
    return {(case.shape, case.params.notation(), case.index_mode) for case in alone}


def values(**numbers):
    return tuple(Setting(name, own) for name, own in numbers.items())


@pytest.mark.parametrize(
    ("inputs", "batch"),
    [({}, 1), ({"unknown_length": 2}, 2), ({"shapes": values(x=(3, 8))}, 3), ({"shapes": (Setting("", (5, 8)),)}, 5)],
)
@pytest.mark.slow
def test_lengths_and_indices_follow_from_the_input(converted, survey, trials, inputs, batch):
    found = survey(converted / "framed.tflite", trials, values=values(n=(3,)), **inputs)
    assert calls(found) == {
        ((2,), "x[0]", "constant"),
        ((4 * batch, 2), f"x[:{batch + 1}]", "runtime"),
        ((4 * batch, 2), "x[2:3, 0:2]", "runtime"),  # the loop's last turn
    }
    assert f"`x` [{batch}, 8]" in found.runs[0]
    (branch,) = found.left_out
    assert branch.endswith("it gave no elements in the run, and `begin` is computed at run time")
    mixed = {found.case.context for found in found.found.values() if found.case.index_mode == "runtime"}
    assert {
        ("constant-size", "before-add", "swapped"),
        ("after-reshape", "constant-begin", "constant-strides"),
    } <= mixed


@pytest.mark.slow
def test_an_input_of_unknown_rank_needs_a_shape(converted, survey, trials):
    found = survey(converted / "open.tflite", trials)
    assert len(found.left_out) == 3 and found.runs[0].endswith("give --input-shape unranked=SHAPE")
    found = survey(converted / "open.tflite", trials, shapes=values(unranked=(2, 5)))
    assert not found.left_out and ((2, 5), "x[..., 1:3]", "constant") in calls(found)


def test_a_model_with_fixed_shapes_is_run_only_to_resize_it(survey, trials):
    model = Call(X, StridedSlice((1, 2), (3, 0), (1, 1), end_mask=2)).tflite()
    assert not survey(model, trials).runs
    assert calls(survey(model, trials, shapes=values(input=(5, 9)))) == {((5, 9), "x[1:3, 2:]", "constant")}


def test_indices_that_are_inputs_are_the_users(survey, trials):
    model = Call(X, SplitV(1, (2, 4)), "runtime").tflite()
    found = survey(model, trials)
    assert not found.found and "failed: " in found.runs[0] and "the run did not reach it" in found.left_out[0]
    found = survey(model, trials, values=values(size_splits=(1, -1), axis=(0,)))
    assert calls(found) == {((4, 6), "tf.split(x, [1, -1], axis=0)", "runtime")}


def test_a_position_on_a_short_axis_is_tried_as_zero(survey, trials):
    model = Call(X[:1], Slice((0, 2), (1, 2)), "runtime").tflite()
    assert calls(survey(model, trials, values=values(size=(1, 2)))) == {((1, 6), "x[0:1, 0:2]", "runtime")}


def test_a_result_without_elements_does_not_count_as_a_test(survey, trials):
    found = survey(Call(X, StridedSlice((0, 0), (2, 2), (1, 1)), "runtime").tflite(), trials)
    assert not found.found and "it gave no elements in the run" in found.left_out[0]


def test_a_crash_or_a_huge_input_ends_only_that_run(survey, trials):
    aborts = StridedSlice((0, 0), (1, 2), (1, 1), end_mask=3, offset=True)
    huge = np.zeros((4096, 4096), np.float32)  # it is copied into four elements, far past the end of any heap
    crashed = survey(Call(huge, aborts, "runtime").tflite(), trials, values=values(end=(2,)))
    model = Call(X, Slice((0, 0), (1, 2)), "runtime").tflite()
    assert not crashed.found and "killed by SIG" in crashed.runs[0]
    assert "which failed" in survey(model, trials, shapes=values(input=(1 << 20, 1 << 20))).runs[0]
    assert calls(survey(model, trials)) == {((4, 6), "x[1:2, 1:2]", "runtime")}


@pytest.mark.slow
def test_an_endless_model_is_stopped(converted, survey):
    with contextlib.closing(Trials(0.5)) as trials:
        found = survey(converted / "looping.tflite", trials, values=values(n=((1 << 31) - 1,)))
    assert found.runs[0].endswith("no answer within 0.5 s") and len(calls(found)) == 2


@pytest.mark.slow
def test_mutated_models_are_run_without_harm(converted, survey, trials):
    rng, original, ran = random.Random(0), (converted / "framed.tflite").read_bytes(), 0
    for _ in range(20):
        data = bytearray(original)
        data[rng.randrange(8, len(data))] = rng.randrange(256)
        with contextlib.suppress(InputError):
            found = survey(bytes(data), trials)
            ran += len(found.runs)
            assert all(line.isprintable() for line in found.runs + found.left_out)
    assert ran > 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--input-shape", "y=1,8"], "--input-shape: no input is named `y`; the inputs are 'input' [4, 6]"),
        (["--input-shape", "[4, 6]"], "no input has open lengths that fit [4, 6]"),
        (["--input-values", "y=-1"], "--input-values: no input is named `y`"),
        (["--input-shape", "input=-1,6"], "write it as image=1,224,224,3"),
        (["--input-values", "3"], "give the input's name and its values"),
    ],
)
def test_a_setting_that_cannot_be_used_is_an_error(tmp_path, flags, message):
    (tmp_path / "m.tflite").write_bytes(Call(X, Slice((1, 2), (2, -1))).tflite())
    done = CliRunner().invoke(command, [str(tmp_path / "m.tflite"), "--out", str(tmp_path / "m.yaml"), *flags])
    assert message in f"{done.output}{done.exception}" and not (tmp_path / "m.yaml").exists()
