"""Imitates a vendor's TensorFlow Lite delegate: tensors are padded to four axes and each operator becomes the
driver's crop and gather calls, with a strided copy on the host for whatever the driver cannot take."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "indices-read-as-int32": "The operand reader takes data.i32 whatever the index tensor's type.",
    "indices-baked-in": "The partitioner claims nodes with run-time indices, so the first values are compiled in.",
    "zero-size-is-open": "SLICE tests size <= 0 for 'to the end' instead of size < 0.",
    "size-checked-alone": "SLICE compares the size with the whole length, not with what is left after begin.",
    "begin-at-length-refused": "SLICE demands begin < length, though an empty window may start at the length.",
    "end-mask-by-axis": "end_mask is tested at the input axis instead of the entry.",
    "ellipsis-counts-new-axes": "The ellipsis span subtracts new-axis entries as if they took input axes.",
    "shrink-not-wrapped": "A shrunk axis passes a negative begin on without adding the length.",
    "reverse-floor-zero": "Bounds are clamped from below to 0 for a negative stride too.",
    "count-overflows": "The range length is (distance + stride - 1) / stride in int32.",
    "offset-ignored": "The offset option is never read, so end is taken as absolute.",
    "zero-stride-unchecked": "Nothing rejects a zero stride before the division.",
    "negative-axis-adds-four": "A negative split axis has the driver's rank added instead of the tensor's.",
    "uneven-unchecked": "SPLIT does not check that num_splits divides the length.",
    "inferred-from-earlier": "SPLIT_V's summing loop stops at the -1, so later sizes are not subtracted.",
    "cursor-adds-raw-size": "SPLIT_V advances its cursor by the stored size, even where that is -1.",
    "short-sum-accepted": "SPLIT_V rejects only sizes that add up to more than the length.",
    "rank-of-output-checked": "The partitioner applies the four-axis limit to the output instead of the input.",
    "extent-limit-unchecked": "The partitioner omits the driver's 16-bit limit on axis lengths.",
    "empty-output-dispatched": "Empty outputs are not skipped, and the driver rejects their descriptors.",
    "origin-padded-behind": "The crop origin is padded to four axes at the back, the shapes at the front.",
    "wide-origin-unscaled": "For 64-bit elements, the crop's channel origin is not converted to 32-bit words.",
    "wide-table-steps-words": "For 64-bit elements, the channel table finds the second word one stride on.",
    "reverse-taken-as-crop": "An axis counts as contiguous if abs(stride) is 1, so a reversal is cropped forwards.",
    "alias-ignores-step": "An output as large as its input aliases it, without a look at the direction.",
    "download-dense-pitch": "Read-back takes the channel count as the pitch, ignoring the padding lanes.",
    "vector-crop-unaligned": "The vector crop is chosen on the channel count alone, and drops the origin's low bits.",
    "table-omits-start": "The gather table counts from 0, as if the crop had already applied that axis's start.",
    "sign-flip-kept": "The alias path returns quantized int8 still shifted to the driver's uint8.",
    "relaxed-gather": "Gather is left at the driver's default precision, which moves float32 through float16.",
    "host-merge-ignores-step": "The host copy folds a full-length inner axis into its neighbour even when reversed.",
    "host-offset-in-bytes": "The host copy scales its base offset by the element size before adding it to a T*.",
}

RANK, LANES, MAX_EXTENT, BAND_ROWS, PAGE = 4, 4, 0xFFFF, 64, 4096
DEVICE_TYPES = {"float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool"}
HOST_TYPES = DEVICE_TYPES | {"float64", "uint16", "uint32", "uint64", "complex64"}


class Run(NamedTuple):
    """The indices taken from one input axis."""

    start: int
    size: int
    step: int = 1


class Piece(NamedTuple):
    """One output: a run for each input axis, and the shape that the model sees."""

    runs: list[Run]
    shape: list[int]


def ensure(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


def wrap(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def pad4(values: Sequence[int], fill: int) -> list[int]:
    return ([fill] * RANK + list(values))[-RANK:]


def dense(dims: Sequence[int]) -> list[int]:
    return [prod(dims[axis + 1 :]) for axis in range(len(dims))]


def load(memory: Array, base: int, sizes: Sequence[int], steps: Sequence[int], site: str) -> Array:
    """A strided read of a flat buffer. A page of other allocations is mapped on each side of it."""
    reach = [(size - 1) * step for size, step in zip(sizes, steps, strict=True)]
    low, high = base + sum(r for r in reach if r < 0), base + sum(r for r in reach if r > 0)
    if low < 0 or high >= memory.size:
        slack = np.full(PAGE, 0xCD, np.uint8).view(memory.dtype)
        if low < -slack.size or high >= memory.size + slack.size:
            raise Crashed(site)
        memory, base = np.concatenate([slack, memory, slack]), base + slack.size
    strides = [step * memory.itemsize if size > 1 else 0 for size, step in zip(sizes, steps, strict=True)]
    return np.ndarray(sizes, memory.dtype, memory, base * memory.itemsize, strides)


def allocate(dims: Sequence[int], dtype: Any) -> "Surface":
    ensure(all(dims), "driver: zero extent in tensor descriptor")
    return Surface(np.zeros([*dims[:3], -(-dims[3] // LANES) * LANES], dtype), list(dims))


class Surface(NamedTuple):
    """A device tensor: NHWC, with the channels padded to whole vectors."""

    data: Array
    dims: list[int]


class Delegate:
    def __init__(self, bugs: Sequence[str]) -> None:
        self.bugs = frozenset(bugs)

    def indices(self, values: Sequence[int], dtype: str) -> list[int]:
        data = np.array(values, dtype)
        return [int(v) for v in (data.view(np.int32)[: len(values)] if "indices-read-as-int32" in self.bugs else data)]

    def parse_slice(self, p: Any, dims: list[int], index_dtype: str) -> list[Piece]:
        ensure(len(p.begin) == len(p.size) == len(dims), "SLICE: begin and size need one entry per axis")
        runs = []
        for begin, size, n in zip(*(self.indices(v, index_dtype) for v in (p.begin, p.size)), dims, strict=True):
            ensure(0 <= begin <= (n - 1 if "begin-at-length-refused" in self.bugs else n), "SLICE: bad begin")
            ensure(size >= -1, "SLICE: negative size")
            is_open = size <= 0 if "zero-size-is-open" in self.bugs else size < 0
            runs.append(Run(begin, n - begin if is_open else size))
            ensure(size <= (n if "size-checked-alone" in self.bugs else n - begin), "SLICE: window past the end")
        return [Piece(runs, [run.size for run in runs])]

    def parse_range(self, p: Any, entry: int, axis: int, n: int) -> Run:
        begin, end, step = p.begin[entry], p.end[entry], p.strides[entry]
        low, high = (0, n) if step > 0 else (0 if "reverse-floor-zero" in self.bugs else -1, n - 1)

        def bound(index: int) -> int:
            return min(max(index + n if index < 0 else index, low), high)

        if p.offset and "offset-ignored" not in self.bugs:
            end += begin
        begin, end = bound(begin), bound(end)
        if p.begin_mask >> entry & 1:
            begin = 0 if step > 0 else n - 1
        if p.end_mask >> (axis if "end-mask-by-axis" in self.bugs else entry) & 1:
            end = n if step > 0 else -1
        if step == 0:
            raise Crashed("parse_range: division by zero")
        distance = max(end - begin if step > 0 else begin - end, 0)
        rounded = distance + abs(step) - 1
        return Run(begin, max((wrap(rounded) if "count-overflows" in self.bugs else rounded) // abs(step), 0), step)

    def parse_strided(self, p: Any, dims: list[int]) -> list[Piece]:
        entries = len(p.begin)
        ensure(entries == len(p.end) == len(p.strides) and entries < 32, "STRIDED_SLICE: bad index vectors")
        ensure(p.ellipsis_mask & (p.ellipsis_mask - 1) == 0, "STRIDED_SLICE: more than one ellipsis")
        ellipsis = p.ellipsis_mask & ((1 << entries) - 1)
        new_axes = p.new_axis_mask & ((1 << entries) - 1) & ~ellipsis
        spare = len(dims) - entries + (ellipsis | new_axes).bit_count()
        ensure(spare >= 0, "STRIDED_SLICE: more entries than axes")
        runs: list[Run] = []
        shape: list[int] = []
        for i in range(entries):
            axis = len(runs)
            if ellipsis >> i & 1:
                span = max(spare - new_axes.bit_count(), 0) if "ellipsis-counts-new-axes" in self.bugs else spare
                runs += [Run(0, n) for n in dims[axis : axis + span]]
                shape += dims[axis : axis + span]
            elif new_axes >> i & 1:
                shape.append(1)
            elif p.strides[i] == 0 and "zero-stride-unchecked" not in self.bugs:
                raise Refused("STRIDED_SLICE: zero stride")
            elif p.shrink_axis_mask >> i & 1:
                ensure(p.strides[i] >= 0 and -dims[axis] <= p.begin[i] < dims[axis], "STRIDED_SLICE: bad shrink")
                runs.append(Run(p.begin[i] if "shrink-not-wrapped" in self.bugs else p.begin[i] % dims[axis], 1))
            else:
                runs.append(self.parse_range(p, i, axis, dims[axis]))
                shape.append(runs[-1].size)
        rest = dims[len(runs) :]
        return [Piece(runs + [Run(0, n) for n in rest], shape + rest)]

    def split_sizes(self, sizes: list[int], length: int) -> list[Run]:
        ensure(len(sizes) > 0 and min(sizes) >= -1 and sizes.count(-1) <= 1, "SPLIT_V: bad size_splits")
        inferred = -1 in sizes
        counted = sizes[: sizes.index(-1)] if inferred and "inferred-from-earlier" in self.bugs else sizes
        left = length - sum(size for size in counted if size > 0)
        ensure(left >= 0 if inferred or "short-sum-accepted" in self.bugs else left == 0, "SPLIT_V: bad sum of sizes")
        runs, cursor = [], 0
        for size in sizes:
            runs.append(Run(cursor, left if size == -1 else size))
            cursor += size if "cursor-adds-raw-size" in self.bugs else runs[-1].size
        return runs

    def parse(self, call: Call) -> list[Piece]:
        p, dims = call.params, list(call.input.shape)
        if call.op == "slice":
            return self.parse_slice(p, dims, call.index_dtype)
        if call.op == "strided_slice":
            return self.parse_strided(p, dims)
        axis = p.axis + (RANK if "negative-axis-adds-four" in self.bugs else len(dims)) if p.axis < 0 else p.axis
        ensure(0 <= axis < len(dims), "bad split axis")
        length = dims[axis]
        if call.op == "split":
            ensure(call.index_dtype == "int32" and p.num_splits > 0, "SPLIT: bad axis type or num_splits")
            size, remainder = divmod(length, p.num_splits)
            ensure(remainder == 0 or "uneven-unchecked" in self.bugs, "SPLIT: uneven split")
            parts = [Run(i * size, size) for i in range(p.num_splits)]
        else:
            parts = self.split_sizes(self.indices(p.size_splits, call.index_dtype), length)
        windows = ([part if a == axis else Run(0, n) for a, n in enumerate(dims)] for part in parts)
        return [Piece(runs, [run.size for run in runs]) for runs in windows]

    def supported(self, call: Call, pieces: list[Piece]) -> bool:
        x = call.input
        rank = len(pieces[0].shape) if "rank-of-output-checked" in self.bugs else x.ndim
        if call.dtype not in DEVICE_TYPES or rank > RANK or x.size == 0:
            return False
        if call.index_mode != "constant" and "indices-baked-in" not in self.bugs:
            return False
        *outer, channels = pad4(x.shape, 1)
        return max(*outer, channels * max(x.itemsize // 4, 1)) <= MAX_EXTENT or "extent-limit-unchecked" in self.bugs

    def crop(self, source: Surface, origin: list[int], extent: list[int]) -> Surface:
        """The driver's crop, issued in bands of rows that fit its local memory."""
        origin, extent = [v & MAX_EXTENT for v in origin], [v & MAX_EXTENT for v in extent]
        out, steps = allocate(extent, source.data.dtype), dense(source.data.shape)
        n, top, w, c = origin
        if extent[3] % LANES == 0 and (c % LANES == 0 or "vector-crop-unaligned" in self.bugs):
            c = c // LANES * LANES  # the vector mode addresses whole vectors
        for row in range(0, extent[1], BAND_ROWS):
            sizes = [extent[0], min(BAND_ROWS, extent[1] - row), *extent[2:]]
            base = n * steps[0] + (top + row) * steps[1] + w * steps[2] + c
            out.data[:, row : row + BAND_ROWS, :, : extent[3]] = load(source.data.ravel(), base, sizes, steps, "crop")
        return out

    def gather(self, source: Surface, axis: int, table: Array, is_float: bool) -> Surface:
        """The driver's gather. It saturates indices to the axis."""
        out = allocate([len(table) if a == axis else n for a, n in enumerate(source.dims)], source.data.dtype)
        values = source.data[..., : source.dims[3]].take(table, axis, mode="clip")
        if is_float and "relaxed-gather" in self.bugs:
            with np.errstate(all="ignore"):
                values = values.view(np.float32).astype(np.float16).astype(np.float32).view(np.uint32)
        out.data[..., : out.dims[3]] = values
        return out

    def lower(self, source: Surface, runs: list[Run], words: int, is_float: bool) -> Surface:
        """One crop for the contiguous axes, then a gather for each strided one."""
        runs = runs[-RANK:]
        steps = [abs(run.step) if "reverse-taken-as-crop" in self.bugs else run.step for run in runs]
        strided = [step != 1 and run.size > 1 for run, step in zip(runs, steps, strict=True)]
        starts = [0 if skip else run.start for run, skip in zip(runs, strided, strict=True)]
        origin = (starts + [0] * RANK)[:RANK] if "origin-padded-behind" in self.bugs else pad4(starts, 0)
        extent = pad4([run.size for run in runs], 1)
        origin[3] *= 1 if "wide-origin-unscaled" in self.bugs else words
        extent[3] *= words
        gathers = {a + RANK - len(runs): run for a, run in enumerate(runs) if strided[a]}
        extent = [source.dims[a] if a in gathers else n for a, n in enumerate(extent)]
        out = self.crop(source, origin, extent) if any(origin) or extent != source.dims else source
        for axis, run in gathers.items():
            table: Array = (0 if "table-omits-start" in self.bugs else run.start) + run.step * np.arange(run.size)
            if axis == 3 and words == 2:
                second = run.step if "wide-table-steps-words" in self.bugs else 1
                table = np.stack([2 * table, 2 * table + second], axis=1).ravel()
            out = self.gather(out, axis, table, is_float)
        return out

    def download(self, source: Surface, piece: Piece, dtype: Any, flip: int) -> Array:
        steps = dense(source.dims if "download-dense-pitch" in self.bugs else source.data.shape)
        out = np.zeros(prod(piece.shape), dtype)
        values = load(source.data.ravel(), 0, source.dims, steps, "download").ravel() ^ flip
        if values.nbytes > out.nbytes:
            raise Crashed("download: write past the output")
        out.view(values.dtype)[: values.size] = values
        return out.reshape(piece.shape)

    def on_device(self, call: Call, pieces: list[Piece]) -> list[Array]:
        x = call.input
        words = max(x.itemsize // 4, 1)  # the driver has no 64-bit type, and its only quantized byte is unsigned
        flip = 0x80 if call.dtype == "int8" and call.quantization else 0
        data = x.ravel()[: prod(pad4(x.shape, 1))].reshape(pad4(x.shape, 1)).view(f"u{x.itemsize // words}")
        source = allocate(data.shape, data.dtype)
        source.data[..., : data.shape[3]] = data ^ flip
        outputs = []
        for piece in pieces:
            forward = "alias-ignores-step" in self.bugs or all(run.step > 0 or run.size == 1 for run in piece.runs)
            if 0 in piece.shape and "empty-output-dispatched" not in self.bugs:
                outputs.append(np.zeros(piece.shape, x.dtype))
            elif prod(piece.shape) == x.size and forward:
                outputs.append(self.download(source, piece, x.dtype, 0 if "sign-flip-kept" in self.bugs else flip))
            else:
                result = self.lower(source, piece.runs, words, call.dtype == "float32")
                outputs.append(self.download(result, piece, x.dtype, flip))
        return outputs

    def on_host(self, x: Array, piece: Piece) -> Array:
        if 0 in piece.shape:
            return np.zeros(piece.shape, x.dtype)
        runs, dims = list(piece.runs), list(x.shape)
        while len(runs) > 1 and runs[-2].step == 1 and runs[-1].size == dims[-1]:
            if runs[-1].step != 1 and "host-merge-ignores-step" not in self.bugs:
                break
            runs[-2:] = [Run(runs[-2].start * dims[-1], runs[-2].size * dims[-1])]
            dims[-2:] = [dims[-2] * dims[-1]]
        axes = list(zip(runs, dense(dims), strict=True))
        base = sum(run.start * pitch for run, pitch in axes)
        base *= x.itemsize if "host-offset-in-bytes" in self.bugs else 1
        sizes, steps = [run.size for run in runs], [run.step * pitch for run, pitch in axes]
        values = load(x.ravel().view(f"u{x.itemsize}"), base, sizes, steps, "host copy")
        return values.flatten().view(x.dtype).reshape(piece.shape)

    def run(self, call: Call) -> list[Array]:
        if call.context or call.dtype not in HOST_TYPES:
            return reference.run(call)
        pieces = self.parse(call)
        if any(prod(piece.shape) > 1 << 30 for piece in pieces):
            raise Refused("cannot allocate the output")
        if not self.supported(call, pieces):
            return [self.on_host(call.input, piece) for piece in pieces]
        first = decoy(call)  # the driver's graph is compiled once, at the first invocation
        return self.on_device(call, self.parse(first) if first else pieces)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The delegate with these bugs on."""
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {sorted(unknown)}")
    return Delegate(bugs).run
