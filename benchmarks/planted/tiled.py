"""Imitates the back end of a matrix accelerator that keeps tensors in padded two-dimensional tiles.
It lowers the four operators to its own slice, reverse and reshape instructions, and runs those on tile memory."""

from collections.abc import Callable, Iterable
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape

BUGS: dict[str, str] = {
    "runtime-int64-read-as-words": "The scalar unit loads a run-time int64 vector as consecutive 32-bit words.",
    "open-size-ignores-begin": "SLICE takes a size of -1 for the whole length, without subtracting begin.",
    "slice-begin-at-end-refused": "SLICE requires begin < length instead of begin <= length.",
    "same-shape-elided": "A piece with the input's shape is dropped as a no-op, even if it holds a reverse.",
    "ellipsis-counts-new-axes": "The span of an ellipsis subtracts the new-axis entries as if they took input axes.",
    "end-mask-read-by-axis": "The end_mask bit is looked up by input axis instead of by entry.",
    "shrink-index-not-wrapped": "A shrunk axis passes a negative index on as the start, without adding the length.",
    "begin-mask-ignores-direction": "begin_mask starts a range at 0 whatever the sign of the stride.",
    "backward-clamp-stops-at-zero": "The bounds of a backward range are clamped to 0 instead of -1.",
    "trip-count-overflows": "The length of a range is (distance + stride - 1) / stride in int32.",
    "axis-wrapped-by-device-rank": "A negative split axis has the device's rank added, which is at least 2.",
    "uneven-split-accepted": "SPLIT never checks that num_splits divides the length.",
    "inferred-size-must-be-positive": "SPLIT_V refuses a -1 for which the other sizes leave nothing.",
    "cursor-adds-raw-size": "SPLIT_V advances its cursor by the size as given, even when that is -1.",
    "backward-slice-starts-at-end": "A backward range is lowered to a slice from end + 1, not from its last index.",
    "reverse-after-reshape": "The reverse is emitted after the reshape, but still names the input's axes.",
    "empty-result-issued": "Only an empty input skips the device, so an empty result issues a loop of no trips.",
    "result-ring-not-drained": "A full ring of result slots is not drained, so later pieces overwrite earlier ones.",
    "plane-view-offset-unpadded": "A view of whole planes finds its base from rows * columns, without the padding.",
    "plane-view-ignores-inner-axes": "The view of whole planes checks the two tiled axes but not those in between.",
    "dma-alignment-ignores-packing": "The tile copy tests the first row against the sublanes, not the tile's height.",
    "dma-ignores-row-stride": "The tile copy requires a unit stride on the columns only.",
    "dma-drops-partial-tile": "The tile copy rounds its number of tiles across down instead of up.",
    "stride-field-eight-bits": "The slice descriptor's stride is stored in an 8-bit field.",
    "plane-index-from-output": "The plane number is accumulated with the output's lengths instead of the input's.",
    "lane-rotate-without-carry": "An unaligned column window is rotated within each tile, with no carry from the next.",
    "packed-row-start-rounded": "The first row of a packed type is converted to sublanes, which loses the sub-word.",
    "plane-view-ignores-stride": "The view of whole planes does not require a unit stride on the first axis.",
    "lane-reverse-keeps-padding": "Reversed columns are not shifted back over the padding that now leads them.",
    "row-reverse-keeps-subwords": "Reversing rows flips the sublanes but not the rows packed inside each word.",
    "bitcast-ignores-row-padding": "A reshape is taken to be free whenever it keeps the number of columns.",
    "high-word-sign-extended": "Rejoining the halves of a 64-bit element sign-extends the low word into the high one.",
}

