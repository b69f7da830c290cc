"""Baselines, shards, diffs, and the files for CI."""

import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import broken
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.gating.baseline import Baseline, load_baseline
from slicecheck.gating.update import updated
from slicecheck.reporting.diff import diff
from slicecheck.results.merge import merge
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import not_run
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.session.gate import Gate
from slicecheck.support.errors import InputError
from support import damaged, results

MOODY = f"{broken.__file__}:Moody"


def made_up(selection, outcome_of):
    """A run with these outcomes. The gate reads nothing but results, so no adapter is needed."""
    corpus = selection.load()
    found = [not_run(entry) for entry in corpus.entries]
    found = [
        replace(r, outcome=Outcome(outcome_of(r) or ("disputed" if r.klass == "disputed" else "pass"))) for r in found
    ]
    return Run(AdapterRecord("k", "1"), corpus.oracle, corpus.selection, found, corpus=corpus.digest)


@pytest.fixture
def gate(small, tmp_path):
    def gate(plan, update=False, **narrowed):
        selection = Selection((str(small),), filter=Filter(**narrowed))
        run = made_up(selection, lambda r: r.klass == "valid" and plan.get(f"{r.op}.{r.dtype}", plan.get(r.op)))
        return Gate(tmp_path / "known.yaml", update, out=tmp_path / "out").finish(run)

    return gate


PLAN = {"split_v": "wrong", "strided_slice": "refused", "split": "skipped"}


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({}, 0, "AS BASELINED"),
        ({"split_v": "crash"}, 0, "AS BASELINED"),
        ({"split_v.int8": "timeout"}, 0, "AS BASELINED"),
        ({"slice.int8": "wrong"}, 1, "1 valid case failed that the baseline does not list"),
        ({"slice.int8": "skipped"}, 1, "1 case skipped that the baseline does not list"),
        ({"strided_slice.int8": "wrong"}, 1, "2 cases turned from refused to wrong"),
        ({"split_v": "skipped"}, 1, "turned from wrong to skipped"),
        ({"split": "wrong"}, 1, "turned from skipped to wrong"),
        ({"strided_slice.int8": "pass"}, 1, "BASELINE IS STALE: 2 cases in the baseline now passed"),
        ({"split_v": "not_run"}, 3, "INCOMPLETE"),
    ],
)
def test_the_gate_is_red_on_any_change(gate, tmp_path, change, status, message):
    assert gate(PLAN, update=True)[1] == 0
    text, found = gate(PLAN | change)
    assert (found, message in text) == (status, True), text
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert (int(suite.get("failures")) > 0, int(suite.get("errors")) > 0) == (status == 1, status == 3)


def test_updating_keeps_reasons_and_prunes_only_what_was_run(gate, tmp_path):
    path = tmp_path / "known.yaml"
    gate(PLAN, update=True)
    stored = yaml.safe_load(path.read_text())
    for entry in stored["known"]:
        entry["reason"] = f"ticket: {entry['outcome']}"
    path.write_text(yaml.safe_dump(stored))
    assert gate({}, update=True, dtype=("int8",))[1] == 0  # int8 is mended, and nothing else was run
    mended = {"split_v.int8": "pass", "strided_slice.int8": "pass"}
    assert gate(PLAN | mended)[1] == 0
    assert gate(PLAN)[1] == 1
    assert {e.reason for e in load_baseline(path).entries} == {"ticket: wrong", "ticket: refused", "ticket: skipped"}
    gate({"split": "skipped"}, update=True)
    assert [entry.reason for entry in load_baseline(path).entries] == ["ticket: skipped"]
    before = path.read_text()
    assert gate({"slice": "not_run"}, update=True)[1] and path.read_text() == before


@pytest.mark.slow
def test_a_run_of_other_case_files_prunes_nothing(gate, small, tmp_path):
    gate(PLAN, update=True)
    other = made_up(Selection(filter=Filter(match=("split_v/known-bugs/*",))), lambda r: None)
    assert Gate(tmp_path / "known.yaml", True, out=tmp_path / "out").finish(other)[1] == 0
    assert gate(PLAN)[1] == 0


