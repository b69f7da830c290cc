"""The `command` adapter on real processes, and its `luci` preset on a stand-in that runs onert."""

import sys

import pytest

from slicecheck.adapters import reference
from slicecheck.adapters.host import answer
from slicecheck.adapters.loading import load_adapter
from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.results.result import result_of
from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from support import make_corpus, require_module, results

PRELUDE = """
import os, sys, time
from pathlib import Path
folder = Path(sys.argv[1])
def put(data=right, name="output0"): (folder / name).write_bytes(data)
"""

# circle-interpreter's command line and exit statuses.
STAND_IN = """
import sys
if sys.argv[1:] == ["--version"]:
    sys.exit(print("circle-interpreter version 0.0-stand-in"))
import numpy as np
from onert import infer
model, inputs, outputs = sys.argv[1:]
assert model.endswith(".circle") and open(model, "rb").read()[4:8] == b"CIR0"
try:
    session = infer.session(model, "cpu")
    tensors = session.get_inputs_tensorinfo()
    given = [np.fromfile(f"{inputs}{n}", t.dtype).reshape(t.dims[: t.rank]) for n, t in enumerate(tensors)]
    for n, array in enumerate(session.infer(given)):
        array.tofile(f"{outputs}{n}")
except Exception as error:
    print("ERROR:", error, file=sys.stderr)
    sys.exit(255)
"""


@pytest.fixture(scope="module")
def entries(small):
    return {entry.case.id.removeprefix("small/"): entry for entry in settings.selection(str(small)).load().entries}


@pytest.fixture
def program(tmp_path, entries):
    """The words that run a script, which knows the right bytes of `box[int8]`."""
    right = reference.run(entries["box[int8]"].case.call())[0].tobytes()

    def program(code, *words, name="runner.py"):
        (tmp_path / name).write_text(f"right = {right!r}{PRELUDE}{code}")
        return ["{python}", "-S", str(tmp_path / name), *(words or ["{dir}"])]

    return program


def judged(entry, **options):
    return result_of(entry, answer(load_adapter("command", options).run, entry.case))


@pytest.mark.parametrize(
    ("code", "outcome", "message"),
    [
        ("put()", "pass", ""),
        ("put(); put(b'[2, 5]\\n', 'output0.shape')", "pass", ""),
        ("put(); put(b'5,2', 'output0.shape')", "wrong", "[5, 2], not [2, 5]"),
        ("put(); put(b'2,4', 'output0.shape')", "wrong", "has 10 bytes, but int8 of shape [2, 4] takes 8"),
        ("put(); put(b'2x-5', 'output0.shape')", "error", "output0.shape must hold only the lengths"),
        ("put(right[::-1])", "wrong", "values"),
        ("put(right[:-1])", "wrong", "9"),
        ("put(); put(name='output1')", "wrong", "2 outputs, not 1"),
        ("put(name='out.0')", "wrong", "wrote no output0; its folder holds input0, model.tflite, out.0"),
        ("os.mkfifo(folder / 'output0')", "wrong", "wrote no output0"),
        ("put(); os.truncate(folder / 'output0', 1 << 30)", "wrong", "far more than the case can need"),
        ("put(); print('first\\nno room'); sys.exit(3)", "refused", "status 3: no room"),
        ("sys.exit(255)", "refused", "status 255"),
        ("sys.exit(4)", "skipped", "status 4"),
        ("sys.exit(5)", "not_run", "status 5"),
        ("put(); raise KeyError('oops')", "crash", "KeyError: 'oops' (if that is a refusal, add `--option refused=1`)"),
        ("put(); os.kill(os.getpid(), 9)", "crash", "killed by SIGKILL"),
    ],
)
def test_what_a_runner_does_is_named(entries, program, code, outcome, message):
    result = judged(entries["box[int8]"], command=program(code), refused="3,255", unsupported=4, lost=[5])
    assert result.outcome == outcome and message in result.message, result.message
    if outcome == "pass":
        assert result.shapes_checked == (".shape" in code)


def test_only_a_listed_status_passes_an_invalid_case(entries, program):
    codes = ("sys.exit(3)", "sys.exit(1)", "pass")
    found = [judged(entries["past-end"], command=program(code), refused=3).outcome for code in codes]
    assert found == ["pass", "crash", "accepted"]


def test_a_runner_without_shapes_may_side_with_the_interpreter(entries, program):
    whole = "put((folder / 'input0').read_bytes()[:END])"  # the interpreter loses the entry after the ellipsis
    found = [judged(entries["lost-entry"], command=program(whole.replace("END", end))) for end in ("16", "12", "15")]
    assert [(r.outcome, r.side or r.reason) for r in found] == [("disputed", "interpreter"), *[("wrong", "shape")] * 2]
    assert "has 15 bytes, but float32 of shape [2] takes 8" in found[2].message


