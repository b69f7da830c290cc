"""Tensors as .npy files that any reader can load: only standard types, and never a pickle."""

from __future__ import annotations

import io
import math
import warnings

import numpy as np

from sliceoracle.dtypes import DTYPES, Array, dtype_name
from sliceoracle.errors import Unsupported

# The format has no name for these. Floats go as their bits, and int4 as its values.
_STORED = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8", "int4": "int8"}


def to_npy(array: Array) -> bytes:
    dtype = dtype_name(array.dtype)
    if dtype == "string":
        if any(item.endswith(b"\0") for item in array.flat):
            raise Unsupported(".npy cannot hold a string that ends in NUL")
        array = array.astype(f"S{max([1, *map(len, array.flat)])}")
    elif dtype in _STORED:
        array = array.astype(np.int8) if dtype == "int4" else array.view(_STORED[dtype])
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def from_npy(data: bytes, dtype: str) -> Array:
    """The array, as `dtype` if it is in that type's stored form. Raises ValueError."""
    file = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            first = np.lib.format.read_magic(file) == (1, 0)
            read = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
            shape, fortran, stored = read(file)
    except Exception as error:  # NumPy lets the errors of Python's own parser through
        raise ValueError(f"it is not a .npy file: {error}") from None
    opaque = dtype in _STORED and stored == f"V{DTYPES[dtype].numpy.itemsize}"  # as NumPy saves ml_dtypes
    if stored.kind not in "biufcSU" and not opaque:
        raise ValueError(f"it holds {stored}, not numbers or fixed-width strings; pickles are never loaded")
    # The header alone must not decide how much is allocated.
    body = data[file.tell() :]
    if min(shape, default=0) < 0 or len(body) != math.prod(shape) * stored.itemsize:
        raise ValueError(f"its {len(body)} bytes of data do not fit shape {list(shape)} of {stored}")
    array = np.frombuffer(body, stored).reshape(shape, order="F" if fortran else "C")
    if opaque:
        return array.view(DTYPES[dtype].numpy)
    if stored.name != _STORED.get(dtype):
        return array
    if dtype == "int4":  # a value out of range must not be cut down to a right one
        return array.astype(DTYPES[dtype].numpy) if ((array >= -8) & (array < 8)).all() else array
    return array.astype(stored.name).view(DTYPES[dtype].numpy)
