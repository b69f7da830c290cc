"""Causes, explanations and shrinking, on kernels whose fault is known."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import broken
from slicecheck.adapters.host import answer
from slicecheck.adapters.reference import run as right
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection, load_one
from slicecheck.diagnosis.causes import evidence, find_causes
from slicecheck.results.result import result_of
from slicecheck.running.runner import Setup
from slicecheck.strength.catalogue import FAULTS
from slicecheck.tools.shrink.repro import outcome_of, repro_files
from sliceoracle.errors import POISON, Refused
from support import ROOT, make_corpus, require_module, require_program


@pytest.fixture(scope="module")
def entries():
    narrowed = Filter(dtype=("float32", "int8", "int16", "int32"), max_elements=3000, klass=("valid",))
    return Selection(filter=narrowed).load().entries


def causes(entries, kernel):
    return find_causes([result_of(entry, answer(kernel, entry.case)) for entry in entries])


def test_three_faults_give_three_causes_with_silent_ones_first(entries):
    def kernel(call):
        outputs = right(call)
        if call.op == "split" and call.dtype == "int16":
            raise Refused("no")
        if call.op == "split_v":
            return [np.zeros_like(y) for y in outputs]
        return [np.roll(y, 1) for y in outputs] if call.op == "slice" and call.input.ndim == 5 else outputs

    found = causes(entries, kernel)
    assert [cause.title.split(" without")[0].split(":")[0] for cause in found] == [
        "SPLIT_V",
        "SLICE at rank 5",
        "SPLIT on int16",
    ]
    assert [cause.title.split(": ")[1] for cause in found] == ["output never written", "wrong values", "refused"]
    assert found[2].count == f"{len(found[2].members)} of {len(found[2].members)}"


def test_a_catalogued_fault_is_named_even_in_one_dtypes_path(entries):
    (fault,) = (fault for fault in FAULTS if fault.name == "offset-ignored")
    strided = [entry for entry in entries if entry.case.op == "strided_slice"]
    cause = causes(strided, lambda call: fault.run(call) if call.dtype == "int8" else right(call))[0]
    assert cause.title.startswith("STRIDED_SLICE on int8 with offset: ")
    assert cause.fault[0] == "offset-ignored"
    assert all(cause.fault is None for cause in causes(strided[:200], broken.always_wrong))


def shifted(call):
    return right(replace(call, params=replace(call.params, begin=(1, 1), size=(2, 5))))


def last_unwritten(call):
    (y,) = right(call)
    y.view(np.uint8)[-1, -4:] = POISON
    return y


@pytest.mark.parametrize(
    ("dtype", "kernel", "text"),
    [
        ("float32", shifted, "read input [1, 1], should have read [1, 2] (10 of 10"),
        ("int8", shifted, "read input [1, 1], should have read [1, 2]"),
        ("float32", last_unwritten, "never written (1 of 10 elements, starting at [1, 4])"),
        ("float32", lambda call: right(call)[0].T.copy().T.reshape(5, 2), "right values in shape [5, 2], not [2, 5]"),
        ("float32", lambda call: right(call)[0].astype("f2").astype("f4"), "changed on its way from input [1, 2]"),
        ("int32", lambda call: right(call)[0] // 7, "the input has no such value"),
    ],
)
def test_a_wrong_output_is_explained(small, dtype, kernel, text):
    entry = load_one(f"small/box[{dtype}]", (str(small),))
    assert text in evidence(result_of(entry, answer(kernel, entry.case)))


def test_a_misread_is_traced_where_values_repeat(tmp_path):
    text = "op: slice\ncases: [{name: a, dtype: int8, shape: [40, 70], begin: [1, 2], size: [2, 5]}]"
    entry = load_one("small/a", (str(make_corpus(tmp_path, text)),))
    assert "read input [1, 1], should have read [1, 2]" in evidence(result_of(entry, answer(shifted, entry.case)))


def test_shrink_writes_a_minimal_case_a_model_and_a_script(cli, write, tmp_path):
    make_corpus(
        tmp_path, 'cases: [{name: a, op: strided_slice, dtype: int16, shape: [6, 19, 4], index: "1:, 3:17:3, ::-1"}]'
    )
    write(
        "kernel.py",
        """
        import slicecheck

        def run(call):  # rounds the length down
            p = call.params
            if p.ellipsis_mask or p.new_axis_mask or p.shrink_axis_mask:
                raise slicecheck.Unsupported("ranges only")
            y = call.input
            for i, (b, e, s) in enumerate(zip(p.begin, p.end, p.strides)):
                r = range(y.shape[i])[None if p.begin_mask >> i & 1 else b : None if p.end_mask >> i & 1 else e : s]
                y = y.take(list(r)[: (r.stop - r.start) // s], i)
            return [y]
        """,
    )
    done = cli("shrink", "kernel.py:run", "small/a", "--cases", "small.yaml", "--out", "bug")
    assert done.returncode == 0, done.stderr
    assert "Minimal: x[0:1:2] on float32 [1]" in done.stdout and "and shows the failure" in done.stdout
    assert (tmp_path / "bug/case.tflite").read_bytes()[4:8] == b"TFL3"
    assert cli("run", "kernel.py:run", "--cases", "bug/case.yaml").returncode == 1
    hidden = "import runpy, sys; sys.modules['sliceoracle'] = None; runpy.run_path('bug/repro.py')"
    script = subprocess.run([sys.executable, "-c", hidden], cwd=tmp_path, capture_output=True, text=True)
    assert (script.returncode, script.stdout.splitlines()[-1]) == (1, "wrong")
    assert "does not fail on reference" in cli("shrink", "reference", "small/a", "--cases", "small.yaml").stderr


@pytest.mark.parametrize("kind", ["litert", "xnnpack", "tflm", "onert", "gles", "c", "command", "process"])
def test_each_kind_of_script_tells_right_from_wrong(cli, small, tmp_path, monkeypatch, kind):
    if module := {"tflm": "tflite_micro", "onert": "onert", "gles": "moderngl"}.get(kind):
        require_module(module, f'pip install ".[{kind}]"')
    monkeypatch.chdir(tmp_path)
    setup = Setup(kind)
    if kind == "c":
        source = [
            ROOT / "conformance/slicecheck/tools/scaffolds/c/kernel.c",
            f"-I{ROOT}/conformance/slicecheck/include",
        ]
        subprocess.run([require_program("gcc", "gcc"), "-shared", "-fPIC", *source, "-o", "k.so"], check=True)
        setup = Setup("./k.so")
    if kind in ("command", "process"):
        cli("new", kind, ".")
        files = "runner.py {model} --inputs {inputs} --outputs {outputs}"
        setup = Setup(kind, {"command": "{python} " + (files if kind == "command" else "serve.py")})
    case = load_one("small/columns[constant]", (str(small),)).case
    expected = right(case.call())
    for wanted, outcome in ((expected, "right"), ([expected[0][::-1]], "wrong")):
        for name, content in repro_files(case, setup, "a title", wanted, None, kind != "gles").items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        assert outcome_of(tmp_path / "repro.py", 120) == outcome
