"""TensorFlow Lite Micro, through its Python wheel."""

from __future__ import annotations

import contextlib
from importlib import metadata
from typing import Any

import numpy as np
from tflite_micro.python.tflite_micro import runtime

from slicecheck.adapters.runtimes.heap import poisoned_heap
from slicecheck.contract import Outputs
from sliceoracle.call import Call, decoy
from sliceoracle.errors import Refused, Unsupported

_UNBOUND = ("string", "int4", "uint16", "bfloat16", "float8_e4m3fn", "float8_e5m2")


class Micro:
    def __init__(self) -> None:
        # The path tells a vendor whether this is the wheel built from their fork.
        try:
            release = metadata.version("tflite-micro")
        except metadata.PackageNotFoundError:
            release = "not installed as a package"
        self.version = f"{release} ({runtime._runtime.__file__})"

    def run(self, call: Call) -> Outputs:
        if call.dtype in _UNBOUND:
            raise Unsupported(f"TFLite Micro's Python binding cannot pass {call.dtype} tensors")
        # Illegal calls declare up to twice the input, for each output.
        tensors = call.input.nbytes + sum(
            int(np.prod(shape)) * call.input.itemsize + 512 for shape in call.output_shapes
        )
        try:
            with poisoned_heap(call):
                interpreter = runtime.Interpreter.from_bytes(call.tflite(), arena_size=tensors + (64 << 10))
            if first := decoy(call):
                with contextlib.suppress(RuntimeError):  # only the case's own indices are judged
                    _invoke(interpreter, first)
            _invoke(interpreter, call)
        except RuntimeError as error:  # the reason is only on stderr, which is kept with the case
            raise Refused(str(error)) from None
        return Outputs([interpreter.get_output(i) for i in range(len(call.output_shapes))], shapes_checked=False)


def _invoke(interpreter: Any, call: Call) -> None:
    for i, array in enumerate(call.model_inputs()):
        try:
            interpreter.set_input(array, i)
        except ValueError as error:
            raise Unsupported(f"TFLite Micro's Python binding cannot pass this input: {error}") from None
    if status := interpreter.invoke():
        raise RuntimeError(f"invoke returned status {status}")
