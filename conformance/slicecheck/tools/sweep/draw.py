"""Random cases, drawn so that boundaries are common."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.strength.fault import OP_DTYPES
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.graph import Quantization
from sliceoracle.ops.base import Params
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice import StridedSlice

_MAX = (1 << 31) - 1
_FAR = (127, 128, 255, 256, 32767, 32768, 65536, 1 << 30, _MAX - 1, _MAX)
_ELEMENTS = 1 << 18
_ILLEGAL = 0.03  # the share of calls that get one number changed


def draw(rng: Random, ops: Sequence[str], dtypes: Sequence[str] = (), ranks: Sequence[int] = range(7)) -> Case:
    """Without `dtypes`, those that the interpreter has for the operator."""
    op = rng.choices(ops, [3 if op == "strided_slice" else 1 for op in ops])[0]
    dtype = rng.choice(dtypes or rng.choice((("float32", "int8"), OP_DTYPES[op])))
    shape = _shape(rng, rng.choices(ranks, [4 if 1 <= rank <= 5 else 1 if rank else 0.2 for rank in ranks])[0])
    params = _PARAMS[op](rng, shape)
    if rng.random() < _ILLEGAL:
        # Plain operands, so that a refusal has the right reason.
        plain = dtype if dtypes else "float32"
        return Case("", shape, plain, _nudged(rng, params), quantization=DEFAULT_QUANTIZATION.get(plain), expect="any")
    mode = "runtime" if rng.random() < 0.25 else "constant"
    width = "int64" if op in ("slice", "split_v") and rng.random() < 0.15 else "int32"
    values = _values(rng, dtype, math.prod(shape)) if rng.random() < 0.15 else None
    return Case("", shape, dtype, params, mode, width, _quantization(rng, dtype), values, "any")


def _shape(rng: Random, rank: int) -> Shape:
    shape = [rng.randint(1, 7 if rank < 5 else 4) for _ in range(rank)]
    if rank and rng.random() < 0.4:
        # One axis is near a power of two: a vector's width, a tile, or the end of a narrow counter.
        bits = rng.randint(3, 6) if rng.random() < 0.8 else rng.randint(7, 17)
        long = rng.choice((rank - 1, rng.randrange(rank)))
        shape[long] = (1 << bits) + rng.choice((rng.randint(-3, 3), rng.randrange(1 << bits - 1)))
        while math.prod(shape) > _ELEMENTS:
            shape[rng.choice([axis for axis in range(rank) if axis != long])] = 1
    if rank and rng.random() < 0.03:
        shape[rng.randrange(rank)] = 0
    return tuple(shape)


def _span(rng: Random, n: int) -> tuple[int, int]:
    """Begin and end within the axis; seldom empty, since one empty axis hides all the others."""
    if not n or rng.random() < 0.03:
        return (at := rng.choice((0, n, rng.randint(0, n)))), at
    if rng.random() < 0.3:
        return 0, n
    begin = rng.choice((0, min(1, n - 1), rng.randrange(n), rng.randrange(n)))
    return begin, rng.choice((n, begin + 1, rng.randint(begin + 1, n), rng.randint(begin + 1, n)))


def _slice(rng: Random, shape: Shape) -> Params:
    spans = [_span(rng, n) for n in shape]
    sizes = (-1 if end == n and rng.random() < 0.4 else end - b for (b, end), n in zip(spans, shape, strict=True))
    return Slice(tuple(begin for begin, _ in spans), tuple(sizes))


def _any_index(rng: Random, n: int) -> int:
    far = rng.choice(_FAR)
    return rng.choice((0, -1, n, -n, -n - 1, rng.randint(-n - 2, n + 2), rng.choice((far, -far - 1))))


def _range(rng: Random, n: int, plain: bool) -> tuple[int, int, int]:
    begin, end = _span(rng, n)
    stride = 1 if plain else rng.choice((1, 1, 1, 2, 2, 3, rng.randint(1, n + 2), rng.choice((1, 1, *_FAR))))
    if not plain and rng.random() < 0.3:
        begin, end, stride = end - 1, begin - 1, -stride

    def spelled(index: int) -> int:
        if rng.random() < 0.08:
            return _any_index(rng, n)
        if index < 0 or (index == 0 and stride > 0 and rng.random() < 0.2):  # clamped from below
            return rng.choice((-n - 1, -n - 2, -_MAX - 1))
        if index == n - (stride < 0) and rng.random() < 0.3:  # clamped from above
            return rng.choice((n, n + 1, 2 * n + 1, _MAX))
        return index - n if index < n and rng.random() < 0.3 else index

    return spelled(begin), spelled(end), stride


def _strided_slice(rng: Random, shape: Shape) -> Params:
    entries: list[tuple[str, int, int, int]] = []
    plain, shrinking = rng.random() < 0.35, rng.choice((0, 0, 0.3, 0.8))
    for n in shape:
        if n and rng.random() < shrinking:
            index = rng.randrange(-n, n)
            entries.append(("shrink", index, rng.choice((index + 1, _any_index(rng, n))), rng.choice((1, 1, 1, 2, 3))))
        else:
            entries.append(("range", *_range(rng, n, plain)))

    def filler(kind: str) -> tuple[str, int, int, int]:
        return kind, rng.randint(0, 2), rng.randint(0, 2), 1

    if (form := rng.random()) < 0.2:
        start = rng.randint(0, len(entries))
        entries[start : rng.randint(start, len(entries))] = [filler("ellipsis")]
    elif form < 0.3:
        del entries[rng.randint(0, len(entries)) :]
    while rng.random() < 0.2:
        entries.insert(rng.randint(0, len(entries)), filler("new-axis"))

    def mask(*kinds: str, chance: float = 1) -> int:
        return sum(1 << i for i, entry in enumerate(entries) if entry[0] in kinds and rng.random() < chance)

    begin, end, strides = (tuple(int(entry[i]) for entry in entries) for i in (1, 2, 3))
    masking = rng.choice((0, 0.3, 0.6))
    masks = mask("range", chance=masking), mask("range", "shrink", chance=masking)
    params = StridedSlice(begin, end, strides, *masks, mask("ellipsis"), mask("new-axis"), mask("shrink"))
    lengths = tuple(e - b for b, e in zip(begin, end, strict=True))
    if rng.random() < 0.1 and all(abs(length) <= _MAX for length in lengths):
        return replace(params, end=lengths, offset=True)
    return params


def _axis(rng: Random, shape: Shape) -> tuple[int, int]:
    axis = rng.randrange(-len(shape), len(shape)) if shape else 0
    return axis, shape[axis] if shape else 1


def _split(rng: Random, shape: Shape) -> Params:
    axis, n = _axis(rng, shape)
    counts = [count for count in range(2, min(n or 4, 300) + 1) if n % count == 0]
    return Split(axis, rng.choice(counts) if counts and rng.random() < 0.95 else 1)


def _split_v(rng: Random, shape: Shape) -> Params:
    axis, n = _axis(rng, shape)
    count = rng.randint(1, 4) if rng.random() < 0.9 else rng.randint(1, min(n + 1, 300))
    distinct = count <= n and rng.random() < 0.8
    cuts = sorted(rng.sample(range(1, n), count - 1) if distinct else rng.choices(range(n + 1), k=count - 1))
    sizes = [end - begin for begin, end in zip([0, *cuts], [*cuts, n], strict=True)]
    if rng.random() < 0.4:
        sizes[rng.randrange(count)] = -1
    return SplitV(axis, tuple(sizes))


_PARAMS: dict[str, Callable[[Random, Shape], Params]] = {
    "slice": _slice,
    "strided_slice": _strided_slice,
    "split": _split,
    "split_v": _split_v,
}


def _nudged(rng: Random, params: Any) -> Params:
    """One number is changed, which may or may not break a rule."""
    key = rng.choice([key for key in ("begin", "size", "axis", "num_splits", "size_splits") if hasattr(params, key)])
    key = "strides" if params.OP == "strided_slice" else key
    old, step = getattr(params, key), rng.choice((-2, -1, 1, 1, 2))
    if isinstance(old, int):
        return replace(params, **{key: max(old + step, 1) if key == "num_splits" else old + step})  # type: ignore[no-any-return]
    at = rng.randrange(len(old) or 1)
    new = tuple(value if i != at else 0 if key == "strides" else value + step for i, value in enumerate(old))
    return replace(params, **{key: new})  # type: ignore[no-any-return]


def _quantization(rng: Random, dtype: str) -> Quantization | None:
    if dtype not in DEFAULT_QUANTIZATION or rng.random() < 0.6:
        return DEFAULT_QUANTIZATION.get(dtype)
    if rng.random() < 0.15:
        return None
    low, high = (0, 0) if dtype == "int16" else DTYPES[dtype].limits
    return Quantization(float(f"{10 ** rng.uniform(-6, 2):.3g}"), rng.choice((low, high, rng.randint(low, high))))


def _values(rng: Random, dtype: str, count: int) -> bytes | None:
    """Bit patterns at the edges of the type: zeros, extremes, subnormals, infinities and NaNs."""
    spec = DTYPES[dtype]
    if spec.kind not in ("int", "uint", "float") or spec.bits < 8 or count > 256:
        return None
    sign = 1 << spec.bits - 1
    infinity = sign - (1 << (spec.mantissa or {32: 23, 64: 52}.get(spec.bits, 2)))
    edges = (0, 1, sign - 1, infinity, infinity + 1, infinity - 1)
    bits = (rng.choice((*edges, rng.randrange(sign))) | rng.choice((0, sign)) for _ in range(count))
    return b"".join(pattern.to_bytes(spec.bits // 8, "little") for pattern in bits)
