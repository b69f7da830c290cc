"""Imitates an FPGA data mover: a host driver lowers each operator to descriptors and posts them on a ring,
and the card walks each with four nested address counters, streaming the rows over a 512-bit bus."""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-read-as-words": "The operand reader walks an int64 index tensor through an int32 pointer.",
    "complex-component-width": "The width table gives complex64 the four bytes of one component.",
    "begin-at-length-refused": "SLICE checks begin < length where begin <= length is allowed.",
    "rest-ignores-begin": "SLICE resolves a size of -1 to the whole length without taking begin off it.",
    "size-checked-alone": "SLICE compares size with the length of the axis without taking begin off it.",
    "ellipsis-counts-new-axes": "The span of an ellipsis subtracts new-axis entries as if they took an input axis.",
    "end-mask-by-axis": "The end_mask bit is picked by input axis instead of by entry.",
    "shrink-not-wrapped": "A shrunk axis passes a negative begin on without adding the length.",
    "offset-flag-dropped": "The offset option is never read, so end is always taken as an absolute index.",
    "reverse-clamp-floor": "A backward range is clamped below at 0, like a forward one, instead of at -1.",
    "reverse-begin-mask": "begin_mask starts a backward range at the length instead of at the last element.",
    "trip-count-overflow": "The trip count is (distance + stride - 1) / stride in int32.",
    "zero-stride-unchecked": "The stride check is missing, so a zero stride reaches the trip count's division.",
    "axis-checked-by-magnitude": "The split axis is checked with abs(axis) < rank, which shuts out -rank.",
    "empty-axis-split-refused": "SPLIT's divisibility check also demands at least one index for each piece.",
    "inferred-from-prefix": "SPLIT_V gives the -1 piece what the sizes before it leave, forgetting those after it.",
    "short-sum-accepted": "SPLIT_V refuses only sizes that add up to more than the axis.",
    "cursor-adds-raw-size": "The SPLIT_V cursor advances by the size as given, even when it is -1.",
    "merge-ignores-direction": "Loop merging compares the magnitudes of the strides and ignores their signs.",
    "empty-job-posted": "The test that skips empty outputs looks only at the outermost loop.",
    "tile-ignores-stride": "A loop cut to fit the counters advances each tile's source by its count, not its span.",
    "host-loop-write-stuck": "The loops peeled off to the host advance the read address but not the write address.",
    "ring-full-looks-empty": "The driver fills every ring slot, so the tail meets the head and the card sees no work.",
    "flush-rounds-down": "The cache flush before the upload rounds the input's length down to whole lines.",
    "rewind-one-level": "A counter's jump rewinds only the next counter in, not all those inside it.",
    "jump-field-narrow": "The jump registers are packed through an int16 field.",
    "realigner-beat-short": "The beats to fetch for a row are counted without its offset into the first beat.",
    "burst-crosses-page": "Read bursts are not cut at 4 KiB boundaries, so the address wraps within its page.",
    "full-tail-strobe": "The last beat's strobe is (1 << bytes % 64) - 1, which is empty when that beat is full.",
    "mirror-swaps-bytes": "The crossbar for backward rows mirrors the bytes of a beat instead of its elements.",
    "decimator-phase-reset": "The decimator's lane phase restarts on every beat instead of carrying over.",
    "clamp-narrow-range": "The output stage's clamp for quantized int8 is programmed with -127 as its floor.",
}

BUS = 64  # bytes in a beat, and in a host cache line
PAGE = 4096
COUNTERS = 4
MAX_COUNT = 1 << 16  # a counter's limit register holds count - 1 in 16 bits
MAX_DECIMATION = 4
RING = 64
CARD_BYTES = 1 << 28
MARGIN = 4 * PAGE  # mapped memory on either side of the input
STALE, UNWRITTEN = 0xA5, 0xCD
HOST_DTYPES = ("string", "int4", "float8", "complex128")

Bugs = frozenset[str]
Shape = tuple[int, ...]
Span = tuple[int, int, int]  # start, count and step on one input axis
Job = tuple[list[Span], Shape]  # what one output takes, and its shape


class Loop(NamedTuple):
    trips: int
    src: int  # strides, in elements
    dst: int


