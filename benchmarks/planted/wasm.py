"""Imitates a WebAssembly inference runtime: a JavaScript front end checks operands and infers shapes,
then passes descriptors to SIMD128 copy kernels that work on one growable linear memory."""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "grow-rounds-down": "sbrk rounds the missing bytes down to whole pages, so the last block ends past the memory.",
    "stale-heap-view": "HEAP32 is fetched before the output's malloc, so a write after memory.grow is dropped.",
    "null-empty-block": "The null that malloc returns for 0 bytes is taken for an allocation failure.",
    "complex-element-size": "The byte width of complex64 is taken from its Float32Array: 4 instead of 8.",
    "upload-through-numbers": "float32 data is uploaded through JavaScript numbers, which quiets signalling NaNs.",
    "int64-indices-as-words": "An int64 index buffer is wrapped in an Int32Array, so high words become entries.",
    "size-zero-means-rest": "SLICE tests size > 0 instead of size >= 0 before taking the rest of the axis.",
    "begin-at-length-refused": "SLICE requires begin < length instead of begin <= length.",
    "past-end-ignores-begin": "SLICE compares size with the length instead of with what is left after begin.",
    "falsy-end": "The end defaults with `end || open`, so an end of 0 is open.",
    "reverse-clamp-floor": "The lower clamp is 0 for negative strides too, instead of -1.",
    "count-or-zero": "The rounded-up distance is cut to int32 with |0 before the division instead of after it.",
    "offset-strict-equals": "The offset option arrives as the byte 1 and is tested with === true, so it is never on.",
    "end-mask-by-axis": "end_mask is tested at the input axis instead of at the entry.",
    "ellipsis-counts-new-axes": "The width of the ellipsis counts new axes among the entries that take an axis.",
    "shrink-negative-begin": "A shrunk axis passes its begin to the kernel without adding the length.",
    "splice-ascending": "Shrunk axes are spliced out of the shape in ascending order, so later positions shift.",
    "zero-stride-unchecked": "Stride 0 is not refused, and the count becomes Infinity|0, which is 0.",
    "inner-from-raw-axis": "The inner size is shape.slice(axis + 1) of the raw axis, which is every axis for -1.",
    "axis-wraps-by-modulo": "The split axis is normalised with a modulo before its range check, so any axis passes.",
    "index-of-positive": "SPLIT_V tests indexOf(-1) > 0, so a -1 in the first place is not inferred.",
    "shared-shape-array": "The pieces share one shape array, so all of them are allocated with the last size.",
    "outputs-sorted-as-text": "Output ids are ordered by sort() without a comparator, so 10 comes before 2.",
    "identity-by-count": "The whole-tensor memory.copy is chosen by element count alone, even for reversed axes.",
    "fold-ignores-outer-step": "An axis is folded with a whole inner axis without testing that its own step is 1.",
    "split-pitch-in-elements": "The split kernel's source pitch is not multiplied by the element width.",
    "unrolled-load-offset": "The fourth v128.load of the 64-byte loop repeats offset=32 instead of 48.",
    "tail-lane-not-advanced": "The source pointer is not advanced after the tail's 8-byte lane store.",
    "reverse-i16-shuffle": "Reversing 16-bit lanes uses the byte-reversal shuffle, which swaps each lane's bytes.",
    "reverse-tail-restarts": "The scalar tail of the reversal reads from the row's start, not where the vectors ended.",
    "even-bytes-signed-narrow": "The stride-2 byte kernel packs its masked lanes with narrow_i16x8_s instead of _u.",
    "gather-shift-for-i64": "The scalar gather scales its step by width >> 1 as a shift, which is 4 for 8-byte lanes.",
}

