"""Arm's converter from TensorFlow Lite to TOSA, and TOSA's reference model. A failure may lie in either."""

from __future__ import annotations

import io
import os
import signal
import subprocess
from importlib import metadata

import numpy as np
from tosa_converter_for_tflite import tflite_flatbuffer_to_tosa_mlir
from tosa_tools import tosa_reference_model

from slicecheck.adapters.driver import ModelFile, graph_for
from slicecheck.adapters.runtimes.foreign import as_complex, bounded_memory, on_disk, refusing
from slicecheck.contract import Crashed, Outputs
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array, Shape, dtype_name
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.graph import Graph

FORK_SAFE = True
os.environ["TOSA_MODEL_NO_BACKTRACE"] = "1"  # or the reference model starts gdb on every error

_SCRIPT = """\
def run():
    import io
    import os
    import subprocess
    from importlib import metadata

    from tosa_converter_for_tflite import tflite_flatbuffer_to_tosa_mlir
    from tosa_tools import tosa_reference_model

    os.environ["TOSA_MODEL_NO_BACKTRACE"] = "1"
    tflite_flatbuffer_to_tosa_mlir(MODEL, mlir := io.BytesIO())
    program, tools = mlir.getvalue(), metadata.distribution("tosa-tools").locate_file("tosa_tools/bin")
    for tool, *flags in {steps}:
        done = subprocess.run([tools / tool, *flags], input=program, stdout=subprocess.PIPE)
        if done.returncode < 0:  # die as it did
            os.kill(os.getpid(), -done.returncode)
        done.check_returncode()
        program = done.stdout
    outputs, status = tosa_reference_model.run(program, [a.view(f"u{{a.itemsize}}") for a in feeds[-1]])
    if status != tosa_reference_model.GraphStatus.TOSA_VALID:
        raise RuntimeError(status)
    return [y.view(dtype){pairs} if y.size else y.astype(dtype) for y, dtype in zip(outputs, {dtypes})]
"""


class TOSA:
    def __init__(self) -> None:
        self._tools = metadata.distribution("tosa-tools")
        self.version = f"{self._tools.version} through its converter {metadata.version('tosa-converter-for-tflite')}"

    def prepare(self, model: ModelFile) -> _Session:
        mlir = io.BytesIO()  # bytecode, since the two packages disagree on MLIR's text
        with on_disk(model) as path, refusing(RuntimeError, ValueError):
            tflite_flatbuffer_to_tosa_mlir(str(path), mlir)
        program = mlir.getvalue()
        for tool, *flags in _steps(model.graph):
            program = self._pipe(program, tool, flags)
        return _Session(program, model.graph)

    def _pipe(self, program: bytes, tool: str, flags: list[str]) -> bytes:
        path = self._tools.locate_file(f"tosa_tools/bin/{tool}")  # the command of that name starts another Python
        done = subprocess.run([str(path), *flags], input=program, capture_output=True)
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        if done.returncode < 0:
            raise Crashed(f"{tool} was killed by {signal.Signals(-done.returncode).name}: {said}")
        if done.returncode:  # as for an operator that the converter left in the dialect `tfl`
            raise Refused(said)
        return done.stdout

    def script(self, call: Call) -> str:
        graph = graph_for(self, call)
        pairs = "[..., 0]" if call.dtype == "complex64" else ""
        return _SCRIPT.format(steps=_steps(graph), pairs=pairs, dtypes=[tensor.dtype for tensor in graph.outputs])


def _steps(graph: Graph) -> list[list[str]]:
    """From MLIR to TOSA's own format, whose integers have no sign."""
    serialize = ["tosa-translate", "--serialize"]
    if any(DTYPES[tensor.dtype].kind == "uint" for tensor in graph.tensors):
        return [["tosa-opt", "--tosa-convert-integer-type-to-signless", "--emit-bytecode"], serialize]
    return [serialize]


class _Session:
    def __init__(self, program: bytes, graph: Graph) -> None:
        self._program, self._graph = program, graph

    def invoke(self, inputs: list[Array]) -> Outputs:
        if any(tensor.signature and -1 in tensor.signature for tensor in self._graph.inputs):
            raise Unsupported("the reference model's Python binding cannot fix a length that the model leaves open")
        if any(tensor.dtype == "int4" for tensor in self._graph.inputs):
            raise Unsupported("the reference model's Python binding cannot pass int4 tensors")
        bits = [a if DTYPES[dtype_name(a.dtype)].native else a.view(f"u{a.itemsize}") for a in inputs]
        with bounded_memory(inputs), refusing(RuntimeError, ValueError):
            outputs, status = tosa_reference_model.run(self._program, bits)
        if status != tosa_reference_model.GraphStatus.TOSA_VALID:
            raise Refused(str(status))
        wanted = zip(outputs, self._graph.outputs, self._graph.invocations[-1].output_shapes, strict=True)
        arrays = [_typed(y, tensor.dtype, shape) for y, tensor, shape in wanted]
        return Outputs(arrays, shapes_checked=all(y.size for y in outputs))


def _typed(y: Array, name: str, shape: Shape) -> Array:
    """The binding gives an empty output without its shape, an unsigned one as signed, and bfloat16 as bytes."""
    dtype = DTYPES[name]
    if not y.size:
        return np.empty(shape if 0 in shape else 0, dtype.numpy)
    if dtype.kind == "complex":
        return as_complex(y)
    untyped = y.dtype.kind == "V" or (y.dtype.kind == "i" and dtype.kind == "uint")
    return y.view(dtype.numpy) if untyped and y.itemsize == dtype.numpy.itemsize else y
