"""Apache TVM: its Relax front end for TensorFlow Lite, compiled for this processor with LLVM."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
import tflite
import tvm
from tvm.relax.frontend.tflite import from_tflite

from slicecheck.adapters.driver import ModelFile
from slicecheck.adapters.runtimes.foreign import as_complex, refusing
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape

FORK_SAFE = True

_SCRIPT = """\
def run():
    import tflite
    import tvm
    from tvm.relax.frontend.tflite import from_tflite

    model, inputs = tflite.Model.GetRootAsModel(Path(MODEL).read_bytes(), 0), feeds[-1]
    names = [model.Subgraphs(0).Tensors(i).Name().decode() for i in model.Subgraphs(0).InputsAsNumpy()]
    module = from_tflite(model, {{name: array.shape for name, array in zip(names, inputs)}})
    main = tvm.relax.VirtualMachine(tvm.compile(module, target={target!r}), tvm.cpu())["main"]
    found = main(*(tvm.runtime.tensor({given}) for array in inputs))
    outputs = [y.numpy() for y in ([found] if isinstance(found, tvm.runtime.Tensor) else found)]
    return {returned}
"""


class TVM:
    def __init__(self, target: str = "llvm") -> None:
        self.version = tvm.__version__
        self._target_name, self._target = target, tvm.target.Target(target)

    def prepare(self, model: ModelFile) -> _Session:
        return _Session(model, self._target)

    def script(self, call: Call) -> str:
        if call.dtype != "complex64":
            return _SCRIPT.format(target=self._target_name, given="array", returned="outputs")
        return _SCRIPT.format(
            target=self._target_name,
            given="array[..., None].view(np.float32) if array.dtype == np.complex64 else array",
            returned="[y.view(np.complex64)[..., 0] if y.shape[-1:] == (2,) else y for y in outputs]",
        )


class _Session:
    def __init__(self, model: ModelFile, target: Any) -> None:
        self._model, self._target = model, target

    def invoke(self, inputs: list[Array]) -> list[Array]:
        main = _compiled(self._model, tuple(array.shape for array in inputs), self._target)
        tensors = [tvm.runtime.tensor(_as_pairs(array)) for array in inputs]
        with refusing(Exception):
            found = main(*tensors)
        outputs = [y.numpy() for y in ([found] if isinstance(found, tvm.runtime.Tensor) else found)]
        if any(tensor.dtype == "complex64" for tensor in self._model.graph.outputs):
            return [as_complex(y) for y in outputs]
        return outputs


@lru_cache(maxsize=64)  # compiling is slow, and the runner repeats one legal call after every refusal
def _compiled(model: ModelFile, shapes: tuple[Shape, ...], target: Any) -> Any:
    """TVM compiles for fixed shapes, so other shapes mean compiling again."""
    named = {tensor.name: shape for tensor, shape in zip(model.graph.inputs, shapes, strict=True)}
    parsed = tflite.Model.GetRootAsModel(model, 0)
    with refusing(Exception):  # the front end turns much down with a bare TypeError or KeyError
        executable = tvm.compile(from_tflite(parsed, named), target=target)
        return tvm.relax.VirtualMachine(executable, tvm.cpu())["main"]


def _as_pairs(array: Array) -> Array:
    """The front end holds a complex tensor as float32, with one more axis of length 2."""
    return array[..., None].view(np.float32) if array.dtype == np.complex64 else array
