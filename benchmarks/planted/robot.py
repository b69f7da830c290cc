"""Imitates a C++17 inference library for a robot's Arm Cortex-A board: each operator builds strided copy plans,
which templates per element width run as NEON row copies on a pool of four threads."""

from __future__ import annotations

from collections.abc import Callable
from math import prod

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "complex-width": "ElementWidth() lists complex64 beside float32, so it gets the 4-byte template.",
    "axis-plain-char": "SPLIT_V keeps its axis in a plain char, which is unsigned on Arm.",
    "sizes-int32-pointer": "SPLIT_V reads size_splits through data<int32_t>() whatever their type.",
    "slice-rest-is-length": "SLICE turns a size of -1 into the axis length without taking begin off.",
    "slice-zero-is-rest": "SLICE tests size <= 0 for 'the rest', so a size of 0 takes it too.",
    "slice-begin-strict": "SLICE demands begin < length, which refuses an empty window at the end.",
    "slice-bound-without-begin": "SLICE's bounds check compares size with the length and leaves begin out.",
    "ellipsis-counts-new-axes": "The ellipsis subtracts all later entries from the axes left, new axes included.",
    "end-mask-by-axis": "end_mask is tested at the input axis instead of the entry.",
    "distance-abs": "The distance is std::abs(end - begin), so a range that runs the wrong way is not empty.",
    "shrink-unwrapped": "A shrunk axis is checked as a signed index, but the length is never added to a negative one.",
    "zero-stride-unchecked": "Nothing refuses a stride of 0, and sdiv quietly gives 0 for it.",
    "offset-as-count": "With offset, end is taken to count steps, and is multiplied by the stride.",
    "reverse-begin-clamp": "begin is clamped to the length, not the last index, under a negative stride too.",
    "reverse-end-floor": "end is clamped at 0, not -1, under a negative stride too.",
    "ceil-div-overflow": "CeilDiv() adds the stride to the distance in int32.",
    "axis-lower-bound": "NormalizeAxis() demands axis > -rank instead of >= -rank.",
    "split-modulo-mask": "SPLIT tests for a remainder with length & (num_splits - 1), as if for a power of two.",
    "inferred-from-prefix": "SPLIT_V fills in -1 inside the summing loop, from the sizes seen so far.",
    "short-sum-accepted": "SPLIT_V only checks that the sizes do not exceed the axis.",
    "piece-offset-by-index": "A piece starts at its index times its own size, as when all were equal.",
    "identity-by-count": "The whole-tensor memcpy is chosen by element count alone, so it swallows reversals.",
    "fuse-ignores-step": "Two loops are fused when the outer step equals the inner count, whatever the inner step.",
    "odometer-short-rewind": "On a carry, the odometer for deep nests rewinds by count - 1 steps after taking count.",
    "row-pitch-int16": "The row loop receives its source pitch in bytes as an int16_t.",
    "short-row-no-halfword": "The 8-4-2-1 ladder for rows under 16 bytes lacks its 2-byte rung.",
    "quad-tail-if": "After the 64-byte loop, the loop over single registers is an if instead of a while.",
    "reverse16-no-vext": "The 16-bit ReverseRow does vrev64q but does not swap the halves with vextq.",
    "gather-tail-source": "After the vld2/3/4 loop, the scalar tail resumes at src + i instead of src + i * step.",
    "unzip-byte-lanes": "The channel unzip advances its plane pointers by the lane count in bytes, not by 16.",
    "pool-drops-remainder": "ParallelFor gives each thread rows / threads rows, and nobody the remainder.",
    "pool-chunk-forwards": "When threads share one long row, a chunk's source offset ignores the row's step.",
}

Loop = tuple[int, int]  # count, and source step in elements
Plan = tuple[int, list[Loop], tuple[int, ...]]  # first element, loops from the outside in, output shape
Move = tuple[int, int, int, int, int]  # in bytes: to, from, size of an item, source step; then the number of items

THREADS, PARALLEL_BYTES, REGISTER, CACHE_LINE, UNROLLED_DEPTH, PAGE = 4, 16384, 16, 64, 4, 4096
UNSUPPORTED = ("string", "int4", "float8", "complex128")
NEIGHBOURS = (np.arange(PAGE) * 167 + 13).astype(np.uint8)  # what lies on either side of the input
ONE_ROW = np.zeros(1, np.int64)


