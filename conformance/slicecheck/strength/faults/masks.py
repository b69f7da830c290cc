"""Mistakes in STRIDED_SLICE's five masks, and in index vectors that are shorter than the rank."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from slicecheck.strength.fault import STRIDED, Fault, from_rank
from slicecheck.strength.faults.ranges import AxisEntry, end_of, entries, ranges
from slicecheck.strength.kernels import Kernel, afterwards, misread, refusing, right, run_of, when, windows
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape

_NAMES = {"begin_mask": "begin-mask", "end_mask": "end-mask", "shrink_axis_mask": "shrink"}


def _shrunk(rule: Callable[[AxisEntry], range | None]) -> Kernel:
    return entries("shrink", rule)


def _mask(mask: str, change: Callable[[int, Any], int]) -> Kernel:
    return misread(**{mask: lambda p, _: change(getattr(p, mask), p)})


def _mirrored(mask: int, p: Any) -> int:
    return sum((mask >> i & 1) << len(p.begin) - 1 - i for i in range(len(p.begin)))


def _lowest(mask: int, _: Any = None) -> int:
    return mask & -mask


def _bit_lost(mask: str, k: int) -> Fault:
    kernel = when(lambda call: len(call.params.begin) <= call.input.ndim, _mask(mask, lambda m, _: m & ~(1 << k)))
    why = f"Bit {k} of {mask} is not read."
    return Fault(f"{_NAMES[mask]}-bit-{k}-ignored", why, STRIDED, kernel, from_rank(k + 1), by_dtype=False)


def _by_axis_number(e: AxisEntry) -> range:
    p, i = e.axis.params, e.position
    begin, end = p.begin[i], end_of(p, i)
    return e.but(
        begin=None if p.begin_mask >> e.axis.index & 1 else begin, end=None if p.end_mask >> e.axis.index & 1 else end
    )


def _spare(p: Any, shape: Shape) -> int:
    """The number of axes that have no entry of their own."""
    return len(shape) - sum(kind in ("range", "shrink") for kind in p.kinds())


def _short(call: Call) -> bool:
    return not call.params.ellipsis_mask and _spare(call.params, call.input.shape) > 0


def _padded(begin: int, end: int, *, front: bool = False) -> Kernel:
    """Gives the axes without an entry this one."""

    def kernel(call: Call) -> list[Array]:
        windows(call)
        p, n = call.params, _spare(call.params, call.input.shape)
        added = {"begin": (begin,) * n, "end": (end,) * n, "strides": (1,) * n}
        changes = {key: more + getattr(p, key) if front else getattr(p, key) + more for key, more in added.items()}
        return right(replace(call, params=replace(p, **changes)))

    return when(_short, kernel)


def _ellipsis_as(count: Callable[[Any, int], int]) -> Kernel:
    """The ellipsis covers another number of axes than the right one, `spare`."""

    def kernel(call: Call) -> list[Array]:
        windows(call)
        p = call.params
        at, n = p.kinds().index("ellipsis"), max(count(p, _spare(p, call.input.shape)), 0)
        whole = {"begin": 0, "end": (1 << 31) - 1, "strides": 1}
        vectors = {key: getattr(p, key)[:at] + (v,) * n + getattr(p, key)[at + 1 :] for key, v in whole.items()}
        old = {key: getattr(p, key) for key in (*_NAMES, "new_axis_mask")}
        masks = {key: m & (1 << at) - 1 | m >> at + 1 << at + n for key, m in old.items()}
        return right(replace(call, params=replace(p, **vectors, **masks, ellipsis_mask=0)))

    return when(lambda call: "ellipsis" in call.params.kinds(), kernel)


def _new_axes_at(place: Callable[[Any, int], int]) -> Kernel:
    """Inserts each new axis into the finished shape, at a position that is worked out from its entry."""

    def reshape(ys: list[Array], call: Call) -> list[Array]:
        p, kinds = call.params, call.params.kinds()
        new, shape, spare = [i for i, k in enumerate(kinds) if k == "new-axis"], list(ys[0].shape), 0
        for i in reversed(new):
            spare = _spare(p, call.input.shape) - 1 if "ellipsis" in kinds[:i] else 0
            del shape[i + spare - kinds[:i].count("shrink")]
        for i in new:
            shape.insert(place(p, i), 1)
        return [ys[0].reshape(shape)]

    return afterwards(reshape)


def _after_ellipsis(p: Any, i: int) -> bool:
    return "ellipsis" in p.kinds()[:i]


# fmt: off
FAULTS = [
    Fault("begin-mask-ignored", "begin_mask is not read.", STRIDED, _mask("begin_mask", lambda *_: 0)),
    Fault("end-mask-ignored", "end_mask is not read.", STRIDED, _mask("end_mask", lambda *_: 0)),
    Fault("forward-begin-mask-ignored", "With a positive stride, a masked begin is trusted to hold 0.", STRIDED,
          ranges(lambda e: e.but(begin=e.axis.params.begin[e.position]) if e.stride > 0 else None)),
    Fault("end-mask-only-over-zero", "end_mask is honoured only where end holds 0, as the converter writes.", STRIDED,
          ranges(lambda e: e.but(end=e.axis.params.end[e.position] or None) if e.end is None else None)),
    Fault("masks-swapped", "begin_mask and end_mask are exchanged.", STRIDED,
          misread(begin_mask=lambda p, _: p.end_mask, end_mask=lambda p, _: p.begin_mask)),
    Fault("either-mask-means-whole", "An axis with one masked bound is taken whole.", STRIDED,
          ranges(lambda e: e.but(begin=None, end=None) if None in (e.begin, e.end) else None)),
    Fault("both-masks-skip-stride", "An axis with both bounds masked is copied whole, whatever its stride.", STRIDED,
          ranges(lambda e: range(e.length) if e.begin is e.end is None and e.stride > 0 else None)),
    Fault("end-mask-is-minus-one", "A masked end becomes -1, which loses the last element.", STRIDED,
          ranges(lambda e: e.but(end=-1) if e.end is None and e.stride > 0 else None)),
    *(Fault(f"{name}-mirrored", f"The bits of {mask} count from the last entry.", STRIDED, _mask(mask, _mirrored))
      for mask, name in _NAMES.items()),
    *(Fault(f"{name}-lowest-bit-only", f"Only the lowest set bit of {mask} counts.", STRIDED, _mask(mask, _lowest),
            from_rank(2)) for mask, name in _NAMES.items()),
    *(_bit_lost(mask, k) for mask in _NAMES for k in range(5)),
    Fault("masks-by-axis-number", "Bits of begin_mask and end_mask are looked up by axis, not by entry.", STRIDED,
          ranges(_by_axis_number)),
    Fault("stray-mask-bits-refused", "A bit of begin_mask or end_mask past the last entry is an error.", STRIDED,
          refusing(lambda p, _: (p.begin_mask | p.end_mask) >> len(p.begin))),

    Fault("shrink-keeps-axis", "A shrunk axis stays in the shape, with length 1.", STRIDED,
          afterwards(lambda ys, call: [ys[0].reshape([len(r) for r in windows(call)[0].axes])]
                     if "shrink" in call.params.kinds() else ys)),
    Fault("scalar-becomes-vector", "Shrinking every axis gives shape [1].", STRIDED,
          afterwards(lambda ys, _: [ys[0].reshape(ys[0].shape or 1)])),
    Fault("shrink-squeezes-all", "With a shrink, every axis of length 1 is dropped.", STRIDED,
          afterwards(lambda ys, call: [ys[0].squeeze()] if "shrink" in call.params.kinds() else ys)),
    Fault("shrink-uses-end", "A shrunk axis is sliced from begin to end.", STRIDED, _shrunk(lambda e: e.but())),
    Fault("shrink-needs-end-after-begin", "A shrunk axis is empty unless end lies after begin.", STRIDED,
          _shrunk(lambda e: e.but()[:1])),
    Fault("shrink-last-is-empty", "End is set to begin + 1 before wrapping, so index -1 gives nothing.", STRIDED,
          _shrunk(lambda e: range(0) if e.begin == -1 else None)),
    Fault("shrink-index-unwrapped", "A negative index on a shrunk axis is clamped to 0.", STRIDED,
          _shrunk(lambda e: run_of(max(e.begin or 0, 0), 1))),
    Fault("shrink-applies-stride", "A shrunk axis has length 1 / stride, rounded down.", STRIDED,
          _shrunk(lambda e: e.axis.counted(1 // e.stride))),
    Fault("shrink-honours-end-mask", "end_mask extends a shrunk axis to its end.", STRIDED,
          _shrunk(lambda e: e.but() if e.end is None else None)),
    Fault("shrink-minus-length-refused", "Index -length on a shrunk axis is taken to be out of range.", STRIDED,
          _shrunk(lambda e: run_of(0, -1) if e.begin == -e.length else None)),
    Fault("shrink-by-axis-number", "Past an ellipsis or a new axis, a shrunk axis is wrapped by entry number.", STRIDED,
          _shrunk(lambda e: run_of(e.begin + (*e.axis.shape, *[1] * 32)[e.position], 1)
                  if e.begin and e.begin < 0 else None)),

    Fault("ellipsis-ignored", "ellipsis_mask is not read.", STRIDED, _mask("ellipsis_mask", lambda *_: 0)),
    Fault("ellipsis-covers-one-axis", "The ellipsis stands for exactly one axis.", STRIDED,
          _ellipsis_as(lambda _, spare: min(spare, 1)), from_rank(2)),
    Fault("ellipsis-covers-at-most-two", "The ellipsis stands for no more than two axes.", STRIDED,
          _ellipsis_as(lambda _, spare: min(spare, 2)), from_rank(3)),
    Fault("ellipsis-cannot-be-empty", "An ellipsis takes at least one axis.", STRIDED,
          _ellipsis_as(lambda _, spare: max(spare, 1))),
    Fault("ellipsis-counts-new-axes", "New axes are counted as input axes when the ellipsis is sized.", STRIDED,
          _ellipsis_as(lambda p, spare: spare - p.kinds().count("new-axis"))),
    Fault("ellipsis-skips-shrunk-axes", "Shrunk axes are not counted when the ellipsis is sized.", STRIDED,
          _ellipsis_as(lambda p, spare: spare + p.kinds().count("shrink"))),
    Fault("ellipsis-only-first", "An ellipsis is handled only as the first entry.", STRIDED,
          _mask("ellipsis_mask", lambda m, _: m & 1)),
    Fault("ellipsis-in-middle-refused", "An ellipsis is handled only as the first or the last entry.", STRIDED,
          refusing(lambda p, _: "ellipsis" in p.kinds()[1:-1])),
    Fault("stride-lost-after-ellipsis", "Expanding the ellipsis moves begin and end, but not the strides.", STRIDED,
          ranges(lambda e: e.but(stride=1) if _after_ellipsis(e.axis.params, e.position) else None), from_rank(2)),

    Fault("new-axis-ignored", "new_axis_mask is not read.", STRIDED, _mask("new_axis_mask", lambda *_: 0)),
    Fault("new-axis-only-once", "Only the lowest set bit of new_axis_mask counts.", STRIDED,
          _mask("new_axis_mask", _lowest)),
    Fault("new-axis-past-rank-dropped", "Bits of new_axis_mask are read only up to the input's rank.", STRIDED,
          misread(new_axis_mask=lambda p, shape: p.new_axis_mask & (1 << len(shape)) - 1)),
    Fault("new-axis-in-front", "New axes are put before all others.", STRIDED, _new_axes_at(lambda *_: 0)),
    Fault("new-axis-ignores-ellipsis", "A new axis goes to its bit's position, whatever an ellipsis covers.", STRIDED,
          _new_axes_at(lambda p, i: i - p.kinds()[:i].count("shrink"))),
    Fault("new-axis-ignores-shrink", "A new axis goes to its bit's position, though shrunk axes precede it.", STRIDED,
          when(lambda call: not call.params.ellipsis_mask, _new_axes_at(lambda _, i: i)), from_rank(2)),
    Fault("new-axis-takes-input-axis", "After a new axis, entries are clamped with the next axis's length.", STRIDED,
          ranges(lambda e: e.but(length=(*e.axis.shape, 1)[e.axis.index + 1])
                 if "new-axis" in e.axis.params.kinds()[: e.position] else None)),
    Fault("shrink-beats-new-axis", "Where both bits are set, the entry is a shrink.", STRIDED,
          _mask("new_axis_mask", lambda m, p: m & ~p.shrink_axis_mask), by_dtype=False),
    Fault("over-five-entries-refused", "The index vectors are copied into arrays of five.", STRIDED,
          refusing(lambda p, shape: len(p.begin) > 5 >= len(shape)), by_dtype=False),

    Fault("short-indices-refused", "The index vectors must have one entry per axis.", STRIDED,
          when(_short, refusing(lambda *_: True))),
    Fault("short-indices-read-on", "One entry is read per axis, past the end of the vectors.", STRIDED, _padded(0, 0)),
    Fault("short-indices-take-first", "An axis without an entry gets 0:1, like a padded one.", STRIDED, _padded(0, 1)),
    Fault("short-indices-right-aligned", "Short index vectors apply to the last axes, as in broadcasting.", STRIDED,
          _padded(0, (1 << 31) - 1, front=True)),
]
# fmt: on
