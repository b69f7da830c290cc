"""SPLIT: equal pieces along one axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product
from random import Random
from typing import Any, ClassVar

from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import SMALL_LENGTH, CallForm, Invalid, Params, Surround, Window, plain_shape, without

AXIS_FEATURES = ("negative-axis", "one-output", "many-outputs")
CONVERTED_DTYPES = ("float32", "float8_e4m3fn", "float8_e5m2", "int8", "uint8", "int16", "int32")


@dataclass(frozen=True)
class Split(Params):
    axis: int
    num_splits: int

    OP = "split"
    CODE = 49
    OPTIONS = 35
    OPERANDS = ("axis", "input")
    RULES: ClassVar = {
        "axis-type": "the axis is int32",
        "axis-range": "-rank <= axis < rank",
        "split-count": "num_splits is at least 1",
        "uneven": "num_splits divides the axis length",
    }
    FEATURES = AXIS_FEATURES
    DTYPES = ("float32", "int8", "int16", "int32", "int64", "uint8")
    OUTPUTS_FIELD = "num_splits"

    @classmethod
    def plain(cls, rank: int) -> tuple[Shape, Split]:
        shape = plain_shape(max(1, rank))
        return shape, cls(len(shape) - 1, 2)

    def resolve(self, shape: Shape, index_dtype: str = "int32") -> tuple[Window, ...]:
        if index_dtype != "int32":
            raise Invalid("axis-type", f"the axis is {index_dtype}, not int32")
        length = axis_length(shape, self.axis)
        if self.num_splits < 1:
            raise Invalid("split-count", f"num_splits is {self.num_splits}")
        if length % self.num_splits:
            raise Invalid("uneven", f"{self.num_splits} does not divide the axis length {length}")
        return pieces(shape, self.axis, [length // self.num_splits] * self.num_splits)

    def naive_shapes(self, shape: Shape) -> list[Shape]:
        """The axis, taken modulo the rank, divided and rounded down. There is at least one output."""
        count = max(1, self.num_splits)
        return [with_length(shape, self.axis, shape[self.axis % len(shape)] // count) if shape else ()] * count

    def options(self) -> tuple[int | bool, ...]:
        return (self.num_splits,)

    def version(self, dtype: str, rank: int) -> int:
        return 5 if dtype.startswith("float8") else {"int16": 4, "int32": 3, "int8": 2}.get(dtype, 1)

    def notation(self) -> str:
        return f"np.split(x, {self.num_splits}, axis={self.axis})"

    def features(self, shape: Shape) -> Iterator[str]:
        return axis_features(self.axis, self.num_splits)

    def decoys(self, shape: Shape) -> Iterator[Split]:
        return (replace(self, axis=axis) for axis in range(len(shape)))

    def embed(self, shape: Shape, before: Sequence[Surround], after: Sequence[Surround]) -> Split:
        return replace(self, axis=embedded_axis(self.axis, shape, len(before), len(after)))

    def simpler(self, shape: Shape) -> Iterator[tuple[Shape, Split]]:
        yield from ((less, replace(self, axis=axis)) for less, axis in fewer_axes(shape, self.axis))
        for axis, length in enumerate(shape if self.num_splits > 0 else ()):
            for count in (2, self.num_splits // 2, self.num_splits - 1, self.num_splits):
                for size in (1, length // self.num_splits):
                    yield with_length(shape, axis, count * size), replace(self, num_splits=count)

    def tensorflow(self, raw_ops: Any, operands: dict[str, Any]) -> list[Any]:
        return list(raw_ops.Split(axis=operands["axis"], value=operands["input"], num_split=self.num_splits))

    def converter_writes(self, form: CallForm) -> bool:
        if not form.has_dtype(CONVERTED_DTYPES) or form.index_dtype != "int32" or not form.shape:
            return False
        return self.num_splits > 0 if form.index_mode == "runtime" else form.has_result

    @classmethod
    def draw(cls, rng: Random, shape: Shape) -> Split:
        axis, n = draw_axis(rng, shape)
        counts = [count for count in range(2, min(n or 4, 300) + 1) if n % count == 0]
        return cls(axis, rng.choice(counts) if counts and rng.random() < 0.95 else 1)

    @classmethod
    def small_calls(cls, shape: Shape) -> Iterator[Split]:
        """On one axis, legal or not. On more, legal only."""
        if len(shape) == 1:
            yield from (cls(axis, count) for axis, count in product(range(-2, 2), range(1, shape[0] + 2)))
            return
        for axis in range(-len(shape), len(shape)):
            yield from (cls(axis, count) for count in range(1, SMALL_LENGTH + 1) if shape[axis] % count == 0)

    def _nudge(self, name: str, value: int, step: int) -> int:
        return max(value + step, 1) if name == "num_splits" else value + step


def draw_axis(rng: Random, shape: Shape) -> tuple[int, int]:
    """An axis and its length."""
    axis = rng.randrange(-len(shape), len(shape)) if shape else 0
    return axis, shape[axis] if shape else 1


def axis_length(shape: Shape, axis: int) -> int:
    if not -len(shape) <= axis < len(shape):
        raise Invalid("axis-range", f"there is no axis {axis} at rank {len(shape)}")
    return shape[axis]


def with_length(shape: Shape, axis: int, length: int) -> Shape:
    axis %= len(shape)
    return (*shape[:axis], length, *shape[axis + 1 :])


def fewer_axes(shape: Shape, axis: int) -> Iterator[tuple[Shape, int]]:
    for dropped in range(len(shape)):
        yield from ((without(shape, dropped), moved) for moved in (axis, axis - 1 if axis > 0 else axis + 1))


def pieces(shape: Shape, axis: int, sizes: Sequence[int]) -> tuple[Window, ...]:
    axis %= len(shape)
    whole = tuple(map(range, shape))
    return tuple(
        Window((*whole[:axis], range(end - size, end), *whole[axis + 1 :]), with_length(shape, axis, size))
        for size, end in zip(sizes, accumulate(sizes), strict=True)
    )


def axis_features(axis: int, outputs: int) -> Iterator[str]:
    if axis < 0:
        yield "negative-axis"
    if outputs == 1:
        yield "one-output"
    if outputs > 8:
        yield "many-outputs"


def embedded_axis(axis: int, shape: Shape, before: int, after: int) -> int:
    """The axis keeps its sign, and one that is out of range stays as far out."""
    shift = before + after if not -len(shape) <= axis < len(shape) else after if axis < 0 else before
    return axis - shift if axis < 0 else axis + shift
