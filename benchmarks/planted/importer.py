"""Imitates a desktop runtime that imports a TFLite model into its own channels-first layers and runs them.
Each operator becomes a chain of Slice, Reverse, Reshape and Split, with a Permute wherever the layout changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from math import prod

import numpy as np
from numpy.lib.stride_tricks import as_strided

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy, operands
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-operand-as-int32": "The operand reader takes every index buffer for int32, whatever its type says.",
    "runtime-operands-frozen": "The net is imported again when a shape changes, but not when an index input does.",
    "double-stored-as-float": "The type table maps FLOAT64 to the 32-bit float blob.",
    "uint8-shift-not-undone": "Quantized uint8 is shifted into int8 blobs, and only the first output is shifted back.",
    "axis-map-inverted": "The split axis is looked up in the layout's permutation instead of in its inverse.",
    "negative-axis-not-mapped": "A negative split axis skips the layout map and counts from the blob's last axis.",
    "cut-points-deduplicated": "Split keeps its cut points in a sorted set, so empty pieces vanish.",
    "volume-indices-not-permuted": "Per-axis parameters are reordered at rank 4 only, though rank 5 blobs are too.",
    "permute-skipped-for-lines": "A layout change is a mere Reshape if any spatial length is 1, not only if all are.",
    "permute-tail-pitch": "The transpose's loop over leftover rows advances its source by the output's pitch.",
    "stripe-remainder-dropped": "A large copy is cut into stripes whose length is rounded down.",
    "slice-rest-ignores-begin": "A size of -1 becomes the axis length, without taking begin off.",
    "distance-is-absolute": "The distance of a range is abs(end - begin), even if it runs against its stride.",
    "slice-begin-at-end-refused": "The check of begin is strict, and refuses an empty slice at the end of an axis.",
    "slice-end-unchecked": "The size is checked against the whole length instead of what remains after begin.",
    "masks-indexed-by-axis": "The begin and end masks are tested at the input axis instead of at the entry.",
    "ellipsis-counts-new-axes": "The span of an ellipsis is the rank less all other entries, new axes included.",
    "offset-option-unread": "The options parser predates the offset field, and leaves it false.",
    "shrink-index-not-wrapped": "A negative index on a shrunk axis is checked, but reaches Slice without the length.",
    "reverse-end-mask-zero": "With a negative stride the end mask gives end 0, which leaves out the first element.",
    "reverse-begin-clamped-to-length": "Begin is clamped to the length, whichever way the stride goes.",
    "count-overflows-int32": "The element count is (distance + step - 1) / step in 32 bits.",
    "reverse-window-from-end": "A backward range is sliced forward from end + 1, not from the last index it visits.",
    "reverse-axes-not-mapped": "Reverse gets its axes in TFLite's order, although it runs on the permuted blob.",
    "steps-not-permuted": "Starts and counts are put in channels-first order, but the steps are not.",
    "same-shape-is-identity": "A node that keeps every length is dropped, without a look at its reversed axes.",
    "reshape-in-blob-order": "The Reshape for dropped and added axes is not preceded by a Permute to channels-last.",
    "reverse-middle-unwritten": "Reverse copies length / 2 mirrored pairs, and never the middle of an odd axis.",
    "block-copy-ignores-step": "The single-block path of Slice does not test the step of the axis that it cuts.",
    "split-view-ignores-batch": "Channel pieces are made as views of the input even when the batch is more than 1.",
    "split-uneven-unchecked": "SPLIT divides the length by the count without testing the remainder.",
    "inferred-size-from-prefix": "The size for -1 is the length less only the sizes that come before it.",
}

BLOB_TYPES = {"bool", "float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"}
PAGE = 4096  # bytes that are mapped on either side of a blob
FILL = 0xCD  # what the allocator leaves in fresh memory
TILE = 8  # rows that the transpose takes at a time
STRIPES, PARALLEL_FROM = 4, 1 << 14

Layer = Callable[[Array], list[Array]]  # one blob in, and its outputs
Range = tuple[int, int, int]  # first index, count, signed step


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def pitches(dims: Sequence[int]) -> list[int]:
    return [prod(dims[axis + 1 :]) for axis in range(len(dims))]


def blob_order(rank: int) -> list[int]:
    """The TFLite axis behind each blob axis. Images and volumes are channels-first; other ranks are left alone."""
    return [0, rank - 1, *range(1, rank - 1)] if rank in (4, 5) else list(range(rank))


def allocate(count: int, like: Array) -> Array:
    return np.full(count * like.itemsize, FILL, np.uint8).view(like.dtype)


def read(blob: Array, at: int, counts: Sequence[int], jumps: Sequence[int], site: str) -> Array:
    """What nested loops read through a pointer into the blob. Jumps are positive and in elements."""
    if 0 in counts:
        return np.empty(counts, blob.dtype)
    memory, last = blob.ravel(), at + sum((count - 1) * jump for count, jump in zip(counts, jumps, strict=True))
    if at < 0 or last >= memory.size:
        margin = allocate(PAGE // blob.itemsize, blob)
        if at < -margin.size or last >= memory.size + margin.size:
            raise Crashed(site)
        memory, at = np.concatenate([margin, memory, margin]), at + margin.size
    strides = [jump * blob.itemsize if count > 1 else 0 for count, jump in zip(counts, jumps, strict=True)]
    return as_strided(memory[at:], counts, strides).copy()


class Layers:
    """The runtime's own operators. They see dense blobs of raw words, and know nothing of TFLite."""

    def __init__(self, bugs: frozenset[str]) -> None:
        self.bugs = bugs

    def striped_copy(self, source: Array) -> Array:
        if source.size < PARALLEL_FROM:
            return source
        stripe = source.size // STRIPES if "stripe-remainder-dropped" in self.bugs else -(-source.size // STRIPES)
        flat, out = source.ravel(), allocate(source.size, source)
        for at in range(0, STRIPES * stripe, stripe):
            out[at : at + stripe] = flat[at : at + stripe]
        return out.reshape(source.shape)

    def permute(self, x: Array, channels_first: bool) -> list[Array]:
        """Either layout change is a matrix transpose for each batch item."""
        batch, *rest = x.shape
        channels, space = (rest[-1], rest[:-1]) if channels_first else (rest[0], rest[1:])
        dims = [batch, channels, *space] if channels_first else [batch, *space, channels]
        point = 1 in space if "permute-skipped-for-lines" in self.bugs else prod(space) == 1
        if channels == 1 or point or not x.size:
            return [x.reshape(dims)]
        rows, columns = (prod(space), channels) if channels_first else (channels, prod(space))
        tiled, plane = rows - rows % TILE, rows * columns
        if not tiled:
            return [read(x, 0, (batch, columns, rows), (plane, 1, columns), "Permute::small").reshape(dims)]
        pitch = rows if "permute-tail-pitch" in self.bugs else columns
        body = read(x, 0, (batch, columns, tiled), (plane, 1, columns), "Permute::tiles")
        tail = read(x, tiled * columns, (batch, columns, rows - tiled), (plane, 1, pitch), "Permute::tail")
        return [np.concatenate([body, tail], axis=2).reshape(dims)]

    def slice(self, x: Array, starts: list[int], counts: list[int], steps: list[int]) -> list[Array]:
        """Steps are positive. The importer has resolved the ranges, so nothing is wrapped or clamped here."""
        pitch = pitches(x.shape)
        at = sum(start * jump for start, jump in zip(starts, pitch, strict=True))
        cut = max((axis for axis, count in enumerate(counts) if count != x.shape[axis]), default=0)
        dense = "block-copy-ignores-step" in self.bugs or all(step == 1 for step in steps[cut:])
        if dense and prod(counts[:cut]) == 1:
            out = read(x, at, [prod(counts)], [1], "Slice::block").reshape(counts)
        else:
            out = read(x, at, counts, [step * jump for step, jump in zip(steps, pitch, strict=True)], "Slice::forward")
        return [self.striped_copy(out)]

    def reverse(self, x: Array, axes: list[int]) -> list[Array]:
        for axis in axes:
            x = np.flip(x, axis).copy()
            if x.shape[axis] % 2 and "reverse-middle-unwritten" in self.bugs:
                np.moveaxis(x, axis, 0)[x.shape[axis] // 2] = allocate(1, x)[0]
        return [x]

    def reshape(self, x: Array, dims: list[int]) -> list[Array]:
        require(prod(dims) == x.size, "Reshape: the element count changes")
        return [x.reshape(dims)]

    def split(self, x: Array, axis: int, sizes: list[int]) -> list[Array]:
        axis %= x.ndim
        outer, length, inner = prod(x.shape[:axis]), x.shape[axis], prod(x.shape[axis + 1 :])
        channels = axis == 1 and x.ndim in (4, 5)
        as_views = outer == 1 or (channels and "split-view-ignores-batch" in self.bugs)
        cuts, outputs = list(accumulate(sizes, initial=0)), []
        for begin, end in pairwise(sorted(set(cuts)) if "cut-points-deduplicated" in self.bugs else cuts):
            run = (end - begin) * inner
            if as_views:
                piece = read(x, begin * inner, [outer * run], [1], "Split::view")
            else:
                piece = self.striped_copy(read(x, begin * inner, [outer, run], [length * inner, 1], "Split::forward"))
            outputs.append(piece.reshape(*x.shape[:axis], end - begin, *x.shape[axis + 1 :]))
        return outputs


class Importer:
    """Checks one TFLite node and turns it into layers. `net` takes and gives channels-last tensors."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.bugs, self.layers = bugs, Layers(bugs)
        self.options, self.tensors = call.params, operands(call)
        self.shape, self.rank = call.input.shape, call.input.ndim
        self.order = blob_order(self.rank)
        self.net: list[Layer] = []
        self.convert(self.rank, channels_first=True)
        parsers = {"slice": self.slice, "strided_slice": self.strided, "split": self.split, "split_v": self.split_v}
        self.convert(parsers[call.op](), channels_first=False)  # a parser returns the rank of its outputs

    def convert(self, rank: int, channels_first: bool) -> None:
        if rank in (4, 5):
            self.net.append(partial(self.layers.permute, channels_first=channels_first))

    def ints(self, name: str) -> list[int]:
        values = self.tensors[name].ravel()
        if "int64-operand-as-int32" in self.bugs:
            values = values.view(np.int32)[: values.size]
        return [int(value) for value in values]

    def permuted(self, values: list[int]) -> list[int]:
        if self.rank != 4 and "volume-indices-not-permuted" in self.bugs:
            return values
        return [values[axis] for axis in self.order]

    def emit_window(self, ranges: list[Range], flipped: list[int]) -> None:
        starts, counts, steps = ([entry[field] for entry in ranges] for field in range(3))
        whole = tuple(counts) == self.shape
        if whole and (not flipped or "same-shape-is-identity" in self.bugs):
            return
        if not whole:
            steps = steps if "steps-not-permuted" in self.bugs else self.permuted(steps)
            starts, counts = self.permuted(starts), self.permuted(counts)
            self.net.append(partial(self.layers.slice, starts=starts, counts=counts, steps=steps))
        if flipped:
            axes = flipped if "reverse-axes-not-mapped" in self.bugs else [self.order.index(axis) for axis in flipped]
            self.net.append(partial(self.layers.reverse, axes=axes))

    def slice(self) -> int:
        begins, sizes, ranges = self.ints("begin"), self.ints("size"), []
        require(len(begins) == len(sizes) == self.rank, "SLICE: begin and size need one entry per axis")
        for begin, size, length in zip(begins, sizes, self.shape, strict=True):
            limit = length - 1 if "slice-begin-at-end-refused" in self.bugs else length
            require(0 <= begin <= limit, "SLICE: begin is out of range")
            if size == -1:
                size = length if "slice-rest-ignores-begin" in self.bugs else length - begin
            else:
                room = length if "slice-end-unchecked" in self.bugs else length - begin
                require(0 <= size <= room, "SLICE: size is out of range")
            ranges.append((begin, size, 1))
        self.emit_window(ranges, [])
        return self.rank

    def forward_range(self, begin: int, end: int, stride: int, bit: int, length: int) -> Range:
        """The indices that a range visits, in ascending order whatever the sign of its stride."""
        if self.options.offset and "offset-option-unread" not in self.bugs:
            end += begin
        low, high = (0, length) if stride > 0 else (-1, length - 1)
        top = length if "reverse-begin-clamped-to-length" in self.bugs else high
        begin = min(max(begin + length if begin < 0 else begin, low), top)
        end = min(max(end + length if end < 0 else end, low), high)
        if self.options.begin_mask >> bit & 1:
            begin = low if stride > 0 else high
        if self.options.end_mask >> bit & 1:
            end = high if stride > 0 else 0 if "reverse-end-mask-zero" in self.bugs else low
        distance, step = end - begin if stride > 0 else begin - end, abs(stride)
        rounded = (abs(distance) if "distance-is-absolute" in self.bugs else distance) + step - 1
        if "count-overflows-int32" in self.bugs:
            rounded = (rounded + 2**31) % 2**32 - 2**31
        count = max(rounded // step, 0)
        if stride < 0:
            begin = end + 1 if "reverse-window-from-end" in self.bugs else begin - (count - 1) * step
        return begin, count, step if count > 1 else 1

    def strided(self) -> int:
        begins, ends, strides, options = self.ints("begin"), self.ints("end"), self.ints("strides"), self.options
        require(len(begins) == len(ends) == len(strides) < 32, "STRIDED_SLICE: bad lengths of the index vectors")
        require((options.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "STRIDED_SLICE: more than one ellipsis")
        entries = len(begins)
        ellipsis = options.ellipsis_mask & (1 << entries) - 1
        new_axes = options.new_axis_mask & (1 << entries) - 1 & ~ellipsis
        spare = self.rank - entries + (ellipsis | new_axes).bit_count()
        require(spare >= 0, "STRIDED_SLICE: more entries than axes")
        span = max(self.rank - entries + 1, 0) if "ellipsis-counts-new-axes" in self.bugs else spare
        ranges: list[Range] = []
        flipped: list[int] = []
        dims: list[int] = []
        for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            axis = len(ranges)
            if ellipsis >> entry & 1:
                ranges += [(0, length, 1) for length in self.shape[axis : axis + span]]
                dims += self.shape[axis : axis + span]
            elif new_axes >> entry & 1:
                dims.append(1)
            elif options.shrink_axis_mask >> entry & 1:
                require(stride > 0, "STRIDED_SLICE: a shrunk axis needs a positive stride")
                require(-self.shape[axis] <= begin < self.shape[axis], "STRIDED_SLICE: index is out of range")
                ranges.append((begin if "shrink-index-not-wrapped" in self.bugs else begin % self.shape[axis], 1, 1))
            else:
                require(stride != 0, "STRIDED_SLICE: stride is 0")
                bit = axis if "masks-indexed-by-axis" in self.bugs else entry
                ranges.append(self.forward_range(begin, end, stride, bit, self.shape[axis]))
                dims.append(ranges[-1][1])
                if stride < 0 and dims[-1] > 1:
                    flipped.append(axis)
        rest = self.shape[len(ranges) :]
        ranges += [(0, length, 1) for length in rest]
        dims += rest
        self.emit_window(ranges, flipped)
        if dims != [count for _, count, _ in ranges]:
            if "reshape-in-blob-order" not in self.bugs:
                self.convert(self.rank, channels_first=False)
            self.net.append(partial(self.layers.reshape, dims=dims))
            self.convert(len(dims), channels_first=True)
        return len(dims)

    def split_axis(self) -> tuple[int, int]:
        """The blob axis to cut, and the length that the model gives it."""
        require(self.tensors["axis"].dtype == np.int32, "Split: the axis must be int32")
        (given,) = self.ints("axis")
        require(-self.rank <= given < self.rank, "Split: the axis is out of range")
        axis = given % self.rank
        if given < 0 and "negative-axis-not-mapped" in self.bugs:
            return given, self.shape[axis]
        return self.order[axis] if "axis-map-inverted" in self.bugs else self.order.index(axis), self.shape[axis]

    def split(self) -> int:
        (axis, length), count = self.split_axis(), self.options.num_splits
        require(count >= 1, "SPLIT: num_splits must be positive")
        require("split-uneven-unchecked" in self.bugs or length % count == 0, "SPLIT: the pieces are not equal")
        self.net.append(partial(self.layers.split, axis=axis, sizes=[length // count] * count))
        return self.rank

    def split_v(self) -> int:
        (axis, length), sizes = self.split_axis(), self.ints("size_splits")
        require(bool(sizes) and min(sizes) >= -1, "SPLIT_V: size_splits is empty or has a negative size")
        require(sizes.count(-1) <= 1, "SPLIT_V: more than one size is -1")
        known = sum(size for size in sizes if size != -1)
        require(known <= length if -1 in sizes else known == length, "SPLIT_V: the sizes do not add up to the length")
        if -1 in sizes:
            at = sizes.index(-1)
            sizes[at] = length - (sum(sizes[:at]) if "inferred-size-from-prefix" in self.bugs else known)
        self.net.append(partial(self.layers.split, axis=axis, sizes=sizes))
        return self.rank


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The runtime with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in BLOB_TYPES:
            return reference.run(call)
        imported = (decoy(call) or call) if "runtime-operands-frozen" in on else call
        net = Importer(imported, on).net
        stored = np.dtype(np.float32) if call.dtype == "float64" and "double-stored-as-float" in on else call.dtype
        shifted = call.dtype == "uint8" and call.quantization is not None  # quantized blobs are always signed
        with np.errstate(all="ignore"):
            words = call.input.astype(stored, order="C").view(f"u{np.dtype(stored).itemsize}")
            blobs: list[Array] = [np.asarray(words ^ 0x80) if shifted else words]
            for layer in net:
                blobs = [output for blob in blobs for output in layer(blob)]
            if shifted:
                for blob in blobs[:1] if "uint8-shift-not-undone" in on else blobs:
                    blob ^= 0x80
            return [blob.view(stored).astype(call.dtype) for blob in blobs]

    return run
