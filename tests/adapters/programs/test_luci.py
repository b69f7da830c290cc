"""The `luci` preset, on stand-ins with circle-interpreter's command line, exit statuses and messages."""

import shlex
import sys

import pytest

from slicecheck.adapters.host import answer
from slicecheck.adapters.loading import load_adapter
from slicecheck.corpus.selection import load_one
from slicecheck.diagnosis.manners import evidence
from slicecheck.results.result import result_of
from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from slicecheck.tools.boards.folders import write_folders
from support import make_corpus, require_module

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
def saying(write):
    """The options for a program that fails with this message."""

    def saying(message, status=255):
        program = write("circle-interpreter", f"#!/bin/sh\necho {shlex.quote(message)} >&2\nexit {status}\n")
        program.chmod(0o755)
        return {"program": str(program)}

    return saying


@pytest.mark.parametrize(
    ("message", "status", "valid", "invalid"),
    [
        ("ERROR: Invalid begin and size.", 255, "refused", "pass"),
        ("ERROR: Error: Invalid operator: SPLIT", 255, "refused", "pass"),
        ("ERROR: luci-intp StridedSlice Unsupported type.", 255, "skipped", "skipped"),
        ("ERROR: ellipsis_mask is not implemented yet.", 255, "skipped", "skipped"),
        ("ERROR: Error: Not supported: SPLIT_V", 255, "skipped", "skipped"),
        ("ERROR: Invalid data size.", 255, "wrong", "accepted"),
        ("ERROR: std::bad_alloc", 255, "crash", "crash"),
        ("ERROR: std::bad_array_new_length", 255, "crash", "crash"),
        ("ERROR: Internal Exception. no such node [Importer.cpp:1]", 255, "error", "error"),
        ("ERROR: Failed to load 'model.circle'", 1, "error", "error"),
    ],
)
def test_its_messages_are_told_apart(entries, saying, message, status, valid, invalid):
    adapter = load_adapter("luci", saying(message, status))
    found = [result_of(entries[case], answer(adapter.run, entries[case].case)) for case in ("box[int8]", "past-end")]
    assert [result.outcome for result in found] == [valid, invalid]
    assert "error:" not in found[0].message.lower() and message.rpartition(": ")[2] in found[0].message


def test_the_word_error_is_not_doubled(entries, saying):
    with Runner(Setup("luci", saying("ERROR: Invalid begin and size."), jobs=1)) as runner:
        assert evidence(runner.result(entries["box[int8]"])).count("ERROR") <= 1


@pytest.mark.slow
def test_dtypes_that_circle_lacks_are_skipped_and_not_exported(tmp_path, saying):
    matrix = "{dtype: [bfloat16, float8_e4m3fn, float8_e5m2, uint16]}"
    text = f"cases: [{{name: box, op: slice, shape: [4], begin: [1], size: [2], matrix: {matrix}}}]"
    entries = settings.selection(str(make_corpus(tmp_path, text))).load().entries
    adapter = load_adapter("luci", saying("ERROR: no"))
    found = {entry.case.dtype: result_of(entry, answer(adapter.run, entry.case)).outcome for entry in entries}
    assert found == {"bfloat16": "skipped", "float8_e4m3fn": "skipped", "float8_e5m2": "skipped", "uint16": "refused"}
    write_folders(entries, tmp_path / "export", "tflite", circle=True)
    assert ["uint16" in path.parent.name for path in (tmp_path / "export").rglob("*.circle")] == [True]


def test_a_circle_file_leaves_no_length_open(entries):
    """ONE's importer reads an open length as 0, and circle-interpreter then finds every output too large."""
    from ai_edge_litert.schema_py_generated import ModelT

    from sliceoracle.call import lower
    from sliceoracle.circle import write_circle

    model = ModelT.InitFromPackedBuf(bytearray(write_circle(lower(entries["columns[runtime]"].case.call()))), 0)
    (graph,) = model.subgraphs
    assert all(tensor.shapeSignature is None for tensor in graph.tensors)
    assert list(graph.tensors[graph.outputs[0]].shape) == [3, 4]


def test_luci_runs_circle_models(entries, write, tmp_path):
    require_module("onert", 'onert: pip install ".[onert]"')
    stand_in = write("circle-interpreter", f"#!{sys.executable}{STAND_IN}")
    stand_in.chmod(0o755)
    adapter = load_adapter("luci", {"program": str(stand_in)})
    assert adapter.version == "0.0-stand-in"
    text = "cases: [{name: box, op: slice, shape: [4, 7], begin: [1, 2], size: [2, -1], index_mode: runtime}]"
    (at_run_time,) = settings.selection(str(make_corpus(tmp_path, text))).load().entries
    in_context = load_one("contexts/known-bugs/layout-of-both[float32]", ("builtin",))
    cases = (entries["box[float32]"], entries["halves[float32]"], at_run_time, entries["past-end"], in_context)
    found = [result_of(entry, answer(adapter.run, entry.case)) for entry in cases]
    assert [result.outcome for result in found] == ["pass"] * 5, [result.message for result in found]
    assert not found[0].shapes_checked and "status 255: " in found[3].message


def test_luci_says_where_to_get_its_program():
    with pytest.raises(InputError, match="one-compiler"):
        load_adapter("luci", {"program": "no-such-interpreter"})
