"""An ahead-of-time compiler for a phone's DSP. It pads channels to whole vectors, keeps tensors in a scratch memory,
and turns each slice into a DMA descriptor or into the read pattern of the next layer."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from sliceoracle.contexts.evaluation import CUTS, evaluate, read_cut, run_node, trace
from sliceoracle.dtypes import DTYPES, Array, Shape
from sliceoracle.graph import Builtin as B
from sliceoracle.graph import Graph, Node, PerChannel, Tensor

BUGS: dict[str, str] = {
    "chain-ignores-dropped-axis": "Two cuts are merged axis by axis although the first one changes the rank.",
    "part-check-skips-last-index": "A cut is handed to the part of a concatenation that holds its first index.",
    "dead-piece-shifts-windows": "Unread pieces are dropped before the rest are paired with their windows.",
    "windows-cached-by-operands": "Resolved windows are cached by the index tensors, without the input's shape.",
    "twin-key-omits-source": "Equal descriptors are shared even if they read different tensors.",
    "chain-start-not-scaled": "Merging two cuts does not multiply the second's start by the first's step.",
    "seams-assume-equal-parts": "A cut of a concatenation takes part i to start at i times its own length.",
    "crop-keeps-pad-offset": "A cut that removes a PAD's border stays in the padded coordinates.",
    "pruned-filter-keeps-scales": "Pruned filters take their per-channel scales from channel 0 on.",
    "sunk-layer-takes-output-scale": "The cut above a sunk layer gets the quantisation of the cut below it.",
    "sunk-constant-not-offset": "A sunk layer's constant operand is shortened, but read from its start.",
    "sunk-transpose-inverts-order": "A cut is moved above a TRANSPOSE with the inverse permutation.",
    "sunk-broadcast-is-cut": "A sunk layer's input is cut on an axis on which it is broadcast.",
    "halo-from-parent": "A padded layer may read a cropped view, so its border is the parent's data.",
    "channel-step-in-pattern": "The MAC array may read a view that skips channels; it loads adjacent lanes.",
    "read-output-not-pinned": "An output that a layer also reads lives only until that layer.",
    "reshape-of-view-is-free": "RESHAPE is made an alias without a check that its input is dense.",
    "operands-share-pitch": "The elementwise kernel walks both operands with the pitches of the first.",
    "negative-pitch-in-pattern": "A reversed view is handed to a layer, whose pitch registers are unsigned.",
    "unaligned-channel-start": "The MAC array may read a view that starts within a vector; it drops the low bits.",
    "matrix-pitch-from-depth": "FULLY_CONNECTED works out its pitches from the shape, not from the view.",
    "view-does-not-hold-buffer": "The readers of a view do not extend the life of the buffer under it.",
    "in-place-ignores-aliases": "An activation overwrites its operand although another alias of it is still live.",
    "fence-on-first-operand": "A layer waits only for the DMA of its first operand.",
}

LANES = 4
LINE = 64  # bytes; every buffer starts on a line
UNARY = {B.RELU, B.RELU6, B.LEAKY_RELU, B.LOGISTIC, B.TANH, B.ABS, B.NEG}
BINARY = {B.ADD, B.SUB, B.MUL, B.DIV, B.MAXIMUM, B.MINIMUM, B.SQUARED_DIFFERENCE}
POINTWISE = UNARY | BINARY | {B.QUANTIZE, B.DEQUANTIZE}
MAC = {B.CONV_2D, B.DEPTHWISE_CONV_2D, B.FULLY_CONNECTED}
WINDOWED = {B.CONV_2D, B.DEPTHWISE_CONV_2D, B.MAX_POOL_2D, B.AVERAGE_POOL_2D}
RESHAPES = {B.RESHAPE, B.EXPAND_DIMS}
PATTERNED = POINTWISE | MAC | WINDOWED | RESHAPES | {B.SUM, B.MEAN, B.REDUCE_MAX}
INDEXED = {B.PAD, B.TRANSPOSE}  # the passes read their second operand

Axes = tuple[range, ...]
Bugs = frozenset[str]


class Cut(NamedTuple):
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    axes: Axes
    code: int = -1


class View(NamedTuple):
    root: str  # the tensor that owns the buffer
    offset: int  # in elements, as the pitches are
    shape: Shape
    pitches: Shape
    room: tuple[int, ...] = (0, 0, 0, 0)  # the parent's rows above and below, and its columns left and right


Op = Node | Cut


def dims(tensor: Tensor) -> Shape:
    return tensor.shape or ()


def counts(axes: Axes) -> Shape:
    return tuple(map(len, axes))


def shifted(r: range, by: int) -> range:
    return range(r.start + by, r.stop + by, r.step)


def inside(r: range, length: int) -> bool:
    return 0 <= r[0] < length and 0 <= r[-1] < length


def padded(shape: Shape) -> Shape:
    return (*shape[:-1], -(-shape[-1] // LANES) * LANES) if shape else ()


def dense(shape: Shape) -> Shape:
    return tuple(prod(padded(shape)[axis + 1 :]) for axis in range(len(shape)))


def lower(graph: Graph, inputs: list[Array], bugs: Bugs) -> tuple[list[Op], dict[str, Tensor]]:
    """Fixes shapes and indices, folds constants, and makes one cut of each piece."""
    values = trace(graph, inputs)
    bound = {t.name for node in graph.nodes if node.code in INDEXED for t in node.inputs[1:]}
    read = {t.name for node in graph.nodes for t in node.inputs} | {t.name for t in graph.outputs}
    live = {t.name for t in graph.inputs if values[t.name].size} - bound
    for node in graph.nodes:
        data = [node.inputs[CUTS[node.code].OPERANDS.index("input")]] if node.code in CUTS else node.inputs
        if node.code != B.SHAPE and any(t.name in live for t in data):
            live |= {t.name for t in node.outputs if values[t.name].size} - bound
    known = ((t, values[t.name]) for t in graph.tensors if t.name in values)
    tensors = {t.name: t._replace(shape=x.shape, data=None if t.name in live else x) for t, x in known}
    ops: list[Op] = []
    resolved: dict[object, list[Axes]] = {}
    for node in graph.nodes:
        ins, outs = (tuple(tensors[t.name] for t in group) for group in (node.inputs, node.outputs))
        if node.code not in CUTS:
            ops.append(node._replace(inputs=ins, outputs=outs))
            continue
        x, params = read_cut(node, [values[t.name] for t in ins])
        source = ins[CUTS[node.code].OPERANDS.index("input")]
        extent = None if "windows-cached-by-operands" in bugs else x.shape
        key = (node.code, node.options, tuple(t.name for t in ins if t is not source), extent)
        windows = resolved.setdefault(key, [window.axes for window in params.resolve(x.shape)])
        if "dead-piece-shifts-windows" in bugs:
            outs = tuple(t for t in outs if t.name in read)
        ops += [Cut((source,), (t,), axes) for t, axes in zip(outs, windows, strict=False)]
    return [op for op in ops if any(t.data is None for t in op.outputs)], tensors


def prune_filters(cut: Cut, conv: Node, bugs: Bugs) -> Node:
    kept, operands = list(cut.axes[-1]), [conv.inputs[0]]
    for t in conv.inputs[1:]:
        data, scales = np.take(np.asarray(t.data), kept, 0), t.per_channel
        if scales:
            channels = range(len(kept)) if "pruned-filter-keeps-scales" in bugs else kept
            scales = PerChannel(tuple(scales.scales[c] for c in channels), scales.axis)
        operands.append(t._replace(shape=data.shape, data=data, per_channel=scales))
    return conv._replace(inputs=tuple(operands), outputs=cut.outputs)


def sink_pointwise(cut: Cut, layer: Node, bugs: Bugs) -> list[Op]:
    out, full, operands = cut.outputs[0], dims(cut.inputs[0]), []
    ops: list[Op] = []
    for place, t in enumerate(layer.inputs):
        lead = len(full) - len(dims(t))
        blind = t.data is None and "sunk-broadcast-is-cut" in bugs
        axes = tuple(cut.axes[a] if n == full[a] or blind else range(1) for a, n in enumerate(dims(t), lead))
        part = t._replace(name=f"{out.name}/{place}", shape=counts(axes))
        if t.data is not None:
            if "sunk-constant-not-offset" in bugs:
                axes = tuple(range(len(r)) for r in axes)
            part = part._replace(data=np.asarray(t.data[np.ix_(*axes)]))
        else:
            if "sunk-layer-takes-output-scale" in bugs:
                part = part._replace(quantization=out.quantization)
            ops.append(Cut((t,), (part,), axes))
        operands.append(part)
    return [*ops, layer._replace(inputs=tuple(operands), outputs=cut.outputs)]


def hoist(cut: Cut, above: Op, shared: bool, bugs: Bugs) -> list[Op]:
    """Moves a cut into its producer or past it. `shared` says that a layer needs all of the producer's result."""
    (source,), (out,), axes, first = cut.inputs, cut.outputs, cut.axes, above.inputs[0]
    if isinstance(above, Cut):
        if counts(above.axes) != dims(source) and "chain-ignores-dropped-axis" not in bugs:
            return [cut]
        merged = []
        for a, b in zip(above.axes, axes, strict=False):
            start = a.start + b.start * (1 if "chain-start-not-scaled" in bugs else a.step)
            merged.append(range(start, start + len(b) * a.step * b.step, a.step * b.step))
        return [Cut((first,), (out,), tuple(merged))]
    if above.code == B.CONCATENATION:
        axis, seam = above.options[0] % len(axes), 0
        for place, part in enumerate(above.inputs):
            length = dims(part)[axis]
            r = shifted(axes[axis], -(place * length if "seams-assume-equal-parts" in bugs else seam))
            held = inside(r[:1] if "part-check-skips-last-index" in bugs else r, length)
            if held and part.data is None and part.quantization == out.quantization:
                return [Cut((part,), (out,), (*axes[:axis], r, *axes[axis + 1 :]))]
            seam += length
    if above.code == B.PAD and first.quantization == out.quantization:
        fronts = np.asarray(above.inputs[1].data)[:, 0].tolist()
        crop = tuple(shifted(r, -front) for r, front in zip(axes, fronts, strict=True))
        if all(map(inside, crop, dims(first))):
            return [Cut((first,), (out,), axes if "crop-keeps-pad-offset" in bugs else crop)]
    if shared or counts(axes) != dims(out):
        return [cut]
    if above.code == B.TRANSPOSE:
        order = np.asarray(above.inputs[1].data) % len(axes)
        moved = tuple(axes[a] for a in (order if "sunk-transpose-inverts-order" in bugs else np.argsort(order)))
        part = first._replace(name=f"{out.name}/0", shape=counts(moved))
        return [Cut((first,), (part,), moved), above._replace(inputs=(part, above.inputs[1]), outputs=(out,))]
    only_channels = axes[:-1] == tuple(map(range, dims(source)[:-1]))
    if above.code in (B.CONV_2D, B.FULLY_CONNECTED) and only_channels:
        return [prune_filters(cut, above, bugs) if all(t.data is not None for t in above.inputs[1:]) else cut]
    return sink_pointwise(cut, above, bugs) if above.code in POINTWISE else [cut]


