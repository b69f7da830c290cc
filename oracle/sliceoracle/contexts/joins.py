"""Consumers that put pieces together, with each other or with a partner."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import Builder, Pieces, Role, shape_of
from sliceoracle.contexts.producers import other_axis
from sliceoracle.contexts.registry import FEATURE_MAPS, NHWC, SOME_AXES, Stage, context, need
from sliceoracle.graph import Builtin

Join = Callable[[Builder, Pieces], Pieces]


def join(name: str, what: str, ranks: range = SOME_AXES, **limits: Any) -> Callable[[Join], Join]:
    return context(f"before-{name}", Stage.CONSUMER, f"before {what}", ranks=ranks, **limits)


def _on_cut_axis(b: Builder, parts: Pieces) -> Pieces:
    return [layers.concat(b, parts, b.axis(shape_of(parts[0])))]


@join("concat", "CONCATENATION", pairs=True)
def _concat(b: Builder, pieces: Pieces) -> Pieces:
    return [layers.concat(b, pair, b.axis(shape_of(pair[0]))) for pair in b.pairs(pieces, Role.PART)]


@join("concat-across", "CONCATENATION on another axis", pairs=True)
def _concat_across(b: Builder, pieces: Pieces) -> Pieces:
    return [layers.concat(b, pair, other_axis(b, shape_of(pair[0]))) for pair in b.pairs(pieces, Role.PART)]


@join("pack", "PACK", range(5), pairs=True)
def _pack(b: Builder, pieces: Pieces) -> Pieces:
    axis = min(b.situation.axis, len(shape_of(pieces[0])))
    return [layers.pack(b, pair, axis) for pair in b.pairs(pieces, Role.PART)]


@join("stack", "PACK of all pieces", range(5))
def _stack(b: Builder, pieces: Pieces) -> Pieces:
    return [layers.pack(b, pieces, len(shape_of(pieces[0])))]


@join("rejoin", "CONCATENATION of the pieces", takes_empty=True)
def _rejoin(b: Builder, pieces: Pieces) -> Pieces:
    return _on_cut_axis(b, pieces)


@join("rejoin-reversed", "CONCATENATION of the pieces in reverse", takes_empty=True)
def _rejoin_reversed(b: Builder, pieces: Pieces) -> Pieces:
    return _on_cut_axis(b, pieces[::-1])


@join("rejoin-shuffled", "CONCATENATION with the last two pieces swapped")
def _rejoin_shuffled(b: Builder, pieces: Pieces) -> Pieces:
    return _on_cut_axis(b, [*pieces[:-2], *pieces[:-3:-1]])


@join("rejoin-doubled", "CONCATENATION of each piece twice")
def _rejoin_doubled(b: Builder, pieces: Pieces) -> Pieces:
    return _on_cut_axis(b, [piece for piece in pieces for _ in range(2)])


@join("rejoin-repeated", "CONCATENATION with the first piece in the last one's place")
def _rejoin_repeated(b: Builder, pieces: Pieces) -> Pieces:
    return _on_cut_axis(b, [*pieces[:-1], pieces[0]])


@join("rejoin-extended", "CONCATENATION of the pieces and another tensor")
def _rejoin_extended(b: Builder, pieces: Pieces) -> Pieces:
    return _on_cut_axis(b, [pieces[0], b.other(pieces[0], shape_of(pieces[0]), Role.PART), *pieces[1:]])


@join("rejoin-across", "CONCATENATION of the pieces on another axis")
def _rejoin_across(b: Builder, pieces: Pieces) -> Pieces:
    return [layers.concat(b, pieces, other_axis(b, shape_of(pieces[0])))]


@join("rotate-half", "a negation and CONCATENATION")
def _rotate_half(b: Builder, pieces: Pieces) -> Pieces:
    """As rotary position embeddings do."""
    return _on_cut_axis(b, [layers.negated(b, pieces[-1]), *pieces[:-1]])


@join("branch", "CONV_2D of one piece and CONCATENATION", NHWC, dtypes=FEATURE_MAPS)
def _branch(b: Builder, pieces: Pieces) -> Pieces:
    """As ShuffleNet and CSPNet do: one piece is worked on, and the others pass by."""
    need(len(pieces) > 1, "two pieces or more")
    *others, last = pieces
    return _on_cut_axis(b, [*others, layers.conv(b, last, shape_of(last)[3], (1, 1), like=last)])


@join("residual", "two CONV_2D of one piece and ADD of another", NHWC, dtypes=FEATURE_MAPS)
def _residual(b: Builder, pieces: Pieces) -> Pieces:
    """The first piece is read last, after a tensor has been made that could take its memory."""
    need(len(pieces) == 2, "two pieces; for a slice, add `beside-next`")
    first, y = pieces
    need(shape_of(first) == shape_of(y), "pieces of one shape")
    for _ in range(2):
        y = layers.conv(b, y, shape_of(y)[3], (1, 1))
    return [layers.binary(b, Builtin.ADD, y, first)]
