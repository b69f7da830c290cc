"""Kernels that keep state must fail, under every front, and damaged memory must not blame an innocent case."""

import json
from xml.etree import ElementTree

import pytest
import yaml

import unsound
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.running.runner import Runner, Setup
from support import make_corpus, results

pytestmark = pytest.mark.slow

UNSOUND = unsound.__file__


def run(cases, name, jobs=1, timeout=30, **options):
    with Runner(Setup(f"{UNSOUND}:{name}", options, jobs, timeout)) as runner:
        return list(runner.run(Selection((str(cases),)).load().entries))


@pytest.fixture
def judge(cli, many):
    def judge(name, *flags, **options):
        given = [f"--option={key}={value}" for key, value in options.items()]
        return cli("run", f"{UNSOUND}:{name}", "--cases", many, "--jobs", 1, "--out", "out", *given, *flags)

    return judge


@pytest.mark.parametrize("how", ["wrong", "crash", "refused", "error"])
def test_a_failure_after_passes_stands_with_what_came_before(many, how):
    found = run(many, "Periodic", how=how)
    failure = next(result for result in found if result.failed)
    assert (failure.id, failure.outcome) == (found[49].id, how)
    assert (failure.after.calls, failure.after.alone) == (49, "pass")
    assert failure.after.last == tuple(result.id for result in found[44:49])


@pytest.mark.parametrize(
    ("known", "limits"),
    [
        ("{reason: trusts, outcome: accepted, op: split, class: invalid}", {"trusts": "split"}),
        ("{reason: trusts, outcome: wrong, match: many/uneven*}", {"trusts": "split"}),
        ("{reason: no int8 kernel, outcome: refused, dtype: int8, class: valid}", {"lacks": "int8"}),
    ],
)
def test_no_unrelated_entry_excuses_state(judge, write, known, limits):
    write("known.yaml", f"known: [{known}]")
    assert judge("Limited", "--baseline=known.yaml", **limits).returncode == 0
    done = judge("Periodic", "--baseline=known.yaml", **limits)
    assert done.returncode == 1 and "only after 49 other calls" in done.stdout


@pytest.mark.parametrize(("edition", "status"), [("", 0), ("edition: 1\n", 1)])
def test_only_a_released_baseline_excuses_state_by_listing_wrong_answers(judge, write, edition, status):
    write("known.yaml", edition + "known: [{reason: broken, outcome: wrong, op: split_v, class: valid}]")
    done = judge("Periodic", "--baseline=known.yaml", botches="split_v")
    assert done.returncode == status and "failed only after other calls" in done.stdout


def test_an_update_writes_an_entry_that_says_so(judge, tmp_path):
    assert judge("Periodic", "--baseline=known.yaml", "--update-baseline").returncode == 0
    (entry,) = yaml.safe_load((tmp_path / "known.yaml").read_text())["known"]
    assert entry["stateful"] is True
    assert judge("Periodic", "--baseline=known.yaml", n=37).returncode == 0
    assert judge("Limited", "--baseline=known.yaml").returncode == 0  # a race need not show every time
    assert judge("Limited", "--baseline=known.yaml", botches="slice").returncode == 1  # it excuses nothing else


def test_every_view_and_diff_show_it(judge, cli, tmp_path):
    assert judge("Limited").returncode == 0
    (tmp_path / "out").rename(tmp_path / "good")
    assert judge("Periodic").returncode == 1
    assert "only after 49 other calls" in ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure").get(
        "message"
    )
    assert "only after 49 other calls" in (tmp_path / "out/summary.md").read_text()
    assert cli("diff", "good", "out").returncode == cli("report", "out", "--out", "again").returncode == 1


def test_a_sweep_fails_on_it(cli):
    done = cli(
        "sweep", f"{UNSOUND}:Periodic", "--random-only", "--count=200", "--class=valid", "--dtype=float32", "--jobs=1"
    )
    assert done.returncode == 1 and "failed only after other calls" in done.stdout


@pytest.mark.parametrize("on", ["all", "next", "op"])
@pytest.mark.parametrize("how", ["wrong", "crash", "refused"])
def test_a_clean_refusal_excuses_nothing(small, how, on):
    failures = [result for result in run(small, "Sulky", how=how, on=on) if result.failed]
    assert {"small/uneven", "small/past-end"} <= {result.id for result in failures}
    assert all(r.outcome == how and r.after.last[-1] == r.id and "after this call" in r.message for r in failures)


def test_nor_does_a_known_refusal_of_a_valid_case(judge, write):
    write("known.yaml", "known: [{reason: no int8 kernel, outcome: refused, dtype: int8}]")
    assert judge("Sulky", "--class=valid", "--baseline=known.yaml", lacks="int8", on="next").returncode == 1


