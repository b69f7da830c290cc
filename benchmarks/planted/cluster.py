"""Imitates a kernel library for a low-power RISC-V cluster: a controller core plans each copy, a 2D DMA engine streams
tiles from L2 through a double-buffered L1 scratchpad, and eight cores pack the strided ones with 32-bit SIMD."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "index-pointer-int32": "The index loader walks an int64 operand with an int32 pointer.",
    "slice-rest-inclusive": "SLICE resolves a size of -1 as the last index minus begin, which is one too few.",
    "slice-begin-strict": "SLICE requires begin < length, although an empty window may start at the length.",
    "slice-count-uint16": "SLICE keeps each resolved size in a uint16 field of its argument block.",
    "ellipsis-counts-new-axes": "The ellipsis leaves an input axis for every other entry, new axes included.",
    "end-mask-by-axis": "The end_mask bit is picked by the input axis instead of by the entry.",
    "begin-mask-always-zero": "begin_mask starts a range at 0 even when its stride is negative.",
    "shrink-not-wrapped": "A shrunk axis checks a negative index but stores it without adding the length.",
    "zero-stride-unchecked": "A range's stride is not tested for 0, and RISC-V division by zero gives -1, not a trap.",
    "offset-adds-stride-times": "With offset, end is taken as a count of steps and is multiplied by the stride.",
    "reverse-clip-unsigned": "Reversed bounds go through the unsigned clip instruction, whose floor is 0, not -1.",
    "count-round-up-wraps": "A range's length is (distance + stride - 1) / stride in 32 bits.",
    "axis-wraps-by-four": "A negative split axis has 4 added, the NHWC rank, instead of the tensor's rank.",
    "split-divides-by-shift": "SPLIT divides the axis with a shift, as if num_splits were always a power of two.",
    "inferred-from-prefix": "SPLIT_V subtracts only the sizes before the -1 when it infers that size.",
    "sizes-may-fall-short": "SPLIT_V refuses sizes that exceed the axis, but not sizes that fall short of it.",
    "piece-start-uint8": "The table of piece starts, kept in L1, has uint8 entries.",
    "empty-piece-ends-loop": "The loop over the pieces leaves with break, not continue, at an empty piece.",
    "element-shift-halved": "The planner takes log2 of the element size as size >> 1, which is wrong for 8 bytes.",
    "whole-copy-by-count": "Any output with as many elements as the input is taken for a plain copy.",
    "merge-ignores-direction": "Two loops are merged when their strides match in magnitude, whatever their signs.",
    "memcpy-source-unaligned": "The word copy does not test its source's alignment, and the port drops the low bits.",
    "memcpy-tail-one-byte": "The word copy's leftover is an if instead of a while, so it moves one byte at most.",
    "dma-stride-int16": "The row stride goes into a signed 16-bit field of the DMA descriptor without a range test.",
    "plane-counters-swapped": "The plane number is decomposed from the outermost loop instead of the innermost.",
    "last-tile-remainder": "The last tile of rows has rows % tile_rows of them, which is 0 when the tiles fit exactly.",
    "column-tile-unit-step": "A column tile's source offset is scaled by the element size instead of by the step.",
    "pong-offset-in-words": "The second input buffer's offset is counted in words but added to a byte pointer.",
    "prefetch-clobbers-shape": "The prefetch overwrites the shared tile shape before the current tile is processed.",
    "store-pitch-unpadded": "The outgoing DMA steps through L1 by the row length, not by the word-padded pitch.",
    "core-chunk-rounds-down": "Each core's share of a tile's rows is rows >> 3, without one more for a remainder.",
    "pack-sign-extends": "The byte gather ORs four sign-extending loads into a word without masking them.",
}

CORES = 8
SLOT = 2048  # bytes in one L1 buffer: two take incoming tiles, and two hold packed ones
DMA_THRESHOLD = 256  # a shorter contiguous copy is not worth waking the cluster
MAX_GATHER_STEP = 32  # past this many bytes, the DMA picks single elements
MARGIN = 4096  # mapped L2 on either side of a tensor
NATIVE = {"bool", "float16", "bfloat16", "float32", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))}
STALE = ((np.arange(4 * SLOT) * 167 + 91) % 251).astype(np.uint8)  # what earlier layers left in memory

Axis = tuple[int, int, int]  # first index, count, step
Loop = tuple[int, int]  # count, stride in bytes


class Tile(NamedTuple):
    row: int
    col: int
    rows: int
    cols: int


def signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def div(a: int, b: int) -> int:
    """The M extension's div, which truncates and never traps."""
    return -1 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def read(memory: Array, addresses: Array, site: str) -> Array:
    if addresses.size and (addresses.min() < 0 or addresses.max() >= memory.size):
        raise Crashed(f"{site}: load access fault")
    return np.asarray(memory[addresses])


