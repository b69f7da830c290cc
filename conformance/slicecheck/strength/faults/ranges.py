"""Mistakes in how STRIDED_SLICE turns begin, end and stride into the indices of one axis."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from slicecheck.strength.fault import STRIDED, Fault, from_rank
from slicecheck.strength.kernels import Axis, Kernel, misread, per_axis, refusing, run_of, wrap


@dataclass(frozen=True)
class AxisEntry:
    """One entry of the index vectors, as in `begin:end:stride`. A masked bound is None."""

    begin: int | None
    end: int | None
    stride: int
    length: int
    axis: Axis
    position: int

    @property
    def right(self) -> range:
        return self.axis.right

    @property
    def distance(self) -> int:
        return max((self.right.stop - self.right.start) * (1 if self.stride > 0 else -1), 0)

    def but(self, **changes: Any) -> range:
        """The right answer to another question."""
        other = replace(self, **changes)
        return range(other.length)[other.begin : other.end : other.stride]

    def each(self, change: Callable[[int], int | None]) -> range:
        """The same, with both bounds changed."""
        begin, end = (None if bound is None else change(bound) for bound in (self.begin, self.end))
        return self.but(begin=begin, end=end)


def end_of(p: Any, i: int) -> Any:
    return p.begin[i] + p.end[i] if p.offset else p.end[i]


def entries(kind: str, rule: Callable[[AxisEntry], range | None]) -> Kernel:
    """Applies the rule to the entries of one kind: `range` or `shrink`."""

    def resolve(axis: Axis) -> range | None:
        p, kinds = axis.params, axis.params.kinds()
        taking: list[int | None] = [i for i, k in enumerate(kinds) if k in ("range", "shrink")]
        gap = sum(k != "new-axis" for k in kinds[: kinds.index("ellipsis")]) if "ellipsis" in kinds else len(taking)
        taking[gap:gap] = [None] * (len(axis.shape) - len(taking))
        if (i := taking[axis.index]) is None or kinds[i] != kind:
            return None
        begin = None if kind == "range" and p.begin_mask >> i & 1 else p.begin[i]
        end = None if p.end_mask >> i & 1 else end_of(p, i)
        return rule(AxisEntry(begin, end, p.strides[i], axis.length, axis, i))

    return per_axis(resolve)


def ranges(rule: Callable[[AxisEntry], range | None]) -> Kernel:
    return entries("range", rule)


def _up(rule: Callable[[AxisEntry], range | None]) -> Kernel:
    return ranges(lambda e: rule(e) if e.stride > 0 else None)


def _down(rule: Callable[[AxisEntry], range | None]) -> Kernel:
    return ranges(lambda e: rule(e) if e.stride < 0 else None)


def _below(index: int | None, limit: int) -> bool:
    return index is not None and index < limit


def _above(index: int | None, limit: int) -> bool:
    return index is not None and index > limit


def _per_axis_faults(k: int) -> list[Fault]:
    """Unrolled loops repeat the same lines for each axis, and one copy goes wrong."""
    mistakes: dict[str, tuple[str, Callable[[AxisEntry], range | None]]] = {
        "stride-ignored": ("steps by 1", lambda e: e.axis.stepped(1) if e.stride > 0 else None),
        "reversal-ignored": ("cannot run backwards", lambda e: e.right[::-1] if e.stride < 0 else None),
        "negative-begin-unwrapped": (
            "takes a negative begin for 0",
            lambda e: e.but(begin=e.begin and max(e.begin, 0)),
        ),
        "negative-end-unwrapped": ("takes a negative end for 0", lambda e: e.but(end=e.end and max(e.end, 0))),
    }

    def on_axis(rule: Callable[[AxisEntry], range | None]) -> Kernel:
        return ranges(lambda e: rule(e) if e.axis.index == k else None)

    return [
        Fault(f"{name}-on-axis-{k}", f"Axis {k} {how}.", STRIDED, on_axis(rule), from_rank(k + 1), by_dtype=False)
        for name, (how, rule) in mistakes.items()
    ]


# fmt: off
FAULTS = [
    Fault("stride-ignored-in-length", "The length is end - begin, whatever the stride.", STRIDED,
          ranges(lambda e: e.axis.counted(e.distance) if abs(e.stride) <= e.length else None)),
    Fault("stride-ignored-in-copy", "The length is right, but the copy steps by 1.", STRIDED,
          _up(lambda e: e.axis.stepped(1))),
    Fault("last-axis-stride-ignored", "Rows are copied with memcpy, whatever the last stride.", STRIDED,
          _up(lambda e: e.axis.stepped(1) if e.axis.last else None)),
    Fault("outer-strides-ignored", "Only the last axis has a stride.", STRIDED,
          _up(lambda e: None if e.axis.last else e.axis.stepped(1)), from_rank(2)),
    Fault("length-rounded-down", "The distance is divided by the stride without rounding up.", STRIDED,
          _up(lambda e: e.axis.counted(e.distance // e.stride))),
    Fault("length-one-too-many", "The length is distance / stride + 1, even where that divides.", STRIDED,
          _up(lambda e: e.axis.counted(e.distance // e.stride + 1) if e.stride > 1 and e.right else None)),
    Fault("length-rounded-to-nearest", "The length is rounded, not rounded up.", STRIDED,
          _up(lambda e: e.axis.counted(max((2 * e.distance + e.stride) // (2 * e.stride), 1)) if e.right else None)),
    Fault("reverse-length-rounded-down", "Rounding up is wrong for a negative stride.", STRIDED,
          _down(lambda e: e.axis.counted(e.distance // -e.stride))),
    # This needs an axis of over 2^24 elements, too large to repeat for each dtype and rank.
    Fault("length-in-float32", "The length is ceil((float) distance / stride).", STRIDED,
          ranges(lambda e: e.axis.counted(math.ceil(np.float32(e.distance) / np.float32(abs(e.stride))))),
          by_dtype=False, by_rank=False),
    Fault("rounding-overflows", "distance + stride - 1 overflows int32.", STRIDED,
          _up(lambda e: e.axis.counted(max(wrap(e.distance + e.stride - 1, 32) // e.stride, 0)))),
    Fault("reverse-rounding-overflows", "distance - stride - 1 overflows int32 for a huge negative stride.", STRIDED,
          _down(lambda e: e.axis.counted(max(wrap(e.distance - e.stride - 1, 32) // -e.stride, 0)))),
    Fault("index-overflows", "index += stride wraps around, so the loop goes on past its end.", STRIDED,
          _up(lambda e: e.axis.counted(2) if e.right and e.right.start + e.stride >= 1 << 31 else None)),
    Fault("stride-in-int8", "The stride is kept in 8 bits.", STRIDED,
          ranges(lambda e: e.but(stride=wrap(e.stride, 8) or 1))),
    Fault("stride-in-int16", "The stride is kept in 16 bits.", STRIDED,
          ranges(lambda e: e.but(stride=wrap(e.stride, 16) or 1))),
    Fault("stride-as-shift", "The index is scaled with a shift, which fits only powers of two.", STRIDED,
          _up(lambda e: e.axis.stepped(1 << e.stride.bit_length() - 1))),
    Fault("stride-capped-at-4", "The hardware's stride field holds at most 4.", STRIDED,
          _up(lambda e: e.axis.stepped(min(e.stride, 4)))),
    Fault("stride-2-starts-even", "The de-interleaving path for stride 2 always takes the even lane.", STRIDED,
          _up(lambda e: e.axis.at(e.right.start & ~1) if e.stride == 2 and e.axis.last else None)),
    Fault("begin-scaled-by-stride", "The source is (begin + i) * stride.", STRIDED,
          _up(lambda e: e.axis.at(e.right.start * e.stride) if e.stride < e.length else None)),
    Fault("stride-past-axis-refused", "A stride longer than the axis is an error.", STRIDED,
          ranges(lambda e: run_of(0, -1) if abs(e.stride) > e.length > 0 else None)),

    Fault("negative-stride-refused", "Strides must be positive.", STRIDED,
          refusing(lambda p, _: min(p.strides, default=1) < 0)),
    Fault("reverse-keeps-order", "A negative stride takes the right elements, in ascending order.", STRIDED,
          _down(lambda e: e.right[::-1])),
    Fault("reverse-starts-from-end", "A negative stride starts from end, not from begin.", STRIDED,
          _down(lambda e: e.axis.at(e.right.stop))),
    Fault("reverse-steps-by-one", "Every negative stride is copied as -1.", STRIDED,
          _down(lambda e: e.axis.stepped(-1))),
    Fault("reverse-after-forward-slice", "The range is strided from its low end, then reversed.", STRIDED,
          _down(lambda e: range(e.right.stop + 1, e.right.start + 1, -e.stride)[::-1])),
    Fault("reverse-only-one-axis", "Only the first axis with a negative stride is reversed.", STRIDED,
          _down(lambda e: e.right[::-1] if min(e.axis.params.strides[: e.position], default=1) < 0 else None),
          from_rank(2)),
    Fault("reverse-end-clamped-to-0", "An end below the axis is clamped to 0, which loses element 0.", STRIDED,
          _down(lambda e: e.but(end=0) if _below(e.end, -e.length) else None)),
    Fault("reverse-end-mask-is-0", "With a negative stride, a masked end is 0, which loses element 0.", STRIDED,
          _down(lambda e: e.but(end=e.end or 0))),
    Fault("reverse-end-mask-wrapped", "A masked end becomes -1, which is then wrapped.", STRIDED,
          _down(lambda e: e.but(end=-1) if e.end is None else None)),
    Fault("reverse-begin-mask-is-0", "A masked begin gets its forward value with a negative stride too.", STRIDED,
          _down(lambda e: e.but(begin=e.begin or 0))),
    Fault("reverse-begin-clamped-to-length", "A begin past the axis is clamped to the length, not below it.", STRIDED,
          _down(lambda e: range(e.length, e.right.stop, e.stride) if _above(e.begin, e.length - 1) else None)),
    Fault("reverse-begin-clamped-to-0", "A begin below the axis is clamped to 0, and yields element 0.", STRIDED,
          _down(lambda e: e.but(begin=0) if _below(e.begin, -e.length) else None)),
    Fault("reverse-end-minus-one-is-open", "With a negative stride, end -1 is taken for 'before element 0'.", STRIDED,
          _down(lambda e: e.but(end=None) if e.end == -1 else None)),
    Fault("reverse-end-zero-is-open", "With a negative stride, end 0 includes element 0.", STRIDED,
          _down(lambda e: e.but(end=e.end or None))),
    Fault("reverse-end-past-axis-wraps", "With a negative stride, an end past the axis is taken as open.", STRIDED,
          _down(lambda e: e.but(end=None) if _above(e.end, e.length - 1) else None)),

    Fault("negative-begin-unwrapped", "A negative begin is clamped to 0 without wrapping.", STRIDED,
          _up(lambda e: e.but(begin=e.begin and max(e.begin, 0)))),
    Fault("negative-end-is-open", "Any negative end is taken for the end of the axis.", STRIDED,
          _up(lambda e: e.but(end=None) if _below(e.end, -1) else None)),
    Fault("end-minus-one-is-open", "End -1 is taken for the end of the axis, like SLICE's size.", STRIDED,
          _up(lambda e: e.but(end=None) if e.end == -1 else None)),
    Fault("end-zero-is-open", "End 0 is taken for the end of the axis.", STRIDED,
          _up(lambda e: e.but(end=e.end or None))),
    Fault("reverse-indices-unwrapped", "Negative indices are wrapped only for a positive stride.", STRIDED,
          _down(lambda e: e.each(lambda i: i if i >= 0 else -e.length - 1))),
    Fault("wrap-off-by-one", "A negative index has length - 1 added.", STRIDED,
          ranges(lambda e: e.each(lambda i: i - 1 if i < 0 else i))),
    Fault("wrap-with-first-axis", "A negative index is wrapped with the first axis's length.", STRIDED,
          ranges(lambda e: e.each(lambda i: max(i + e.axis.shape[0], 0) if -e.length <= i < 0 else i)), from_rank(2)),
    Fault("wrap-with-last-axis", "A negative index is wrapped with the last axis's length.", STRIDED,
          ranges(lambda e: e.each(lambda i: max(i + e.axis.shape[-1], 0) if -e.length <= i < 0 else i)), from_rank(2)),
    Fault("wrap-by-modulo", "An index below -length is wrapped again, not clamped.", STRIDED,
          ranges(lambda e: e.each(lambda i: i % e.length if i < 0 < e.length else i))),
    Fault("minus-length-refused", "Begin -length is taken to be outside the axis.", STRIDED,
          ranges(lambda e: run_of(0, -1) if e.begin == -e.length != 0 else None)),
    Fault("end-not-clamped", "An end past the axis is used as it is.", STRIDED,
          _up(lambda e: range(e.right.start, e.end or 0, e.stride) if _above(e.end, e.length) else None)),
    Fault("begin-not-clamped", "A begin that is still negative after wrapping is used as it is.", STRIDED,
          _up(lambda e: range((e.begin or 0) + e.length, e.right.stop, e.stride)
              if _below(e.begin, -e.length) else None)),
    Fault("begin-clamped-to-last", "A begin past the axis is clamped to the last element.", STRIDED,
          _up(lambda e: e.but(begin=-1) if _above(e.begin, e.length - 1) else None)),
    Fault("end-below-axis-is-open", "An end that is still negative after wrapping is compared unsigned.", STRIDED,
          _up(lambda e: e.but(end=None) if _below(e.end, -e.length) else None)),
    Fault("indices-in-int8", "Begin and end are cut to 8 bits before they are clamped.", STRIDED,
          ranges(lambda e: e.each(lambda i: wrap(i, 8)))),
    Fault("indices-in-int16", "Begin and end are cut to 16 bits before they are clamped.", STRIDED,
          ranges(lambda e: e.each(lambda i: wrap(i, 16)))),
    Fault("indices-through-float32", "Begin and end pass through float32, so INT32_MAX overflows.", STRIDED,
          ranges(lambda e: e.each(lambda i: wrap(int(np.float32(i)), 32)))),
    Fault("int-min-negated", "A negative index is negated, which INT32_MIN does not survive.", STRIDED,
          ranges(lambda e: e.each(lambda i: e.length if i == -(1 << 31) else i))),
    Fault("backwards-range-swapped", "A range that runs against its stride has its length taken absolute.", STRIDED,
          _up(lambda e: range(e.right.stop, e.right.start, e.stride) if e.right.stop < e.right.start else None)),
    Fault("backwards-reverse-range-refused", "A negative stride with begin before end gets a negative length.", STRIDED,
          _down(lambda e: run_of(0, -1) if e.right.stop > e.right.start else None)),
    Fault("equal-bounds-give-one", "The loop tests after its first element, so begin == end yields one.", STRIDED,
          ranges(lambda e: e.axis.counted(1) if 0 <= e.right.start == e.right.stop < e.length else None)),
    Fault("empty-strided-range-gives-one", "(distance - 1) / stride + 1 truncates to 1 for distance 0.", STRIDED,
          ranges(lambda e: e.axis.counted(1) if abs(e.stride) > 1 and e.right.start == e.right.stop else None)),

    Fault("offset-ignored", "The `offset` option is not read.", STRIDED, misread(offset=lambda *_: False)),
    Fault("offset-counts-elements", "With `offset`, end is taken for the number of elements.", STRIDED,
          ranges(lambda e: e.axis.counted(abs(e.axis.params.end[e.position])) if e.axis.params.offset else None)),
    # It shows only in a disputed corner, which is not repeated for each dtype and rank.
    Fault("offset-drops-begin-mask", "With `offset`, begin_mask is not read.", STRIDED,
          misread(begin_mask=lambda p, _: 0 if p.offset else p.begin_mask), by_dtype=False, by_rank=False, edition=7),
    Fault("offset-only-on-first-axis", "`offset` applies to the first entry only.", STRIDED,
          ranges(lambda e: e.but(end=e.axis.params.end[e.position]) if e.axis.params.offset and e.position else None),
          from_rank(2)),
    *(fault for k in range(5) for fault in _per_axis_faults(k)),
]
# fmt: on
