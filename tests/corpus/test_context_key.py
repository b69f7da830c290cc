"""The keys `context` and `untested` of a case file."""

from dataclasses import replace

import pytest

from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import dump_cases, problem_with, read_cases, read_content
from slicecheck.corpus.describe import describe
from slicecheck.corpus.selection import load_one
from slicecheck.support.errors import InputError
from slicecheck.tools.regenerate import regenerate

HALVES = "op: split\nshape: [1, 2, 3, 4]\naxis: 3\nnum_splits: 2\n"


def test_contexts_of_a_case_and_its_variants_combine_and_replace_the_files(write):
    text = """context: before-abs
cases:
  - {name: a}
  - {name: b, context: []}
  - name: c
    context: after-add
    matrix: {context: [before-relu, [before-sub, swapped]]}
    spread: {piece: {last: {context: only-last}}}
"""
    assert {case.name: case.context for case in read_cases(write("f.yaml", HALVES + text), "f")} == {
        "a": ("before-abs",),
        "b": (),
        "c[before-relu-last]": ("after-add", "before-relu", "only-last"),
        "c[before-sub+swapped-last]": ("after-add", "before-sub", "swapped", "only-last"),
    }


def test_a_context_is_part_of_the_call(write):
    (case,) = read_cases(write("f.yaml", HALVES + "cases: [{name: a, context: [AFTER_ADD, before-relu]}]"), "f")
    assert case.notation == "np.split(x, 2, axis=3), after ADD, before RELU"
    assert case.features - replace(case, context=()).features == {"in-context", "after-add", "before-relu"}
    (again,) = read_cases(write("g.yaml", dump_cases([case])), "g")
    assert again.fingerprint == Case.from_keys("", case.keys()).fingerprint == case.fingerprint
    assert case.fingerprint != replace(case, context=()).fingerprint


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("context: before-rleu", "f.yaml:5: `context`: `before-rleu` is unknown; did you mean `before-relu`?"),
        ("context: without-operator", "is unknown"),
        ("matrix: {context: [[before-add, swaped]]}", "did you mean `swapped`?"),
        ("context: before-relu, dtype: int64", "f.yaml:5: a: the context `before-relu` does not fit: it needs float32"),
        ("context: before-relu, shape: [1, 1, 1, 2], values: [1, 2]", "leave `values` out"),
    ],
)
def test_a_bad_context_is_named_with_its_line(write, keys, message):
    with pytest.raises(InputError) as error:
        read_cases(write("f.yaml", f"{HALVES}cases: [{{name: a, {keys}}}]"), "f")
    assert message in str(error.value)


def test_a_misfit_that_shows_only_in_the_model_stops_regeneration(write):
    path = write("f.yaml", HALVES + "cases: [{name: a, context: only-middle}]")
    text, status = regenerate((str(path),), "litert", 1, False, None)
    assert status == 1 and "f.yaml:5: f/a: the context `only-middle` does not fit: it needs 3 pieces or more" in text
    assert list(path.parent.iterdir()) == [path]
    assert "3 pieces or more" in problem_with(*read_cases(path, "f"))


def test_show_prints_the_model_and_every_value():
    text = describe(load_one("contexts/known-bugs/layout-of-both[int8]", ("builtin",)))
    assert "piece, piece_3 = SPLIT(axis, input)  # under test" in text
    assert "= CONV_2D(piece, weights, bias)" in text and "weights [3, 1, 1, 2] int8" in text
    assert "expected output 1 [1, 2, 2, 3]" in text


def test_untested_operators_are_written_and_added_up(write):
    cases, none = read_content(write("f.yaml", HALVES + "cases: [{name: a}]"), "f")
    text = f"{dump_cases(cases, untested=3)}---\nuntested: 4\ncases: []\n"
    assert (none, read_content(write("g.yaml", text), "g").untested) == (0, 7)
    with pytest.raises(InputError, match="`untested`: -1 is out of range"):
        read_content(write("h.yaml", text.replace("untested: 4", "untested: -1")), "h")