def optimise(ops: list[Op], outputs: set[str], bugs: Bugs) -> list[Op]:
    shared = outputs | {t.name for op in ops if isinstance(op, Node) for t in op.inputs}
    made: dict[str, Op] = {}
    twins: dict[object, Tensor] = {}
    program: list[Op] = []
    for op in ops:
        new, source, out = [op], op.inputs[0].name, op.outputs[0]
        if isinstance(op, Cut):
            twin = twins.setdefault((None if "twin-key-omits-source" in bugs else source, op.axes, out.shape), out)
            if twin is not out:
                new = [Cut((twin,), (out,), tuple(map(range, dims(out))))]
            elif source in made:
                new = hoist(op, made[source], source in shared, bugs)
        made.update({t.name: step for step in new for t in step.outputs})
        program += new
    needed, kept = set(outputs), []
    for op in reversed(program):
        if any(t.name in needed for t in op.outputs):
            needed.update(t.name for t in op.inputs)
            kept.append(op)
    return kept[::-1]


def descriptor(cut: Cut, parent: View) -> View:
    shape, walk = dims(cut.outputs[0]), list(zip(cut.axes, parent.pitches, strict=False))
    steps = iter([r.step * pitch for r, pitch in walk if len(r) > 1])
    pitches = tuple(next(steps, 0) if n > 1 else pitch for n, pitch in zip(shape, dense(shape), strict=True))
    view = View(parent.root, parent.offset + sum(r.start * pitch for r, pitch in walk), shape, pitches)
    if len(shape) == len(parent.shape) == 4 and counts(cut.axes) == shape and all(r.step == 1 for r in cut.axes):
        (_, h, w, _), (_, height, width, _) = cut.axes, parent.shape
        return view._replace(room=(h.start, height - h.stop, w.start, width - w.stop))
    return view


