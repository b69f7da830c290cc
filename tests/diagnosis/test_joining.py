"""Which failures are one bug, where a plain reading of their minimal calls would mislead."""

from dataclasses import replace

import numpy as np
import pytest

from slicecheck import Crashed, Refused
from slicecheck.adapters.reference import run as right
from sliceoracle.call import legal_windows
from studies import ALL_FAULTS, Study, both, chosen, refusing


def changing(**changes):
    """A kernel that passes the outputs of each of these dtypes through its function."""
    return lambda call: [np.asarray(changes.get(call.dtype, np.copy)(y), y.dtype) for y in right(call)]


def through(dtype):
    def change(y):
        with np.errstate(all="ignore"):
            return y.astype(dtype).astype(y.dtype)

    return change


def first_bytes(y):
    return np.array([text[:3] for text in y.ravel()], object).reshape(y.shape)


@pytest.mark.parametrize(
    "changes",
    [
        {"uint8": lambda y: y ^ np.uint8(0x55), "string": first_bytes},
        {"float32": through(np.float16), "int32": through(np.float32)},
        {"int64": through(np.int32), "int8": lambda y: np.maximum(y, -127)},
    ],
    ids="+".join,
)
def test_bugs_in_two_dtypes_get_a_cause_each(changes):
    study = Study(changing(**changes), chosen(16, op=("slice", "split")))
    assert sorted(cause.filter.dtype for cause in study.causes) == sorted((dtype,) for dtype in changes)


def test_one_detour_is_one_cause_in_integers_and_floats():
    dtypes = "float64", "int32", "int64"
    (cause,) = Study(changing(**dict.fromkeys(dtypes, through(np.float32))), chosen(8, op=("slice",))).causes
    assert cause.filter.dtype == dtypes


def test_a_lost_tail_does_not_slip_to_a_bug_of_the_whole_input():
    def kernel(call):
        (y,) = right(call)
        if y.shape == call.input.shape:
            return [np.zeros_like(y)]
        if y.shape[-1] > 64:
            y[..., y.shape[-1] // 64 * 64 :] = 0
        return [y]

    study = Study(kernel, chosen(3, op=("slice",), dtype=("float32",)))
    subjects = sorted(title.split(":")[0] for title in study.titles)
    assert subjects == ["SLICE with an output row of 65 or more", "SLICE with whole input"]


def test_a_call_with_the_features_of_two_bugs_does_not_tie_them():
    def kernel(call):
        (y,), kinds = right(call), call.params.kinds()
        if "ellipsis" in kinds:
            return [y[None]]
        if "shrink" in kinds:
            raise Crashed("segmentation fault")
        return [y]

    study = Study(kernel, chosen(4, op=("strided_slice",), dtype=("float32",)))
    assert sorted(cause.filter.having for cause in study.causes) == [("ellipsis",), ("shrink",)]


def test_a_misread_axis_is_one_bug_whatever_comes_of_it():
    def kernel(call):
        axis = call.params.axis
        return right(replace(call, params=replace(call.params, axis=-axis - 1 if axis < 0 else axis)))

    (cause,) = Study(kernel, chosen(8, op=("split", "split_v"))).causes
    assert cause.filter.having == ("negative-axis",) and cause.filter.op == ("split", "split_v")
    assert len({(result.outcome, result.message[:10]) for result in cause.members}) > 2


def test_each_missing_check_is_one_cause_whatever_comes_of_it():
    def kernel(call):
        p, shape = call.params, call.input.shape
        try:
            return right(call)
        except Refused as refusal:
            if "one entry" in str(refusal):
                return [call.input]
            if "size is" not in str(refusal) or min(p.size) < -1:
                raise
        if any(begin + size > n + 1 for begin, size, n in zip(p.begin, p.size, shape, strict=True)):
            raise Crashed("segmentation fault")
        return [call.input]

    study = Study(kernel, chosen(op=("slice",), klass=("invalid",)) + chosen(50, op=("slice",)))
    outcomes = {cause.filter.having: {result.outcome for result in cause.members} for cause in study.causes}
    assert outcomes == {("breaks-index-count",): {"accepted"}, ("breaks-past-end",): {"accepted", "crash"}}


def test_a_doubtful_join_shows_its_other_call():
    def kernel(call):
        (y,) = right(call)
        if "shrink" in call.params.kinds() and call.params.end[0] < 0:
            raise Refused("the end is negative")
        return [y[None] if "shrink" in call.params.kinds() else y]

    (cause,) = Study(kernel, chosen(2, op=("strided_slice",), dtype=("float32",))).causes
    also = dict(cause.report())["Also"]
    assert cause.example.outcome == "wrong" and also.endswith(": refused") and cause.to_json()["also"] == [also]


def test_a_bug_of_large_inputs_does_not_slip_to_one_of_single_elements():
    def kernel(call):
        (y,) = right(call)
        return [np.zeros_like(y) if y.size == 1 or call.input.size > 200 else y]

    study = Study(kernel, chosen(3, op=("slice",), dtype=("float32",)))
    needs = sorted(cause.finding.others for cause in study.causes)
    assert needs == [("an input of 201 elements or more",), ("an output of one element",)]


def test_a_stray_read_is_one_bug_whether_it_crashes_or_not():
    def kernel(call):
        (y,), (begin,) = right(call), call.params.begin
        if y.size and 2 * begin + y.size > call.input.size:
            raise Crashed("segmentation fault")
        return [call.input[2 * begin :][: y.size]]

    (cause,) = Study(kernel, chosen(op=("slice",), dtype=("float32",), rank=(1,))).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}


