"""A model as plain data: its tensors, its nodes, and the inputs to invoke it with."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sliceoracle.dtypes import Array, Shape


@dataclass(frozen=True)
class Quantization:
    scale: float
    zero_point: int


class Tensor(NamedTuple):
    name: str  # unique within its graph
    dtype: str
    shape: Shape | None  # None states nothing, not even the rank
    quantization: Quantization | None = None
    data: Array | None = None  # of a constant
    signature: Shape | None = None  # the shape again, with -1 for each length that may change at run time


class Node(NamedTuple):
    code: int  # BuiltinOperator in the schema
    version: int
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    options_type: int = 0  # BuiltinOptions in the schema; 0 for none
    options: tuple[int, ...] = ()  # the fields of that table, in the schema's order


class Invocation(NamedTuple):
    inputs: list[Array]  # in the order of the graph's inputs
    output_shapes: list[Shape]


@dataclass(frozen=True, eq=False)
class Graph:
    tensors: tuple[Tensor, ...]  # in the order of the file
    nodes: tuple[Node, ...]  # in an order in which they can run
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    invocations: tuple[Invocation, ...]  # only the last is judged; the others are decoys
    subject: int = 0  # the node under test

    @cached_property
    def _places(self) -> dict[str, int]:
        return {tensor.name: place for place, tensor in enumerate(self.tensors)}

    def indices(self, tensors: tuple[Tensor, ...]) -> list[int]:
        """Where these tensors stand in the file."""
        return [self._places[tensor.name] for tensor in tensors]
