"""Imitates a Cortex-M55 (Helium) kernel library in C: Prepare plans each copy on shapes padded to five axes,
and Eval runs the plan in one tensor arena with tail-predicated 128-bit loads, gathers and de-interleaving loads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "float64-four-bytes": "The element size switch lists float64 among the four-byte types.",
    "plan-never-refreshed": "Eval plans run-time indices on its first invocation and never clears the ready flag.",
    "slice-count-unchecked": "SLICE compares the lengths of begin and size with each other, but not with the rank.",
    "slice-begin-at-end": "SLICE requires begin < length where begin <= length is legal.",
    "slice-zero-size-is-rest": "SLICE takes the rest of the axis for size <= 0 instead of size < 0.",
    "slice-rest-ignores-begin": "SLICE resolves a size of -1 to the length of the axis without subtracting begin.",
    "ellipsis-counts-new-axes": "The span of the ellipsis subtracts new-axis entries as if they took input axes.",
    "end-mask-by-axis": "The bit of end_mask is picked by the input axis instead of the entry.",
    "shrink-not-wrapped": "A shrunk axis checks a negative begin but stores it without adding the length.",
    "offset-after-wrap": "The offset option adds begin to end after negative values have been wrapped.",
    "reverse-end-clamped-to-zero": "The end of a range is clamped below at 0 even if the stride is negative.",
    "ceil-div-overflows": "The length of a range is (distance + stride - 1) / stride in int32.",
    "empty-range-takes-one": "The test for an empty range is distance < 0, so (0 - 1) / stride + 1 can give 1.",
    "split-axis-wraps-padded": "A negative split axis has the padded rank added, and then the padding again.",
    "split-axis-magnitude": "The split axis is checked as abs(axis) < rank, which rejects -rank.",
    "piece-advance-in-elements": "The byte pointer moves on to the next piece by a count of elements.",
    "sizes-read-as-int32": "SPLIT_V reads size_splits through an int32_t pointer whatever their type.",
    "inferred-from-earlier-sizes": "SPLIT_V fills in the -1 from the sum of only the sizes before it.",
    "inferred-zero-refused": "SPLIT_V requires the known sizes to be strictly below the length if one is -1.",
    "empty-piece-ends-loop": "The loop over pieces leaves at an empty one with break instead of continue.",
    "merge-reversed-axis": "Axes are merged if the inner count equals its length, without a look at its step.",
    "merge-strided-outer": "Axes are merged without a test that the outer one has step 1.",
    "pitch-from-output-shape": "The input pitches of the outer axes are accumulated from the output lengths.",
    "deinterleave-wide-pieces": "The vld2q and vld4q path counts the outputs but never tests that each is one channel.",
    "tail-predicate-zero": "The last vector of a row is predicated with vctp8q(bytes & 15), which is empty at 16.",
    "tail-store-unpredicated": "The last vector of a row is loaded with a predicate but stored whole.",
    "unrolled-source-stale": "After the loop over 64-byte blocks, the remainder is read from the start of the row.",
    "reverse-base-one-step-low": "A backward gather puts its base lanes steps back instead of lanes - 1.",
    "halfword-offsets-unshifted": "The halfword gather uses the intrinsic that does not scale its offsets.",
    "gather-base-unsigned-step": "The gather advances its base by the magnitude of the step for each vector.",
    "wide-gather-tail-halved": "The 64-bit gather predicates its tail with vctp32q(elements), not two lanes for each.",
    "deinterleave-tail-dropped": "The vld2q and vld4q path, which cannot be predicated, has no scalar tail.",
}

MAX_DIMS, VECTOR, BLOCK, GUARD, FILL = 5, 16, 64, 256, 0xA5
SPARE = 1 << 20  # what the arena has beyond room for an input and outputs of its size
TYPE_SIZE = {
    **dict.fromkeys(("bool", "int8", "uint8"), 1),
    **dict.fromkeys(("int16", "uint16", "float16", "bfloat16"), 2),
    **dict.fromkeys(("int32", "uint32", "float32"), 4),
    **dict.fromkeys(("int64", "uint64", "float64", "complex64"), 8),
}


class Axis(NamedTuple):
    length: int
    start: int
    size: int
    step: int = 1


class Plan(NamedTuple):
    """The operator's persistent data: a window for the slices, or the pieces of [outer, length, inner]."""

    shapes: list[list[int]]
    window: Sequence[Axis] = ()
    pieces: Sequence[int] = ()
    folded: tuple[int, int, int] = (1, 1, 1)


