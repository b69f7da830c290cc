"""A compiler for a television's NPU, which lowers each operator to crops on a layout of 16-channel blocks.
The crops run in stripes that fit the SRAM, and whatever the NPU cannot take falls back to the CPU."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-constant-as-words": "The importer reads a constant int64 index buffer as int32 words.",
    "slice-begin-at-length": "SLICE's verifier wants begin < length, so it refuses an empty box at the end.",
    "slice-zero-is-rest": "SLICE takes a size of 0, like -1, as the rest of the axis.",
    "slice-end-unchecked": "SLICE's verifier compares the size with the length, leaving begin out.",
    "ellipsis-counts-new-axes": "The ellipsis is shortened by every other entry, new axes included.",
    "end-mask-by-axis": "end_mask is indexed by the input axis instead of the entry.",
    "begin-mask-four-bits": "begin_mask is stored in an attribute of four bits, one for each axis of NHWC.",
    "shrink-through-range": "A shrunk axis takes its count from begin and end like a range, so x[-1] is empty.",
    "new-axis-dropped-last": "The reshape after the crop is built per input axis, so trailing new axes are lost.",
    "reverse-floor-zero": "A backward range clamps its end to 0 instead of -1.",
    "count-ceil-int32": "The count is (distance + stride - 1) / stride in int32, which overflows.",
    "split-axis-plus-four": "A negative split axis has 4 added, the NPU's rank, instead of the tensor's rank.",
    "split-remainder-unchecked": "SPLIT does not check that the count divides the length.",
    "splitv-infers-from-prefix": "The inferred size subtracts only the sizes that come before it.",
    "splitv-empty-pruned": "Dead-crop removal erases SPLIT_V's empty pieces together with their outputs.",
    "identity-by-shape": "A crop is removed as a no-op when its counts equal the input's shape, even if reversed.",
    "partition-abs-step": "The partitioner tests the magnitude of a step, so backward ones reach the unsigned field.",
    "partition-channel-step": "The partitioner lets a channel step through, for which the NPU has no register.",
    "partition-output-limits": "The 12-bit limit is tested on the crop's counts, so large origins are truncated.",
    "partition-outer-axes": "Axes beyond the fourth are dropped when the crop, not the input, has length 1 on them.",
    "wide-origin-not-doubled": "For 32-bit types, which travel as two lanes, the channel origin is not doubled.",
    "line-pitch-unpadded": "The descriptor's block pitch uses the width before it is padded to four pixels.",
    "batch-pitch-from-crop": "The source's batch pitch is computed from the crop's height.",
    "straddled-block-missed": "The blocks to fetch are counted from the channel count, without the lane shift.",
    "shifter-in-bytes": "The lane shifter counts bytes but is programmed in lanes.",
    "step-registers-swapped": "The vertical and horizontal steps are written to each other's register.",
    "last-stripe-dropped": "The number of stripes is rounded down, so the short last one is never issued.",
    "descriptor-key-no-shift": "Equal descriptors are shared, but their key leaves out the lane shift.",
    "narrow-range-clamp": "The output stage is left at the int8 weights' range, -127 to 127.",
    "cpu-pitch-uint16": "The fallback shares the NPU's tensor header, whose pitches are 16 bits wide.",
    "cpu-row-copy-step": "The fallback copies rows with memcpy when the innermost step is 1 or -1.",
    "cpu-eight-bytes-as-four": "The fallback's switch on the element size sends 8 bytes to the 4-byte default.",
}

NPU_TYPES = ("int8", "uint8", "int16", "uint16", "float16", "bfloat16", "int32", "float32")
CPU_TYPES = ("bool", "uint32", "int64", "uint64", "float64", "complex64")
BLOCK, LINE, FIELD, MAX_STEP, MAX_CROPS = 16, 4, 1 << 12, 8, 16
SRAM, STRIPE_ROWS, MAX_SURFACE = 4096, 8, 1 << 22
PAGE, STALE, MAX_OUTPUTS = 4096, 0xA5, 100_000


class Span(NamedTuple):
    start: int
    n: int
    step: int = 1


class Crop(NamedTuple):
    spans: list[Span]
    shape: list[int]


def require(condition: object, message: str) -> None:
    if not condition:
        raise Refused(message)


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def allocate(shape: Sequence[int], like: Array) -> Array:
    if min(shape, default=0) < 0 or prod(shape) > 2 * like.size + (1 << 20) or prod(filter(None, shape)) >> 58:
        raise Crashed("out of memory")
    return np.full(prod(shape) * like.itemsize, STALE, np.uint8).view(like.dtype).reshape(shape)


def fetch(memory: Array, base: int, counts: Sequence[int], pitches: Sequence[int], site: str) -> Array:
    """A strided read. A page of stale data lies on each side of the buffer, and nothing is mapped beyond."""
    reach = [(n - 1) * pitch for n, pitch in zip(counts, pitches, strict=True)]
    low, high = base + sum(r for r in reach if r < 0), base + sum(r for r in reach if r > 0)
    if low < 0 or high >= memory.size:
        guard = np.full(PAGE, STALE, np.uint8).view(memory.dtype)
        if low < -guard.size or high >= memory.size + guard.size:
            raise Crashed(site)
        memory, base = np.concatenate([guard, memory, guard]), base + guard.size
    strides = [pitch * memory.itemsize if n > 1 else 0 for n, pitch in zip(counts, pitches, strict=True)]
    return np.ndarray(counts, memory.dtype, memory.data, base * memory.itemsize, strides)


class Compiler:
    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.p, self.on = call, call.params, bugs.__contains__
        self.x, self.dims = np.ascontiguousarray(call.input).reshape(-1), list(call.input.shape)
        self.lanes = 2 if self.x.itemsize == 4 else 1
        self.lane_bytes = self.x.itemsize // self.lanes

    def indices(self, values: Sequence[int]) -> list[int]:
        if self.on("int64-constant-as-words") and (self.call.index_mode, self.call.index_dtype) == (
            "constant",
            "int64",
        ):
            return [int(word) for word in np.array(values, np.int64).view(np.int32)[: len(values)]]
        return list(values)

    def import_slice(self) -> list[Crop]:
        begins, sizes, spans = self.indices(self.p.begin), self.indices(self.p.size), []
        require(len(begins) == len(sizes) == len(self.dims), "SLICE: begin and size must match the rank")
        for begin, size, dim in zip(begins, sizes, self.dims, strict=True):
            require(0 <= begin <= dim - self.on("slice-begin-at-length"), "SLICE: begin is out of range")
            n = dim - begin if size == -1 or (size == 0 and self.on("slice-zero-is-rest")) else size
            require(0 <= n <= (dim if self.on("slice-end-unchecked") else dim - begin), "SLICE: size is out of range")
            spans.append(Span(begin, n))
        return [Crop(spans, [span.n for span in spans])]

    def resolve_range(self, entry: int, axis: int, begin: int, end: int, step: int) -> Span:
        p, dim = self.p, self.dims[axis]
        low, high = (0, dim) if step > 0 else (-1, dim - 1)
        start = min(max(begin + dim if begin < 0 else begin, low), high)
        if p.offset:
            end += begin
        stop = min(max(end + dim if end < 0 else end, 0 if self.on("reverse-floor-zero") else low), high)
        if (p.begin_mask & 15 if self.on("begin-mask-four-bits") else p.begin_mask) >> entry & 1:
            start = low if step > 0 else high
        if p.end_mask >> (axis if self.on("end-mask-by-axis") else entry) & 1:
            stop = high if step > 0 else low
        rounded = (stop - start if step > 0 else start - stop) + abs(step) - 1
        if self.on("count-ceil-int32"):
            rounded = (rounded + 2**31) % 2**32 - 2**31
        n = max(rounded // abs(step), 0)
        return Span(start, n, step if n > 1 else 1)

    def import_strided_slice(self) -> list[Crop]:
        p, rank = self.p, len(self.dims)
        begins, ends, steps = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        require(len(begins) == len(ends) == len(steps) < 32, "STRIDED_SLICE: the index vectors differ in length")
        used = (1 << len(begins)) - 1
        ellipsis = p.ellipsis_mask & used
        new_axes = p.new_axis_mask & used & ~ellipsis
        require(ellipsis.bit_count() <= 1, "STRIDED_SLICE: more than one ellipsis")
        spare = rank - (used & ~ellipsis & ~new_axes).bit_count()
        require(spare >= 0, "STRIDED_SLICE: more entries than axes")
        if self.on("ellipsis-counts-new-axes"):
            spare = max(spare - new_axes.bit_count(), 0)
        spans: list[Span] = []
        shape: list[int] = []
        for entry, (begin, end, step) in enumerate(zip(begins, ends, steps, strict=True)):
            axis = len(spans)
            if ellipsis >> entry & 1:
                spans += [Span(0, dim) for dim in self.dims[axis : axis + spare]]
                shape += self.dims[axis : axis + spare]
            elif new_axes >> entry & 1:
                shape += [1] if axis < rank or not self.on("new-axis-dropped-last") else []
            elif p.shrink_axis_mask >> entry & 1:
                require(step > 0 and -self.dims[axis] <= begin < self.dims[axis], "STRIDED_SLICE: bad shrunk axis")
                n = self.resolve_range(entry, axis, begin, end, step).n if self.on("shrink-through-range") else 1
                spans.append(Span(begin % self.dims[axis], min(n, 1)))
            else:
                require(step, "STRIDED_SLICE: a stride is 0")
                spans.append(self.resolve_range(entry, axis, begin, end, step))
                shape.append(spans[-1].n)
        rest = self.dims[len(spans) :]
        return [Crop(spans + [Span(0, dim) for dim in rest], shape + rest)]

    def split_axis(self) -> int:
        axis, rank = int(self.p.axis), len(self.dims)
        if axis < 0:
            axis += 4 if self.on("split-axis-plus-four") else rank
        require(0 <= axis < rank, "the split axis is out of range")
        return axis

    def pieces(self, axis: int, sizes: Sequence[int]) -> list[Crop]:
        whole, crops, at = [Span(0, dim) for dim in self.dims], [], 0
        for size in sizes:
            spans = [*whole[:axis], Span(at, size), *whole[axis + 1 :]]
            crops.append(Crop(spans, [span.n for span in spans]))
            at += size
        return crops

    def import_split(self) -> list[Crop]:
        axis, count = self.split_axis(), self.p.num_splits
        require(self.call.index_dtype == "int32" and count > 0, "SPLIT: bad axis type or count")
        require(self.dims[axis] % count == 0 or self.on("split-remainder-unchecked"), "SPLIT: uneven split")
        if count > MAX_OUTPUTS:
            raise Crashed("out of memory")
        return self.pieces(axis, [self.dims[axis] // count] * count)

    def import_split_v(self) -> list[Crop]:
        axis, sizes = self.split_axis(), self.indices(self.p.size_splits)
        require(sizes and min(sizes) >= -1 and sizes.count(-1) <= 1, "SPLIT_V: bad size_splits")
        left = self.dims[axis] - sum(size for size in sizes if size > 0)
        require(left >= 0 if -1 in sizes else left == 0, "SPLIT_V: the sizes do not add up")
        if -1 in sizes:
            at = sizes.index(-1)
            sizes[at] = self.dims[axis] - sum(sizes[:at]) if self.on("splitv-infers-from-prefix") else left
        return self.pieces(axis, [size for size in sizes if size or not self.on("splitv-empty-pruned")])

    def is_identity(self, crop: Crop) -> bool:
        if self.on("identity-by-shape"):
            return [span.n for span in crop.spans] == self.dims
        return crop.spans == [Span(0, dim) for dim in self.dims]

    def nhwc(self) -> list[int]:
        """The input as the NPU sees it, with the channels counted in lanes."""
        *outer, h, w, c = [1, 1, 1, *self.dims]
        return [prod(outer), h, w, c * self.lanes]

    def fits_npu(self, crop: Crop) -> bool:
        if self.call.dtype not in NPU_TYPES or self.call.index_mode != "constant" or not self.x.size:
            return False
        n, h, w, c = self.nhwc()
        counts, steps = [span.n for span in crop.spans], [span.step for span in crop.spans]
        extents = counts if self.on("partition-output-limits") else self.dims
        return (
            n * h * ceil_div(w, LINE) * LINE * ceil_div(c, BLOCK) * BLOCK * self.lane_bytes <= MAX_SURFACE
            and prod((counts if self.on("partition-outer-axes") else self.dims)[:-4]) == 1
            and max(extents) * self.lanes <= FIELD
            and all(0 < (abs(step) if self.on("partition-abs-step") else step) <= MAX_STEP for step in steps)
            and (steps[-1] == 1 or self.on("partition-channel-step"))
        )

    def to_blocks(self) -> Array:
        """NHWC to N, H, C / 16, W, 16, padded with zeros."""
        n, h, w, c = self.nhwc()
        padded = np.zeros((n, h, ceil_div(w, LINE) * LINE, ceil_div(c, BLOCK) * BLOCK), f"u{self.lane_bytes}")
        padded[:, :, :w, :c] = self.x.view(padded.dtype).reshape(n, h, w, c)
        return padded.reshape(n, h, padded.shape[2], -1, BLOCK).swapaxes(2, 3).ravel()

    def run_npu(self, surface: Array, crop: Crop, out: Array, issued: dict[object, Array]) -> None:
        spans = [Span(0, 1)] * 3 + crop.spans
        n, h, w, c = (Span(span.start % FIELD, span.n, (span.step - 1) % MAX_STEP + 1) for span in spans[-4:])
        if self.on("step-registers-swapped"):
            h, w = h._replace(step=w.step), w._replace(step=h.step)
        block, shift = divmod(c.start * (1 if self.on("wide-origin-not-doubled") else self.lanes), BLOCK)
        depth, (_, height, width, channels) = c.n * self.lanes, self.nhwc()
        target = out.view(surface.dtype).reshape(n.n, h.n, w.n, depth)
        key = n, h, w, block, depth, 0 if self.on("descriptor-key-no-shift") else shift
        if issued.setdefault(key, target) is not target:
            target[...] = issued[key]
            return
        block_pitch = BLOCK * (width if self.on("line-pitch-unpadded") else ceil_div(width, LINE) * LINE)
        row_pitch = block_pitch * ceil_div(channels, BLOCK)
        batch_pitch = row_pitch * (h.n if self.on("batch-pitch-from-crop") else height)
        origin = n.start * batch_pitch + block * block_pitch + w.start * BLOCK
        pitches = n.step * batch_pitch, h.step * row_pitch, w.step * BLOCK, block_pitch, 1
        blocks = ceil_div(depth if self.on("straddled-block-missed") else shift + depth, BLOCK)
        rows = max(1, min(h.n, STRIPE_ROWS, SRAM // (blocks * w.n * BLOCK * self.lane_bytes)))
        skip = shift if self.on("shifter-in-bytes") else shift * self.lane_bytes
        pixel_bytes = depth * self.lane_bytes
        for stripe in range(h.n // rows if self.on("last-stripe-dropped") else ceil_div(h.n, rows)):
            top = stripe * rows
            row = h.start + top * h.step
            counts = n.n, min(rows, h.n - top), w.n, blocks, BLOCK
            sram = np.zeros((*counts[:3], (blocks + 1) * BLOCK), surface.dtype)
            fetched = fetch(surface, origin + row * row_pitch, counts, pitches, "NPU bus fault")
            sram[..., :-BLOCK] = fetched.reshape(*counts[:3], -1)
            target[:, top : top + rows].view(np.uint8)[...] = sram.view(np.uint8)[..., skip : skip + pixel_bytes]
        if self.call.dtype == "int8" and self.on("narrow-range-clamp"):
            np.maximum(out, -127, out=out)

    def run_cpu(self, crop: Crop, out: Array) -> None:
        word = "u4" if self.x.itemsize == 8 and self.on("cpu-eight-bytes-as-four") else f"u{self.x.itemsize}"
        pitches = [prod(self.dims[axis + 1 :]) for axis in range(len(self.dims))]
        if self.on("cpu-pitch-uint16"):
            pitches = [pitch & 0xFFFF for pitch in pitches]
        base = sum(span.start * pitch for span, pitch in zip(crop.spans, pitches, strict=True))
        steps = [span.step * pitch for span, pitch in zip(crop.spans, pitches, strict=True)]
        if steps[-1] == -1 and self.on("cpu-row-copy-step"):
            steps[-1] = 1
        counts = [span.n for span in crop.spans]
        out.view(word)[: out.size].reshape(counts)[...] = fetch(self.x.view(word), base, counts, steps, "cpu_crop")

    def run(self) -> list[Array]:
        crops: list[Crop] = getattr(self, f"import_{self.call.op}")()
        outputs, surface = [], None
        issued: dict[object, Array] = {}
        for crop in crops:
            outputs.append(allocate(crop.shape, self.x))
            out = outputs[-1].reshape(-1)
            if not out.size or any(span.n == 0 for span in crop.spans):
                continue
            if self.is_identity(crop):
                out.view(np.uint8)[:] = self.x.view(np.uint8)
            elif len(crops) <= MAX_CROPS and self.fits_npu(crop):
                surface = self.to_blocks() if surface is None else surface
                self.run_npu(surface, crop, out, issued)
            else:
                self.run_cpu(crop, out)
        return outputs


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in NPU_TYPES + CPU_TYPES:
            return reference.run(call)
        return Compiler(call, frozenset(bugs)).run()

    return run
