"""Drives TensorFlow Lite's Python interpreter, for the oracle and for the adapters built on it.

Only a failure to load, allocate or invoke is a refusal. Whatever else the binding trips over is worked
around here or reported as `Unsupported`, so that it is never taken for the kernel's answer.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sliceoracle.dtypes import DTYPES, PLAIN, Array, dtype_name, element_keys, strings
from sliceoracle.errors import Misbehaved, Refused, Unsupported
from sliceoracle.graph import Graph

ENGINES = ("litert", "tensorflow")
_COMPLEMENT = bytes(reversed(range(256)))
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
            from importlib import metadata  # slow, and only a worker needs it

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


class InterpreterSession:
    """An interpreter that holds the model of `graph`."""

    def __init__(self, interpreter: Any, graph: Graph) -> None:
        self._interpreter, self._graph = interpreter, graph
        self._inputs = graph.indices(graph.inputs)
        self._outputs = list(zip(graph.indices(graph.outputs), graph.outputs, strict=True))
        self._shapes = [tensor.shape for tensor in graph.inputs]

    def invoke(self, inputs: list[Array]) -> list[Array]:
        """Raises `Misbehaved` if an output element is left unwritten.

        Repeating a run does not reveal that. So the outputs are filled with the complement of the first
        answer: an element that is not written then differs between the two.
        """
        self._resize(inputs)
        outputs = self._run(inputs)
        if not all(map(_can_be_filled, outputs)):
            return outputs
        varying = self._graph.varying  # the others are rightly written only once
        for (index, tensor), y in zip(self._outputs, outputs, strict=True):
            if tensor.name in varying:
                _write(self._interpreter, index, np.ndarray(y.shape, y.dtype, y.tobytes().translate(_COMPLEMENT)))
        for number, (first, second) in enumerate(zip(outputs, self._run(inputs), strict=True)):
            if first.shape == second.shape and first.tobytes() == second.tobytes():
                continue
            same_shape = first.shape == second.shape
            if unwritten := (element_keys(first) != element_keys(second)).sum() if same_shape else first.size:
                count = f"{unwritten} of the {first.size} elements of output {number}"
                raise Misbehaved("unwritten", f"{count} were not written")
        return outputs

    def _resize(self, inputs: list[Array]) -> None:
        if self._shapes != [array.shape for array in inputs]:
            self._shapes = [array.shape for array in inputs]
            for index, shape in zip(self._inputs, self._shapes, strict=True):
                self._interpreter.resize_tensor_input(index, shape)
            _or_refuse(self._interpreter.allocate_tensors)

    def _run(self, inputs: list[Array]) -> list[Array]:
        for index, array in zip(self._inputs, inputs, strict=True):
            _write(self._interpreter, index, array)
        _or_refuse(self._interpreter.invoke)
        return [_read(self._interpreter, index, tensor.dtype) for index, tensor in self._outputs]


def _can_be_filled(output: Array) -> bool:
    """Strings are built anew by every run, and `_write` cannot reach a scalar of float8."""
    name = dtype_name(output.dtype)
    return name != "string" and (output.ndim > 0 or not name.startswith("float8"))


def _or_refuse(step: Callable[[], T]) -> T:
    try:
        return step()
    except (RuntimeError, ValueError) as error:
        raise Refused(str(error).strip()) from None


def _write(interpreter: Any, index: int, array: Array) -> None:
    if array.dtype in PLAIN and array.size:
        interpreter.set_tensor(index, array)
    elif (name := dtype_name(array.dtype)).startswith(
        "float8"
    ):  # set_tensor does not know these; a view of a scalar is a copy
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
    if wanted in PLAIN:
        return np.asarray(value)
    if isinstance(value, bytes):
        return strings([bytes(value)]).reshape(())
    array = np.asarray(value)
    if dtype == "string" and any(item is None for item in array.flat):
        raise Misbehaved("unwritten", "the output holds fewer strings than its shape")
    return array.astype(wanted) if dtype == "int4" else array.view(wanted) if dtype.startswith("float8") else array