def ensure(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def signed(value: int, bits: int = 32) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def c_div(a: int, b: int) -> int:
    """C's division, for a positive divisor."""
    return a // b if a >= 0 else -(-a // b)


class Arena:
    """The input, then the outputs from last to first, word-aligned between two guard bands."""

    def __init__(self, x: Array, shapes: list[list[int]]) -> None:
        ensure(all(n >= 0 for shape in shapes for n in shape), "negative output dimension")
        self.sizes = [prod(shape) * x.itemsize for shape in shapes]
        ensure(sum(self.sizes) <= x.nbytes + SPARE, "the arena is too small")
        self.input, self.outputs, top = GUARD, [0] * len(shapes), GUARD + x.nbytes
        for i in reversed(range(len(shapes))):
            self.outputs[i] = (top + 3) & ~3
            top = self.outputs[i] + self.sizes[i]
        self.memory = np.full(((top + 3) & ~3) + GUARD, FILL, np.uint8)
        self.memory[GUARD : GUARD + x.nbytes] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)

    def units(self, addresses: Array, width: int, site: str) -> Array:
        """Memory as units of `width` bytes, one at each address. An access outside the arena faults."""
        if addresses.min() < 0 or addresses.max() + width > self.memory.size:
            raise Crashed(f"BusFault in {site}")
        unit = f"u{width}" if width in (1, 2, 4, 8) else f"V{width}"
        return np.ndarray((self.memory.size - width + 1,), unit, self.memory, strides=(1,))

    def move(self, dst: Array, src: Array, width: int, site: str) -> None:
        if width > 0 and src.size:
            loaded = self.units(src, width, site)[src]
            self.units(dst, width, site)[dst] = loaded


