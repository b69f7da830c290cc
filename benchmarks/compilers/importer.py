"""A desktop inference engine that imports a .tflite model into its own NCHW graph, once for each set of input shapes.
It then sinks transposes, folds constants, moves crops upstream, and removes no-ops and common subexpressions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from slicecheck import Crashed, Refused
from sliceoracle.contexts.evaluation import CUTS, read_cut, run_node
from sliceoracle.dtypes import DTYPES, Array, Shape
from sliceoracle.graph import Builtin as B
from sliceoracle.graph import Graph, Node
from sliceoracle.ops.base import Window

BUGS: dict[str, str] = {
    "plan-key-has-ranks-only": "The plan cache's key has the ranks of the inputs in place of their shapes.",
    "outputs-in-tensor-order": "The importer collects the outputs as it walks the tensor table.",
    "unread-pieces-shift-ports": "Unread outputs are dropped before the others are paired with their ports.",
    "crop-sunk-by-inverse": "A transpose that sinks through a crop permutes its ranges the wrong way round.",
    "lifted-starts-stay-unpermuted": "A transpose that is lifted over a crop permutes counts and steps, not starts.",
    "rank-change-skips-transpose": "A sunk crop that changes the rank is reshaped without going back to NHWC.",
    "sink-leaves-other-operand": "A transpose sinks through a binary operator, whose other operand stays in NHWC.",
    "hoist-crops-broadcast-axis": "A crop that is hoisted over a binary operator also cuts an axis that is broadcast.",
    "hoist-aligns-operand-left": "A hoisted crop gives an operand of lower rank its first ranges, not its last.",
    "reverse-keeps-step-sign": "A crop that absorbs a REVERSE_V2 mirrors its start, but does not negate its step.",
    "transpose-as-reshape": "A sunk transpose becomes a reshape if the crop leaves any inner axis of length 1.",
    "nested-ignores-dropped-axis": "Two crops are merged axis by axis, though the first has changed the rank.",
    "fold-copies-one-block": "A crop of a constant is folded as one block of memory from its first element.",
    "noop-judged-by-shape": "A crop that keeps the shape is removed, even if it reverses.",
    "rejoin-ignores-order": "Crops that a concatenation joins are sorted before the check that they are adjacent.",
    "rejoin-assumes-whole": "Adjacent crops that are joined again become their source, though they cover only a part.",
    "nested-offset-unscaled": "Merging two crops adds the second start without scaling it by the first step.",
    "concat-part-by-first-index": "A crop of a concatenation is moved to the part that holds its first index.",
    "unpad-keeps-offset": "A crop of the inside of a PAD bypasses it without subtracting the leading widths.",
    "reshape-crossed-by-axis-number": "A crop crosses a RESHAPE without a check that the cut axis survives it.",
    "filter-cut-keeps-scales": "Cutting a convolution's filters leaves their per-channel scales counted from 0.",
    "filter-cut-drops-spatial-crop": "A crop is folded into the filters even if it also cuts rows or columns.",
    "cse-omits-port": "The key of a piece of a split has the split's attributes, but not its output port.",
    "cse-omits-source": "The key of a crop has the shape of its source in place of the source itself.",
}

INPUT, CONSTANT, CROP = -1, -2, -3
TO_NCHW, TO_NHWC = (0, 3, 1, 2), (0, 2, 3, 1)
UNARY = {B.RELU, B.RELU6, B.LEAKY_RELU, B.LOGISTIC, B.TANH, B.ABS, B.NEG, B.CAST, B.QUANTIZE, B.DEQUANTIZE}
BINARY = {B.ADD, B.SUB, B.MUL, B.DIV, B.MAXIMUM, B.MINIMUM, B.SQUARED_DIFFERENCE, B.PRELU}
POINTWISE = UNARY | BINARY
SPATIAL = {B.CONV_2D, B.DEPTHWISE_CONV_2D, B.TRANSPOSE_CONV, B.MAX_POOL_2D, B.AVERAGE_POOL_2D}
SPATIAL |= {B.RESIZE_BILINEAR, B.RESIZE_NEAREST_NEIGHBOR, B.DEPTH_TO_SPACE, B.SPACE_TO_DEPTH}
SHAPED_BY_SECOND = {B.RESHAPE, B.EXPAND_DIMS, B.TRANSPOSE, B.PAD, B.MIRROR_PAD, B.TILE, B.REVERSE_V2, B.SUM, B.MEAN}
SHAPED_BY_SECOND |= {B.REDUCE_MAX, B.RESIZE_BILINEAR, B.RESIZE_NEAREST_NEIGHBOR}
NO_NODE = Node(INPUT, 0, (), ())


@dataclass(eq=False)
class Value:
    kind: int
    shape: Shape
    args: list[Value] = field(default_factory=list)
    node: Node = NO_NODE
    port: int = 0
    axes: tuple[range, ...] = ()
    perm: Shape = ()
    data: Array = field(default_factory=lambda: np.empty(0))


def constant(data: Array) -> Value:
    return Value(CONSTANT, data.shape, data=data)


def crop(x: Value, axes: Sequence[range]) -> Value:
    return Value(CROP, tuple(map(len, axes)), [x], axes=tuple(axes))


def transpose(x: Value, perm: Shape) -> Value:
    return Value(B.TRANSPOSE, tuple(x.shape[a] for a in perm), [x], perm=perm)


def reshape(x: Value, shape: Shape) -> Value:
    return x if x.shape == shape else Value(B.RESHAPE, shape, [x])


def inverse(perm: Shape) -> Shape:
    return tuple(perm.index(a) for a in range(len(perm)))


def span(start: int, count: int, step: int) -> range:
    return range(start, start + count * step, step)


def inside(r: range, start: int, length: int) -> bool:
    return start <= r[0] < start + length and start <= r[-1] < start + length


def is_plain_crop(v: Value) -> bool:
    return v.kind == CROP and v.shape == tuple(map(len, v.axes))


def same_encoding(node: Node) -> bool:
    operands = node.inputs if node.code == B.CONCATENATION else node.inputs[:1]
    return len({(t.dtype, t.quantization) for t in (*operands, *node.outputs)}) == 1


def data_operand(code: int) -> int:
    return CUTS[code].OPERANDS.index("input") if code in CUTS else 2 if code == B.TRANSPOSE_CONV else 0


def shape_operands(node: Node) -> list[int]:
    if node.code in CUTS:
        return [i for i in range(len(node.inputs)) if i != data_operand(node.code)]
    return [0] if node.code == B.TRANSPOSE_CONV else [1] if node.code in SHAPED_BY_SECOND else []


def schedule(outputs: Sequence[Value]) -> list[Value]:
    done: dict[Value, None] = {}

    def visit(v: Value) -> None:
        if v not in done:
            for arg in v.args:
                visit(arg)
            done[v] = None

    for output in outputs:
        visit(output)
    return list(done)


def kernel(v: Value, arrays: list[Array]) -> Array:
    if v.kind == CONSTANT:
        return v.data
    if v.kind == CROP:
        if not all(inside(r, 0, n) for r, n in zip(v.axes, arrays[0].shape, strict=True)):
            raise Crashed("SIGSEGV in CropLayer::forward")
        return Window(v.axes, v.shape).take(arrays[0])
    if v.kind == B.TRANSPOSE:
        return arrays[0].transpose(v.perm)
    if v.kind == B.RESHAPE:
        return arrays[0].reshape(v.shape)
    if v.kind in BINARY and np.broadcast_shapes(*(x.shape for x in arrays)) != v.shape:
        raise Refused(f"the operands of {v.node.name} do not broadcast to {v.shape}")
    if v.kind in SPATIAL:
        arrays = [x.transpose(TO_NHWC) if i == data_operand(v.kind) else x for i, x in enumerate(arrays)]
        return run_node(v.node, arrays)[0].transpose(TO_NCHW)
    return run_node(v.node, arrays)[v.port]


def execute(outputs: Sequence[Value], inputs: Sequence[Array] = ()) -> list[Array]:
    values: dict[Value, Array] = {}
    for v in schedule(outputs):
        values[v] = inputs[v.port] if v.kind == INPUT else kernel(v, [values[arg] for arg in v.args])
    return [values[v] for v in outputs]


class Plan:
    def __init__(self, graph: Graph, inputs: list[Array], baked: set[str], bugs: frozenset[str]) -> None:
        self.bugs = bugs
        self.seen: dict[Hashable, Value] = {}
        values = {t.name: constant(t.data) for t in graph.tensors if t.data is not None}
        for port, (t, x) in enumerate(zip(graph.inputs, inputs, strict=True)):
            values[t.name] = constant(x.copy()) if t.name in baked else Value(INPUT, x.shape, port=port)
        names = [t.name for t in graph.outputs]
        read = {t.name for node in graph.nodes for t in node.inputs}.union(names)
        for node in graph.nodes:
            ports = [t.name for t in node.outputs if t.name in read or "unread-pieces-shift-ports" not in bugs]
            values.update(zip(ports, self.convert(node, [values[t.name] for t in node.inputs]), strict=False))
        if "outputs-in-tensor-order" in bugs:
            names = [t.name for t in graph.tensors if t.name in names]
        self.outputs = [values[name] for name in names]
        self.live = schedule(self.outputs)
        for rule in (self.fold, self.drop_noop, self.sink, self.lift, self.share, self.rejoin, self.hoist, self.fold):
            self.apply(rule)

    def convert(self, node: Node, args: list[Value]) -> list[Value]:
        for i in shape_operands(node):
            args[i] = constant(execute([args[i]])[0])
        place = data_operand(node.code)
        x = args[place]
        if node.code in CUTS:
            windows = read_cut(node, [arg.data for arg in args])[1].resolve(x.shape)
            empty = np.empty(0, DTYPES[node.inputs[place].dtype].numpy)
            return [
                Value(CROP, w.shape, [x], node, port, w.axes) if all(w.axes) else constant(empty.reshape(w.shape))
                for port, w in enumerate(windows)
            ]
        if node.code == B.SHAPE:
            return [constant(np.array(x.shape, DTYPES[node.outputs[0].dtype].numpy))]
        if node.code == B.TRANSPOSE:
            return [transpose(x, tuple(a % len(x.shape) for a in args[1].data.tolist()))]
        if node.code in POINTWISE:
            return [Value(node.code, np.broadcast_shapes(*(arg.shape for arg in args)), args, node)]
        probes = [arg.data if arg.kind == CONSTANT else np.zeros(arg.shape, np.float32) for arg in args]
        shapes = [y.shape for y in run_node(node, probes)]
        if node.code in (B.RESHAPE, B.EXPAND_DIMS):
            return [reshape(x, shapes[0])]
        if node.code in SPATIAL:
            args[place] = transpose(x, TO_NCHW)
            return [transpose(Value(node.code, tuple(shapes[0][a] for a in TO_NCHW), args, node), TO_NHWC)]
        return [Value(node.code, shape, list(args), node, port) for port, shape in enumerate(shapes)]

    def apply(self, rule: Callable[[Value], Value | None]) -> None:
        for old in self.live:
            new = rule(old) if old.args else None
            if new is not None and new is not old:
                for v in self.live:
                    if old in v.args:
                        v.args = [new if arg is old else arg for arg in v.args]
                self.outputs = [new if v is old else v for v in self.outputs]
        self.live = schedule(self.outputs)

    def is_only_cropped(self, x: Value) -> bool:
        return x not in self.outputs and all(v.kind == CROP for v in self.live if x in v.args)

    def fold(self, v: Value) -> Value | None:
        if any(arg.kind != CONSTANT for arg in v.args):
            return None
        x = v.args[0].data
        if v.kind == CROP and x.ndim and "fold-copies-one-block" in self.bugs:
            first = int(np.ravel_multi_index([r[0] for r in v.axes], x.shape))
            return constant(x.take(first + np.arange(np.prod(v.shape, dtype=int)), mode="clip").reshape(v.shape))
        return constant(kernel(v, [arg.data for arg in v.args]))

    def drop_noop(self, v: Value) -> Value | None:
        if v.kind != CROP or v in self.outputs or v.shape != v.args[0].shape:
            return None
        return v.args[0] if "noop-judged-by-shape" in self.bugs or v.axes == tuple(map(range, v.shape)) else None

    def permuted(self, x: Value, perm: Shape) -> Value:
        if x.kind == B.TRANSPOSE:
            x, perm = x.args[0], tuple(x.perm[a] for a in perm)
        return x if perm == tuple(range(len(perm))) else transpose(x, perm)

    def sink(self, v: Value) -> Value | None:
        lead = next((arg for arg in v.args if arg.kind == B.TRANSPOSE), None)
        if lead is None or any(t.per_channel for t in v.node.inputs):
            return None
        if v.kind == B.TRANSPOSE:
            return self.permuted(lead, v.perm)
        if v.kind == CROP:
            return self.sink_crop(v, lead)
        perm, back, node = lead.perm, inverse(lead.perm), v.node
        if len(v.shape) != len(perm):
            return None
        if v.kind in POINTWISE:
            args = []
            for arg in v.args:
                full = reshape(arg, (1,) * (len(perm) - len(arg.shape)) + arg.shape)
                stays = arg.kind != B.TRANSPOSE and "sink-leaves-other-operand" in self.bugs
                args.append(full if stays else self.permuted(full, back))
        elif v.kind == B.CONCATENATION:
            node = node._replace(options=(perm[node.options[0]], *node.options[1:]))
            args = [self.permuted(arg, back) for arg in v.args]
        elif v.kind in (B.PAD, B.MIRROR_PAD):
            args = [lead.args[0], constant(v.args[1].data[list(back)])]
        else:
            return None
        return transpose(Value(v.kind, tuple(v.shape[a] for a in back), args, node), perm)

    def sink_crop(self, v: Value, lead: Value) -> Value:
        order = lead.perm if "crop-sunk-by-inverse" in self.bugs else inverse(lead.perm)
        axes = [v.axes[a] for a in order]
        cut = replace(crop(lead.args[0], axes), node=v.node, port=v.port)
        if len(v.shape) != len(axes) and "rank-change-skips-transpose" in self.bugs:
            return reshape(cut, v.shape)
        moved = [a for a in lead.perm if cut.shape[a] > 1]
        free = 1 in cut.shape[1:] if "transpose-as-reshape" in self.bugs else moved == sorted(moved)
        if free:
            return reshape(cut, v.shape)
        result = transpose(cut, lead.perm)
        return result if is_plain_crop(v) else reshape(result, v.shape)

    def lift(self, v: Value) -> Value | None:
        cut = v.args[0]
        if v.kind != B.TRANSPOSE or not is_plain_crop(cut) or cut.args[0].kind != INPUT:
            return None
        axes = [cut.axes[a] for a in v.perm]
        if "lifted-starts-stay-unpermuted" in self.bugs:
            axes = [span(old.start, len(r), r.step) for r, old in zip(axes, cut.axes, strict=True)]
        return crop(transpose(cut.args[0], v.perm), axes)

    def share(self, v: Value) -> Value | None:
        if v in self.outputs:  # each output keeps a layer of its own, which bears its name
            return None
        sources: Hashable = tuple(v.args)
        if v.kind == CROP and "cse-omits-source" in self.bugs:
            sources = v.args[0].shape
        place: Hashable = (v.port, v.axes)
        if v.node.code in (B.SPLIT, B.SPLIT_V) and "cse-omits-port" in self.bugs:
            place = tuple(t.name for t in v.node.inputs)
        types = tuple((t.dtype, t.quantization, t.per_channel) for t in (*v.node.inputs, *v.node.outputs))
        return self.seen.setdefault((v.kind, sources, place, v.shape, v.perm, v.node.options, types), v)

    def rejoin(self, v: Value) -> Value | None:
        if v.kind != B.CONCATENATION or not same_encoding(v.node):
            return None
        if any(not is_plain_crop(p) or p.args != v.args[0].args for p in v.args):
            return None
        axis, axes, source = v.node.options[0] % len(v.shape), list(v.args[0].axes), v.args[0].args[0]
        if any(p.axes[a] != r for p in v.args for a, r in enumerate(axes) if a != axis):
            return None
        ranges = [p.axes[axis] for p in v.args]
        if "rejoin-ignores-order" in self.bugs:
            ranges.sort(key=lambda r: r.start)
        axes[axis] = span(ranges[0].start, v.shape[axis], 1)
        if [i for r in ranges for i in r] != list(axes[axis]):
            return None
        whole = "rejoin-assumes-whole" in self.bugs or axes == list(map(range, source.shape))
        return source if whole else crop(source, axes)

    def hoist(self, v: Value) -> Value | None:
        moved = self.crop_above(v.args[0], list(v.axes)) if v.kind == CROP else None
        return moved if moved is None or is_plain_crop(v) else reshape(moved, v.shape)

    def crop_above(self, x: Value, axes: list[range]) -> Value | None:
        shape = tuple(map(len, axes))
        cut = [a for a, r in enumerate(axes) if r != range(x.shape[a])]
        softmax = x.kind == B.SOFTMAX and len(axes) - 1 not in cut
        if is_plain_crop(x) or (x.kind == CROP and "nested-ignores-dropped-axis" in self.bugs):
            for a, (first, second) in enumerate(zip(x.axes, axes, strict=False)):
                offset = second.start * (1 if "nested-offset-unscaled" in self.bugs else first.step)
                axes[a] = span(first.start + offset, len(second), first.step * second.step)
            return crop(x.args[0], axes)
        if x.kind == B.CONCATENATION and same_encoding(x.node):
            axis = x.node.options[0]
            for part in x.args:
                r = axes[axis]
                if inside(r[:1] if "concat-part-by-first-index" in self.bugs else r, 0, part.shape[axis]):
                    return crop(part, axes)
                axes[axis] = span(r.start - part.shape[axis], len(r), r.step)
        elif x.kind == B.PAD and same_encoding(x.node):
            before = x.args[1].data[:, 0].tolist()
            if all(map(inside, axes, before, x.args[0].shape)):
                if "unpad-keeps-offset" not in self.bugs:
                    axes = [span(r.start - n, len(r), r.step) for r, n in zip(axes, before, strict=True)]
                return crop(x.args[0], axes)
        elif x.kind == B.REVERSE_V2:
            for a in x.args[1].data.tolist():
                step = axes[a].step if "reverse-keeps-step-sign" in self.bugs else -axes[a].step
                axes[a] = span(x.shape[a] - 1 - axes[a].start, len(axes[a]), step)
            return crop(x.args[0], axes)
        elif x.kind == B.RESHAPE and len(cut) == 1 and cut[0] < len(old := x.args[0].shape):
            a = cut[0]
            if old[: a + 1] == x.shape[: a + 1] or "reshape-crossed-by-axis-number" in self.bugs:
                return reshape(crop(x.args[0], [axes[a] if i == a else range(n) for i, n in enumerate(old)]), shape)
        elif (x.kind in POINTWISE or softmax) and self.is_only_cropped(x):
            args = []
            for arg in x.args:
                skipped = 0 if "hoist-aligns-operand-left" in self.bugs else len(axes) - len(arg.shape)
                own = axes[skipped : skipped + len(arg.shape)]
                if "hoist-crops-broadcast-axis" not in self.bugs:
                    own = [range(1) if n == 1 else r for r, n in zip(own, arg.shape, strict=True)]
                args.append(crop(arg, own) if own else arg)
            return None if any(t.per_channel for t in x.node.inputs) else Value(x.kind, shape, args, x.node)
        elif x.kind == B.CONV_2D and (cut == [1] or (1 in cut and "filter-cut-drops-spatial-crop" in self.bugs)):
            return self.cut_filters(x, axes[1])
        return None

    def cut_filters(self, conv: Value, channels: range) -> Value:
        kept = range(len(channels)) if "filter-cut-keeps-scales" in self.bugs else channels
        args, tensors = conv.args[:1], list(conv.node.inputs[:1])
        for arg, t in zip(conv.args[1:], conv.node.inputs[1:], strict=True):
            args.append(crop(arg, [channels, *map(range, arg.shape[1:])]))
            if t.per_channel:
                t = t._replace(per_channel=replace(t.per_channel, scales=tuple(t.per_channel.scales[c] for c in kept)))
            tensors.append(t)
        shape = (conv.shape[0], len(channels), *conv.shape[2:])
        return Value(B.CONV_2D, shape, args, conv.node._replace(inputs=tuple(tensors)))


def compiler(*bugs: str) -> Callable[[Graph], Callable[[list[Array]], list[Array]]]:
    if unknown := sorted(set(bugs) - BUGS.keys()):
        raise ValueError(f"unknown bugs: {', '.join(unknown)}")

    def load(graph: Graph) -> Callable[[list[Array]], list[Array]]:
        plans: dict[Hashable, Plan] = {}
        baked: set[str] = set()  # the tensors whose values decide a shape
        for node in reversed(graph.nodes):
            feeds_shape = node.code != B.SHAPE and any(t.name in baked for t in node.outputs)
            baked.update(t.name for i, t in enumerate(node.inputs) if feeds_shape or i in shape_operands(node))

        def invoke(inputs: list[Array]) -> list[Array]:
            try:
                indices = tuple(x.tobytes() for t, x in zip(graph.inputs, inputs, strict=True) if t.name in baked)
                key = (tuple(x.ndim if "plan-key-has-ranks-only" in bugs else x.shape for x in inputs), indices)
                with np.errstate(all="ignore"):
                    if key not in plans:
                        plans[key] = Plan(graph, inputs, baked, frozenset(bugs))
                    return [np.array(y, order="C") for y in execute(plans[key].outputs, inputs)]
            except (Refused, Crashed):
                raise
            except Exception as error:
                raise Refused(f"the network is not valid: {error}") from error

        return invoke

    return load
