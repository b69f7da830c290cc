"""A phone's GPU delegate: it reads the model into a graph of its own, transforms that, links element-wise shaders
to their producers, and keeps tensors in textures of four channels whose objects a memory manager shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import prod

import numpy as np

from slicecheck import Crashed, Refused
from sliceoracle.contexts.evaluation import CUTS, read_cut, run_node, trace
from sliceoracle.contexts.operators import Padding
from sliceoracle.dtypes import Array, Shape
from sliceoracle.graph import Builtin, Graph, Node, Tensor
from sliceoracle.ops.base import Window

BUGS: dict[str, str] = {
    "only-first-index-checked": "The support check asks only whether a cut's first index operand is constant.",
    "extent-resolved-in-place": "The reader writes resolved sizes or ends back to a tensor that others may share.",
    "unread-piece-not-counted": "The reader drops a split's unread outputs before it pairs outputs with windows.",
    "constant-source-not-uploaded": "The reader makes no texture for a constant that a cut reads.",
    "windows-kept-on-resize": "The cache of parsed windows is not cleared when an input is resized.",
    "noop-judged-by-shape": "A slice is removed as an identity whenever it keeps the shape, even if it reverses.",
    "bypass-loses-output": "A node that writes a graph output is bypassed unless it also reads a graph input.",
    "merged-start-not-scaled": "Merging two slices adds the second's start without the first's stride.",
    "rejoin-ignores-order": "A split and a concatenation cancel if they have the same set of pieces.",
    "part-offset-not-subtracted": "A slice that is moved to one part of a concatenation keeps its coordinates.",
    "filter-cut-keeps-bias": "A channel slice that is folded into a convolution takes the bias from channel 0 on.",
    "crop-folded-into-padded-conv": "A crop becomes a convolution's origin even if the convolution pads.",
    "twin-key-omits-source": "Two slices count as equal if their attributes are, whatever they read.",
    "link-to-first-piece": "A shader that is linked to a split always goes on the split's first output.",
    "link-assumes-first-operand": "A linked shader takes the value in the register as its first operand.",
    "link-ignores-graph-output": "A shader is linked although the value that it replaces is a graph output.",
    "link-operand-not-ready": "A shader is linked without a check that its other operand has been computed by then.",
    "link-keeps-smaller-grid": "A shader that broadcasts its producer's result is linked, and runs on the small grid.",
    "link-drops-activation": "Linking takes an operator's own code and leaves its fused activation behind.",
    "view-start-not-aligned": "A piece becomes a view if it has whole texels, wherever it starts.",
    "view-ignores-stride": "The test for a view does not ask whether the channels are consecutive.",
    "view-offset-in-rows": "A view's offset counts one row of texels for each slice that it skips, not a plane.",
    "source-freed-before-dispatch": "An object is handed on at its last reader, not after it.",
    "linked-operand-not-live": "The memory manager does not count the operands of linked shaders as uses.",
}

B = Builtin
BINARY = {B.ADD, B.SUB, B.MUL, B.DIV, B.MAXIMUM, B.MINIMUM, B.SQUARED_DIFFERENCE, B.PRELU}
UNARY = {B.RELU, B.RELU6, B.LEAKY_RELU, B.LOGISTIC, B.TANH, B.ABS, B.NEG, B.QUANTIZE, B.DEQUANTIZE}
ON_HOST = {B.SHAPE, B.CAST, B.REVERSE_V2, B.UNPACK, B.EXPAND_DIMS}
SLICES = {B.SLICE, B.STRIDED_SLICE}
BHWC = {0: (), 1: (3,), 2: (0, 3), 3: (0, 2, 3), 4: (0, 1, 2, 3)}


@dataclass(eq=False)
class Op:
    node: Node
    inputs: list[str]  # a cut on the GPU has only its source
    outputs: list[str]
    gpu: bool
    grids: list[Shape]
    windows: list[Window] = field(default_factory=list)
    origin: tuple[int, ...] = ()
    links: list[Op] = field(default_factory=list)
    piece: int = 0  # once linked: the host's output that it works on
    register: str = ""  # and the operand that it gets from there


def texture_shape(shape: Shape) -> Shape:
    """Slices of four channels, batch, height, width and lanes."""
    lengths = dict(zip(BHWC[len(shape)], shape, strict=True))
    b, h, w, c = (lengths.get(axis, 1) for axis in range(4))
    return -(-c // 4), b, h, w, 4


def texels(shape: Shape) -> int:
    return prod(texture_shape(shape)[:4])


def clipped(x: Array, grid: Shape) -> Array:
    return x[tuple(slice(n) for n in ((1,) * x.ndim + grid)[len(grid) :])]


def keeps_axes(window: Window) -> bool:
    return window.shape == tuple(map(len, window.axes))


def cut_axes(window: Window, shape: Shape) -> list[int]:
    return [axis for axis, (taken, n) in enumerate(zip(window.axes, shape, strict=True)) if taken != range(n)]


class Program:
    def __init__(self, graph: Graph, inputs: list[Array], bugs: set[str], parsed: dict[int, list[Window]]) -> None:
        self.bugs, self.parsed = bugs, parsed
        self.inputs, self.outputs = [t.name for t in graph.inputs], [t.name for t in graph.outputs]
        self.constants = {t.name: t.data for t in graph.tensors if t.data is not None}
        values = trace(graph, inputs)
        self.shapes = {name: value.shape for name, value in values.items()}
        self.dtypes = {name: value.dtype for name, value in values.items()}
        self.textures = {name for name in self.inputs if self.fits(name)}
        self.dynamic: set[str] = set()
        self.operands = {t.name for node in graph.nodes for t in node.inputs}
        self.ops = [self.read(place, node) for place, node in enumerate(graph.nodes)]
        for transform in (self.merge, self.enter_concat, self.remove_noop, self.remove_twin, self.cut_filter):
            for op in list(self.ops):
                if len(op.windows) == 1 and op.node.code in SLICES:
                    transform(op)
            self.prune()
        for step in (self.remove_rejoin, self.fold_crop, self.link):
            for op in list(self.ops):
                if op.gpu:
                    step(op)
            self.prune()
        self.views: dict[str, tuple[str, int]] = {}  # the root, and the offset in texels
        for op in self.ops:
            self.make_views(op)
        self.objects = self.assign_objects()

    def fits(self, name: str) -> bool:
        shape = self.shapes[name]
        return self.dtypes[name] in (np.float32, np.int8) and len(shape) <= 4 and 0 not in shape

    def read(self, place: int, node: Node) -> Op:
        inputs, outputs = [t.name for t in node.inputs], [t.name for t in node.outputs]
        source = inputs[CUTS[node.code].OPERANDS.index("input")] if node.code in CUTS else inputs[0]
        indices = [name for name in inputs if name != source and self.dtypes[name].kind == "i"]
        if node.code not in CUTS:
            indices = [name for name in inputs if self.dtypes[name] in (np.int32, np.int64)]
        checked = indices[:1] if node.code in CUTS and "only-first-index-checked" in self.bugs else indices
        if self.dynamic.intersection(inputs) or any(name not in self.constants for name in checked):
            self.dynamic.update(outputs)
        gpu = node.code not in ON_HOST and outputs[0] not in self.dynamic
        gpu = gpu and all(self.fits(name) for name in inputs + outputs if name not in indices)
        self.textures.update(name for name in outputs if name not in self.dynamic and self.fits(name))
        if not gpu or node.code not in CUTS:
            return Op(node, inputs, outputs, gpu, [self.shapes[name] for name in outputs])
        if source in self.constants and "constant-source-not-uploaded" not in self.bugs:
            self.textures.add(source)
        if place not in self.parsed:
            self.parsed[place] = self.parse_cut(node, source)
        read = {name for name in outputs if name in self.outputs or name in self.operands}
        if "unread-piece-not-counted" in self.bugs:
            outputs = [name for name in outputs if name in read]
        pieces = {name: window for name, window in zip(outputs, self.parsed[place], strict=False) if name in read}
        self.shapes.update((name, window.shape) for name, window in pieces.items())
        return Op(node, [source], list(pieces), True, [w.shape for w in pieces.values()], list(pieces.values()))

    def parse_cut(self, node: Node, source: str) -> list[Window]:
        if any(t.name != source and t.name not in self.constants for t in node.inputs):
            raise Crashed("SIGSEGV in ObjectReader::ReadTensor")
        params = read_cut(node, [self.constants.get(t.name) for t in node.inputs])[1]
        windows = list(params.resolve(self.shapes[source]))
        if node.code in SLICES and "extent-resolved-in-place" in self.bugs:
            extents = [len(r) if node.code == B.SLICE else r.stop for r in windows[0].axes]
            self.constants[node.inputs[2].name] = np.array(extents, node.inputs[2].dtype)
        return windows

    def producer(self, name: str) -> Op | None:
        return next((op for op in self.ops if name in op.outputs and op.gpu), None)

    def readers(self, name: str) -> list[Op]:
        return [op for op in self.ops for part in (op, *op.links) if name in part.inputs]

    def prune(self) -> None:
        needed = set(self.outputs)
        for op in self.ops[::-1]:
            if needed.isdisjoint(op.outputs):
                self.ops.remove(op)
            else:
                needed.update(op.inputs, *(link.inputs for link in op.links))

    def bypass(self, op: Op, source: str) -> None:
        if op.outputs[0] in self.outputs and ("bypass-loses-output" not in self.bugs or source in self.inputs):
            return
        self.ops.remove(op)
        for reader in self.ops:
            reader.inputs = [source if name == op.outputs[0] else name for name in reader.inputs]

    def merge(self, op: Op) -> None:
        first = self.producer(op.inputs[0])
        if not first or first.node.code not in SLICES or not keeps_axes(first.windows[0]):
            return
        axes = []
        for a, b in zip(first.windows[0].axes, op.windows[0].axes, strict=True):
            start = a.start + b.start * (1 if "merged-start-not-scaled" in self.bugs else a.step)
            axes.append(range(start, start + len(b) * a.step * b.step, a.step * b.step))
        op.inputs, op.windows = [first.inputs[0]], [Window(tuple(axes), op.grids[0])]

    def plain_concat(self, op: Op) -> bool:
        tensors = op.node.inputs + op.node.outputs
        return op.node.code == B.CONCATENATION and len({t.quantization for t in tensors}) == 1

    def enter_concat(self, op: Op) -> None:
        concat = self.producer(op.inputs[0])
        if not concat or not self.plain_concat(concat):
            return
        axes, axis, offset = list(op.windows[0].axes), concat.node.options[0], 0
        for part in concat.inputs:
            taken, end = axes[axis], offset + self.shapes[part][axis]
            if part in self.textures and offset <= min(taken) and max(taken) < end:
                if "part-offset-not-subtracted" not in self.bugs:
                    axes[axis] = range(taken.start - offset, taken.stop - offset, taken.step)
                op.inputs, op.windows = [part], [Window(tuple(axes), op.grids[0])]
                return
            offset = end

    def remove_noop(self, op: Op) -> None:
        shape = self.shapes[op.inputs[0]]
        if op.grids[0] == shape and ("noop-judged-by-shape" in self.bugs or not cut_axes(op.windows[0], shape)):
            self.bypass(op, op.inputs[0])

    def remove_twin(self, op: Op) -> None:
        equals = [other for other in self.ops if other.windows == op.windows]
        twin = next(other for other in equals if other.inputs == op.inputs or "twin-key-omits-source" in self.bugs)
        if twin is not op:
            self.bypass(op, twin.outputs[0])

    def cut_filter(self, op: Op) -> None:
        source, window = op.inputs[0], op.windows[0]
        conv = self.producer(source)
        if not conv or conv.node.code != B.CONV_2D or self.readers(source) != [op] or source in self.outputs:
            return
        constant = all(name in self.constants for name in conv.inputs[1:])
        if not constant or cut_axes(window, self.shapes[source]) != [3] or not keeps_axes(window):
            return

        def rows(slot: int, kept: range) -> Tensor:
            tensor, name = conv.node.inputs[slot], f"{op.outputs[0]}/{slot}"
            self.constants[name] = self.constants[conv.inputs[slot]][list(kept)]
            if scales := tensor.per_channel:
                scales = replace(scales, scales=tuple(scales.scales[row] for row in kept))
            return tensor._replace(name=name, per_channel=scales)

        kept = window.axes[3]
        weights, bias = rows(1, kept), rows(2, range(len(kept)) if "filter-cut-keeps-bias" in self.bugs else kept)
        conv.node = conv.node._replace(inputs=(conv.node.inputs[0], weights, bias))
        conv.inputs[1:], conv.outputs, conv.grids = [weights.name, bias.name], op.outputs, op.grids
        self.ops.remove(op)

    def remove_rejoin(self, op: Op) -> None:
        split = self.producer(op.inputs[0])
        if not self.plain_concat(op) or not split or split.node.code not in (B.SPLIT, B.SPLIT_V):
            return
        pieces = [t.name for t in split.node.outputs]
        same = set(op.inputs) == set(pieces) if "rejoin-ignores-order" in self.bugs else op.inputs == pieces
        if same and op.grids[0] == self.shapes[split.inputs[0]]:
            op.inputs, op.windows = [split.inputs[0]], [Window(tuple(map(range, op.grids[0])), op.grids[0])]
            self.remove_noop(op)

    def fold_crop(self, op: Op) -> None:
        crop = self.producer(op.inputs[0])
        if op.node.code not in (B.CONV_2D, B.DEPTHWISE_CONV_2D) or not crop or not crop.windows:
            return
        window, shape = crop.windows[crop.outputs.index(op.inputs[0])], self.shapes[crop.inputs[0]]
        if len(shape) != 4 or not keeps_axes(window) or {0, 3} & {*cut_axes(window, shape)}:
            return
        pads = op.node.options[0] == Padding.SAME and (op.node.inputs[1].shape or ())[1:3] != (1, 1)
        if all(r.step == 1 for r in window.axes) and (not pads or "crop-folded-into-padded-conv" in self.bugs):
            op.inputs[0], op.origin = crop.inputs[0], tuple(r.start for r in window.axes)

    def link(self, op: Op) -> None:
        for name in op.inputs if op.node.code in BINARY | UNARY else ():
            host = self.producer(name)
            exported = name in self.outputs and "link-ignores-graph-output" not in self.bugs
            if not host or exported or self.readers(name) != [op]:
                continue
            if self.shapes[name] != op.grids[0] and "link-keeps-smaller-grid" not in self.bugs:
                continue
            pending = {output for later in self.ops[self.ops.index(host) :] for output in later.outputs} - {name}
            if pending.intersection(op.inputs) and "link-operand-not-ready" not in self.bugs:
                continue
            if op.node.code in (B.ADD, B.SUB, B.MUL) and "link-drops-activation" in self.bugs:
                op.node = op.node._replace(options=(0, *op.node.options[1:]))
            piece = host.outputs.index(name)
            op.piece, op.register = 0 if "link-to-first-piece" in self.bugs else piece, name
            host.links.append(op)
            host.outputs[piece] = op.outputs[0]
            self.ops.remove(op)
            return

    def make_views(self, op: Op) -> None:
        """A run of whole texture slices needs no copy."""
        for piece, (name, window) in enumerate(zip(op.outputs, op.windows, strict=False)):
            source, shape = op.inputs[0], self.shapes[op.inputs[0]]
            if any(link.piece == piece for link in op.links) or cut_axes(window, shape) != [len(shape) - 1]:
                continue
            channels = window.axes[-1]
            aligned = channels.start % 4 == 0 or "view-start-not-aligned" in self.bugs
            dense = channels.step == 1 or "view-ignores-stride" in self.bugs
            if aligned and dense and name not in self.outputs and len(channels) % 4 == 0 and keeps_axes(window):
                root, base = self.views.get(source, (source, 0))
                pitch = prod(texture_shape(shape)[3 if "view-offset-in-rows" in self.bugs else 1 : 4])
                self.views[name] = root, base + channels.start // 4 * pitch

    def assign_objects(self) -> dict[str, Array]:
        """Greedy, in order. Outputs and constants have objects of their own."""
        last = dict.fromkeys(self.inputs, 0)
        for time, op in enumerate(self.ops, 1):
            linked = [] if "linked-operand-not-live" in self.bugs else [n for k in op.links for n in k.inputs]
            for name in op.inputs + linked + op.outputs:
                last[self.views[name][0] if name in self.views else name] = time
        external = {*self.outputs, *self.constants}
        written = [(time, name) for time, op in enumerate(self.ops, 1) for name in op.outputs]
        sizes: list[int] = []
        busy: dict[int, int] = {}
        slots: dict[str, int] = {}
        for time, name in [(-1, name) for name in (*self.inputs, *self.constants)] + written:
            if name not in self.textures or name in self.views:
                continue
            size, now = texels(self.shapes[name]), time + ("source-freed-before-dispatch" in self.bugs)
            free = [slot for slot, until in busy.items() if until < now and name not in external]
            slot = slots[name] = min(free, key=lambda s: abs(sizes[s] - size), default=len(sizes))
            sizes[slot : slot + 1] = [max([size, *sizes[slot : slot + 1]])]
            if name not in external:
                busy[slot] = last[name]
        objects = [np.zeros((size, 4), np.float32) for size in sizes]
        return {name: objects[slot] for name, slot in slots.items()}

    def texture(self, name: str) -> Array:
        root, offset = self.views.get(name, (name, 0))
        if root not in self.objects:
            raise Crashed("SIGSEGV in InferenceContext::GetTensor")
        shape = self.shapes[name]
        return self.objects[root][offset : offset + texels(shape)].reshape(texture_shape(shape))

    def load(self, name: str, host: dict[str, Array]) -> Array:
        if name not in self.textures:
            return host[name]
        shape = self.shapes[name]
        x = self.texture(name).transpose(1, 2, 3, 0, 4).reshape(*shape[:-1], -1)
        return x[..., : prod(shape[-1:])].reshape(shape).astype(self.dtypes[name])

    def store(self, name: str, x: Array, host: dict[str, Array]) -> None:
        if name not in self.textures:
            host[name] = x
            return
        slices, b, h, w, _ = texture_shape(x.shape)
        padded = np.zeros((b, h, w, slices * 4), np.float32)
        padded[..., : prod(x.shape[-1:])] = x.reshape(b, h, w, -1)
        packed = padded.reshape(b, h, w, slices, 4).transpose(3, 0, 1, 2, 4)
        target = clipped(self.texture(name), packed.shape)
        target[...] = clipped(packed, target.shape)

    def sample(self, name: str, window: Window) -> Array:
        """Coordinates outside a texture are clamped to its edge."""
        texture, shape = self.texture(name), self.shapes[name]
        taken = {axis: np.clip(r, 0, n - 1) for axis, r, n in zip(BHWC[len(shape)], window.axes, shape, strict=True)}
        b, h, w, c = np.meshgrid(*(taken.get(axis, [0]) for axis in range(4)), indexing="ij", sparse=True)
        return np.asarray(texture[c // 4, b, h, w, c % 4].reshape(window.shape), self.dtypes[name])

    def dispatch(self, op: Op, host: dict[str, Array]) -> None:
        arrays = [self.load(name, host) for name in op.inputs if not op.windows]
        if op.origin:
            arrays[0] = arrays[0][tuple(slice(start, None) for start in op.origin)]
        results = [] if op.windows else run_node(op.node, arrays)
        for piece, (name, grid) in enumerate(zip(op.outputs, op.grids, strict=True)):
            if name in self.views:
                continue
            y = self.sample(op.inputs[0], op.windows[piece]) if op.windows else results[piece]
            y = clipped(y, grid) if op.gpu else y
            for link in (link for link in op.links if link.piece == piece):
                operands = [y if n == link.register else self.load(n, host) for n in link.inputs]
                if "link-assumes-first-operand" in self.bugs and link.inputs[0] != link.register:
                    operands.reverse()
                y = clipped(run_node(link.node, operands)[0], grid)
            self.store(name, y, host)

    def run(self, inputs: list[Array]) -> list[Array]:
        host: dict[str, Array] = {}
        for name, x in (*self.constants.items(), *zip(self.inputs, inputs, strict=True)):
            self.store(name, x, host)
        for op in self.ops:
            self.dispatch(op, host)
        return [self.load(name, host).copy() for name in self.outputs]


def compiler(*bugs: str) -> Callable[[Graph], Callable[[list[Array]], list[Array]]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def load(graph: Graph) -> Callable[[list[Array]], list[Array]]:
        program: Program | None = None
        parsed: dict[int, list[Window]] = {}

        def invoke(inputs: list[Array]) -> list[Array]:
            nonlocal program
            try:
                if not program or [program.shapes[name] for name in program.inputs] != [x.shape for x in inputs]:
                    if "windows-kept-on-resize" not in bugs:
                        parsed.clear()
                    program = Program(graph, inputs, set(bugs), parsed)
                return program.run(inputs)
            except (Refused, Crashed):
                raise
            except Exception as error:  # shapes or indices that a kernel cannot take
                raise Refused(f"TfLiteGpuDelegate: {error}") from error

        return invoke

    return load
