"""What a case would show about a kernel, as traits: conditions under which kernels take another path.

A trait is a tuple of conditions that hold together. Only what reaches the answer counts: a stride on an axis that
gives one element is no trait, and neither is any start if the output is empty.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.ops import Slice, Split, SplitV, StridedSlice
from sliceoracle.ops.base import Params, Window

Trait: TypeAlias = tuple[str, ...]

_remembered = functools.lru_cache(maxsize=1 << 14)  # cases differ in few ways, and a selection has thousands


def traits(case: Case, klass: CaseClass) -> set[Trait]:
    """They do not name the operator."""
    dtype, rank = case.dtype, f"rank {len(case.shape)}"
    if klass == CaseClass.DISPUTED:  # most answers pass
        return {("disputed", feature) for feature in case.features}
    if not (windows := _windows(case.params, case.shape, case.index_dtype)):
        return _of_illegal(case)
    if case.context:  # its neighbours may be missing, so it cannot stand in for a case of one operator
        return _of_context(case, windows[-1])
    found = {(dtype, rank), *_of_call(case.params, case.shape, case.index_dtype), *_of_features(case.features, rank)}
    if copied := [window for window in _some(windows) if all(window.axes)]:
        found.update(_of_values(case, copied))
        found.update(*(_of_copy(window.axes, case.shape, DTYPES[dtype].bits) for window in copied))
        found.update((dtype, feature) for feature in case.features if feature.startswith("cuts-"))
    return found


@_remembered
def _windows(params: Params, shape: Shape, index_dtype: str) -> tuple[Window, ...]:
    """A range of one element gets the step 1. It equals any other such range, and so shares what is remembered."""
    return tuple(
        Window(tuple(range(r.start, r.start + 1) if len(r) == 1 else r for r in window.axes), window.shape)
        for window in legal_windows(params, shape, index_dtype) or ()
    )


def _some(windows: tuple[Window, ...]) -> tuple[Window, ...]:
    """The other pieces of a split are much like these."""
    return (*windows[:2], windows[-1]) if len(windows) > 3 else windows


@_remembered
def _of_call(params: Params, shape: Shape, index_dtype: str) -> frozenset[Trait]:
    windows = _windows(params, shape, index_dtype)
    found = {trait for window in _some(windows) for trait in _of_window(window.axes, shape)}
    if isinstance(params, StridedSlice):
        found.update(_of_entries(params, shape, windows[0]))
    elif isinstance(params, Slice):
        found.update(_of_rests(params, shape))
    elif isinstance(params, Split | SplitV):
        found.update(_of_pieces(params, shape, windows))
    return frozenset(found)


def _of_context(case: Case, last: Window) -> set[Trait]:
    """A rewrite needs its neighbours, and goes wrong on an offset, a stride or a gap."""
    cuts = [_form(taken, length) for taken, length in zip(last.axes, case.shape, strict=True)]
    words = {case.dtype, *cuts} - {"whole", "unit"}
    if all(last.axes):
        words.update(f"offset on axis {axis - len(cuts)}" for axis, taken in enumerate(last.axes) if taken.start)
    return {(" ".join(case.context),), *((name,) for name in case.context), *product(case.context, words)}


def _of_illegal(case: Case) -> set[Trait]:
    """The rule that is broken, and how each number stands to the shape."""
    params = case.params
    rules = [feature for feature in case.features if feature.startswith("breaks-")]
    rank, words = len(case.shape), {"at all"}
    for name, value in vars(params).items():
        if isinstance(value, tuple):
            words.add(f"{name} count {_sign(len(value) - rank)}")
            words.update(f"{name} {_place(v, n)}" for v, n in zip(value, case.shape, strict=False))
        elif name not in params.MASKS:
            words.add(f"{name} {_place(value, rank)}")
    paths = f"rank {rank}", case.index_mode, case.index_dtype, *(case.features & {"empty-input"})
    return {trait for rule in rules for trait in (*((f"{rule}: {word}",) for word in words), *product([rule], paths))}


@_remembered
def _of_features(features: frozenset[str], rank: str) -> list[Trait]:
    if "empty-output" in features:
        return [(feature, "empty") for feature in (*features, rank)]
    own = sorted(feature for feature in features if feature != "quantized" and not feature.startswith("cuts-"))
    return [*((f,) for f in features), *combinations(own, 2), *((f, rank) for f in own)]


def _of_values(case: Case, windows: list[Window]) -> Iterator[Trait]:
    dtype = DTYPES[case.dtype]
    if (own := case.quantization) != DEFAULT_QUANTIZATION.get(case.dtype):
        if own is None:
            yield ("no quantization",)
        else:
            fraction, exponent = math.frexp(own.scale)
            yield from ((f"scale near 2^{exponent // 8 * 8}",), (f"{dtype.name} scale", f"exact {fraction == 0.5}"))
            yield dtype.name, f"zero point {_sign(own.zero_point)}, extreme {own.zero_point in dtype.limits}"
    if case.values is not None:  # people write values out because they are special
        yield (f"own {dtype.name} values",)
        if (width := dtype.bits // 8) and dtype.kind != "bool":
            copied = [at for window in windows for at in window.sources(case.shape).ravel()[:32].tolist()][:32]
            yield from ((dtype.name, case.values[at * width : (at + 1) * width].hex()) for at in copied)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _place(index: int, length: int) -> str:
    """Where an index stands on an axis."""
    if abs(index) >= 1 << 30:
        return "huge" if index > 0 else "hugely negative"
    if index < 0:
        return "below" if index < -length else "-length" if index == -length else "-1" if index == -1 else "negative"
    if index >= length:
        return "length" if index == length else "beyond"
    return "0" if index == 0 else "last" if index == length - 1 else "inside"


def _over(name: str, count: int, bits: tuple[int, ...] = (7, 8, 12, 15, 16, 24)) -> list[Trait]:
    """Narrow counters and tiles."""
    return [(f"{name} of {n} bits",) for n in bits if count >> n]


def _on_axis(words: list[str], axis: int, rank: int) -> list[Trait]:
    """Unrolled loops count their axes from the front or from the back."""
    places = f"axis {axis}", f"axis {axis - rank}"
    return [*((word,) for word in words), *((word, place) for word in words for place in places)]


def _form(taken: range, length: int) -> str:
    if not taken:
        return "empty"
    if len(taken) > 1 and taken.step != 1:
        way = "strided" if taken.step > 0 else "reversed"
        return f"all {way}" if taken == range(length)[:: taken.step] else way
    if len(taken) == length:
        return "unit" if length == 1 else "whole"
    return "one" if len(taken) == 1 else "head" if taken[0] == 0 else "tail" if taken[-1] == length - 1 else "middle"


@_remembered
def _of_window(axes: tuple[range, ...], shape: Shape) -> list[Trait]:
    rank = len(shape)
    if not all(axes):
        empty = [axis for axis in range(rank) if not axes[axis]]
        return [("two empty axes",)] if empty[1:] else _on_axis([f"empty of {min(shape[empty[0]], 2)}"], empty[0], rank)
    found = [trait for axis in range(rank) for trait in _of_axis(axes[axis], shape[axis], axis, rank)]
    # Fast paths fuse axes that look whole.
    forms = [_form(taken, length) for taken, length in zip(axes, shape, strict=True)]
    found += [(f"outer {forms[axis]}", f"inner {forms[axis + 1]}") for axis in range(rank - 1)]
    return [*found, ("ends in", *forms[-2:]), ("ends in", *forms[-3:]), (f"depth {shape and min(shape[-1], 5)}",)]


@_remembered
def _of_axis(taken: range, length: int, axis: int, rank: int) -> list[Trait]:
    count, step = len(taken), taken.step
    words = [_form(taken, length)]
    if taken.start and step > 0:
        words.append("starts late" if count > 1 else "picks a later one")
    if taken[-1] < length - 1 and step > 0:
        words.append("ends early")
    found = _on_axis(words, axis, rank) + _over("start", taken.start) + _over("count", count) + _over("length", length)
    if count > 1 and step != 1:
        stride = f"stride {max(-3, min(step, 5))}"
        found += [(stride,), (stride, f"start {taken.start % 2}"), *_over("stride", abs(step), (7, 15))]
        if axis == rank - 1:
            found += [(f"last {stride}",), *((f"last {stride} over {n}",) for n in (4, 8, 16) if count > n)]
            found += [(f"last {stride}", f"count {_alignment(count)}")]
    return found


@_remembered
def _of_copy(axes: tuple[range, ...], shape: Shape, bits: int) -> list[Trait]:
    """The runs of adjacent elements: vector loops, their tails, and alignment."""
    run, first, pitch, fused = 1, 0, 1, True
    for taken, length in zip(axes[::-1], shape[::-1], strict=True):
        run *= len(taken) if fused and taken.step == 1 else 1
        fused = fused and taken == range(length)
        first, pitch = first + taken[0] * pitch, pitch * length
    size = math.prod(map(len, axes))
    rows = size // run
    found = [*_of_run(run, bits), *_over("rows", rows, (1, 3, 8, 16)), *_over("size", size), *_over("first", first)]
    found += _over("pitch", math.prod(shape[1:]) * bits // 8 if axes and axes[0][-1] else 0)
    found += [(f"odd rows over {n}",) for n in (2, 8) if rows > n and rows % 2]
    found += [(f"odd size over {n}",) for n in (64, 4096) if size > n and size % 2]
    if size == 1 and first:
        found.append(("one later element",))
    if axes and axes[-1].step == 1 and run > 3:
        start, many = _alignment(axes[-1].start), f"rows {min(rows, 2)}"
        found += [(f"start {start}",), (f"start {start}", f"run {_alignment(run)}")]
        found += [(f"first {_alignment(first)}", f"depth {_alignment(shape[-1])}", many)]
        found += [(f"{bits} bits from {start}", many)]
    return found


def _alignment(count: int) -> str:
    return "at 0" if not count else "by 16" if count % 16 == 0 else "by 4" if count % 4 == 0 else "unaligned"


@_remembered
def _of_run(run: int, bits: int) -> list[Trait]:
    found: list[Trait] = [*_over("run", run), *_over("run bytes", run * bits // 8)]
    if run in (1, 2, 3, 4, 8, 16, 32):
        found += [(f"run of {run}",), (f"run of {run}", f"{bits} bits")]
    for vector in (4, 8, 16, 32, 64, 256):
        if run >= vector:
            tail = "no tail" if run % vector == 0 else "long tail" if run % vector > vector // 2 else "short tail"
            found += [(f"{tail} after {vector}",), (f"{tail} after {vector}", f"{bits} bits")]
    return [*found, (f"tail of {run % 4}",)] if run > 4 else found


def _of_rests(params: Slice, shape: Shape) -> Iterator[Trait]:
    """SLICE's sizes of -1."""
    rests = [axis for axis, size in enumerate(params.size) if size == -1]
    for axis in rests:
        yield from _on_axis([f"rest from {_place(params.begin[axis], shape[axis])}"], axis, len(shape))
    for axis in rests[1:]:
        yield from _on_axis(["second rest"], axis, len(shape))


