"""Imitates a game engine's C# inference package: a shape-inference front end lowers each operator to slice layers,
which run as parallel CPU jobs over native arrays or as compute shaders over buffers of 32-bit words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "long-index-cast": "Index tensors of long are narrowed with an unchecked (int) cast instead of being saturated.",
    "slice-end-overflows": "Slice tests begin + size against the length in int, where the sum can wrap.",
    "slice-begin-at-length": "Slice validates begin as an element index, so a begin equal to the length is refused.",
    "slice-rest-is-dim": "Partial inference of a constant size of -1 copies the input dimension without taking begin.",
    "scalar-shape-promoted": "The TensorShape constructor turns an empty list of dimensions into [1].",
    "offset-as-count": "With offset, end is multiplied by the stride as though it counted output elements.",
    "open-end-wraps": "A masked end of a reversed range is lowered to -1, not int.MinValue, and is then wrapped.",
    "reverse-start-clamp": "The start of a reversed range is clamped to the length instead of the last index.",
    "ceil-div-overflows": "A range is counted as (distance + step - 1) / step in int, which wraps for a huge step.",
    "shrink-as-range": "A shrunk axis is lowered to the range begin to begin + 1 before a negative begin is wrapped.",
    "ellipsis-counts-new-axes": "The width of an ellipsis is the rank less all other entries, new axes included.",
    "begin-mask-by-axis": "begin_mask is tested with the bit of the input axis instead of the bit of the entry.",
    "zero-step-unchecked": "The assertion against a stride of 0 is compiled out of player builds.",
    "squeeze-without-axes": "The Squeeze that removes shrunk axes is given no axes, so it drops every length of 1.",
    "axis-wraps-by-modulo": "The split axis is normalised with a modulo before its range is checked.",
    "split-remainder-unchecked": "Split divides the length by the count and never looks at the remainder.",
    "rest-from-running-sum": "SplitV infers -1 from the sizes that come before it and not from all the others.",
    "zero-size-is-unknown": "SplitV finds the size to infer with size <= 0, so an empty piece counts as unknown.",
    "split-start-by-index": "A piece starts at its index times its own size instead of at the running total.",
    "empty-output-breaks": "The loop that schedules outputs leaves at an empty one with break instead of continue.",
    "no-op-by-shape": "The pass that removes no-op slices compares only the lengths, so it removes a reversal.",
    "merge-ignores-step": "An axis is merged into its outer neighbour if the inner one is whole, at any outer step.",
    "memcpy-stride-unit-step": "MemCpyStride is chosen when the magnitude of the inner step is 1, so also for -1.",
    "memcpy-stride-in-elements": "The source stride that MemCpyStride takes in bytes is passed in elements.",
    "job-batch-restarts": "A batch of the slice job finds its source from the index in the batch, not in the output.",
    "groups-round-down": "The number of thread groups is the thread count divided by the group size, rounded down.",
    "shader-steps-as-short": "The steps are packed two to a shader constant, which keeps 16 signed bits of each.",
    "rank-keyword-off-by-one": "The shader variant for four axes is also chosen for five, and never sees the first.",
    "wide-start-not-doubled": "For 64-bit elements the steps are doubled into words, but the start is not.",
    "packed-lane-sign-extends": "The packing shader ORs signed lanes into their word without masking the sign bits.",
    "packed-tail-word-dropped": "The packing shader gets a thread for each whole word and none for a partial last one.",
    "int-through-float": "The int variant of the shader holds each element in a float local on its way out.",
}

INT_MIN, INT_MAX = -(1 << 31), (1 << 31) - 1
DATA_TYPES = ("float32", "float16", "float64", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "bool")
MAX_RANK = 8  # the length of the shaders' constant arrays
GPU_MIN_LENGTH = 96  # smaller inputs are not worth an upload
GROUP_SIZE = 64
JOB_BATCH = 32
HEAP_SLACK = 4096  # mapped bytes on each side of a native array
STALE = 0xCD  # what pooled memory holds


class Span(NamedTuple):
    start: int
    length: int
    step: int = 1


class Layer(NamedTuple):
    """One output: a span on each input axis, then a reshape."""

    spans: list[Span]
    shape: list[int]


Loops = list[tuple[int, int]]  # (count, source step), outermost first


def unchecked(value: int) -> int:
    return (value - INT_MIN) % (1 << 32) + INT_MIN


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(f"AssertionException: {message}")


def addresses(start: int, loops: Loops) -> Array:
    at: Array = np.array([start], np.int64)
    for count, step in loops:
        at = (at[:, None] + np.arange(count, dtype=np.int64) * step).reshape(-1)
    return at


class ShapeInference:
    def __init__(self, on: frozenset[str], call: Call) -> None:
        self.on, self.call, self.shape = on, call, call.input.shape

    def ints(self, values: Sequence[int]) -> list[int]:
        if "long-index-cast" in self.on:
            return [unchecked(value) for value in values]
        return [min(max(value, INT_MIN), INT_MAX) for value in values]

    def slice(self, p: Any) -> list[Layer]:
        require(len(p.begin) == len(p.size) == len(self.shape), "Slice: begin and size must match the rank")
        spans = []
        for begin, size, dim in zip(self.ints(p.begin), self.ints(p.size), self.shape, strict=True):
            last = dim - 1 if "slice-begin-at-length" in self.on else dim
            require(0 <= begin <= last, "Slice: begin is out of bounds")
            if size == -1:
                copied = "slice-rest-is-dim" in self.on and self.call.index_mode == "constant"
                size = dim if copied else dim - begin
            else:
                end = unchecked(begin + size) if "slice-end-overflows" in self.on else begin + size
                require(size >= 0 and end <= dim, "Slice: size is out of bounds")
            spans.append(Span(begin, size))
        return [Layer(spans, [span.length for span in spans])]

    def slice_dim(self, dim: int, start: int, end: int, step: int) -> Span:
        low, high = (0, dim) if step > 0 else (-1, dim - 1)
        start = min(max(start + dim if start < 0 else start, low), dim if "reverse-start-clamp" in self.on else high)
        end = min(max(end + dim if end < 0 else end, low), high)
        distance = end - start if step > 0 else start - end
        if step == 0:
            raise Crashed("DivideByZeroException in ShapeInference.SliceDim")
        rounded = distance + abs(step) - 1
        rounded = unchecked(rounded) if "ceil-div-overflows" in self.on else rounded
        return Span(start, max(0, rounded // abs(step)), step)

    def entry(self, p: Any, i: int, axis: int) -> Span:
        require(axis < len(self.shape), "StridedSlice: too many indices")
        dim, end = self.shape[axis], p.end[i]
        if p.offset:
            end = p.begin[i] + (end * p.strides[i] if "offset-as-count" in self.on else end)
        begin, end, step = self.ints((p.begin[i], end, p.strides[i]))
        require(step != 0 or "zero-step-unchecked" in self.on, "StridedSlice: a stride is 0")
        if p.shrink_axis_mask >> i & 1:
            require(step >= 0 and -dim <= begin < dim, "StridedSlice: cannot take this index")
            index = begin if "shrink-as-range" in self.on else begin % dim
            return self.slice_dim(dim, index, index + 1, 1)
        if p.begin_mask >> (axis if "begin-mask-by-axis" in self.on else i) & 1:
            begin = 0 if step > 0 else INT_MAX
        if p.end_mask >> i & 1:
            end = INT_MAX if step > 0 else -1 if "open-end-wraps" in self.on else INT_MIN
        return self.slice_dim(dim, begin, end, step)

    def strided_slice(self, p: Any) -> list[Layer]:
        """Lowered to Slice, Squeeze and Unsqueeze."""
        count = len(p.begin)
        require(count == len(p.end) == len(p.strides) < 32, "StridedSlice: index lengths differ or are too long")
        require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() < 2, "StridedSlice: more than one ellipsis")
        others = ~p.ellipsis_mask & (1 << count) - 1
        taking = others if "ellipsis-counts-new-axes" in self.on else others & ~p.new_axis_mask
        spans = [Span(0, dim) for dim in self.shape]
        squeeze: list[int] = []
        unsqueeze: list[int] = []
        axis = 0
        for i in range(count):
            if p.ellipsis_mask >> i & 1:
                axis += max(0, len(spans) - taking.bit_count())
            elif p.new_axis_mask >> i & 1:
                unsqueeze.append(axis - len(squeeze) + len(unsqueeze))
            else:
                spans[axis] = self.entry(p, i, axis)
                squeeze += [axis] * (p.shrink_axis_mask >> i & 1)
                axis += 1
        shape = [span.length for span in spans]
        if squeeze and "squeeze-without-axes" in self.on:
            squeeze = [at for at, dim in enumerate(shape) if dim == 1]
        for at in reversed(squeeze):
            require(shape.pop(at) == 1, "Squeeze: the dimension is not 1")
        for at in unsqueeze:
            require(at <= len(shape), "Unsqueeze: axis is out of bounds")
            shape.insert(at, 1)
        return [Layer(spans, shape)]

    def axis(self, axis: int) -> int:
        rank = len(self.shape)
        if rank and "axis-wraps-by-modulo" in self.on:
            axis %= rank
        require(-rank <= axis < rank, "TensorShape: axis is out of bounds")
        return axis % rank

    def pieces(self, axis: int, sizes: list[int]) -> list[Layer]:
        layers, total = [], 0
        for i, size in enumerate(sizes):
            spans = [Span(0, dim) for dim in self.shape]
            spans[axis] = Span(i * size if "split-start-by-index" in self.on else total, size)
            layers.append(Layer(spans, [span.length for span in spans]))
            total += size
        return layers

    def split(self, p: Any) -> list[Layer]:
        require(self.call.index_dtype == "int32", "Split: the axis must be an int")
        axis = self.axis(p.axis)
        require(p.num_splits > 0, "Split: there must be an output")
        size, remainder = divmod(self.shape[axis], p.num_splits)
        require(not remainder or "split-remainder-unchecked" in self.on, "Split: the axis does not divide evenly")
        return self.pieces(axis, [size] * p.num_splits)

    def split_v(self, p: Any) -> list[Layer]:
        axis, sizes = self.axis(p.axis), self.ints(p.size_splits)
        require(bool(sizes) and min(sizes) >= -1, "SplitV: sizes are missing or negative")
        unknown = [i for i, size in enumerate(sizes) if (size <= 0 if "zero-size-is-unknown" in self.on else size < 0)]
        require(len(unknown) < 2, "SplitV: more than one size is unknown")
        rest = self.shape[axis] - sum(size for size in sizes if size > 0)
        require(rest >= 0 if unknown else rest == 0, "SplitV: sizes do not add up to the dimension")
        for i in unknown:
            sizes[i] = self.shape[axis] - sum(sizes[:i]) if "rest-from-running-sum" in self.on else rest
        return self.pieces(axis, sizes)


class CpuBackend:
    def __init__(self, on: frozenset[str], x: Array) -> None:
        self.on, self.width = on, x.itemsize
        self.heap = np.full(x.nbytes + 2 * HEAP_SLACK, STALE, np.uint8)
        self.heap[HEAP_SLACK:-HEAP_SLACK] = x.view(np.uint8)

    def mem_cpy_stride(self, start: int, stride: int, length: int, count: int) -> Array:
        first = HEAP_SLACK + start
        ends = first, first + (count - 1) * stride
        if min(ends) < 0 or max(ends) + length > self.heap.size:
            raise Crashed("UnsafeUtility.MemCpyStride")
        return np.ndarray((count, length), np.uint8, self.heap.data, first, (stride, 1)).flatten()

    def copy(self, start: int, loops: Loops) -> Array:
        width = self.width
        (rows, pitch), (length, step) = [(1, 0), *loops][-2:]
        if len(loops) <= 2 and (abs(step) if "memcpy-stride-unit-step" in self.on else step) == 1:
            stride = pitch if "memcpy-stride-in-elements" in self.on else pitch * width
            return self.mem_cpy_stride(start * width, stride, length * width, rows)
        at, elements = addresses(start + HEAP_SLACK // width, loops), self.heap.view(f"u{width}")
        if "job-batch-restarts" in self.on:
            at = at[np.arange(at.size) % JOB_BATCH]
        if at.min() < 0 or at.max() >= elements.size:
            raise Crashed("SliceJob.Execute")
        return np.asarray(elements[at])


class ComputeBackend:
    """A thread writes one word. A read outside a buffer gives 0."""

    def __init__(self, on: frozenset[str], x: Array) -> None:
        self.on, self.dtype = on, x.dtype
        self.buffer = x.view(f"u{min(x.itemsize, 4)}")

    def dispatch(self, words: Array, threads: int) -> Array:
        groups = threads // GROUP_SIZE if "groups-round-down" in self.on else -(-threads // GROUP_SIZE)
        out = np.full(words.size, STALE * 0x01010101, np.uint32)
        stop = min(threads, groups * GROUP_SIZE)
        out[:stop] = words[:stop]
        return out

    def load(self, start: int, loops: Loops) -> Array:
        if len(loops) <= (5 if "rank-keyword-off-by-one" in self.on else 4):
            loops = [(count, 0) for count, _ in loops[:-4]] + loops[-4:]
        if "shader-steps-as-short" in self.on:
            loops = [(count, unchecked(step << 16) >> 16) for count, step in loops]
        at = addresses(start, loops)
        values: Array = self.buffer.take(at, mode="clip")
        values[at.view(np.uint64) >= self.buffer.size] = 0
        return values

    def copy(self, start: int, loops: Loops) -> Array:
        width = self.dtype.itemsize
        if width == 8:
            start *= 1 if "wide-start-not-doubled" in self.on else 2
            loops = [*((count, 2 * step) for count, step in loops), (2, 1)]
        values = self.load(start, loops)
        if self.dtype == np.int32 and "int-through-float" in self.on:
            rounded = values.view(np.int32).astype(np.float32).astype(np.int64)
            values = np.minimum(rounded, INT_MAX).astype(np.uint32)
        if width >= 4:
            return self.dispatch(values, values.size)
        lanes = 4 // width
        padded = np.concatenate([values, np.zeros(-values.size % lanes, values.dtype)])
        words = padded.view(np.uint32)
        if self.dtype.kind == "i" and "packed-lane-sign-extends" in self.on:
            signed = padded.view(self.dtype).astype(np.int32).view(np.uint32).reshape(-1, lanes)
            words = np.bitwise_or.reduce(signed << np.arange(0, 32, 8 * width, dtype=np.uint32), axis=1)
        threads = values.size // lanes if "packed-tail-word-dropped" in self.on else words.size
        return self.dispatch(words, threads).view(values.dtype)[: values.size]


def merge_axes(on: frozenset[str], shape: Sequence[int], spans: list[Span]) -> tuple[int, Loops]:
    """The first source element, and the fewest loops that walk the rest."""
    loops: Loops = []
    start, pitch = 0, 1
    for dim, span in zip(reversed(shape), reversed(spans), strict=True):
        start += span.start * pitch
        if span.length > 1:
            if loops and loops[0] == (pitch, 1) and (span.step == 1 or "merge-ignores-step" in on):
                loops[0] = (pitch * span.length, 1)
            else:
                loops.insert(0, (span.length, span.step * pitch))
        pitch *= dim
    return start, loops or [(1, 1)]


def is_no_op(on: frozenset[str], shape: Sequence[int], spans: list[Span]) -> bool:
    if "no-op-by-shape" in on:
        return [span.length for span in spans] == list(shape)
    return spans == [Span(0, dim) for dim in shape]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in DATA_TYPES:
            return reference.run(call)
        x = call.input
        layers: list[Layer] = getattr(ShapeInference(on, call), call.op)(call.params)
        if any(prod(layer.shape) * x.itemsize >= 1 << 30 for layer in layers):
            raise Crashed("OutOfMemoryException in TensorPool.Allocate")
        if "scalar-shape-promoted" in on:
            layers = [Layer(layer.spans, layer.shape or [1]) for layer in layers]
        flat = np.ascontiguousarray(x).reshape(-1)
        on_gpu = x.size >= GPU_MIN_LENGTH and x.ndim <= MAX_RANK
        backend = ComputeBackend(on, flat) if on_gpu else CpuBackend(on, flat)
        memory = [np.full(prod(layer.shape) * x.itemsize, STALE, np.uint8) for layer in layers]
        for layer, out in zip(layers, memory, strict=True):
            if not out.size:
                if "empty-output-breaks" in on:
                    break
                continue
            if call.index_mode == "constant" and is_no_op(on, x.shape, layer.spans):
                out[:] = flat.view(np.uint8)
            else:
                out[:] = backend.copy(*merge_axes(on, x.shape, layer.spans)).view(np.uint8)
        return [out.view(x.dtype).reshape(layer.shape) for layer, out in zip(layers, memory, strict=True)]

    return run
