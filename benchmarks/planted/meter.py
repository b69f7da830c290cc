"""Imitates C99 kernels for a smart meter's microcontroller: tensors lie in one arena, shapes are padded to five axes,
and rows move a word at a time on a core that faults on an unaligned access."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "arena-rounds-down": "The allocator rounds its top down to a word, so a tensor overlaps the tail of the last one.",
    "arena-null-for-empty": "The allocator returns NULL for zero bytes, which its caller takes for a full arena.",
    "int64-in-word-case": "The switch on the element type lists int64 among the cases of four bytes.",
    "indices-always-int32": "Index tensors are read through an int32_t pointer, whatever their type.",
    "pitch-in-int16": "The table of the input's byte pitches is an array of int16_t.",
    "alignment-skips-pitch": "The test for the word loop looks at the first row's address and not at the source pitch.",
    "burst-repeats-word": "The fourth store of the unrolled word loop writes the third register again.",
    "leftover-words-restart": "The loop after the bursts reads from the row's start, not from where the bursts ended.",
    "tail-mask-one": "The bytes left after the last word are counted as n & 1 instead of n & 3.",
    "halfword-odd-length": "The halfword loop is chosen on addresses alone, so an odd row loses its last byte.",
    "row-bytes-uint16": "The row copy takes its byte count as a uint16_t.",
    "outer-starts-left-out": "The driver for more than five axes adds only their steps and leaves out their starts.",
    "fold-tests-start-only": "An inner axis is folded into the row if it starts at 0, although it may stop early.",
    "slice-count-at-least": "SLICE checks that it has at least one index per axis, not exactly one.",
    "slice-begin-strict": "SLICE requires begin < length, which refuses an empty window at the end of an axis.",
    "slice-zero-size-is-rest": "SLICE recognises the size of -1 by size <= 0.",
    "slice-rest-from-padded-shape": "A size of -1 is resolved against the padded shape, with the unpadded axis number.",
    "begin-mask-equals-one": "begin_mask is tested as (mask & bit) == 1, which holds only for the first entry.",
    "ellipsis-counts-new-axes": "The span of an ellipsis subtracts new axes as if they took an input axis.",
    "shrink-not-wrapped": "A shrunk axis stores the raw begin, although its range check uses the wrapped one.",
    "zero-stride-unchecked": "A range's stride is not tested for zero before the division that gives its length.",
    "offset-not-parsed": "The parser of the options never copies the offset flag, which stays false.",
    "reverse-floor-zero": "Bounds are clamped from below at 0 for negative strides too.",
    "end-mask-ignores-sign": "end_mask puts the end at the axis length, whatever the direction.",
    "count-sum-overflows": "The length of a range is (distance + step - 1) / step in int32_t.",
    "row-path-abs-stride": "The row copy is chosen when the magnitude of the innermost stride is 1.",
    "axis-read-in-prepare": "A split reads its axis in Prepare, when a run-time tensor still holds zero.",
    "negative-axis-padded-twice": "A negative axis is wrapped by five and then shifted by the padding as well.",
    "split-remainder-unchecked": "SPLIT does not check that the count divides the axis.",
    "pointer-table-overrun": "The output pointers of a split go into 16 slots on the stack, with no check.",
    "inferred-from-earlier-sizes": "The size of -1 is filled in inside the summing loop, from the sizes before it.",
    "cursor-adds-raw-size": "SPLIT_V advances its source by the size in the tensor, which may still be -1.",
}

AXES = 5
HEAD, SPARE, GUARD, PAINT = 256, 16384, 16, 0xA5  # the arena's header, its headroom, the guard band and its fill
MAX_OUTPUTS = 100_000
TYPES = ("bool", "int8", "uint8", "int16", "uint16", "float16", "int32", "uint32", "float32", "int64")
Ints = Sequence[int]


class Span(NamedTuple):
    """What one input axis gives to the output."""

    start: int
    length: int
    step: int = 1


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def ensure(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def pitches(dims: Ints, width: int) -> list[int]:
    return [width * prod(dims[axis + 1 :]) for axis in range(len(dims))]


class Node:
    """One operator with its arena, from Prepare to the end of Eval."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.bugs, self.shape = call, bugs, call.input.shape
        self.pad = max(0, AXES - len(self.shape))
        self.dims = [1] * self.pad + list(self.shape)
        self.width = 4 if call.dtype == "int64" and "int64-in-word-case" in bugs else call.input.itemsize
        self.ram = np.full(HEAD + 2 * call.input.nbytes + SPARE, PAINT, np.uint8)
        self.top = HEAD + call.input.nbytes
        self.ram[HEAD : self.top] = np.ascontiguousarray(call.input).reshape(-1).view(np.uint8)
        self.top = (self.top + 15) & ~15
        self.outputs: list[tuple[int, int, Ints]] = []

    def allocate(self, shape: Ints) -> int:
        size = prod(shape) * self.call.input.itemsize
        at = (self.top if "arena-rounds-down" in self.bugs else self.top + 3) & ~3
        ensure(min(shape, default=0) >= 0 and prod(n or 1 for n in shape) < 1 << 59, "bad output dimension")
        null = at + size + GUARD > self.ram.size or (size == 0 and "arena-null-for-empty" in self.bugs)
        ensure(not null, f"arena: cannot allocate {size} bytes")
        self.top = at + size
        self.outputs.append((at, size, shape))
        return at

    def finish(self) -> list[Array]:
        if (self.ram[self.top : self.top + GUARD] != PAINT).any():
            raise Crashed("arena_check_guard")
        dtype = self.call.input.dtype
        return [self.ram[at : at + size].copy().view(dtype).reshape(shape) for at, size, shape in self.outputs]

    def indices(self, values: Ints) -> list[int]:
        if self.call.index_dtype == "int64" and "indices-always-int32" in self.bugs:
            return [int(word) for word in np.array(values, "<i8").view("<i4")[: len(values)]]
        return list(values)

    def bus(self, at: int, counts: Ints, steps: Ints, unit: int) -> Array:
        """The units of memory that a nest of loops touches."""
        steps = [step if n > 1 else 0 for n, step in zip(counts, steps, strict=True)]
        reach = [(n - 1) * step for n, step in zip(counts, steps, strict=True)]
        if any(value % min(unit, 4) for value in (at, *steps)):
            raise Crashed("HardFault: unaligned access")
        if at + sum(r for r in reach if r < 0) < 0 or at + sum(r for r in reach if r > 0) + unit > self.ram.size:
            raise Crashed("HardFault: bus error")
        return np.ndarray(tuple(counts), f"u{unit}", self.ram.data, at, tuple(steps))

    def copy_rows(self, dst: int, src: int, counts: Ints, steps: Ints, size: int) -> None:
        """Packs rows of `size` bytes: bursts of four words, words and a tail, or else halfwords or bytes."""
        packed = pitches(counts, size)
        if "row-bytes-uint16" in self.bugs:
            size &= 0xFFFF

        def move(to: int, start: int, unit: int, n: int, step: int = 0) -> None:
            if n:
                read = self.bus(src + start, [*counts, n], [*steps, step or unit], unit)
                self.bus(dst + to, [*counts, n], [*packed, step or unit], unit)[...] = read

        low, pitch = dst | src, 0
        for n, step, row in zip(counts, steps, packed, strict=True):
            if n > 1:
                low, pitch = low | row, pitch | step
        if not (low if "alignment-skips-pitch" in self.bugs else low | pitch) & 3:
            done = size & ~15
            move(0, 0, 4, done // 4)
            if "burst-repeats-word" in self.bugs:
                move(12, 8, 4, done // 16, 16)
            move(done, 0 if "leftover-words-restart" in self.bugs else done, 4, (size & 15) // 4)
            move(size & ~3, size & ~3, 1, size & (1 if "tail-mask-one" in self.bugs else 3))
        elif not (low | pitch | (0 if "halfword-odd-length" in self.bugs else size)) & 1:
            move(0, 0, 2, size // 2)
        else:
            move(0, 0, 1, size)

    def copy_window(self, dst: int, given: Sequence[Span]) -> None:
        """The five loops of both slices. A driver walks any axes in front of them."""
        spans = [Span(0, 1)] * self.pad + list(given)
        counts = [span.length for span in spans]
        if 0 in counts:
            return
        pitch = pitches(self.dims, self.width)
        if "pitch-in-int16" in self.bugs:
            pitch = [signed(value, 16) for value in pitch]
        first = len(spans) - AXES
        starts = [span.start * value for span, value in zip(spans, pitch, strict=True)]
        src = HEAD + sum(starts[first:] if "outer-starts-left-out" in self.bugs else starts)
        steps = [span.step * value for span, value in zip(spans, pitch, strict=True)]
        if (abs(spans[-1].step) if "row-path-abs-stride" in self.bugs else spans[-1].step) != 1:
            read = self.bus(src, counts, steps, self.width)
            self.bus(dst, counts, pitches(counts, self.width), self.width)[...] = read
            return
        row = len(spans) - 1
        while row > first and spans[row].start == 0 and spans[row - 1].step == 1:
            if counts[row] != self.dims[row] and "fold-tests-start-only" not in self.bugs:
                break
            row -= 1
        self.copy_rows(dst, src, counts[:row], steps[:row], prod(counts[row:]) * self.width)

    def slice(self, p: Any) -> None:
        begins, sizes, rank = self.indices(p.begin), self.indices(p.size), len(self.shape)
        if "slice-count-at-least" in self.bugs:
            ensure(min(len(begins), len(sizes)) >= rank, "SLICE: too few indices")
        else:
            ensure(len(begins) == len(sizes) == rank, "SLICE: one index per axis")
        spans = []
        for axis, (n, begin, size) in enumerate(zip(self.shape, begins, sizes, strict=False)):
            ensure(0 <= begin <= (n - 1 if "slice-begin-strict" in self.bugs else n), "SLICE: begin out of range")
            if size == -1 or (size <= 0 and "slice-zero-size-is-rest" in self.bugs):
                size = (self.dims[axis] if "slice-rest-from-padded-shape" in self.bugs else n) - begin
            else:
                ensure(0 <= size <= n - begin, "SLICE: size out of range")
            spans.append(Span(begin, size))
        self.copy_window(self.allocate([span.length for span in spans]), spans)

    def resolve_range(self, n: int, begin: int, end: int, step: int, *, open_begin: int, open_end: int) -> Span:
        if step == 0:
            ensure("zero-stride-unchecked" in self.bugs, "STRIDED_SLICE: stride is zero")
            raise Crashed("__aeabi_idiv0")
        low, high = (0, n) if step > 0 else (0 if "reverse-floor-zero" in self.bugs else -1, n - 1)

        def clamp(index: int) -> int:
            return min(max(index + n if index < 0 else index, low), high)

        if self.call.params.offset and "offset-not-parsed" not in self.bugs:
            end += begin
        begin, end = clamp(begin), clamp(end)
        if open_begin == 1 if "begin-mask-equals-one" in self.bugs else open_begin:
            begin = 0 if step > 0 else n - 1
        if open_end:
            end = n if step > 0 or "end-mask-ignores-sign" in self.bugs else -1
        distance = end - begin if step > 0 else begin - end
        if distance <= 0:
            return Span(begin, 0, step)
        if "count-sum-overflows" in self.bugs:
            return Span(begin, int(signed(distance + abs(step) - 1, 32) / abs(step)), step)
        return Span(begin, (distance - 1) // abs(step) + 1, step)

    def strided_slice(self, p: Any) -> None:
        begins, ends, steps = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        entries = len(begins)
        ensure(entries == len(ends) == len(steps) <= 31, "STRIDED_SLICE: index vectors differ or are too long")
        kept = (1 << entries) - 1
        dots, opens, closes = p.ellipsis_mask & kept, p.begin_mask & kept, p.end_mask & kept
        new, shrink = p.new_axis_mask & kept & ~dots, p.shrink_axis_mask & kept
        ensure(dots.bit_count() <= 1, "STRIDED_SLICE: two ellipses")
        left = len(self.shape) - entries + (dots | new).bit_count()
        ensure(left >= 0, "STRIDED_SLICE: more indices than axes")
        if "ellipsis-counts-new-axes" in self.bugs:
            left = max(0, left - new.bit_count())
        spans: list[Span] = []
        shape: list[int] = []
        for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            bit, rest = 1 << i, self.shape[len(spans) :]
            if dots & bit:
                spans += [Span(0, n) for n in rest[:left]]
                shape += rest[:left]
            elif new & bit:
                shape.append(1)
            elif shrink & bit:
                index = begin + rest[0] if begin < 0 else begin
                ensure(step > 0 and 0 <= index < rest[0], "STRIDED_SLICE: bad index on a shrunk axis")
                spans.append(Span(begin if "shrink-not-wrapped" in self.bugs else index, 1))
            else:
                span = self.resolve_range(rest[0], begin, end, step, open_begin=opens & bit, open_end=closes & bit)
                spans.append(span)
                shape.append(span.length)
        rest = self.shape[len(spans) :]
        self.copy_window(self.allocate([*shape, *rest]), spans + [Span(0, n) for n in rest])

    def split_axis(self, axis: int) -> int:
        """The axis in the padded shape."""
        if self.call.index_mode == "runtime" and "axis-read-in-prepare" in self.bugs:
            axis = 0
        ensure(-len(self.shape) <= axis < len(self.shape), "split axis out of range")
        if axis < 0:
            axis += len(self.dims) if "negative-axis-padded-twice" in self.bugs else len(self.shape)
        if axis + self.pad >= len(self.dims):
            raise Crashed("assert in shape_dim")
        return axis + self.pad

    def copy_pieces(self, axis: int, sizes: Ints, advances: Ints) -> None:
        if len(sizes) > MAX_OUTPUTS:
            raise Crashed("out of memory")
        targets = [self.allocate([*self.dims[self.pad : axis], n, *self.dims[axis + 1 :]]) for n in sizes]
        if len(targets) > 16 and "pointer-table-overrun" in self.bugs:
            raise Crashed("__stack_chk_fail")
        outer, inner = prod(self.dims[:axis]), prod(self.dims[axis + 1 :]) * self.width
        src = HEAD
        for i in range(len(sizes)):
            if outer and inner and sizes[i]:
                self.copy_rows(targets[i], src, [outer], [self.dims[axis] * inner], sizes[i] * inner)
            src += advances[i] * inner

    def split(self, p: Any) -> None:
        ensure(self.call.index_dtype == "int32", "SPLIT: the axis must be int32")
        axis = self.split_axis(p.axis)
        ensure(p.num_splits >= 1, "SPLIT: no outputs")
        size, remainder = divmod(self.dims[axis], p.num_splits)
        ensure(remainder == 0 or "split-remainder-unchecked" in self.bugs, "SPLIT: uneven")
        sizes = [size] * min(p.num_splits, MAX_OUTPUTS + 1)
        self.copy_pieces(axis, sizes, sizes)

    def split_v(self, p: Any) -> None:
        axis, raw = self.split_axis(p.axis), self.indices(p.size_splits)
        ensure(len(raw) >= 1 and min(raw) >= -1 and raw.count(-1) <= 1, "SPLIT_V: bad sizes")
        sizes, n, total = list(raw), self.dims[axis], sum(size for size in raw if size > 0)
        ensure(total <= n if -1 in raw else total == n, "SPLIT_V: the sizes do not add up")
        if -1 in raw:
            at = raw.index(-1)
            sizes[at] = n - (sum(raw[:at]) if "inferred-from-earlier-sizes" in self.bugs else total)
        self.copy_pieces(axis, sizes, raw if "cursor-adds-raw-size" in self.bugs else sizes)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter, with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in TYPES:
            return reference.run(call)
        node = Node(call, on)
        getattr(node, call.op)(call.params)
        return node.finish()

    return run
