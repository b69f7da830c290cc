"""Cases in a context reach the exports that hold models, with their controls."""

import re

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.schema_py_generated import Model

from boards_support import ROOT, C, build, exported, judged, replay, unusual
from slicecheck.tools.boards.manifest import read_manifest
from sliceoracle.graph import Builtin
from support import make_corpus

CASES = """
cases:
  - {name: plain, op: slice, shape: [4, 7], begin: [1, 2], size: [2, -1]}
  - {name: added, op: slice, shape: [9, 7], begin: [1, 2], size: [6, 5], context: before-add, index_mode: runtime}
  - {name: joined, op: split, shape: [3, 14], axis: 1, num_splits: 7, context: before-concat, dtype: int8}
"""


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("cases"), CASES)


def interpret(model, inputs, fault):
    """The bytes of each output, or None for a refusal."""
    parsed = Model.GetRootAs(model)
    codes = {parsed.OperatorCodes(i).BuiltinCode() for i in range(parsed.OperatorCodesLength())}
    if fault == "no ADD" and Builtin.ADD in codes:
        return None
    model = Interpreter(model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    model.allocate_tensors()
    for data, tensor in zip(inputs, model.get_input_details(), strict=True):
        model.set_tensor(tensor["index"], np.frombuffer(data, tensor["dtype"]).reshape(tensor["shape"]))
    model.invoke()
    wrong = codes == {"fused": {Builtin.SLICE, Builtin.ADD}, "alone": {Builtin.SPLIT}}.get(fault)
    return [model.get_tensor(y["index"]).tobytes()[:: -1 if wrong else 1] for y in model.get_output_details()]


@pytest.fixture(scope="module")
def through_files(cases, tmp_path_factory):
    export = exported(cases, tmp_path_factory.mktemp("tflite"), "tflite")

    def run(fault, root):
        for place in (item.place for item in read_manifest(export).items):
            home, out = export / place.folder, root / place.folder
            out.mkdir(parents=True)
            inputs = [(home / name).read_bytes() for name in place.files["input"]]
            outputs = interpret((home / "model.tflite").read_bytes(), inputs, fault)
            for i, data in enumerate(outputs or ()):
                (out / f"output{i}.bin").write_bytes(data)
            if outputs is None:
                (out / "status.txt").write_text("refused")
        return judged(export, root)

    return run


@pytest.fixture(scope="module")
def through_c(cases, tmp_path_factory):
    export = exported(cases, tmp_path_factory.mktemp("models"), models=True)
    program = build(export, tmp_path_factory.mktemp("build") / "run", C / "replay.c", "-fsanitize=address,undefined")

    def run(fault, root):
        replay(program, root / "log", lambda model, inputs, decoy: interpret(model, inputs, fault))
        return judged(export, root / "log")

    return run


@pytest.mark.parametrize("way", ["through_files", "through_c"])
@pytest.mark.parametrize(
    ("fault", "expected"),
    [("", {}), ("no ADD", {"added": "inconclusive"}), ("fused", {"added": "wrong"}), ("alone", {"joined": "wrong"})],
)
def test_controls_keep_the_blame_where_it_belongs(request, tmp_path, way, fault, expected):
    results = request.getfixturevalue(way)(fault, tmp_path)
    assert list(results) == ["plain", "added", "joined"] and unusual(results) == expected
    if fault == "fused":
        assert results["added"].control.outcome == "pass"


def test_a_model_comes_with_its_decoy(cases, tmp_path):
    export = exported(cases, tmp_path / "export", "tflite", match="*/added")
    files = read_manifest(export).items[-1].place.files
    assert len(files["decoy"]) == len(files["input"]) == 4


@pytest.mark.parametrize("kind", ["npy", "c", "gtest"])
def test_an_export_of_single_calls_counts_them_as_not_tested(cases, tmp_path, kind):
    manifest = read_manifest(exported(cases, tmp_path / "export", kind))
    assert len(manifest.items) == 1 and manifest.head.selection.need_models == 2


def test_the_tflite_micro_glue_knows_every_neighbour_that_it_has():
    glue = (ROOT / "conformance/slicecheck/tools/scaffolds/tflm/run_model.cc").read_text()
    assert {code.name for code in Builtin} - set(re.findall(r"ADD_IF_USED\((\w+),", glue)) == {"TILE"}
