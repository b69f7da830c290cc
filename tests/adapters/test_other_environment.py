"""`--python` with an older LiteRT, in an environment that holds only it and NumPy."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support import make_corpus, require, results

OLD = Path(f"{sys.prefix}-litert1", "bin", "python")
CASES = """
op: slice
shape: [4, 7]
begin: [1, 2]
size: [2, -1]
cases:
  - {name: plain}
  - {name: newer-dtype, dtype: float64}
  - {name: needs-ml-dtypes, dtype: bfloat16}
  - {name: past-end, size: [4, 1], expect: invalid}
"""


@pytest.fixture
def old():
    found = OLD.exists() and any(OLD.parents[1].glob("lib/*/site-packages/ai_edge_litert"))
    require(found, "an older LiteRT: make test-environments")
    return OLD


@pytest.mark.slow
def test_two_releases_can_be_compared(old, cli, tmp_path):
    listing = "from importlib import metadata; print(*(d.name for d in metadata.distributions()))"
    held = subprocess.run([old, "-I", "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    assert {name.replace("_", "-") for name in held} - {"pip", "setuptools"} == {"ai-edge-litert", "numpy"}

    cases = make_corpus(tmp_path, CASES) / "small.yaml"
    before = cli("run", "litert", "--python", old, "--cases", cases, "--jobs", 1, "--out", "old")
    after = cli("run", "litert", "--cases", cases, "--jobs", 1, "--out", "new")
    assert (before.returncode, after.returncode) == (1, 0), before.stdout + before.stderr + after.stdout
    assert json.loads((tmp_path / "old/results.json").read_text())["adapter"]["version"] == "1.2.0"
    assert {id: result["outcome"] for id, result in results(tmp_path / "old").items()} == {
        "small/plain": "pass",
        "small/newer-dtype": "refused",
        "small/needs-ml-dtypes": "skipped",
        "small/past-end": "accepted",
    }

    upgrade, downgrade = cli("diff", "old", "new"), cli("diff", "new", "old")
    assert (upgrade.returncode, downgrade.returncode) == (0, 1)
    assert "1.2.0" in upgrade.stdout and "small/newer-dtype" in downgrade.stdout


def test_a_runtime_that_the_environment_lacks_is_one_message(old, cli):
    done = cli("run", "openvino", "--python", old, "--match", "slice/known-bugs/*")
    assert done.returncode == 2 and "No module named 'openvino'" in done.stderr and "Traceback" not in done.stderr
