"""The runtimes on the scoreboard, really installed: held to their baselines, and to the bugs that the page lists.

They run under strace, so these tests also show that neither an adapter nor its scripts use the network.
"""

import json
import re
import sys
from pathlib import Path

import pytest

from offline import INDEPENDENT, offline
from support import ROOT, require, require_module, require_program, results

pytestmark = pytest.mark.slow

REPORTS = ROOT / "reports"
TOSA = Path(f"{sys.prefix}-tosa")
MODULES = {"onnxruntime": "tf2onnx", "opencv": "cv2", "vela": "ethosu", "tflm": "tflite_micro"}
MODULES |= {name: name for name in ("openvino", "tvm", "onert")}


def need(name):
    if name in MODULES:
        require_module(MODULES[name], f'pip install ".[{name}]"')
    if name == "tosa":
        require(any(TOSA.glob("lib/*/site-packages/tosa_tools")), "TOSA's environment: make test-environments")
    if name == "litert-gpu":
        require_program("chromium", "chromium and libvulkan1")


def scoreboard(*args):
    return offline(sys.executable, "-m", "reports.scoreboard", *args, cwd=ROOT)


@pytest.mark.parametrize("name", INDEPENDENT)
def test_it_is_as_baselined(tmp_path, name):
    need(name)
    shard = "1/30" if name in ("vela", "opencv") else "1/60"  # those two take few of the cases
    flags = ["--baseline", REPORTS / f"baselines/{name}.yaml", "--shard", shard, "--jobs=1", "--no-experiments"]
    if name == "tosa":
        flags += ["--python", TOSA]
    if name == "vela":
        flags += ["--timeout=300"]  # as on the scoreboard
    done = offline(sys.executable, "-m", "slicecheck", "run", name, *flags, "--out=out", cwd=tmp_path)
    assert done.returncode == 0 and "Verdict: AS BASELINED" in done.stdout, done.stdout + done.stderr
    found = results(tmp_path / "out").values()
    good = ["in-context" in result["features"] for result in found if result["outcome"] in ("pass", "compiled")]
    assert len(found) > 200 and good.count(True) > 10 and good.count(False) > 30
    assert [result["id"] for result in found if result.get("baseline") == "new"] == []


@pytest.mark.parametrize("name", sorted(path.stem for path in REPORTS.glob("findings/*.yaml")))
def test_each_listed_bug_shows_outside_the_harness(tmp_path, name):
    need(name)
    done = scoreboard("confirm", name, "--folder", tmp_path)
    assert done.returncode == 0, done.stderr
    confirmed = [finding["result"]["id"] for finding in json.loads((tmp_path / name / "findings.json").read_text())]
    assert confirmed == re.findall(rf"^\| `({name}/.*?)`", (REPORTS / "README.md").read_text("utf-8"), re.MULTILINE)


def test_the_page_keeps_wrong_answers_apart_from_refusals(cli, small, write, tmp_path):
    write(
        "kernel.py",
        """
        import slicecheck
        from slicecheck.adapters.reference import run as right

        def run(call):
            if call.dtype == "int8":
                raise slicecheck.Refused("no int8")
            return [y + 1 for y in right(call)] if call.dtype == "int16" else right(call)
        """,
    )
    cli("run", "kernel.py:run", "--cases", small, "--op=split", "--op=split_v", "--jobs=1", "--out=runs/litert")
    done = scoreboard("write", "--folder", tmp_path / "runs", "--page", tmp_path / "page.md")
    assert done.returncode == 0 and (tmp_path / "runs/all/report.html").exists(), done.stderr
    page = (tmp_path / "page.md").read_text("utf-8")
    assert "| `litert` | in everyday calls | 2 | **1** | 0 | 0 | 1 | 0 | 0 |" in page
    assert "could not be run where this page was written: `tensorflow`," in page

    (tmp_path / "runs/litert").rename(tmp_path / "runs/opencv")
    done = scoreboard("write", "--folder", tmp_path / "runs", "--page", tmp_path / "page.md")
    assert done.returncode == 1 and "the findings of opencv are not confirmed" in done.stderr
