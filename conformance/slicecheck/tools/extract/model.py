"""Finds our operators in a .tflite or .circle file. The file is mapped, and its weights are never touched."""

from __future__ import annotations

import contextlib
import mmap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.tools.extract.flatbuffer import Damaged, Extent, Flatbuffer, Table
from sliceoracle.dtypes import Shape
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Params
from sliceoracle.schema import (
    BufferSlot,
    CodeSlot,
    MetadataSlot,
    ModelSlot,
    OperatorSlot,
    QuantizationSlot,
    SignatureSlot,
    SubgraphSlot,
    TensorMapSlot,
    TensorSlot,
)

T = TypeVar("T")
_BY_CODE = {op.CODE: op for op in OPS.values()}


@dataclass(frozen=True)
class StoredTensor:
    name: str
    type: int  # TensorType in the schema; circle's own types are negative
    shape: Shape  # -1 where a length is unknown
    has_rank: bool
    scales: tuple[float, ...]  # two of them are enough to tell that there is one per channel
    zero_points: tuple[int, ...]
    other_scheme: bool  # quantized by blocks, or in some custom way
    data: Extent  # in bytes; empty unless it is a constant
    unreadable: str  # how a constant is stored, if not as plain bytes in this file


@dataclass(frozen=True)
class Operator:
    op: type[Params]
    subgraph: int
    index: int
    inputs: tuple[StoredTensor | None, ...]
    outputs: tuple[StoredTensor | None, ...]
    options: Table | None
    file: Flatbuffer
    marks_ranks: bool  # old files do not tell a scalar from a tensor of unknown rank


@contextlib.contextmanager
def open_model(path: Path) -> Iterator[list[Operator]]:
    """The operators of all subgraphs, readable until the block ends. Raises InputError with one line."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{shown(path)}: not a regular file; give a .tflite or .circle file")
        with path.open("rb") as file:
            if (identifier := file.read(8)[4:]) not in (b"TFL3", b"CIR0"):
                raise InputError(f"{shown(path)}: not a .tflite or .circle model: bytes 4 to 7 are not TFL3 or CIR0")
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"{shown(path)}: cannot read it: {error.strerror}") from None
    with data:
        try:
            yield list(_operators(Flatbuffer(data), circle=identifier == b"CIR0"))
        except Damaged as error:
            raise InputError(f"{shown(path)}: the model is truncated or damaged: {error}") from None


def _operators(file: Flatbuffer, circle: bool) -> Iterator[Operator]:
    """Also visits what it has no use for, so that a file is refused wherever it was cut."""
    model = file.root()
    model.text(ModelSlot.DESCRIPTION)
    for table in model.tables(ModelSlot.METADATA):
        table.text(MetadataSlot.NAME)
    for table in model.tables(ModelSlot.SIGNATURES):
        for named in (*table.tables(SignatureSlot.INPUTS), *table.tables(SignatureSlot.OUTPUTS)):
            named.text(TensorMapSlot.NAME)
        table.text(SignatureSlot.KEY)
    codes = [_code(table) for table in model.tables(ModelSlot.OPERATOR_CODES)]
    buffers = [_buffer(table) for table in model.tables(ModelSlot.BUFFERS)]
    if not (subgraphs := model.tables(ModelSlot.SUBGRAPHS)):
        raise Damaged("it has no subgraph")
    tensors = [[_tensor(t, buffers, circle) for t in subgraph.tables(SubgraphSlot.TENSORS)] for subgraph in subgraphs]
    marks_ranks = any(tensor.has_rank for own in tensors for tensor in own)
    for number, (subgraph, own) in enumerate(zip(subgraphs, tensors, strict=True)):
        for slot, width in ((SubgraphSlot.INPUTS, 4), (SubgraphSlot.OUTPUTS, 4), (SubgraphSlot.NAME, 1)):
            subgraph.vector(slot, width)
        for index, table in enumerate(subgraph.tables(SubgraphSlot.OPERATORS)):
            for field, width in ((OperatorSlot.INPUTS, 4), (OperatorSlot.OUTPUTS, 4), (OperatorSlot.CUSTOM_OPTIONS, 1)):
                table.vector(field, width)
            offset = table.number(OperatorSlot.LARGE_OPTIONS_OFFSET, "Q")  # custom options outside the flatbuffer
            if offset > 1 and (size := table.number(OperatorSlot.LARGE_OPTIONS_SIZE, "Q")):
                file.check(offset, size)
            options = table.table(OperatorSlot.OPTIONS)
            if op := _BY_CODE.get(_pick(codes, table.number(OperatorSlot.CODE_INDEX, "I"), "operator code")):
                inputs, outputs = (
                    tuple(None if i == -1 else _pick(own, i, "tensor") for i in table.numbers(slot, "i", most + 1))
                    for slot, most in ((OperatorSlot.INPUTS, len(op.OPERANDS)), (OperatorSlot.OUTPUTS, limits.OUTPUTS))
                )
                options = options if table.number(OperatorSlot.OPTIONS_TYPE, "B") == op.OPTIONS else None
                yield Operator(op, number, index, inputs, outputs, options, file, marks_ranks)


def _pick(items: Sequence[T], index: int, what: str) -> T:
    if not 0 <= index < len(items):
        raise Damaged(f"it refers to {what} {index}, but has {len(items)}")
    return items[index]


def _code(table: Table) -> int:
    table.text(CodeSlot.CUSTOM_CODE)
    # Old files have only the one-byte code, and some new ones only the wide one.
    return max(table.number(CodeSlot.OLD_CODE, "b"), table.number(CodeSlot.CODE, "i"))


def _buffer(table: Table) -> Extent:
    if (offset := table.number(BufferSlot.OFFSET, "Q")) > 1:  # after the flatbuffer, as in models above 2 GB
        table.file.check(offset, size := table.number(BufferSlot.SIZE, "Q"))
        return Extent(offset, size)
    return table.vector(BufferSlot.DATA, 1)


def _tensor(table: Table, buffers: list[Extent], circle: bool) -> StoredTensor:
    shape = table.numbers(TensorSlot.SHAPE, "i", limits.RANK + 1)
    signature = table.numbers(TensorSlot.SHAPE_SIGNATURE, "i", limits.RANK + 1)
    if len(signature) == len(shape):
        shape = tuple(-1 if declared < 0 else length for length, declared in zip(shape, signature, strict=True))
    elif signature:
        shape = signature
    index, quantization = table.number(TensorSlot.BUFFER, "I"), table.table(TensorSlot.QUANTIZATION)
    data = _pick(buffers, index, "buffer") if index else Extent(0, 0)
    elsewhere = table.number(TensorSlot.STORED_ELSEWHERE, "b" if circle else "I")
    stored = ("compressed" if circle else "in another file") if elsewhere else ""
    return StoredTensor(
        name=table.text(TensorSlot.NAME),
        type=table.number(TensorSlot.TYPE, "b"),
        shape=shape,
        has_rank=bool(table.number(TensorSlot.HAS_RANK, "B")),
        scales=quantization.numbers(QuantizationSlot.SCALE, "f", 2) if quantization else (),
        zero_points=quantization.numbers(QuantizationSlot.ZERO_POINT, "q", 2) if quantization else (),
        other_scheme=bool(quantization and quantization.number(QuantizationSlot.DETAILS_TYPE, "B")),
        # A variable's buffer is only its first value.
        data=Extent(0, 0) if table.number(TensorSlot.IS_VARIABLE, "B") else data,
        unreadable="sparse" if table.table(TensorSlot.SPARSITY) else stored,
    )
