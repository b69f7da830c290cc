"""include/slicecheck.h in ctypes."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, Structure, c_char_p, c_float, c_int, c_int32, c_uint32, c_void_p
from dataclasses import fields
from functools import cache
from pathlib import Path

from sliceoracle.ops import OPS

FILE = Path(__file__).parents[2] / "include" / "slicecheck.h"
VERSION = 1
OPERATORS = ("slice", "strided_slice", "split", "split_v")
STATUSES = OK, REFUSED, UNSUPPORTED = range(3)


class KernelInfo(Structure):
    _fields_ = (("header_version", c_int32), ("version", c_char_p), ("alignment", c_uint32), ("padding", c_uint32))


class CTensor(Structure):
    _fields_ = (("data", c_void_p), ("shape", c_void_p), ("rank", c_int32))


class CIndices(Structure):
    _fields_ = (("data", c_void_p), ("dtype", c_int32), ("count", c_int32))


SetShape = ctypes.CFUNCTYPE(c_int, c_void_p, c_int32, c_int32, POINTER(c_int32))


class CCall(Structure):
    _fields_ = (
        ("input", CTensor),
        ("outputs", POINTER(CTensor)),
        *((name, c_int32) for name in ("num_outputs", "dtype", "element_bits")),
        ("scale", c_float),
        *((name, c_int32) for name in ("zero_point", "runtime_indices")),
        ("message", c_char_p),
        ("set_shape", SetShape),
    )


def most_elements(input_size: int) -> int:
    """The largest output that `set_shape` grants."""
    return 4 * input_size + 4096


@cache
def params_struct(op: str) -> type[Structure]:
    """The header lists an operator's parameters in the order of its dataclass."""
    kind = OPS[op]
    members = [(field.name, CIndices if field.name in kind.OPERANDS else c_int32) for field in fields(kind)]
    return type(kind.__name__, (Structure,), {"_fields_": members})
