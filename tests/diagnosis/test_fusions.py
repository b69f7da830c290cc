"""Bugs that need a neighbour: one pass shows beside many, and two passes may share one."""

import numpy as np
import pytest

from slicecheck import Refused
from slicecheck.adapters.host import kernel_of
from slicecheck.strength.catalogue import FaultyOptimiser
from sliceoracle.witness import ask_rules
from studies import Study, chosen, corpus


def around(*names, op=("split",)):
    """Small float32 cases that have one of these contexts, and some that have none."""
    entries = [e for e in corpus() if e.case.op in op and e.case.dtype == "float32" and e.case.size < 200]
    return [e for e in entries if set(names) & set(e.case.context)] + chosen(40, op=op, dtype=("float32",))


def optimiser(*faults):
    """Where several show, the first decides."""

    def kernel(call):
        right = ask_rules(call)
        answers = (kernel_of(FaultyOptimiser(fault))(call) for fault in faults if call.context)
        return next((ys for ys in answers if not all(map(np.array_equal, ys.arrays, right))), right)

    return kernel


def spoiling(zeros, refuses=()):
    """A kernel that gives zeros, or refuses, where the context has all of some names."""

    def kernel(call):
        outputs, names = ask_rules(call), set(call.context)
        if "without-operator" in names:
            return outputs
        if any(set(needed) <= names for needed in zeros):
            return [np.zeros_like(y) for y in outputs]
        if any(set(needed) <= names for needed in refuses):
            raise Refused("no such tensor")
        return outputs

    return kernel


@pytest.mark.parametrize(
    ("fault", "contexts", "words"),
    [
        ("binary-loses-offset", ("before-add", "before-mul", "before-maximum"), "before a binary operator"),
        ("dead-pieces-shift-the-rest", ("only-last", "only-middle", "skip-first"), "with a piece that is not read"),
    ],
)
def test_one_pass_is_one_cause_beside_all_neighbours_of_a_kind(fault, contexts, words):
    (cause,) = Study(optimiser(fault), around(*contexts, "before-relu", "before-reshape"), calls=1000).causes
    assert all(any(name in result.features for result in cause.members) for name in contexts)
    assert words in cause.title and "a context" not in cause.title


@pytest.mark.parametrize("second", ["activation-loses-offset", "activation-reads-view-as-dense"])
def test_a_neighbour_of_two_kinds_does_not_tie_two_passes_together(second):
    kernel = optimiser("binary-loses-offset", second)
    causes = Study(kernel, around("before-mul", "before-relu", "before-tanh", "before-gate"), calls=1000).causes
    contexts = [
        {result.params["context"][0] for result in c.members if len(result.params["context"]) == 1} for c in causes
    ]
    assert sorted(sorted(names & {"before-mul", "before-relu"}) for names in contexts) == [
        ["before-mul"],
        ["before-relu"],
    ]


def test_a_neighbour_of_no_kind_does_not_tie_two_passes_together():
    kernel = spoiling(zeros=[["before-shape"], ["before-tanh"], ["before-maximum"]])
    entries = around("before-shape", "before-tanh", "before-maximum", "before-reshape", "before-relu", "before-add")
    assert len(Study(kernel, entries, calls=1000).causes) == 3


def test_a_constant_and_a_partner_are_not_joined_by_the_reader_that_both_need():
    kernel = spoiling(zeros=[["of-constant"], ["before-add", "with-next"]])
    causes = Study(kernel, around("of-constant", "with-next", op=("split", "strided_slice")), calls=1000).causes
    constants = [{"of-constant" in result.features for result in cause.members} for cause in causes]
    assert len(constants) == 2 and {True} in constants and {False} in constants


def test_a_silent_bug_does_not_vanish_in_a_refusal_beside_the_same_neighbour():
    kernel = spoiling(zeros=[["before-rejoin", "skip-last"]], refuses=[["before-rejoin"]])
    causes = Study(kernel, around("before-rejoin", "skip-last", op=("split", "split_v")), calls=1000).causes
    assert [{result.outcome for result in cause.members} for cause in causes] == [{"wrong"}, {"refused"}]


def everywhere(*names):
    return around(*names, op=("slice", "strided_slice", "split", "split_v"))


