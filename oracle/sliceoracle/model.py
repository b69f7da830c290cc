"""Writes a call as a one-operator .tflite model.

The converter is no way to do this: it is far slower, and it removes or rewrites slices that it can simplify.
Tables are written by slot number, as in the schema, because its generated module is slow to import and to run.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Literal

import flatbuffers

from sliceoracle.call import Call, operands
from sliceoracle.dtypes import DTYPES, Shape, dtype_name, to_bytes

Declare = Literal["static", "dynamic", "none"]


def write_model(call: Call, *, declare: Declare = "static", version: int | None = None, circle: bool = False) -> bytes:
    """Tensors are the operands and then the outputs. The model's inputs are `call.model_inputs()`.

    `declare` says what the outputs state: `call.output_shapes`; those with a signature of unknown lengths, as
    the converter writes for run-time indices; or no shape at all. For these operators a .circle file differs
    only in its identifier.
    """
    b = _Builder(1024)
    params = call.params
    quantization = 0
    if call.quantization:
        scale, zero_point = b.numbers("f", [call.quantization.scale]), b.numbers("q", [call.quantization.zero_point])
        quantization = b.table({2: scale, 3: zero_point})

    buffers = [b.table({})]
    tensors: list[int] = []
    inputs: list[int] = []

    def tensor(name: str, dtype: str, shape: Shape, buffer: int = 0, quantized: int = 0, signature: int = 0) -> None:
        offsets = {0: b.numbers("i", shape), 3: b.CreateString(name), 4: quantized, 7: signature}
        tensors.append(b.table(offsets, ints={2: buffer}, octets={1: DTYPES[dtype].code}))

    for name, array in operands(call).items():
        if name == "input":
            inputs.insert(0, len(tensors))
            tensor(name, call.dtype, array.shape, quantized=quantization)
        elif call.index_mode == "runtime":
            inputs.append(len(tensors))
            tensor(name, dtype_name(array.dtype), array.shape)
        else:
            buffers.append(b.table({0: b.vector(to_bytes(array), array.nbytes, alignment=16)}))
            tensor(name, dtype_name(array.dtype), array.shape, buffer=len(buffers) - 1)
    first_output = len(tensors)
    for i, shape in enumerate(call.output_shapes):
        signature = b.numbers("i", [-1] * len(shape)) if declare == "dynamic" else 0
        tensor(f"output{i}", call.dtype, () if declare == "none" else shape, 0, quantization, signature)
    outputs = b.numbers("i", range(first_output, len(tensors)))

    fields = dict(enumerate(params.options()))
    options = b.table(
        {},
        ints={slot: value for slot, value in fields.items() if not isinstance(value, bool)},
        octets={slot: value for slot, value in fields.items() if isinstance(value, bool)},
    )
    operator = b.table({1: b.numbers("i", range(first_output)), 2: outputs, 4: options}, octets={3: params.OPTIONS})
    subgraph = b.table(
        {
            0: b.tables(tensors),
            1: b.numbers("i", inputs),
            2: outputs,
            3: b.tables([operator]),
            4: b.CreateString("main"),
        }
    )
    # Old readers know only the one-byte code in slot 0.
    version = version or params.version(call.dtype, call.input.ndim)
    code = b.table({}, ints={2: version, 3: params.CODE}, octets={0: params.CODE})
    model = b.table({1: b.tables([code]), 2: b.tables([subgraph]), 4: b.tables(buffers)}, ints={0: 3})
    b.Finish(model, b"CIR0" if circle else b"TFL3")
    return bytes(b.Output())


class _Builder(flatbuffers.Builder):  # type: ignore[misc]
    def vector(self, data: bytes, count: int, alignment: int) -> int:
        self.StartVector(len(data), 1, alignment)
        self.head -= len(data)
        self.Bytes[self.head : self.head + len(data)] = data
        self.vectorNumElems = count
        return int(self.EndVector())

    def numbers(self, code: str, values: Sequence[float]) -> int:
        return self.vector(struct.pack(f"<{len(values)}{code}", *values), len(values), struct.calcsize(code))

    def tables(self, offsets: list[int]) -> int:
        self.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.PrependUOffsetTRelative(offset)
        return int(self.EndVector())

    def table(
        self, offsets: dict[int, int], ints: dict[int, int] | None = None, octets: dict[int, int] | None = None
    ) -> int:
        """A table from its fields by slot. A field that is 0 is left out."""
        ints, octets = ints or {}, octets or {}
        self.StartObject(max((*offsets, *ints, *octets), default=-1) + 1)
        for slot, value in offsets.items():
            self.PrependUOffsetTRelativeSlot(slot, value, 0)
        for slot, value in ints.items():
            self.PrependInt32Slot(slot, value, 0)
        for slot, value in octets.items():
            self.PrependUint8Slot(slot, int(value), 0)
        return int(self.EndObject())
