"""A C library for a drone's Cortex-M55: Prepare checks a call and plans its loops over a static arena,
and Eval runs them as Helium (MVE) block copies, gathers and de-interleaves with predicated tails."""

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
    "int64-through-int32-pointer": "The index reader steps through an int64 tensor with an int32 pointer.",
    "axis-equal-to-rank": "The axis check uses > for >=, so the word after the dims is read as a length.",
    "arena-size-rounded-down": "The planner rounds an output's size down to the alignment, so its neighbour overlaps.",
    "merge-ignores-direction": "Two loops are merged when their steps match in magnitude, whatever their signs.",
    "odometer-three-levels": "The row odometer carries through three levels only, so outer loops stay at index 0.",
    "run-bytes-uint16": "The block copy takes its byte count as a uint16_t.",
    "word-copy-unaligned-source": "The VLDRW copy checks the alignment of the lengths and steps but not of the source.",
    "unroll-remainder-mask": "After the 64-byte loop, the leftover vectors are counted with mask 1 in place of 3.",
    "tail-predicate-in-elements": "The block copy's VCTP8 gets the leftover count in elements, not bytes.",
    "tail-store-unpredicated": "The block copy's last store has no predicate and writes a whole vector.",
    "gather-byte-offsets-wrap": "The 8-bit gather checks that the step fits a lane, not that the last offset does.",
    "gather-halfword-backwards": "The 16-bit gather accepts negative steps, although its offsets are unsigned.",
    "gather-word-scaled-twice": "The 32-bit gather gives byte offsets to the instruction that shifts them itself.",
    "gather-tail-base": "The gather's tail starts as many elements on as were copied, without the step.",
    "scalar-doubleword-as-word": "The scalar loop's switch has no case for 8 bytes and moves one word.",
    "reverse-halves-not-swapped": "The reversing copy applies VREV64 and does not swap the vector's halves.",
    "deinterleave-first-piece-only": "The VLD2/VLD4 path is chosen from the first piece's width alone.",
    "deinterleave-tail-dropped": "The VLD2/VLD4 loop, which cannot be predicated, has no scalar tail.",
    "empty-piece-ends-loop": "Eval leaves the loop over outputs at an empty one, with break for continue.",
    "slice-size-against-length": "SLICE compares size with the whole axis, not with what is left after begin.",
    "slice-begin-at-end-refused": "SLICE requires begin < length, which refuses an empty slice at the end.",
    "slice-any-negative-size": "SLICE takes every negative size as the rest of the axis.",
    "strided-indices-saturate": "STRIDED_SLICE narrows begin and end to int16 lanes with saturation.",
    "strided-count-overflows": "The count is (distance + stride - 1) / stride in int32.",
    "strided-reverse-clamps-to-zero": "A backward range is clamped below to 0, not to -1.",
    "strided-end-mask-by-axis": "end_mask is tested with the input axis, not with the entry.",
    "strided-shrink-not-wrapped": "A shrunk axis checks the wrapped index but stores the raw one.",
    "strided-zero-stride-unchecked": "A range's stride is not checked for 0, and SDIV by zero gives 0.",
    "split-divides-flat-size": "SPLIT checks that num_splits divides the element count, not the axis.",
    "split-count-uint8": "SPLIT keeps the number of outputs to fill in a uint8_t.",
    "split-v-offset-from-raw-size": "SPLIT_V advances its offset by the size as given, even if that is -1.",
    "split-v-remainder-unchecked": "SPLIT_V does not check that the inferred size is at least 0.",
}

