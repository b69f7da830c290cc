"""Follows "Adding an operator" in docs/architecture.md, on a copy of the package that workers import too."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml

from sliceoracle.call import Call
from support import ROOT

CASES = """
op: reverse_v2
shape: [4, 6]
axis: [1]
cases:
  - {name: rows, matrix: {index_mode: [constant, runtime]}}
  - {name: each, spread: {axis: [[0], [1]]}}
  - {name: halves, op: split, num_splits: 2, matrix: {axis: [0, 1]}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operator")
    ops = shutil.copytree(ROOT / "oracle/sliceoracle", folder / "sliceoracle") / "ops"
    shutil.copy(Path(__file__).with_name("reverse_v2.py"), ops)
    with (ops / "__init__.py").open("a") as listing:
        listing.write("from sliceoracle.ops.reverse_v2 import ReverseV2\nOPS[ReverseV2.OP] = ReverseV2\n")
    (folder / "copying.py").write_text("def run(call):\n    return [call.input.copy()]\n")
    (folder / "toy.yaml").write_text(CASES)
    slicecheck(folder, "regenerate toy.yaml --jobs 1")
    return folder


def slicecheck(folder, words, status=0):
    command, env = [sys.executable, "-m", "slicecheck", *words.split()], os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_the_interpreter_passes_it_beside_split(folder):
    slicecheck(folder, "run litert --cases toy.yaml --jobs 1 --out run")
    results = json.loads((folder / "run/results.json").read_text())["results"]
    assert sorted(result["op"] for result in results) == ["reverse_v2"] * 4 + ["split"] * 2
    assert len({result["outcome"] for result in results}) == 1


def test_a_key_is_read_as_its_own_operator_has_it(folder):
    jsonschema.validate(yaml.safe_load(CASES), json.loads(slicecheck(folder, "schema")))
    (folder / "bad.yaml").write_text(f"{CASES}  - {{name: a, op: split, num_splits: 2}}\n  - {{name: b, axis: 0}}\n")
    told = slicecheck(folder, "regenerate bad.yaml", status=2)
    assert "`axis` of split: found a list; write an integer" in told
    assert "`axis` of reverse_v2: write a list" in told


@pytest.mark.slow
def test_a_sweep_finds_a_kernel_that_only_copies(folder):
    sweep = "sweep copying:run --op reverse_v2 --class valid --max-rank 1 --count 10 --jobs 1 --out swept.yaml"
    assert "np.flip" in slicecheck(folder, sweep, status=1)


def test_a_failure_shrinks(folder):
    slicecheck(folder, "shrink copying:run toy/rows[constant] --cases toy.yaml --out small")
    (case,) = yaml.safe_load((folder / "small/case.yaml").read_text())["cases"]
    assert (case["op"], case["shape"], case["axis"]) == ("reverse_v2", [2], [0])


@pytest.mark.parametrize("form", ["npy", "c"])
def test_it_is_exported(folder, form):
    slicecheck(folder, f"export --format {form} --cases toy.yaml --out {form}")
    assert "toy/rows[runtime]" in (folder / form / "manifest.json").read_text()


def test_it_is_extracted_from_a_model(folder):
    operator = runpy.run_path(str(Path(__file__).with_name("reverse_v2.py")))["ReverseV2"]
    (folder / "toy.tflite").write_bytes(Call(np.zeros((4, 6), np.float32), operator((1,))).tflite())
    slicecheck(folder, "extract toy.tflite --out found.yaml")
    (case,) = yaml.safe_load((folder / "found.yaml").read_text())["cases"]
    assert (case["op"], case["shape"], case["axis"]) == ("reverse_v2", [4, 6], [1])


@pytest.mark.slow
def test_a_budget_ranks_it_and_experiments_find_its_cause(folder):
    told = slicecheck(folder, "run copying:run --cases toy.yaml --op reverse_v2 --budget 3 --jobs 1", status=1)
    assert "Minimal: np.flip(x, (0,)) on float32 [2]" in told


@pytest.mark.slow
def test_a_sweep_of_whole_models_puts_it_in_no_context(folder):
    told = slicecheck(folder, "sweep litert --op reverse_v2 --class valid --random-only --count 30 --jobs 1")
    assert "random: 30 cases" in told and "nothing found" in told


@pytest.mark.slow
def test_it_still_serves_as_a_neighbour(folder):
    case = "{name: a, op: slice, shape: [4], begin: [1], size: [2], context: after-reverse}"
    (folder / "beside.yaml").write_text(f"cases: [{case}]")
    slicecheck(folder, "regenerate beside.yaml --jobs 1")
    slicecheck(folder, "run reference --cases beside.yaml --jobs 1 --out beside")
