"""What a pass sees in a case's model."""

import pytest

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.surroundings import FACTS, facts_of
from studies import corpus

HALVES = {"op": "split", "shape": [1, 2, 3, 4], "axis": 3, "num_splits": 2}
ROWS = {"op": "slice", "shape": [4, 5], "begin": [1, 0], "size": [2, 5]}


def facts(keys, *context, **more):
    return facts_of(Case.from_keys("a", {"dtype": "float32", **keys, "context": context, **more}).situation)


def test_a_plain_reader_has_only_its_names_and_the_facts_of_the_window():
    assert facts(ROWS, "before-relu") == {
        "before RELU",
        "before a unary operator",
        "before an elementwise operator",
        "before another operator",
        "a piece smaller than its input",
        "a piece at an offset",
    }


@pytest.mark.parametrize(
    ("fact", "having", "lacking"),
    [
        ("a piece as the second operand", [["before-sub", "swapped"], ["before-sub", "with-next"]], ["before-sub"]),
        ("two cuts in a row", [["after-slice"], ["before-slice"], ["after-unpack"]], ["beside-twin"]),
        ("a strided piece", [["after-strided-slice"]], ["after-reversal"]),
        ("a piece that is not read", [["only-last"], ["before-rejoin-repeated"]], ["before-rejoin"]),
        ("an input that is needed again", [["beside-late-reader"], ["after-add", "input-as-output"]], ["read-twice"]),
        ("a piece that is needed twice", [["before-mul", "with-itself"], ["read-twice"]], ["before-mul"]),
        ("before a layer with weights", [["before-conv-1x1"], ["before-fully-connected"]], ["before-max-pool"]),
        ("before a padded window", [["before-conv-same"], ["before-max-pool"]], ["after-conv-same"]),
    ],
)
def test_contexts_with_other_names_share_a_fact(fact, having, lacking):
    assert all(fact in facts(HALVES, *context) for context in having)
    assert fact not in facts(HALVES, *lacking)


def test_neighbours_further_off_count_but_not_what_makes_a_partner():
    found = facts(HALVES, "after-relu", "after-reshape", "before-pad", "before-conv-valid")
    assert {"after RELU", "after RESHAPE", "before PAD", "before CONV_2D"} <= found
    assert not any("LOGISTIC" in fact for fact in facts(HALVES, "before-gate"))


def test_the_model_decides_and_not_the_name():
    assert "before NEG" in facts(HALVES, "before-rotate-half")
    assert "before a binary operator" in facts(HALVES, "before-rotate-half", dtype="int8")


def test_each_fact_holds_for_some_bundled_cases_and_not_for_others():
    found = [facts_of(e.case.situation) for e in corpus() if e.case.context and e.case.size < 100][::2]
    assert [fact for fact in FACTS if len({fact in own for own in found}) < 2] == []
