"""Writes a call as a one-operator .tflite model.

The converter is no way to do this: it is far slower, and it removes or rewrites slices that it can simplify.
Tables are written by slot number, as in the schema, because its generated module is slow to import and to run.
"""

from __future__ import annotations

from typing import Literal

from sliceoracle.call import Call, operands
from sliceoracle.dtypes import DTYPES, Shape, dtype_name, to_bytes
from sliceoracle.flatbuffer import Builder

Declare = Literal["static", "dynamic", "none"]


def write_model(call: Call, *, declare: Declare = "static", version: int | None = None, circle: bool = False) -> bytes:
    """Tensors are the operands and then the outputs. The model's inputs are `call.model_inputs()`.

    `declare` says what the outputs state: `call.output_shapes`; those with a signature of unknown lengths, as
    the converter writes for run-time indices; or no shape at all. For these operators a .circle file differs
    only in its identifier.
    """
    b = Builder()
    params = call.params
    quantization = 0
    if call.quantization:
        scale, zero_point = b.numbers("f", [call.quantization.scale]), b.numbers("q", [call.quantization.zero_point])
        quantization = b.table({2: scale, 3: zero_point})

    buffers = [b.table({})]
    tensors: list[int] = []
    inputs: list[int] = []

    def tensor(name: str, dtype: str, shape: Shape, buffer: int = 0, quantized: int = 0, signature: int = 0) -> None:
        offsets = {0: b.numbers("i", shape), 3: b.string(name), 4: quantized, 7: signature}
        tensors.append(b.table(offsets, {1: DTYPES[dtype].code, 2: buffer}))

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
    dtype = call.dtype
    for i, shape in enumerate(call.output_shapes):
        signature = b.numbers("i", [-1] * len(shape)) if declare == "dynamic" else 0
        tensor(f"output{i}", dtype, () if declare == "none" else shape, 0, quantization, signature)
    outputs = b.numbers("i", range(first_output, len(tensors)))

    options = b.table({}, dict(enumerate(params.options())))
    operator = b.table({1: b.numbers("i", range(first_output)), 2: outputs, 4: options}, {3: params.OPTIONS})
    graph = {0: b.tables(tensors), 1: b.numbers("i", inputs), 2: outputs, 3: b.tables([operator]), 4: b.string("main")}
    subgraph = b.table(graph)
    # Old readers know only the one-byte code in slot 0.
    code = b.table({}, {0: params.CODE, 2: version or params.version(call.dtype, call.input.ndim), 3: params.CODE})
    model = b.table({1: b.tables([code]), 2: b.tables([subgraph]), 4: b.tables(buffers)}, {0: 3})
    return b.finish(model, b"CIR0" if circle else b"TFL3")
