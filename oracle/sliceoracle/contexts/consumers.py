"""Contexts that read the operator's pieces. Where a case names several, each reads the results of the one before."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import Builder, Pieces, shape_of
from sliceoracle.contexts.operators import Activation, Padding
from sliceoracle.contexts.producers import channels_last, other_axis
from sliceoracle.contexts.registry import FEATURE_MAPS, IMAGES, MATRIX, SOME_AXES, Stage, context, need
from sliceoracle.graph import Builtin, Quantization, Tensor
from sliceoracle.ops.split import Split, with_length
from sliceoracle.ops.split_v import SplitV

Consumer = Callable[[Builder, Tensor], Tensor | Pieces]


def consumer(name: str, what: str, **limits: Any) -> Callable[[Consumer], Consumer]:
    """Registers a neighbour that each piece gets for itself."""

    def register(read: Consumer) -> Consumer:
        def read_each(b: Builder, pieces: Pieces) -> Pieces:
            results = [read(b, piece) for piece in pieces]
            return [y for result in results for y in (result if isinstance(result, list) else [result])]

        context(f"before-{name}", Stage.CONSUMER, f"before {what}", **limits)(read_each)
        return read

    return register


# Layers with weights or a window


def _channels(x: Tensor) -> int:
    """Not the input's number, so that the two cannot be mixed up unseen."""
    return shape_of(x)[-1] + 1


@consumer("conv-1x1", "a 1x1 CONV_2D", **IMAGES)
def _pointwise(b: Builder, x: Tensor) -> Tensor:
    return layers.conv(b, x, _channels(x), (1, 1))


@consumer("conv-same", "a padded CONV_2D", **IMAGES)
def _conv_same(b: Builder, x: Tensor) -> Tensor:
    return layers.conv(b, x, _channels(x))


@consumer("conv-valid", "an unpadded CONV_2D", **IMAGES)
def _conv_valid(b: Builder, x: Tensor) -> Tensor:
    _, height, width, _ = shape_of(x)
    return layers.conv(b, x, _channels(x), (min(3, height), min(3, width)), Padding.VALID)


@consumer("conv-strided", "a strided CONV_2D", **IMAGES)
def _conv_strided(b: Builder, x: Tensor) -> Tensor:
    return layers.conv(b, x, _channels(x), stride=2)


@consumer("conv-dilated", "a dilated CONV_2D", **IMAGES)
def _conv_dilated(b: Builder, x: Tensor) -> Tensor:
    return layers.conv(b, x, _channels(x), dilation=2)


@consumer("depthwise", "DEPTHWISE_CONV_2D", **IMAGES)
def _depthwise(b: Builder, x: Tensor) -> Tensor:
    return layers.depthwise(b, x)


@consumer("transpose-conv", "TRANSPOSE_CONV", **IMAGES)
def _transpose_conv(b: Builder, x: Tensor) -> Tensor:
    n, h, w, _ = shape_of(x)
    return layers.transpose_conv(b, x, (n, 2 * h + 1, 2 * w + 1, _channels(x)))


@consumer("max-pool", "a padded MAX_POOL_2D", **IMAGES)
def _max_pool(b: Builder, x: Tensor) -> Tensor:
    return layers.pool(b, Builtin.MAX_POOL_2D, x, 3, Padding.SAME, 1)


@consumer("max-pool-strided", "a strided MAX_POOL_2D", **IMAGES)
def _max_pool_strided(b: Builder, x: Tensor) -> Tensor:
    return layers.pool(b, Builtin.MAX_POOL_2D, x, 2, Padding.VALID, 2)


@consumer("average-pool", "AVERAGE_POOL_2D", grain=4, largest=500, **IMAGES)
def _average_pool(b: Builder, x: Tensor) -> Tensor:
    return layers.pool(b, Builtin.AVERAGE_POOL_2D, x, 2, Padding.SAME, 1)


@consumer("resize", "RESIZE_NEAREST_NEIGHBOR", **IMAGES)
def _resize(b: Builder, x: Tensor) -> Tensor:
    return layers.resize(b, x, tuple(2 * length for length in shape_of(x)[1:3]))


@consumer("bilinear", "RESIZE_BILINEAR", grain=4, **IMAGES)
def _bilinear(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.RESIZE_BILINEAR, [x, b.ints([2 * length for length in shape_of(x)[1:3]])])


@consumer("fully-connected", "FULLY_CONNECTED", dtypes=FEATURE_MAPS, ranks=MATRIX)
def _fully_connected(b: Builder, x: Tensor) -> Tensor:
    return layers.fully_connected(b, x, _channels(x))


@consumer("fully-connected-flat", "FULLY_CONNECTED that flattens", dtypes=FEATURE_MAPS, ranks=MATRIX)
def _fully_connected_flat(b: Builder, x: Tensor) -> Tensor:
    return layers.fully_connected(b, x, _channels(x), keep_axes=False)


