"""Checks that are missing or too lax, for the rules that TensorFlow and the interpreter both enforce."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

from slicecheck.strength.fault import RANKS, SLICE, SPLIT, SPLIT_V, SPLITS, STRIDED, Fault, from_rank
from slicecheck.strength.kernels import unchecked, when, wrap
from sliceoracle.call import Call
from sliceoracle.dtypes import Shape


def _check(
    name: str,
    why: str,
    ops: tuple[str, ...],
    rule: str,
    condition: Callable[[Any, Shape], object] = lambda *_: True,
    ranks: tuple[int, ...] = RANKS,
) -> Fault:
    # Checks come before the switch on the dtype, and an invalid case uses one that no kernel would refuse.
    return Fault(name, why, ops, unchecked(rule, condition), ranks, by_dtype=False)


def _skipped(
    path: str, why: str, taken: Callable[[Call], object], ranks: tuple[int, ...], rules: dict[str, tuple[str, ...]]
) -> Iterator[Fault]:
    """For each rule, a kernel that checks it everywhere but on one path."""
    for rule, ops in rules.items():
        kernel = when(taken, unchecked(rule, lambda *_: True))
        yield Fault(f"{path}-{rule}-accepted", why.format(rule), ops, kernel, ranks, by_dtype=False, edition=3)


def _padding_taken(side: str, axis: Callable[[int], int]) -> Fault:
    """`axis` gives the place of the padding from the rank."""

    def fits(p: Any, shape: Shape) -> bool:
        one_piece = p.num_splits == 1 if p.OP == "split" else p.size_splits in ((1,), (-1,))
        return bool(one_piece and p.axis == axis(len(shape)))

    why = f"The shape is padded with a 1 {side} its axes, and the axis may name that."
    return Fault(f"padding-{side}-axes-split", why, SPLITS, unchecked("axis-range", fits), by_dtype=False, edition=7)


def _excess(p: Any, shape: Shape) -> list[int]:
    return [begin + size - length for begin, size, length in zip(p.begin, p.size, shape, strict=True)]


def _surplus(p: Any, shape: Shape) -> int:
    return int(sum(size for size in p.size_splits if size != -1) - shape[p.axis])


# fmt: off
FAULTS = [
    _check("few-indices-accepted", "Begin and size may have fewer entries than there are axes.", SLICE, "index-count",
           lambda p, shape: len(p.begin) == len(p.size) < len(shape)),
    _check("many-indices-accepted", "Begin and size may have more entries than there are axes.", SLICE, "index-count",
           lambda p, shape: len(p.begin) == len(p.size) > len(shape)),
    _check("unequal-indices-accepted", "Begin and size may differ in length.", SLICE, "index-count",
           lambda p, _: len(p.begin) != len(p.size)),
    _check("negative-begin-accepted", "Begin is not checked against 0.", SLICE, "begin-range",
           lambda p, _: min(p.begin) < 0),
    _check("begin-past-axis-accepted", "With a size of -1 or 0, begin is not checked against the axis.", SLICE,
           "begin-range", lambda p, _: min(p.begin) >= 0 and min(p.size) <= 0),
    _check("negative-size-accepted", "Any negative size is taken for -1.", SLICE, "negative-size"),
    _check("one-past-end-accepted", "The check of begin + size is off by one.", SLICE, "past-end",
           lambda p, shape: max(_excess(p, shape)) == 1),
    _check("size-checked-alone", "Size is checked against the axis without begin.", SLICE, "past-end",
           lambda p, shape: all(size <= length for size, length in zip(p.size, shape, strict=True))),
    _check("first-axis-checked-only", "Only the first axis's window is checked.", SLICE, "past-end",
           lambda p, shape: _excess(p, shape)[0] <= 0, from_rank(2)),
    _check("last-axis-checked-only", "Only the last axis's window is checked.", SLICE, "past-end",
           lambda p, shape: _excess(p, shape)[-1] <= 0, from_rank(2)),
    _check("end-check-overflows", "begin + size overflows int32, and passes the check.", SLICE, "past-end",
           lambda p, _: any(wrap(b + s, 32) < 0 < s for b, s in zip(p.begin, p.size, strict=True))),
    _check("zero-stride-accepted", "A stride of 0 is taken for 1.", STRIDED, "zero-stride"),
    _check("zero-stride-checked-first-only", "Only the first axis's stride is checked.", STRIDED, "zero-stride",
           lambda p, _: next(s for s, kind in zip(p.strides, p.kinds(), strict=True) if kind in ("range", "shrink")),
           from_rank(2)),
    _check("unequal-vectors-accepted", "Begin, end and strides may differ in length.", STRIDED, "index-count"),
    _check("axis-at-rank-accepted", "The axis may equal the rank.", SPLITS, "axis-range",
           lambda p, shape: p.axis == len(shape)),
    _check("axis-below-range-accepted", "An axis that is still negative after wrapping is not checked.", SPLITS,
           "axis-range", lambda p, _: p.axis < 0),
    _padding_taken("after", lambda rank: rank),
    _padding_taken("before", lambda rank: -rank - 1),
    _check("uneven-split-accepted", "The axis need not divide evenly: the remainder is dropped.", SPLIT, "uneven"),
    _check("total-divisibility-checked", "The number of elements is checked for divisibility, not the axis.", SPLIT,
           "uneven", lambda p, shape: math.prod(shape) % p.num_splits == 0, from_rank(2)),
    _check("short-sizes-accepted", "The sizes may add up to less than the axis.", SPLIT_V, "size-sum",
           lambda p, shape: _surplus(p, shape) < 0),
    _check("long-sizes-accepted", "The sizes may add up to more than the axis.", SPLIT_V, "size-sum",
           lambda p, shape: -1 not in p.size_splits and _surplus(p, shape) > 0),
    _check("negative-remainder-accepted", "With a -1, the other sizes may pass the axis.", SPLIT_V, "size-sum",
           lambda p, _: -1 in p.size_splits),
    _check("two-inferred-accepted", "A second -1 is not noticed.", SPLIT_V, "two-inferred"),
    _check("negative-piece-accepted", "A size below -1 passes if the sum is right.", SPLIT_V, "negative-size",
           lambda p, shape: -1 in p.size_splits or _surplus(p, shape) == 0),
    *_skipped("runtime", "The rule `{}` is checked while preparing, and so only on constant indices.",
              lambda call: call.index_mode == "runtime", RANKS,
              {"past-end": SLICE, "zero-stride": STRIDED, "axis-range": SPLITS, "uneven": SPLIT, "size-sum": SPLIT_V}),
    *_skipped("empty", "With an empty input, the kernel returns before it checks the rule `{}`.",
              lambda call: not call.input.size, from_rank(2),
              {"past-end": SLICE, "zero-stride": STRIDED, "uneven": SPLIT, "size-sum": SPLIT_V}),
]
# fmt: on
