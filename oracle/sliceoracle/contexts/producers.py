"""Contexts that make the operator's input. Each is given the shape to make, and reads `b.source`."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import Builder, Role
from sliceoracle.contexts.operators import Padding, float_option
from sliceoracle.contexts.registry import FEATURE_MAPS, IMAGES, MATRIX, Stage, context, need
from sliceoracle.dtypes import Shape
from sliceoracle.graph import Builtin, Quantization, Tensor
from sliceoracle.ops.split import Split, with_length
from sliceoracle.ops.split_v import SplitV

Producer = Callable[[Builder, Shape], Tensor]


def producer(name: str, what: str, **limits: Any) -> Callable[[Producer], Producer]:
    return context(f"after-{name}", Stage.PRODUCER, f"after {what}", **limits)


def other_axis(b: Builder, shape: Shape) -> int:
    """The last axis that is not the one cut, and is longer than 1."""
    axes = [axis for axis, length in enumerate(shape) if length > 1 and axis != b.axis(shape)]
    need(axes, "a second axis that is longer than 1")
    return axes[-1]


@context("of-constant", Stage.PRODUCER, "of a constant")
def _constant(b: Builder, shape: Shape) -> Tensor:
    return b.data(shape, constant=True)


@producer("shape", "SHAPE", dtypes=("int32",), ranks=range(1, 2))
def _shape(b: Builder, shape: Shape) -> Tensor:
    rank = b.situation.shape[0]
    need(rank <= 6, "an input of at most 6 elements")
    stretch = shape[0] - rank  # resizing changes the lengths that are measured, and not their number
    return layers.shape(b, b.data(tuple(length + stretch for length in (2, 5, 3, 4, 7, 6)[:rank])))


# Elementwise


def _arithmetic(b: Builder, code: Builtin, shape: Shape, other: Shape, constant: bool = False) -> Tensor:
    x, role = b.source(shape), Role.FACTOR if code == Builtin.MUL else Role.ADDEND
    return layers.binary(b, code, x, b.other(x, other, role, constant=constant))


@producer("add", "ADD")
def _add(b: Builder, shape: Shape) -> Tensor:
    return _arithmetic(b, Builtin.ADD, shape, shape)


@producer("mul", "MUL")
def _mul(b: Builder, shape: Shape) -> Tensor:
    return _arithmetic(b, Builtin.MUL, shape, shape)


@producer("double", "ADD of a tensor to itself")
def _double(b: Builder, shape: Shape) -> Tensor:
    x = b.source(shape)
    return layers.binary(b, Builtin.ADD, x, x)


@producer("bias", "ADD of a constant vector")
def _bias(b: Builder, shape: Shape) -> Tensor:
    return _arithmetic(b, Builtin.ADD, shape, shape[-1:], constant=True)


@producer("scale", "MUL by a constant vector")
def _scale(b: Builder, shape: Shape) -> Tensor:
    return _arithmetic(b, Builtin.MUL, shape, shape[-1:], constant=True)


@producer("broadcast", "SUB that broadcasts on the cut axis")
def _broadcast(b: Builder, shape: Shape) -> Tensor:
    return _arithmetic(b, Builtin.SUB, shape, with_length(shape, b.axis(shape), 1))


@producer("relu", "RELU", dtypes=FEATURE_MAPS)
def _relu(b: Builder, shape: Shape) -> Tensor:
    return layers.unary(b, Builtin.RELU, b.source(shape))


@producer("logistic", "LOGISTIC", dtypes=("float32",), grain=layers.FAR)
def _logistic(b: Builder, shape: Shape) -> Tensor:
    return layers.saturated(b, Builtin.LOGISTIC, b.source(shape))


@producer("softmax", "SOFTMAX", dtypes=("float32",), ranks=range(1, 5), grain=layers.FAR)
def _softmax(b: Builder, shape: Shape) -> Tensor:
    return layers.saturated(b, Builtin.SOFTMAX, b.source(shape), float_option(1))


@producer("quantize", "QUANTIZE", dtypes=("int8",), largest=30)
def _quantize(b: Builder, shape: Shape) -> Tensor:
    return b.node(Builtin.QUANTIZE, [b.numbers(shape, "float32", None)], like=b.result(None))


@producer("requantize", "QUANTIZE from another scale", dtypes=("int8",))
def _requantize(b: Builder, shape: Shape) -> Tensor:
    assert b.situation.quantization
    coarser = Quantization(2 * b.situation.quantization.scale, 9)
    return layers.unary(b, Builtin.QUANTIZE, b.numbers(shape, "int8", coarser))


@producer("dequantize", "DEQUANTIZE", dtypes=("float32",))
def _dequantize(b: Builder, shape: Shape) -> Tensor:
    return layers.unary(b, Builtin.DEQUANTIZE, b.numbers(shape, "int8", Quantization(1.0, -3)))


# Layers with weights or a window


@producer("conv-1x1", "a 1x1 CONV_2D", **IMAGES)
def _pointwise(b: Builder, shape: Shape) -> Tensor:
    return layers.conv(b, b.source((*shape[:3], shape[3] + 1)), shape[3], (1, 1))


@producer("conv-same", "a padded CONV_2D", **IMAGES)
def _conv_same(b: Builder, shape: Shape) -> Tensor:
    return layers.conv(b, b.source((*shape[:3], 3)), shape[3])


@producer("conv-strided", "a strided CONV_2D", **IMAGES)
def _conv_strided(b: Builder, shape: Shape) -> Tensor:
    n, h, w, c = shape
    return layers.conv(b, b.source((n, 2 * h + 1, 2 * w + 1, 3)), c, padding=Padding.VALID, stride=2)


@producer("depthwise", "DEPTHWISE_CONV_2D", **IMAGES)
def _depthwise(b: Builder, shape: Shape) -> Tensor:
    return layers.depthwise(b, b.source(shape))


@producer("transpose-conv", "TRANSPOSE_CONV", **IMAGES)
def _transpose_conv(b: Builder, shape: Shape) -> Tensor:
    n, h, w, _ = shape
    return layers.transpose_conv(b, b.source((n, h // 2 or 1, w // 2 or 1, 3)), shape)


@producer("max-pool", "MAX_POOL_2D", **IMAGES)
def _max_pool(b: Builder, shape: Shape) -> Tensor:
    n, h, w, c = shape
    return layers.pool(b, Builtin.MAX_POOL_2D, b.source((n, 2 * h, 2 * w, c)), 2, Padding.VALID, 2)


@producer("average-pool", "AVERAGE_POOL_2D", grain=4, largest=500, **IMAGES)
def _average_pool(b: Builder, shape: Shape) -> Tensor:
    return layers.pool(b, Builtin.AVERAGE_POOL_2D, b.source(shape), 2, Padding.SAME, 1)


@producer("resize", "RESIZE_NEAREST_NEIGHBOR", **IMAGES)
def _resize(b: Builder, shape: Shape) -> Tensor:
    n, h, w, c = shape
    need(h % 2 == 0 or w % 2 == 0, "an even height or width")
    return layers.resize(b, b.source((n, h if h % 2 else h // 2, w if w % 2 else w // 2, c)), (h, w))


@producer("fully-connected", "FULLY_CONNECTED", dtypes=FEATURE_MAPS, ranks=MATRIX)
def _fully_connected(b: Builder, shape: Shape) -> Tensor:
    return layers.fully_connected(b, b.source((*shape[:-1], shape[-1] + 1)), shape[-1])


# Operators that move data


def _joined(b: Builder, shape: Shape, axis: int, seams: set[int]) -> Tensor:
    edges = sorted({0, shape[axis]} | {seam for seam in seams if 0 < seam < shape[axis]})
    return layers.concat(b, [b.source(with_length(shape, axis, end - start)) for start, end in pairwise(edges)], axis)


def _seams(b: Builder, axis: int) -> set[int]:
    spans = [window.axes[axis] for window in b.situation.windows if window.axes[axis]]
    return {min(span) for span in spans} | {max(span) + 1 for span in spans}


@producer("concat", "CONCATENATION of what it cuts out")
def _concat(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    inner = {seam for seam in _seams(b, axis) if 0 < seam < shape[axis]}
    return _joined(b, shape, axis, inner or {shape[axis] // 2})


@producer("concat-uneven", "CONCATENATION with other seams")
def _concat_uneven(b: Builder, shape: Shape) -> Tensor:
    """As many parts as `after-concat` has, so that counting them is no proof that they match."""
    axis = b.axis(shape)
    inner = sorted(seam for seam in _seams(b, axis) if 0 < seam < shape[axis])
    step = 1 if inner and inner[-1] + 1 < shape[axis] else -1
    return _joined(b, shape, axis, {seam + step for seam in inner if seam + step} or {1})


@producer("concat-wide", "CONCATENATION with a piece inside one part")
def _concat_wide(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    span = b.situation.windows[len(b.situation.windows) // 2].axes[axis]
    need(span and min(span) > 1, "a piece that starts at 2 or later")
    return _joined(b, shape, axis, {min(span) - 1, max(span) + 2})


@producer("concat-unequal", "CONCATENATION of three unequal parts")
def _concat_unequal(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    need(shape[axis] >= 6, "a cut axis of 6 or more")
    return _joined(b, shape, axis, {1, 3})


@producer("concat-across", "CONCATENATION on another axis")
def _concat_across(b: Builder, shape: Shape) -> Tensor:
    axis = other_axis(b, shape)
    return _joined(b, shape, axis, {shape[axis] // 2})


@producer("pack", "PACK")
def _pack(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    need(shape[axis] <= 32, "a cut axis of at most 32")
    return layers.pack(b, [b.source(shape[:axis] + shape[axis + 1 :]) for _ in range(shape[axis])], axis)


@producer("unpack", "UNPACK", ranks=range(1, 5))
def _unpack(b: Builder, shape: Shape) -> Tensor:
    first, second = b.node_with_outputs(Builtin.UNPACK, [b.source((2, *shape))], (2, 0))
    b.kept.append(first)
    return second


@producer("reshape", "RESHAPE")
def _reshape(b: Builder, shape: Shape) -> Tensor:
    return layers.reshape(b, b.source((1, math.prod(shape))), shape)


@producer("regroup", "RESHAPE that keeps the rank", ranks=range(2, 6))
def _regroup(b: Builder, shape: Shape) -> Tensor:
    return layers.reshape(b, b.source((*shape[:-2], shape[-1], shape[-2])), shape)


@producer("expand-dims", "EXPAND_DIMS", ranks=range(2, 6))
def _expand_dims(b: Builder, shape: Shape) -> Tensor:
    need(1 in shape, "an axis of length 1")
    axis = shape.index(1)
    return b.node(Builtin.EXPAND_DIMS, [b.source(shape[:axis] + shape[axis + 1 :]), b.ints(axis)])


@producer("squeeze", "RESHAPE that drops an axis", ranks=range(1, 5))
def _squeeze(b: Builder, shape: Shape) -> Tensor:
    return layers.reshape(b, b.source((1, *shape)), shape)


def _transposed(b: Builder, shape: Shape, order: list[int]) -> Tensor:
    return layers.transpose(b, b.source(tuple(shape[axis] for axis in np.argsort(order))), order)


def channels_last(rank: int) -> list[int]:
    """The order that turns NCHW into NHWC, and its like at other ranks."""
    return [0, *range(2, rank), 1] if rank > 2 else [1, 0]


@producer("transpose", "TRANSPOSE to channels last", ranks=range(2, 6))
def _transpose(b: Builder, shape: Shape) -> Tensor:
    return _transposed(b, shape, channels_last(len(shape)))


@producer("transpose-first", "TRANSPOSE to channels first", ranks=range(2, 6))
def _transpose_first(b: Builder, shape: Shape) -> Tensor:
    return _transposed(b, shape, np.argsort(channels_last(len(shape))).tolist())


@producer("pad", "PAD")
def _pad(b: Builder, shape: Shape) -> Tensor:
    """One index before and after the cut axis, and the height and the width, as far as they have room."""
    axes = {b.axis(shape), *((1, 2) if len(shape) == 4 else ())}
    widths = [(int(n > 2), int(n > 3)) if axis in axes else (0, 0) for axis, n in enumerate(shape)]
    need(any(map(any, widths)), "a cut axis of 3 or more")
    inner = tuple(length - sum(pair) for length, pair in zip(shape, widths, strict=True))
    return b.node(Builtin.PAD, [b.source(inner), b.ints(widths)])


@producer("pad-wide", "PAD with more in front than behind")
def _pad_wide(b: Builder, shape: Shape) -> Tensor:
    cut = b.axis(shape)
    need(shape[cut] >= 5, "a cut axis of 5 or more")
    widths = [(3, 1) if axis == cut else (0, 0) for axis in range(len(shape))]
    return b.node(Builtin.PAD, [b.source(with_length(shape, cut, shape[cut] - 4)), b.ints(widths)])


@producer("tile", "TILE")
def _tile(b: Builder, shape: Shape) -> Tensor:
    axis = other_axis(b, shape)
    times = with_length((1,) * len(shape), axis, shape[axis])
    return b.node(Builtin.TILE, [b.source(with_length(shape, axis, 1)), b.ints(times)])


@producer("tile-along", "TILE of the cut axis")
def _tile_along(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    need(shape[axis] % 2 == 0, "a cut axis of even length")
    times = with_length((1,) * len(shape), axis, 2)
    return b.node(Builtin.TILE, [b.source(with_length(shape, axis, shape[axis] // 2)), b.ints(times)])


@producer("gather", "GATHER")
def _gather(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    x = b.source(with_length(shape, axis, shape[axis] + 1))
    return b.node(Builtin.GATHER, [x, b.ints(b.shuffled(shape[axis], shape[axis] + 1))], (axis, 0))


@producer("reverse", "REVERSE_V2")
def _reverse(b: Builder, shape: Shape) -> Tensor:
    return b.node(Builtin.REVERSE_V2, [b.source(shape), b.ints([b.axis(shape)])])


# Another cut


@producer("slice", "SLICE")
def _slice(b: Builder, shape: Shape) -> Tensor:
    x = b.source(tuple(n + 3 if n > 1 else 1 for n in shape))
    return layers.box(b, x, [range(1, n + 1) if n > 1 else range(1) for n in shape])


def _restrided(b: Builder, shape: Shape, length: int, kept: range) -> Tensor:
    cut = b.axis(shape)
    x = b.source(with_length(shape, cut, length))
    return layers.strided(b, x, [kept if axis == cut else range(n) for axis, n in enumerate(shape)])


@producer("strided-slice", "STRIDED_SLICE with a stride of 2")
def _strided_slice(b: Builder, shape: Shape) -> Tensor:
    length = shape[b.axis(shape)]
    return _restrided(b, shape, 2 * length + 1, range(1, 2 * length, 2))


@producer("reversal", "STRIDED_SLICE that reverses")
def _reversal(b: Builder, shape: Shape) -> Tensor:
    length = shape[b.axis(shape)]
    return _restrided(b, shape, length + 1, range(length, 0, -1))


@producer("shrink", "STRIDED_SLICE that drops an axis", ranks=range(1, 5))
def _shrink(b: Builder, shape: Shape) -> Tensor:
    return layers.strided(b, b.source((3, *shape)), [range(1, 2), *map(range, shape)], shrink_mask=1)


@producer("split", "SPLIT")
def _split(b: Builder, shape: Shape) -> Tensor:
    axis = b.axis(shape)
    first, second = b.cut(b.source(with_length(shape, axis, 2 * shape[axis])), Split(axis, 2))
    b.kept.append(first)
    return second


@producer("split-across", "SPLIT_V on another axis")
def _split_across(b: Builder, shape: Shape) -> Tensor:
    axis = other_axis(b, shape)
    first, second = b.cut(b.source(with_length(shape, axis, shape[axis] + 1)), SplitV(axis, (1, shape[axis])))
    b.kept.append(first)
    return second