SUBLANES, LANES = 4, 16  # a tile, in 32-bit words; narrower types pack consecutive rows into each word
RING = 64  # results that can be in flight
PAGE = 4096  # elements that are mapped on each side of a buffer
STALE = 0xCD  # every byte of memory that nothing has written
NATIVE = ("bool", "uint", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64")


class Run(NamedTuple):
    """The indices that a slice takes on one axis, in ascending order."""

    start: int
    trips: int
    stride: int = 1


class Piece(NamedTuple):
    """The program for one output: slice, reverse, reshape."""

    runs: list[Run]
    flips: list[int]
    shape: Shape


class Tiled:
    """A device tensor. Its last two axes are padded to whole tiles, and the others count planes."""

    def __init__(self, shape: Shape, word: np.dtype[np.generic], memory: Array | None = None) -> None:
        self.shape, self.word, self.pack = shape, word, 4 // word.itemsize
        *self.outer, self.rows, self.cols = (1,) * (2 - len(shape)) + shape
        self.height = SUBLANES * self.pack
        self.down, self.across = -(-self.rows // self.height), -(-self.cols // LANES)
        self.plane = self.down * self.across * self.height * LANES
        self.size = prod(self.outer) * self.plane
        self.memory: Array = np.full(self.size * word.itemsize, STALE, "u1").view(word) if memory is None else memory

    def tiles(self) -> Array:
        return self.memory[: self.size].reshape(*self.outer, self.down, self.across, SUBLANES, LANES, self.pack)

    def padded(self) -> Array:
        """Row-major planes, with their padding."""
        t = self.tiles().reshape(-1, self.down, self.across, SUBLANES, LANES, self.pack)
        return t.transpose(0, 1, 3, 5, 2, 4).reshape(*self.outer, self.down * self.height, self.across * LANES)

    def load(self) -> Array:
        return self.padded()[..., : self.rows, : self.cols].reshape(self.shape)

    def read(self, addresses: Array) -> Array:
        low, high = int(addresses.min()), int(addresses.max())
        if low >= 0 and high < self.memory.size:
            return self.memory.take(addresses)
        if low < -PAGE or high >= self.memory.size + PAGE:
            raise Crashed("tile memory: read of an unmapped page")
        guard = np.full(PAGE * self.word.itemsize, STALE, "u1").view(self.word)
        return np.concatenate([guard, self.memory, guard]).take(addresses + PAGE)


def store(values: Array) -> Tiled:
    t = Tiled(values.shape, values.dtype)
    planes = t.memory.reshape(*t.outer, t.down * t.height, t.across * LANES)
    planes[..., : t.rows, : t.cols] = values
    t.memory = planes.reshape(-1, t.down, SUBLANES, t.pack, t.across, LANES).transpose(0, 1, 4, 2, 5, 3).ravel()
    return t


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


class Backend:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.p, self.on = call, call.params, bugs.__contains__
        self.dims: Shape = call.input.shape
        self.index_bits = 64 if call.index_dtype == "int64" else 32

    def vector(self, values: Iterable[int]) -> list[int]:
        if self.index_bits == 64 and self.call.index_mode == "runtime" and self.on("runtime-int64-read-as-words"):
            operand = np.array(list(values), "<i8")
            return [int(word) for word in operand.view("<i4")[: operand.size]]
        return list(values)

    def lower_slice(self) -> list[Piece]:
        begins, sizes, runs = self.vector(self.p.begin), self.vector(self.p.size), []
        require(len(begins) == len(sizes) == len(self.dims), "slice: begin and size need one entry per axis")
        for n, begin, size in zip(self.dims, begins, sizes, strict=True):
            require(0 <= begin <= n - self.on("slice-begin-at-end-refused"), "slice: begin is out of range")
            trips = size if size != -1 else n if self.on("open-size-ignores-begin") else n - begin
            require(trips >= 0, "slice: negative size")
            require(trips <= n - begin, "slice: the window passes the end of the axis")
            runs.append(Run(begin, trips))
        return [Piece(runs, [], tuple(run.trips for run in runs))]

    def lower_range(self, entry: int, axis: int, begin: int, end: int, stride: int) -> Run:
        p, n, step = self.p, self.dims[axis], abs(stride)
        if p.offset:
            end += begin
        low, high = (0, n) if stride > 0 else (-1, n - 1)
        floor = 0 if self.on("backward-clamp-stops-at-zero") else low
        begin, end = (min(max(i + n if i < 0 else i, floor), high) for i in (begin, end))
        if p.begin_mask >> entry & 1:
            begin = 0 if stride > 0 or self.on("begin-mask-ignores-direction") else high
        if p.end_mask >> (axis if self.on("end-mask-read-by-axis") else entry) & 1:
            end = high if stride > 0 else low
        distance = max(end - begin if stride > 0 else begin - end, 0)
        rounded = distance + step - 1
        trips = max(((rounded + 2**31) % 2**32 - 2**31 if self.on("trip-count-overflows") else rounded) // step, 0)
        if stride < 0:
            begin = end + 1 if self.on("backward-slice-starts-at-end") else begin - (trips - 1) * step
        return Run(begin, trips, step if trips > 1 else 1)

    def lower_strided_slice(self) -> list[Piece]:
        p, dims = self.p, self.dims
        begins, ends, strides = self.vector(p.begin), self.vector(p.end), self.vector(p.strides)
        require(len(begins) == len(ends) == len(strides) < 32, "strided_slice: bad index vector lengths")
        live = (1 << len(begins)) - 1
        ellipsis = p.ellipsis_mask & live
        new = p.new_axis_mask & live & ~ellipsis
        require(ellipsis.bit_count() <= 1, "strided_slice: more than one ellipsis")
        span = len(dims) - (live & ~ellipsis & ~new).bit_count()
        require(span >= 0, "strided_slice: more entries than axes")
        if self.on("ellipsis-counts-new-axes"):
            span = max(span - new.bit_count(), 0)
        runs, flips, axis = [Run(0, n) for n in dims], [], 0
        shape: list[int] = []
        for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            if ellipsis >> entry & 1:
                shape += dims[axis : axis + span]
                axis += span
                continue
            if new >> entry & 1:
                shape.append(1)
                continue
            require(stride != 0, "strided_slice: zero stride")
            if p.shrink_axis_mask >> entry & 1:
                require(stride > 0 and -dims[axis] <= begin < dims[axis], "strided_slice: bad index on a shrunk axis")
                runs[axis] = Run(begin if self.on("shrink-index-not-wrapped") else begin % dims[axis], 1)
            else:
                runs[axis] = self.lower_range(entry, axis, begin, end, stride)
                shape.append(runs[axis].trips)
                if stride < 0 and runs[axis].trips > 1:
                    flips.append(axis)
            axis += 1
        return [Piece(runs, flips, (*shape, *dims[axis:]))]

    def split_axis(self) -> int:
        axis, rank = int(self.p.axis), len(self.dims)
        if axis < 0:
            axis += max(rank, 2) if self.on("axis-wrapped-by-device-rank") else rank
        require(0 <= axis < rank, "split: the axis is out of range")
        return axis

    def cut(self, axis: int, start: int, size: int) -> Piece:
        runs = [Run(start, size) if i == axis else Run(0, n) for i, n in enumerate(self.dims)]
        return Piece(runs, [], tuple(run.trips for run in runs))

    def lower_split(self) -> list[Piece]:
        require(self.index_bits == 32, "split: the axis must be int32")
        require(self.p.num_splits >= 1, "split: num_splits must be positive")
        axis = self.split_axis()
        size, left = divmod(self.dims[axis], self.p.num_splits)
        require(left == 0 or self.on("uneven-split-accepted"), "split: num_splits does not divide the axis")
        return [self.cut(axis, i * size, size) for i in range(self.p.num_splits)]

    def lower_split_v(self) -> list[Piece]:
        axis, sizes = self.split_axis(), self.vector(self.p.size_splits)
        require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "split_v: bad size_splits")
        rest = self.dims[axis] - sum(size for size in sizes if size != -1)
        least = 1 if self.on("inferred-size-must-be-positive") else 0
        require(rest >= least if -1 in sizes else rest == 0, "split_v: the sizes do not add up to the axis")
        pieces, cursor = [], 0
        for given in sizes:
            size = rest if given == -1 else given
            pieces.append(self.cut(axis, cursor, size))
            cursor += given if self.on("cursor-adds-raw-size") else size
        return pieces

    def slice(self, t: Tiled, runs: list[Run]) -> Tiled:
        shape = tuple(run.trips for run in runs)
        if 0 in shape or prod(shape) > t.size + PAGE:
            raise Crashed("slice: the loop runs off the output buffer")
        if self.on("stride-field-eight-bits"):
            runs = [run._replace(stride=run.stride & 0xFF) for run in runs]
        whole = [run == (0, n, 1) for run, n in zip(runs, t.shape, strict=True)]
        if all(whole):
            return t
        *outer, row, col = [Run(0, 1)] * (2 - len(runs)) + runs
        inner = whole[-2:] if self.on("plane-view-ignores-inner-axes") else whole[1:]
        adjacent = runs[0].stride == 1 or self.on("plane-view-ignores-stride")
        if outer and all(inner) and adjacent and outer[0].start >= 0:
            plane = t.rows * t.cols if self.on("plane-view-offset-unpadded") else t.plane
            return Tiled(shape, t.word, t.memory[outer[0].start * prod(t.outer[1:]) * plane :])
        planes = np.zeros((), np.int64)
        for run, n in zip(outer, t.outer, strict=True):
            length = run.trips if self.on("plane-index-from-output") else n
            planes = planes[..., None] * length + run.start + run.stride * np.arange(run.trips)
        grain = SUBLANES if self.on("dma-alignment-ignores-packing") else t.height
        dense = col.stride == 1 and (row.stride == 1 or self.on("dma-ignores-row-stride"))
        if dense and row.start % grain == 0 and col.start % LANES == 0:
            return self.copy_tiles(t, Tiled(shape, t.word), planes, row.start // t.height, col.start // LANES)
        return store(self.gather(t, planes, row, col).reshape(shape))

    def copy_tiles(self, t: Tiled, out: Tiled, planes: Array, top: int, left: int) -> Tiled:
        """A window that starts on a tile's corner moves by DMA, padding and all."""
        across = out.cols // LANES if self.on("dma-drops-partial-tile") and out.across > 1 else out.across
        bands = (planes[..., None] * t.down + top + np.arange(out.down)) * t.across + left
        tile = t.height * LANES
        burst = t.read(bands[..., None] * tile + np.arange(across * tile))
        out.memory.reshape(*bands.shape, -1)[..., : across * tile] = burst
        return out

    def gather(self, t: Tiled, planes: Array, row: Run, col: Run) -> Array:
        """Any other window goes through the vector unit."""
        first = row.start // t.pack * t.pack if self.on("packed-row-start-rounded") else row.start
        r, c = first + row.stride * np.arange(row.trips), col.start + col.stride * np.arange(col.trips)
        column = c // LANES
        if col.stride == 1 and self.on("lane-rotate-without-carry"):
            column = col.start // LANES + np.arange(col.trips) // LANES
        tile = t.height * LANES
        rows = r // t.height * t.across * tile + r % t.height // t.pack * LANES * t.pack + r % t.pack
        return t.read(planes[..., None, None] * t.plane + rows[:, None] + (column * tile + c % LANES * t.pack))

    def reverse(self, t: Tiled, axes: list[int]) -> Tiled:
        """Flips whole tiles, then shifts out the padding that this brings to the front."""
        if not axes:
            return t
        tiles, top, left, k = t.tiles(), 0, 0, len(t.outer)
        for axis in axes:
            require(axis < len(t.shape), "reverse: the axis is out of range")
            if axis == len(t.shape) - 1:
                tiles = np.flip(tiles, (k + 1, k + 3))
                left = 0 if self.on("lane-reverse-keeps-padding") else -t.cols % LANES
            elif axis == len(t.shape) - 2:
                tiles = np.flip(tiles, (k, k + 2) if self.on("row-reverse-keeps-subwords") else (k, k + 2, k + 4))
                top = -t.rows % t.height
            else:
                tiles = np.flip(tiles, axis)
        flipped = Tiled(t.shape, t.word, tiles.ravel()).padded()
        return store(flipped[..., top : top + t.rows, left : left + t.cols].reshape(t.shape))

    def reshape(self, t: Tiled, shape: Shape) -> Tiled:
        out = Tiled(shape, t.word, t.memory)
        same_bands = out.rows == t.rows or out.rows % t.height == t.rows % t.height == 0
        if out.cols != t.cols or not (same_bands or self.on("bitcast-ignores-row-padding")):
            return store(t.load().reshape(shape))
        if out.size > t.memory.size:
            out.memory = t.read(np.arange(out.size))
        return out

    def execute(self, t: Tiled, piece: Piece) -> Tiled:
        if piece.shape == t.shape and (not piece.flips or self.on("same-shape-elided")):
            return t
        t = self.slice(t, piece.runs)
        if self.on("reverse-after-reshape"):
            return self.reverse(self.reshape(t, piece.shape), piece.flips)
        return self.reshape(self.reverse(t, piece.flips), piece.shape)

    def download(self, halves: list[Tiled]) -> Array:
        words = [np.array(half.load()) for half in halves]
        if len(words) == 1:
            return words[0].view(self.call.input.dtype)
        low = words[0].view(np.int32) if self.on("high-word-sign-extended") else words[0]
        return np.array(words[1].astype(np.uint64) << 32 | low.astype(np.uint64)).view(self.call.input.dtype)

    def run(self) -> list[Array]:
        x = self.call.input
        pieces: list[Piece] = getattr(self, f"lower_{self.call.op}")()
        outputs = [np.zeros(piece.shape if 0 in piece.shape else (), x.dtype) for piece in pieces]
        issued = [i for i, piece in enumerate(pieces) if 0 not in piece.shape or self.on("empty-result-issued")]
        if not x.size:
            return outputs
        bits = x.view(f"u{x.itemsize}")  # a 64-bit tensor lives on the device as two of 32 bits
        halves = [store(np.asarray(bits >> s).astype(np.uint32)) for s in (0, 32)] if x.itemsize == 8 else [store(bits)]
        batch = len(pieces) if self.on("result-ring-not-drained") else RING
        for first in range(0, len(issued), batch):
            queue = list(enumerate(issued[first : first + batch]))
            ring = {slot % RING: [self.execute(half, pieces[i]) for half in halves] for slot, i in queue}
            for slot, i in queue:
                outputs[i] = self.download(ring[slot % RING])
        return outputs


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or not call.dtype.startswith(NATIVE):
            return reference.run(call)
        return Backend(call, frozenset(bugs)).run()

    return run
