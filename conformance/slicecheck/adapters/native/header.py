"""include/slicecheck.h in ctypes, and one call of a kernel through it."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, Structure, c_char_p, c_float, c_int, c_int32, c_uint32, c_void_p
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np

from slicecheck.adapters.native.guarded import Arena, Buffer, Place
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import DTYPES, Shape, dtype_name, to_bytes
from sliceoracle.errors import POISON, Misbehaved
from sliceoracle.ops import OPS

VERSION = 1
STATUSES = OK, REFUSED, UNSUPPORTED = range(3)
_MAX_RANK = 64
# The three differ, or a copy that runs over would put one guard onto another unseen.
_INPUT_GUARD, _OUTPUT_GUARD = 0xC3, 0xE7


class KernelInfo(Structure):
    _fields_ = (("header_version", c_int32), ("version", c_char_p), ("alignment", c_uint32), ("padding", c_uint32))


class _Tensor(Structure):
    _fields_ = (("data", c_void_p), ("shape", c_void_p), ("rank", c_int32))


class _Indices(Structure):
    _fields_ = (("data", c_void_p), ("dtype", c_int32), ("count", c_int32))


_SetShape = ctypes.CFUNCTYPE(c_int, c_void_p, c_int32, c_int32, POINTER(c_int32))


class _Call(Structure):
    _fields_ = (
        ("input", _Tensor),
        ("outputs", POINTER(_Tensor)),
        *((name, c_int32) for name in ("num_outputs", "dtype", "element_bits")),
        ("scale", c_float),
        *((name, c_int32) for name in ("zero_point", "runtime_indices")),
        ("message", c_char_p),
        ("set_shape", _SetShape),
    )


@cache
def _params_struct(op: str) -> type[Structure]:
    """The header lists an operator's parameters in the order of its dataclass."""
    kind = OPS[op]
    members = [(field.name, _Indices if field.name in kind.OPERANDS else c_int32) for field in fields(kind)]
    return type(kind.__name__, (Structure,), {"_fields_": members})


@dataclass(frozen=True)
class Layout:
    """Where the buffers of one call lie."""

    name: str
    inputs: Place
    outputs: Place
    flip: int  # 0xFF inverts every pattern, so that no byte which a kernel writes can match in both layouts

    @property
    def poison(self) -> int:
        return POISON ^ self.flip

    @property
    def input_guard(self) -> int:
        return _INPUT_GUARD ^ self.flip


class Invocation:
    """Calls the kernel once. Raises Misbehaved if it broke the memory contract or stated an impossible shape."""

    def __init__(self, function: Any, call: Call, arena: Arena, layout: Layout) -> None:
        self.layout = layout
        self.shapes = list(call.output_shapes)
        self.stated: set[int] = set()
        self._call, self._arena, self._dtype = call, arena, DTYPES[call.dtype]
        self._inputs: list[Buffer] = []
        self._outputs: dict[int, Buffer] = {}
        self._replaced: list[Buffer] = []
        self._dimensions: list[Any] = []  # keeps what the tensors point to alive
        self._tensors = (_Tensor * len(self.shapes))()
        self._bad_shape = ""
        try:
            for i, shape in enumerate(call.output_shapes):
                self._provide(i, shape)
            arguments = self._arguments()
            self.status: int = function(*map(ctypes.byref, arguments))
        finally:
            arena.release()
        self.message = (arguments[0].message or b"").decode(errors="replace") if self.status != OK else ""
        self._check()
        self.data = [self._outputs[i].read() for i in range(len(self.shapes))]

    def _arguments(self) -> tuple[_Call, Structure]:
        call = self._call
        values = {field.name: getattr(call.params, field.name) for field in fields(call.params)}
        for name, array in operands(call).items():
            values[name] = _Indices(self._input(name, array), DTYPES[dtype_name(array.dtype)].code, array.size)
        shape = self._input("the input's shape", np.array(call.input.shape, np.int32))
        return _Call(
            _Tensor(values.pop("input").data, shape, call.input.ndim),
            self._tensors,
            len(self.shapes),
            self._dtype.code,
            self._dtype.bits,
            call.quantization.scale if call.quantization else 0,
            call.quantization.zero_point if call.quantization else 0,
            call.index_mode == "runtime",
            None,
            _SetShape(self._set_shape),
        ), _params_struct(call.op)(**values)

    def _input(self, name: str, array: Any) -> int:
        buffer = self._arena.place(name, to_bytes(array), array.itemsize, self.layout.inputs, self.layout.input_guard)
        self._inputs.append(buffer)
        return buffer.address

    def _provide(self, i: int, shape: Shape) -> None:
        size, old = (math.prod(shape) * self._dtype.bits + 7) // 8, self._outputs.get(i)
        if old is None or old.size != size:
            self._replaced += [old] if old else []
            poison, guard = bytes([self.layout.poison]) * size, _OUTPUT_GUARD ^ self.layout.flip
            element = self._call.input.itemsize
            self._outputs[i] = self._arena.place(f"output {i}", poison, element, self.layout.outputs, guard)
        self.shapes[i] = shape
        self._dimensions.append((c_int32 * len(shape))(*shape))
        self._tensors[i] = _Tensor(self._outputs[i].address, ctypes.addressof(self._dimensions[-1]), len(shape))

    def _set_shape(self, _: int, i: int, rank: int, lengths: Any) -> int:
        if not (0 <= i < len(self.shapes) and 0 <= rank <= _MAX_RANK and (lengths or not rank)):
            self._bad_shape = f"set_shape got rank {rank} for output {i} of {len(self.shapes)}, or no lengths"
            return 0
        shape = tuple(lengths[:rank]) if rank else ()
        if shape != self.shapes[i]:
            if min(shape, default=0) < 0 or math.prod(n or 1 for n in shape) > 4 * self._call.input.size + 4096:
                self._bad_shape = f"output {i} has shape {list(shape)}, not {list(self._call.output_shapes[i])}"
                return 0
            self._provide(i, shape)
        self.stated.add(i)
        return 1

    def _check(self) -> None:
        for n, buffer in enumerate((*self._inputs, *self._outputs.values(), *self._replaced)):
            outside, inside = buffer.changes()
            if outside is not None:
                side = "before the start" if outside < 0 else "past the end"
                where = f"at byte {outside} of {buffer.size}, with {self.layout.name}"
                raise Misbehaved("out-of-bounds", f"the kernel wrote {side} of {buffer.name}, {where}")
            if inside is not None and n < len(self._inputs):
                where = f"at byte {inside}, with {self.layout.name}"
                raise Misbehaved("input-changed", f"the kernel changed {buffer.name}, {where}")
        if self._bad_shape:
            raise Misbehaved("shape", self._bad_shape)
