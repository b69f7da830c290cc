"""An MLIR-like compiler that legalizes the four operators into slice, reverse, pad and reshape, as for TOSA.
The IR is verified, canonicalized, collapsed in rank and deduplicated, then run by a reference executor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "runtime-i64-as-i32": "A run-time index operand is bound as i32 words, whatever its element type.",
    "splat-by-ends": "A constant is stored as a splat if its first and last elements are equal.",
    "f64-demoted": "The type converter casts f64 to f32, the widest float of the target, instead of bitcasting it.",
    "rescale-first-result": "Quantized u8 is rescaled to i8 on entry, but only result 0 is rescaled back.",
    "slice-begin-strict": "SLICE requires begin < length instead of begin <= length.",
    "dynamic-size-whole-axis": "SLICE resolves a size of -1 to the length, without subtracting begin.",
    "ellipsis-counts-new-axes": "The width of the ellipsis is the rank less all other entries, new axes included.",
    "tail-from-entry-count": "The result's trailing axes are taken from the entry count on, not from the next axis.",
    "end-mask-by-axis": "The end mask is tested at the input axis instead of at the entry.",
    "offset-attr-dropped": "The pattern never reads the offset attribute, so end is always absolute.",
    "backward-clamp-at-zero": "Explicit bounds are clamped below at 0 even where the stride is negative.",
    "ceil-div-i32": "The trip count is (distance + stride - 1) / stride in i32.",
    "zero-stride-unchecked": "The check for a zero stride is missing, so the trip count divides by it.",
    "shrink-not-wrapped": "The index of a shrunk axis is used without adding the length to a negative one.",
    "mirror-from-end": "The start on a reversed axis is end + 1, which is the window's place before the reverse.",
    "room-ignores-start": "The window is widened to whole strides up to the axis length, not up to what remains.",
    "pad-on-low-side": "The padding up to whole strides is passed as the low padding.",
    "stride-dim-outermost": "A strided axis is expanded to [stride, count] instead of [count, stride].",
    "axis-bound-inclusive": "The split axis is checked with <= rank, and then indexes past the shape.",
    "split-remainder-unchecked": "SPLIT never checks that the count divides the length.",
    "inferred-from-prefix": "The inferred size of SPLIT_V subtracts only the sizes before it.",
    "sum-check-one-sided": "SPLIT_V refuses sizes that add up to too much, but not to too little.",
    "cursor-adds-raw-size": "The cursor of a split advances by the size as written, so by -1 for the inferred one.",
    "verifier-omits-start": "The slice verifier compares the size with the length and leaves out the start.",
    "empty-fold-keeps-operand": "An empty result is folded to its empty operand, although their shapes may differ.",
    "compose-drops-inner-start": "Merging a slice of a slice keeps only the start of the outer one.",
    "hoist-mirrors-all-axes": "Moving a slice above a reverse mirrors its start on every axis.",
    "reshape-fold-by-rank": "A reshape is folded away if the rank is unchanged, not if the shape is.",
    "collapse-on-zero-start": "An axis is merged into the one before if its start is 0, even if it is cut short.",
    "cse-ignores-type": "The key for common subexpressions leaves out the result type.",
    "memcpy-offset-u16": "The executor's contiguous copy holds its source offset in 16 bits.",
    "reverse-inner-block": "The executor's reverse takes the next length for the block size, not all later lengths.",
}

Ints = tuple[int, ...]
NATIVE = {"bool", "float16", "bfloat16", "float32", "float64", "complex64"}
NATIVE |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
HEAP_SLACK = 4096  # mapped bytes after a buffer


@dataclass(eq=False, slots=True)
class Op:
    """An operation and its one result. `attr` is a slice's start, a pad's low padding or a reverse's axis."""

    name: str
    shape: Ints
    operands: tuple["Op", ...] = ()
    attr: Ints = ()


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(f"failed to legalize: {message}")


def put(values: Ints, axis: int, value: int) -> Ints:
    return (*values[:axis], value, *values[axis + 1 :])


def slice_op(x: Op, start: Sequence[int], size: Sequence[int]) -> Op:
    return Op("slice", tuple(size), (x,), tuple(start))


def reshape_op(x: Op, shape: Sequence[int]) -> Op:
    return Op("reshape", tuple(shape), (x,))


def walk(results: list[Op], visit: Callable[[Op], Op]) -> list[Op]:
    """Rebuilds the function in post-order, with each operation replaced by what `visit` makes of it."""
    mapping: dict[Op, Op] = {}

    def remap(op: Op) -> Op:
        if op not in mapping:
            mapping[op] = visit(Op(op.name, op.shape, tuple(map(remap, op.operands)), op.attr))
        return mapping[op]

    return [remap(op) for op in results]


