"""Contexts that stand beside the operator: other cuts, and other readers of its input or its pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import Builder, Pieces, Role, shape_of
from sliceoracle.contexts.registry import FEATURE_MAPS, MOST_PIECES, NHWC, SLICES, Stage, context, need
from sliceoracle.dtypes import Shape
from sliceoracle.graph import Builtin, Tensor
from sliceoracle.ops.base import Invalid, Params, Window
from sliceoracle.ops.split import with_length

Sibling = Callable[[Builder, Pieces], Pieces]


def sibling(name: str, what: str, **limits: Any) -> Callable[[Sibling], Sibling]:
    return context(f"beside-{name}", Stage.SIBLING, f"beside {what}", **limits)


def _windows(params: Params, shape: Shape) -> tuple[Window, ...]:
    """Empty unless the call is legal and no piece is empty."""
    try:
        windows = params.resolve(shape)
    except Invalid:
        return ()
    return () if any(0 in window.shape for window in windows) else windows


def _moved(kept: range, by: int) -> range:
    return range(kept.start + by, kept.stop + by, kept.step)


def _within(kept: range, length: int) -> bool:
    return bool(kept) and min(kept) >= 0 and max(kept) < length


def _with_windows(b: Builder, pieces: Pieces, others: Iterable[Sequence[range]], alike: bool = True) -> Pieces:
    """The slice's piece and these windows of its input, in the order in which they lie there."""
    x, params, own = b.operands["input"], b.situation.params, b.situation.windows[0].axes
    need(all(own), "a piece that is not empty")
    plain = not getattr(params, "new_axis_mask", 0) and not getattr(params, "ellipsis_mask", 0)
    shrink = getattr(params, "shrink_axis_mask", 0) if plain and alike else 0
    placed = [(own, pieces[0])]
    for axes in others:
        need(len(placed) < MOST_PIECES, f"at most {MOST_PIECES} windows")
        piece = layers.box(b, x, axes) if params.OP == "slice" else layers.strided(b, x, axes, shrink)
        placed.append((tuple(axes), piece))
    need(len(placed) > 1, "room for another window")
    placed.sort(key=lambda pair: [min(kept) for kept in reversed(pair[0])])
    return [piece for _, piece in placed] + pieces[1:]


def _on_cut_axis(b: Builder, axes: Sequence[range], spans: Iterable[range]) -> list[list[range]]:
    cut = b.situation.axis
    return [[*axes[:cut], span, *axes[cut + 1 :]] for span in spans if _within(span, b.situation.shape[cut])]


def _rest(b: Builder) -> tuple[range, range]:
    own = b.situation.windows[0].axes[b.situation.axis]
    return range(min(own)), range(max(own) + 1, b.situation.shape[b.situation.axis])


@sibling("rest", "slices of the rest", ops=SLICES)
def _beside_rest(b: Builder, pieces: Pieces) -> Pieces:
    """They are plain on every other axis, so that the group looks like a split whatever the slice does there."""
    whole = [range(length) for length in b.situation.shape]
    return _with_windows(b, pieces, _on_cut_axis(b, whole, _rest(b)), alike=False)


@sibling("gap", "slices that leave a gap", ops=SLICES)
def _beside_gap(b: Builder, pieces: Pieces) -> Pieces:
    before, after = _rest(b)
    spans = (before[:-1] or before, after[1:] or after)
    need(spans != (before, after), "two indices or more on one side of the window")
    return _with_windows(b, pieces, _on_cut_axis(b, b.situation.windows[0].axes, spans), alike=False)


def _shifted(b: Builder, pieces: Pieces, shifts: Iterable[int], most: int) -> Pieces:
    axes = b.situation.windows[0].axes
    spans = (_moved(axes[b.situation.axis], shift) for shift in shifts)
    return _with_windows(b, pieces, _on_cut_axis(b, axes, spans)[:most])


@sibling("next", "a slice of the same size", ops=SLICES)
def _beside_next(b: Builder, pieces: Pieces) -> Pieces:
    own = b.situation.windows[0].axes[b.situation.axis]
    count = len(own) if abs(own.step) == 1 else 1
    return _shifted(b, pieces, (shift for by in range(count, 0, -1) for shift in (-by, by)), 1)


@sibling("overlap", "a slice that overlaps it", ops=SLICES)
def _beside_overlap(b: Builder, pieces: Pieces) -> Pieces:
    step = abs(b.situation.windows[0].axes[b.situation.axis].step)
    return _shifted(b, pieces, (step, -step), 1)


@sibling("tiles", "slices that tile the axis", ops=SLICES)
def _beside_tiles(b: Builder, pieces: Pieces) -> Pieces:
    count = len(b.situation.windows[0].axes[b.situation.axis])
    return _shifted(b, pieces, (count * i for i in range(-MOST_PIECES, MOST_PIECES) if i), MOST_PIECES)