def can_read(layer: Op, name: str, view: View, bugs: Bugs) -> bool:
    """Whether the layer's address generator can walk this view, so that no DMA is needed."""
    if isinstance(layer, Cut) or layer.code not in PATTERNED or not view.shape:
        return isinstance(layer, Cut)
    if min(view.pitches) < 0 and "negative-pitch-in-pattern" not in bugs:
        return False
    if layer.code in MAC and any(t.name == name for t in layer.inputs[1:]):
        return False
    if layer.code in MAC and view.offset % LANES and "unaligned-channel-start" not in bugs:
        return False
    if layer.code in WINDOWED and layer.options[0] == 0 and any(view.room) and "halo-from-parent" not in bugs:
        return False
    return view.pitches[-1] == 1 or layer.code in POINTWISE or (layer.code in MAC and "channel-step-in-pattern" in bugs)


class Plan:
    """The program for one set of shapes and indices, and the place of each tensor."""

    def __init__(self, graph: Graph, inputs: list[Array], bugs: Bugs) -> None:
        ops, tensors = lower(graph, inputs, bugs)
        self.bugs, self.ops = bugs, optimise(ops, {t.name for t in graph.outputs}, bugs)
        self.inputs, self.outputs = ([tensors[t.name] for t in group] for group in (graph.inputs, graph.outputs))
        self.last = {t.name: step for step, op in enumerate(self.ops) for t in op.inputs}
        pinned = {t.name: len(self.ops) for t in self.outputs}
        self.last = pinned | self.last if "read-output-not-pinned" in bugs else self.last | pinned
        self.views = {t.name: View(t.name, 0, dims(t), dense(dims(t))) for t in self.inputs if t.data is None}
        owners = [(-1, t) for t in self.inputs if t.data is None]
        for step, op in enumerate(self.ops):
            for t in op.outputs:
                view = None if isinstance(op, Cut) and t.name in pinned else self.alias(op, step)
                readers = (r for r in self.ops if any(x.name == t.name for x in r.inputs))
                if view is None or not all(can_read(r, t.name, view, bugs) for r in readers):
                    view = View(t.name, 0, dims(t), dense(dims(t)))
                    owners.append((step, t))
                self.views[t.name] = view
        self.allocate(owners)

    def alias(self, op: Op, step: int) -> View | None:
        """Where the result could lie without a buffer of its own."""
        name, shape = op.inputs[0].name, dims(op.outputs[0])
        if (view := self.views.get(name)) is None:
            return None
        if isinstance(op, Cut):
            return descriptor(op, view)
        if op.code in RESHAPES:
            same_lanes = shape[-1:] == view.shape[-1:] or (padded(shape), padded(view.shape)) == (shape, view.shape)
            if same_lanes and (view.pitches == dense(view.shape) or "reshape-of-view-is-free" in self.bugs):
                return View(view.root, view.offset, shape, dense(shape))
        if op.code in UNARY:
            aliases = [other for other, v in self.views.items() if v.root == view.root]
            holders = [name] if "in-place-ignores-aliases" in self.bugs else aliases
            return view if all(self.last.get(other, 0) <= step for other in holders) else None
        return None

    def allocate(self, owners: list[tuple[int, Tensor]]) -> None:
        ends = {t.name: self.last.get(t.name, born) for born, t in owners}
        if "view-does-not-hold-buffer" not in self.bugs:
            for name, view in self.views.items():
                ends[view.root] = max(ends[view.root], self.last.get(name, 0))
        self.addresses: dict[str, int] = {}
        self.size = LINE
        taken: list[tuple[int, int, int]] = []
        for born, t in owners:
            size, at = -(-prod(padded(dims(t))) * np.dtype(DTYPES[t.dtype].numpy).itemsize // LINE) * LINE, 0
            taken = sorted(block for block in taken if block[2] >= born)
            for start, stop, _ in taken:
                if at + size > start:
                    at = stop
            taken.append((at, at + size, ends[t.name]))
            self.addresses[t.name], self.size = at, max(self.size, at + size + LINE)


class Device:
    """One run of a plan. A transfer lands only when something waits for it."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.bugs, self.views = plan, plan.bugs, plan.views
        self.scratch = np.full(plan.size, 0x3C, np.uint8)
        self.transfers: dict[str, tuple[Tensor, Array]] = {}

    def at(self, t: Tensor, view: View) -> Array:
        dtype = np.dtype(DTYPES[t.dtype].numpy)
        address = self.plan.addresses[view.root] + view.offset * dtype.itemsize
        if address < 0:
            raise Crashed("SIGSEGV in ScratchAddress")
        return np.ndarray(view.shape, dtype, self.scratch, address, [p * dtype.itemsize for p in view.pitches])

    def store(self, t: Tensor, value: Array) -> None:
        self.at(t, self.views[t.name])[...] = value

    def wait(self, t: Tensor) -> None:
        if t.data is None and (transfer := self.transfers.pop(self.views[t.name].root, None)):
            self.store(*transfer)

    def load(self, layer: Node, place: int) -> Array:
        t = layer.inputs[place]
        if t.data is not None:
            return t.data
        view, first = self.views[t.name], self.views.get(layer.inputs[0].name)
        if min(view.pitches, default=0) < 0:
            raise Crashed("SIGSEGV in VectorLoadStrided")
        if layer.code in MAC:
            view = view._replace(offset=view.offset // LANES * LANES, pitches=(*view.pitches[:-1], 1))
        if layer.code == B.FULLY_CONNECTED and "matrix-pitch-from-depth" in self.bugs:
            view = view._replace(pitches=dense(view.shape))
        if layer.code in BINARY and first and first.shape == view.shape and "operands-share-pitch" in self.bugs:
            view = view._replace(pitches=first.pitches)
        return self.at(t, view)

    def compute(self, layer: Node) -> list[Array]:
        arrays = [self.load(layer, place) for place in range(len(layer.inputs))]
        view = self.views.get(layer.inputs[0].name)
        if layer.code not in WINDOWED or layer.options[0] != 0 or view is None or not any(view.room):
            return run_node(layer, arrays)
        # The engine pads only beyond the edges of the stored tensor.
        (n, h, w, c), (across, down) = view.shape, layer.options[1:3]
        top, bottom, left, right = (r // s * s for r, s in zip(view.room, (down, down, across, across), strict=True))
        offset = view.offset - top * view.pitches[1] - left * view.pitches[2]
        wide = view._replace(offset=offset, shape=(n, top + h + bottom, left + w + right, c))
        (y,) = run_node(layer, [self.at(layer.inputs[0], wide), *arrays[1:]])
        return [y[:, top // down :, left // across :][:, : -(-h // down), : -(-w // across)]]

    def run(self, inputs: list[Array]) -> list[Array]:
        for t, x in zip(self.plan.inputs, inputs, strict=True):
            if t.data is None:
                self.store(t, x)
        for op in self.plan.ops:
            source, out = op.inputs[0], op.outputs[0]
            if op.code in {-1, *RESHAPES} and self.views[out.name].root != out.name:
                continue
            for t in op.inputs[:1] if "fence-on-first-operand" in self.bugs else op.inputs:
                self.wait(t)
            if isinstance(op, Cut):
                self.transfers[out.name] = (out, self.at(source, descriptor(op, self.views[source.name])).copy())
            else:
                for t, y in zip(op.outputs, self.compute(op), strict=True):
                    self.store(t, y)
        for t in self.plan.outputs:
            self.wait(t)
        return [np.array(self.at(t, self.views[t.name]) if t.data is None else t.data) for t in self.plan.outputs]


def compiler(*bugs: str) -> Callable[[Graph], Callable[[list[Array]], list[Array]]]:
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def invoke(graph: Graph, inputs: list[Array]) -> list[Array]:
        with np.errstate(all="ignore"):
            try:
                if any(x.dtype.kind not in "fiub" for x in inputs):  # left to the CPU
                    return [y.copy() for y in evaluate(graph, inputs)]
                plan = Plan(graph, inputs, on)
            except Exception as error:
                raise Refused(f"cannot prepare the graph: {error}") from error
            try:
                return Device(plan).run(inputs)
            except (ValueError, TypeError, LookupError, ArithmeticError, MemoryError) as error:
                raise Crashed("SIGSEGV in ExecutePlan") from error

    return lambda graph: lambda inputs: invoke(graph, inputs)
