"""The driver of an NPU: it resolves the parameters, merges axes, and programs a DMA engine whose descriptors have
fields of limited width."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "rank-over-six": "The tensor header has room for six axes, and more get the generic status.",
    "int64-read-as-words": "An int64 index vector is read as 32-bit words.",
    "bfloat16-size": "The table of element sizes gives bfloat16 four bytes.",
    "empty-job-submitted": "An empty output is still submitted, and the engine hangs on its zero count.",
    "same-size-alias": "An output with as many elements as the input is taken for a plain copy.",
    "single-element-skipped": "When every axis has one element and is dropped, no descriptor is written.",
    "merge-keeps-outer-stride": "Two merged loops keep the source stride of the outer one.",
    "burst-tail-lost": "A run longer than one burst loses what is left after the whole bursts.",
    "loop-count-wraps": "A loop is not cut to fit the 8-bit count field.",
    "stride-field-wraps": "A source stride that does not fit the signed 16-bit field is written to it anyway.",
    "host-loop-no-rewind": "The driver's loop over outer axes does not rewind the source when an inner counter wraps.",
    "ring-full-drops-one": "The descriptor that finds the ring full is not written again after the ring drains.",
    "word-mode-unaligned": "Word mode is chosen without looking at the source address, whose low bits it ignores.",
    "zero-point-left-on": "The read stage subtracts the zero point of an 8-bit tensor, and nothing adds it back.",
    "last-line-not-flushed": "The cache flush of an input over a page rounds down, so its last partial line is stale.",
    "slice-rest-is-whole": "A size of -1 becomes the whole length, whatever begin is.",
    "slice-begin-at-end": "SLICE refuses a begin equal to the length.",
    "slice-end-unchecked": "SLICE compares size with the length, and not with what is left after begin.",
    "count-rounds-down": "The length of a forward strided range is rounded down.",
    "reverse-end-clamped": "The end of a backward range is clamped to 0, and not to -1.",
    "end-mask-by-axis": "The bit of end_mask is chosen by the input axis, and not by the entry.",
    "shrink-not-wrapped": "A negative index on a shrunk axis does not get the length added.",
    "ellipsis-counts-new-axes": "New axes are counted as taking an input axis when the ellipsis is sized.",
    "offset-ignored": "The offset option is never read.",
    "big-stride-refused": "A stride outside int16 is refused, even when it takes one element.",
    "scalar-becomes-vector": "Shrinking every axis gives shape [1].",
    "split-axis-from-four": "SPLIT adds 4 to a negative axis, and not the rank.",
    "split-uneven-unchecked": "SPLIT does not check that num_splits divides the axis.",
    "output-table-full": "More than 32 outputs overrun the table of buffer addresses.",
    "splitv-rest-sums-before": "The inferred size takes off only the sizes that come before it.",
    "splitv-start-not-summed": "Each SPLIT_V piece starts at the size of the one before it, and not at the sum.",
    "splitv-zero-refused": "SPLIT_V gives the generic status for a stated size of 0.",
}

STATUS = "NPU_ERR_INVALID_ARGUMENT"
MAX_BURST = 4096  # bytes
MAX_COUNT = 256  # the 8-bit field holds count - 1
RING = 128  # descriptors
PAGE = 4096  # the input is mapped with this much after it
CACHE_LINE = 64  # bytes
MAX_OUTPUT = 1 << 29  # bytes

Bugs = frozenset[str]


class Range(NamedTuple):
    """What is taken from one input axis, in elements."""

    start: int
    step: int
    length: int


class Loop(NamedTuple):
    """One level of a transfer, with its strides in bytes."""

    trips: int
    src: int
    dst: int


Job = tuple[list[Range], list[int]]  # a range for each input axis, and the output's shape


def require(condition: bool, message: str = STATUS) -> None:
    if not condition:
        raise Refused(message)


def signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def read_vector(call: Call, values: Any, bugs: Bugs) -> list[int]:
    if call.index_dtype == "int64" and "int64-read-as-words" in bugs:
        return [signed(word, 32) for value in values for word in (value, value >> 32)][: len(values)]
    return list(values)


def resolve_slice(call: Call, p: Any, bugs: Bugs) -> list[Job]:
    begins, sizes = read_vector(call, p.begin, bugs), read_vector(call, p.size, bugs)
    require(len(begins) == len(sizes) == call.input.ndim)
    ranges = []
    for begin, size, n in zip(begins, sizes, call.input.shape, strict=True):
        last = n - 1 if "slice-begin-at-end" in bugs else n
        require(0 <= begin <= last, f"slice: begin {begin} is outside a dimension of {n}")
        if size == -1:
            size = n if "slice-rest-is-whole" in bugs else n - begin
        else:
            require(0 <= size <= (n if "slice-end-unchecked" in bugs else n - begin))
        ranges.append(Range(begin, 1, size))
    return [(ranges, [r.length for r in ranges])]


def resolve_range(begin: int, end: int, step: int, n: int, open_begin: int, open_end: int, bugs: Bugs) -> Range:
    require("big-stride-refused" not in bugs or step == signed(step, 16), f"stride {step} exceeds the DMA limit")
    begin, end = (v + n if v < 0 else v for v in (begin, end))
    if step > 0:
        begin = 0 if open_begin else min(max(begin, 0), n)
        end = n if open_end else min(max(end, 0), n)
        length = (end - begin + (0 if "count-rounds-down" in bugs else step - 1)) // step
    else:
        begin = n - 1 if open_begin else min(max(begin, -1), n - 1)
        end = -1 if open_end else min(max(end, 0 if "reverse-end-clamped" in bugs else -1), n - 1)
        length = (begin - end - step - 1) // -step
    return Range(begin, step, max(length, 0))


def resolve_strided_slice(call: Call, p: Any, bugs: Bugs) -> list[Job]:
    dims = call.input.shape
    begins, ends, steps = (read_vector(call, v, bugs) for v in (p.begin, p.end, p.strides))
    require(len(begins) == len(ends) == len(steps) <= 31)
    require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1)
    real = sum(not (p.ellipsis_mask | p.new_axis_mask) >> i & 1 for i in range(len(begins)))
    require(real <= len(dims))
    covered = max(len(dims) - (len(begins) - 1 if "ellipsis-counts-new-axes" in bugs else real), 0)
    ranges: list[Range] = []
    shape: list[int] = []
    for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
        axis = len(ranges)
        if p.ellipsis_mask >> i & 1:
            ranges += [Range(0, 1, n) for n in dims[axis : axis + covered]]
            shape += dims[axis : axis + covered]
        elif p.new_axis_mask >> i & 1:
            shape.append(1)
        elif p.shrink_axis_mask >> i & 1:
            require(step > 0 and -dims[axis] <= begin < dims[axis])
            ranges.append(Range(begin if "shrink-not-wrapped" in bugs else begin % dims[axis], 1, 1))
        else:
            require(step != 0)
            if p.offset and "offset-ignored" not in bugs:
                end += begin
            open_end = p.end_mask >> (axis if "end-mask-by-axis" in bugs else i) & 1
            ranges.append(resolve_range(begin, end, step, dims[axis], p.begin_mask >> i & 1, open_end, bugs))
            shape.append(ranges[-1].length)
    rest = dims[len(ranges) :]
    shape += rest
    if dims and not shape and "scalar-becomes-vector" in bugs:
        shape = [1]
    return [(ranges + [Range(0, 1, n) for n in rest], shape)]


def piece(dims: tuple[int, ...], axis: int, start: int, size: int) -> Job:
    ranges = [Range(start, 1, size) if a == axis else Range(0, 1, n) for a, n in enumerate(dims)]
    return ranges, [r.length for r in ranges]


def resolve_split(call: Call, p: Any, bugs: Bugs) -> list[Job]:
    dims = call.input.shape
    require(call.index_dtype == "int32" and p.num_splits >= 1 and p.axis >= -len(dims))
    axis = p.axis if p.axis >= 0 else p.axis + (4 if "split-axis-from-four" in bugs else len(dims))
    require(0 <= axis < len(dims))
    size, left = divmod(dims[axis], p.num_splits)
    require(left == 0 or ("split-uneven-unchecked" in bugs and size > 0))
    return [piece(dims, axis, i * size, size) for i in range(p.num_splits)]


def resolve_split_v(call: Call, p: Any, bugs: Bugs) -> list[Job]:
    dims = call.input.shape
    sizes = read_vector(call, p.size_splits, bugs)
    require(-len(dims) <= p.axis < len(dims) and len(sizes) > 0)
    require(min(sizes) >= -1 and sizes.count(-1) <= 1)
    require("splitv-zero-refused" not in bugs or 0 not in sizes)
    axis = p.axis % len(dims)
    stated = sum(size for size in sizes if size > 0)
    require(stated <= dims[axis] if -1 in sizes else stated == dims[axis], "split_v: the sizes do not add up")
    if -1 in sizes:
        at = sizes.index(-1)
        sizes[at] = dims[axis] - (sum(sizes[:at]) if "splitv-rest-sums-before" in bugs else stated)
    jobs, start = [], 0
    for size in sizes:
        jobs.append(piece(dims, axis, start, size))
        start = size if "splitv-start-not-summed" in bugs else start + size
    return jobs


def merge_axes(dims: tuple[int, ...], ranges: list[Range], item: int, bugs: Bugs) -> tuple[int, int, list[Loop]]:
    """Gives the first source address, the bytes of a contiguous run, and the loops around it, innermost first."""
    base, run, src, dst = 0, item, item, item
    loops: list[Loop] = []
    for n, r in zip(reversed(dims), reversed(ranges), strict=True):
        base += r.start * src
        stride = r.step * src
        if r.length > 1:
            if not loops and stride == run:
                run *= r.length
            elif loops and stride == loops[-1].trips * loops[-1].src:
                inner = loops.pop()
                kept = stride if "merge-keeps-outer-stride" in bugs else inner.src
                loops.append(Loop(inner.trips * r.length, kept, inner.dst))
            else:
                loops.append(Loop(r.length, stride, dst))
        src *= n
        dst *= r.length
    return base, run, loops


def addresses(src: Array, dst: Array, loops: list[Loop]) -> tuple[Array, Array]:
    for loop in reversed(loops):
        trips = np.arange(loop.trips, dtype=np.int64)
        src, dst = (src[:, None] + trips * loop.src).ravel(), (dst[:, None] + trips * loop.dst).ravel()
    return src, dst


def program(base: int, run: int, loops: list[Loop], bugs: Bugs) -> Iterator[tuple[Array, Array, int, list[Loop]]]:
    """Gives chains of descriptors that differ only in their addresses. Each has a burst and up to two loops."""
    inner: list[Loop] = []
    for loop in loops[:2]:
        if loop.src != signed(loop.src, 16) and "stride-field-wraps" not in bugs:
            break
        if loop.trips > MAX_COUNT and "loop-count-wraps" not in bugs:
            break
        inner.append(Loop((loop.trips - 1) % MAX_COUNT + 1, signed(loop.src, 16), loop.dst))
    outer = loops[len(inner) :]  # the driver walks what the fields cannot hold
    if "host-loop-no-rewind" in bugs:
        for i in range(1, len(outer)):
            outer[i] = outer[i]._replace(src=outer[i].src + (outer[i - 1].trips - 1) * outer[i - 1].src)
    src, dst = addresses(np.array([base], np.int64), np.zeros(1, np.int64), outer)
    whole, tail = divmod(run, MAX_BURST)
    if whole:
        yield *addresses(src, dst, [Loop(whole, MAX_BURST, MAX_BURST)]), MAX_BURST, inner
    if tail and not (whole and "burst-tail-lost" in bugs):
        yield src + whole * MAX_BURST, dst + whole * MAX_BURST, tail, inner


def bursts(memory: Array, size: int) -> Array:
    """A view whose element i is the `size` bytes at address i."""
    return np.ndarray((memory.size - size + 1,), f"V{size}", memory.data, strides=(1,))


def transfer(memory: Array, out: Array, base: int, run: int, loops: list[Loop], bugs: Bugs) -> None:
    aligned = run % 4 == 0 and all(loop.src % 4 == 0 for loop in loops)
    if aligned and (base % 4 == 0 or "word-mode-unaligned" in bugs):
        base &= ~3  # in word mode the engine has no low address bits
    queued = 0
    for src, dst, burst, inner in program(base, run, loops, bugs):
        if "ring-full-drops-one" in bugs:
            written = (queued + np.arange(src.size)) % (RING + 1) != RING
            queued += src.size
            src, dst = src[written], dst[written]
        src, dst = addresses(src, dst, inner)
        if (src < 0).any() or (src + burst > memory.size).any():
            raise Crashed("npu: IOMMU read fault")
        if (dst + burst > out.size).any():
            raise Crashed("npu: IOMMU write fault")
        bursts(out, burst)[dst] = bursts(memory, burst)[src]


def map_input(call: Call, bugs: Bugs) -> Array:
    """The input's bytes as the engine's read stage delivers them, and the stale page after them."""
    data = np.frombuffer(call.input.tobytes(), np.uint8)
    if "zero-point-left-on" in bugs and call.quantization is not None and call.input.itemsize == 1:
        data = data - np.uint8(call.quantization.zero_point & 0xFF)
    if "last-line-not-flushed" in bugs and data.size > PAGE:  # smaller inputs go through an uncached buffer
        data = data[: data.size - data.size % CACHE_LINE]
    return np.concatenate([data, np.full(PAGE, 0x5B, np.uint8)])


def submit(x: Array, memory: Array, job: Job, bugs: Bugs) -> Array:
    ranges, shape = job
    elements = math.prod(shape)
    require(elements * x.itemsize <= MAX_OUTPUT, "npu: out of device memory")
    if elements == 0:
        if "empty-job-submitted" in bugs:
            raise Crashed("npu: watchdog timeout, engine reset")
        return np.empty(shape, x.dtype)
    item = 4 if "bfloat16-size" in bugs and x.dtype.name == "bfloat16" else x.itemsize
    out = np.full(elements * item, 0xCD, np.uint8)
    base, run, loops = merge_axes(x.shape, ranges, item, bugs)
    if "same-size-alias" in bugs and elements == x.size:
        base, run, loops = 0, out.size, []
    if elements > 1 or "single-element-skipped" not in bugs:
        transfer(memory, out, base, run, loops, bugs)
    return out[: elements * x.itemsize].view(x.dtype).reshape(shape)


RESOLVERS: dict[str, Callable[[Call, Any, Bugs], list[Job]]] = {
    "slice": resolve_slice,
    "strided_slice": resolve_strided_slice,
    "split": resolve_split,
    "split_v": resolve_split_v,
}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        x = call.input
        if x.dtype.name in ("object", "int4"):  # not addressable in bytes, so the CPU does these
            return reference.run(call)
        require("rank-over-six" not in on or x.ndim <= 6)
        jobs = RESOLVERS[call.op](call, call.params, on)
        if "output-table-full" in on and len(jobs) > 32:
            raise Crashed("segmentation fault")
        memory = map_input(call, on)
        return [submit(x, memory, job, on) for job in jobs]

    return run
