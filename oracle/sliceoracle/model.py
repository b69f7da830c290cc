"""Writes a graph as a .tflite file, with the fields that TensorFlow's converter always writes.

The converter itself is no way to do this: it is far slower, and it removes or rewrites slices that it can simplify.
"""

from __future__ import annotations

import functools

from sliceoracle import schema
from sliceoracle.dtypes import DTYPES, Shape, to_bytes
from sliceoracle.flatbuffer import Part, finish, numbers, string, table, tables, vector
from sliceoracle.graph import Graph, PerChannel, Quantization
from sliceoracle.schema import (
    BufferSlot,
    CodeSlot,
    ModelSlot,
    OperatorSlot,
    QuantizationSlot,
    SignatureSlot,
    SubgraphSlot,
    TensorMapSlot,
    TensorSlot,
)

SIGNATURE_KEY = "serving_default"
_LARGEST_OLD_CODE = 127  # stands for every code that does not fit a byte
_EMPTY = table({})
_MAIN = string("main")

Places = tuple[int, ...]  # of tensors in the file
_shared = functools.lru_cache(maxsize=1024)  # most parts of a model are also in the ones before it
_tables, _name = _shared(tables), _shared(string)


def write_model(graph: Graph, *, circle: bool = False) -> bytes:
    """For our operators, a .circle file differs only in its identifier."""
    buffers = [_EMPTY]  # by convention, no tensor uses the first
    owners: dict[object, int] = {}
    tensors = []
    for name, dtype, shape, quantization, data, signature, per_channel in graph.tensors:
        buffer = owners.setdefault(name if data is None else id(data), len(buffers))  # one array, one buffer
        if buffer == len(buffers):
            buffers.append(_EMPTY if data is None else _buffer(to_bytes(data)))
        tensors.append(_tensor(name, dtype, shape, signature, per_channel or quantization, buffer))
    codes: dict[tuple[int, int], int] = {}
    operators = []
    for node in graph.nodes:
        code = codes.setdefault((node.code, node.version), len(codes))
        operands = graph.indices(node.inputs), graph.indices(node.outputs)
        operators.append(_operator(code, *operands, node.options_type, node.options))
    inputs, outputs = graph.indices(graph.inputs), graph.indices(graph.outputs)
    model = {
        ModelSlot.OPERATOR_CODES: _codes(tuple(codes)),
        ModelSlot.SUBGRAPHS: _subgraphs(tensors, inputs, outputs, tuple(operators)),
        ModelSlot.BUFFERS: _tables(tuple(buffers)),
        ModelSlot.SIGNATURES: _signatures(tuple([tensor.name for tensor in graph.tensors]), inputs, outputs),
    }
    return finish(table(model, {ModelSlot.VERSION: schema.VERSION}), b"CIR0" if circle else b"TFL3")


def _subgraphs(tensors: list[Part], inputs: Places, outputs: Places, operators: tuple[Part, ...]) -> Part:
    subgraph = {
        SubgraphSlot.TENSORS: tables(tensors),
        SubgraphSlot.INPUTS: numbers("i", inputs),
        SubgraphSlot.OUTPUTS: numbers("i", outputs),
        SubgraphSlot.OPERATORS: _tables(operators),
        SubgraphSlot.NAME: _MAIN,
    }
    return tables([table(subgraph)])


@_shared
def _quantization(quantization: Quantization | PerChannel | None) -> Part:
    """Some runtimes read a tensor's quantization table without asking whether there is one."""
    if quantization is None:
        return _EMPTY
    if isinstance(quantization, PerChannel):
        scales, zeros, axis = quantization.scales, (0,) * len(quantization.scales), quantization.axis
    else:
        scales, zeros, axis = (quantization.scale,), (quantization.zero_point,), 0
    vectors = {QuantizationSlot.SCALE: numbers("f", scales), QuantizationSlot.ZERO_POINT: numbers("q", zeros)}
    return table(vectors, {QuantizationSlot.AXIS: axis})


@functools.lru_cache(maxsize=8192)
def _tensor(
    name: str,
    dtype: str,
    shape: Shape | None,
    signature: Shape | None,
    quantization: Quantization | PerChannel | None,
    buffer: int,
) -> Part:
    objects = {
        TensorSlot.SHAPE: numbers("i", shape or ()),
        TensorSlot.NAME: _name(name),
        TensorSlot.QUANTIZATION: _quantization(quantization),
    }
    if signature:
        objects[TensorSlot.SHAPE_SIGNATURE] = numbers("i", signature)
    scalars = {TensorSlot.TYPE: DTYPES[dtype].code, TensorSlot.BUFFER: buffer, TensorSlot.HAS_RANK: shape is not None}
    return table(objects, scalars)


@_shared
def _buffer(data: bytes) -> Part:
    return table({BufferSlot.DATA: vector(data, len(data), alignment=16)})


@_shared
def _operator(code: int, inputs: Places, outputs: Places, options_type: int, options: tuple[int, ...]) -> Part:
    objects = {OperatorSlot.INPUTS: numbers("i", inputs), OperatorSlot.OUTPUTS: numbers("i", outputs)}
    if options_type:
        objects[OperatorSlot.OPTIONS] = table({}, dict(enumerate(options)))
    return table(objects, {OperatorSlot.CODE_INDEX: code, OperatorSlot.OPTIONS_TYPE: options_type})


@_shared
def _codes(codes: tuple[tuple[int, int], ...]) -> Part:
    def one(code: int, version: int) -> Part:
        old_code = min(code, _LARGEST_OLD_CODE)
        return table({}, {CodeSlot.OLD_CODE: old_code, CodeSlot.VERSION: version, CodeSlot.CODE: code})

    return tables([one(code, version) for code, version in codes])


@_shared
def _signatures(names: tuple[str, ...], inputs: Places, outputs: Places) -> Part:
    def named(places: Places) -> Part:
        return tables([table({TensorMapSlot.NAME: _name(names[i])}, {TensorMapSlot.TENSOR: i}) for i in places])

    ends = {SignatureSlot.INPUTS: named(inputs), SignatureSlot.OUTPUTS: named(outputs)}
    return tables([table(ends | {SignatureSlot.KEY: string(SIGNATURE_KEY)})])
