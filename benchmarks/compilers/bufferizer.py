"""An MLIR-style JIT: it refines shapes, canonicalises extract_slice, fuses elementwise operators,
and bufferises into strided subviews, with in-place updates and reuse of dead buffers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from sliceoracle.contexts.evaluation import CUTS, read_cut, run_node
from sliceoracle.dtypes import DTYPES, Array, Shape
from sliceoracle.graph import Builtin as B
from sliceoracle.graph import Graph, Node, Tensor
from sliceoracle.ops.base import Window

BUGS: dict[str, str] = {
    "cache-compares-ranks": "Compiled code is reused for inputs of the same ranks, whatever their lengths.",
    "dim-folds-through-slice": "SHAPE of a slice is folded to the shape of its source.",
    "identity-by-type": "A slice is folded away whenever its result has its source's type.",
    "compose-offset-unscaled": "Merging two slices adds the outer offset without scaling it by the inner stride.",
    "bubble-aligns-leading-dims": "A slice moved onto an operand of lower rank uses its first axes, not its last.",
    "concat-bound-inclusive": "A slice that ends one index past a part of a concatenation counts as inside it.",
    "pad-interior-by-result": "Whether a slice misses the high padding is judged by the padded shape.",
    "transpose-permutation-not-inverted": "A slice moved above a transpose is permuted the wrong way.",
    "bubble-slices-broadcast-dim": "A slice moved above an elementwise operator also cuts broadcast dimensions.",
    "bubble-loses-activation": "The elementwise operator that is rebuilt under a slice gets default attributes.",
    "constant-fold-unit-stride": "The folder for slices of constants reads offsets and sizes, but no strides.",
    "rejoin-ignores-order": "A concatenation of slices folds to their source if they cover it in any order.",
    "loop-collapse-ignores-layout": "A kernel without broadcasts becomes one flat loop, even over strided operands.",
    "fusion-dedups-by-source": "Fusion takes two slices of one tensor, of one shape, for the same operand.",
    "fusion-keeps-argument-order": "Sliced operands move to the end of a fused kernel, but its arguments do not.",
    "concat-offset-not-rebased": "A slice forwarded to a part of a concatenation keeps its offset in the whole.",
    "collapse-without-copy": "A reshape reinterprets its operand without checking that it is contiguous.",
    "contiguity-ignores-sign": "The test for contiguity compares the magnitudes of strides.",
    "library-call-bare-pointer": "A library call gets the buffer's pointer without the memref's offset.",
    "copy-assumes-unit-stride": "The copy into a concatenation moves rows with memcpy, whatever the innermost stride.",
    "transpose-assumes-identity-layout": "A transposed view permutes default strides instead of its operand's.",
    "in-place-ignores-aliases": "The in-place analysis looks for later reads of the operand, but not of its aliases.",
    "in-place-ignores-return": "The in-place analysis does not count the function's return as a read.",
    "dealloc-ignores-views": "A buffer is freed after the last use of the value that it was allocated for.",
}

ELEMENTWISE = {B.ADD, B.SUB, B.MUL, B.DIV, B.SQUARED_DIFFERENCE, B.MAXIMUM, B.MINIMUM, B.PRELU, B.ABS, B.NEG, B.CAST}
ELEMENTWISE |= {B.RELU, B.RELU6, B.LEAKY_RELU, B.LOGISTIC, B.TANH, B.QUANTIZE, B.DEQUANTIZE}
LIBRARY = {B.CONV_2D, B.DEPTHWISE_CONV_2D, B.TRANSPOSE_CONV, B.FULLY_CONNECTED, B.BATCH_MATMUL, B.SOFTMAX}
LIBRARY |= {B.MAX_POOL_2D, B.AVERAGE_POOL_2D}
INDEXED = {B.RESHAPE, B.EXPAND_DIMS, B.TRANSPOSE, B.PAD, B.MIRROR_PAD, B.TILE, B.REVERSE_V2, B.SUM, B.MEAN}
INDEXED |= {B.REDUCE_MAX, B.RESIZE_BILINEAR, B.RESIZE_NEAREST_NEIGHBOR}
ARGUMENT, CONSTANT, EXTRACT = -1, -2, -3


@dataclass(eq=False)
class Op:
    """An operation, and its one result."""

    code: int
    type: Tensor
    shape: Shape
    operands: list["Op"] = field(default_factory=list)
    node: Node = field(default=Node(0, 0, (), ()))
    axes: tuple[range, ...] = ()
    data: Array = field(default_factory=lambda: np.empty(0))
    body: list[tuple["Op", list["Op"]]] = field(default_factory=list)
    arguments: list["Op"] = field(default_factory=list)


def shifted(r: range, by: int) -> range:
    return range(r.start + by, r.stop + by, r.step)


def within(r: range, length: int) -> bool:
    return min(r[0], r[-1]) >= 0 and max(r[0], r[-1]) < length


def non_unit(shape: Sequence[int]) -> list[int]:
    return [axis for axis, length in enumerate(shape) if length != 1]


def row_major(shape: Shape) -> Shape:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))


def moves_only(op: Op) -> bool:
    """Whether an operator that rearranges data leaves its encoding alone."""
    data = op.node.inputs if op.code == B.CONCATENATION else op.node.inputs[:1]
    return all((t.quantization, t.per_channel) == (op.type.quantization, None) for t in data)


class MemRef(NamedTuple):
    buffer: Array
    offset: int
    sizes: Shape
    strides: Shape

    def span(self) -> tuple[int, int]:
        reach = [(size - 1) * stride for size, stride in zip(self.sizes, self.strides, strict=True)]
        return self.offset + sum(min(r, 0) for r in reach), self.offset + sum(max(r, 0) for r in reach)

    def overlaps(self, other: "MemRef") -> bool:
        return self.buffer is other.buffer and self.span()[0] <= other.span()[1] and other.span()[0] <= self.span()[1]

    def view(self, function: str) -> Array:
        if 0 in self.sizes:
            return np.empty(self.sizes, self.buffer.dtype)
        low, high = self.span()
        if low < 0 or high >= self.buffer.size:
            raise Crashed(f"SIGSEGV in {function}")
        steps = [stride * self.buffer.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(self.buffer[self.offset :], self.sizes, steps)


class Executable:
    """A model, compiled for the shapes of these inputs and for the values of those that serve as indices."""

    def __init__(self, graph: Graph, inputs: list[Array], bugs: frozenset[str]) -> None:
        self.bugs, self.returned = bugs, {t.name for t in graph.outputs}
        self.args = [Op(ARGUMENT, t, x.shape, data=x.copy()) for t, x in zip(graph.inputs, inputs, strict=True)]
        self.ops = list(self.args)
        self.guards: set[Op] = set()
        self.slices: dict[object, Op] = {}
        self.users = Counter(t.name for ts in (graph.outputs, *(n.inputs for n in graph.nodes)) for t in ts)
        values = {t.name: self.constant(t, t.data) for t in graph.tensors if t.data is not None}
        values.update((arg.type.name, arg) for arg in self.args)
        for node in graph.nodes:
            results = self.refine(node, [values[t.name] for t in node.inputs])
            values.update(zip((t.name for t in node.outputs), results, strict=True))
        self.results = [values[t.name] for t in graph.outputs]
        self.prune()
        self.fuse()
        self.prune()
        self.refs: dict[Op, MemRef] = {}
        self.owners: dict[int, Op] = {}
        self.steps: list[tuple[Op | None, list[MemRef], MemRef]] = []
        self.last_read = {x: place for place, op in enumerate(self.ops) for x in op.operands}
        for place, op in enumerate(self.ops):
            self.refs[op] = self.bufferize(op, place)

    def add(self, op: Op) -> Op:
        self.ops.append(op)
        return op

    def constant(self, tensor: Tensor, data: Array) -> Op:
        return self.add(Op(CONSTANT, tensor, data.shape, data=data))

    def known(self, op: Op) -> Array:
        """The value of an index operand, on which the code is then specialised."""
        if op.code == ARGUMENT:
            self.guards.add(op)
        if op.code in (ARGUMENT, CONSTANT):
            return op.data
        arrays = [self.known(x) for x in op.operands]
        return Window(op.axes, op.shape).take(arrays[0]) if op.code == EXTRACT else run_node(op.node, arrays)[0]

    def refine(self, node: Node, xs: list[Op]) -> list[Op]:
        out, x = node.outputs[0], xs[node.code == B.SPLIT]
        if node.code in CUTS:
            _, params = read_cut(
                node, [None if i == (node.code == B.SPLIT) else self.known(y) for i, y in enumerate(xs)]
            )
            windows = params.resolve(x.shape)
            return [self.extract(x, w.axes, w.shape, t) for w, t in zip(windows, node.outputs, strict=True)]
        if node.code == B.UNPACK:
            axis = node.options[1] % len(x.shape)
            lead, tail = x.shape[:axis], x.shape[axis + 1 :]
            rows = [(*map(range, lead), range(i, i + 1), *map(range, tail)) for i in range(x.shape[axis])]
            return [self.extract(x, axes, lead + tail, t) for axes, t in zip(rows, node.outputs, strict=True)]
        if node.code == B.SHAPE:
            if x.code == EXTRACT and "dim-folds-through-slice" in self.bugs:
                x = x.operands[0]
            return [self.constant(out, np.array(x.shape, DTYPES[out.dtype].numpy))]
        if all(y.code == CONSTANT for y in xs):
            return [self.constant(out, run_node(node, [y.data for y in xs])[0])]
        if node.code in ELEMENTWISE:
            return [self.add(Op(node.code, out, np.broadcast_shapes(*(y.shape for y in xs)), xs, node))]
        index = 1 if node.code in INDEXED else 0 if node.code == B.TRANSPOSE_CONV else None
        xs = [self.constant(y.type, self.known(y)) if i == index else y for i, y in enumerate(xs)]
        blanks = [y.data if y.code == CONSTANT else np.zeros(y.shape, DTYPES[y.type.dtype].numpy) for y in xs]
        op = Op(node.code, out, run_node(node, blanks)[0].shape, xs, node)
        return [self.rejoined(op) or self.add(op)]

    def rejoined(self, op: Op) -> Op | None:
        if op.code != B.CONCATENATION or not moves_only(op) or any(x.code != EXTRACT for x in op.operands):
            return None
        source, axis = op.operands[0].operands[0], op.node.options[0] % len(op.shape)
        if source.shape != op.shape or any(x.operands[0] is not source for x in op.operands):
            return None
        if any(r != range(op.shape[a]) for x in op.operands for a, r in enumerate(x.axes) if a != axis):
            return None
        covered = [i for x in op.operands for i in x.axes[axis]]
        if "rejoin-ignores-order" in self.bugs:
            covered.sort()
        return source if covered == list(range(op.shape[axis])) else None

    def extract(self, x: Op, axes: Sequence[range], shape: Shape, out: Tensor) -> Op:
        """Builds an extract_slice, or what the canonicalisation patterns make of it."""
        axes = tuple(axes)
        if 0 in shape:
            return self.constant(out, np.empty(shape, DTYPES[out.dtype].numpy))
        if not all(within(r, length) for r, length in zip(axes, x.shape, strict=True)):
            raise Refused("'tensor.extract_slice' op runs out of bounds")
        identity = axes == tuple(map(range, x.shape)) or "identity-by-type" in self.bugs
        if identity and shape == x.shape and out.name not in self.returned:
            return x
        if folded := self.through_producer(x, axes, shape, out):
            return folded
        if (key := (x, axes, shape)) not in self.slices:
            self.slices[key] = self.add(Op(EXTRACT, out, shape, [x], axes=axes))
        return self.slices[key]

    def through_producer(self, x: Op, axes: tuple[range, ...], shape: Shape, out: Tensor) -> Op | None:
        sizes = tuple(map(len, axes))
        if x.code == CONSTANT:
            if "constant-fold-unit-stride" in self.bugs:
                axes = tuple(range(r[0], r[0] + len(r)) for r in axes)
            return self.constant(out, Window(axes, shape).take(x.data))
        if x.code == EXTRACT:
            merged = list(x.axes)
            for dim, axis in zip(non_unit(x.shape), non_unit([len(r) for r in x.axes]), strict=True):
                inner, outer = x.axes[axis], axes[dim]
                start = inner.start + outer.start * (1 if "compose-offset-unscaled" in self.bugs else inner.step)
                step = inner.step * outer.step
                merged[axis] = range(start, start + len(outer) * step, step)
            return self.extract(x.operands[0], merged, shape, out)
        if x.code == B.CONCATENATION and moves_only(x):
            axis = x.node.options[0] % len(x.shape)
            r = axes[axis]
            for part in x.operands:
                if within(r, part.shape[axis] + ("concat-bound-inclusive" in self.bugs)):
                    local = axes if "concat-offset-not-rebased" in self.bugs else (*axes[:axis], r, *axes[axis + 1 :])
                    return self.extract(part, local, shape, out)
                r = shifted(r, -part.shape[axis])
        if x.code == B.PAD and moves_only(x):
            source, widths = x.operands[0], x.operands[1].data.tolist()
            inside = [shifted(r, -width[0]) for r, width in zip(axes, widths, strict=True)]
            if all(map(within, inside, x.shape if "pad-interior-by-result" in self.bugs else source.shape)):
                return self.extract(source, inside, shape, out)
        if self.users[x.type.name] != 1 or sizes != shape:
            return None
        if x.code == B.TRANSPOSE and moves_only(x):
            order = [a % len(axes) for a in x.operands[1].data.tolist()]
            back = order if "transpose-permutation-not-inverted" in self.bugs else np.argsort(order).tolist()
            cut = self.extract(x.operands[0], [axes[a] for a in back], tuple(sizes[a] for a in back), x.node.inputs[0])
            return self.add(replace(x, type=out, shape=shape, operands=[cut, x.operands[1]]))
        if x.code in ELEMENTWISE and not any(t.per_channel for t in x.node.inputs):
            node, cuts = x.node, []
            for y in x.operands:
                first = 0 if "bubble-aligns-leading-dims" in self.bugs else len(axes) - len(y.shape)
                own = list(axes[first : first + len(y.shape)])
                if "bubble-slices-broadcast-dim" not in self.bugs:
                    own = [range(1) if length == 1 else r for r, length in zip(own, y.shape, strict=True)]
                cuts.append(self.extract(y, own, tuple(map(len, own)), y.type))
            if "bubble-loses-activation" in self.bugs:
                node = node._replace(options=(0,) * len(node.options))
            return self.add(Op(x.code, out, shape, cuts, node))
        return None

    def prune(self) -> None:
        needed = set(self.results)
        for op in reversed(self.ops):
            if op in needed:
                needed.update(op.operands)
        self.ops = [op for op in self.ops if op in needed]

    def fuse(self) -> None:
        """Gives each elementwise operator a body, which takes in those of producers that have no other use."""
        uses = Counter([*self.results, *(x for op in self.ops for x in op.operands)])
        for op in (op for op in self.ops if op.code in ELEMENTWISE):
            for x in op.operands:
                if x.body and uses[x] == 1 and x.shape == op.shape:
                    op.body += x.body
            op.body.append((op, op.operands))
            inner = {step for step, _ in op.body}
            seen: dict[object, Op] = {}
            same: dict[Op, Op] = {}
            for x in (x for _, xs in op.body for x in xs if x not in inner):
                by_source = x.code == EXTRACT and "fusion-dedups-by-source" in self.bugs
                same[x] = seen.setdefault((x.operands[0], x.shape) if by_source else x, x)
            op.body = [(step, [same.get(x, x) for x in xs]) for step, xs in op.body]
            op.operands = sorted(seen.values(), key=lambda x: x.code == EXTRACT)
            op.arguments = list(seen.values()) if "fusion-keeps-argument-order" in self.bugs else op.operands

    def allocate(self, op: Op, place: int) -> MemRef:
        size, dtype = prod(op.shape), DTYPES[op.type.dtype].numpy
        holders = self.owners.values() if "dealloc-ignores-views" in self.bugs else self.refs
        held = {id(self.refs[x].buffer) for x in holders if self.last_read.get(x, -1) >= place or x in self.results}
        free = (self.refs[x].buffer for key, x in self.owners.items() if key not in held)
        buffer = next((b for b in free if b.dtype == dtype and b.size >= size), np.zeros(size, dtype))
        self.owners[id(buffer)] = op
        return MemRef(buffer, 0, op.shape, row_major(op.shape))

    def contiguous(self, ref: MemRef) -> MemRef:
        """The same elements in row-major order, through a copy if they are not."""
        dense = row_major(ref.sizes)
        strides = tuple(map(abs, ref.strides)) if "contiguity-ignores-sign" in self.bugs else ref.strides
        if all(strides[axis] == dense[axis] for axis in non_unit(ref.sizes)):
            return ref._replace(strides=dense)
        copy = MemRef(np.zeros(prod(ref.sizes), ref.buffer.dtype), 0, ref.sizes, dense)
        self.steps.append((None, [ref], copy))
        return copy

    def in_place(self, op: Op, place: int) -> MemRef | None:
        returned = [] if "in-place-ignores-return" in self.bugs else self.results
        for x in op.operands:
            ref = self.refs[x]
            if id(ref.buffer) not in self.owners or (x.shape, x.type.dtype) != (op.shape, op.type.dtype):
                continue
            aliases = [y for y, other in self.refs.items() if other.overlaps(ref)]
            if "in-place-ignores-aliases" in self.bugs:
                aliases = [x]
            if not any(self.last_read.get(y, -1) >= place + (y is x) or y in returned for y in aliases):
                return ref
        return None

    def bufferize(self, op: Op, place: int) -> MemRef:
        if op.code == ARGUMENT:
            return self.allocate(op, place)
        if op.code == CONSTANT:
            return MemRef(op.data.ravel(), 0, op.shape, row_major(op.shape))
        refs = [self.refs[x] for x in op.operands]
        ref = refs[0]
        if op.code == EXTRACT:
            offset = ref.offset + sum(r[0] * stride for r, stride in zip(op.axes, ref.strides, strict=True))
            kept = iter([r.step * stride for r, stride in zip(op.axes, ref.strides, strict=True) if len(r) != 1])
            return MemRef(ref.buffer, offset, op.shape, tuple(1 if n == 1 else next(kept) for n in op.shape))
        if op.code in (B.RESHAPE, B.EXPAND_DIMS) and moves_only(op):
            ref = ref if "collapse-without-copy" in self.bugs else self.contiguous(ref)
            return ref._replace(sizes=op.shape, strides=row_major(op.shape))
        if op.code == B.TRANSPOSE and moves_only(op):
            strides = row_major(ref.sizes) if "transpose-assumes-identity-layout" in self.bugs else ref.strides
            return ref._replace(sizes=op.shape, strides=tuple(strides[a] for a in op.operands[1].data.tolist()))
        result = (self.in_place(op, place) if op.body else None) or self.allocate(op, place)
        if op.code == B.CONCATENATION and moves_only(op):
            axis, offset = op.node.options[0] % len(op.shape), 0
            for part in refs:
                if "copy-assumes-unit-stride" in self.bugs:
                    part = part._replace(strides=(*part.strides[:-1], 1))
                self.steps.append((None, [part], result._replace(offset=offset, sizes=part.sizes)))
                offset += part.sizes[axis] * result.strides[axis]
            return result
        if op.body and all(r.sizes == op.shape for r in refs) and "loop-collapse-ignores-layout" in self.bugs:
            refs = [r._replace(strides=row_major(r.sizes)) for r in refs]
        if op.code in LIBRARY:
            refs = [self.contiguous(r) for r in refs]
            if "library-call-bare-pointer" in self.bugs:
                refs = [r._replace(offset=0) for r in refs]
        self.steps.append((op, refs, result))
        return result

    def fits(self, inputs: list[Array]) -> bool:
        pairs = list(zip(self.args, inputs, strict=True))
        key: Callable[[Shape], object] = len if "cache-compares-ranks" in self.bugs else tuple
        same_types = all(key(arg.shape) == key(x.shape) for arg, x in pairs)
        return same_types and all(np.array_equal(arg.data, x) for arg, x in pairs if arg in self.guards)

    def run(self, inputs: list[Array]) -> list[Array]:
        for arg, x in zip(self.args, inputs, strict=True):
            if arg in self.refs:
                self.refs[arg].view("CopyArgument")[...] = x
        for op, refs, result in self.steps:
            function = "memrefCopy" if op is None else "LibraryCall" if op.code in LIBRARY else "GenericKernel"
            arrays = [ref.view(function) for ref in refs]
            if op and op.body:
                values = dict(zip(op.arguments, arrays, strict=True))
                for step, xs in op.body:
                    values[step] = run_node(step.node, [values[x] for x in xs])[0]
                arrays = [values[op]]
            elif op:
                arrays = run_node(op.node, arrays)
            result.view(function)[...] = arrays[0]
        return [self.refs[x].view("CopyResult").copy() for x in self.results]


def compiler(*bugs: str) -> Callable[[Graph], Callable[[list[Array]], list[Array]]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")

    def load(graph: Graph) -> Callable[[list[Array]], list[Array]]:
        cached: Executable | None = None

        def invoke(inputs: list[Array]) -> list[Array]:
            nonlocal cached
            try:
                with np.errstate(all="ignore"):
                    if cached is None or not cached.fits(inputs):
                        cached = Executable(graph, inputs, frozenset(bugs))
                    return cached.run(inputs)
            except (Refused, Crashed):
                raise
            except Exception as error:
                raise Refused(f"verification failed: {error}") from error

        return invoke

    return load
