"""Measures the speed targets of docs/performance.md as ratios, whole process, in one run. Needs TensorFlow.

python benchmarks/ratios.py [regenerate] [litert] [pytest] [one] [scale]
"""

from __future__ import annotations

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
from slicecheck.corpus.locate import BUILTIN
from slicecheck.corpus.selection import Selection
from sliceoracle.call import Call
from sliceoracle.witness import tensorflow_exception

HERE = Path(__file__).resolve().parent
SLICECHECK = [sys.executable, "-m", "slicecheck"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
CONVERTED = 150  # cases that go through the converter


class Row(NamedTuple):
    work: str
    ours: float
    theirs: float
    ratio: float
    target: str
    holds: bool


def measure(*commands: list[str], times: int = 3) -> list[float]:
    """Each command's median wall time. They take turns, so that a busy spell hits all alike."""
    rounds = [[_once(command)[0] for command in commands] for _ in range(times)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def _once(command: list[str]) -> tuple[float, int]:
    """Seconds, and the most bytes that any one of its processes held."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"exit status {process.returncode} from {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def valid_cases() -> list[Case]:
    return [entry.case for entry in Selection(filter=Filter(klass=("valid",))).load().entries]


def at_most(work: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(work, ours, theirs, ours / theirs, f"at most {limit:g}", ours / theirs <= limit)


def regenerate() -> Row:
    cases = valid_cases()
    common = [case for case in cases if case.dtype == "float32" and 0 < case.size < 10_000]
    calls = [call for call in map(Case.call, common[:: len(common) // CONVERTED]) if not tensorflow_exception(call)]
    Path("calls.pickle").write_bytes(pickle.dumps(calls))
    said = subprocess.run([sys.executable, HERE / "converter.py"], stdout=subprocess.PIPE, text=True, check=True).stdout
    theirs = float(said.split()[-1]) * len(cases)
    print(f"converted {said.split()[-2]} of {len(calls)} cases", file=sys.stderr)
    (ours,) = measure([*SLICECHECK, "regenerate", "--out", "goldens"])
    return Row("regenerate, against the converter", ours, theirs, theirs / ours, "50 times faster", theirs / ours >= 50)


def litert() -> Row:
    def ready(call: Call) -> tuple[bytes, list[tuple[str, object]]]:
        arrays = [
            (
                a.dtype.name,
                a.view("i1") if "float8" in a.dtype.name else a.astype("i1") if a.dtype.name == "int4" else a,
            )
            for a in call.model_inputs()
        ]
        return call.tflite(), list(arrays)

    Path("models.pickle").write_bytes(pickle.dumps([ready(case.call()) for case in valid_cases()]))
    ours, theirs = measure(
        [*SLICECHECK, "run", "litert", "--class", "valid"], [sys.executable, str(HERE / "bare_loop.py")]
    )
    return at_most("run litert, against a bare loop", ours, theirs, 12)


def pytest() -> Row:
    ids = [case.id for case in valid_cases()]
    Path("test_empty.py").write_text(f"import pytest\n@pytest.mark.parametrize('id', {ids!r})\ndef test(id): pass\n")
    ours, theirs = measure(
        [*PYTEST, "--slicecheck", "reference", "--slicecheck-class", "valid"], [*PYTEST, "test_empty.py"]
    )
    return at_most("pytest, against empty tests", ours, theirs, 2.5)


def one() -> Row:
    id = next(
        case.id for case in valid_cases() if case.id.startswith("strided_slice/reverse/") and case.dtype == "float32"
    )
    commands = [*SLICECHECK, "run", "reference", "--match", id], [sys.executable, "-c", "import numpy, yaml"]
    ours, theirs = measure(*commands, times=15)
    return at_most("one case, against importing NumPy and PyYAML", ours, theirs, 5)


def scale() -> Row:
    for copy in range(10):
        shutil.copytree(BUILTIN, f"ten/{copy}")
    run = [*SLICECHECK, "run", "litert", "--class", "valid"]
    (theirs,) = measure(run)
    ours, memory = _once([*run, "--cases", "ten"])
    row = at_most(f"ten times the corpus, in {memory >> 20} MB", ours, theirs, 11)
    return row._replace(target=f"{row.target}, under 1 GB", holds=row.holds and memory < 10**9)


def main() -> int:
    benchmarks: dict[str, Callable[[], Row]] = {f.__name__: f for f in (scale, regenerate, litert, pytest, one)}
    missed = 0
    print("| work | seconds | against | ratio | target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or benchmarks:
            work, ours, theirs, ratio, target, holds = benchmarks[name]()
            print(
                f"| {work} | {ours:.2f} | {theirs:.2f} | {ratio:.1f} | {target}{'' if holds else ': MISSED'} |",
                flush=True,
            )
            missed += not holds
    return min(missed, 1)


if __name__ == "__main__":
    sys.exit(main())
