"""Two bugs whose minimal calls seem one bug, and whose failures show that they are two."""

import pytest

from slicecheck.adapters.reference import run as right
from slicecheck.diagnosis import experiments
from slicecheck.strength.catalogue import find
from studies import ALL_FAULTS, Study, both, chosen

SLICES = ("slice", "strided_slice")


def failing(name, entries):
    return {result.id for result in Study(both(name, name), entries, calls=0).results if result.failed}


@pytest.mark.parametrize(
    "names",
    [
        ("begin-ignored-on-axis-1", "begin-ignored-for-one-index"),  # the first's failures shrink to the second's call
        ("run-of-3-short", "tail-after-128-bytes-lost"),  # both leave the end of a run unwritten
        ("begin-ignored-on-axis-0", "reversed-vector-keeps-lanes"),
    ],
    ids="+".join,
)
def test_each_gets_its_own_failures_and_a_call_that_only_it_fails(names, monkeypatch):
    entries = chosen(8, op=SLICES)
    ours, theirs = (failing(name, entries) for name in names)

    def homes(study):
        """For each bug, the causes that have nearly all the cases that only it fails."""
        return [
            [cause for cause in study.causes if sum(r.id in only for r in cause.members) > 0.95 * len(only)]
            for only in (ours - theirs, theirs - ours)
        ]

    study = Study(both(*names), entries, 1500, ALL_FAULTS)
    assert len(study.causes) == 2
    for name, (cause,) in zip(names, homes(study), strict=True):
        minimal = [entry for entry in study.asked if entry.case.id == cause.example.id]
        assert {other for other in names if failing(other, minimal)} == {name}
        assert len(cause.members) > 0.6 * sum(cause.fitting.values())
    monkeypatch.setattr(experiments, "halved", lambda bugs, members, *_: (bugs, members))
    first, second = homes(Study(both(*names), entries, 1500, ALL_FAULTS))
    assert first == second or not first or not second  # so it is the triggers that part them


@pytest.mark.parametrize("name", ["unit-axes-squeezed", "end-mask-bit-1-ignored", "shrink-uses-end", "odd-row-lost"])
def test_a_bug_that_two_like_triggers_describe_best_stays_one_cause(name):
    assert len(Study(both(name, name), chosen(8, op=find(name).ops), 1500, ALL_FAULTS).causes) == 1


@pytest.mark.parametrize("calls", [60, 120])
def test_experiments_that_end_early_leave_an_example_where_no_call_was_shrunk(calls):
    study = Study(
        both("begin-ignored-on-axis-1", "begin-ignored-for-one-index"), chosen(8, op=SLICES), calls, ALL_FAULTS
    )
    assert len(study.asked) <= calls
    ids = {result.id for result in study.results}
    assert len(study.causes) == 2
    for cause in study.causes:
        lines = dict(cause.report())
        assert ("Example" in lines) == (cause.example.id in ids) != ("Minimal" in lines)


def test_a_half_does_not_join_the_bug_of_another_operator_that_has_its_trigger():
    slices = both("begin-ignored-on-axis-1", "begin-ignored-for-one-index")

    def kernel(call):
        if call.op == "slice":
            return slices(call)
        outputs = [y.copy() for y in right(call)]
        for y, window in zip(outputs, call.params.resolve(call.input.shape), strict=True):
            if y.size and y.ndim > 1 and window.axes[1].start:
                y.flat[-1] = call.input.flat[0]
        return outputs

    causes = Study(kernel, chosen(4, op=("slice",)) + chosen(op=("split_v",)), 1500, ALL_FAULTS).causes
    assert sorted(cause.filter.op for cause in causes) == [("slice",), ("slice",), ("split_v",)]
