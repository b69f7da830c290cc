"""Imitates a vendor's graph compiler that lowers the four operators to an accelerator's crop, gather and reshape
layers: a parser with shape inference, lowering to four-dimensional layers, peephole rewrites and a layer simulator."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "slice-negative-begin-wrapped": "SLICE passes begin through the importer's helper that wraps negative indices.",
    "slice-end-clipped": "SLICE clips its end to the axis, as the ONNX importer does, instead of checking it.",
    "slice-zero-size-open": "SLICE takes size <= 0, not size < 0, to mean the rest of the axis.",
    "constant-narrowed": "The constant reader narrows int64 indices to int32 without a range check.",
    "end-zero-open": "An end of 0 is taken for an absent end, which is how the graph stores a masked one.",
    "ellipsis-one-axis": "The ellipsis is expanded by an if instead of a loop, so it takes at most one axis.",
    "masked-end-minus-one": "A masked end with a negative stride is written as -1, and later wrapped like any index.",
    "masked-begin-zero": "A masked begin is 0 whatever the sign of the stride.",
    "offset-not-parsed": "The parser does not read the offset option.",
    "shrink-uses-end": "A shrunk axis is parsed as the range from begin to begin + 1, which is empty for -1.",
    "extent-floor": "Shape inference rounds the extent of a backwards range down instead of up.",
    "new-axis-position": "New axes are inserted at their entry's position, which ignores shrunk axes and the ellipsis.",
    "scalar-promoted": "Shape inference gives a rank-0 result the shape [1], and the output keeps it.",
    "split-axis-modulo": "The split axis is normalised with a modulo before its range is checked.",
    "split-start-assigned": "The start of a split's next piece is assigned the last size, not advanced by it.",
    "split-v-running-rest": "The -1 size takes what the earlier sizes leave, without the later ones.",
    "split-v-short-sum": "Sizes are only checked not to exceed the axis.",
    "empty-outputs-pruned": "Dead-layer removal drops a split's empty pieces from the graph's outputs.",
    "cse-key-without-start": "The key that shares one chain of layers between outputs leaves out the starts.",
    "wide-lanes-by-kind": "Only integers of eight bytes get two lanes, so float64 is narrowed to the float32 engine.",
    "fold-start-unscaled": "Folding a whole axis into the one before it scales the count but not the start.",
    "fold-strided-outer": "A whole axis is folded into the one before it even if that has a step.",
    "thinning-inner-stale": "The inner size of a thinning layer comes from the lengths before the crop.",
    "bounding-box-reversed": "The crop around a backwards range starts at the range's start instead of its last index.",
    "phase-crop-swapped": "A stride lowered to a crop reshapes the axis to [step, count], not [count, step].",
    "noop-crop-by-origin": "A crop is removed as a no-op if its origin is zero and its last axis keeps its length.",
    "identity-gather-by-length": "A gather is removed as the identity if its table is as long as the axis.",
    "gather-table-int8": "Gather tables are packed in signed bytes for axes of up to 256, not 128.",
    "crop-origin-12-bits": "The short crop descriptor is chosen by extents alone, and its origins have 12 bits.",
    "channel-block-origin": "The block-copy crop needs only a multiple of 16 channels, and rounds its origin down.",
    "channel-tail-dropped": "A crop wider than a channel block copies whole blocks only, without the tail.",
    "gather-int32-as-float": "The gather layer sends int32 through its float32 datapath.",
}

ENGINE_TYPES = {"float32", "float16", "float64", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "bool"}
LAYER_RANK, CHANNEL_BLOCK = 4, 16
Flags = frozenset[str]
Dims = tuple[int, ...]


class Cut(NamedTuple):
    """What an output takes from one axis of `length`."""

    length: int
    start: int
    extent: int
    step: int = 1


class Selection(NamedTuple):
    cuts: tuple[Cut, ...]
    shape: Dims


class Layer(NamedTuple):
    kind: str
    source: Dims
    result: Dims
    origin: Dims = ()
    table: Array | None = None  # a gather's indices, on axis 1 of three


def constant(values: Dims, on: Flags) -> Dims:
    return tuple(np.array(values, np.int64).astype(np.int32).tolist()) if "constant-narrowed" in on else values


def parse_slice(p: Any, dims: Dims, on: Flags) -> list[Selection]:
    if not len(p.begin) == len(p.size) == len(dims):
        raise Refused("Slice: begin and size must match the input's rank")
    cuts = []
    for length, begin, size in zip(dims, constant(p.begin, on), constant(p.size, on), strict=True):
        start = begin + length if begin < 0 and "slice-negative-begin-wrapped" in on else begin
        end = length if size < (1 if "slice-zero-size-open" in on else 0) else start + size
        if "slice-end-clipped" in on:
            end = min(end, length)
        if size < -1 or not 0 <= start <= end <= length:
            raise Refused("Slice: the window is outside the input")
        cuts.append(Cut(length, start, end - start))
    return [Selection(tuple(cuts), tuple(cut.extent for cut in cuts))]


def infer_range(length: int, begin: int | None, end: int | None, step: int, on: Flags) -> Cut:
    if begin is None and "masked-begin-zero" in on:
        begin = 0
    if end == 0 and "end-zero-open" in on:
        end = None
    if end is None and step < 0 and "masked-end-minus-one" in on:
        end = -1
    span = range(length)[begin:end:step]
    extent = max((span.stop - span.start) // step, 0) if step < 0 and "extent-floor" in on else len(span)
    return Cut(length, span.start, extent, step if extent > 1 else 1)


def parse_strided_slice(p: Any, dims: Dims, on: Flags) -> list[Selection]:
    if not len(p.begin) == len(p.end) == len(p.strides) < 32:
        raise Refused("StridedSlice: begin, end and strides must have one length")
    masks = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
    kinds = [next((kind for kind, mask in masks if mask & (1 << i)), "range") for i in range(len(p.begin))]
    spare = len(dims) - kinds.count("range") - kinds.count("shrink")
    if kinds.count("ellipsis") > 1 or spare < 0:
        raise Refused("StridedSlice: the index does not fit the input's rank")
    cuts: list[Cut] = []
    shape: list[int] = []
    inserted: list[int] = []
    for i, (kind, begin, end) in enumerate(zip(kinds, constant(p.begin, on), constant(p.end, on), strict=True)):
        if kind == "new":
            inserted.append(i if "new-axis-position" in on else len(shape) + len(inserted))
        elif kind == "ellipsis":
            covered = dims[len(cuts) :][: min(spare, 1) if "ellipsis-one-axis" in on else spare]
            cuts += [Cut(length, 0, length) for length in covered]
            shape += covered
        elif (step := p.strides[i]) == 0:
            raise Refused("StridedSlice: a stride is zero")
        elif kind == "shrink":
            length = dims[len(cuts)]
            if step < 0 or not -length <= begin < length:
                raise Refused("StridedSlice: cannot shrink at this index")
            stop = begin + 1 if begin != -1 or "shrink-uses-end" in on else None
            cuts.append(infer_range(length, begin, stop, 1, on))
        else:
            stop = end + begin if p.offset and "offset-not-parsed" not in on else end
            bounds = None if p.begin_mask & (1 << i) else begin, None if p.end_mask & (1 << i) else stop
            cuts.append(infer_range(dims[len(cuts)], *bounds, step, on))
            shape.append(cuts[-1].extent)
    shape += dims[len(cuts) :]
    cuts += [Cut(length, 0, length) for length in dims[len(cuts) :]]
    for position in inserted:
        shape.insert(position, 1)
    return [Selection(tuple(cuts), tuple(shape or [1] if "scalar-promoted" in on else shape))]


def infer_sizes(sizes: Dims, length: int, on: Flags) -> Dims:
    if not sizes or min(sizes) < -1 or sizes.count(-1) > 1:
        raise Refused("SplitV: malformed size_splits")
    known = sum(size for size in sizes if size > 0)
    if known > length or (known < length and -1 not in sizes and "split-v-short-sum" not in on):
        raise Refused("SplitV: the sizes do not add up to the axis")
    if -1 in sizes:
        at = sizes.index(-1)
        sizes = (*sizes[:at], length - (sum(sizes[:at]) if "split-v-running-rest" in on else known), *sizes[at + 1 :])
    return sizes


def parse_split(call: Call, dims: Dims, on: Flags) -> list[Selection]:
    p = call.params
    axis = p.axis % len(dims) if dims and "split-axis-modulo" in on else p.axis
    if not -len(dims) <= axis < len(dims):
        raise Refused("Split: the axis is out of range")
    if call.op == "split_v":
        sizes = infer_sizes(constant(p.size_splits, on), dims[axis], on)
    elif call.index_dtype != "int32" or p.num_splits < 1 or dims[axis] % p.num_splits:
        raise Refused("Split: needs an int32 axis that num_splits divides")
    else:
        sizes = (dims[axis] // p.num_splits,) * p.num_splits
    cuts, pieces, start = [Cut(length, 0, length) for length in dims], [], 0
    for size in sizes:
        cuts[axis] = Cut(dims[axis], start, size)
        start = size if "split-start-assigned" in on else start + size
        if size or "empty-outputs-pruned" not in on:
            pieces.append(Selection(tuple(cuts), tuple(cut.extent for cut in cuts)))
    return pieces


def fold_axes(cuts: tuple[Cut, ...], on: Flags) -> list[Cut]:
    """Only while the rank is above a layer's, so that feature maps keep their layout."""
    folded = [Cut(1, 0, 1)] * (LAYER_RANK - len(cuts)) + list(cuts)
    for i in range(len(folded) - 1, 0, -1):
        outer, n = folded[i - 1], folded[i].length
        if len(folded) > LAYER_RANK and folded[i] == Cut(n, 0, n) and (outer.step == 1 or "fold-strided-outer" in on):
            start = outer.start if "fold-start-unscaled" in on else outer.start * n
            folded[i - 1 : i + 1] = [Cut(outer.length * n, start, outer.extent * n, outer.step)]
    return folded


