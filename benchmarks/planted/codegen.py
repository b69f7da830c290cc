"""Imitates an ahead-of-time generator that fills C templates with constants, one function for each operator instance.
The emitted loop nests are not compiled: a small model of the target runs their text over a static arena."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from slicecheck import Crashed, Refused
from slicecheck.adapters import reference
from sliceoracle.call import Call
from sliceoracle.dtypes import Array

BUGS: dict[str, str] = {
    "operand-pointer-int32": "The stub reads a run-time index vector through an int32_t pointer, whatever its type.",
    "slice-begin-at-length": "SLICE checks begin < length, so it refuses an empty window at the end of an axis.",
    "slice-open-size-is-last": "A SLICE size of -1 is resolved like an end of -1, so it stops one element short.",
    "slice-end-check-no-begin": "SLICE compares the size with the whole length, not with what is left after begin.",
    "ellipsis-counts-new-axes": "The width of an ellipsis subtracts new-axis entries as if they took input axes.",
    "begin-mask-by-axis": "begin_mask is tested at the number of the input axis, not at that of the entry.",
    "end-mask-ignores-direction": "end_mask sets the end to the length even when the stride is negative.",
    "shrink-not-wrapped": "A shrunk axis starts at the raw begin, although the range check allows a negative one.",
    "offset-after-wrap": "The offset option is applied to the end after a negative end has been wrapped.",
    "reverse-clamp-floor": "The lower clamp is 0 for negative strides too, so an explicit end never passes element 0.",
    "trip-count-int32": "The trip count is (distance + stride - 1) / stride in int32, which a large stride overflows.",
    "zero-stride-unchecked": "The stride check covers only shrunk axes, so the generator divides by a zero stride.",
    "scalar-declared-as-vector": "The [1] that C needs to declare a scalar's array is also reported as its shape.",
    "axis-lower-bound-strict": "The split axis is checked with abs(axis) < rank, which refuses -rank.",
    "split-needs-nonzero-piece": "SPLIT also wants num_splits to be at most the length, which refuses an empty axis.",
    "inferred-from-prefix": "The -1 of SPLIT_V takes the length less the sizes before it, and forgets those after.",
    "cursor-adds-raw-size": "The SPLIT_V cursor advances by the size as given, so by -1 after the inferred piece.",
    "size-sum-one-sided": "SPLIT_V refuses sizes that add up to more than the length, but not to less.",
    "empty-outputs-renumbered": "Empty outputs are filtered out before the rest are numbered, so the names shift.",
    "outputs-sorted-as-text": "The signature lists its outputs sorted by name, which puts y10 before y2.",
    "pitch-from-window": "The source pitch of an outer axis is multiplied up from the window's counts on middle axes.",
    "unit-loop-loses-start": "A loop of one trip is dropped before its start has been folded into the base.",
    "fuse-ignores-direction": "Loop fusion compares absolute steps, so it joins a forward and a backward loop.",
    "fuse-keeps-outer-step": "A fused loop takes the inner step only if that is 1, and otherwise keeps the outer one.",
    "counter-type-from-inner": "One counter type serves the whole nest, and it is sized for the innermost loop.",
    "counter-names-cycle": "Counter names cycle through i, j, k and l, so a fifth loop shadows the first.",
    "complex-as-float": "The table of C types maps complex64 to float, its component type.",
    "memcpy-base-in-elements": "The single-memcpy template adds its base to a byte pointer without scaling it.",
    "row-copy-ignores-sign": "The row-memcpy template is chosen when the inner step has magnitude 1, either way.",
    "word-copy-row-unchecked": "The word template checks that the base and steps are whole words, but not the row.",
    "unroll-tail-from-zero": "The statements after a loop unrolled by four read the source from the start of the row.",
    "narrow-range-clamp": "The clamp in the quantized int8 store takes the weights' lower bound of -127.",
}

SIZES = {"uint8_t": 1, "int8_t": 1, "uint16_t": 2, "uint32_t": 4, "float": 4, "uint64_t": 8}
CTYPES = {"bool": "uint8_t", "float16": "uint16_t", "bfloat16": "uint16_t", "float32": "float"}
CTYPES |= {f"{sign}int{bits}": f"uint{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)}
CTYPES |= {"float64": "uint64_t", "complex64": "uint64_t"}

FUNCTION = "void {name}(const char *x, {outputs}) {{\n{body}\n}}"
FOR = "for ({type} {var} = 0; {var} < {count}; ++{var}) "
MEMCPY = "memcpy({y} + ({dst}), x + ({src}), {size});"
ASSIGN = "(({type} *){y})[{dst}] = ((const {type} *)x)[{src}];"
CLAMPED = "(({type} *){y})[{dst}] = CLAMP(((const {type} *)x)[{src}], {low}, 127);"

Range = tuple[int, int, int]  # start, step and count on one input axis
Piece = tuple[list[Range], list[int]]  # an output: its window and its shape


class Loop(NamedTuple):
    trips: int
    src: int
    dst: int


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Refused(message)


class Generator:
    """Turns one operator instance into C: infers windows, lowers them to loops, and picks a template for each."""

    def __init__(self, call: Call, bugs: frozenset[str]) -> None:
        self.call, self.on, self.dims = call, bugs.__contains__, list(call.input.shape)
        self.constant = call.index_mode == "constant"
        self.ctype = "float" if call.dtype == "complex64" and self.on("complex-as-float") else CTYPES[call.dtype]

    def operand(self, values: tuple[int, ...]) -> list[int]:
        if not self.constant and self.on("operand-pointer-int32"):
            return [int(v) for v in np.array(values, self.call.index_dtype).view(np.int32)[: len(values)]]
        return list(values)

    def infer_slice(self, p: Any) -> list[Piece]:
        require(len(p.begin) == len(p.size) == len(self.dims), "begin and size need one entry per axis")
        window = []
        for n, begin, size in zip(self.dims, self.operand(p.begin), self.operand(p.size), strict=True):
            require(0 <= begin <= (n - 1 if self.on("slice-begin-at-length") else n), "begin is out of range")
            if size == -1:
                size = (n + size if self.on("slice-open-size-is-last") else n) - begin
            require(size >= 0, "size is negative")
            require(size <= (n if self.on("slice-end-check-no-begin") else n - begin), "the window passes the end")
            window.append((begin, 1, size))
        return [(window, [count for _, _, count in window])]

    def entry_kind(self, p: Any, i: int) -> str:
        masks = [("ellipsis", p.ellipsis_mask), ("new", p.new_axis_mask), ("shrink", p.shrink_axis_mask)]
        return next((kind for kind, mask in masks if mask >> i & 1), "range")

    def entry_range(self, p: Any, i: int, axis: int, begin: int, end: int, step: int) -> Range:
        require(step != 0 or self.on("zero-stride-unchecked"), "a stride is 0")
        if step == 0:
            raise Crashed("generator: division by zero in the trip count")
        n = self.dims[axis]
        early, late = (0, begin * p.offset) if self.on("offset-after-wrap") else (begin * p.offset, 0)
        begin, end = (v + n if v < 0 else v for v in (begin, end + early))
        low, high = (0, n) if step > 0 else (0 if self.on("reverse-clamp-floor") else -1, n - 1)
        begin, end = (min(max(v, low), high) for v in (begin, end + late))
        if p.begin_mask >> (axis if self.on("begin-mask-by-axis") else i) & 1:
            begin = 0 if step > 0 else n - 1
        if p.end_mask >> i & 1:
            end = n if step > 0 or self.on("end-mask-ignores-direction") else -1
        rounded = (end - begin if step > 0 else begin - end) + abs(step) - 1
        if self.on("trip-count-int32"):
            rounded = (rounded + 2**31) % 2**32 - 2**31
        return begin, step, max(rounded // abs(step), 0)

    def infer_strided_slice(self, p: Any) -> list[Piece]:
        require(len(p.begin) == len(p.end) == len(p.strides) <= 31, "begin, end and strides differ in length")
        kinds = [self.entry_kind(p, i) for i in range(len(p.begin))]
        spare = len(self.dims) - kinds.count("range") - kinds.count("shrink")
        require(kinds.count("ellipsis") <= 1, "more than one ellipsis")
        require(spare >= 0, "more entries than axes")
        if self.on("ellipsis-counts-new-axes"):
            spare = max(spare - kinds.count("new"), 0)
        window: list[Range] = []
        shape: list[int] = []
        for i, (begin, end, step) in enumerate(zip(*map(self.operand, (p.begin, p.end, p.strides)), strict=True)):
            axis = len(window)
            if kinds[i] == "ellipsis":
                window += [(0, 1, n) for n in self.dims[axis : axis + spare]]
                shape += self.dims[axis : axis + spare]
            elif kinds[i] == "new":
                shape.append(1)
            elif kinds[i] == "shrink":
                n = self.dims[axis]
                require(step > 0, "a shrunk axis needs a positive stride")
                require(-n <= begin < n, "a shrunk index is out of range")
                window.append((begin if self.on("shrink-not-wrapped") else begin % n, 1, 1))
            else:
                window.append(self.entry_range(p, i, axis, begin, end, step))
                shape.append(window[-1][2])
        rest = self.dims[len(window) :]
        return [(window + [(0, 1, n) for n in rest], shape + rest)]

    def split_axis(self, axis: int) -> int:
        rank = len(self.dims)
        require(abs(axis) < rank if self.on("axis-lower-bound-strict") else -rank <= axis < rank, "bad split axis")
        return axis % rank

    def piece(self, axis: int, start: int, size: int) -> Piece:
        window = [(start, 1, size) if a == axis else (0, 1, n) for a, n in enumerate(self.dims)]
        return window, [count for _, _, count in window]

    def infer_split(self, p: Any) -> list[Piece]:
        require(self.call.index_dtype == "int32", "the axis must be int32")
        axis = self.split_axis(p.axis)
        require(p.num_splits >= 1, "num_splits must be positive")
        require(p.num_splits <= self.dims[axis] or not self.on("split-needs-nonzero-piece"), "too many splits")
        require(self.dims[axis] % p.num_splits == 0, "the split is uneven")
        size = self.dims[axis] // p.num_splits
        return [self.piece(axis, i * size, size) for i in range(p.num_splits)]

    def infer_split_v(self, p: Any) -> list[Piece]:
        axis, sizes = self.split_axis(p.axis), self.operand(p.size_splits)
        require(bool(sizes) and min(sizes) >= -1 and sizes.count(-1) <= 1, "size_splits is malformed")
        left = self.dims[axis] - sum(size for size in sizes if size > 0)
        require(left >= 0 if -1 in sizes or self.on("size-sum-one-sided") else left == 0, "sizes do not add up")
        pieces, cursor = [], 0
        for given in sizes:
            size = given if given >= 0 else self.dims[axis] - cursor if self.on("inferred-from-prefix") else left
            pieces.append(self.piece(axis, cursor, size))
            cursor += given if self.on("cursor-adds-raw-size") else size
        return pieces

    def lower(self, window: list[Range]) -> tuple[int, list[Loop]]:
        """The source base and the loops, outermost first, in elements. Only constant loops are dropped or fused."""
        loops: list[Loop] = []
        base, src, dst = 0, 1, 1
        for depth, (n, (start, step, count)) in enumerate(zip(self.dims[::-1], window[::-1], strict=True)):
            dropped = self.constant and count == 1
            if not (dropped and self.on("unit-loop-loses-start")):
                base += start * src
            if not dropped:
                loops[:1] = self.fuse(Loop(count, step * src if count > 1 else 0, dst), loops[:1])
            src, dst = src * (count if depth and self.on("pitch-from-window") else n), dst * count
        return base, loops or [Loop(1, 1, 1)]

    def fuse(self, outer: Loop, below: list[Loop]) -> list[Loop]:
        if self.constant and below:
            inner, span = below[0], below[0].src * below[0].trips
            if abs(outer.src) == abs(span) if self.on("fuse-ignores-direction") else outer.src == span:
                step = outer.src if inner.src != 1 and self.on("fuse-keeps-outer-step") else inner.src
                return [Loop(outer.trips * inner.trips, step, inner.dst)]
        return [outer, *below]

    def nest(self, template: str, loops: list[Loop], src: int, dst: int, **fields: object) -> str:
        """One line of C: the loop headers, then the template with its two index expressions."""
        heads, reads, writes = "", str(src), str(dst)
        for depth, loop in enumerate(loops):
            var = "ijkl"[depth % 4] if self.on("counter-names-cycle") else f"i{depth}"
            bound = loops[-1].trips if self.on("counter-type-from-inner") else loop.trips
            bits = 8 if bound < 2**8 else 16 if bound < 2**16 else 32
            heads += FOR.format(type=f"uint{bits}_t", var=var, count=loop.trips)
            reads, writes = f"{reads} + {var} * {loop.src}", f"{writes} + {var} * {loop.dst}"
        return heads + template.format(src=reads, dst=writes, **fields)

    def copy(self, y: str, window: list[Range]) -> list[str]:
        base, loops = self.lower(window)
        *outer, row = loops
        width = SIZES[self.ctype]
        size, in_bytes = row.trips * width, [Loop(n, src * width, dst * width) for n, src, dst in outer]
        if self.constant and not outer and row.src == 1:
            start = base if self.on("memcpy-base-in-elements") else base * width
            return [self.nest(MEMCPY, [], start, 0, y=y, size=size)]
        if self.constant and size >= 16 and (abs(row.src) if self.on("row-copy-ignores-sign") else row.src) == 1:
            return [self.nest(MEMCPY, in_bytes, base * width, 0, y=y, size=size)]
        aligned = [base * width, *(loop.src for loop in in_bytes), 0 if self.on("word-copy-row-unchecked") else size]
        if self.constant and row.src == 1 and width < 4 and not any(v % 4 for v in aligned):
            words = [*(Loop(n, src // 4, dst // 4) for n, src, dst in in_bytes), Loop(size // 4, 1, 1)]
            return [self.nest(ASSIGN, words, base * width // 4, 0, y=y, type="uint32_t")]
        template, fields = ASSIGN, {"y": y, "type": self.ctype}
        if self.call.quantization and self.call.dtype == "int8":  # requantization with a multiplier of 1 folds to this
            template = CLAMPED
            fields |= {"type": "int8_t", "low": "-127" if self.on("narrow-range-clamp") else "-128"}
        if not self.constant or row.trips < 8:
            return [self.nest(template, loops, base, 0, **fields)]
        done, unrolled = row.trips // 4 * 4, [*outer, Loop(row.trips // 4, 4 * row.src, 4)]
        lines = [self.nest(template, unrolled, base + k * row.src, k, **fields) for k in range(4)]
        tail = base if self.on("unroll-tail-from-zero") else base + done * row.src
        return lines + [
            self.nest(template, outer, tail + k * row.src, done + k, **fields) for k in range(row.trips % 4)
        ]

    def emit(self) -> tuple[str, list[list[int]]]:
        """The function's source, and the output shapes that its header declares."""
        pieces: list[Piece] = getattr(self, f"infer_{self.call.op}")(self.call.params)
        names = [f"y{i}" for i in range(len(pieces))]
        live = [(i, window) for i, (window, shape) in enumerate(pieces) if 0 not in shape]
        if self.on("empty-outputs-renumbered"):
            live = list(enumerate(window for _, window in live))
        body = "\n".join(line for i, window in live for line in self.copy(names[i], window))
        outputs = ", ".join(f"char *{y}" for y in (sorted(names) if self.on("outputs-sorted-as-text") else names))
        shapes = [shape or [1] if self.on("scalar-declared-as-vector") else shape for _, shape in pieces]
        return FUNCTION.format(name=self.call.op, outputs=outputs, body=body), shapes


