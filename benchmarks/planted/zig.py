"""A small portable inference engine in Zig: one kernel per operator, over a few helpers and a fixed byte arena.
It is built as ReleaseSafe, so bad casts and overflows panic, but its copy loops use unchecked many-item pointers."""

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
    "bf16-size": "DType.size has .bf16 in the prong of the one-byte types.",
    "indices-always-i32": "readIndices views an operand as i32 without switching on its type.",
    "axis-mod": "normalizeAxis wraps with @mod before its range check, so every axis passes.",
    "empty-dim-rejected": "allocTensor takes a length of 0 for an unresolved one and returns an error.",
    "vector-tail-mask": "copyBytes masks its tail length with 15, although its vectors are 32 bytes.",
    "unroll-source-step": "The fourth load of copyBytes' unrolled loop repeats the offset of the third.",
    "strides-u16": "byteStrides narrows each element stride to u16 with @intCast.",
    "slice-rest-ignores-begin": "SLICE resolves a size of -1 to the whole length.",
    "slice-begin-at-end": "SLICE refuses begin == length.",
    "slice-end-sum-overflows": "SLICE checks begin + size in the index type, where the sum can overflow.",
    "slice-any-negative-size": "SLICE takes every negative size for -1.",
    "slice-merge-on-begin": "SLICE folds an axis into the run if its begin is 0, without looking at its size.",
    "slice-base-skips-run-axis": "SLICE sums the start offset over the looped axes only, and leaves out the run's own.",
    "slice-rewind-one-short": "SLICE's odometer steps `size` times along an axis but rewinds by `size - 1` steps.",
    "strided-ceil-overflows": "STRIDED_SLICE rounds its count up with distance + stride - 1 in i32.",
    "strided-empty-div-trunc": "STRIDED_SLICE tests distance < 0, so @divTrunc(-1, stride) + 1 counts an empty range.",
    "strided-reverse-floor": "STRIDED_SLICE clamps a backward range's indices to 0 instead of -1.",
    "strided-end-mask-by-axis": "STRIDED_SLICE tests end_mask with the input axis instead of the entry.",
    "strided-shrink-unwrapped": "STRIDED_SLICE checks a shrunk axis' wrapped index but stores the raw one.",
    "strided-ellipsis-span": "STRIDED_SLICE counts new axes as consuming when it sizes the ellipsis.",
    "strided-offset-ignored": "STRIDED_SLICE's options parser leaves `offset` at its default.",
    "strided-abs-unit-step": "STRIDED_SLICE copies rows whole when @abs of the last step is 1.",
    "strided-zero-stride": "STRIDED_SLICE does not check for stride 0 before it divides.",
    "strided-six-counters": "STRIDED_SLICE's odometer is still a [6]usize.",
    "split-divides-total": "SPLIT checks that num_splits divides the element count instead of the axis.",
    "split-count-u8": "SPLIT's options hold num_splits in a u8, filled by @truncate.",
    "split-batch-one": "SPLIT takes its single-copy path for axis 1 as well, as if the batch were always 1.",
    "split-deinterleave-inner": "SPLIT's two-way shuffle path does not check that the inner size is 1.",
    "splitv-inferred-zero-sentinel": "SPLIT_V unwraps the inferred position with `orelse 0` and then tests it for > 0.",
    "splitv-raw-size-advance": "SPLIT_V advances its source cursor by the size as given, even if that is -1.",
    "splitv-empty-breaks": "SPLIT_V leaves its copy loop with `break` at an empty output, instead of `continue`.",
    "splitv-short-sum": "SPLIT_V only refuses sizes that add up to more than the axis.",
}

SIZES = {
    **dict.fromkeys(("bool", "int8", "uint8"), 1),
    **dict.fromkeys(("float16", "bfloat16", "int16", "uint16"), 2),
    **dict.fromkeys(("float32", "int32", "uint32"), 4),
    **dict.fromkeys(("float64", "int64", "uint64"), 8),
}
UNDEFINED = 0xAA
MARGIN = 4096
ALIGN = 64
VECTOR = 32


class Tensor(NamedTuple):
    at: int
    dims: tuple[int, ...]


class Loop(NamedTuple):
    trips: int
    src_step: int
    dst_step: int


def panic(reason: str, function: str) -> Crashed:
    return Crashed(f"SIGABRT in {function} (panic: {reason})")


def checked(value: int, bits: int, function: str) -> int:
    if not -(1 << bits - 1) <= value < 1 << bits - 1:
        raise panic("integer overflow", function)
    return value


