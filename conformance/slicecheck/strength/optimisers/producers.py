"""A slice or a split is merged with what makes its input, or moved above it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from slicecheck.strength.fault import SLICES, SPLITS, STRIDED
from slicecheck.strength.kernels import unwritten
from slicecheck.strength.optimisers.optimiser import INNER, NHWC, SPATIAL, FaultyPass, Rule, refuse, where
from slicecheck.strength.optimisers.piece import Piece, Values
from slicecheck.strength.optimisers.readers import CONVOLUTIONS, POOLS, channels_first, rounded
from sliceoracle.contexts.operators import OPERATORS, Activation, Padding
from sliceoracle.dtypes import Array

_CONCAT, _CUTS = ("CONCATENATION",), ("SLICE", "STRIDED_SLICE", "SPLIT", "SPLIT_V")
_FILTERS = (*CONVOLUTIONS, "FULLY_CONNECTED")
_ON_DEVICE = "CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D", "ADD"


def join_axis(p: Piece) -> int:
    return p.producer.options[0] % p.x.ndim


def joined_parts(p: Piece) -> list[range]:
    """What each input of a CONCATENATION covers."""
    lengths = [part.shape[join_axis(p)] for part in p.operands(p.producer)]
    return [range(end - length, end) for end, length in zip(accumulate(lengths), lengths, strict=True)]


def _own_part(p: Piece) -> range:
    return next(part for part in joined_parts(p) if p.axes[join_axis(p)].start in part)


def _covers_part(p: Piece) -> bool:
    taken, part = p.axes[join_axis(p)], _own_part(p)
    return min(taken) == part.start and part.stop - abs(taken.step) <= max(taken) < part.stop


def _split_back(p: Piece) -> bool:
    """Each part is cut out again, by a slice of its own that has a reader."""
    cuts = [p, *p.siblings]
    return len(cuts) == len(joined_parts(p)) and all(_covers_part(cut) and cut.read_by for cut in cuts)


def _other_cuts_lost(p: Piece) -> Values:
    return p.gives(p.taken([r if a == join_axis(p) else range(len(r)) for a, r in enumerate(p.axes)]))


def _from_own_part(indices: Callable[[range, range], Array]) -> Rule:
    """Only the part in which the piece starts is read, at these indices."""

    def rule(p: Piece) -> Values:
        axis, part = join_axis(p), _own_part(p)
        x = p.x.take(part.start + indices(p.axes[axis], part) % len(part), axis)
        return p.gives(p.taken([range(len(r)) if a == axis else r for a, r in enumerate(p.axes)], x))

    return rule


def _pieces_are_parts(p: Piece) -> Values | None:
    parts = p.operands(p.producer)
    return p.gives(np.resize(parts[p.number], p.y.shape)) if len(parts) == len(p.node.outputs) else None


def _merged(combine: Callable[[range, range, int], range]) -> Rule:
    """Two cuts in a row become one. `combine` gets the first's range, the second's, and the first's axis length."""

    def rule(p: Piece) -> Values | None:
        first = p.piece(p.source)
        if not first or first.x.ndim != p.x.ndim:
            return None
        return p.gives(p.taken(list(map(combine, first.axes, p.axes, first.x.shape)), first.x))

    return rule


def _span(start: int, like: range, step: int) -> range:
    return range(start, start + len(like) * step, step)


def _open_end(first: range, second: range, length: int) -> range:
    """A window at the end of the first is placed at the end of the whole axis."""
    start = length - len(second) if second.start and second.stop == len(first) else first[second.start]
    return _span(start, second, first.step * second.step)


def _axes_not_renumbered(p: Piece) -> Values | None:
    first = p.piece(p.source)
    if not first or first.x.ndim <= p.x.ndim:
        return None
    starts = [r.start for r in p.axes] + [0] * (first.x.ndim - p.x.ndim)
    return p.gives(p.from_origin(first.moved([r.start + s for r, s in zip(first.axes, starts, strict=True)])))


def _uncut(p: Piece, operand: Array) -> Array:
    """An operand that shows its first elements where the piece lies."""
    starts = [r.start for r in p.axes][p.x.ndim - operand.ndim :]
    return np.roll(operand, starts, range(operand.ndim)) if operand.ndim else operand


def _operand_not_cut(condition: Callable[[Piece, Array], object]) -> Rule:
    return lambda p: p.remade({1: _uncut(p, b)}) if condition(p, b := p.operands(p.producer)[1]) else None


def _broadcast_cut(p: Piece) -> Values | None:
    b = p.operands(p.producer)[1]
    lengths = (1,) * (p.x.ndim - b.ndim) + b.shape
    return refuse(p) if any(n == 1 and r.start for n, r in zip(lengths, p.axes, strict=True)) else None


