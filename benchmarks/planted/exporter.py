"""Imitates a Python exporter that rewrites each operator into ONNX-style Slice, Split, Squeeze and Unsqueeze nodes,
tidies the graph with peephole passes, and runs what is left on a plain evaluator."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "int64-buffer-as-int32": "The reader decodes every constant index buffer as int32 words, whatever its type.",
    "bfloat16-as-float16": "The element type table maps bfloat16 to FLOAT16, so the data is cast there and back.",
    "shared-initializer-edited": "Pruning filters an initializer in place, though another operand may share it.",
    "outputs-sorted-by-name": "The graph's outputs are sorted as strings, which puts output 10 before output 2.",
    "axis-checked-by-abs": "The split axis is checked with abs(axis) < rank, which turns away -rank.",
    "runtime-size-not-selected": "With run-time indices, SLICE leaves out the select that opens the end for size -1.",
    "slice-end-unchecked": "SLICE does not check begin + size, and the target's Slice clamps it quietly.",
    "slice-begin-strict": "SLICE requires begin < length where begin <= length is legal.",
    "ellipsis-counts-new-axes": "The span of an ellipsis is the rank less all other entries, new axes included.",
    "ellipsis-one-output-axis": "An ellipsis advances the output position by one instead of by its span.",
    "shrink-last-ends-at-zero": "A shrunk axis becomes begin:begin + 1 before begin is wrapped, so -1 gives -1:0.",
    "squeeze-by-entry": "The Squeeze is given the number of the entry instead of that of the input axis.",
    "unsqueeze-counts-shrunk": "The output position also advances over shrunk axes, which are gone by the Unsqueeze.",
    "reverse-open-end-minus-one": "A masked end with a negative stride is written as -1, which the target wraps.",
    "open-begin-always-zero": "A masked begin is written as 0 whatever the direction of the stride.",
    "reverse-begin-underflow": "A reverse range from before the axis is passed on, and the target clamps it to 0.",
    "offset-option-unread": "The offset option is never read, so end is always absolute.",
    "zero-stride-defaulted": "The stride is read as `stride or 1`, which hides a zero from its check.",
    "uneven-split-unchecked": "SPLIT does not check divisibility, and the target makes the last piece shorter.",
    "inferred-sum-includes-marker": "The inferred size is the length less the sum of all sizes, the -1 among them.",
    "inferred-zero-refused": "SPLIT_V requires the inferred size to be positive.",
    "whole-axis-ignores-step": "The pass that prunes whole axes compares only lengths, and so prunes a reversal.",
    "pruning-keeps-steps": "The pass that prunes whole axes filters starts, ends and axes but not steps.",
    "empty-squeeze-emitted": "A Squeeze is emitted even without axes, and then drops every axis of length 1.",
    "equal-split-by-ends": "Sizes are dropped for an equal Split when just the first and the last are the same.",
    "identity-output-dangling": "Removing a no-op node renames the inputs of its readers but not the graph's outputs.",
    "count-rounds-down": "The length of a range with a negative step is its distance floor-divided by the step.",
    "reverse-end-clamped-to-zero": "The evaluator clamps the end of a reverse range to 0 instead of -1.",
    "block-copy-ignores-step": "The block copy for a Slice of the first axis alone is taken for any positive step.",
    "split-offset-not-summed": "The evaluator's Split sets its offset to the last size instead of adding it.",
    "unsqueeze-descending": "The evaluator inserts new axes from the highest down, in the order that suits Squeeze.",
    "scalar-result-promoted": "Results pass through ascontiguousarray, which turns a scalar into a vector.",
}

INT64_MAX, INT64_MIN = 2**63 - 1, -(2**63)
ELEMENT_TYPES = {"bool", "bfloat16", "float16", "float32", "float64", "complex64", "complex128"}
ELEMENT_TYPES |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
Bugs = frozenset[str]


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


@dataclass
class Node:
    op: str
    source: str
    outputs: list[str]
    args: dict[str, list[int]]


class Graph:
    """Nodes in the order in which they run, with a pool that shares equal initializers."""

    def __init__(self, shape: tuple[int, ...], constant: bool, bugs: Bugs) -> None:
        self.shape, self.constant, self.bugs = shape, constant, bugs
        self.nodes: list[Node] = []
        self.outputs: list[str] = []
        self.pool: dict[tuple[int, ...], list[int]] = {}

    def initializer(self, values: Iterable[int]) -> list[int]:
        vector = list(values)
        return self.pool.setdefault(tuple(vector), vector)

    def add(self, op: str, source: str, count: int = 1, **args: Iterable[int]) -> list[str]:
        names = [f"{op}_{len(self.nodes)}:{i}" for i in range(count)]
        store = self.initializer if self.constant else list
        self.nodes.append(Node(op, source, names, {key: store(values) for key, values in args.items()}))
        return names

    def bypass(self, node: Node) -> None:
        """Removes a node, and hands its input to whatever read its output."""
        self.nodes.remove(node)
        for reader in self.nodes:
            if reader.source == node.outputs[0]:
                reader.source = node.source
        if "identity-output-dangling" not in self.bugs:
            self.outputs = [node.source if name == node.outputs[0] else name for name in self.outputs]


def read_indices(tensor: Array, g: Graph) -> list[int]:
    flat = tensor.reshape(-1)
    if g.constant and "int64-buffer-as-int32" in g.bugs:
        flat = np.frombuffer(flat.tobytes(), np.int32, flat.size)
    return [int(value) for value in flat]


def convert_slice(g: Graph, _: Any, given: dict[str, list[int]]) -> list[str]:
    begin, size, rank = given["begin"], given["size"], len(g.shape)
    require(len(begin) == len(size) == rank, "SLICE: begin and size need one entry per axis")
    selects = g.constant or "runtime-size-not-selected" not in g.bugs
    ends = []
    for start, count, length in zip(begin, size, g.shape, strict=True):
        require(0 <= start <= length - ("slice-begin-strict" in g.bugs), "SLICE: begin is out of range")
        require(count >= -1, "SLICE: negative size")
        require(count <= length - start or "slice-end-unchecked" in g.bugs, "SLICE: window passes the end")
        ends.append(INT64_MAX if count == -1 and selects else start + count)
    return g.add("Slice", "input", starts=begin, ends=ends, axes=range(rank), steps=[1] * rank)


def convert_range(g: Graph, p: Any, entry: int, start: int, end: int, step: int, length: int) -> tuple[int, int]:
    if p.offset and "offset-option-unread" not in g.bugs:
        end += start
    if p.begin_mask >> entry & 1:
        start = 0 if step > 0 or "open-begin-always-zero" in g.bugs else INT64_MAX
    if p.end_mask >> entry & 1:
        end = INT64_MAX if step > 0 else -1 if "reverse-open-end-minus-one" in g.bugs else INT64_MIN
    if step < 0 and start < -length and "reverse-begin-underflow" not in g.bugs:
        return 0, 0  # empty in the source format, but the target would start at element 0
    return start, end


def convert_strided_slice(g: Graph, p: Any, given: dict[str, list[int]]) -> list[str]:
    begin, end, strides, rank = given["begin"], given["end"], given["strides"], len(g.shape)
    require(len(begin) == len(end) == len(strides), "STRIDED_SLICE: index vectors differ in length")
    live = (1 << len(begin)) - 1
    ellipsis = p.ellipsis_mask & live
    require(ellipsis.bit_count() <= 1, "STRIDED_SLICE: more than one ellipsis")
    new = p.new_axis_mask & live & ~ellipsis
    taken = len(begin) - (ellipsis | new).bit_count()
    require(taken <= rank, "STRIDED_SLICE: more entries than axes")
    span = max(0, rank - (len(begin) - 1 if "ellipsis-counts-new-axes" in g.bugs else taken))
    rows, squeeze, unsqueeze = [], [], []
    axis = position = 0
    for entry, (start, stop, stride) in enumerate(zip(begin, end, strides, strict=True)):
        if ellipsis >> entry & 1:
            axis, position = axis + span, position + (1 if "ellipsis-one-output-axis" in g.bugs else span)
            continue
        if new >> entry & 1:
            unsqueeze.append(position)
            position += 1
            continue
        length, step = g.shape[axis], (stride or 1) if "zero-stride-defaulted" in g.bugs else stride
        require(step != 0, "STRIDED_SLICE: stride is 0")
        if p.shrink_axis_mask >> entry & 1:
            require(step > 0 and -length <= start < length, "STRIDED_SLICE: bad index on a shrunk axis")
            index = start if "shrink-last-ends-at-zero" in g.bugs else start % length
            rows.append((index, index + 1, axis, 1))
            squeeze.append(entry if "squeeze-by-entry" in g.bugs else axis)
            position += "unsqueeze-counts-shrunk" in g.bugs
        else:
            rows.append((*convert_range(g, p, entry, start, stop, step, length), axis, step))
            position += 1
        axis += 1
    starts, ends, axes, steps = ([row[column] for row in rows] for column in range(4))
    names = g.add("Slice", "input", starts=starts, ends=ends, axes=axes, steps=steps)
    if squeeze or "empty-squeeze-emitted" in g.bugs:
        names = g.add("Squeeze", names[0], axes=squeeze)
    return g.add("Unsqueeze", names[0], axes=unsqueeze) if unsqueeze else names


def split_axis(g: Graph, axis: int) -> int:
    rank = len(g.shape)
    require(abs(axis) < rank if "axis-checked-by-abs" in g.bugs else -rank <= axis < rank, "axis is out of range")
    return axis % rank


def convert_split(g: Graph, p: Any, given: dict[str, list[int]]) -> list[str]:
    axis = split_axis(g, given["axis"][0])
    require(p.num_splits >= 1, "SPLIT: no outputs")
    require(g.shape[axis] % p.num_splits == 0 or "uneven-split-unchecked" in g.bugs, "SPLIT: uneven split")
    return g.add("Split", "input", p.num_splits, axis=[axis])


def convert_split_v(g: Graph, _: Any, given: dict[str, list[int]]) -> list[str]:
    axis, sizes = split_axis(g, given["axis"][0]), given["size_splits"]
    require(bool(sizes) and min(sizes) >= -1, "SPLIT_V: no sizes, or a negative one")
    require(sizes.count(-1) <= 1, "SPLIT_V: more than one size is -1")
    if -1 in sizes:
        rest = g.shape[axis] - sum(size for size in sizes if size >= 0 or "inferred-sum-includes-marker" in g.bugs)
        require(rest > 0 if "inferred-zero-refused" in g.bugs else rest >= 0, "SPLIT_V: nothing is left for -1")
        sizes = [rest if size == -1 else size for size in sizes]
    else:
        require(sum(sizes) == g.shape[axis], "SPLIT_V: sizes do not add up to the length")
    return g.add("Split", "input", len(sizes), axis=[axis], split=sizes)


CONVERTERS: dict[str, Callable[[Graph, Any, dict[str, list[int]]], list[str]]] = {
    "slice": convert_slice,
    "strided_slice": convert_strided_slice,
    "split": convert_split,
    "split_v": convert_split_v,
}


def resolve(start: int, end: int, step: int, length: int, bugs: Bugs) -> tuple[int, int]:
    """The first index and the count of a range by the target's rules, for shape inference and the evaluator."""
    start, end = start + length * (start < 0), end + length * (end < 0)
    if step > 0:
        start, end = min(max(start, 0), length), min(max(end, 0), length)
        return start, max(0, (end - start + step - 1) // step)
    floor = 0 if "reverse-end-clamped-to-zero" in bugs else -1
    start, end = min(max(start, 0), length - 1), min(max(end, floor), length - 1)
    return start, max(0, (start - end + (0 if "count-rounds-down" in bugs else -step - 1)) // -step)


def slice_rows(node: Node) -> list[tuple[int, int, int, int]]:
    return list(zip(node.args["starts"], node.args["ends"], node.args["axes"], node.args["steps"], strict=False))


def prune_whole_axes(g: Graph, node: Node) -> None:
    keep = []
    for i, (start, end, axis, step) in enumerate(slice_rows(node)):
        count = resolve(start, end, step, g.shape[axis], g.bugs)[1]
        if count != g.shape[axis] or (step != 1 and "whole-axis-ignores-step" not in g.bugs):
            keep.append(i)
    for key in ("starts", "ends", "axes") if "pruning-keeps-steps" in g.bugs else tuple(node.args):
        kept = [value for i, value in enumerate(node.args[key]) if i in keep]
        if "shared-initializer-edited" in g.bugs:
            node.args[key][:] = kept
        else:
            node.args[key] = g.initializer(kept)
    if not keep:
        g.bypass(node)


def simplify_split(g: Graph, node: Node) -> None:
    if sizes := node.args.get("split"):
        equal = sizes[0] == sizes[-1] if "equal-split-by-ends" in g.bugs else len(set(sizes)) == 1
        if equal:
            del node.args["split"]
    if len(node.outputs) == 1 and "split" not in node.args:
        g.bypass(node)


def cancel_squeeze(g: Graph, node: Node) -> None:
    for before in [other for other in g.nodes if other.op == "Squeeze" and node.source in other.outputs]:
        if before.args["axes"] == node.args["axes"]:
            g.bypass(before)
            g.bypass(node)


def tidy(g: Graph) -> None:
    """The axes of Squeeze and Unsqueeze are always known. The other passes need constant operands."""
    passes = {"Unsqueeze": cancel_squeeze}
    if g.constant:
        passes |= {"Slice": prune_whole_axes, "Split": simplify_split}
    for node in list(g.nodes):
        if node.op in passes:
            passes[node.op](g, node)


def run_slice(node: Node, x: Array, bugs: Bugs) -> list[Array]:
    for start, end, axis, step in slice_rows(node):
        first, count = resolve(start, end, step, x.shape[axis], bugs)
        if node.args["axes"] == [0] and (step > 0 if "block-copy-ignores-step" in bugs else step == 1):
            row = prod(x.shape[1:])
            return [x.reshape(-1)[first * row : (first + count) * row].reshape(count, *x.shape[1:])]
        x = x[(slice(None),) * axis + (slice(first, None, step),)][(slice(None),) * axis + (slice(count),)]
    return [x]


def run_split(node: Node, x: Array, bugs: Bugs) -> list[Array]:
    axis, count = node.args["axis"][0], len(node.outputs)
    length = x.shape[axis]
    chunk = -(-length // count)
    sizes = node.args.get("split") or [chunk] * (count - 1) + [length - chunk * (count - 1)]
    require(min(sizes) >= 0 and sum(sizes) == length, "Split: the pieces do not cover the axis")
    pieces, offset = [], 0
    for size in sizes:
        pieces.append(x[(slice(None),) * axis + (slice(offset, offset + size),)])
        offset = size if "split-offset-not-summed" in bugs else offset + size
    return pieces


def run_squeeze(node: Node, x: Array, _: Bugs) -> list[Array]:
    axes = node.args["axes"] or [axis for axis, length in enumerate(x.shape) if length == 1]
    require(all(axis < x.ndim and x.shape[axis] == 1 for axis in axes), "Squeeze: no such axis of length 1")
    return [x.reshape([length for axis, length in enumerate(x.shape) if axis not in axes])]


def run_unsqueeze(node: Node, x: Array, bugs: Bugs) -> list[Array]:
    axes, shape = node.args["axes"], list(x.shape)
    require(max(axes) < x.ndim + len(axes), "Unsqueeze: axis is out of range")
    for axis in sorted(axes, reverse="unsqueeze-descending" in bugs):
        shape.insert(axis, 1)
    return [x.reshape(shape)]


EVALUATORS = {"Slice": run_slice, "Split": run_split, "Squeeze": run_squeeze, "Unsqueeze": run_unsqueeze}


def evaluate(g: Graph, x: Array) -> list[Array]:
    values = {"input": x}
    for node in g.nodes:
        values.update(zip(node.outputs, EVALUATORS[node.op](node, values[node.source], g.bugs), strict=True))
    if any(name not in values for name in g.outputs):
        raise Crashed("evaluate: KeyError on a graph output")
    results = [values[name].copy() for name in g.outputs]
    return [np.ascontiguousarray(y) for y in results] if "scalar-result-promoted" in g.bugs else results


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    """The adapter with the named bugs on."""
    on = frozenset(bugs)
    if unknown := on - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in ELEMENT_TYPES:
            return reference.run(call)
        x = call.input
        g = Graph(x.shape, call.index_mode == "constant", on)
        given = {name: read_indices(tensor, g) for name, tensor in operands(call).items() if name != "input"}
        names = CONVERTERS[call.op](g, call.params, given)
        g.outputs = sorted(names) if "outputs-sorted-by-name" in on else list(names)
        tidy(g)
        carrier = np.dtype(np.float16) if call.dtype == "bfloat16" and "bfloat16-as-float16" in on else x.dtype
        with np.errstate(all="ignore"):
            return [y.astype(x.dtype, copy=False) for y in evaluate(g, x.astype(carrier, copy=False))]

    return run