def div_trunc(a: int, b: int, function: str) -> int:
    if b == 0:
        raise panic("division by zero", function)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def is_set(mask: int, position: int) -> bool:
    return bool(mask >> position & 1)


def packed(trips: Sequence[int], src_steps: Sequence[int], run: int) -> list[Loop]:
    """Loops whose destination pointer only moves forward, one run at a time."""
    return [Loop(n, src_steps[i], run * prod(trips[i + 1 :])) for i, n in enumerate(trips)]


class Engine:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.p, self.on = call, call.params, bugs.__contains__
        x = call.input
        self.width = 1 if call.dtype == "bfloat16" and self.on("bf16-size") else SIZES[call.dtype]
        self.input = Tensor(MARGIN, x.shape)
        self.top = MARGIN + x.nbytes
        self.arena = np.full(3 * x.nbytes + 32 * MARGIN, UNDEFINED, np.uint8)
        self.arena[:MARGIN] = np.linspace(-0.5, 0.5, MARGIN // 4, dtype=np.float32).view(np.uint8)  # weights
        self.arena[MARGIN : self.top] = x.ravel().view(np.uint8)

    def alloc_tensor(self, dims: Sequence[int]) -> Tensor:
        if min(dims, default=1) < 0:
            raise panic("integer does not fit in destination type", "allocTensor")
        if self.on("empty-dim-rejected") and 0 in dims:
            raise Refused("error.UnresolvedShape")
        at = -(-self.top // ALIGN) * ALIGN
        self.top = at + prod(dims) * self.call.input.itemsize
        if self.top > self.arena.size:
            raise Refused("error.OutOfMemory")
        return Tensor(at, tuple(dims))

    def read_tensor(self, tensor: Tensor) -> Array:
        data = self.arena[tensor.at : tensor.at + prod(tensor.dims) * self.call.input.itemsize]
        return data.copy().view(self.call.input.dtype).reshape(tensor.dims)

    def read_indices(self, values: Sequence[int]) -> list[int]:
        operand = np.array(values, self.call.index_dtype)
        if self.on("indices-always-i32"):
            operand = operand.view(np.int32)
        return [int(value) for value in operand[: len(values)]]

    def normalize_axis(self, axis: int) -> int:
        rank = len(self.input.dims)
        if self.on("axis-mod"):
            if rank == 0:
                raise panic("division by zero", "normalizeAxis")
            axis %= rank
        elif axis < 0:
            axis += rank
        if not 0 <= axis < rank:
            raise Refused("error.AxisOutOfRange")
        return axis

    def byte_strides(self) -> list[int]:
        strides = [prod(self.input.dims[axis + 1 :]) for axis in range(len(self.input.dims))]
        if self.on("strides-u16") and max(strides, default=0) > 0xFFFF:
            raise panic("integer does not fit in destination type", "byteStrides")
        return [stride * self.width for stride in strides]

    def pointer(self, at: int, walk: list[tuple[int, int]], function: str) -> Array:
        reach = [(trips - 1) * step for trips, step in walk]
        if at + sum(r for r in reach if r < 0) < 0 or at + sum(r for r in reach if r > 0) >= self.arena.size:
            raise Crashed(f"SIGSEGV in {function}")
        return np.ndarray([n for n, _ in walk], np.uint8, self.arena.data, at, [step for _, step in walk])

    def move(self, dst: int, src: int, size: int, loops: Sequence[Loop], function: str) -> None:
        loops = [*(loop for loop in loops if loop.trips != 1), Loop(size, 1, 1)]
        if all(loop.trips > 0 for loop in loops):
            source = self.pointer(src, [(loop.trips, loop.src_step) for loop in loops], function)
            self.pointer(dst, [(loop.trips, loop.dst_step) for loop in loops], function)[...] = source

    def copy_bytes(self, dst: int, src: int, size: int, loops: Sequence[Loop] = ()) -> None:
        """Four vectors at a time, then single vectors, then bytes; once for each trip of the caller's loops."""
        block = 4 * VECTOR
        unrolled, body = size - size % block, size - size % VECTOR
        if unrolled:
            blocks = [*loops, Loop(size // block, block, block)]
            for store, load in enumerate((0, 1, 2, 2 if self.on("unroll-source-step") else 3)):
                self.move(dst + store * VECTOR, src + load * VECTOR, VECTOR, blocks, "copyBytes")
        if body > unrolled:
            self.move(dst + unrolled, src + unrolled, body - unrolled, loops, "copyBytes")
        if tail := size & (15 if self.on("vector-tail-mask") else VECTOR - 1):
            self.move(dst + body, src + body, tail, loops, "copyBytes")

    def slice_size(self, begin: int, size: int, length: int) -> int:
        if begin < 0 or (begin >= length if self.on("slice-begin-at-end") else begin > length):
            raise Refused("error.BeginOutOfRange")
        if size < 0 if self.on("slice-any-negative-size") else size == -1:
            return length if self.on("slice-rest-ignores-begin") else length - begin
        if size < 0:
            raise Refused("error.NegativeSize")
        if self.on("slice-end-sum-overflows"):
            fits = checked(begin + size, 64 if self.call.index_dtype == "int64" else 32, "slice.prepare") <= length
        else:
            fits = size <= length - begin
        if not fits:
            raise Refused("error.SizeOutOfRange")
        return size

    def slice(self) -> list[Tensor]:
        dims = self.input.dims
        begin, size = self.read_indices(self.p.begin), self.read_indices(self.p.size)
        if not len(begin) == len(size) == len(dims):
            raise Refused("error.RankMismatch")
        size = [self.slice_size(*entry) for entry in zip(begin, size, dims, strict=True)]
        out = self.alloc_tensor(size)
        if 0 in size:
            return [out]
        strides = self.byte_strides()
        axis = max(len(dims) - 1, 0)
        while axis > 0 and begin[axis] == 0 and (self.on("slice-merge-on-begin") or size[axis] == dims[axis]):
            axis -= 1
        run = prod(size[axis:]) * self.width
        summed = axis if self.on("slice-base-skips-run-axis") else len(dims)
        src = self.input.at + sum(begin[i] * strides[i] for i in range(summed))
        steps, drift = [0] * axis, 0
        for i in reversed(range(axis)):
            steps[i] = strides[i] + drift
            rewind = size[i] - 1 if self.on("slice-rewind-one-short") else size[i]
            drift = size[i] * steps[i] - rewind * strides[i]
        self.copy_bytes(out.at, src, run, packed(size[:axis], steps, run))
        return [out]

    def strided_range(self, entry: int, axis: int, begin: int, end: int, stride: int) -> tuple[int, int]:
        length, where = self.input.dims[axis], "strided_slice.resolveRange"
        if self.p.offset and not self.on("strided-offset-ignored"):
            end += begin
        low, high = (0, length) if stride > 0 else (0 if self.on("strided-reverse-floor") else -1, length - 1)
        first, stop = (min(max(i + length if i < 0 else i, low), high) for i in (begin, end))
        if is_set(self.p.begin_mask, entry):
            first = 0 if stride > 0 else length - 1
        if is_set(self.p.end_mask, axis if self.on("strided-end-mask-by-axis") else entry):
            stop = length if stride > 0 else -1
        distance = stop - first if stride > 0 else first - stop
        if distance < 0 if self.on("strided-empty-div-trunc") else distance <= 0:
            return first, 0
        if self.on("strided-ceil-overflows"):
            return first, div_trunc(checked(distance + abs(stride), 32, where) - 1, abs(stride), where)
        return first, div_trunc(distance - 1, abs(stride), where) + 1

    def strided_index(self, begin: int, stride: int, length: int) -> int:
        index = begin + length if begin < 0 else begin
        if stride < 0 or not 0 <= index < length:
            raise Refused("error.IndexOutOfRange")
        return begin if self.on("strided-shrink-unwrapped") else index

    def strided_slice(self) -> list[Tensor]:
        p, dims, rank = self.p, self.input.dims, len(self.input.dims)
        begin, end, stride = (self.read_indices(operand) for operand in (p.begin, p.end, p.strides))
        if not len(begin) == len(end) == len(stride) < 32:
            raise Refused("error.LengthMismatch")
        if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
            raise Refused("error.MultipleEllipses")
        axisless = p.ellipsis_mask if self.on("strided-ellipsis-span") else p.ellipsis_mask | p.new_axis_mask
        span = max(rank - (~axisless & (1 << len(begin)) - 1).bit_count(), 0)
        first, count, step = [0] * rank, list(dims), [1] * rank
        shape: list[int] = []
        axis = 0
        for i in range(len(begin)):
            if is_set(p.ellipsis_mask, i):
                shape += dims[axis : axis + span]
                axis += span
                continue
            if is_set(p.new_axis_mask, i):
                shape.append(1)
                continue
            if axis >= rank:
                raise Refused("error.TooManyIndices")
            if stride[i] == 0 and not self.on("strided-zero-stride"):
                raise Refused("error.ZeroStride")
            if is_set(p.shrink_axis_mask, i):
                first[axis], count[axis] = self.strided_index(begin[i], stride[i], dims[axis]), 1
            else:
                first[axis], count[axis] = self.strided_range(i, axis, begin[i], end[i], stride[i])
                step[axis] = stride[i]
                shape.append(count[axis])
            axis += 1
        out = self.alloc_tensor([*shape, *dims[axis:]])
        if 0 not in count:
            self.strided_eval(out, first, count, step)
        return [out]

    def strided_eval(self, out: Tensor, first: list[int], count: list[int], step: list[int]) -> None:
        if self.on("strided-six-counters") and len(count) > 6:
            raise panic("index out of bounds", "strided_slice.eval")
        strides = self.byte_strides()
        src = self.input.at + sum(index * stride for index, stride in zip(first, strides, strict=True))
        steps = [by * stride for by, stride in zip(step, strides, strict=True)]
        if step and (abs(step[-1]) if self.on("strided-abs-unit-step") else step[-1]) == 1:
            run = count[-1] * self.width
            self.copy_bytes(out.at, src, run, packed(count[:-1], steps, run))
        else:
            self.move(out.at, src, self.width, packed(count, steps, self.width), "strided_slice.eval")

    def split(self) -> list[Tensor]:
        if self.call.index_dtype != "int32":
            raise Refused("error.UnsupportedIndexType")
        dims, axis = self.input.dims, self.normalize_axis(self.p.axis)
        ways = self.p.num_splits & 0xFF if self.on("split-count-u8") else self.p.num_splits
        if ways < 1 or ways != len(self.call.output_shapes):
            raise Refused("error.OutputCountMismatch")
        if (prod(dims) if self.on("split-divides-total") else dims[axis]) % ways:
            raise Refused("error.UnevenSplit")
        outs = [self.alloc_tensor([*dims[:axis], dims[axis] // ways, *dims[axis + 1 :]]) for _ in range(ways)]
        outer, inner, width = prod(dims[:axis]), prod(dims[axis + 1 :]), self.width
        run = dims[axis] // ways * inner * width
        single = outer == 1 or (axis == 1 and self.on("split-batch-one"))
        pairs = ways == dims[axis] == 2 and (inner == 1 or self.on("split-deinterleave-inner"))
        for i, out in enumerate(outs):
            if single:
                self.copy_bytes(out.at, self.input.at + i * outer * run, outer * run)
            elif pairs:
                lanes = [Loop(outer * inner, 2 * width, width)]
                self.move(out.at, self.input.at + i * width, width, lanes, "split.deinterleave")
            else:
                self.copy_bytes(out.at, self.input.at + i * run, run, [Loop(outer, dims[axis] * inner * width, run)])
        return outs

    def split_v_sizes(self, given: list[int], length: int) -> list[int]:
        if not given or min(given) < -1 or given.count(-1) > 1:
            raise Refused("error.InvalidSplitSizes")
        sizes = [max(size, 0) for size in given]
        rest = length - sum(sizes)
        if rest < 0:
            raise Refused("error.SplitSizesMismatch")
        inferred = given.index(-1) if -1 in given else None
        if self.on("splitv-inferred-zero-sentinel"):
            inferred = inferred or None
        if inferred is not None:
            sizes[inferred] = rest
        elif rest and not self.on("splitv-short-sum"):
            raise Refused("error.SplitSizesMismatch")
        return sizes

    def split_v(self) -> list[Tensor]:
        dims, axis = self.input.dims, self.normalize_axis(self.p.axis)
        given = self.read_indices(self.p.size_splits)
        sizes = self.split_v_sizes(given, dims[axis])
        outs = [self.alloc_tensor([*dims[:axis], size, *dims[axis + 1 :]]) for size in sizes]
        outer, inner = prod(dims[:axis]), prod(dims[axis + 1 :]) * self.width
        src = self.input.at
        for out, size, raw in zip(outs, sizes, given, strict=True):
            if size == 0:
                if self.on("splitv-empty-breaks"):
                    break
                continue
            self.copy_bytes(out.at, src, size * inner, [Loop(outer, dims[axis] * inner, size * inner)])
            src += (raw if self.on("splitv-raw-size-advance") else size) * inner
        return outs


KERNELS = {
    "slice": Engine.slice,
    "strided_slice": Engine.strided_slice,
    "split": Engine.split,
    "split_v": Engine.split_v,
}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := sorted(set(bugs) - set(BUGS)):
        raise ValueError(f"unknown bugs: {', '.join(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in SIZES:
            return reference.run(call)
        engine = Engine(call, frozenset(bugs))
        return [engine.read_tensor(out) for out in KERNELS[call.op](engine)]

    return run
