"""The pytest plugin, in real pytest sessions."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import broken
import unsound
from support import make_corpus, results

pytestmark = pytest.mark.slow

MOODY = ["--slicecheck", f"{broken.__file__}:Moody"]
PLAN = "plan=split_v=wrong,split=skipped,slice.int8=crash"


@pytest.fixture
def session(tmp_path, small):
    def run(*args, cases=True, experiments=False):
        selection = [f"--slicecheck-cases={small}", "--slicecheck-out=out"] if cases else []
        if cases and not experiments:
            selection.append("--slicecheck-no-experiments")
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *selection, *args]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)

    return run


def outcomes(out):
    return {id: result["outcome"] for id, result in results(out).items()}


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_pytest_and_the_command_give_the_same_verdicts(session, cli, small, write, tmp_path, flags):
    write("test_unrelated.py", "def test_mine(): assert False")
    done = session(*MOODY, "--slicecheck-option", PLAN, "--junitxml=junit.xml", *flags)
    assert done.returncode == 1
    assert "3 failed, 13 passed, 3 skipped" in done.stdout  # without SPLIT, its refusal is inconclusive
    cli("run", MOODY[1], "--cases", small, "--option", PLAN, "--no-experiments", "--out", "direct")
    assert outcomes(tmp_path / "out") == outcomes(tmp_path / "direct")
    assert (tmp_path / "out/report.html").exists()
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase/failure")) == 3
    assert "3 failed" in session(*MOODY, "--slicecheck-option", PLAN, "--lf", *flags).stdout
    assert (len(outcomes(tmp_path / "out")), len(outcomes(tmp_path / "out-rerun"))) == (19, 3)


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_a_printed_node_id_reruns_its_test(session, tmp_path, flags):
    done = session(*MOODY, "slicecheck::small/reverse[int8-r3a1]", *flags)
    assert done.returncode == 0 and "1 passed" in done.stdout
    assert outcomes(tmp_path / "out") == {"small/reverse[int8-r3a1]": "pass"}


def test_causes_are_found_by_experiment_too(session):
    assert "Minimal" in session(*MOODY, "--slicecheck-option=plan=split_v=wrong", experiments=True).stdout


def test_an_unknown_node_id_is_named(session):
    done = session(*MOODY, "slicecheck::small/revers")
    assert done.returncode == 4 and "slicecheck::small/revers: the selection has no case" in done.stderr


def test_k_selects_by_id_and_x_leaves_the_run_incomplete(session, tmp_path):
    assert "1 passed, 18 deselected" in session(*MOODY, "-k", "small/reverse[int8-r3a1]").stdout
    assert outcomes(tmp_path / "out") == {"small/reverse[int8-r3a1]": "pass"}
    assert "1 failed, 8 passed" in session(*MOODY, "--slicecheck-option", "plan=slice=wrong", "-x").stdout
    assert list(outcomes(tmp_path / "out").values()).count("not_run") == 10
    assert not json.loads((tmp_path / "out/results.json").read_text())["complete"]


def test_a_baseline_gives_strict_xfails(session):
    known = [*MOODY, "--slicecheck-baseline=known.yaml"]
    assert session(*known, "--slicecheck-option", PLAN, "--slicecheck-update-baseline").returncode == 0
    done = session(*known, "--slicecheck-option", PLAN)
    assert done.returncode == 0 and "13 passed, 1 skipped, 5 xfailed" in done.stdout
    done = session(*known, "--slicecheck-option", PLAN.replace("split_v=wrong", ""))
    assert done.returncode == 1 and "2 failed" in done.stdout and "[XPASS(strict)]" in done.stdout


def test_skipping_everything_is_not_a_pass(session, tmp_path):
    done = session("--slicecheck", f"{broken.__file__}:skips", "--junitxml=junit.xml")
    assert done.returncode == 1 and "1 failed, 19 skipped" in done.stdout
    assert "no valid case passed" in ElementTree.parse(tmp_path / "junit.xml").find(".//testcase/failure").text


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_an_adapter_that_cannot_load_is_one_message(session, flags):
    done = session("--slicecheck", "refrence", *flags)
    assert done.returncode == 2
    assert "did you mean `reference`" in done.stdout + done.stderr and "failed" not in done.stdout


def test_xdist_respects_an_adapters_one_worker(session):
    options = ["--slicecheck-option=how=nothing", "--slicecheck-option=max_workers=1"]
    done = session("--slicecheck", f"{broken.__file__}:Once", *options, "-n", "2")
    assert done.returncode == 2 and "give pytest -n 1" in done.stdout + done.stderr


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_the_suite_in_a_users_own_file(session, small, write, tmp_path, flags):
    write("tests/kernel.py", "from slicecheck.adapters.reference import run")
    write(
        "tests/test_kernel.py",
        f"""
        import slicecheck

        def checks(call):
            from slicecheck.adapters.reference import run

            return run(call)

        test_slice = slicecheck.suite("kernel.py:run", cases={str(small)!r}, op="slice")
        test_refusals = slicecheck.suite(checks, cases={str(small)!r}, class_="invalid")

        def test_mine():
            pass
        """,
    )
    done = session(*flags, cases=False)
    assert done.returncode == 0 and "7 passed" in done.stdout, done.stdout
    assert len(outcomes(tmp_path / "reports/tests-test_kernel-test_slice")) == 4
    assert len(outcomes(tmp_path / "reports/tests-test_kernel-test_refusals")) == 2


def test_a_suite_fails_where_the_plugin_is_not_loaded(session, write):
    write("test_kernel.py", "import slicecheck\ntest_all = slicecheck.suite('reference')")
    done = session("-p", "no:slicecheck", cases=False)
    assert done.returncode == 1 and "plugin is not loaded" in done.stdout


def test_without_its_flag_the_plugin_does_nothing(session, write, tmp_path):
    write("test_plain.py", "import sys\ndef test_light(): assert not {'numpy', 'yaml'} & set(sys.modules)")
    done = session(cases=False)
    assert done.returncode == 0 and "slicecheck" not in done.stdout
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
@pytest.mark.parametrize("kernel", [["Periodic", "--slicecheck-option=n=4"], ["Sulky"]], ids=lambda kernel: kernel[0])
def test_a_kernel_that_keeps_state_fails_a_test(session, tmp_path, kernel, flags):
    done = session("--slicecheck", f"{unsound.__file__}:{kernel[0]}", *kernel[1:], "--junitxml=junit.xml", *flags)
    assert done.returncode == 1
    assert "only after" in ElementTree.parse(tmp_path / "junit.xml").find(".//testcase/failure").text


@pytest.mark.parametrize("flags", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_a_lost_device_gives_status_3_as_from_the_command(session, flags):
    done = session("--slicecheck", f"{broken.__file__}:Once", "--slicecheck-option=how=lost", *flags)
    assert done.returncode == 3 and "INCOMPLETE" in done.stdout


def test_a_suite_that_cannot_start_leaves_no_old_results(session, write, tmp_path):
    right, unreadable = "--slicecheck=reference", write("test_unreadable.py", "(").name
    for flags in (["--slicecheck=refrence"], [right, "--slicecheck-dtype=flaot"], [right, unreadable]):
        assert session("--slicecheck=reference").returncode == 0
        assert session(*flags).returncode == 2 and not (tmp_path / "out/results.json").exists()


def test_the_last_failed_tests_do_not_pass_a_kernel_that_keeps_state(session):
    kernel = "--slicecheck", f"{unsound.__file__}:Periodic", "--slicecheck-option=n=12", "--slicecheck-jobs=1"
    assert session("--slicecheck=reference").returncode == 0  # so the next report goes beside this one
    assert [session(*kernel, *flags).returncode for flags in (["-k", "not uneven"], ["--lf"], [], ["--lf"])] == [1] * 4


def test_the_last_failed_tests_prove_no_fix_of_what_was_not_seen_to_fail_alone(session, write):
    write("conftest.py", "from slicecheck.running import referee\nreferee.CONFIRMATIONS = 0")
    assert session(*MOODY, "--slicecheck-option=plan=split_v=wrong", "--slicecheck-jobs=1").returncode == 1
    again = session(*MOODY, "--lf")
    assert again.returncode == 0 and "PARTIAL" in again.stdout and "not been seen to fail alone" in again.stdout
    assert "CONFORMS" in session(*MOODY, "-p", "no:cacheprovider").stdout


@pytest.mark.parametrize("flags", [[], ["--slicecheck-out=out"]])
def test_a_file_that_cannot_be_imported_leaves_no_old_results(session, small, write, tmp_path, flags):
    suite = f"import kernel, slicecheck\ntest_all = slicecheck.suite(kernel.run, cases={str(small)!r})"
    write("test_kernel.py", suite)
    write("kernel.py", "from slicecheck.adapters.reference import run")
    assert session(*flags, cases=False).returncode == 0 and list(tmp_path.rglob("results.json"))
    write("kernel.py", "def run(:")
    assert session(*flags, cases=False).returncode and not list(tmp_path.rglob("results.json"))


def test_a_failure_in_one_suite_outweighs_a_lost_device_in_another(session, small, write):
    suites = (
        f"test_a = slicecheck.suite({MOODY[1]!r}, cases=CASES, options=dict(plan='split=wrong'), no_experiments=True)",
        f"test_b = slicecheck.suite({broken.__file__ + ':Once'!r}, cases=CASES, options=dict(how='lost'))",
    )
    write("test_two.py", "\n".join((f"import slicecheck\nCASES = {str(small)!r}", *suites)))
    done = session(cases=False)
    assert done.returncode == 1 and "INCOMPLETE" in done.stdout


def test_fail_fast_shows_the_failure_that_another_worker_was_ahead_with(session, write, tmp_path):
    text = "{op: slice, shape: [4], begin: [0], cases: [{name: slow, size: [1]}, {name: wrong, size: [2]}]}"
    cases = make_corpus(tmp_path, text) / "small.yaml"
    write("kernel.py", "import time\ndef run(call): return time.sleep(60) if call.output_shapes[0] == (1,) else []")
    flags = [f"--slicecheck-{flag}" for flag in (f"cases={cases}", "out=out", "jobs=2", "fail-fast", "no-experiments")]
    done = session("--slicecheck", "kernel.py", *flags, cases=False)
    assert done.returncode == 1 and "1 failed, 1 skipped" in done.stdout and "DOES NOT CONFORM" in done.stdout
    assert outcomes(tmp_path / "out") == {"small/slow": "not_run", "small/wrong": "wrong"}


def test_xdist_shares_what_a_busy_machine_explains(session, tmp_path):
    flags = f"--slicecheck-option=notes={tmp_path}", "--slicecheck-timeout=3", "--junitxml=junit.xml", "-n", "3"
    done = session("--slicecheck", f"{unsound.__file__}:HiccupInEachProcess", *flags)
    assert done.returncode == 1 and list(outcomes(tmp_path / "out").values()).count("timeout") == 1, done.stdout
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase/failure")) == 1