def _activation_lost(p: Piece) -> Values | None:
    place = OPERATORS[p.producer.code].activation
    options = tuple(Activation.NONE if i == place else option for i, option in enumerate(p.producer.options))
    return p.remade({}, p.producer._replace(options=options))


def _scales_not_cut(p: Piece) -> Values | None:
    x, weights, *rest = p.producer.inputs
    if not (own := weights.per_channel):
        return None
    rolled = replace(own, scales=tuple(np.roll(own.scales, p.axes[-1].start)))
    return p.remade({}, p.producer._replace(inputs=(x, weights._replace(per_channel=rolled), *rest)))


def _hoisted(p: Piece) -> Values | None:
    """The producer runs on the piece of its own input."""
    x = p.operands(p.producer)[0]
    if x.shape[:-1] != p.x.shape[:-1] or p.y.ndim != p.x.ndim:
        return None
    mixes_channels = p.producer.name in CONVOLUTIONS
    if p.x.ndim - 1 in p.cut if mixes_channels else x.shape != p.x.shape:
        return None
    axes = [*p.axes[:-1], range(x.shape[-1])] if mixes_channels else p.axes
    return p.gives(p.run(p.producer, {0: x[np.ix_(*axes)]})[p.source.name])


def _hoisted_unscaled(p: Piece) -> Values | None:
    """The producer changes the lengths, and its input is cut at the same starts."""
    x = p.operands(p.producer)[0]
    if x.ndim != p.x.ndim or not p.cut or any(x.shape[axis] == p.x.shape[axis] for axis in p.cut):
        return None
    shifted = np.roll(x, [-r.start for r in p.axes], range(x.ndim))
    return p.gives(p.from_origin(p.run(p.producer, {0: shifted})[p.source.name]))


def _lifted(order: Callable[[Array], Array]) -> Rule:
    def rule(p: Piece) -> Values:
        permutation = p.operands(p.producer)[1]
        return p.gives(p.moved(np.array([r.start for r in p.axes])[order(permutation)][permutation].tolist()))

    return rule


def _above_reshape(p: Piece) -> Values | None:
    x = p.operands(p.producer)[0]
    starts = ([0] * x.ndim + [r.start for r in p.axes])[-x.ndim :]
    return p.gives(p.from_origin(np.roll(x, np.negative(starts), range(x.ndim)).reshape(p.x.shape))) if x.ndim else None


def _others_get_nothing(p: Piece) -> Values | None:
    """Only the piece is computed."""
    if p.siblings or not (p.is_output(p.source) or len(p.graph.consumers(p.source)) > 1):
        return None
    x = unwritten(p.x.shape, p.x)
    x.ravel()[p.window.sources(x.shape)] = p.y
    return {p.source.name: x}


def _activation_hoisted(p: Piece) -> Values:
    zero = p.source.quantization.zero_point if p.source.quantization else 0
    return {p.source.name: np.maximum(p.x, zero)}


def _padding_as_zero(p: Piece) -> Values:
    x, widths = p.operands(p.producer)[:2]
    return p.gives(p.taken(x=np.pad(x, widths.tolist())))


def _in_nchw(values: Sequence[int]) -> list[int]:
    return [values[0], values[-1], *values[1:-1]]


def _masks_not_permuted(p: Piece) -> Values | None:
    """The vectors are brought into NCHW, so each axis meets the mask bit of another."""
    own = p.params
    if p.x.ndim != 4 or own.kinds() != ["range"] * 4:
        return None
    begin, end = (
        sum((m >> k & 1) << a for k, a in enumerate(_in_nchw(range(4)))) for m in (own.begin_mask, own.end_mask)
    )
    return p.gives(replace(own, begin_mask=begin, end_mask=end).resolve(p.x.shape)[0].take(p.x))


def _packed(group: int) -> FaultyPass:
    why = f"The producer's output stays in groups of {group} channels, although a piece starts inside a later group."
    rule = where(lambda p: p.axes[-1].start > group, lambda p: p.gives(rounded(p, group)))
    return FaultyPass(f"stays-packed-by-{group}", why, rule, after=_ON_DEVICE if group == 4 else _ON_DEVICE[:1])


