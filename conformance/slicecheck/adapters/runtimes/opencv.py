"""OpenCV's dnn module, which imports a TensorFlow Lite model into layers of its own."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from slicecheck.adapters.driver import ModelFile, graph_for
from slicecheck.adapters.runtimes.foreign import refusing
from slicecheck.contract import Outputs
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array, Shape, dtype_name
from sliceoracle.errors import Misbehaved, Unsupported
from sliceoracle.graph import Graph

FORK_SAFE = True

_SCRIPT = """\
def run():
    import cv2

    net = cv2.dnn.readNetFromTFLite(MODEL)
    for inputs in feeds:
        for name, array in zip({inputs}, inputs):
            array = array.transpose(0, 3, 1, 2) if array.ndim == 4 else array  # OpenCV works in NCHW
            net.setInput(cv2.Mat(array.astype(np.float32, order="C"), wrap_channels=False), name)
        outputs = [np.empty(0) if y is None else y for y in net.forward({outputs})]
    outputs = [y.transpose(0, 2, 3, 1) if {nchw} and y.ndim == 4 else y for y in outputs]
    return [y.astype(dtype) for y, dtype in zip(outputs, {dtypes})]  # they all come as float32
"""


class OpenCV:
    def __init__(self) -> None:
        self.version = cv2.__version__

    def prepare(self, model: ModelFile) -> _Session:
        with refusing(cv2.error):
            return _Session(cv2.dnn.readNetFromTFLite(np.frombuffer(model, np.uint8)), model.graph)

    def script(self, call: Call) -> str:
        graph = graph_for(self, call)
        return _SCRIPT.format(
            inputs=[tensor.name for tensor in graph.inputs],
            outputs=[tensor.name for tensor in graph.outputs],
            dtypes=[tensor.dtype for tensor in graph.outputs],
            nchw=_works_in_nchw(graph),
        )


class _Session:
    def __init__(self, net: Any, graph: Graph) -> None:
        self._net, self._graph = net, graph

    def invoke(self, inputs: list[Array]) -> Outputs:
        blobs = [_blob(array) for array in inputs]
        with refusing(cv2.error):
            for tensor, blob in zip(self._graph.inputs, blobs, strict=True):
                self._net.setInput(blob, tensor.name)
            try:
                found = self._net.forward([tensor.name for tensor in self._graph.outputs])
            except ValueError as error:  # it ran, and gave a negative length
                raise Misbehaved("shape", f"NumPy cannot hold the shape of an output: {error}") from None
        wanted = zip(self._graph.outputs, self._graph.invocations[-1].output_shapes, strict=True)
        arrays = [self._array(y, tensor.dtype, shape) for y, (tensor, shape) in zip(found, wanted, strict=False)]
        return Outputs(arrays, shapes_checked=all(y is not None for y in found))

    def _array(self, y: Array | None, dtype: str, shape: Shape) -> Array:
        if y is None:  # an empty Mat, whose shape the binding drops
            return np.empty(shape if 0 in shape else 0, dtype)
        if _works_in_nchw(self._graph) and y.ndim == 4:
            y = y.transpose(0, 2, 3, 1)
        elif _works_in_nchw(self._graph) and len(shape) not in (0, 1, 4):
            raise Unsupported(f"OpenCV does not say in which order an NCHW input leaves an output of rank {len(shape)}")
        return y.astype(dtype) if _survives(y, dtype) else y


def _works_in_nchw(graph: Graph) -> bool:
    return any(array.ndim == 4 for array in graph.invocations[-1].inputs)


def _blob(array: Array) -> Any:
    dtype = DTYPES[dtype_name(array.dtype)]
    if not dtype.native or dtype.kind in ("string", "complex") or not array.size:
        raise Unsupported(f"OpenCV's Python binding cannot pass {dtype.name if array.size else 'empty'} tensors")
    if not _survives(array, "float32"):
        raise Unsupported("OpenCV takes every input as float32, which cannot hold these values")
    nchw = array.transpose(0, 3, 1, 2) if array.ndim == 4 else array
    return cv2.Mat(nchw.astype(np.float32, order="C"), wrap_channels=False)


def _survives(array: Array, dtype: str) -> bool:
    """Whether a trip through `dtype` keeps every bit."""
    with np.errstate(all="ignore"):
        return array.astype(dtype).astype(array.dtype).tobytes() == array.tobytes()