def test_the_wrong_axis_is_one_bug_whether_it_is_refused_or_not():
    def kernel(call):
        return right(replace(call, params=replace(call.params, axis=0)))

    (cause,) = Study(kernel, chosen(4, op=("split", "split_v"), dtype=("float32",))).causes
    assert {(result.op, result.outcome) for result in cause.members} == {
        (op, outcome) for op in ("split", "split_v") for outcome in ("wrong", "refused")
    }


def test_a_crash_that_room_does_not_end_is_another_bug():
    def kernel(call):
        (y,) = right(call)
        if y.size > 20:
            raise Crashed("segmentation fault")
        return [y[::-1]]

    study = Study(kernel, chosen(op=("slice",), dtype=("float32",), rank=(1,)))
    assert [{result.outcome for result in cause.members} for cause in study.causes] == [{"wrong"}, {"crash"}]


def test_a_shape_that_is_too_long_does_not_slip_to_one_that_is_too_short():
    def kernel(call):
        (y,), p = right(call), call.params
        if list(p.kinds()) != ["range"]:
            return [y]
        if p.begin[0] < -call.input.size and not p.begin_mask:
            return [np.resize(call.input, y.size + 3)]
        return [y[1:] if p.end_mask and p.strides[0] < 0 else y]

    study = Study(kernel, chosen(op=("strided_slice",), dtype=("float32",), rank=(1,)), without=ALL_FAULTS)
    longer = [{r.detail.actual.shape > r.detail.expected.shape for r in cause.members} for cause in study.causes]
    assert longer in ([{False}, {True}], [{True}, {False}])


def test_a_bug_about_a_value_does_not_join_one_in_another_dtype():
    kernel = changing(float32=np.nan_to_num, string=np.vectorize(lambda text: text[:255], otypes=[object]))
    study = Study(kernel, chosen(op=("slice",), dtype=("float32", "string")))
    dtypes = sorted(sorted({result.dtype for result in cause.members}) for cause in study.causes)
    assert dtypes == [["float32"], ["string"]]


def test_a_dtype_that_cannot_be_copied_at_all_has_its_own_bug():
    def kernel(call):
        pieces = changing(uint8=lambda y: y - np.uint8(7))(call)
        return [pieces[0]] * len(pieces) if call.dtype == "int64" else pieces

    study = Study(kernel, chosen(4, op=("split",)), without=ALL_FAULTS)
    assert sorted(cause.filter.dtype for cause in study.causes) == [("int64",), ("uint8",)]


def test_outputs_in_the_order_of_their_names_are_one_bug_in_both_splits():
    def kernel(call):
        return [piece for _, piece in sorted(enumerate(right(call)), key=lambda pair: str(pair[0]))]

    study = Study(
        kernel, chosen(op=("split", "split_v"), having=("many-outputs",), dtype=("float32",)), without=ALL_FAULTS
    )
    (cause,) = study.causes
    assert {result.reason for result in cause.members} == {"values", "shape"}


def test_a_size_of_minus_one_means_two_things_in_two_operators():
    def kernel(call):
        sizes = call.params.size if call.op == "slice" else call.params.size_splits
        return [y[None] if -1 in sizes else y for y in right(call)]

    study = Study(kernel, chosen(8, op=("slice", "split_v")), without=ALL_FAULTS)
    assert sorted(cause.filter.op for cause in study.causes) == [("slice",), ("split_v",)]


