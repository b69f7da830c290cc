"""A just-in-time compiler: each call becomes a loop nest, which is fused, peeled, vectorised and unrolled.
The code that it emits is a list of looped moves, which a small simulated machine runs on bytes."""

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
    "wide-size-load": "SLICE reads a run-time int64 size vector with 32-bit loads at 4-byte steps.",
    "begin-at-length": "SLICE refuses a begin equal to the length of an axis that is not empty.",
    "size-guard": "SLICE compares size with the whole axis, not with what is left after begin.",
    "reciprocal-trips": "The trip count divides by the stride with a fixed-point reciprocal that is rounded down.",
    "downward-floor": "With a negative stride, begin is clamped to 0 from below, not to -1.",
    "end-bit-by-axis": "end_mask is indexed by the input axis, not by the entry.",
    "new-axis-place": "A new axis is inserted into the output shape at its entry's number.",
    "ellipsis-span": "The span of an ellipsis counts the new axes after it as if they took input axes.",
    "offset-dropped-down": "offset is applied only when the stride is positive.",
    "short-stride": "A stride is stored in a 16-bit field of the axis descriptor.",
    "shrink-unwrapped": "A shrunk axis is checked with its wrapped index, but lowered with the raw one.",
    "first-axis-negative": "The split axis check refuses -rank.",
    "divides-by-mask": "SPLIT tests divisibility with length & (count - 1), whatever the count.",
    "piece-shift": "SPLIT turns the multiplication by the piece length into a shift for any even length.",
    "inferred-advance": "SPLIT_V computes the starts from the sizes as given, before -1 is filled in.",
    "inferred-zero": "SPLIT_V refuses an inferred size of 0.",
    "cache-phase": "The code cache's key omits the source alignment that the peeling was chosen for.",
    "zero-trip": "The pass that drops one-trip loops also drops zero-trip loops.",
    "fuse-direction": "Loop fusion compares the magnitudes of the source steps and ignores their signs.",
    "fuse-ragged": "Loop fusion divides the outer step by the inner one and ignores the remainder.",
    "interchange-stores": "Loop interchange swaps the counts and source steps, but leaves the destination dense.",
    "jam-leftover": "The rows left over by unroll-and-jam start one source step per group, not four.",
    "jam-displacement": "A jammed row's displacement gets the signed 8-bit encoding if its magnitude is below 256.",
    "trip-register": "The vector loop's trip count is loaded with an 8-bit immediate.",
    "peel-not-deducted": "The number of whole vectors is computed without deducting the peeled head.",
    "unroll-mask": "The vectors left over by unrolling are counted with & (factor - 1), also for a factor of 3.",
    "tail-mask": "The lane mask of a 64-byte tail is built in a 32-bit register.",
    "overlap-forward": "The overlapping tail steps its source back as if the row ran forwards.",
    "reverse-in-lane": "A reversing shuffle lacks the permute that swaps its 16-byte lanes.",
    "pack-saturates": "The stride-2 path narrows zero-extended 16-bit elements with a signed saturating pack.",
    "gather-scale": "A gather's scale field is capped at 4, also for 8-byte elements.",
    "scalar-register": "Scalar moves of 8-byte elements load a 32-bit register, which clears the upper half.",
}

GUARD, POISON = 256, 0xA5  # readable bytes on each side of the input, and what fresh memory holds
MAX_RANK = 8
DTYPES = {"bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"}
DTYPES |= {"float16", "bfloat16", "float32", "float64", "complex64"}


class Span(NamedTuple):  # the indices taken on one input axis
    start: int
    step: int
    trips: int


class Loop(NamedTuple):  # the steps are in bytes
    trips: int
    src: int
    dst: int


class Move(NamedTuple):  # copies one element in each iteration of its loops
    src: int
    dst: int
    loops: tuple[Loop, ...]
    unit: str = "vector"
    align: int = 1  # the address of each row's first load must be a multiple of this


