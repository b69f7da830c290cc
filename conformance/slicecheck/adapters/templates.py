"""Fills an adapter's part of the reproduction script from a template beside its module."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from string import Template

_PLAIN = """
    def to_bytes(array):
        return array.tobytes()

    def from_bytes(data, dtype, shape):
        flat = np.frombuffer(data, dtype)
"""
_INT4 = """
    def to_bytes(array):  # int4 is packed, low nibble first
        if array.dtype != "int4":
            return array.tobytes()
        nibbles = np.frombuffer(array.tobytes() + bytes(array.size % 2), np.uint8) & 15
        return (nibbles[0::2] | nibbles[1::2] << 4).tobytes()

    def from_bytes(data, dtype, shape):
        flat = np.array([(byte & 15, byte >> 4) for byte in data], np.uint8).ravel().view(dtype)
        flat = flat[:-1] if flat.size == np.prod(shape) + 1 and flat.size else flat
"""
_STRING = """
    def to_bytes(array):  # strings are a count, offsets, then their bytes
        if array.dtype != object:
            return array.tobytes()
        offsets = np.cumsum([4 * (array.size + 2), *map(len, array.flat)])
        return np.array([array.size, *offsets], np.int32).tobytes() + b"".join(array.flat)

    def from_bytes(data, dtype, shape):
        offsets = np.frombuffer(data, np.int32, int.from_bytes(data[:4], "little") + 1, 4)
        flat = np.array([data[start:end] for start, end in zip(offsets, offsets[1:])], object)
"""
_RESHAPE = "        return flat.reshape(shape) if flat.size == np.prod(shape) else flat"


def fill(module_file: str, dtypes: Collection[str] = (), **values: object) -> str:
    """The template of `x.py` is `x_script.txt`. Each value is written as its `repr`.

    `$tensor_bytes` defines `to_bytes` and `from_bytes` for these dtypes.
    """
    module = Path(module_file)
    template = Template(module.with_name(f"{module.stem}_script.txt").read_text("utf-8"))
    helpers = _INT4 if "int4" in dtypes else _STRING if "string" in dtypes else _PLAIN
    sources = {key: repr(value) for key, value in values.items()}
    return template.substitute(sources, tensor_bytes=(helpers + _RESHAPE).strip())