# fmt: off
FAULTS = [
    FaultyPass("part-forwarded-without-stride", "A slice that spans one part of a join is replaced by that part.",
               where(_covers_part, lambda p: p.gives(p.unstrided())), STRIDED, _CONCAT),
    FaultyPass("part-forwarded-without-reversal", "A slice that reverses one part of a join is replaced by that part.",
               where(_covers_part, lambda p: p.gives(p.unreversed())), STRIDED, _CONCAT),
    FaultyPass("part-forwarded-without-other-cuts", "Only the joined axis of a slice is compared with the parts.",
               where(_covers_part, _other_cuts_lost), SLICES, _CONCAT),
    FaultyPass("split-back-loses-stride", "A join whose parts are all cut out again is removed, despite a stride.",
               where(_split_back, lambda p: p.gives(p.unstrided())), STRIDED, _CONCAT),
    FaultyPass("split-back-loses-reversal", "A join whose parts are all cut out again is removed, despite a reversal.",
               where(_split_back, lambda p: p.gives(p.unreversed())), STRIDED, _CONCAT),
    FaultyPass("split-back-loses-other-cuts", "A join whose parts are all cut out again is removed, despite a crop.",
               where(_split_back, _other_cuts_lost), SLICES, _CONCAT),
    FaultyPass("piece-assumed-within-part", "A piece is read from the part of a join in which it starts.",
               _from_own_part(lambda taken, part: np.array(taken) - part.start), after=_CONCAT, axes=NHWC,
               either_piece=True),
    FaultyPass("offset-within-part-lost", "A piece inside one part of a join is read from that part's start.",
               where(lambda p: p.axes[join_axis(p)][-1] in _own_part(p),
                     _from_own_part(lambda taken, _: np.array(taken) - min(taken))), after=_CONCAT, axes=NHWC),
    FaultyPass("split-undoes-any-sizes", "A split into as many pieces as were joined is removed, whatever the sizes.",
               where(lambda p: p.cut == [join_axis(p)], _pieces_are_parts), SPLITS, _CONCAT, axes=NHWC),
    FaultyPass("split-undoes-any-axis", "A split into as many pieces as were joined is removed, whatever the axis.",
               where(lambda p: p.cut != [join_axis(p)], _pieces_are_parts), SPLITS, _CONCAT),
    FaultyPass("packed-element-ignores-begin", "A cut of a PACK takes the first of its inputs.",
               lambda p: p.gives(p.from_origin()), after=("PACK",)),

    FaultyPass("merged-without-first-offset", "Of two cuts in a row, only the second's offset is kept.",
               _merged(lambda a, b, _: _span(b.start * abs(a.step), b, a.step * b.step)), after=_CUTS, axes=NHWC),
    FaultyPass("merged-offsets-not-added", "Two cuts of one axis are merged as if they cut different axes.",
               _merged(lambda a, b, _: _span(b.start or a.start, b, a.step * b.step)), after=_CUTS, axes=INNER),
    FaultyPass("merged-offset-not-scaled", "The second cut's offset is not multiplied by the first's stride.",
               _merged(lambda a, b, _: _span(a.start + b.start, b, a.step * b.step)), after=("STRIDED_SLICE",)),
    FaultyPass("merged-strides-not-multiplied", "Of two strides on one axis, only the second is kept.",
               _merged(lambda a, b, _: _span(a[b.start], b, a.step if b.step == 1 else b.step)),
               STRIDED, ("STRIDED_SLICE",)),
    FaultyPass("merged-reversal-lost", "A cut of a reversed tensor is merged with its offset counted upwards.",
               _merged(lambda a, b, _: _span(a.start + b.start * abs(a.step), b, a.step * b.step)),
               after=("STRIDED_SLICE",)),
    FaultyPass("merged-end-from-whole-axis", "The end of the first cut is taken for the end of its input.",
               _merged(_open_end), after=_CUTS),
    FaultyPass("merged-past-dropped-axis", "The first cut drops an axis, and the second's are not renumbered.",
               _axes_not_renumbered, after=("STRIDED_SLICE",)),

    FaultyPass("hoisted-over-one-operand", "Moved above a binary operator, the cut reaches its first operand only.",
               _operand_not_cut(lambda p, b: b.shape == p.x.shape), after=("ADD", "MUL"), axes=NHWC),
    FaultyPass("hoisted-past-vector", "An operand that is broadcast is never cut, even along its own axis.",
               _operand_not_cut(lambda p, b: b.size < p.x.size), after=("ADD", "MUL")),
    FaultyPass("hoisted-into-broadcast", "An operand that is broadcast is cut on an axis of length 1.",
               _broadcast_cut, after=("ADD", "MUL")),
    FaultyPass("hoisted-without-activation", "The producer is made anew for the piece, without its fused activation.",
               _activation_lost, after=("ADD", "CONV_2D")),
    FaultyPass("filters-cut-without-bias", "A cut of the channels is folded into the filters, and not into the bias.",
               lambda p: p.remade({2: np.roll(p.operands(p.producer)[2], p.axes[-1].start)}), after=_FILTERS),
    FaultyPass("filters-cut-without-scales", "A cut of the channels is folded into the filters, not their scales.",
               _scales_not_cut, after=CONVOLUTIONS, dtypes=("int8",)),
    FaultyPass("hoisted-without-halo", "A crop is moved above a padded window, which then pads the crop.",
               where(lambda p: p.producer.options[:3] == (Padding.SAME, 1, 1), _hoisted),
               after=(*CONVOLUTIONS, POOLS[0]), axes=SPATIAL, either_piece=True),
    FaultyPass("hoisted-as-if-elementwise", "The cut is moved above an operator that works along the same axis.",
               _hoisted, after=("SOFTMAX", "REVERSE_V2")),
    FaultyPass("hoisted-with-same-offset", "The cut is moved above an operator that changes the axis's length.",
               _hoisted_unscaled, after=("CONV_2D", "MAX_POOL_2D", "RESIZE_NEAREST_NEIGHBOR", "PAD")),
    FaultyPass("hoisted-with-inverse-order", "Moved above a TRANSPOSE, the cut gets the inverse permutation.",
               _lifted(lambda order: order), after=("TRANSPOSE",), axes=INNER),
    FaultyPass("hoisted-with-same-axes", "Moved above a TRANSPOSE, the cut keeps its axes.",
               _lifted(np.sort), after=("TRANSPOSE",), axes=INNER),
    FaultyPass("hoisted-over-reshape", "A RESHAPE is bypassed, so the offset applies to the shape before it.",
               _above_reshape, after=("RESHAPE",)),
    FaultyPass("hoisted-over-conversion", "Moved above a conversion, the offset stays in bytes of the other type.",
               lambda p: p.gives(p.moved([r.start * p.x.itemsize // p.operands(p.producer)[0].itemsize
                                          for r in p.axes])), after=("QUANTIZE", "DEQUANTIZE")),
    FaultyPass("producer-narrowed-for-all", "The producer computes only the piece, although others read it too.",
               _others_get_nothing, SLICES, ("ADD", "CONV_2D")),
    FaultyPass("output-narrowed", "The producer computes only what its one cut keeps, although it is an output too.",
               where(lambda p: len(p.graph.consumers(p.source)) == 1, _others_get_nothing), SLICES, ("ADD", "CONV_2D")),
    FaultyPass("activation-fused-for-all-pieces", "One piece's RELU is fused into the producer of all of them.",
               _activation_hoisted, SPLITS, ("ADD", "CONV_2D"), ("RELU",), either_piece=True),
    FaultyPass("crop-cancels-any-pad", "A slice that restores the shape before a PAD is removed, wherever it starts.",
               where(lambda p: p.operands(p.producer)[0].shape == p.y.shape,
                     lambda p: p.gives(p.operands(p.producer)[0])), SLICES, ("PAD",)),
    FaultyPass("merged-pad-without-zero-point", "A PAD and a cut become one copy, which pads with the byte 0.",
               _padding_as_zero, after=("PAD",), dtypes=("int8",)),

    *map(_packed, (4, 8, 16)),
    FaultyPass("stays-packed-in-first-group", "Offsets below a group of channels are taken for none.",
               where(lambda p: p.axes[-1].start < 4, lambda p: p.gives(rounded(p, 4))), after=_ON_DEVICE),
    FaultyPass("multiple-of-4-taken-for-16", "The alignment of the offset is checked for the wrong size of group.",
               where(lambda p: p.axes[-1].start % 4 == 0, lambda p: p.gives(rounded(p, 16))), after=("CONV_2D",)),
    FaultyPass("cut-in-producers-layout", "The producer's output is NCHW, and the cut's axes are not mapped.",
               lambda p: p.gives(p.taken(x=channels_first(p.x))), after=CONVOLUTIONS + POOLS, axes=NHWC),
    FaultyPass("negative-axis-not-mapped", "Only an axis that is not negative is mapped to NCHW.",
               where(lambda p: p.params.axis < 0, lambda p: p.gives(p.taken(x=channels_first(p.x)))),
               SPLITS, ("CONV_2D",)),
    FaultyPass("masks-not-mapped", "Begin and end are mapped to NCHW, and their masks are not.",
               _masks_not_permuted, STRIDED, ("CONV_2D",)),
    FaultyPass("dropped-axis-keeps-layout", "With an axis dropped, the result is not brought back from NCHW.",
               where(lambda p: 1 < p.y.ndim < p.x.ndim and len(p.axes[-1]) > 1,
                     lambda p: p.gives(np.moveaxis(p.y, -1, -2).reshape(p.y.shape))), STRIDED, ("CONV_2D",)),
]
# fmt: on
