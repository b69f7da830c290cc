"""One bug, one cause: on kernels whose bugs are known, in this process."""

import zlib
from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as replace_fields

from slicecheck.adapters.decoys import OWN_INDICES
from slicecheck.adapters.reference import run as right
from slicecheck.corpus.case import Case
from slicecheck.corpus.selection import SelectionRecord
from slicecheck.diagnosis.gaps import find_gaps, gap_lines
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.diagnosis.lab import certain_class
from slicecheck.diagnosis.manners import evidence
from slicecheck.gating.baseline import Baseline
from slicecheck.gating.update import updated
from slicecheck.results.detail import History
from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import Reply
from slicecheck.results.result import Result, result_of
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.running.oracle import Oracle
from slicecheck.strength.catalogue import FAULTS, find
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.ops import StridedSlice
from sliceoracle.ops.strided_slice.drawing import on_one_axis
from sliceoracle.witness import ask_rules
from studies import Study, both, chosen, corpus, refusing, smoke


@pytest.mark.slow
def test_single_bugs_give_one_cause_each():
    counts = []
    for fault in sorted(FAULTS, key=lambda fault: zlib.crc32(fault.name.encode())):
        entries = [entry for entry in smoke() if entry.case.op in fault.ops and entry.case.size < 3000]
        if len(counts) < 16 and (causes := Study(fault.run, entries, 400, without=[fault.name]).causes):
            counts.append(len(causes))
    assert counts.count(1) >= 15, counts


@pytest.mark.slow
def test_stride_0_under_a_new_axis():
    def bad(call):
        return any(s == 0 and call.params.new_axis_mask >> i & 1 for i, s in enumerate(call.params.strides))

    entries = chosen(op=("strided_slice",), having=("new-axis",))
    (cause,) = Study(refusing(bad), [e for i, e in enumerate(entries) if i % 8 == 0 or bad(e.case)]).causes
    assert len(cause.members) > 3 and not cause.not_implemented
    assert cause.needs == "new axis; an odd value where `strides` is ignored; any dtype"
    assert "None" in cause.example.notation and 0 in cause.example.params["strides"]
    assert "None" in cause.finding.nearby


@pytest.mark.slow
def test_indices_in_16_bits():
    def kernel(call):
        narrow = {
            k: tuple((n + 2**15) % 2**16 - 2**15 for n in v) for k, v in vars(call.params).items() if type(v) is tuple
        }
        return right(replace(call, params=replace(call.params, **narrow)))

    wide = chosen(4, op=("strided_slice",), having=("huge-index",)) + chosen(12, max_elements=80_000, having=("large",))
    study = Study(kernel, list({e.case.id: e for e in chosen(80) + wide}.values()), calls=1500)
    (cause,) = study.causes
    assert "an index of magnitude 32,768 or more" in cause.needs


@pytest.fixture(scope="module")
def long_rows():
    return Study(refusing(lambda call: call.input.shape[-1:] >= (256,)), chosen(30), calls=1500)


def test_rows_of_256_read_like_a_bug_report(long_rows):
    (cause,) = long_rows.causes
    report = dict(cause.report())
    assert cause.title == "All operators with a row of 256 or more: refused"
    assert (report["Minimal"], report["Passes"]) == ("x[0:1] on float32 [256]", "x[0:1] on float32 [255]")
    assert report["Needs"] == "a row of 256 or more; any dtype"
    assert cause.count == f"{len(cause.members)} of {len(cause.members)}" and not long_rows.gaps
    assert f"converter writes {sum('converter-writes' in r.features for r in cause.members)} of" in report["Reach"]


@pytest.mark.slow
def test_three_bugs_in_three_operators():
    def kernel(call):
        if call.op == "strided_slice":
            return find("offset-ignored").run(call)
        return refusing(
            lambda c: c.op == "slice" and -1 in c.params.size, lambda c: c.op == "split" and c.params.axis < 0
        )(call)

    study = Study(kernel, smoke())
    offset = "STRIDED_SLICE with offset and a start past the input's first element"  # from 0, it changes nothing
    subjects = ["SLICE with a size of -1", "SPLIT with negative axis", offset]
    assert sorted(title.split(":")[0] for title in study.titles) == subjects
    assert not any("SLICE and" in title for title in study.guessed)


def test_two_wrong_answers_that_need_nothing_stay_apart_unless_they_are_the_same():
    def kernel(other):
        return lambda call: (other if call.op == "split" else find("begin-ignored-for-one-index").run)(call)

    entries = chosen(30, op=("slice", "split"))
    assert len(Study(kernel(lambda call: [y[..., ::-1] for y in right(call)]), entries).causes) == 2
    assert len(Study(kernel(find("begin-ignored-for-one-index").run), entries).causes) == 1