@pytest.mark.parametrize(
    ("fault", "contexts", "words"),
    [
        ("later-pieces-not-transposed", ("before-conv-same", "before-max-pool"), "before a padded window"),
        ("filters-cut-without-bias", ("after-conv-same", "after-fully-connected"), "after a layer with weights"),
        ("view-moved-to-first-operand", ("swapped", "with-next"), "a piece as the second operand"),
        ("merged-without-first-offset", ("after-slice", "before-slice"), "two cuts in a row"),
        ("computed-index-refused", ("packed-indices", "extent-from-shape"), "computed indices"),
    ],
)
def test_one_pass_is_one_cause_in_contexts_that_share_a_fact(fault, contexts, words):
    others = "before-sub", "before-relu", "after-add", "constant-begin"
    (cause,) = Study(optimiser(fault), everywhere(*contexts, *others), calls=1000).causes
    assert all(any(name in result.features for result in cause.members) for name in contexts)
    assert words in cause.title and "a context" not in cause.title
    assert all(name in cause.needs.partition("seen in ")[2] for name in contexts)


def test_each_context_is_shrunk_in_one_operator_before_any_in_a_second():
    entries = [e for e in everywhere("before-tanh", "before-abs", "before-relu6") if len(e.case.context) < 2]
    study = Study(spoiling(zeros=[["before-tanh"], ["before-abs"], ["before-relu6"]]), entries, calls=1000)
    asked = list(dict.fromkeys((e.case.context, e.case.op) for e in study.asked if len(e.case.context) == 1))
    assert len({context for context, _ in asked[:3]}) == 3 and len({op for _, op in asked}) > 1


def test_failures_that_no_experiment_reached_join_the_bug_that_they_are_like():
    kernel, entries = optimiser("dead-pieces-shift-the-rest"), around("only-last", "only-middle", "skip-first")
    study = Study(kernel, entries, calls=12)
    assert not any("skip-first" in entry.case.context for entry in study.asked)
    (cause,) = study.causes
    assert cause.finding and any("skip-first" in result.features for result in cause.members)


def test_failures_that_no_experiment_reached_do_not_join_another_bug():
    kernel = optimiser("dead-pieces-shift-the-rest", "filters-cut-without-bias")
    causes = Study(kernel, around("only-last", "after-conv-same"), calls=8).causes
    (found,) = (cause for cause in causes if cause.finding)
    assert len(causes) > 1 and len({"only-last" in result.features for result in found.members}) == 1


def test_a_wrong_answer_in_one_dtype_stays_apart_from_one_in_another():
    def kernel(call):
        spoilt = {"float32": "before-add", "int8": "before-mul"}.get(call.dtype)
        return spoiling(zeros=[[spoilt]])(call)

    entries = [e for e in corpus() if e.case.context in (("before-add",), ("before-mul",)) and e.case.size < 100]
    causes = Study(kernel, entries, calls=1000).causes
    assert sorted(cause.filter.dtype for cause in causes) == [("float32",), ("int8",)]


def test_a_bug_that_shows_in_the_cut_beside_the_operator_is_the_same_bug():
    binary = {"before-add", "before-mul", "before-sub"}
    entries = [
        e for e in corpus() if e.case.op in ("slice", "split") and binary & e.case.features and e.case.size < 300
    ]
    (cause,) = Study(optimiser("binary-loses-offset"), entries, calls=1500).causes
    assert any("beside-next" in result.features for result in cause.members)


@pytest.mark.parametrize(
    ("fault", "contexts", "words"),
    [
        ("convolution-loses-offset", ("before-conv-1x1", "before-conv-same"), " before CONV_2D:"),
        ("reduction-loses-offset", ("before-sum", "before-mean"), " with a context"),
    ],
)
def test_a_title_says_that_a_neighbour_is_needed_although_every_case_had_it(fault, contexts, words):
    entries = [entry for entry in everywhere(*contexts) if len(entry.case.context) == 1]
    (cause,) = Study(optimiser(fault), entries, calls=1000).causes
    assert words in cause.title


def test_of_two_facts_that_fit_as_well_the_narrower_is_named():
    resized = "resized-up", "resized-down", "open-batch"
    kernel = spoiling(zeros=[[name] for name in resized])
    entries = [entry for entry in everywhere(*resized, "before-relu") if entry.case.index_mode == "constant"]
    (cause,) = Study(kernel, entries, calls=1000).causes
    assert "an input that had another shape" in cause.title