@consumer("weighing", "FULLY_CONNECTED, as its weights", dtypes=("float32",), ranks=range(2, 3))
def _weighing(b: Builder, x: Tensor) -> Tensor:
    outputs, depth = shape_of(x)
    layers.check_sums(b, x, 3)
    data = b.given(layers.mixing(b, depth, 1, depth)[:, 0].astype(np.float32), constant=False)
    bias = b.given(np.ones(outputs, np.float32), name="bias")
    return b.node(Builtin.FULLY_CONNECTED, [data, x, bias], (Activation.NONE, 0, False))


@consumer("matmul", "BATCH_MATMUL", dtypes=FEATURE_MAPS, ranks=MATRIX)
def _matmul(b: Builder, x: Tensor) -> Tensor:
    *batch, _, depth = shape_of(x)
    weights = np.broadcast_to(layers.mixing(b, depth + 1, 1, depth)[:, 0], (*batch, depth + 1, depth))
    layers.check_sums(b, x, 3)
    y = b.given(weights.astype(x.dtype, order="C"), x.quantization and Quantization(1.0, 0), constant=False)
    inputs = [y, x] if b.has("swapped") else [x, y]
    return b.node(Builtin.BATCH_MATMUL, inputs, (False, True), b.result(layers.scale_of(x)))


@consumer("sum", "SUM", dtypes=("float32", "int32"), ranks=SOME_AXES)
def _sum(b: Builder, x: Tensor) -> Tensor:
    """Not in int8, which TensorFlow 2.22's reference kernel gets wrong."""
    axis = b.axis(shape_of(x))
    layers.check_sums(b, x, shape_of(x)[axis])
    return b.node(Builtin.SUM, [x, b.ints([axis])], (True,))


@consumer("reduce-max", "REDUCE_MAX", ranks=SOME_AXES)
def _reduce_max(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.REDUCE_MAX, [x, b.ints([b.axis(shape_of(x))])], (False,))


@consumer("mean", "MEAN over height and width", **IMAGES)
def _mean(b: Builder, x: Tensor) -> Tensor:
    count = math.prod(shape_of(x)[1:3])
    need(count.bit_count() == 1, "a height and a width that are powers of two")
    layers.check_sums(b, x, count)
    return b.node(Builtin.MEAN, [x, b.ints([1, 2])], (True,), b.result((layers.scale_of(x) or 1) / count))


# Operators that move data


@consumer("reshape", "RESHAPE")
def _reshape(b: Builder, x: Tensor) -> Tensor:
    return layers.reshape(b, x, (1, -1))


@consumer("regroup", "RESHAPE that keeps the rank", ranks=range(2, 6))
def _regroup(b: Builder, x: Tensor) -> Tensor:
    *outer, rows, columns = shape_of(x)
    return layers.reshape(b, x, (*outer, columns, rows))


@consumer("squeeze", "RESHAPE that drops axes")
def _squeeze(b: Builder, x: Tensor) -> Tensor:
    need(1 in shape_of(x), "a piece with an axis of length 1")
    return layers.reshape(b, x, b.values[x.name].squeeze().shape)


@consumer("expand-dims", "EXPAND_DIMS", ranks=range(5))
def _expand_dims(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.EXPAND_DIMS, [x, b.ints(min(b.situation.axis, len(shape_of(x))))])


@consumer("transpose", "TRANSPOSE to channels first", ranks=range(2, 6))
def _transpose(b: Builder, x: Tensor) -> Tensor:
    return layers.transpose(b, x, np.argsort(channels_last(len(shape_of(x)))).tolist())


@consumer("transpose-last", "TRANSPOSE to channels last", ranks=range(2, 6))
def _transpose_last(b: Builder, x: Tensor) -> Tensor:
    return layers.transpose(b, x, channels_last(len(shape_of(x))))


@consumer("swap-axes", "TRANSPOSE of height and width", ranks=range(3, 6))
def _swap_axes(b: Builder, x: Tensor) -> Tensor:
    return layers.transpose(b, x, [0, 2, 1, *range(3, len(shape_of(x)))])


def _margins(b: Builder, x: Tensor) -> Tensor:
    """The cut axis, where the real neighbours lie in the padding's place, and the height and the width."""
    shape = shape_of(x)
    axes = {b.axis(shape), *((1, 2) if len(shape) == 4 else ())}
    return b.ints([(1, 1) if axis in axes else (0, 0) for axis in range(len(shape))])


@consumer("pad", "PAD", ranks=SOME_AXES)
def _pad(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.PAD, [x, _margins(b, x)])


