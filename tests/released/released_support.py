"""What the tests of the first release share. Nothing in this folder imports an internal module."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"


def copy_fixtures(folder):
    shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)


def read_run(folder):
    return json.loads((folder / "results.json").read_text(encoding="utf-8"))


def outcomes(folder):
    return {result["id"]: result["outcome"] for result in read_run(folder)["results"]}


def all_right(changes=None):
    """A right kernel's outcomes on the stored cases, but for `changes`, which go by the case's name."""
    goldens = json.loads((FIXTURES / "cases/mine.golden.json").read_text(encoding="utf-8"))["cases"]
    right = {name: "disputed" if golden["class"] == "disputed" else "pass" for name, golden in goldens.items()}
    return {f"mine/{name}": outcome for name, outcome in (right | (changes or {})).items()}


def run_pytest(folder, *args):
    command = [sys.executable, "-m", "pytest", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def assert_status(done, status):
    assert done.returncode == status, done.stdout + done.stderr
