"""A graph compiler's TFLite front end: it rewrites the four operators into its own slice, reverse, gather and
reshape nodes, simplifies each output's chain of nodes, and runs it on buffers in an arena."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape

BUGS: dict[str, str] = {
    "runtime-indices-read-as-int32": "Run-time index vectors are read through an int32 pointer, whatever their type.",
    "uint8-restored-on-first-output": "Quantized uint8 runs as int8, and only output 0 is converted back.",
    "outputs-sorted-by-name": "Outputs are collected in the order of their names, so out10 precedes out2.",
    "slice-begin-at-length-refused": "SLICE requires begin < length, although an empty slice may begin at the end.",
    "slice-any-negative-size-is-rest": "SLICE takes every negative size, not only -1, as the rest of the axis.",
    "slice-rest-ignores-begin": "SLICE lowers size -1 to the whole length of the axis.",
    "slice-bound-ignores-begin": "SLICE compares size with the length, not with what is left after begin.",
    "ellipsis-counts-new-axes": "The span of an ellipsis subtracts the new axes too.",
    "end-mask-read-by-axis": "end_mask is indexed by the input axis instead of the entry.",
    "reverse-end-clamped-to-zero": "With a negative stride, end is clamped to 0 instead of -1.",
    "bounds-wrapped-by-modulo": "A negative begin or end is wrapped with a modulo, so it never clamps at the front.",
    "count-overflows-int32": "The length of a range is (distance + stride - 1) / stride in int32.",
    "offset-skipped-for-reverse": "The offset option is applied only in the branch for positive strides.",
    "zero-stride-unchecked": "No check rejects a stride of 0 before the division by it.",
    "shrink-index-not-wrapped": "A negative index on a shrunk axis reaches the slice node as it is.",
    "new-axis-placed-by-entry": "A new axis is inserted at its entry's number instead of its output position.",
    "axis-equal-to-rank-accepted": "The range check of a split axis uses <= rank.",
    "split-uneven-checked-on-total": "SPLIT tests that num_splits divides the element count, not the axis length.",
    "split-inner-from-raw-axis": "SPLIT takes the trailing dimensions after the axis as given, before it is wrapped.",
    "split-v-offset-adds-raw-size": "SPLIT_V advances its offset by the size as given, even if that is -1.",
    "split-v-zero-rest-refused": "SPLIT_V requires the inferred size to be positive.",
    "split-v-short-sum-accepted": "SPLIT_V rejects only sizes that add up to more than the axis.",
    "empty-fold-keeps-node-shape": "An empty chain folds to the shape of its first empty node, not of its last node.",
    "identity-reshape-by-rank": "A reshape that keeps the rank is removed as an identity.",
    "slice-fusion-drops-outer-start": "Fusing two slices keeps only the starts of the second.",
    "reverse-fusion-overwrites-axes": "Fusing two reverses keeps only the axes of the second.",
    "reverse-folded-into-any-gather": "A reverse is folded into the gather after it without comparing their axes.",
    "gather-indices-int16": "The gather's index table is stored as int16.",
    "gather-block-tail-dropped": "The gather of long rows copies whole 64-byte blocks and has no tail loop.",
    "contiguous-test-skips-outer-axes": "The test for a contiguous slice looks only at the axis before the last cut.",
    "slice-coalesces-on-zero-start": "The slice kernel merges an axis into the one before if it merely starts at 0.",
    "reverse-swaps-complex-parts": "The reverse of a last axis counts float lanes, so complex parts change places.",
}

FOREIGN_DTYPES = ("string", "int4", "complex128", "float8_e4m3fn", "float8_e5m2")
GUARD = 4096  # elements of the arena that are mapped on each side of a buffer
ARENA = 1 << 26  # elements
BLOCK = 64  # bytes


@dataclass(frozen=True)
class Node:
    kind: str
    shape: Shape  # of the result
    starts: Shape = ()  # slice
    axes: frozenset[int] = frozenset()  # reverse
    axis: int = 0  # gather
    indices: range = range(0)  # gather


Chain = list[Node]


def put(values: Sequence[int], axis: int, value: int) -> Shape:
    return (*values[:axis], value, *values[axis + 1 :])


def narrow(shape: Shape, axis: int, start: int, length: int) -> Node:
    return Node("slice", put(shape, axis, length), starts=put((0,) * len(shape), axis, start))


def gather(shape: Shape, axis: int, indices: range) -> Node:
    return Node("gather", put(shape, axis, len(indices)), axis=axis, indices=indices)


@dataclass
class Importer:
    on: frozenset[str]
    shape: Shape

    def slice(self, p: Any) -> list[Chain]:
        if len(p.begin) != len(self.shape) or len(p.size) != len(self.shape):
            raise Refused("SLICE: begin and size must match the rank")
        sizes = []
        for begin, size, n in zip(p.begin, p.size, self.shape, strict=True):
            if not 0 <= begin <= (n - 1 if "slice-begin-at-length-refused" in self.on else n):
                raise Refused("SLICE: begin is out of range")
            if size == -1 or (size < 0 and "slice-any-negative-size-is-rest" in self.on):
                size = n if "slice-rest-ignores-begin" in self.on else n - begin
            elif not 0 <= size <= (n if "slice-bound-ignores-begin" in self.on else n - begin):
                raise Refused("SLICE: size is out of range")
            sizes.append(size)
        return [[Node("slice", tuple(sizes), starts=tuple(p.begin))]]

    def bounds(self, p: Any, entry: int, axis: int) -> tuple[int, int]:
        """The first index of a range, and how many it takes."""
        n, begin, end, step = self.shape[axis], p.begin[entry], p.end[entry], p.strides[entry]
        if p.offset and (step > 0 or "offset-skipped-for-reverse" not in self.on):
            end += begin
        modulo = n > 0 and "bounds-wrapped-by-modulo" in self.on
        begin, end = (v if v >= 0 else v % n if modulo else v + n for v in (begin, end))
        low, high = (0, n) if step > 0 else (-1, n - 1)
        begin = min(max(begin, low), high)
        end = min(max(end, 0 if "reverse-end-clamped-to-zero" in self.on else low), high)
        if p.begin_mask >> entry & 1:
            begin = low if step > 0 else high
        if p.end_mask >> (axis if "end-mask-read-by-axis" in self.on else entry) & 1:
            end = high if step > 0 else low
        if step == 0:
            raise Crashed("SIGFPE in ConvertStridedSlice")
        total = (end - begin if step > 0 else begin - end) + abs(step) - 1
        if "count-overflows-int32" in self.on:
            total = (total + 2**31) % 2**32 - 2**31
        return begin, max(total // abs(step), 0)

    def strided_slice(self, p: Any) -> list[Chain]:
        entries, rank = len(p.begin), len(self.shape)
        if not entries == len(p.end) == len(p.strides) or entries > 31 or p.ellipsis_mask.bit_count() > 1:
            raise Refused("STRIDED_SLICE: malformed slice specification")
        live = (1 << entries) - 1
        dots, fresh = p.ellipsis_mask & live, p.new_axis_mask & live & ~p.ellipsis_mask
        span = rank - entries + dots.bit_count() + fresh.bit_count()
        if span < 0:
            raise Refused("STRIDED_SLICE: too many indices")
        if "ellipsis-counts-new-axes" in self.on:
            span = max(span - fresh.bit_count(), 0)
        cuts: list[tuple[int, int, int, int]] = []
        result: list[int] = []
        axis = 0
        for i in range(entries):
            if dots >> i & 1:
                result += self.shape[axis : axis + span]
                axis += span
                continue
            if fresh >> i & 1:
                result.insert(i if "new-axis-placed-by-entry" in self.on else len(result), 1)
                continue
            if p.strides[i] == 0 and "zero-stride-unchecked" not in self.on:
                raise Refused("STRIDED_SLICE: a stride is 0")
            if p.shrink_axis_mask >> i & 1:
                index, n = p.begin[i], self.shape[axis]
                if p.strides[i] < 0 or not -n <= index < n:
                    raise Refused("STRIDED_SLICE: bad index on a shrunk axis")
                cuts.append((axis, index if "shrink-index-not-wrapped" in self.on else index % n, 1, 1))
            else:
                first, count = self.bounds(p, i, axis)
                cuts.append((axis, first, count, p.strides[i]))
                result.append(count)
            axis += 1
        return [[*self.emit(cuts), Node("reshape", (*result, *self.shape[axis:]))]]

    def emit(self, cuts: list[tuple[int, int, int, int]]) -> Chain:
        """Slices have no step: cut out what each range spans, turn it round, and gather from that."""
        chain, shape = [], self.shape
        for axis, first, count, step in cuts:
            reach = (count - 1) * step
            chain.append(narrow(shape, axis, first + min(reach, 0), abs(reach) + 1 if count else 0))
            shape = chain[-1].shape
        chain += [Node("reverse", shape, axes=frozenset({axis})) for axis, _, _, step in cuts if step < 0]
        for axis, _, _, step in cuts:
            chain.append(gather(shape, axis, range(0, shape[axis], abs(step))))
            shape = chain[-1].shape
        return chain

    def split_axis(self, axis: int) -> int:
        rank = len(self.shape)
        if not -rank <= axis < rank + ("axis-equal-to-rank-accepted" in self.on):
            raise Refused("the split axis is out of range")
        if axis == rank:
            raise Crashed("SIGABRT in TensorType::dim")
        return axis % rank

    def split(self, p: Any) -> list[Chain]:
        axis, count = self.split_axis(p.axis), p.num_splits
        n = self.shape[axis]
        if count < 1 or (prod(self.shape) if "split-uneven-checked-on-total" in self.on else n) % count:
            raise Refused("SPLIT: num_splits must divide the axis")
        inner = prod(self.shape[(p.axis if "split-inner-from-raw-axis" in self.on else axis) + 1 :])
        view = Node("reshape", (prod(self.shape[:axis]), count, n // count * inner))
        piece = Node("reshape", put(self.shape, axis, n // count))
        return [[view, gather(view.shape, 1, range(i, i + 1)), piece] for i in range(count)]

    def split_v(self, p: Any) -> list[Chain]:
        axis, sizes = self.split_axis(p.axis), p.size_splits
        if not sizes or min(sizes) < -1 or sizes.count(-1) > 1:
            raise Refused("SPLIT_V: malformed size_splits")
        rest = self.shape[axis] - sum(size for size in sizes if size > 0)
        if -1 in sizes:
            if rest < (1 if "split-v-zero-rest-refused" in self.on else 0):
                raise Refused("SPLIT_V: nothing is left for the inferred size")
        elif rest < 0 or (rest > 0 and "split-v-short-sum-accepted" not in self.on):
            raise Refused("SPLIT_V: the sizes do not add up to the axis")
        chains, offset = [], 0
        for size in sizes:
            length = rest if size == -1 else size
            chains.append([narrow(self.shape, axis, offset, length)])
            offset += size if "split-v-offset-adds-raw-size" in self.on else length
        return chains


def is_identity(on: frozenset[str], node: Node, source: Shape) -> bool:
    if node.kind == "reshape":
        return len(node.shape) == len(source) if "identity-reshape-by-rank" in on else node.shape == source
    if node.kind == "reverse":
        return all(source[axis] == 1 for axis in node.axes)
    return node.shape == source and not any(node.starts)


def fuse(on: frozenset[str], a: Node, b: Node) -> Node | None:
    if a.kind == b.kind == "reshape":
        return b
    if a.kind == b.kind == "slice":
        starts = tuple(i + j for i, j in zip(a.starts, b.starts, strict=True))
        return b if "slice-fusion-drops-outer-start" in on else replace(b, starts=starts)
    if a.kind == b.kind == "reverse":
        return b if "reverse-fusion-overwrites-axes" in on else replace(b, axes=a.axes ^ b.axes)
    single = a.kind == "reverse" and len(a.axes) == 1
    if single and b.kind == "gather" and (b.axis in a.axes or "reverse-folded-into-any-gather" in on):
        last, r = a.shape[b.axis] - 1, b.indices
        return replace(b, indices=range(last - r.start, last - r.stop, -r.step))
    return None


def simplify(on: frozenset[str], chain: Chain, shape: Shape) -> Chain:
    if empty := [node for node in chain if 0 in node.shape]:
        return [Node("constant", (empty[0] if "empty-fold-keeps-node-shape" in on else chain[-1]).shape)]
    kept: Chain = []
    for node in chain:
        if is_identity(on, node, kept[-1].shape if kept else shape):
            continue
        if kept and (fused := fuse(on, kept[-1], node)):
            kept[-1] = fused
        else:
            kept.append(node)
    return kept


def reserve(shape: Sequence[int]) -> None:
    if 0 not in shape and prod(shape) > ARENA:
        raise Refused("the arena cannot hold an intermediate tensor")


def stale(count: int, dtype: np.dtype[Any]) -> Array:
    """What earlier tensors left in the arena."""
    return np.resize(np.arange(251, dtype=np.uint8) * 37 + 11, count * dtype.itemsize).view(dtype)


def mapped(x: Array, low: int, high: int, where: str) -> tuple[Array, int]:
    """Memory that holds offsets `low` to `high` of the buffer, and the position of offset 0 in it."""
    flat = np.ascontiguousarray(x).reshape(-1)
    if low >= 0 and high < flat.size:
        return flat, 0
    if low < -GUARD or high >= flat.size + GUARD:
        raise Crashed(f"SIGSEGV in {where}")
    around = stale(GUARD, x.dtype)
    return np.concatenate([around, flat, around]), GUARD


def load(x: Array, offset: int, shape: Shape, where: str) -> Array:
    memory, zero = mapped(x, offset, offset + prod(shape) - 1, where)
    return memory[zero + offset :][: prod(shape)].reshape(shape)


def run_slice(on: frozenset[str], x: Array, node: Node) -> Array:
    offset = sum(start * prod(x.shape[axis + 1 :]) for axis, start in enumerate(node.starts))
    cut = max((axis for axis in range(x.ndim) if node.shape[axis] != x.shape[axis]), default=0)
    outer = node.shape[:cut]
    if prod(outer[-1:] if "contiguous-test-skips-outer-axes" in on else outer) == 1:
        return load(x, offset, node.shape, "AliasSlice")
    counts: list[int] = []
    steps: list[int] = []
    for axis, (start, count) in enumerate(zip(node.starts, node.shape, strict=True)):
        if counts and (start == 0 if "slice-coalesces-on-zero-start" in on else count == x.shape[axis]):
            count *= counts.pop()
            steps.pop()
        counts.append(count)
        steps.append(prod(x.shape[axis + 1 :]))
    reach = sum((count - 1) * step for count, step in zip(counts, steps, strict=True))
    memory, zero = mapped(x, offset, offset + reach, "SliceKernel")
    view = np.lib.stride_tricks.as_strided(memory[zero + offset :], counts, [step * x.itemsize for step in steps])
    return view.copy().reshape(node.shape)


def run_reverse(on: frozenset[str], x: Array, node: Node, dtype: str) -> Array:
    if dtype == "complex64" and "reverse-swaps-complex-parts" in on:
        return np.flip(np.ascontiguousarray(x).view(np.uint32), tuple(node.axes)).copy().view(x.dtype)
    return np.flip(x, tuple(node.axes)).copy()


def run_gather(on: frozenset[str], x: Array, node: Node) -> Array:
    r, n, inner = node.indices, x.shape[node.axis], prod(x.shape[node.axis + 1 :])
    table: Array = np.arange(r.start, r.stop, r.step).astype(np.int16 if "gather-indices-int16" in on else np.int32)
    rows: Array = np.take(x.reshape(-1, n, inner), table, axis=1, mode="wrap")  # a negative index counts from the end
    lanes = BLOCK // x.itemsize
    if inner > lanes and "gather-block-tail-dropped" in on:
        done = inner - inner % lanes
        rows[..., done:] = stale(rows.size, x.dtype).reshape(rows.shape)[..., done:]
    return rows.reshape(node.shape)


def execute(on: frozenset[str], chain: Chain, x: Array, dtype: str) -> Array:
    for node in chain:
        reserve(node.shape)
        if node.kind == "constant":
            x = np.zeros(node.shape, x.dtype)
        elif node.kind == "reshape":
            if prod(node.shape) != x.size:
                raise Refused("verifier: a reshape changes the number of elements")
            x = x.reshape(node.shape)
        elif node.kind == "slice":
            x = run_slice(on, x, node)
        elif node.kind == "reverse":
            x = run_reverse(on, x, node, dtype)
        else:
            if node.axis >= x.ndim or put(x.shape, node.axis, len(node.indices)) != node.shape:
                raise Refused("verifier: a gather's result does not match its operand")
            x = run_gather(on, x, node)
    return x.copy()


def specialize(on: frozenset[str], call: Call) -> Any:
    """Run-time index vectors are read from their buffers and become constants of the graph."""
    if call.index_mode != "runtime":
        return call.params
    word = "int32" if "runtime-indices-read-as-int32" in on else call.index_dtype
    vectors = {name: value for name, value in vars(call.params).items() if isinstance(value, tuple)}
    read = {name: tuple(np.array(v, call.index_dtype).view(word)[: len(v)].tolist()) for name, v in vectors.items()}
    return replace(call.params, **read)


def run(on: frozenset[str], call: Call) -> list[Array]:
    dtype, shape = call.dtype, call.input.shape
    if call.context or dtype in FOREIGN_DTYPES:
        return reference.run(call)
    if call.op == "split" and call.index_dtype != "int32":
        raise Refused("SPLIT: the axis must be int32")
    chains = getattr(Importer(on, shape), call.op)(specialize(on, call))
    x = call.input.view(f"u{call.input.itemsize}")
    signed = dtype == "uint8" and call.quantization is not None  # the IR's only quantized byte type is int8
    if signed:
        x = np.asarray(x ^ 0x80)
    outputs = {}
    for i, chain in enumerate(chains):
        y = execute(on, simplify(on, chain, shape), x, dtype)
        if signed and (i == 0 or "uint8-restored-on-first-output" not in on):
            y ^= 0x80
        outputs[f"out{i}"] = y.view(call.input.dtype)
    return [outputs[name] for name in (sorted(outputs) if "outputs-sorted-by-name" in on else outputs)]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - set(BUGS):
        raise ValueError(f"unknown bugs: {', '.join(sorted(unknown))}")
    return partial(run, frozenset(bugs))