class Job:
    """One invocation, with the memories as it finds them."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.p, self.on = call, call.params, bugs.__contains__
        self.shape, self.item = call.input.shape, call.input.itemsize
        self.l2 = np.concatenate([STALE[:MARGIN], np.frombuffer(call.input.tobytes(), np.uint8), STALE[-MARGIN:]])
        self.l1 = STALE.copy()

    def indices(self, values: Sequence[int]) -> list[int]:
        if self.call.index_dtype == "int64" and self.on("index-pointer-int32"):
            return [int(word) for word in np.array(values, np.int64).view(np.int32)[: len(values)]]
        return list(values)

    def slice(self) -> list[Array]:
        begins, sizes = self.indices(self.p.begin), self.indices(self.p.size)
        require(len(begins) == len(sizes) == len(self.shape), "begin and size need one entry per axis")
        axes = []
        for n, begin, size in zip(self.shape, begins, sizes, strict=True):
            require(0 <= begin < n if self.on("slice-begin-strict") else 0 <= begin <= n, "begin is out of range")
            count = size if size != -1 else (n - 1 if self.on("slice-rest-inclusive") else n) - begin
            require(count >= 0, "size is negative")
            require(count <= n - begin, "the window ends past the axis")
            axes.append((begin, count & 0xFFFF if self.on("slice-count-uint16") else count, 1))
        return [self.extract(axes, [count for _, count, _ in axes])]

    def strided_slice(self) -> list[Array]:
        p, rank = self.p, len(self.shape)
        begins, ends, strides = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        require(len(begins) == len(ends) == len(strides) < 32, "begin, end and strides do not match")
        require(p.ellipsis_mask & (p.ellipsis_mask - 1) == 0, "more than one ellipsis")
        live = (1 << len(begins)) - 1
        dots = p.ellipsis_mask & live
        new = p.new_axis_mask & live & ~dots
        spare = rank - (live & ~dots & ~new).bit_count()
        require(spare >= 0, "more entries than axes")
        axes: list[Axis] = []
        shape: list[int] = []
        for i, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            at = len(axes)
            if dots >> i & 1:
                width = max(spare - new.bit_count(), 0) if self.on("ellipsis-counts-new-axes") else spare
                axes += [(0, n, 1) for n in self.shape[at : at + width]]
                shape += self.shape[at : at + width]
            elif new >> i & 1:
                shape.append(1)
            elif p.shrink_axis_mask >> i & 1:
                require(stride > 0, "a shrunk axis needs a positive stride")
                require(-self.shape[at] <= begin < self.shape[at], "a shrunk index is out of range")
                axes.append((begin if self.on("shrink-not-wrapped") else begin % self.shape[at], 1, 1))
            else:
                open_end = p.end_mask >> (at if self.on("end-mask-by-axis") else i) & 1
                axes.append(self.span(self.shape[at], begin, end, stride, (p.begin_mask >> i & 1, open_end)))
                shape.append(axes[-1][1])
        rest = self.shape[len(axes) :]
        return [self.extract([*axes, *((0, n, 1) for n in rest)], [*shape, *rest])]

    def span(self, n: int, begin: int, end: int, stride: int, masked: tuple[int, int]) -> Axis:
        require(stride != 0 or self.on("zero-stride-unchecked"), "a stride is 0")
        if self.p.offset:
            end = begin + (end * stride if self.on("offset-adds-stride-times") else end)
        low, high = (0, n) if stride >= 0 else (0 if self.on("reverse-clip-unsigned") else -1, n - 1)
        begin, end = (min(max(v + n if v < 0 else v, low), high) for v in (begin, end))
        if masked[0]:
            begin = 0 if stride >= 0 or self.on("begin-mask-always-zero") else n - 1
        if masked[1]:
            end = n if stride >= 0 else -1
        distance, step = end - begin if stride >= 0 else begin - end, abs(stride)
        if distance <= 0:
            return 0, 0, 1
        if self.on("count-round-up-wraps"):
            return begin, div(signed(distance + step - 1, 32), step), stride
        return begin, div(distance - 1, step) + 1, stride

    def split_axis(self) -> int:
        axis, rank = int(self.p.axis), len(self.shape)
        if axis < 0:
            axis += 4 if self.on("axis-wraps-by-four") else rank
        require(0 <= axis < rank, "the axis is out of range")
        return axis

    def split(self) -> list[Array]:
        require(self.call.index_dtype == "int32", "the axis must be int32")
        axis, count = self.split_axis(), self.p.num_splits
        require(count >= 1, "num_splits must be positive")
        require(self.shape[axis] % count == 0, "num_splits does not divide the axis")
        length = self.shape[axis] // (1 << count.bit_length() - 1 if self.on("split-divides-by-shift") else count)
        return self.pieces(axis, [length] * count)

    def split_v(self) -> list[Array]:
        axis, sizes = self.split_axis(), self.indices(self.p.size_splits)
        require(len(sizes) >= 1, "size_splits is empty")
        require(min(sizes) >= -1 and sizes.count(-1) <= 1, "only one size may be negative, and it must be -1")
        n, known = self.shape[axis], sum(size for size in sizes if size > 0)
        require(known <= n, "the sizes exceed the axis")
        if -1 in sizes:
            at = sizes.index(-1)
            sizes[at] = n - (sum(sizes[:at]) if self.on("inferred-from-prefix") else known)
        else:
            require(known == n or self.on("sizes-may-fall-short"), "the sizes do not cover the axis")
        return self.pieces(axis, sizes)

    def pieces(self, axis: int, sizes: list[int]) -> list[Array]:
        starts = np.cumsum([0, *sizes]).astype(np.uint8 if self.on("piece-start-uint8") else np.uint32)
        outputs = [self.allocate([*self.shape[:axis], size, *self.shape[axis + 1 :]]) for size in sizes]
        axes = [(0, n, 1) for n in self.shape]
        for i, size in enumerate(sizes):
            if size == 0 and self.on("empty-piece-ends-loop"):
                break
            axes[axis] = int(starts[i]), size, 1
            self.copy(axes, outputs[i])
        return outputs

    def allocate(self, shape: Sequence[int]) -> Array:
        size = prod(shape) * self.item
        if min(shape, default=0) < 0 or size > 16 * self.l2.size or prod(n or 1 for n in shape) * self.item >> 63:
            raise Crashed("l2_malloc: out of memory")
        return np.tile(STALE[:251], size // 251 + 1)[:size].view(self.call.input.dtype).reshape(shape)

    def extract(self, axes: list[Axis], shape: list[int]) -> Array:
        output = self.allocate(shape)
        self.copy(axes, output)
        return output

    def plan(self, axes: list[Axis]) -> tuple[int, list[Loop]]:
        """The first element's address and the fewest loops that visit the others, outermost first."""
        pitch = 1 << (self.item >> 1 if self.on("element-shift-halved") else self.item.bit_length() - 1)
        base = MARGIN
        loops: list[Loop] = []
        for n, (first, count, step) in zip(self.shape[::-1], axes[::-1], strict=True):
            base += first * pitch
            if count > 1:
                stride, inner = step * pitch, prod(loops[0]) if loops else None
                if inner == stride or (inner == -stride and self.on("merge-ignores-direction")):
                    loops[0] = loops[0][0] * count, loops[0][1]
                else:
                    loops.insert(0, (count, stride))
            pitch *= n
        return base, loops

    def copy(self, axes: list[Axis], output: Array) -> None:
        if output.size == 0:
            return
        out = output.reshape(-1).view(np.uint8)
        base, loops = self.plan(axes)
        if output.size == self.call.input.size and self.on("whole-copy-by-count"):
            base, loops = MARGIN, [(output.size, self.item)]
        if not loops or not 0 < abs(loops[-1][1]) <= MAX_GATHER_STEP:
            loops.append((1, self.item))
        if len(loops) == 1 and loops[0][1] == self.item and out.size < DMA_THRESHOLD:
            self.memcpy(base, out)
        else:
            self.stream(base, loops[:-1] or [(1, 0)], loops[-1], out)

    def memcpy(self, source: int, out: Array) -> None:
        """On the controller: words and then leftover bytes, or only bytes if the source is not aligned."""
        addresses = source + np.arange(out.size)
        if source % 4 == 0 or self.on("memcpy-source-unaligned"):
            body = out.size & ~3
            addresses[:body] -= source % 4
            if self.on("memcpy-tail-one-byte"):
                addresses = addresses[: body + 1]
        out[: addresses.size] = read(self.l2, addresses, "fc_memcpy")

    def row_addresses(self, base: int, outer: list[Loop], tile: Tile) -> Array:
        """Software counts the planes, and issues one 2D command for the rows of each."""
        *planes, (height, stride) = outer
        plane, row = np.divmod(np.arange(tile.row, tile.row + tile.rows), height)
        addresses = base + row * (signed(stride, 16) if self.on("dma-stride-int16") else stride)
        for count, jump in planes if self.on("plane-counters-swapped") else planes[::-1]:
            plane, index = np.divmod(plane, count)
            addresses += index * jump
        return np.asarray(addresses)

    def stream(self, base: int, outer: list[Loop], inner: Loop, out: Array) -> None:
        """Fetches each tile while the one before it is packed and stored."""
        (cols, step), rows, item = inner, prod(count for count, _ in outer), self.item
        tile_cols = min(cols, (SLOT - item) // abs(step) + 1)
        pitch = ((tile_cols - 1) * abs(step) + item + 3) & ~3
        tile_rows = min(rows, SLOT // pitch) if tile_cols == cols else 1
        tiles = []
        for row in range(0, rows, tile_rows):
            last = rows > tile_rows and row + tile_rows >= rows
            height = rows % tile_rows if last and self.on("last-tile-remainder") else min(tile_rows, rows - row)
            tiles += [Tile(row, col, height, min(tile_cols, cols - col)) for col in range(0, cols, tile_cols)]
        slots = 0, SLOT // 4 if self.on("pong-offset-in-words") else SLOT

        def fetch(tile: Tile, slot: int) -> None:
            reach = (tile.cols - 1) * step
            start = base + tile.col * (item if self.on("column-tile-unit-step") else step) + min(reach, 0)
            burst = np.arange(abs(reach) + item)
            data = read(self.l2, self.row_addresses(start, outer, tile)[:, None] + burst, "dma_in")
            self.l1[slot : slot + tile.rows * pitch].reshape(tile.rows, pitch)[:, : burst.size] = data

        fetch(tiles[0], slots[0])
        for i, tile in enumerate(tiles):
            current, source, length = tile, slots[i & 1], pitch
            if i + 1 < len(tiles):
                fetch(tiles[i + 1], slots[~i & 1])
                if self.on("prefetch-clobbers-shape"):
                    current = tile._replace(rows=tiles[i + 1].rows, cols=tiles[i + 1].cols)
            width = current.cols * item
            if step != item:
                packed = (2 + (i & 1)) * SLOT
                self.gather(current, source, pitch, step, packed)
                source, length = packed, width
            elif self.on("store-pitch-unpadded"):
                length = tile_cols * item
            data = read(self.l1, source + np.arange(current.rows)[:, None] * length + np.arange(width), "dma_out")
            target = (tile.row * cols + tile.col) * item
            if target + data.size > out.size:
                raise Crashed("dma_out: store past the output")
            out[target : target + data.size] = data.reshape(-1)

    def gather(self, tile: Tile, source: int, pitch: int, step: int, target: int) -> None:
        """The forked kernel. The cores share the rows, or the columns if there are too few rows."""
        rows = tile.rows
        if rows >= CORES:
            chunk = rows // CORES + (rows % CORES != 0 and not self.on("core-chunk-rounds-down"))
            rows = min(chunk * CORES, rows)
        columns = np.arange(tile.cols) * step - min((tile.cols - 1) * step, 0)
        offsets = (columns[:, None] + np.arange(self.item)).reshape(-1)
        data = read(self.l1, source + np.arange(rows)[:, None] * pitch + offsets, "cluster_gather")
        if self.item == 1:
            body = tile.cols & ~3
            lanes = data[:, :body].view(np.int8 if self.on("pack-sign-extends") else np.uint8).astype("<u4")
            words = lanes[:, 0::4] | lanes[:, 1::4] << 8 | lanes[:, 2::4] << 16 | lanes[:, 3::4] << 24
            data[:, :body] = np.ascontiguousarray(words).view(np.uint8)
        self.l1[target : target + data.size] = data.reshape(-1)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The library, with the named bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    operators = {"slice": Job.slice, "strided_slice": Job.strided_slice, "split": Job.split, "split_v": Job.split_v}

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in NATIVE:
            return reference.run(call)
        return operators[call.op](Job(call, frozenset(bugs)))

    return run
