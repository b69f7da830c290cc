"""`--python`: workers in an environment that has only NumPy."""

import importlib.util
import sysconfig
import venv
from pathlib import Path

import pytest

from support import results


@pytest.fixture
def bare(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    return tmp_path / "env"


@pytest.fixture
def with_numpy(bare):
    site = Path(sysconfig.get_path("purelib", vars={"base": str(bare)}))
    numpy = Path(importlib.util.find_spec("numpy").origin).parent
    for folder in numpy.parent.glob("numpy*"):
        (site / folder.name).symlink_to(folder)
    return bare


def test_workers_need_nothing_but_numpy(cli, with_numpy, write, tmp_path):
    write(
        "kernel.py",
        """
        import importlib.util, os
        from slicecheck.adapters.reference import run as right

        assert not any(map(importlib.util.find_spec, ("yaml", "msgspec", "click", "ai_edge_litert")))

        def run(call):
            return os.abort() if call.dtype == "int16" else right(call)
        """,
    )
    flags = ["--match=slice/scalars/*", "--python", with_numpy / "bin/python", "--out=out"]
    done = cli("run", "kernel.py:run", *flags)
    found = {result["dtype"]: result for result in results(tmp_path / "out").values()}
    assert [found[dtype]["outcome"] for dtype in ("float32", "int16", "bfloat16")] == ["pass", "crash", "skipped"]
    assert "needs ml_dtypes" in found["bfloat16"]["message"] and f"--python {with_numpy}/bin/python" in done.stdout


def test_a_missing_runtime_is_one_message(cli, small, with_numpy):
    done = cli("run", "litert", "--cases", small, "--python", with_numpy)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No module named 'ai_edge_litert'" in done.stderr and str(with_numpy) in done.stderr


@pytest.mark.parametrize(
    ("path", "message"),
    [("env", "NumPy is not installed there"), ("nowhere/python", "there is no program"), ("true", "no Python")],
)
def test_a_wrong_path_is_one_message(cli, small, bare, path, message):
    done = cli("run", "reference", "--cases", small, "--python", path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and message in done.stderr
