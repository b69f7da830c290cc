"""Other ways to ask for the same elements: in plainer parameters, or from another operator."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sliceoracle.call import legal_windows
from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import Params, Window
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice.params import StridedSlice


def plainer(params: Params, shape: Shape) -> Iterator[Params]:
    """Each does without something, such as a mask or a size of -1, and takes the same elements or nearly."""
    windows = legal_windows(params, shape)
    if isinstance(params, Split | SplitV) and -len(shape) <= params.axis < 0:
        yield replace(params, axis=params.axis + len(shape))
    if not windows:
        return
    if isinstance(params, SplitV):
        yield replace(params, size_splits=tuple(window.shape[params.axis] for window in windows))
    if isinstance(params, Slice):
        yield replace(params, size=windows[0].shape)
    if isinstance(params, StridedSlice):
        yield from _plainer_entries(params, shape, windows[0])


def as_operator(params: Params, shape: Shape, op: str) -> list[Params]:
    """The calls of that operator that give the same outputs, in order. There are none if it cannot say them."""
    windows = legal_windows(params, shape) or ()
    if not windows or isinstance(params, StridedSlice) or op == params.OP:
        return []
    if op == SplitV.OP and isinstance(params, Split):
        return [SplitV(params.axis, tuple(window.shape[params.axis] for window in windows))]
    corners = [tuple(kept.start for kept in window.axes) for window in windows]
    if op == Slice.OP:
        return [Slice(corner, window.shape) for corner, window in zip(corners, windows, strict=True)]
    if op == StridedSlice.OP:
        return [StridedSlice.from_index([slice(k.start, k.stop) for k in window.axes]) for window in windows]
    return []


def on_one_axis(params: Params, start: int, count: int) -> tuple[Shape, Params] | None:
    """The operator's call at rank 1 whose last output has `count` elements from `start`, if it has one."""
    shape = (start + count,)
    if isinstance(params, Slice):
        return shape, Slice((start,), (count,))
    if isinstance(params, StridedSlice):
        return shape, StridedSlice((start,), shape, (1,))
    if isinstance(params, SplitV):
        return shape, SplitV(0, (start, count) if start else (count,))
    if isinstance(params, Split):
        return ((2 * start,), Split(0, 2)) if start else (shape, Split(0, 1))
    return None


def whole_and_part(params: Params, count: int) -> list[tuple[Shape, Params]]:
    """The operator's calls at rank 1 whose first output has `count` elements: of as many, and of twice as many."""
    whole, part = on_one_axis(params, 0, count), on_one_axis(params, count, count)
    assert whole and part
    return [whole, part if params.OUTPUTS_FIELD else (part[0], whole[1])]


def on_fewer_axes(params: Params, shape: Shape) -> Iterator[tuple[Shape, Params]]:
    """The same elements, where an axis that is taken whole is folded into the one before it."""
    windows = legal_windows(params, shape)
    if not windows or not all(windows[0].axes):
        return
    for axis, inner in enumerate(shape[1:]):
        if any(window.axes[axis].step != 1 or window.axes[axis + 1] != range(inner) for window in windows):
            continue
        fewer = (*shape[:axis], shape[axis] * inner, *shape[axis + 2 :])
        outer = [range(window.axes[axis].start * inner, window.axes[axis].stop * inner) for window in windows]
        kept = (*windows[0].axes[:axis], outer[0], *windows[0].axes[axis + 2 :])
        if isinstance(params, Slice):
            yield fewer, Slice(tuple(k.start for k in kept), tuple(map(len, kept)))
        if isinstance(params, StridedSlice):
            yield fewer, _taking(kept)
        if isinstance(params, Split | SplitV):
            cut = params.axis % len(shape)
            moved = replace(params, axis=cut - (cut > axis))
            if isinstance(moved, SplitV) and cut in (axis, axis + 1):
                moved = replace(moved, size_splits=tuple(map(len, outer)))
            yield fewer, moved


def as_stride(params: Params, shape: Shape) -> tuple[Shape, Params] | None:
    """A column of STRIDED_SLICE, as a stride through its last two axes folded into one."""
    windows = legal_windows(params, shape)
    if not isinstance(params, StridedSlice) or not windows or len(shape) < 2 or not all(windows[0].axes):
        return None
    *outer, rows, column = windows[0].axes
    if len(column) > 1 or len(rows) < 2 or shape[-1] < 2:
        return None
    first, last = (row * shape[-1] + column[0] for row in (rows[0], rows[-1]))
    folded = range(first, last + (1 if first < last else -1), rows.step * shape[-1])
    return (*shape[:-2], shape[-2] * shape[-1]), _taking([*outer, folded])


def _taking(axes: Iterable[range]) -> StridedSlice:
    return StridedSlice.from_index([slice(k.start, k.stop if k.stop >= 0 else None, k.step) for k in axes])