def _of_entries(params: StridedSlice, shape: Shape, window: Window) -> Iterator[Trait]:
    """STRIDED_SLICE's entries. An empty axis hides what the others do to the values."""
    kinds, axis = params.kinds(), 0
    spare = len(shape) - kinds.count("range") - kinds.count("shrink")
    for i, kind in enumerate(kinds):
        before = frozenset(kinds[:i]) - {"range"}
        if kind in ("ellipsis", "new-axis"):
            where = "first" if i == 0 else "last" if i == len(kinds) - 1 else "middle"
            yield from ((f"{where} {kind}",), *((f"{kind} after {other}",) for other in before))
            if kind == "ellipsis":
                yield (f"ellipsis of {min(spare, 3)}",)
                axis += spare
            continue
        if not window.axes[axis] or all(window.axes):
            begin, end = params.begin[i], params.end[i] + (params.begin[i] if params.offset else 0)
            masks = bool(params.begin_mask >> i & 1), bool(params.end_mask >> i & 1)
            entry = _IndexEntry(begin, end, params.strides[i], *masks, shape[axis])
            yield from _of_entry(entry, kind, axis, len(shape), before)
        axis += 1


class _IndexEntry(NamedTuple):
    begin: int
    end: int
    stride: int
    begin_masked: bool
    end_masked: bool
    length: int


