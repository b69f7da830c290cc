"""SLICE: a box given by its corner and its size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any, ClassVar

from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.ops.base import (
    QUANTIZED_DTYPES,
    CallForm,
    Ints,
    Invalid,
    Params,
    Surround,
    Window,
    draw_span,
    plain_shape,
    without,
)

CONVERTED_DTYPES = ("float32", "float16", "int8", "uint8", "int32", "uint32", "int64", "bool", "string")
CONVERTED_RANK = 6


@dataclass(frozen=True)
class Slice(Params):
    begin: Ints
    size: Ints

    OP = "slice"
    CODE = 65
    OPTIONS = 0  # the schema has an empty table for it, which the converter leaves out
    OPERANDS = ("input", "begin", "size")
    RULES: ClassVar = {
        "index-count": "begin and size have one entry per axis",
        "begin-range": "0 <= begin <= the axis length",
        "negative-size": "size is -1 or at least 0",
        "past-end": "begin + size <= the axis length",
    }
    FEATURES = ("size-minus-one", "nonzero-begin")
    DTYPES = tuple(name for name in DTYPES if name != "complex128")
    INDEX_DTYPES = ("int32", "int64")

    @classmethod
    def plain(cls, rank: int) -> tuple[Shape, Slice]:
        shape = plain_shape(rank)
        return shape, cls((0,) * rank, (*shape[:-1], 2) if rank else ())

    def resolve(self, shape: Shape, index_dtype: str = "int32") -> tuple[Window, ...]:
        if not len(self.begin) == len(self.size) == len(shape):
            counts = f"begin has length {len(self.begin)} and size has length {len(self.size)}"
            raise Invalid("index-count", f"{counts}, at rank {len(shape)}")
        axes = []
        for axis, (begin, size, length) in enumerate(zip(self.begin, self.size, shape, strict=True)):
            if not 0 <= begin <= length:
                raise Invalid("begin-range", f"begin {begin} is outside axis {axis} of length {length}")
            if size < -1:
                raise Invalid("negative-size", f"size {size} on axis {axis} is below -1")
            if begin + size > length:
                raise Invalid("past-end", f"begin {begin} + size {size} is past axis {axis} of length {length}")
            axes.append(range(begin, length if size == -1 else begin + size))
        return (Window(tuple(axes), tuple(map(len, axes))),)

    def naive_shapes(self, shape: Shape) -> list[Shape]:
        """`size`, with -1 as the rest of the axis. An axis without an entry is whole."""
        given = [
            n - begin if size == -1 else size for begin, size, n in zip(self.begin, self.size, shape, strict=False)
        ]
        return [(*given, *shape[len(given) :])]

    def options(self) -> tuple[int | bool, ...]:
        return ()

    def version(self, dtype: str, rank: int) -> int:
        newest = {"float16": 8, "int4": 7, "uint32": 6}.get(dtype)
        return newest or (5 if rank > 4 else {"int16": 4, "string": 3, "int8": 2}.get(dtype, 1))

    def notation(self) -> str:
        entries = [f"{b}:{'' if s == -1 else b + s}" for b, s in zip(self.begin, self.size, strict=False)]
        return f"x[{', '.join(entries) or '()'}]"

    def features(self, shape: Shape) -> Iterator[str]:
        if -1 in self.size:
            yield "size-minus-one"
        if any(self.begin):
            yield "nonzero-begin"

    def decoys(self, shape: Shape) -> Iterator[Slice]:
        (window,) = self.resolve(shape)
        moved = tuple(0 if axis.start else n - len(axis) for axis, n in zip(window.axes, shape, strict=True))
        yield Slice(moved, window.shape)
        yield Slice(tuple(n - 1 for n in shape), (1,) * len(shape))

    def embed(self, shape: Shape, before: Sequence[Surround], after: Sequence[Surround]) -> Slice:
        return Slice(
            (*(a.keep.start for a in before), *self.begin, *(a.keep.start for a in after)),
            (*(len(a.keep) for a in before), *self.size, *(len(a.keep) for a in after)),
        )

    def simpler(self, shape: Shape) -> Iterator[tuple[Shape, Slice]]:
        for axis in range(len(shape)):
            yield without(shape, axis), Slice(without(self.begin, axis), without(self.size, axis))

    def tensorflow(self, raw_ops: Any, operands: dict[str, Any]) -> list[Any]:
        return [raw_ops.Slice(**operands)]

    def converter_writes(self, form: CallForm) -> bool:
        if not form.has_dtype(CONVERTED_DTYPES, ("int4", *QUANTIZED_DTYPES)) or len(form.shape) > CONVERTED_RANK:
            return False
        begin, size = form.is_constant("begin"), form.is_constant("size")
        if (begin or size) and form.index_dtype != "int32":  # it narrows constants
            return False
        if size and (begin or -1 not in self.size):  # it knows the result's shape, and removes a whole copy
            return form.has_result and form.windows[0].shape != form.shape
        return len(self.begin) == len(self.size) == len(form.shape) > 0

    def unsaid(self) -> dict[str, object]:
        # NumPy would wrap a negative begin or end, and the notation stops with the shorter vector.
        plain = (
            len(self.begin) == len(self.size) and min(self.begin, default=0) >= 0 and min(self.size, default=0) >= -1
        )
        return {} if plain else {"begin": list(self.begin), "size": list(self.size)}

    @classmethod
    def draw(cls, rng: Random, shape: Shape) -> Slice:
        spans = [draw_span(rng, n) for n in shape]
        sizes = (-1 if end == n and rng.random() < 0.4 else end - b for (b, end), n in zip(spans, shape, strict=True))
        return cls(tuple(begin for begin, _ in spans), tuple(sizes))

    @classmethod
    def small_calls(cls, shape: Shape) -> Iterator[Slice]:
        """On one axis, legal or not. On more, legal only; at rank 3, up to length 3 and with nothing empty."""
        if len(shape) == 1:
            for begin, size in product(range(-1, shape[0] + 2), range(-2, shape[0] + 2)):
                yield cls((begin,), (size,))
        elif len(shape) == 2 or 0 < min(shape) <= max(shape) <= 3:
            least = -1 if len(shape) == 2 else 1
            spans = [[(b, s) for b in range(n + 1) for s in range(least, n - b + 1)] for n in shape]
            yield from (cls(*zip(*box, strict=True)) for box in product(*spans))
