"""Puts a call and its contexts together as one model."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import Builder, Inexact, shape_of
from sliceoracle.contexts.evaluation import CUTS, trace
from sliceoracle.contexts.registry import (
    WITHOUT_OPERATOR,
    Context,
    Misfit,
    Situation,
    Stage,
    blaming,
    check,
    check_rank,
    need,
    where,
)
from sliceoracle.dtypes import Array, Shape
from sliceoracle.graph import Builtin, Graph, Invocation, Tensor
from sliceoracle.ops.base import Invalid

# The largest input value, in steps of the scale. The first is taken with which nothing rounds or saturates.
_LARGEST = (1000, 500, 250, 120, 60, 30, 15, 8, 4)
_LARGEST_INT8 = 120


@dataclass(frozen=True)
class Draft:
    """A model for one shape of the input, with the value of each tensor."""

    graph: Graph
    values: dict[str, Array]
    operands: dict[str, Tensor]  # of the operator under test

    def of(self, tensors: tuple[Tensor, ...]) -> list[Array]:
        return [self.values[tensor.name].copy() for tensor in tensors]

    def invocation(self) -> Invocation:
        return Invocation(self.of(self.graph.inputs), [self.values[y.name].shape for y in self.graph.outputs])


@dataclass(frozen=True)
class Model:
    situation: Situation
    judged: Draft
    earlier: Draft | None  # the same model on inputs of other shapes

    @property
    def operator_input(self) -> Array:
        return self.judged.values[self.judged.operands["input"].name].copy()

    @property
    def outputs(self) -> list[Array]:
        return self.judged.of(self.judged.graph.outputs)

    def graph(self, *, reshape: bool = False, decoy_keeps: frozenset[str] = frozenset()) -> Graph:
        """With `reshape`, a resized model declares its earlier shapes: what is kept from load time is then wrong."""
        judged, earlier = self.judged, self.earlier
        resizes = earlier if reshape else None
        graph = (resizes or judged).graph
        if earlier:
            graph = _with_open_lengths(graph, judged, earlier)
        firsts = [resizes.invocation()] if resizes else list(islice(self._decoys(reshape, decoy_keeps), 1))
        if not firsts and (before := self.situation.earlier):
            own = judged.invocation()
            pairs = zip(graph.inputs, own.inputs, strict=True)
            firsts = [own._replace(inputs=[before(self.situation, tensor, x) for tensor, x in pairs])]
        return replace(graph, invocations=(*firsts, judged.invocation()))

    def _decoys(self, reshape: bool, keeps: frozenset[str]) -> Iterator[Invocation]:
        """Invocations with other run-time indices, and outputs of the same shapes unless `reshape` is set."""
        graph, own, situation = self.judged.graph, self.judged.invocation(), self.situation
        fed = {tensor.name: name for name, tensor in self.judged.operands.items() if name != "input"}
        if graph.subject is None or not any(tensor.name in fed for tensor in graph.inputs):
            return
        pieces = graph.nodes[graph.subject].outputs
        for params in situation.params.decoys_keeping(keeps, situation.shape):
            inputs = [
                np.array(getattr(params, fed[tensor.name]), x.dtype).reshape(x.shape) if tensor.name in fed else x
                for tensor, x in zip(graph.inputs, self.judged.of(graph.inputs), strict=True)
            ]
            try:
                values = trace(graph, inputs)
            except (Invalid, ValueError, IndexError):
                continue
            pairs = [(values[piece.name], self.judged.values[piece.name]) for piece in pieces]
            if all(np.array_equal(new, old) for new, old in pairs) or any(not new.size for new, _ in pairs):
                continue
            free = reshape and len(graph.nodes) == 1 and all(piece.signature for piece in pieces)
            if free or all(new.shape == old.shape for new, old in pairs):
                yield own._replace(inputs=inputs, output_shapes=[values[y.name].shape for y in graph.outputs])


@functools.lru_cache(maxsize=8)
def build(situation: Situation) -> Model:
    """Raises Misfit."""
    check(situation)
    most = min((context.largest for context in situation.contexts), default=_LARGEST[0])
    if situation.dtype == "int8":
        most = min(most, _LARGEST_INT8)
    for largest in (n for n in _LARGEST if n <= most):
        try:
            return _build(situation, largest)
        except Inexact:
            continue
    raise Misfit(f"the neighbours cannot be exact {where(situation.context)}: some result would round or saturate")


def _build(situation: Situation, largest: int) -> Model:
    # A control gets the values of its case, so the case is always built first.
    whole = replace(situation, context=tuple(context.name for context in situation.contexts))
    shapes = [situation.shape]
    builder, judged = _draft(whole, situation.shape, largest)
    for context in situation.at(Stage.RESIZE):
        shapes.append(builder.apply(context, situation.shape, functools.partial(_fits, whole, judged, largest)))
        if shapes[1] == shapes[0]:
            raise Misfit(f"the context `{context.name}` does not fit: the same model takes no such other shape")
    control = WITHOUT_OPERATOR in situation.context
    drafts = [_draft(whole, shape, largest) for shape in shapes[1:]]
    models = [_without_operator(b, draft) if control else draft for b, draft in [(builder, judged), *drafts]]
    return Model(situation, models[0], models[1] if drafts else None)


def _draft(situation: Situation, shape: Shape, largest: int) -> tuple[Builder, Draft]:
    b = Builder(situation, largest)
    runtime = situation.index_mode == "runtime"
    b.operands = {"input": b.source(shape)}
    b.operands |= b.index_tensors(situation.params, situation.index_dtype, constant=not runtime)
    for context in situation.at(Stage.INDICES):
        b.operands |= b.apply(context, b, b.operands)
    subject = len(b.nodes)
    pieces = b.cut(b.operands["input"], situation.params, b.operands)
    for context in (*situation.at(Stage.SIBLING), *situation.at(Stage.PICK)):
        pieces = b.apply(context, b, pieces)
    results = pieces
    for context in situation.at(Stage.CONSUMER):
        results = _read(context, b, results)
    for context in situation.at(Stage.READER):
        b.kept += _read(context, b, pieces)
    graph = Graph(tuple(b.tensors), tuple(b.nodes), tuple(b.inputs), (*results, *b.kept), (), subject).pruned()
    _check_whole(b, graph)
    for context in situation.at(Stage.FORM):
        graph = b.apply(context, graph)
    if runtime:
        graph = _with_open_pieces(graph, b.operands)
    return b, Draft(graph, b.values, b.operands)


def _read(context: Context, b: Builder, pieces: list[Tensor]) -> list[Tensor]:
    with blaming(context):
        for piece in pieces:
            check_rank(context, len(shape_of(piece)))
            need(context.takes_empty or 0 not in shape_of(piece), "pieces that are not empty")
        results: list[Tensor] = context.apply(b, pieces)
        return results


def _check_whole(b: Builder, graph: Graph) -> None:
    for switch in b.situation.at(Stage.SWITCH):
        if switch.name not in b.asked:
            raise Misfit(f"the context `{switch.name}` does not fit: it needs a neighbour that it applies to")
    if graph.subject is None:
        raise Misfit("no output of the model depends on the operator")
    if "of-constant" in b.situation.context and any(y.name not in graph.varying for y in graph.outputs):
        wanted = "run-time indices, or a consumer that also reads an input, such as `before-add`"
        raise Misfit(f"the context `of-constant` does not fit: it needs {wanted}")


def _with_open_pieces(graph: Graph, operands: dict[str, Tensor]) -> Graph:
    """Run-time indices leave the lengths of the pieces open, and of all that is made from them."""
    if (size := operands.get("size")) and size.data is not None and -1 not in size.data:
        return graph
    assert graph.subject is not None
    opened = {tensor.name: tensor for tensor in graph.nodes[graph.subject].outputs}
    indices = {tensor.name for name, tensor in operands.items() if name != "input" and tensor.data is None}
    for node in graph.nodes:
        if node.code != Builtin.SHAPE and any(x.name in opened or x.name in indices for x in node.inputs):
            opened |= {tensor.name: tensor for tensor in node.outputs}
    return graph.with_tensors({name: t._replace(signature=(-1,) * len(shape_of(t))) for name, t in opened.items()})


def _fits(situation: Situation, judged: Draft, largest: int, shape: Shape) -> bool:
    """Whether the model for this shape is the same model."""
    try:
        other = _draft(situation, shape, largest)[1].graph
    except (Misfit, Invalid):
        return False
    return _outline(other) == _outline(judged.graph) and all(0 not in shape_of(t) for t in other.tensors)


def _outline(graph: Graph) -> object:
    constants = [(t.name, None if t.data is None else (t.shape, t.data.tobytes())) for t in graph.tensors]
    return constants, [(node.code, node.version, node.options, graph.indices(node.inputs)) for node in graph.nodes]


def _with_open_lengths(graph: Graph, judged: Draft, earlier: Draft) -> Graph:
    opened = {}
    for tensor in graph.tensors:
        one, other = judged.values[tensor.name].shape, earlier.values[tensor.name].shape
        if len(one) != len(other):
            opened[tensor.name] = tensor._replace(signature=(-1,) * len(shape_of(tensor)))
        elif one != other and not tensor.signature:
            signature = tuple(a if a == b else -1 for a, b in zip(one, other, strict=True))
            opened[tensor.name] = tensor._replace(signature=signature)
    return graph.with_tensors(opened)


def _without_operator(b: Builder, draft: Draft) -> Draft:
    """The neighbours alone. What the operator read becomes an output, and its right pieces are fed to them.

    Other slices and splits stay, but are detached in the same way: next to a neighbour, they could show the very bug.
    """
    graph = draft.graph
    assert graph.subject is not None
    subject = graph.nodes[graph.subject]
    cuts = [node for node in graph.nodes if node.code in CUTS]
    pieces = {piece.name: piece for node in cuts for piece in node.outputs}
    made = [x for node in cuts for x in node.inputs if graph.producer(x)]
    outputs = list({t.name: t for t in (*made, *graph.outputs) if t.name not in pieces}.values())
    # What is cut from a constant stays one, as it would if the runtime folded the cut.
    folded = {name for name in pieces if name not in graph.varying and "of-constant" in b.situation.context}
    inputs = [*graph.inputs, *(piece for name, piece in pieces.items() if name not in folded)]
    nodes = [node for node in graph.nodes if node.code not in CUTS]
    for place, indices in enumerate(outputs):
        if indices.dtype != b.situation.dtype:  # every output has the case's type
            outputs[place] = b.node(Builtin.CAST, [indices], like=Tensor("", b.situation.dtype, None))
            nodes.append(b.nodes[-1])
    for node in (node for node in cuts if node is not subject):
        operands = tuple(x if x.data is not None else b.like(x) for x in node.inputs)
        nodes.append(node._replace(inputs=operands, outputs=tuple(map(b.like, node.outputs))))
        inputs += [x for x in operands if x.data is None]
        outputs += nodes[-1].outputs
    if b.situation.at(Stage.RESIZE) and (x := draft.operands["input"]).name in graph.varying:
        # Whether the runtime can resize at all: another operator reads the input in the operator's place.
        outputs.append(layers.binary(b, Builtin.ADD, x, x))
        nodes.append(b.nodes[-1])
    tensors = {tensor.name: tensor for tensor in (*graph.tensors, *inputs, *outputs)}
    control = Graph(tuple(tensors.values()), tuple(nodes), tuple(inputs), tuple(outputs), (), None)
    constants = {name: pieces[name]._replace(data=draft.values[name]) for name in folded}
    return replace(draft, graph=control.with_tensors(constants).pruned())


def undeclared(graph: Graph) -> Graph:
    """The model without the shapes that its kernels work out."""
    made = (tensor for node in graph.nodes for tensor in node.outputs)
    return graph.with_tensors({tensor.name: tensor._replace(shape=None, signature=None) for tensor in made})


def at_version(graph: Graph, version: int) -> Graph:
    """The model with this version for every operator."""
    return replace(graph, nodes=tuple(n._replace(version=version) for n in graph.nodes))
