"""Imitates a mobile GPU delegate: host-side parsers, BHWC tensors uploaded as four-channel texels, and one copy
shader dispatched in work groups. What the GPU cannot hold stays on the CPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "rank-five-claimed": "The delegate claims tensors of rank 5 and overruns its four-entry shape.",
    "int64-operand-as-words": "An int64 index vector is read as consecutive int32 words.",
    "rank-three-starts-as-hwc": "The starts of a rank 3 tensor are laid out as HWC, though its shape is BWC.",
    "empty-buffer-allocated": "An empty output is allocated like any other, which the driver rejects.",
    "wide-tensor-kept-in-texture": "A tensor too wide for a texture is not moved to a buffer, so preparation fails.",
    "half-precision-storage": "float32 tensors are stored as float16 on the device.",
    "upload-skips-repacking": "The upload is a plain copy for any multiple of four channels, not just for four.",
    "last-staging-chunk-lost": "An upload larger than the staging buffer never flushes its last partial chunk.",
    "requantize-without-zero-point": "The read-back of a uint8 quantized tensor does not add the zero point again.",
    "read-back-tail-from-first-slice": "The channels left over after the full texels are read back from slice 0.",
    "y-groups-round-down": "The number of work groups along the height is rounded down, to no fewer than one.",
    "mediump-column": "The shader keeps the source column in a 16-bit integer.",
    "batch-start-not-added": "The shader does not add the start of the window to the source batch.",
    "texel-path-ignores-step": "The whole-texel shader is chosen for an aligned start whatever the channel step.",
    "slice-rest-ignores-begin": "SLICE takes a size of -1 as the whole length of the axis.",
    "slice-end-unchecked": "SLICE does not check that the window ends inside the axis.",
    "slice-begin-at-length-refused": "SLICE refuses a begin equal to the length of the axis.",
    "strided-count-overflows": "STRIDED_SLICE rounds the count up with a sum that overflows int32.",
    "strided-reverse-mask-stops-at-zero": "With a negative stride, end_mask sets the end to 0 and loses element 0.",
    "strided-begin-mask-by-axis": "begin_mask is tested at the input axis instead of at the entry.",
    "strided-offset-unread": "The STRIDED_SLICE parser never reads the offset option.",
    "strided-end-not-clamped": "A forward range does not clamp its end to the length of the axis.",
    "strided-shrink-not-wrapped": "A negative index on a shrunk axis is not wrapped, and so is refused.",
    "strided-scalar-becomes-vector": "Shrinking every axis gives shape [1] instead of a scalar.",
    "strided-same-shape-elided": "A STRIDED_SLICE that keeps every length is removed, even if it reverses an axis.",
    "strided-zero-stride-divides": "A range divides by its stride without checking it for 0.",
    "split-negative-axis-from-four": "SPLIT adds 4 to a negative axis instead of the rank.",
    "split-uneven-unchecked": "SPLIT does not check that the number of outputs divides the axis.",
    "split-single-output-fails": "The SPLIT parser makes no node for a single output, so preparation fails.",
    "split-v-infers-from-prefix": "SPLIT_V infers a size of -1 from the sizes before it only.",
    "split-v-program-cached-by-shape": "SPLIT_V outputs of equal shape share a program with the first one's offset.",
    "split-v-binding-table-overrun": "SPLIT_V writes more than 16 outputs past the end of its binding table.",
}

Bugs = frozenset[str]
PREPARE_FAILED = "delegate failed to prepare"
GROUP_SIZE = (8, 4, 1)  # x is width times batch, y is height, z is channel slices
MAX_TEXTURE_WIDTH = 16384
STAGING_BYTES = 65536
JUNK = 0xCD  # every byte of fresh device memory
BHWC_AXES = ((), (3,), (0, 3), (0, 2, 3), (0, 1, 2, 3))  # by rank, where the tensor's axes go


class Node(NamedTuple):
    """One dispatch: a window of the input, axis by axis, and the shape that the graph gives the result."""

    starts: list[int]
    steps: list[int]
    counts: list[int]
    shape: list[int]


def divide_up(n: int, divisor: int) -> int:
    return -(-n // divisor)


def int32(n: int) -> int:
    return (n + 2**31) % 2**32 - 2**31


def to_bhwc(values: Sequence[int], fill: int) -> list[int]:
    placed = dict(zip(BHWC_AXES[len(values)], values, strict=True))
    return [placed.get(axis, fill) for axis in range(4)]


def read_operand(call: Call, values: Sequence[int], bugs: Bugs) -> list[int]:
    if call.index_dtype == "int64" and "int64-operand-as-words" in bugs:
        return [int32(value >> shift) for value in values for shift in (0, 32)][: len(values)]
    return list(values)


def parse_slice(call: Call, p: Any, bugs: Bugs) -> list[Node]:
    begins, sizes = read_operand(call, p.begin, bugs), read_operand(call, p.size, bugs)
    if not len(begins) == len(sizes) == call.input.ndim:
        raise Refused("SLICE: begin and size must match the rank")
    counts = []
    for begin, size, length in zip(begins, sizes, call.input.shape, strict=True):
        if not 0 <= begin <= length or (begin == length and "slice-begin-at-length-refused" in bugs):
            raise Refused("SLICE: begin is out of bounds")
        if size < -1 or (size > length - begin and "slice-end-unchecked" not in bugs):
            raise Refused("SLICE: size is out of bounds")
        rest = length if "slice-rest-ignores-begin" in bugs else length - begin
        counts.append(rest if size == -1 else size)
    return [Node(begins, [1] * len(counts), counts, counts)]


def resolve_range(p: Any, entry: int, axis: int, bounds: Sequence[int], length: int, bugs: Bugs) -> tuple[int, int]:
    begin, end, stride = bounds
    if stride == 0:
        if "strided-zero-stride-divides" in bugs:
            raise Crashed("SIGFPE")
        raise Refused("STRIDED_SLICE: a stride is zero")
    if p.offset and "strided-offset-unread" not in bugs:
        end += begin
    low, high = (0, length) if stride > 0 else (-1, length - 1)
    begin = min(max(begin + length if begin < 0 else begin, low), high)
    end = max(end + length if end < 0 else end, low)
    if stride < 0 or "strided-end-not-clamped" not in bugs:
        end = min(end, high)
    if p.begin_mask >> (axis if "strided-begin-mask-by-axis" in bugs else entry) & 1:
        begin = low if stride > 0 else high
    if p.end_mask >> entry & 1:
        end = high if stride > 0 else (0 if "strided-reverse-mask-stops-at-zero" in bugs else low)
    rounded = max(end - begin if stride > 0 else begin - end, 0) + abs(stride) - 1
    if "strided-count-overflows" in bugs:
        rounded = int32(rounded)
    return begin, max(rounded // abs(stride), 0)


def parse_strided_slice(call: Call, p: Any, bugs: Bugs) -> list[Node]:
    dims = list(call.input.shape)
    begins, ends, strides = (read_operand(call, values, bugs) for values in (p.begin, p.end, p.strides))
    if not len(begins) == len(ends) == len(strides) <= 31:
        raise Refused("STRIDED_SLICE: begin, end and strides must be equally long, with at most 31 entries")
    spare = len(dims) - sum(not (p.ellipsis_mask | p.new_axis_mask) >> i & 1 for i in range(len(begins)))
    if spare < 0 or (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("STRIDED_SLICE: the entries do not fit the axes")
    starts, steps, counts = [0] * len(dims), [1] * len(dims), dims.copy()
    shape: list[int] = []
    axis = 0
    for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
        if p.ellipsis_mask >> entry & 1:
            shape += dims[axis : axis + spare]
            axis += spare
        elif p.new_axis_mask >> entry & 1:
            shape.append(1)
        elif p.shrink_axis_mask >> entry & 1:
            index = begin + dims[axis] if begin < 0 and "strided-shrink-not-wrapped" not in bugs else begin
            if stride <= 0 or not 0 <= index < dims[axis]:
                raise Refused("STRIDED_SLICE: bad index on a shrunk axis")
            starts[axis], counts[axis] = index, 1
            axis += 1
        else:
            starts[axis], counts[axis] = resolve_range(p, entry, axis, (begin, end, stride), dims[axis], bugs)
            steps[axis] = stride if counts[axis] > 1 else 1
            shape.append(counts[axis])
            axis += 1
    shape += dims[axis:]
    if dims and not shape and "strided-scalar-becomes-vector" in bugs:
        shape = [1]
    if counts == dims and "strided-same-shape-elided" in bugs:
        starts, steps = [0] * len(dims), [1] * len(dims)
    return [Node(starts, steps, counts, shape)]


def checked_axis(axis: int, rank: int, wrap: int) -> int:
    axis = axis + wrap if axis < 0 else axis
    if not 0 <= axis < rank:
        raise Refused("the split axis is out of range")
    return axis


def piece(dims: Sequence[int], axis: int, offset: int, size: int) -> Node:
    starts, counts = [0] * len(dims), list(dims)
    starts[axis], counts[axis] = offset, size
    return Node(starts, [1] * len(dims), counts, counts)


def parse_split(call: Call, p: Any, bugs: Bugs) -> list[Node]:
    dims = call.input.shape
    if call.index_dtype != "int32":
        raise Refused("SPLIT: the axis must be int32")
    axis = checked_axis(p.axis, len(dims), 4 if "split-negative-axis-from-four" in bugs else len(dims))
    if p.num_splits < 1 or (dims[axis] % p.num_splits and "split-uneven-unchecked" not in bugs):
        raise Refused("SPLIT: num_splits must divide the axis")
    if p.num_splits == 1 and "split-single-output-fails" in bugs:
        raise Refused(PREPARE_FAILED)
    size = dims[axis] // p.num_splits
    return [piece(dims, axis, i * size, size) for i in range(p.num_splits)]


def parse_split_v(call: Call, p: Any, bugs: Bugs) -> list[Node]:
    dims = call.input.shape
    axis = checked_axis(p.axis, len(dims), len(dims))
    sizes = read_operand(call, p.size_splits, bugs)
    rest = dims[axis] - sum(size for size in sizes if size != -1)
    if not sizes or min(sizes) < -1 or sizes.count(-1) > 1 or rest < 0 or (rest and -1 not in sizes):
        raise Refused("SPLIT_V: the sizes do not add up to the axis")
    if len(sizes) > 16 and "split-v-binding-table-overrun" in bugs:
        raise Crashed("SIGSEGV")
    programs: dict[tuple[int, int], Node] = {}
    nodes, offset = [], 0
    for size in sizes:
        if size == -1:
            size = dims[axis] - offset if "split-v-infers-from-prefix" in bugs else rest
        key = (size, 0 if "split-v-program-cached-by-shape" in bugs else offset)
        nodes.append(programs.setdefault(key, piece(dims, axis, offset, size)))
        offset += size
    return nodes


PARSERS = {"slice": parse_slice, "strided_slice": parse_strided_slice, "split": parse_split, "split_v": parse_split_v}


def allocate(bhwc: Sequence[int], itemsize: int) -> Array:
    """Device memory, as raw words in the order batch, slice, row, column, lane."""
    b, h, w, c = bhwc
    slices = divide_up(c, 4)
    memory = np.full(b * slices * h * w * 4 * itemsize, JUNK, np.uint8)
    return memory.view(f"u{itemsize}").reshape(b, slices, h, w, 4)


def upload(x: Array, bugs: Bugs) -> Array:
    b, _, w, c = bhwc = to_bhwc(x.shape, 1)
    if b * w > MAX_TEXTURE_WIDTH and "wide-tensor-kept-in-texture" in bugs:
        raise Refused(PREPARE_FAILED)
    if x.dtype == np.float32 and "half-precision-storage" in bugs:
        with np.errstate(all="ignore"):
            x = x.astype(np.float16).astype(np.float32)
    buffer = allocate(bhwc, x.itemsize)
    words = np.ascontiguousarray(x).view(buffer.dtype).reshape(bhwc)
    if c == 4 or (c % 4 == 0 and "upload-skips-repacking" in bugs):
        buffer[...] = words.reshape(buffer.shape)
    else:
        for lane in range(min(c, 4)):
            buffer[:, : divide_up(c - lane, 4), :, :, lane] = words[..., lane::4].transpose(0, 3, 1, 2)
    if buffer.nbytes > STAGING_BYTES and "last-staging-chunk-lost" in bugs:
        buffer.reshape(-1).view(np.uint8)[buffer.nbytes // STAGING_BYTES * STAGING_BYTES :] = JUNK
    return buffer


def shader(source: Array, target: Array, node: Node, threads: Sequence[int], bugs: Bugs) -> None:
    """Runs all invocations at once. Each writes one texel, and a read outside the source gives 0."""
    starts, steps = to_bhwc(node.starts, 0), to_bhwc(node.steps, 1)
    batches, height, width, channels = to_bhwc(node.counts, 1)
    if len(node.starts) == 3 and "rank-three-starts-as-hwc" in bugs:
        starts = [0, *node.starts]
    if "batch-start-not-added" in bugs:
        starts[0] = 0
    if starts[3] % 4 == 0 and (steps[3] == 1 or "texel-path-ignores-step" in bugs):
        steps[3] = 1  # the variant that moves whole texels has no channel step
    live = (batches, min(height, threads[1]), min(width, threads[0] // batches), min(channels, threads[2] * 4))
    b, y, x, c = (start + step * np.arange(n) for start, step, n in zip(starts, steps, live, strict=True))
    if "mediump-column" in bugs:
        x = x.astype(np.int16).astype(np.int64)
    _, slices, rows, columns, _ = source.shape
    pixels = ((b[:, None, None, None] * slices * rows + y[:, None]) * columns + x) * 4
    for lane in range(min(len(c), 4)):
        read = c[lane::4, None, None]
        addresses = pixels + ((read >> 2) * (rows * columns * 4) + (read & 3))
        words = source.reshape(-1).take(addresses, mode="clip") if source.size else np.zeros_like(addresses)
        words[(addresses < 0) | (addresses >= source.size)] = 0
        target[:, : len(read), : len(y), : len(x), lane] = words


def dispatch(source: Array, node: Node, bugs: Bugs) -> Array:
    b, h, w, c = bhwc = to_bhwc(node.counts, 1)
    target = allocate(bhwc, source.itemsize)
    groups = [divide_up(n, size) for n, size in zip((w * b, h, divide_up(c, 4)), GROUP_SIZE, strict=True)]
    if "y-groups-round-down" in bugs:
        groups[1] = max(h // GROUP_SIZE[1], 1)
    shader(source, target, node, [n * size for n, size in zip(groups, GROUP_SIZE, strict=True)], bugs)
    return target


def read_back(call: Call, buffer: Array, node: Node, bugs: Bugs) -> Array:
    b, h, w, c = to_bhwc(node.counts, 1)
    words = buffer.transpose(0, 2, 3, 1, 4).reshape(b, h, w, -1)[..., :c].copy()
    if c % 4 and "read-back-tail-from-first-slice" in bugs:
        words[..., c - c % 4 :] = buffer[:, 0, :, :, : c % 4]
    if call.dtype == "uint8" and call.quantization is not None and "requantize-without-zero-point" in bugs:
        words = np.clip(words.astype(np.int32) - call.quantization.zero_point, 0, 255).astype(np.uint8)
    return words.view(call.input.dtype).reshape(node.shape)


def run_node(call: Call, source: Array, node: Node, bugs: Bugs) -> Array:
    if 0 in node.counts:
        if "empty-buffer-allocated" in bugs:
            raise Refused(PREPARE_FAILED)
        if max(node.counts) < 2**31:
            return np.empty(node.shape, call.input.dtype)
    elements = 1
    for count in node.counts:
        elements *= max(count, 1)
    if elements > 4 * call.input.size + 4096:  # only a window that has left the input is this large
        raise Crashed("the GPU context was lost")
    return read_back(call, dispatch(source, node, bugs), node, bugs)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """An adapter with the named bugs switched on."""
    active = frozenset(bugs)
    if unknown := active - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        max_rank = 5 if "rank-five-claimed" in active else 4
        if call.dtype in ("string", "int4", "complex128") or call.input.ndim > max_rank:
            return reference.run(call)
        nodes = PARSERS[call.op](call, call.params, active)
        if call.input.ndim > 4:
            raise Crashed("stack smashing detected")
        source = upload(call.input, active)
        return [run_node(call, source, node, active) for node in nodes]

    return run