@consumer("mirror-pad", "MIRROR_PAD", **IMAGES)
def _mirror_pad(b: Builder, x: Tensor) -> Tensor:
    symmetric = 1
    return b.node(Builtin.MIRROR_PAD, [x, _margins(b, x)], (symmetric,))


@consumer("depth-to-space", "DEPTH_TO_SPACE", **IMAGES)
def _depth_to_space(b: Builder, x: Tensor) -> Tensor:
    need(shape_of(x)[3] % 4 == 0, "channels that are a multiple of 4")
    return b.node(Builtin.DEPTH_TO_SPACE, [x], (2,))


@consumer("space-to-depth", "SPACE_TO_DEPTH", **IMAGES)
def _space_to_depth(b: Builder, x: Tensor) -> Tensor:
    need(all(length % 2 == 0 for length in shape_of(x)[1:3]), "an even height and width")
    return b.node(Builtin.SPACE_TO_DEPTH, [x], (2,))


@consumer("tile", "TILE", ranks=SOME_AXES)
def _tile(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.TILE, [x, b.ints(with_length((1,) * len(shape_of(x)), b.axis(shape_of(x)), 2))])


@consumer("gather", "GATHER", ranks=SOME_AXES)
def _gather(b: Builder, x: Tensor) -> Tensor:
    axis = b.axis(shape_of(x))
    return b.node(Builtin.GATHER, [x, b.ints([shape_of(x)[axis] - 1, 0])], (axis, 0))


@consumer("reverse", "REVERSE_V2", ranks=SOME_AXES)
def _reverse(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.REVERSE_V2, [x, b.ints([b.axis(shape_of(x))])])


@consumer("unpack", "UNPACK", ranks=SOME_AXES)
def _unpack(b: Builder, x: Tensor) -> Pieces:
    axis = b.axis(shape_of(x))
    need(0 < shape_of(x)[axis] <= 16, "pieces of 1 to 16 on the cut axis")
    return b.node_with_outputs(Builtin.UNPACK, [x], (shape_of(x)[axis], axis))


@consumer("shape", "SHAPE", ranks=SOME_AXES)
def _shape(b: Builder, x: Tensor) -> Pieces:
    return [b.node(Builtin.RESHAPE, [b.data((math.prod(shape_of(x)),)), layers.shape(b, x)]), x]


@consumer("new-shape", "PACK and RESHAPE", dtypes=("int32",), ranks=range(2))
def _new_shape(b: Builder, x: Tensor) -> Tensor:
    """Lengths that were cut from a shape give another tensor its shape."""
    need("after-shape" in b.situation.context, "`after-shape`")
    shape = layers.concat(b, [x, b.ints([-1])], 0) if shape_of(x) else layers.pack(b, [x, b.ints(-1)], 0)
    return b.node(Builtin.RESHAPE, [b.data((2 * int(b.values[x.name].prod()),)), shape])


# Another cut


@consumer("slice", "SLICE", ranks=SOME_AXES)
def _slice(b: Builder, x: Tensor) -> Tensor:
    return layers.box(b, x, [range(int(length > 1), length) for length in shape_of(x)])


def _restrided(b: Builder, x: Tensor, kept: slice, shrink: bool = False) -> Tensor:
    cut = b.axis(shape_of(x))
    axes = [range(length)[kept] if axis == cut else range(length) for axis, length in enumerate(shape_of(x))]
    need(all(axes), "longer pieces")
    return layers.strided(b, x, axes, 1 << cut if shrink else 0)


@consumer("strided-slice", "STRIDED_SLICE with a stride of 2", ranks=SOME_AXES)
def _strided_slice(b: Builder, x: Tensor) -> Tensor:
    length = shape_of(x)[b.axis(shape_of(x))]
    return _restrided(b, x, slice(1 - length % 2, None, 2))


@consumer("reversal", "STRIDED_SLICE that reverses", ranks=SOME_AXES)
def _reversal(b: Builder, x: Tensor) -> Tensor:
    return _restrided(b, x, slice(None, None, -1))


@consumer("shrink", "STRIDED_SLICE that drops an axis", ranks=SOME_AXES)
def _shrink(b: Builder, x: Tensor) -> Tensor:
    return _restrided(b, x, slice(-1, None), shrink=True)


def _halved(b: Builder, x: Tensor, axis: int) -> Pieces:
    length = shape_of(x)[axis]
    if length < 2:
        return [x]
    return b.cut(x, SplitV(axis, (1, length - 1)) if length % 2 else Split(axis, 2))


@consumer("split", "a split", ranks=SOME_AXES)
def _split(b: Builder, x: Tensor) -> Pieces:
    return _halved(b, x, b.axis(shape_of(x)))


@consumer("split-across", "a split on another axis", ranks=range(2, 6))
def _split_across(b: Builder, x: Tensor) -> Pieces:
    return _halved(b, x, other_axis(b, shape_of(x)))