def test_a_baseline_works_from_any_directory(cli, small, write, tmp_path):
    write("tests/npu.yaml", "include: [{op: slice}]")
    common = ["run", MOODY, "--cases", small, "--option", "plan=slice=wrong", "--jobs", 1]
    assert cli(*common, "--profile=tests/npu.yaml", "--baseline=tests/known.yaml", "--update-baseline").returncode == 0
    assert cli(*common, "--profile=npu.yaml", "--baseline=known.yaml", cwd=tmp_path / "tests").returncode == 0


def test_a_case_that_allows_anything_never_makes_an_entry_stale(gate, write):
    write("known.yaml", "known: [{reason: stray, outcome: crash, match: small/shrink-past}]")
    assert gate({})[1] == 0


def test_a_flaky_entry_allows_any_result_but_a_skip(gate, write):
    write("known.yaml", "known: [{reason: reads stray memory, outcome: crash, flaky: true, op: split_v}]")
    assert [gate({"split_v": outcome})[1] for outcome in ("pass", "wrong", "refused", "skipped")] == [0, 0, 0, 1]


@pytest.mark.slow
def test_baselines_fit_exactly_and_stay_short():
    """On the bundled corpus: patterns with noise, then other noise seen through a selection."""
    selection = Selection(filter=Filter(op=("slice", "split")), edition=1)
    noise = random.Random(1)

    def outcome(r):
        if noise.random() < 0.003:
            return noise.choice(["crash", None])
        return "refused" if r.dtype in ("int8", "bool") else "wrong" if len(r.shape) == 5 and r.op == "slice" else None

    first, second = made_up(selection, outcome), made_up(selection, outcome)
    baseline = updated(Baseline(), first)
    assert len(baseline.dump(Path()).splitlines()) < 90
    part = [result for result in second.results if result.op == "slice"]
    baseline = updated(baseline, replace(second, results=part))
    for result in part + [result for result in first.results if result.op == "split"]:
        assert baseline.mark(result).baseline == ("known" if result.failed else ""), result.id


@pytest.mark.slow
def test_so_do_baselines_of_bugs_that_need_a_neighbour():
    def outcome(r):
        if any(feature.startswith("before-conv") for feature in r.features):
            return "wrong"
        return "refused" if "of-constant" in r.features else None

    run = made_up(Selection(filter=Filter(op=("split",))), outcome)
    baseline = updated(Baseline(), run)
    contexts = {f for r in run.results for f in r.features if f.startswith(("before-conv", "of-constant"))}
    assert {entry.filter.having for entry in baseline.entries} == {(name,) for name in contexts}
    assert not any(entry.filter.match or entry.exceptions for entry in baseline.entries)
    assert all(baseline.mark(result).baseline == ("known" if result.failed else "") for result in run.results)


def test_shards_merge_and_a_missing_one_is_noticed(cli, small, tmp_path):
    common = ["run", MOODY, "--cases", small, "--option", "plan=split_v=wrong", "--jobs", 1]
    for i in (1, 2, 3):
        cli(*common, "--shard", f"{i}/3", "--out", f"s{i}")
    assert [len(results(tmp_path / f"s{i}")) for i in (1, 2, 3)] == [7, 6, 6]
    known = ["--baseline", "known.yaml", "--out", "all"]
    assert cli("report", "s1", "s2", "s3/results.json", *known, "--update-baseline").returncode == 0
    assert len(results(tmp_path / "all")) == 19
    done = cli("report", "s1", "s3", *known)
    assert done.returncode == 3 and "shard 2/3 is missing" in done.stdout
    assert cli("report", "all", "--out", "again").returncode == 3  # it stays incomplete
    assert "given twice" in cli("report", "s1", "s1").stderr
    assert "a shard cannot update" in cli(*common, "--shard", "1/3", *known, "--update-baseline").stderr
    assert cli(*common, "--baseline", "known.yaml").returncode == 0
    shards = [Run.load(tmp_path / "s1"), replace(Run.load(tmp_path / "s2"), corpus="another")]
    with pytest.raises(InputError, match="they differ in cases"):
        merge(shards)


