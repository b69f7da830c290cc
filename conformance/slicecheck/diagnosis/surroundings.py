"""Kinds of contexts. One pass of a compiler treats all binary operators alike, or all pieces that nobody reads."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from sliceoracle.contexts import CONTEXTS, Stage

_OPERATORS = {
    "a binary operator": "ADD SUB MUL DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE",
    "a unary operator": "RELU RELU6 LEAKY_RELU PRELU LOGISTIC TANH ABS NEG",
    "a convolution": "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV",
    "a pool or a resize": "MAX_POOL_2D AVERAGE_POOL_2D RESIZE_NEAREST_NEIGHBOR RESIZE_BILINEAR",
    "a matrix product": "FULLY_CONNECTED BATCH_MATMUL",
    "a reduction": "SUM MEAN REDUCE_MAX SOFTMAX",
    "a conversion": "QUANTIZE DEQUANTIZE CAST",
    "a join": "CONCATENATION PACK",
    "a rearrangement": "RESHAPE EXPAND_DIMS TRANSPOSE PAD MIRROR_PAD TILE GATHER REVERSE_V2 UNPACK DEPTH_TO_SPACE "
    "SPACE_TO_DEPTH",
}
_CUTS = {"SLICE", "STRIDED_SLICE", "SPLIT", "SPLIT_V", "split"}
_CHAINED, _UNREAD = "before or after another cut", "a piece that is not read"
_STAGES = {Stage.PICK: _UNREAD, Stage.RESIZE: "an input that had another shape", Stage.SIBLING: "beside another reader"}
# What their words do not say.
_ALSO = {
    "read-twice": "before a binary operator",
    "before-rotate-half": "before a binary operator",
    "before-rejoin-repeated": _UNREAD,
}
# The contexts of these kinds each need a length or a number of pieces of their own, so their minimal calls differ.
SHAPED = frozenset({*_STAGES.values(), _CHAINED})
KINDS = SHAPED | {f"{side} {kind}" for side in ("before", "after") for kind in _OPERATORS}


def kinds_of(context: Iterable[str]) -> frozenset[str]:
    """In words, such as "before a convolution". A context may be of several kinds, or of none."""
    return frozenset().union(*map(_kinds, context))


def arrangement(context: Iterable[str]) -> frozenset[str]:
    """All of it but which operators make the input and read the pieces."""
    rest = (name for name in context if CONTEXTS[name].stage != Stage.CONSUMER and not name.startswith("after-"))
    return frozenset(_STAGES.get(CONTEXTS[name].stage, name) for name in rest if name not in _ALSO)


@cache
def _kinds(name: str) -> frozenset[str]:
    context = CONTEXTS[name]
    side, *words = re.findall(r"\w+", context.where)
    found = {f"{side} {kind}" for kind, operators in _OPERATORS.items() if set(words) & set(operators.split())}
    return KINDS & {*found, _CHAINED if _CUTS & set(words) else None, _STAGES.get(context.stage), _ALSO.get(name)}
