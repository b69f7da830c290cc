"""Imitates a C# runtime for .NET: Span<T> copies, Index and Range helpers, ArrayPool buffers and argument checks.
An ArgumentException reaches the caller as a clean error, and any other exception ends the process."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "marshal-sizeof-bool": "The element width comes from Marshal.SizeOf, which is 4 for bool, not Unsafe.SizeOf.",
    "empty-test-on-source": "The early return tests source.IsEmpty, so `ref destination[0]` meets an empty span.",
    "same-length-is-identity": "The whole-tensor shortcut compares lengths and forgets that a step may be negative.",
    "merge-ignores-direction": "Loops are merged when their steps match in Math.Abs, whatever their signs.",
    "loop-step-is-short": "The Loop struct keeps its step in a short, filled by an unchecked cast.",
    "rented-counters-dirty": "Odometer counters that outgrow the stackalloc are rented and never cleared.",
    "parallel-drops-remainder": "Parallel.For gives each worker rows / workers rows, and nobody takes the rest.",
    "two-vectors-too-far": "The copy by one head and one tail Vector256 is chosen up to 96 bytes instead of 64.",
    "reverse-words-as-bytes": "The width switch before Span.Reverse lacks case 2, which falls to the byte default.",
    "shuffle-guard-on-count": "The Vector128.Shuffle guard tests the count, not the last lane; lanes past 15 are 0.",
    "gather-tail-unscaled": "The tail after the four-way unrolled gather advances by 1 instead of by the step.",
    "gather-ulong-via-uint": "The 8-byte gather was pasted from the 4-byte one and still reads a uint.",
    "scratch-rented-in-elements": "The reversal scratch is rented by element count from a pool of bytes.",
    "rest-ends-at-hat-one": "SLICE turns size -1 into begin..^1 instead of begin..^0.",
    "loops-stackalloc-only": "Coalesce cuts its loops from a stackalloc of 6, with no fallback for higher ranks.",
    "begin-at-length-thrown": "SLICE checks begin with ThrowIfGreaterThanOrEqual instead of ThrowIfGreaterThan.",
    "begin-cached-once": "SLICE reads begin with `??=`, so run-time values stay those of the first invocation.",
    "reverse-clamp-floor-zero": "A backward range gives Math.Clamp the minimum 0 instead of -1.",
    "ceiling-wraps-int": "The length of a range is (d + step - 1) / step in unchecked int arithmetic.",
    "offset-option-unread": "The options parser never assigns Offset, which keeps its default of false.",
    "end-mask-by-axis": "The end mask is tested with the input axis instead of the entry's position.",
    "ellipsis-counts-new-axes": "The ellipsis subtracts all the other entries from the rank, new axes included.",
    "zero-distance-truncates": "Only d < 0 counts as empty, and for d = 0 the division (d - 1) / step truncates to 0.",
    "shrink-from-end-complement": "A negative shrink index becomes Index.FromEnd(~begin) instead of FromEnd(-begin).",
    "zero-stride-unchecked": "The ThrowIfZero on a stride is missing, so the length is divided by zero.",
    "axis-uint-check-inclusive": "The unsigned range check of the split axis uses > rank instead of >= rank.",
    "axis-takes-index-value": "The split axis is read from Index.Value instead of GetOffset, so ^1 becomes 1.",
    "split-size-must-be-positive": "SPLIT checks the piece length with ThrowIfNegativeOrZero.",
    "column-buffer-returned-early": "The column path returns each buffer to the pool while its output still wraps it.",
    "index-of-greater-than-zero": "SPLIT_V tests IndexOf(-1) > 0, so a leading -1 is not resolved.",
    "cursor-adds-raw-size": "SPLIT_V advances its cursor by the size as given, which is -1 for the inferred piece.",
    "long-sizes-cast-as-int": "SPLIT_V reads size_splits through MemoryMarshal.Cast<byte, int>, whatever their type.",
}

UNMANAGED = {"bool", "bfloat16", "float16", "float32", "float64", "complex64"}
UNMANAGED |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
STACKALLOC_RANK, STACKALLOC_LOOPS, PARALLEL_BYTES, WORKERS, PAGE = 6, 3, 1 << 15, 4, 4096


class Run(NamedTuple):
    """The indices that an output takes on one input axis."""

    start: int
    length: int
    step: int = 1


def require(condition: object, name: str) -> None:
    if not condition:
        raise Refused(f"ArgumentOutOfRangeException: Specified argument was out of range. (Parameter '{name}')")


def unchecked(value: int, bits: int = 32) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def divide(a: int, b: int) -> int:
    if b == 0:
        raise Crashed("DivideByZeroException")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def clamp(value: int, low: int, high: int) -> int:
    if low > high:
        raise Refused(f"ArgumentException: '{low}' cannot be greater than {high}.")
    return max(low, min(value, high))


def get_offset(index: int, length: int) -> int:
    """Index.GetOffset, with a negative number for an index from the end."""
    return index + length if index < 0 else index


def get_offset_and_length(start: int, end: int, length: int) -> Run:
    require(0 <= start <= end <= length, "length")
    return Run(start, end - start)


def unsafe_read(span: Array, offsets: Array) -> Array:
    """Unsafe.Add checks nothing. The heap is zero next to an array, and unmapped further out."""
    low, high = int(offsets.min()), int(offsets.max())
    if low >= 0 and high < span.size:
        return span.take(offsets)
    if span.size == 0 or max(-low, high - span.size) * span.itemsize > PAGE:
        raise Crashed("AccessViolationException in SpanCopy")
    values: Array = span.take(offsets, mode="clip")
    values[(offsets < 0) | (offsets >= span.size)] = 0
    return values


class ArrayPool:
    """Buckets are powers of two from 16 bytes, and a rented array holds what its last user left."""

    def __init__(self) -> None:
        self.free: dict[int, Array] = {}

    def rent(self, minimum: int) -> Array:
        size = 1 << ((minimum - 1) | 15).bit_length()
        return self.free.pop(size) if size in self.free else np.ones(size // 4, np.int32).view(np.uint8)

    def give_back(self, array: Array) -> None:
        self.free[array.size] = array


class Interpreter:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.on, self.pool = call, bugs.__contains__, ArrayPool()
        self.shape: tuple[int, ...] = call.input.shape
        self.width = 4 if call.dtype == "bool" and self.on("marshal-sizeof-bool") else call.input.itemsize
        data = np.ascontiguousarray(call.input).reshape(-1).view(np.uint8)
        self.source: Array = data[: data.size - data.size % self.width].view(f"u{self.width}")

    def tensor(self, span: Array, shape: Sequence[int]) -> Array:
        return span.view(self.call.input.dtype)[: prod(shape)].reshape(shape)

    def coalesce(self, runs: Sequence[Run]) -> tuple[int, list[tuple[int, int]]]:
        """The first element's offset, and the (count, step) loops from the innermost outwards."""
        capacity = STACKALLOC_RANK if self.on("loops-stackalloc-only") else max(STACKALLOC_RANK, len(runs))
        get_offset_and_length(0, len(runs), capacity)
        origin, pitch = 0, 1
        loops: list[tuple[int, int]] = []
        for run, length in zip(runs[::-1], self.shape[::-1], strict=True):
            origin, step, pitch = origin + run.start * pitch, run.step * pitch, pitch * length
            if run.length == 1:
                continue
            reach = prod(loops[-1]) if loops else 0
            if loops and (abs(step) == abs(reach) if self.on("merge-ignores-direction") else step == reach):
                loops[-1] = loops[-1][0] * run.length, loops[-1][1]
            else:
                loops.append((run.length, unchecked(step, 16) if self.on("loop-step-is-short") else step))
        return origin, loops or [(1, 1)]

    def row_offsets(self, origin: int, loops: Sequence[tuple[int, int]]) -> Array:
        counters = np.zeros(len(loops), np.int32)
        if len(loops) > STACKALLOC_LOOPS:
            counters = self.pool.rent(4 * len(loops)).view(np.int32)
            if not self.on("rented-counters-dirty"):
                counters[:] = 0
        ticks = np.arange(prod(count for count, _ in loops))
        rows = np.full(ticks.size, origin)
        for counter, (count, step) in zip(counters.tolist(), loops, strict=False):
            ticks, digit = np.divmod(ticks + counter, count)
            rows += digit * step
        return rows

    def copy_rows(self, rows: Array, count: int) -> Array:
        if rows.size == 1 and 0 <= rows[0] <= self.source.size - count:
            block = self.source[None, rows[0] : rows[0] + count].copy()
        else:
            block = unsafe_read(self.source, rows[:, None] + np.arange(count))
        if 32 <= count * self.width <= (96 if self.on("two-vectors-too-far") else 64):
            block.view(np.uint8)[:, 32:-32] = 0  # only the head and the tail are stored
        return block

    def reverse_rows(self, rows: Array, count: int) -> Array:
        scratch = self.pool.rent(count if self.on("scratch-rented-in-elements") else count * self.width)
        get_offset_and_length(0, count * self.width, scratch.size)
        block = self.copy_rows(rows - (count - 1), count)
        self.pool.give_back(scratch)
        lanes = block.view(np.uint8) if self.width == 2 and self.on("reverse-words-as-bytes") else block
        return lanes[:, ::-1].copy().view(block.dtype)

    def gather_rows(self, rows: Array, count: int, step: int) -> Array:
        lanes = np.arange(count) * step
        if self.width == 1 and 0 < (count - 1 if self.on("shuffle-guard-on-count") else lanes[-1]) < 16 and step > 0:
            block = unsafe_read(self.source, rows[:, None] + lanes)
            block[:, lanes > 15] = 0
            return block
        if (body := count & ~3) and self.on("gather-tail-unscaled"):
            lanes[body:] = body * step + np.arange(count - body)
        block = unsafe_read(self.source, rows[:, None] + lanes)
        if self.width == 8 and self.on("gather-ulong-via-uint"):
            block &= 0xFFFFFFFF
        return block

    def extract(self, runs: Sequence[Run], shape: Sequence[int]) -> Array:
        total = prod(run.length for run in runs)
        if not 0 <= total * self.width < 1 << 28 or any(run.length < 0 for run in runs):
            raise Crashed("OverflowException in Tensor.Allocate")
        destination = np.zeros(total, self.source.dtype)
        if (self.call.input.size if self.on("empty-test-on-source") else total) == 0:
            return self.tensor(destination, shape)
        if total == 0:
            raise Crashed("IndexOutOfRangeException in SpanCopy")
        if total == self.source.size and (self.on("same-length-is-identity") or all(run.step > 0 for run in runs)):
            return self.tensor(self.source.copy(), shape)
        origin, ((count, step), *outer) = self.coalesce(runs)
        rows = self.row_offsets(origin, outer)
        if destination.nbytes >= PARALLEL_BYTES and rows.size >= WORKERS:
            share = (rows.size + (0 if self.on("parallel-drops-remainder") else WORKERS - 1)) // WORKERS
            rows = rows[: share * WORKERS]
        if abs(step) == 1:
            block = self.copy_rows(rows, count) if step == 1 else self.reverse_rows(rows, count)
        else:
            block = self.gather_rows(rows, count, step)
        destination[: block.size] = block.reshape(-1)
        return self.tensor(destination, shape)

    def slice(self, p: Any) -> list[Array]:
        require(len(p.begin) == len(p.size) == len(self.shape), "begin")
        first = decoy(self.call) if self.on("begin-cached-once") else None
        runs = []
        for begin, size, length in zip((first or self.call).params.begin, p.size, self.shape, strict=True):
            require(0 <= begin <= length - self.on("begin-at-length-thrown"), "begin")
            end = length - self.on("rest-ends-at-hat-one") if size == -1 else begin + size
            runs.append(get_offset_and_length(begin, end, length))
        return [self.extract(runs, [run.length for run in runs])]

    def classify(self, p: Any, entry: int) -> str:
        arms = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
        return next((kind for kind, mask in arms if mask >> entry & 1), "range")

    def resolve_range(self, p: Any, entry: int, axis: int) -> Run:
        n, begin, end, step = self.shape[axis], p.begin[entry], p.end[entry], p.strides[entry]
        low, high = (0, n) if step > 0 else (0 if self.on("reverse-clamp-floor-zero") else -1, n - 1)
        start = clamp(get_offset(begin, n), low, high)
        if p.offset and not self.on("offset-option-unread"):
            end += begin
        stop = clamp(get_offset(end, n), low, high)
        if p.begin_mask >> entry & 1:
            start = 0 if step > 0 else n - 1
        if p.end_mask >> (axis if self.on("end-mask-by-axis") else entry) & 1:
            stop = n if step > 0 else -1
        distance = stop - start if step > 0 else start - stop
        if self.on("ceiling-wraps-int"):
            count = divide(unchecked(distance + abs(step) - 1), abs(step))
        else:
            count = divide(distance - 1, abs(step)) + 1
        empty = distance < 0 if self.on("zero-distance-truncates") else distance <= 0
        return Run(start, 0 if empty else count, step)

    def strided_slice(self, p: Any) -> list[Array]:
        require(len(p.begin) == len(p.end) == len(p.strides) < 32, "strides")
        kinds = [self.classify(p, entry) for entry in range(len(p.begin))]
        require(kinds.count("ellipsis") <= 1, "ellipsisMask")
        taken = kinds.count("range") + kinds.count("shrink")
        require(taken <= len(self.shape), "begin")
        if self.on("ellipsis-counts-new-axes"):
            taken += kinds.count("new")
        runs: list[Run] = []
        shape: list[int] = []
        for entry, kind in enumerate(kinds):
            axis = len(runs)
            if kind == "new":
                shape.append(1)
            elif kind == "ellipsis":
                whole = self.shape[axis : axis + max(0, len(self.shape) - taken)]
                runs += [Run(0, n) for n in whole]
                shape += whole
            elif kind == "shrink":
                require(p.strides[entry] > 0, "strides")
                index = get_offset(p.begin[entry], self.shape[axis])
                index += p.begin[entry] < 0 and self.on("shrink-from-end-complement")
                runs.append(get_offset_and_length(index, index + 1, self.shape[axis]))
            else:
                require(p.strides[entry] or self.on("zero-stride-unchecked"), "strides")
                runs.append(self.resolve_range(p, entry, axis))
                shape.append(runs[-1].length)
        rest = self.shape[len(runs) :]
        return [self.extract([*runs, *(Run(0, n) for n in rest)], [*shape, *rest])]

    def split_axis(self, given: int) -> tuple[int, int]:
        axis = abs(given) if self.on("axis-takes-index-value") else get_offset(given, len(self.shape))
        require(0 <= axis < len(self.shape) + self.on("axis-uint-check-inclusive"), "axis")
        if axis >= len(self.shape):
            raise Crashed("IndexOutOfRangeException in TensorShape.get_Item")
        return axis, self.shape[axis]

    def pieces(self, axis: int, cuts: Sequence[Run]) -> list[Array]:
        outputs = []
        before, length, after = self.shape[:axis], self.shape[axis], self.shape[axis + 1 :]
        head, tail = [Run(0, n) for n in before], [Run(0, n) for n in after]
        for cut in cuts:
            shape = (*before, cut.length, *after)
            if cut.length == 1 and prod(after) == 1 and (rows := prod(before)) > 1:  # one column, into a pooled tensor
                buffer = self.pool.rent(rows * self.width)
                column = buffer.view(self.source.dtype)[:rows]
                column[:] = unsafe_read(self.source, cut.start + np.arange(rows) * length)
                outputs.append(self.tensor(column, shape))
                if self.on("column-buffer-returned-early"):
                    self.pool.give_back(buffer)
            else:
                outputs.append(self.extract([*head, cut, *tail], shape))
        return outputs

    def split(self, p: Any) -> list[Array]:
        require(self.call.index_dtype == "int32", "axis")
        axis, length = self.split_axis(p.axis)
        require(p.num_splits > 0, "numSplits")
        require(length % p.num_splits == 0, "numSplits")
        size = length // p.num_splits
        require(size >= self.on("split-size-must-be-positive"), "size")
        return self.pieces(axis, [Run(i * size, size) for i in range(p.num_splits)])

    def split_v(self, p: Any) -> list[Array]:
        axis, length = self.split_axis(p.axis)
        operand = np.array(p.size_splits, self.call.index_dtype)
        given = (operand.view(np.int32)[: operand.size] if self.on("long-sizes-cast-as-int") else operand).tolist()
        require(given and min(given) >= -1 and given.count(-1) <= 1, "sizeSplits")
        sizes, inferred = list(given), given.index(-1) if -1 in given else -1
        if inferred >= self.on("index-of-greater-than-zero"):
            sizes[inferred] = length - sum(size for size in given if size > 0)
        require(sum(sizes) == length, "sizeSplits")
        cursor, cuts = 0, []
        for size, raw in zip(sizes, given, strict=True):
            cuts.append(get_offset_and_length(cursor, cursor + size, length))
            cursor += raw if self.on("cursor-adds-raw-size") else size
        return self.pieces(axis, cuts)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in UNMANAGED:
            return reference.run(call)
        outputs: list[Array] = getattr(Interpreter(call, frozenset(bugs)), call.op)(call.params)
        return outputs

    return run
