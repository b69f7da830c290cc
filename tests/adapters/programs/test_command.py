"""The `command` adapter on real processes."""

import sys

import pytest

from slicecheck.adapters import reference
from slicecheck.adapters.host import answer
from slicecheck.adapters.loading import load_adapter
from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.corpus.selection import load_one
from slicecheck.results.result import result_of
from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from support import ROOT, make_corpus, results

PRELUDE = """
import os, sys, time
from pathlib import Path
folder = Path(sys.argv[1])
def put(data=right, name="output0"): (folder / name).write_bytes(data)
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
        ("put(); put(b'2x-5', 'output0.shape')", "error", "output0.shape is not a shape"),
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


MESSAGES = {
    "refused_message": "^check failed",
    "unsupported_message": "no kernel",
    "wrong_size_message": "size differs",
    "not_loaded_message": "bad file",
    "left_to_cpu_message": "on CPU",
}


@pytest.mark.parametrize(
    ("said", "end", "valid", "invalid"),
    [
        ("check failed", "sys.exit(1)", "refused", "pass"),
        ("something else", "sys.exit(3)", "refused", "pass"),
        ("something else", "sys.exit(1)", "crash", "crash"),
        ("no kernel for int8", "sys.exit(3)", "skipped", "skipped"),
        ("size differs", "sys.exit(3)", "wrong", "accepted"),
        ("bad file", "sys.exit(3)", "error", "error"),
        ("std::bad_alloc", "sys.exit(3)", "crash", "crash"),
        ("check failed: Out of memory", "sys.exit(3)", "crash", "crash"),
        ("check failed", "os.abort()", "crash", "crash"),
        ("check failed", "sys.exit(134)", "crash", "crash"),
        ("no kernel for NEON", "put()", "pass", "accepted"),
        ("SLICE runs on CPU", "put()", "skipped", "skipped"),
        ("SLICE runs on CPU", "sys.exit(3)", "skipped", "skipped"),
        ("SLICE runs on CPU", "sys.exit(1)", "crash", "crash"),
    ],
)
def test_a_message_tells_what_a_status_cannot(entries, program, said, end, valid, invalid):
    command = program(f"print('hello', {said!r}, 'chatter\\n' * 20_000, sep='\\n', flush=True); {end}")
    found = [judged(entries[case], command=command, refused=3, **MESSAGES) for case in ("box[int8]", "past-end")]
    assert [result.outcome for result in found] == [valid, invalid]
    if valid not in ("pass", "crash") and said != "something else":
        assert said in found[0].message


@pytest.mark.parametrize(
    ("code", "valid", "invalid"),
    [
        ("put(name='compiled')", "compiled", "accepted"),
        ("put(name='compiled.npu')", "compiled", "accepted"),
        ("pass", "wrong", "accepted"),
        ("sys.exit(3)", "refused", "pass"),
        ("sys.exit(4)", "skipped", "skipped"),
        ("print('SLICE is on CPU')", "skipped", "skipped"),
        ("raise KeyError", "crash", "crash"),
        ("os.abort()", "crash", "crash"),
    ],
)
def test_a_compiler_alone_compiles_and_never_passes_a_valid_case(entries, program, code, valid, invalid):
    options = {"compile": program(code, "{dir}", "{compiled}"), "refused": 3, "unsupported": 4, **MESSAGES}
    assert [judged(entries[case], **options).outcome for case in ("box[int8]", "past-end")] == [valid, invalid]


def test_a_compiler_needs_only_the_model(entries):
    assert judged(entries["halves[int16]"], compile="test -s {model}").outcome == "compiled"


# x[b:e:s, ::t] on [4, 7], with both invocations in one process. `fault` may change `indices`.
TWICE = """
import numpy as np
def invoke(paths, cache=[]):
    x, *indices = (np.fromfile(path, np.int32) for path in paths)
    cache.append(indices)
    exec(fault, scope := dict(locals(), sys=sys, own=np.fromfile(folder / "input1", np.int32)))
    begin, end, strides = scope["indices"]
    return x.reshape(4, 7)[begin[0] : end[0] : strides[0], :: strides[1]]
invoke(sys.argv[2:])
put(invoke([folder / f"input{n}" for n in range(4)]).tobytes())
"""


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [("pass", "pass"), ("indices = cache[0]", "wrong"), ("if (indices[0] != own).any(): sys.exit(3)", "pass")],
    ids=["right", "caches", "refuses-decoy"],
)
def test_decoys_expose_a_cache_and_are_not_judged_themselves(tmp_path, program, fault, outcome):
    case = "{name: c, shape: [4, 7], index: '1:3, ::2', index_mode: runtime}"
    (entry,) = settings.selection(str(make_corpus(tmp_path, f"op: strided_slice\ncases: [{case}]"))).load().entries
    command = program(f"fault = {fault!r}{TWICE}", "{dir}", "{decoys}")
    command.remove("-S")
    assert judged(entry, command=command, refused=3).outcome == outcome


def test_without_a_decoy_its_files_hold_the_inputs(entries, program):
    same = "assert Path(sys.argv[2]).read_bytes() == (folder / 'input0').read_bytes(); put()"
    assert judged(entries["box[int8]"], command=program(same, "{dir}", "{decoys}")).outcome == "pass"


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


@pytest.mark.slow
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
        ({"refused_message": "(oops"}, "`refused_message` is `\\(oops`, which is no regular expression"),
        ({"unsupported_message": "a|"}, "needs no text to match"),
        ({"command": None}, "--option command="),
        ({"command": None, "compile": "true {compiled}"}, "never told its model"),
        ({"command": "true {dir} {inputs}:{decoys}"}, "give each a word"),
        ({"command": "true {dir} {decoys}", "input_file": "decoy{n}"}, "a file name of its own"),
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
    assert "sdk 9" in done.stdout, done.stderr
    # Status 3 is a refusal, and not a crash. It shows nothing, since the controls are refused too.
    found = [(result["outcome"], result["control"]["outcome"]) for result in results(tmp_path / "out").values()]
    assert found == [("inconclusive", "refused")] * 2


@pytest.mark.parametrize("name", ["second-operand[int8]", "shared-axis[float32]", "resized[int8]"])
def test_a_runner_gets_the_whole_model_of_a_context(name):
    runner = ROOT / "conformance/slicecheck/tools/scaffolds/command/runner.py"
    words = ["{python}", str(runner), "{model}", "--inputs", "{inputs}", "--outputs", "{outputs}"]
    result = judged(load_one(f"contexts/known-bugs/{name}", ("builtin",)), command=words)
    assert (result.outcome, result.shapes_checked) == ("pass", True), result.message
