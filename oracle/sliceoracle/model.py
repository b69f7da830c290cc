"""Writes a graph as a .tflite file, with the fields that TensorFlow's converter always writes.

The converter itself is no way to do this: it is far slower, and it removes or rewrites slices that it can simplify.
"""

from __future__ import annotations

from sliceoracle import schema
from sliceoracle.dtypes import DTYPES, to_bytes
from sliceoracle.flatbuffer import Builder
from sliceoracle.graph import Graph, Node, PerChannel, Quantization, Tensor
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


def write_model(graph: Graph, *, circle: bool = False) -> bytes:
    """For our operators, a .circle file differs only in its identifier."""
    b = Builder()
    names = {tensor.name: b.string(tensor.name) for tensor in graph.tensors}
    # Some runtimes read a tensor's quantization table without asking whether there is one.
    tables = {q: _quantization(b, q) for q in dict.fromkeys(t.per_channel or t.quantization for t in graph.tensors)}
    empty = b.table({})
    buffers = [empty]  # by convention, no tensor uses the first
    tensors = []
    places: dict[object, int] = {}
    for tensor in graph.tensors:
        owner = tensor.name if tensor.data is None else id(tensor.data)  # constants that hold one array share a buffer
        place = places.setdefault(owner, len(buffers))
        tensors.append(_tensor(b, tensor, names[tensor.name], tables[tensor.per_channel or tensor.quantization], place))
        if place == len(buffers):
            buffers.append(empty if tensor.data is None else _buffer(b, to_bytes(tensor.data)))
    kinds = list(dict.fromkeys((node.code, node.version) for node in graph.nodes))
    operators = [_operator(b, graph, node, kinds.index((node.code, node.version))) for node in graph.nodes]
    subgraph = {
        SubgraphSlot.TENSORS: b.tables(tensors),
        SubgraphSlot.INPUTS: b.numbers("i", graph.indices(graph.inputs)),
        SubgraphSlot.OUTPUTS: b.numbers("i", graph.indices(graph.outputs)),
        SubgraphSlot.OPERATORS: b.tables(operators),
        SubgraphSlot.NAME: b.string("main"),
    }
    model = {
        ModelSlot.OPERATOR_CODES: b.tables([_code(b, *kind) for kind in kinds]),
        ModelSlot.SUBGRAPHS: b.tables([b.table(subgraph)]),
        ModelSlot.BUFFERS: b.tables(buffers),
        ModelSlot.SIGNATURES: b.tables([_signature(b, graph, names)]),
    }
    return b.finish(b.table(model, {ModelSlot.VERSION: schema.VERSION}), b"CIR0" if circle else b"TFL3")


def _quantization(b: Builder, quantization: Quantization | PerChannel | None) -> int:
    if quantization is None:
        return b.table({})
    if isinstance(quantization, PerChannel):
        scales, zeros = b.numbers("f", quantization.scales), b.numbers("q", [0] * len(quantization.scales))
        vectors = {QuantizationSlot.SCALE: scales, QuantizationSlot.ZERO_POINT: zeros}
        return b.table(vectors, {QuantizationSlot.AXIS: quantization.axis})
    scale, zero_point = b.numbers("f", [quantization.scale]), b.numbers("q", [quantization.zero_point])
    return b.table({QuantizationSlot.SCALE: scale, QuantizationSlot.ZERO_POINT: zero_point})


def _tensor(b: Builder, tensor: Tensor, name: int, quantization: int, buffer: int) -> int:
    objects = {
        TensorSlot.SHAPE: b.numbers("i", tensor.shape or ()),
        TensorSlot.NAME: name,
        TensorSlot.QUANTIZATION: quantization,
        TensorSlot.SHAPE_SIGNATURE: b.numbers("i", tensor.signature) if tensor.signature else 0,
    }
    scalars = {
        TensorSlot.TYPE: DTYPES[tensor.dtype].code,
        TensorSlot.BUFFER: buffer,
        TensorSlot.HAS_RANK: tensor.shape is not None,
    }
    return b.table(objects, scalars)


def _buffer(b: Builder, data: bytes) -> int:
    return b.table({BufferSlot.DATA: b.vector(data, len(data), alignment=16)})


def _operator(b: Builder, graph: Graph, node: Node, code_index: int) -> int:
    objects = {
        OperatorSlot.INPUTS: b.numbers("i", graph.indices(node.inputs)),
        OperatorSlot.OUTPUTS: b.numbers("i", graph.indices(node.outputs)),
        OperatorSlot.OPTIONS: b.table({}, dict(enumerate(node.options))) if node.options_type else 0,
    }
    return b.table(objects, {OperatorSlot.CODE_INDEX: code_index, OperatorSlot.OPTIONS_TYPE: node.options_type})


def _code(b: Builder, code: int, version: int) -> int:
    old_code = min(code, _LARGEST_OLD_CODE)
    return b.table({}, {CodeSlot.OLD_CODE: old_code, CodeSlot.VERSION: version, CodeSlot.CODE: code})


def _signature(b: Builder, graph: Graph, names: dict[str, int]) -> int:
    def named(tensors: tuple[Tensor, ...]) -> int:
        pairs = zip(tensors, graph.indices(tensors), strict=True)
        return b.tables([b.table({TensorMapSlot.NAME: names[t.name]}, {TensorMapSlot.TENSOR: i}) for t, i in pairs])

    inputs, outputs, key = named(graph.inputs), named(graph.outputs), b.string(SIGNATURE_KEY)
    return b.table({SignatureSlot.INPUTS: inputs, SignatureSlot.OUTPUTS: outputs, SignatureSlot.KEY: key})
