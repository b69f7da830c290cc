"""A converter from .tflite to a channels-first mobile engine, in the manner of ncnn, MNN or Core ML.
It folds constants, merges and moves crops, and runs the net on pooled blobs that views and in-place layers share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from sliceoracle.contexts.evaluation import CUTS, read_cut, run_node
from sliceoracle.dtypes import Array, Shape
from sliceoracle.graph import Builtin as Op
from sliceoracle.graph import Graph, Node, PerChannel, Tensor
from sliceoracle.ops.base import Window

BUGS: dict[str, str] = {
    "fold-checks-data-only": "A cut is folded when its data is constant, whether or not its indices are.",
    "folded-constant-unquantized": "The constant that replaces a folded layer gets no scale or zero point.",
    "size-resolved-in-place": "A size of -1 is resolved in the constant itself, which other layers may share.",
    "duplicate-ignores-contents": "The search for equal layers compares constants by shape and type, not by value.",
    "identity-by-shape": "A crop counts as a no-op when it keeps the shape, even if it reverses an axis.",
    "merge-offset-unscaled": "Merging two crops adds their offsets without scaling by the first one's step.",
    "merge-takes-first-top": "A crop merged with a split starts from the first piece, whichever one it reads.",
    "rejoin-in-any-order": "The pieces are sorted before the test that a concatenation restores their source.",
    "concat-seam-inclusive": "A crop that ends one index past a seam still counts as inside that part.",
    "hoist-overlooks-outputs": "The model's outputs are not counted among the readers of a layer that a crop replaces.",
    "transpose-order-inverted": "A crop moved above a transpose has its axes permuted the wrong way round.",
    "hoist-aligns-left": "A crop moved above a broadcast gives an operand of lower rank its leading axes.",
    "rejoin-ignores-tail": "Adjacent pieces count as their whole source without a check that they reach its end.",
    "same-conv-as-pointwise": "A convolution that keeps the height and width is taken for a pointwise one.",
    "filter-scales-uncut": "Cropping a constant keeps the first per-channel scales, not those of the kept channels.",
    "dead-tops-keep-sizes": "Unread outputs of a split are removed from its tops but not from its list of windows.",
    "windows-kept-on-resize": "The windows worked out from constant indices are not cleared when an input is resized.",
    "shrink-skips-permute": "A crop that changes the rank of a channels-first blob is not permuted back first.",
    "view-loses-format": "A view does not inherit the channels-first tag of the blob that it lies in.",
    "packed-crop-offset": "The crop of whole four-channel packs checks the channel count but not the offset.",
    "binary-format-of-first": "A binary layer assumes that operands of equal rank have the format of the first.",
    "reshape-aliases-strided-view": "RESHAPE shares its input's memory without checking that the view is dense.",
    "in-place-on-shared-blob": "An activation overwrites a blob at its last read, though others share its memory.",
    "view-holds-no-reference": "Memory returns to the pool when its owner dies, though views of it are alive.",
}

NCHW, NHWC = (0, 3, 1, 2), (0, 2, 3, 1)
ACTIVATIONS = {Op.RELU, Op.RELU6, Op.LEAKY_RELU, Op.LOGISTIC, Op.TANH, Op.ABS, Op.NEG}
ARITHMETIC = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.MAXIMUM, Op.MINIMUM, Op.SQUARED_DIFFERENCE}
ELEMENTWISE = ACTIVATIONS | ARITHMETIC | {Op.PRELU, Op.QUANTIZE, Op.DEQUANTIZE}
SPATIAL = {Op.CONV_2D, Op.DEPTHWISE_CONV_2D, Op.TRANSPOSE_CONV, Op.MAX_POOL_2D, Op.AVERAGE_POOL_2D}
SPATIAL |= {Op.RESIZE_BILINEAR, Op.RESIZE_NEAREST_NEIGHBOR, Op.DEPTH_TO_SPACE, Op.SPACE_TO_DEPTH}
SHAPED_BY_OPERAND = {Op.RESHAPE, Op.EXPAND_DIMS, Op.TRANSPOSE, Op.PAD, Op.MIRROR_PAD, Op.TILE}


@dataclass(eq=False)
class Layer:
    node: Node
    windows: list[Window] = field(default_factory=list)  # of a static cut, whose only input is then its data


class Blob(NamedTuple):
    data: Array
    planar: bool = False  # held as NCHW
    memory: Array | None = None  # the pooled buffer that it lies in
    is_view: bool = False

    def held_as(self, planar: bool) -> Array:
        return self.data if planar == self.planar else self.data.transpose(NCHW if planar else NHWC).copy()


def dims(tensor: Tensor) -> Shape:
    return tensor.shape or ()


def values(tensor: Tensor) -> Array:
    if tensor.data is None:
        raise Crashed("SIGSEGV in Converter::readConstant")
    return tensor.data


def whole(tensor: Tensor) -> list[range]:
    return [range(n) for n in dims(tensor)]


def box(axes: Sequence[range]) -> Window:
    return Window(tuple(axes), tuple(map(len, axes)))


def shifted(r: range, by: int) -> range:
    return range(r.start + by, r.stop + by, r.step)


def inside(r: range, start: int, stop: int) -> bool:
    return not r or (start <= r[0] < stop and start <= r[-1] < stop)


class Converter:
    def __init__(self, graph: Graph, bugs: frozenset[str]) -> None:
        self.bugs, self.serial, self.outputs = bugs, count(), list(graph.outputs)
        self.layers = [Layer(node) for node in graph.nodes]
        self.fixed = {t.name for t in graph.inputs if t.shape is not None and -1 not in (t.signature or ())}
        self.shapes_follow_inputs = True  # no shape depends on a value that is known only at run time
        self.lower()
        for _ in range(8):
            changed = [self.rewrite(layer) for layer in list(self.layers)]
            self.prune()
            if not any(changed):
                break

    def replace(self, old: Tensor, new: Tensor) -> None:
        for layer in self.layers:
            layer.node = layer.node._replace(inputs=tuple(new if t.name == old.name else t for t in layer.node.inputs))
        self.outputs = [new if t.name == old.name else t for t in self.outputs]

    def producer(self, tensor: Tensor) -> tuple[Layer | None, int]:
        tops = ((layer, k) for layer in self.layers for k, t in enumerate(layer.node.outputs) if t.name == tensor.name)
        return next(tops, (None, 0))

    def identity(self, tensor: Tensor) -> object:
        if tensor.data is None:
            return tensor.name
        contents = b"" if "duplicate-ignores-contents" in self.bugs else tensor.data.tobytes()
        return tensor._replace(name="", data=None), contents

    def lower(self) -> None:
        """Folds constants, drops duplicates, and turns cuts whose indices and shapes are known into windows."""
        seen: dict[object, Node] = {}
        for layer in list(self.layers):
            node, cut = layer.node, layer.node.code in CUTS
            x = node.inputs[node.code == Op.SPLIT]
            indices = [t for k, t in enumerate(node.inputs) if k != (node.code == Op.SPLIT)]
            fixed = all(t.name in self.fixed or t.data is not None for t in node.inputs)
            operands = tuple(map(self.identity, node.inputs))
            key = (node.code, node.options, operands, *((t.dtype, t.quantization) for t in node.outputs))
            needed = [x] if cut and "fold-checks-data-only" in self.bugs else node.inputs
            known = all(t.data is not None for t in indices) or not (cut or node.code in SHAPED_BY_OPERAND)
            self.shapes_follow_inputs &= known
            if node.code == Op.SHAPE and fixed:
                self.fold(layer, [np.array(dims(x), node.outputs[0].dtype)])
            elif all(t.data is not None for t in needed):
                self.fold(layer, run_node(node, [values(t) for t in node.inputs]))
            elif (twin := seen.setdefault(key, node)) is not node:
                self.bypass(layer, twin.outputs)
            elif fixed and known:
                self.fixed.update(t.name for t in node.outputs if t.shape is not None and -1 not in (t.signature or ()))
                if cut:
                    self.make_static(layer, x)

    def make_static(self, layer: Layer, x: Tensor) -> None:
        node = layer.node
        layer.windows = list(read_cut(node, [t.data for t in node.inputs])[1].resolve(dims(x)))
        layer.node = node._replace(inputs=(x,))
        if node.code in (Op.SLICE, Op.SPLIT_V) and "size-resolved-in-place" in self.bugs:
            size, lengths = node.inputs[2], layer.windows[0].shape
            if node.code == Op.SPLIT_V:
                size, lengths = node.inputs[1], tuple(w.shape[values(node.inputs[2]).item()] for w in layer.windows)
            self.replace(size, size._replace(data=np.array(lengths, size.dtype)))

    def bypass(self, layer: Layer, tensors: Sequence[Tensor]) -> bool:
        self.layers.remove(layer)
        for old, new in zip(layer.node.outputs, tensors, strict=True):
            self.replace(old, new)
        return True

    def fold(self, layer: Layer, results: list[Array]) -> None:
        constants = [t._replace(shape=y.shape, data=y) for t, y in zip(layer.node.outputs, results, strict=True)]
        if "folded-constant-unquantized" in self.bugs:
            constants = [t._replace(quantization=None) for t in constants]
        self.bypass(layer, constants)

    def prune(self) -> None:
        needed = {t.name for t in self.outputs}
        for layer in self.layers[::-1]:
            live = [k for k, t in enumerate(layer.node.outputs) if t.name in needed]
            if not live:
                self.layers.remove(layer)
                continue
            needed.update(t.name for t in layer.node.inputs)
            if layer.windows:
                layer.node = layer.node._replace(outputs=tuple(layer.node.outputs[k] for k in live))
                if "dead-tops-keep-sizes" not in self.bugs:
                    layer.windows = [layer.windows[k] for k in live]

    def rewrite(self, layer: Layer) -> bool:
        if layer.node.code == Op.CONCATENATION:
            return self.rejoin(layer)
        if not layer.windows or not all(all(w.axes) for w in layer.windows):
            return False
        x, y, window = layer.node.inputs[0], layer.node.outputs[0], layer.windows[0]
        single = len(layer.node.outputs) == 1
        identity = window.shape == dims(x) if "identity-by-shape" in self.bugs else window == box(whole(x))
        if single and identity and all(t.name != y.name for t in self.outputs):
            return self.bypass(layer, [x])
        above, top = self.producer(x)
        if above is None:
            return False
        if above.windows:
            return self.merge(layer, above, above.windows[0 if "merge-takes-first-top" in self.bugs else top])
        reads = [t for other in self.layers for t in other.node.inputs]
        reads += [] if "hoist-overlooks-outputs" in self.bugs else self.outputs
        alone = sum(t.name == x.name for t in reads) == 1
        return self.forward(layer, above.node) or (single and alone and self.hoist(layer, above.node))

    def merge(self, layer: Layer, above: Layer, outer: Window) -> bool:
        def compose(o: range, i: range) -> range:
            start = o.start + i.start * (1 if "merge-offset-unscaled" in self.bugs else o.step)
            return range(start, start + len(i) * o.step * i.step, o.step * i.step)

        if outer != box(outer.axes):
            return False
        layer.windows = [Window(tuple(map(compose, outer.axes, w.axes)), w.shape) for w in layer.windows]
        layer.node = layer.node._replace(inputs=above.node.inputs)
        return True

    def rejoin(self, layer: Layer) -> bool:
        """Removes a concatenation that puts a tensor's pieces back together."""
        y, tops = layer.node.outputs[0], [self.producer(t) for t in layer.node.inputs]
        pieces = [(cut.node.inputs[0], cut.windows[k]) for cut, k in tops if cut and cut.windows]
        if len(pieces) < len(tops) or any(x.name != pieces[0][0].name or w != box(w.axes) for x, w in pieces):
            return False
        x, windows = pieces[0][0], [w for _, w in pieces]
        axis, full = layer.node.options[0] % len(dims(x)), whole(x)
        if "rejoin-in-any-order" in self.bugs:
            windows.sort(key=lambda w: w.axes[axis].start)
        across = all(r == full[a] for w in windows for a, r in enumerate(w.axes) if a != axis)
        joined = [i for w in windows for i in w.axes[axis]]
        along = joined == list(range(len(joined)) if "rejoin-ignores-tail" in self.bugs else full[axis])
        return across and along and x.quantization == y.quantization and self.bypass(layer, [x])

    def forward(self, layer: Layer, above: Node) -> bool:
        """Lets a cut read the one operand of a concatenation or a pad that all its elements come from."""
        x, places = above.outputs[0], []
        if above.code == Op.CONCATENATION:
            axis = above.options[0] % len(dims(x))
            seams = accumulate((dims(t)[axis] for t in above.inputs), initial=0)
            origins = ([seam * (a == axis) for a in range(len(dims(x)))] for seam in seams)
            places = list(zip(above.inputs, origins, strict=False))
        elif above.code == Op.PAD:
            places = [(above.inputs[0], values(above.inputs[1])[:, 0].tolist())]
        slack = above.code == Op.CONCATENATION and "concat-seam-inclusive" in self.bugs
        for part, origin in places:
            spans = (span for w in layer.windows for span in zip(w.axes, origin, dims(part), strict=True))
            if part.quantization == x.quantization and all(inside(r, at, at + n + slack) for r, at, n in spans):
                back = [-at for at in origin]
                layer.windows = [Window(tuple(map(shifted, w.axes, back)), w.shape) for w in layer.windows]
                layer.node = layer.node._replace(inputs=(part,))
                return True
        return False

    def crop(self, x: Tensor, axes: Sequence[range], before: Layer) -> Tensor:
        if list(axes) == whole(x):
            return x
        y = x._replace(name=f"{x.name}/crop{next(self.serial)}", shape=box(axes).shape)
        if x.per_channel:
            kept = axes[x.per_channel.axis]
            kept = range(len(kept)) if "filter-scales-uncut" in self.bugs else kept
            y = y._replace(per_channel=PerChannel(tuple(x.per_channel.scales[k] for k in kept), x.per_channel.axis))
        if x.data is not None:
            return y._replace(data=box(axes).take(x.data))
        self.layers.insert(self.layers.index(before), Layer(Node(Op.SLICE, 1, (x,), (y,)), [box(axes)]))
        return y

    def hoist(self, layer: Layer, above: Node) -> bool:
        """Moves a crop above its producer, which then computes only what is kept."""
        axes = list(layer.windows[0].axes)
        if layer.windows[0] != box(axes) or above.outputs[0].quantization != layer.node.outputs[0].quantization:
            return False
        wanted = [whole(t) for t in above.inputs]
        if above.code in ELEMENTWISE:
            for k, t in enumerate(above.inputs):
                own = axes if "hoist-aligns-left" in self.bugs else axes[len(axes) - len(dims(t)) :]
                wanted[k] = [r if n > 1 else range(n) for r, n in zip(own, dims(t), strict=False)]
        elif above.code == Op.TRANSPOSE:
            order = values(above.inputs[1]) % len(axes)
            wanted[0] = [axes[a] for a in (order if "transpose-order-inverted" in self.bugs else np.argsort(order))]
        elif above.code == Op.CONV_2D and len(above.inputs) == 3:
            pointwise = dims(above.inputs[1])[1:3] == (1, 1) or "same-conv-as-pointwise" in self.bugs
            if pointwise and dims(above.inputs[0])[:3] == dims(above.outputs[0])[:3]:
                wanted[0][:3] = axes[:3]
            elif axes[:3] != whole(above.outputs[0])[:3]:
                return False
            wanted[1][0] = wanted[2][0] = axes[3]
        else:
            return False
        inputs = tuple(self.crop(t, own, layer) for t, own in zip(above.inputs, wanted, strict=True))
        layer.node, layer.windows = above._replace(inputs=inputs, outputs=layer.node.outputs), []
        self.layers = [other for other in self.layers if other.node is not above]
        return True