def test_the_case_that_takes_the_blame_reproduces_it_alone(judge):
    assert judge("Sulky", "--match=many/uneven[float32]").returncode == 1


def test_a_check_that_wears_off_is_caught(small):
    assert any(result.outcome == "accepted" and result.after for result in run(small, "Tiring"))


def test_cached_indices_are_caught_by_the_decoy(tmp_path):
    case = "{name: a, op: slice, shape: [5], begin: [1], size: [2], matrix: {index_mode: [constant, runtime]}}"
    found = run(make_corpus(tmp_path, f"cases: [{case}]"), "Caching")
    assert [result.outcome for result in found] == ["pass", "wrong"]


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("how", ["crash", "wrong", "refused"])
@pytest.mark.parametrize(
    ("limits", "guilty"),
    [({"trusts": "split"}, {"small/uneven"}), ({"botches": "split"}, {"small/halves[float32]", "small/halves[int16]"})],
)
def test_no_case_takes_the_blame_for_damage(small, monkeypatch, jobs, how, limits, guilty):
    monkeypatch.setattr("slicecheck.running.referee.CONFIRMATIONS", 0)  # even once the budget is spent
    found = run(small, "Corrupting", jobs, how=how, **limits)
    assert {result.id for result in found if result.failed} == guilty
    assert not any(result.after for result in found)


def test_state_shows_as_state_once_no_more_failures_are_confirmed(many, monkeypatch):
    monkeypatch.setattr("slicecheck.running.referee.CONFIRMATIONS", 0)
    failures = [result for result in run(many, "Periodic") if result.failed]
    assert failures and all(result.after for result in failures)


def test_state_that_spoils_every_later_call_does_not_cost_a_process_each(many, monkeypatch):
    monkeypatch.setattr("slicecheck.running.referee.STATEFUL_FAILURES", 2)
    found = [result for result in run(many, "Periodic", n=2) if result.failed]
    assert len(found) > 20 and sum(bool(result.after) for result in found) == 2


def test_a_deadlock_that_comes_back_is_no_busy_machine(small):
    (failure,) = (result for result in run(small, "Periodic", timeout=2, n=10, how="hang")[:15] if result.failed)
    assert failure.outcome == "timeout" and failure.after


def test_a_busy_machine_explains_one_timeout(small, tmp_path):
    found = run(small, "Hiccup", timeout=3, notes=str(tmp_path))
    assert not any(result.failed for result in found)
    assert [result.unstable for result in found if result.unstable] == ["timeout: no answer within 3 s"]


def test_but_no_more_than_its_share(small, tmp_path, monkeypatch):
    monkeypatch.setattr("slicecheck.running.referee.BUSY_TIMEOUTS", 0)
    found = run(small, "Hiccup", timeout=3, notes=str(tmp_path))
    assert [result.outcome for result in found if result.failed] == ["timeout"]


def test_a_kernel_that_always_hangs_is_stopped_early(judge, tmp_path):
    done = judge("hangs", "--timeout=0.3")
    assert done.returncode == 1 and "the run stopped after 4 timeouts" in done.stdout
    assert json.loads((tmp_path / "out/results.json").read_text())["tallies"]["valid"]["timeout"] == 4


def test_so_is_one_that_hangs_now_and_then(judge):
    done = judge("Periodic", "--timeout=1", "--max-timeouts=2", n=10, how="hang")
    assert done.returncode == 1 and "the run stopped after 2 timeouts" in done.stdout


def test_fail_fast_stops_at_the_first_failure(judge, tmp_path):
    assert judge("Limited", "--fail-fast", botches="slice").returncode == 1
    outcomes = [result["outcome"] for result in results(tmp_path / "out").values()]
    assert outcomes.count("wrong") == 1 and "not_run" in outcomes


def test_printing_in_a_loop_fills_nothing(small):
    entry = Selection((str(small),)).load().entries[0]
    with Runner(Setup(f"{UNSOUND}:chatters", timeout=1)) as runner:
        result = runner.result(entry)
    assert result.outcome == "timeout" and len(result.log) < 9000 and "bytes left out" in result.log


def test_an_earlier_wrong_answer_does_not_excuse_state(many):
    """Or `report --baseline` would pass what `run --baseline` fails."""
    entries = Selection((str(many),)).load().entries
    first = next(entry for entry in entries if entry.case.op == "split_v")
    with Runner(Setup(f"{UNSOUND}:Periodic", {"botches": "split_v"}, 1)) as runner:
        assert runner.result(first).outcome == "wrong"
        found = list(runner.run(entry for entry in entries if entry.case.op == "slice"))
    assert found[48].outcome == "wrong" and found[48].after


