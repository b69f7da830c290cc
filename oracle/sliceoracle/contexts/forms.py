"""Contexts that change how the model is written, and not what it computes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import FLOAT16_WHOLE, Builder
from sliceoracle.contexts.evaluation import CUTS
from sliceoracle.contexts.registry import SLICES, SPLITS, Situation, Stage, context, need
from sliceoracle.dtypes import Array, Shape, to_bytes
from sliceoracle.graph import Builtin, Graph, Node, Tensor
from sliceoracle.ops.base import Hazard
from sliceoracle.ops.split import with_length

Operands = dict[str, Tensor]
Form = Callable[[Graph], Graph]
Fits = Callable[[Shape], bool]

_ENTRY = "entry"  # the scalars that PACK puts together have names that start with this


# Index operands


def _stays_constant(operand: str) -> None:
    ops = tuple(op.OP for op in CUTS.values() if operand in op.OPERANDS)
    name = f"constant-{operand.replace('_', '-')}"

    @context(name, Stage.INDICES, f"with a constant {operand} among run-time indices", dtypes=None, ops=ops)
    def fix(b: Builder, operands: Operands) -> Operands:
        need(b.situation.index_mode == "runtime", "`index_mode: runtime`")
        rest = [tensor for key, tensor in operands.items() if key not in ("input", operand)]
        need(any(tensor.data is None for tensor in rest), "another index operand that is no constant")
        return {operand: b.given(b.values[operands[operand].name], name=operand)}


for _operand in ("begin", "end", "strides", "size", "size_splits", "axis"):
    _stays_constant(_operand)


@context("vector-axis", Stage.INDICES, "with an axis of shape [1]", dtypes=None, ops=SPLITS, converted=False)
def _vector_axis(b: Builder, operands: Operands) -> Operands:
    axis = operands["axis"]
    return {"axis": b.given(b.values[axis.name].reshape(1), constant=axis.data is not None, name="axis")}


def _computed(b: Builder, operands: Operands, names: tuple[str, ...]) -> str:
    """The operand that neighbours are to compute. The others become constants, as in real models."""
    need(b.situation.index_mode == "runtime", "`index_mode: runtime`")
    need(b.situation.index_dtype == "int32", "int32 indices")
    for key, tensor in operands.items():
        if key != "input" and tensor.name in {given.name for given in b.inputs}:
            operands[key] = b.given(b.values[tensor.name], name=key)
    name = next(name for name in names if name in operands)
    most = 127 if b.situation.dtype == "int8" else FLOAT16_WHOLE  # its control casts them to the case's type
    need(all(abs(index) <= most for index in b.values[operands[name].name].tolist()), f"indices of at most {most}")
    return name


@context("extent-from-shape", Stage.INDICES, "with indices computed from SHAPE", ops=SLICES)
def _extent_from_shape(b: Builder, operands: Operands) -> Operands:
    name = _computed(b, operands, ("size", "end"))
    wanted = b.values[operands[name].name]
    need(len(wanted) == len(b.situation.shape), "an index for each axis")
    margins = b.ints(np.subtract(b.situation.shape, wanted))
    return {name: b.node(Builtin.SUB, [layers.shape(b, operands["input"]), margins], (0,))}


@context("packed-indices", Stage.INDICES, "with indices from PACK", ops=(*SLICES, "split_v"))
def _packed_indices(b: Builder, operands: Operands) -> Operands:
    """One entry is an input of the model, and the others are constants."""
    name = _computed(b, operands, ("begin", "size_splits"))
    entries = b.values[operands[name].name]
    need(len(entries), "an index")
    fed = min(b.situation.axis, len(entries) - 1)
    parts = [b.given(np.array(entry), constant=i != fed, name=_ENTRY) for i, entry in enumerate(entries)]
    return {name: layers.pack(b, parts, 0)}


def _earlier_entry(situation: Situation) -> int | None:
    """Another value for the entry of begin that is fed, which gives another window of the same shape."""
    p: Any = situation.params
    fed, (own,) = min(situation.axis, len(p.begin) - 1), situation.windows
    for entry in (p.begin[fed] - 1, p.begin[fed] + 1):
        other = replace(p, begin=(*p.begin[:fed], entry, *p.begin[fed + 1 :]))
        if other.hazard(situation.shape) == Hazard.NONE:
            (window,) = other.resolve(situation.shape)
            if window.shape == own.shape and window.axes != own.axes:
                return int(entry)
    return None


def _with_the_earlier_entry(situation: Situation, tensor: Tensor, x: Array) -> Array:
    return np.array(_earlier_entry(situation), np.int32) if tensor.name.startswith(_ENTRY) else x


@context(
    "repacked-indices",
    Stage.INDICES,
    "with indices from PACK that have changed",
    ops=SLICES,
    earlier=_with_the_earlier_entry,
)
def _repacked_indices(b: Builder, operands: Operands) -> Operands:
    rivals = [c for stage in (Stage.INDICES, Stage.SIBLING, Stage.RESIZE) for c in b.situation.at(stage)]
    need(len(rivals) == 1, "no other context for the indices, beside the operator, or that resizes")
    packed = _packed_indices(b, operands)
    need(_earlier_entry(b.situation) is not None, "a window that keeps its shape when its begin moves by 1")
    return packed


# The file


def form(name: str, where: str, converted: bool = True) -> Callable[[Form], Form]:
    return context(name, Stage.FORM, where, dtypes=None, converted=converted)


def _subject(graph: Graph) -> Node:
    assert graph.subject is not None
    return graph.nodes[graph.subject]


def _equal_constants(graph: Graph) -> dict[str, Tensor]:
    """For each constant that repeats an earlier one, that one."""
    first: dict[object, Tensor] = {}
    repeats = {}
    for t in graph.tensors:
        if t.data is not None:
            earliest = first.setdefault((t.dtype, t.shape, t.quantization, t.per_channel, to_bytes(t.data)), t)
            if earliest is not t:
                repeats[t.name] = earliest
    involved = {*repeats, *(tensor.name for tensor in repeats.values())}
    need(any(tensor.name in involved for tensor in _subject(graph).inputs), "an index constant that equals another")
    return repeats


@form("shared-constants", "with equal constants as one tensor")
def _shared_constants(graph: Graph) -> Graph:
    return graph.with_tensors(_equal_constants(graph))


@form("shared-buffers", "with equal constants in one buffer")
def _shared_buffers(graph: Graph) -> Graph:
    """The writer gives tensors one buffer if their data is the same object."""
    repeats = _equal_constants(graph)
    return graph.with_tensors({name: earliest._replace(name=name) for name, earliest in repeats.items()})


@form("outputs-first", "with its outputs first among the tensors", converted=False)
def _outputs_first(graph: Graph) -> Graph:
    pieces = {tensor.name for tensor in _subject(graph).outputs}
    return replace(graph, tensors=tuple(sorted(graph.tensors, key=lambda tensor: tensor.name not in pieces)))


@form("reversed-tensors", "with the tensors in reverse order", converted=False)
def _reversed_tensors(graph: Graph) -> Graph:
    return replace(graph, tensors=graph.tensors[::-1])


@form("reversed-inputs", "with the model's inputs in reverse order")
def _reversed_inputs(graph: Graph) -> Graph:
    need(len(graph.inputs) > 1, "a model with two inputs or more")
    return replace(graph, inputs=graph.inputs[::-1])


@form("reversed-outputs", "with the model's outputs in reverse order")
def _reversed_outputs(graph: Graph) -> Graph:
    need(len(graph.outputs) > 1, "a model with two outputs or more")
    return replace(graph, outputs=graph.outputs[::-1])


def _with_outputs(graph: Graph, tensors: Iterable[Tensor], what: str) -> Graph:
    new = [tensor for tensor in tensors if all(tensor.name != output.name for output in graph.outputs)]
    need(new, what)
    return replace(graph, outputs=(*new, *graph.outputs))


@form("pieces-as-outputs", "with its pieces also as outputs")
def _pieces_as_outputs(graph: Graph) -> Graph:
    return _with_outputs(graph, _subject(graph).outputs, "a consumer")


@form("rest-as-outputs", "with the other pieces as outputs")
def _rest_as_outputs(graph: Graph) -> Graph:
    unread = (piece for piece in _subject(graph).outputs if not graph.consumers(piece))
    return _with_outputs(graph, unread, "a piece that is not read, as with `only-last`")


@form("input-as-output", "with its input also as an output")
def _input_as_output(graph: Graph) -> Graph:
    subject = _subject(graph)
    x = subject.inputs[CUTS[subject.code].OPERANDS.index("input")]
    return _with_outputs(graph, [x] if graph.producer(x) else [], "a producer")


# Earlier invocations


def _flipped(situation: Situation, tensor: Tensor, x: Array) -> Array:
    return np.flip(x).copy()


@context("invoked-twice", Stage.INDICES, "invoked with other data before", dtypes=None, earlier=_flipped)
def _invoked_twice(b: Builder, operands: Operands) -> Operands:
    need(b.situation.index_mode == "constant", "constant indices")
    return {}


def _stretched(shape: Shape, fits: Fits, sign: int, axes: Iterable[int]) -> Shape:
    """Each axis in turn changes by the least amount that the same model takes."""
    for axis in axes:
        lengths = (shape[axis] + sign * by for by in (1, 2, 3, 4))
        candidates = (with_length(shape, axis, length) for length in lengths if length > 0)
        shape = next(filter(fits, candidates), shape)
    return shape


@context("resized-up", Stage.RESIZE, "with an input that has grown")
def _resized_up(shape: Shape, fits: Fits) -> Shape:
    return _stretched(shape, fits, -1, range(len(shape)))


@context("resized-down", Stage.RESIZE, "with an input that was larger")
def _resized_down(shape: Shape, fits: Fits) -> Shape:
    return _stretched(shape, fits, 1, range(len(shape)))


@context("resized-rank", Stage.RESIZE, "with an input that had another rank")
def _resized_rank(shape: Shape, fits: Fits) -> Shape:
    return next(filter(fits, (shape[1:] or (*shape, 2), (*shape, shape[-1]))), shape)


@context("open-batch", Stage.RESIZE, "with an open batch size")
def _open_batch(shape: Shape, fits: Fits) -> Shape:
    fewer = _stretched(shape, fits, -1, [0])
    return fewer if fewer != shape else _stretched(shape, fits, 1, [0])
