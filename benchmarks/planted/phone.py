"""Imitates a phone GPU back end in the manner of Metal: the host resolves each operator to strided regions, blits
the dense ones, and dispatches the rest over threadgroup grids with pipelines specialised by function constants."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "long-indices-read-as-int": "The contents of an int64 index buffer are read through an int pointer.",
    "runtime-indices-encoded-once": "The command buffer of the first invocation is replayed for later indices.",
    "rest-size-ignores-begin": "SLICE resolves a size of -1 to the whole length, without subtracting begin.",
    "begin-at-length-refused": "SLICE requires begin < length, where begin == length is legal.",
    "window-check-omits-begin": "SLICE compares the size with the length, not with what is left after begin.",
    "ellipsis-counts-new-axes": "The span of a written ellipsis is reduced by new axes, which take no input axis.",
    "end-mask-bit-by-axis": "end_mask is tested at the input axis instead of at the entry.",
    "shrink-index-not-wrapped": "A shrunk axis is checked with a negative index allowed, but the length is not added.",
    "offset-flag-not-parsed": "The options parser never copies `offset`, so end is always absolute.",
    "reverse-clamps-to-zero": "A backward range is clamped below at 0 instead of -1.",
    "range-count-overflows": "The length of a range is rounded up as (distance + stride - 1) / stride in int32.",
    "axis-wrapped-as-bhwc": "A negative split axis has 4 added to it, instead of the rank.",
    "uneven-split-accepted": "SPLIT does not check that the count divides the length.",
    "inferred-size-from-prefix": "SPLIT_V infers a -1 from the sizes before it, forgetting those after it.",
    "zero-size-taken-as-inferred": "SPLIT_V looks for the inferred size with <= 0 instead of < 0.",
    "pass-restarts-cursor": "The split cursor is reset with each pass of as many outputs as the argument table holds.",
    "empty-grid-dispatched": "The early return for an empty region tests only the outermost axis.",
    "merge-ignores-direction": "Adjacent axes are merged when their steps match in magnitude, whatever the signs.",
    "complex-sized-as-float": "The table of element sizes gives complex64 the four bytes of its component.",
    "blit-length-whole-words": "The length of a linear blit is rounded down to a multiple of four bytes.",
    "blit-chunk-source-stuck": "A long blit advances its destination from chunk to chunk, but not its source.",
    "row-blit-pitch-aligned": "A row blit rounds the source's bytes per row up to 64, as if the buffer were padded.",
    "row-blit-offset-in-elements": "A row blit is given its source offset in elements, where it takes bytes.",
    "vector-test-omits-pitch": "The four-lane pipeline is chosen without checking that every row starts aligned.",
    "vector-test-omits-step": "The four-lane pipeline is chosen without checking that the step along x is 1 or -1.",
    "uniform-buffer-shared": "All dispatches bind one buffer for the origin, so each sees the last value written.",
    "ushort-chosen-by-output": "16-bit offsets are chosen when the output is small, though they address the input.",
    "floats-moved-as-floats": "Float tensors use the float-typed shader, in which fast math flushes subnormals.",
    "origin-scaled-by-stride": "The origin is summed with each axis's step, stride included, instead of its pitch.",
    "grid-height-rounds-down": "The number of threadgroups along y is rounded down, though kept at one or more.",
    "edge-guard-off-by-one": "The shader returns on gid.x > width, so one more thread writes into the next row.",
    "depth-unpacked-outer-first": "gid.z is unpacked starting from the outermost axis instead of the innermost.",
}

HALVES_AND_FLOATS = {"float16": 0x7C00, "float32": 0x7F800000}  # their exponent bits
DTYPES = {*HALVES_AND_FLOATS, "bfloat16", "complex64", "bool"} | {
    f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)
}
PAGE = 16384
MAX_BUFFER_LENGTH = 1 << 28
BLIT_CHUNK = 1 << 16
MIN_BLIT_ROW = 64  # bytes; shorter rows are quicker in a shader
OUTPUTS_PER_PASS = 29  # 31 buffer slots, less the input and the uniforms
SIMD_WIDTH, GROUP_THREADS = 32, 128
STALE = 0xA5  # what the heap holds where nothing was written

Shape = tuple[int, ...]
Span = tuple[int, int, int]  # first index, count and stride on an input axis
Region = tuple[list[Span], Shape]  # what an output reads, and its shape
Loop = tuple[int, int]  # count, and step in elements


class Pipeline(NamedTuple):
    """The function constants of the gather shader."""

    lanes: int
    mirrored: bool
    ushort: bool
    exponent: int  # 0 for the shader that moves unsigned words


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Planner:
    """The host side: it checks the operands and turns them into regions."""

    def __init__(self, call: Call, on: frozenset[str]) -> None:
        if "runtime-indices-encoded-once" in on:
            call = decoy(call) or call
        self.on, self.p, self.shape, self.index_dtype = on, call.params, call.input.shape, call.index_dtype

    def contents(self, values: Shape) -> list[int]:
        if self.index_dtype == "int64" and "long-indices-read-as-int" in self.on:
            return [int(v) for v in np.array(values, np.int64).view(np.int32)[: len(values)]]
        return list(values)

    def slice(self) -> list[Region]:
        begins, sizes = self.contents(self.p.begin), self.contents(self.p.size)
        require(len(begins) == len(sizes) == len(self.shape), "begin and size need one entry per axis")
        spans = []
        for begin, size, n in zip(begins, sizes, self.shape, strict=True):
            require(0 <= begin <= n - ("begin-at-length-refused" in self.on), "begin is out of range")
            require(-1 <= size <= (n if "window-check-omits-begin" in self.on else n - begin), "size is out of range")
            rest = n if "rest-size-ignores-begin" in self.on else n - begin
            spans.append((begin, rest if size == -1 else size, 1))
        return [(spans, tuple(count for _, count, _ in spans))]

    def span(self, entry: int, axis: int, begin: int, end: int, stride: int) -> Span:
        n = self.shape[axis]
        if self.p.offset and "offset-flag-not-parsed" not in self.on:
            end += begin
        low, high = (0, n) if stride > 0 else (0 if "reverse-clamps-to-zero" in self.on else -1, n - 1)
        begin, end = (min(max(v + n if v < 0 else v, low), high) for v in (begin, end))
        if self.p.begin_mask >> entry & 1:
            begin = 0 if stride > 0 else n - 1
        if self.p.end_mask >> (axis if "end-mask-bit-by-axis" in self.on else entry) & 1:
            end = n if stride > 0 else -1
        distance = end - begin if stride > 0 else begin - end
        rounded = distance + abs(stride) - 1
        if "range-count-overflows" in self.on:
            rounded = signed(rounded, 32)
        return begin, max(rounded // abs(stride), 0), stride

    def strided_slice(self) -> list[Region]:
        p, rank = self.p, len(self.shape)
        begins, ends, strides = (self.contents(v) for v in (p.begin, p.end, p.strides))
        require(len(begins) == len(ends) == len(strides) < 32, "begin, end and strides must match in length")
        require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() < 2, "more than one ellipsis")
        used = (1 << len(begins)) - 1
        new_axes = p.new_axis_mask & ~p.ellipsis_mask & used
        spare = rank - (used & ~p.ellipsis_mask & ~new_axes).bit_count()
        require(spare >= 0, "more indices than axes")
        if "ellipsis-counts-new-axes" in self.on:
            spare = max(spare - new_axes.bit_count(), 0)
        spans: list[Span] = []
        shape: list[int] = []
        for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            axis = len(spans)
            if p.ellipsis_mask >> entry & 1:
                spans += [(0, n, 1) for n in self.shape[axis : axis + spare]]
                shape += self.shape[axis : axis + spare]
            elif new_axes >> entry & 1:
                shape.append(1)
            elif p.shrink_axis_mask >> entry & 1:
                n = self.shape[axis]
                require(stride > 0 and -n <= begin < n, "a shrunk axis needs an index in range and a positive stride")
                spans.append((begin if "shrink-index-not-wrapped" in self.on else begin % n, 1, 1))
            else:
                require(stride != 0, "stride is 0")
                spans.append(self.span(entry, axis, begin, end, stride))
                shape.append(spans[-1][1])
        rest = self.shape[len(spans) :]
        return [(spans + [(0, n, 1) for n in rest], (*shape, *rest))]

    def axis(self) -> int:
        axis: int = self.p.axis
        if axis < 0:
            axis += 4 if "axis-wrapped-as-bhwc" in self.on else len(self.shape)
        require(0 <= axis < len(self.shape), "axis is out of range")
        return axis

    def pieces(self, axis: int, sizes: list[int]) -> list[Region]:
        regions, cursor = [], 0
        for first in range(0, len(sizes), OUTPUTS_PER_PASS):
            if "pass-restarts-cursor" in self.on:
                cursor = 0
            for size in sizes[first : first + OUTPUTS_PER_PASS]:
                spans = [(cursor, size, 1) if i == axis else (0, n, 1) for i, n in enumerate(self.shape)]
                regions.append((spans, tuple(count for _, count, _ in spans)))
                cursor += size
        return regions

    def split(self) -> list[Region]:
        require(self.index_dtype == "int32", "axis must be int32")
        axis, count = self.axis(), self.p.num_splits
        require(count > 0, "num_splits must be positive")
        require(self.shape[axis] % count == 0 or "uneven-split-accepted" in self.on, "the split is uneven")
        return self.pieces(axis, [self.shape[axis] // count] * count)

    def split_v(self) -> list[Region]:
        axis, sizes = self.axis(), self.contents(self.p.size_splits)
        require(min(sizes, default=-2) >= -1, "size_splits is empty or holds a negative size")
        inferred = [i for i, size in enumerate(sizes) if size < ("zero-size-taken-as-inferred" in self.on)]
        require(len(inferred) < 2, "only one size can be inferred")
        n, known = self.shape[axis], sum(size for size in sizes if size > 0)
        require(known <= n if inferred else known == n, "the sizes do not add up to the axis")
        for i in inferred:
            sizes[i] = n - (sum(sizes[:i]) if "inferred-size-from-prefix" in self.on else known)
        return self.pieces(axis, sizes)


class CommandBuffer:
    """The device side: one input buffer, and a blit or a dispatch for each region of it."""

    def __init__(self, call: Call, on: frozenset[str]) -> None:
        self.on, self.x, self.dtype = on, call.input, call.dtype
        self.width = 4 if self.dtype == "complex64" and "complex-sized-as-float" in on else self.x.itemsize
        self.heap = np.full(self.x.nbytes + 2 * PAGE, STALE, np.uint8)  # a mapped page lies on either side
        self.heap[PAGE:-PAGE] = np.ascontiguousarray(self.x).reshape(-1).view(np.uint8)
        self.dispatches: list[tuple[Pipeline, int, list[Loop], Array]] = []

    def loops(self, spans: list[Span]) -> tuple[int, list[Loop]]:
        """The origin and the fewest loops that visit the region, outermost first."""
        origin, pitch = 0, 1
        loops: list[Loop] = []
        for (first, count, stride), n in zip(spans[::-1], self.x.shape[::-1], strict=True):
            step = stride * pitch
            origin += first * (step if "origin-scaled-by-stride" in self.on else pitch)
            pitch *= n
            if count == 1:
                continue
            reach = prod(loops[0]) if loops else 0
            if loops and (abs(step) == abs(reach) if "merge-ignores-direction" in self.on else step == reach):
                loops[0] = (loops[0][0] * count, loops[0][1])
            else:
                loops.insert(0, (count, step))
        return origin, loops or [(1, 1)]

    def encode(self, spans: list[Span], shape: Shape) -> Array:
        require(prod(shape) * self.x.itemsize <= MAX_BUFFER_LENGTH, "the output exceeds maxBufferLength")
        buffer = np.full(prod(shape) * self.x.itemsize, STALE, np.uint8)
        if 0 not in (shape[:1] if "empty-grid-dispatched" in self.on else shape):
            origin, loops = self.loops(spans)
            (count, step), out = loops[-1], buffer[: prod(shape) * self.width]
            if step == 1 and len(loops) == 1:
                self.blit(origin * self.width, out)
            elif step == 1 and len(loops) == 2 and loops[0][1] > 0 and count * self.width >= MIN_BLIT_ROW:
                self.blit_rows(origin, loops[0][1], out.reshape(loops[0][0], count * self.width))
            else:
                state = self.pipeline(origin, loops, prod(shape))
                self.dispatches.append((state, origin, loops, out.view(f"u{self.width}")))
        return buffer.view(self.x.dtype).reshape(shape)

    def commit(self) -> None:
        for state, origin, loops, out in self.dispatches:
            self.dispatch(state, self.dispatches[-1][1] if "uniform-buffer-shared" in self.on else origin, loops, out)

    def source(self, offset: int, length: int, site: str) -> Array:
        if offset < -PAGE or offset + length > self.x.nbytes + PAGE:
            raise Crashed(f"GPU page fault in {site}")
        return self.heap[PAGE + offset : PAGE + offset + length]

    def blit(self, offset: int, out: Array) -> None:
        length = out.size & ~3 if "blit-length-whole-words" in self.on else out.size
        for done in range(0, length, BLIT_CHUNK):
            size = min(BLIT_CHUNK, length - done)
            start = offset if "blit-chunk-source-stuck" in self.on else offset + done
            out[done : done + size] = self.source(start, size, "copyFromBuffer")

    def blit_rows(self, origin: int, step: int, out: Array) -> None:
        offset = origin if "row-blit-offset-in-elements" in self.on else origin * self.width
        pitch = (step * self.width + 63) & ~63 if "row-blit-pitch-aligned" in self.on else step * self.width
        if out.size:
            rows = self.source(offset, (len(out) - 1) * pitch + out.shape[1], "copyFromBuffer:sourceBytesPerRow")
            out[:] = np.ndarray(out.shape, np.uint8, rows.data, 0, (pitch, 1))

    def pipeline(self, origin: int, loops: list[Loop], elements: int) -> Pipeline:
        count, step = loops[-1]
        pitched = all(outer % 4 == 0 for _, outer in loops[:-1]) or "vector-test-omits-pitch" in self.on
        adjacent = abs(step) == 1 or "vector-test-omits-step" in self.on
        vector = pitched and adjacent and count % 4 == 0 and (origin + (step < 0)) % 4 == 0
        ushort = (elements if "ushort-chosen-by-output" in self.on else self.x.size) < 1 << 16
        exponent = HALVES_AND_FLOATS.get(self.dtype, 0) if "floats-moved-as-floats" in self.on else 0
        return Pipeline(4 if vector and self.width <= 4 else 1, step < 0, ushort, exponent)

    def dispatch(self, state: Pipeline, origin: int, loops: list[Loop], out: Array) -> None:
        """x runs along the innermost loop, y along the next, and z over all the others."""
        if not out.size:
            raise Crashed("dispatchThreadgroups: a grid dimension is 0")
        *outer, (height, y_step), (count, x_step) = [(1, 0), *loops]
        width = -(-count // state.lanes)
        group_x = min(SIMD_WIDTH, 1 << (width - 1).bit_length())
        group_y = GROUP_THREADS // group_x
        groups_y = max(height // group_y, 1) if "grid-height-rounds-down" in self.on else -(-height // group_y)
        columns = min(-(-width // group_x) * group_x, width + ("edge-guard-off-by-one" in self.on))
        rows, depth = min(groups_y * group_y, height), prod(n for n, _ in outer)
        z, plane = np.arange(depth), np.full(depth, origin)
        for n, step in outer if "depth-unpacked-outer-first" in self.on else outer[::-1]:
            z, plane = z // n, plane + z % n * step
        starts = plane[:, None] + np.arange(rows) * y_step
        values = self.gather(state, starts[..., None] + np.arange(columns) * (x_step * state.lanes))
        out.reshape(depth, height, count)[:, :rows] = values[..., :count]
        if values.shape[-1] > count:  # threads past the end of a row finish last, and write over the next row
            ends = (np.arange(depth)[:, None] * height + np.arange(1, rows + 1)) * count
            spill = ends[..., None] + np.arange(values.shape[-1] - count)
            out[spill[spill < out.size]] = values[..., count:][spill < out.size]

    def gather(self, state: Pipeline, offsets: Array) -> Array:
        """The shader: each thread loads a word, or the aligned vector that holds its offset."""
        if state.ushort:
            offsets = offsets & 0xFFFF
        if state.lanes == 4:
            lanes = np.array([3, 2, 1, 0] if state.mirrored else [0, 1, 2, 3])
            offsets = ((offsets & ~3)[..., None] + lanes).reshape(*offsets.shape[:2], -1)
        low, high = int(offsets.min()), int(offsets.max())
        words = self.source(low * self.width, (high - low + 1) * self.width, "gather").view(f"u{self.width}")
        values: Array = words.take(offsets - low)
        if state.exponent:
            values[values & state.exponent == 0] &= 1 << 8 * self.width - 1
        return values


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in DTYPES:
            return reference.run(call)
        regions: list[Region] = getattr(Planner(call, on), call.op)()
        commands = CommandBuffer(call, on)
        outputs = [commands.encode(spans, shape) for spans, shape in regions]
        commands.commit()
        return outputs

    return run
