"""The operators that serve as neighbours: how a model states each, and what it computes.

They compute on real numbers in float64, which holds all that a context makes without rounding.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sliceoracle.dtypes import Array
from sliceoracle.graph import Builtin

Options = tuple[int, ...]


class Padding(IntEnum):
    SAME = 0
    VALID = 1


class Activation(IntEnum):
    NONE = 0
    RELU = 1


class Neighbour(NamedTuple):
    compute: Callable[..., Any]  # from the options and the inputs to one array, or a list of them
    options_type: int = 0  # BuiltinOptions in the schema
    int8_version: int = 2
    activation: int | None = None  # the place of the fused activation among the options
    saturates: bool = False  # it may give 1, for which int8 has only its largest value


def float_option(value: float) -> int:
    """Options are held as the 32 bits that the file has."""
    return int(struct.unpack("<i", struct.pack("<f", value))[0])


def _taps(x: Array, kernel: tuple[int, ...], options: Options, dilation: Options = (1, 1), fill: float = 0) -> Array:
    """What each place of the kernel sees: [kernel row, kernel column, N, H, W, C]."""
    padding, stride_w, stride_h = options[:3]
    for axis, size, stride, gap in ((1, kernel[0], stride_h, dilation[1]), (2, kernel[1], stride_w, dilation[0])):
        reach, length = (size - 1) * gap + 1, x.shape[axis]
        if padding == Padding.SAME:
            total = max(0, (-(-length // stride) - 1) * stride + reach - length)
            widths = [(total // 2, total - total // 2) if a == axis else (0, 0) for a in range(x.ndim)]
            x = np.pad(x, widths, constant_values=fill)
        windows = np.lib.stride_tricks.sliding_window_view(x, reach, axis)[..., ::gap]
        x = windows[(slice(None),) * axis + (slice(None, None, stride),)]
    return np.moveaxis(x, (4, 5), (0, 1))


def _conv(options: Options, x: Array, weights: Array, bias: Array) -> Any:
    taps = _taps(x, weights.shape[1:3], options, options[4:6])
    return np.tensordot(taps, weights, ((0, 1, 5), (1, 2, 3))) + bias


def _depthwise(options: Options, x: Array, weights: Array, bias: Array) -> Any:
    taps = _taps(x, weights.shape[1:3], options, options[5:7])
    return np.einsum("ijnhwc,ijc->nhwc", taps, weights[0]) + bias


def _transpose_conv(options: Options, shape: Array, weights: Array, x: Array, bias: Array) -> Any:
    """Only with VALID padding."""
    _, stride_w, stride_h = options[:3]
    y = np.zeros(shape.tolist())
    for i, j in np.ndindex(weights.shape[1:3]):
        y[:, i::stride_h, j::stride_w][:, : x.shape[1], : x.shape[2]] += x @ weights[:, i, j].T
    return y + bias


def _max_pool(options: Options, x: Array) -> Any:
    return _taps(x, (options[4], options[3]), options, fill=-np.inf).max((0, 1))


def _average_pool(options: Options, x: Array) -> Any:
    return np.nanmean(_taps(x, (options[4], options[3]), options, fill=np.nan), (0, 1))


def _fully_connected(options: Options, x: Array, weights: Array, bias: Array) -> Any:
    keeps_axes = options[2]
    return (x if keeps_axes else x.reshape(-1, weights.shape[1])) @ weights.T + bias


def _matmul(options: Options, a: Array, b: Array) -> Any:
    return (a.swapaxes(-1, -2) if options[0] else a) @ (b.swapaxes(-1, -2) if options[1] else b)


def _resize(options: Options, x: Array, size: Array) -> Any:
    rows, columns = (np.arange(new) * old // new for old, new in zip(x.shape[1:3], size.tolist(), strict=True))
    return x[:, rows][:, :, columns]


def _bilinear(options: Options, x: Array, size: Array) -> Any:
    for axis, new in enumerate(size.tolist(), 1):
        old = x.shape[axis]
        weights = [np.interp(np.arange(new) * old / new, range(old), unit) for unit in np.eye(old)]
        x = np.moveaxis(np.moveaxis(x, axis, -1) @ weights, -1, axis)
    return x


def _depth_to_space(options: Options, x: Array) -> Any:
    (n, h, w, _), block = x.shape, options[0]
    return x.reshape(n, h, w, block, block, -1).swapaxes(2, 3).reshape(n, h * block, w * block, -1)


def _space_to_depth(options: Options, x: Array) -> Any:
    (n, h, w, c), block = x.shape, options[0]
    return x.reshape(n, h // block, block, w // block, block, c).swapaxes(2, 3).reshape(n, h // block, w // block, -1)


def _softmax(options: Options, x: Array) -> Any:
    largest = x == x.max(-1, keepdims=True)
    return largest / largest.sum(-1, keepdims=True)


def _leaky_relu(options: Options, x: Array) -> Any:
    return np.where(x < 0, x * struct.unpack("<f", struct.pack("<i", options[0]))[0], x)


def _reducer(reduce: Callable[..., Any]) -> Neighbour:
    return Neighbour(lambda o, x, axes: reduce(x, tuple(axes.ravel().tolist()), keepdims=bool(o[0])), 27)


OPERATORS: dict[int, Neighbour] = {
    Builtin.ADD: Neighbour(lambda o, a, b: a + b, 11, activation=0),
    Builtin.SUB: Neighbour(lambda o, a, b: a - b, 28, activation=0),
    # Version 3, since the scales of our operands multiply to the scale of the product.
    Builtin.MUL: Neighbour(lambda o, a, b: a * b, 21, 3, activation=0),
    Builtin.DIV: Neighbour(lambda o, a, b: a / b, 29),
    Builtin.SQUARED_DIFFERENCE: Neighbour(lambda o, a, b: (a - b) ** 2, 76),
    Builtin.MAXIMUM: Neighbour(lambda o, a, b: np.maximum(a, b)),
    Builtin.MINIMUM: Neighbour(lambda o, a, b: np.minimum(a, b)),
    Builtin.RELU: Neighbour(lambda o, x: np.maximum(x, 0)),
    Builtin.RELU6: Neighbour(lambda o, x: np.clip(x, 0, 6)),
    Builtin.LEAKY_RELU: Neighbour(_leaky_relu, 75, 1),
    Builtin.PRELU: Neighbour(lambda o, x, slopes: np.where(x < 0, x * slopes, x), 0, 1),
    # These three get only inputs that lie so far apart that each result has reached its limit.
    Builtin.LOGISTIC: Neighbour(lambda o, x: (np.sign(x) + 1) / 2, saturates=True),
    Builtin.TANH: Neighbour(lambda o, x: np.sign(x), saturates=True),
    Builtin.SOFTMAX: Neighbour(_softmax, 9, saturates=True),
    Builtin.CAST: Neighbour(lambda o, x: x, 0, 1),
    Builtin.ABS: Neighbour(lambda o, x: np.abs(x)),
    Builtin.NEG: Neighbour(lambda o, x: -x, 42),
    Builtin.QUANTIZE: Neighbour(lambda o, x: x, 0, 1),
    Builtin.DEQUANTIZE: Neighbour(lambda o, x: x),
    Builtin.CONV_2D: Neighbour(_conv, 1, 3, activation=3),
    Builtin.DEPTHWISE_CONV_2D: Neighbour(_depthwise, 2, 3, activation=4),
    Builtin.TRANSPOSE_CONV: Neighbour(_transpose_conv, 49, 3),
    Builtin.FULLY_CONNECTED: Neighbour(_fully_connected, 8, 4, activation=0),
    Builtin.BATCH_MATMUL: Neighbour(_matmul, 101),
    Builtin.MAX_POOL_2D: Neighbour(_max_pool, 5),
    Builtin.AVERAGE_POOL_2D: Neighbour(_average_pool, 5),
    Builtin.RESIZE_NEAREST_NEIGHBOR: Neighbour(_resize, 74),
    Builtin.RESIZE_BILINEAR: Neighbour(_bilinear, 15),
    Builtin.DEPTH_TO_SPACE: Neighbour(_depth_to_space, 94),
    Builtin.SPACE_TO_DEPTH: Neighbour(_space_to_depth, 19),
    Builtin.SUM: _reducer(np.sum),
    Builtin.MEAN: _reducer(np.mean),
    Builtin.REDUCE_MAX: _reducer(np.max),
    Builtin.CONCATENATION: Neighbour(lambda o, *parts: np.concatenate(parts, o[0]), 10),
    Builtin.PACK: Neighbour(lambda o, *parts: np.stack(parts, o[1]), 59),
    Builtin.UNPACK: Neighbour(lambda o, x: list(np.moveaxis(x, o[1], 0)), 64),
    Builtin.RESHAPE: Neighbour(lambda o, x, shape: x.reshape(shape.tolist()), 0, 1),
    Builtin.EXPAND_DIMS: Neighbour(lambda o, x, axis: np.expand_dims(x, axis.item()), 52, 1),
    Builtin.TRANSPOSE: Neighbour(lambda o, x, order: x.transpose(order.tolist())),
    Builtin.PAD: Neighbour(lambda o, x, widths: np.pad(x, widths.tolist()), 22),
    Builtin.MIRROR_PAD: Neighbour(lambda o, x, widths: np.pad(x, widths.tolist(), "symmetric"), 77),
    Builtin.TILE: Neighbour(lambda o, x, times: np.tile(x, times.tolist()), 0, 1),
    Builtin.GATHER: Neighbour(lambda o, x, indices: np.take(x, indices, o[0]), 23),
    Builtin.REVERSE_V2: Neighbour(lambda o, x, axes: np.flip(x, axes.tolist()), 0, 3),
    Builtin.SHAPE: Neighbour(lambda o, x: np.array(x.shape), 55, 1),
}


def version(code: Builtin, dtype: str, rank: int, options: Options) -> int:
    """The version that the converter writes, by the type and the rank of the operator's data."""
    if code == Builtin.TRANSPOSE_CONV:  # ours have a bias
        return 3
    if code == Builtin.FULLY_CONNECTED and options[2]:
        return 5
    if code in (Builtin.TRANSPOSE, Builtin.PAD) and rank > 4:
        return 4
    return OPERATORS[code].int8_version if dtype == "int8" else 1
