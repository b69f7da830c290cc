"""Random cases, drawn so that boundaries are common."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from sliceoracle.contexts import CONTEXTS
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.graph import Quantization
from sliceoracle.ops import OPS

_ELEMENTS = 1 << 18
_ILLEGAL = 0.03  # the share of calls that get one number changed
_CHANNELS = (1, 2, 3, 4, 5, 6, 8, 9, 12, 15, 16, 17, 24, 32, 34)


def draw(rng: Random, ops: Sequence[str], dtypes: Sequence[str] = (), ranks: Sequence[int] = range(7)) -> Case:
    """Without `dtypes`, those that the interpreter has for the operator."""
    op = OPS[rng.choices(ops, [OPS[name].DRAW_WEIGHT for name in ops])[0]]
    dtype = rng.choice(dtypes or rng.choice((("float32", "int8"), op.DTYPES)))
    shape = _shape(rng, rng.choices(ranks, [4 if 1 <= rank <= 5 else 1 if rank else 0.2 for rank in ranks])[0])
    params = op.draw(rng, shape)
    if rng.random() < _ILLEGAL:
        # Plain operands, so that a refusal has the right reason.
        plain = dtype if dtypes else "float32"
        return Case("", shape, plain, params.nudged(rng), quantization=DEFAULT_QUANTIZATION.get(plain), expect="any")
    mode = "runtime" if rng.random() < 0.25 else "constant"
    width = "int64" if "int64" in op.INDEX_DTYPES and rng.random() < 0.15 else "int32"
    values = _values(rng, dtype, math.prod(shape)) if rng.random() < 0.15 else None
    return Case("", shape, dtype, params, mode, width, _quantization(rng, dtype), values, "any")


def draw_in_context(rng: Random, ops: Sequence[str], dtypes: Sequence[str], ranks: Sequence[int]) -> Case:
    """Mostly on feature maps. The contexts may not fit."""
    dtype = rng.choice(dtypes or ("float32", "int8"))
    rank = rng.choices(ranks, [8 if rank == 4 else 1 for rank in ranks])[0]
    shape = (rng.choice((1, 1, 2)), *(rng.randint(1, 7) for _ in range(4)), rng.choice(_CHANNELS))
    shape = (*shape[: rank - 1], shape[-1]) if rank else ()
    params = OPS[rng.choice(ops)].draw(rng, shape)
    mode = "runtime" if rng.random() < 0.15 else "constant"
    context = tuple(rng.sample(sorted(CONTEXTS), rng.randint(1, 3)))
    return Case("", shape, dtype, params, mode, "int32", DEFAULT_QUANTIZATION.get(dtype), expect="any", context=context)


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
