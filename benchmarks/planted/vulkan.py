"""Imitates a Vulkan compute back end: host code checks a call and plans one strided view for each output, which is
recorded as buffer copy regions, a uvec4 shader or a general shader over storage buffers and push constants."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "readback-sized-for-int32": "Run-time indices are read back as 4 bytes an entry, even when they are int64.",
    "slice-rest-is-length": "A size of -1 becomes the axis length, without begin taken off.",
    "slice-checks-size-alone": "The bounds check compares the size with the length, and leaves begin out.",
    "slice-negative-begin-passes": "Only the upper bound of begin is checked.",
    "ellipsis-counts-new-axes": "The span of the ellipsis counts new axes among the entries that take an axis.",
    "shrink-bit-by-axis": "The shrink mask is tested at the input axis rather than at the entry.",
    "shrink-not-wrapped": "A negative shrunk index is checked, but is added to the base without the length.",
    "reverse-clamps-to-length": "The upper clamp is the length for negative strides too.",
    "reverse-end-mask-is-zero": "end_mask with a negative stride stops at 0 rather than at -1.",
    "ceil-div-overflows": "The extent comes from the int32 helper (a + b - 1) / b, which a large stride overflows.",
    "offset-flag-not-copied": "The offset option is never copied into the node's attributes.",
    "axis-equal-to-rank-passes": "The axis check uses > where it needs >=, so the shape is read past its end.",
    "split-remainder-unchecked": "SPLIT does not check that the count divides the length.",
    "inferred-from-earlier-sizes": "The -1 size is filled in from the running total, before later sizes are seen.",
    "piece-base-uses-own-size": "A piece starts at its number times its own size, as if the pieces were equal.",
    "empty-output-allocated": "The early return tests the input for emptiness, so a buffer of size 0 is created.",
    "merge-ignores-sign": "Axes are merged when the magnitudes of their steps fit, whatever their directions.",
    "region-offset-in-elements": "The view's base goes into srcOffset without being multiplied by the element size.",
    "region-size-in-elements": "VkBufferCopy.size is given the length of a row in elements.",
    "regions-take-reversed-rows": "The test for a contiguous row takes the absolute value of the innermost step.",
    "vec4-base-unchecked": "The uvec4 shader is chosen without checking that the base is a multiple of 16 bytes.",
    "vec4-pitch-unchecked": "The uvec4 shader is chosen without checking the alignment of the outer steps.",
    "wide-base-not-scaled": "For elements of several words the steps are converted to words but the base is not.",
    "binding-remainder-lost": "The descriptor offset is aligned down, and the remainder is not pushed to the shader.",
    "binding-starts-at-base": "The bound range starts at the view's first element, though negative steps go below it.",
    "axis-table-std140": "The axis table for high ranks is packed tightly, but std140 pads array entries to 16 bytes.",
    "all-unit-axes-dropped": "Dropping axes of extent 1 can leave none, and back() is then called on the list.",
    "tail-word-dropped": "The number of output words is rounded down for 8-bit and 16-bit elements.",
    "grid-rows-round-down": "A dispatch that is folded into two dimensions rounds its number of rows down.",
    "lanes-sign-extended": "bitfieldExtract is applied to an int, so a negative lane is ORed over the higher lanes.",
    "float-buffers-flush": "The float32 variant declares its buffers as float, and the device flushes subnormals.",
    "base-pushed-once": "The base is pushed when the pipeline is bound, so later dispatches keep the first one.",
}

HOST_DTYPES = ("string", "int4", "float8")
LOCAL_SIZE = 64
GRID_WIDTH = 128  # work groups in a row of a folded dispatch
OFFSET_ALIGNMENT = 64  # minStorageBufferOffsetAlignment
PUSHED_AXES = 4  # more than this go into a uniform buffer
MIN_REGION_BYTES = 128
PAGE = 4096

Axis = tuple[int, int]  # extent, step


class View(NamedTuple):
    base: int
    axes: list[Axis]
    shape: list[int]


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def addresses(base: int, axes: list[Axis]) -> Array:
    at = np.array([base], np.int64)
    for extent, step in axes:
        at = (at[:, None] + np.arange(extent) * step).ravel()
    return at


class Planner:
    """Checks a node and describes each of its outputs as a view of the input, in elements."""

    def __init__(self, call: Call, on: frozenset[str]) -> None:
        self.call, self.on, self.dims = call, on, list(call.input.shape)
        self.pitch = [math.prod(self.dims[i + 1 :]) for i in range(len(self.dims))]

    def indices(self, values: tuple[int, ...]) -> list[int]:
        if self.call.index_mode == "constant":
            return list(values)
        source = np.array(values, self.call.index_dtype)
        staging = np.zeros_like(source)
        size = 4 * source.size if "readback-sized-for-int32" in self.on else source.nbytes
        staging.view(np.uint8)[:size] = source.view(np.uint8)[:size]
        return [int(v) for v in staging]

    def slice(self) -> list[View]:
        begin, size = self.indices(self.call.params.begin), self.indices(self.call.params.size)
        require(len(begin) == len(size) == len(self.dims), "Slice: begin and size must match the rank")
        base, shape = 0, []
        for b, s, n, pitch in zip(begin, size, self.dims, self.pitch, strict=True):
            require(b <= n and (b >= 0 or "slice-negative-begin-passes" in self.on), "Slice: begin out of range")
            end = s if "slice-checks-size-alone" in self.on else b + s
            require(s >= -1 and end <= n, "Slice: size out of range")
            shape.append(s if s >= 0 else n if "slice-rest-is-length" in self.on else n - b)
            base += b * pitch
        return [View(base, list(zip(shape, self.pitch, strict=True)), shape)]

    def interval(self, entry: int, b: int, e: int, stride: int, n: int) -> tuple[int, int]:
        p = self.call.params
        if p.offset and "offset-flag-not-copied" not in self.on:
            e += b
        low, high = (0, n) if stride > 0 else (-1, n if "reverse-clamps-to-length" in self.on else n - 1)
        b, e = (min(max(v + n if v < 0 else v, low), high) for v in (b, e))
        if p.begin_mask >> entry & 1:
            b = 0 if stride > 0 else n - 1
        if p.end_mask >> entry & 1:
            e = n if stride > 0 else 0 if "reverse-end-mask-is-zero" in self.on else -1
        rounded = (e - b if stride > 0 else b - e) + abs(stride) - 1
        if "ceil-div-overflows" in self.on:
            rounded = signed(rounded, 32)
        return b, max(rounded // abs(stride), 0)

    def strided_slice(self) -> list[View]:
        p, rank = self.call.params, len(self.dims)
        begin, end, strides = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        require(len(begin) == len(end) == len(strides) < 32, "StridedSlice: bad index vector lengths")
        live = (1 << len(begin)) - 1
        ellipsis = p.ellipsis_mask & live
        new = p.new_axis_mask & live & ~ellipsis
        require(ellipsis.bit_count() <= 1, "StridedSlice: more than one ellipsis")
        span = rank - (live & ~ellipsis & ~new).bit_count()
        require(span >= 0, "StridedSlice: too many indices")
        if "ellipsis-counts-new-axes" in self.on:
            span = max(span - new.bit_count(), 0)
        base, axis = 0, 0
        axes: list[Axis] = []
        for i, (b, e, stride) in enumerate(zip(begin, end, strides, strict=True)):
            if ellipsis >> i & 1:
                axes += [(self.dims[a], self.pitch[a]) for a in range(axis, axis + span)]
                axis += span
                continue
            if new >> i & 1:
                axes.append((1, 0))
                continue
            require(stride != 0, "StridedSlice: stride is 0")
            n, pitch = self.dims[axis], self.pitch[axis]
            if p.shrink_axis_mask >> (axis if "shrink-bit-by-axis" in self.on else i) & 1:
                require(stride > 0 and -n <= b < n, "StridedSlice: bad index on a shrunk axis")
                first = b if "shrink-not-wrapped" in self.on else b % n
            else:
                first, extent = self.interval(i, b, e, stride, n)
                axes.append((extent, stride * pitch))
            base += first * pitch
            axis += 1
        axes += zip(self.dims[axis:], self.pitch[axis:], strict=True)
        return [View(base, axes, [extent for extent, _ in axes])]

    def split_axis(self) -> int:
        axis, rank = int(self.call.params.axis), len(self.dims)
        require(-rank <= axis < rank + ("axis-equal-to-rank-passes" in self.on), "Split: axis out of range")
        if axis == rank:
            raise Crashed("std::vector::operator[]")
        return axis % rank

    def pieces(self, axis: int, sizes: list[int]) -> list[View]:
        views, start = [], 0
        for i, size in enumerate(sizes):
            shape = [*self.dims[:axis], size, *self.dims[axis + 1 :]]
            first = i * size if "piece-base-uses-own-size" in self.on else start
            views.append(View(first * self.pitch[axis], list(zip(shape, self.pitch, strict=True)), shape))
            start += size
        return views

    def split(self) -> list[View]:
        axis, count = self.split_axis(), self.call.params.num_splits
        require(count > 0, "Split: num_splits must be positive")
        require(self.dims[axis] % count == 0 or "split-remainder-unchecked" in self.on, "Split: uneven split")
        return self.pieces(axis, [self.dims[axis] // count] * count)

    def split_v(self) -> list[View]:
        axis, sizes = self.split_axis(), self.indices(self.call.params.size_splits)
        require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "SplitV: bad size_splits")
        left = self.dims[axis] - sum(s for s in sizes if s > 0)
        require(left >= 0 if -1 in sizes else left == 0, "SplitV: sizes do not add up")
        if -1 in sizes:
            i = sizes.index(-1)
            sizes[i] = self.dims[axis] - sum(sizes[:i]) if "inferred-from-earlier-sizes" in self.on else left
        return self.pieces(axis, sizes)


class Recorder:
    """Turns views into commands, and runs them as the device would."""

    def __init__(self, x: Array, on: frozenset[str]) -> None:
        self.on, self.dtype, self.item, self.count = on, x.dtype, x.itemsize, x.size
        self.pushed: dict[int, int] = {}  # the base last pushed for each pipeline
        self.memory = np.full((x.nbytes // PAGE + 2) * PAGE, 0xCD, np.uint8)
        self.memory[: x.nbytes] = np.frombuffer(x.tobytes(), np.uint8)

    def merged(self, axes: list[Axis]) -> list[Axis]:
        out: list[Axis] = []
        for extent, step in (axis for axis in axes if axis[0] != 1):
            outer = out[-1][1] if out else 0
            if out and (
                abs(outer) == abs(extent * step) if "merge-ignores-sign" in self.on else outer == extent * step
            ):
                extent *= out.pop()[0]
            out.append((extent, step))
        if not out and "all-unit-axes-dropped" in self.on:
            raise Crashed("std::vector::back")
        return out or [(1, 1)]

    def output(self, view: View) -> Array:
        size = math.prod(view.shape) * self.item
        if (self.count if "empty-output-allocated" in self.on else size) == 0:
            return np.zeros([min(n, 1 << 12) for n in view.shape] if size else view.shape, self.dtype)
        require(size <= 1 << 28, "vkAllocateMemory: VK_ERROR_OUT_OF_DEVICE_MEMORY")
        if size == 0:
            raise Crashed("vkCreateBuffer")
        out = np.full(-(-size // 16) * 16, 0xCD, np.uint8)
        axes = self.merged(view.axes)
        base, row, step = view.base * self.item, axes[-1][0] * self.item, axes[-1][1]
        outer = [(extent, pitch * self.item) for extent, pitch in axes[:-1]]
        dense = (abs(step) if "regions-take-reversed-rows" in self.on else step) == 1
        base_fits = base % 16 == 0 or "vec4-base-unchecked" in self.on
        pitch_fits = all(pitch % 16 == 0 for _, pitch in outer) or "vec4-pitch-unchecked" in self.on
        if dense and (not outer or row >= MIN_REGION_BYTES):
            self.copy_regions(out, view.base if "region-offset-in-elements" in self.on else base, outer, row)
        elif step == 1 and row % 16 == 0 and base_fits and pitch_fits:
            self.dispatch(out, size, 16, base // 16, [*((n, pitch // 16) for n, pitch in outer), (row // 16, 1)])
        elif self.item > 4:
            words = self.item // 4
            first = view.base if "wide-base-not-scaled" in self.on else view.base * words
            self.dispatch(out, size, 4, first, self.merged([*((n, s * words) for n, s in axes), (words, 1)]))
        else:
            self.dispatch(out, size, self.item, view.base, axes)
        return out[:size].view(self.dtype).reshape(view.shape)

    def copy_regions(self, out: Array, base: int, outer: list[Axis], row: int) -> None:
        sources = addresses(base, outer)
        if sources.min() < 0 or sources.max() + row > self.memory.size:
            raise Crashed("vkCmdCopyBuffer: VK_ERROR_DEVICE_LOST")
        rows = np.ndarray((self.memory.size - row + 1, row), np.uint8, self.memory.data, strides=(1, 1))
        size = row // self.item if "region-size-in-elements" in self.on else row
        out[: sources.size * row].reshape(-1, row)[:, :size] = rows[sources, :size]

    def bind(self, unit: int, base: int, axes: list[Axis]) -> tuple[Array, int]:
        """The bound range of the input, and the base relative to it."""
        below = 0 if "binding-starts-at-base" in self.on else sum((n - 1) * s for n, s in axes if s < 0)
        lowest = max(base + below, 0) * unit
        offset = lowest - lowest % OFFSET_ALIGNMENT
        return self.memory[offset:], base - (lowest if "binding-remainder-lost" in self.on else offset) // unit

    def constants(self, axes: list[Axis]) -> list[Axis]:
        """The axes as the shader reads them."""
        if len(axes) > PUSHED_AXES:
            if "axis-table-std140" in self.on:
                return (axes[::2] + [(1, 0)] * len(axes))[: len(axes)]
            return axes
        return [(1, 0)] * (PUSHED_AXES - len(axes)) + axes

    def dispatch(self, out: Array, size: int, unit: int, base: int, axes: list[Axis]) -> None:
        """An invocation writes one uvec4, or one word that it gathers from lanes of `unit` bytes."""
        width = max(unit, 4)
        threads = size // width if "tail-word-dropped" in self.on else -(-size // width)
        groups = -(-threads // LOCAL_SIZE)
        if groups > GRID_WIDTH:
            rows = groups // GRID_WIDTH if "grid-rows-round-down" in self.on else -(-groups // GRID_WIDTH)
            groups = rows * GRID_WIDTH
        written = min(threads, groups * LOCAL_SIZE) * width
        bound, base = self.bind(unit, base, axes)
        if unit not in self.pushed or "base-pushed-once" not in self.on:
            self.pushed[unit] = base
        at = addresses(self.pushed[unit], self.constants(axes))
        if at.size < written // unit:  # coordinates are taken modulo the extents
            at = np.tile(at, -(-written // unit // at.size))
        at = at[: written // unit]
        buffer = bound.view(np.uint32).reshape(-1, 4) if unit == 16 else bound.view(f"u{unit}")
        inside = (at >= 0) & (at < len(buffer))  # robustBufferAccess: any other load gives 0
        lanes = np.zeros((at.size, *buffer.shape[1:]), buffer.dtype)
        lanes[inside] = buffer[at[inside]]
        if unit < 4 and "lanes-sign-extended" in self.on:
            extended = lanes.view(f"i{unit}").astype(np.int32).view(np.uint32).reshape(-1, 4 // unit)
            lanes = np.bitwise_or.reduce(extended << np.arange(0, 32, 8 * unit, dtype=np.uint32), axis=1)
        if unit == 4 and self.dtype == np.float32 and "float-buffers-flush" in self.on:
            lanes[lanes & 0x7F800000 == 0] &= 0x80000000
        out[:written] = lanes.ravel().view(np.uint8)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype.startswith(HOST_DTYPES):
            return reference.run(call)
        views: list[View] = getattr(Planner(call, on), call.op)()
        recorder = Recorder(call.input, on)
        return [recorder.output(view) for view in views]

    return run
