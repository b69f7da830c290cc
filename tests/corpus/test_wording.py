"""Notations and messages name what matters."""

import pytest

from slicecheck.corpus.casefile import read_cases
from slicecheck.support.errors import InputError


def read(tmp_path, keys):
    path = tmp_path / "a.yaml"
    path.write_text(f"op: strided_slice\nshape: [4]\ncases:\n- name: a\n  {keys}\n", encoding="utf-8")
    (case,) = read_cases(path, "a")
    return case


@pytest.mark.parametrize(
    ("keys", "notation"),
    [
        ('index: "1:, None"', "x[1:, None]"),
        ("<<: {begin: [0], end: [1], strides: [1], shrink_axis_mask: 1, end_mask: 1}", "x[0] with end_mask=1"),
        ("<<: {begin: [1], end: [2], strides: [1], offset: true}", "x[1:3] with end=[2], offset=true"),
        ("<<: {op: slice, begin: [-1], size: [1]}", "x[-1:0] with begin=[-1], size=[1]"),
        ("<<: {index: 1, index_mode: runtime, index_dtype: int64}", "x[1] with run-time indices, int64 indices"),
        ("<<: {index: 1, dtype: int8, quantization: none}", "x[1] with no quantization"),
    ],
)
def test_the_notation_hides_nothing(tmp_path, keys, notation):
    assert read(tmp_path, keys).notation == notation


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("index: 1\n<<<<<<< HEAD\n  why: a\n=======\n  why: b\n>>>>>>> other", ":6: .* merge conflict"),
        ("index: \u201c1:2\u201d", "curly"),
        ("index: \u201c1: 2\u201d", "curly"),
        ('index: "\u20131"', "not a minus sign"),
        ("quantization: {scale:0.5, zero_point:1}", "write `scale: 0.5`"),
    ],
)
def test_a_message_names_the_cause(tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, keys)


@pytest.mark.parametrize(("written", "dtype"), [("kTfLiteInt8", "int8"), ("DT_FLOAT", "float32"), ("DT_BOOL", "bool")])
def test_a_dtype_may_have_its_cpp_name(tmp_path, written, dtype):
    assert read(tmp_path, f"index: 1\n  dtype: {written}").dtype == dtype