def test_an_operator_that_is_right_on_the_same_elements_has_another_bug():
    def kernel(call):
        outputs = right(call)
        if call.op == "split" and len(outputs) == 1:
            return [np.zeros_like(outputs[0])]
        if call.op == "slice" and outputs[0].ndim and outputs[0].shape[-1] > 4:
            outputs[0][..., outputs[0].shape[-1] // 4 * 4 :] = 0
        return outputs

    study = Study(kernel, chosen(3, op=("slice", "split"), dtype=("float32",)), without=ALL_FAULTS)
    assert sorted(cause.filter.op for cause in study.causes) == [("slice",), ("split",)]


def test_a_bug_of_the_whole_input_does_not_join_one_of_a_dtype():
    def kernel(call):
        (y,) = changing(int16=through(np.int8))(call)
        return [np.zeros_like(y) if y.shape == call.input.shape and y.ndim else y]

    study = Study(kernel, chosen(4, op=("slice",), dtype=("float32", "int16")), without=ALL_FAULTS)
    assert sorted(cause.filter.dtype for cause in study.causes) == [(), ("int16",)]


def test_an_ignored_stride_is_one_bug_where_it_reads_astray():
    def kernel(call):
        (y,), x = right(call), call.input
        if not y.size or not x.ndim:
            return [y]
        *outer, last = legal_windows(call.params, x.shape)[0].axes
        padded = np.concatenate([x, np.full_like(x, 0.125)], axis=-1)
        return [padded[np.ix_(*outer, range(last.start, last.start + len(last)))].reshape(y.shape)]

    (cause,) = Study(kernel, chosen(4, op=("strided_slice",), dtype=("float32",))).causes
    assert {result.detail.symptom for result in cause.members} >= {"misread", "foreign"}


def test_one_table_of_outputs_is_one_bug_whatever_comes_of_it():
    def kernel(call):
        pieces = right(call)
        if len(pieces) > 16 and call.op == "split_v":
            raise Crashed("segmentation fault")
        return [pieces[i % 16] for i in range(len(pieces))]

    (cause,) = Study(kernel, chosen(op=("split", "split_v"), dtype=("float32",)), without=ALL_FAULTS).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}


