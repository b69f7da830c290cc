"""Kernels for a smart speaker's audio DSP: a prepare step plans byte addresses and a nest of hardware loops.
Eval runs the plan with aligned 64-bit loads, lane selects, circular addressing and a DMA ring in local memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "axis-latched-in-prepare": "Prepare reads the split axis even from a run-time tensor, which still holds zero.",
    "strided-index-short": "Strided bounds are cast to the plan's 16-bit fields before clamping instead of after.",
    "shift-table-64-bit": "The table of element shifts has 2 instead of 3 for the 64-bit types.",
    "slice-begin-signed-test": "SLICE checks begin with one compare that should be unsigned but is signed.",
    "slice-fit-ignores-begin": "SLICE compares size with the axis length instead of what is left after begin.",
    "slice-zero-means-rest": "SLICE takes the rest of the axis for size <= 0 instead of size < 0.",
    "reverse-begin-limit": "A backward begin saturates at the length instead of the length minus one.",
    "begin-mask-forward-only": "A masked begin is 0 whatever the direction.",
    "trip-count-truncates": "The trip count is distance / stride, without rounding up.",
    "distance-absolute": "The distance is ABS(end - begin), so a range that runs the wrong way is not empty.",
    "shrink-skips-wrap": "A shrunk axis stores its begin before the length is added to a negative one.",
    "end-zero-wraps": "The length is added to an end that is <= 0 instead of < 0.",
    "ellipsis-keeps-masks": "The ellipsis branch continues the loop without shifting the begin and end masks.",
    "offset-flag-dropped": "The offset option is not copied into the plan.",
    "negative-axis-negated": "A negative split axis becomes ~axis, an index into the reversed dims of older kernels.",
    "split-remainder-mask": "Divisibility is tested as length & (count - 1), which suits only powers of two.",
    "splitv-rest-running": "The inferred size is what the earlier sizes leave, without the later ones.",
    "splitv-short-sum": "The sizes are only checked not to exceed the axis.",
    "piece-offset-16-bit": "The byte offset of a split's piece is accumulated in a uint16_t.",
    "fold-ignores-outer-step": "A loop is folded into a whole inner axis without looking at its own step.",
    "zero-trip-loop": "Nothing branches round an empty job, and a hardware loop with count 0 runs once.",
    "row-advance-unsigned": "The row loop's advance is loaded from its 16-bit field without sign extension.",
    "software-loop-no-advance": "The software loop round the hardware nest reloads the base without advancing it.",
    "aligned-test-base-only": "The aligned path is chosen from the first row's address, without the row steps.",
    "tail-odd-byte": "The tail of an unaligned row moves a word and a halfword but not the last odd byte.",
    "aligner-not-flushed": "The unaligned store stream is not flushed between a row's vectors and its tail.",
    "dma-last-block": "The DMA drain takes the last, partial block from the ring's other half.",
    "reverse-bytes-as-halves": "Reversing bytes uses the 16-bit lane select, which leaves each pair in order.",
    "reverse-tail-pointer": "The scalar tail of a reversal starts from the row's start, not after the vectors.",
    "decimate-phase": "Decimation by two always selects the even lanes of the aligned pair of vectors.",
    "circular-end-inclusive": "CEND is set to the last element instead of one past it, so that one wraps.",
    "gather-24-bit-load": "The 32-bit gather uses the 24-bit audio load, which clears the low byte.",
}

SHIFTS = {"bool": 0, "int8": 0, "uint8": 0, "int16": 1, "uint16": 1, "float16": 1}
SHIFTS |= {"int32": 2, "uint32": 2, "float32": 2, "int64": 3, "uint64": 3, "complex64": 3}
VECTOR = 8  # bytes in a wide load
HARDWARE_LOOPS = 2  # round the row kernel
DMA_BLOCK = 256  # half of the ring in local memory
MARGIN = 2048  # mapped bytes on each side of the input
STALE = 0x5C  # what the arena holds before eval
OLD_AUDIO = (np.arange(MARGIN) * 73 + 19).astype(np.uint8)

Has = Callable[[str], bool]


class Walk(NamedTuple):
    """What is taken of one axis."""

    first: int
    trips: int
    step: int = 1


class Job(NamedTuple):
    """The plan for one output. Its loops are (trips, step in bytes), innermost first."""

    shape: tuple[int, ...]
    base: int
    loops: list[tuple[int, int]]


def ensure(ok: object, code: str) -> None:
    if not ok:
        raise Refused(f"prepare: DSP_ERR_{code}")


def make_job(has: Has, dims: tuple[int, ...], walks: list[Walk], shape: list[int], width: int) -> Job:
    base, pitch, loops, whole = 0, width, [(1, width)], True
    for n, (first, trips, step) in zip(dims[::-1], walks[::-1], strict=True):
        base += first * pitch
        inner, inner_step = loops[-1]
        if trips != 1:
            if inner == 1:
                loops[-1] = trips, step * pitch
            elif step * pitch == inner * inner_step or (whole and has("fold-ignores-outer-step")):
                loops[-1] = inner * trips, inner_step
            else:
                loops.append((trips, step * pitch))
        whole = whole and trips == n and step == 1
        pitch *= n
    return Job(tuple(shape), base, loops)


def prepare_slice(has: Has, call: Call, width: int) -> list[Job]:
    dims, p, walks = call.input.shape, call.params, []
    ensure(len(p.begin) == len(dims) and len(p.size) == len(dims), "RANK")
    for d, n in enumerate(dims):
        at, size = p.begin[d], p.size[d]
        ensure(at <= n and (at >= 0 or has("slice-begin-signed-test")), "BEGIN")
        ensure(-1 <= size <= (n if has("slice-fit-ignores-begin") else n - at), "SIZE")
        walks.append(Walk(at, n - at if size < 0 or (size == 0 and has("slice-zero-means-rest")) else size))
    return [make_job(has, dims, walks, [walk.trips for walk in walks], width)]


def plan_range(has: Has, n: int, at: int, to: int, step: int, from_edge: int, to_edge: int) -> Walk:
    if has("strided-index-short") and n < 0x8000:  # longer axes have the wide plan
        at, to = ((value + 0x8000 & 0xFFFF) - 0x8000 for value in (at, to))
    at, to = at + n * (at < 0), to + n * (to <= 0 if has("end-zero-wraps") else to < 0)
    if step > 0:
        at = 0 if from_edge else max(0, min(at, n))
        to = n if to_edge else max(0, min(to, n))
    else:
        top = 0 if has("begin-mask-forward-only") else n - 1
        at = top if from_edge else max(-1, min(at, n if has("reverse-begin-limit") else n - 1))
        to = -1 if to_edge else max(-1, min(to, n - 1))
    gap = abs(to - at) if has("distance-absolute") else max(0, to - at if step > 0 else at - to)
    trips, left = divmod(gap, abs(step))
    trips += left > 0 and not has("trip-count-truncates")
    return Walk(at, trips, step if trips > 1 else 1)


def prepare_strided(has: Has, call: Call, width: int) -> list[Job]:
    dims, p, entries = call.input.shape, call.params, len(call.params.begin)
    ensure(entries <= 31 and len(p.end) == entries and len(p.strides) == entries, "RANK")
    live = (1 << entries) - 1
    dots = p.ellipsis_mask & live
    fresh = p.new_axis_mask & live & ~dots
    untouched = len(dims) - entries + (dots | fresh).bit_count()
    ensure(not dots & dots - 1 and untouched >= 0, "MASK")
    dots = dots or 1 << entries
    from_edge, to_edge, relative = p.begin_mask, p.end_mask, p.offset and not has("offset-flag-dropped")
    walks: list[Walk] = []
    shape: list[int] = []
    for e in range(max(entries, dots.bit_length())):
        if dots >> e & 1:
            skipped = dims[len(walks) : len(walks) + untouched]
            walks += [Walk(0, n) for n in skipped]
            shape += skipped
            if has("ellipsis-keeps-masks"):
                continue
        elif fresh >> e & 1:
            shape.append(1)
        else:
            n, at, step = dims[len(walks)], p.begin[e], p.strides[e]
            ensure(step, "STRIDE")
            if p.shrink_axis_mask >> e & 1:
                ensure(step > 0 and -n <= at < n, "INDEX")
                walks.append(Walk(at + n if at < 0 and not has("shrink-skips-wrap") else at, 1))
            else:
                to = p.end[e] + at if relative else p.end[e]
                walks.append(plan_range(has, n, at, to, step, from_edge & 1, to_edge & 1))
                shape.append(walks[-1].trips)
        from_edge, to_edge = from_edge >> 1, to_edge >> 1
    return [make_job(has, dims, walks, shape, width)]


def equal_sizes(has: Has, call: Call, n: int) -> list[int]:
    count: int = call.params.num_splits
    ensure(call.index_dtype == "int32", "TYPE")
    ensure(count >= 1, "OUTPUTS")
    ensure(not (n & count - 1 if has("split-remainder-mask") else n % count), "UNEVEN")
    return [n // count] * count


def listed_sizes(has: Has, call: Call, n: int) -> list[int]:
    sizes, hole, used, before = list(call.params.size_splits), -1, 0, 0
    ensure(sizes, "OUTPUTS")
    for i, size in enumerate(sizes):
        if size == -1 and hole < 0:
            hole, before = i, used
        else:
            ensure(0 <= size <= n - used, "SIZE")
            used += size
    if hole >= 0:
        sizes[hole] = n - (before if has("splitv-rest-running") else used)
    else:
        ensure(used == n or has("splitv-short-sum"), "SIZE")
    return sizes


def prepare_split(has: Has, call: Call, width: int) -> list[Job]:
    dims = call.input.shape
    axis = 0 if call.index_mode == "runtime" and has("axis-latched-in-prepare") else call.params.axis
    ensure(-len(dims) <= axis < len(dims), "AXIS")
    if axis < 0:
        axis = ~axis if has("negative-axis-negated") else axis + len(dims)
    frame, offset, jobs = width * int(np.prod(dims[axis + 1 :])), 0, []
    for size in (equal_sizes if call.op == "split" else listed_sizes)(has, call, dims[axis]):
        shape = [*dims[:axis], size, *dims[axis + 1 :]]
        jobs.append(make_job(has, dims, [Walk(0, n) for n in shape], shape, width)._replace(base=offset))
        offset += size * frame
        if has("piece-offset-16-bit"):
            offset &= 0xFFFF
    return jobs


class Core:
    """The load unit and the row kernels. Addresses count from the input, which the arena aligns to a vector."""

    def __init__(self, has: Has, x: Array, width: int) -> None:
        self.has, self.width, self.extent = has, width, x.size * width
        self.sram = np.concatenate([OLD_AUDIO, x.ravel().view(np.uint8), OLD_AUDIO])

    def fetch(self, addresses: Array, length: int) -> Array:
        """`length` bytes from each address."""
        last = len(self.sram) - length
        if addresses.min() < -MARGIN or addresses.max() + MARGIN > last:
            raise Crashed("LoadStoreError")
        data: Array = as_strided(self.sram, (last + 1, length), (1, 1))[addresses + MARGIN]
        return data

    def lanes(self, addresses: Array, trips: int, step: int, width: int) -> Array:
        return self.fetch(addresses[:, None] + step * np.arange(trips), width)

    def burst(self, rows: Array, length: int, steps: list[int]) -> Array:
        if length >= 4 * DMA_BLOCK:
            data, left = self.fetch(rows, length), length % DMA_BLOCK
            if left and self.has("dma-last-block"):
                data[:, -left:] = data[:, -left - DMA_BLOCK : -DMA_BLOCK]
            return data
        tested = [int(rows[0]), length, *([] if self.has("aligned-test-base-only") else steps)]
        if not any(value % VECTOR for value in tested):
            return self.fetch(rows & -VECTOR, length)  # a wide load ignores the low address bits
        data = self.fetch(rows, length)
        if length & 1 and self.has("tail-odd-byte"):
            data[:, -1] = STALE
        if length >= VECTOR and self.has("aligner-not-flushed"):
            body = length & -VECTOR
            pending = np.arange(len(rows)) * length % VECTOR
            data[:, :body][np.arange(body) >= body - pending[:, None]] = STALE
        return data

    def reverse(self, rows: Array, trips: int) -> Array:
        body = trips - trips % (VECTOR // self.width)
        data = self.lanes(rows, trips, -self.width, self.width)
        if self.width == 1 and self.has("reverse-bytes-as-halves"):
            data[:, :body] = data[:, np.arange(body) ^ 1]
        if body < trips and self.has("reverse-tail-pointer"):
            data[:, body:] = self.lanes(rows, trips - body, -self.width, self.width)
        return data

    def decimate(self, rows: Array, trips: int) -> Array:
        phase = 0 if self.has("decimate-phase") else rows & self.width
        return self.lanes((rows & ~self.width) + phase, trips, 2 * self.width, self.width)

    def gather(self, rows: Array, trips: int, step: int) -> Array:
        """Post-increment loads in the circular region CBEGIN to CEND, which is the input."""
        cend = self.extent - (self.width if self.has("circular-end-inclusive") else 0)
        addresses = rows[:, None] + step * np.arange(trips)
        moved = addresses[:, 1:]
        if step > 0:
            moved[moved >= cend] -= cend
        else:
            moved[moved < 0] += cend
        data = self.fetch(addresses, self.width)
        if self.width == 4 and self.has("gather-24-bit-load"):
            data[..., 0] = 0
        return data

    def execute(self, job: Job, out: Array) -> None:
        if 0 in job.shape:
            if self.has("zero-trip-loop") and any(trips == 0 for trips, _ in job.loops[1:]) and job.loops[0][0]:
                raise Crashed("arena guard word overwritten")
            return
        (trips, step), *nest = job.loops
        rows = np.array([job.base], np.int64)
        for level, (count, advance) in enumerate(nest):
            if level == 0 and abs(advance) < 0x8000 and self.has("row-advance-unsigned"):
                advance &= 0xFFFF
            if level >= HARDWARE_LOOPS and self.has("software-loop-no-advance"):
                advance = 0
            rows = (advance * np.arange(count)[:, None] + rows).ravel()
        if step == self.width:
            data = self.burst(rows, trips * step, [advance for _, advance in nest])
        elif step == -self.width and self.width < VECTOR:
            data = self.reverse(rows, trips)
        elif step == 2 * self.width and self.width <= 2 and trips >= VECTOR // self.width:
            data = self.decimate(rows, trips)
        else:
            data = self.gather(rows, trips, step)
        out[: data.size] = data.ravel()


PREPARE = {"slice": prepare_slice, "strided_slice": prepare_strided, "split": prepare_split, "split_v": prepare_split}


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    has: Has = {name: BUGS[name] for name in bugs}.__contains__

    def run(call: Call) -> list[Array]:
        shift, x = SHIFTS.get(call.dtype), call.input
        if shift is None or call.context:
            return reference.run(call)
        width = 1 << (2 if shift == 3 and has("shift-table-64-bit") else shift)
        jobs = PREPARE[call.op](has, call, width)
        core, outputs = Core(has, x, width), []
        for job in jobs:
            size = int(np.prod(job.shape, dtype=object)) * x.itemsize
            ensure(size <= 2 * x.nbytes + (1 << 20), "ARENA")
            out = np.full(size, STALE, np.uint8)
            core.execute(job, out)
            outputs.append(out.view(x.dtype).reshape(job.shape))
        return outputs

    return run
