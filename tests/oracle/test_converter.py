"""Our models against those of TensorFlow's converter, field by field."""

import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from sliceoracle.call import Call
from sliceoracle.graph import Quantization
from sliceoracle.ops import Slice, Split, SplitV, StridedSlice
from support import require_module

X = np.zeros((4, 6), np.float32)
CALLS = {"scalar": Call(X, StridedSlice((1, 2), (2, 3), (1, 1), shrink_axis_mask=3))}
for params in (Slice((1, 2), (2, 3)), StridedSlice((1, 1), (3, 5), (1, 2)), Split(1, 2), SplitV(1, (2, 4))):
    CALLS[params.OP] = Call(X, params)
    CALLS[f"{params.OP}-runtime"] = Call(X, params, "runtime")
    CALLS[f"{params.OP}-int8"] = Call(X.astype(np.int8), params, quantization=Quantization(0.5, -3))

# The deliberate differences, by the last part of a field's path.
DELIBERATE = {
    "description": "it names the writer",
    "metadata": "the least runtime version and the converter's settings, which no kernel reads",
    "name": "the converter names tensors after TensorFlow's nodes",
    "debugMetadataIndex": "it points into debugging metadata, which we do not write",
}


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    require_module("tensorflow", 'pip install ".[tensorflow]"')
    folder = tmp_path_factory.mktemp("converted")
    for name, call in CALLS.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(call))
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
    if call.op == "slice":
        # The converter leaves out the empty options table that the schema gives SLICE. Our released models have it.
        assert theirs.pop(".subgraphs.0.operators.0.builtinOptionsType") == 0
        assert ours.pop(".subgraphs.0.operators.0.builtinOptionsType") == Slice.OPTIONS
        del theirs[".subgraphs.0.operators.0.builtinOptions"]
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