@dataclass(frozen=True)
class Library:
    bugs: frozenset[str]

    def prepare_slice(self, call: Call) -> Plan:
        p, dims = call.params, call.input.shape
        counted = len(p.begin) == len(dims) or "slice-count-unchecked" in self.bugs
        ensure(counted and len(p.begin) == len(p.size), "begin and size need one entry per axis")
        window = [Axis(n, 0, n) for n in dims]
        for i, (n, begin, size) in enumerate(zip(dims, p.begin, p.size, strict=False)):
            ensure(0 <= begin < n if "slice-begin-at-end" in self.bugs else 0 <= begin <= n, "begin is out of range")
            ensure(size >= -1, "size is negative")
            ensure(size <= n - begin, "size is out of range")
            rest = n if "slice-rest-ignores-begin" in self.bugs else n - begin
            to_end = size <= 0 if "slice-zero-size-is-rest" in self.bugs else size < 0
            window[i] = Axis(n, begin, rest if to_end else size)
        return Plan([[a.size for a in window]], window)

    def resolve_range(self, call: Call, entry: int, axis: int) -> Axis:
        p, n = call.params, call.input.shape[axis]
        begin, end, step = p.begin[entry], p.end[entry], p.strides[entry]
        late = "offset-after-wrap" in self.bugs
        end += begin if p.offset and not late else 0
        begin, end = (i + n if i < 0 else i for i in (begin, end))
        end += begin if p.offset and late else 0
        low, high = (0, n) if step > 0 else (-1, n - 1)
        begin = min(max(begin, low), high)
        end = min(max(end, 0 if "reverse-end-clamped-to-zero" in self.bugs else low), high)
        if p.begin_mask >> entry & 1:
            begin = low if step > 0 else high
        if p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else entry) & 1:
            end = high if step > 0 else low
        distance = end - begin if step > 0 else begin - end
        if distance < (0 if "empty-range-takes-one" in self.bugs else 1):
            count = 0
        elif "ceil-div-overflows" in self.bugs:
            count = c_div(signed(distance + abs(step) - 1), abs(step))
        else:
            count = c_div(distance - 1, abs(step)) + 1
        return Axis(n, begin, count, step if count > 1 else 1)

    def prepare_strided_slice(self, call: Call) -> Plan:
        p, dims, entries = call.params, call.input.shape, len(call.params.begin)
        ensure(entries == len(p.end) == len(p.strides) < 32, "begin, end and strides differ in length")
        ensure((p.ellipsis_mask & 0xFFFFFFFF).bit_count() <= 1, "more than one ellipsis")
        live = (1 << entries) - 1
        ellipsis, new_axes = p.ellipsis_mask & live, p.new_axis_mask & live & ~p.ellipsis_mask
        span = len(dims) - entries + (ellipsis | new_axes).bit_count()
        ensure(span >= 0, "more entries than axes")
        span -= new_axes.bit_count() if "ellipsis-counts-new-axes" in self.bugs else 0
        window, axis = [Axis(n, 0, n) for n in dims], 0
        shape: list[int] = []
        for entry in range(entries):
            if ellipsis >> entry & 1:
                shape += dims[axis : axis + max(span, 0)]
                axis += max(span, 0)
            elif new_axes >> entry & 1:
                shape.append(1)
            else:
                ensure(p.strides[entry] != 0, "stride is zero")
                if p.shrink_axis_mask >> entry & 1:
                    n, index = dims[axis], p.begin[entry]
                    ensure(p.strides[entry] > 0 and -n <= index < n, "bad index or stride on a shrunk axis")
                    window[axis] = Axis(n, index if "shrink-not-wrapped" in self.bugs else index % n, 1)
                else:
                    window[axis] = self.resolve_range(call, entry, axis)
                    shape.append(window[axis].size)
                axis += 1
        return Plan([[*shape, *dims[axis:]]], window)

    def equal_sizes(self, call: Call, length: int) -> list[int]:
        count: int = call.params.num_splits
        ensure(call.index_dtype == "int32", "the axis must be int32")
        ensure(count >= 1, "num_splits must be positive")
        ensure(length % count == 0, "uneven split")
        return [length // count] * count

    def given_sizes(self, call: Call, length: int) -> list[int]:
        sizes = list(call.params.size_splits)
        if "sizes-read-as-int32" in self.bugs:
            sizes = np.array(sizes, call.index_dtype).view(np.int32)[: len(sizes)].tolist()
        ensure(len(sizes) > 0 and min(sizes) >= -1 and sizes.count(-1) <= 1, "bad size_splits")
        known = sum(size for size in sizes if size != -1)
        if -1 not in sizes:
            ensure(known == length, "size_splits do not add up to the axis")
            return sizes
        ensure(known < length if "inferred-zero-refused" in self.bugs else known <= length, "size_splits are too long")
        at = sizes.index(-1)
        sizes[at] = length - (sum(sizes[:at]) if "inferred-from-earlier-sizes" in self.bugs else known)
        return sizes

    def prepare_split(self, call: Call) -> Plan:
        rank, axis = call.input.ndim, call.params.axis
        ensure(
            abs(axis) < rank if "split-axis-magnitude" in self.bugs else -rank <= axis < rank,
            "the axis is out of range",
        )
        pad = max(MAX_DIMS - rank, 0)
        dims = [1] * pad + list(call.input.shape)
        if axis < 0:
            axis += len(dims) if "split-axis-wraps-padded" in self.bugs else rank
        axis += pad
        ensure(axis < len(dims), "the axis is past the padded shape")
        sizes = (self.equal_sizes if call.op == "split" else self.given_sizes)(call, dims[axis])
        shapes = [[*dims[pad:axis], size, *dims[axis + 1 :]] for size in sizes]
        return Plan(shapes, pieces=sizes, folded=(prod(dims[:axis]), dims[axis], prod(dims[axis + 1 :])))

    def prepare(self, call: Call) -> Plan:
        steps = {"slice": self.prepare_slice, "strided_slice": self.prepare_strided_slice}
        return steps.get(call.op, self.prepare_split)(call)

    def copy_rows(self, arena: Arena, out: int, src: Array, size: int) -> None:
        """Rows of `size` bytes: blocks of four vectors, single vectors, then one predicated vector."""
        dst = out + np.arange(src.size) * size
        body = (size - 1) // VECTOR * VECTOR
        blocks = body // BLOCK * BLOCK
        tail = size & 15 if "tail-predicate-zero" in self.bugs else size - body
        if "tail-store-unpredicated" in self.bugs:  # zeroed lanes spill, and later rows then overwrite them
            arena.units(dst + body, VECTOR, "copy_rows")[dst + body] = np.void(VECTOR)
        arena.move(dst, src, blocks, "copy_rows")
        rest = src if "unrolled-source-stale" in self.bugs else src + blocks
        arena.move(dst + blocks, rest, body - blocks + tail, "copy_rows")

    def gather_rows(self, arena: Arena, out: int, src: Array, row: Axis, width: int) -> None:
        """Lane offsets are unsigned and as wide as a lane. Steps too long for that take four word lanes."""
        lanes, reach, limit = VECTOR // width, abs(row.step), 1 << 8 * min(width, 4)
        if width < 4 and reach * (lanes - 1) >= limit:
            lanes, limit = 4, 1 << 32
        scale = 1 if limit == 1 << 16 and "halfword-offsets-unshifted" in self.bugs else width
        offsets = np.arange(lanes) * reach % limit * scale
        if row.step < 0:  # the base is the address of the last lane, and the offsets count down to it
            back = lanes if "reverse-base-one-step-low" in self.bugs else lanes - 1
            offsets = offsets[::-1] - back * reach * width
        advance = lanes * width * (reach if "gather-base-unsigned-step" in self.bugs else row.step)
        columns = (np.arange(0, (row.size + lanes - 1) // lanes)[:, None] * advance + offsets).ravel()[: row.size]
        loads = src[:, None] + columns
        stores = np.arange(out, out + loads.size * width, width).reshape(loads.shape)
        if width == 8 and row.size % 2 and "wide-gather-tail-halved" in self.bugs:
            arena.move(stores[:, -1], loads[:, -1], 4, "gather_rows")
            loads, stores = loads[:, :-1], stores[:, :-1]
        arena.move(stores.ravel(), loads.ravel(), width, "gather_rows")

    def merge_axes(self, window: Sequence[Axis]) -> list[Axis]:
        """Folds whole axes into the one outside them, for longer rows, and pads the result in front."""
        merged = [window[-1] if window else Axis(1, 0, 1)]
        for outer in reversed(window[:-1]):
            inner, n = merged[0], merged[0].length
            whole = inner.size == n and (inner.step == 1 or "merge-reversed-axis" in self.bugs)
            if whole and (outer.step == 1 or "merge-strided-outer" in self.bugs):
                merged[0] = Axis(outer.length * n, outer.start * n, outer.size * n)
            else:
                merged.insert(0, outer)
        return [Axis(1, 0, 1)] * (MAX_DIMS - len(merged)) + merged

    def eval_window(self, arena: Arena, plan: Plan, width: int) -> None:
        if not arena.sizes[0]:
            return
        *outer, row = self.merge_axes(plan.window)
        src, pitch = np.array([arena.input + row.start * width]), row.length * width
        for axis in reversed(outer):  # past five axes, a wrapper adds the same loops around the kernel
            if axis.size > 1 or axis.start:
                src = ((axis.start + np.arange(axis.size) * axis.step)[:, None] * pitch + src).ravel()
            pitch *= axis.size if "pitch-from-output-shape" in self.bugs else axis.length
        if row.step == 1:
            self.copy_rows(arena, arena.outputs[0], src, row.size * width)
        else:
            self.gather_rows(arena, arena.outputs[0], src, row, width)

    def deinterleave(self, arena: Arena, ways: int, rows: int, width: int) -> None:
        """Two or four channels, each to an output of its own."""
        rows -= rows % (VECTOR // width) if "deinterleave-tail-dropped" in self.bugs else 0
        at = np.arange(rows) * width
        for way in range(ways):
            arena.move(arena.outputs[way] + at, arena.input + at * ways + way * width, width, "deinterleave")

    def eval_pieces(self, arena: Arena, plan: Plan, width: int) -> None:
        outer, length, inner = plan.folded
        if not outer * inner:
            return
        ways = len(plan.pieces)
        channels = all(size == 1 for size in plan.pieces) or "deinterleave-wide-pieces" in self.bugs
        if inner == 1 and ways in (2, 4) and channels and width <= 4 and outer * width >= VECTOR:
            self.deinterleave(arena, ways, outer, width)
            return
        src = arena.input + np.arange(outer) * (length * inner * width)
        for out, size in zip(arena.outputs, plan.pieces, strict=False):
            if size:
                self.copy_rows(arena, out, src, size * inner * width)
                src = src + size * inner * (1 if "piece-advance-in-elements" in self.bugs else width)
            elif "empty-piece-ends-loop" in self.bugs:
                break

    def run(self, call: Call) -> list[Array]:
        if call.context or call.dtype not in TYPE_SIZE:
            return reference.run(call)
        earlier = decoy(call) if "plan-never-refreshed" in self.bugs else None  # the invocation before this one
        plan, x = self.prepare(earlier or call), call.input
        arena = Arena(x, plan.shapes)
        width = 4 if call.dtype == "float64" and "float64-four-bytes" in self.bugs else TYPE_SIZE[call.dtype]
        (self.eval_pieces if call.op in ("split", "split_v") else self.eval_window)(arena, plan, width)
        if (arena.memory[-GUARD:] != FILL).any():
            raise Crashed("arena guard overwritten")
        places = zip(arena.outputs, arena.sizes, plan.shapes, strict=True)
        return [arena.memory[at : at + size].copy().view(x.dtype).reshape(shape) for at, size, shape in places]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    return Library(frozenset(bugs)).run
