"""The bundled runtimes on the bundled corpus, held to the baselines and findings under reports/."""

import json
import subprocess
import sys

import pytest

from support import ROOT, require_module, require_program

REPORTS = ROOT / "reports"
MODULES = {"tensorflow": "tensorflow", "tflm": "tflite_micro", "onert": "onert"}
# The accelerator compiles a shader for each case, so CI runs a part of its baseline.
GPU = ["--profile", "gpu", *(f"--match=*/{family}/*" for family in ("known-bugs", "models", "clamping", "axes"))]


def need(adapter):
    if adapter in MODULES:
        require_module(MODULES[adapter], f'pip install ".[{adapter}]"')
    if adapter == "litert-gpu":
        require_program("chromium", "chromium and libvulkan1")


@pytest.mark.parametrize("adapter", ["reference", "litert", "tensorflow"])
def test_it_passes_everything(cli, adapter):
    need(adapter)
    done = cli("run", adapter, "--profile", "full")
    assert done.returncode == 0 and "Verdict: CONFORMS" in done.stdout, done.stdout


@pytest.mark.parametrize("adapter", ["onert", "tflm", "xnnpack", "litert-gpu"])
def test_it_is_as_baselined(cli, tmp_path, adapter):
    need(adapter)
    # These two hang on some illegal calls, which the baseline allows. No legal call comes near this limit.
    flags = {"onert": ["--timeout", 10], "tflm": ["--timeout", 10], "litert-gpu": GPU}.get(adapter, [])
    done = cli("run", adapter, "--baseline", REPORTS / f"baselines/{adapter}.yaml", "--out", "out", *flags)
    assert done.returncode == 0 and "Verdict: AS BASELINED" in done.stdout, done.stdout
    if adapter == "onert":
        causes = [c for c in json.loads((tmp_path / "out/results.json").read_text())["causes"] if c["class"] == "valid"]
        sizes = sorted((cause["failing"] for cause in causes), reverse=True)
        assert sum(sizes[:15]) >= 0.95 * sum(sizes)
        assert causes[0]["title"] == "SPLIT_V: output never written"
        assert (tmp_path / "out/report.html").stat().st_size < 5_000_000


@pytest.mark.parametrize("adapter", sorted(path.stem for path in REPORTS.glob("findings/*.yaml")))
def test_each_listed_bug_shows_outside_the_harness(adapter):
    need(adapter)
    done = subprocess.run([sys.executable, REPORTS / "findings/generate.py", adapter], capture_output=True, text=True)
    listed = (REPORTS / "README.md").read_text(encoding="utf-8").count(f"| `{adapter}/")
    assert done.stdout == f"{listed} confirmed\n", done.stderr
