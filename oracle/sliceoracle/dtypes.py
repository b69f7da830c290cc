"""Element types: their names, TensorFlow Lite codes and NumPy forms."""

from __future__ import annotations

import functools
import math
import struct
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
Shape: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class DType:
    name: str
    code: int  # TensorType in the schema
    bits: int  # 0 for strings
    kind: Literal["float", "complex", "int", "uint", "bool", "string"]
    mantissa: int = 0  # stored fraction bits of a float

    @functools.cached_property
    def native(self) -> bool:
        """Whether NumPy has it without ml_dtypes."""
        return self.name not in ("bfloat16", "int4") and not self.name.startswith("float8")

    @functools.cached_property
    def numpy(self) -> np.dtype[Any]:
        """Strings are object arrays of `bytes`. A 4-bit element takes a whole byte."""
        if self.kind == "string":
            return np.dtype(object)
        if self.native:
            return np.dtype(self.name)
        import ml_dtypes  # takes up to a second, so only cases that need it pay

        scalar: type[np.generic] = getattr(ml_dtypes, self.name)
        return np.dtype(scalar)

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest value of an integer type."""
        low = -(1 << self.bits - 1) if self.kind == "int" else 0
        return low, low + (1 << self.bits) - 1


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float32", 0, 32, "float", 23),
        DType("float16", 1, 16, "float", 10),
        DType("bfloat16", 18, 16, "float", 7),
        DType("float64", 10, 64, "float", 52),
        DType("float8_e4m3fn", 21, 8, "float", 3),
        DType("float8_e5m2", 22, 8, "float", 2),
        DType("int4", 17, 4, "int"),
        DType("int8", 9, 8, "int"),
        DType("int16", 7, 16, "int"),
        DType("int32", 2, 32, "int"),
        DType("int64", 4, 64, "int"),
        DType("uint8", 3, 8, "uint"),
        DType("uint16", 16, 16, "uint"),
        DType("uint32", 15, 32, "uint"),
        DType("uint64", 12, 64, "uint"),
        DType("complex64", 8, 64, "complex"),
        DType("complex128", 11, 128, "complex"),
        DType("bool", 6, 8, "bool"),
        DType("string", 5, 0, "string"),
    )
}
# NumPy lays these out as TensorFlow Lite does.
PLAIN = frozenset(dtype.numpy for dtype in DTYPES.values() if dtype.native and dtype.kind != "string")


@functools.cache
def dtype_name(dtype: np.dtype[Any]) -> str:
    """Our name for a NumPy dtype. It is not in `DTYPES` if we have none."""
    return "string" if dtype.kind in "OSUT" else dtype.name


def byte_size(shape: Shape, dtype: str) -> int:
    """Of a packed tensor. Strings have no fixed size."""
    return (math.prod(shape) * DTYPES[dtype].bits + 7) // 8


def to_bytes(array: Array) -> bytes:
    """The array as it lies in a TensorFlow Lite tensor: row-major and little-endian.

    int4 is packed, low nibble first. Strings are an int32 count, count + 1 offsets, then their bytes.
    """
    if array.dtype in PLAIN:
        return array.tobytes()
    name = dtype_name(array.dtype)
    if name == "string":
        items = array.ravel().tolist()
        if set(map(type, items)) != {bytes}:
            items = [item.encode() if isinstance(item, str) else item for item in items]
        offsets = accumulate(map(len, items), initial=4 * (len(items) + 2))
        return struct.pack(f"<{len(items) + 2}i", len(items), *offsets) + b"".join(items)
    if name == "int4":
        nibbles = np.frombuffer(array.tobytes() + bytes(array.size % 2), np.uint8) & 15
        return (nibbles[0::2] | nibbles[1::2] << 4).tobytes()
    return (array.astype(array.dtype.newbyteorder("<")) if array.dtype.byteorder == ">" else array).tobytes()


def same_bytes(a: Array, b: Array) -> bool:
    """Whether `to_bytes` gives the same for both. Strings that are the very same objects need not be packed."""
    return a.tobytes() == b.tobytes() or to_bytes(a) == to_bytes(b)


def from_bytes(data: bytes, dtype: str, shape: Shape | None = None) -> Array:
    """The inverse of `to_bytes`, flat if there is no shape. Raises ValueError if the bytes do not fit."""
    if dtype == "string":
        flat = strings(_unpack_strings(data))
    elif dtype == "int4":
        packed = np.frombuffer(data, np.uint8)
        flat = np.stack([packed & 15, packed >> 4], axis=1).ravel().view(DTYPES[dtype].numpy)
        if shape is not None and math.prod(shape) == flat.size - 1:
            flat = flat[:-1]
    else:
        flat = np.frombuffer(data, DTYPES[dtype].numpy if dtype in DTYPES else dtype)
    return flat if shape is None else flat.reshape(shape)


def strings(items: list[bytes]) -> Array:
    """A flat string tensor. An `S` array would drop trailing NULs."""
    return np.fromiter(items, object, len(items))


def element_keys(array: Array) -> Array:
    """A flat array whose elements are equal exactly where the originals have the same bits."""
    if array.dtype.kind == "O":
        return array.ravel()
    size = array.dtype.itemsize
    keys = np.ascontiguousarray(array).ravel().view(f"u{size}" if size <= 8 else f"V{size}")
    return keys & 15 if dtype_name(array.dtype) == "int4" else keys


def _unpack_strings(data: bytes) -> list[bytes]:
    count = int.from_bytes(data[:4], "little")
    if len(data) < 4 * (count + 2):
        raise ValueError(f"{len(data)} bytes are too few for a tensor of {count} strings")
    offsets = struct.unpack_from(f"<{count + 1}i", data, 4)
    if offsets[0] != 4 * (count + 2) or offsets[-1] != len(data) or list(offsets) != sorted(offsets):
        raise ValueError("the offsets of the string tensor do not fit its bytes")
    return [data[offsets[i] : offsets[i + 1]] for i in range(count)]
