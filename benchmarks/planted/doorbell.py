"""An offline compiler for a video doorbell's small NPU, which turns each operator into a chain of DMA descriptors.
Floats, run-time indices, high ranks and copies that the descriptors cannot express fall back to CPU kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape

BUGS: dict[str, str] = {
    "live-int64-read-as-words": "A run-time int64 index tensor is read through an int32 pointer.",
    "axis-wrapped-by-modulo": "A negative split axis is taken modulo the rank, so one below -rank is accepted.",
    "slice-begin-at-end-refused": "SLICE requires begin < length, although an empty box may start at the end.",
    "slice-size-check-omits-begin": "SLICE compares the size with the axis length, not with what begin leaves.",
    "slice-any-negative-is-rest": "SLICE takes every negative size as the rest of the axis.",
    "masks-kept-in-a-byte": "The compiler's operator record stores the STRIDED_SLICE masks in eight bits.",
    "ellipsis-counts-new-axes": "The ellipsis is shortened by new axes as if they took input axes.",
    "shrink-begin-not-wrapped": "A shrunk axis has its index checked after wrapping, but stores the raw begin.",
    "offset-flag-dropped": "The importer does not copy the offset option, so end is always absolute.",
    "reverse-clamps-to-zero": "A backward range clamps its bounds to 0 instead of -1.",
    "count-round-up-overflows": "A range's length is (distance + stride - 1) / stride in int32.",
    "split-divides-element-count": "SPLIT checks that num_splits divides the element count, not the axis length.",
    "split-v-rest-from-prefix": "SPLIT_V infers the -1 size from the sizes before it only.",
    "split-v-rest-must-be-positive": "SPLIT_V refuses an inferred size of 0.",
    "split-v-cursor-uses-raw-size": "SPLIT_V advances its cursor by the size as given, even if that is -1.",
    "no-op-judged-by-shape": "The graph pass removes a slice whose result has the input's shape, even a reversal.",
    "merge-tests-count-only": "Loops are merged when the inner count spans the axis, whatever the two strides are.",
    "base-offset-in-elements": "The innermost start is added to a descriptor's byte address without the element size.",
    "stride-limit-unsigned": "The stride check allows 12 unsigned bits, but the descriptor's field is signed.",
    "stripe-advance-by-run": "The next stripe of rows starts rows * run bytes on in the source, not rows * stride.",
    "last-chunk-dropped": "The number of chunks in a run longer than the staging buffer is rounded down.",
    "unrolled-output-step": "Unrolled outer loops advance the output by one plane instead of by all planes.",
    "burst-ignores-row-stride": "Burst mode is chosen without checking that the row stride is word-aligned too.",
    "chain-reused-for-other-size": "A piece reuses the relocated chain of the piece before it without comparing sizes.",
    "empty-piece-keeps-slot": "An empty output is skipped without advancing to the next output's address.",
    "clamp-symmetric-int8": "The output clamp of a quantized int8 copy gets the weights' range, -127 to 127.",
    "full-ring-looks-empty": "The driver fills every slot of the descriptor ring, so head meets tail and none runs.",
    "cpu-rank-five-tables": "The CPU kernel computes the pitches of only five axes, leaving the outer ones at 0.",
    "cpu-step-in-a-byte": "The parameter block of the CPU gather stores the innermost step, in elements, as an int8.",
    "cpu-gather-tail-single": "The CPU gather, unrolled by four, finishes with an if where it needs a loop.",
    "cpu-floats-through-fpu": "The CPU gather moves float32 through the FPU, which flushes subnormals to zero.",
    "cpu-split-inner-skips-axis": "The CPU split starts the product of the inner lengths one axis too late.",
}

NPU_TYPES = ("int8", "uint8", "int16", "int32")
CPU_TYPES = ("float32", "float16", "int64", "bool")
NPU_RANK, MAX_ROWS, MAX_PLANES, STAGING, MAX_CHAIN, RING = 4, 64, 65535, 2048, 256, 16
MARGIN = 4096  # weights lie before the tensors, and other activations after them
STALE = np.random.default_rng(7).integers(0, 256, 4099, np.uint8)


class Span(NamedTuple):
    start: int
    length: int
    step: int = 1


class Piece(NamedTuple):
    spans: list[Span]
    shape: Shape


class Descriptor(NamedTuple):
    src: int
    dst: int
    run: int
    loops: list[tuple[int, int, int]]  # planes, then rows: the count, and the source and output strides in bytes
    burst: bool


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def pitches(shape: Sequence[int], item: int) -> list[int]:
    return [item * prod(shape[axis + 1 :]) for axis in range(len(shape))]


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


class Arena:
    def __init__(self, x: Array, sizes: list[int]) -> None:
        require(sum(sizes) <= 4 * x.nbytes + (1 << 20), "the tensors do not fit the arena")
        self.outputs, top = [], MARGIN + x.nbytes
        for size in sizes:
            top += -top % 16
            self.outputs.append(top)
            top += size
        self.data = np.tile(STALE, (top + MARGIN) // STALE.size + 1)
        self.data[MARGIN : MARGIN + x.nbytes] = np.frombuffer(x.tobytes(), np.uint8)

    def view(self, at: int, run: int, counts: list[int], strides: list[int], where: str) -> Array:
        reach = [(n - 1) * stride for n, stride in zip(counts, strides, strict=True)]
        if at + sum(r for r in reach if r < 0) < 0 or at + sum(r for r in reach if r > 0) + run > self.data.size:
            raise Crashed(f"SIGSEGV in {where}")
        return np.ndarray(counts, f"V{run}", self.data, at, strides)

    def move(self, src: int, dst: int, run: int, loops: list[tuple[int, int, int]], where: str) -> None:
        if run and all(n for n, _, _ in loops):
            loops = [loop for loop in loops if loop[0] > 1]
            counts, reads, writes = ([loop[k] for loop in loops] for k in range(3))
            self.view(dst, run, counts, writes, where)[...] = self.view(src, run, counts, reads, where)


class Job:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.on = call, bugs.__contains__
        self.shape: Shape = call.input.shape
        self.item: int = call.input.itemsize
        self.axis = 0

    def operand(self, values: Sequence[int]) -> list[int]:
        live = self.call.index_mode == "runtime"
        if live and self.call.index_dtype == "int64" and self.on("live-int64-read-as-words"):
            return [signed(value >> shift, 32) for value in values for shift in (0, 32)][: len(values)]
        return list(values)

    def infer_slice(self, p: Any) -> list[Piece]:
        require(len(p.begin) == len(p.size) == len(self.shape), "SLICE: one index per axis is required")
        spans = []
        for begin, size, n in zip(self.operand(p.begin), self.operand(p.size), self.shape, strict=True):
            require(0 <= begin <= n - self.on("slice-begin-at-end-refused"), "SLICE: begin is out of range")
            if size < 0 if self.on("slice-any-negative-is-rest") else size == -1:
                size = n - begin
            room = n if self.on("slice-size-check-omits-begin") else n - begin
            require(0 <= size <= room, "SLICE: size is out of range")
            spans.append(Span(begin, size))
        return [Piece(spans, tuple(span.length for span in spans))]

    def resolve_range(self, begin: int, end: int, step: int, n: int, from_edge: bool, to_edge: bool) -> Span:
        low, high = (0, n) if step > 0 else (-1, n - 1)
        floor = 0 if self.on("reverse-clamps-to-zero") else low
        begin, end = (min(max(v + n if v < 0 else v, floor), high) for v in (begin, end))
        first, last = (low, high) if step > 0 else (high, low)
        begin, end = first if from_edge else begin, last if to_edge else end
        distance = max(end - begin if step > 0 else begin - end, 0)
        rounded = distance + abs(step) - 1
        if self.on("count-round-up-overflows"):
            rounded = signed(rounded, 32)
        return Span(begin, max(rounded // abs(step), 0), step)

    def infer_strided_slice(self, p: Any) -> list[Piece]:
        begins, ends, steps = map(self.operand, (p.begin, p.end, p.strides))
        require(len(begins) == len(ends) == len(steps) < 32, "STRIDED_SLICE: the index vectors differ in length")
        width = 8 if self.on("masks-kept-in-a-byte") else 32
        from_edge, to_edge, dots, new, shrink = (
            {i for i in range(min(width, len(begins))) if mask >> i & 1}
            for mask in (p.begin_mask, p.end_mask, p.ellipsis_mask, p.new_axis_mask, p.shrink_axis_mask)
        )
        relative = p.offset and not self.on("offset-flag-dropped")
        spare = len(self.shape) - len(begins) + len(dots | new)
        require(len(dots) <= 1 and spare >= 0, "STRIDED_SLICE: too many ellipses or indices")
        if self.on("ellipsis-counts-new-axes"):
            spare = max(spare - len(new - dots), 0)
        spans: list[Span] = []
        shape: list[int] = []
        for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            rest = self.shape[len(spans) :]
            if i in dots:
                spans += [Span(0, n) for n in rest[:spare]]
                shape += rest[:spare]
            elif i in new:
                shape.append(1)
            elif i in shrink:
                index = begin + rest[0] if begin < 0 else begin
                require(step > 0 and 0 <= index < rest[0], "STRIDED_SLICE: bad index on a shrunk axis")
                spans.append(Span(begin if self.on("shrink-begin-not-wrapped") else index, 1))
            else:
                require(step != 0, "STRIDED_SLICE: a stride is 0")
                end += begin if relative else 0
                spans.append(self.resolve_range(begin, end, step, rest[0], i in from_edge, i in to_edge))
                shape.append(spans[-1].length)
        rest = self.shape[len(spans) :]
        return [Piece(spans + [Span(0, n) for n in rest], (*shape, *rest))]

    def split_length(self, axis: int) -> int:
        rank = len(self.shape)
        if axis < 0 and rank:
            axis = axis % rank if self.on("axis-wrapped-by-modulo") else axis + rank
        require(0 <= axis < rank, "the split axis is out of range")
        self.axis = axis
        return self.shape[axis]

    def piece(self, start: int, size: int) -> Piece:
        spans = [Span(start, size) if axis == self.axis else Span(0, n) for axis, n in enumerate(self.shape)]
        return Piece(spans, tuple(span.length for span in spans))

    def infer_split(self, p: Any) -> list[Piece]:
        require(self.call.index_dtype == "int32", "SPLIT: the axis must be int32")
        n = self.split_length(p.axis)
        whole = prod(self.shape) if self.on("split-divides-element-count") else n
        require(p.num_splits > 0 and whole % p.num_splits == 0, "SPLIT: the pieces are not equal")
        size = n // p.num_splits
        return [self.piece(i * size, size) for i in range(p.num_splits)]

    def infer_split_v(self, p: Any) -> list[Piece]:
        n, given = self.split_length(p.axis), self.operand(p.size_splits)
        require(bool(given) and min(given) >= -1 and given.count(-1) <= 1, "SPLIT_V: bad size_splits")
        sizes, known = list(given), sum(size for size in given if size > 0)
        if -1 in given:
            require(n - known >= self.on("split-v-rest-must-be-positive"), "SPLIT_V: nothing is left for -1")
            at = given.index(-1)
            sizes[at] = n - (sum(given[:at]) if self.on("split-v-rest-from-prefix") else known)
        else:
            require(known == n, "SPLIT_V: the sizes do not add up")
        pieces, cursor = [], 0
        for raw, size in zip(given, sizes, strict=True):
            pieces.append(self.piece(cursor, size))
            cursor += raw if self.on("split-v-cursor-uses-raw-size") else size
        return pieces

    def is_no_op(self, piece: Piece) -> bool:
        forward = self.on("no-op-judged-by-shape") or all(span.step > 0 for span in piece.spans)
        return piece.shape == self.shape and forward and all(s.start == 0 or s.step < 0 for s in piece.spans)

    def base(self, piece: Piece) -> int:
        scale = pitches(self.shape, self.item)
        if scale and self.on("base-offset-in-elements"):
            scale[-1] = 1
        return MARGIN + sum(span.start * pitch for span, pitch in zip(piece.spans, scale, strict=True))

    def loop_nest(self, piece: Piece) -> tuple[int, list[tuple[int, int]]]:
        """The bytes in a contiguous run, and the loops around it as (count, stride), outermost first."""
        loops: list[tuple[int, int]] = []
        for span, n, pitch in zip(piece.spans, self.shape, pitches(self.shape, self.item), strict=True):
            count, stride = span.length, span.step * pitch
            if count == 1:
                continue
            if loops and (count == n if self.on("merge-tests-count-only") else loops[-1][1] == count * stride):
                count *= loops.pop()[0]
            loops.append((count, stride))
        run = self.item * loops.pop()[0] if loops and loops[-1][1] == self.item else self.item
        return run, [(1, 0)] * (2 - len(loops)) + loops

    def lower(self, piece: Piece, dst: int) -> list[Descriptor] | None:
        """None if the descriptors cannot express the copy."""
        run, (*outer, (planes, plane_stride), (rows, row_stride)) = self.loop_nest(piece)
        limit = 1 << 12 if self.on("stride-limit-unsigned") else 1 << 11
        chunks = max(run // STAGING, 1) if self.on("last-chunk-dropped") else -(-run // STAGING)
        length = prod(n for n, _ in outer) * -(-rows // MAX_ROWS) * chunks
        if max(abs(plane_stride), abs(row_stride)) >= limit or planes > MAX_PLANES or length > MAX_CHAIN:
            return None
        block = rows * run * (1 if self.on("unrolled-output-step") else planes)
        advance = run if self.on("stripe-advance-by-run") else row_stride
        base, chain = self.base(piece), []
        for i, offsets in enumerate(product(*([k * stride for k in range(n)] for n, stride in outer))):
            for row, done in product(range(0, rows, MAX_ROWS), range(0, chunks * STAGING, STAGING)):
                src, size = base + sum(offsets) + row * advance + done, min(STAGING, run - done)
                low_bits = src | size | plane_stride | (0 if self.on("burst-ignores-row-stride") else row_stride)
                loops = [
                    (planes, signed(plane_stride, 12), rows * run),
                    (min(MAX_ROWS, rows - row), signed(row_stride, 12), run),
                ]
                chain.append(Descriptor(src, dst + i * block + row * run + done, size, loops, low_bits % 4 == 0))
        return chain

    def compile(self, pieces: list[Piece], outputs: list[int]) -> list[Descriptor] | None:
        if self.call.dtype not in NPU_TYPES or self.call.index_mode != "constant" or len(self.shape) > NPU_RANK:
            return None
        stream: list[Descriptor] = []
        last: tuple[Piece, int, list[Descriptor]] | None = None
        slot = 0
        for piece in pieces:
            if 0 in piece.shape:
                slot += not self.on("empty-piece-keeps-slot")
                continue
            dst, slot = outputs[slot], slot + 1
            shift = self.base(piece) - self.base(last[0]) if last else 0
            if last and shift % 4 == 0 and (self.on("chain-reused-for-other-size") or last[0].shape == piece.shape):
                stream += [d._replace(src=d.src + shift, dst=d.dst + dst - last[1]) for d in last[2]]
            elif chain := self.lower(piece, dst):
                stream += chain
                last = piece, dst, chain
            else:
                return None
        return stream

    def run_dma(self, arena: Arena, stream: list[Descriptor]) -> None:
        batch = RING if self.on("full-ring-looks-empty") else RING - 1
        floor = -127 if self.on("clamp-symmetric-int8") else -128
        for first in range(0, len(stream), batch):
            queued = stream[first : first + batch]
            for d in queued[: len(queued) % RING]:
                # In burst mode the address generator counts words, so a stride loses its low bits.
                loops = [(n, read & ~3 if d.burst else read, write) for n, read, write in d.loops]
                arena.move(d.src, d.dst, d.run, loops, "NpuWaitForDma")
                if self.call.quantization and self.call.dtype == "int8":
                    counts, strides = [n for n, _, _ in loops] + [d.run], [w for _, _, w in loops] + [1]
                    written = arena.view(d.dst, 1, counts, strides, "NpuWaitForDma").view(np.int8)
                    np.maximum(written, floor, out=written)

    def cpu_slice(self, arena: Arena, piece: Piece, dst: int) -> None:
        if 0 in piece.shape:
            return
        spans, reads = piece.spans or [Span(0, 1)], pitches(self.shape or (1,), self.item)
        if self.on("cpu-rank-five-tables"):
            reads = [0] * (len(reads) - 5) + reads[-5:]
        writes = pitches([span.length for span in spans], self.item)
        src = MARGIN + sum(span.start * pitch for span, pitch in zip(spans, reads, strict=True))
        *outer, (n, step, _) = [(s.length, s.step * r, w) for s, r, w in zip(spans, reads, writes, strict=True)]
        if step == self.item:
            arena.move(src, dst, n * self.item, outer, "CpuCopyRows")
            return
        if self.on("cpu-step-in-a-byte"):
            step = signed(spans[-1].step, 8) * self.item
        if self.on("cpu-gather-tail-single"):
            n = n // 4 * 4 + min(n % 4, 1)
        arena.move(src, dst, self.item, [*outer, (n, step, self.item)], "CpuGather")
        if self.call.dtype == "float32" and self.on("cpu-floats-through-fpu"):
            words = arena.data[dst : dst + 4 * prod(piece.shape)].view(np.uint32)
            words[words & 0x7F800000 == 0] &= 0x80000000

    def cpu_split(self, arena: Arena, piece: Piece, dst: int) -> None:
        first = self.axis + (2 if self.on("cpu-split-inner-skips-axis") else 1)
        inner, span = self.item * prod(self.shape[first:]), piece.spans[self.axis]
        rows = (prod(self.shape[: self.axis]), self.shape[self.axis] * inner, span.length * inner)
        arena.move(MARGIN + span.start * inner, dst, span.length * inner, [rows], "CpuSplit")

    def run(self) -> list[Array]:
        x, splits = self.call.input, self.call.op.startswith("split")
        pieces: list[Piece] = getattr(self, f"infer_{self.call.op}")(self.call.params)
        if not splits and self.call.index_mode == "constant" and self.is_no_op(pieces[0]):
            return [x.copy()]
        arena = Arena(x, [self.item * prod(piece.shape) for piece in pieces])
        placed = list(zip(pieces, arena.outputs, strict=True))
        if (stream := self.compile(pieces, arena.outputs)) is not None:
            self.run_dma(arena, stream)
        else:
            for piece, dst in placed:
                (self.cpu_split if splits else self.cpu_slice)(arena, piece, dst)
        return [np.ndarray(piece.shape, x.dtype, arena.data, dst).copy() for piece, dst in placed]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := sorted(set(bugs) - BUGS.keys()):
        raise ValueError(f"unknown bugs: {', '.join(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in NPU_TYPES + CPU_TYPES:
            return reference.run(call)
        return Job(call, frozenset(bugs)).run()

    return run