class Descriptor(NamedTuple):
    output: int
    src: int
    dst: int
    limits: list[int]  # innermost counter first
    jumps: list[int]  # what the read address gains when this counter ticks and those inside it wrap
    pitches: list[int]  # the write side's strides


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


class Driver:
    """Checks a call and lowers it to descriptors."""

    def __init__(self, on: Bugs, call: Call) -> None:
        self.on, self.call, self.p = on, call, call.params
        self.shape: Shape = call.input.shape

    def operand(self, values: Shape) -> list[int]:
        if self.call.index_dtype == "int64" and "int64-read-as-words" in self.on:
            return [signed(v >> shift, 32) for v in values for shift in (0, 32)][: len(values)]
        return list(values)

    def slice(self) -> list[Job]:
        begins, sizes = self.operand(self.p.begin), self.operand(self.p.size)
        require(len(begins) == len(sizes) == len(self.shape), "begin and size need one entry per axis")
        spans = []
        for begin, size, n in zip(begins, sizes, self.shape, strict=True):
            require(0 <= begin < (n if "begin-at-length-refused" in self.on else n + 1), "begin is out of range")
            rest = n if "rest-ignores-begin" in self.on else n - begin
            count = rest if size == -1 else size
            require(0 <= count <= (n if "size-checked-alone" in self.on else n - begin), "size is out of range")
            spans.append((begin, count, 1))
        return [(spans, tuple(span[1] for span in spans))]

    def strided_slice(self) -> list[Job]:
        p, rank = self.p, len(self.shape)
        begins, ends, steps = self.operand(p.begin), self.operand(p.end), self.operand(p.strides)
        require(len(begins) == len(ends) == len(steps) <= 31, "begin, end and strides do not match")
        live = (1 << len(begins)) - 1
        ellipsis = p.ellipsis_mask & live
        new = p.new_axis_mask & live & ~ellipsis
        taken = (live & ~ellipsis & ~new).bit_count()
        require(ellipsis.bit_count() <= 1, "more than one ellipsis")
        require(taken <= rank, "more entries than axes")
        spans: list[Span] = []
        shape: list[int] = []
        for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            axis = len(spans)
            if ellipsis >> i & 1:
                others = len(begins) - 1 if "ellipsis-counts-new-axes" in self.on else taken
                whole = self.shape[axis : axis + max(rank - others, 0)]
                spans += [(0, n, 1) for n in whole]
                shape += whole
                continue
            if new >> i & 1:
                shape.append(1)
                continue
            n = self.shape[axis]
            require(step != 0 or "zero-stride-unchecked" in self.on, "a stride is zero")
            if p.shrink_axis_mask >> i & 1:
                require(step >= 0 and -n <= begin < n, "bad index on a shrunk axis")
                spans.append((begin if "shrink-not-wrapped" in self.on else begin % n, 1, 1))
                continue
            open_end = p.end_mask >> (axis if "end-mask-by-axis" in self.on else i) & 1
            spans.append(self.span(n, begin, end, step, p.begin_mask >> i & 1, open_end))
            shape.append(spans[-1][1])
        tail = self.shape[len(spans) :]
        return [(spans + [(0, n, 1) for n in tail], (*shape, *tail))]

    def span(self, n: int, begin: int, end: int, step: int, open_begin: int, open_end: int) -> Span:
        first = begin + n if begin < 0 else begin
        if self.p.offset and "offset-flag-dropped" not in self.on:
            end += begin
        stop = end + n if end < 0 else end
        low, high = (0, n) if step > 0 else (0 if "reverse-clamp-floor" in self.on else -1, n - 1)
        first, stop = min(max(first, low), high), min(max(stop, low), high)
        if open_begin:
            first = 0 if step > 0 else n if "reverse-begin-mask" in self.on else n - 1
        if open_end:
            stop = n if step > 0 else -1
        distance = stop - first if step > 0 else first - stop
        if distance <= 0:
            return 0, 0, 1
        if step == 0:
            raise Crashed("driver: SIGFPE in the trip count")
        rounded = distance + abs(step) - 1
        if "trip-count-overflow" in self.on:
            rounded = signed(rounded, 32)
        return first, max(rounded // abs(step), 0), step

    def split_axis(self) -> int:
        axis, rank = int(self.p.axis), len(self.shape)
        lowest = 1 - rank if "axis-checked-by-magnitude" in self.on else -rank
        require(lowest <= axis < rank, "axis is out of range")
        return axis + rank if axis < 0 else axis

    def piece(self, axis: int, start: int, count: int) -> Job:
        spans = [(start, count, 1) if a == axis else (0, n, 1) for a, n in enumerate(self.shape)]
        return spans, tuple(span[1] for span in spans)

    def split(self) -> list[Job]:
        require(self.call.index_dtype == "int32", "axis must be int32")
        axis, pieces = self.split_axis(), self.p.num_splits
        require(pieces >= 1, "num_splits must be positive")
        n = self.shape[axis]
        require(n % pieces == 0 and (n >= pieces or "empty-axis-split-refused" not in self.on), "uneven split")
        return [self.piece(axis, i * (n // pieces), n // pieces) for i in range(pieces)]

    def split_v(self) -> list[Job]:
        axis, sizes = self.split_axis(), self.operand(self.p.size_splits)
        require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "bad size_splits")
        n, known = self.shape[axis], sum(size for size in sizes if size > 0)
        slack = -1 in sizes or "short-sum-accepted" in self.on
        require(known <= n if slack else known == n, "size_splits do not add up to the axis")
        jobs, cursor = [], 0
        for size in sizes:
            count = size if size >= 0 else n - (cursor if "inferred-from-prefix" in self.on else known)
            jobs.append(self.piece(axis, cursor, count))
            cursor += size if "cursor-adds-raw-size" in self.on else count
        return jobs

    def nest(self, spans: list[Span]) -> tuple[int, list[Loop]]:
        """The first source element and the loops, innermost first, with unit loops dropped and runs merged."""
        loops: list[Loop] = []
        base, pitch, written = 0, 1, 1
        for (start, count, step), n in zip(spans[::-1], self.shape[::-1], strict=True):
            base += start * pitch
            if count != 1:
                stride, run = step * pitch, loops[-1].trips * loops[-1].src if loops else 0
                if loops and (abs(stride) == abs(run) if "merge-ignores-direction" in self.on else stride == run):
                    loops[-1] = loops[-1]._replace(trips=loops[-1].trips * count)
                else:
                    loops.append(Loop(count, stride, written))
            pitch, written = pitch * n, written * count
        return base, loops or [Loop(1, 1, 1)]

    def descriptors(self, output: int, spans: list[Span]) -> Iterator[Descriptor]:
        base, loops = self.nest(spans)
        if not all(loop.trips for loop in (loops[-1:] if "empty-job-posted" in self.on else loops)):
            return
        card, host = loops[:COUNTERS], loops[COUNTERS:]
        pitches = [0 if "host-loop-write-stuck" in self.on else loop.dst for loop in host]
        for tile in product(*(range(0, max(loop.trips, 1), MAX_COUNT) for loop in card)):
            src, dst, rewind, limits, jumps = base, 0, 0, [], []
            for at, loop in zip(tile, card, strict=True):
                src += at if "tile-ignores-stride" in self.on else at * loop.src
                dst += at * loop.dst
                limit = min(loop.trips - at, MAX_COUNT) - 1
                limits.append(limit % MAX_COUNT)
                jumps.append(signed(loop.src - rewind, 16 if "jump-field-narrow" in self.on else 32))
                rewind = limit * loop.src + (0 if "rewind-one-level" in self.on else rewind)
            for index in product(*(range(loop.trips) for loop in host)):
                read = src + sum(i * loop.src for i, loop in zip(index, host, strict=True))
                write = dst + sum(i * pitch for i, pitch in zip(index, pitches, strict=True))
                yield Descriptor(output, read, write, limits, jumps, [loop.dst for loop in card])


def port(memory: Array, base: int, counts: list[int], strides: list[int], channel: str) -> Array:
    """The elements that an address generator visits, with its innermost counter as the last axis."""
    reach = [(count - 1) * stride for count, stride in zip(counts, strides, strict=True)]
    if base + sum(r for r in reach if r < 0) < 0 or base + sum(r for r in reach if r > 0) >= memory.size:
        raise Crashed(f"card: decode error on the {channel} channel")
    width = memory.itemsize
    return np.ndarray(counts[::-1], memory.dtype, memory.data, base * width, [s * width for s in strides[::-1]])


class Card:
    """The card's memory, its address generators and the stream between them."""

    def __init__(self, on: Bugs, call: Call, shapes: list[Shape]) -> None:
        x = np.ascontiguousarray(call.input).reshape(-1).view(np.uint8)
        self.on, self.width = on, call.input.itemsize
        sizes = [prod(shape) * self.width for shape in shapes]
        require(x.size + sum(sizes) <= CARD_BYTES, "out of card memory")
        if call.dtype == "complex64" and "complex-component-width" in on:
            self.width = 4
        self.outputs = [np.full(size, UNWRITTEN, np.uint8) for size in sizes]
        memory = np.full(2 * MARGIN + -(-x.size // PAGE) * PAGE, STALE, np.uint8)
        flushed = x.size // BUS * BUS if "flush-rounds-down" in on else x.size
        memory[MARGIN : MARGIN + flushed] = x[:flushed]
        self.memory = memory.view(f"u{self.width}")
        self.floor = None
        if call.dtype == "int8" and call.quantization is not None:
            self.floor = -127 if "clamp-narrow-range" in on else -128

    def execute(self, d: Descriptor) -> None:
        counts, strides, travelled = [limit + 1 for limit in d.limits], [], 0
        for limit, jump in zip(d.limits, d.jumps, strict=True):
            strides.append(jump + travelled)
            travelled += limit * strides[-1]
        base, step, lanes = MARGIN // self.width + d.src, strides[0], BUS // self.width
        sink = port(self.outputs[d.output].view(self.memory.dtype), d.dst, counts, d.pitches, "write")
        stream = port(self.memory, base, counts, strides, "read")  # one element a cycle, unless a mode below applies
        kept = counts[0]
        if step == 1:
            stream = self.burst(stream, base, counts, strides)
            if "full-tail-strobe" in self.on and kept % lanes == 0:
                kept -= lanes
        elif step == -1 and "mirror-swaps-bytes" in self.on:
            stream = stream.byteswap()
        elif 1 < step <= MAX_DECIMATION and "decimator-phase-reset" in self.on:
            beat, pick = np.divmod(np.arange(kept), -(-lanes // step))
            stream = self.memory.take(self.rows(base, counts, strides) + beat * lanes + pick * step, mode="clip")
        if self.floor is not None:
            stream = np.maximum(stream.view(np.int8), self.floor).view(np.uint8)
        sink[..., :kept] = stream[..., :kept]

    def rows(self, base: int, counts: list[int], strides: list[int]) -> Array:
        """The address at which each row starts."""
        starts = np.array(base)
        for count, stride in zip(counts[:0:-1], strides[:0:-1], strict=True):
            starts = starts[..., None] + np.arange(count) * stride
        return starts[..., None]

    def burst(self, stream: Array, base: int, counts: list[int], strides: list[int]) -> Array:
        """Contiguous rows: whole aligned beats are fetched, a page's worth to a burst, and shifted down to lane 0."""
        lanes, page = BUS // self.width, PAGE // self.width
        if "burst-crosses-page" in self.on:
            at = np.arange(counts[0])
            start = self.rows(base, counts, strides) // lanes * lanes
            address = self.rows(base, counts, strides) + at
            issued = start + (address - start) // page * page
            stream = self.memory[issued // page * page + address % page]
        if "realigner-beat-short" in self.on:
            fetched = -(-counts[0] // lanes) * lanes - self.rows(base, counts, strides) % lanes
            stream = np.where(np.arange(counts[0]) < fetched, stream, 0)
        return stream


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype.startswith(HOST_DTYPES):
            return reference.run(call)
        driver = Driver(on, call)
        jobs: list[Job] = getattr(driver, call.op)()
        card = Card(on, call, [shape for _, shape in jobs])
        queue = [d for i, (spans, _) in enumerate(jobs) for d in driver.descriptors(i, spans)]
        room = RING if "ring-full-looks-empty" in on else RING - 1
        for at in range(0, len(queue), room):
            posted = queue[at : at + room]
            for descriptor in posted[: len(posted) % RING]:  # the card runs until its head meets the tail
                card.execute(descriptor)
        return [y.view(call.input.dtype).reshape(shape) for y, (_, shape) in zip(card.outputs, jobs, strict=True)]

    return run
