"""onert, the runtime of Samsung's ONE, through its Python wheel."""

from __future__ import annotations

import contextlib
import tempfile
from importlib import metadata
from pathlib import Path

from onert import infer
from onert.native.libnnfw_api_pybind.exception import OnertError

from slicecheck.adapters.runtimes.heap import poisoned_heap
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array
from sliceoracle.errors import Misbehaved, Refused, Unsupported

_MAX_RANK = 6  # of the API's tensor description, which the binding overruns


class Onert:
    def __init__(self, backends: str = "cpu") -> None:
        self.version = metadata.version("onert")
        self._backends = backends
        self._folder = tempfile.TemporaryDirectory()

    def close(self) -> None:
        self._folder.cleanup()

    def run(self, call: Call) -> list[Array]:
        if call.dtype in ("uint8", "uint32", "float16"):
            raise Unsupported(f"onert's Python binding cannot pass {call.dtype} tensors")
        if max(map(len, (call.input.shape, *call.output_shapes))) > _MAX_RANK:
            raise Unsupported(f"onert's Python binding cannot describe a tensor above rank {_MAX_RANK}")
        if any(array.size == 0 for array in call.model_inputs()):
            raise Unsupported("onert's Python binding cannot pass an empty input")
        path = Path(self._folder.name, "model.tflite")
        path.write_bytes(call.tflite())
        try:
            with poisoned_heap(call):
                session = infer.session(str(path), self._backends)
                if first := decoy(call):
                    with contextlib.suppress(OnertError):  # only the case's own indices are judged
                        session.infer(first.model_inputs())
                # The arrays are views of the session's memory.
                return [array.copy() for array in session.infer(call.model_inputs())]
        except OnertError as error:
            if str(error).startswith("Failed to bind outputs"):  # it ran, and NumPy cannot hold the shape that it gave
                raise Misbehaved("shape", str(error)) from None
            if str(error).startswith("Failed to bind") or "tensorinfo" in str(error):
                raise Unsupported(f"onert's Python binding failed: {error}") from None
            raise Refused(str(error)) from None
