"""The reproduction script of each way in, run for real."""

import subprocess

import pytest

from slicecheck.adapters.reference import run as right
from slicecheck.corpus.selection import load_one
from slicecheck.running.runner import Runner, Setup
from slicecheck.tools.shrink.confirm import run_source, try_script
from slicecheck.tools.shrink.repro import repro_files
from sliceoracle.call import lower
from support import ROOT, require_module, require_program


@pytest.mark.parametrize("kind", ["litert", "xnnpack", "tflm", "onert", "gles", "c", "command", "process"])
def test_each_kind_of_script_tells_right_from_wrong(cli, small, tmp_path, monkeypatch, kind):
    if module := {"tflm": "tflite_micro", "onert": "onert", "gles": "moderngl"}.get(kind):
        require_module(module, f'pip install ".[{kind}]"')
    monkeypatch.chdir(tmp_path)
    setup = Setup(kind, jobs=1)
    if kind == "c":
        package = ROOT / "conformance/slicecheck"
        source = [package / "tools/scaffolds/c/kernel.c", f"-I{package}/include"]
        subprocess.run([require_program("gcc", "gcc"), "-shared", "-fPIC", *source, "-o", "k.so"], check=True)
        setup = Setup("./k.so", jobs=1)
    if kind in ("command", "process"):
        cli("new", kind, ".")
        files = "runner.py {model} --inputs {inputs} --outputs {outputs}"
        setup = Setup(kind, {"command": "{python} " + (files if kind == "command" else "serve.py")}, jobs=1)
    case = load_one("small/columns[constant]", (str(small),)).case
    with Runner(setup) as runner:
        run = run_source(case, setup, runner)
    call = case.call()
    expected = right(call)
    for wanted, outcome in ((expected, "pass"), ([expected[0][::-1]], "wrong")):
        files = repro_files(call, run, lower(call), wanted, shapes_checked=kind != "gles")
        seen = try_script(files, setup)
        assert seen.outcome == outcome, seen.printed
