"""The rules, the reference kernel, NumPy, TensorFlow and the interpreter, held to one another."""

import hashlib
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from hypothesis import given, settings

import calls
from slicecheck.adapters import reference
from slicecheck.corpus.case import Case
from slicecheck.running.oracle import Oracle
from sliceoracle import witness
from sliceoracle.call import Call, decoy, legal_windows
from sliceoracle.dtypes import DTYPES, element_keys, from_bytes, to_bytes
from sliceoracle.errors import Refused
from sliceoracle.graph import Quantization
from sliceoracle.inputs import generate
from sliceoracle.ops import OPS, Slice, Split, SplitV, StridedSlice
from support import require_module


@settings(max_examples=600)
@given(calls.cases(tuple(DTYPES), offset=True))
@pytest.mark.slow
def test_the_reference_kernel_follows_the_rules(case):
    call = case.call()
    try:
        answer = reference.run(call)
    except Refused:
        answer = "refuses"
    assert witness.same(answer, witness.ask_rules(call))


@settings(max_examples=500)
@given(calls.cases(offset=True))
@pytest.mark.slow
def test_the_rules_follow_numpy(case):
    call = case.call()
    if windows := legal_windows(case.params, case.shape):
        x = call.input
        if case.op == "split_v":
            sizes, axis = np.array(case.params.size_splits), case.params.axis
            sizes[sizes == -1] = x.shape[axis] - sizes[sizes != -1].sum()
            theirs = np.split(x, np.cumsum(sizes)[:-1], axis)
        else:
            theirs = eval(case.params.notation(), {"x": x, "np": np})
        theirs = [np.asarray(y) for y in (theirs if isinstance(theirs, list) else [theirs])]
        assert witness.same(witness.ask_rules(call), theirs)
        assert witness.same([np.asarray(x.ravel()[w.sources(x.shape)]) for w in windows], theirs)
    else:
        assert all(0 < np.prod(shape) <= 2 * case.size + 1024 for shape in call.output_shapes)


@settings(max_examples=300)
@given(calls.cases(offset=True))
def test_a_decoy_fits_the_same_model_and_selects_other_elements(case):
    call = replace(case, index_mode="runtime").call()
    if other := decoy(call):
        assert other.tflite() == call.tflite()
        assert other.params.resolve(case.shape) != call.params.resolve(case.shape)


def tame(case):
    """Leaves out the corners where the interpreter may hang. The corpus has those."""
    return not case.features & {"empty-ellipsis", "stray-mask-bits", "breaks-two-ellipses", "breaks-too-many-entries"}


@pytest.mark.parametrize("engine", ["litert", "tensorflow"])
@pytest.mark.slow
def test_the_interpreter_departs_from_the_rules_only_in_known_corners(engine):
    if engine == "tensorflow":
        require_module("tensorflow", 'pip install ".[tensorflow]"')
    cases = [case for case in calls.draw_many(calls.cases(), 900) if tame(case)]
    with Oracle(engine, jobs=1) as oracle:
        testimonies = list(oracle.ask(cases))
    assert [case for case, t in zip(cases, testimonies, strict=True) if t.objection] == []  # from tf.raw_ops
    corners = {"overlapping-masks", "breaks-shrink-range", "breaks-shrink-stride"}
    disputed = [case for case, t in zip(cases, testimonies, strict=True) if t.golden.klass == "disputed"]
    assert [case for case in disputed if not case.features & corners] == []
    assert {(c.op, t.golden.klass) for c, t in zip(cases, testimonies, strict=True)} >= {
        (op, klass) for op in OPS for klass in ("valid", "invalid")
    }


