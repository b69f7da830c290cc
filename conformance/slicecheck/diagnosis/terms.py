"""Terms for what a bug may need, besides a call's features and sizes. Each is a count, or else 1 or 0.

Most calls have many of them by chance, so they describe the failures of a whole run, and never one minimal call.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.loops import Loop, first_read, nest
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.ops.base import Window
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice.params import StridedSlice

_WIDTHS, _UNROLLED = (4, 8, 16), (2, 4, 8)  # in bytes, and in turns
_LEAST_LENGTH = 9  # one element may be a run of 8 bytes

# Each has the least value that is worth naming. Of terms that explain a failure equally well, the first is named.
_OF_PARAMETERS = {
    "an axis added or dropped": 1,
    "a new axis or an ellipsis among other entries": 1,
    "a bit in `begin_mask`": 1,
    "a bit in `end_mask`": 1,
    "{:,} shrunk axes or more": 2,
    "{:,} new axes or more": 2,
    "a shrink at -1": 1,
    "a size of 0": 1,
    "-1 as the first size": 1,
    "an `axis` of minus the rank": 1,
    "an output axis of length 1": 1,
}
_OF_A_COPY = {
    "gaps between the elements read": 1,
    "an innermost step other than 1": 1,
    "a stride on an outer axis": 1,
    "a start on an outer axis": 1,
    "an inner axis taken whole": 1,
    "axes that merge into one loop": 1,
    "an innermost loop of {:,} or more": _LEAST_LENGTH,
    "a run of {:,} bytes or more": _LEAST_LENGTH,
    "a step of {:,} elements or more": _LEAST_LENGTH,
    "{:,} nested loops or more": 2,
    "a start past the input's first element": 1,
    "one contiguous run": 1,
    "runs of several elements": 1,
    "a whole axis reversed": 1,
    "an output as large as the input": 1,
    **{f"a run that is no multiple of {width} bytes": 1 for width in _WIDTHS},
    **{f"a run that starts off a {width}-byte boundary": 1 for width in _WIDTHS},
    **{f"an innermost loop that is no multiple of {turns}": 1 for turns in _UNROLLED},
}
TERMS = _OF_PARAMETERS | _OF_A_COPY
NO_TERMS = (0,) * len(TERMS)
# How a term ends, and a feature that every call with it has.
_IMPLIED = {
    "shrunk axes or more": "shrink",
    "new axes or more": "new-axis",
    "a shrink at -1": "shrink",
    "a size of 0": "empty-output",
    "-1 as the first size": "size-minus-one",
    "of minus the rank": "negative-axis",
}


def implied_by(named: Sequence[str]) -> set[str]:
    """The features that go without saying beside these terms."""
    return {feature for end, feature in _IMPLIED.items() if any(words.endswith(end) for words in named)}


def terms_of(case: Case, windows: Sequence[Window]) -> tuple[int, ...]:
    """As in TERMS. Those of a copy are the greatest over the outputs that have elements."""
    copies = [_of_a_copy(window, case.shape, DTYPES[case.dtype].bits) for window in windows if all(window.axes)]
    greatest = map(max, zip(*copies, strict=True)) if copies else (0,) * len(_OF_A_COPY)
    return *_of_parameters(case, windows), *greatest


def _of_parameters(case: Case, windows: Sequence[Window]) -> tuple[int, ...]:
    params = case.params
    strided = params if isinstance(params, StridedSlice) else StridedSlice((), (), ())
    sizes = params.size if isinstance(params, Slice) else params.size_splits if isinstance(params, SplitV) else ()
    kinds = strided.kinds()
    return (
        "shrink" in kinds or "new-axis" in kinds,
        len(kinds) > 1 and ("ellipsis" in kinds or "new-axis" in kinds),
        bool(strided.begin_mask),
        bool(strided.end_mask),
        kinds.count("shrink"),
        kinds.count("new-axis"),
        ("shrink", -1) in zip(kinds, strided.begin, strict=False),
        0 in sizes,
        sizes[:1] == (-1,),
        isinstance(params, Split | SplitV) and params.axis == -len(case.shape) < 0,
        any(1 in window.shape for window in windows),
    )


def _of_a_copy(window: Window, shape: Shape, bits: int) -> tuple[int, ...]:
    loops, outer, start = nest(window, shape), window.axes[:-1], first_read(window, shape)
    inner = loops[0] if loops else Loop(1, 1)
    run, jumps = (inner.length, loops[1:]) if inner.step == 1 else (1, loops)
    grain = math.gcd(start, *(loop.step for loop in jumps))  # every run starts at a multiple of it
    return (
        bool(jumps),
        inner.step != 1,
        any(len(kept) > 1 and kept.step != 1 for kept in outer),
        any(kept.start for kept in outer),
        any(len(kept) == length for kept, length in zip(window.axes[1:], shape[1:], strict=True)),
        len(loops) < sum(len(kept) > 1 for kept in window.axes),
        inner.length,
        run * bits // 8,
        max((abs(loop.step) for loop in loops), default=0),
        len(loops),
        start > 0,
        not jumps,
        run > 1,
        any(kept.step < 0 and len(kept) == length > 1 for kept, length in zip(window.axes, shape, strict=True)),
        math.prod(window.shape) == math.prod(shape),
        *(run * bits % (8 * width) > 0 for width in _WIDTHS),
        *(grain * bits % (8 * width) > 0 for width in _WIDTHS),
        *(inner.length % turns > 0 for turns in _UNROLLED),
    )
