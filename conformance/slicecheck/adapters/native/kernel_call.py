"""One call of a kernel through slicecheck.h, on guarded buffers."""

from __future__ import annotations

import ctypes
import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from slicecheck.adapters.native import header
from slicecheck.adapters.native.guarded import Arena, Buffer, Place
from slicecheck.adapters.native.header import CCall, CIndices, CTensor
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import DTYPES, Array, Shape, byte_size, dtype_name, to_bytes
from sliceoracle.errors import POISON, Misbehaved

_MAX_RANK = 64
# These differ from each other and from the poison, or a copy that runs over would put one onto another unseen.
_INPUT_GUARD, _OUTPUT_GUARD = 0xC3, 0xE7


@dataclass(frozen=True)
class Layout:
    """Where the buffers of one call lie, and what lies around them."""

    name: str
    input: Place
    indices: Place  # the index operands and the input's shape
    outputs: Place
    flip: int = 0  # 0xFF inverts the patterns, so that no byte which a kernel writes can match in both layouts
    index_guard: int = _INPUT_GUARD

    @property
    def poison(self) -> int:
        return POISON ^ self.flip

    @property
    def input_guard(self) -> int:
        return _INPUT_GUARD ^ self.flip


class KernelCall:
    """Calls the kernel once. Raises Misbehaved if it broke the memory contract or stated an impossible shape."""

    def __init__(self, function: Any, call: Call, arena: Arena, layout: Layout) -> None:
        self.layout = layout
        self.shapes = list(call.output_shapes)
        self.stated: set[int] = set()
        self._call, self._arena = call, arena
        self._inputs: list[Buffer] = []
        self._outputs: dict[int, Buffer] = {}
        self._replaced: list[Buffer] = []
        self._dimensions: list[Any] = []  # keeps what the tensors point to alive
        self._tensors = (CTensor * len(self.shapes))()
        self._bad_shape = ""
        try:
            # Inputs first, so that their addresses do not depend on the outputs' sizes.
            c_call, params = self._c_call(), self._params()
            for i, shape in enumerate(call.output_shapes):
                self._provide(i, shape)
            self.status: int = function(ctypes.byref(c_call), ctypes.byref(params))
        finally:
            arena.release()
        self.message = (c_call.message or b"").decode(errors="replace") if self.status != header.OK else ""
        self._check()
        self.data = [self._outputs[i].read() for i in range(len(self.shapes))]

    def _c_call(self) -> CCall:
        call, dtype = self._call, DTYPES[self._call.dtype]
        data = self._input("input", call.input, self.layout.input, self.layout.input_guard)
        shape = self._indices("the input's shape", np.array(call.input.shape, np.int32)).data
        return CCall(
            CTensor(data, shape, call.input.ndim),
            self._tensors,
            len(self.shapes),
            dtype.code,
            dtype.bits,
            call.quantization.scale if call.quantization else 0,
            call.quantization.zero_point if call.quantization else 0,
            call.index_mode == "runtime",
            None,
            header.SetShape(self._set_shape),
        )

    def _params(self) -> ctypes.Structure:
        params = self._call.params
        values = {field.name: getattr(params, field.name) for field in fields(params)}
        for name, array in operands(self._call).items():
            if name != "input":
                values[name] = self._indices(name, array)
        return header.params_struct(self._call.op)(**values)

    def _indices(self, name: str, array: Array) -> CIndices:
        address = self._input(name, array, self.layout.indices, self.layout.index_guard)
        return CIndices(address, DTYPES[dtype_name(array.dtype)].code, array.size)

    def _input(self, name: str, array: Array, place: Place, guard: int) -> int:
        buffer = self._arena.place(name, to_bytes(array), array.itemsize, place, guard)
        self._inputs.append(buffer)
        return buffer.address

    def _provide(self, i: int, shape: Shape) -> None:
        size, old = byte_size(shape, self._call.dtype), self._outputs.get(i)
        if old is None or old.size != size:
            if old:
                self._replaced.append(old)
            poison, guard = bytes([self.layout.poison]) * size, _OUTPUT_GUARD ^ self.layout.flip
            element = self._call.input.itemsize
            self._outputs[i] = self._arena.place(f"output {i}", poison, element, self.layout.outputs, guard)
        self.shapes[i] = shape
        self._dimensions.append((ctypes.c_int32 * len(shape))(*shape))
        self._tensors[i] = CTensor(self._outputs[i].address, ctypes.addressof(self._dimensions[-1]), len(shape))

    def _set_shape(self, _: int, i: int, rank: int, lengths: Any) -> int:
        if not (0 <= i < len(self.shapes) and 0 <= rank <= _MAX_RANK and (lengths or not rank)):
            self._bad_shape = f"set_shape got rank {rank} for output {i} of {len(self.shapes)}, or no lengths"
            return 0
        shape = tuple(lengths[:rank]) if rank else ()
        if shape != self.shapes[i]:
            most = header.most_elements(self._call.input.size)
            if min(shape, default=0) < 0 or math.prod(n or 1 for n in shape) > most:
                self._bad_shape = f"output {i} has shape {list(shape)}, not {list(self._call.output_shapes[i])}"
                return 0
            self._provide(i, shape)
        self.stated.add(i)
        return 1

    def _check(self) -> None:
        for buffer in (*self._inputs, *self._outputs.values(), *self._replaced):
            if (offset := buffer.changed_guard()) is not None:
                side = "before the start" if offset < 0 else "past the end"
                where = f"at byte {offset} of {buffer.size}, with {self.layout.name}"
                raise Misbehaved("out-of-bounds", f"the kernel wrote {side} of {buffer.name}, {where}")
        for buffer in self._inputs:
            if (offset := buffer.changed_data()) is not None:
                where = f"at byte {offset}, with {self.layout.name}"
                raise Misbehaved("input-changed", f"the kernel changed {buffer.name}, {where}")
        if self._bad_shape:
            raise Misbehaved("shape", self._bad_shape)
