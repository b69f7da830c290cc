"""The driver of a camera chip's neural engine, with a model of the engine that runs its command lists.
It maps each tensor to NHWC, cuts the copy into tiles that fit on-chip memory, and writes the registers for each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "rest-from-nhwc": "SLICE resolves size -1 against the shape padded to NHWC, indexed by the unpadded axis.",
    "int64-as-words": "SLICE reads an int64 begin vector as consecutive int32 words.",
    "crop-end-unchecked": "SLICE compares size with the length, and not with what is left after begin.",
    "begin-at-end-refused": "SLICE requires begin < length, which rules out an empty crop at the end.",
    "end-mask-nibble": "STRIDED_SLICE keeps four bits of end_mask, one for each of N, H, W and C.",
    "mirror-begin-clamp": "A backward range clamps begin to 0 from below, instead of -1.",
    "offset-as-length": "With offset, end is taken as a number of elements, and so is multiplied by the stride.",
    "coordinates-int16": "The begin of a range is saturated to the 16 bits of an image coordinate.",
    "ellipsis-counts-new-axes": "The span of an ellipsis treats later new axes as if they took input axes.",
    "shrink-bit-by-axis": "The shrink mask is indexed by the input axis, and not by the entry.",
    "shrink-keeps-stride": "A shrunk axis is counted as the range begin:begin+1 with a division that rounds down.",
    "axis-from-four": "A negative split axis has at most 4 added, the rank of NHWC.",
    "split-even-start": "SPLIT rounds the start of each piece down to even, as a crop of a YUV 4:2:0 frame must.",
    "split-power-of-two": "SPLIT tests divisibility with a bit mask, which is right only for powers of two.",
    "rest-advances-raw": "SPLIT_V adds up the starts from the sizes as given, with -1 still in place.",
    "short-sum-accepted": "SPLIT_V only checks that the sizes do not exceed the axis.",
    "empty-piece-keeps-slot": "An empty output is skipped without moving on to the next output buffer.",
    "word-axis-mirrored": "The axis that holds the two words of a 64-bit element inherits the last axis's direction.",
    "fold-mirrored": "Folding takes an inner axis for whole when its count is its length, even if it is mirrored.",
    "fold-start-unscaled": "Folding scales the outer axis's length and count by the inner length, but not its start.",
    "host-loop-step": "The host's loop over the axes outside NHWC leaves out their steps.",
    "budget-unpadded": "The tile size is chosen from the channel bytes before they are padded to bricks.",
    "edge-tile-dropped": "The number of tiles on an axis is rounded down, so a partial tile at the edge is left out.",
    "batch-not-mirrored": "The mirror bits are set for H, W and C, but not for N.",
    "step-byte": "The decimation factor is written to an 8-bit field.",
    "source-pitch-16": "The source pitches are written to 16-bit fields.",
    "rgbx-pitch": "A three-channel uint8 source gets the four-byte pixel pitch of the camera's RGBX frames.",
    "linear-ignores-gap": "The test for one contiguous run looks only at the axis just inside the first long one.",
    "burst-unaligned": "The linear copy is chosen without checking that its source is aligned to a bus word.",
    "shadow-survives-submit": "The shadow registers are kept after a submit, although the engine resets its own.",
    "float-through-alu": "The bypass bit is not set for float32, so the output stage flushes subnormals.",
    "symmetric-clamp": "Quantized int8 gets the output clamp meant for weights, -127 to 127.",
}

DTYPES = ("bool", "int8", "uint8", "int16", "uint16", "float16", "int32", "uint32", "float32", "int64", "float64")
MAX_RANK = 6
SRAM = 16 * 1024  # bytes of on-chip memory
BRICK = 16  # on chip, a pixel's channels are padded to this many bytes
BUS = 4  # the linear copy ignores source address bits below this
PAGE = 4096
LIST_LENGTH = 32  # commands in one submit
FILL = 0xCD

On = frozenset[str]
Registers = dict[str, Any]
RESET: Registers = {
    "op": "tile", "src": 0, "dst": 0, "buffer": 0, "word": 1, "stage": "bypass", "bytes": 0,
    "size": (1, 1, 1, 1), "src_pitch": (0, 0, 0, 0), "dst_pitch": (0, 0, 0, 0), "mirror": (False,) * 4,
}  # fmt: skip


class Axis(NamedTuple):
    length: int
    start: int
    step: int
    taken: int


class Crop(NamedTuple):
    axes: list[Axis]
    shape: list[int]


def whole(length: int) -> Axis:
    return Axis(length, 0, 1, length)


def round_up(n: int, unit: int) -> int:
    return -(-n // unit) * unit


def pitches(lengths: list[int], word: int) -> list[int]:
    return [word * prod(lengths[i + 1 :]) for i in range(len(lengths))]


def parse_slice(call: Call, on: On) -> list[Crop]:
    shape, begins, sizes = call.input.shape, list(call.params.begin), call.params.size
    if not len(begins) == len(sizes) == len(shape):
        raise Refused("begin and size need one entry per axis")
    if call.index_dtype == "int64" and "int64-as-words" in on:
        begins = np.array(begins, np.int64).view(np.int32)[: len(shape)].tolist()
    nhwc = (1,) * (4 - len(shape)) + shape
    axes = []
    for i, (n, begin, size) in enumerate(zip(shape, begins, sizes, strict=True)):
        if not 0 <= begin <= n - ("begin-at-end-refused" in on):
            raise Refused("the crop begins outside the tensor")
        if size == -1:
            size = (nhwc[i] if "rest-from-nhwc" in on else n) - begin
        if not 0 <= size <= (n if "crop-end-unchecked" in on else n - begin):
            raise Refused("the crop does not fit the tensor")
        axes.append(Axis(n, begin, 1, size))
    return [Crop(axes, [a.taken for a in axes])]


def parse_range(p: Any, i: int, n: int, on: On) -> Axis:
    begin, end, step = p.begin[i], p.end[i], p.strides[i]
    open_begin = p.begin_mask >> i & 1
    open_end = (p.end_mask & 0xF if "end-mask-nibble" in on else p.end_mask) >> i & 1
    if p.offset:
        end = begin + (end * step if "offset-as-length" in on else end)
    if "coordinates-int16" in on:
        begin = max(-0x8000, min(begin, 0x7FFF))
    begin, end = (v + n if v < 0 else v for v in (begin, end))
    if step > 0:
        first = 0 if open_begin else max(0, min(begin, n))
        stop = n if open_end else max(0, min(end, n))
    else:
        first = n - 1 if open_begin else min(max(begin, 0 if "mirror-begin-clamp" in on else -1), n - 1)
        stop = -1 if open_end else min(max(end, -1), n - 1)
    return Axis(n, first, step, max(0, -((first - stop) // step)))


def parse_strided_slice(call: Call, on: On) -> list[Crop]:
    p, lengths = call.params, call.input.shape
    entries = len(p.begin)
    if not entries == len(p.end) == len(p.strides) or entries > 31:
        raise Refused("begin, end and strides must be equally long, with at most 31 entries")
    if (p.ellipsis_mask & 0xFFFFFFFF).bit_count() > 1:
        raise Refused("more than one ellipsis")
    dots, new = p.ellipsis_mask, p.new_axis_mask
    kinds = ["dots" if dots >> i & 1 else "new" if new >> i & 1 else "index" for i in range(entries)]
    if kinds.count("index") > len(lengths):
        raise Refused("more entries than axes")
    axes: list[Axis] = []
    shape: list[int] = []
    for i, kind in enumerate(kinds):
        if kind == "dots":
            later = entries - i - 1 if "ellipsis-counts-new-axes" in on else kinds[i:].count("index")
            span = lengths[len(axes) : max(0, len(lengths) - later)]
            axes += map(whole, span)
            shape += span
        elif kind == "new":
            shape.append(1)
        elif p.strides[i] == 0:
            raise Refused("a stride is 0")
        elif p.shrink_axis_mask >> (len(axes) if "shrink-bit-by-axis" in on else i) & 1:
            n = lengths[len(axes)]
            if p.strides[i] < 0 or not -n <= p.begin[i] < n:
                raise Refused("a shrunk axis needs a positive stride and an index inside it")
            axes.append(Axis(n, p.begin[i] % n, 1, 1 // p.strides[i] if "shrink-keeps-stride" in on else 1))
        else:
            axes.append(parse_range(p, i, lengths[len(axes)], on))
            shape.append(axes[-1].taken)
    rest = lengths[len(axes) :]
    return [Crop([*axes, *map(whole, rest)], [*shape, *rest])]


def parse_axis(call: Call, on: On) -> int:
    axis: int = call.params.axis
    rank = call.input.ndim
    if axis < 0:
        axis += min(rank, 4) if "axis-from-four" in on else rank
    if not 0 <= axis < rank:
        raise Refused("the axis is out of range")
    return axis


def bands(call: Call, axis: int, starts: list[int], sizes: list[int]) -> list[Crop]:
    crops = []
    for start, size in zip(starts, sizes, strict=False):
        axes = [Axis(n, start, 1, size) if i == axis else whole(n) for i, n in enumerate(call.input.shape)]
        crops.append(Crop(axes, [a.taken for a in axes]))
    return crops


def parse_split(call: Call, on: On) -> list[Crop]:
    axis, parts = parse_axis(call, on), call.params.num_splits
    n = call.input.shape[axis]
    if call.index_dtype != "int32":
        raise Refused("the axis must be int32")
    if parts < 1 or (n & (parts - 1) if "split-power-of-two" in on else n % parts):
        raise Refused("num_splits must divide the axis")
    starts = [i * (n // parts) & (~1 if "split-even-start" in on else ~0) for i in range(parts)]
    return bands(call, axis, starts, [n // parts] * parts)


def parse_split_v(call: Call, on: On) -> list[Crop]:
    axis, given = parse_axis(call, on), call.params.size_splits
    if not given or min(given) < -1 or given.count(-1) > 1:
        raise Refused("there must be sizes, and none negative but for one -1")
    rest = call.input.shape[axis] - sum(size for size in given if size != -1)
    if rest < 0 or (rest > 0 and -1 not in given and "short-sum-accepted" not in on):
        raise Refused("the sizes must add up to the axis")
    sizes = [rest if size == -1 else size for size in given]
    return bands(call, axis, [0, *accumulate(given if "rest-advances-raw" in on else sizes)], sizes)


PARSERS = {"slice": parse_slice, "strided_slice": parse_strided_slice, "split": parse_split, "split_v": parse_split_v}


def to_nhwc(crop: Crop, itemsize: int, on: On) -> list[Axis]:
    """At least four axes. Any before the last four are left to a loop on the host."""
    axes = list(crop.axes)
    if itemsize == 8:  # the engine's widest word has 32 bits
        backward = "word-axis-mirrored" in on and axes and axes[-1].step < 0
        axes.append(Axis(2, 1, -1, 2) if backward else whole(2))
    axes = [a._replace(step=1) if a.taken == 1 else a for a in axes]
    for i in reversed(range(1, len(axes))):  # fold whole axes outwards until the tensor fits
        outer, inner = axes[i - 1], axes[i]
        n = inner.length
        if len(axes) > 4 and outer.step == 1 and (inner.taken == n if "fold-mirrored" in on else inner == whole(n)):
            start = outer.start if "fold-start-unscaled" in on else outer.start * n
            axes[i - 1 : i + 1] = [Axis(outer.length * n, start, 1, outer.taken * n)]
    return [whole(1)] * (4 - len(axes)) + axes


def is_linear(axes: list[Axis], on: On) -> bool:
    first = next((i for i, a in enumerate(axes) if a.taken > 1), len(axes))
    inside = axes[first + 1 : first + 2] if "linear-ignores-gap" in on else axes[first + 1 :]
    return all(a.step == 1 for a in axes) and all(a.taken == a.length for a in inside)


def tile_size(counts: list[int], word: int, on: On) -> list[int]:
    """Fills on-chip memory with channels first, then columns, rows and batches."""
    tile = [min(counts[3], SRAM // word)]
    room = SRAM // (tile[0] * word if "budget-unpadded" in on else round_up(tile[0] * word, BRICK))
    for count in reversed(counts[:3]):
        tile.insert(0, min(count, room))
        room //= tile[0]
    return tile


def plan(call: Call, crop: Crop, on: On) -> Iterator[Registers]:
    """The registers of each command that one output needs."""
    word = min(call.input.itemsize, 4)
    axes = to_nhwc(crop, call.input.itemsize, on)
    counts = [a.taken for a in axes]
    source, target = pitches([a.length for a in axes], word), pitches(counts, word)
    corner = sum(a.start * pitch for a, pitch in zip(axes, source, strict=True))
    if is_linear(axes, on) and (corner % BUS == 0 or "burst-unaligned" in on):
        yield {"op": "linear", "src": corner, "dst": 0, "bytes": prod(counts) * word}
        return
    stage = "bypass"
    if call.dtype == "float32" and "float-through-alu" in on:
        stage = "float"
    if call.dtype == "int8" and call.quantization and "symmetric-clamp" in on:
        stage = "clamp"
    steps = [abs(a.step) & 0xFF if "step-byte" in on else abs(a.step) for a in axes[-4:]]
    src_pitch, dst_pitch = source[-4:], target[-4:]
    if call.dtype == "uint8" and axes[-1].length == 3 and "rgbx-pitch" in on:
        src_pitch[2] = 4
    src_pitch = [step * pitch for step, pitch in zip(steps, src_pitch, strict=True)]
    if "source-pitch-16" in on:
        src_pitch = [pitch & 0xFFFF for pitch in src_pitch]
    mirror = (axes[-4].step < 0 and "batch-not-mirrored" not in on, *(a.step < 0 for a in axes[-3:]))
    common = {"op": "tile", "word": word, "stage": stage, "src_pitch": tuple(src_pitch), "dst_pitch": tuple(dst_pitch)}
    host = len(axes) - 4
    tile = [1] * host + tile_size(counts[-4:], word, on)
    ends = [n // t * t if "edge-tile-dropped" in on else n for n, t in zip(counts, tile, strict=True)]
    for position in product(*(range(0, end, t) for end, t in zip(ends, tile, strict=True))):
        size = [min(t, count - at) for t, count, at in zip(tile, counts, position, strict=True)]
        src, dst = corner, 0
        for i, (a, at) in enumerate(zip(axes, position, strict=True)):
            src += (at if i < host and "host-loop-step" in on else at * a.step) * source[i]
            if a.step < 0:  # loads run upwards from the lowest address, and the store mirrors
                src += (size[i] - 1) * a.step * source[i]
            dst += at * target[i]
        yield {**common, "src": src, "dst": dst, "size": tuple(size[-4:]), "mirror": mirror}


def window(memory: Array, at: int, size: tuple[int, ...], pitch: tuple[int, ...], word: int, site: str) -> Array:
    last = at + sum((n - 1) * step for n, step in zip(size, pitch, strict=True))
    if at < 0 or last + word > memory.size:
        raise Crashed(site)
    return np.ndarray(size, f"u{word}", memory, at, pitch)


def submit(commands: list[Registers], source: Array, buffers: list[Array]) -> None:
    """The engine. It starts each list from its reset state."""
    r = dict(RESET)
    for writes in commands:
        r.update(writes)
        target, word, size = buffers[r["buffer"]], r["word"], r["size"]
        if r["op"] == "linear":
            run = window(source, r["src"] // BUS * BUS, (r["bytes"],), (1,), 1, "read fault")
            window(target, r["dst"], run.shape, (1,), 1, "write fault")[...] = run
            continue
        if prod(size[:3]) * round_up(size[3] * word, BRICK) > SRAM:
            raise Crashed("on-chip memory overrun")
        tile = window(source, r["src"], size, r["src_pitch"], word, "read fault").copy()
        if r["stage"] == "float":
            tile[(tile & 0x7F800000) == 0] &= 0x80000000
        elif r["stage"] == "clamp":
            tile[tile == 0x80] = 0x81
        tile = np.flip(tile, tuple(i for i in range(4) if r["mirror"][i]))
        window(target, r["dst"], size, r["dst_pitch"], word, "write fault")[...] = tile


def drive(call: Call, on: On) -> list[Array]:
    x = call.input
    crops = PARSERS[call.op](call, on)
    lengths = [prod(crop.shape) * x.itemsize for crop in crops]
    if max(lengths) > 2 * x.nbytes + PAGE:
        raise Refused("an output does not fit the carve-out")
    source = np.full(round_up(x.nbytes, PAGE), FILL, np.uint8)  # the engine sees whole pages
    source[: x.nbytes] = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
    buffers: list[Array] = [np.full(round_up(n, BRICK), FILL, np.uint8) for n in lengths]
    commands: list[Registers] = []
    shadow, slot = dict(RESET), 0
    for crop in crops:
        if any(a.taken == 0 for a in crop.axes):  # the size registers cannot hold 0
            slot += "empty-piece-keeps-slot" not in on
            continue
        for registers in plan(call, crop, on):
            # A command writes only the registers that change.
            commands.append({k: v for k, v in {**registers, "buffer": slot}.items() if shadow[k] != v})
            shadow.update(commands[-1])
            if len(commands) == LIST_LENGTH:
                submit(commands, source, buffers)
                commands = []
                if "shadow-survives-submit" not in on:
                    shadow = dict(RESET)
        slot += 1
    submit(commands, source, buffers)
    return [b[:n].view(x.dtype).reshape(crop.shape) for b, n, crop in zip(buffers, lengths, crops, strict=True)]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in DTYPES or call.input.ndim > MAX_RANK:
            return reference.run(call)  # the CPU takes what the engine cannot
        return drive(call, on)

    return run
