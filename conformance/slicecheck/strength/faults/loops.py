"""Mistakes in the copy itself: vector loops, alignment, tiles, narrow counters, fast paths and channel groups."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from slicecheck.strength.fault import (
    ALL,
    BYTE_SIZED,
    SLICE,
    SLICES,
    SPLIT_V,
    SPLITS,
    STRIDED,
    Fault,
    from_rank,
    of_width,
)
from slicecheck.strength.kernels import Copy, Kernel, copied, only_first, wrap
from sliceoracle.dtypes import Array

Test = Callable[[Copy], object]


def _in_runs(condition: Test, place: Callable[[Copy, Array], Array]) -> Kernel:
    """Element i of each contiguous run is read from `place(i)` of that run, or is unwritten for -1."""

    def rule(c: Copy) -> Array:
        index = place(c, np.arange(c.run))
        return np.where(index < 0, -1, c.runs()[:, :1] + index)

    return copied(condition, rule)


def _run_cut(condition: Test, count: Callable[[Copy], int]) -> Kernel:
    return copied(condition, lambda c: only_first(c.runs(), count(c)))


def _rows_cut(over: int, count: Callable[[int], int]) -> Kernel:
    """With more runs than `over`, the outer loop covers only `count` of them."""
    return copied(
        lambda c: len(c.shape) > 1 and c.size > over * c.run, lambda c: only_first(r := c.runs(), count(len(r)), 0)
    )


def _stores_drift(c: Copy) -> Array:
    return np.pad(c.runs(), ((0, 0), (0, -c.run % (4 // c.width))), constant_values=-1).ravel()[: c.size]


def _tail_lost(size: int) -> Fault:
    why = f"The loop moves {size} bytes at a time, and forgets what is left over."
    kernel = _run_cut(lambda c: c.run * c.width > size, lambda c: c.run - c.run % (size // c.width))
    return Fault(f"tail-after-{size}-bytes-lost", why, ALL, kernel, dtypes=of_width(*range(1, size)))


def _chunk_repeats(size: int) -> Fault:
    why = f"A run is moved in transfers of {size} bytes, and the source is not advanced between them."
    kernel = _in_runs(lambda c: c.run * c.width > size, lambda c, i: i % (size // c.width))
    return Fault(f"transfer-of-{size}-bytes-repeats", why, ALL, kernel, dtypes=BYTE_SIZED)


def _aligned(size: int) -> Fault:
    why = f"The vector load ignores the low bits of its address, as if runs began at multiples of {size} bytes."
    kernel = copied(lambda c: c.run * c.width >= size, lambda c: (r := c.runs()) - r[:, :1] % (size // c.width))
    return Fault(f"load-aligned-to-{size}-bytes", why, ALL, kernel, dtypes=of_width(*range(1, size)))


def _block(condition: Test) -> Kernel:
    """One memcpy from the first element."""
    return copied(condition, lambda c: c.first + np.arange(c.size))


def _fused(condition: Callable[[Copy], object], axes: int = 2) -> Kernel:
    """The last axes are copied as one run."""

    def rule(c: Copy) -> Array:
        blocks = c.sources().reshape(-1, math.prod(c.counts[-axes:]))
        return np.asarray(blocks[:, :1] + np.arange(blocks.shape[1]))

    return copied(lambda c: len(c.shape) >= axes and condition(c), rule)


def _outer_fused(c: Copy) -> Array:
    rows = c.sources().reshape(-1, c.counts[-1])
    return np.asarray(rows[:1] + np.arange(len(rows))[:, None] * c.shape[-1])


def _pitched(shape: Callable[[Copy], list[int]]) -> Kernel:
    """The input is addressed as if it had another shape."""
    return copied(lambda c: True, lambda c: c.sources(Copy(c.axes, tuple(shape(c)), c.width).pitches))


def _channels(condition: Test, place: Callable[[Array, Array], Array]) -> Kernel:
    """`place` maps the right channels, and their positions in the output, to those that are read."""

    def rule(c: Copy) -> Array:
        channels = np.arange(c.axes[-1].start, c.axes[-1].stop, c.axes[-1].step)
        return np.asarray(c.sources() - channels + place(channels, np.arange(len(channels))))

    return copied(condition, rule)


def _stripes(axis: int) -> Iterator[Fault]:
    """An outer axis is worked through in stripes of 64 rows, and those after the first begin at the wrong row."""

    def fault(name: str, why: str, ops: tuple[str, ...], error: Callable[[range, Array], Array]) -> Fault:
        def rule(c: Copy) -> Array:
            rows = error(c.axes[axis], np.arange(c.counts[axis]) // 64 * 64)
            return np.asarray(c.sources() - rows.reshape(-1, *[1] * (len(c.shape) - axis - 1)) * c.pitches[axis])

        kernel = copied(lambda c: len(c.shape) > axis + 1 and c.counts[axis] > 64, rule)
        why = f"Axis {axis} is cut into stripes of 64, and {why}."
        return Fault(f"axis-{axis}-stripe-{name}", why, ops, kernel, from_rank(axis + 2), by_dtype=False, edition=3)

    yield fault("unstrided", "a stripe's start is not scaled by the stride", STRIDED, lambda r, at: at * (r.step - 1))
    yield fault("from-origin", "only the first adds the piece's start", SPLITS, lambda r, at: (at > 0) * r.start)


def _unit_step(c: Copy) -> bool:
    return all(r.step == 1 for r in c.axes)


def _whole(c: Copy, axis: int) -> bool:
    return c.axes[axis] == range(c.shape[axis])


def _stepping(step: int, least: int) -> Test:
    return lambda c: c.axes[-1].step == step and c.counts[-1] > least


# fmt: off
FAULTS = [
    *map(_tail_lost, (4, 16, 32, 64, 128)),
    Fault("tail-after-4-elements-lost", "The loop is unrolled four times, and forgets what is left over.", ALL,
          _run_cut(lambda c: c.run > 4, lambda c: c.run // 4 * 4)),
    Fault("tail-of-1-lost", "Of the remainders of a loop unrolled four times, 1 is not handled.", ALL,
          _run_cut(lambda c: c.run > 4 and c.run % 4 == 1, lambda c: c.run - 1)),
    Fault("tail-of-2-lost", "Of the remainders of a loop unrolled four times, 2 is not handled.", ALL,
          _run_cut(lambda c: c.run > 4 and c.run % 4 == 2, lambda c: c.run - 2)),
    Fault("tail-of-3-short", "The tail handles a pair or a single element, but not both.", ALL,
          _run_cut(lambda c: c.run > 4 and c.run % 4 == 3, lambda c: c.run - 1)),
    Fault("tail-reads-run-start", "The scalar tail after 16-element vectors reads from the start of the run.", ALL,
          _in_runs(lambda c: c.run > 16, lambda c, i: np.where(i < c.run // 16 * 16, i, i % 16))),
    Fault("last-full-vector-lost", "The vector loop tests with <, and the tail is length % 16.", ALL,
          _run_cut(lambda c: c.run % 16 == 0, lambda c: c.run - 16)),
    Fault("short-run-lost", "The tail backs up to overlap the last vector, so a run under one is skipped.", ALL,
          _run_cut(lambda c: 1 < c.run * c.width < 16, lambda c: 0), dtypes=of_width(1, 2, 4, 8)),
    Fault("second-vector-repeats-first", "In a loop over two 16-byte vectors, both loads use one address.", ALL,
          _in_runs(lambda c: c.run * c.width >= 32, lambda c, i: i - (i * c.width & 16) // c.width), dtypes=BYTE_SIZED),
    Fault("length-not-in-bytes", "memcpy is given the number of elements.", ALL,
          _run_cut(lambda c: c.run > 1, lambda c: c.run // c.width), dtypes=of_width(2, 4, 8, 16)),
    Fault("reversed-vector-keeps-lanes", "A reversed row swaps its vectors of 8, but not their lanes.", STRIDED,
          _channels(_stepping(-1, 7), lambda ch, i: ch[np.where(i < len(i) // 8 * 8, i ^ 7, i)])),
    Fault("stride-2-tail-lost", "The loop for stride 2 forgets what is left after vectors of 8.", STRIDED,
          copied(_stepping(2, 8), lambda c: only_first(c.sources(), c.counts[-1] // 8 * 8))),
    Fault("gather-restarts-unstrided", "After each gather of 8, the base advances by 8, not by 8 strides.", STRIDED,
          _channels(lambda c: c.axes[-1].step > 1 and c.counts[-1] > 8, lambda ch, i: ch[i % 8] + i // 8 * 8)),

    *map(_aligned, (4, 16)),
    Fault("store-aligned-to-4-bytes", "Each run is stored at a word boundary, so runs of other lengths drift.", ALL,
          copied(lambda c: c.run * c.width > 4 and c.run * c.width % 4 and c.size > c.run, _stores_drift),
          from_rank(2), of_width(1, 2)),
    Fault("only-first-run-checked", "Alignment to 4 elements is tested for the first run only.", ALL,
          copied(lambda c: c.run >= 4 and c.first % 4 == 0, lambda c: (r := c.runs()) - r[:, :1] % 4), from_rank(2)),
    Fault("rows-assumed-padded", "The input's rows are taken to be padded to a multiple of 4.", ALL,
          _pitched(lambda c: [*c.shape[:-1], -(-c.shape[-1] // 4) * 4]), from_rank(2)),
    Fault("odd-nibble-start", "A run of int4 is copied from the byte that holds its first element.", SLICE,
          copied(lambda c: True, lambda c: (r := c.runs()) - r[:, :1] % 2), dtypes=["int4"]),
    Fault("odd-nibble-lost", "A run of int4 is copied in whole bytes, rounded down.", SLICE,
          _run_cut(lambda c: True, lambda c: c.run // 2 * 2), dtypes=["int4"]),

    *map(_chunk_repeats, (256, 4096)),
    Fault("last-row-tile-lost", "Runs are moved in tiles of 8, and a last, partial tile is forgotten.", ALL,
          _rows_cut(8, lambda n: n // 8 * 8), from_rank(2)),
    *(fault for axis in range(4) for fault in _stripes(axis)),
    Fault("odd-row-lost", "Runs are moved in pairs, and an odd one is left.", ALL,
          _rows_cut(2, lambda n: n // 2 * 2), from_rank(2)),
    Fault("workgroups-rounded-down", "The number of workgroups of 64 is rounded down.", ALL,
          copied(lambda c: c.size > 64, lambda c: only_first(c.sources().ravel(), c.size // 64 * 64))),
    Fault("one-workgroup-only", "One workgroup of 1024 is launched, without a loop.", ALL,
          copied(lambda c: c.size > 1024, lambda c: only_first(c.sources().ravel(), 1024))),
    Fault("threads-lose-remainder", "A large output is divided among four threads, and the remainder is lost.", ALL,
          copied(lambda c: c.size > 4096, lambda c: only_first(c.sources().ravel(), c.size // 4 * 4))),

    Fault("run-length-in-uint8", "The length of a run is counted in 8 bits.", ALL,
          _run_cut(lambda c: c.run > 255, lambda c: c.run % 256)),
    Fault("run-bytes-in-uint16", "The byte count of a transfer is 16 bits wide.", ALL,
          _run_cut(lambda c: c.run * c.width > 65535, lambda c: c.run % (65536 // c.width)), dtypes=BYTE_SIZED),
    Fault("run-count-in-uint8", "The number of runs is counted in 8 bits.", ALL,
          _rows_cut(255, lambda n: n % 256), from_rank(2)),
    # The outer loop's counter does not depend on the element type, and each case for these two is large.
    Fault("run-count-in-uint16", "The number of runs is counted in 16 bits.", ALL,
          _rows_cut(65535, lambda n: n % 65536), from_rank(2), by_dtype=False, by_rank=False),
    Fault("wide-run-count-in-12-bits", "A loop around runs of several elements has a counter of 12 bits.", ALL,
          copied(lambda c: c.run > 1 and c.size > 4095 * c.run and max(c.counts) > 4095,
                 lambda c: only_first(r := c.runs(), len(r) % 4096, 0)),
          from_rank(2), by_dtype=False, by_rank=False, edition=7),
    Fault("source-in-uint8", "The source offset is kept in 8 bits.", ALL,
          copied(lambda c: c.reach > 255, lambda c: c.sources() % 256)),
    Fault("source-in-int16", "The source offset is kept in 16 signed bits.", ALL,
          copied(lambda c: c.reach > 32767, lambda c: wrap(c.sources(), 16))),
    Fault("source-in-uint16", "The source offset is kept in 16 bits.", ALL,
          copied(lambda c: c.reach > 65535, lambda c: c.sources() % 65536)),
    Fault("source-in-float16", "The source offset passes through a half float, exact only up to 2048.", ALL,
          copied(lambda c: c.reach > 2048, lambda c: c.sources().clip(0, 65504).astype(np.float16).astype(np.int64))),
    # This needs a tensor of over 2^24 elements, too large to repeat for each dtype and rank.
    Fault("source-in-float32", "The source offset passes through a float, exact only up to 2^24.", SLICES,
          copied(lambda c: c.reach > 1 << 24, lambda c: c.sources().astype(np.float32).astype(np.int64)),
          by_dtype=False, by_rank=False),
    Fault("output-count-in-uint16", "The number of output elements is kept in 16 bits.", ALL,
          copied(lambda c: c.size > 65535, lambda c: only_first(c.sources().ravel(), c.size % 65536))),
    Fault("pitch-in-uint8", "The distance between rows is kept in 8 bits.", ALL,
          copied(lambda c: c.pitches[0] > 255, lambda c: c.sources([p % 256 for p in c.pitches])), from_rank(2)),
    Fault("pitch-bytes-in-int16", "The distance between rows is kept in 16 signed bits, in bytes.", ALL,
          copied(lambda c: c.pitches[0] * c.width > 32767,
                 lambda c: c.sources([wrap(p * c.width, 16) // c.width for p in c.pitches])), from_rank(2), BYTE_SIZED),

    Fault("window-copied-as-block", "Any window without strides is copied with one memcpy.", ALL,
          _block(_unit_step), from_rank(2)),
    Fault("block-if-begin-is-zero", "A window that starts at the origin is copied with one memcpy.", ALL,
          _block(lambda c: c.first == 0 and _unit_step(c)), from_rank(2)),
    Fault("block-if-last-axis-whole", "Only the last axis is checked before copying with one memcpy.", ALL,
          _block(lambda c: _whole(c, -1) and _unit_step(c)), from_rank(3)),
    Fault("block-if-batch-is-one", "With one index on the first axis, the rest is taken to be contiguous.", ALL,
          _block(lambda c: c.counts[0] == 1 and _unit_step(c)), from_rank(3)),
    Fault("block-ignores-outer-stride", "Whole inner axes allow one memcpy, whatever the first stride.", STRIDED,
          _block(lambda c: len(c.shape) > 1 and c.run == c.pitches[0]), from_rank(2)),
    Fault("identity-if-same-size", "An output as large as the input is a plain copy, even if reversed.", STRIDED,
          copied(lambda c: c.counts == c.shape, lambda c: np.arange(c.size))),
    Fault("identity-unwritten", "A slice of everything is taken for a no-op, and nothing is copied.", SLICES,
          copied(lambda c: c.run == math.prod(c.shape), lambda c: np.full(c.size, -1))),
    Fault("single-element-from-origin", "The shortcut for one element reads the input's first.", ALL,
          copied(lambda c: c.size == 1, lambda c: np.zeros(1, np.int64))),
    Fault("fused-if-begin-is-zero", "The last axis is fused with the one before if it starts at 0.", ALL,
          _fused(lambda c: c.axes[-1].start == 0 and _unit_step(c)), from_rank(2)),
    Fault("fused-if-end-is-length", "The last axis is fused with the one before if it runs to its end.", ALL,
          _fused(lambda c: c.axes[-1].stop == c.shape[-1] and _unit_step(c)), from_rank(2)),
    Fault("fused-despite-stride", "A last axis from 0 to its end is fused, whatever its stride.", STRIDED,
          _fused(lambda c: (c.axes[-1].start, c.axes[-1].stop) == (0, c.shape[-1]) and c.axes[-2].step == 1),
          from_rank(2)),
    Fault("fused-despite-outer-stride", "A whole last axis is fused with one that has a stride.", STRIDED,
          _fused(lambda c: _whole(c, -1)), from_rank(2)),
    Fault("fused-across-cut-axis", "A whole axis is fused outwards, although a later one is cut.", ALL,
          _fused(lambda c: _whole(c, -2) and _unit_step(c), 3), from_rank(3)),
    Fault("outer-axes-fused", "All axes but the last are walked as one.", ALL,
          copied(_unit_step, _outer_fused), from_rank(3)),
    Fault("column-copied-as-run", "An output axis of length 1 is dropped, so a column is read as a row.", ALL,
          _fused(lambda c: c.counts[-1] == 1 and _unit_step(c)), from_rank(2)),
    Fault("unit-input-axis-ends-fusing", "An input axis of length 1 makes all before it look contiguous.", ALL,
          _block(lambda c: 1 in c.shape[1:] and _unit_step(c)), from_rank(3)),

    Fault("pitches-from-output", "The input is addressed with the output's shape.", ALL,
          _pitched(lambda c: list(c.counts)), from_rank(2)),
    Fault("height-and-width-swapped", "The pitches have two neighbouring axes exchanged.", ALL,
          _pitched(lambda c: [*c.shape[:-3], *c.shape[-3:-1][::-1], c.shape[-1]]), from_rank(3)),
    Fault("output-channels-first", "The output is left with its last axis outermost.", ALL,
          copied(lambda c: True, lambda c: np.moveaxis(c.sources(), -1, 0)), from_rank(2)),
    Fault("first-batch-only", "There is no loop over the first axis.", ALL,
          copied(lambda c: len(c.shape) > 1, lambda c: only_first(c.sources(), 1, 0)), from_rank(2)),
    *(Fault(f"axis-{k}-repeats", f"The source pointer is not advanced along axis {k}.", ALL,
            copied(lambda c, k=k: len(c.shape) > k,  # type: ignore[misc]
                   lambda c, k=k: c.sources().take([0] * c.counts[k], k)),  # type: ignore[misc]
            from_rank(k + 1), by_dtype=False) for k in range(1, 5)),

    Fault("channel-begin-rounded-to-4", "The first channel is rounded down to its group of 4.", ALL,
          _channels(lambda c: c.axes[-1].step == 1, lambda ch, _: ch - ch[0] % 4)),
    Fault("channel-begin-rounded-to-16", "A start at a multiple of 4 is taken to be at a brick of 16.", ALL,
          _channels(lambda c: c.axes[-1].step == 1 and c.axes[-1].start % 4 == 0, lambda ch, _: ch - ch[0] % 16)),
    Fault("channel-group-not-crossed", "All four lanes of an output group are read from one input group.", ALL,
          _channels(lambda c: c.axes[-1].step == 1, lambda ch, i: ch[i // 4 * 4] // 4 * 4 + ch % 4)),
    Fault("channel-stride-within-group", "The stride applies between groups of 4 channels, not within them.", STRIDED,
          _channels(lambda c: c.axes[-1].step > 1, lambda ch, i: ch[i // 4 * 4] + i % 4)),
    Fault("partial-channel-group-lost", "The number of groups of 4 channels is rounded down.", ALL,
          copied(lambda c: c.counts[-1] > 4, lambda c: only_first(c.sources(), c.counts[-1] // 4 * 4))),
    Fault("whole-groups-assumed-aligned", "4n channels are copied by groups, wherever they start.", SLICES + SPLIT_V,
          _channels(lambda c: c.axes[-1].step == 1 and c.counts[-1] % 4 == 0, lambda ch, _: ch - ch[0] % 4)),
]
# fmt: on
