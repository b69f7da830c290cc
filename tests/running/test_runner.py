"""The harness, on adapters that are broken on purpose."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import broken
from slicecheck.corpus.selection import Selection
from slicecheck.running.runner import Runner, Setup
from support import make_corpus, results

BROKEN = broken.__file__
VICTIM = "small/thirds[int8]"


def run(small, name, jobs=1, timeout=30, **options):
    with Runner(Setup(f"{BROKEN}:{name}", options, jobs, timeout)) as runner:
        return {result.id: result for result in runner.run(Selection((str(small),)).load().entries)}


def failures(found):
    return {id: result.outcome for id, result in found.items() if result.failed}


@pytest.mark.parametrize(
    ("name", "outcome", "reason"),
    [
        ("always_wrong", "wrong", "values"),
        ("wrong_dtype", "wrong", "dtype"),
        ("wrong_shape", "wrong", "shape"),
        ("extra_output", "wrong", "count"),
        ("empty", "wrong", "values"),
        ("changes_input", "wrong", "input-changed"),
        ("refuses", "refused", ""),
        ("skips", "skipped", ""),
        ("raises", "error", ""),
        ("returns_none", "error", ""),
        ("echoed_shape", "pass", ""),
    ],
)
def test_each_fault_has_its_outcome(small, monkeypatch, name, outcome, reason):
    monkeypatch.setattr("slicecheck.running.referee.CONFIRMATIONS", 1)
    found = run(small, name)
    valid = [r for r in found.values() if r.klass == "valid" and r.id != "small/nothing"]
    assert {(r.outcome, r.reason) for r in valid} == {(outcome, reason)}
    refused = "pass" if outcome == "pass" else "inconclusive"  # the control fails as the valid cases do
    others = {"empty": "accepted", "skips": "skipped", "raises": "error", "returns_none": "error"}
    assert found["small/uneven"].outcome == others.get(name, refused)
    assert not found["small/shrink-past"].failed  # the interpreter's answer is undefined
    assert all(r.shapes_checked == (name != "echoed_shape") for r in valid)


@pytest.mark.parametrize(
    ("how", "outcome", "message"),
    [
        ("segfault", "crash", "SIGSEGV"),
        ("abort", "crash", "SIGABRT"),
        ("exit", "crash", "status 0"),
        ("hang", "timeout", "within 2 s"),
        ("sys.exit", "error", "SystemExit"),
    ],
)
@pytest.mark.slow
def test_a_death_costs_one_case(small, how, outcome, message):
    found = run(small, "Once", timeout=2 if how == "hang" else 30, how=how)
    assert failures(found) == {VICTIM: outcome}
    assert message in found[VICTIM].message
    assert found[VICTIM].log.startswith("last words") and found[VICTIM].confirmed


def test_what_is_printed_stays_with_its_case(cli, small, tmp_path):
    done = cli("run", f"{BROKEN}:prints", "--cases", small, "--out", "out")
    assert done.returncode == 0
    assert "from" not in done.stdout + done.stderr
    found = results(tmp_path / "out")
    assert "with the decoy" in found.pop("small/columns[runtime]")["log"]
    assert all(r["log"] == f"from Python {r['op']}\nfrom C\n" for r in found.values())


@pytest.mark.parametrize(
    ("adapter", "source", "message"),
    [
        ("refrence", "", "did you mean `reference`"),
        ("nope.py:run", "", "there is no file nope.py"),
        ("no_such_package.kernel:run", "", "No module named 'no_such_package'"),
        ("k.py:run", "def run(call:\n", "SyntaxError"),
        ("k.py:run", "import missing_runtime", "No module named 'missing_runtime' ("),
        ("k.py:rnu", "def run(call): pass", "did you mean `run`"),
        ("k.py:run", "import os; print('boom'); os.abort()", "SIGABRT\nboom"),
        ("k.py:K", "class K:\n def __init__(self, port): pass\n def run(self, call): pass", "--option port="),
    ],
)
def test_an_adapter_that_cannot_load_is_one_message(cli, small, write, tmp_path, adapter, source, message):
    write("k.py", source)
    done = cli("run", adapter, "--cases", small)
    assert (done.returncode, done.stderr.count("error: "), done.stdout) == (2, 1, "")
    assert message in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "reports").exists()


def test_entry_points_and_modules_name_adapters(cli, small, write, tmp_path):
    write("site/mine.py", "from slicecheck.adapters.reference import run")
    write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    write("site/mine-1.dist-info/entry_points.txt", "[slicecheck.adapters]\nmy-npu = mine:run\n")
    for name in ("my-npu", "mine:run"):
        assert cli("run", name, "--cases", small, env={"PYTHONPATH": str(tmp_path / "site")}).returncode == 0


def test_options_version_one_worker_and_tear_down(cli, small, write, tmp_path):
    (tmp_path / "notes").mkdir()
    adapter = f"{BROKEN}:Once"
    write("pyproject.toml", f'[tool.slicecheck.options."{adapter}"]\nhow = "abort"\nnotes = "notes"\nmax_workers = 1\n')
    done = cli(
        "run", adapter, "--cases", small, "--jobs", 4, "--option", "how=nothing", "--option", "delay=0.02", "--out", "o"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(path.name.split("-")[0] for path in (tmp_path / "notes").iterdir()) == ["close", "reached", "start"]
    assert json.loads((tmp_path / "o/results.json").read_text())["adapter"]["version"] == "1.2.3"
    assert (
        "unknown option `hwo`; did you mean `how`" in cli("run", adapter, "--cases", small, "--option", "hwo=1").stderr
    )


@pytest.mark.parametrize(
    ("name", "flags", "status", "verdict"),
    [
        ("skips", [], 1, "no valid case passed"),
        ("Moody", ["--option", "plan=split=skipped"], 0, "PARTIAL"),
        ("Moody", ["--option", "plan=split=skipped", "--profile", "full"], 1, "the profile `full` claims them"),
        ("Moody", ["--option", "plan=split=skipped", "--profile", "full", "--allow-skips"], 0, "PARTIAL"),
        ("Once", ["--option", "how=lost", "--jobs", "1"], 3, "INCOMPLETE: 5 cases not run: the cable is out"),
        ("right", ["--disputed", "interpreter"], 1, "1 disputed case failed"),
        ("right", ["--match", "small/box"], 2, "matches no case"),
        ("right", ["--profile", ""], 2, "--profile is empty"),
        ("right", ["--baseline", ""], 2, "--baseline is empty"),
        ("right", ["--dtype", "flaot32"], 2, "did you mean `float32`"),
        ("right", ["--out", f"{BROKEN}/out"], 2, "cannot write there"),
    ],
)
def test_exit_status(cli, small, name, flags, status, verdict):
    done = cli("run", f"{BROKEN}:{name}", "--cases", small, *flags)
    assert done.returncode == status
    assert verdict in done.stdout + done.stderr


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name
)
@pytest.mark.slow
def test_an_interrupted_run_leaves_no_worker_and_keeps_its_results(small, tmp_path, number):
    notes, scratch = tmp_path / "notes", tmp_path / "scratch"
    notes.mkdir(), scratch.mkdir()
    options = ["--option", "how=hang", "--option", f"notes={notes}", "--jobs", "1", "--out", tmp_path / "out"]
    command = [sys.executable, "-m", "slicecheck", "run", f"{BROKEN}:Once", "--cases", small, *options]
    as_in_foreground = lambda: [signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)]  # noqa: E731
    process = subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}, preexec_fn=as_in_foreground)
    wait_for(lambda: any(notes.glob("reached-*")))
    process.send_signal(number)
    status = process.wait(60)
    wait_for(
        lambda: not any(running(path.name.split("-")[1]) for path in notes.iterdir()) and not any(scratch.iterdir())
    )
    if number == signal.SIGKILL:
        assert not (tmp_path / "out").exists()
        return
    stored = json.loads((tmp_path / "out/results.json").read_text())
    assert (status, stored["complete"], stored["verdict"]) == (3, False, "incomplete")
    assert stored["tallies"]["valid"] == {"pass": 14, "not_run": 1}


def test_two_runs_into_one_folder_leave_whole_files(small, tmp_path):
    command = [sys.executable, "-m", "slicecheck", "run", "reference", "--cases", small, "--out", tmp_path]
    assert [process.wait() for process in [subprocess.Popen(command), subprocess.Popen(command)]] == [0, 0]
    assert sorted(path.name for path in Path(tmp_path).iterdir()) == [
        "junit.xml",
        "report.html",
        "results.json",
        "summary.md",
    ]
    assert len(results(tmp_path)) == 19


def test_a_write_into_a_string_of_the_input_is_seen(tmp_path):
    case = "cases: [{name: s, op: slice, dtype: string, values: [one, two], shape: [2], begin: [0], size: [1]}]"
    (result,) = run(make_corpus(tmp_path, case), "overwrites_a_string").values()
    assert (result.outcome, result.reason) == ("wrong", "input-changed")
