"""STRIDED_SLICE in a model, in NumPy's notation, and as the tools vary it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.ops.base import (
    CallForm,
    Hazard,
    IndexEntry,
    Ints,
    Surround,
    plain_shape,
    without,
)
from sliceoracle.ops.strided_slice.converter import converter_writes
from sliceoracle.ops.strided_slice.drawing import draw, on_one_axis
from sliceoracle.ops.strided_slice.hazards import hazard, near_a_dispute
from sliceoracle.ops.strided_slice.rules import MASKS, MAX_ENTRIES, Kind, StridedRules


@dataclass(frozen=True)
class StridedSlice(StridedRules):
    OP = "strided_slice"
    CODE = 45
    OPTIONS = 32
    OPERANDS = ("input", "begin", "end", "strides")
    DTYPES = tuple(name for name in DTYPES if name not in ("complex128", "int4"))
    MASKS = MASKS
    INDEXED = ("begin", "end", "strides", *MASKS)
    NUDGED = ("strides",)
    DRAW_WEIGHT = 3

    @classmethod
    def plain(cls, rank: int) -> tuple[Shape, StridedSlice]:
        shape = plain_shape(rank)
        return shape, cls((0,) * rank, (*shape[:-1], 2) if rank else (), (1,) * rank)

    @classmethod
    def from_index(cls, entries: Sequence[IndexEntry]) -> StridedSlice:
        """Encodes them as TensorFlow's own indexing does."""
        if len(entries) > MAX_ENTRIES:
            raise ValueError(f"{len(entries)} entries pass the limit of {MAX_ENTRIES}")
        masks: dict[str, Any] = dict.fromkeys(MASKS, 0)
        rows = []
        for i, entry in enumerate(entries):
            if isinstance(entry, slice):
                masks["begin_mask"] |= (entry.start is None) << i
                masks["end_mask"] |= (entry.stop is None) << i
                rows.append((entry.start or 0, entry.stop or 0, 1 if entry.step is None else entry.step))
            elif isinstance(entry, int):
                masks["shrink_axis_mask"] |= 1 << i
                rows.append((entry, entry if entry == (1 << 31) - 1 else entry + 1, 1))  # the end must fit int32
            else:
                masks["new_axis_mask" if entry is None else "ellipsis_mask"] |= 1 << i
                rows.append((0, 0, 1))
        begin, end, strides = (tuple(row[column] for row in rows) for column in range(3))
        return cls(begin, end, strides, **masks)

    def options(self) -> tuple[int | bool, ...]:
        return (*(getattr(self, mask) for mask in MASKS), self.offset)

    def version(self, dtype: str, rank: int) -> int:
        needs = (
            (8, self.offset),
            (7, dtype == "uint32"),
            (6, self.ellipsis_mask or self.new_axis_mask),
            (5, dtype == "string"),
            (4, rank > 4),
            (3, dtype == "bool"),
            (2, dtype == "int8"),
        )
        return next((version for version, needed in needs if needed), 1)

    def notation(self) -> str:
        def text(entry: int, kind: Kind) -> str:
            if kind != "range":
                return {"ellipsis": "...", "new-axis": "None", "shrink": str(self.begin[entry])}[kind]
            span = ":".join("" if bound is None else str(bound) for bound in self._bounds(entry))
            return span if self.strides[entry] == 1 else f"{span}:{self.strides[entry]}"

        return f"x[{', '.join(text(*entry) for entry in enumerate(self.kinds())) or '()'}]"

    def unsaid(self) -> dict[str, object]:
        entries: list[IndexEntry] = []
        for i, kind in enumerate(self.kinds()):
            span = slice(*self._bounds(i), self.strides[i])
            forms: dict[Kind, IndexEntry] = {"ellipsis": ..., "new-axis": None, "shrink": self.begin[i], "range": span}
            entries.append(forms[kind])
        plain = vars(self.from_index(entries[:MAX_ENTRIES]))
        differing = {name: value for name, value in vars(self).items() if value != plain[name]}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in differing.items()}

    def decoys(self, shape: Shape) -> Iterator[StridedSlice]:
        # Masks are part of the model, so only the three vectors can change.
        def ends(begin: Sequence[int], end: Sequence[int]) -> Ints:
            return tuple(e - b for b, e in zip(begin, end, strict=True)) if self.offset else tuple(end)

        begin, end, strides = list(self.begin), list(self._ends()), list(self.strides)
        ranges = []
        for kind, entry, length in self._layout(shape):
            if kind == "shrink" and not self.begin_mask >> entry & 1:
                begin[entry] = (begin[entry] + 1) % length
                end[entry] = begin[entry] + 1
            elif kind == "range":
                ranges.append((entry, length))
                span = self._range(entry, length)
                at_end = self.end_mask >> entry & 1 or (span.start == 0 and not self.begin_mask >> entry & 1)
                if self._bounds(entry) != (None, None):
                    begin[entry] = length - len(span) if at_end else 0
                    end[entry], strides[entry] = begin[entry] + len(span), 1
                elif strides[entry] == -1:
                    strides[entry] = 1
        yield replace(self, begin=tuple(begin), end=ends(begin, end), strides=tuple(strides))
        if self.offset:
            return  # the interpreter sizes the output once, from `end`
        for entry, length in ranges:
            begin[entry], end[entry], strides[entry] = 0, length, 1 if abs(self.strides[entry]) > 1 else 2
        yield replace(self, begin=tuple(begin), end=tuple(end), strides=tuple(strides))

    def embed(self, shape: Shape, before: Sequence[Surround], after: Sequence[Surround]) -> StridedSlice:
        """Short index vectors stay short: the axes after them get no entry."""
        if "short-indices" in self.features(shape):
            after = ()

        def around(own: Ints, pick: Any) -> Ints:
            return (*(pick(a.keep) for a in before), *own, *(pick(a.keep) for a in after))

        def moved(mask: int) -> int:
            own = mask & (1 << len(self.begin)) - 1
            return (own | (mask ^ own) << len(after)) << len(before)

        return StridedSlice(
            around(self.begin, lambda keep: keep.start),
            around(self.end, lambda keep: len(keep) if self.offset else keep.stop),
            around(self.strides, lambda keep: 1),
            **{mask: moved(getattr(self, mask)) for mask in MASKS},
            offset=self.offset,
        )

    def simpler(self, shape: Shape) -> Iterator[tuple[Shape, StridedSlice]]:
        masks: dict[str, Any] = {mask: getattr(self, mask) for mask in MASKS}
        fewer = [self]
        for i in range(len(self.begin)):
            vectors: Any = (without(vector, i) for vector in (self.begin, self.end, self.strides))
            closed: Any = (mask & (1 << i) - 1 | mask >> i + 1 << i for mask in masks.values())
            fewer.append(replace(StridedSlice(*vectors, *closed), offset=self.offset))
        for less in (*(without(shape, axis) for axis in range(len(shape))), shape):
            yield from ((less, params) for params in fewer)
        for name, mask in masks.items():
            cleared: list[Any] = [{name: mask & ~(1 << bit)} for bit in range(32) if mask >> bit & 1]
            yield from ((shape, replace(self, **change)) for change in cleared)

    def tensorflow(self, raw_ops: Any, operands: dict[str, Any]) -> list[Any]:
        return [raw_ops.StridedSlice(**operands, **{mask: getattr(self, mask) for mask in MASKS})]

    def tensorflow_exception(self) -> str | None:
        return "TensorFlow has no `offset`; the rules follow the schema's definition" if self.offset else None

    def converter_writes(self, form: CallForm) -> bool:
        return converter_writes(self, form)

    def may_be_disputed(self) -> bool:
        return near_a_dispute(self)

    def hazard(self, shape: Shape, index_dtype: str = "int32") -> Hazard:
        return hazard(self, shape, index_dtype)

    @classmethod
    def draw(cls, rng: Random, shape: Shape) -> StridedSlice:
        return draw(cls, rng, shape)

    @classmethod
    def small_calls(cls, shape: Shape) -> Iterator[StridedSlice]:
        if len(shape) == 1:
            yield from on_one_axis(cls, shape[0])

    def _nudge(self, name: str, value: int, step: int) -> int:
        return 0  # no other stride breaks a rule on every axis
