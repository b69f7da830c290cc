"""A case as a record of the C runner's table: little-endian 32-bit words, so its size is the same on any target.

The files in `runner/` read the words in the order in which they are written here.
"""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import expected_arrays
from sliceoracle.call import Call, decoy, lower, operands
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, byte_size, dtype_name, to_bytes
from sliceoracle.errors import Unsupported
from sliceoracle.graph import Graph, Quantization, Tensor
from sliceoracle.model import write_model

# The differing bytes that one run of a case may print. The verdict needs only the first.
PRINTED = 4096
_PRINTED_UNEXPECTED = 64  # where the fault is that there are outputs at all
_BUFFER = 96  # two guards, and the worst that aligning to 16 and then off it can cost
_FIXED = 4 * _BUFFER  # the fences, and the guards of up to three arrays of notes
_OUTPUT = 80  # the runner's own notes on an output, with 64-bit pointers
_INPUT = 80  # and on an input of a model, with its decoy
_RESHAPE = 512  # lets a kernel state a small wrong shape and fill it, which says more than the shape alone
_ARENA, _ARENA_PER_TENSOR, _ARENA_PER_NODE = 2048, 192, 512  # what MicroInterpreter needs beside the tensors' data


class Record(NamedTuple):
    words: bytes
    memory: int  # the bytes of RAM that running it takes
    operators: frozenset[int]  # in its model


def references(entry: CorpusEntry, call: Call) -> list[bytes]:
    """For each output, the bytes that the log gives the differences from."""
    case, golden = entry
    arrays = expected_arrays(case, golden.rules, call.input) or expected_arrays(case, golden.interpreter, call.input)
    if not arrays and golden.klass == CaseClass.VALID:
        raise Unsupported("its golden is a digest that the rules do not reproduce; regenerate it")
    count = len(call.output_shapes)
    return [*map(to_bytes, arrays or ()), *[b""] * count][:count]


def record_of(number: int, entry: CorpusEntry, models: bool) -> Record:
    """Raises Unsupported."""
    case, golden = entry
    if case.dtype == "string":
        raise Unsupported("the C runner has no string tensors")
    call = case.call()
    sizes = [byte_size(shape, case.dtype) for shape in call.output_shapes]
    if golden.klass == CaseClass.DISPUTED and not isinstance(golden.interpreter, str):
        # Only all of the bytes can tell the second allowed answer from a third, and it may need buffers of its own.
        printed = -1
        sizes += [n for y in golden.interpreter for n in (byte_size(y.shape, case.dtype), 4 * len(y.shape))]
    else:
        printed = _PRINTED_UNEXPECTED if isinstance(golden.rules, str) else PRINTED
    graph = lower(call) if models else None
    words, buffers = _model(graph, case.dtype) if graph else _kernel(call)
    body = bytearray(_words([number, printed, DTYPES[case.dtype].bits, len(call.output_shapes)]) + words)
    for shape, reference in zip(call.output_shapes, references(entry, call), strict=True):
        body += _block(_words(shape)) + _block(reference)
    if not models:
        body += _decoy(call)
    memory = sum(size + _BUFFER for size in (*buffers, *sizes)) + _FIXED + _OUTPUT * len(call.output_shapes)
    operators = frozenset(int(node.code) for node in graph.nodes) if graph else frozenset()
    return Record(_words([2 + len(body) // 4, zlib.crc32(body)]) + bytes(body), memory, operators)


def _kernel(call: Call) -> tuple[bytes, list[int]]:
    indices = [array for name, array in operands(call).items() if name != "input"]
    quantization, data = call.quantization or Quantization(0.0, 0), to_bytes(call.input)
    words = _words([call.params.CODE, len(indices)]) + struct.pack("<f", quantization.scale)
    words += _words([quantization.zero_point, DTYPES[call.dtype].code, call.index_mode == "runtime"])
    words += _block(_words(call.params.options())) + _block(_words(call.input.shape)) + _block(data)
    for array in indices:
        words += _words([DTYPES[dtype_name(array.dtype)].code, array.size]) + _block(to_bytes(array))
    return words, [len(data), *(array.nbytes for array in indices), _RESHAPE]


def _decoy(call: Call) -> bytes:
    if not (first := decoy(call)):
        return _words([0])
    return _words([1]) + b"".join(_block(to_bytes(indices)) for indices in first.model_inputs()[1:])


def _model(graph: Graph, dtype: str) -> tuple[bytes, list[int]]:
    first, judged, model = graph.invocations[0], graph.invocations[-1], write_model(graph)
    arena = _arena(graph)
    words = _words([arena, len(graph.inputs), first is not judged, DTYPES[dtype].code]) + _block(model)
    buffers = [len(model), arena, _INPUT * (len(graph.inputs) + 1)]
    for own, other in zip(map(to_bytes, judged.inputs), map(to_bytes, first.inputs), strict=True):
        others = [] if other == own else [other]
        words += _block(own) + _words([len(others)]) + b"".join(map(_block, others))
        buffers += map(len, (own, *others))
    return words, buffers


def _arena(graph: Graph) -> int:
    """Room for every tensor at once, since an arena that is too small looks like a refusal."""
    size = _ARENA + sum(_size(tensor) + _ARENA_PER_TENSOR for tensor in graph.tensors if tensor.data is None)
    for place, node in enumerate(graph.nodes):
        if place != graph.subject:  # its notes, and scratch memory: copies of its operands, or sums in 32 bits
            size += _ARENA_PER_NODE + sum(map(_size, node.inputs))
            size += sum(4 * math.prod(y.shape or ()) + 8 * max(y.shape or (1,)) for y in node.outputs)
    return size


def _size(tensor: Tensor) -> int:
    return byte_size(tensor.shape or (), tensor.dtype)


def _words(numbers: Iterable[int]) -> bytes:
    return b"".join((number & 0xFFFFFFFF).to_bytes(4, "little") for number in numbers)


def _block(data: bytes) -> bytes:
    return _words([len(data)]) + data + bytes(-len(data) % 4)
