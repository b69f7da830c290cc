"""Contexts that choose what a consumer reads: which pieces, and with what second operand."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from sliceoracle.contexts.builder import Builder, MakeOther, Pairs, Pieces, shape_of
from sliceoracle.contexts.registry import Stage, context, need
from sliceoracle.ops.split import with_length

Partner = Callable[[Builder, Pieces, MakeOther], Pairs]


def _pick(name: str, where: str, least: int, choose: Callable[[int], slice]) -> None:
    @context(name, Stage.PICK, where, dtypes=None)
    def pick(b: Builder, pieces: Pieces) -> Pieces:
        need(len(pieces) >= least, f"{least} pieces or more")
        return pieces[choose(len(pieces))]


_pick("only-first", "with only its first piece read", 2, lambda count: slice(1))
_pick("only-middle", "with only a middle piece read", 3, lambda count: slice(count // 2, count // 2 + 1))
_pick("only-last", "with only its last piece read", 2, lambda count: slice(-1, None))
_pick("skip-first", "with its first piece unread", 3, lambda count: slice(1, None))
_pick("skip-second", "with its second piece unread", 3, lambda count: slice(None, None, 2))
_pick("skip-last", "with its last piece unread", 3, lambda count: slice(-1))

context("swapped", Stage.SWITCH, "as the second operand")(lambda: None)
context("fused-relu", Stage.SWITCH, "with a fused RELU")(lambda: None)


def partner(name: str, what: str) -> Callable[[Partner], Partner]:
    return context(f"with-{name}", Stage.PARTNER, f"with {what}")


@partner("constant", "a constant")
def _constant(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    return [(x, other(x, shape_of(x), constant=True)) for x in pieces]


@partner("vector", "a constant vector")
def _vector(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    return [(x, other(x, shape_of(x)[-1:], constant=True)) for x in pieces]


@partner("scalar", "a constant scalar")
def _scalar(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    return [(x, other(x, (), constant=True)) for x in pieces]


@partner("smaller", "a tensor that is broadcast")
def _smaller(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    need(shape_of(pieces[0]), "pieces that have an axis")
    return [(x, other(x, with_length(shape_of(x), b.axis(shape_of(x)), 1))) for x in pieces]


@partner("larger", "a tensor to which it is broadcast")
def _larger(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    def larger(shape: tuple[int, ...]) -> tuple[int, ...]:
        units = [axis for axis, length in enumerate(shape) if length == 1]
        need(units or len(shape) < 4, "pieces with an axis of length 1, or fewer than 4 axes")
        return with_length(shape, units[-1], 3) if units else (3, *shape)

    return [(x, other(x, larger(shape_of(x)))) for x in pieces]


@partner("itself", "itself")
def _itself(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    return [(x, x) for x in pieces]


@partner("next", "the next piece")
def _next(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    need(len(pieces) > 1, "two pieces or more; for a slice, add `beside-next`")
    return list(pairwise(pieces))


@partner("whole", "its own input")
def _whole(b: Builder, pieces: Pieces, other: MakeOther) -> Pairs:
    return [(x, b.operands["input"]) for x in pieces]