Piece = tuple[list[Span], list[int]]  # one output: a span for each input axis, and its shape


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def lower_slice(call: Call, on: frozenset[str]) -> list[Piece]:
    shape, begins, sizes = call.input.shape, call.params.begin, list(call.params.size)
    require(len(begins) == len(sizes) == len(shape), "begin and size need one entry per axis")
    if "wide-size-load" in on and call.index_mode == "runtime" and call.index_dtype == "int64":
        sizes = [signed(size >> shift, 32) for size in sizes for shift in (0, 32)][: len(shape)]
    spans = []
    for begin, size, n in zip(begins, sizes, shape, strict=True):
        require(0 <= begin <= (max(n - 1, 0) if "begin-at-length" in on else n), "begin is outside the axis")
        require(-1 <= size <= (n if "size-guard" in on else n - begin), "size is outside the axis")
        spans.append(Span(begin, 1, n - begin if size == -1 else size))
    return [(spans, [span.trips for span in spans])]


def lower_range(p: Any, i: int, axis: int, n: int, on: frozenset[str]) -> Span:
    begin, end, step = p.begin[i], p.end[i], p.strides[i]
    if p.offset and (step > 0 or "offset-dropped-down" not in on):
        end += begin
    if "short-stride" in on:
        step = signed(step, 16)
    if step == 0:
        raise Crashed("trip count: division by zero")
    low, high = (0, n) if step > 0 else (-1, n - 1)
    begin = min(max(begin + n if begin < 0 else begin, 0 if "downward-floor" in on else low), high)
    end = min(max(end + n if end < 0 else end, low), high)
    if p.begin_mask >> i & 1:
        begin = low if step > 0 else high
    if p.end_mask >> (axis if "end-bit-by-axis" in on else i) & 1:
        end = high if step > 0 else low
    last = (end - begin if step > 0 else begin - end) - 1
    more = last * (2**32 // abs(step)) >> 32 if "reciprocal-trips" in on else last // abs(step)
    return Span(begin, step, more + 1 if last >= 0 else 0)


def lower_strided(call: Call, on: frozenset[str]) -> list[Piece]:
    p, shape = call.params, call.input.shape
    require(len(p.begin) == len(p.end) == len(p.strides) < 32, "the index vectors differ in length or are too long")
    require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() < 2, "there is more than one ellipsis")
    new = p.new_axis_mask
    kinds = ["..." if p.ellipsis_mask >> i & 1 else "new" if new >> i & 1 else "axis" for i in range(len(p.begin))]
    require(kinds.count("axis") <= len(shape), "there are more entries than axes")
    spans: list[Span] = []
    out: list[int] = []
    for i, kind in enumerate([*kinds, "..."]):  # the added ellipsis takes any axes that are left
        axis = len(spans)
        if kind == "...":
            later = kinds[i + 1 :]
            whole = shape[axis : max(len(shape) - (len(later) if "ellipsis-span" in on else later.count("axis")), 0)]
            spans += [Span(0, 1, n) for n in whole]
            out += whole
        elif kind == "new":
            out.insert(i if "new-axis-place" in on else len(out), 1)
        elif p.shrink_axis_mask >> i & 1:
            index = p.begin[i] + shape[axis] if p.begin[i] < 0 else p.begin[i]
            require(p.strides[i] > 0 and 0 <= index < shape[axis], "a shrunk axis has a bad stride or index")
            spans.append(Span(p.begin[i] if "shrink-unwrapped" in on else index, 1, 1))
        else:
            require(p.strides[i] != 0, "a stride is 0")
            spans.append(lower_range(p, i, axis, shape[axis], on))
            out.append(spans[-1].trips)
    return [(spans, out)]


