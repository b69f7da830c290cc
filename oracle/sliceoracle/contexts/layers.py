"""Neighbours as the converter writes them, with their options, weights and biases."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sliceoracle.contexts.builder import FLOAT16_WHOLE, Builder, Inexact, shape_of
from sliceoracle.contexts.evaluation import to_real
from sliceoracle.contexts.operators import Activation, Padding
from sliceoracle.contexts.registry import need
from sliceoracle.dtypes import DTYPES, Array, Shape
from sliceoracle.graph import Builtin, PerChannel, Quantization, Tensor
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.strided_slice import StridedSlice

FAR = 128  # exp(-FAR) is 0 in float32
_FAR_INT8 = 16
_MOST_CHANNELS = 512


def scale_of(x: Tensor) -> float | None:
    return x.quantization.scale if x.quantization else None


def _activation(b: Builder) -> Activation:
    return Activation.RELU if b.has("fused-relu") else Activation.NONE


def unary(b: Builder, code: Builtin, x: Tensor, *options: int) -> Tensor:
    return b.node(code, [x], options, b.result(scale_of(x)))


def saturated(b: Builder, code: Builtin, x: Tensor, *options: int) -> Tensor:
    """LOGISTIC, TANH or SOFTMAX, on inputs so far apart that no rounding can move a result from its limit."""
    if (to_real(b.values[x.name], x) % (_FAR_INT8 if x.quantization else FAR)).any():
        raise Inexact
    fixed = Quantization(1 / 128, 0) if code == Builtin.TANH else Quantization(1 / 256, -128)
    return b.node(code, [x], options, x._replace(quantization=x.quantization and fixed))


def binary(b: Builder, code: Builtin, x: Tensor, y: Tensor, like: Tensor | None = None) -> Tensor:
    if code in (Builtin.MAXIMUM, Builtin.MINIMUM):
        return b.node(code, [x, y])
    scales = scale_of(x) or 1, scale_of(y) or 1
    if code == Builtin.SQUARED_DIFFERENCE:
        return b.node(code, [x, y], (), b.result(min(scales) ** 2))
    scale = math.prod(scales) if code == Builtin.MUL else min(scales)
    result = b.node(code, [x, y], (_activation(b),), like or b.result(scale))
    return _without_zeros(b, result) if code == Builtin.MUL and not b.has("fused-relu") else result


def _without_zeros(b: Builder, product: Tensor) -> Tensor:
    """Correct runtimes differ on the sign of a product that is zero."""
    if product.dtype == "float32" and not b.values[product.name].all():
        raise Inexact
    return product


def negated(b: Builder, x: Tensor) -> Tensor:
    """Quantized like `x`. NEG has no int8 kernel everywhere, so there it is a product."""
    if not x.quantization:
        return _without_zeros(b, b.node(Builtin.NEG, [x]))
    return binary(b, Builtin.MUL, x, b.given(np.array(-1, np.int8), Quantization(1.0, 0)), x)


def concat(b: Builder, parts: Sequence[Tensor], axis: int) -> Tensor:
    need(len(parts) > 1, "two tensors or more to join")
    need(len({part.quantization for part in parts}) == 1, "parts of one quantization")
    return b.node(Builtin.CONCATENATION, parts, (axis, Activation.NONE))


def pack(b: Builder, parts: Sequence[Tensor], axis: int) -> Tensor:
    return b.node(Builtin.PACK, parts, (len(parts), axis))


def reshape(b: Builder, x: Tensor, shape: Shape) -> Tensor:
    return b.node(Builtin.RESHAPE, [x, b.ints(shape)])


def transpose(b: Builder, x: Tensor, order: Sequence[int]) -> Tensor:
    return b.node(Builtin.TRANSPOSE, [x, b.ints(order)])


def shape(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.SHAPE, [x], (DTYPES["int32"].code,), Tensor("", "int32", None))


def box(b: Builder, x: Tensor, axes: Sequence[range]) -> Tensor:
    """A SLICE that keeps these indices."""
    return b.cut(x, Slice(tuple(kept.start for kept in axes), tuple(map(len, axes))))[0]


def strided(b: Builder, x: Tensor, axes: Sequence[range], shrink_mask: int = 0) -> Tensor:
    """A STRIDED_SLICE that keeps these indices."""
    begin, strides = tuple(kept.start for kept in axes), tuple(kept.step for kept in axes)
    end = [kept[-1] + (1 if kept.step > 0 else -1) for kept in axes]
    end_mask = sum(1 << axis for axis, index in enumerate(end) if index < 0)
    ends = tuple(max(index, 0) for index in end)
    return b.cut(x, StridedSlice(begin, ends, strides, end_mask=end_mask, shrink_axis_mask=shrink_mask))[0]


def mixing(b: Builder, outputs: int, taps: int, inputs: int) -> Array:
    """Weights [outputs, taps, inputs] in which every tap and every input counts, yet sums stay small."""
    need(max(inputs, outputs) <= _MOST_CHANNELS, f"at most {_MOST_CHANNELS} channels")
    weights = np.zeros((outputs, taps, inputs))
    output, tap = np.indices((outputs, taps))
    weights[output, tap, (output + tap + 1) % inputs] = b.shuffled(outputs * taps, 2).reshape(outputs, taps) * 2 - 1
    if taps == 1:
        weights[output, tap, output % inputs] += 2
    return weights


def check_sums(b: Builder, x: Tensor, terms: float) -> None:
    """A float16 accumulator must also be exact on the way, in whatever order it adds."""
    if x.dtype == "float32" and terms * np.abs(b.values[x.name]).max(initial=0) + 4 > FLOAT16_WHOLE:
        raise Inexact


def _weights_and_bias(b: Builder, x: Tensor, weights: Array, axis: int, per_channel: bool = True) -> list[Tensor]:
    """`axis` of the weights counts the outputs."""
    count, scale = weights.shape[axis], scale_of(x)
    check_sums(b, x, np.abs(np.moveaxis(weights, axis, 0)).reshape(count, -1).sum(1).max())
    bias = (np.arange(count) * 3 % 7 - 2) * (scale or 1)
    if scale is None:
        return [b.given(weights.astype(np.float32), name="weights"), b.given(bias.astype(np.float32), name="bias")]
    # Weights stay below 64, where x86's 16-bit sums of two products cannot saturate.
    scales = [2.0 ** -(2 + channel % 3) for channel in range(count)]
    tensors = []
    for name, dtype, real, factor, along in (("weights", "int8", weights, 1, axis), ("bias", "int32", bias, scale, 0)):
        each = PerChannel(tuple(factor * s for s in scales), along) if per_channel else None
        whole = None if per_channel else Quantization(factor * scales[0], 0)
        stored = b.exactly(real, Tensor(name, dtype, real.shape, whole, per_channel=each))
        tensors.append(b.given(stored, whole, name=name, per_channel=each))
    return tensors


def _filter(b: Builder, x: Tensor, kernel: tuple[int, int], channels: int) -> list[Tensor]:
    weights = mixing(b, channels, math.prod(kernel), shape_of(x)[3])
    return _weights_and_bias(b, x, weights.reshape(channels, *kernel, -1), 0)


def conv(
    b: Builder,
    x: Tensor,
    channels: int,
    kernel: tuple[int, int] = (3, 3),
    padding: Padding = Padding.SAME,
    stride: int = 1,
    dilation: int = 1,
    like: Tensor | None = None,
) -> Tensor:
    options = (padding, stride, stride, _activation(b), dilation, dilation)
    return b.node(Builtin.CONV_2D, [x, *_filter(b, x, kernel, channels)], options, like or b.result(scale_of(x)))


def depthwise(b: Builder, x: Tensor) -> Tensor:
    weights = mixing(b, shape_of(x)[3], 9, 1).T.reshape(1, 3, 3, -1)
    inputs = [x, *_weights_and_bias(b, x, weights, 3)]
    options = (Padding.SAME, 1, 1, 1, _activation(b), 1, 1)
    return b.node(Builtin.DEPTHWISE_CONV_2D, inputs, options, b.result(scale_of(x)))


def transpose_conv(b: Builder, x: Tensor, result: Shape) -> Tensor:
    """With a stride of 2, and the kernel that gives this result."""
    height, width = (result[axis] - 2 * (shape_of(x)[axis] - 1) for axis in (1, 2))
    weights, bias = _filter(b, x, (height, width), result[3])
    options = (Padding.VALID, 2, 2)
    return b.node(Builtin.TRANSPOSE_CONV, [b.ints(result), weights, x, bias], options, b.result(scale_of(x)))


def fully_connected(b: Builder, x: Tensor, channels: int, *, keep_axes: bool = True) -> Tensor:
    weights = mixing(b, channels, 1, shape_of(x)[-1])[:, 0]
    inputs = [x, *_weights_and_bias(b, x, weights, 0, per_channel=False)]
    options = (_activation(b), 0, keep_axes and len(shape_of(x)) > 2)
    return b.node(Builtin.FULLY_CONNECTED, inputs, options, b.result(scale_of(x)))


def pool(b: Builder, code: Builtin, x: Tensor, size: int, padding: Padding, stride: int) -> Tensor:
    height, width = (size if padding == Padding.SAME else min(size, length) for length in shape_of(x)[1:3])
    return b.node(code, [x], (padding, stride, stride, width, height, Activation.NONE))


def resize(b: Builder, x: Tensor, size: Shape) -> Tensor:
    return b.node(Builtin.RESIZE_NEAREST_NEIGHBOR, [x, b.ints(size)], (False, False))
