"""Mistakes about the model as a whole: siblings, dead outputs, shared and constant operands, and load time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from slicecheck.strength.fault import SLICE, SLICES, SPLIT, SPLIT_V, SPLITS, STRIDED
from slicecheck.strength.kernels import unwritten
from slicecheck.strength.optimisers.optimiser import INNER, NHWC, FaultyPass, Rule, refuse, where
from slicecheck.strength.optimisers.piece import Piece, Values, pieces
from sliceoracle.dtypes import Array
from sliceoracle.ops.base import Invalid

_SHAPES = ("int32",)


def _unwritten(p: Piece) -> Values:
    return p.gives(unwritten(p.y.shape, p.y))


def _before(p: Piece) -> list[Piece]:
    """The pieces of earlier nodes with the same operator."""
    nodes = [other.node for other in p.all]
    first = next(place for place, node in enumerate(nodes) if node is p.node)
    return [other for other in p.all[:first] if other.node.code == p.node.code]


def _deduplicated(same: Callable[[Piece, Piece], object]) -> Rule:
    """A node is replaced by an earlier one that is taken for the same."""
    return lambda p: next((p.gives(q.y) for q in _before(p) if q.number == p.number and same(p, q)), None)


def _same_source(p: Piece, q: Piece) -> bool:
    return p.source.name == q.source.name


def _same_but(*fields: str) -> Callable[[Piece, Piece], object]:
    return lambda p, q: (
        _same_source(p, q) and replace(p.params, **{f: getattr(q.params, f) for f in fields}) == q.params
    )


def _grouped(condition: Callable[[list[range]], object]) -> Rule:
    """Slices of one axis of a tensor become a split, with their sizes in the order of the nodes."""

    def rule(p: Piece) -> Values | None:
        group = [q for q in p.all if _same_source(p, q) and q.params.OP in SLICES]
        if len(group) < 2 or len(p.cut) != 1 or any(q.cut != p.cut for q in group):
            return None
        spans, own = [q.axes[p.cut[0]] for q in group], [q.tensor.name for q in group].index(p.tensor.name)
        start = sum(map(len, spans[:own]))
        axes = [range(start, start + len(r)) if axis in p.cut else r for axis, r in enumerate(p.axes)]
        return p.gives(p.taken(axes)) if condition(spans) else None

    return rule


def _distances(spans: list[range]) -> list[int]:
    ordered = sorted(spans, key=lambda r: r.start)
    return [b.start - a.stop for a, b in pairwise(ordered) if a.step == b.step == 1]


def _dead(p: Piece) -> list[int]:
    return [i for i, t in enumerate(p.node.outputs) if not p.graph.consumers(t) and not p.is_output(t)]


def _dead_written(name: str, at: slice) -> FaultyPass:
    why = f"A {name} piece that nobody reads has no memory, and is written."
    rule = where(lambda p: set(_dead(p)) & set(range(len(p.node.outputs))[at]), refuse)
    return FaultyPass(f"dead-{name}-piece-written", why, rule, SPLITS)


def _shifted(p: Piece) -> Values:
    axis = p.params.axis % p.x.ndim
    skipped = sum(p.values[p.node.outputs[i].name].shape[axis] for i in _dead(p) if i < p.number)
    return p.gives(p.moved([r.start - skipped if a == axis else r.start for a, r in enumerate(p.axes)]))


def _redivided(p: Piece) -> Values:
    axis, live = p.params.axis % p.x.ndim, len(p.node.outputs) - len(_dead(p))
    start = p.number * (p.x.shape[axis] // max(live, 1))
    return p.gives(p.moved([start if a == axis else r.start for a, r in enumerate(p.axes)]))


def _sharer(p: Piece, operand: str) -> Piece | None:
    """An earlier node that has the same constant for this operand."""
    own = p.operand(operand)
    return next((q for q in _before(p) if own.data is not None and q.operand(operand).name == own.name), None)


def _with(p: Piece, **fields: object) -> Values | None:
    try:
        return p.gives(replace(p.params, **fields).resolve(p.x.shape)[p.number].take(p.x))
    except Invalid:
        refuse(p)


def _edited(operand: str, edit: Callable[[Piece, Piece], object]) -> Rule:
    return lambda p: _with(p, **{operand: edit(p, q)}) if (q := _sharer(p, operand)) else None


def _constant(p: Piece) -> bool:
    return p.source.data is not None


def _fixed(p: Piece) -> list[bool]:
    return [tensor.data is not None for tensor in p.indices]


def _at_load(rule: Callable[[Piece, Piece], Array | None]) -> Rule:
    """The rule also gets the piece as it was in the first invocation."""

    def apply(p: Piece) -> Values | None:
        olds = pieces(p.graph, p.earlier, None) if p.earlier else ()
        old = next((q for q in olds if q.tensor.name == p.tensor.name), None)
        return None if old is None or (y := rule(p, old)) is None else p.gives(y)

    return apply


def _resized(rule: Callable[[Piece, Piece], Array | None]) -> Rule:
    return _at_load(lambda p, old: rule(p, old) if old.x.shape != p.x.shape and old.x.ndim == p.x.ndim else None)


def _old_starts(p: Piece, old: Piece) -> Array:
    return p.moved([r.start for r in old.axes])


def _in_file_order(p: Piece) -> Values:
    places = p.graph.indices(p.node.outputs)
    return p.gives(p.values[p.node.outputs[sorted(places).index(places[p.number])].name])


# fmt: off
FAULTS = [
    FaultyPass("deduplicated-by-shape", "Two cuts of one tensor with the same output shape are taken for one.",
               _deduplicated(lambda p, q: _same_source(p, q) and p.y.shape == q.y.shape), SLICES, axes=NHWC),
    FaultyPass("deduplicated-without-strides", "The key of a slice lacks its strides.",
               _deduplicated(_same_but("strides")), STRIDED),
    FaultyPass("deduplicated-by-start-and-shape", "The key of a slice is where it starts and the shape that it gives.",
               _deduplicated(lambda p, q: _same_source(p, q) and p.y.shape == q.y.shape
                             and [r.start for r in p.axes] == [r.start for r in q.axes]), STRIDED),
    FaultyPass("deduplicated-without-masks", "The key of a slice lacks its masks.",
               _deduplicated(_same_but("begin_mask", "end_mask", "shrink_axis_mask")), STRIDED),
    FaultyPass("deduplicated-without-operands", "Two splits of one tensor into as many pieces are taken for one.",
               _deduplicated(lambda p, q: _same_source(p, q) and p.node.options == q.node.options), SPLITS),
    FaultyPass("deduplicated-without-input", "The same cut of two tensors of one shape is taken for one.",
               _deduplicated(lambda p, q: p.params == q.params and p.x.shape == q.x.shape)),
    FaultyPass("grouped-in-node-order", "Slices that tile an axis become a split, without being sorted.",
               _grouped(lambda spans: set(_distances(spans)) == {0}), SLICES, axes=INNER),
    FaultyPass("grouped-across-gap", "Slices become a split, although they leave a gap.",
               _grouped(lambda spans: max(_distances(spans), default=0) > 0), SLICES),
    FaultyPass("grouped-despite-overlap", "Slices become a split, although they overlap.",
               _grouped(lambda spans: min(_distances(spans), default=0) < 0), SLICES),
    FaultyPass("grouped-despite-stride", "The even and the odd elements become the two halves of a split.",
               _grouped(lambda spans: all(r.step > 1 for r in spans)), STRIDED),
    FaultyPass("only-first-reader-gets-view", "The cut is folded into one reader and removed, although it has more.",
               where(lambda p: p.read_by and p.read_by is not p.graph.consumers(p.tensor)[0],
                     lambda p: p.read(p.from_origin())), axes=NHWC),
    FaultyPass("folded-output-never-written", "The cut is folded into its reader, although the piece is an output.",
               where(lambda p: p.read_by and p.is_output(p.tensor), _unwritten), either_piece=True),
    FaultyPass("unfolded-sibling-never-written", "A split goes once one piece is folded, though another is an output.",
               where(lambda p: not p.read_by and any(map(p.graph.consumers, p.node.outputs)), _unwritten),
               SPLITS, either_piece=True),
    FaultyPass("no-op-output-never-written", "A cut that takes everything is bypassed, and the output with it.",
               where(lambda p: not p.cut and p.made_by and p.is_output(p.tensor), _unwritten)),
    FaultyPass("no-op-reader-left-dangling", "A cut that takes everything is removed, and its reader is not rewired.",
               where(lambda p: not p.cut and p.read_by, refuse)),

    FaultyPass("dead-pieces-shift-the-rest", "The offset does not advance over a piece that nobody reads.",
               _shifted, SPLITS, axes=NHWC),
    FaultyPass("dead-pieces-not-counted", "The axis is divided among the pieces that are read.", _redivided, SPLIT),
    _dead_written("first", slice(1)), _dead_written("middle", slice(1, -1)), _dead_written("last", slice(-1, None)),
    FaultyPass("dead-piece-written-at-run-time", "Only the kernel for run-time indices writes a piece without memory.",
               where(lambda p: _dead(p) and not all(_fixed(p)), refuse), SPLITS),

    FaultyPass("shared-axis-mapped-twice", "A pass maps the axis to NCHW in place, once for each split that has it.",
               where(lambda p: p.x.ndim == 4, _edited("axis", lambda p, _: (0, 2, 3, 1)[p.params.axis])),
               SPLITS, axes=INNER),
    FaultyPass("shared-axis-wrapped-in-place", "A negative axis is wrapped in place, with the first split's rank.",
               _edited("axis", lambda _, q: q.params.axis % q.x.ndim), SPLITS),
    FaultyPass("shared-begin-mapped-twice", "A pass permutes begin in place, once for each slice that has it.",
               _edited("begin", lambda p, _: (*p.params.begin[-1:], *p.params.begin[:-1])), SLICES),
    FaultyPass("shared-size-resolved-in-place", "A size of -1 is resolved in place, for the first slice that has it.",
               _edited("size", lambda _, q: q.y.shape), SLICE),
    FaultyPass("shared-sizes-resolved-in-place", "A size of -1 is resolved in place, for the first split that has it.",
               _edited("size_splits", lambda _, q: tuple(q.values[t.name].shape[q.params.axis]
                                                         for t in q.node.outputs)), SPLIT_V),
    FaultyPass("shared-constant-freed", "An index constant is freed with the cut, although another operator reads it.",
               where(lambda p: any(n.code != p.node.code for t in p.indices for n in p.graph.consumers(t)), refuse)),
    FaultyPass("repeated-operand-dropped", "A node's operands are kept in a set, so one in two slots counts once.",
               where(lambda p: len({t.name for t in p.indices}) < len(p.indices), refuse), SLICES),
    FaultyPass("axis-of-rank-1-refused", "The axis must be a scalar.",
               where(lambda p: p.operand("axis").shape, refuse), SPLITS),
    FaultyPass("pieces-in-file-order", "The pieces are numbered by their place in the file.", _in_file_order, SPLITS),
    FaultyPass("first-index-decides", "If the first index operand is constant, all are read as constants.",
               where(lambda p: _fixed(p)[0] and not all(_fixed(p)), refuse), SLICES + SPLIT_V),
    FaultyPass("first-index-decides-fusion", "A cut joins its reader as a static one if its first index is constant.",
               where(lambda p: p.read_by and _fixed(p)[0] and not all(_fixed(p)), refuse), SLICES + SPLIT_V),
    FaultyPass("last-index-decides", "If the last index operand is constant, the window is worked out once.",
               where(lambda p: _fixed(p)[-1] and not all(_fixed(p)), _at_load(lambda p, old: p.taken(old.axes))),
               SLICES + SPLIT_V),
    FaultyPass("computed-index-refused", "An index operand is either a constant or an input of the model.",
               where(lambda p: any(map(p.graph.producer, p.indices)), refuse), SLICES + SPLIT_V),
    FaultyPass("computed-index-cached", "A plan is cached by the inputs that are indices, not by those that make them.",
               where(lambda p: any(map(p.graph.producer, p.indices)),
                     _at_load(lambda p, old: p.taken(old.axes) if old.x.shape == p.x.shape else None)), SLICES),

    FaultyPass("constant-input-crashes", "The compiler dies while it folds a cut of a constant.",
               where(_constant, refuse)),
    FaultyPass("constant-folded-as-dense", "A constant's piece is one block of its bytes.",
               where(_constant, lambda p: p.gives(p.dense())), axes=INNER, either_piece=True),
    FaultyPass("constant-folded-without-stride", "The folder knows begin and end only.",
               where(_constant, lambda p: p.gives(p.unstrided())), STRIDED),
    FaultyPass("constant-folded-without-reversal", "The folder takes the absolute stride.",
               where(_constant, lambda p: p.gives(p.unreversed())), STRIDED),
    FaultyPass("constant-folded-once-for-all", "Folding gives every piece the first one's data.",
               where(_constant, lambda p: p.gives(p.from_origin())), SPLITS, axes=NHWC),
    FaultyPass("constant-folded-despite-indices", "A cut of a constant is folded, although its indices are inputs.",
               where(lambda p: _constant(p) and not all(_fixed(p)), _at_load(lambda _, old: old.y)), SLICES),
    FaultyPass("weights-cut-from-origin", "A piece of a constant that serves as weights is packed from the origin.",
               where(lambda p: p.slots == [1], lambda p: p.read(p.from_origin())),
               before=("FULLY_CONNECTED", "BATCH_MATMUL")),
    FaultyPass("shape-folded-from-origin", "A cut of a SHAPE is folded to its first lengths.",
               lambda p: p.gives(p.from_origin()), after=("SHAPE",), dtypes=_SHAPES),
    FaultyPass("shape-folded-without-wrapping", "A negative index into a SHAPE is clamped to 0.",
               where(lambda p: min(p.params.begin) < 0, lambda p: p.gives(p.from_origin())),
               STRIDED, ("SHAPE",), dtypes=_SHAPES),
    FaultyPass("shape-folded-without-stride", "A strided or reversed cut of a SHAPE is folded as a block.",
               lambda p: p.gives(p.dense()), STRIDED, ("SHAPE",), dtypes=_SHAPES),
    FaultyPass("shape-folded-at-load", "A cut of a SHAPE is folded, although the input can be resized.",
               _at_load(lambda _, old: old.y), SLICES, ("SHAPE",), dtypes=_SHAPES),

    FaultyPass("output-shape-kept-from-load", "The output is not resized with the input.",
               _resized(lambda p, old: np.resize(p.y, old.y.shape))),
    FaultyPass("pitches-kept-from-load", "The input is addressed with the shape that it had at first.",
               _resized(lambda p, old: p.taken(x=np.resize(p.x, old.x.shape)))),
    FaultyPass("starts-kept-from-load", "A start that depends on the axis's length is resolved once.",
               _resized(_old_starts), STRIDED + SPLITS),
    FaultyPass("no-op-decided-at-load", "A slice that takes everything at first is removed for good.",
               _resized(lambda p, old: None if old.cut else p.x), SLICES),
    FaultyPass("memory-kept-from-load", "A piece that has grown keeps the memory that it had.",
               _resized(lambda p, old: refuse(p) if p.y.size > old.y.size else None)),
    FaultyPass("view-kept-from-first-run", "A reader's view still points at the first invocation's input.",
               _at_load(lambda p, old: p.taken(x=old.x) if p.read_by and old.x.shape == p.x.shape else None)),
]
# fmt: on
