"""Imitates the firmware of a smart image sensor. An offline tool turns each operator into a list of 2-D DMA
descriptors with narrow fields, and a small loop plays the list from the frame bank into the result bank."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-read-as-words": "An int64 index vector is read through an int32 pointer, so high words become entries.",
    "list-never-patched": "The list that was built for the first frame's run-time indices is played for later ones.",
    "complex-one-word": "The table of element widths gives complex64 the four bytes of one component.",
    "rest-ignores-begin": "SLICE turns a size of -1 into the axis length and does not subtract begin.",
    "begin-at-end-refused": "SLICE checks begin with < where an empty window at the end of the axis needs <=.",
    "bound-omits-begin": "SLICE compares size with the axis length rather than with what is left after begin.",
    "ellipsis-counts-new-axes": "The ellipsis leaves an input axis for every other entry, new axes included.",
    "end-mask-by-axis": "The bit of end_mask is picked by the input axis rather than by the entry.",
    "shrink-not-wrapped": "A shrunk axis checks a negative index but takes its address from the raw value.",
    "zero-stride-unchecked": "Nothing refuses a stride of 0 before the count is divided by it.",
    "offset-flag-dropped": "The options parser does not read offset, so end is always absolute.",
    "reverse-floor-zero": "A backward range clamps its bounds at 0 rather than -1, and cannot reach element 0.",
    "count-overflows": "The count is rounded up as (distance + stride - 1) / stride in int32.",
    "crossed-range-abs": "The distance of a range is taken with abs, so bounds that cross give elements.",
    "axis-modulo-rank": "The split axis is reduced modulo the rank before its range is checked.",
    "negative-axis-nhwc": "SPLIT adds 4 to a negative axis, as if every tensor were NHWC.",
    "rest-from-prefix": "SPLIT_V gives the -1 piece all that the pieces before it leave, forgetting later ones.",
    "short-sum-accepted": "SPLIT_V refuses sizes that add up to too much, but not to too little.",
    "alias-offset-in-elements": "Pieces that alias the frame get their start in elements rather than bytes.",
    "passthrough-by-volume": "The pass-through test compares element counts only, so a mirrored frame passes it.",
    "empty-piece-ends-list": "An empty output breaks out of the loop over outputs instead of being skipped.",
    "fuse-ignores-direction": "Two loops are fused if their steps agree in magnitude, whatever their signs.",
    "beat-ignores-address": "The beat is chosen without looking at the source address, whose low bits the bus drops.",
    "beat-ignores-pitch": "The beat is chosen without looking at the outer steps, so later rows are misaligned.",
    "step-zero-extended": "The player loads the signed 8-bit column step as an unsigned byte.",
    "pitch-unchecked": "A loop becomes the rows of a descriptor with no test that its pitch fits 16 bits.",
    "strip-advance-dense": "The next strip of a long line starts one beat per column on, whatever the column step.",
    "band-advance-dense": "The next band of rows is read at the destination's pitch rather than the source's.",
    "cols-field-overflows": "Strips are cut at 4096 columns, one more than the 12-bit count can hold.",
    "plane-counters-swapped": "The planes' source addresses are listed with the outermost loop counting fastest.",
    "ring-overwrites-slot": "The player refills the ring with one descriptor too many, over the slot that is next.",
    "mirror-swaps-bytes": "The mirror mode reverses a line by bytes, and is chosen for 16-bit pixels as well.",
}

WIDTHS = {
    **dict.fromkeys(("bool", "int8", "uint8"), 1),
    **dict.fromkeys(("int16", "uint16", "float16", "bfloat16"), 2),
    **dict.fromkeys(("int32", "uint32", "float32"), 4),
    **dict.fromkeys(("int64", "uint64", "float64", "complex64"), 8),
}
BUS = 8  # bytes in the widest beat, and the alignment of every buffer
MAX_COLS, MAX_ROWS = 4095, 255
RING = 64  # descriptors that the engine can see at once
MARGIN = 4096  # mapped bytes on either side of a bank's buffers

Shape = tuple[int, ...]
Range = tuple[int, int, int]  # first index, count, stride
Loop = tuple[int, int]  # count, source step in bytes; the destination is always dense
Crop = tuple[list[Range], Shape]  # a range for each input axis, and the output's shape


class Chain(NamedTuple):
    """Consecutive descriptors that differ only in their addresses."""

    src: Array
    dst: Array
    beat: int  # bytes that move at once
    cols: int  # 12 bits
    rows: int  # 8 bits
    step: int  # in beats, 8 bits, signed
    pitch: int  # in bytes, 16 bits, signed
    dst_pitch: int


def signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def require(condition: object, message: str) -> None:
    if not condition:
        raise Refused(message)


class Parser:
    """The tool's front end: checks an operator and states each output as a crop of the input."""

    def __init__(self, bugs: frozenset[str], call: Call) -> None:
        self.bugs, self.shape, self.wide = bugs, call.input.shape, call.index_dtype == "int64"

    def vector(self, values: Sequence[int]) -> list[int]:
        if self.wide and "int64-read-as-words" in self.bugs:
            return [int(word) for word in np.array(values, "<i8").view("<i4")[: len(values)]]
        return list(values)

    def slice(self, p: Any) -> list[Crop]:
        require(len(p.begin) == len(p.size) == len(self.shape), "begin and size need one entry per axis")
        ranges = []
        for begin, size, n in zip(self.vector(p.begin), self.vector(p.size), self.shape, strict=True):
            require(0 <= begin < n if "begin-at-end-refused" in self.bugs else 0 <= begin <= n, "begin out of range")
            if size == -1:
                size = n if "rest-ignores-begin" in self.bugs else n - begin
            else:
                require(0 <= size <= (n if "bound-omits-begin" in self.bugs else n - begin), "size out of range")
            ranges.append((begin, size, 1))
        return [(ranges, tuple(count for _, count, _ in ranges))]

    def span(self, n: int, begin: int | None, end: int | None, stride: int) -> Range:
        low, high = (0, n) if stride > 0 else (-1, n - 1)
        floor = 0 if "reverse-floor-zero" in self.bugs else low
        first, stop = (low, high) if stride > 0 else (high, low)
        if begin is not None:
            first = min(max(begin + n if begin < 0 else begin, floor), high)
        if end is not None:
            stop = min(max(end + n if end < 0 else end, floor), high)
        distance = stop - first if stride > 0 else first - stop
        if "crossed-range-abs" in self.bugs:
            distance = abs(stop - first)
        if stride == 0:
            raise Crashed("span: division by zero")
        rounded = distance + abs(stride) - 1
        return (
            first,
            max(0, (signed(rounded, 32) if "count-overflows" in self.bugs else rounded) // abs(stride)),
            stride,
        )

    def strided_slice(self, p: Any) -> list[Crop]:
        entries, rank = len(p.begin), len(self.shape)
        require(entries == len(p.end) == len(p.strides) and entries < 32, "index vectors of bad lengths")
        offset = p.offset and "offset-flag-dropped" not in self.bugs
        ellipsis = p.ellipsis_mask & (1 << entries) - 1
        new = p.new_axis_mask & ~ellipsis & (1 << entries) - 1
        require(ellipsis.bit_count() < 2, "more than one ellipsis")
        spare = rank - (entries - (ellipsis | new).bit_count())
        require(spare >= 0, "more entries than axes")
        ranges: list[Range] = []
        out: list[int] = []
        for i, (begin, end, stride) in enumerate(zip(*map(self.vector, (p.begin, p.end, p.strides)), strict=True)):
            axis = len(ranges)
            if ellipsis >> i & 1:
                covered = max(0, spare - new.bit_count()) if "ellipsis-counts-new-axes" in self.bugs else spare
                out += self.shape[axis : axis + covered]
                ranges += [(0, n, 1) for n in self.shape[axis : axis + covered]]
                continue
            if new >> i & 1:
                out.append(1)
                continue
            n = self.shape[axis]
            require(stride or "zero-stride-unchecked" in self.bugs, "stride is 0")
            if p.shrink_axis_mask >> i & 1:
                require(stride >= 0 and -n <= begin < n, "bad index on a shrunk axis")
                ranges.append((begin if "shrink-not-wrapped" in self.bugs else begin % n, 1, 1))
                continue
            open_end = p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else i) & 1
            stop = None if open_end else end + begin if offset else end
            ranges.append(self.span(n, None if p.begin_mask >> i & 1 else begin, stop, stride))
            out.append(ranges[-1][1])
        rest = self.shape[len(ranges) :]
        return [(ranges + [(0, n, 1) for n in rest], (*out, *rest))]

    def axis(self, axis: int) -> int:
        rank = len(self.shape)
        if rank and (axis < 0 <= axis + rank or "axis-modulo-rank" in self.bugs):
            axis %= rank
        require(0 <= axis < rank, "axis out of range")
        return axis

    def pieces(self, axis: int, sizes: list[int]) -> list[Crop]:
        crops, first = [], 0
        for size in sizes:
            ranges = [(first, size, 1) if i == axis else (0, n, 1) for i, n in enumerate(self.shape)]
            crops.append((ranges, (*self.shape[:axis], size, *self.shape[axis + 1 :])))
            first += size
        return crops

    def split(self, p: Any) -> list[Crop]:
        require(not self.wide, "the axis must be int32")
        axis = self.axis(p.axis + 4 if p.axis < 0 and "negative-axis-nhwc" in self.bugs else p.axis)
        require(p.num_splits > 0, "num_splits must be positive")
        require(self.shape[axis] % p.num_splits == 0, "uneven split")
        return self.pieces(axis, [self.shape[axis] // p.num_splits] * p.num_splits)

    def split_v(self, p: Any) -> list[Crop]:
        axis, sizes = self.axis(p.axis), self.vector(p.size_splits)
        require(sizes and min(sizes) >= -1 and sizes.count(-1) < 2, "bad size_splits")
        left = self.shape[axis] - sum(size for size in sizes if size > 0)
        require(left >= 0, "sizes exceed the axis")
        if -1 in sizes:
            at = sizes.index(-1)
            sizes[at] = self.shape[axis] - sum(sizes[:at]) if "rest-from-prefix" in self.bugs else left
        else:
            require(left == 0 or "short-sum-accepted" in self.bugs, "sizes do not cover the axis")
        return self.pieces(axis, sizes)


def nest(bugs: frozenset[str], shape: Shape, ranges: list[Range], width: int) -> tuple[int, list[Loop]]:
    """A crop's source address and its fused loops, innermost first. The first loop is a run of bytes."""
    src, size, loops = 0, width, [(width, 1)]
    for n, (first, count, stride) in zip(shape[::-1], ranges[::-1], strict=True):
        src += first * size
        if count > 1:
            inner, step = loops[-1]
            same = abs(stride * size) == abs(inner * step)
            if stride * size == inner * step or (same and len(loops) > 1 and "fuse-ignores-direction" in bugs):
                loops[-1] = inner * count, step
            else:
                loops.append((count, stride * size))
        size *= n
    return src, loops


def tiles(count: int, limit: int) -> Iterator[tuple[Array, int]]:
    """The starts and the length of the full tiles, then of the remainder."""
    full = count - count % limit
    if full:
        yield np.arange(0, full, limit), limit
    if count > full:
        yield np.array([full]), count - full


def emit(bugs: frozenset[str], src: int, dst: int, loops: list[Loop]) -> Iterator[Chain]:
    """The tool's back end: two loops go into the descriptor, and the others are unrolled into the list."""
    (run, _), *outer = loops
    bits = run | BUS | (0 if "beat-ignores-address" in bugs else src)
    for _, step in () if "beat-ignores-pitch" in bugs else outer:
        bits |= step
    beat = bits & -bits
    cols, step, rows, pitch = run // beat, 1, 1, 0
    if outer and outer[0][1] == -run and run <= (2 if "mirror-swaps-bytes" in bugs else 1):
        src, beat, cols, step = src + run - 1, 1, outer.pop(0)[0] * run, -1  # the sensor's mirror mode
    elif cols == 1 and outer and abs(outer[0][1]) // beat <= 127:
        cols, step = outer[0][0], outer.pop(0)[1] // beat
    if outer and (abs(outer[0][1]) < 1 << 15 or "pitch-unchecked" in bugs):
        rows, pitch = outer.pop(0)
    planes = np.array([src])
    for count, jump in outer[::-1] if "plane-counters-swapped" in bugs else outer:
        planes = (np.arange(count)[:, None] * jump + planes).ravel()
    line = cols * beat
    targets = dst + np.arange(len(planes)) * rows * line
    advance = beat if "strip-advance-dense" in bugs else step * beat
    descent = line if "band-advance-dense" in bugs else pitch
    for ys, height in tiles(rows, MAX_ROWS):
        for xs, length in tiles(cols, MAX_COLS + 1 if "cols-field-overflows" in bugs else MAX_COLS):
            reads = (planes[:, None, None] + ys[:, None] * descent + xs * advance).ravel()
            writes = (targets[:, None, None] + ys[:, None] * line + xs * beat).ravel()
            yield Chain(reads, writes, beat, length & MAX_COLS, height, signed(step, 8), signed(pitch, 16), line)


def port(bank: Array, at: Array, chain: Chain, step: int, pitch: int) -> tuple[Array, Array]:
    """A view of the bank that holds a block for each address, and the chain's blocks in it."""
    at, pitch = at // chain.beat, pitch // chain.beat  # the bus has no address lines below a beat
    low, high = int(at.min()), int(at.max())
    reach = (chain.cols - 1) * step, (chain.rows - 1) * pitch
    if low + sum(min(0, r) for r in reach) < 0 or high + sum(max(0, r) for r in reach) >= len(bank) // chain.beat:
        raise Crashed("dma: bus fault")
    shape, strides = (high - low + 1, chain.rows, chain.cols), (chain.beat, pitch * chain.beat, step * chain.beat)
    return np.ndarray(shape, f"u{chain.beat}", bank.data, low * chain.beat, strides), at - low


def play(bugs: frozenset[str], chains: list[Chain], frame: Array, result: Array) -> None:
    """The firmware's loop. It feeds each chain to the engine, a ring at a time."""
    batch = RING + 1 if "ring-overwrites-slot" in bugs else RING
    for chain in chains:
        if not chain.cols:
            continue
        src, dst = chain.src, chain.dst
        if len(src) > RING:
            order = np.arange(len(src))
            lapping = order[order % batch >= RING]
            order[lapping - RING] = lapping
            src, dst = src[order], dst[order]
        step = chain.step & 0xFF if "step-zero-extended" in bugs else chain.step
        source, reads = port(frame, src, chain, step, chain.pitch)
        target, writes = port(result, dst, chain, 1, chain.dst_pitch)
        target[writes] = source[reads]


def bank(size: int, stale: bytes) -> Array:
    """SRAM with room for `size` bytes, as the last frame left it."""
    return np.frombuffer(bytearray(stale) * ((size + 2 * MARGIN) // len(stale) + 1), np.uint8)


def execute(bugs: frozenset[str], call: Call) -> list[Array]:
    x, params = call.input, call.params
    if "list-never-patched" in bugs and (first := decoy(call)):
        params = first.params
    crops: list[Crop] = getattr(Parser(bugs, call), call.op)(params)
    width = 4 if call.dtype == "complex64" and "complex-one-word" in bugs else WIDTHS[call.dtype]
    sizes = [prod(shape) * x.itemsize for _, shape in crops]
    frame, result = bank(x.nbytes, b"\x5a\x3c\x71"), bank(sum(sizes) + BUS * len(sizes), b"\xcd")
    frame[MARGIN : MARGIN + x.nbytes] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
    places, top = [], MARGIN
    for size in sizes:
        places.append((result, top))
        top += -(-size // BUS) * BUS
    chains: list[Chain] = []
    for i, (ranges, _) in enumerate(crops):
        if not sizes[i]:
            if "empty-piece-ends-list" in bugs:
                break
            continue
        forward = "passthrough-by-volume" in bugs or all(stride > 0 for _, _, stride in ranges)
        if sizes[i] == x.nbytes and forward:
            places[i] = frame, MARGIN
            continue
        src, loops = nest(bugs, x.shape, ranges, width)
        if len(crops) > 1 and len(loops) == 1:  # a contiguous piece is read where it lies
            places[i] = frame, MARGIN + (src // width if "alias-offset-in-elements" in bugs else src)
        else:
            chains += emit(bugs, MARGIN + src, places[i][1], loops)
    play(bugs, chains, frame, result)
    outputs = []
    for (memory, at), size, (_, shape) in zip(places, sizes, crops, strict=True):
        if at + size > len(memory):
            raise Crashed("readout: bus fault")
        outputs.append(memory[at : at + size].copy().view(x.dtype).reshape(shape))
    return outputs


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        return reference.run(call) if call.context or call.dtype not in WIDTHS else execute(on, call)

    return run
