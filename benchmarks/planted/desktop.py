"""Imitates the CPU plugin of a desktop C++ inference runtime: shape inference, then a choice of planar or
channel-blocked (nChw8c, nChw16c) memory, then executors templated on the element size and run on a thread pool."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "i64-demoted": "The precision pass does not exempt data movement, so i64 tensors are converted to i32 and back.",
    "lengths-read-as-i32": "The split lengths are read through an int32_t pointer whatever their precision.",
    "slice-check-omits-begin": "Slice compares size with the dimension, not with what is left after begin.",
    "rest-needs-an-element": "Slice resolves size -1 only if begin < dim, so at the end of an axis it stays -1.",
    "ellipsis-counts-new-axes": "The ellipsis is sized as if new-axis entries took input axes too.",
    "new-axis-at-entry": "A new axis is inserted into the output shape at its entry's index instead of appended.",
    "end-mask-by-axis": "The end mask is indexed by the input axis instead of the entry.",
    "shrink-not-normalized": "A shrunk index is range-checked, but a negative one never has the dimension added.",
    "offset-forward-only": "The offset attribute is applied for positive strides only.",
    "reverse-lower-bound": "The clamp's lower bound is 0 for negative strides too.",
    "forward-upper-bound": "Begin is clamped to dim - 1 for positive strides too.",
    "div-up-overflows": "The output length is div_up(distance, stride) in int, which overflows for a large stride.",
    "distance-abs": "The distance is std::abs(end - begin), so a backwards range is not empty.",
    "scalar-as-vector": "The output descriptor turns an empty list of dimensions into {1}.",
    "axis-bound-inclusive": "The axis check accepts axis == rank.",
    "empty-axis-rejected": "Split also demands dim >= num_splits, which an empty axis cannot meet.",
    "inferred-index-positive": "The inferred length is filled in if its index is > 0 rather than >= 0.",
    "sum-check-one-sided": "Split lengths are only checked not to exceed the dimension.",
    "channel-blocks-floor": "The reorder into blocks counts C / block of them and leaves out the padded last one.",
    "reorder-swaps-axes": "The reorder out of blocks swaps the block axis with W instead of rotating it past H and W.",
    "blocked-aligns-length": "The blocked descriptor is offered if either the channel begin or the length is aligned.",
    "blocked-ignores-stride": "The blocked descriptor is offered without testing that the channel stride is 1.",
    "gather-step-unsigned": "The strided gather takes its step as uint32_t, so a negative one points far ahead.",
    "glue-reversed-axis": "Gluing takes an inner axis for whole when it keeps its length, even if it is reversed.",
    "glue-strided-outer": "Gluing does not test that the outer axis has stride 1.",
    "glue-begin-unscaled": "Gluing scales the outer axis's dimension and length but not its begin.",
    "splitter-start": "The splitter starts the threads with smaller shares as if all earlier shares were small too.",
    "iterator-init-order": "A thread's first counters are unravelled from the outermost axis instead of the innermost.",
    "parallel-memcpy-tail": "The parallel memcpy gives each thread size / nthr bytes and nobody the remainder.",
    "gather-8-as-4": "The element-size switch instantiates the strided gather with uint32_t for 8-byte types.",
    "in-place-batch-only": "Split runs in place when the first dimension is 1, whatever the other outer ones are.",
    "empty-port-shifts": "Split drops empty outputs from its pointer list but indexes the offsets by the shorter list.",
}

PRECISIONS = {"float16", "bfloat16", "float32", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"}
THREADS, GRAIN_ROWS, GRAIN_BYTES = 6, 48, 4096
HEAP_SLACK, MAX_ALLOCATION = 2048, 1 << 28


class Cut(NamedTuple):
    """What an output takes from one axis."""

    dim: int
    begin: int
    length: int
    step: int = 1


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def i32(value: int) -> int:
    return (value + (1 << 31)) % (1 << 32) - (1 << 31)


class Memory:
    """A heap block, between the stale bytes of its neighbours."""

    def __init__(self, dtype: Any, dims: Sequence[int], data: Array | None = None) -> None:
        self.size = size = prod(dims) * dtype.itemsize
        if size > MAX_ALLOCATION or min(dims, default=0) < 0:
            raise Crashed("std::bad_alloc")
        self.heap = np.full(size + 2 * HEAP_SLACK, 0xCD if data is None else 0xAB, np.uint8)
        self.tensor: Array = self.heap[HEAP_SLACK : HEAP_SLACK + size].view(dtype).reshape(dims)
        if data is not None:
            self.tensor[...] = data


def cpu_memcpy(dst: Memory, to: Array, src: Memory, origin: Array, size: int) -> None:
    """One copy of `size` bytes for each pair of byte offsets."""
    if not size or not to.size:
        return
    if origin.min() < -HEAP_SLACK or int(origin.max()) + size > src.size + HEAP_SLACK:
        raise Crashed("cpu_memcpy: access violation")
    if int(to.max()) + size > dst.size:
        raise Crashed("cpu_memcpy: heap corruption")
    target, source = (np.ndarray((m.heap.size - size + 1,), f"V{size}", m.heap, 0, (1,)) for m in (dst, src))
    target[to + HEAP_SLACK] = source[origin + HEAP_SLACK]


class Plugin:
    def __init__(self, bugs: Sequence[str]) -> None:
        self.on = {name: name in bugs for name in BUGS}

    # Shape inference

    def infer_slice(self, dims: Sequence[int], p: Any) -> tuple[list[Cut], list[int]]:
        require(len(p.begin) == len(p.size) == len(dims), "Slice: begin and size must have one entry per axis")
        cuts = []
        for dim, begin, size in zip(dims, p.begin, p.size, strict=True):
            require(0 <= begin <= dim, "Slice: begin is out of range")
            length = dim - begin if size == -1 and not (self.on["rest-needs-an-element"] and begin == dim) else size
            room = dim if self.on["slice-check-omits-begin"] else dim - begin
            require(0 <= length <= room, "Slice: size is out of range")
            cuts.append(Cut(dim, begin, length))
        return cuts, [cut.length for cut in cuts]

    def infer_range(self, dim: int, p: Any, entry: int, axis: int) -> Cut:
        begin, end, step = p.begin[entry], p.end[entry], p.strides[entry]
        first = begin + dim if begin < 0 else begin
        if p.offset and (step > 0 or not self.on["offset-forward-only"]):
            end += begin
        low, high = (0, dim) if step > 0 else (-1, dim - 1)
        floor = 0 if self.on["reverse-lower-bound"] else low
        first = max(min(first, dim - 1 if self.on["forward-upper-bound"] else high), floor)
        last = max(min(end + dim if end < 0 else end, high), floor)
        if p.begin_mask >> entry & 1:
            first = low if step > 0 else high
        if p.end_mask >> (axis if self.on["end-mask-by-axis"] else entry) & 1:
            last = high if step > 0 else low
        distance = last - first if step > 0 else first - last
        distance = abs(distance) if self.on["distance-abs"] else max(distance, 0)
        rounded = distance + abs(step) - 1
        length = int(i32(rounded) / abs(step)) if self.on["div-up-overflows"] else rounded // abs(step)
        return Cut(dim, first, length, step if length > 1 else 1)

    def infer_strided_slice(self, dims: Sequence[int], p: Any) -> tuple[list[Cut], list[int]]:
        count = len(p.begin)
        require(count == len(p.end) == len(p.strides) < 32, "StridedSlice: begin, end and stride differ in length")
        used = (1 << count) - 1
        ellipsis = p.ellipsis_mask & used
        require(ellipsis.bit_count() <= 1, "StridedSlice: at most one ellipsis is allowed")
        new = p.new_axis_mask & used & ~ellipsis
        hidden = len(dims) - count + (ellipsis | new).bit_count()
        require(hidden >= 0, "StridedSlice: more entries than input axes")
        if self.on["ellipsis-counts-new-axes"]:
            hidden = max(hidden - new.bit_count(), 0)
        cuts: list[Cut] = []
        shape: list[int] = []
        for i in range(count):
            axis = len(cuts)
            if ellipsis >> i & 1:
                cuts += [Cut(dim, 0, dim) for dim in dims[axis : axis + hidden]]
                shape += dims[axis : axis + hidden]
            elif new >> i & 1:
                shape.insert(i if self.on["new-axis-at-entry"] else len(shape), 1)
            elif p.shrink_axis_mask >> i & 1:
                dim, index = dims[axis], p.begin[i]
                require(p.strides[i] > 0 and -dim <= index < dim, "StridedSlice: cannot shrink at this index")
                cuts.append(Cut(dim, index if self.on["shrink-not-normalized"] else index % dim, 1))
            else:
                require(p.strides[i] != 0, "StridedSlice: stride must be non-zero")
                cuts.append(self.infer_range(dims[axis], p, i, axis))
                shape.append(cuts[-1].length)
        rest = dims[len(cuts) :]
        return cuts + [Cut(dim, 0, dim) for dim in rest], [*shape, *rest]

    def infer_split(self, call: Call) -> tuple[int, list[int]]:
        p, rank = call.params, call.input.ndim
        require(-rank <= p.axis < rank + self.on["axis-bound-inclusive"], "Split: axis is out of range")
        axis = p.axis + rank if p.axis < 0 else p.axis
        if axis == rank:
            raise Crashed("Split::shapeInfer: vector subscript out of range")
        dim = call.input.shape[axis]
        if call.op == "split":
            require(call.index_dtype == "int32" and p.num_splits > 0, "Split: bad axis precision or num_splits")
            even = dim % p.num_splits == 0 and not (self.on["empty-axis-rejected"] and dim < p.num_splits)
            require(even, "Split: the dimension is not a multiple of num_splits")
            return axis, [dim // p.num_splits] * p.num_splits
        raw = operands(call)["size_splits"]
        lengths = (raw.view(np.int32)[: raw.size] if self.on["lengths-read-as-i32"] else raw).tolist()
        require(bool(lengths) and min(lengths) >= -1 and lengths.count(-1) <= 1, "VariadicSplit: bad split lengths")
        inferred = lengths.index(-1) if -1 in lengths else -1
        if inferred >= (1 if self.on["inferred-index-positive"] else 0):
            lengths[inferred] = max(dim - sum(lengths) - 1, 0)
        fits = sum(lengths) <= dim if self.on["sum-check-one-sided"] else sum(lengths) == dim
        require(fits, "VariadicSplit: the lengths do not add up to the dimension")
        return axis, lengths

    # Layouts

    @staticmethod
    def block_size(x: Array) -> int:
        """The channel block that a feature map can have, or 0 if it stays planar."""
        if x.ndim not in (4, 5) or x.itemsize > 4 or x.shape[-1] < 8 or not x.size:
            return 0
        return 16 if x.shape[-1] >= 16 else 8

    def to_blocked(self, x: Array, block: int) -> Array:
        """[N, spatial..., C] to [N, C / block, spatial..., block], padded with zeros."""
        channels = x.shape[-1]
        padded = np.zeros((*x.shape[:-1], -(-channels // block) * block), x.dtype)
        filled = channels // block * block if self.on["channel-blocks-floor"] else channels
        padded[..., :filled] = x[..., :filled]
        return np.moveaxis(padded.reshape(*x.shape[:-1], -1, block), -2, 1)

    def to_planar(self, y: Array, channels: int) -> Array:
        walked = np.swapaxes(y, 1, -2) if self.on["reorder-swaps-axes"] else np.moveaxis(y, 1, -2)
        return walked.reshape(y.shape[0], *y.shape[2:-1], y.shape[1] * y.shape[-1])[..., :channels]

    # Thread pool

    def splitter(self, work: int, team: int, tid: int) -> tuple[int, int]:
        """A thread's first item and its number of items. The first threads take one more than the others."""
        small, extra = divmod(work, team)
        if tid < extra:
            return tid * (small + 1), small + 1
        return tid * small + (0 if self.on["splitter-start"] else extra), small

    def parallel_rows(self, extents: Sequence[int]) -> tuple[Array, Array]:
        """The rows that the threads write, and where their counters stand, as a flat position, at each of them."""
        work = prod(extents)
        team = max(1, min(THREADS, work // GRAIN_ROWS))
        rows, counters = [], []
        for tid in range(team):
            start, count = self.splitter(work, team, tid)
            first = start
            if start and self.on["iterator-init-order"]:
                first = int(np.ravel_multi_index(np.unravel_index(start, extents, order="F"), extents))
            rows.append(np.arange(start, start + count))
            counters.append(np.arange(first, first + count) % work)
        return np.concatenate(rows), np.concatenate(counters)

    def parallel_memcpy(self, dst: Memory, src: Memory, origin: int) -> None:
        team = THREADS if dst.size >= GRAIN_BYTES else 1
        share, tail = divmod(dst.size, team)
        for tid in range(team):
            size = share + (tail if tid == team - 1 and not self.on["parallel-memcpy-tail"] else 0)
            cpu_memcpy(dst, np.array([tid * share]), src, np.array([origin + tid * share]), size)

    # Executors

    def glue(self, cuts: Sequence[Cut]) -> list[Cut]:
        """Merges each whole axis into the one before it, for longer rows and fewer counters."""
        glued = [Cut(1, 0, 1)]
        for cut in cuts:
            outer, n = glued[-1], cut.dim
            whole = cut.length == n and ((cut.begin, cut.step) == (0, 1) or self.on["glue-reversed-axis"])
            if whole and (outer.step == 1 or self.on["glue-strided-outer"]):
                begin = outer.begin if self.on["glue-begin-unscaled"] else outer.begin * n
                glued[-1] = Cut(outer.dim * n, begin, outer.length * n, outer.step if n == 1 else 1)
            else:
                glued.append(cut)
        return glued

    def slice_executor(self, x: Array, cuts: Sequence[Cut]) -> Array:
        dims, item = [cut.length for cut in cuts], x.itemsize
        dst = Memory(x.dtype, dims)
        if not dst.size:
            return dst.tensor
        src = Memory(x.dtype, x.shape, x)
        *outer, inner = self.glue(cuts)
        origin, pitch = np.array([inner.begin * item]), inner.dim * item
        for cut in reversed(outer):
            origin = ((cut.begin + np.arange(cut.length) * cut.step)[:, None] * pitch + origin).ravel()
            pitch *= cut.dim
        if origin.size == 1 and inner.step == 1:
            self.parallel_memcpy(dst, src, int(origin[0]))
            return dst.tensor
        rows, counters = self.parallel_rows([cut.length for cut in outer])
        to, origin = rows * inner.length * item, origin[counters]
        if inner.step == 1:
            cpu_memcpy(dst, to, src, origin, inner.length * item)
        else:
            width = 4 if item == 8 and self.on["gather-8-as-4"] else item  # sizeof(T) in gather<T>
            lanes = np.arange(inner.length) * width
            step = inner.step % (1 << 32) if self.on["gather-step-unsigned"] else inner.step
            cpu_memcpy(dst, to[:, None] + lanes, src, origin[:, None] + lanes * step, width)
        return dst.tensor

    def split_executor(self, x: Array, axis: int, lengths: Sequence[int]) -> list[Array]:
        outer, unit = prod(x.shape[:axis]), prod(x.shape[axis + 1 :]) * x.itemsize
        src = Memory(x.dtype, x.shape, x)
        outputs = [Memory(x.dtype, (*x.shape[:axis], n, *x.shape[axis + 1 :])) for n in lengths]
        offsets = np.cumsum([0, *lengths]) * unit
        in_place = outer == 1 or (self.on["in-place-batch-only"] and x.shape[0] == 1)
        rows = self.parallel_rows([outer])[0]
        for slot, port in enumerate([i for i, dst in enumerate(outputs) if dst.size]):
            offset, size = int(offsets[slot if self.on["empty-port-shifts"] else port]), lengths[port] * unit
            if in_place:  # the output is a view, copied out when the request ends
                self.parallel_memcpy(outputs[port], src, offset)
            else:
                cpu_memcpy(outputs[port], rows * size, src, rows * x.shape[axis] * unit + offset, size)
        return [dst.tensor for dst in outputs]

    # Nodes

    def slice_node(self, x: Array, cuts: list[Cut], shape: list[int]) -> Array:
        if not shape and self.on["scalar-as-vector"]:
            shape = [1]
        if (block := self.block_size(x)) and len(shape) == x.ndim and min(shape) > 0:
            c = cuts[-1]
            aligned = c.begin % block == 0 or (self.on["blocked-aligns-length"] and c.length % block == 0)
            if aligned and (c.step == 1 or self.on["blocked-ignores-stride"]):
                blocked = self.to_blocked(x, block)
                blocks = Cut(blocked.shape[1], c.begin // block, -(-c.length // block))
                y = self.slice_executor(blocked, [cuts[0], blocks, *cuts[1:-1], Cut(block, 0, block)])
                return self.to_planar(y, c.length).reshape(shape)
        return self.slice_executor(x, cuts).reshape(shape)

    def split_node(self, x: Array, axis: int, lengths: list[int]) -> list[Array]:
        block, on_channels = self.block_size(x), axis == x.ndim - 1
        if not block or (on_channels and any(n % block for n in lengths[:-1])):
            return self.split_executor(x, axis, lengths)
        blocked = self.to_blocked(x, block)
        if on_channels:
            pieces = self.split_executor(blocked, 1, [-(-n // block) for n in lengths])
            return [self.to_planar(y, n) for y, n in zip(pieces, lengths, strict=True)]
        pieces = self.split_executor(blocked, axis + 1 if axis else 0, lengths)
        return [self.to_planar(y, x.shape[-1]) for y in pieces]

    def run(self, call: Call) -> list[Array]:
        if call.context or call.dtype not in PRECISIONS:
            return reference.run(call)
        x = call.input.astype(np.int32) if call.dtype == "int64" and self.on["i64-demoted"] else call.input
        if call.op in ("split", "split_v"):
            outputs = self.split_node(x, *self.infer_split(call))
        else:
            infer = self.infer_slice if call.op == "slice" else self.infer_strided_slice
            outputs = [self.slice_node(x, *infer(x.shape, call.params))]
        return [y.astype(call.input.dtype, order="C") for y in outputs]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    return Plugin(bugs).run
