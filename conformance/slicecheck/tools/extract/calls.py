"""From an operator in a model to the case that makes the same call. It knows operators only through `OPS`."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import problem_with
from slicecheck.support import limits
from slicecheck.support.text import counted
from slicecheck.tools.extract.flatbuffer import Extent
from slicecheck.tools.extract.model import StoredModel, StoredOperator, StoredTensor
from slicecheck.tools.extract.trial import Sighting, Watch
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.graph import Quantization
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Ints, Params, field_types

_BY_CODE = {op.CODE: op for op in OPS.values()}
# Slices and splits that other kernels run. They are listed, so that a verdict does not seem to cover them.
_STABLEHLO = {172: "STABLEHLO_SLICE", 193: "STABLEHLO_DYNAMIC_SLICE"}
_FLEX = ("FlexSlice", "FlexStridedSlice", "FlexSplit", "FlexSplitV")
_DTYPE_NAMES = {dtype.code: name for name, dtype in DTYPES.items()}
_INDEX_CODES = {"int32": "i", "int64": "q"}
# The loader has the last word on limits, so that what is written always reads back.
loader_problem = functools.lru_cache(4096)(problem_with)


class LeftOut(Exception):
    """No case can stand for this operator, for the reason given."""


class Unseen(LeftOut):
    """The file does not say enough, and no run has shown the rest."""


class Cut(NamedTuple):
    """One of the operators that we test, as a model holds it."""

    model: StoredModel
    operator: StoredOperator
    op: type[Params]
    operands: dict[str, StoredTensor]

    @property
    def computed(self) -> dict[str, StoredTensor]:
        """The index operands that get their values at run time."""
        return {name: tensor for name, tensor in self.operands.items() if name != "input" and not tensor.constant}

    @property
    def needs_run(self) -> bool:
        x = self.operands["input"]
        return bool(self.computed) or min(x.shape, default=0) < 0 or self.model.lacks_rank(x)

    def watch(self) -> Watch:
        indices = {name: tensor.index for name, tensor in self.computed.items()}
        return Watch(self.operands["input"].index, indices, [y.index for y in self.operator.outputs if y])


def title(operator: StoredOperator) -> str | None:
    """The name of an operator that slices or splits."""
    if op := _BY_CODE.get(operator.code):
        return op.OP.upper()
    return operator.custom_code if operator.custom_code in _FLEX else _STABLEHLO.get(operator.code)


def cut_of(model: StoredModel, operator: StoredOperator) -> Cut:
    """For an operator that has a `title`. Raises LeftOut."""
    if not (op := _BY_CODE.get(operator.code)):
        raise LeftOut(f"cases have no {'StableHLO' if operator.code in _STABLEHLO else 'Flex'} operators")
    operands = {name: tensor for name, tensor in zip(op.OPERANDS, operator.inputs, strict=False) if tensor}
    if len(operands) != len(op.OPERANDS) or len(operator.inputs) != len(op.OPERANDS):
        raise LeftOut(f"it does not have the operands {', '.join(op.OPERANDS)}")
    if operands["input"].type not in _DTYPE_NAMES:
        raise LeftOut(f"cases have no dtype for tensor type {operands['input'].type}")
    return Cut(model, operator, op, operands)


def case_of(cut: Cut, seen: Sighting | None, unknown_length: int | None) -> tuple[Case, list[str]]:
    """A case that is yet to be named and classified, and how it differs from the operator. Raises LeftOut."""
    x, outputs = cut.operands["input"], cut.operator.outputs
    computed = f"{', '.join(f'`{name}`' for name in cut.computed)} {'is' if len(cut.computed) == 1 else 'are'} computed"
    if cut.computed and not seen:
        raise Unseen(f"{computed} at run time")
    params = _params(cut, seen.indices if seen else {})
    shape = seen.shape if seen else _shape(x, unknown_length)
    index_dtype = _index_dtype(params, {name: tensor for name, tensor in cut.operands.items() if name != "input"})
    quantization, notes = _quantization(x, outputs)
    mode = "runtime" if cut.computed else "constant"
    case = Case("case", shape, _DTYPE_NAMES[x.type], params, mode, index_dtype, quantization, expect="any")
    if problem := loader_problem(case):
        raise LeftOut(problem)
    windows = legal_windows(params, shape, index_dtype) or ()
    if not seen and not shape and not x.has_rank and (cut.model.marks_ranks or not windows):
        raise Unseen("the rank of its input is unknown")
    if windows and len(windows) != len(outputs):
        raise LeftOut(f"it has {counted(len(outputs), 'output')}, and its parameters ask for {len(windows)}")
    if seen and cut.needs_run and seen.output_shapes != [window.shape for window in windows]:
        raise LeftOut(f"in the run, {params.notation()} on {list(shape)} did not give the shapes that it should")
    if shape != x.shape:
        if not windows:
            raise Unseen(f"it does not fit the assumed shape {list(shape)}")
        notes.append(_shape_note(cut))
    if cut.computed:
        notes.append(f"{computed} at run time; the case takes what one run gave")
    return case, notes


def _shape_note(cut: Cut) -> str:
    x = cut.operands["input"]
    if cut.model.lacks_rank(x):
        return "the model leaves the rank open"
    if min(x.shape, default=0) < 0:
        return f"the model leaves the shape open, as {list(x.shape)}"
    return f"the model has the shape {list(x.shape)} until it is resized"


def _params(cut: Cut, seen: dict[str, Ints]) -> Params:
    """A field is an operand of the same name, or else the next field of the options table."""

    def option(slot: int, is_bool: bool) -> int | bool:
        value = cut.operator.option(slot, "B" if is_bool else "i") if cut.operator.options_type == cut.op.OPTIONS else 0
        return bool(value) if is_bool else value

    given: dict[str, Any] = {}
    for name, kind in field_types(cut.op).items():
        if name in cut.operands:
            given[name] = _indices(cut, name, seen.get(name), kind is tuple)
        else:
            given[name] = option(len(given.keys() - cut.operands.keys()), kind is bool)
    params = cut.op(**given)
    if any(option(slot, isinstance(value, bool)) != value for slot, value in enumerate(params.options())):
        raise LeftOut("its options contradict its operands")
    return params


def _indices(cut: Cut, name: str, values: Ints | None, is_vector: bool) -> Any:
    tensor = cut.operands[name]
    if tensor.storage:
        raise LeftOut(f"`{name}` is stored {tensor.storage}")
    dtype = _DTYPE_NAMES.get(tensor.type, f"of tensor type {tensor.type}")
    if dtype not in _INDEX_CODES:
        raise LeftOut(f"`{name}` is {dtype}, not int32 or int64")
    shape = tensor.shape if values is None else (len(values),)
    count = math.prod(shape)
    if (len(shape) != 1 if is_vector else count != 1) or not 0 <= count <= limits.OUTPUTS:
        wanted = f"a vector of up to {limits.OUTPUTS} entries" if is_vector else "one number"
        raise LeftOut(f"`{name}` has shape {list(shape)}, and should be {wanted}")
    if values is None:
        if tensor.data.length < count * DTYPES[dtype].bits // 8:
            raise LeftOut(f"`{name}` has too few bytes for its shape")
        values = cut.model.file.numbers(_INDEX_CODES[dtype], Extent(tensor.data.start, count))
    return values if is_vector else values[0]


def _index_dtype(params: Params, operands: dict[str, StoredTensor]) -> str:
    found = {name: _DTYPE_NAMES[tensor.type] for name, tensor in operands.items()}
    for dtype in _INDEX_CODES:
        if all(params.operand_dtype(name, dtype) == own for name, own in found.items()):
            return dtype
    raise LeftOut("a case cannot mix index types: " + ", ".join(f"`{name}` is {own}" for name, own in found.items()))


def _shape(x: StoredTensor, unknown_length: int | None) -> Shape:
    if len(x.shape) > limits.RANK:
        raise LeftOut(f"the rank of its input passes the limit of {limits.RANK}")
    if min(x.shape, default=0) >= 0:
        return x.shape
    if unknown_length is None:
        raise Unseen(f"its input has the unknown shape {list(x.shape)}; --unknown-length N assumes one")
    return tuple(unknown_length if length < 0 else length for length in x.shape)


def _quantization(x: StoredTensor, outputs: tuple[StoredTensor | None, ...]) -> tuple[Quantization | None, list[str]]:
    """A case has one scale and zero point, for its input and its outputs."""
    dtype = DTYPES[_DTYPE_NAMES[x.type]]
    if dtype.kind not in ("int", "uint"):
        return None, []
    if x.other_scheme:
        return None, ["the model quantizes by blocks or in a custom way; the case is not quantized"]
    notes = []
    scale, zero_point = own = _first(x)
    if len(x.scales) > 1:
        notes.append("the model quantizes per axis; the case takes the first channel's parameters")
    elif any(y and _first(y) != own for y in outputs):
        notes.append("the model quantizes an output differently from the input; the case does not")
    if not scale:
        return None, notes
    if not 0 < scale < math.inf or not dtype.limits[0] <= zero_point <= dtype.limits[1]:
        return None, [f"scale {scale:g} with zero point {zero_point} is not usable; the case is not quantized"]
    return Quantization(float(str(np.float32(scale))), zero_point), notes


def _first(tensor: StoredTensor) -> tuple[float, int]:
    return (tensor.scales[0], (*tensor.zero_points, 0)[0]) if tensor.scales else (0.0, 0)