@sibling("phases", "the other phases of its strides", ops=("strided_slice",))
def _beside_phases(b: Builder, pieces: Pieces) -> Pieces:
    """As a space-to-depth that is written with slices."""
    own = b.situation.windows[0].axes
    need(all(0 < kept.step <= 4 for kept in own), "strides from 1 to 4")
    phases = [
        [span for i in range(kept.step) if _within(span := _moved(kept, i - kept.start % kept.step), length)]
        for kept, length in zip(own, b.situation.shape, strict=True)
    ]
    return _with_windows(b, pieces, (axes for axes in product(*phases) if axes != own))


@sibling("twin", "an equal operator")
def _beside_twin(b: Builder, pieces: Pieces) -> Pieces:
    return [*pieces, *b.cut(b.operands["input"], b.situation.params)]


def _near_twin(b: Builder, pieces: Pieces, candidates: Iterable[Params]) -> Pieces:
    """Of those that cut otherwise, one whose pieces have the same shapes if there is one."""
    shape, own = b.situation.shape, b.situation.windows
    others = [params for params in candidates if _windows(params, shape) not in ((), own)]
    need(others, "a call that differs in only that, and cuts otherwise")
    alike = [params for params in others if [w.shape for w in _windows(params, shape)] == [w.shape for w in own]]
    return [*pieces, *b.cut(b.operands["input"], (alike or others)[0])]


@sibling("other-options", "an operator that differs only in its options", ops=("strided_slice", "split"))
def _beside_other_options(b: Builder, pieces: Pieces) -> Pieces:
    p: Any = b.situation.params
    if p.OP == "split":
        return _near_twin(b, pieces, (replace(p, num_splits=count) for count in range(2, 9)))
    masks = product(("begin_mask", "end_mask"), range(len(p.begin)))
    return _near_twin(b, pieces, (replace(p, **{mask: getattr(p, mask) ^ 1 << bit}) for mask, bit in masks))


@sibling("other-operand", "an operator that differs only in its last index operand")
def _beside_other_operand(b: Builder, pieces: Pieces) -> Pieces:
    p: Any = b.situation.params
    if hasattr(p, "axis"):
        others = [replace(p, axis=axis) for axis in range(len(b.situation.shape))]
        if p.OP == "split_v":
            others.append(replace(p, size_splits=p.size_splits[::-1]))
        return _near_twin(b, pieces, others)
    key = "size" if p.OP == "slice" else "strides"
    old = getattr(p, key)
    vectors = ((*old[:i], old[i] + by, *old[i + 1 :]) for i in reversed(range(len(old))) for by in (1, -1))
    return _near_twin(b, pieces, (replace(p, **{key: vector}) for vector in vectors))


def _sharing(b: Builder, pieces: Pieces, shapes: Iterable[Shape]) -> Pieces:
    fitting = [shape for shape in shapes if _windows(b.situation.params, shape)]
    need(fitting, "indices that also fit such a tensor")
    return [*pieces, *b.cut(b.source(fitting[0]), b.situation.params, b.operands)]


@sibling("sharer", "an operator that shares its indices")
def _beside_sharer(b: Builder, pieces: Pieces) -> Pieces:
    return _sharing(b, pieces, [shape_of(b.operands["input"])])


@sibling("longer-sharer", "an operator that shares its indices, on a longer tensor")
def _beside_longer_sharer(b: Builder, pieces: Pieces) -> Pieces:
    shape, cut = shape_of(b.operands["input"]), b.situation.axis
    longer = with_length(shape, cut, shape[cut] + len(b.situation.windows))
    return _sharing(b, pieces, [longer, tuple(n if axis == cut else n + 1 for axis, n in enumerate(shape))])


@sibling("other-rank-sharer", "an operator that shares its indices, at another rank")
def _beside_other_rank_sharer(b: Builder, pieces: Pieces) -> Pieces:
    shape = shape_of(b.operands["input"])
    ranks = [shape[1:], shape[:-1]] if len(shape) > 3 else []
    return _sharing(b, pieces, [*ranks, (2, *shape), (*shape, 2)])


def _read(b: Builder, x: Tensor) -> Tensor:
    """An operator that a runtime may well run in place."""
    return layers.binary(b, Builtin.ADD, x, b.other(x, shape_of(x), Role.ADDEND))


@sibling("early-reader", "an earlier reader of its input")
def _beside_early_reader(b: Builder, pieces: Pieces) -> Pieces:
    """It runs after the cut and before the consumers, so it must not write where a piece still lies."""
    b.kept.append(layers.negated(b, _read(b, b.operands["input"])))
    return pieces


@context("beside-late-reader", Stage.READER, "beside a later reader of its input")
def _beside_late_reader(b: Builder, pieces: Pieces) -> Pieces:
    return [_read(b, b.operands["input"])]


@context("beside-conv", Stage.READER, "beside a CONV_2D of its input", dtypes=FEATURE_MAPS)
def _beside_conv(b: Builder, pieces: Pieces) -> Pieces:
    need(len(b.situation.shape) in NHWC, "an input of rank 4")
    return [layers.conv(b, b.operands["input"], b.situation.shape[3], (1, 1))]


@context("read-twice", Stage.READER, "with a second consumer")
def _read_twice(b: Builder, pieces: Pieces) -> Pieces:
    return [_read(b, piece) for piece in pieces]