PAGE, MAX_BYTES, STACK, HEAP_BASE = 1 << 16, 1 << 29, 1024, 4096
WIDTHS = {"bool": 1, "int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "float16": 2, "bfloat16": 2, "float32": 4}
WIDTHS |= {"int32": 4, "uint32": 4, "int64": 8, "uint64": 8, "float64": 8, "complex64": 8}
USED_PAGE = (np.arange(PAGE) * 167 % 251).astype(np.uint8)  # what earlier tensors left in the heap
OUT_OF_BOUNDS = "RuntimeError: memory access out of bounds"
Axis = tuple[int, int, int]  # start, count, step
Loop = tuple[int, int]  # count, source step in bytes


def i32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def check(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


class Module:
    """The compiled side: the linear memory, its allocator and the exported kernels."""

    def __init__(self, bugs: frozenset[str]) -> None:
        self.bugs, self.top = bugs, HEAP_BASE
        self.memory: Array = USED_PAGE.copy()
        self.memory[:HEAP_BASE] = 0

    def malloc(self, size: int) -> int:
        if not 0 < size <= MAX_BYTES - self.top:
            return 0
        pointer, self.top = self.top, self.top + (size + 15 & ~15) + 16
        if (missing := self.top - self.memory.size) > 0:
            pages = (missing if "grow-rounds-down" in self.bugs else missing + PAGE - 1) // PAGE
            grown = np.zeros(self.memory.size + pages * PAGE, np.uint8)
            grown[: self.memory.size] = self.memory
            self.memory = grown  # views of the old buffer are detached
        return pointer

    def at(self, pointer: int, loops: Sequence[Loop], run: int) -> Array:
        """The runs of bytes that nested loops reach from a pointer. Traps if one is outside the memory."""
        low = pointer + sum((n - 1) * step for n, step in loops if step < 0)
        high = pointer + sum((n - 1) * step for n, step in loops if step > 0) + run
        if low < 0 or high > self.memory.size or run < 0:
            raise Crashed(OUT_OF_BOUNDS)
        shape, strides = [*(n for n, _ in loops), run], [*(step for _, step in loops), 1]
        return np.ndarray(shape, np.uint8, self.memory.data, pointer, strides)

    def dense(self, pointer: int, *shape: int) -> Array:
        return self.at(pointer, [], prod(shape)).reshape(shape)

    def copy_rows(self, dst: int, src: int, loops: list[Loop], run: int) -> None:
        """Four vectors at a time, then one at a time, then lane stores of 8, 4, 2 and 1 bytes."""
        rows, out = self.at(src, loops, run), self.dense(dst, *(n for n, _ in loops), run)
        unrolled, vectors = run & ~63, run & ~15
        if unrolled:
            blocks = (*out.shape[:-1], -1, 4, 16)
            loads = [0, 1, 2, 2] if "unrolled-load-offset" in self.bugs else slice(None)
            out[..., :unrolled].reshape(blocks)[...] = rows[..., :unrolled].reshape(blocks)[..., loads, :]
        out[..., unrolled:vectors] = rows[..., unrolled:vectors]
        read = written = vectors
        for lane in (8, 4, 2, 1):
            if run & lane:
                out[..., written : written + lane] = rows[..., read : read + lane]
                written += lane
                read += 0 if lane == 8 and "tail-lane-not-advanced" in self.bugs else lane

    def reverse_rows(self, out: Array, src: int, loops: list[Loop], count: int, width: int) -> None:
        body = count - count % (16 // width)
        if body:
            lanes = self.at(src, [*loops, (body, -width)], width)
            out[..., :body, :] = lanes[..., ::-1] if width == 2 and "reverse-i16-shuffle" in self.bugs else lanes
        if body < count:
            src -= 0 if "reverse-tail-restarts" in self.bugs else body * width
            out[..., body:, :] = self.at(src, [*loops, (count - body, -width)], width)

    def even_bytes(self, out: Array, src: int, loops: list[Loop], count: int) -> None:
        """Masks two vectors to their even bytes and narrows them into one."""
        lanes, body = self.at(src, [*loops, (count, 2)], 1), count & ~15
        ceiling = 127 if "even-bytes-signed-narrow" in self.bugs else 255
        out[..., :body, :] = np.minimum(lanes[..., :body, :], ceiling)
        out[..., body:, :] = lanes[..., body:, :]

    def fold(self, axes: list[list[int]]) -> list[list[int]]:
        """Merges each whole axis into a unit-step axis just outside it."""
        folded = [[1, 0, 1, 1]]
        for length, start, count, step in axes:
            n, first, taken, outer_step = folded[-1]
            if (start, count, step) == (0, length, 1) and (outer_step == 1 or "fold-ignores-outer-step" in self.bugs):
                folded[-1] = [n * length, first * length, taken * length, 1]
            else:
                folded.append([length, start, count, step])
        return folded

    def strided_copy(self, dst: int, src: int, width: int) -> None:
        """The descriptor is on the stack: the rank, then length, start, count and step for each axis."""
        words = self.memory[STACK:HEAP_BASE].view(np.int32)
        axes = words[1 : 1 + 4 * int(words[0])].reshape(-1, 4).tolist()
        total = prod(axis[2] for axis in axes)
        forward = "identity-by-count" in self.bugs or all(axis[3] > 0 for axis in axes)
        if forward and total == prod(axis[0] for axis in axes):
            self.dense(dst, total * width)[:] = self.dense(src, total * width)
            return
        loops: list[Loop] = []
        pitch = width
        for length, start, count, step in reversed(self.fold(axes)):
            src += start * pitch
            if count > 1:
                loops.insert(0, (count, step * pitch))
            pitch *= length
        count, step = loops.pop() if loops else (1, width)
        if step == width:
            self.copy_rows(dst, src, loops, count * width)
            return
        out = self.dense(dst, *(n for n, _ in loops), count, width)
        if step == -width:
            self.reverse_rows(out, src, loops, count, width)
        elif (width, step) == (1, 2):
            self.even_bytes(out, src, loops, count)
        else:
            shift = width >> 1 if "gather-shift-for-i64" in self.bugs else width.bit_length() - 1
            out[...] = self.at(src, [*loops, (count, step // width << shift)], width)

    def split_copy(self, dst: int, src: int, outer: int, pitch: int, start: int, run: int, width: int) -> None:
        pitch *= 1 if "split-pitch-in-elements" in self.bugs else width
        if outer == 1:
            self.dense(dst, run * width)[:] = self.dense(src + start * width, run * width)
        elif outer and run:
            self.copy_rows(dst, src + start * width, [(outer, pitch)], run * width)


class Backend:
    """The JavaScript side, for one call."""

    def __init__(self, bugs: frozenset[str], call: Call) -> None:
        self.bugs, self.call, self.wasm = bugs, call, Module(bugs)
        self.shape = list(call.input.shape)
        self.width = 4 if call.dtype == "complex64" and "complex-element-size" in bugs else WIDTHS[call.dtype]

    def allocate(self, shape: list[int]) -> int:
        check(min(shape, default=0) >= 0, f"RangeError: invalid shape {shape}")
        size = prod(shape) * self.width
        pointer = self.wasm.malloc(size)
        check(pointer != 0 or (size == 0 and "null-empty-block" not in self.bugs), f"cannot allocate {size} bytes")
        return pointer

    def upload(self) -> int:
        pointer, data = self.allocate(self.shape), self.call.input.ravel()
        if self.call.dtype == "float32" and "upload-through-numbers" in self.bugs:
            data = np.where(np.isnan(data), data.view(np.uint32) | 1 << 22, data.view(np.uint32))
        size = data.size * self.width
        self.wasm.dense(pointer, size)[:] = data.view(np.uint8)[:size]
        return pointer

    def download(self, pointer: int, shape: list[int]) -> Array:
        out = np.zeros(prod(shape), self.call.input.dtype)
        out.view(np.uint8)[: out.size * self.width] = self.wasm.dense(pointer, out.size * self.width)
        return out.reshape(shape)

    def indices(self, values: Sequence[int]) -> list[int]:
        buffer = np.array(values, self.call.index_dtype)
        typed = buffer.view(np.int32) if "int64-indices-as-words" in self.bugs else buffer
        return [int(value) for value in typed[: len(values)]]

    def window(self, axes: list[Axis], shape: list[int]) -> list[Array]:
        src = self.upload()
        early = self.wasm.memory
        dst = self.allocate(shape)
        if prod(shape):
            heap32 = (early if "stale-heap-view" in self.bugs else self.wasm.memory).view(np.int32)
            words = [len(axes), *(i32(v) for n, axis in zip(self.shape, axes, strict=True) for v in (n, *axis))]
            heap32[STACK // 4 : STACK // 4 + len(words)] = words
            self.wasm.strided_copy(dst, src, self.width)
        return [self.download(dst, shape)]

    def slice(self) -> list[Array]:
        begins, sizes = self.indices(self.call.params.begin), self.indices(self.call.params.size)
        check(len(begins) == len(sizes) == len(self.shape), "Slice: begin and size need one entry per axis")
        axes: list[Axis] = []
        for n, begin, size in zip(self.shape, begins, sizes, strict=True):
            last = n - 1 if "begin-at-length-refused" in self.bugs else n
            check(0 <= begin <= last, f"Slice: begin {begin} is outside length {n}")
            room = n if "past-end-ignores-begin" in self.bugs else n - begin
            check(-1 <= size <= room, f"Slice: size {size} from {begin} does not fit length {n}")
            given = size > 0 if "size-zero-means-rest" in self.bugs else size >= 0
            axes.append((begin, size if given else n - begin, 1))
        return self.window(axes, [count for _, count, _ in axes])

    def resolve_range(self, n: int, begin: int, end: int, step: int, open_begin: bool, open_end: bool) -> Axis:
        low, high = (0, n) if step > 0 else (0 if "reverse-clamp-floor" in self.bugs else -1, n - 1)

        def clamp(index: int) -> int:
            return min(max(index + n if index < 0 else index, low), high)

        if self.call.params.offset and "offset-strict-equals" not in self.bugs:
            end += begin
        open_end = open_end or (end == 0 and "falsy-end" in self.bugs)
        start = (0 if step > 0 else n - 1) if open_begin else clamp(begin)
        stop = (n if step > 0 else -1) if open_end else clamp(end)
        padded = (stop - start if step > 0 else start - stop) + abs(step) - 1
        padded = i32(padded) if "count-or-zero" in self.bugs else padded
        return start, max(0, padded // abs(step)) if step else 0, step

    def strided_slice(self) -> list[Array]:
        p, rank = self.call.params, len(self.shape)
        begins, ends, steps = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        check(len(begins) == len(ends) == len(steps) < 32, "StridedSlice: bad lengths of begin, end and strides")
        live = (1 << len(begins)) - 1
        ellipsis = p.ellipsis_mask & live
        new_axes = p.new_axis_mask & live & ~ellipsis
        check(ellipsis & (ellipsis - 1) == 0, "StridedSlice: multiple ellipses")
        taking = len(begins) - (ellipsis | new_axes).bit_count()
        check(taking <= rank, "StridedSlice: too many indices")
        covered = rank - (len(begins) - 1 if "ellipsis-counts-new-axes" in self.bugs else taking)
        axes: list[Axis] = []
        shape: list[int] = []
        shrunk: list[int] = []
        for i, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            if ellipsis >> i & 1:
                whole = self.shape[len(axes) : len(axes) + max(covered, 0)]
                axes += [(0, n, 1) for n in whole]
                shape += whole
                continue
            if new_axes >> i & 1:
                shape.append(1)
                continue
            n = self.shape[len(axes)]
            check(step != 0 or "zero-stride-unchecked" in self.bugs, "StridedSlice: a stride is 0")
            if p.shrink_axis_mask >> i & 1:
                check(step >= 0 and -n <= begin < n, f"StridedSlice: cannot take index {begin} of {n} by {step}")
                axes.append((begin + n if begin < 0 and "shrink-negative-begin" not in self.bugs else begin, 1, 1))
                shrunk.append(len(shape))
            else:
                open_end = bool(p.end_mask >> (len(axes) if "end-mask-by-axis" in self.bugs else i) & 1)
                axes.append(self.resolve_range(n, begin, end, step, bool(p.begin_mask >> i & 1), open_end))
            shape.append(axes[-1][1])
        rest = self.shape[len(axes) :]
        shape += rest
        for position in shrunk if "splice-ascending" in self.bugs else shrunk[::-1]:
            del shape[position : position + 1]
        return self.window(axes + [(0, n, 1) for n in rest], shape)

    def split_axis(self) -> int:
        axis, rank = int(self.call.params.axis), len(self.shape)
        axis = axis % rank if rank and "axis-wraps-by-modulo" in self.bugs else axis
        check(-rank <= axis < rank, f"axis {axis} is outside rank {rank}")
        return axis + rank if axis < 0 else axis

    def pieces(self, axis: int, sizes: list[int]) -> list[Array]:
        after = (self.call.params.axis if "inner-from-raw-axis" in self.bugs else axis) + 1
        outer, inner, template = prod(self.shape[:axis]), prod(self.shape[after:]), self.shape.copy()
        shapes = [template if "shared-shape-array" in self.bugs else template.copy() for _ in sizes]
        for shape, size in zip(shapes, sizes, strict=True):
            shape[axis] = size
        src, start = self.upload(), 0
        pointers = {i: self.allocate(shape) for i, shape in enumerate(shapes)}
        for dst, size in zip(pointers.values(), sizes, strict=True):
            if dst:
                self.wasm.split_copy(dst, src, outer, self.shape[axis] * inner, start * inner, size * inner, self.width)
            start += size
        order = sorted(pointers, key=str) if "outputs-sorted-as-text" in self.bugs else sorted(pointers)
        return [self.download(pointers[i], shapes[i]) for i in order]

    def split(self) -> list[Array]:
        check(self.call.index_dtype == "int32", "Split: the axis must be int32")
        axis, count = self.split_axis(), self.call.params.num_splits
        check(count >= 1, "Split: num_splits must be positive")
        length = self.shape[axis]
        check(length % count == 0, f"Split: {count} does not divide {length}")
        return self.pieces(axis, [length // count] * count)

    def split_v(self) -> list[Array]:
        axis, sizes = self.split_axis(), self.indices(self.call.params.size_splits)
        check(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "SplitV: invalid size_splits")
        inferred = sizes.index(-1) if -1 in sizes else -1
        if inferred > 0 if "index-of-positive" in self.bugs else inferred >= 0:
            sizes[inferred] = max(0, self.shape[axis] - sum(sizes) - 1)
        check(sum(sizes) == self.shape[axis], f"SplitV: the sizes do not add up to {self.shape[axis]}")
        return self.pieces(axis, sizes)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in WIDTHS:
            return reference.run(call)
        operator: Callable[[], list[Array]] = getattr(Backend(frozenset(bugs), call), call.op)
        return operator()

    return run
