"""A faulty pass, where it can show, and a runtime that has it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from slicecheck.adapters.driver import ModelFile
from slicecheck.strength.fault import ALL, SPLITS, Variant
from slicecheck.strength.optimisers.piece import Piece, Values, pieces
from sliceoracle.contexts import trace
from sliceoracle.contexts.evaluation import run_node
from sliceoracle.dtypes import Array
from sliceoracle.errors import Refused
from sliceoracle.graph import Graph
from sliceoracle.ops.base import Invalid

# From a piece to the tensors that come out otherwise, or None where the pass does not apply. It may raise Refused.
Rule = Callable[[Piece], Values | None]

NHWC, INNER, SPATIAL = (0, 1, 2, 3), (1, 2, 3), (1, 2)


@dataclass(frozen=True)
class FaultyPass:
    name: str
    why: str
    rule: Rule
    ops: tuple[str, ...] = ALL
    after: tuple[str, ...] = ()  # the producers that it matches, if it looks at them
    before: tuple[str, ...] = ()  # likewise, the readers
    # Where the mistake can show. A copy that is confined to each is tried.
    dtypes: tuple[str, ...] = ("float32", "int8")
    axes: tuple[int, ...] = ()  # of a tensor of rank 4, as the only one that is cut
    either_piece: bool = False  # in a split's first piece, and in the later ones

    def variants(self, op: str) -> Iterator[Variant]:
        yield Variant(self.name, op)
        yield from (Variant(self.name, op, dtype) for dtype in self.dtypes if len(self.dtypes) > 1)
        places = [f"on axis {axis}" for axis in self.axes if len(self.axes) > 1]
        if self.either_piece and op in SPLITS:
            places += ["in the first piece", "in later pieces"]
        places += [f"after {name}" for name in self.after if len(self.after) > 1]
        places += [f"before {name}" for name in self.before if len(self.before) > 1]
        yield from (Variant(self.name, op, place=place) for place in places)

    def matches(self, piece: Piece) -> bool:
        return (
            piece.params.OP in self.ops
            and (not self.after or (piece.made_by is not None and piece.made_by.name in self.after))
            and (not self.before or (piece.read_by is not None and piece.read_by.name in self.before))
            and piece.source.dtype in self.dtypes
        )


def within(variant: Variant, piece: Piece) -> bool:
    if variant.op != piece.params.OP or variant.dtype not in (None, piece.source.dtype):
        return False
    return variant.place in (
        None,
        "in later pieces" if piece.number else "in the first piece",
        f"on axis {piece.cut[0]}" if piece.x.ndim == 4 and len(piece.cut) == 1 else None,
        piece.made_by and f"after {piece.made_by.name}",
        piece.read_by and f"before {piece.read_by.name}",
    )


@dataclass(frozen=True)
class Optimiser:
    """A model adapter that is right but for one pass."""

    fault: FaultyPass
    variants: Sequence[Variant]

    def prepare(self, model: ModelFile) -> _Session:
        return _Session(self, model.graph)


@dataclass
class _Session:
    optimiser: Optimiser
    graph: Graph
    first: Values | None = None

    def invoke(self, inputs: list[Array]) -> list[Array]:
        fault, graph = self.optimiser.fault, self.graph
        try:
            right = trace(graph, inputs)
        except Invalid as invalid:
            raise Refused(str(invalid)) from None
        earlier, self.first = self.first, self.first or right
        wrong: Values = {}
        for piece in pieces(graph, right, earlier):
            if fault.matches(piece) and any(within(variant, piece) for variant in self.optimiser.variants):
                wrong |= changes(fault, piece)
        values = right | wrong
        for node in graph.nodes if wrong else ():
            try:
                results = run_node(node, [values[tensor.name] for tensor in node.inputs])
            except (Invalid, ValueError, IndexError) as error:
                raise Refused(f"the rewritten model is inconsistent at {node.name}: {error}") from None
            values |= {tensor.name: wrong.get(tensor.name, y) for tensor, y in zip(node.outputs, results, strict=True)}
        return [values[tensor.name] for tensor in graph.outputs]


def changes(fault: FaultyPass, piece: Piece) -> Values:
    """The tensors that the pass gets wrong at this piece."""
    found = fault.rule(piece) or {}
    return {name: array for name, array in found.items() if not np.array_equal(array, piece.values[name])}


def where(condition: Callable[[Piece], object], rule: Rule) -> Rule:
    return lambda piece: rule(piece) if condition(piece) else None


def refuse(piece: Piece) -> NoReturn:
    raise Refused(f"the compiler gave up at {piece.node.name}")
