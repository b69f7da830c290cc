"""Our models against those of TensorFlow's converter, field by field, and the feature `converter-writes`."""

import pickle
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from slicecheck.corpus.case import Case
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES
from sliceoracle.graph import Quantization
from sliceoracle.ops import Slice, Split, SplitV, StridedSlice
from support import require_module

pytestmark = pytest.mark.slow

PARAMS = (Slice((1, 2), (2, 3)), StridedSlice((1, 1), (3, 5), (1, 2)), Split(1, 2), SplitV(1, (2, 4)))
X = np.zeros((4, 6), np.float32)
CALLS = {"scalar": Call(X, StridedSlice((1, 2), (2, 3), (1, 1), shrink_axis_mask=3))}
for params in PARAMS:
    CALLS[params.OP] = Call(X, params)
    CALLS[f"{params.OP}-runtime"] = Call(X, params, "runtime")
    CALLS[f"{params.OP}-int8"] = Call(X.astype(np.int8), params, quantization=Quantization(0.5, -3))

DECISIVE = {"ellipsis", "new-axis", "short-indices", "offset", "empty-output", "whole-input", "int64-indices"}

# The deliberate differences, by the last part of a field's path.
DELIBERATE = {
    "description": "it names the writer",
    "metadata": "the least runtime version and the converter's settings, which no kernel reads",
    "name": "the converter names tensors after TensorFlow's nodes",
    "debugMetadataIndex": "it points into debugging metadata, which we do not write",
}


@pytest.fixture(scope="module")
def sample():
    """Each operator in each dtype, and a bundled case for each answer with each trait that may decide it."""
    types = [(dtype, None) for dtype in DTYPES] + [
        (dtype, Quantization(0.5, 0)) for dtype in ("int8", "uint8", "int16")
    ]
    cases = [Case(f"{p.OP}-{dtype}-{q}", X.shape, dtype, p, quantization=q) for p in PARAMS for dtype, q in types]
    bundled = [case for case, _ in Selection().load().entries if case.dtype in ("float32", "int8", "string")]
    random.Random(0).shuffle(bundled)
    kinds = {}
    for case in bundled:
        # With neighbours the feature speaks of the operator alone. Only these contexts change its operands.
        if all(name.startswith("constant-") for name in case.context) and "many-outputs" not in case.features:
            rank = len(case.shape)
            traits = [*DECISIVE & case.features, case.context, case.expect, rank if rank not in range(1, 6) else None]
            kinds |= {(case.op, case.index_mode, "converter-writes" in case.features, trait): case for trait in traits}
    return [*cases, *dict.fromkeys(kinds.values())]


@pytest.fixture(scope="module")
def converted(tmp_path_factory, sample):
    require_module("tensorflow", 'pip install ".[tensorflow]"')
    folder = tmp_path_factory.mktemp("converted")
    for name, call in CALLS.items():
        (folder / f"{name}.call").write_bytes(pickle.dumps(call))
    (folder / "sample.cases").write_bytes(pickle.dumps(sample))
    subprocess.run([sys.executable, Path(__file__).with_name("converted.py"), folder], check=True)
    return folder


def flattened(value, path=""):
    if isinstance(value, list):
        return {key: v for i, item in enumerate(value) for key, v in flattened(item, f"{path}.{i}").items()}
    if hasattr(value, "__dict__"):
        kept = ((name, item) for name, item in vars(value).items() if name not in DELIBERATE)
        return {key: v for name, item in kept for key, v in flattened(item, f"{path}.{name}").items()}
    return {path: value.tolist() if isinstance(value, np.ndarray) else value}


def read(data):
    """Every field, with each index replaced by what it points to, since the order of tensors is free."""
    model = schema.ModelT.InitFromPackedBuf(data)
    (graph,), (signature,) = model.subgraphs, model.signatureDefs
    (operator,), tensors = graph.operators, graph.tensors
    for tensor in tensors:
        assert tensor.buffer > 0
        tensor.buffer = model.buffers[tensor.buffer]
    roles = {index: role for role, index in enumerate((*operator.inputs, *operator.outputs))}
    graph.tensors = [tensors[index] for index in roles]
    assert len(graph.tensors) == len(tensors)
    for owner in (graph, operator):
        owner.inputs, owner.outputs = (sorted(roles[i] for i in side) for side in (owner.inputs, owner.outputs))
    signature.inputs, signature.outputs = (
        {entry.name: roles[entry.tensorIndex] for entry in side} for side in (signature.inputs, signature.outputs)
    )
    model.buffers = model.buffers[:1]
    return flattened(model)


@pytest.mark.parametrize("name", CALLS)
def test_our_model_is_the_converters(converted, name):
    call, theirs = CALLS[name], read((converted / f"{name}.tflite").read_bytes())
    if call.quantization:  # the converter chooses its own
        table = f".subgraphs.0.tensors.{call.params.OPERANDS.index('input')}.quantization"
        call = replace(call, quantization=Quantization(*theirs[f"{table}.scale"], *theirs[f"{table}.zeroPoint"]))
    ours = read(call.tflite())
    if name == "strided_slice-runtime":
        # The converter gives up on this output's rank. The masks fix it, and some runtimes need it, so we state it.
        output = ".subgraphs.0.tensors.4"
        assert not theirs[f"{output}.hasRank"]
        theirs |= {f"{output}.hasRank": True, f"{output}.shapeSignature": [-1, -1]}
    if call.index_mode == "runtime":
        # Where a length is open the converter writes 1. We write the right one, for runtimes that plan memory ahead.
        for path in [path for path in theirs if path.endswith(".shapeSignature") and theirs[path]]:
            shape = path.removesuffix("Signature")
            theirs[shape] = [n if s == -1 else s for n, s in zip(ours[shape], theirs[path], strict=True)]
    assert {key: (ours.get(key), theirs.get(key)) for key in ours | theirs if ours.get(key) != theirs.get(key)} == {}


def test_the_feature_is_what_the_converter_writes(converted, sample):
    written = pickle.loads((converted / "sample.written").read_bytes())
    assert {case.id for case in sample if "converter-writes" in case.features} == written
    assert 50 < len(written) < len(sample) - 50


def test_the_profile_claims_the_valid_cases_with_the_feature():
    def ids(selection):
        return {case.id: (golden.klass, case.features) for case, golden in selection.load().entries}

    some = Filter(match=("slice/invalid/*", "slice/windows/*"))
    everything = ids(Selection(filter=some))
    claimed = {
        id for id, (klass, features) in everything.items() if klass == "valid" and "converter-writes" in features
    }
    assert set(ids(Selection(profile="converter", filter=some))) == claimed != set(everything)
