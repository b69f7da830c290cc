"""ONNX Runtime on the CPU, with the model converted by tf2onnx. A failure may lie in either."""

from __future__ import annotations

import logging
import os
from importlib import metadata
from logging.handlers import BufferingHandler
from typing import Any
from unittest import mock

import numpy as np

from slicecheck.adapters.driver import ModelFile, graph_for
from slicecheck.adapters.runtimes.foreign import on_disk, refusing
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array, dtype_name, strings
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.graph import Graph

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import: disable_telemetry_events() comes too late

import onnxruntime
import tensorflow as tf
from tf2onnx import convert

FORK_SAFE = True
_OPSET = 18  # the newest that tf2onnx writes

_SCRIPT = """\
def run():
    import os
    from unittest import mock

    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import tensorflow as tf
    import tf2onnx

    # tf2onnx asks TensorFlow's interpreter for the shapes. Without it, it reads them from the model.
    with mock.patch.object(tf.lite, "Interpreter", None):
        model, _ = tf2onnx.convert.from_tflite(MODEL, opset={opset})
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    used = [tensor.name for tensor in session.get_inputs()]
    for inputs in feeds:
        outputs = session.run({outputs}, {{name: {given} for name, a in zip({inputs}, inputs) if name in used}})
    return {returned}
"""


class ONNXRuntime:
    def __init__(self) -> None:
        self.version = f"{onnxruntime.__version__} through tf2onnx {metadata.version('tf2onnx')}"
        self._errors = BufferingHandler(capacity=1 << 30)
        self._errors.setLevel(logging.ERROR)
        logging.getLogger("tf2onnx").addHandler(self._errors)
        tf.config.list_logical_devices()  # or TensorFlow's complaints about CUDA land in the log of the first case

    def prepare(self, model: ModelFile) -> _Session:
        converted = self._convert(model)
        with refusing(Exception):  # its errors have no base class of their own
            return _Session(onnxruntime.InferenceSession(converted, providers=["CPUExecutionProvider"]), model.graph)

    def _convert(self, model: bytes) -> bytes:
        self._errors.flush()
        # tf2onnx asks TensorFlow's interpreter for the shapes, and its crash would count here. The model has them too.
        with on_disk(model) as path, mock.patch.object(tf.lite, "Interpreter", None), refusing(Exception):
            converted, _ = convert.from_tflite(str(path), opset=_OPSET)
        for record in self._errors.buffer:  # it logs what it cannot convert, and carries on
            raise Refused(f"tf2onnx: {record.exc_info[1] if record.exc_info else record.getMessage()}")
        return bytes(converted.SerializeToString())

    def script(self, call: Call) -> str:
        graph, given, returned = graph_for(self, call), "a", "outputs"
        if call.dtype == "string":
            given = 'np.vectorize(lambda s: s.decode("latin-1"), "O")(a) if a.dtype == object else a'
            returned = '[np.vectorize(lambda s: s.encode("latin-1"), "O")(y) for y in outputs]'
        inputs, outputs = ([tensor.name for tensor in tensors] for tensors in (graph.inputs, graph.outputs))
        return _SCRIPT.format(opset=_OPSET, inputs=inputs, outputs=outputs, given=given, returned=returned)


class _Session:
    def __init__(self, session: Any, graph: Graph) -> None:
        self._session, self._graph = session, graph

    def invoke(self, inputs: list[Array]) -> list[Array]:
        used = {tensor.name for tensor in self._session.get_inputs()}
        feed = {t.name: _given(array) for t, array in zip(self._graph.inputs, inputs, strict=True) if t.name in used}
        with refusing(Exception):
            outputs = self._session.run([tensor.name for tensor in self._graph.outputs], feed)
        return [_returned(y) for y in outputs]


def _given(array: Array) -> Array:
    """The binding takes strings as text. Latin-1 carries any bytes there and back."""
    dtype = DTYPES[dtype_name(array.dtype)]
    if not dtype.native:
        raise Unsupported(f"ONNX Runtime's Python binding cannot pass {dtype.name} tensors")
    if dtype.kind == "string":
        return np.array([item.decode("latin-1") for item in array.flat], object).reshape(array.shape)
    return array


def _returned(y: Array) -> Array:
    return strings([item.encode("latin-1") for item in y.flat]).reshape(y.shape) if y.dtype == object else y
