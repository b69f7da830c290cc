"""Runs a graph in NumPy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from sliceoracle.contexts.operators import OPERATORS
from sliceoracle.contexts.registry import OPS_IN_CONTEXT
from sliceoracle.dtypes import DTYPES, Array
from sliceoracle.graph import Graph, Node, Tensor
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Params

Kernel = Callable[[Array, Params], list[Array]]

# The four operators that we test. Each cuts its input into pieces.
CUTS = {OPS[name].CODE: OPS[name] for name in OPS_IN_CONTEXT}


def by_the_rules(x: Array, params: Params) -> list[Array]:
    return [window.take(x) for window in params.resolve(x.shape)]


def read_cut(node: Node, arrays: Sequence[Any]) -> tuple[Any, Params]:
    """The input and the parameters of one of the four operators, from the values of its operands."""
    op = CUTS[node.code]
    operands = dict(zip(op.OPERANDS, arrays, strict=True))
    x = operands.pop("input")
    given = {name: array.item() if name == "axis" else tuple(array.tolist()) for name, array in operands.items()}
    rest = (field.name for field in fields(op) if field.name not in given)
    return x, op(**given, **dict(zip(rest, node.options, strict=False)))


def _scale(tensor: Tensor, rank: int) -> tuple[Any, int]:
    if tensor.per_channel:
        scales, axis = tensor.per_channel.scales, tensor.per_channel.axis
        return np.reshape(scales, [-1 if a == axis else 1 for a in range(rank)]), 0
    return (tensor.quantization.scale, tensor.quantization.zero_point) if tensor.quantization else (1, 0)


def to_real(array: Array, tensor: Tensor) -> Array:
    """The numbers that a tensor's elements stand for. Plain integers stay integers, since they may be indices."""
    if array.dtype.kind != "f" and not (tensor.quantization or tensor.per_channel):
        return array.astype(np.int64)
    scale, zero_point = _scale(tensor, array.ndim)
    return np.asarray((array.astype(np.float64) - zero_point) * scale)


def to_stored(real: Array, tensor: Tensor) -> Array:
    """The inverse of `to_real`, which rounds and saturates. A zero comes out without a sign."""
    spec = DTYPES[tensor.dtype]
    if spec.kind == "float":
        return np.array(real + 0.0, spec.numpy, order="C")
    scale, zero_point = _scale(tensor, np.ndim(real))
    return np.array(np.clip(np.rint(real / scale) + zero_point, *spec.limits), spec.numpy, order="C")


def compute(node: Node, arrays: Sequence[Array]) -> list[Array]:
    """A neighbour's results, as real numbers."""
    operator = OPERATORS[node.code]
    result = operator.compute(node.options, *map(to_real, arrays, node.inputs))
    if operator.activation is not None and node.options[operator.activation]:
        result = np.maximum(result, 0)
    return [np.asarray(y) for y in (result if isinstance(result, list) else [result])]


def run_node(node: Node, arrays: Sequence[Array], kernel: Kernel = by_the_rules) -> list[Array]:
    if node.code in CUTS:
        return kernel(*read_cut(node, arrays))
    return [to_stored(y, tensor) for y, tensor in zip(compute(node, arrays), node.outputs, strict=True)]


def trace(graph: Graph, inputs: Sequence[Array], kernel: Kernel = by_the_rules) -> dict[str, Array]:
    """The value of every tensor, by name. `kernel` serves for the four operators."""
    values = {tensor.name: tensor.data for tensor in graph.tensors if tensor.data is not None}
    values.update(zip((tensor.name for tensor in graph.inputs), inputs, strict=True))
    for node in graph.nodes:
        results = run_node(node, [values[tensor.name] for tensor in node.inputs], kernel)
        values.update(zip((tensor.name for tensor in node.outputs), results, strict=True))
    return values


def evaluate(graph: Graph, inputs: Sequence[Array], kernel: Kernel = by_the_rules) -> list[Array]:
    """The model's outputs."""
    values = trace(graph, inputs, kernel)
    return [values[tensor.name] for tensor in graph.outputs]
