"""Imitates hand-written C99 firmware for an earbud's microcontroller: Prepare checks a node and plans its copies,
tensors live in one static arena, and Eval runs five fixed loops around word, DMA and packed-sample row routines."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-is-long": "The element size table has sizeof(long) for int64, which is 4 on this core.",
    "index-read-as-words": "read_indices() walks an int64 tensor with an int32_t pointer.",
    "zero-alloc-is-null": "arena_alloc() returns NULL for zero bytes, which Prepare takes for a full arena.",
    "pitch-uint16": "The table of axis pitches is uint16_t.",
    "fold-ignores-direction": "Two loops fold if the inner one covers its whole axis, even when it runs backwards.",
    "rank-limit-left-in": "Prepare still refuses ranks above five, a check from before axes were folded.",
    "row-counter-uint8": "The fourth loop counts in a uint8_t, so it never reaches a bound above 255.",
    "burst-checks-dst-only": "The LDM/STM burst tests the alignment of the destination but not that of the source.",
    "word-tail-one-byte": "The byte loop after the word copy is an if where it should be a while.",
    "dma-last-block-source": "The descriptor for the last, short DMA block keeps the source address of the first.",
    "rev-on-halfwords": "The reverse routine turns a pair of 16-bit samples round with REV instead of ROR 16.",
    "deinterleave-odd-tail": "The stereo de-interleave packs two samples a turn and forgets an odd last one.",
    "gather-step-int8": "The generic row routine takes its step in elements as an int8_t.",
    "slice-rest-ignores-begin": "A size of -1 becomes the whole length, after the bounds have been checked.",
    "slice-begin-at-end": "SLICE requires begin < length, although an empty window may start at the end.",
    "slice-zero-size-is-rest": "SLICE tests size <= 0 for 'the rest' instead of size < 0.",
    "slice-end-check-no-begin": "SLICE compares size with the length instead of with what is left after begin.",
    "ellipsis-counts-new-axes": "The span of an ellipsis is reduced by new-axis entries too.",
    "end-mask-by-axis": "end_mask is tested with the input axis instead of the entry number.",
    "shrink-not-wrapped": "A shrunk axis computes its wrapped index for the check, then stores the raw one.",
    "shrink-all-rank-one": "An output rank of 0 is taken for 'not set' and replaced by shape [1].",
    "offset-not-parsed": "The options parser stops before the offset field, which stays false.",
    "reverse-clamps-to-zero": "The lower clamp is 0 for both directions, so an explicit end never passes element 0.",
    "begin-mask-always-zero": "begin_mask sets the start to 0 whatever the sign of the stride.",
    "count-rounding-overflow": "The count is (distance + stride - 1) / stride in int32_t.",
    "zero-stride-unchecked": "Nothing refuses a stride of 0, and SDIV by zero quietly gives 0.",
    "axis-read-in-prepare": "A run-time split axis is read in Prepare, while its tensor is still zeroed.",
    "split-uneven-unchecked": "SPLIT never tests the remainder of length / num_splits.",
    "axis-wraps-to-positive": "A negative split axis must be above 0, not at least 0, once the rank is added.",
    "infer-from-earlier-sizes": "The -1 of SPLIT_V is filled in from the running sum, before later sizes are added.",
    "sizes-may-fall-short": "SPLIT_V refuses only sums above the length when there is no -1.",
    "cursor-adds-raw-size": "SPLIT_V advances its cursor by the operand's size, which is still -1 when inferred.",
}

DEPTH = 5  # NN_MAX_LOOPS
MARGIN = 512  # the arena's other tensors, on either side of this node's
SPARE = 1 << 16  # what the linker script leaves over for outputs
PAINT = 0xA5  # written over the arena at boot
BURST = 32  # eight registers of LDM/STM
DMA_BLOCK = 1024  # bytes in one descriptor
ELEMENT_SIZE = {"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "float16": 2}
ELEMENT_SIZE |= {"int32": 4, "uint32": 4, "float32": 4, "int64": 8}

Shape = tuple[int, ...]
Loop = tuple[int, int, int]  # turns, then the source's and the destination's step in bytes


class Span(NamedTuple):
    """What an output takes from one input axis."""

    start: int
    turns: int
    step: int = 1


class Plan(NamedTuple):
    """What Prepare leaves in the node's user data for one output."""

    shape: Shape
    spans: list[Span]


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def sdiv(a: int, b: int) -> int:
    """Rounds towards zero. DIV_0_TRP is off."""
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def ensure(condition: bool, status: str) -> None:
    if not condition:
        raise Refused(f"NN_ERR_{status}")


