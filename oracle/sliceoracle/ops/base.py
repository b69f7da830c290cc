"""What every operator module provides, and the pieces that they share."""

from __future__ import annotations

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from random import Random
from types import EllipsisType
from typing import Any, ClassVar, NamedTuple, Self, get_origin, get_type_hints

import numpy as np

from sliceoracle.dtypes import Array, Shape

Ints = tuple[int, ...]
IndexEntry = int | slice | EllipsisType | None  # what NumPy takes between the commas of x[...]

SMALL_LENGTH = 4  # the longest axis that `small_calls` is asked about
QUANTIZED_DTYPES = ("int8", "uint8", "int16")  # those that the converter gives every operator

# What an illegal call may declare beyond its input's size: enough for "a little past the end".
_NAIVE_SLACK = 1024


class Invalid(Exception):
    """The parameters break `rule`, one of their operator's `RULES`."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Hazard(IntEnum):
    """What a call may do to the interpreter. Each grade includes those before it."""

    NONE = 0
    RISKY = 1  # it may damage its process, so that later answers from there are suspect
    BROKEN = 2  # it is known to crash or to leave output unwritten, so a sweep does not draw the call
    ERRATIC = 3  # it crashes, takes gigabytes or is right by chance, so it is never asked


@dataclass(frozen=True)
class Window:
    """One output: the indices that it takes on each input axis, and the shape that they are given."""

    axes: tuple[range, ...]
    shape: Shape

    def take(self, x: Array) -> Array:
        if not all(self.axes):
            return np.empty(self.shape, x.dtype)
        index = [
            slice(r[0], r[-1] + 1, r.step) if r.step > 0 else slice(r[0], r[-1] - 1 if r[-1] else None, r.step)
            for r in self.axes
        ]
        return x[(*index, ...)].copy().reshape(self.shape)

    def sources(self, input_shape: Shape) -> Array:
        """The flat input index of every output element."""
        flat = np.zeros((), np.int64)
        for axis, length in zip(self.axes, input_shape, strict=True):
            flat = flat[..., None] * length + np.arange(axis.start, axis.stop, axis.step, dtype=np.int64)
        return flat.reshape(self.shape)


@dataclass(frozen=True)
class Surround:
    """An axis that is added around a case's own, and the part of it that is kept."""

    length: int
    keep: range


class CallForm(NamedTuple):
    """A call without its parameters and its values."""

    shape: Shape
    dtype: str
    quantized: bool
    index_mode: str
    index_dtype: str
    windows: Sequence[Window]  # none, if the call is illegal
    context: Sequence[str] = ()

    def is_constant(self, operand: str) -> bool:
        return self.index_mode == "constant" or f"constant-{operand.replace('_', '-')}" in self.context

    def has_dtype(self, plain: Sequence[str], quantized: Sequence[str] = QUANTIZED_DTYPES) -> bool:
        if self.quantized:
            return self.dtype in quantized and 0 not in self.shape  # an empty tensor is never quantized
        return self.dtype in plain

    @property
    def has_result(self) -> bool:
        """Whether it is legal and has a result that the converter does not replace with an empty constant."""
        return any(0 not in window.shape or self.dtype == "string" for window in self.windows)


