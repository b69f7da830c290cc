"""A model as plain data: its tensors, its nodes, and the inputs to invoke it with."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from sliceoracle.dtypes import Array, Shape


class Builtin(IntEnum):
    """The schema's BuiltinOperator, as far as our models use it."""

    ADD = 0
    AVERAGE_POOL_2D = 1
    CONCATENATION = 2
    CONV_2D = 3
    DEPTHWISE_CONV_2D = 4
    DEPTH_TO_SPACE = 5
    DEQUANTIZE = 6
    FULLY_CONNECTED = 9
    LOGISTIC = 14
    MAX_POOL_2D = 17
    MUL = 18
    RELU = 19
    RELU6 = 21
    RESHAPE = 22
    RESIZE_BILINEAR = 23
    SOFTMAX = 25
    SPACE_TO_DEPTH = 26
    TANH = 28
    PAD = 34
    GATHER = 36
    TRANSPOSE = 39
    MEAN = 40
    SUB = 41
    DIV = 42
    STRIDED_SLICE = 45
    SPLIT = 49
    CAST = 53
    PRELU = 54
    MAXIMUM = 55
    MINIMUM = 57
    NEG = 59
    SLICE = 65
    TRANSPOSE_CONV = 67
    TILE = 69
    EXPAND_DIMS = 70
    SUM = 74
    SHAPE = 77
    REDUCE_MAX = 82
    PACK = 83
    UNPACK = 88
    RESIZE_NEAREST_NEIGHBOR = 97
    LEAKY_RELU = 98
    SQUARED_DIFFERENCE = 99
    MIRROR_PAD = 100
    ABS = 101
    SPLIT_V = 102
    REVERSE_V2 = 105
    QUANTIZE = 114
    BATCH_MATMUL = 126


@dataclass(frozen=True)
class Quantization:
    scale: float
    zero_point: int


@dataclass(frozen=True)
class PerChannel:
    """A scale for each index of one axis, as filters and biases have. Every zero point is 0."""

    scales: tuple[float, ...]
    axis: int


class Tensor(NamedTuple):
    name: str  # unique within its graph
    dtype: str
    shape: Shape | None  # None states nothing, not even the rank
    quantization: Quantization | None = None
    data: Array | None = None  # of a constant
    signature: Shape | None = None  # the shape again, with -1 for each length that may change at run time
    per_channel: PerChannel | None = None  # in place of `quantization`


class Node(NamedTuple):
    code: int  # BuiltinOperator in the schema
    version: int
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    options_type: int = 0  # BuiltinOptions in the schema; 0 for none
    options: tuple[int, ...] = ()  # the fields of that table, in the schema's order

    @property
    def name(self) -> str:
        """The operator, such as CONV_2D."""
        return Builtin(self.code).name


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
    subject: int | None = 0  # the node under test; None in a control that has only its neighbours

    @cached_property
    def _places(self) -> dict[str, int]:
        return {tensor.name: place for place, tensor in enumerate(self.tensors)}

    def indices(self, tensors: tuple[Tensor, ...]) -> tuple[int, ...]:
        """Where these tensors stand in the file."""
        places = self._places
        return tuple([places[tensor.name] for tensor in tensors])

    @cached_property
    def varying(self) -> frozenset[str]:
        """The tensors that depend on the inputs' values. A runtime may work out the others once, as it loads."""
        names = {tensor.name for tensor in self.inputs}
        for node in self.nodes:
            if node.code != Builtin.SHAPE and any(tensor.name in names for tensor in node.inputs):
                names.update(tensor.name for tensor in node.outputs)
        return frozenset(names)

    def producer(self, tensor: Tensor) -> Node | None:
        return next((node for node in self.nodes if any(t.name == tensor.name for t in node.outputs)), None)

    def consumers(self, tensor: Tensor) -> list[Node]:
        return [node for node in self.nodes if any(t.name == tensor.name for t in node.inputs)]

    def with_tensors(self, new: Mapping[str, Tensor]) -> Graph:
        """The graph with other tensors wherever it had those of these names."""

        def swapped(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return tuple(new.get(tensor.name, tensor) for tensor in tensors)

        return replace(
            self,
            tensors=tuple({tensor.name: tensor for tensor in swapped(self.tensors)}.values()),
            nodes=tuple(n._replace(inputs=swapped(n.inputs), outputs=swapped(n.outputs)) for n in self.nodes),
            inputs=swapped(self.inputs),
            outputs=swapped(self.outputs),
        )

    def pruned(self) -> Graph:
        """Without what no output depends on. An output of a node stays even if nobody reads it."""
        needed = {tensor.name for tensor in self.outputs}
        places: list[int] = []
        for place, node in reversed(list(enumerate(self.nodes))):
            if any(tensor.name in needed for tensor in node.outputs):
                places.insert(0, place)
                needed.update(tensor.name for tensor in (*node.inputs, *node.outputs))
        return replace(
            self,
            tensors=tuple(tensor for tensor in self.tensors if tensor.name in needed),
            nodes=tuple(self.nodes[place] for place in places),
            inputs=tuple(tensor for tensor in self.inputs if tensor.name in needed),
            subject=places.index(self.subject) if self.subject is not None and self.subject in places else None,
        )
