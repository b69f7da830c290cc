"""The baselines and profiles that a run writes for people to read."""

import pytest
import yaml
from msgspec.structs import replace

from slicecheck.adapters.host import answer
from slicecheck.adapters.reference import run as right
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.profiles import load_profile
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.experiments import investigate
from slicecheck.gating.baseline import load_baseline
from slicecheck.results.controls import with_controls
from slicecheck.results.result import result_of
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.session.gate import Gate
from slicecheck.strength.catalogue import find
from slicecheck.support.errors import InputError
from sliceoracle.errors import Refused, Unsupported


def run_of(kernel, selection, calls=0):
    def ask(entry):
        return with_controls(entry.case, result_of(entry, answer(kernel, entry.case)), ask)

    corpus = selection.load(models=False)
    results = [ask(entry) for entry in corpus.entries]
    findings = investigate(results, {entry.case.id: entry.case for entry in corpus.entries}, ask, calls)
    return Run(AdapterRecord("k"), corpus.oracle, corpus.selection, results, findings=tuple(findings))


def botching(*ops):
    return lambda call: [y.ravel()[1:] for y in right(call)] if call.op in ops else right(call)


def partial_kernel(call):
    if call.dtype == "string" or call.input.size == 35:
        raise Unsupported("cannot pass that")
    if call.dtype == "int8" and call.op == "slice" and -1 in call.params.begin:
        return [call.input]  # an invalid call, of a dtype that is refused otherwise
    if call.dtype == "int8" or (call.op == "strided_slice" and call.params.new_axis_mask):
        raise Refused("not yet")
    return find("offset-ignored" if call.op == "strided_slice" else "rest-drops-last").run(call)


@pytest.fixture(scope="module")
def partial():
    return run_of(partial_kernel, Selection(profile="smoke", filter=Filter(max_elements=5000)), calls=700)


@pytest.mark.slow
def test_a_generated_baseline_has_one_entry_for_each_bug(partial, tmp_path):
    text, status = Gate(tmp_path / "known.yaml", True, out=tmp_path).finish(partial)
    entries = load_baseline(tmp_path / "known.yaml").entries
    assert status == 0, text
    wrong = sorted(entry.reason.split(":")[0] for entry in entries if entry.outcome == "wrong")
    assert wrong == [
        "SLICE with both a size of -1 and the last index taken on one axis",
        "STRIDED_SLICE with offset and a start past the input's first element",
    ]
    refused = sorted(entry.reason.split(":")[0] for entry in entries if entry.outcome == "refused")
    assert refused == ["All operators on int8", "STRIDED_SLICE with new axis"]


@pytest.mark.slow
def test_a_gaps_entry_is_its_filter_although_only_some_cases_ran(tmp_path):
    run = run_of(partial_kernel, Selection(filter=Filter(match=("slice/values/*",))))
    Gate(tmp_path / "known.yaml", True, out=tmp_path).finish(run)
    skips = next(entry for entry in load_baseline(tmp_path / "known.yaml").entries if entry.outcome == "skipped")
    assert (skips.filter, skips.exceptions) == (Filter(op=("slice",), dtype=("string",)), ())


@pytest.mark.slow
def test_a_written_profile_leaves_out_the_gaps_and_no_bug(partial, tmp_path):
    invalid = Selection(filter=Filter(op=("slice",), dtype=("int8",), klass=("invalid",)))
    accepted = [result for result in run_of(partial_kernel, invalid).results if result.failed]
    run = replace(partial, results=list({r.id: r for r in partial.results + accepted}.values()))
    text, _ = Gate(out=tmp_path, write_profile=tmp_path / "claim.yaml").finish(run)
    profile = load_profile(str(tmp_path / "claim.yaml"))
    kept = [result for result in run.results if profile.accepts(result, result.klass)]
    bugs = [result for result in run.results if result.failed and result.outcome != "refused"]
    assert accepted and [result for result in kept if result.failed or result.outcome == "skipped"] == bugs
    assert all(result in kept for result in run.results if result.outcome == "pass" and result.klass == "valid")
    whys = {rule["why"] for rule in yaml.safe_load((tmp_path / "claim.yaml").read_text())["exclude"]}
    assert {"Not implemented: int8.", "Not implemented: new axis."} <= whys
    causes, _, gaps = text.partition("Not implemented")
    assert "refused" not in causes.partition("Causes:")[2] and "STRIDED_SLICE: new axis" in gaps
    assert "- All operators: int8" in (tmp_path / "summary.md").read_text()