GUARD, PAINT = 1024, 0xA5
HEADER = re.compile(r"for \(uint(\d+)_t (\w+) = 0; \w+ < (\d+);")
BLOCK = re.compile(r"memcpy\((\w+) \+ \((.*)\), x \+ \((.*)\), (\d+)\);")
STORE = re.compile(r"\(\((\w+) \*\)(\w+)\)\[(.*?)\] = .*\[(.*?)\](?:, (-\d+), 127\))?;")


def operand_view(arena: Array, pointer: int, index: str, scale: int, size: int, loops: list[Any]) -> Array:
    """What an index expression addresses over a whole nest, in units of `size` bytes."""
    constant, *terms = index.split(" + ")
    scope = {var: depth for depth, (_, var, _) in enumerate(loops)}
    start, trips, steps = pointer + int(constant) * scale, [int(n) for _, _, n in loops], [0] * len(loops)
    for term in terms:
        var, factor = term.split(" * ")
        steps[scope[var]] += int(factor) * scale
    reach = [(n - 1) * step for n, step in zip(trips, steps, strict=True)]
    if start + sum(r for r in reach if r < 0) < 0 or start + sum(r for r in reach if r > 0) + size > arena.size:
        raise Crashed("generated function: access outside the arena")
    return np.ndarray(trips, f"i{size}" if size in (1, 2, 4, 8) else f"V{size}", arena.data, start, steps)


