"""Paths that are specialised for one length, stride, alignment or number of outputs, and are wrong only there."""

from __future__ import annotations

from collections.abc import Callable

from slicecheck.strength.fault import (
    ALL,
    BYTE_SIZED,
    SLICE,
    SLICES,
    SPLIT,
    SPLIT_V,
    SPLITS,
    STRIDED,
    Fault,
    from_rank,
)
from slicecheck.strength.faults.ranges import AxisEntry, ranges
from slicecheck.strength.kernels import Axis, Copy, Kernel, copied, only_first, per_axis, refusing, run_of, when


def _last_of_run_lost(condition: Callable[[Copy], object]) -> Kernel:
    return copied(condition, lambda c: only_first(c.runs(), c.run - 1))


def _run_of(length: int) -> Fault:
    why = f"The unrolled copy for runs of exactly {length} elements misses the last."
    return Fault(f"run-of-{length}-short", why, ALL, _last_of_run_lost(lambda c: c.run == length), by_dtype=False)


def _tail_step(size: int, step: int) -> Fault:
    why = f"After vectors of {size} elements, the tail's step of {step} does not advance the source."
    kernel = _last_of_run_lost(lambda c: c.run > size and c.run & step and c.run % step)
    return Fault(f"tail-step-of-{step}-not-advanced", why, ALL, kernel)


def _exact(size: int) -> Fault:
    why = f"The last block has length % {size} bytes, which is none where {size} divides the run."
    kernel = copied(lambda c: c.run * c.width % size == 0, lambda c: only_first(c.runs(), c.run - size // c.width))
    return Fault(f"last-block-of-{size}-bytes-lost", why, ALL, kernel, dtypes=BYTE_SIZED, by_rank=False)


def _lanes(stride: int) -> Fault:
    why = f"The vector path for stride {stride} repeats the lanes of its first 4 elements."
    kernel = copied(
        lambda c: c.axes[-1].step == stride and c.counts[-1] > 4,
        lambda c: c.sources()[..., [i % 4 for i in range(c.counts[-1])]],
    )
    return Fault(f"stride-{str(stride).replace('-', 'minus-')}-path-repeats", why, STRIDED, kernel, by_dtype=False)


def _outputs(count: int) -> Fault:
    why = f"The path for exactly {count} outputs copies the last from the start of the axis."
    kernel = when(
        lambda call: len(call.output_shapes) == count, per_axis(lambda a: a.at(0) if a.output == count - 1 else None)
    )
    return Fault(f"path-for-{count}-outputs-wrong", why, SPLITS, kernel)


def _beside(kind: str, rule: Callable[[AxisEntry], range | None]) -> Kernel:
    """The other entries go wrong in the path that handles this kind."""
    return when(lambda call: kind in call.params.kinds(), ranges(rule))


def _one_channel_each(a: Axis) -> range | None:
    return a.at(a.length - 1 - a.right.start) if a.last and len(a.right) == 1 and a.length > 1 else None


# fmt: off
FAULTS = [
    *map(_run_of, (2, 3, 4, 8, 16)),
    _tail_step(8, 4), _tail_step(16, 8),
    *map(_exact, (64, 256)),
    *map(_lanes, (2, 3, 4, -1, -2)),
    *map(_outputs, (2, 3, 4)),
    Fault("aligned-path-ignores-begin", "The path for runs and starts at multiples of 4 reads from channel 0.", ALL,
          copied(lambda c: c.axes[-1].step == 1 and c.axes[-1].start % 4 == c.counts[-1] % 4 == 0,
                 lambda c: c.sources() - c.axes[-1].start)),
    Fault("three-channels-padded", "The image path reads three channels as if there were four.", ALL,
          copied(lambda c: len(c.shape) > 1 and c.shape[-1] == 3,
                 lambda c: c.sources([*(p // 3 * 4 for p in c.pitches[:-1]), 1])), from_rank(2), by_dtype=False),
    Fault("one-channel-ignores-columns", "With one channel, the axis before it is copied from its start.", ALL,
          per_axis(lambda a: a.at(0) if a.shape[a.index + 1 :] == (1,) else None), from_rank(2), by_dtype=False),
    Fault("deinterleaved-in-reverse", "Splitting into single channels has its lanes in reverse order.", SPLIT,
          per_axis(_one_channel_each)),
    Fault("equal-sizes-not-advanced", "The shortcut for equal sizes does not advance between pieces.", SPLIT_V,
          when(lambda call: len(set(call.params.size_splits)) == 1, per_axis(lambda a: a.at(0)))),
    Fault("first-piece-empty-refused", "The first output's shape is used to divide by.", SPLIT_V,
          refusing(lambda p, _: p.size_splits[:1] == (0,)), by_dtype=False),
    Fault("last-piece-empty-refused", "Each piece must start inside the axis, even an empty last one.", SPLIT_V,
          refusing(lambda p, _: p.size_splits[-1:] == (0,)), by_dtype=False),
    Fault("rest-from-zero-is-identity", "One axis with begin 0 and size -1 makes the slice a plain copy.", SLICE,
          when(lambda call: (0, -1) in zip(call.params.begin, call.params.size, strict=False),
               per_axis(lambda a: range(a.length))), from_rank(2)),
    Fault("two-empty-axes-refused", "Two negative lengths multiply to a positive size.", STRIDED,
          when(lambda call: call.input.size and call.output_shapes[0].count(0) > 1, refusing(lambda *_: True)),
          from_rank(2), by_dtype=False),
    Fault("only-one-axis-cut", "The search for the cut axis stops at the first that it finds.", SLICES,
          copied(lambda c: True, lambda c: c.sources() - sum(
              [r.start * p for r, p in zip(c.axes, c.pitches, strict=True) if r.start and r.step > 0][1:])),
          from_rank(2)),
    Fault("reverse-from-last-never-empty", "With a negative stride, end is clamped to length - 2.", STRIDED,
          ranges(lambda e: run_of(e.length - 1, 1) if e.stride < 0 <= e.right.start == e.right.stop == e.length - 1
                 else None),
          by_dtype=False),
    Fault("unit-axis-never-empty", "An input axis of length 1 is skipped, whatever its range.", STRIDED,
          ranges(lambda e: run_of(0, 1) if e.length == 1 else None), by_dtype=False),
    Fault("shrink-path-ignores-strides", "With a shrink, the other axes step by 1.", STRIDED,
          _beside("shrink", lambda e: e.axis.stepped(1) if e.stride > 0 else None), from_rank(2)),
    Fault("shrink-path-ignores-reversal", "With a shrink, the other axes cannot run backwards.", STRIDED,
          _beside("shrink", lambda e: e.right[::-1] if e.stride < 0 else None), from_rank(2)),
    Fault("new-axis-path-ignores-strides", "With a new axis, the strides are not carried over.", STRIDED,
          _beside("new-axis", lambda e: e.but(stride=1))),
    Fault("ellipsis-path-does-not-wrap", "With an ellipsis, negative indices are clamped to 0.", STRIDED,
          _beside("ellipsis", lambda e: e.each(lambda i: max(i, 0)))),
]
# fmt: on