@pytest.mark.slow
def test_the_rules_follow_tensorflow_in_the_corners_too():
    require_module("tensorflow", 'pip install ".[tensorflow]"')
    script = """
import calls, conftest
from sliceoracle import witness
wild = [c for c in calls.draw_many(calls.cases(("float32", "bool", "string")), 1200)]
held = [call for call in (case.call() for case in wild) if not witness.tensorflow_exception(call)]
for call in held:
    assert witness.same(witness.ask_rules(call), witness.ask_tensorflow(call)), (call.input.shape, call.params)
print(len(held))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=calls.__file__[:-8], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert int(done.stdout) > 1000


def test_unwritten_output_and_crashes_are_undefined():
    shrink_past = StridedSlice((4,), (5,), (1,), shrink_axis_mask=1)
    crashes = StridedSlice((0,), (0,), (1,), end_mask=1, offset=True)
    after = Slice((1,), (2,))
    with Oracle(jobs=1) as oracle:
        cases = [Case("a/b", (4,), "float32", p, expect="any") for p in (shrink_past, crashes, after)]
        goldens = [testimony.golden for testimony in oracle.ask(cases)]
    assert [(g.klass, g.interpreter == "undefined") for g in goldens] == [("disputed", True)] * 2 + [("valid", False)]


@pytest.mark.parametrize(
    ("params", "dtype", "rank", "version"),
    [
        (Slice((0,), (1,)), "float32", 1, 1),
        (Slice((0,), (1,)), "int8", 1, 2),
        (Slice((0,) * 5, (1,) * 5), "int8", 5, 5),
        (StridedSlice((0,), (1,), (1,)), "bool", 1, 3),
        (StridedSlice((0,), (1,), (1,), new_axis_mask=1), "int8", 1, 6),
        (StridedSlice((0,), (1,), (1,), offset=True), "float32", 1, 8),
        (Split(0, 2), "int16", 1, 4),
        (SplitV(-1, (1, -1)), "int8", 2, 2),
    ],
)
def test_the_schema_reads_the_model(params, dtype, rank, version):
    call = Call(generate(dtype, (2,) * rank, b""), params, quantization=Quantization(0.5, 1))
    model = schema.ModelT.InitFromPackedBuf(call.tflite())
    (code,), (graph,) = model.operatorCodes, model.subgraphs
    assert code.builtinCode == code.deprecatedBuiltinCode == getattr(schema.BuiltinOperator, call.op.upper())
    assert code.version == version
    tensors = [graph.tensors[i] for i in graph.operators[0].inputs]
    assert tuple(tensor.name.decode() for tensor in tensors) == params.OPERANDS
    assert [tuple(graph.tensors[i].shape) for i in graph.outputs] == call.output_shapes
    x = graph.tensors[graph.inputs[0]]
    assert x.type == getattr(schema.TensorType, dtype.upper())
    assert (x.quantization.scale[0], x.quantization.zeroPoint[0]) == (0.5, 1)
    options = graph.operators[0].builtinOptions  # SLICE has no table, as from the converter
    assert (tuple(vars(options).values()) if options else ()) == params.options()


@pytest.mark.parametrize("dtype", DTYPES)
def test_inputs_tell_their_position_and_are_salted(dtype):
    x = generate(dtype, (3000,), b"a")
    keys = element_keys(x)
    assert not np.array_equal(keys, element_keys(generate(dtype, (3000,), b"b")))
    assert to_bytes(from_bytes(to_bytes(x[:-1]), dtype, (2999,))) == to_bytes(x[:-1])
    assert not any(np.array_equal(keys[shift:], keys[:-shift]) for shift in range(1, 1100))
    if dtype != "bool":
        distinct = {4: 15, 8: 200}.get(DTYPES[dtype].bits, 3000)
        assert len(set(keys[:distinct].tolist())) == distinct
        assert x.astype(bool).all()


def test_inputs_never_change():
    """Users' goldens depend on these bytes, on every platform and in every release."""
    data = b"".join(to_bytes(generate(dtype, (70, 1000), b"salt")) for dtype in DTYPES)
    assert hashlib.sha256(data).hexdigest()[:16] == "c72375ca99ffcdac"
    assert (
        Case("a/b", (4,), "int8", Slice((1,), (2,)), quantization=Quantization(0.5, -3)).fingerprint == "e4429874782f"
    )


def test_the_oracle_stands_alone():
    script = "import sys, sliceoracle.witness; sys.exit(any(m.startswith(('slicecheck', 'yaml')) for m in sys.modules))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