class Params(ABC):
    """An operator's parameters, as a frozen dataclass whose fields are the keys of a case file."""

    OP: ClassVar[str]
    CODE: ClassVar[int]  # BuiltinOperator in the schema
    OPTIONS: ClassVar[int]  # BuiltinOptions in the schema
    OPERANDS: ClassVar[tuple[str, ...]]  # in the model's order: "input" and names of fields
    RULES: ClassVar[dict[str, str]]
    FEATURES: ClassVar[tuple[str, ...]]  # all that `features` may yield
    DTYPES: ClassVar[tuple[str, ...]]  # those that the interpreter has a kernel for
    INDEX_DTYPES: ClassVar[tuple[str, ...]] = ("int32",)  # likewise
    MASKS: ClassVar[tuple[str, ...]] = ()  # the fields that are sets of bits
    OUTPUTS_FIELD: ClassVar[str | None] = None  # the field that counts the outputs, or has an entry for each
    INDEXED: ClassVar[tuple[str, ...]] = ()  # the fields that a case's `index` stands for, through `from_index`
    NUDGED: ClassVar[tuple[str, ...]] = ()  # the fields that `nudged` may change, if not all
    DRAW_WEIGHT: ClassVar[int] = 1  # its share of a sweep
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    @abstractmethod
    def plain(cls, rank: int) -> tuple[Shape, Self]:
        """A small legal call that uses no special feature, at this rank or the nearest that has one."""

    @abstractmethod
    def resolve(self, shape: Shape, index_dtype: str = "int32") -> tuple[Window, ...]:
        """TensorFlow's semantics: one window per output. Raises Invalid."""

    @abstractmethod
    def naive_shapes(self, shape: Shape) -> list[Shape]:
        """What illegal parameters ask for, read without any check."""

    @abstractmethod
    def options(self) -> tuple[int | bool, ...]:
        """The fields of the flatbuffer options table, in the schema's order."""

    @abstractmethod
    def version(self, dtype: str, rank: int) -> int:
        """The operator version that the converter would write."""

    @abstractmethod
    def notation(self) -> str:
        """The call as NumPy would write it."""

    @abstractmethod
    def features(self, shape: Shape) -> Iterator[str]:
        """The behaviours that the parameters use. Illegal parameters have them too."""

    @abstractmethod
    def decoys(self, shape: Shape) -> Iterator[Self]:
        """Candidates for other run-time indices of the same model, best first. Some may be illegal."""

    @abstractmethod
    def embed(self, shape: Shape, before: Sequence[Surround], after: Sequence[Surround]) -> Self:
        """The same behaviour on a tensor that has more axes around `shape`."""

    @abstractmethod
    def simpler(self, shape: Shape) -> Iterator[tuple[Shape, Self]]:
        """Candidates with an axis, an entry or an output less, for shrinking. Some may be illegal."""

    @abstractmethod
    def tensorflow(self, raw_ops: Any, operands: dict[str, Any]) -> list[Any]:
        """The same call in `tf.raw_ops`, on tensors named as in `OPERANDS`."""

    @classmethod
    @abstractmethod
    def draw(cls, rng: Random, shape: Shape) -> Self:
        """Random parameters, legal if the shape has any, with boundaries common. Sweeps' seeds depend on it."""

    @classmethod
    @abstractmethod
    def small_calls(cls, shape: Shape) -> Iterator[Self]:
        """The exhaustive part of a sweep, for a shape of rank 1 to 3 with lengths up to `SMALL_LENGTH`."""

    @classmethod
    def from_index(cls, entries: Sequence[IndexEntry]) -> Self:
        """The call that NumPy writes as `x[entries]`, for an operator with `INDEXED`. Raises ValueError."""
        raise ValueError(f"{cls.OP} has no NumPy notation")

    def decoys_keeping(self, features: frozenset[str], shape: Shape) -> Iterator[Self]:
        """The decoys that have the same ones of these features."""

        def kept(params: Params) -> frozenset[str] | None:
            try:
                return features & {*params.features(shape), *window_features(shape, params.resolve(shape))}
            except Invalid:
                return None

        return (decoy for decoy in self.decoys(shape) if not features or kept(decoy) == kept(self))

    def operand_dtype(self, name: str, index_dtype: str) -> str:
        return index_dtype

    def hazard(self, shape: Shape, index_dtype: str = "int32") -> Hazard:
        try:
            self.resolve(shape, index_dtype)
        except Invalid:
            return Hazard.RISKY
        return Hazard.NONE

    def converter_writes(self, form: CallForm) -> bool:
        """Whether TensorFlow's converter, given this call on an input of fixed shape, writes it as it is."""
        return False

    def may_be_disputed(self) -> bool:
        """Whether the interpreter may depart from the rules on these parameters, although they do it no harm."""
        return False

    def tensorflow_exception(self) -> str | None:
        """Why `tf.raw_ops` need not agree with the rules on these parameters."""
        return None

    def unsaid(self) -> dict[str, object]:
        """The fields whose values cannot be read from `notation`."""
        return {}

    def nudged(self, rng: Random) -> Self:
        """One number is changed, which may or may not break a rule."""
        name = rng.choice(self.NUDGED or tuple(field_types(type(self))))
        old, step = getattr(self, name), rng.choice((-2, -1, 1, 1, 2))
        if not isinstance(old, tuple):
            return replace(self, **{name: self._nudge(name, old, step)})
        at = rng.randrange(len(old) or 1)
        new = tuple(self._nudge(name, value, step) if i == at else value for i, value in enumerate(old))
        return replace(self, **{name: new})

    def _nudge(self, name: str, value: int, step: int) -> int:
        return value + step


@functools.cache
def field_types(op: type[Params]) -> dict[str, type]:
    """Each field is a `tuple`, an `int` or a `bool`."""
    hints = get_type_hints(op)
    return {field.name: get_origin(hints[field.name]) or hints[field.name] for field in fields(op)}


def draw_span(rng: Random, n: int) -> tuple[int, int]:
    """Begin and end within the axis; seldom empty, since one empty axis hides all the others."""
    if not n or rng.random() < 0.03:
        return (at := rng.choice((0, n, rng.randint(0, n)))), at
    if rng.random() < 0.3:
        return 0, n
    begin = rng.choice((0, min(1, n - 1), rng.randrange(n), rng.randrange(n)))
    return begin, rng.choice((n, begin + 1, rng.randint(begin + 1, n), rng.randint(begin + 1, n)))


def plain_shape(rank: int) -> Shape:
    """Its last axis has length 4."""
    return (*(1,) * (rank - 2), 2, 4)[-rank:] if rank else ()


def without(values: Ints, i: int) -> Ints:
    return (*values[:i], *values[i + 1 :])


def bounded(wanted: Sequence[int], input_shape: Shape) -> Shape:
    """A shape that can be allocated and is not empty, as near to `wanted` as that allows."""
    room = 2 * math.prod(input_shape) + _NAIVE_SLACK
    shape = []
    for length in wanted:
        shape.append(max(1, min(length, room)))
        room //= shape[-1]
    return tuple(shape)


def window_features(shape: Shape, windows: Sequence[Window]) -> Iterator[str]:
    """What legal parameters do, whichever operator they belong to."""
    for window in windows:
        if 0 in window.shape:
            yield "empty-output"
            continue
        if not window.shape:
            yield "scalar-output"
        cut = [axis for axis, length in enumerate(shape) if window.axes[axis] != range(length)]
        if not cut:
            yield "whole-input"
        if len(cut) > 1:
            yield "cuts-several-axes"
        if 0 in cut:
            yield "cuts-first-axis"
        if len(shape) - 1 in cut:
            yield "cuts-last-axis"
        if any(0 < axis < len(shape) - 1 for axis in cut):
            yield "cuts-middle-axis"


WINDOW_FEATURES = (
    "empty-output", "scalar-output", "whole-input",
    "cuts-several-axes", "cuts-first-axis", "cuts-middle-axis", "cuts-last-axis",
)  # fmt: skip