def lower(selection: Selection, on: Flags) -> list[Layer]:
    """Crops the bounding box, then thins or reverses each axis that has a step."""
    cuts, layers = fold_axes(selection.cuts, on), []
    lengths = tuple(cut.length for cut in cuts)
    box = [(cut.extent - 1) * abs(cut.step) + 1 for cut in cuts]
    origin = [
        c.start if "bounding-box-reversed" in on else min(c.start, c.start + (c.extent - 1) * c.step) for c in cuts
    ]
    for axis, cut in enumerate(cuts):  # a box of whole strides can be thinned without a table
        if cut.step > 1 and cut.start + cut.extent * cut.step <= cut.length:
            box[axis] = cut.extent * cut.step
    lead = len(cuts) - LAYER_RANK + 1 if len(cuts) > LAYER_RANK else 0
    for axis in range(lead):
        outer = math.prod(box[:axis])
        inner = math.prod(lengths[axis + 1 :])
        source, result = (1, outer, lengths[axis], inner), (1, outer, box[axis], inner)
        layers.append(Layer("crop", source, result, (0, 0, origin[axis], 0)))
    batch = (math.prod(box[:lead]),) if lead else ()
    layers.append(Layer("crop", batch + lengths[lead:], (*batch, *box[lead:]), (*[0] * len(batch), *origin[lead:])))
    for axis, cut in enumerate(cuts):
        outer = math.prod(box[:axis])
        inner = math.prod(lengths[axis + 1 :] if "thinning-inner-stale" in on else box[axis + 1 :])
        if cut.step > 1 and box[axis] == cut.extent * cut.step:
            split, kept = (cut.extent, cut.step), (cut.extent, 1)
            if "phase-crop-swapped" in on:
                split, kept = split[::-1], kept[::-1]
            layers.append(Layer("crop", (outer, *split, inner), (outer, *kept, inner), (0, 0, 0, 0)))
        elif cut.step != 1:
            table = np.arange(box[axis])[:: cut.step]
            if box[axis] <= (256 if "gather-table-int8" in on else 128):
                table = table.astype(np.int8)
            layers.append(Layer("gather", (outer, box[axis], inner), (outer, cut.extent, inner), table=table))
        box[axis] = cut.extent
    return layers


