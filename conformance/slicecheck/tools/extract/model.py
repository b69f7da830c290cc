"""Reads the operators of a .tflite or .circle file. The file is mapped, and its weights are never touched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from slicecheck.support import limits
from slicecheck.tools.extract.flatbuffer import Damaged, Extent, Flatbuffer, Table
from sliceoracle.dtypes import Shape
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


@dataclass(eq=False)
class StoredTensor:
    index: int
    name: str
    type: int  # TensorType in the schema; circle's own types are negative
    shape: Shape  # -1 where a length is unknown
    default_shape: Shape  # what the interpreter takes it for until the model is resized
    has_rank: bool
    scales: tuple[float, ...]  # two of them are enough to tell that there is one per channel
    zero_points: tuple[int, ...]
    other_scheme: bool  # quantized by blocks, or in some custom way
    data: Extent  # in bytes; empty unless it is a constant
    storage: str | None  # how a constant is stored, if not as plain bytes in this file
    producer: StoredOperator | None = None
    consumers: list[StoredOperator] = field(default_factory=list)

    @property
    def constant(self) -> bool:
        return bool(self.data.length or self.storage or self.shape == (0,))


@dataclass(eq=False)
class StoredOperator:
    code: int  # BuiltinOperator in the schema
    custom_code: str
    subgraph: int
    index: int
    inputs: tuple[StoredTensor | None, ...]
    outputs: tuple[StoredTensor | None, ...]
    options_type: int
    options: Table | None

    def option(self, slot: int, code: str = "i") -> int:
        return self.options.number(slot, code) if self.options else 0


class Signature(NamedTuple):
    """A way to invoke the model."""

    subgraph: int
    inputs: dict[str, StoredTensor]


@dataclass(frozen=True)
class StoredModel:
    file: Flatbuffer
    operators: list[StoredOperator]  # of all subgraphs
    signatures: list[Signature]
    marks_ranks: bool  # old files do not tell a scalar from a tensor of unknown rank

    def lacks_rank(self, tensor: StoredTensor) -> bool:
        return self.marks_ranks and not tensor.shape and not tensor.has_rank


def read_model(file: Flatbuffer, circle: bool) -> StoredModel:
    """Raises Damaged. It also visits what it has no use for, so that a file is refused wherever it was cut."""
    model = file.root()
    model.text(ModelSlot.DESCRIPTION)
    for table in model.tables(ModelSlot.METADATA):
        table.text(MetadataSlot.NAME)
    codes = [_code(table) for table in model.tables(ModelSlot.OPERATOR_CODES)]
    buffers = [_buffer(table) for table in model.tables(ModelSlot.BUFFERS)]
    if not (subgraphs := model.tables(ModelSlot.SUBGRAPHS)):
        raise Damaged("it has no subgraph")
    tensors, operators = [], []
    for number, subgraph in enumerate(subgraphs):
        for slot, width in ((SubgraphSlot.INPUTS, 4), (SubgraphSlot.OUTPUTS, 4), (SubgraphSlot.NAME, 1)):
            subgraph.vector(slot, width)
        own = [_tensor(table, i, buffers, circle) for i, table in enumerate(subgraph.tables(SubgraphSlot.TENSORS))]
        tensors.append(own)
        tables = subgraph.tables(SubgraphSlot.OPERATORS)
        operators += [_operator(table, number, i, codes, own) for i, table in enumerate(tables)]
    signatures = [_signature(table, tensors) for table in model.tables(ModelSlot.SIGNATURES)]
    if not signatures:
        inputs = _tensors(subgraphs[0], SubgraphSlot.INPUTS, tensors[0])
        signatures = [Signature(0, {x.name or str(x.index): x for x in inputs if x})]
    return StoredModel(file, operators, signatures, any(tensor.has_rank for own in tensors for tensor in own))


def _operator(
    table: Table, subgraph: int, index: int, codes: list[tuple[int, str]], tensors: list[StoredTensor]
) -> StoredOperator:
    table.vector(OperatorSlot.CUSTOM_OPTIONS, 1)
    offset = table.number(OperatorSlot.LARGE_OPTIONS_OFFSET, "Q")  # custom options outside the flatbuffer
    if offset > 1 and (size := table.number(OperatorSlot.LARGE_OPTIONS_SIZE, "Q")):
        table.file.check(offset, size)
    code, custom_code = _pick(codes, table.number(OperatorSlot.CODE_INDEX, "I"), "operator code")
    inputs, outputs = _tensors(table, OperatorSlot.INPUTS, tensors), _tensors(table, OperatorSlot.OUTPUTS, tensors)
    options_type, options = table.number(OperatorSlot.OPTIONS_TYPE, "B"), table.table(OperatorSlot.OPTIONS)
    operator = StoredOperator(code, custom_code, subgraph, index, inputs, outputs, options_type, options)
    for tensor in filter(None, inputs):
        tensor.consumers.append(operator)
    for tensor in filter(None, outputs):
        tensor.producer = operator
    return operator


def _tensors(table: Table, slot: int, tensors: list[StoredTensor]) -> tuple[StoredTensor | None, ...]:
    indices = table.numbers(slot, "i", limits.OUTPUTS + 1)
    table.file.spend(len(indices))
    return tuple(None if i == -1 else _pick(tensors, i, "tensor") for i in indices)


def _signature(table: Table, tensors: list[list[StoredTensor]]) -> Signature:
    table.text(SignatureSlot.KEY)
    own = _pick(tensors, subgraph := table.number(SignatureSlot.SUBGRAPH, "I"), "subgraph")
    for named in table.tables(SignatureSlot.OUTPUTS):
        named.text(TensorMapSlot.NAME)
    inputs = {
        named.text(TensorMapSlot.NAME): _pick(own, named.number(TensorMapSlot.TENSOR, "I"), "tensor")
        for named in table.tables(SignatureSlot.INPUTS)
    }
    return Signature(subgraph, inputs)


def _pick(items: Sequence[T], index: int, what: str) -> T:
    if not 0 <= index < len(items):
        raise Damaged(f"it refers to {what} {index}, but has {len(items)}")
    return items[index]


def _code(table: Table) -> tuple[int, str]:
    # Old files have only the one-byte code, and some new ones only the wide one.
    return max(table.number(CodeSlot.OLD_CODE, "b"), table.number(CodeSlot.CODE, "i")), table.text(CodeSlot.CUSTOM_CODE)


def _buffer(table: Table) -> Extent:
    if (offset := table.number(BufferSlot.OFFSET, "Q")) > 1:  # after the flatbuffer, as in models above 2 GB
        table.file.check(offset, size := table.number(BufferSlot.SIZE, "Q"))
        return Extent(offset, size)
    return table.vector(BufferSlot.DATA, 1)


def _tensor(table: Table, index: int, buffers: list[Extent], circle: bool) -> StoredTensor:
    shape = default_shape = table.numbers(TensorSlot.SHAPE, "i", limits.RANK + 1)
    signature = table.numbers(TensorSlot.SHAPE_SIGNATURE, "i", limits.RANK + 1)
    if len(signature) == len(shape):
        shape = tuple(-1 if declared < 0 else length for length, declared in zip(shape, signature, strict=True))
    elif signature:
        shape = default_shape = signature
    buffer, quantization = table.number(TensorSlot.BUFFER, "I"), table.table(TensorSlot.QUANTIZATION)
    data = _pick(buffers, buffer, "buffer") if buffer else Extent(0, 0)
    storage = None
    if table.number(TensorSlot.STORED_ELSEWHERE, "b" if circle else "I"):
        storage = "compressed" if circle else "in another file"
    return StoredTensor(
        index=index,
        name=table.text(TensorSlot.NAME),
        type=table.number(TensorSlot.TYPE, "b"),
        shape=shape,
        default_shape=tuple(1 if length < 0 else length for length in default_shape),
        has_rank=bool(table.number(TensorSlot.HAS_RANK, "B")),
        scales=quantization.numbers(QuantizationSlot.SCALE, "f", 2) if quantization else (),
        zero_points=quantization.numbers(QuantizationSlot.ZERO_POINT, "q", 2) if quantization else (),
        other_scheme=bool(quantization and quantization.number(QuantizationSlot.DETAILS_TYPE, "B")),
        # A variable's buffer is only its first value.
        data=Extent(0, 0) if table.number(TensorSlot.IS_VARIABLE, "B") else data,
        storage="sparse" if table.table(TensorSlot.SPARSITY) else storage,
    )
