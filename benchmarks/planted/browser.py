"""A browser runtime: the host parses each operator into uniforms, and a compute shader gathers from buffers of u32.
One invocation writes one element, one vec4, or one word of packed 8-bit or 16-bit elements."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "bigint-as-words": "An int64 operand is read through an Int32Array, so its high words become entries.",
    "begin-at-length": "SLICE checks begin < length, which refuses an empty window at the end of an axis.",
    "falsy-size": "SLICE tests size > 0 to tell a size from -1, so 0 also takes the rest of the axis.",
    "no-end-check": "SLICE compares the size with the length and leaves begin out.",
    "wrap-by-modulo": "A negative bound of a range is wrapped with a modulo, so one below -length is not clamped.",
    "reverse-floor": "The bounds of a backward range are clamped to 0 instead of -1.",
    "round-count": "The length of a range uses Math.round instead of Math.ceil.",
    "end-mask-by-axis": "end_mask is tested at the input axis instead of the entry.",
    "offset-from-stride": "With offset, end is taken as a number of steps and multiplied by the stride.",
    "ellipsis-span": "The span of an ellipsis counts new axes as entries that take an axis.",
    "splice-forward": "Shrunk axes are spliced out of the shape front to back, so later positions are stale.",
    "scalar-as-vector": "The shape [1] that a shader uses for a scalar is also reported as the output's shape.",
    "axis-abs": "The axis check is Math.abs(axis) < rank, which refuses -rank.",
    "uneven-split": "SPLIT truncates the piece length and never checks the remainder.",
    "index-of-first": "SPLIT_V tests indexOf(-1) > 0, which misses a -1 in the first place.",
    "raw-prefix-sum": "SPLIT_V sums its offsets from the sizes before the -1 is replaced.",
    "batch-offsets": "Outputs are bound in batches, and each batch looks up offsets by binding slot.",
    "pipeline-key": "A pipeline has its lengths compiled in, but the cache key holds only how many there are.",
    "empty-binding": "Only an empty input skips the dispatch, so an empty output is bound as a buffer of size 0.",
    "same-size-alias": "An output with as many elements as the input is taken for a reshape and aliases it.",
    "merge-abs": "Neighbouring axes are merged by comparing the magnitudes of their strides.",
    "second-vec4": "The host writes only the first vec4 of the stride uniform, and the second stays zero.",
    "short-offset": "The start offset is written to the uniform buffer with setUint16 instead of setUint32.",
    "blit-alignment": "The buffer-to-buffer copy checks the alignment of its size but not of its source offset.",
    "vec4-row-pitch": "The vec4 shader is chosen without checking that the outer strides are multiples of 4.",
    "grid-pitch": "The linear id in a two-dimensional grid multiplies y by the groups in x, not the invocations.",
    "reciprocal-divide": "The shader finds coordinates by multiplying with an f32 reciprocal instead of dividing.",
    "tail-word": "The number of packed words to write is rounded down.",
    "word-crosses-row": "The packed shader finds the source of lane 0 and steps from it, even past the end of a row.",
    "signed-extract": "Signed lanes are extracted from an i32 and combined unmasked, so the sign covers higher lanes.",
    "f32-storage": "float32 buffers are declared as f32 instead of u32, and the GPU flushes subnormals.",
    "wide-high-word": "The 64-bit shader loads the high word from index * 2 - 1 instead of index * 2 + 1.",
}

On = frozenset[str]

MAX_RANK = 8  # two vec4 for each uniform array
WORKGROUP = 64
MAX_GROUPS_X = 512  # larger dispatches fold into y
OUTPUT_BINDINGS = 7  # eight storage buffers a stage, less the input
UNWRITTEN = 0xCDCDCDCD
STRAY = 0xA5A5A5A5


class Box(NamedTuple):
    """One output: a start, step and count for each input axis, and the shape that it reports."""

    starts: list[int]
    steps: list[int]
    counts: list[int]
    shape: list[int]


class Uniforms(NamedTuple):
    """A walk over the flat input, in elements, with the innermost axis first."""

    offset: int
    dims: list[int]
    strides: list[int]


def read_operand(call: Call, values: Sequence[int], on: On) -> list[int]:
    if call.index_dtype == "int64" and "bigint-as-words" in on:
        return [int(word) for word in np.array(values, np.int64).view(np.int32)[: len(values)]]
    return list(values)


def parse_slice(call: Call, on: On) -> list[Box]:
    shape = call.input.shape
    begins, sizes = read_operand(call, call.params.begin, on), read_operand(call, call.params.size, on)
    if not len(begins) == len(sizes) == len(shape):
        raise Refused("begin and size must match the input's rank")
    counts = []
    for begin, size, n in zip(begins, sizes, shape, strict=True):
        if begin < 0 or (begin >= n if "begin-at-length" in on else begin > n):
            raise Refused("begin is out of range")
        if size < -1 or size > (n if "no-end-check" in on else n - begin):
            raise Refused("size is out of range")
        given = size > 0 if "falsy-size" in on else size >= 0
        counts.append(size if given else n - begin)
    return [Box(begins, [1] * len(shape), counts, counts)]


def bound(index: int, n: int, stride: int, on: On) -> int:
    if index < 0:
        index = index % max(n, 1) if "wrap-by-modulo" in on else index + n
    if stride > 0:
        return min(max(index, 0), n)
    return min(max(index, 0 if "reverse-floor" in on else -1), n - 1)


def parse_strided_slice(call: Call, on: On) -> list[Box]:
    p, dims = call.params, list(call.input.shape)
    begins, ends, strides = (read_operand(call, values, on) for values in (p.begin, p.end, p.strides))
    entries = len(begins)
    if not entries == len(ends) == len(strides) or entries > 31:
        raise Refused("begin, end and strides must have one length, at most 31")
    if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("only one ellipsis is allowed")
    taking = entries - ((p.ellipsis_mask | p.new_axis_mask) & ((1 << entries) - 1)).bit_count()
    if taking > len(dims):
        raise Refused("too many indices")
    box = Box([0] * len(dims), [1] * len(dims), dims.copy(), [])
    shrunk: list[int] = []
    axis = 0
    for i, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
        if p.ellipsis_mask >> i & 1:
            span = max(0, len(dims) - (entries - 1 if "ellipsis-span" in on else taking))
            box.shape.extend(dims[axis : axis + span])
            axis += span
            continue
        if p.new_axis_mask >> i & 1:
            box.shape.append(1)
            continue
        if stride == 0:
            raise Refused("a stride must not be 0")
        n = dims[axis]
        if p.shrink_axis_mask >> i & 1:
            if stride < 0 or not -n <= begin < n:
                raise Refused("a shrunk axis needs an index in range and a positive stride")
            start, count = begin % n, 1
            shrunk.append(len(box.shape))
        else:
            if p.offset:
                end = begin + (end * stride if "offset-from-stride" in on else end)
            first, last = (0, n) if stride > 0 else (n - 1, -1)
            start = first if p.begin_mask >> i & 1 else bound(begin, n, stride, on)
            open_end = p.end_mask >> (axis if "end-mask-by-axis" in on else i) & 1
            exact = ((last if open_end else bound(end, n, stride, on)) - start) / stride
            count = max(0, math.floor(exact + 0.5) if "round-count" in on else math.ceil(exact))
        box.starts[axis], box.steps[axis], box.counts[axis] = start, stride, count
        box.shape.append(count)
        axis += 1
    box.shape.extend(dims[axis:])
    for at in shrunk if "splice-forward" in on else shrunk[::-1]:
        del box.shape[at : at + 1]
    if not box.shape and "scalar-as-vector" in on:
        box.shape.append(1)
    return [box]


def split_axis(call: Call, on: On) -> int:
    axis, rank = int(call.params.axis), call.input.ndim
    if not (abs(axis) < rank if "axis-abs" in on else -rank <= axis < rank):
        raise Refused("the axis is out of range")
    return axis % rank


def pieces(call: Call, axis: int, sizes: list[int], offsets: list[int], on: On) -> list[Box]:
    boxes = []
    for batch in range(0, len(sizes), OUTPUT_BINDINGS):
        for slot, size in enumerate(sizes[batch : batch + OUTPUT_BINDINGS]):
            starts, counts = [0] * call.input.ndim, list(call.input.shape)
            starts[axis], counts[axis] = offsets[slot if "batch-offsets" in on else batch + slot], size
            boxes.append(Box(starts, [1] * len(counts), counts, counts))
    return boxes


def parse_split(call: Call, on: On) -> list[Box]:
    if call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    axis, count = split_axis(call, on), call.params.num_splits
    if count < 1:
        raise Refused("num_splits must be positive")
    size, left = divmod(call.input.shape[axis], count)
    if left and "uneven-split" not in on:
        raise Refused("num_splits must divide the axis")
    return pieces(call, axis, [size] * count, [size * i for i in range(count)], on)


def parse_split_v(call: Call, on: On) -> list[Box]:
    axis, raw = split_axis(call, on), read_operand(call, call.params.size_splits, on)
    n, sizes = call.input.shape[axis], raw.copy()
    inferred = raw.index(-1) if -1 in raw else -1
    if inferred > 0 if "index-of-first" in on else inferred >= 0:
        sizes[inferred] = n - (sum(raw) + 1)
    if not sizes or min(sizes) < 0 or sum(sizes) != n:
        raise Refused("size_splits must not be negative and must add up to the axis")
    offsets = [0]
    for size in raw if "raw-prefix-sum" in on else sizes:
        offsets.append(offsets[-1] + size)
    return pieces(call, axis, sizes, offsets, on)


def flatten(shape: Sequence[int], box: Box, on: On) -> Uniforms:
    """Drops axes of one element, and merges an axis into the one inside it where the walk carries straight on."""
    dims: list[int] = []
    strides: list[int] = []
    offset, pitch = 0, 1
    for axis in reversed(range(len(shape))):
        count, stride = box.counts[axis], box.steps[axis] * pitch
        offset += box.starts[axis] * pitch
        pitch *= shape[axis]
        if count == 1:
            continue
        run = dims[-1] * strides[-1] if dims else 0
        if dims and (abs(stride) == abs(run) if "merge-abs" in on else stride == run):
            dims[-1] *= count
        else:
            dims.append(count)
            strides.append(stride)
    return Uniforms(offset, dims or [1], strides or [1])


def write_uniforms(u: Uniforms, on: On) -> Uniforms:
    """What the shader reads back from the uniform buffer."""
    written = 4 if "second-vec4" in on else MAX_RANK
    strides = [stride if i < written else 0 for i, stride in enumerate(u.strides)]
    return Uniforms(u.offset & 0xFFFF if "short-offset" in on else u.offset, u.dims, strides)


def vector_width(u: Uniforms, itemsize: int, on: On) -> int:
    rows_aligned = "vec4-row-pitch" in on or all(stride % 4 == 0 for stride in u.strides[1:])
    return 4 if itemsize == 4 and u.strides[0] == 1 and u.dims[0] % 4 == u.offset % 4 == 0 and rows_aligned else 1


def invocation_ids(count: int, on: On) -> Array:
    """The linear ids that pass the shader's bounds guard."""
    groups = -(-count // WORKGROUP)
    across = max(1, min(groups, MAX_GROUPS_X))
    pitch = across if "grid-pitch" in on else across * WORKGROUP
    ids: Array = (np.arange(-(-groups // across))[:, None] * pitch + np.arange(across * WORKGROUP)).ravel()
    return np.compress(ids < count, ids)


def source_index(index: Array, u: Uniforms, on: On) -> Array:
    source: Array = np.full(index.shape, u.offset, np.int64)
    for dim, stride in zip(u.dims[:-1], u.strides, strict=False):
        n = max(dim, 1)  # in WGSL, x / 0 is x
        if "reciprocal-divide" in on:
            outer = (index.astype(np.float32) * (np.float32(1) / np.float32(n))).astype(np.int64)
        else:
            outer = index // n
        source += (index - outer * n) * stride
        index = outer
    source += index * u.strides[-1]
    return source


def load(words: Array, at: Array) -> Array:
    """Robust buffer access: a stray read does not trap."""
    values: Array = words.take(at, mode="clip")
    values[(at < 0) | (at >= words.size)] = STRAY
    return values


def word_shader(words: Array, out: Array, u: Uniforms, width: int, dtype: str, on: On) -> None:
    ids = invocation_ids(out.size // width, on)
    vector = source_index(ids * width, u, on) // width
    for lane in range(width):
        values = load(words, vector * width + lane)
        if dtype == "float32" and "f32-storage" in on:
            values[(values & 0x7F800000) == 0] &= 0x80000000
        out[ids * width + lane] = values


def wide_shader(words: Array, out: Array, u: Uniforms, on: On) -> None:
    ids = invocation_ids(out.size // 2, on)
    source = source_index(ids, u, on)
    out[ids * 2] = load(words, source * 2)
    out[ids * 2 + 1] = load(words, source * 2 + (-1 if "wide-high-word" in on else 1))


def packed_shader(words: Array, out: Array, u: Uniforms, total: int, x: Array, on: On) -> None:
    lanes, bits = 4 // x.itemsize, 8 * x.itemsize
    ids = invocation_ids(total // lanes if "tail-word" in on else out.size, on)
    first = source_index(ids * lanes, u, on)
    word = np.zeros(ids.size, np.uint32)
    for lane in range(lanes):
        stepped = lane == 0 or "word-crosses-row" in on
        source = first + lane * u.strides[0] if stepped else source_index(ids * lanes + lane, u, on)
        shift = ((source & (lanes - 1)) * bits).astype(np.uint32)
        value = (load(words, source // lanes) >> shift) & np.uint32((1 << bits) - 1)
        if x.dtype.kind == "i" and "signed-extract" in on:
            value = value.astype(x.dtype).astype(np.uint32)
        word |= value << np.uint32(lane * bits)
    out[ids] = word


def encode(call: Call, words: Array, box: Box, pipelines: dict[tuple[int, ...], list[int]], on: On) -> Array:
    """The buffer of one output."""
    x, total = call.input, math.prod(box.counts)
    out = np.full(-(-total * x.itemsize // 4), UNWRITTEN, np.uint32)
    if x.size == 0 or (total == 0 and "empty-binding" not in on):
        return out
    if total == 0:
        raise Crashed("createBindGroup")
    u = flatten(x.shape, box, on)
    contiguous = u.strides == [1]
    if total == x.size and ("same-size-alias" in on or (contiguous and u.offset == 0)):
        return words
    start, length = u.offset * x.itemsize, total * x.itemsize
    if contiguous and length % 4 == 0 and (start % 4 == 0 or "blit-alignment" in on):
        if start % 4 or start < 0 or start + length > words.nbytes:
            raise Crashed("copyBufferToBuffer")
        return words[start // 4 : (start + length) // 4]
    width = vector_width(u, x.itemsize, on)
    dims = pipelines.setdefault((width, len(u.dims)) if "pipeline-key" in on else (width, *u.dims), u.dims)
    u = write_uniforms(u._replace(dims=dims), on)
    if x.itemsize == 8:
        wide_shader(words, out, u, on)
    elif x.itemsize == 4:
        word_shader(words, out, u, width, call.dtype, on)
    else:
        packed_shader(words, out, u, total, x, on)
    return out


def download(buffer: Array, shape: list[int], x: Array) -> Array:
    length = math.prod(shape) * x.itemsize
    if length > buffer.nbytes:
        raise Crashed("getMappedRange")
    return buffer.view(np.uint8)[:length].copy().view(x.dtype).reshape(shape)


PARSERS = {"slice": parse_slice, "strided_slice": parse_strided_slice, "split": parse_split, "split_v": parse_split_v}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        x = call.input
        if call.context or call.dtype in ("string", "int4", "complex128") or x.ndim > MAX_RANK:
            return reference.run(call)
        boxes = PARSERS[call.op](call, on)
        words = np.frombuffer(x.tobytes() + bytes(-x.nbytes % 4), np.uint32)
        pipelines: dict[tuple[int, ...], list[int]] = {}
        return [download(encode(call, words, box, pipelines, on), box.shape, x) for box in boxes]

    return run
