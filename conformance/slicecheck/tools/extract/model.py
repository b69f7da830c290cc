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
    model.text(3)
    for table in model.tables(6):  # metadata
        table.text(0)
    for table in model.tables(7):  # signatures
        for named in (*table.tables(0), *table.tables(1)):
            named.text(0)
        table.text(2)
    codes = [_code(table) for table in model.tables(1)]
    buffers = [_buffer(table) for table in model.tables(4)]
    if not (subgraphs := model.tables(2)):
        raise Damaged("it has no subgraph")
    tensors = [[_tensor(table, buffers, circle) for table in subgraph.tables(0)] for subgraph in subgraphs]
    marks_ranks = any(tensor.has_rank for own in tensors for tensor in own)
    for number, (subgraph, own) in enumerate(zip(subgraphs, tensors, strict=True)):
        for slot, width in ((1, 4), (2, 4), (4, 1)):  # inputs, outputs and name
            subgraph.vector(slot, width)
        for index, table in enumerate(subgraph.tables(3)):
            for slot, width in ((1, 4), (2, 4), (5, 1)):  # inputs, outputs and custom options
                table.vector(slot, width)
            if size := table.number(9, "Q") > 1 and table.number(10, "Q"):  # custom options outside the flatbuffer
                file.check(table.number(9, "Q"), size)
            options = table.table(4)
            if op := _BY_CODE.get(_pick(codes, table.number(0, "I"), "operator code")):
                inputs, outputs = (
                    tuple(None if i == -1 else _pick(own, i, "tensor") for i in table.numbers(slot, "i", most + 1))
                    for slot, most in ((1, len(op.OPERANDS)), (2, limits.OUTPUTS))
                )
                options = options if table.number(3, "B") == op.OPTIONS else None
                yield Operator(op, number, index, inputs, outputs, options, file, marks_ranks)


def _pick(items: Sequence[T], index: int, what: str) -> T:
    if not 0 <= index < len(items):
        raise Damaged(f"it refers to {what} {index}, but has {len(items)}")
    return items[index]


def _code(table: Table) -> int:
    table.text(1)
    # Old files have only the one-byte code, and some new ones only the wide one.
    return max(table.number(0, "b"), table.number(3, "i"))


def _buffer(table: Table) -> Extent:
    if (offset := table.number(1, "Q")) > 1:  # after the flatbuffer, as in models above 2 GB
        table.file.check(offset, size := table.number(2, "Q"))
        return Extent(offset, size)
    return table.vector(0, 1)


def _tensor(table: Table, buffers: list[Extent], circle: bool) -> StoredTensor:
    shape, signature = (table.numbers(slot, "i", limits.RANK + 1) for slot in (0, 7))
    if len(signature) == len(shape):
        shape = tuple(-1 if declared < 0 else length for length, declared in zip(shape, signature, strict=True))
    elif signature:
        shape = signature
    index, quantization = table.number(2, "I"), table.table(4)
    data = _pick(buffers, index, "buffer") if index else Extent(0, 0)
    # Slot 10 is where the two schemas part: circle's compression_type, and TensorFlow Lite's external_buffer.
    stored = ("compressed" if circle else "in another file") if table.number(10, "b" if circle else "I") else ""
    return StoredTensor(
        name=table.text(3),
        type=table.number(1, "b"),
        shape=shape,
        has_rank=bool(table.number(8, "B")),
        scales=quantization.numbers(2, "f", 2) if quantization else (),
        zero_points=quantization.numbers(3, "q", 2) if quantization else (),
        other_scheme=bool(quantization and quantization.number(4, "B")),
        data=Extent(0, 0) if table.number(5, "B") else data,  # a variable's buffer is only its first value
        unreadable="sparse" if table.table(6) else stored,
    )
