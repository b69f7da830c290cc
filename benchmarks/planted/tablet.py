"""A C++ runtime for a tablet's Arm cores. It pads shapes to rank 5, folds whole axes, copies rows with memcpy or NEON,
and shares large copies among a pool of four threads."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "bfloat16-width": "The table of element sizes gives bfloat16 the size of a float.",
    "null-input-check": "The check for a missing input buffer does not exempt a tensor of no bytes.",
    "fold-reversed-axis": "Folding takes an axis for whole from its count alone, so also when it is reversed.",
    "fold-strided-outer": "Folding merges a whole axis into the one before it without asking for a step of 1 there.",
    "peeled-start-lost": "The loop over the axes beyond the fixed rank counts from 0, not from their start.",
    "pitch-in-16-bits": "The task descriptor holds the pitch between rows in a uint16_t.",
    "shard-remainder": "Each thread takes rows / threads rows, and nobody takes the remainder.",
    "chunk-rounded-down": "The chunks of a parallel memcpy are rounded down to a cache line instead of up.",
    "unrolled-load-typo": "The 64-byte NEON loop loads its fourth register from the third one's address.",
    "tail-pointer-stuck": "The 2-byte step of the NEON tail does not advance the source pointer.",
    "reverse-lane-width": "The NEON reversal of 8-byte elements uses the variant for 32-bit lanes.",
    "reverse-tail-restarts": "The scalar tail of the NEON reversal reads from the start of the run again.",
    "vld2-abs-step": "The vld2 path is chosen by the magnitude of the step, so also for -2.",
    "slice-count-at-least": "SLICE only checks that there are not fewer indices than axes.",
    "slice-begin-at-end": "SLICE requires begin < length, where begin == length is legal.",
    "slice-any-negative-size": "SLICE takes every negative size for the rest of the axis.",
    "slice-end-overflow": "SLICE tests begin + size in the index type, where it can overflow.",
    "slice-rest-unpadded": "SLICE resolves a size of -1 from the padded shape with the unpadded axis number.",
    "ellipsis-counts-new-axes": "The span of an ellipsis is worked out as if new axes took input axes.",
    "end-mask-by-axis": "The bit of end_mask is picked by the input axis, not by the entry.",
    "zero-stride-unchecked": "The check for a zero stride is missing, and Arm's division by zero gives 0.",
    "shrink-not-wrapped": "The negative index of a shrunk axis is range-checked, but stored without the length added.",
    "reverse-clamp-floor": "A range with a negative stride is clamped from below to 0 instead of -1.",
    "count-overflow": "The length of a range is rounded up as (distance + stride - 1) / stride in int32.",
    "offset-after-wrap": "With offset, begin is added to end after a negative end has been wrapped.",
    "axis-checked-after-padding": "The split axis is checked against the padded rank, so it may land on padding.",
    "split-divides-total": "SPLIT checks that num_splits divides the number of elements, not the axis length.",
    "vld3-planes-swapped": "The three-channel vld3 path of SPLIT stores its planes in BGR order.",
    "split-v-int64-as-int32": "SPLIT_V reads int64 sizes through an int32_t pointer.",
    "split-v-sum-stops": "The loop that sums the sizes of SPLIT_V has break for continue at the -1.",
    "split-v-short-sum": "SPLIT_V only checks that the sizes do not exceed the axis.",
    "split-v-empty-skips-output": "Skipping an empty piece of SPLIT_V also skips the step to the next output.",
}

RANK, THREADS, LINE, VECTOR = 5, 4, 64, 16
MEMCPY_BYTES, PARALLEL_BYTES = 256, 16384
MARGIN, ARENA_LIMIT = 4096, 1 << 27
WIDTHS = {"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "float16": 2, "bfloat16": 2}
WIDTHS |= {"float32": 4, "int32": 4, "uint32": 4, "float64": 8, "int64": 8, "uint64": 8}
STALE = np.random.default_rng(5).integers(0, 256, MARGIN, np.uint8)


class Axis(NamedTuple):
    length: int
    start: int
    step: int
    size: int


def whole(length: int) -> Axis:
    return Axis(length, 0, 1, length)


def padded(shape: Sequence[int]) -> list[int]:
    return [1] * (RANK - len(shape)) + list(shape)


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def sdiv(a: int, b: int) -> int:
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def grid(bases: Array, count: int, pitch: int) -> Array:
    return (bases[:, None] + np.arange(count) * pitch).ravel()


class Node:
    """One invocation. Addresses are byte offsets into an arena, which holds the input and then the outputs."""

    def __init__(self, bugs: frozenset[str], call: Call) -> None:
        self.bugs, self.call, self.shape = bugs, call, call.input.shape
        self.width = 4 if "bfloat16-width" in bugs and call.dtype == "bfloat16" else WIDTHS[call.dtype]
        self.outputs: list[tuple[int, Sequence[int]]] = []

    def run(self) -> list[Array]:
        x = self.call.input
        require(x.size > 0 or "null-input-check" not in self.bugs, "the input has no buffer")
        operators = {"slice": self.slice, "strided_slice": self.strided, "split": self.split, "split_v": self.split_v}
        operators[self.call.op](self.call.params)
        return [self.arena[at : at + math.prod(s) * x.itemsize].view(x.dtype).reshape(s) for at, s in self.outputs]

    def allocate(self, shapes: Sequence[Sequence[int]]) -> list[int]:
        x = self.call.input
        top = MARGIN + x.nbytes
        for shape in shapes:
            require(min(shape, default=0) >= 0, "an output has a negative length")
            top += -top % LINE
            self.outputs.append((top, shape))
            require(math.prod(n or 1 for n in shape) < 1 << 56 and len(shape) <= 64, "an output's size overflows")
            top += math.prod(shape) * self.width
        if top > ARENA_LIMIT:
            raise Crashed("SIGABRT in operator new")
        self.arena: Array = np.tile(STALE, top // MARGIN + 2)
        self.arena[MARGIN : MARGIN + x.nbytes] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
        return [at for at, _ in self.outputs]

    def move(self, dst: Array, src: Array, size: int, function: str) -> None:
        if size <= 0 or not dst.size:
            return
        last = self.arena.size - size
        if src.min() < 0 or max(src.max(), dst.max()) > last:
            raise Crashed(f"SIGSEGV in {function}")
        runs: Array = np.ndarray((last + 1,), f"V{size}", self.arena, strides=(1,))
        runs[dst] = runs[src]

    def copy_rows(self, dst: Array, src: Array, size: int) -> None:
        if size >= MEMCPY_BYTES:
            self.move(dst, src, size, "memcpy")
            return
        read = written = 0
        for _ in range(size // 64):
            fourth = 32 if "unrolled-load-typo" in self.bugs else 48
            self.move(dst + written, src + read, 48, "NeonCopy")
            self.move(dst + written + 48, src + read + fourth, VECTOR, "NeonCopy")
            read, written = read + 64, written + 64
        for part in (32, 16, 8, 4, 2, 1):
            if size & part:
                self.move(dst + written, src + read, part, "NeonCopy")
                written += part
                read += 0 if part == 2 and "tail-pointer-stuck" in self.bugs else part

    def gather_rows(self, dst: Array, src: Array, count: int, step: int) -> None:
        width = self.width
        blocks, tail = divmod(count, VECTOR // width)
        done = count - tail
        resume = done * step * width
        if step == -1:
            lane = 4 if width == 8 and "reverse-lane-width" in self.bugs else width
            stores, loads = grid(dst, blocks, VECTOR), grid(src + width - VECTOR, blocks, -VECTOR)
            lanes = VECTOR // lane
            self.move(grid(stores, lanes, lane), grid(loads + VECTOR - lane, lanes, -lane), lane, "NeonReverse")
            if "reverse-tail-restarts" in self.bugs:
                resume = 0
        elif (abs(step) if "vld2-abs-step" in self.bugs else step) == 2:
            self.move(grid(dst, done, width), grid(src, done, 2 * width), width, "NeonEveryOther")
        else:
            done, tail, resume = 0, count, 0
        self.move(grid(dst + done * width, tail, width), grid(src + resume, tail, step * width), width, "GatherRow")

    def parallel_memcpy(self, dst: Array, src: Array, size: int) -> None:
        share = -(-size // THREADS)
        chunk = (share if "chunk-rounded-down" in self.bugs else share + LINE - 1) // LINE * LINE
        for at in range(0, THREADS * chunk, chunk):
            self.move(dst + at, src + at, min(chunk, size - at), "memcpy")

    def shards(self, rows: int, size: int) -> list[range]:
        if rows * size < PARALLEL_BYTES or rows < THREADS:
            return [range(rows)]
        each = (rows if "shard-remainder" in self.bugs else rows + THREADS - 1) // THREADS
        return [range(at, min(at + each, rows)) for at in range(0, THREADS * each, each)]

    def fold(self, axes: list[Axis]) -> list[Axis]:
        """Merges whole trailing axes into one row, and pads to the fixed rank."""
        axes = list(axes)
        while len(axes) > 1:
            outer, inner = axes[-2:]
            if inner.size != inner.length or (inner.step != 1 and "fold-reversed-axis" not in self.bugs):
                break
            if outer.step != 1 and "fold-strided-outer" not in self.bugs:
                break
            n = inner.length
            axes[-2:] = [Axis(outer.length * n, outer.start * n, 1, outer.size * n)]
        return [whole(1)] * (RANK - len(axes)) + axes

    def copy_box(self, output: int, axes: list[Axis]) -> None:
        if any(axis.size == 0 for axis in axes):
            return
        *outer, row = axes = self.fold([axis._replace(step=1) if axis.size == 1 else axis for axis in axes])
        src = np.array([MARGIN + row.start * self.width])
        for i, axis in enumerate(outer):
            pitch = math.prod(inner.length for inner in axes[i + 1 :]) * self.width
            if i == len(outer) - 1 and "pitch-in-16-bits" in self.bugs:
                pitch &= 0xFFFF
            start = 0 if i < len(axes) - RANK and "peeled-start-lost" in self.bugs else axis.start
            src = src + start * pitch if axis.size == 1 else grid(src + start * pitch, axis.size, axis.step * pitch)
        size = row.size * self.width
        dst = output + np.arange(src.size) * size
        if row.step == 1 and src.size == 1 and size >= PARALLEL_BYTES:
            self.parallel_memcpy(dst, src, size)
            return
        for shard in self.shards(src.size, size):
            mine = slice(shard.start, shard.stop)
            if row.step == 1:
                self.copy_rows(dst[mine], src[mine], size)
            else:
                self.gather_rows(dst[mine], src[mine], row.size, row.step)

    def slice(self, p: Any) -> None:
        rank, given = len(self.shape), len(p.begin)
        enough = given >= rank if "slice-count-at-least" in self.bugs else given == rank
        require(enough and len(p.size) == given, "begin and size must match the input's rank")
        lengths = padded(self.shape)
        pad = len(lengths) - rank
        axes = []
        for i in range(rank):
            n, begin, size = lengths[pad + i], p.begin[i], p.size[i]
            require(0 <= begin < n if "slice-begin-at-end" in self.bugs else 0 <= begin <= n, "begin is out of range")
            if size < 0 if "slice-any-negative-size" in self.bugs else size == -1:
                size = lengths[i if "slice-rest-unpadded" in self.bugs else pad + i] - begin
            else:
                end = begin + size
                if "slice-end-overflow" in self.bugs:
                    end = signed(end, 64 if self.call.index_dtype == "int64" else 32)
                require(size >= 0 and end <= n, "size is out of range")
            axes.append(Axis(n, begin, 1, signed(size, 32)))
        self.copy_box(self.allocate([[axis.size for axis in axes]])[0], axes)

    def range_axis(self, p: Any, entry: int, axis: int) -> Axis:
        n, begin, end, step = self.shape[axis], p.begin[entry], p.end[entry], p.strides[entry]
        shift = begin if p.offset else 0
        if "offset-after-wrap" in self.bugs:
            end = (end + n if end < 0 else end) + shift
        else:
            end = end + shift + n if end + shift < 0 else end + shift
        begin += n if begin < 0 else 0
        first, stop = (0, n) if step > 0 else (n - 1, -1)
        low, high = (0, n) if step > 0 else (0 if "reverse-clamp-floor" in self.bugs else -1, n - 1)
        begin = first if p.begin_mask >> entry & 1 else min(max(begin, low), high)
        open_end = p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else entry) & 1
        end = stop if open_end else min(max(end, low), high)
        distance = end - begin if step > 0 else begin - end
        if distance <= 0:
            return Axis(n, 0, 1, 0)
        rounded = distance + abs(step) - 1
        return Axis(n, begin, step, sdiv(signed(rounded, 32) if "count-overflow" in self.bugs else rounded, abs(step)))

    def strided(self, p: Any) -> None:
        rank, entries = len(self.shape), len(p.begin)
        require(entries == len(p.end) == len(p.strides) and entries < 32, "begin, end and strides do not match")
        require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "there are several ellipses")
        used = (1 << entries) - 1
        without_axis = p.ellipsis_mask | (0 if "ellipsis-counts-new-axes" in self.bugs else p.new_axis_mask)
        span = rank - entries + (without_axis & used).bit_count()
        axes: list[Axis] = []
        shape: list[int] = []
        for i in range(entries):
            at = len(axes)
            if p.ellipsis_mask >> i & 1:
                covered = self.shape[at : at + max(span, 0)]
                axes += map(whole, covered)
                shape += covered
            elif p.new_axis_mask >> i & 1:
                shape.append(1)
            else:
                require(at < rank, "there are more indices than axes")
                require(p.strides[i] != 0 or "zero-stride-unchecked" in self.bugs, "a stride is 0")
                if p.shrink_axis_mask >> i & 1:
                    n, index = self.shape[at], p.begin[i]
                    require(p.strides[i] >= 0 and -n <= index < n, "a shrunk axis is out of range")
                    axes.append(Axis(n, index if "shrink-not-wrapped" in self.bugs else index % n, 1, 1))
                else:
                    axes.append(self.range_axis(p, i, at))
                    shape.append(axes[-1].size)
        rest = self.shape[len(axes) :]
        self.copy_box(self.allocate([[*shape, *rest]])[0], [*axes, *map(whole, rest)])

    def split_axis(self, axis: int) -> tuple[list[int], int]:
        """The padded shape, and the axis within it."""
        lengths = padded(self.shape)
        pad = len(lengths) - len(self.shape)
        axis += len(lengths) if axis < 0 else pad
        lowest = 0 if "axis-checked-after-padding" in self.bugs else pad
        require(lowest <= axis < len(lengths), "the axis is out of range")
        return lengths, axis

    def allocate_pieces(self, lengths: list[int], axis: int, sizes: list[int]) -> list[int]:
        pad = len(lengths) - len(self.shape)
        return self.allocate([[*lengths[:axis], size, *lengths[axis + 1 :]][pad:] for size in sizes])

    def copy_piece(self, output: int, lengths: list[int], axis: int, start: int, size: int) -> None:
        outer, inner = math.prod(lengths[:axis]), math.prod(lengths[axis + 1 :])
        self.copy_box(output, [whole(outer), Axis(lengths[axis] * inner, start * inner, 1, size * inner)])

    def deinterleave(self, outputs: list[int], pixels: int) -> None:
        channels, width = len(outputs), self.width
        body = pixels - pixels % (VECTOR // width)
        planes = outputs[::-1] if channels == 3 and "vld3-planes-swapped" in self.bugs else outputs
        for targets, offsets in ((planes, np.arange(body) * width), (outputs, np.arange(body, pixels) * width)):
            for channel, output in enumerate(targets):
                self.move(output + offsets, MARGIN + offsets * channels + channel * width, width, "NeonDeinterleave")

    def split(self, p: Any) -> None:
        require(self.call.index_dtype == "int32", "the axis must be int32")
        lengths, axis = self.split_axis(p.axis)
        dividend = math.prod(lengths) if "split-divides-total" in self.bugs else lengths[axis]
        require(p.num_splits > 0 and dividend % p.num_splits == 0, "the pieces are not equal")
        size = lengths[axis] // p.num_splits
        outputs = self.allocate_pieces(lengths, axis, [size] * p.num_splits)
        if 2 <= p.num_splits <= 4 and math.prod(lengths[axis:]) == p.num_splits and size == 1 and self.width <= 4:
            self.deinterleave(outputs, math.prod(lengths[:axis]))
            return
        for i, output in enumerate(outputs):
            self.copy_piece(output, lengths, axis, i * size, size)

    def split_v(self, p: Any) -> None:
        lengths, axis = self.split_axis(p.axis)
        sizes = list(p.size_splits)
        if self.call.index_dtype == "int64" and "split-v-int64-as-int32" in self.bugs:
            sizes = np.array(sizes, np.int64).view(np.int32)[: len(sizes)].tolist()
        require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "size_splits is malformed")
        left = lengths[axis]
        for size in sizes:
            if size == -1 and "split-v-sum-stops" in self.bugs:
                break
            left -= max(size, 0)
        require(left >= 0 if -1 in sizes or "split-v-short-sum" in self.bugs else left == 0, "the sizes do not add up")
        sizes = [left if size == -1 else size for size in sizes]
        outputs = self.allocate_pieces(lengths, axis, sizes)
        start = current = 0
        for size in sizes:
            if size == 0 and "split-v-empty-skips-output" in self.bugs:
                continue
            self.copy_piece(outputs[current], lengths, axis, start, size)
            start, current = start + size, current + 1


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in WIDTHS:
            return reference.run(call)
        return Node(frozenset(bugs), call).run()

    return run
