"""Writes a model node by node, and works out each tensor's values as it goes."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any

import numpy as np

from sliceoracle.contexts import evaluation
from sliceoracle.contexts.operators import OPERATORS, Options, version
from sliceoracle.contexts.registry import Context, Situation, Stage, blaming, check_rank, has_neighbours, need
from sliceoracle.dtypes import Array, Shape, dtype_name
from sliceoracle.graph import Builtin, Node, PerChannel, Quantization, Tensor
from sliceoracle.inputs import generate
from sliceoracle.ops.base import Hazard, Params

FLOAT16_WHOLE = 2048  # up to here, float16 holds every whole number
_COARSEST_INT8 = 32  # a larger grain would leave too few values

Pieces = list[Tensor]
Pairs = list[tuple[Tensor, Tensor]]
MakeOther = Callable[..., Tensor]  # (piece, shape, constant=False)


class Inexact(Exception):
    """A correct runtime could round or saturate. Smaller inputs may help."""


class Role(Enum):
    """What a second operand is for, which decides its values and its quantization."""

    PART = auto()  # it is copied or compared, so it is quantized like the first
    ADDEND = auto()  # its scale and zero point are its own, so that a mix-up of the two shows
    FACTOR = auto()  # a few small whole numbers


def shape_of(tensor: Tensor) -> Shape:
    assert tensor.shape is not None
    return tensor.shape


class Builder:
    def __init__(self, situation: Situation, largest: int) -> None:
        self.situation = situation
        self.tensors: list[Tensor] = []
        self.nodes: list[Node] = []
        self.inputs: list[Tensor] = []
        self.kept: list[Tensor] = []  # outputs besides the last consumer's
        self.values: dict[str, Array] = {}
        self.operands: dict[str, Tensor] = {}  # of the operator under test, once it is written
        self.asked: set[str] = set()  # the switches that some context looked at
        self._largest = largest
        self._grain = math.prod(context.grain for context in situation.contexts)
        if situation.dtype == "int8":
            self._grain = min(self._grain, _COARSEST_INT8)
        self._producers = situation.at(Stage.PRODUCER)
        self._partners = situation.at(Stage.PARTNER)
        self._producing = 0

    def apply(self, context: Context, *arguments: Any) -> Any:
        with blaming(context):
            return context.apply(*arguments)

    def has(self, switch: str) -> bool:
        self.asked.add(switch)
        return switch in self.situation.context

    def axis(self, shape: Shape) -> int:
        """The axis that the operator cuts, or the last if this tensor has fewer."""
        need(shape, "a tensor that has an axis")
        return min(self.situation.axis, len(shape) - 1)

    # Tensors

    def source(self, shape: Shape) -> Tensor:
        """What a producer reads: the result of the producer before it, or else an input of the model."""
        if self._producing == len(self._producers):
            return self.data(shape)
        self._producing += 1
        producer = self._producers[-self._producing]
        with blaming(producer):
            check_rank(producer, len(shape))
            made: Tensor = producer.apply(self, shape)
            fits = made.shape == shape or self.situation.at(Stage.RESIZE)  # SHAPE keeps its length when resized
            need(fits, f"to make a tensor of shape {list(shape)}, which what follows it reads")
        self._producing -= 1
        return made

    def data(self, shape: Shape, *, constant: bool = False) -> Tensor:
        """A new input or constant, of the case's type and quantization."""
        return self.numbers(shape, self.situation.dtype, self.situation.quantization, constant=constant)

    def numbers(
        self, shape: Shape, dtype: str, quantization: Quantization | None, *, constant: bool = False, largest: int = 0
    ) -> Tensor:
        """Whole steps of the scale. None is 0, a quarter is negative, and they differ as far as their range allows."""
        tensor = Tensor("", dtype, shape, quantization)
        if not has_neighbours(self.situation.context):
            return self.given(generate(dtype, shape, self._salt()), quantization, constant=constant)
        highest = max(2, (largest or self._largest) // self._grain)
        lowest = -(highest // 3 or 1)
        steps = self.shuffled(math.prod(shape), highest - lowest) + lowest
        real = (steps + (steps >= 0)).reshape(shape) * self._grain * (quantization.scale if quantization else 1)
        return self.given(self.exactly(real, tensor), quantization, constant=constant)

    def other(self, first: Tensor, shape: Shape, role: Role, *, constant: bool = False) -> Tensor:
        """A second operand for `first`."""
        q, largest = first.quantization, 0
        if role == Role.FACTOR:
            q, largest = q and Quantization(1.0, 2), 3
        elif role == Role.ADDEND and q:
            q, largest = Quantization(2 * q.scale, 4), max(2, self._largest // 2)
        return self.numbers(shape, first.dtype, q, constant=constant, largest=largest)

    def pairs(self, pieces: Pieces, role: Role) -> Pairs:
        """The operands of a binary consumer. The case's partner and `swapped` are for the first that asks."""

        def other(piece: Tensor, shape: Shape, constant: bool = False) -> Tensor:
            return self.other(piece, shape, role, constant=constant)

        pairs: Pairs
        if self._partners:
            pairs = self.apply(self._partners.pop(), self, pieces, other)
        else:
            pairs = [(piece, other(piece, shape_of(piece))) for piece in pieces]
        first = "swapped" not in self.asked
        return [(second, piece) for piece, second in pairs] if self.has("swapped") and first else pairs

    def given(
        self,
        array: Array,
        quantization: Quantization | None = None,
        *,
        constant: bool = True,
        name: str = "",
        per_channel: PerChannel | None = None,
    ) -> Tensor:
        """A constant, or an input that is fed these values."""
        dtype, data = dtype_name(array.dtype), array if constant else None
        name = name or ("constant" if constant else "input")
        tensor = self._add(Tensor(name, dtype, array.shape, quantization, data, None, per_channel), array)
        if not constant:
            self.inputs.append(tensor)
        return tensor

    def like(self, tensor: Tensor) -> Tensor:
        """Another tensor with the same type and values."""
        return self._add(tensor, self.values[tensor.name])

    def ints(self, values: Any) -> Tensor:
        return self.given(np.array(values, np.int32))

    def shuffled(self, count: int, kinds: int) -> Array:
        """Numbers below `kinds`, with as few repeats as can be and no period. The same on every platform."""
        noise = np.frombuffer(hashlib.shake_128(self._salt()).digest(4 * max(count, kinds)), "<u4")
        return np.argsort(noise, kind="stable")[:count] % kinds

    def exactly(self, real: Array, tensor: Tensor) -> Array:
        """The tensor's elements. Raises Inexact unless it holds these numbers, and float16 would too."""
        stored = evaluation.to_stored(real, tensor)
        exact = np.array_equal(evaluation.to_real(stored, tensor), real)
        if exact and tensor.dtype == "float32":
            exact = np.abs(real).max(initial=0) <= FLOAT16_WHOLE and np.array_equal(stored.astype(np.float16), stored)
        if not exact:
            raise Inexact
        return stored

    def _salt(self) -> bytes:
        return repr((self.situation.shape, self.situation.dtype, len(self.tensors))).encode()

    def _add(self, tensor: Tensor, array: Array) -> Tensor:
        if tensor.name in self.values:
            tensor = tensor._replace(name=f"{tensor.name}_{len(self.tensors)}")
        array.flags.writeable = False  # models are cached
        self.tensors.append(tensor)
        self.values[tensor.name] = array
        return tensor

    # Nodes

    def result(self, scale: float | None) -> Tensor:
        """The type of what is computed. Past the operator it has a zero point of its own, as in a real model."""
        q = self.situation.quantization
        if q and scale and not self._producing:
            q = Quantization(scale, -7)
        return Tensor("", self.situation.dtype, None, q)

    def node(
        self, code: Builtin, inputs: Sequence[Tensor], options: Options = (), like: Tensor | None = None
    ) -> Tensor:
        """A neighbour's result. It has the type and the quantization of `like`, or else of the first input."""
        return self.node_with_outputs(code, inputs, options, like)[0]

    def node_with_outputs(
        self, code: Builtin, inputs: Sequence[Tensor], options: Options = (), like: Tensor | None = None
    ) -> Pieces:
        like, first = like or inputs[0], inputs[0]
        number = version(code, first.dtype, len(shape_of(first)), options)
        node = Node(int(code), number, tuple(inputs), (), OPERATORS[code].options_type, tuple(map(int, options)))
        outputs = []
        for real in evaluation.compute(node, [self.values[tensor.name] for tensor in inputs]):
            tensor = Tensor(code.name.lower(), like.dtype, real.shape, like.quantization)
            if OPERATORS[code].saturates and tensor.quantization:
                real = np.minimum(real, 1 - tensor.quantization.scale)
            outputs.append(self._add(tensor, self.exactly(real, tensor)))
        self.nodes.append(node._replace(outputs=tuple(outputs)))
        return outputs

    def index_tensors(self, params: Params, index_dtype: str = "int32", *, constant: bool = True) -> dict[str, Tensor]:
        names = [name for name in params.OPERANDS if name != "input"]
        arrays = {name: np.array(getattr(params, name), params.operand_dtype(name, index_dtype)) for name in names}
        return {name: self.given(array, constant=constant, name=name) for name, array in arrays.items()}

    def cut(self, x: Tensor, params: Params, indices: dict[str, Tensor] | None = None) -> Pieces:
        """One of the four operators, with new constants for its indices unless `indices` has them."""
        need(params.hazard(shape_of(x)) == Hazard.NONE, "calls that are legal, and that the interpreter survives")
        operands = {**(indices or self.index_tensors(params)), "input": x}
        inputs = tuple(operands[name] for name in params.OPERANDS)
        number = params.version(x.dtype, len(shape_of(x)))
        node = Node(params.CODE, number, inputs, (), params.OPTIONS, params.options())
        arrays = evaluation.run_node(node, [self.values[tensor.name] for tensor in inputs])
        pieces = [self._add(Tensor("piece", x.dtype, y.shape, x.quantization), y) for y in arrays]
        self.nodes.append(node._replace(outputs=tuple(pieces)))
        return pieces
