"""Imitates a safety-certified automotive C library: fixed-size descriptors, status codes and no recursion.
Prepare checks the operands and writes one copy job per output; execute checks each job again and runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from math import prod

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "width-table-complex": "The element width table gives complex64 the 4 bytes of one of its parts.",
    "overflow-guard-zero": "The checked product of the dimensions divides the limit by a dimension that may be 0.",
    "zero-point-signed-range": "The descriptor check holds a uint8 zero point to the range of int8.",
    "index-high-word-dropped": "The index reader casts each int64 value to int32 before anything checks its range.",
    "runtime-indices-latched": "Execute keeps the first invocation's plan although the index operands are not const.",
    "empty-output-null": "The null check on an output buffer does not exempt an output of no bytes.",
    "fold-ignores-sign": "Two loops are folded when their steps match in magnitude, whatever their signs.",
    "loop-count-uint16": "A job stores its loop counts, which folding has multiplied, as uint16.",
    "rewind-not-accumulated": "The odometer's rewind is assigned, not added to, so a carry undoes only one inner loop.",
    "bounds-check-magnitude": "The last-line bounds check counts a negative step's reach as going upwards.",
    "word-test-skips-pitch": "The word copy is chosen on the first row's alignment, and later loads round down.",
    "tail-mask-narrow": "The 8-byte word copy finds its tail with the mask 3, left from the 4-byte version.",
    "chunk-source-stuck": "The copy that stops to serve the watchdog does not advance its source between chunks.",
    "gather-through-fpu": "The element loop moves float32 through the FPU, which is set to flush subnormals to zero.",
    "slice-count-one-sided": "SLICE checks that it has at least, not exactly, one entry per axis.",
    "slice-begin-strict": "SLICE requires begin < length, and so refuses an empty window at the end of an axis.",
    "slice-rest-ignores-begin": "SLICE resolves a size of -1 to the whole length.",
    "slice-zero-size-as-rest": "SLICE takes the rest of the axis for size <= 0, not for size < 0.",
    "ellipsis-counts-new-axes": "The ellipsis gives up an input axis for each new axis as well.",
    "begin-mask-reverse-length": "With a negative stride, begin_mask starts at the length, not one below it.",
    "shrink-negative-unwrapped": "A shrunk axis range-checks a negative index but stores it without adding the length.",
    "end-mask-by-axis": "end_mask is tested at the bit of the input axis, not of the entry.",
    "offset-not-parsed": "The options parser never copies the offset field, which keeps its default of false.",
    "reverse-clamp-floor": "The lower clamp is 0 for negative strides too.",
    "count-round-up-wraps": "The range length is (distance + stride - 1) / stride in int32.",
    "zero-distance-counts": "The test for an empty range is distance < 0, so (0 - 1) / stride + 1 may give an index.",
    "axis-check-by-magnitude": "The axis check is abs(axis) < rank, which shuts out -rank.",
    "split-needs-two": "SPLIT's plausibility check on num_splits is > 1, not >= 1.",
    "piece-start-uint8": "The table of pieces keeps each start in a uint8.",
    "inferred-zero-sentinel": "SPLIT_V tests the position of the -1 with > 0, and so misses one in first place.",
    "inferred-zero-refused": "SPLIT_V requires the other sizes to leave something for the -1.",
    "cursor-adds-raw-size": "SPLIT_V advances its cursor by the size as given, even where that is -1.",
}

MAX_RANK, MAX_ENTRIES, MAX_OUTPUTS, INT32_MAX = 12, 31, 2048, 2**31 - 1
WORD, CHUNK, GUARD = 8, 4096, 4096  # bytes: of a bus word, between watchdog services, and around a buffer
GUARD_FILL, OUTPUT_FILL = 0xA5, 0xCD
WIDTHS = {"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "float16": 2, "int32": 4, "uint32": 4}
WIDTHS |= {"float32": 4, "int64": 8, "uint64": 8, "float64": 8, "complex64": 8}
Status = Enum("Status", "E_NULL E_TYPE E_QUANT E_CAPACITY E_COUNT E_RANGE E_STRIDE E_MASK E_AXIS E_SIZE E_BOUNDS")
Span = tuple[int, int, int]  # of one input axis: start, count, stride


@dataclass(frozen=True)
class Descriptor:
    rank: int
    dims: tuple[int, ...]  # MAX_RANK of them, padded with 1
    width: int
    elements: int


@dataclass(frozen=True)
class Job:
    shape: tuple[int, ...]
    base: int  # in bytes, as are the steps
    loops: tuple[tuple[int, int], ...]  # count and step, innermost first; none for an empty output


def require(condition: bool, status: Status, what: str) -> None:
    if not condition:
        raise Refused(f"{status.name}: {what}")


def signed(value: int, bits: int = 32) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def divide(a: int, b: int, site: str) -> int:
    """C's division, which truncates, and traps on 0."""
    if b == 0:
        raise Crashed(f"{site}: division by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


class Instance:
    """One operator's state, from prepare to execute."""

    def __init__(self, bugs: frozenset[str], call: Call) -> None:
        self.on, self.call = bugs.__contains__, call
        self.tensor = self.describe()

    def describe(self) -> Descriptor:
        call, shape, elements = self.call, self.call.input.shape, 1
        width = 4 if call.dtype == "complex64" and self.on("width-table-complex") else WIDTHS[call.dtype]
        for dim in shape:
            if dim != 0 or self.on("overflow-guard-zero"):
                require(elements <= divide(INT32_MAX, dim, "mul_checked"), Status.E_CAPACITY, "too many elements")
            elements *= dim
        if call.quantization is not None and call.dtype in ("int8", "uint8"):
            low = -128 if call.dtype == "int8" or self.on("zero-point-signed-range") else 0
            require(low <= call.quantization.zero_point <= low + 255, Status.E_QUANT, "zero point out of range")
        return Descriptor(len(shape), shape + (1,) * (MAX_RANK - len(shape)), width, elements)

    def indices(self, values: tuple[int, ...]) -> list[int]:
        return [signed(v) for v in values] if self.on("index-high-word-dropped") else list(values)

    def plan(self, spans: list[Span], shape: list[int]) -> Job:
        """Turns spans into byte steps, drops loops that run once and folds those that continue each other."""
        require(len(shape) <= MAX_RANK + MAX_ENTRIES, Status.E_CAPACITY, "output rank")
        require(all(n >= 0 for n in shape), Status.E_SIZE, "negative output dimension")
        require(prod(shape) <= INT32_MAX // self.tensor.width, Status.E_CAPACITY, "output too large")
        if 0 in shape:
            return Job(tuple(shape), 0, ())
        base, pitch = 0, self.tensor.width
        loops: list[tuple[int, int]] = []
        for axis in reversed(range(len(spans))):
            start, count, stride = spans[axis]
            base, step, pitch = base + start * pitch, stride * pitch, pitch * self.tensor.dims[axis]
            if count == 1:
                continue
            reach = prod(loops[-1]) if loops else 0
            if loops and (abs(step) == abs(reach) if self.on("fold-ignores-sign") else step == reach):
                loops[-1] = loops[-1][0] * count, loops[-1][1]
            else:
                loops.append((count, step))
        if self.on("loop-count-uint16"):
            loops = [(count & 0xFFFF, step) for count, step in loops]
        return Job(tuple(shape), base, tuple(loops) or ((1, self.tensor.width),))

    def prepare_slice(self, call: Call) -> list[Job]:
        begins, sizes, rank = self.indices(call.params.begin), self.indices(call.params.size), self.tensor.rank
        for n in len(begins), len(sizes):
            require(n >= rank if self.on("slice-count-one-sided") else n == rank, Status.E_COUNT, "begin or size")
        spans = []
        for begin, size, dim in zip(begins, sizes, self.tensor.dims[:rank], strict=False):
            require(0 <= begin <= (dim - 1 if self.on("slice-begin-strict") else dim), Status.E_RANGE, "begin")
            require(size >= -1, Status.E_SIZE, "size below -1")
            if size < (1 if self.on("slice-zero-size-as-rest") else 0):
                count = dim if self.on("slice-rest-ignores-begin") else dim - begin
            else:
                require(size <= dim - begin, Status.E_RANGE, "window past the end")
                count = size
            spans.append((begin, count, 1))
        return [self.plan(spans, [count for _, count, _ in spans])]

    def resolve_range(self, call: Call, entry: int, axis: int, given: tuple[int, int, int]) -> Span:
        (begin, end, stride), p, dim = given, call.params, self.tensor.dims[axis]
        if p.offset and not self.on("offset-not-parsed"):
            end += begin
        low, high = (0, dim) if stride > 0 else (0 if self.on("reverse-clamp-floor") else -1, dim - 1)
        begin, end = (min(max(v + dim if v < 0 else v, low), high) for v in (begin, end))
        if p.begin_mask >> entry & 1:
            begin = 0 if stride > 0 else dim if self.on("begin-mask-reverse-length") else dim - 1
        if p.end_mask >> (axis if self.on("end-mask-by-axis") else entry) & 1:
            end = dim if stride > 0 else -1
        distance, size = end - begin if stride > 0 else begin - end, abs(stride)
        if distance < (0 if self.on("zero-distance-counts") else 1):
            return begin, 0, stride
        if self.on("count-round-up-wraps"):
            return begin, divide(signed(distance + size - 1), size, "resolve_range"), stride
        return begin, divide(distance - 1, size, "resolve_range") + 1, stride

    def prepare_strided_slice(self, call: Call) -> list[Job]:
        p, rank, dims = call.params, self.tensor.rank, self.tensor.dims
        begins, ends, strides = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        require(len(begins) == len(ends) == len(strides) <= MAX_ENTRIES, Status.E_COUNT, "begin, end or strides")
        valid = (1 << len(begins)) - 1
        ellipsis = p.ellipsis_mask & valid
        require(ellipsis & (ellipsis - 1) == 0, Status.E_MASK, "two ellipses")
        new = p.new_axis_mask & valid & ~ellipsis
        spare = rank - (valid & ~ellipsis & ~new).bit_count()
        require(spare >= 0, Status.E_COUNT, "more entries than axes")
        covered = spare - new.bit_count() if self.on("ellipsis-counts-new-axes") else spare
        spans: list[Span] = [(0, dim, 1) for dim in dims[:rank]]
        shape: list[int] = []
        axis = 0
        for entry, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
            if ellipsis >> entry & 1:
                for _ in range(covered):
                    shape.append(dims[axis])
                    axis += 1
            elif new >> entry & 1:
                shape.append(1)
            else:
                require(stride != 0, Status.E_STRIDE, "stride is 0")
                if p.shrink_axis_mask >> entry & 1:
                    require(stride > 0, Status.E_STRIDE, "negative stride on a shrunk axis")
                    require(-dims[axis] <= begin < dims[axis], Status.E_RANGE, "index of a shrunk axis")
                    wrap = begin < 0 and not self.on("shrink-negative-unwrapped")
                    spans[axis] = begin + dims[axis] if wrap else begin, 1, 1
                else:
                    spans[axis] = self.resolve_range(call, entry, axis, (begin, end, stride))
                    shape.append(spans[axis][1])
                axis += 1
        return [self.plan(spans, [*shape, *dims[axis:rank]])]

    def resolve_axis(self, axis: int) -> int:
        rank = self.tensor.rank
        require(abs(axis) < rank if self.on("axis-check-by-magnitude") else -rank <= axis < rank, Status.E_AXIS, "axis")
        return axis + rank if axis < 0 else axis

    def plan_pieces(self, axis: int, pieces: list[Span]) -> list[Job]:
        table = []
        for start, count, stride in pieces:
            piece = start & 0xFF if self.on("piece-start-uint8") else start, count, stride
            spans = [piece if a == axis else (0, self.tensor.dims[a], 1) for a in range(self.tensor.rank)]
            table.append(self.plan(spans, [n for _, n, _ in spans]))
        return table

    def prepare_split(self, call: Call) -> list[Job]:
        require(call.index_dtype == "int32", Status.E_TYPE, "axis is not int32")
        axis, count = self.resolve_axis(call.params.axis), call.params.num_splits
        require((2 if self.on("split-needs-two") else 1) <= count <= MAX_OUTPUTS, Status.E_COUNT, "num_splits")
        dim = self.tensor.dims[axis]
        require(dim % count == 0, Status.E_SIZE, "uneven")
        return self.plan_pieces(axis, [(i * (dim // count), dim // count, 1) for i in range(count)])

    def prepare_split_v(self, call: Call) -> list[Job]:
        axis, sizes = self.resolve_axis(call.params.axis), self.indices(call.params.size_splits)
        require(1 <= len(sizes) <= MAX_OUTPUTS, Status.E_COUNT, "size_splits")
        rest, inferred = self.tensor.dims[axis], -1
        for i, size in enumerate(sizes):
            if size == -1:
                require(inferred < 0, Status.E_SIZE, "two sizes of -1")
                inferred = i
            else:
                require(0 <= size <= rest, Status.E_SIZE, "size out of range")
                rest -= size
        if inferred >= (1 if self.on("inferred-zero-sentinel") else 0):
            require(rest >= (1 if self.on("inferred-zero-refused") else 0), Status.E_SIZE, "nothing left to infer")
        else:
            require(rest == 0, Status.E_SIZE, "sizes do not cover the axis")
        pieces, cursor = [], 0
        for i, size in enumerate(sizes):
            count = rest if i == inferred else size
            pieces.append((cursor, count, 1))
            cursor += size if self.on("cursor-adds-raw-size") else count
        return self.plan_pieces(axis, pieces)

    def prepare(self, call: Call) -> list[Job]:
        if call.op in ("split", "split_v"):
            return self.prepare_split(call) if call.op == "split" else self.prepare_split_v(call)
        return self.prepare_slice(call) if call.op == "slice" else self.prepare_strided_slice(call)

    def check_bounds(self, job: Job) -> None:
        reaches = [(count - 1) * step for count, step in job.loops if count]
        if self.on("bounds-check-magnitude"):
            reaches = [abs(reach) for reach in reaches]
        low, high = job.base + sum(r for r in reaches if r < 0), job.base + sum(r for r in reaches if r > 0)
        require(low >= 0 and high < self.tensor.elements * self.tensor.width, Status.E_BOUNDS, "job leaves the input")

    def row_addresses(self, job: Job) -> Array:
        """The odometer over the outer loops. A carry is one jump: the loop's step less the inner loops' rewind."""
        rows, rewind = np.array([job.base], np.int64), 0
        for count, step in job.loops[1:]:
            lap = int(rows[-1] - rows[0]) + step - rewind
            rows = (np.arange(count)[:, None] * lap + rows).ravel()
            rewind = (count - 1) * step + (0 if self.on("rewind-not-accumulated") else rewind)
        return rows

    def load(self, memory: Array, rows: Array, count: int, step: int, width: int) -> Array:
        """The bytes of `count` items from each row address. Beyond the guard bands the MPU traps."""
        below, above = min(0, (count - 1) * step), max(0, (count - 1) * step) + width
        if rows.min() + below < -GUARD or rows.max() + above > memory.size - GUARD:
            raise Crashed("copy: MPU fault on read")
        view = np.ndarray((memory.size - above + below + 1, count), f"u{width}", memory, -below, (1, step))
        return np.ascontiguousarray(view[rows + GUARD + below]).view(np.uint8)

    def copy_rows(self, memory: Array, job: Job, rows: Array, target: Array) -> None:
        size = target.shape[1]
        tested = [job.base] if self.on("word-test-skips-pitch") else [job.base, *(step for _, step in job.loops[1:])]
        if size > CHUNK:
            for done in range(0, size, CHUNK):
                source = rows if self.on("chunk-source-stuck") else rows + done
                target[:, done : done + CHUNK] = self.load(memory, source, min(CHUNK, size - done), 1, 1)
        elif size >= WORD and all(address % WORD == 0 for address in tested):
            body, tail = size & -WORD, size & (3 if self.on("tail-mask-narrow") else WORD - 1)
            target[:, :body] = self.load(memory, rows & -WORD, body // WORD, WORD, WORD)
            if tail:
                target[:, body : body + tail] = self.load(memory, rows + body, tail, 1, 1)
        else:
            target[:] = self.load(memory, rows, size, 1, 1)

    def execute(self, memory: Array, job: Job) -> Array:
        dtype, width = self.call.input.dtype, self.tensor.width
        output = np.full(prod(job.shape) * dtype.itemsize, OUTPUT_FILL, np.uint8)
        require(output.size > 0 or not self.on("empty-output-null"), Status.E_NULL, "output buffer")
        if job.loops and all(count for count, _ in job.loops):
            self.check_bounds(job)
            (count, step), rows = job.loops[0], self.row_addresses(job)
            target = output[: rows.size * count * width].reshape(rows.size, count * width)
            if step == width:
                self.copy_rows(memory, job, rows, target)
            else:
                target[:] = self.load(memory, rows, count, step, width)
                if self.call.dtype == "float32" and self.on("gather-through-fpu"):
                    bits = target.view(np.uint32)
                    bits[bits & 0x7F800000 == 0] &= 0x80000000
        return output.view(dtype).reshape(job.shape)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in WIDTHS or call.input.ndim >= MAX_RANK:
            return reference.run(call)
        instance = Instance(on, call)
        first = decoy(call) if "runtime-indices-latched" in on else None
        jobs = instance.prepare(first or call)
        guard = np.full(GUARD, GUARD_FILL, np.uint8)
        memory = np.concatenate([guard, np.ascontiguousarray(call.input).reshape(-1).view(np.uint8), guard])
        return [instance.execute(memory, job) for job in jobs]

    return run
