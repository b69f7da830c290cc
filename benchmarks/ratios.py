"""Measures the speed targets of docs/performance.md as ratios, whole process, in one run.

python benchmarks/ratios.py [litert] [regenerate] [converter] [pytest] [onnxruntime] [one] [early] [scale]
"""

from __future__ import annotations

import functools
import os
import pickle
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.goldens import golden_path
from slicecheck.corpus.locate import BUILTIN
from slicecheck.corpus.selection import Selection
from sliceoracle.call import Call
from sliceoracle.dtypes import Array
from sliceoracle.witness import tensorflow_exception

HERE = Path(__file__).resolve().parent
SLICECHECK = [sys.executable, "-m", "slicecheck"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
RUN_LITERT = [*SLICECHECK, "run", "litert", "--class", "valid", "--edition", "1"]
CONVERTED = 150  # cases that go through the converter


class Row(NamedTuple):
    work: str
    ours: float
    theirs: float
    target: str
    holds: bool


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: float  # the most bytes that any one of its processes held


def measure(*commands: list[str], times: int = 5, statuses: tuple[int, ...] = (0,)) -> list[Cost]:
    """Each command's median. They take turns, so that a busy spell hits all alike. A first turn fills the caches."""
    rounds = [[_once(command, statuses) for command in commands] for _ in range(times + 1)][1:]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _once(command: list[str], statuses: tuple[int, ...]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise SystemExit(f"exit status {process.returncode} from {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def at_most(work: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(work, ours, theirs, f"at most {limit:g}", ours / theirs <= limit)


@functools.cache
def valid_cases() -> list[Case]:
    return [entry.case for entry in Selection(filter=Filter(klass=("valid",)), edition=1).load().entries]


@functools.cache
def first_edition() -> str:
    """A folder with the files of edition 1."""
    for path in {entry.case.path for entry in Selection(edition=1).load().entries if entry.case.path}:
        (target := Path("edition-1", path.relative_to(BUILTIN))).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
        shutil.copy(golden_path(path), golden_path(target))
    return "edition-1"


@functools.cache
def bare_loop() -> list[str]:
    def passable(array: Array) -> Array:
        if array.dtype.name == "int4":
            return array.astype("i1")
        return array.view("i1") if "float8" in array.dtype.name else array

    def ready(call: Call) -> tuple[bytes, list[tuple[str, Array]]]:
        return call.tflite(), [(array.dtype.name, passable(array)) for array in call.model_inputs()]

    Path("models.pickle").write_bytes(pickle.dumps([ready(case.call()) for case in valid_cases()]))
    return [sys.executable, str(HERE / "bare_loop.py")]


def litert() -> Row:
    ours, theirs = measure(RUN_LITERT, bare_loop())
    return at_most("run litert, against the bare loop", ours.seconds, theirs.seconds, 2.0)


def regenerate() -> Row:
    ours, theirs = measure([*SLICECHECK, "regenerate", first_edition()], bare_loop())
    return at_most("regenerate, against the bare loop", ours.seconds, theirs.seconds, 2.8)


def converter() -> Row:
    common = [case for case in valid_cases() if case.dtype == "float32" and 0 < case.size < 10_000]
    calls = [call for call in map(Case.call, common[:: len(common) // CONVERTED]) if not tensorflow_exception(call)]
    Path("calls.pickle").write_bytes(pickle.dumps(calls))
    said = subprocess.run([sys.executable, HERE / "converter.py"], capture_output=True, text=True, check=True).stdout
    (ours,) = measure([*SLICECHECK, "regenerate", first_edition()], times=1)
    return at_most(
        "regenerate, against the converter", ours.seconds, float(said.split()[-1]) * len(valid_cases()), 0.02
    )


def pytest() -> Row:
    ids = [case.id for case in valid_cases()]
    Path("test_empty.py").write_text(f"import pytest\n@pytest.mark.parametrize('id', {ids!r})\ndef test(id): pass\n")
    suite = [*PYTEST, "--slicecheck", "reference", "--slicecheck-class", "valid", "--slicecheck-edition", "1"]
    ours, theirs = measure(suite, [*PYTEST, "test_empty.py"], times=3)
    return at_most("pytest, against empty tests", ours.seconds, theirs.seconds, 1.7)


def onnxruntime() -> Row:
    calls = [entry.case.call() for entry in Selection(profile="smoke").load().entries]
    Path("smoke.pickle").write_bytes(pickle.dumps(calls))
    commands = [*SLICECHECK, "run", "onnxruntime", "--profile", "smoke"], [sys.executable, str(HERE / "onnx_loop.py")]
    ours, theirs = measure(*commands, times=1, statuses=(0, 1))
    return at_most("onnxruntime on smoke, against a plain loop, in CPU time", ours.cpu_seconds, theirs.cpu_seconds, 3)


def one() -> Row:
    id = next(c.id for c in valid_cases() if c.id.startswith("strided_slice/reverse/") and c.dtype == "float32")
    commands = [*SLICECHECK, "run", "reference", "--match", id], [sys.executable, "-c", "import numpy, yaml"]
    ours, theirs = measure(*commands, times=15)
    return at_most("one case, against importing NumPy and PyYAML", ours.seconds, theirs.seconds, 5)


def early() -> Row:
    faulty = [*SLICECHECK, "run", "slicecheck.strength.catalogue:Faulty", "--option", "fault=reverse-keeps-order"]
    ours, theirs = measure([*faulty, "--fail-fast"], bare_loop(), statuses=(0, 1))
    return at_most("--fail-fast on a common fault, against the bare loop", ours.seconds, theirs.seconds, 0.6)


def scale() -> Row:
    for copy in range(10):
        shutil.copytree(first_edition(), f"ten/{copy}")
    ours, theirs = measure([*RUN_LITERT, "--cases", "ten"], [*RUN_LITERT, "--cases", first_edition()], times=1)
    row = at_most(f"ten times the corpus, in {ours.memory / 1e6:.0f} MB", ours.seconds, theirs.seconds, 11)
    return row._replace(target=f"{row.target}, under 700 MB", holds=row.holds and ours.memory < 700e6)


def main() -> int:
    # A child starts with the memory of this process, so `scale` goes first.
    every = scale, litert, regenerate, converter, pytest, onnxruntime, one, early
    benchmarks: dict[str, Callable[[], Row]] = {benchmark.__name__: benchmark for benchmark in every}
    missed = 0
    print("| work | seconds | against | ratio | target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["SLICECHECK_CACHE"] = str(Path(folder, "cache"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name in sys.argv[1:] or benchmarks:
            work, ours, theirs, target, holds = benchmarks[name]()
            verdict = target if holds else f"{target}: MISSED"
            print(f"| {work} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.3g} | {verdict} |", flush=True)
            missed += not holds
    return min(missed, 1)


if __name__ == "__main__":
    sys.exit(main())
