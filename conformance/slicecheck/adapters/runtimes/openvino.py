"""Intel's OpenVINO: its TensorFlow Lite front end, and its CPU plugin."""

from __future__ import annotations

import sys
from importlib import metadata
from typing import Any

import numpy as np

from slicecheck.adapters.runtimes.foreign import on_disk, refusing
from slicecheck.adapters.runtimes.heap import check_block_ends
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, dtype_name, from_bytes, to_bytes

# Importing openvino sends an event through this module. Where it cannot be imported, a silent stub takes over.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

FORK_SAFE = True
_EXACT = {"INFERENCE_PRECISION_HINT": "f32"}  # some processors would otherwise compute in bfloat16

_SCRIPT = """\
def run():
    import os

    needed = {environment}  # glibc then aborts after a write past a block
    if any(os.environ.get(key) != value for key, value in needed.items()):
        os.execve(sys.executable, [sys.executable, __file__], os.environ | needed)
    sys.modules["openvino_telemetry"] = None  # or the import sends an event
    import openvino as ov

    request = ov.Core().compile_model(MODEL, "CPU", {exact}).create_infer_request()
    return [request.infer(inputs).to_tuple() for inputs in feeds][-1]
"""


class OpenVINO:
    def __init__(self) -> None:
        self._environment = check_block_ends()
        self.version = metadata.version("openvino")
        self._core = ov.Core()

    def prepare(self, model: bytes) -> _Session:
        with on_disk(model) as path, refusing(RuntimeError):
            compiled = self._core.compile_model(self._core.read_model(path), "CPU", _EXACT)
            return _Session(compiled.create_infer_request())

    def script(self, call: Call) -> str:
        return _SCRIPT.format(environment=self._environment, exact=_EXACT)


class _Session:
    def __init__(self, request: Any) -> None:
        self._request = request

    def invoke(self, inputs: list[Array]) -> list[Array]:
        tensors = [_tensor(array) for array in inputs]
        with refusing(RuntimeError):
            self._request.infer(tensors)
        return [_array(tensor) for tensor in self._request.output_tensors]


def _tensor(array: Array) -> Any:
    if dtype_name(array.dtype) != "int4":
        return array
    tensor = ov.Tensor(ov.Type.i4, array.shape)
    tensor.data[:] = np.frombuffer(to_bytes(array), np.int8)
    return tensor


def _array(tensor: Any) -> Array:
    if tensor.element_type == ov.Type.i4:
        return from_bytes(tensor.data.tobytes(), "int4", tuple(tensor.shape))
    return np.asarray(tensor.data)
