"""A piece is not copied: its reader gets a view of the whole tensor, or the two are merged."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from slicecheck.strength.fault import SLICES, SPLITS, STRIDED
from slicecheck.strength.optimisers.optimiser import INNER, NHWC, SPATIAL, FaultyPass, Rule, where
from slicecheck.strength.optimisers.piece import Piece, Values
from sliceoracle.contexts.operators import Padding
from sliceoracle.dtypes import Array

BINARY = "ADD", "SUB", "MUL", "MAXIMUM"
CONVOLUTIONS, POOLS = ("CONV_2D", "DEPTHWISE_CONV_2D"), ("MAX_POOL_2D", "AVERAGE_POOL_2D")
JOINS = "CONCATENATION", "PACK"
_READERS = {
    "binary": BINARY,
    "activation": ("RELU", "RELU6", "LEAKY_RELU", "LOGISTIC", "TANH", "ABS"),
    "convolution": (*CONVOLUTIONS, "TRANSPOSE_CONV"),
    "resampling": (*POOLS, "RESIZE_NEAREST_NEIGHBOR", "RESIZE_BILINEAR"),
    "product": ("FULLY_CONNECTED", "BATCH_MATMUL"),
    "reduction": ("MEAN", "SUM", "REDUCE_MAX", "SOFTMAX"),
    "conversion": ("QUANTIZE", "DEQUANTIZE", "CAST"),
    "join": JOINS,
    "rearrangement": ("RESHAPE", "TRANSPOSE", "PAD", "UNPACK", "GATHER", "TILE"),
}
_COMMON = "ADD", "MUL", "RELU", "CONV_2D", "CONCATENATION", "RESHAPE"
_TILE = 1 << 14  # elements


def _views(kind: str, names: tuple[str, ...]) -> Iterator[FaultyPass]:
    yield FaultyPass(f"{kind}-loses-offset", f"{names[0]} or its like reads from the origin of the tensor.",
                     lambda p: p.read(p.from_origin()), before=names, axes=NHWC)  # fmt: skip
    yield FaultyPass(f"{kind}-reads-view-as-dense", f"{names[0]} or its like gets an address, and no pitches.",
                     lambda p: p.read(p.dense()), before=names, axes=INNER, either_piece=True)  # fmt: skip


def partner(p: Piece) -> Array:
    return p.operands(p.reader)[1 - p.slots[0]]


def _offset_to_partner(p: Piece) -> Values | None:
    if partner(p).shape != p.y.shape or p.y.ndim != p.x.ndim:
        return None
    shifted = np.roll(partner(p), [-r.start for r in p.axes], range(p.x.ndim))
    return p.run(p.reader, {p.slots[0]: p.from_origin(), 1 - p.slots[0]: shifted})


def _with_twin(rule: Callable[[Piece, Piece], Array | None]) -> Rule:
    """The second operand is read wrongly where the first is another piece of the same tensor."""

    def apply(p: Piece) -> Values | None:
        first = p.piece(p.reader.inputs[0])
        if p.slots != [1] or not first or first.source.name != p.source.name:
            return None
        return None if (y := rule(p, first)) is None else p.read(y)

    return apply


def rounded(p: Piece, group: int) -> Array:
    """The first channel is rounded down to its group."""
    return p.moved([*(r.start for r in p.axes[:-1]), p.axes[-1].start // group * group])


def _scales_swapped(p: Piece) -> Values:
    a, b = p.reader.inputs
    swapped = a._replace(quantization=b.quantization), b._replace(quantization=a.quantization)
    return p.run(p.reader._replace(inputs=swapped), {})


def _plain_map(p: Piece) -> bool:
    return p.x.ndim == p.y.ndim == 4 and p.slots == [0]


def _padding_reads_on(p: Piece) -> Values | None:
    if not _plain_map(p) or p.reader.options[:3] != (Padding.SAME, 1, 1) or any(r.step != 1 for r in p.axes):
        return None
    n, h, w, c = (slice(r.start, r.stop) for r in p.axes)
    (whole,) = p.run(p.reader, {0: p.x[n, :, :, c]}).values()
    return p.results_in(whole[:, h, w])


def _offset_times_stride(p: Piece) -> Values:
    n, h, w, c = (r.start for r in p.axes)
    return p.read(p.moved([n, h * p.reader.options[2], w * p.reader.options[1], c]))


def _stride_folded(p: Piece) -> Values | None:
    """Right for a 1x1 filter only."""
    if not _plain_map(p) or p.reader.options[1:3] != (1, 1) or min(r.step for r in p.axes) < 0:
        return None
    n, h, w, c = (slice(r.start, r.stop, r.step) for r in p.axes)
    (whole,) = p.run(p.reader, {0: p.x[n, h.start : h.stop, w.start : w.stop, c]}).values()
    return p.results_in(whole[:, :: h.step, :: w.step])


def _pad_reads_on(p: Piece) -> Values | None:
    if p.y.ndim != p.x.ndim or p.slots != [0] or any(r.step != 1 for r in p.axes):
        return None
    (whole,) = p.run(p.reader, {0: p.x}).values()
    shape = p.values[p.reader.outputs[0].name].shape
    return p.results_in(whole[tuple(slice(r.start, r.start + n) for r, n in zip(p.axes, shape, strict=True))])


def _sunk(order: Callable[[Array], Array]) -> Rule:
    """The cut is moved below a TRANSPOSE, with its starts in this order."""

    def rule(p: Piece) -> Values | None:
        if p.y.ndim != p.x.ndim:
            return None
        permutation = p.operands(p.reader)[1]
        starts = np.array([r.start for r in p.axes])[order(permutation)]
        return p.read(p.moved(starts[np.argsort(permutation)].tolist()))

    return rule


def _reversed_from_end(p: Piece) -> Values | None:
    axis = p.operands(p.reader)[1].item()
    if p.y.ndim != p.x.ndim or p.axes[axis].step < 0:
        return None
    return p.read(p.moved([r.start + (r.stop - 1 - r[-1] if a == axis else 0) for a, r in enumerate(p.axes)]))


def _joined(condition: Callable[[Piece, list[Piece]], object]) -> Rule:
    """A join of pieces of one tensor is replaced by one stretch of that tensor."""

    def rule(p: Piece) -> Values | None:
        parts = [part for part in map(p.piece, p.reader.inputs) if part and part.source.name == p.source.name]
        if len(parts) < 2 or len(p.cut) != 1 or not condition(p, parts):
            return None
        first, length = min(_starts(p, parts)), sum(len(part.axes[p.cut[0]]) for part in parts)
        return p.results_in(p.x.take(range(first, first + length), p.cut[0], mode="wrap"))

    return rule


def _starts(p: Piece, parts: list[Piece]) -> list[int]:
    return [part.axes[p.cut[0]].start for part in parts]


def _gaps(p: Piece, parts: list[Piece]) -> set[int]:
    """The signs of the distances between neighbouring parts, in the order of the tensor."""
    spans = sorted((part.axes[p.cut[0]] for part in parts), key=lambda r: r.start)
    return {int(np.sign(b.start - a.stop)) for a, b in pairwise(spans)}


def _rejoins(p: Piece, parts: list[Piece]) -> bool:
    return len(parts) == len(p.reader.inputs) and p.reader.options[0] % p.y.ndim == p.cut[0]


def overwritten(p: Piece) -> Array:
    """The whole tensor, after the reader has written its result over the view."""
    result, x = p.values[p.reader.outputs[0].name], p.x.copy()
    if result.shape == p.y.shape and result.dtype == p.y.dtype:
        x.ravel()[p.window.sources(x.shape)] = result
    return x


def _in_place(p: Piece) -> Values:
    x = overwritten(p)
    found = {p.source.name: x} if p.is_output(p.source) else {}
    for node in p.graph.consumers(p.source):
        if not p.piece(node.outputs[0]):
            found |= p.run(node, {slot: x for slot, t in enumerate(node.inputs) if t.name == p.source.name})
    return found


def _first_tile_only(p: Piece) -> Values:
    return p.read(np.where(np.arange(p.y.size).reshape(p.y.shape) < _TILE, p.y, p.from_origin()))


def channels_first(x: Array) -> Array:
    """The bytes in NCHW, read as NHWC."""
    return np.moveaxis(x, -1, 1).reshape(x.shape) if x.ndim > 2 else x


# fmt: off
FAULTS = [
    *(fault for kind, names in _READERS.items() for fault in _views(kind, names)),
    FaultyPass("view-loses-stride", "A view has an offset and a shape, but no strides.",
               lambda p: p.read(p.unstrided()), STRIDED, before=_COMMON, axes=INNER),
    FaultyPass("view-loses-reversal", "A view's strides are unsigned.",
               lambda p: p.read(p.unreversed()), STRIDED, before=_COMMON, axes=INNER),
    FaultyPass("dropped-axis-read-as-dense", "After the last axis is dropped, the new last one gets a pitch of 1.",
               where(lambda p: p.y.ndim < p.x.ndim and len(p.axes[-1]) == 1, lambda p: p.read(p.dense())),
               STRIDED, before=("ADD", "SUB", "MUL", "RELU")),
    FaultyPass("one-channel-read-as-dense", "A last axis that is cut to one element is taken to be contiguous.",
               where(lambda p: p.y.shape[-1:] == (1,), lambda p: p.read(p.dense())), before=("ADD", "MUL", "RELU")),
    FaultyPass("view-keeps-one-offset", "A view holds an offset for one axis only.",
               lambda p: p.read(p.moved([r.start if a in p.cut[-1:] or r.step < 0 else 0
                                         for a, r in enumerate(p.axes)])), SLICES, before=("ADD", "RELU", "CONV_2D")),
    FaultyPass("same-shape-removed", "A slice with its input's shape is removed, although it reverses.",
               where(lambda p: p.x.shape == p.y.shape, lambda p: p.read(p.x)), STRIDED, before=("ADD", "RELU")),
    FaultyPass("offset-in-first-tile-only", "The reader of a large piece is tiled, and later tiles lose the offset.",
               where(lambda p: p.y.size > _TILE, _first_tile_only), before=("ADD", "CONV_2D")),

    *(FaultyPass(f"{name}-operand-offset-misplaced", f"The offset of the {name} operand goes to the other one.",
                 where(lambda p, slot=slot: p.slots == [slot], _offset_to_partner),  # type: ignore[misc]
                 before=BINARY[:3], axes=NHWC) for slot, name in enumerate(("first", "second"))),
    FaultyPass("second-operand-read-as-dense", "Only the first operand has pitches of its own.",
               where(lambda p: p.slots == [1], lambda p: p.read(p.dense())),
               before=BINARY[:3], axes=INNER, either_piece=True),
    FaultyPass("view-moved-to-first-operand", "Only the first operand can be a view, so the two are exchanged.",
               where(lambda p: p.slots == [1], lambda p: p.run(p.reader._replace(inputs=p.reader.inputs[::-1]), {})),
               before=("SUB",), axes=NHWC, either_piece=True),
    FaultyPass("operands-exchanged-without-scales", "The view becomes the first operand, and the scales stay.",
               where(lambda p: p.slots == [1], _scales_swapped), before=("ADD",), dtypes=("int8",)),
    FaultyPass("broadcast-piece-loses-offset", "A piece that is broadcast is read from the origin.",
               where(lambda p: p.y.size < partner(p).size, lambda p: p.read(p.from_origin())), before=BINARY[:3]),
    FaultyPass("broadcast-path-loses-offset", "The path for a smaller second operand takes no views.",
               where(lambda p: 1 < partner(p).size < p.y.size, lambda p: p.read(p.from_origin())), before=BINARY[:3]),
    FaultyPass("scalar-path-loses-offset", "The path for a scalar operand takes no views.",
               where(lambda p: partner(p).size == 1, lambda p: p.read(p.from_origin())), before=("ADD", "MUL")),
    FaultyPass("constant-path-loses-offset", "With a constant operand the reader becomes a scale and a bias.",
               where(lambda p: any(t.data is not None for t in p.reader.inputs), lambda p: p.read(p.from_origin())),
               before=("ADD", "MUL")),
    FaultyPass("square-gets-one-offset", "Where a piece is both operands, only the first becomes a view.",
               where(lambda p: p.slots == [0, 1], lambda p: p.run(p.reader, {1: p.from_origin()})), before=BINARY[::2]),
    FaultyPass("twins-share-offset", "Views are keyed by their tensor, so two pieces of one get the same offset.",
               _with_twin(lambda p, first: p.moved([r.start for r in first.axes])), before=BINARY[:3], axes=NHWC),
    FaultyPass("only-first-twin-checked", "A producer keeps groups of 16 channels if the first offset allows it.",
               _with_twin(lambda p, first: rounded(p, 16) if p.made_by and first.axes[-1].start % 16 == 0 else None),
               before=("ADD", "MUL")),

    FaultyPass("padding-reads-neighbours", "A window on a view reads the real neighbours in place of its padding.",
               _padding_reads_on, before=CONVOLUTIONS + POOLS, axes=SPATIAL, either_piece=True),
    FaultyPass("dilated-padding-reads-neighbours", "The check for padding forgets the dilation.",
               where(lambda p: max(p.reader.options[4:6]) > 1, _padding_reads_on), before=("CONV_2D",)),
    FaultyPass("offset-scaled-by-stride", "The offset is added before the reader's stride is applied.",
               where(_plain_map, _offset_times_stride), before=("CONV_2D", "MAX_POOL_2D"), axes=SPATIAL),
    FaultyPass("stride-folded-into-convolution", "The slice's stride becomes the convolution's, whatever the filter.",
               _stride_folded, STRIDED, before=CONVOLUTIONS, axes=SPATIAL),
    FaultyPass("crop-merged-into-pad", "A crop and a PAD are added up, so cropped elements come back.",
               _pad_reads_on, before=("PAD",), axes=INNER, either_piece=True),
    FaultyPass("later-pieces-not-transposed", "Only the first piece is brought into the convolution's layout.",
               where(lambda p: p.number, lambda p: p.read(channels_first(p.y))), SPLITS, before=CONVOLUTIONS + POOLS,
               axes=NHWC),
    FaultyPass("output-left-in-readers-layout", "A piece that is also an output stays in the convolution's layout.",
               where(lambda p: p.is_output(p.tensor), lambda p: p.gives(channels_first(p.y))),
               before=("CONV_2D",)),
    FaultyPass("sunk-with-inverse-order", "Moved below a TRANSPOSE, the cut gets the inverse permutation.",
               _sunk(np.argsort), before=("TRANSPOSE",), axes=INNER),
    FaultyPass("sunk-with-same-axes", "Moved below a TRANSPOSE, the cut keeps its axes.",
               _sunk(np.sort), before=("TRANSPOSE",), axes=INNER),
    FaultyPass("reversed-from-end", "Merged with a REVERSE_V2, the slice starts just before its end, despite a stride.",
               _reversed_from_end, STRIDED, before=("REVERSE_V2",)),

    FaultyPass("rejoined-in-any-order", "Joining all the pieces is taken for a no-op, whatever their order.",
               _joined(lambda p, parts: _rejoins(p, parts) and _gaps(p, parts) == {0}), before=JOINS[:1], axes=NHWC),
    FaultyPass("rejoined-on-any-axis", "Joining the pieces in order is taken for a reshape, whatever the axis.",
               _joined(lambda p, parts: _starts(p, parts) == sorted(_starts(p, parts)) and _gaps(p, parts) == {0}
                       and len(parts) == len(p.reader.inputs)), before=JOINS),
    FaultyPass("rejoined-across-gap", "Pieces are merged although something between them is left out.",
               _joined(lambda p, parts: _rejoins(p, parts) and 1 in _gaps(p, parts)), before=JOINS[:1]),
    FaultyPass("rejoined-despite-overlap", "Pieces are merged although they overlap, or one comes twice.",
               _joined(lambda p, parts: _rejoins(p, parts) and -1 in _gaps(p, parts)), before=JOINS[:1]),
    FaultyPass("rejoined-despite-stranger", "Pieces are merged although another tensor is joined with them.",
               _joined(lambda p, parts: len(parts) < len(p.reader.inputs)), before=JOINS[:1]),
    FaultyPass("interleaving-rejoined", "Strided pieces that cover an axis are merged as if they were blocks.",
               _joined(lambda p, parts: all(part.axes[p.cut[0]].step > 1 for part in parts)), STRIDED,
               before=JOINS[:1]),

    FaultyPass("in-place-on-shared-tensor", "The reader works in place on a view of a tensor that is still needed.",
               _in_place, before=("RELU", "ADD")),
    FaultyPass("in-place-on-overlap", "The reader works in place on a view that another window overlaps.",
               lambda p: {other.tensor.name: other.taken(x=overwritten(p)) for other in p.siblings},
               SLICES, before=("RELU", "ADD")),
]
# fmt: on