@dataclass
class Compiler:
    on: frozenset[str]
    call: Call

    def indices(self, values: Ints) -> Ints:
        """Reads a constant's dense attribute, or specializes the function on a run-time operand."""
        if self.call.index_mode == "runtime":
            word = "int32" if "runtime-i64-as-i32" in self.on else self.call.index_dtype
            return tuple(np.array(values, self.call.index_dtype).view(word)[: len(values)].tolist())
        splat = values[:1] == values[-1:] if "splat-by-ends" in self.on else len(set(values)) == 1
        return values[:1] * len(values) if splat else values

    def lower_slice(self, x: Op, p: Any) -> list[Op]:
        begin, size = self.indices(p.begin), self.indices(p.size)
        require(len(begin) == len(size) == len(x.shape), "begin and size need one entry per axis")
        extents = []
        for b, s, n in zip(begin, size, x.shape, strict=True):
            require(0 <= b < n if "slice-begin-strict" in self.on else 0 <= b <= n, "begin is out of range")
            extents.append((n if "dynamic-size-whole-axis" in self.on else n - b) if s == -1 else s)
        return [slice_op(x, begin, extents)]  # the verifier checks the extents

    def resolve_range(self, p: Any, entry: int, axis: int, n: int, spec: Ints) -> tuple[int, int]:
        """The start, counted from the far end if the stride is negative, and the trip count."""
        begin, end, stride = spec
        low, high = (0, n) if stride > 0 else (-1, n - 1)

        def clamp(index: int) -> int:
            return min(max(index + n if index < 0 else index, 0 if "backward-clamp-at-zero" in self.on else low), high)

        if p.offset and "offset-attr-dropped" not in self.on:
            end += begin
        first, last = (low, high) if stride > 0 else (high, low)
        begin = first if p.begin_mask >> entry & 1 else clamp(begin)
        end = last if p.end_mask >> (axis if "end-mask-by-axis" in self.on else entry) & 1 else clamp(end)
        distance, step = max(end - begin if stride > 0 else begin - end, 0), abs(stride)
        if step == 0:
            raise Crashed("SIGFPE in ceilDiv")
        rounded = distance + step - 1
        count = int(((rounded + 2**31) % 2**32 - 2**31) / step) if "ceil-div-i32" in self.on else rounded // step
        if stride < 0:
            begin = end + 1 if "mirror-from-end" in self.on else n - 1 - begin
        return begin if count else 0, count

    def decimate(self, x: Op, start: Ints, count: Ints, step: Ints) -> Op:
        """Cuts a window, pads it to whole strides, gives each stride an axis and keeps index 0 of that axis."""
        span = tuple(c * s for c, s in zip(count, step, strict=True))
        room = [n if "room-ignores-start" in self.on else n - b for n, b in zip(x.shape, start, strict=True)]
        x = slice_op(x, start, [min(pair) for pair in zip(span, room, strict=True)])
        if all(s == 1 for s in step):
            return x
        low = tuple(a - b if "pad-on-low-side" in self.on else 0 for a, b in zip(span, x.shape, strict=True))
        expanded: list[int] = []
        kept: list[int] = []
        order = -1 if "stride-dim-outermost" in self.on else 1
        for c, s in zip(count, step, strict=True):
            expanded += [c, s][::order] if s > 1 else [c]
            kept += [c, 1][::order] if s > 1 else [c]
        return reshape_op(slice_op(reshape_op(Op("pad", span, (x,), low), expanded), [0] * len(kept), kept), count)

    def lower_strided_slice(self, x: Op, p: Any) -> list[Op]:
        begin, end, strides = self.indices(p.begin), self.indices(p.end), self.indices(p.strides)
        require(len(begin) == len(end) == len(strides) < 32, "begin, end and strides differ in length")
        require((p.ellipsis_mask & 0xFFFFFFFF).bit_count() < 2, "more than one ellipsis")
        masks = (("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask))
        kinds = [next((kind for kind, mask in masks if mask >> i & 1), "range") for i in range(len(begin))]
        rank, taken = len(x.shape), kinds.count("shrink") + kinds.count("range")
        require(taken <= rank, "more entries than axes")
        start, count, step, pick = [0] * rank, list(x.shape), [1] * rank, [0] * rank
        axis, picked = 0, list(x.shape)
        result: list[int] = []
        for entry, kind in enumerate(kinds):
            if kind == "ellipsis":
                width = max(rank - (len(kinds) - 1 if "ellipsis-counts-new-axes" in self.on else taken), 0)
                result += x.shape[axis : axis + width]
                axis += width
                continue
            if kind == "new":
                result.append(1)
                continue
            n, b, stride = x.shape[axis], begin[entry], strides[entry]
            require(stride != 0 or "zero-stride-unchecked" in self.on, "a stride is 0")
            if kind == "shrink":
                require(stride > 0 and -n <= b < n, "a shrunk axis has a bad index or stride")
                pick[axis], picked[axis] = b + n if b < 0 and "shrink-not-wrapped" not in self.on else b, 1
            else:
                start[axis], count[axis] = self.resolve_range(p, entry, axis, n, (b, end[entry], stride))
                step[axis], picked[axis] = abs(stride) if count[axis] > 1 else 1, count[axis]
                result.append(count[axis])
                x = Op("reverse", x.shape, (x,), (axis,)) if stride < 0 else x
            axis += 1
        ranges = self.decimate(x, tuple(start), tuple(count), tuple(step))
        tail = x.shape[len(kinds) if "tail-from-entry-count" in self.on else axis :]
        return [reshape_op(slice_op(ranges, pick, picked), (*result, *tail))]

    def lower_split(self, x: Op, p: Any) -> list[Op]:
        rank = len(x.shape)
        require(-rank <= p.axis < rank + ("axis-bound-inclusive" in self.on), "the axis is out of range")
        if (axis := p.axis + rank if p.axis < 0 else p.axis) >= rank:
            raise Crashed("assertion in ShapedType::getDimSize")
        n = x.shape[axis]
        if self.call.op == "split":
            require(self.call.index_dtype == "int32" and p.num_splits > 0, "bad axis type or num_splits")
            require("split-remainder-unchecked" in self.on or n % p.num_splits == 0, "the split is uneven")
            given = sizes = (n // p.num_splits,) * p.num_splits
        else:
            given = sizes = self.indices(p.size_splits)
            require(min(given, default=-2) >= -1 and given.count(-1) < 2, "bad size_splits")
            require(sum(max(s, 0) for s in given) <= n, "the sizes exceed the axis")
            if -1 in given:
                at = given.index(-1)
                others = given[:at] if "inferred-from-prefix" in self.on else put(given, at, 0)
                sizes = put(given, at, n - sum(others))
            else:
                require("sum-check-one-sided" in self.on or sum(given) == n, "the sizes do not fill the axis")
        results, cursor = [], 0
        for raw, size in zip(given, sizes, strict=True):
            results.append(slice_op(x, put((0,) * rank, axis, cursor), put(x.shape, axis, size)))
            cursor += raw if "cursor-adds-raw-size" in self.on else size
        return results

    def verify(self, op: Op) -> Op:
        require(min(op.shape + op.attr, default=0) >= 0, f"'{op.name}' op has a negative length or start")
        if op.name == "slice":
            for b, s, n in zip(op.attr, op.shape, op.operands[0].shape, strict=True):
                require((s if "verifier-omits-start" in self.on else b + s) <= n, "'slice' op is out of bounds")
        elif op.name == "reshape":
            require(prod(op.shape) == prod(op.operands[0].shape), "'reshape' op changes the element count")
        return op

    def canonicalize(self, op: Op) -> Op:
        if not op.operands:
            return op
        (x,) = op.operands
        if 0 in op.shape:
            return x if "empty-fold-keeps-operand" in self.on and 0 in x.shape else Op("empty", op.shape)
        if op.name == "reverse":
            return x if op.shape[op.attr[0]] == 1 else op
        if op.name == "reshape":
            x = x.operands[0] if x.name == "reshape" else x
            same = len(op.shape) == len(x.shape) if "reshape-fold-by-rank" in self.on else op.shape == x.shape
            return x if same else reshape_op(x, op.shape)
        if len(op.shape) != len(x.shape):
            raise Crashed("assertion in llvm::zip_equal")
        if op.shape == x.shape and not any(op.attr):
            return x
        if op.name == "slice" and x.name == "slice":
            total = tuple(a + b for a, b in zip(op.attr, x.attr, strict=True))
            return slice_op(x.operands[0], op.attr if "compose-drops-inner-start" in self.on else total, op.shape)
        if op.name == "slice" and x.name == "reverse":  # reverse less data
            start = list(op.attr)
            for axis in range(len(start)) if "hoist-mirrors-all-axes" in self.on else x.attr:
                start[axis] = x.shape[axis] - start[axis] - op.shape[axis]
            inner = self.canonicalize(slice_op(x.operands[0], start, op.shape))
            return self.canonicalize(Op("reverse", op.shape, (inner,), x.attr))
        return op

    def collapse(self, op: Op) -> Op:
        """The target's slice has a rank limit of 4, so larger ones merge each whole axis into the one before."""
        if op.name != "slice" or len(op.shape) <= 4:
            return op
        axes: list[Ints] = []
        for b, s, n in zip(op.attr, op.shape, op.operands[0].shape, strict=True):
            if axes and b == 0 and (s == n or "collapse-on-zero-start" in self.on):
                axes[-1] = (axes[-1][0] * n, axes[-1][1] * s, axes[-1][2] * n)
            else:
                axes.append((b, s, n))
        start, size, lengths = zip(*axes, strict=True)  # what is still larger is left to the generic loop
        return reshape_op(slice_op(reshape_op(op.operands[0], lengths), start, size), op.shape)

    def compile(self) -> list[Op]:
        patterns = {"slice": self.lower_slice, "strided_slice": self.lower_strided_slice}
        results = patterns.get(self.call.op, self.lower_split)(Op("argument", self.call.input.shape), self.call.params)
        known: dict[object, Op] = {}

        def cse(op: Op) -> Op:
            key = (op.name, op.operands, op.attr, () if "cse-ignores-type" in self.on else op.shape)
            return known.setdefault(key, op)

        for each in (self.verify, self.canonicalize, self.collapse, cse):
            results = walk(results, each)
        return results

    def execute_slice(self, op: Op, data: Array) -> Array:
        lengths = op.operands[0].shape
        pitch = [prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
        first = sum(b * step for b, step in zip(op.attr, pitch, strict=True))
        reach = 1 + sum((s - 1) * step for s, step in zip(op.shape, pitch, strict=True))
        contiguous = reach == prod(op.shape)
        if contiguous and "memcpy-offset-u16" in self.on:
            first &= 0xFFFF
        if first < 0 or (first + reach - data.size) * data.itemsize > HEAP_SLACK:
            raise Crashed("SIGSEGV in OpSlice::eval")
        if first + reach > data.size:
            data = np.concatenate([data, np.full(HEAP_SLACK, 0xCD, np.uint8).view(data.dtype)])
        if contiguous:
            return data[first : first + reach]
        return np.lib.stride_tricks.as_strided(data[first:], op.shape, [s * data.itemsize for s in pitch]).flatten()

    def execute(self, op: Op, argument: Array) -> Array:
        """Evaluates a result into a flat buffer of signless words."""
        if not op.operands:
            return argument if op.name == "argument" else argument[:0]
        data, lengths = self.execute(op.operands[0], argument), op.operands[0].shape
        if op.name != "reshape" and len(op.shape) != len(lengths):
            raise Crashed("assertion in Tensor::checkRank")
        if op.name == "slice":
            return self.execute_slice(op, data)
        if data.size != prod(lengths) or (op.name != "pad" and data.size != prod(op.shape)):
            raise Crashed("assertion in Tensor::setValues")
        if op.name == "reverse":
            (axis,) = op.attr
            block = prod(op.shape[axis + 1 : axis + 2] if "reverse-inner-block" in self.on else op.shape[axis + 1 :])
            return data.reshape(-1, op.shape[axis], block)[:, ::-1].flatten()
        if op.name == "pad":
            padded = np.zeros(op.shape, data.dtype)
            padded[tuple(slice(b, b + n) for b, n in zip(op.attr, lengths, strict=True))] = data.reshape(lengths)
            return padded.ravel()
        return data

    def run(self) -> list[Array]:
        results, x = self.compile(), self.call.input.ravel()
        rescaled = self.call.dtype == "uint8" and self.call.quantization is not None
        if rescaled:  # the target's quantized types are signed
            x = (x ^ 0x80).view(np.int8)
        elif self.call.dtype == "float64" and "f64-demoted" in self.on:
            with np.errstate(all="ignore"):
                x = x.astype(np.float32).astype(np.float64)
        words = x.view(f"u{x.itemsize}")
        buffers = [self.execute(op, words) for op in results]
        for i in range(1 if "rescale-first-result" in self.on else len(buffers)) if rescaled else ():
            buffers[i] = buffers[i] ^ 0x80
        return [b.copy().view(self.call.input.dtype).reshape(op.shape) for b, op in zip(buffers, results, strict=True)]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in NATIVE:
            return reference.run(call)
        return Compiler(frozenset(bugs), call).run()

    return run