def test_diff_lists_regressions_fixes_and_sides(small):
    selection = Selection((str(small),))
    old = made_up(selection, lambda r: {"small/row": "wrong", "small/nothing": "refused"}.get(r.id))
    new = made_up(selection, lambda r: {"small/uneven": "accepted", "small/nothing": "wrong"}.get(r.id))
    new.results[-2] = replace(new.results[-2], side="interpreter")
    text, status = diff(old, new, None)
    sections = [section.splitlines() for section in text.split("\n\n")[1:]]
    assert status == 1
    assert [(lines[0], [line.split(":")[0].strip() for line in lines[1:]]) for lines in sections] == [
        ("Regressions: 2", ["small/nothing", "small/uneven"]),
        ("Fixes: 1", ["small/row"]),
        ("Changed sides: 1", ["small/lost-entry"]),
    ]
    assert diff(old, replace(old, results=old.results[1:]), None)[1] == 3
    with pytest.raises(InputError, match="no case in common"):
        diff(replace(old, results=old.results[:1]), replace(old, results=old.results[1:]), None)
    assert diff(old, old, None) == ("old: k 1\nnew: k 1\n\nNo case changed.", 0)


def test_a_kernels_words_stay_text(cli, small, tmp_path):
    done = cli("run", f"{broken.__file__}:hostile", "--cases", small, "--op", "split", "--out", "out")
    known = ["--baseline", "known.yaml", "--out", "again"]
    assert cli("report", "out", *known, "--update-baseline").returncode == cli("report", "out", *known).returncode == 0
    assert "\x1b" not in done.stdout and "<img" in done.stdout
    failure = ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure")
    assert "</script><img src=x onerror=alert(1)> ]]>" in failure.get("message")
    markdown = (tmp_path / "out/summary.md").read_text()
    assert "onerror" in markdown and not set("<>*`[") & set(markdown) and "http://" not in markdown
    assert markdown.splitlines()[-1].count("|") == 5


@pytest.fixture(scope="module")
def stored(small, tmp_path_factory):
    """A real run's results and baseline, as parsed data."""
    from slicecheck.running.runner import Setup
    from slicecheck.session.whole_run import run_selection

    folder = tmp_path_factory.mktemp("stored")
    run = run_selection(Selection((str(small),), "full"), Setup(MOODY, {"plan": "slice=wrong,split=skipped"}, 1))
    Gate(folder / "known.yaml", True, out=folder).finish(run)
    data = json.loads((folder / "results.json").read_text())
    data["results"] = data["results"][7:10]
    return folder, run, data, yaml.safe_load((folder / "known.yaml").read_text())


@settings(max_examples=300)
@given(st.data())
@pytest.mark.slow
def test_damaged_results_and_baselines_are_read_or_refused(stored, data):
    folder, run, results_data, baseline_data = stored
    (folder / "fuzz.json").write_text(json.dumps(data.draw(damaged(results_data))))
    (folder / "fuzz.yaml").write_text(yaml.safe_dump(data.draw(damaged(baseline_data))))
    for gate, load in (
        (Gate(out=folder / "out"), lambda: merge([Run.load(folder / "fuzz.json")])[0]),
        (Gate(folder / "fuzz.yaml", out=folder / "out"), lambda: run),
    ):
        try:
            assert gate.finish(load())[1] in (0, 1, 3)
        except InputError as error:
            assert "fuzz." in str(error)


def test_a_known_wrong_answer_that_turns_into_a_crash(gate, write, small):
    entry = "known: [{reason: off by one, outcome: wrong, op: split_v%s}]"
    write("known.yaml", entry % "")
    text, status = gate({"split_v": "crash"})
    assert status == 0 and "2 cases that the baseline lists as wrong turned into a crash" in text
    write("known.yaml", entry % ", exact: true")
    assert gate({"split_v": "wrong"})[1] == 0
    text, status = gate({"split_v": "crash"})
    assert status == 1 and "2 cases turned from wrong to crash" in text
    selection = Selection((str(small),))
    wrong, crash = (made_up(selection, lambda r, o=o: r.op == "split_v" and o) for o in ("wrong", "crash"))
    assert (diff(wrong, crash, None)[1], diff(crash, wrong, None)[1]) == (1, 0)


def test_junit_has_times_and_a_bounded_size(small, tmp_path):
    run = made_up(Selection((str(small),)), lambda r: "crash")
    noisy = [replace(run.results[0], id=f"f/{i}", log="<a" * 4000, seconds=0.25) for i in range(1200)]
    Gate(out=tmp_path).finish(replace(run, results=noisy))
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (tmp_path / "junit.xml").stat().st_size < 10_000_000
    case = suite.find("testcase")
    assert (suite.get("failures"), float(suite.get("time")), float(case.get("time"))) == ("1200", 300, 0.25)