class Runtime:
    def __init__(self, graph: Graph, bugs: frozenset[str]) -> None:
        self.bugs, self.inputs, self.net = bugs, graph.inputs, Converter(graph, bugs)
        self.shapes: list[Shape] = []
        self.windows: dict[Layer, Sequence[Window]] = {}  # of cuts with constant indices and open shapes
        self.blobs: dict[str, Blob] = {}
        self.pool: list[Array] = []

    def allocate(self, data: Array, planar: bool = False) -> Blob:
        holders = [b for b in self.blobs.values() if not (b.is_view and "view-holds-no-reference" in self.bugs)]
        busy = {id(b.memory) for b in holders}
        free = (m for m in self.pool if id(m) not in busy and m.dtype == data.dtype and m.size >= data.size)
        if (memory := next(free, None)) is None:
            self.pool.append(memory := np.empty(data.size, data.dtype))
        memory[: data.size] = data.ravel()
        return Blob(memory[: data.size].reshape(data.shape), planar, memory)

    def fetch(self, tensor: Tensor) -> Blob:
        return self.blobs[tensor.name] if tensor.data is None else Blob(np.array(tensor.data, order="C"))

    def crop(self, x: Blob, window: Window) -> Blob:
        axes = [window.axes[a] for a in NCHW] if x.planar else list(window.axes)
        if not all(inside(r, 0, n) for r, n in zip(axes, x.data.shape, strict=True)):
            raise Crashed("SIGSEGV in Crop::forward")
        if x.planar and axes[1].step == 1 and len(axes[1]) % 4 == 0:
            pack, lane = divmod(axes[1].start, 4)
            if lane == 0 or "packed-crop-offset" in self.bugs:
                axes[1] = range(4 * pack, 4 * pack + len(axes[1]))
        if window != box(window.axes):
            kept = Blob(box(axes).take(x.data), x.planar and "shrink-skips-permute" not in self.bugs)
            return self.allocate(kept.held_as(False).reshape(window.shape))
        if axes and all(r and r.step == 1 for r in axes):
            planar = x.planar and "view-loses-format" not in self.bugs
            return Blob(x.data[tuple(slice(r.start, r.stop) for r in axes)], planar, x.memory, True)
        return self.allocate(box(axes).take(x.data), x.planar)

    def forward(self, layer: Layer, dying: set[str]) -> Iterator[Blob]:
        node, blobs = layer.node, [self.fetch(t) for t in layer.node.inputs]
        x, dense = blobs[0], blobs[0].data.flags.c_contiguous or "reshape-aliases-strided-view" in self.bugs
        if node.code in CUTS:
            x = x if layer.windows else blobs[node.code == Op.SPLIT]
            if not (windows := layer.windows or self.windows.get(layer)):
                data, params = read_cut(node, [b.held_as(False) for b in blobs])
                windows = params.resolve(data.shape)
                if self.net.shapes_follow_inputs:
                    self.windows[layer] = windows
            yield from (self.crop(x, window) for window in windows)
        elif node.code == Op.RESHAPE and not x.planar and dense:
            flat = np.lib.stride_tricks.as_strided(x.data, (x.data.size,), (x.data.itemsize,))
            yield Blob(flat.reshape(blobs[1].data.tolist()), False, x.memory, True)
        elif node.code == Op.CONCATENATION:
            parts = [b.held_as(x.planar) for b in blobs]
            axis = NHWC[node.options[0]] if x.planar else node.options[0]
            yield self.allocate(run_node(node._replace(options=(axis, *node.options[1:])), parts)[0], x.planar)
        elif node.code in ACTIVATIONS:
            y = run_node(node, [x.data])[0]
            users = sum(b.memory is x.memory for b in self.blobs.values())
            unique = users == 1 or "in-place-on-shared-blob" in self.bugs
            if node.inputs[0].name in dying and unique and y.dtype == x.data.dtype:
                x.data[...] = y
                yield x
            else:
                yield self.allocate(y, x.planar)
        else:
            if node.code in ARITHMETIC and "binary-format-of-first" in self.bugs:
                blobs = [b._replace(planar=x.planar) if b.data.ndim == x.data.ndim else b for b in blobs]
            planar = node.code in SPATIAL or (node.code in ELEMENTWISE and any(b.planar for b in blobs))
            for y in run_node(node, [b.held_as(False) for b in blobs]):
                yield self.allocate(y.transpose(NCHW), True) if planar and y.ndim == 4 else self.allocate(y)

    def run(self, inputs: list[Array]) -> list[Array]:
        if self.shapes != [x.shape for x in inputs]:
            self.shapes = [x.shape for x in inputs]
            if "windows-kept-on-resize" not in self.bugs:
                self.windows.clear()
        self.blobs, self.pool = {}, []
        for tensor, x in zip(self.inputs, inputs, strict=True):
            if tensor.name in self.net.fixed and x.shape != tensor.shape:
                raise Refused(f"input {tensor.name} was converted with the fixed shape {tensor.shape}")
            self.blobs[tensor.name] = self.allocate(x)
        last = {t.name: layer for layer in self.net.layers for t in layer.node.inputs}
        kept = {t.name for t in self.net.outputs}
        for layer in self.net.layers:
            dying = {t.name for t in layer.node.inputs if last[t.name] is layer} - kept
            for tensor, blob in zip(layer.node.outputs, self.forward(layer, dying), strict=False):
                self.blobs[tensor.name] = blob
            self.blobs = {name: blob for name, blob in self.blobs.items() if name not in dying}
        return [self.fetch(t).held_as(False).copy() for t in self.net.outputs]


@contextmanager
def refusing(stage: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (Refused, Crashed):
        raise
    except Exception as error:
        raise Refused(f"{stage} failed: {error}") from error


def compiler(*bugs: str) -> Callable[[Graph], Callable[[list[Array]], list[Array]]]:
    if unknown := sorted(set(bugs) - set(BUGS)):
        raise ValueError(f"unknown bugs: {', '.join(unknown)}")

    def load(graph: Graph) -> Callable[[list[Array]], list[Array]]:
        with refusing("conversion"):
            return refusing("forward")(Runtime(graph, frozenset(bugs)).run)

    return load