def test_a_copy_loop_is_one_bug_although_one_operator_skips_it_for_the_whole_input():
    def kernel(call):
        outputs = right(call)
        for y in outputs:
            if y.size > 32 and (call.op == "split" or y.shape != call.input.shape):
                y.flat[y.size // 32 * 32 :] = 0
        return outputs

    (cause,) = Study(kernel, chosen(3, op=("slice", "split"), dtype=("float32",)), without=ALL_FAULTS).causes
    assert cause.filter.op == ("slice", "split")


def test_a_bug_in_offset_does_not_join_one_in_clamping():
    def kernel(call):
        p, shape = call.params, call.input.shape
        right(call)
        if p.offset and set(p.kinds()) == {"range"}:
            ends = (begin + end * stride for begin, end, stride in zip(p.begin, p.end, p.strides, strict=True))
            p = replace(p, end=tuple(ends), offset=False)
        if set(p.kinds()) == {"range"}:
            begins = zip(p.begin, p.strides, shape, strict=False)
            p = replace(p, begin=tuple(max(begin, -n) if stride < 0 else begin for begin, stride, n in begins))
        return right(replace(call, params=p))

    study = Study(kernel, chosen(op=("strided_slice",), dtype=("float32", "int8")), calls=1500)
    assert sorted("offset" in cause.filter.having for cause in study.causes) == [False, True]


def test_a_lost_last_word_is_one_bug_in_all_narrow_dtypes():
    def kernel(call):
        outputs = right(call)
        for y in outputs:
            if y.nbytes % 4 and y.shape != call.input.shape:
                y.reshape(-1).view(np.uint8)[y.nbytes // 4 * 4 :] = 0xCD
        return outputs

    dtypes = "float32", "int16", "float16", "int8", "bool", "float8_e4m3fn"
    (cause,) = Study(kernel, chosen(8, op=("slice", "split"), dtype=dtypes), calls=1500, without=ALL_FAULTS).causes
    assert {result.dtype for result in cause.members} == set(dtypes[1:])


def test_a_read_that_strays_ever_further_is_one_bug_when_it_crashes():
    def kernel(call):
        (y,), (begin,), x = right(call), call.params.begin, call.input
        if not y.size or not begin:
            return [y]
        if begin * x.size > 200:
            raise Crashed("segmentation fault")
        return [np.full_like(y, 0.125)]

    (cause,) = Study(kernel, chosen(op=("slice",), dtype=("float32",), rank=(1,)), without=ALL_FAULTS).causes
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}


def test_one_answer_on_a_tiny_call_does_not_join_two_operators():
    def kernel(call):
        outputs, p = right(call), call.params
        if call.op == "slice" and p.begin:
            size = outputs[0].shape
            return right(replace(call, params=replace(p, begin=(*p.begin[:-1], 0), size=size)))
        return [outputs[0]] * len(outputs) if call.op == "split" and not p.axis % call.input.ndim else outputs

    study = Study(kernel, chosen(3, op=("slice", "split"), dtype=("float32",)), without=ALL_FAULTS)
    assert sorted(cause.filter.op for cause in study.causes) == [("slice",), ("split",)]


def test_a_value_that_only_a_gather_changes_is_one_bug():
    def kernel(call):
        (window,), (y,) = legal_windows(call.params, call.input.shape), right(call)
        dense = np.all(np.diff(window.sources(call.input.shape).ravel()) == 1)
        return [np.maximum(y, -127) if call.dtype == "int8" and not dense else y]

    study = Study(kernel, chosen(op=("strided_slice",), dtype=("int8",)), without=ALL_FAULTS)
    (cause,) = study.causes
    assert cause.example.detail.expected.cells == ("-128", "-128") and len(study.asked) < 400


def test_a_gather_that_loses_its_step_is_one_bug_in_strides_and_columns():
    def kernel(call):
        (y,), x = right(call), call.input
        read = legal_windows(call.params, x.shape)[0].sources(x.shape).ravel()
        steps = set(np.diff(read))
        if read.size > 4 and len(steps) == 1 and min(steps) > 1:
            read[4:] = read[4] + np.arange(read.size - 4)
            return [x.ravel()[read].reshape(y.shape)]
        return [y]

    (cause,) = Study(kernel, chosen(2, op=("strided_slice",), dtype=("float32",)), without=ALL_FAULTS).causes
    assert {"wide-stride" in result.features for result in cause.members} == {True, False}


def test_two_operators_that_fail_in_two_ways_on_run_time_indices_have_two_bugs():
    def kernel(call):
        outputs = right(call)
        if call.index_mode == "runtime" and call.op == "slice" and call.input.ndim > 1:
            raise Crashed("segmentation fault")
        return [y[None] for y in outputs] if call.index_mode == "runtime" and call.op == "split_v" else outputs

    study = Study(kernel, chosen(8, op=("slice", "split_v")), without=ALL_FAULTS)
    assert sorted(cause.filter.op for cause in study.causes) == [("slice",), ("split_v",)]


def test_the_call_that_passes_names_its_value_if_the_bug_is_about_one():
    (cause,) = Study(changing(int64=through(np.int32)), chosen(8, op=("slice",), dtype=("int64", "int32"))).causes
    assert (cause.example.call, cause.finding.nearby) == ("x[0:1] on int64 [1]", "x[0:1] on int64 [1], filled with 1")


def test_the_call_that_passes_says_so_if_only_its_values_differ():
    kernel = refusing(lambda call: call.input.size > 1 and 0 in call.input.view(np.uint32))
    (cause,) = Study(kernel, chosen(op=("slice",), dtype=("float32",))).causes
    assert cause.finding.nearby == f"{cause.example.call}, with other values"


def test_failures_that_the_experiments_did_not_reach_join_a_cause_with_the_same_fault():
    study = Study(changing(int64=through(np.int32)), chosen(8, dtype=("int64", "int32")), calls=10)
    (cause,) = study.causes
    assert (cause.fault[0], cause.example.shape) == ("through-int32", (1,))
    assert all(cause.filter.accepts(result, result.klass) for result in cause.members)


def test_another_operator_that_shrinks_to_a_second_bug_does_not_tie_the_two():
    kernel = both("transfer-of-256-bytes-repeats", "equal-sizes-not-advanced")
    study = Study(kernel, chosen(8, dtype=("float32",)), 1500, ALL_FAULTS)
    short, long = sorted(study.causes, key=lambda cause: cause.example.shape)
    assert short.filter.op == ("split_v",) and short.example.shape <= (4,) and long.example.shape == (65,)


def test_run_time_indices_do_not_join_operators_of_which_one_is_right_on_the_others_call():
    def kernel(call):
        outputs = right(call)
        wrong = call.op == "split_v" or (call.index_dtype == "int64" and call.input.ndim > 1)
        return [y[None] for y in outputs] if wrong and call.index_mode == "runtime" else outputs

    study = Study(kernel, chosen(op=("slice", "split_v"), dtype=("float32", "int8")), without=ALL_FAULTS)
    assert sorted(cause.filter.op for cause in study.causes) == [("slice",), ("split_v",)]
