"""From an operator in a model to the case that makes the same call. It knows operators only through `OPS`."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import problem_with
from slicecheck.support import limits
from slicecheck.tools.extract.flatbuffer import Extent
from slicecheck.tools.extract.model import Operator, StoredTensor
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.graph import Quantization
from sliceoracle.ops.base import Params, field_types

_DTYPE_NAMES = {dtype.code: name for name, dtype in DTYPES.items()}
_INDEX_CODES = {"int32": "i", "int64": "q"}
# The loader has the last word on limits, so that what is written always reads back.
_loader_problem = functools.lru_cache(4096)(problem_with)


class LeftOut(Exception):
    """No case can stand for this operator, for the reason given."""


def case_of(operator: Operator, unknown_length: int | None) -> tuple[Case, list[str]]:
    """A case that is yet to be named and classified, and how it differs from the operator."""
    names = operator.op.OPERANDS
    operands = {name: tensor for name, tensor in zip(names, operator.inputs, strict=False) if tensor}
    if len(operands) != len(names) or len(operator.inputs) != len(names):
        raise LeftOut(f"it does not have the operands {', '.join(names)}")
    x = operands.pop("input")
    if x.type not in _DTYPE_NAMES:
        raise LeftOut(f"cases have no dtype for tensor type {x.type}")
    params = _params(operator, operands)
    shape, index_dtype = _shape(x, unknown_length), _index_dtype(params, operands)
    quantization, notes = _quantization(x, operator.outputs)
    case = Case("case", shape, _DTYPE_NAMES[x.type], params, "constant", index_dtype, quantization, expect="any")
    if problem := _loader_problem(case):
        raise LeftOut(problem)
    windows = legal_windows(params, shape, index_dtype)
    if not shape and not x.has_rank and (operator.marks_ranks or not windows):
        raise LeftOut("the rank of its input is unknown")
    if windows and len(windows) != len(operator.outputs):
        raise LeftOut(f"it has {len(operator.outputs)} outputs, and its parameters ask for {len(windows)}")
    if shape != x.shape:
        if not windows:
            raise LeftOut(f"it does not fit the assumed shape {list(shape)}")
        notes.append(f"the model leaves the shape open, as {list(x.shape)}")
    return case, notes


def _params(operator: Operator, operands: dict[str, StoredTensor]) -> Params:
    """A field is an operand of the same name, or else the next field of the options table."""
    if late := [name for name, t in operands.items() if not (t.data.length or t.unreadable or t.shape == (0,))]:
        raise LeftOut(f"{', '.join(f'`{name}`' for name in late)} {'are' if late[1:] else 'is'} computed at run time")

    def option(slot: int, is_bool: bool) -> int | bool:
        value = operator.options.number(slot, "B" if is_bool else "i") if operator.options else 0
        return bool(value) if is_bool else value

    given: dict[str, Any] = {}
    for name, kind in field_types(operator.op).items():
        if name in operands:
            given[name] = _indices(operator, name, operands[name], kind is tuple)
        else:
            given[name] = option(len(given.keys() - operands.keys()), kind is bool)
    params = operator.op(**given)
    if any(option(slot, isinstance(value, bool)) != value for slot, value in enumerate(params.options())):
        raise LeftOut("its options contradict its operands")
    return params


def _indices(operator: Operator, name: str, tensor: StoredTensor, is_vector: bool) -> Any:
    if tensor.unreadable:
        raise LeftOut(f"`{name}` is stored {tensor.unreadable}")
    dtype = _DTYPE_NAMES.get(tensor.type, f"of tensor type {tensor.type}")
    if dtype not in _INDEX_CODES:
        raise LeftOut(f"`{name}` is {dtype}, not int32 or int64")
    count = math.prod(tensor.shape)
    if (len(tensor.shape) != 1 if is_vector else count != 1) or not 0 <= count <= limits.OUTPUTS:
        wanted = f"a vector of up to {limits.OUTPUTS} entries" if is_vector else "one number"
        raise LeftOut(f"`{name}` has shape {list(tensor.shape)}, and should be {wanted}")
    if tensor.data.length < count * DTYPES[dtype].bits // 8:
        raise LeftOut(f"`{name}` has too few bytes for its shape")
    values = operator.file.numbers(_INDEX_CODES[dtype], Extent(tensor.data.start, count))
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
        raise LeftOut(f"its input has the unknown shape {list(x.shape)}; --unknown-length N assumes one")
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
