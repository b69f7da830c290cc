"""What a call does on each of its axes, and in each run that it copies.

Features are of a whole call. A bug mostly needs them on one axis, as in "a nonzero start on axis 1".
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.loops import nest
from slicecheck.support.text import counted, listed
from sliceoracle.call import legal_windows
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops.base import Window
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice.params import StridedSlice

Details = frozenset[str]  # of one axis or run; or those that a bug needs one of them to have

_PIECES = 8  # of a split, from each end
_VECTORS, _BLOCKS = (2, 4, 8, 16), (4, 8, 16, 32, 64, 128, 256)  # in elements, and in bytes
_LONG_STRIDES = (3, 5, 9, 1 << 7, 1 << 8, 1 << 15, 1 << 16)
_ON, _IN = "on ", "in "  # how places begin
_OF_RUNS, _OF_CALLS = "a run ", "exactly "  # how the details begin that are of no axis
_CLAUSES = ("of ", "that is ")  # how those of a run go on
_MATTERS = " that changes the range"
_SIZED = re.compile(r"multiple|elements?$|bytes$|(length|stride) of -?([\d,]{2,}|[2-9])$")
_OF_FEATURES = {
    "ellipsis": "an ellipsis",
    "shrink": "a shrink",
    "begin-mask": "a begin mask",
    "end-mask": "an end mask",
    "negative-stride": "a negative stride",
    "wide-stride": "a wide stride",
    "negative-begin": "a negative begin",
    "negative-end": "a negative end",
    "a negative index": "a negative index",
    "clamped-begin": "a clamped begin",
    "clamped-end": "a clamped end",
    "size-minus-one": "a size of -1",
    "nonzero-begin": "a nonzero start",
    "empty-output": "an output length of 0",
}


@functools.lru_cache(maxsize=1 << 15)
def details_of(case: Case) -> frozenset[Details]:
    """Those of each axis and run of each output, and of the call as a whole. An illegal call has none."""
    windows = legal_windows(case.params, case.shape, case.index_dtype) or ()
    found = {frozenset({_OF_CALLS + counted(len(windows), "output")})} if windows else set()
    if windows and getattr(case.params, "begin", None) == ():
        found.add(frozenset({_OF_CALLS + "0 entries in `begin`"}))
    for number in {*range(len(windows))[:_PIECES], *range(len(windows))[-_PIECES:]}:
        window = windows[number]
        for axis, (kept, length) in enumerate(zip(window.axes, case.shape, strict=True)):
            words = (
                *_places(axis, len(case.shape)),
                *_taken(kept, length),
                *_spelt(case, window, number, len(windows), axis),
            )
            found.add(frozenset(words))
        if all(window.axes):
            found.add(frozenset(_run(case, window)))
    return frozenset(found)


def has(call: Iterable[Details], wanted: Details) -> bool:
    return any(wanted <= details for details in call)


def is_place(words: str) -> bool:
    return words.startswith((_ON, _IN))


def is_sized(words: str) -> bool:
    """Such as "a stride of 2". There are many of these, so some fit a few failures by chance."""
    return bool(_SIZED.search(words))


def features_in(details: Iterable[Details]) -> set[str]:
    """Those that go without saying beside these."""
    named = {words.removesuffix(_MATTERS) for wanted in details for words in wanted}
    return {feature for feature, words in _OF_FEATURES.items() if words in named}


def price_of(details: Details, features: Iterable[str]) -> float:
    """About 1 each. To say where a known feature is costs less. One with a size costs more."""
    known = set(map(_OF_FEATURES.get, features))
    return max(1, sum(0.2 if words in known else 1.4 if is_sized(words) else 1 for words in details))


def in_words(details: Details) -> str:
    """Such as "both a negative stride and a nonzero start on the last axis"."""
    places, rest = sorted(filter(is_place, details)), sorted(words for words in details if not is_place(words))
    if rest[0].startswith(_OF_CALLS):
        return rest[0]
    if rest[0].startswith(_OF_RUNS):
        kinds = ([w.removeprefix(_OF_RUNS + how) for w in rest if w.startswith(_OF_RUNS + how)] for how in _CLAUSES)
        return _OF_RUNS + " ".join(how + listed(own) for how, own in zip(_CLAUSES, kinds, strict=True) if own)
    group, anywhere = (("", "on some axis"), ("both ", "on one axis"), ("all of ", "on one axis"))[len(rest) - 1]
    return f"{group}{listed(rest)} {places[0] if places else anywhere}"


def _places(axis: int, rank: int) -> Iterator[str]:
    places = {
        f"axis {axis}": True,
        "the last axis": axis == rank - 1,
        f"axis {axis - rank}": axis < rank - 1,
        "an outer axis": axis < rank - 1,
        "an inner axis": axis > 0,
        "a middle axis": 0 < axis < rank - 1,
    }
    return (_ON + words for words, holds in places.items() if holds)


def _taken(kept: range, length: int) -> Iterator[str]:
    count, stride = len(kept), kept.step
    details = {
        "a cut": kept != range(length),
        "no cut": kept == range(length),
        "a nonzero start": kept.start > 0,
        "a start at 0": kept.start == 0,
        "the last index taken": length - 1 in kept,
        "the last index left out": length - 1 not in kept,
        f"an output length of {count:,}": True,
        "an output length of 2 or more": count > 1,
        f"an input length of {length:,}": True,
        "an input length of 2 or more": length > 1,
        f"a stride of {stride:,}": True,
        "a stride other than 1": stride != 1,
        "a positive stride": stride > 0,
        "a stride that is no power of two": abs(stride).bit_count() > 1,
        "a span that is no multiple of the stride": count and (kept.stop - kept.start) % stride,
        "a span that is a multiple of the stride": count and abs(stride) > 1 and not (kept.stop - kept.start) % stride,
        "a stride longer than the axis": abs(stride) > length,
    }
    for least in _LONG_STRIDES:
        details[f"a stride of magnitude {least:,} or more"] = abs(stride) >= least
    for width in _VECTORS:
        details[f"a start that is no multiple of {width}"] = count and kept.start % width
        for noun, number in (("output", count), ("input", length)):
            details[f"an {noun} length that is {'no' if number % width else 'a'} multiple of {width}"] = number
    return (words for words, holds in details.items() if holds)


def _spelt(case: Case, window: Window, number: int, outputs: int, axis: int) -> Iterator[str]:
    """How the parameters ask for it."""
    params, length = case.params, case.shape[axis]
    if isinstance(params, StridedSlice):
        yield from _of_an_entry(params, case, window.axes[axis], axis)
    elif isinstance(params, Slice):
        if params.size[axis] == -1:
            yield "a size of -1"
        if params.begin[axis] == length:
            yield "a begin at the length"
    elif isinstance(params, Split | SplitV) and axis == params.axis % len(case.shape):
        yield "the split"
        yield f"{_IN}a later output" if number else f"{_IN}the first output"
        yield f"{_IN}the last output" if number == outputs - 1 else f"{_IN}an output before the last"
        if isinstance(params, SplitV) and params.size_splits[number] == -1:
            yield "a size of -1"


def _of_an_entry(params: StridedSlice, case: Case, kept: range, axis: int) -> Iterator[str]:
    (kind, entry), length = params.by_axis(case.shape)[axis], case.shape[axis]
    if kind != "range" and entry < len(params.begin):
        yield _OF_FEATURES[kind]
    if kind == "ellipsis":
        return
    if entry != axis:
        yield "an entry that a new axis or an ellipsis has moved"
    features = set(params.entry_features(kind, entry, length))
    yield from filter(None, map(_OF_FEATURES.get, features))
    if features & {"negative-begin", "negative-end"}:
        yield "a negative index"
    begin, end = params.begin[entry], params.end[entry]
    if kind == "shrink" and end != begin + 1:
        yield "an `end` other than `begin` + 1"
    if not features & {"begin-mask", "end-mask"} and begin == end:
        yield "a begin equal to the end"
    special = {-1: "of -1", 0: "of 0", length: "at the length", -length: "of minus the length"}
    if "begin-mask" not in features and begin in special:
        yield f"a begin {special[begin]}"
    if "end-mask" not in features and end in special:
        yield f"an end {special[end]}"
    if "begin-mask" in features and replace(params, begin_mask=0).resolve(case.shape)[0].axes[axis] != kept:
        yield "a begin mask" + _MATTERS
    if "end-mask" in features and replace(params, end_mask=0).resolve(case.shape)[0].axes[axis] != kept:
        yield "an end mask" + _MATTERS


def _run(case: Case, window: Window) -> Iterator[str]:
    inner = next(iter(nest(window, case.shape)), None)
    count = inner.length if inner and inner.step == 1 else 1
    bits = count * DTYPES[case.dtype].bits
    yield f"{_OF_RUNS}of exactly {counted(count, 'element')}"
    for width in _VECTORS:
        yield f"{_OF_RUNS}that is {'no' if count % width else 'a'} multiple of {width} elements"
        yield f"{_OF_RUNS}of {'fewer than' if count < width else 'at least'} {width} elements"
    for width in _BLOCKS if case.dtype != "string" else ():
        yield f"{_OF_RUNS}that is {'no' if bits % (8 * width) else 'a'} multiple of {width} bytes"
        yield f"{_OF_RUNS}of {'fewer than' if bits < 8 * width else 'at least'} {width} bytes"
