"""An output that comes as raw bytes, with or without a statement of its shape."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from slicecheck.support import limits
from slicecheck.support.files import read_bytes
from sliceoracle.dtypes import Array, Shape, byte_size, from_bytes
from sliceoracle.errors import Misbehaved

_SHAPE_BYTES = 1 << 20
_MAX_RANK = 64  # NumPy's
_NO_TEXT = b"\0\xef\xbb\xbf\xfe\xff"  # byte order marks and the zeros of UTF-16, which PowerShell's `>` writes


class RawOutput(NamedTuple):
    array: Array
    shape_stated: bool


def read_output(path: Path, shape_file: Path, dtype: str, likely: Sequence[Shape]) -> RawOutput:
    """The bytes of `path`, in the shape that `shape_file` states or, without that file, as `unshaped` reads them.

    Raises Misbehaved if the bytes do not fit, and ValueError if the shape's file is not a shape.
    """
    data = read_bytes(path, limits.REPLY_BYTES)
    stated = _stated_shape(shape_file) if shape_file.is_file() else None
    try:
        array = unshaped(data, dtype, likely) if stated is None else shaped(data, dtype, stated)
    except ValueError as error:
        raise Misbehaved("shape", f"{path.name} {error}") from None
    return RawOutput(array, stated is not None)


def shaped(data: bytes, dtype: str, shape: Shape) -> Array:
    """Raises ValueError, worded to follow the tensor's name."""
    if dtype != "string" and len(data) != (size := byte_size(shape, dtype)):
        raise ValueError(f"has {len(data):,} bytes, but {dtype} of shape {list(shape)} takes {size:,}")
    try:
        return from_bytes(data, dtype, shape)
    except ValueError as error:
        raise ValueError(f"is no {dtype} tensor of shape {list(shape)}: {error}") from None


def unshaped(data: bytes, dtype: str, likely: Sequence[Shape]) -> Array:
    """The bytes in the first likely shape that they fill, or else flat: their count is for the judge.

    Raises ValueError like `shaped`, if they are no whole elements.
    """
    for shape in likely:
        with contextlib.suppress(ValueError):
            return shaped(data, dtype, shape)
    with contextlib.suppress(ValueError):
        return from_bytes(data, dtype)
    if likely:
        return shaped(data, dtype, likely[0])  # raises, and says what size was wanted
    raise ValueError(f"has {len(data):,} bytes, which are no {dtype} tensor")


def _stated_shape(path: Path) -> Shape:
    text = read_bytes(path, _SHAPE_BYTES).translate(None, _NO_TEXT)
    words = re.sub(rb"[][(),x]", b" ", text).split()
    if len(words) > _MAX_RANK or not all(re.fullmatch(rb"[0-9]{1,10}", word) for word in words):
        raise ValueError(f"{path.name} is not a shape; write lengths, such as `2,3` or `2 3`, or nothing for a scalar")
    return tuple(map(int, words))