@_remembered
def _of_entry(entry: _IndexEntry, kind: str, axis: int, rank: int, before: frozenset[str]) -> list[Trait]:
    broad, exact = _shrink_words(entry) if kind == "shrink" else _range_words(entry)
    found = [*_on_axis(broad, axis, rank), *((word, f"after {other}") for word in broad for other in before)]
    return [*found, *((word,) for word in exact), (exact[0], exact[1])]


def _shrink_words(entry: _IndexEntry) -> tuple[list[str], list[str]]:
    """Broad words, which count on each axis, and exact ones, of which the first two are about begin and end."""
    begin, end, stride, *masks, length = entry
    exact = [f"at {_place(begin, length)}", f"to {_sign(end - begin - 1)}", f"masks {masks}", f"by {min(stride, 2)}"]
    return ["shrink", f"shrink from {_sign(begin)}"] if length > 1 else [], [f"shrink {word}" for word in exact]


def _range_words(entry: _IndexEntry) -> tuple[list[str], list[str]]:
    begin, end, stride, begin_masked, end_masked, length = entry
    taken = range(length)[None if begin_masked else begin : None if end_masked else end : stride]
    unmasked = range(length)[begin:end:stride]
    broad, exact = [], []
    for name, index, masked, moved in (
        ("begin", begin, begin_masked, unmasked.start != taken.start),
        ("end", end, end_masked, unmasked.stop != taken.stop),
    ):
        if moved:
            broad.append(f"{name} masked")
            exact.append(f"{name} masked over {'another' if index else '0'}")
        elif masked:
            exact.append(f"{name} masked to no effect")
        else:
            exact.append(f"{name} {_place(index, length)}")
            if index < 0 or index > length:
                broad.append(f"{name} {'wrapped' if -length <= index < 0 else 'clamped'}")
    written = max(0 if begin_masked else abs(begin), 0 if end_masked else abs(end))
    exact += [word for (word,) in _over("index", written, (7, 15))]
    distance, step = (taken.stop - taken.start) * _sign(stride), abs(stride)
    if distance <= 0:
        exact.append(f"over {max(distance, -2)} by {min(step, 2)}")
    elif step > 1:
        rest = distance % step
        exact.append("leaving none" if not rest else "leaving little" if 2 * rest < step else "leaving much")
        if step >= length:
            exact.append(f"by {_place(step, length)}")
    way = f"{'up' if stride > 0 else 'down'}{'' if taken else ' to nothing'}"
    return broad if taken else [], [f"{way}, {word}" for word in exact]


def _of_pieces(params: Split | SplitV, shape: Shape, windows: tuple[Window, ...]) -> Iterator[Trait]:
    """The axis and the sizes of SPLIT and SPLIT_V."""
    count, axis = len(windows), params.axis % len(shape)
    sizes = [len(window.axes[axis]) for window in windows]
    yield from ((f"{min(count, 5)} outputs",), *((f"over {n} outputs",) for n in (8, 16, 32, 64, 255) if count > n))
    if count > 1 and 0 not in shape:
        yield (f"split axis {_place(params.axis, len(shape))}",)
        yield f"split axis {params.axis}", f"rank {len(shape)}"
        yield f"{min(count, 5)} outputs", f"split axis {axis - len(shape)}"
        yield (f"{'equal' if len(set(sizes)) == 1 else 'unequal'} pieces, {shape[axis] % count == 0}",)
    given = params.size_splits if isinstance(params, SplitV) else ()
    for i, size in enumerate(given):
        if size <= 0:
            where = "only" if count == 1 else "first" if i == 0 else "last" if i == count - 1 else "middle"
            yield from ((f"{where} size {size}",), (f"size {size} gives {min(sizes[i], 2)}",))
            yield f"size {size}", f"split axis {axis - len(shape)}"
