"""What a rewrite pass sees: one output of a slice or a split, with what stands around it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sliceoracle.contexts.evaluation import CUTS, read_cut, run_node
from sliceoracle.dtypes import Array
from sliceoracle.graph import Graph, Node, Tensor
from sliceoracle.ops.base import Window

Values = dict[str, Array]  # of tensors, by name


@dataclass(frozen=True, eq=False)
class Piece:
    """A piece that several nodes read is seen once for each."""

    graph: Graph
    values: Values  # the right ones
    earlier: Values | None  # of the session's first invocation, if this is a later one
    node: Node
    number: int
    params: Any
    window: Window
    read_by: Node | None

    @property
    def source(self) -> Tensor:
        return self.operand("input")

    def operand(self, name: str) -> Tensor:
        return self.node.inputs[int(self.params.OPERANDS.index(name))]

    @property
    def tensor(self) -> Tensor:
        return self.node.outputs[self.number]

    @property
    def indices(self) -> list[Tensor]:
        return [self.operand(name) for name in self.params.OPERANDS if name != "input"]

    @property
    def x(self) -> Array:
        return self.values[self.source.name]

    @property
    def y(self) -> Array:
        return self.values[self.tensor.name]

    @property
    def axes(self) -> tuple[range, ...]:
        return self.window.axes

    @cached_property
    def cut(self) -> list[int]:
        """The axes that are not taken whole."""
        return [axis for axis, length in enumerate(self.x.shape) if self.axes[axis] != range(length)]

    @cached_property
    def made_by(self) -> Node | None:
        return self.graph.producer(self.source)

    @property
    def producer(self) -> Node:
        assert self.made_by
        return self.made_by

    @property
    def reader(self) -> Node:
        assert self.read_by
        return self.read_by

    @property
    def slots(self) -> list[int]:
        """Where the reader has this piece among its operands."""
        return [slot for slot, tensor in enumerate(self.reader.inputs) if tensor.name == self.tensor.name]

    @cached_property
    def all(self) -> list[Piece]:
        """Every piece of the model, once."""
        return list({p.tensor.name: p for p in pieces(self.graph, self.values, self.earlier)}.values())

    @property
    def siblings(self) -> list[Piece]:
        """The other pieces of the same tensor."""
        return [p for p in self.all if p.source.name == self.source.name and p.tensor.name != self.tensor.name]

    def piece(self, tensor: Tensor) -> Piece | None:
        return next((p for p in self.all if p.tensor.name == tensor.name), None)

    def is_output(self, tensor: Tensor) -> bool:
        return any(output.name == tensor.name for output in self.graph.outputs)

    def operands(self, node: Node) -> list[Array]:
        return [self.values[tensor.name] for tensor in node.inputs]

    # Wrong ways to read the piece. Each has its right shape, and an address past the tensor wraps around.

    def taken(self, axes: Sequence[range] | None = None, x: Array | None = None) -> Array:
        """With other indices, or from another tensor."""
        x = self.x if x is None else x
        sources = Window(tuple(axes or self.axes), (-1,)).sources(x.shape)
        return np.resize(x.ravel().take(sources, mode="wrap"), self.y.shape)

    def moved(self, starts: Sequence[int], x: Array | None = None) -> Array:
        return self.taken([range(s, s + len(r) * r.step, r.step) for s, r in zip(starts, self.axes, strict=True)], x)

    def from_origin(self, x: Array | None = None) -> Array:
        return self.moved([r.start if r.step < 0 else 0 for r in self.axes], x)

    def unstrided(self) -> Array:
        return self.taken([range(r.start, r.start + len(r)) if r.step > 0 else r for r in self.axes])

    def unreversed(self) -> Array:
        return self.taken([r[::-1] if r.step < 0 else r for r in self.axes])

    def dense(self) -> Array:
        """From the right address, as if there were no gaps."""
        first = np.ravel_multi_index([r.start for r in self.axes], self.x.shape)
        return self.x.ravel().take(first + np.arange(self.y.size), mode="wrap").reshape(self.y.shape)

    # What a pass may do with such a reading.

    def gives(self, y: Array) -> Values:
        return {self.tensor.name: y}

    def read(self, y: Array) -> Values:
        """Only the reader gets this in place of the piece."""
        return self.run(self.reader, dict.fromkeys(self.slots, y))

    def run(self, node: Node, replaced: Mapping[int, Array]) -> Values:
        """A node's results, with other values for some of its operands."""
        arrays = [replaced.get(slot, array) for slot, array in enumerate(self.operands(node))]
        return dict(zip((tensor.name for tensor in node.outputs), run_node(node, arrays), strict=True))

    def remade(self, replaced: Mapping[int, Array], producer: Node | None = None) -> Values:
        """The piece, had its producer got other operands."""
        return self.gives(self.taken(x=self.run(producer or self.producer, replaced)[self.source.name]))

    def results_in(self, y: Array) -> Values:
        """The reader's result is these bytes."""
        name = self.reader.outputs[0].name
        return {name: np.resize(y, self.values[name].shape)}


def pieces(graph: Graph, values: Values, earlier: Values | None) -> Iterator[Piece]:
    for node in graph.nodes:
        if node.code in CUTS:
            x, params = read_cut(node, [values[tensor.name] for tensor in node.inputs])
            for number, window in enumerate(params.resolve(x.shape)):
                readers: list[Node | None] = [*graph.consumers(node.outputs[number])]
                for reader in (readers or [None]) if x.ndim and all(window.axes) else ():
                    yield Piece(graph, values, earlier, node, number, params, window, reader)
