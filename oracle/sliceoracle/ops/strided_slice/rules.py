"""What STRIDED_SLICE's vectors and masks select, and the features that they use."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import (
    Ints,
    Invalid,
    Params,
    Window,
)

MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
MAX_ENTRIES = 31
_HUGE = 1 << 30

Kind = Literal["ellipsis", "new-axis", "shrink", "range"]


@dataclass(frozen=True)
class StridedRules(Params):
    """The fields and their meaning. `StridedSlice` adds all the rest."""

    begin: Ints
    end: Ints
    strides: Ints
    begin_mask: int = 0
    end_mask: int = 0
    ellipsis_mask: int = 0
    new_axis_mask: int = 0
    shrink_axis_mask: int = 0
    offset: bool = False

    RULES: ClassVar = {
        "index-count": f"begin, end and strides are equally long, with at most {MAX_ENTRIES} entries",
        "two-ellipses": "ellipsis_mask has at most one bit",
        "too-many-entries": "no more entries take an axis than the input has axes",
        "zero-stride": "no stride on an axis is 0",
        "shrink-stride": "a shrunk axis has a positive stride",
        "shrink-range": "-length <= begin < length on a shrunk axis",
    }
    FEATURES = (
        "ellipsis", "new-axis", "shrink", "begin-mask", "end-mask", "offset", "short-indices", "stray-mask-bits",
        "overlapping-masks", "empty-ellipsis", "negative-stride", "wide-stride", "huge-stride", "negative-begin",
        "negative-end", "clamped-begin", "clamped-end", "huge-index", "backwards-range",
    )  # fmt: skip

    def kinds(self) -> list[Kind]:
        """What each entry is. Where masks overlap, an ellipsis beats a new axis, which beats a shrink."""
        return [self._kind(entry) for entry in range(min(len(self.begin), len(self.end), len(self.strides)))]

    def _kind(self, entry: int) -> Kind:
        if self.ellipsis_mask >> entry & 1:
            return "ellipsis"
        if self.new_axis_mask >> entry & 1:
            return "new-axis"
        return "shrink" if self.shrink_axis_mask >> entry & 1 else "range"

    def _layout(self, shape: Shape) -> Iterator[tuple[Kind, int, int]]:
        """(kind, entry, axis length), with the ellipsis, written or implied, repeated for each axis that it covers."""
        kinds = self.kinds()
        spare = len(shape) - kinds.count("shrink") - kinds.count("range")
        lengths = iter(shape)
        for entry, kind in enumerate((*kinds, "ellipsis")):
            if kind == "ellipsis":
                yield from (("ellipsis", entry, next(lengths)) for _ in range(spare))
                spare = 0
            else:
                yield kind, entry, 1 if kind == "new-axis" else next(lengths, 1)

    def by_axis(self, shape: Shape) -> list[tuple[Kind, int]]:
        """The kind and number of the entry that takes each axis. An implied ellipsis comes after the last entry."""
        return [(kind, entry) for kind, entry, _ in self._layout(shape) if kind != "new-axis"]

    def _ends(self) -> Ints:
        """The schema defines `offset` as "end is an offset of begin", before any wrapping or mask."""
        return tuple(b + e for b, e in zip(self.begin, self.end, strict=False)) if self.offset else self.end

    def _bounds(self, entry: int) -> tuple[int | None, int | None]:
        return (
            None if self.begin_mask >> entry & 1 else self.begin[entry],
            None if self.end_mask >> entry & 1 else self._ends()[entry],
        )

    def _range(self, entry: int, length: int) -> range:
        stride = self.strides[entry] or 1
        low, high = (0, length) if stride > 0 else (-1, length - 1)

        def place(index: int | None, default: int) -> int:
            return default if index is None else min(max(index + length if index < 0 else index, low), high)

        begin, end = self._bounds(entry)
        first, last = (low, high) if stride > 0 else (high, low)
        return range(place(begin, first), place(end, last), stride)

    def resolve(self, shape: Shape, index_dtype: str = "int32") -> tuple[Window, ...]:
        if not len(self.begin) == len(self.end) == len(self.strides) <= MAX_ENTRIES:
            counts = f"{len(self.begin)}, {len(self.end)} and {len(self.strides)}"
            raise Invalid("index-count", f"begin, end and strides have {counts} entries")
        if (self.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
            raise Invalid("two-ellipses", "ellipsis_mask has more than one bit")
        taking = sum(kind in ("shrink", "range") for kind in self.kinds())
        if taking > len(shape):
            raise Invalid("too-many-entries", f"the entries need an input of rank {taking}, not {len(shape)}")
        axes, output = [], []
        for kind, entry, length in self._layout(shape):
            if kind == "new-axis":
                output.append(1)
            elif kind == "ellipsis":
                axes.append(range(length))
                output.append(length)
            elif self.strides[entry] == 0:
                raise Invalid("zero-stride", f"entry {entry} has stride 0")
            elif kind == "range":
                axes.append(self._range(entry, length))
                output.append(len(axes[-1]))
            elif self.strides[entry] < 0:
                raise Invalid("shrink-stride", f"entry {entry} is shrunk and has stride {self.strides[entry]}")
            elif -length <= (index := self.begin[entry]) < length:
                axes.append(range(index % length, index % length + 1))
            else:
                raise Invalid("shrink-range", f"entry {entry} picks index {index} of an axis of length {length}")
        return (Window(tuple(axes), tuple(output)),)

    def naive_shapes(self, shape: Shape) -> list[Shape]:
        """Stride 0 counts as 1, a second ellipsis covers nothing, and an entry without an axis gets one of length 1."""
        layout = (step for step in self._layout(shape) if step[0] != "shrink")
        return [tuple(len(self._range(entry, n)) if kind == "range" else n for kind, entry, n in layout)]

    def features(self, shape: Shape) -> Iterator[str]:
        kinds, layout = self.kinds(), list(self._layout(shape))
        yield from (kind for kind in kinds if kind != "range")
        covered = any(kind == "ellipsis" for kind, _, _ in layout)
        if covered != ("ellipsis" in kinds):
            yield "short-indices" if covered else "empty-ellipsis"
        if self.offset:
            yield "offset"
        if any(getattr(self, mask) >> len(kinds) for mask in MASKS):
            yield "stray-mask-bits"
        ellipsis, new, shrink = self.ellipsis_mask, self.new_axis_mask, self.shrink_axis_mask
        if ellipsis & new or (ellipsis | new) & shrink or (self.begin_mask | self.end_mask) & (ellipsis | new | shrink):
            yield "overlapping-masks"
        for kind, entry, length in layout:
            if kind in ("range", "shrink"):
                yield from self.entry_features(kind, entry, length)

    def entry_features(self, kind: Kind, entry: int, length: int) -> Iterator[str]:
        stride = self.strides[entry]
        if stride < 0:
            yield "negative-stride"
        if abs(stride) > 1:
            yield "wide-stride"
        if abs(stride) >= _HUGE:
            yield "huge-stride"
        bounds = self._bounds(entry) if kind == "range" else (self.begin[entry],)
        for name, index in zip(("begin", "end"), bounds, strict=False):
            if index is None:
                yield f"{name}-mask"
                continue
            if index < 0:
                yield f"negative-{name}"
            if not -length <= index <= length - (name == "begin" or stride < 0):
                yield f"clamped-{name}"
            if abs(index) >= _HUGE:
                yield "huge-index"
        if kind == "range" and ((span := self._range(entry, length)).stop - span.start) * stride < 0:
            yield "backwards-range"