class Node:
    """One operator, from Prepare to the end of Eval."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.params, self.bugs = call, call.params, bugs
        self.dims: Shape = call.input.shape
        self.width = 4 if call.dtype == "int64" and "int64-is-long" in bugs else ELEMENT_SIZE[call.dtype]
        self.top = MARGIN
        self.arena: Array = np.empty(0, np.uint8)

    # nn_prepare.c

    def read_indices(self, values: tuple[int, ...]) -> list[int]:
        if self.call.index_dtype == "int64" and "index-read-as-words" in self.bugs:
            return [int(word) for word in np.array(values, "<i8").view("<i4")[: len(values)]]
        return list(values)

    def read_axis(self) -> int:
        early = self.call.index_mode == "runtime" and "axis-read-in-prepare" in self.bugs
        axis: int = 0 if early else self.params.axis
        least = 1 if "axis-wraps-to-positive" in self.bugs else 0
        ensure(axis + len(self.dims) >= least and axis < len(self.dims), "AXIS")
        return axis % len(self.dims)

    def prepare_slice(self) -> list[Plan]:
        begins, sizes = self.read_indices(self.params.begin), self.read_indices(self.params.size)
        ensure(len(begins) == len(sizes) == len(self.dims), "INDEX_COUNT")
        spans = []
        for begin, size, n in zip(begins, sizes, self.dims, strict=True):
            ensure(0 <= begin < n if "slice-begin-at-end" in self.bugs else 0 <= begin <= n, "BEGIN")
            ensure(-1 <= size <= (n if "slice-end-check-no-begin" in self.bugs else n - begin), "SIZE")
            rest = size <= 0 if "slice-zero-size-is-rest" in self.bugs else size < 0
            left = n if "slice-rest-ignores-begin" in self.bugs else n - begin
            spans.append(Span(begin, left if rest else size))
        return [Plan(tuple(span.turns for span in spans), spans)]

    def resolve_range(self, entry: int, axis: int, begin: int, end: int, stride: int) -> Span:
        p, n = self.params, self.dims[axis]
        low, high = (-1, n - 1) if stride < 0 else (0, n)
        floor = 0 if "reverse-clamps-to-zero" in self.bugs else low

        def place(index: int) -> int:
            return min(max(index + n if index < 0 else index, floor), high)

        if p.offset and "offset-not-parsed" not in self.bugs:
            end += begin
        start, stop = place(begin), place(end)
        if p.begin_mask >> entry & 1:
            start = high if stride < 0 and "begin-mask-always-zero" not in self.bugs else 0
        if p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else entry) & 1:
            stop = low if stride < 0 else high
        distance = start - stop if stride < 0 else stop - start
        if distance <= 0:
            return Span(0, 0)
        if "count-rounding-overflow" in self.bugs:
            return Span(start, max(0, sdiv(signed(distance + abs(stride) - 1, 32), abs(stride))), stride)
        return Span(start, sdiv(distance - 1, abs(stride)) + 1, stride)

    def prepare_strided_slice(self) -> list[Plan]:
        p, rank = self.params, len(self.dims)
        ensure(self.call.index_dtype == "int32", "TYPE")
        begins, ends, strides = map(self.read_indices, (p.begin, p.end, p.strides))
        ensure(len(begins) == len(ends) == len(strides) < 32, "INDEX_COUNT")
        ensure(p.ellipsis_mask & (p.ellipsis_mask - 1) == 0, "ELLIPSIS")
        used = (1 << len(begins)) - 1
        fresh = p.new_axis_mask & ~p.ellipsis_mask & used
        covered = rank - (used & ~p.ellipsis_mask & ~fresh).bit_count()
        ensure(covered >= 0, "RANK")
        if "ellipsis-counts-new-axes" in self.bugs:
            covered = max(0, covered - fresh.bit_count())
        spans: list[Span] = []
        shape: list[int] = []
        for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            axis = len(spans)
            if p.ellipsis_mask >> entry & 1:
                spans += [Span(0, n) for n in self.dims[axis : axis + covered]]
                shape += self.dims[axis : axis + covered]
                continue
            if fresh >> entry & 1:
                shape.append(1)
                continue
            ensure(stride != 0 or "zero-stride-unchecked" in self.bugs, "STRIDE")
            if p.shrink_axis_mask >> entry & 1:
                index = begin + self.dims[axis] if begin < 0 else begin
                ensure(stride >= 0 and 0 <= index < self.dims[axis], "SHRINK")
                spans.append(Span(begin if "shrink-not-wrapped" in self.bugs else index, 1))
            else:
                spans.append(self.resolve_range(entry, axis, begin, end, stride))
                shape.append(spans[-1].turns)
        whole = self.dims[len(spans) :]
        shape += whole
        if not shape and "shrink-all-rank-one" in self.bugs:
            shape = [1]
        return [Plan(tuple(shape), spans + [Span(0, n) for n in whole])]

    def piece(self, axis: int, start: int, size: int) -> Plan:
        spans = [Span(start, size) if i == axis else Span(0, n) for i, n in enumerate(self.dims)]
        return Plan(tuple(span.turns for span in spans), spans)

    def prepare_split(self) -> list[Plan]:
        ensure(self.call.index_dtype == "int32", "TYPE")
        axis, count = self.read_axis(), self.params.num_splits
        ensure(count >= 1, "OUTPUT_COUNT")
        size, extra = divmod(self.dims[axis], count)
        ensure(extra == 0 or "split-uneven-unchecked" in self.bugs, "UNEVEN")
        return [self.piece(axis, i * size, size) for i in range(count)]

    def prepare_split_v(self) -> list[Plan]:
        axis, given = self.read_axis(), self.read_indices(self.params.size_splits)
        n, sizes = self.dims[axis], list(given)
        ensure(len(given) >= 1, "OUTPUT_COUNT")
        ensure(min(given) >= -1 and given.count(-1) <= 1, "SIZE")
        total = sum(size for size in given if size > 0)
        ensure(total <= n, "SIZE_SUM")
        if -1 in given:
            at = given.index(-1)
            sizes[at] = n - (sum(given[:at]) if "infer-from-earlier-sizes" in self.bugs else total)
        else:
            ensure(total == n or "sizes-may-fall-short" in self.bugs, "SIZE_SUM")
        plans, cursor = [], 0
        for raw, size in zip(given, sizes, strict=True):
            plans.append(self.piece(axis, cursor, size))
            cursor += raw if "cursor-adds-raw-size" in self.bugs else size
        return plans

    def arena_alloc(self, size: int) -> int:
        """A bump allocator of whole words."""
        ensure(size > 0 or "zero-alloc-is-null" not in self.bugs, "ARENA_FULL")
        at, self.top = self.top, self.top + (size + 3 & ~3)
        ensure(self.top <= MARGIN + 4 * self.call.input.nbytes + SPARE, "ARENA_FULL")
        return at

    def fold(self, spans: list[Span]) -> tuple[int, list[Loop]]:
        """The first element's offset, and the fewest loops that visit the rest, outermost first."""
        loops: list[Loop] = []
        first, pitch, written, joins = 0, 1, self.width, 0
        for span, n in zip(reversed(spans), reversed(self.dims), strict=True):
            unit = (pitch & 0xFFFF if "pitch-uint16" in self.bugs else pitch) * self.width
            first += span.start * unit
            if span.turns > 1:
                step = span.step * unit
                if loops and step == joins:
                    loops[0] = (loops[0][0] * span.turns, *loops[0][1:])
                else:
                    loops.insert(0, (span.turns, step, written))
                joins = loops[0][0] * loops[0][1]
                if "fold-ignores-direction" in self.bugs and span.turns == n:
                    joins = abs(joins)
            pitch, written = pitch * n, written * span.turns
        return first, [(1, self.width, self.width)] * (DEPTH - len(loops)) + loops

    # nn_copy.c

    def window(self, at: int, turns: list[int], steps: list[int], unit: int, site: str) -> Array:
        reach = [(n - 1) * step for n, step in zip(turns, steps, strict=True)]
        if at + sum(r for r in reach if r < 0) < 0 or at + sum(r for r in reach if r > 0) + unit > self.arena.size:
            raise Crashed(f"BusFault in {site}")
        return np.ndarray(turns, f"u{unit}", self.arena, at, steps)

    def move(self, dst: int, src: int, loops: list[Loop], unit: int, site: str) -> None:
        """One load and one store of `unit` bytes in the innermost of the loops."""
        turns, reads, writes = map(list, zip(*loops, strict=True))
        if min(turns) > 0:
            self.window(dst, turns, writes, unit, site)[...] = self.window(src, turns, reads, unit, site)

    def row_dma(self, dst: int, src: int, outer: list[Loop], size: int) -> None:
        blocks, tail = divmod(size, DMA_BLOCK)
        self.move(dst, src, [*outer, (size - tail, 1, 1)], 1, "row_dma")
        done = blocks * DMA_BLOCK
        src += 0 if "dma-last-block-source" in self.bugs else done
        self.move(dst + done, src, [*outer, (tail, 1, 1)], 1, "row_dma")

    def row_words(self, dst: int, src: int, outer: list[Loop], size: int) -> None:
        """LDR and STR take any address, but LDM and STM fault off a word boundary."""
        dst_aligned = dst % 4 == 0 and all(n == 1 or step % 4 == 0 for n, _, step in outer)
        src_aligned = src % 4 == 0 and all(n == 1 or step % 4 == 0 for n, step, _ in outer)
        burst = size >= BURST and dst_aligned and (src_aligned or "burst-checks-dst-only" in self.bugs)
        if burst and not src_aligned:
            raise Crashed("UsageFault in row_words")
        words, tail = divmod(size, 4)
        self.move(dst, src, [*outer, (words, 4, 4)], 4, "row_words")
        tail = min(tail, 1) if "word-tail-one-byte" in self.bugs else tail
        self.move(dst + 4 * words, src + 4 * words, [*outer, (tail, 1, 1)], 1, "row_words")

    def row_reverse16(self, dst: int, src: int, outer: list[Loop], count: int) -> None:
        pairs, odd = divmod(count, 2)
        if "rev-on-halfwords" in self.bugs:
            self.move(dst, src + 1, [*outer, (pairs, -4, 4), (4, -1, 1)], 1, "row_reverse16")
        else:
            self.move(dst, src, [*outer, (pairs, -4, 4), (2, -2, 2)], 2, "row_reverse16")
        self.move(dst + 4 * pairs, src - 4 * pairs, [*outer, (odd, -2, 2)], 2, "row_reverse16")

    def row_deinterleave16(self, dst: int, src: int, outer: list[Loop], count: int) -> None:
        """One channel of a stereo stream, two samples to a PKHBT."""
        pairs, odd = divmod(count, 2)
        self.move(dst, src, [*outer, (pairs, 8, 4), (2, 4, 2)], 2, "row_deinterleave16")
        if odd and "deinterleave-odd-tail" not in self.bugs:
            self.move(dst + 4 * pairs, src + 8 * pairs, outer, 2, "row_deinterleave16")

    def copy5(self, dst: int, src: int, loops: list[Loop]) -> None:
        if len(loops) > DEPTH:
            turns, read, write = loops[0]
            for i in range(turns):
                self.copy5(dst + i * write, src + i * read, loops[1:])
            return
        outer, (count, read, _), width = loops[:-1], loops[-1], self.width
        if outer[3][0] > 0xFF and "row-counter-uint8" in self.bugs:
            raise Crashed("watchdog reset in copy5")
        if read == width:
            row = self.row_dma if count * width >= DMA_BLOCK else self.row_words
            row(dst, src, outer, count * width)
        elif width == 2 and read == -2:
            self.row_reverse16(dst, src, outer, count)
        elif width == 2 and read == 4:
            self.row_deinterleave16(dst, src, outer, count)
        else:
            step = signed(read // width, 8) if "gather-step-int8" in self.bugs else read // width
            self.move(dst, src, [*outer, (count, step * width, width)], width, "row_gather")

    def invoke(self) -> list[Array]:
        x = self.call.input
        ensure(x.ndim <= DEPTH or "rank-limit-left-in" not in self.bugs, "RANK")
        plans: list[Plan] = getattr(self, f"prepare_{self.call.op}")()
        sizes = [prod(plan.shape) * x.itemsize for plan in plans]
        src = self.arena_alloc(x.nbytes)
        places = [self.arena_alloc(size) for size in sizes]
        self.arena = np.full(self.top + MARGIN, PAINT, np.uint8)
        self.arena[src : src + x.nbytes] = np.frombuffer(x.tobytes(), np.uint8)
        for plan, dst, size in zip(plans, places, sizes, strict=True):
            if size:
                first, loops = self.fold(plan.spans)
                self.copy5(dst, src + first, loops)
        return [
            self.arena[dst : dst + size].copy().view(x.dtype).reshape(plan.shape)
            for plan, dst, size in zip(plans, places, sizes, strict=True)
        ]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in ELEMENT_SIZE:
            return reference.run(call)
        return Node(call, frozenset(bugs)).invoke()

    return run