def execute(source: str, x: Array, shapes: list[list[int]]) -> list[Array]:
    """Plans a painted arena, calls the function with the outputs in order, and checks the guard bands."""
    sizes = [x.nbytes, *(math.prod(shape) * x.itemsize for shape in shapes)]
    starts = [GUARD]
    for size in sizes:
        starts.append(starts[-1] + -(-size // 16) * 16)
    arena = np.full(starts[-1] + GUARD, PAINT, np.uint8)
    arena[GUARD : GUARD + x.nbytes] = np.frombuffer(x.tobytes(), np.uint8)
    signature, *body, _ = source.split("\n")
    pointers = dict(zip(re.findall(r"\*(\w+)", signature), starts, strict=False))
    for line in filter(None, body):
        loops, low = HEADER.findall(line), None
        if any(int(n) >> int(bits) for bits, _, n in loops):
            raise Crashed("generated function: watchdog, a counter wraps before its bound")
        if block := BLOCK.search(line):
            y, dst, src, scale, size = block[1], block[2], block[3], 1, int(block[4])
        else:
            ctype, y, dst, src, low = STORE.findall(line)[0]
            scale = size = SIZES[ctype]
        values = operand_view(arena, pointers["x"], src, scale, size, loops)
        operand_view(arena, pointers[y], dst, scale, size, loops)[...] = values.clip(int(low), 127) if low else values
    if (arena[:GUARD] != PAINT).any() or (arena[-GUARD:] != PAINT).any():
        raise Crashed("arena: a guard band was overwritten")
    spans = zip(starts[1:], sizes[1:], shapes, strict=False)
    return [arena[start : start + size].view(x.dtype).reshape(shape) for start, size, shape in spans]


def kernel(*bugs: str) -> Callable[[Call], list[Array]]:
    if unknown := set(bugs) - BUGS.keys():
        raise ValueError(f"unknown bugs: {sorted(unknown)}")

    def run(call: Call) -> list[Array]:
        if call.context or call.dtype not in CTYPES:
            return reference.run(call)
        source, shapes = Generator(call, frozenset(bugs)).emit()
        return execute(source, call.input, shapes)

    return run
