"""Writes reports/README.md: runs each bundled runtime, and confirms each finding in this folder outside the harness."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from slicecheck.corpus.selection import Selection
from slicecheck.corpus.values import as_text
from slicecheck.diagnosis.causes import evidence
from slicecheck.reporting.markdown import table
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.running.runner import Runner, Setup
from slicecheck.session.whole_run import run_selection
from slicecheck.support.files import write_files
from slicecheck.tools.shrink.confirm import reproduce
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops import OPS

HERE = Path(__file__).resolve().parent
# The GPU adapters compile a shader for each case, and take only float tensors of a few ranks.
RUNTIMES = dict.fromkeys(("litert", "tensorflow", "xnnpack", "tflm", "onert")) | {"litert-gpu": "gpu", "gles": "gpu"}
UNSPOKEN = ("index_mode", "index_dtype", "offset", "quantization")  # by NumPy's notation
SWIFTSHADER = Path("/usr/lib/chromium/vk_swiftshader_icd.json")

INTRODUCTION = """\
# What the bundled runtimes do

`make findings` writes this page from a run of each runtime on Linux x86-64. CI holds the runtimes to the files in
[baselines/](baselines), and confirms each bug below again. The interpreter's own departures from TensorFlow are in
[the operators' rules](../docs/semantics.md)."""
MATRIX = """\
## Support

Valid cases that pass, of those that the runtime was given. A dash means that it skipped them all: a delegate left
them to the CPU, or a Python binding cannot pass the dtype. **Bold** means that some gave a wrong answer or crashed;
the other failures are refusals, or shaders that take a software driver over 10 s to compile."""
BUGS = """\
## Bugs

Each is a case in [findings/](findings). It is listed only if it fails in the harness and also in a script that uses
the runtime alone. `slicecheck shrink RUNTIME ID --cases reports/findings` writes that script and a model, ready for a
bug report."""


def confirmed(adapter: str) -> Iterator[tuple[str, ...]]:
    """A row for each finding. Raises SystemExit for one that does not show."""
    if adapter == "litert-gpu" and SWIFTSHADER.exists():  # the adapter finds it by itself, but a script cannot
        os.environ.setdefault("VK_ICD_FILENAMES", str(SWIFTSHADER))
    setup = Setup(adapter, jobs=1)
    with Runner(setup) as runner:
        for entry in Selection((str(HERE / f"{adapter}.yaml"),)).load().entries:
            case, result = entry.case, runner.result(entry)
            if not (result.failed and reproduce(entry, result, setup, runner).confirmed):
                raise SystemExit(f"{case.id} is not confirmed: in the harness it is {result.outcome}")
            told = f"`{result.notation}` on {case.dtype} {list(case.shape)}"
            told += f" holding {', '.join(as_text(case.call().input))}" if case.values else ""
            told += "".join(f", `{key}: {str(v).lower()}`" for key, v in result.params.items() if key in UNSPOKEN)
            said = "" if result.outcome == Outcome.REFUSED else f": {evidence(result).partition(' (')[0]}"
            yield f"`{case.id}`", case.why, told, result.outcome + said


def version(run: Run) -> str:
    return re.sub(r" \(/.*", "", run.adapter.version)  # without the path of the module


def cell(results: list[Result]) -> str:
    given = [result for result in results if result.outcome != Outcome.SKIPPED]
    text = f"{sum(result.outcome == 'pass' for result in given)}/{len(given)}"
    broken = any(result.outcome in (Outcome.WRONG, Outcome.CRASH) for result in given)
    return "" if not results else "-" if not given else f"**{text}**" if broken else text


def page(runs: dict[str, Run]) -> Iterator[str]:
    yield INTRODUCTION
    rows = []
    for name, run in runs.items():
        shares = (cell([r for r in run.results if r.klass == klass]) for klass in (CaseClass.VALID, CaseClass.INVALID))
        rows.append([f"`{name}`", version(run), f"profile `{RUNTIMES[name] or 'full'}`", *shares])
    yield table(["runtime", "version", "cases", "valid, passed", "invalid, refused"], rows)
    yield MATRIX
    for op in OPS:
        valid = [[r for r in run.results if r.klass == CaseClass.VALID and r.op == op] for run in runs.values()]
        rows = [[dtype, *(cell([r for r in own if r.dtype == dtype]) for own in valid)] for dtype in DTYPES]
        yield table([op.upper(), *runs], [row for row in rows if any(row[1:])])
    yield BUGS
    for name, run in runs.items():
        if (HERE / f"{name}.yaml").exists():
            yield f"### {name}: {version(run)}"
            yield table(["id", "bug", "input", "result"], list(confirmed(name)))


if __name__ == "__main__":
    if len(sys.argv) > 1:  # only confirm the findings of this runtime
        print(f"{len(list(confirmed(sys.argv[1])))} confirmed")
    else:
        runs = {
            name: run_selection(Selection(profile=profile), Setup(name, timeout=10))
            for name, profile in RUNTIMES.items()
        }
        write_files({HERE.parent / "README.md": "\n\n".join(page(runs)) + "\n"})