def test_a_bug_is_found_behind_a_wider_one_with_the_same_symptom():
    def kernel(call):
        fault = "shrink-index-unwrapped" if "shrink" in call.params.kinds() else "begin-ignored-on-last-axis"
        return find(fault).run(call)

    study = Study(kernel, chosen(20, op=("strided_slice",)))
    assert sorted("shrink" in title for title in study.titles) == [False, True]


def test_five_unrelated_refusals_among_29_cases():
    features = "new-axis", "ellipsis", "negative-axis", "int64-indices", "offset"
    entries = [e for f in features for e in chosen(having=(f,), without=tuple(set(features) - {f}))[::40][:2]]
    entries += chosen(40, without=features)[::10][:19]
    conditions = (
        lambda c: c.op == "strided_slice" and c.params.new_axis_mask,
        lambda c: c.op == "strided_slice" and c.params.ellipsis_mask,
        lambda c: c.op.startswith("split") and c.params.axis < 0,
        lambda c: c.index_dtype == "int64",
        lambda c: c.op == "strided_slice" and c.params.offset,
    )
    study = Study(refusing(*conditions, words=features), entries)
    assert len(entries) == 29 and len(study.causes) == 5
    assert {cause.filter.having for cause in study.causes} == {(feature,) for feature in features}
    for cause in find_causes(study.results):
        assert len({result.message for result in cause.members}) == 1


def test_a_missing_dtype_is_not_blamed_on_quantization():
    entries = chosen(40, dtype=("int8",)) + chosen(3, dtype=("int8",), having=("unquantized",))
    study = Study(refusing(lambda call: call.dtype == "int8"), list({e.case.id: e for e in entries}.values()))
    assert study.titles == ["All operators on int8: refused"] and study.causes[0].not_implemented
    assert not any("quantization" in title for title in study.guessed)


def test_a_selection_that_mostly_fails_names_no_bystander():
    def kernel(call):
        return [np.roll(y, 1) for y in right(call)]

    study = Study(
        kernel, chosen(6, op=("slice",), dtype=("float32",), having=("nonzero-begin",), without=("empty-output",))
    )
    assert study.titles == study.guessed == ["SLICE: wrong values"]


def test_what_is_not_implemented_stands_apart_from_bugs():
    def kernel(call):
        if call.dtype == "string":
            raise Unsupported("no strings")
        if call.op == "slice":
            return refusing(lambda c: c.dtype == "int16")(call) and find("rest-drops-last").run(call)
        return refusing(lambda c: c.dtype == "int16", lambda c: c.op == "strided_slice" and c.input.ndim > 4)(call)

    study = Study(kernel, chosen(25), calls=1000)
    assert [cause.not_implemented for cause in study.causes] == [False, True, True]
    for gaps in (study.gaps, find_gaps(study.results)):
        lines = [line.partition(" (")[0] for line in gap_lines(sorted(gaps, key=lambda gap: gap.filter.dtype))]
        assert lines == ["All operators: int16; string", "STRIDED_SLICE: rank 5 and up"]


def test_a_bug_in_a_context_names_the_neighbour_and_one_that_shows_alone_does_not():
    def kernel(call):
        outputs = ask_rules(call)
        there = "without-operator" not in call.context
        beside_conv = any(name.startswith("before-conv") for name in call.context)
        if there and (
            call.op == "split_v" or (beside_conv and call.params.axis in (-1, 3) and call.params.num_splits > 1)
        ):
            return [np.where(y == 7, 8, 7).astype(y.dtype) for y in outputs]
        return outputs

    splits = [e for e in corpus() if e.case.op.startswith("split") and e.case.context and e.case.dtype == "float32"]
    entries = [e for i, e in enumerate(splits) if i % 12 == 0 or any("before-conv" in name for name in e.case.context)]
    study = Study(kernel, entries + chosen(100, op=("split", "split_v"), dtype=("float32",)), calls=1000)
    alone, beside = sorted(study.causes, key=lambda cause: cause.filter.op, reverse=True)
    assert alone.title.startswith("SPLIT_V: ") and "in-context" not in alone.example.features
    assert {"in-context" in result.features for result in alone.members} == {False, True}
    assert beside.title == "SPLIT on the last axis before CONV_2D: wrong values; right alone"
    assert len(beside.example.params["context"]) == 1 and beside.example.call.endswith(" CONV_2D")
    run = Run(AdapterRecord("k"), "", SelectionRecord(("builtin",)), study.results, findings=tuple(study.findings))
    baseline = updated(Baseline(), run)
    assert sorted(entry.reason.split(", as in")[0] for entry in baseline.entries) == sorted(study.titles)