VECTOR = 16
ALIGN = 4
MARGIN = 256
STACK_PAINT = np.frombuffer(bytes.fromhex("efbeadde") * (MARGIN // 4), np.uint8)
FOREIGN = ("string", "int4", "complex64", "complex128", "float8_e4m3fn", "float8_e5m2")

Loop = tuple[int, int, int]  # count, source step and destination step, in bytes


class Plan(NamedTuple):
    """One output. The offset and the steps are in input elements."""

    shape: tuple[int, ...]
    offset: int
    loops: list[tuple[int, int]]  # count and step, outermost first


def int32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def sdiv(a: int, b: int) -> int:
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def pitches(dims: Sequence[int]) -> list[int]:
    return [prod(dims[axis + 1 :]) for axis in range(len(dims))]


class Arena:
    """The input, then the outputs from the last to the first, between other painted RAM."""

    def __init__(self, x: Array, sizes: list[int], on: frozenset[str]) -> None:
        if sum(sizes) > 4 * x.nbytes + 65536:
            raise Refused("the arena is too small")
        self.input = MARGIN
        top = MARGIN + (x.nbytes + VECTOR - 1) // VECTOR * VECTOR
        self.outputs = [0] * len(sizes)
        for i in reversed(range(len(sizes))):
            self.outputs[i] = top
            top += (sizes[i] + (0 if "arena-size-rounded-down" in on else ALIGN - 1)) // ALIGN * ALIGN
        self.ram = np.full(top + MARGIN, 0xA5, np.uint8)
        self.ram[:MARGIN] = self.ram[top:] = STACK_PAINT
        self.ram[MARGIN : MARGIN + x.nbytes] = np.frombuffer(x.tobytes(), np.uint8)

    def view(self, function: str, at: int, counts: list[int], steps: list[int], width: int) -> Array:
        reach = [(count - 1) * step for count, step in zip(counts, steps, strict=True)]
        if at + sum(r for r in reach if r < 0) < 0 or at + sum(r for r in reach if r > 0) + width > self.ram.size:
            raise Crashed(f"SIGSEGV in {function}")
        return np.ndarray(counts, f"u{width}", self.ram.data, at, steps)

    def move(self, function: str, src: int, dst: int, loops: list[Loop], width: int = 1) -> None:
        counts = [loop[0] for loop in loops]
        if all(count > 0 for count in counts):
            source = self.view(function, src, counts, [loop[1] for loop in loops], width)
            self.view(function, dst, counts, [loop[2] for loop in loops], width)[...] = source


class Prepare:
    def __init__(self, call: Call, on: frozenset[str]) -> None:
        self.dims, self.index_dtype, self.on = call.input.shape, call.index_dtype, on

    def indices(self, values: Sequence[int]) -> list[int]:
        if self.index_dtype == "int64" and "int64-through-int32-pointer" in self.on:
            return [int32(value >> shift) for value in values for shift in (0, 32)][: len(values)]
        return list(values)

    def slice(self, p: Any) -> list[Plan]:
        if not len(p.begin) == len(p.size) == len(self.dims):
            raise Refused("begin and size must match the rank")
        offset, loops = 0, []
        operands = self.indices(p.begin), self.indices(p.size)
        for begin, size, n, pitch in zip(*operands, self.dims, pitches(self.dims), strict=True):
            if begin < 0 or (begin >= n if "slice-begin-at-end-refused" in self.on else begin > n):
                raise Refused("begin is out of range")
            if size < 0 if "slice-any-negative-size" in self.on else size == -1:
                size = n - begin
            if size < 0 or size > (n if "slice-size-against-length" in self.on else n - begin):
                raise Refused("size is out of range")
            offset += begin * pitch
            loops.append((size, pitch))
        return [Plan(tuple(count for count, _ in loops), offset, loops)]

    def span(self, p: Any, entry: int, axis: int, begin: int, end: int, stride: int) -> tuple[int, int]:
        n = self.dims[axis]
        if stride == 0 and "strided-zero-stride-unchecked" not in self.on:
            raise Refused("a stride is zero")
        bounds = [begin, begin + end if p.offset else end]
        if "strided-indices-saturate" in self.on:
            bounds = [min(max(bound, -32768), 32767) for bound in bounds]
        first, last = (0, n) if stride > 0 else (n - 1, -1)
        low = 0 if stride > 0 or "strided-reverse-clamps-to-zero" in self.on else -1
        begin, end = (min(max(bound + n if bound < 0 else bound, low), max(first, last)) for bound in bounds)
        if p.begin_mask >> entry & 1:
            begin = first
        if p.end_mask >> (axis if "strided-end-mask-by-axis" in self.on else entry) & 1:
            end = last
        distance = end - begin if stride > 0 else begin - end
        rounded = distance + abs(stride) - 1
        if "strided-count-overflows" in self.on:
            rounded = int32(rounded)
        return begin, max(sdiv(rounded, abs(stride)), 0) if distance > 0 else 0

    def strided_slice(self, p: Any) -> list[Plan]:
        entries, rank = len(p.begin), len(self.dims)
        if not entries == len(p.end) == len(p.strides) or entries > 31:
            raise Refused("begin, end and strides must be equally long")
        spare = rank - (~(p.ellipsis_mask | p.new_axis_mask) & (1 << entries) - 1).bit_count()
        if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1 or spare < 0:
            raise Refused("the entries do not fit the rank")
        pitch = pitches(self.dims)
        loops = list(zip(self.dims, pitch, strict=True))
        shape: list[int] = []
        axis = offset = 0
        for entry, (begin, end, stride) in enumerate(zip(*map(self.indices, (p.begin, p.end, p.strides)), strict=True)):
            if p.ellipsis_mask >> entry & 1:
                shape += self.dims[axis : axis + spare]
                axis += spare
                continue
            if p.new_axis_mask >> entry & 1:
                shape.append(1)
                continue
            if p.shrink_axis_mask >> entry & 1:
                index = begin + self.dims[axis] if begin < 0 else begin
                if stride <= 0 or not 0 <= index < self.dims[axis]:
                    raise Refused("a shrunk axis has a bad index or stride")
                start, count = begin if "strided-shrink-not-wrapped" in self.on else index, 1
            else:
                start, count = self.span(p, entry, axis, begin, end, stride)
                shape.append(count)
            offset += start * pitch[axis]
            loops[axis] = count, stride * pitch[axis]
            axis += 1
        return [Plan((*shape, *self.dims[axis:]), offset, loops)]

    def axis(self, axis: int) -> tuple[int, int]:
        rank = len(self.dims)
        if axis < -rank or (axis > rank if "axis-equal-to-rank" in self.on else axis >= rank):
            raise Refused("the axis is out of range")
        axis += rank if axis < 0 else 0
        return axis, (*self.dims, 0)[axis]  # the dims array is zeroed past the rank

    def piece(self, axis: int, length: int, start: int, size: int) -> Plan:
        shape = tuple(size if i == axis else n for i, n in enumerate(self.dims))
        inner = prod(self.dims[axis + 1 :])
        return Plan(shape, start * inner, [(prod(self.dims[:axis]), length * inner), (size * inner, 1)])

    def split(self, p: Any) -> list[Plan]:
        if self.index_dtype != "int32":
            raise Refused("the axis must be int32")
        axis, length = self.axis(p.axis)
        if p.num_splits < 1 or (prod(self.dims) if "split-divides-flat-size" in self.on else length) % p.num_splits:
            raise Refused("num_splits must divide the axis")
        size = length // p.num_splits
        return [self.piece(axis, length, i * size, size) for i in range(p.num_splits)]

    def split_v(self, p: Any) -> list[Plan]:
        axis, length = self.axis(p.axis)
        sizes = self.indices(p.size_splits)
        if not sizes or min(sizes) < -1 or sizes.count(-1) > 1:
            raise Refused("size_splits is malformed")
        rest = length - sum(size for size in sizes if size >= 0)
        if (rest < 0 and "split-v-remainder-unchecked" not in self.on) if -1 in sizes else rest != 0:
            raise Refused("size_splits does not add up to the axis")
        plans, start = [], 0
        for given in sizes:
            size = rest if given == -1 else given
            plans.append(self.piece(axis, length, start, size))
            start += given if "split-v-offset-from-raw-size" in self.on else size
        return plans


class Eval:
    def __init__(self, arena: Arena, width: int, on: frozenset[str]) -> None:
        self.arena, self.move, self.width, self.on = arena, arena.move, width, on
        self.lanes = VECTOR // width

    def run(self, op: str, plans: list[Plan]) -> None:
        if op in ("split", "split_v") and self.deinterleave(plans):
            return
        count = len(plans) & 0xFF if op == "split" and "split-count-uint8" in self.on else len(plans)
        for plan, dst in zip(plans[:count], self.arena.outputs, strict=False):
            if all(n > 0 for n, _ in plan.loops):
                self.copy(plan, dst)
            elif "empty-piece-ends-loop" in self.on:
                break

    def deinterleave(self, plans: list[Plan]) -> bool:
        ways, w, rows = len(plans), self.width, plans[0].loops[0][0]
        checked = plans[:1] if "deinterleave-first-piece-only" in self.on else plans
        if ways not in (2, 4) or w > 4 or rows < self.lanes or any(plan.loops[1][0] != 1 for plan in checked):
            return False
        if "deinterleave-tail-dropped" in self.on:
            rows -= rows % self.lanes
        for i, dst in enumerate(self.arena.outputs):
            self.move("MveDeinterleave", self.arena.input + i * w, dst, [(rows, ways * w, w)], w)
        return True

    def merged(self, loops: list[tuple[int, int]]) -> list[tuple[int, int]]:
        result: list[tuple[int, int]] = []
        for count, step in (loop for loop in loops if loop[0] != 1):
            outer, whole = result[-1][1] if result else 0, count * step
            if result and (abs(outer) == abs(whole) if "merge-ignores-direction" in self.on else outer == whole):
                count *= result.pop()[0]
            result.append((count, step))
        return result or [(1, 1)]

    def copy(self, plan: Plan, dst: int) -> None:
        loops, w = self.merged(plan.loops), self.width
        dense = pitches([count for count, _ in loops])
        *rows, (count, step, _) = [(n, s * w, d * w) for (n, s), d in zip(loops, dense, strict=True)]
        if "odometer-three-levels" in self.on:
            rows = rows[-3:]
        src = self.arena.input + plan.offset * w
        if step == w:
            self.block(src, dst, rows, count * w)
        elif step == -w and w <= 4 and count >= self.lanes:
            self.reverse(src, dst, rows, count)
        elif count >= 4 and self.can_gather(step):
            self.gather(src, dst, rows, count, step)
        else:
            moved = min(w, 4) if "scalar-doubleword-as-word" in self.on else w
            self.move("ScalarStridedCopy", src, dst, [*rows, (count, step, w)], moved)

    def block(self, src: int, dst: int, rows: list[Loop], size: int) -> None:
        if "run-bytes-uint16" in self.on:
            size &= 0xFFFF
        addresses = [size, *(row[1] for row in rows), 0 if "word-copy-unaligned-source" in self.on else src]
        if size >= VECTOR and not any(address % 4 for address in addresses) and src % 4:
            raise Crashed("SIGSEGV in MveCopyWords")  # VLDRW faults on an address that is not word-aligned
        vectors = size // 64 * 4 + (size // VECTOR & (1 if "unroll-remainder-mask" in self.on else 3))
        done, tail = vectors * VECTOR, size % VECTOR
        if "tail-predicate-in-elements" in self.on:
            tail //= self.width
        if tail and "tail-store-unpredicated" in self.on:
            tail = VECTOR
        # A row's tail is stored before the next row's body.
        self.move("MveCopyBytes", src + done, dst + done, [*rows, (tail, 1, 1)])
        self.move("MveCopyBytes", src, dst, [*rows, (done, 1, 1)])

    def reverse(self, src: int, dst: int, rows: list[Loop], count: int) -> None:
        w, (vectors, tail) = self.width, divmod(count, self.lanes)
        first, other = (src - 8, 8) if "reverse-halves-not-swapped" in self.on else (src, -8)
        self.move("MveReverse", first, dst, [*rows, (vectors, -VECTOR, VECTOR), (2, other, 8), (8 // w, -w, w)], w)
        self.move("MveReverse", src - vectors * VECTOR, dst + vectors * VECTOR, [*rows, (tail, -w, w)], w)

    def can_gather(self, step: int) -> bool:
        """Offsets are unsigned and as wide as a lane. Only 32-bit ones wrap as addresses do."""
        if self.width == 1:
            return 0 < (step if "gather-byte-offsets-wrap" in self.on else step * 15) <= 0xFF
        if self.width == 2:
            return 0 < (abs(step) if "gather-halfword-backwards" in self.on else step) * 7 <= 0xFFFF
        return self.width == 4

    def gather(self, src: int, dst: int, rows: list[Loop], count: int, step: int) -> None:
        w, lanes = self.width, self.lanes
        vectors, tail = divmod(count, lanes)
        shift = 2 if w == 4 and "gather-word-scaled-twice" in self.on else 0
        tail_src = src + vectors * lanes * (w if "gather-tail-base" in self.on else step)
        for lane in range(lanes):
            offset, to = int32(lane * step % 256**w << shift), dst + lane * w
            self.move("MveGather", src + offset, to, [*rows, (vectors, lanes * step, VECTOR)], w)
            self.move("MveGather", tail_src + offset, to + vectors * VECTOR, [*rows, (int(lane < tail), 0, 0)], w)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")
    on = frozenset(bugs)

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype in FOREIGN:
            return reference.run(call)
        x = call.input
        plans: list[Plan] = getattr(Prepare(call, on), call.op)(call.params)
        shapes = [tuple(max(n, 0) for n in plan.shape) for plan in plans]
        if any(n >= 2**31 for shape in shapes for n in shape) or any(prod(filter(None, s)) >= 2**48 for s in shapes):
            raise Refused("an output's dims are too large")
        sizes = [prod(shape) * x.itemsize for shape in shapes]
        arena = Arena(x, sizes, on)
        Eval(arena, x.itemsize, on).run(call.op, plans)
        places = zip(arena.outputs, sizes, shapes, strict=True)
        return [arena.ram[at : at + size].copy().view(x.dtype).reshape(shape) for at, size, shape in places]

    return run