def test_an_earlier_output_never_counts(entries, program, tmp_path):
    once = f"mark = Path({str(tmp_path / 'mark')!r})\nif not mark.exists(): put(); mark.write_text(str(folder))"
    adapter, entry = load_adapter("command", {"command": program(once)}), entries["box[int8]"]
    found = [result_of(entry, answer(adapter.run, entry.case)) for _ in range(2)]
    assert [(result.outcome, result.reason) for result in found] == [("pass", ""), ("wrong", "unwritten")]
    assert not (tmp_path / (tmp_path / "mark").read_text()).exists()


def test_a_compile_step_comes_first_and_may_refuse(entries, program):
    run = program("put((folder / 'compiled').read_bytes(), 'out.0')")
    compiles = "assert folder.read_bytes()[4:8] == b'TFL3'; Path(sys.argv[2]).write_bytes(right)"
    for code, outcome, message in ((compiles, "pass", ""), ("sys.exit(3)", "refused", "in the compile step")):
        step = program(code, "{model}", "{compiled}", name="compiler.py")
        result = judged(entries["box[int8]"], compile=step, command=run, refused=3, output_file="out.{n}")
        assert result.outcome == outcome and message in result.message


def test_a_command_for_one_file_skips_models_with_more(entries, program):
    command = program("sys.exit(3)", "{model}", "{input}", "{output}")
    for case in ("columns[runtime]", "halves[int16]", "uneven"):
        assert judged(entries[case], command=command, refused=3).outcome == "skipped"


def test_a_hang_keeps_its_log(entries, program):
    command = program("print('compiling', flush=True); time.sleep(600)")
    with Runner(Setup("command", {"command": command}, timeout=2)) as runner:
        result = runner.result(entries["box[int8]"])
    assert (result.outcome, result.log) == ("timeout", "compiling\n")


def test_text_stays_text():
    line = """echo '$(id); a b' #x * '{"a":{"b":1}}' {{model}} -i={inputs} {python}"""
    words = CommandLine("command", line, ["inputs"]).fill({"inputs": ["a {python}", r"b\1"]})
    assert words[1:] == [
        "$(id); a b",
        "#x",
        "*",
        '{"a":{"b":1}}',
        "{model}",
        "-i=a {python}",
        r"-i=b\1",
        sys.executable,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": "true {modle}"}, "did you mean `{model}`"),
        ({"command": "true {model} {inputs}"}, "never told its outputs"),
        ({"command": "true {model} {inputs}:{outputs}"}, "give each a word"),
        ({"command": "true '{dir}"}, "no closing quotation"),
        ({"command": ""}, "write a command line"),
        ({"command": ["true", 3]}, "write a command line"),
        ({"compile": "no-such-compiler"}, "option `compile`: there is no executable program"),
        ({"refused": "0"}, "above 0"),
        ({"refused": "2", "unsupported": [2]}, "already has another meaning"),
        ({"format": "onnx"}, "write tflite or circle"),
        ({"output_file": "../out{n}"}, "a file name of its own"),
        ({"output_file": "input{n}"}, "a file name of its own"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        load_adapter("command", {"command": "true {dir}", **options})


def test_options_come_from_pyproject(cli, write, small, program, tmp_path):
    table = f"command = {program('sys.exit(3)')!r}\nrefused = [3]\nversion = 'sdk 9'"
    write("pyproject.toml", f"[tool.slicecheck.options.command]\n{table}")
    done = cli("run", "command", "--cases", small, "--class", "invalid", "--out", "out")
    assert done.returncode == 0 and "sdk 9" in done.stdout, done.stderr
    assert [result["outcome"] for result in results(tmp_path / "out").values()] == ["pass", "pass"]


def test_luci_runs_circle_models(entries, write, tmp_path):
    require_module("onert", 'onert: pip install ".[onert]"')
    stand_in = write("circle-interpreter", f"#!{sys.executable}{STAND_IN}")
    stand_in.chmod(0o755)
    adapter = load_adapter("luci", {"program": str(stand_in)})
    assert adapter.version == "0.0-stand-in"
    text = "cases: [{name: box, op: slice, shape: [4, 7], begin: [1, 2], size: [2, -1], index_mode: runtime}]"
    (at_run_time,) = settings.selection(str(make_corpus(tmp_path, text))).load().entries
    cases = (entries["box[float32]"], entries["halves[float32]"], at_run_time, entries["past-end"])
    found = [result_of(entry, answer(adapter.run, entry.case)) for entry in cases]
    assert [result.outcome for result in found] == ["pass"] * 4, [result.message for result in found]
    assert not found[0].shapes_checked and "status 255: ERROR:" in found[3].message


def test_luci_says_where_to_get_its_program():
    with pytest.raises(InputError, match="one-compiler"):
        load_adapter("luci", {"program": "no-such-interpreter"})