def test_crashes_are_told_apart_by_their_site_and_state_is_a_cause_of_its_own():
    def crashed(i, entry):
        log = f"slicecheck: crashed in {('copy_rows', 'resolve')[i % 2]} (libkernel.so)\n"
        result = result_of(entry, Reply("crash", "the process was killed by SIGSEGV", log=log))
        return replace_fields(result, after=History(3, ("a",), Outcome.PASS)) if i < 3 else result

    causes = find_causes([crashed(i, entry) for i, entry in enumerate(chosen(100, op=("slice",)))])
    assert [len({result.log for result in cause.members}) for cause in causes] == [1, 1, 2]
    assert causes[2].title == "Only after other calls: crash" and len(causes[2].members) == 3


@pytest.mark.parametrize("calls", [0, 7, 40])
def test_a_small_budget_is_kept_and_loses_no_failure(calls):
    study = Study(find("offset-ignored").run, chosen(8, having=("offset",)), calls)
    assert len(study.asked) == calls and study.causes


def test_the_class_of_every_case_that_the_rules_are_sure_of_is_its_goldens():
    sure = [(certain_class(case), golden.klass) for case, golden in corpus() if not case.context]
    assert all(ours in (None, klass) for ours, klass in sure)
    assert sum(ours is None and klass != "disputed" for ours, klass in sure) < len(sure) / 200


@pytest.mark.slow
def test_the_interpreter_agrees_with_the_experiments_answers(long_rows):
    def kernel(call):  # fails on whatever is near a disputed corner, so that the experiments stay there
        return [] if call.params.offset or call.params.shrink_axis_mask or call.params.ellipsis_mask else right(call)

    near = Study(kernel, chosen(12, klass=(), op=("strided_slice",)), calls=500)
    lax = Study(lambda call: [call.input], chosen(3, klass=("invalid",)), calls=400)
    entries = near.asked + lax.asked + long_rows.asked[::5]
    with Oracle(jobs=1) as oracle:
        answers = list(oracle.ask([replace(entry.case, expect="any") for entry in entries]))
    assert len(entries) > 600 and [golden for golden, _ in answers] == [entry.golden for entry in entries]


@pytest.mark.slow
def test_the_interpreter_agrees_on_every_call_on_one_axis_that_the_rules_are_sure_of():
    model = replace(chosen(op=("strided_slice",), dtype=("int32",), rank=(1,))[0].case, expect="any", values=None)
    cases = [replace(model, shape=(n,), params=params) for n in (1, 3) for params in on_one_axis(StridedSlice, n)]
    sure = [(case, klass) for case in cases if (klass := certain_class(case))]
    with Oracle(jobs=1) as oracle:
        answers = list(oracle.ask([case for case, _ in sure]))
    wrong = [case.notation for (case, klass), (golden, _) in zip(sure, answers, strict=True) if golden.klass != klass]
    assert sum(case.params.offset for case, _ in sure) > 100 and wrong == []


@pytest.mark.parametrize("fault", ["run-of-3-short", "scale-in-fixed-point"])
def test_a_bug_that_also_shows_under_strides_or_in_other_dtypes_is_one(fault):
    entries = chosen(25, op=("strided_slice",)) + chosen(op=("slice",), match=("*/quantization/*",))[::3]
    assert len(Study(find(fault).run, entries, without=[fault]).causes) == 1


@pytest.mark.slow
def test_a_catalogued_fault_shows_where_its_bug_ends():
    entries = list({e.case.id: e for e in smoke() + chosen(16) if e.case.op == "strided_slice"}.values())
    unknown = "stride-4-path-repeats"
    wide, narrow = Study(both("channel-group-not-crossed", unknown), entries, 1500, without=[unknown]).causes
    assert not wide.filter.having and narrow.filter.having == ("wide-stride",)
    assert all(abs(result.params["strides"][-1]) == 4 for result in narrow.members)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("run-of-3-short", "tail-reads-run-start"),  # unwritten and misread, and both show under strides
        ("stride-2-path-repeats", "tail-of-2-lost"),  # only one needs its stride
        ("begin-mask-bit-1-ignored", "reverse-indices-unwrapped"),  # both show in reverse
        ("begin-ignored-on-axis-1", "aligned-path-ignores-begin"),  # alike, but one needs a rank and one a length
    ],
)
def test_two_bugs_in_one_operator_get_a_cause_each(first, second):
    entries = list({e.case.id: e for e in smoke() + chosen(16) if e.case.op == "strided_slice"}.values())
    ours, theirs = ({r.id for r in Study(find(name).run, entries, 0).results if r.failed} for name in (first, second))
    causes = Study(both(first, second), entries, 1500, without=[first, second]).causes

    def main_cause(ids):
        return max(range(len(causes)), key=lambda i: len(ids & {result.id for result in causes[i].members}))

    assert ours - theirs and theirs - ours and main_cause(ours - theirs) != main_cause(theirs - ours)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["unsigned-saturated-as-signed", "greatest-value-clamped", "zeros-skipped"])
