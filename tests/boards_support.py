"""What the tests of `export` and `import` share."""

import os
import subprocess

from slicecheck.session import settings
from slicecheck.tools.boards.export import export
from slicecheck.tools.boards.images import Capacity
from slicecheck.tools.boards.import_ import import_run
from slicecheck.tools.boards.manifest import read_manifest
from support import ROOT, SMALL, require_program

C = ROOT / "tests" / "boards_c"
KERNEL = ROOT / "conformance/slicecheck/tools/scaffolds/c/kernel.c"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]

CASES = (
    SMALL
    + """
  - {name: nibbles, op: slice, dtype: int4, shape: [7], begin: [2], size: [3]}
  - {name: poison, op: slice, dtype: uint8, shape: [3], begin: [1], size: [2], values: [1, 2, 165]}
  - {name: large, op: slice, shape: [60, 101], begin: [1, 1], size: [59, 100]}
  - {name: wide, op: slice, dtype: int64, shape: [5], begin: [1], size: [3], index_dtype: int64}
  - {name: odd, shape: [5], index: "1:4", matrix: {dtype: [bfloat16, float8_e5m2, float16, bool, string]}}
  - {name: nul, dtype: string, shape: [2], index: "1:", values: [a, hex(6200)]}
  - {name: nan, shape: [2], index: "::-1", values: [bits(0x7fa00001), -0.0]}
  - {name: many, op: split, dtype: int8, shape: [80], axis: 0, num_splits: 40}
  - {name: long-dispute, shape: [2000], index: "..., 1:3", expect: disputed}
  - {name: "naïve", shape: [6], index: "1:3", index_mode: runtime}
"""
)


# Of faulty.c: those that fail a run without ending it, and those that do not fail it.
FAULTS = (
    "shifted", "last-bit", "last-unwritten", "needs-alignment", "overrun", "underrun", "scribbles", "scribbles-index",
    "flat", "huge", "refuses", "status", "accepts", "third-answer", "no-float", "spoilt-by-refusal",
    "wrong-on-5th-call",
)  # fmt: skip
HARMLESS = ("", "spare-nibble", "silent-shapes", "like-interpreter", "unsupported")


def exported(cases, out, kind="c", *, capacity=None, models=False, circle=False, **selection):
    chosen = settings.selection(cases, **selection)
    export(chosen, kind, out, capacity or Capacity(), models=models, circle=circle, warn=print)
    return out


def judged(folder, *sources, disputed="either"):
    """The results by id, without the file's name."""
    run = import_run(read_manifest(folder), sources, "target", disputed).run
    return {result.id.removeprefix("small/"): result for result in run.results}


def unusual(results):
    return {id: result.outcome for id, result in results.items() if result.outcome not in ("pass", "disputed")}


def build(folder, program, *more, image=1):
    sources = [folder / "slicecheck_runner.c", folder / f"image-{image}.c", C / "main.c"]
    command = [require_program("gcc", "gcc"), "-std=c99", *STRICT, "-I", folder, *sources, *more, "-o", program]
    subprocess.run(command, check=True)
    return program


def with_fault(fault, *command, **options):
    """Runs a program that is linked to faulty.c."""
    return subprocess.run(command, env={**os.environ, "FAULT": fault}, capture_output=True, text=True, **options)


def log_of(program, fault="", first=0):
    return subprocess.run([program, fault, str(first)], stdout=subprocess.PIPE, timeout=60).stdout


def replay(program, log, interpret):
    """Runs a program that is linked to replay.c. `interpret` gives the outputs' bytes, or None for a refusal."""
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with log.open("wb") as file, subprocess.Popen([program], stdout=file, **pipes) as target:
        for line in target.stderr:
            count, *words = line.decode().rstrip("\n").split(" ")
            model, *buffers = map(bytes.fromhex, words)
            outputs = interpret(model, buffers[: int(count)], buffers[int(count) :])
            target.stdin.write(b"\1" if outputs is None else b"".join([b"\0", *outputs]))
            target.stdin.flush()