def lower_split(call: Call, on: frozenset[str]) -> list[Piece]:
    p, shape = call.params, call.input.shape
    require(-len(shape) + ("first-axis-negative" in on) <= p.axis < len(shape), "the axis is out of range")
    axis, n = p.axis % len(shape), shape[p.axis]
    if call.op == "split":
        count = p.num_splits
        require(call.index_dtype == "int32" and count > 0, "the axis must be int32 and num_splits positive")
        require(not (n & count - 1 if "divides-by-mask" in on else n % count), "num_splits does not divide the axis")
        sizes = [n // count] * count
        shift = sizes[0] > 0 and (sizes[0] % 2 == 0 if "piece-shift" in on else sizes[0].bit_count() == 1)
        starts = [i << sizes[0].bit_length() - 1 if shift else i * sizes[0] for i in range(count)]
    else:
        given = list(p.size_splits)
        require(bool(given) and min(given) >= -1 and given.count(-1) < 2, "size_splits is malformed")
        rest = n - sum(size for size in given if size != -1)
        require(rest >= ("inferred-zero" in on) if -1 in given else rest == 0, "the sizes do not add up to the axis")
        sizes, starts = [rest if size == -1 else size for size in given], [0]
        for size in (given if "inferred-advance" in on else sizes)[:-1]:
            starts.append(starts[-1] + size)
    pieces = []
    for start, size in zip(starts, sizes, strict=True):
        spans = [Span(start, 1, size) if a == axis else Span(0, 1, length) for a, length in enumerate(shape)]
        pieces.append((spans, [span.trips for span in spans]))
    return pieces


class Compiler:
    """Specialises loop nests for one element type. The outputs of a call share the code that they can."""

    def __init__(self, call: Call, on: frozenset[str]) -> None:
        self.on, self.item = on, call.input.itemsize
        self.scalar = "low-half" if "scalar-register" in on and self.item == 8 else "scalar"
        self.cache: dict[tuple[tuple[Loop, ...], int], list[Move]] = {}

    def code(self, nest: Sequence[Loop], phase: int) -> list[Move]:
        key = tuple(nest), 0 if "cache-phase" in self.on else phase
        if key not in self.cache:
            self.cache[key] = self.emit(self.simplify(nest), phase)
        return self.cache[key]

    def simplify(self, nest: Sequence[Loop]) -> list[Loop]:
        """Drops one-trip loops, fuses neighbours, and moves a long loop inside a very short strided one."""
        loops: list[Loop] = []
        for loop in nest:
            if loop.trips == 1 or (loop.trips == 0 and "zero-trip" in self.on):
                continue
            if loops and self.continues(loops[-1], loop):
                loops.append(loop._replace(trips=loops.pop().trips * loop.trips))
            else:
                loops.append(loop)
        if len(loops) > 1 and loops[-1].trips < 4 and loops[-1].src != self.item and loops[-2].trips >= 8:
            a, b = loops[-1], loops[-2]
            if "interchange-stores" in self.on:
                a, b = a._replace(dst=b.trips * self.item), b._replace(dst=self.item)
            loops[-2:] = a, b
        return loops or [Loop(1, self.item, self.item)]

    def continues(self, outer: Loop, inner: Loop) -> bool:
        a, b = (abs(outer.src), abs(inner.src)) if "fuse-direction" in self.on else (outer.src, inner.src)
        return b != 0 and a // b == inner.trips and (a % b == 0 or "fuse-ragged" in self.on)

    def emit(self, loops: list[Loop], phase: int) -> list[Move]:
        if any(loop.trips == 0 for loop in loops):
            return []
        *outer, row = loops
        nests = [(0, 0, outer)]
        if outer and outer[-1].trips >= 4 and row.trips * self.item <= 32:  # unroll and jam short rows, four at a time
            trips, src, dst = outer[-1]
            groups, left = divmod(trips, 4)
            near = signed(src, 8) if "jam-displacement" in self.on and abs(src) < 256 else src
            done = groups if "jam-leftover" in self.on else 4 * groups
            nests = [
                (0, 0, [*outer[:-1], Loop(groups, 4 * src, 4 * dst), Loop(4, near, dst)]),
                (done * src, 4 * groups * dst, [*outer[:-1], Loop(left, src, dst)]),
            ]
        body = self.row(row, phase if all(loop.src % 64 == 0 for loop in outer) else None)
        return [m._replace(src=m.src + s, dst=m.dst + d, loops=(*rows, *m.loops)) for s, d, rows in nests for m in body]

    def row(self, row: Loop, phase: int | None) -> list[Move]:
        """The innermost loop: a peeled head, unrolled vectors, single vectors and a tail."""
        on, item, (n, src, dst) = self.on, self.item, row
        width = next((w for w in (64, 32, 16) if w <= n * item), 0)
        if not width or dst != item:
            return [Move(0, 0, (row,), self.scalar)]
        lanes = width // item
        align = width if phase is not None and src == item and n >= 4 * lanes else 1
        head = -(phase or 0) % align // item
        vectors = (n if "peel-not-deducted" in on else n - head) // lanes
        factor = 4 if vectors >= 16 else 3 if vectors >= 6 else 2 if vectors >= 4 else 1
        trips, singles = vectors // factor, vectors & factor - 1 if "unroll-mask" in on else vectors % factor
        rounds = Loop(trips & 0xFF if "trip-register" in on else trips, factor * lanes * src, factor * width)
        code = [
            Move(0, 0, (Loop(head, src, dst),), self.scalar),
            self.vector(head, (rounds, Loop(factor, lanes * src, width)), row, lanes)._replace(align=align),
            self.vector(head + trips * factor * lanes, (Loop(singles, lanes * src, width),), row, lanes),
        ]
        at = head + vectors * lanes
        if (tail := n - at) <= 0:
            return code
        if width == 64:  # only the widest registers have masks
            return [*code, Move(at * src, at * dst, (Loop(min(tail, 32) if "tail-mask" in on else tail, src, dst),))]
        if abs(src) != item:
            return [*code, Move(at * src, at * dst, (Loop(tail, src, dst),), self.scalar)]
        last = self.vector(at, (), row, lanes)  # one more vector, moved back so that it ends with the row
        back = lanes - tail
        source = last.src - back * (item if "overlap-forward" in on else src)
        return [*code, last._replace(src=source, dst=last.dst - back * dst)]

    def vector(self, at: int, loops: tuple[Loop, ...], row: Loop, lanes: int) -> Move:
        """Selects the instruction for whole vectors, from element `at` of the row."""
        item, src, dst = self.item, at * row.src, at * row.dst
        if row.src == -item:  # reverse each 16-byte lane, then the order of the lanes
            parts = lanes * item // 16
            src, step = (src - 16 * (parts - 1), 16) if "reverse-in-lane" in self.on else (src, -16)
            return Move(src, dst, (*loops, Loop(parts, step, 16), Loop(16 // item, -item, item)))
        if row.src == 2 * item:  # two loads, of which the even elements are packed
            unit = "saturate" if "pack-saturates" in self.on and item == 2 else "vector"
            return Move(src, dst, (*loops, Loop(lanes, row.src, item)), unit)
        scale = min(item, 4) if "gather-scale" in self.on and row.src != item else item
        return Move(src, dst, (*loops, Loop(lanes, row.src // item * scale, item)))


def window(memory: Array, start: int, trips: list[int], steps: list[int], item: int, site: str) -> Array:
    reach = [(n - 1) * step for n, step in zip(trips, steps, strict=True)]
    if start + sum(min(r, 0) for r in reach) < 0 or start + sum(max(r, 0) for r in reach) + item > memory.size:
        raise Crashed(site)
    return np.ndarray(trips, f"u{item}", memory.data, start, steps)


def execute(code: list[Move], source: Array, base: int, target: Array, item: int) -> None:
    for move in code:
        trips = [loop.trips for loop in move.loops]
        if 0 in trips:
            continue
        if (base + move.src) % move.align:
            raise Crashed("generated code: misaligned vector load")
        loads, stores = [loop.src for loop in move.loops], [loop.dst for loop in move.loops]
        values = window(source, base + move.src, trips, loads, item, "generated code: load out of bounds")
        places = window(target, move.dst, trips, stores, item, "generated code: store out of bounds")
        if move.unit == "saturate":
            values = np.minimum(values, 0x7FFF)
        elif move.unit == "low-half":
            values = values & 0xFFFFFFFF
        places[...] = values


LOWERINGS = {"slice": lower_slice, "strided_slice": lower_strided, "split": lower_split, "split_v": lower_split}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        x, item = call.input, call.input.itemsize
        if call.context or call.dtype not in DTYPES or x.ndim > MAX_RANK:
            return reference.run(call)
        pieces, compiler = LOWERINGS[call.op](call, on), Compiler(call, on)
        source = np.full(x.nbytes + 2 * GUARD, POISON, np.uint8)
        source[GUARD:-GUARD] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
        pitches = [math.prod(x.shape[axis + 1 :]) * item for axis in range(x.ndim)]
        outputs = []
        for spans, shape in pieces:
            base, nest, size = GUARD, list[Loop](), item
            for span, pitch in zip(spans[::-1], pitches[::-1], strict=True):
                base += span.start * pitch
                nest.insert(0, Loop(span.trips, span.step * pitch, size))
                size *= span.trips
            target = np.full(size, POISON, np.uint8)
            execute(compiler.code(nest, base % 64), source, base, target, item)
            outputs.append(target.view(x.dtype).reshape(shape))
        return outputs

    return run
