"""Drives TensorFlow Lite's Python interpreter, for the oracle and for the adapters built on it.

Only a failure to load, allocate or invoke is a refusal. Whatever else the binding trips over is worked
around here or reported as `Unsupported`, so that it is never taken for the kernel's answer.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from typing import Any, TypeVar

import numpy as np

from sliceoracle.call import Call, legal_windows
from sliceoracle.dtypes import DTYPES, Array, dtype_name, element_keys, strings
from sliceoracle.errors import Misbehaved, Refused, Unsupported

ENGINES = ("litert", "tensorflow")
T = TypeVar("T")


@dataclass(frozen=True)
class Engine:
    """One of the two packages that ship the interpreter."""

    name: str
    version: str
    interpreter: Any
    resolvers: Any

    @staticmethod
    def load(name: str) -> Engine:
        if name == "litert":
            from ai_edge_litert import interpreter

            return Engine(name, metadata.version("ai-edge-litert"), interpreter.Interpreter, interpreter.OpResolverType)
        import tensorflow as tf

        warnings.filterwarnings("ignore", message=r"(?s).*tf\.lite\.Interpreter is deprecated")
        return Engine(name, tf.__version__, tf.lite.Interpreter, tf.lite.experimental.OpResolverType)

    def open(self, model: bytes, resolver: str, **options: Any) -> Any:
        """An interpreter with its tensors allocated. `resolver` names an `OpResolverType`."""
        kind = getattr(self.resolvers, resolver)
        interpreter = _or_refuse(
            lambda: self.interpreter(model_content=model, experimental_op_resolver_type=kind, **options)
        )
        _or_refuse(interpreter.allocate_tensors)
        return interpreter


def invoke(interpreter: Any, call: Call) -> list[Array]:
    """Feeds the call to a model from `write_model`, runs it, and reads the outputs."""
    names = call.params.OPERANDS
    first = names.index("input")
    indices = [first, *(i for i in range(len(names)) if i != first)]
    for index, array in zip(indices, call.model_inputs(), strict=False):
        _write(interpreter, index, array)
    _or_refuse(interpreter.invoke)
    dtype = call.dtype
    return [_read(interpreter, len(names) + i, dtype) for i in range(len(call.output_shapes))]


def invoke_checked(interpreter: Any, call: Call) -> list[Array]:
    """Like `invoke`, but raises `Misbehaved` if an output element is left unwritten.

    Repeating a run does not reveal that. So the outputs are filled with the complement of the first
    answer: an element that is not written then differs between the two.
    """
    outputs = invoke(interpreter, call)
    if call.dtype == "string":  # these are built anew by every run
        return outputs
    if call.dtype.startswith("float8") and not outputs[0].ndim and legal_windows(call.params, call.input.shape):
        return outputs  # `_write` cannot reach it
    for index, output in enumerate(outputs, len(call.params.OPERANDS)):
        _write(interpreter, index, (~output.ravel().view(np.uint8)).view(output.dtype).reshape(output.shape))
    for number, (first, second) in enumerate(zip(outputs, invoke(interpreter, call), strict=True)):
        if first.shape == second.shape and first.tobytes() == second.tobytes():
            continue
        unwritten = first.size if first.shape != second.shape else (element_keys(first) != element_keys(second)).sum()
        if unwritten:
            raise Misbehaved(
                "unwritten", f"{unwritten} of the {first.size} elements of output {number} were not written"
            )
    return outputs


def _or_refuse(step: Callable[[], T]) -> T:
    try:
        return step()
    except (RuntimeError, ValueError) as error:
        raise Refused(str(error).strip()) from None


def _write(interpreter: Any, index: int, array: Array) -> None:
    name = dtype_name(array.dtype)
    if name.startswith("float8"):  # set_tensor does not know these; a view of a scalar is a copy
        if not array.ndim:
            raise Unsupported(f"the interpreter's Python binding cannot write a scalar of {name}")
        if array.size:
            interpreter.tensor(index)()[...] = array.view(np.int8)
    elif name == "int4":
        interpreter.set_tensor(index, array.astype(np.int8))
    elif name == "string" and not array.ndim:
        if array.item().endswith(b"\0"):
            raise Unsupported("the interpreter's Python binding cannot write a scalar string that ends in NUL")
        interpreter.set_tensor(index, np.array(array.item(), "S"))
    elif array.size or name == "string":
        interpreter.set_tensor(index, array)


def _read(interpreter: Any, index: int, dtype: str) -> Array:
    wanted = DTYPES[dtype].numpy
    try:
        value = interpreter.get_tensor(index)
    except ValueError as error:  # a tensor that is sized at run time has no buffer when it is empty
        shape = tuple(interpreter._get_tensor_details(index, 0)["shape"])
        if 0 in shape and min(shape) == 0:
            return np.empty(shape, wanted)
        raise Misbehaved("unwritten", f"an output of shape {list(map(int, shape))} cannot be read: {error}") from None
    if isinstance(value, bytes):
        return strings([bytes(value)]).reshape(())
    array = np.asarray(value)
    if dtype == "string" and any(item is None for item in array.flat):
        raise Misbehaved("unwritten", "the output holds fewer strings than its shape")
    return array.astype(wanted) if dtype == "int4" else array.view(wanted) if dtype.startswith("float8") else array