def rewrite(layers: list[Layer], dims: Dims, on: Flags) -> list[Layer]:
    """Removes layers that do nothing, and puts a reshape wherever two neighbours disagree on the shape."""
    program = []
    for layer in layers:
        if layer.table is not None:
            identity = np.array_equal(layer.table, np.arange(layer.source[1]))
            idle = layer.table.size == layer.source[1] if "identity-gather-by-length" in on else identity
        else:
            compared = slice(-1 if "noop-crop-by-origin" in on else 0, None)
            idle = not any(layer.origin) and layer.source[compared] == layer.result[compared]
        if not idle:
            program += [layer] if dims == layer.source else [Layer("reshape", dims, layer.source), layer]
            dims = layer.result
    return program


def sim_reshape(x: Array, dims: Dims) -> Array:
    """A new descriptor on the same buffer. The scratch memory after it is zeroed."""
    missing = math.prod(dims) - x.size
    if missing > 4096:
        raise Crashed("npu: DMA fault")
    flat = np.concatenate([x.ravel(), np.zeros(missing, x.dtype)]) if missing > 0 else x.ravel()
    return flat[: math.prod(dims)].reshape(dims)


def sim_crop(x: Array, layer: Layer, on: Flags) -> Array:
    """Positions outside the source read as zero padding."""
    origin, out = layer.origin, np.zeros(layer.result, x.dtype)
    if max(layer.result if "crop-origin-12-bits" in on else layer.result + origin) < 4096:
        origin = tuple(at & 0xFFF for at in origin)
    (n, h, w, c), (batches, rows, columns, channels) = origin, layer.result
    if channels % CHANNEL_BLOCK == 0 and (c % CHANNEL_BLOCK == 0 or "channel-block-origin" in on):
        c = c // CHANNEL_BLOCK * CHANNEL_BLOCK
    if channels > CHANNEL_BLOCK and "channel-tail-dropped" in on:
        channels -= channels % CHANNEL_BLOCK
    window = x[n : n + batches, h : h + rows, w : w + columns, c : c + channels]
    out[tuple(slice(size) for size in window.shape)] = window
    return out


