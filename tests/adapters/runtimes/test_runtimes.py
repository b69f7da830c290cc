"""Bundled runtimes on a shard of the bundled corpus, held to the baselines under reports/."""

import pytest

from support import ROOT, require_module, require_program

pytestmark = pytest.mark.slow

MODULES = {"tensorflow": "tensorflow", "tflm": "tflite_micro", "onert": "onert"}
SHARD = ["--shard", "1/40"]
# The accelerator compiles a shader for each case.
GPU = ["--profile", "gpu", *(f"--match=*/{family}/*" for family in ("known-bugs", "clamping"))]


def need(adapter):
    if adapter in MODULES:
        require_module(MODULES[adapter], f'pip install ".[{adapter}]"')
    if adapter == "litert-gpu":
        require_program("chromium", "chromium and libvulkan1")


@pytest.mark.parametrize(("adapter", "flags"), [("reference", []), ("litert", SHARD), ("tensorflow", SHARD)])
def test_it_conforms(cli, adapter, flags):
    need(adapter)
    done = cli("run", adapter, "--profile", "full", "--jobs", 1, *flags)
    assert done.returncode == 0 and "Verdict: CONFORMS" in done.stdout, done.stdout


@pytest.mark.parametrize("adapter", ["onert", "tflm", "xnnpack", "litert-gpu"])
def test_it_is_as_baselined(cli, adapter):
    need(adapter)
    flags = {"litert-gpu": GPU, "xnnpack": []}.get(adapter, SHARD)  # XNNPACK fails too rarely for a shard to show it
    done = cli("run", adapter, "--baseline", ROOT / f"reports/baselines/{adapter}.yaml", "--jobs", 1, *flags)
    assert done.returncode == 0 and "Verdict: AS BASELINED" in done.stdout, done.stdout
