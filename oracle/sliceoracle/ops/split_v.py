"""SPLIT_V: pieces of given sizes along one axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import Any, ClassVar

from sliceoracle.dtypes import Shape
from sliceoracle.ops import split
from sliceoracle.ops.base import CallForm, Ints, Invalid, Params, Surround, Window, plain_shape, without


@dataclass(frozen=True)
class SplitV(Params):
    axis: int
    size_splits: Ints

    OP = "split_v"
    CODE = 102
    OPTIONS = 79
    OPERANDS = ("input", "size_splits", "axis")
    RULES: ClassVar = {
        "axis-range": "-rank <= axis < rank",
        "split-count": "size_splits has at least one entry",
        "negative-size": "each size is -1 or at least 0",
        "two-inferred": "at most one size is -1",
        "size-sum": "the sizes add up to the axis length, or to no more than it if one is -1",
    }
    FEATURES = (*split.AXIS_FEATURES, "size-minus-one", "minus-one-not-last", "unequal-sizes")
    DTYPES = split.Split.DTYPES
    INDEX_DTYPES = ("int32", "int64")
    OUTPUTS_FIELD = "size_splits"

    @classmethod
    def plain(cls, rank: int) -> tuple[Shape, SplitV]:
        shape = plain_shape(max(1, rank))
        return shape, cls(len(shape) - 1, (2, 2))

    def resolve(self, shape: Shape, index_dtype: str = "int32") -> tuple[Window, ...]:
        length = split.axis_length(shape, self.axis)
        if not self.size_splits:
            raise Invalid("split-count", "size_splits is empty")
        if min(self.size_splits) < -1:
            raise Invalid("negative-size", f"size {min(self.size_splits)} is below -1")
        if self.size_splits.count(-1) > 1:
            raise Invalid("two-inferred", "more than one size is -1")
        sizes = self._sizes(length)
        if sum(sizes) != length or min(sizes) < 0:
            raise Invalid("size-sum", f"sizes {list(self.size_splits)} do not add up to the axis length {length}")
        return split.pieces(shape, self.axis, sizes)

    def _sizes(self, length: int) -> list[int]:
        rest = length - sum(size for size in self.size_splits if size != -1)
        return [rest if size == -1 else size for size in self.size_splits]

    def naive_shapes(self, shape: Shape) -> list[Shape]:
        """Each size on the axis, taken modulo the rank, with -1 as the rest. There is at least one output."""
        if not shape or not self.size_splits:
            return [shape] * max(1, len(self.size_splits))
        return [split.with_length(shape, self.axis, size) for size in self._sizes(shape[self.axis % len(shape)])]

    def options(self) -> tuple[int | bool, ...]:
        return (len(self.size_splits),)

    def version(self, dtype: str, rank: int) -> int:
        return 3 if dtype.startswith("float8") else 2 if dtype == "int8" else 1

    def operand_dtype(self, name: str, index_dtype: str) -> str:
        return "int32" if name == "axis" else index_dtype

    def notation(self) -> str:
        # NumPy takes cut points, which cannot say -1 or a wrong sum.
        return f"tf.split(x, {list(self.size_splits)}, axis={self.axis})"

    def features(self, shape: Shape) -> Iterator[str]:
        yield from split.axis_features(self.axis, len(self.size_splits))
        if -1 in self.size_splits:
            yield "size-minus-one"
        if -1 in self.size_splits[:-1]:
            yield "minus-one-not-last"
        if len(set(self.size_splits) - {-1}) > 1:
            yield "unequal-sizes"

    def decoys(self, shape: Shape) -> Iterator[SplitV]:
        sizes = self._sizes(shape[self.axis])
        yield replace(self, size_splits=(*sizes[1:], sizes[0]))
        for axis, length in enumerate(shape):
            yield SplitV(axis, (length - len(sizes) + 1, *[1] * (len(sizes) - 1)))

    def embed(self, shape: Shape, before: Sequence[Surround], after: Sequence[Surround]) -> SplitV:
        return replace(self, axis=split.embedded_axis(self.axis, shape, len(before), len(after)))

    def simpler(self, shape: Shape) -> Iterator[tuple[Shape, SplitV]]:
        yield from ((less, replace(self, axis=axis)) for less, axis in split.fewer_axes(shape, self.axis))
        count = len(self.size_splits)
        for sizes in (self.size_splits[: count // 2], *(without(self.size_splits, i) for i in range(count))):
            yield shape, replace(self, size_splits=sizes)
            if shape:
                yield split.with_length(shape, self.axis, sum(map(abs, sizes))), replace(self, size_splits=sizes)

    def tensorflow(self, raw_ops: Any, operands: dict[str, Any]) -> list[Any]:
        x, sizes, axis = (operands[name] for name in self.OPERANDS)
        return list(raw_ops.SplitV(value=x, size_splits=sizes, axis=axis, num_split=len(self.size_splits)))

    def converter_writes(self, form: CallForm) -> bool:
        if not form.has_dtype((*split.CONVERTED_DTYPES, "int64")) or form.index_dtype != "int32" or not form.shape:
            return False
        if not form.is_constant("size_splits"):
            return bool(self.size_splits)
        if form.is_constant("axis"):
            return form.has_result
        try:  # TensorFlow works out the shapes as if an axis that it does not know were the last
            return form._replace(windows=replace(self, axis=-1).resolve(form.shape)).has_result
        except Invalid:
            return False

    def tensorflow_exception(self) -> str | None:
        if self.size_splits == (-1,):
            return "TensorFlow refuses `size_splits: [-1]`, although its own rule allows it"
        return None

    @classmethod
    def draw(cls, rng: Random, shape: Shape) -> SplitV:
        axis, n = split.draw_axis(rng, shape)
        count = rng.randint(1, 4) if rng.random() < 0.9 else rng.randint(1, min(n + 1, 300))
        distinct = count <= n and rng.random() < 0.8
        cuts = sorted(rng.sample(range(1, n), count - 1) if distinct else rng.choices(range(n + 1), k=count - 1))
        sizes = [end - begin for begin, end in zip([0, *cuts], [*cuts, n], strict=True)]
        if rng.random() < 0.4:
            sizes[rng.randrange(count)] = -1
        return cls(axis, tuple(sizes))

    @classmethod
    def small_calls(cls, shape: Shape) -> Iterator[SplitV]:
        """On one axis, legal or not. On more, legal pairs; at rank 3, up to length 3 and with no empty axis."""
        if len(shape) == 1:
            for count in (1, 2, 3):
                yield from (cls(0, sizes) for sizes in product(range(-1, shape[0] + 1), repeat=count))
        elif len(shape) == 2 or 0 < min(shape) <= max(shape) <= 3:
            for axis, n in enumerate(shape):
                for sizes in product(range(-1, n + 1), repeat=2):
                    if sizes.count(-1) == 1 or sum(sizes) == n:
                        yield cls(axis, sizes)
