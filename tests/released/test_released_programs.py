"""Programs that were written against the first release still work."""

import shutil
import subprocess

import pytest
from released_support import all_right, assert_status, copy_fixtures, outcomes, read_run, run_pytest


@pytest.fixture(autouse=True)
def _fixtures(tmp_path):
    copy_fixtures(tmp_path)


@pytest.fixture
def run(cli, tmp_path):
    """Runs an adapter on the stored cases, checks the exit status, and returns the results' folder."""

    def run(adapter, *args, options=(), status=0):
        flags = [f"--option={option}" for option in options]
        assert_status(cli("run", adapter, *args, *flags, "--cases", "cases", "--jobs", 1, "--out", "out"), status)
        return tmp_path / "out"

    return run


def test_a_function(run):
    assert outcomes(run("programs/adapters.py:run")) == all_right()


def test_a_class_with_options_and_a_helper_named_prepare(run, tmp_path):
    out = run("programs/adapters.py:Board", options=["port=7", "baud=9600", "volts=3.3", "echo=true"])
    assert outcomes(out) == all_right()
    assert read_run(out)["adapter"]["version"] == "board 1.2"
    unchecked = {result["id"] for result in read_run(out)["results"] if result.get("shapes_checked") is False}
    assert unchecked == {"mine/halves[float32]", "mine/halves[int16]"}
    assert (tmp_path / "closed.txt").read_text() == "('7', 9600, 3.3, True)"


def test_a_lost_device(run):
    assert set(outcomes(run("programs/adapters.py:unplugged", status=3)).values()) == {"not_run"}


def test_a_c_kernel_on_header_1(run, tmp_path):
    if not shutil.which("cc"):
        pytest.skip("needs cc: install Debian's gcc")
    subprocess.run(["cc", "-std=c99", "-shared", "-fPIC", "-o", "k.so", "programs/kernel.c"], cwd=tmp_path, check=True)
    out = run("./k.so", options=["max_workers=1"])
    assert outcomes(out) == all_right({"words": "skipped"})
    assert "example" in read_run(out)["adapter"]["version"]


def test_a_server_on_protocol_1(run):
    out = run("process", options=["command={python} programs/serve.py", "start_timeout=60", "max_workers=1"])
    assert outcomes(out) == all_right({"words": "skipped"})
    assert "my kernel" in read_run(out)["adapter"]["version"]


def test_a_model_runner(run):
    command = "command={python} programs/runner.py {model} --inputs {inputs} --outputs {outputs}"
    names = ["columns[runtime]", "halves[float32]", "uneven"]
    out = run("command", *(f"--match=mine/{name}" for name in names), options=[command, "refused=3", "unsupported=4"])
    assert outcomes(out) == {f"mine/{name}": "pass" for name in names}


def test_the_faulty_kernel_keeps_its_name(run):
    options = ["fault=reverse-keeps-order", "rank=3", "dtype=float32"]
    out = run("slicecheck.strength.catalogue:Faulty", options=options, status=1)
    assert outcomes(out) == all_right({"reverse[r3a1-float32-cropped]": "wrong"})


@pytest.mark.slow
def test_a_suite_file(tmp_path):
    done = run_pytest(tmp_path / "programs", "-q", "suites.py")
    assert_status(done, 0)
    reports = tmp_path / "programs/reports"
    assert outcomes(reports / "suites-test_right") == {"mine/box[float32]": "pass", "mine/box[int8]": "pass"}
    assert outcomes(reports / "suites-test_known") == outcomes(tmp_path / "results/baselined")
    assert read_run(reports / "suites-test_options")["tallies"]["valid"]["pass"] == 2


@pytest.mark.slow
def test_the_plugin_loads_by_its_module_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    flags = ["--slicecheck=programs/adapters.py:buggy", "--slicecheck-cases=cases", "--slicecheck-out=out"]
    assert_status(run_pytest(tmp_path, "-p", "slicecheck.pytest_plugin", *flags, "--slicecheck-jobs=1"), 1)
    assert outcomes(tmp_path / "out") == outcomes(tmp_path / "results/plain")