def test_a_profile_replaces_only_its_own_file_and_keeps_the_earlier_claim(small, tmp_path, write):
    def kernel(call):
        if call.op == "slice":
            raise Unsupported("no")
        return right(call)

    mine, selection = write("mine.yaml", "exclude: [{op: split}]"), Selection((str(small),))
    with pytest.raises(InputError, match=r"mine\.yaml is in the way"):
        Gate(out=tmp_path, write_profile=mine).check("k", selection.record())
    gate = Gate(out=tmp_path, write_profile=tmp_path / "claim.yaml")
    for profile in (mine, gate.write_profile):
        gate.finish(run_of(kernel, Selection((str(small),), str(profile))))
        claimed = Selection((str(small),), str(gate.write_profile)).load().entries
        assert {entry.case.op for entry in claimed} == {"strided_slice", "split_v"}


COMMENTED = """\
# Ask the kernel team before you edit this.
known:
  # Ticket 12.
  - reason: "SPLIT_V is off by one"   # since March
    outcome: wrong
    # Every dtype.
    op: [split_v]

  # Ticket 13: mended soon.
  - {reason: SPLIT too, outcome: wrong, op: split, class: valid}
  # Ticket 14.
  - reason: SLICE on int8 and more
    outcome: wrong
    op: slice
    class: valid
"""


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_an_update_keeps_the_comments_of_what_it_leaves(small, tmp_path, save):
    def kernel(call):
        return botching("split_v", "strided_slice", *(["slice"] if call.dtype == "int8" else []))(call)

    path = tmp_path / "known.yaml"
    path.write_bytes(save("cases: " + str(small) + "\n" + COMMENTED))
    run = run_of(kernel, Selection((str(small),)))
    assert Gate(path, True, out=tmp_path).finish(run)[1] == 0
    text = path.read_text()
    kept = '# Ticket 12.\n- reason: "SPLIT_V is off by one"   # since March\n  outcome: wrong\n  # Every dtype.\n'
    assert text.startswith("# Ask the kernel team") and kept in text
    assert "Ticket 13" not in text and "# Ticket 14.\n- reason: SLICE on int8 and more" in text
    assert Gate(path, True, out=tmp_path).finish(run)[1] == 0 and path.read_text() == text


def test_entries_that_share_an_anchor_or_a_line_survive_an_update(small, tmp_path, write):
    run = run_of(botching("split", "split_v", "slice"), Selection((str(small),)))
    for known in (
        "\n- {reason: &why one bug, outcome: wrong, op: split_v}\n- {reason: *why, outcome: wrong, op: split}",
        " [{reason: one bug, outcome: wrong, op: split_v}, {reason: one bug, outcome: wrong, op: split}]",
    ):
        path = write("known.yaml", f"cases: {small}\nknown:{known}")
        assert Gate(path, True, out=tmp_path).finish(run)[1] == 0
        assert [entry.reason == "one bug" for entry in load_baseline(path).entries] == [True, True, False]


def test_an_exact_entry_is_updated_when_its_outcome_changes(small, tmp_path, write):
    path = write("known.yaml", f"cases: {small}\nknown: [{{reason: a, outcome: crash, exact: true, op: split_v}}]")
    assert Gate(path, True, out=tmp_path).finish(run_of(botching("split_v"), Selection((str(small),))))[1] == 0
    assert [entry.outcome for entry in load_baseline(path).entries] == ["wrong"]