def test_an_allowed_answer_does_not_excuse_state(tmp_path):
    text = """
        op: split
        axis: 0
        num_splits: 2
        cases:
          - {name: halves, shape: [4]}
          - {name: wide-axis, shape: [4], index_dtype: int64, expect: disputed}
          - {name: uneven, expect: invalid, matrix: {shape: [[3], [5], [7], [9]]}}
    """
    entries = Selection((str(make_corpus(tmp_path, text)),)).load().entries
    with Runner(Setup(f"{UNSOUND}:Leaking", jobs=1)) as runner:
        found = [runner.result(entry) for entry in entries]  # the disputed case first
    assert found[1].side == "interpreter" and found[4].outcome == "wrong" and found[4].after


def test_a_busy_machine_may_delay_the_very_first_call(small, tmp_path):
    found = run(small, "Hiccup", timeout=2, notes=str(tmp_path), at=1)
    assert found[0].unstable.startswith("timeout") and not any(result.failed for result in found)


def test_a_decoy_stays_within_the_claim(tmp_path):
    text = "cases: [{name: a, op: strided_slice, shape: [8], index: '0:8', index_mode: runtime}]"
    make_corpus(tmp_path, text)

    def outcome(**claim):
        with Runner(Setup(f"{UNSOUND}:asserts_unit_strides", jobs=1)) as runner:
            return runner.result(Selection((str(tmp_path),), filter=Filter(**claim)).load().entries[0]).outcome

    assert (outcome(), outcome(without=("wide-stride",))) == ("crash", "pass")


def test_a_flaky_case_that_passes_by_luck_is_not_the_check_of_others(cli, write, tmp_path):
    cases = """
        op: slice
        shape: [4]
        begin: [0]
        cases: [{name: empty, size: [0]}, {name: lucky, size: [1]}, {name: lacking, size: [2]}]
    """
    kernel = """
        import slicecheck
        from slicecheck.adapters.reference import run as reference

        sizes = []

        def run(call):
            (output,) = reference(call)
            sizes.append(output.size)
            if output.size == 2 or (output.size == 1 and sizes.count(1) > 1):
                raise slicecheck.Refused("no")
            return [output]
    """
    known = """
        edition: 1
        known:
        - {reason: stray memory, outcome: refused, match: small/lucky, flaky: true}
        - {reason: not yet, outcome: refused, match: small/lacking}
    """
    flags = "--cases", make_corpus(tmp_path, cases) / "small.yaml", "--baseline", write("known.yaml", known)
    done = cli("run", write("kernel.py", kernel), *flags, "--jobs=1", "--out=out")
    assert done.returncode == 0, done.stdout
    assert results(tmp_path / "out")["small/lucky"]["outcome"] == "pass"


@pytest.mark.parametrize(("shards", "failures"), [(2, 0), (3, 1)])
def test_shards_share_what_a_busy_machine_explains(judge, cli, tmp_path, shards, failures):
    notes, parts = tmp_path / "notes", range(1, shards + 1)
    for part in parts:
        notes.mkdir()
        assert judge("Hiccup", f"--shard={part}/{shards}", "--timeout=2", notes=notes).returncode == 0
        notes.rename(tmp_path / f"notes-{part}")
        (tmp_path / "out").rename(tmp_path / f"shard-{part}")
    assert cli("report", *(f"shard-{part}" for part in parts), "--out=merged").returncode == failures
    hung = [result for result in results(tmp_path / "merged").values() if result["outcome"] == "timeout"]
    assert [(result["message"], result["after"]["calls"]) for result in hung] == [
        ("no answer within 2 s", 2)
    ] * failures


@pytest.mark.parametrize("how", ["hang", "crash"])
@pytest.mark.parametrize("slots", [1, 2])
def test_a_known_wrong_answer_does_not_excuse_what_refusals_use_up(cli, write, tmp_path, how, slots):
    call = "op: split, axis: 0, num_splits: 2"
    cases = [f"{{name: lacking-{n}, {call}, dtype: int8, shape: [{2 * n}]}}" for n in (1, 2, 3)]
    cases.insert(0, "{name: botched, op: slice, shape: [4], begin: [1], size: [2]}")
    file = make_corpus(tmp_path, f"cases: [{{name: fine, {call}, shape: [4]}}, {', '.join(cases)}]") / "small.yaml"
    known = "[{reason: lacks, outcome: refused, dtype: int8}, {reason: botches, outcome: wrong, op: slice}]"
    write("known.yaml", f"edition: 1\nknown: {known}")
    flags = "--cases", file, "--option=lacks=int8", "--option=botches=slice", "--baseline=known.yaml", "--jobs=1"
    flags += "--timeout=1", "--no-experiments"
    assert cli("run", f"{UNSOUND}:Limited", *flags).returncode == 0
    done = cli("run", f"{UNSOUND}:Starving", f"--option=how={how}", f"--option=slots={slots}", *flags)
    assert done.returncode == 1 and "only after" in done.stdout.lower()
