"""How tensors lie in a shader's buffers: [batch][channel / 4][height][width][channel % 4]."""

from __future__ import annotations

import math

import numpy as np

from sliceoracle.dtypes import Array, Shape
from sliceoracle.ops.base import Window


def bhwc(values: Shape, missing: int = 1) -> Shape:
    """One value for each of batch, height, width and channels. The last axis is always the channels."""
    return (missing,) * (4 - len(values)) + values


def window_size(window: Window) -> Shape:
    """A shrunk axis stays, with length 1, and a new axis is left out."""
    return bhwc(tuple(map(len, window.axes)))


def groups(size: Shape) -> int:
    return (size[3] + 3) // 4


def packed_bytes(size: Shape) -> int:
    return 16 * math.prod(size[:3]) * groups(size)


def pack(tensor: Array) -> Array:
    """From BHWC, with zeros in the spare lanes."""
    padded = np.zeros((*tensor.shape[:3], 4 * groups(tensor.shape)), tensor.dtype)
    padded[..., : tensor.shape[3]] = tensor
    return padded.reshape(*tensor.shape[:3], -1, 4).transpose(0, 3, 1, 2, 4)


def unpack(words: Array, size: Shape) -> Array:
    planes = words.reshape(size[0], -1, size[1], size[2], 4)
    return planes.transpose(0, 2, 3, 1, 4).reshape(*size[:3], -1)[..., : size[3]].copy()