def ensure(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def narrow(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def sdiv(a: int, b: int) -> int:
    """AArch64's division: it truncates, and does not trap on 0."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


class Node:
    """One operator's Prepare() and Eval()."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.p, self.bugs = call, call.params, bugs
        self.shape: tuple[int, ...] = call.input.shape
        self.pitch = [prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))]
        self.width: int = 4 if call.dtype == "complex64" and "complex-width" in bugs else call.input.itemsize
        self.heap: Array = np.concatenate([NEIGHBOURS, np.frombuffer(call.input.tobytes(), np.uint8), NEIGHBOURS])
        self.arena: Array = np.empty(0, np.uint8)

    def slice(self) -> list[Plan]:
        ensure(len(self.p.begin) == len(self.p.size) == len(self.shape), "Slice: need one begin and size per axis")
        first, loops = 0, []
        for begin, size, n, pitch in zip(self.p.begin, self.p.size, self.shape, self.pitch, strict=True):
            ensure(0 <= begin <= n - ("slice-begin-strict" in self.bugs), "Slice: begin out of range")
            if size == -1 or (size <= 0 and "slice-zero-is-rest" in self.bugs):
                size = n if "slice-rest-is-length" in self.bugs else n - begin
            else:
                room = n if "slice-bound-without-begin" in self.bugs else n - begin
                ensure(0 <= size <= room, "Slice: size out of range")
            first += begin * pitch
            loops.append((size, pitch))
        return [(first, loops, tuple(count for count, _ in loops))]

    def classify(self, entry: int) -> str:
        order = ("ellipsis", "new_axis", "shrink_axis")
        return next((kind for kind in order if getattr(self.p, f"{kind}_mask") >> entry & 1), "range")

    def resolve_range(self, entry: int, axis: int) -> tuple[int, int]:
        p, n = self.p, self.shape[axis]
        begin, end, stride = p.begin[entry], p.end[entry], p.strides[entry]
        if p.offset:
            end = begin + end * (stride if "offset-as-count" in self.bugs else 1)
        low, high = (0, n) if stride >= 0 else (-1, n - 1)
        begin = min(max(begin + n if begin < 0 else begin, low), n if "reverse-begin-clamp" in self.bugs else high)
        end = min(max(end + n if end < 0 else end, 0 if "reverse-end-floor" in self.bugs else low), high)
        if p.begin_mask >> entry & 1:
            begin = low if stride >= 0 else high
        if p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else entry) & 1:
            end = high if stride >= 0 else low
        distance = end - begin if stride >= 0 else begin - end
        if "distance-abs" in self.bugs:
            distance = abs(distance)
        if distance <= 0:
            return begin, 0
        total = distance + abs(stride) - 1
        return begin, max(0, sdiv(narrow(total, 32) if "ceil-div-overflow" in self.bugs else total, abs(stride)))

    def strided_slice(self) -> list[Plan]:
        p, rank = self.p, len(self.shape)
        ensure(len(p.begin) == len(p.end) == len(p.strides) < 32, "StridedSlice: bad index vectors")
        ensure((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "StridedSlice: more than one ellipsis")
        kinds = [self.classify(entry) for entry in range(len(p.begin))]
        ensure(kinds.count("range") + kinds.count("shrink_axis") <= rank, "StridedSlice: too many indices")
        first = axis = 0
        loops: list[Loop] = []
        for entry, kind in enumerate([*kinds, "ellipsis"]):
            if kind == "ellipsis":
                later = kinds[entry + 1 :]
                taken = len(later) - (0 if "ellipsis-counts-new-axes" in self.bugs else later.count("new_axis"))
                while axis < rank - taken:
                    loops.append((self.shape[axis], self.pitch[axis]))
                    axis += 1
            elif kind == "new_axis":
                loops.append((1, 0))
            else:
                begin, stride, n = p.begin[entry], p.strides[entry], self.shape[axis]
                ensure(stride != 0 or "zero-stride-unchecked" in self.bugs, "StridedSlice: stride is 0")
                if kind == "shrink_axis":
                    ensure(stride >= 0 and -n <= begin < n, "StridedSlice: bad index on a shrunk axis")
                    begin += n if begin < 0 and "shrink-unwrapped" not in self.bugs else 0
                else:
                    begin, count = self.resolve_range(entry, axis)
                    loops.append((count, stride * self.pitch[axis]))
                first += begin * self.pitch[axis]
                axis += 1
        return [(first, loops, tuple(count for count, _ in loops))]

    def normalize_axis(self, axis: int) -> int:
        rank = len(self.shape)
        ensure(-rank + ("axis-lower-bound" in self.bugs) <= axis < rank, "axis out of range")
        return axis % rank

    def pieces(self, axis: int, sizes: list[int]) -> list[Plan]:
        outer, inner, start, plans = prod(self.shape[:axis]), self.pitch[axis], 0, []
        for i, size in enumerate(sizes):
            first = (i * size if "piece-offset-by-index" in self.bugs else start) * inner
            loops = [(outer, self.shape[axis] * inner), (size * inner, 1)]
            plans.append((first, loops, (*self.shape[:axis], size, *self.shape[axis + 1 :])))
            start += size
        return plans

    def split(self) -> list[Plan]:
        ensure(self.call.index_dtype == "int32", "Split: axis must be int32")
        axis, count = self.normalize_axis(self.p.axis), self.p.num_splits
        ensure(count >= 1, "Split: num_splits must be positive")
        n = self.shape[axis]
        remainder = n & (count - 1) if "split-modulo-mask" in self.bugs else n % count
        ensure(remainder == 0, "Split: uneven split")
        return self.pieces(axis, [n // count] * count)

    def split_v(self) -> list[Plan]:
        axis = self.normalize_axis(self.p.axis & 0xFF if "axis-plain-char" in self.bugs else self.p.axis)
        sizes, n = list(self.p.size_splits), self.shape[axis]
        if "sizes-int32-pointer" in self.bugs:
            sizes = np.array(sizes, self.call.index_dtype).view(np.int32)[: len(sizes)].tolist()
        ensure(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "SplitV: bad size_splits")
        known = sum(size for size in sizes if size != -1)
        ensure(known <= n, "SplitV: sizes exceed the axis")
        if -1 in sizes:
            at = sizes.index(-1)
            sizes[at] = n - (sum(sizes[:at]) if "inferred-from-prefix" in self.bugs else known)
        else:
            ensure(known == n or "short-sum-accepted" in self.bugs, "SplitV: sizes fall short of the axis")
        return self.pieces(axis, sizes)

    def fuse(self, loops: list[Loop]) -> list[Loop]:
        fused: list[Loop] = []
        for count, step in (loop for loop in loops if loop[0] != 1):
            if fused and fused[-1][1] == count * (1 if "fuse-ignores-step" in self.bugs else step):
                count *= fused.pop()[0]
            fused.append((count, step))
        return fused or [(1, 1)]

    def row_starts(self, outer: list[Loop]) -> Array:
        """Byte offsets of the source rows: from nested loops, or from an odometer if the nest is too deep."""
        starts, drift = ONE_ROW, 0
        for depth, (count, step) in enumerate(reversed(outer)):
            step *= self.width
            if depth == 0 and "row-pitch-int16" in self.bugs:
                step = narrow(step, 16)
            starts = np.add.outer(np.arange(count) * (step + drift), starts).ravel()
            if len(outer) >= UNROLLED_DEPTH and "odometer-short-rewind" in self.bugs:
                drift = drift * count + step
        return starts

    def copy_row(self, size: int) -> list[Move]:
        if size < REGISTER:
            moves, done = [], 0
            for rung in (8, 4, 1) if "short-row-no-halfword" in self.bugs else (8, 4, 2, 1):
                if size & rung:
                    moves.append((done, done, rung, rung, 1))
                    done += rung
            return moves
        registers = size % 64 // REGISTER
        body = size // 64 * 64 + REGISTER * (min(registers, 1) if "quad-tail-if" in self.bugs else registers)
        last = size - REGISTER  # a ragged end is one more register, which overlaps the body
        return [(0, 0, body, body, 1), (last, last, REGISTER, REGISTER, int(size % REGISTER > 0))]

    def transfer(self, to: Array, source: Array, moves: list[Move], site: str) -> None:
        """Makes the same moves in every row."""
        for dst, src, size, step, count in moves:
            if not count or not to.size:
                continue
            back, span = min(0, (count - 1) * step), abs((count - 1) * step) + size
            reads, writes = source + (PAGE + src + back), to + dst
            if reads.min() < 0 or reads.max() + span > self.heap.size:
                raise Crashed(f"SIGSEGV in {site}")
            item = np.dtype(f"V{size}")
            heap: Array = np.ndarray((self.heap.size - span + 1, count), item, self.heap, -back, (1, step))
            arena: Array = np.ndarray((self.arena.size - count * size + 1, count), item, self.arena, 0, (1, size))
            arena[writes] = heap[reads]

    def rows(self, to: Array, source: Array, count: int, step: int) -> None:
        w, lanes = self.width, REGISTER // self.width
        if step == -1 and count >= lanes:  # ReverseRow: vrev64q turns each half of a register, vextq swaps them
            blocks = np.arange(count // lanes) * REGISTER
            halves = (8, 0) if w == 2 and "reverse16-no-vext" in self.bugs else (0, 8)
            moves = [(dst, -src, w, -w, lanes // 2) for dst, src in zip((0, 8), halves, strict=True)]
            self.transfer(np.add.outer(to, blocks).ravel(), np.add.outer(source, -blocks).ravel(), moves, "ReverseRow")
            to, source, count = to + blocks.size * REGISTER, source - blocks.size * REGISTER, count % lanes
        if step == 1:
            self.transfer(to, source, self.copy_row(count * w), "CopyRow")
            return
        done = (count - 1) // lanes * lanes if 2 <= step <= 4 else 0  # vldN must not read past the last element
        resume = done if "gather-tail-source" in self.bugs else done * step
        moves = [(0, 0, w, step * w, done), (done * w, resume * w, w, step * w, count - done)]
        self.transfer(to, source, moves, "GatherRow")

    def copy(self, at: int, plan: Plan) -> None:
        first, loops, shape = plan
        w, total = self.width, prod(shape)
        if not total:
            return
        forwards = "identity-by-count" in self.bugs or all(step > 0 for count, step in loops if count > 1)
        if total == self.call.input.size and forwards:
            self.transfer(ONE_ROW + at, ONE_ROW, [(0, 0, total * w, 0, 1)], "memcpy")
            return
        *outer, (count, step) = self.fuse(loops)
        source = self.row_starts(outer) + first * w
        to = at + np.arange(source.size) * (count * w)
        if total * w < PARALLEL_BYTES:
            self.rows(to, source, count, step)
        elif source.size >= THREADS:
            covered = source.size // THREADS * THREADS if "pool-drops-remainder" in self.bugs else source.size
            self.rows(to[:covered], source[:covered], count, step)
        else:  # too few rows to go round: each thread takes whole cache lines of every row
            chunk = -(-count * w // (THREADS * CACHE_LINE)) * CACHE_LINE // w
            for start in range(0, count, chunk):
                skip = start if "pool-chunk-forwards" in self.bugs else start * step
                self.rows(to + start * w, source + skip * w, min(chunk, count - start), step)

    def unzip(self, places: list[int], pixels: int) -> None:
        """Two to four interleaved channels into planes, with one vldN for a register of each."""
        w, lanes, step = self.width, REGISTER // self.width, len(places) * self.width
        blocks, done = np.arange(pixels // lanes), pixels // lanes * lanes
        advance = lanes if "unzip-byte-lanes" in self.bugs else REGISTER
        for channel, at in enumerate(places):
            self.transfer(at + blocks * advance, blocks * (lanes * step), [(0, channel * w, w, step, lanes)], "Unzip")
            tail = (blocks.size * advance, done * step + channel * w, w, step, pixels - done)
            self.transfer(ONE_ROW + at, ONE_ROW, [tail], "Unzip")

    def run(self) -> list[Array]:
        plans: list[Plan] = getattr(self, self.call.op)()
        dtype, places, top = self.call.input.dtype, [], 0
        for _, _, shape in plans:
            places.append(top)
            top += -(-prod(shape) * dtype.itemsize // REGISTER) * REGISTER
        self.arena = np.full(top, 0xCD, np.uint8)
        channels = len(plans)
        if 2 <= channels <= 4 and all(loops[0][1] == channels and loops[1][0] == 1 for _, loops, _ in plans):
            self.unzip(places, plans[0][1][0][0])
        else:
            for at, plan in zip(places, plans, strict=True):
                self.copy(at, plan)
        return [
            self.arena[at : at + prod(shape) * dtype.itemsize].view(dtype).reshape(shape)
            for at, (_, _, shape) in zip(places, plans, strict=True)
        ]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype.startswith(UNSUPPORTED):
            return reference.run(call)
        return Node(call, on).run()

    return run