def sim_gather(x: Array, table: Array, dtype: str, on: Flags) -> Array:
    """The engine saturates indices to the axis."""
    out = np.take(x, table.astype(np.intp), axis=1, mode="clip")
    if dtype == "int32" and "gather-int32-as-float" in on:
        rounded = out.view(np.int32).astype(np.float32).astype(np.int64)
        return np.minimum(rounded, 2**31 - 1).astype(np.uint32)
    return out


def execute(selection: Selection, x: Array, dtype: str, on: Flags) -> Array:
    if 0 in selection.shape:
        return np.empty(selection.shape, x.dtype)
    if any(cut.extent == 0 for cut in selection.cuts):
        raise Refused("Crop: an extent is zero")
    lanes = 2 if x.itemsize == 8 and (x.dtype.kind == "i" or "wide-lanes-by-kind" not in on) else 1
    with np.errstate(all="ignore"):
        loaded = x.astype(np.float32) if x.itemsize // lanes == 8 else x
        data = loaded.ravel().view(f"u{loaded.itemsize // lanes}")
        cuts = (*selection.cuts, Cut(2, 0, 2)) if lanes == 2 else selection.cuts
        for layer in rewrite(lower(selection._replace(cuts=cuts), on), data.shape, on):
            if layer.kind == "reshape":
                data = sim_reshape(data, layer.result)
            else:
                data = sim_crop(data, layer, on) if layer.table is None else sim_gather(data, layer.table, dtype, on)
        data = sim_reshape(data, (math.prod(selection.shape) * lanes,))
        return data.view(loaded.dtype).astype(x.dtype).reshape(selection.shape)


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with these bugs on."""
    on = frozenset(bugs)
    if not on <= BUGS.keys():
        raise ValueError(f"no such bug: {', '.join(sorted(on - BUGS.keys()))}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in ENGINE_TYPES:
            return reference.run(call)
        parser = {"slice": parse_slice, "strided_slice": parse_strided_slice}.get(call.op)
        dims = call.input.shape
        shared: dict[object, Array] = {}
        outputs = []
        for selection in parser(call.params, dims, on) if parser else parse_split(call, dims, on):
            key = selection.shape if "cse-key-without-start" in on else selection
            if key not in shared:
                shared[key] = execute(selection, call.input, call.dtype, on)
            outputs.append(shared[key])
        return outputs

    return run
