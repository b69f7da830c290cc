"""A TypeScript runtime for WebGPU: the host validates and plans each call, and generates WGSL compute shaders
that take their geometry from uniforms and move the data between storage buffers of 32-bit words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import gcd, prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "upload-rounds-down": "writeBuffer needs whole words, and the byte length is rounded down to get them.",
    "workgroups-rounded": "The number of workgroups comes from Math.round, with a floor of 1, not from Math.ceil.",
    "empty-output-bound": "The box copy does not skip an empty output, so it binds a buffer of size 0.",
    "bigint-low-word": "A BigInt64Array of indices is narrowed with BigInt.asIntN(32), not with Number.",
    "merge-ignores-direction": "Neighbouring axes are merged if the magnitudes of their strides line up.",
    "blit-size-unchecked": "The copyBufferToBuffer path tests the alignment of the offset but not of the size.",
    "width-ignores-base": "The access width is chosen without regard to the offset of the first element.",
    "width-ignores-outer-pitch": "The access width is tested against the row pitch only, not the pitches above it.",
    "uniform-one-vec4": "The host pads uniform arrays to at least 4 entries, where WGSL pads to a multiple of 4.",
    "pipeline-key-lacks-width": "The pipeline cache is keyed by rank alone, although the width is in the source.",
    "reciprocal-division": "The packed shader divides its index by multiplying with an f32 reciprocal.",
    "lane-sign-extended": "Signed lanes come from extractBits on an i32, and are ORed into the word unmasked.",
    "f32-storage": "The word shader declares float32 buffers as f32, and the GPU flushes subnormals.",
    "half-through-f32": "float16 lanes pass through unpack2x16float and pack2x16float, which quiet NaNs.",
    "slice-begin-at-end": "SLICE requires begin < length, so an empty window at the end is refused.",
    "slice-any-negative-size": "SLICE takes every negative size to mean the rest of the axis.",
    "slice-end-without-begin": "SLICE compares the size with the length and not with what is left after begin.",
    "slice-extra-indices": "SLICE refuses too few indices but not too many.",
    "end-zero-falsy": "The end is defaulted with ||, so an end of 0 counts as open.",
    "reverse-clamps-to-zero": "A range that walks down is clamped at 0 and not at -1.",
    "count-sum-int32": "The count is ((d + stride - 1) | 0) / stride, whose sum wraps for a large stride.",
    "range-masks-by-axis": "begin_mask and end_mask are tested with the input axis in place of the entry.",
    "shrink-not-wrapped": "A shrunk index is wrapped for the range check, but the raw one goes into the plan.",
    "ellipsis-counts-new-axes": "The span of an ellipsis counts new axes as entries that take an axis.",
    "offset-after-masks": "With offset, begin is added to the end after that has been wrapped, clamped and masked.",
    "same-shape-aliases": "STRIDED_SLICE returns its input's buffer whenever the shape is unchanged.",
    "axis-modulo": "The split axis is reduced modulo the rank before its range is checked.",
    "split-divides-total": "SPLIT tests that num_splits divides the element count, not the axis.",
    "batch-origin-dropped": "Each batch of split outputs reads from the start of the axis.",
    "piece-search-inclusive": "The split shader finds its output with position <= end.",
    "inferred-first-missed": "SPLIT_V tests indexOf(-1) > 0, and so misses a -1 in first place.",
    "sizes-may-fall-short": "SPLIT_V refuses sizes that exceed the axis but not those that fall short of it.",
}

DTYPES = ("float32", "float16", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "bool")
WORKGROUP_SIZE = 64
OUTPUTS_PER_PASS = 7  # maxStorageBuffersPerShaderStage is 8, and the input takes one
POOL_GRANULE = 64  # words
STALE = np.linspace(0.03, 5.9, POOL_GRANULE, dtype=np.float32).view(np.uint32)  # activations of an earlier layer

Bugs = frozenset[str]


class Tensor(NamedTuple):
    words: Array
    shape: tuple[int, ...]


class Span(NamedTuple):
    start: int
    step: int
    length: int


def i32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def acquire(size: int) -> Array:
    """A pooled buffer of at least `size` bytes, which nobody has cleared."""
    return np.tile(STALE, max(1, ceil_div(size, 4 * POOL_GRANULE)))


def load(buffer: Array, index: Array) -> Array:
    """Robust buffer access: an index past the end reads the last entry."""
    return buffer.take(index, axis=0, mode="clip")


class Device:
    def __init__(self, bugs: Bugs, dtype: np.dtype[Any]) -> None:
        self.bugs, self.dtype = bugs, dtype
        self.pipelines: dict[tuple[int, ...], int] = {}  # the access width that each was generated for

    def upload(self, x: Array) -> Tensor:
        words = acquire(x.nbytes)
        size = x.nbytes & ~3 if "upload-rounds-down" in self.bugs else x.nbytes
        words.view(np.uint8)[:size] = np.frombuffer(x.tobytes(), np.uint8)[:size]
        return Tensor(words, x.shape)

    def download(self, y: Tensor) -> Array:
        return y.words.view(self.dtype)[: prod(y.shape)].reshape(y.shape)

    def invocations(self, count: int) -> Array:
        """The global ids that pass the shader's bounds guard."""
        groups = ceil_div(count, WORKGROUP_SIZE)
        if "workgroups-rounded" in self.bugs:
            groups = max(1, (count + WORKGROUP_SIZE // 2) // WORKGROUP_SIZE)
        return np.arange(min(count, groups * WORKGROUP_SIZE), dtype=np.uint32)

    def flatten(self, shape: Sequence[int], spans: Sequence[Span]) -> tuple[int, list[int], list[int]]:
        """The base, counts and strides of a box, in bytes. The last axis is the contiguous run."""
        base, pitch = 0, self.dtype.itemsize
        counts, strides = [pitch], [1]
        for length, span in zip(reversed(shape), reversed(spans), strict=True):
            base += span.start * pitch
            stride, extent = span.step * pitch, counts[0] * strides[0]
            pitch *= length
            if span.length == 1:
                continue
            adjacent = stride == extent
            if "merge-ignores-direction" in self.bugs and len(counts) > 1:
                adjacent = abs(stride) == abs(extent)
            if adjacent:
                counts[0] *= span.length
            else:
                counts.insert(0, span.length)
                strides.insert(0, stride)
        return base, counts, strides

    def copy_box(self, x: Tensor, spans: Sequence[Span], shape: Sequence[int]) -> Tensor:
        size = prod(shape) * self.dtype.itemsize
        y = Tensor(acquire(size), tuple(shape))
        if size == 0 and "empty-output-bound" not in self.bugs:
            return y
        require(size > 0, "GPUValidationError: binding size is zero")
        base, counts, strides = self.flatten(x.shape, spans)
        if len(counts) == 1 and base % 4 == 0 and (size % 4 == 0 or "blit-size-unchecked" in self.bugs):
            if size % 4 == 0 and 0 <= base <= x.words.nbytes - size:  # the queue drops an invalid command buffer
                y.words[: size // 4] = x.words[base // 4 : (base + size) // 4]
            return y

        pitches = strides[-2:-1] if "width-ignores-outer-pitch" in self.bugs else strides[:-1]
        width = gcd(16, counts[-1], *pitches, 0 if "width-ignores-base" in self.bugs else base)
        counts, strides = [*counts[:-1], counts[-1] // width], [*(s // width for s in strides[:-1]), 1]
        if counts[-1] == 1 and len(counts) > 1:
            del counts[-1], strides[-1]
        rank = len(counts)
        key = (rank,) if "pipeline-key-lacks-width" in self.bugs else (rank, width)
        generated = self.pipelines.setdefault(key, width)
        shader = self.word_shader if generated >= 4 else self.packed_shader
        shader(x.words, y.words, self.uniforms(size // width, base // width, counts, strides), rank, generated)
        return y

    def uniforms(self, total: int, base: int, counts: list[int], strides: list[int]) -> Array:
        """struct { total: u32, base: u32, counts: array<vec4<u32>, N>, strides: array<vec4<u32>, N> }"""
        rank = len(counts)
        padded = max(4, rank) if "uniform-one-vec4" in self.bugs else 4 * ceil_div(rank, 4)
        block = np.zeros(12 + 2 * rank, np.int64)
        block[:2] = total, base
        block[4 : 4 + rank] = counts
        block[4 + padded : 4 + padded + rank] = strides
        return block.astype(np.uint32)

    def source_index(self, index: Array, block: Array, rank: int, reciprocal: bool = False) -> Array:
        counts, strides = block[4:], block[4 + 4 * ceil_div(rank, 4) :]
        source = np.full(index.shape, block[1], np.uint32)
        for axis in range(rank - 1, 0, -1):
            if reciprocal:
                outer = (index.astype(np.float32) * np.float32(1 / int(counts[axis]))).astype(np.uint32)
            else:
                outer = index // counts[axis]
            source += (index - outer * counts[axis]) * strides[axis]
            index = outer
        source += index * strides[0]
        return source

    def word_shader(self, x: Array, y: Array, block: Array, rank: int, width: int) -> None:
        """An invocation moves one u32, vec2<u32> or vec4<u32>."""
        source = self.source_index(self.invocations(int(block[0])), block, rank)
        values = load(x.reshape(-1, width // 4), source).ravel()[: y.size]
        if "f32-storage" in self.bugs and self.dtype == np.float32:
            values = np.where(values & 0x7F800000, values, values & 0x80000000)
        y[: values.size] = values

    def packed_shader(self, x: Array, y: Array, block: Array, rank: int, width: int) -> None:
        """An invocation assembles one output word from lanes of 8 or 16 bits."""
        lanes, bits, total = 4 // width, 8 * width, int(block[0])
        ids = self.invocations(ceil_div(total, lanes))
        words = np.zeros_like(ids)
        for lane in range(lanes):
            index = ids[: ceil_div(total - lane, lanes)] * lanes + lane
            source = self.source_index(index, block, rank, "reciprocal-division" in self.bugs)
            value = (load(x, source // lanes) >> (source % lanes * bits)) & (2**bits - 1)
            if "lane-sign-extended" in self.bugs and self.dtype.kind == "i":
                value = (value ^ 2 ** (bits - 1)) - 2 ** (bits - 1)
            if "half-through-f32" in self.bugs and self.dtype == np.float16:
                value = np.where(value & 0x7FFF > 0x7C00, value | 0x200, value)
            words[: value.size] |= value << (lane * bits)
        y[: words.size] = words[: y.size]

    def split(self, x: Tensor, axis: int, sizes: list[int]) -> list[Tensor]:
        shapes = [(*x.shape[:axis], size, *x.shape[axis + 1 :]) for size in sizes]
        starts = [0, *accumulate(sizes)]
        outer, inner = prod(x.shape[:axis]), prod(x.shape[axis + 1 :]) * self.dtype.itemsize
        if inner % 4:  # a word could straddle two outputs
            spans = [Span(0, 1, length) for length in x.shape]
            return [
                self.copy_box(x, [*spans[:axis], Span(start, 1, shape[axis]), *spans[axis + 1 :]], shape)
                for start, shape in zip(starts, shapes, strict=False)
            ]
        outputs = [Tensor(acquire(outer * shape[axis] * inner), shape) for shape in shapes]
        live = [i for i, shape in enumerate(shapes) if 0 not in shape]
        for first in range(0, len(live), OUTPUTS_PER_PASS):
            batch = live[first : first + OUTPUTS_PER_PASS]
            origin = 0 if "batch-origin-dropped" in self.bugs else starts[batch[0]]
            self.split_shader(x, [outputs[i] for i in batch], axis, origin, outer, inner // 4)
        return outputs

    def split_shader(self, x: Tensor, ys: list[Tensor], axis: int, origin: int, outer: int, inner: int) -> None:
        """An invocation reads one input word, and finds the output that it belongs to."""
        ends = list(accumulate(y.shape[axis] for y in ys))
        rest, column = np.divmod(self.invocations(outer * ends[-1] * inner), inner)
        row, position = np.divmod(rest, ends[-1])
        values = load(x.words, (row * x.shape[axis] + origin + position) * inner + column)
        piece = np.searchsorted(ends, position, "left" if "piece-search-inclusive" in self.bugs else "right")
        for i, y in enumerate(ys):
            own, size = np.flatnonzero(piece == i), y.shape[axis]
            target = (row[own] * size + position[own] - (ends[i] - size)) * inner + column[own]
            y.words.put(target, values[own], mode="clip")


def numbers(bugs: Bugs, values: Sequence[int]) -> list[int]:
    return [i32(value) if "bigint-low-word" in bugs else int(float(value)) for value in values]


def run_slice(bugs: Bugs, device: Device, x: Tensor, p: Any) -> list[Tensor]:
    begins, sizes, rank = numbers(bugs, p.begin), numbers(bugs, p.size), len(x.shape)
    for given in (len(begins), len(sizes)):
        require(given >= rank if "slice-extra-indices" in bugs else given == rank, f"expected {rank} indices")
    spans = []
    for begin, size, length in zip(begins, sizes, x.shape, strict=False):
        last = length - 1 if "slice-begin-at-end" in bugs else length
        require(0 <= begin <= last, f"begin {begin} is out of range")
        to_end = size < 0 if "slice-any-negative-size" in bugs else size == -1
        count = length - begin if to_end else size
        room = length if "slice-end-without-begin" in bugs else length - begin
        require(0 <= count <= room, f"size {size} is out of range")
        spans.append(Span(begin, 1, count))
    return [device.copy_box(x, spans, [span.length for span in spans])]


def resolve_range(bugs: Bugs, p: Any, entry: int, axis: int, length: int) -> Span:
    begin, end, stride = p.begin[entry], p.end[entry], p.strides[entry]
    low, high = (0, length) if stride > 0 else (-1, length - 1)
    floor = 0 if "reverse-clamps-to-zero" in bugs else low
    first, last = (low, high) if stride > 0 else (high, low)
    flag = 1 << (axis if "range-masks-by-axis" in bugs else entry)

    def clamp(index: int) -> int:
        return int(min(max(index + length if index < 0 else index, floor), high))

    if p.offset and "offset-after-masks" not in bugs:
        end += begin
    start = first if p.begin_mask & flag else clamp(begin)
    stop = last if p.end_mask & flag or ("end-zero-falsy" in bugs and not end) else clamp(end)
    if p.offset and "offset-after-masks" in bugs:
        stop += start
    distance = stop - start if stride > 0 else start - stop
    rounded = distance + abs(stride) - 1
    if "count-sum-int32" in bugs:
        rounded = i32(rounded)
    return Span(start, stride, max(0, rounded // abs(stride)) if distance > 0 else 0)


def run_strided_slice(bugs: Bugs, device: Device, x: Tensor, p: Any) -> list[Tensor]:
    entries, rank = len(p.begin), len(x.shape)
    require(entries == len(p.end) == len(p.strides) and entries < 32, "begin, end and strides do not match")
    used = (1 << entries) - 1
    ellipsis = p.ellipsis_mask & used
    new_axes = p.new_axis_mask & used & ~ellipsis
    require(ellipsis.bit_count() <= 1, "multiple ellipses")
    indexed = entries - (ellipsis | new_axes).bit_count()
    require(indexed <= rank, "too many indices")
    covered = max(0, rank - (entries - 1 if "ellipsis-counts-new-axes" in bugs else indexed))
    spans = [Span(0, 1, length) for length in x.shape]
    shape: list[int] = []
    axis = 0
    for entry in range(entries):
        if ellipsis >> entry & 1:
            shape += x.shape[axis : axis + covered]
            axis += covered
            continue
        if new_axes >> entry & 1:
            shape.append(1)
            continue
        require(p.strides[entry] != 0, "strides must be non-zero")
        begin, length = p.begin[entry], x.shape[axis]
        if p.shrink_axis_mask >> entry & 1:
            index = begin + length if begin < 0 else begin
            require(p.strides[entry] > 0 and 0 <= index < length, f"cannot take index {begin} of axis {axis}")
            spans[axis] = Span(begin if "shrink-not-wrapped" in bugs else index, 1, 1)
        else:
            spans[axis] = resolve_range(bugs, p, entry, axis, length)
            shape.append(spans[axis].length)
        axis += 1
    shape += x.shape[axis:]
    if tuple(shape) == x.shape and ("same-shape-aliases" in bugs or spans == [Span(0, 1, n) for n in x.shape]):
        return [x]
    return [device.copy_box(x, spans, shape)]


def normalize_axis(bugs: Bugs, axis: int, rank: int) -> int:
    if "axis-modulo" in bugs and rank:
        axis %= rank
    require(-rank <= axis < rank, f"axis {axis} is out of range for rank {rank}")
    return axis % rank


def run_split(bugs: Bugs, device: Device, x: Tensor, p: Any) -> list[Tensor]:
    axis = normalize_axis(bugs, p.axis, len(x.shape))
    require(p.num_splits > 0, "num_splits must be positive")
    whole = prod(x.shape) if "split-divides-total" in bugs else x.shape[axis]
    require(whole % p.num_splits == 0, "num_splits must divide the axis")
    return device.split(x, axis, [x.shape[axis] // p.num_splits] * p.num_splits)


def run_split_v(bugs: Bugs, device: Device, x: Tensor, p: Any) -> list[Tensor]:
    axis = normalize_axis(bugs, p.axis, len(x.shape))
    sizes, length = numbers(bugs, p.size_splits), x.shape[axis]
    inferred = sizes.index(-1) if -1 in sizes else -1
    if inferred > (0 if "inferred-first-missed" in bugs else -1):
        sizes[inferred] = length - (sum(sizes) + 1)
    require(min(sizes, default=-1) >= 0, "size_splits is empty or has a negative size")
    fits = sum(sizes) <= length if "sizes-may-fall-short" in bugs else sum(sizes) == length
    require(fits, "size_splits must add up to the axis")
    return device.split(x, axis, sizes)


OPERATORS = {"slice": run_slice, "strided_slice": run_strided_slice, "split": run_split, "split_v": run_split_v}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := sorted(set(bugs) - set(BUGS)):
        raise ValueError(f"unknown bugs: {', '.join(unknown)}")
    active = frozenset(bugs)

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in DTYPES:
            return reference.run(call)
        require(call.op != "split" or call.index_dtype == "int32", "the axis must be int32")
        device = Device(active, call.input.dtype)
        outputs = OPERATORS[call.op](active, device, device.upload(call.input), call.params)
        return [device.download(y) for y in outputs]

    return run
