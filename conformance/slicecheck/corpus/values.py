"""Tensor elements as text and as JSON, exact to the bit, in case files, goldens and results.

A float is its shortest decimal, `inf`, `-inf` or `nan`, or `bits(0x7fc00001)` where those would lose a bit.
A complex number is a pair of floats. A string is text, or `hex(ff00)` where it is not UTF-8.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from slicecheck.support.text import clipped, parse_boolean, parse_integer
from sliceoracle.dtypes import DTYPES, Array, DType, dtype_name, element_keys, strings

_HEX = re.compile(r"hex\(((?:[0-9a-fA-F]{2})*)\)")
_BITS = re.compile(r"bits\(0x([0-9a-fA-F]+)\)")
_PARTS = {"complex64": "float32", "complex128": "float64"}


class BadValue(ValueError):
    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


def encode(array: Array) -> list[Any]:
    """The elements in row-major order, as JSON values."""
    spec, flat = DTYPES[dtype_name(array.dtype)], np.ascontiguousarray(array).ravel()
    if spec.kind == "string":
        return [_encode_string(item) for item in flat]
    if spec.kind == "complex":
        parts = encode(flat.view(_PARTS[spec.name]))
        return [parts[i : i + 2] for i in range(0, len(parts), 2)]
    if spec.kind == "bool":  # a byte other than 0 or 1 is a fault worth seeing
        return [bool(byte) if byte < 2 else byte for byte in flat.view(np.uint8).tolist()]
    if spec.kind != "float":
        return list((flat.astype(np.int8) if spec.bits == 4 else flat).tolist())
    with np.errstate(all="ignore"):
        short = [float(str(item)) for item in flat]
        exact = element_keys(np.array(short).astype(spec.numpy)) == element_keys(flat)
    return [
        f"bits({key:#x})" if not same else value if math.isfinite(value) else str(value)
        for value, same, key in zip(short, exact.tolist(), element_keys(flat).tolist(), strict=True)
    ]


def as_text(array: Array) -> list[str]:
    """The elements for people to read."""
    name = dtype_name(array.dtype)
    if name not in DTYPES:
        return [str(item) for item in array.ravel()]
    if name == "string":
        return [repr(item)[1:] for item in array.ravel()]
    return [f"({v[0]}, {v[1]})" if isinstance(v, list) else str(v).lower() for v in encode(array)]


def decode(items: Sequence[Any], dtype: str) -> Array:
    """A flat array from JSON values or from text as people write it. Raises BadValue."""
    spec = DTYPES[dtype]
    if spec.kind == "complex":
        pairs = [item if isinstance(item, list | tuple) and len(item) == 2 else (item, 0) for item in items]
        try:
            return decode([part for pair in pairs for part in pair], _PARTS[dtype]).view(spec.numpy)
        except BadValue as error:
            raise BadValue(error.position // 2, f"{error}; a complex value is [real, imaginary]") from None
    read = {"string": _string, "bool": _bool, "float": _float}.get(spec.kind, _integer)
    parsed = []
    for position, item in enumerate(items):
        try:
            parsed.append(read(item, spec))
        except ValueError as error:
            raise BadValue(position, f"`{clipped(str(item))}` does not fit {dtype}; write {error}") from None
    if spec.kind == "string":
        return strings(parsed)
    return _floats(parsed, spec) if spec.kind == "float" else np.array(parsed, spec.numpy)


def _encode_string(item: bytes) -> str:
    text = item.decode(errors="replace")
    return text if text.encode() == item and not _HEX.fullmatch(text) else f"hex({item.hex()})"


def _string(item: Any, spec: DType) -> Any:
    if not isinstance(item, str):
        raise ValueError("text")
    return bytes.fromhex(found[1]) if (found := _HEX.fullmatch(item)) else item.encode()


def _bool(item: Any, spec: DType) -> Any:
    if (value := parse_boolean(str(item))) is None:
        raise ValueError("true or false")
    return value


def _integer(item: Any, spec: DType) -> Any:
    low, high = spec.limits
    value = item if type(item) is int else parse_integer(str(item))
    if value is None:
        try:
            number = Decimal(str(item))  # 1e3 and 2.0, without the rounding of a float
            value = int(number) if low <= number <= high and number == number.to_integral_value() else None
        except InvalidOperation:
            pass
    if value is None or not low <= value <= high:
        raise ValueError(f"an integer from {low} to {high}")
    return value


def _float(item: Any, spec: DType) -> Any:
    """A float, or an int that holds raw bits."""
    if type(item) is float:
        return item
    text = str(item).strip().replace("\N{MINUS SIGN}", "-")
    if (found := _BITS.fullmatch(text)) and not int(found[1], 16) >> spec.bits:
        return int(found[1], 16)
    try:
        value = float(re.sub(r"(?i)\.(?=inf|nan)", "", text))
    except ValueError:
        raise ValueError(f"a number, inf, -inf, nan, or {spec.bits} raw bits as bits(0x...)") from None
    if any(map(str.isdigit, text)) and (math.isinf(value) or (value == 0 and re.match(r"[^eE]*[1-9]", text))):
        raise ValueError("a number within its range")
    return value


def _floats(parsed: list[Any], spec: DType) -> Array:
    wide = np.array([0.0 if type(value) is int else value for value in parsed], np.float64)
    with np.errstate(all="ignore"):
        array = wide.astype(spec.numpy)
        back = array.astype(np.float64)
    lost = (np.isinf(back) != np.isinf(wide)) | (np.isnan(back) != np.isnan(wide)) | ((back == 0) != (wide == 0))
    if lost.any():
        position = int(lost.argmax())
        raise BadValue(position, f"{parsed[position]} does not fit {spec.name}; write a number within its range")
    for position, value in enumerate(parsed):
        if type(value) is int:
            array.view(f"u{spec.bits // 8}")[position] = value
    return array
