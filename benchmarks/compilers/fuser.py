"""A loop-fusing tensor compiler. It inlines cuts into their consumers as index maps, simplifies those maps,
computes each producer only within the bounds that are read, and caches its plans and kernels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from sliceoracle.contexts.evaluation import CUTS, read_cut, run_node
from sliceoracle.contexts.operators import OPERATORS, Padding
from sliceoracle.dtypes import DTYPES, Array, Shape
from sliceoracle.graph import Builtin as Op
from sliceoracle.graph import Graph, Node, PerChannel, Tensor

BUGS: dict[str, str] = {
    "compose-offset-unscaled": "Composing two maps adds the reader's offset without multiplying it by the step.",
    "same-shape-map-elided": "An inlined map that keeps the shape is taken for the identity.",
    "fixed-index-as-broadcast": "An operand's axis with a step of 0 is taken for a broadcast one and read at 0.",
    "load-cse-ignores-offset": "Two loads in one kernel are merged although they start at different places.",
    "clone-drops-activation": "A node that is cloned for part of its domain loses its fused activation.",
    "select-seam-inclusive": "A read that ends one index past a seam is resolved to the part before the seam.",
    "merge-ignores-position": "Concatenated loads of one buffer are merged without a test that each follows the last.",
    "pad-guard-high-edge": "The guard of a PAD is dropped as soon as the read starts past the low border.",
    "compose-keeps-own-loop": "Composing two maps keeps the inlined map's loop number in place of the reader's.",
    "interval-unsorted": "The interval of a term runs from its first index to its last, even for a negative step.",
    "union-keeps-first-minimum": "A further reader raises a buffer's upper bounds but never lowers its lower ones.",
    "output-bounds-from-readers": "An output is given its full bounds only if no kernel has asked for a part of it.",
    "border-guard-on-source": "A convolution guards its border by the extent of an inlined cut's source.",
    "stencil-origin-unstrided": "The first input row and column of a stencil's region are not scaled by its stride.",
    "bias-not-offset": "A layer that is narrowed to some channels reads its bias from channel 0.",
    "interior-region-stays-same": "A stencil's region is switched to VALID padding only if it needs a border.",
    "dead-pieces-renumbered": "The live outputs of a split are paired with its first windows.",
    "shape-of-source": "SHAPE of an inlined cut is folded from the tensor behind the map.",
    "dense-by-inner-stride": "RESHAPE copies a load as one block whenever its innermost stride is 1.",
    "alignment-ignores-offset": "A vector load counts as aligned by its strides, whatever its base offset.",
    "kernel-key-omits-extents": "The kernel cache's key lacks the extents of the buffers, which are compiled in.",
    "kernel-key-omits-steps": "The kernel cache's key lacks the steps of the maps, which are compiled in.",
    "computed-indices-not-traced": "Plans are specialised on index operands, but not on what those are computed from.",
    "lifetime-before-fusion": "A buffer is recycled after its last reader in the graph, though that one was inlined.",
}

POINTWISE = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.SQUARED_DIFFERENCE, Op.MAXIMUM, Op.MINIMUM, Op.RELU, Op.RELU6, Op.ABS}
POINTWISE |= {Op.LEAKY_RELU, Op.PRELU, Op.LOGISTIC, Op.TANH, Op.CAST, Op.NEG, Op.QUANTIZE, Op.DEQUANTIZE}
DILATION: dict[int, int] = {Op.CONV_2D: 4, Op.DEPTHWISE_CONV_2D: 5}  # its place among the options
INDEXED = {Op.RESHAPE, Op.EXPAND_DIMS, Op.TRANSPOSE, Op.PAD, Op.MIRROR_PAD, Op.TILE, Op.REVERSE_V2, Op.SUM, Op.MEAN}
INDEXED |= {Op.REDUCE_MAX, Op.RESIZE_BILINEAR, Op.RESIZE_NEAREST_NEIGHBOR}

Term = tuple[int, int, int]  # start + step * the counter of this loop; the loop is -1 for a fixed index
Kernel = Callable[[Iterator[tuple[Array, int]]], Array]  # from a buffer and a base offset for each load


class Map(NamedTuple):
    shape: Shape  # of the loops
    terms: tuple[Term, ...]  # one for each axis of what is read

    def moved(self, by: Sequence[int]) -> "Map":
        return Map(self.shape, tuple((s - d, step, loop) for (s, step, loop), d in zip(self.terms, by, strict=True)))


class Read(NamedTuple):
    name: str
    at: Map


class Apply(NamedTuple):
    node: Node
    args: tuple["Read | Apply", ...]
    piece: int = 0
    border: tuple[tuple[int, int], ...] = ()  # zeros around the first operand


def over(box: Sequence[range]) -> Map:
    return Map(tuple(map(len, box)), tuple((r.start, 1, a) for a, r in enumerate(box)))


def whole(shape: Shape) -> Map:
    return over([range(n) for n in shape])


def window(axes: Sequence[range], shape: Shape) -> Map:
    loops = (a for a, n in enumerate(shape) if n > 1)
    return Map(shape, tuple((r.start, r.step, next(loops)) if len(r) > 1 else (r.start, 0, -1) for r in axes))


def pitches(shape: Shape) -> list[int]:
    return [prod(shape[a + 1 :]) for a in range(len(shape))]


def load(shape: Shape, strides: Sequence[int], aligned: bool) -> Kernel:
    places = np.zeros(1, np.int64)
    for n, stride in zip(shape, strides, strict=True):
        places = (places[:, None] + np.arange(n) * stride).ravel()

    def run(args: Iterator[tuple[Array, int]]) -> Array:
        buffer, base = next(args)
        if aligned and base % 4:
            raise Crashed("SIGSEGV in LoadAlignedVector")
        if places.size and (base + places.min() < 0 or base + places.max() >= buffer.size):
            raise Crashed("SIGSEGV in FusedLoopNest")
        return np.asarray(buffer[places + base].reshape(shape))

    return run


class Plan:
    """The kernels of a model, for given input shapes and values of its run-time indices."""

    def __init__(self, graph: Graph, bugs: frozenset[str], inputs: dict[str, Array], fixed: set[str]) -> None:
        self.graph, self.bugs, self.outputs = graph, bugs, {t.name for t in graph.outputs}
        self.known = {t.name: t.data for t in graph.tensors if t.data is not None}
        self.known |= {name: x.copy() for name, x in inputs.items() if name in fixed}
        self.shapes: dict[str, Shape] = {name: x.shape for name, x in (self.known | inputs).items()}
        self.uses = Counter([t.name for node in graph.nodes for t in node.inputs] + list(self.outputs))
        self.views: dict[str, tuple[str, Map]] = {}
        self.makers: dict[str, Node] = {}
        self.boxes: dict[str, list[range]] = {}
        self.steps: list[tuple[int, str, Read | Apply]] = []
        self.last: dict[str, int] = {}
        for node in graph.nodes:
            self.infer(node)
        for self.place, node in reversed(list(enumerate(graph.nodes))):
            for piece, tensor in enumerate(node.outputs):
                if tensor.name in self.makers:
                    self.schedule(node, piece, tensor.name)
        if "lifetime-before-fusion" in bugs:
            self.last = {t.name: place for place, node in enumerate(graph.nodes) for t in node.inputs}

    def infer(self, node: Node) -> None:
        names, results = [t.name for t in node.inputs], [t.name for t in node.outputs]
        source = names[1] if node.code == Op.SPLIT else names[0]
        if node.code == Op.SHAPE and source in self.views and "shape-of-source" in self.bugs:
            source = self.views[source][0]
        shape = self.shapes[source]
        if node.code == Op.SHAPE or all(name in self.known for name in names):
            arrays = [np.zeros(shape)] if node.code == Op.SHAPE else [self.known[name] for name in names]
            for name, y in zip(results, run_node(node, arrays), strict=True):
                self.known[name], self.shapes[name] = y, y.shape
            return
        self.makers |= dict.fromkeys(results, node)
        if node.code in CUTS:
            windows = read_cut(node, [self.known.get(name) for name in names])[1].resolve(shape)
            live = [name for name in results if self.uses[name]]
            self.uses[source] += max(len(live) - 1, 0)
            for name, w in zip(live if "dead-pieces-renumbered" in self.bugs else results, windows, strict=False):
                self.shapes[name] = w.shape
                if 0 not in w.shape:
                    self.views[name] = source, window(w.axes, w.shape)
        elif node.code in POINTWISE:
            self.shapes[results[0]] = np.broadcast_shapes(*(self.shapes[name] for name in names))
        else:
            probes = [np.zeros(self.shapes[t.name], DTYPES[t.dtype].numpy) for t in node.inputs]
            ys = run_node(node, [self.known.get(name, x) for name, x in zip(names, probes, strict=True)])
            self.shapes |= {name: y.shape for name, y in zip(results, ys, strict=True)}
            if node.code == Op.TRANSPOSE and ys[0].size:
                loops = np.argsort(self.known[names[1]] % len(shape)).tolist()
                self.views[results[0]] = source, Map(ys[0].shape, tuple((0, 1, loop) for loop in loops))

    def schedule(self, node: Node, piece: int, name: str) -> None:
        shape = self.shapes.get(name, ())
        if name in self.outputs and not (name in self.boxes and "output-bounds-from-readers" in self.bugs):
            self.boxes[name] = [range(n) for n in shape]
        if name not in self.boxes:
            return
        box = [range(max(r.start, 0), min(r.stop, n)) for r, n in zip(self.boxes[name], shape, strict=True)]
        if 0 not in shape and not all(box):
            raise Refused(f"bounds inference: {name} has an extent that is not positive")
        self.seen: dict[Any, Read] = {}
        expr = self.inline(name, over(box)) or self.region(node, box)
        if expr is None:
            box = [range(n) for n in shape]
            args = tuple(self.lower(t.name, whole(self.shapes[t.name])) for t in node.inputs)
            expr = self.merged(node, args, shape) or Apply(node, args, piece)
        self.boxes[name] = box
        self.steps.insert(0, (self.place, name, expr))

    def interval(self, at: Map) -> list[range]:
        ends = [(s, s + step * (at.shape[loop] - 1) if step else s) for s, step, loop in at.terms]
        return [range(a, b + 1) if a <= b or "interval-unsorted" in self.bugs else range(b, a + 1) for a, b in ends]

    def lower(self, name: str, at: Map) -> Read | Apply:
        shared = name in self.makers and self.makers[name].code in POINTWISE and self.uses[name] > 1
        if name in self.makers and name not in self.outputs and not shared:
            source = self.views[name][0] if name in self.views else None
            if source and self.shapes[source] == self.shapes[name] and "same-shape-map-elided" in self.bugs:
                return self.lower(source, at)
            if expr := self.inline(name, at):
                return expr
        key = name, at.shape, tuple(t[1:] for t in at.terms) if "load-cse-ignores-offset" in self.bugs else at.terms
        read = self.seen.setdefault(key, Read(name, at))
        box, keeps = self.interval(read.at), "union-keeps-first-minimum" in self.bugs
        pairs = zip(self.boxes.get(name, box), box, strict=True)
        self.boxes[name] = [range(a.start if keeps else min(a.start, b.start), max(a.stop, b.stop)) for a, b in pairs]
        self.last.setdefault(name, self.place)
        return read

    def inline(self, name: str, at: Map) -> Read | Apply | None:
        node, shape = self.makers[name], self.shapes[name]
        if 0 in shape or any(t.per_channel for t in node.inputs if node.code in POINTWISE):
            return None
        if name in self.views:
            source, view = self.views[name]
            terms = []
            for start, step, loop in view.terms:
                offset, pace, outer = at.terms[loop] if step else (0, 0, -1)
                start += offset * (1 if "compose-offset-unscaled" in self.bugs else step)
                terms.append((start, step * pace, loop if "compose-keeps-own-loop" in self.bugs else outer))
            return self.lower(source, Map(at.shape, tuple(terms)))
        if node.code not in POINTWISE:
            return self.resolved(node, at) if node.code in (Op.CONCATENATION, Op.PAD) else None
        args, by_step = [], "fixed-index-as-broadcast" in self.bugs
        for t in node.inputs:
            own = self.shapes[t.name]
            axes = zip(own, at.terms[len(shape) - len(own) :], strict=True)
            terms = [(0, 0, -1) if n == 1 or (by_step and not term[1]) else term for n, term in axes]
            args.append(self.lower(t.name, Map(at.shape, tuple(terms))))
        return Apply(self.clone(node, at.shape), tuple(args))

    def clone(self, node: Node, shape: Shape) -> Node:
        if shape == self.shapes[node.outputs[0].name]:
            return node
        lost = OPERATORS[node.code].activation if "clone-drops-activation" in self.bugs else None
        options = tuple(0 if place == lost else option for place, option in enumerate(node.options))
        return node._replace(outputs=(node.outputs[0]._replace(shape=shape),), options=options)

    def resolved(self, node: Node, at: Map) -> Read | Apply | None:
        """The read without its select or its guard, where its interval makes that redundant."""
        box, x = self.interval(at), node.inputs[0].name
        if any(t.quantization != node.outputs[0].quantization for t in node.inputs if t.name not in self.known):
            return None
        if node.code == Op.CONCATENATION:
            axis = node.options[0] % len(box)
            seams = [0, *accumulate(self.shapes[t.name][axis] for t in node.inputs)]
            for t, low, high in zip(node.inputs, seams, seams[1:], strict=False):
                limit = high + 1 if "select-seam-inclusive" in self.bugs else high
                inside = low <= box[axis].start < high and box[axis].stop <= limit
                if inside and t.quantization == node.outputs[0].quantization:
                    return self.lower(t.name, at.moved([low * (a == axis) for a in range(len(box))]))
            return None
        lows = self.known[node.inputs[1].name][:, 0].tolist()
        axes, lax = zip(box, lows, self.shapes[x], strict=True), "pad-guard-high-edge" in self.bugs
        inside = all(low <= r.start and (lax or r.stop <= low + n) for r, low, n in axes)
        return self.lower(x, at.moved(lows)) if inside and x not in self.known else None

    def merged(self, node: Node, args: Sequence[Read | Apply], shape: Shape) -> Read | None:
        """One load for a concatenation of loads that continue each other."""
        reads = [arg for arg in args if isinstance(arg, Read)]
        if node.code != Op.CONCATENATION or len(reads) < len(args) or 0 in shape:
            return None
        (name, first), axis, done = reads[0], node.options[0] % len(shape), 0
        moves = any(loop == axis for _, _, loop in first.terms)
        for t, read in zip(node.inputs, reads, strict=True):
            if not moves or read.name != name or t.quantization != node.outputs[0].quantization:
                return None
            for (start, step, loop), term in zip(first.terms, read.at.terms, strict=True):
                placed = term[0] == start + step * done * (loop == axis)
                if term[1:] != (step, loop) or not (placed or (loop == axis and "merge-ignores-position" in self.bugs)):
                    return None
            done += read.at.shape[axis]
        return Read(name, Map(shape, first.terms))

    def region(self, node: Node, box: list[range]) -> Apply | None:
        """A layer that computes only this box."""
        x, shape, options = node.inputs[0].name, self.shapes[node.inputs[0].name], node.options
        pools = node.code in (Op.MAX_POOL_2D, Op.AVERAGE_POOL_2D) and options[0] == Padding.VALID
        dense = node.code == Op.FULLY_CONNECTED and len(shape) == len(box)
        dense = dense and shape[-1] == self.shapes[node.inputs[1].name][1]
        if not (pools or dense or node.code in DILATION) or not all(box) or 0 in shape:
            return None
        mixes = dense or node.code == Op.CONV_2D or shape[-1] == 1
        need, border = [*box[:-1], range(shape[-1]) if mixes else box[-1]], [(0, 0)] * len(box)
        for axis in () if dense else (1, 2):
            size = options[5 - axis] if pools else self.shapes[node.inputs[1].name][axis]
            reach = size if pools else (size - 1) * options[DILATION[node.code] + 2 - axis] + 1
            stride, low, high = options[3 - axis], 0, shape[axis]
            lead = 0 if options[0] else max(0, (high - 1) // stride * stride + reach - high) // 2
            start = box[axis].start * (1 if "stencil-origin-unstrided" in self.bugs else stride) - lead
            stop = start + (len(box[axis]) - 1) * stride + reach
            if x in self.views and x not in self.outputs and "border-guard-on-source" in self.bugs:
                source, view = self.views[x]
                for (offset, step, loop), n in zip(view.terms, self.shapes[source], strict=True):
                    low, high = (-offset, n - offset) if (step, loop) == (1, axis) else (low, high)
            need[axis] = range(max(start, low), min(stop, high))
            border[axis] = need[axis].start - start, stop - need[axis].stop
        args, tensors, channels = [self.lower(x, over(need))], [node.inputs[0]], box[-1]
        for place, t in enumerate(node.inputs[1:], 1):
            part = [range(n) for n in self.shapes[t.name]]
            taken = range(len(channels)) if place == 2 and "bias-not-offset" in self.bugs else channels
            part[-1 if node.code == Op.DEPTHWISE_CONV_2D else 0] = taken
            args.append(self.lower(t.name, over(part)))
            q = t.per_channel
            tensors.append(t._replace(per_channel=q and PerChannel(q.scales[channels.start : channels.stop], q.axis)))
        guarded = any(map(any, border))
        if not dense and (guarded or "interior-region-stays-same" not in self.bugs):
            options = (Padding.VALID, *options[1:])
        node = self.clone(node._replace(inputs=tuple(tensors), options=options), over(box).shape)
        return Apply(node, tuple(args), 0, tuple(border) if guarded else ())

    def address(self, read: Read) -> tuple[Shape, int, list[int]]:
        """The extents of the buffer, the base offset in it, and a stride for each loop."""
        box = self.boxes[read.name] if read.name in self.makers else [range(n) for n in self.shapes[read.name]]
        extents, base, strides = tuple(map(len, box)), 0, [0] * (len(read.at.shape) + 1)
        for (start, step, loop), r, pitch in zip(read.at.terms, box, pitches(extents), strict=True):
            base += (start - r.start) * pitch
            strides[loop] += step * pitch
        return extents, base, strides[:-1]

    def aligned(self, read: Read, reader: Node | None) -> bool:
        if not (reader and reader.code in POINTWISE and reader.inputs[0].dtype == "float32" and read.at.shape):
            return False
        _, base, (*outer, inner) = self.address(read)
        offsets = outer if "alignment-ignores-offset" in self.bugs else [base, *outer]
        return inner == 1 and not any(n % 4 for n in (read.at.shape[-1], *offsets))

    def signature(self, expr: Read | Apply, loads: list[tuple[str, int]], reader: Node | None = None) -> Any:
        """The key of a kernel. Buffers and base offsets are its arguments, and go to `loads`."""
        if isinstance(expr, Apply):
            node = expr.node
            types = tuple((t.dtype, t.quantization, t.per_channel) for t in (*node.inputs, *node.outputs))
            return node.code, node.options, types, expr[2:], tuple(self.signature(a, loads, node) for a in expr.args)
        extents, base, _ = self.address(expr)
        loads.append((expr.name, base))
        terms = tuple(t[2:] if "kernel-key-omits-steps" in self.bugs else t[1:] for t in expr.at.terms)
        return expr.at.shape, terms, "kernel-key-omits-extents" in self.bugs or extents, self.aligned(expr, reader)

    def emit(self, expr: Read | Apply, reader: Node | None = None) -> Kernel:
        if isinstance(expr, Read):
            shape, strides = expr.at.shape, self.address(expr)[2]
            if reader and reader.code == Op.RESHAPE:
                dense = strides[-1:] == [1] if "dense-by-inner-stride" in self.bugs else strides == pitches(shape)
                shape, strides = ((prod(shape),), [1]) if dense else (shape, strides)
            return load(shape, strides, self.aligned(expr, reader))
        node, operands, piece, border = expr
        kernels, q = [self.emit(operand, node) for operand in operands], node.inputs[0].quantization

        def run(args: Iterator[tuple[Array, int]]) -> Array:
            arrays = [kernel(args) for kernel in kernels]
            if border:
                arrays[0] = np.pad(arrays[0], border, constant_values=q.zero_point if q else 0)
            return run_node(node, arrays)[piece]

        return run

    def run(self, inputs: dict[str, Array], kernels: dict[Any, Kernel]) -> list[Array]:
        buffers, held = self.known | inputs, list[str]()
        for place, name, expr in self.steps:
            loads: list[tuple[str, int]] = []
            if (key := self.signature(expr, loads)) not in kernels:
                kernels[key] = self.emit(expr)
            y = kernels[key]((buffers[source].ravel(), base) for source, base in loads)
            for old in held:
                if self.last.get(old, 0) < place and buffers[old].dtype == y.dtype and buffers[old].size >= y.size:
                    held.remove(old)
                    block = buffers[old].ravel()[: y.size].reshape(y.shape)
                    block[...], y = y, block
                    break
            buffers[name] = y
            held += [] if name in self.outputs else [name]
        return [buffers[t.name].copy() for t in self.graph.outputs]


def index_operands(node: Node) -> Sequence[Tensor]:
    if node.code in (Op.SPLIT, Op.TRANSPOSE_CONV):
        return node.inputs[:1]
    return node.inputs[1:] if node.code in CUTS or node.code in INDEXED else ()


def compiler(*bugs: str) -> Callable[[Graph], Callable[[list[Array]], list[Array]]]:
    if unknown := sorted(set(bugs) - set(BUGS)):
        raise ValueError(f"unknown bugs: {', '.join(unknown)}")

    def load_model(graph: Graph) -> Callable[[list[Array]], list[Array]]:
        plans: dict[Any, Plan] = {}
        kernels: dict[Any, Kernel] = {}
        fixed: set[str] = set()  # the tensors on whose values a plan is specialised
        for node in reversed(graph.nodes):
            feeds = node.code != Op.SHAPE and any(t.name in fixed for t in node.outputs)
            traced = feeds and "computed-indices-not-traced" not in bugs
            fixed.update(t.name for t in (node.inputs if traced else index_operands(node)))

        def invoke(arrays: list[Array]) -> list[Array]:
            try:
                inputs = {t.name: x for t, x in zip(graph.inputs, arrays, strict=True)}
                key = tuple((x.shape, name in fixed and x.tobytes()) for name, x in inputs.items())
                if key not in plans:
                    plans[key] = Plan(graph, frozenset(bugs), inputs, fixed)
                return plans[key].run(inputs, kernels)
            except (Refused, Crashed):
                raise
            except Exception as error:
                raise Refused(f"lowering failed: {error}") from error

        return invoke

    return load_model