def test_a_bug_about_values_is_one_and_shows_on_one_element(fault):
    (cause,) = Study(find(fault).run, chosen(16), without=[fault]).causes
    assert cause.example.shape == (1,) and len({result.dtype for result in cause.members}) > 1


@pytest.mark.slow
def test_a_bug_that_needs_three_pieces_is_not_one_that_needs_a_rank():
    def kernel(call):
        outputs = right(call)
        if len(outputs) > 2:
            outputs[2] = call.input.ravel()[: outputs[2].size].reshape(outputs[2].shape)
        if call.input.ndim > 1 and outputs[0].shape[-1] < call.input.shape[-1]:
            outputs[0] = call.input.ravel()[: outputs[0].size].reshape(outputs[0].shape)
        return outputs

    titles = Study(kernel, chosen(4, op=("split_v",), dtype=("float32",))).titles
    assert len(titles) == 2 and sum("3 outputs or more" in title for title in titles) == 1


def test_the_two_ends_of_a_range_are_two_bugs_if_they_fail_in_other_ways():
    def kernel(call):
        features = Case("", call.input.shape, call.dtype, call.params).features
        if "clamped-end" in features:
            raise Refused("end is past the axis")
        return [y[..., None] if "clamped-begin" in features else y for y in right(call)]

    assert len(Study(kernel, chosen(4, op=("strided_slice",), dtype=("float32",))).causes) == 2


def test_a_lost_tail_is_not_about_values_where_it_holds_zeros():
    def kernel(call):
        y = right(call)[0].copy()
        if y.ndim and y.itemsize < 4 and call.dtype not in ("int4", "string"):
            y[..., y.shape[-1] - y.shape[-1] % (4 // y.itemsize) :] = 0
        return [y]

    assert Study(kernel, chosen(4, op=("slice",))).titles == [
        "SLICE on 9 dtypes with an output length that is no multiple of 4 on the last axis: output never written"
    ]


@pytest.mark.parametrize("wrong", [np.copy, np.zeros_like], ids=["misread", "unwritten"])
def test_a_reversal_is_one_bug_however_its_end_is_spelt(wrong):
    def kernel(call):
        (y,) = right(call)
        reverses = y.shape == call.input.shape and y.tobytes() != call.input.tobytes()
        return [wrong(call.input) if reverses else y]

    assert len(Study(kernel, chosen(op=("strided_slice",), dtype=("float32",), max_rank=2)).causes) == 1


@pytest.mark.parametrize("fault", ["tail-after-4-bytes-lost", "stride-lost-after-ellipsis"])
def test_a_bug_is_one_in_every_width_and_in_both_directions(fault):
    entries = {entry.case.id: entry for entry in chosen(16) + smoke()}
    assert len(Study(find(fault).run, list(entries.values()), 1500, without=[fault]).causes) == 1


@pytest.mark.slow
def test_failures_that_are_too_large_to_try_join_the_bug_of_their_length():
    entries = chosen(max_elements=1 << 25, op=("strided_slice",))
    entries = [
        e for i, e in enumerate(entries) if (i % 40 == 0 and e.case.size < 3000) or max((0, *e.case.shape)) >> 24
    ]
    (cause,) = Study(find("length-in-float32").run, entries, calls=1500).causes
    assert "16,777,217" in cause.title and "empty" not in cause.title


def test_a_refusal_is_told_in_the_kernels_words_for_its_own_call():
    notes = "slicecheck: called first with the decoy x[1:]", "for the decoy", f"slicecheck: {OWN_INDICES}"
    case = {"id": "a", "klass": "valid", "op": "slice", "dtype": "int8", "shape": (2,)}
    result = Result(**case, outcome=Outcome.REFUSED, message="status 1", log="\n".join((*notes, "begin is odd")))
    assert evidence(result) == "status 1 (begin is odd)"
