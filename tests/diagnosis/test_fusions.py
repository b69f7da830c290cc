"""Bugs that need a neighbour: one pass shows beside many, and two passes may share one."""

import numpy as np
import pytest

from slicecheck import Refused
from slicecheck.adapters.host import kernel_of
from slicecheck.diagnosis.surroundings import arrangement, kinds_of
from slicecheck.strength.catalogue import FaultyOptimiser
from sliceoracle.contexts import CONTEXTS, Stage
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


def test_every_neighbour_but_shape_has_a_kind():
    neighbours = [name for name, c in CONTEXTS.items() if c.stage == Stage.CONSUMER or name.startswith("after-")]
    assert [name for name in neighbours if not kinds_of([name])] == ["after-shape", "before-shape"]
    assert not arrangement(neighbours)
    assert kinds_of(["before-gate"]) == {"before a unary operator", "before a binary operator"}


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


def test_a_neighbour_of_two_kinds_does_not_tie_two_passes_together():
    kernel = optimiser("binary-loses-offset", "activation-loses-offset")
    causes = Study(kernel, around("before-mul", "before-relu", "before-tanh", "before-gate"), calls=1000).causes
    minimal = sorted(kind for cause in causes for kind in kinds_of(cause.example.params["context"]))
    assert minimal == ["before a binary operator", "before a unary operator"]


def test_a_neighbour_of_no_kind_does_not_tie_two_passes_together():
    kernel = spoiling(zeros=[["before-shape"], ["before-tanh"], ["before-maximum"]])
    entries = around("before-shape", "before-tanh", "before-maximum", "before-reshape")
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