class _Entry(NamedTuple):
    """One position of STRIDED_SLICE's vectors."""

    begin: int
    end: int  # never an offset
    stride: int
    masks: frozenset[str] = frozenset()
    kept: range | None = None  # the indices that it takes, if it takes one axis


def _plainer_entries(params: StridedSlice, shape: Shape, window: Window) -> Iterator[Params]:
    entries, whole_axes = _entries(params, shape, window)
    yield _joined([_forwards(_Entry(0, 0, 1, kept=kept)) for kept in window.axes], offset=False)
    yield replace(params, end=tuple(entry.end for entry in entries), offset=False)
    kinds = params.kinds()
    place = kinds.index("ellipsis") if "ellipsis" in kinds else len(kinds)
    yield _joined([*entries[:place], *whole_axes, *entries[place + 1 :]], params.offset)
    for change in (_forwards, _unshrunk, _plain_begin, _plain_end, _dense, _unit_stride):
        yield _joined([entry if entry.kept is None else change(entry) for entry in entries], params.offset)
    tidy = _joined([_tidy(entry, kind) for entry, kind in zip(entries, kinds, strict=True)], params.offset)
    yield tidy
    yield from (replace(params, **{name: getattr(tidy, name)}) for name in params.unsaid())


def _entries(params: StridedSlice, shape: Shape, window: Window) -> tuple[list[_Entry], list[_Entry]]:
    """Its entries, and those that could stand for its ellipsis, written or implied."""
    kinds, axes = params.kinds(), list(window.axes)
    spare = len(shape) - kinds.count("range") - kinds.count("shrink")
    entries, whole = [], None
    for i, kind in enumerate(kinds):
        if kind == "ellipsis":
            whole, axes = axes[:spare], axes[spare:]
        masks = frozenset(mask for mask in params.MASKS if getattr(params, mask) >> i & 1)
        end = params.end[i] + params.begin[i] if params.offset else params.end[i]
        kept = axes.pop(0) if kind in ("range", "shrink") else None
        entries.append(_Entry(params.begin[i], end, params.strides[i], masks, kept))
    return entries, [_Entry(0, len(kept), 1) for kept in (axes if whole is None else whole)]


def _joined(entries: list[_Entry], offset: bool) -> StridedSlice:
    masks: dict[str, Any] = {
        mask: sum(1 << i for i, entry in enumerate(entries) if mask in entry.masks) for mask in StridedSlice.MASKS
    }
    begin, strides = tuple(entry.begin for entry in entries), tuple(entry.stride for entry in entries)
    end = tuple(entry.end - entry.begin if offset else entry.end for entry in entries)
    return StridedSlice(begin, end, strides, **masks, offset=offset)


def _forwards(entry: _Entry) -> _Entry:
    if not entry.kept:
        return _Entry(0, 0, 1)
    first, last = sorted((entry.kept[0], entry.kept[-1]))
    return _Entry(first, last + 1, abs(entry.kept.step) if last > first else 1, entry.masks & {"shrink_axis_mask"})


def _unshrunk(entry: _Entry) -> _Entry:
    if "shrink_axis_mask" not in entry.masks or not entry.kept:
        return entry
    return _Entry(entry.begin, entry.kept.stop, 1)


def _plain_begin(entry: _Entry) -> _Entry:
    assert entry.kept is not None
    end = entry.kept.stop if "shrink_axis_mask" in entry.masks else entry.end
    return entry._replace(begin=entry.kept.start, end=end, masks=entry.masks - {"begin_mask"})


def _plain_end(entry: _Entry) -> _Entry:
    """Only a mask or a negative end can take a negative stride down to element 0."""
    assert entry.kept is not None
    return entry if entry.kept.stop < 0 else entry._replace(end=entry.kept.stop, masks=entry.masks - {"end_mask"})


def _tidy(entry: _Entry, kind: str) -> _Entry:
    """With the usual numbers and bits in the places that a kernel must ignore."""
    if kind == "range":
        begin, end = (0 if f"{name}_mask" in entry.masks else getattr(entry, name) for name in ("begin", "end"))
        return entry._replace(begin=begin, end=end)
    if kind == "shrink":
        return _Entry(entry.begin, entry.begin + 1, 1, frozenset({"shrink_axis_mask"}))
    return _Entry(0, 0, 1, frozenset({"ellipsis_mask" if kind == "ellipsis" else "new_axis_mask"}))


def _dense(entry: _Entry) -> _Entry:
    """As many indices, side by side."""
    if not entry.kept or entry.kept.step == 1:
        return entry
    first = min(entry.kept[0], entry.kept[-1])
    return _Entry(first, first + len(entry.kept), 1)


def _unit_stride(entry: _Entry) -> _Entry:
    return entry._replace(stride=1 if entry.stride > 0 else -1)
