"""Default inputs: a pure function of dtype, shape and salt, the same on every platform and NumPy version.

Each element is non-zero and tells its position, as far as the dtype allows. Values use the dtype's full
width, so that a detour through a narrower type shows. Stored goldens depend on every detail here: a change
needs a new version of the case format.
"""

from __future__ import annotations

import functools
import hashlib
import math

import numpy as np

from sliceoracle.dtypes import DTYPES, Array, DType, Shape, strings

# Up to here a float32 still has a fraction bit. It is a prime, so no power-of-two offset hides behind it.
_FLOAT_POSITIONS = 8_388_593


def generate(dtype: str, shape: Shape, salt: bytes) -> Array:
    spec, count = DTYPES[dtype], math.prod(shape)
    seed = int.from_bytes(hashlib.shake_128(salt).digest(8), "little")
    if spec.kind == "string":
        head = b"%03x" % (seed % 4096)
        flat = strings([head + tail for tail in _tails(1 << count.bit_length())[:count]])
    elif spec.kind == "bool":
        flat = _coins(salt, count) != 0
    elif spec.bits <= 16:
        flat = _narrow(spec, count, salt, seed)
    elif spec.kind in ("int", "uint"):
        # The last digits count from 1. The first ones lie beyond what a float of the same width holds exactly.
        base = (100 + seed % 90) * 10 ** (7 if spec.bits == 32 else 16)
        magnitude, flip = np.arange(base + 1, base + 1 + count, dtype=spec.numpy), _coins(salt, count) != 0
        top_bit = spec.numpy.type(2 * 10**9 if spec.bits == 32 else 9 * 10**18)
        flat = np.where(flip, -magnitude if spec.kind == "int" else magnitude + top_bit, magnitude)
    else:
        # The whole part counts from 1. The fraction is never exact in binary, so it fills the mantissa.
        fraction = (seed % 100 * 10 + (1, 3, 7, 9)[seed // 100 % 4]) / 1000
        real = (np.arange(count) % _FLOAT_POSITIONS + 1 + fraction) * (1.0 - 2.0 * _coins(salt, count))
        flat = (real + 1j * (0.5 - real) if spec.kind == "complex" else real).astype(spec.numpy)
    return flat.reshape(shape)


@functools.cache
def _tails(count: int) -> list[bytes]:
    return [b"%s%d" % (b"." * (1 + i % 3), i) for i in range(count)]


def _coins(salt: bytes, count: int) -> Array:
    noise = hashlib.shake_128(b"coins" + salt).digest((count + 7) // 8)
    return np.unpackbits(np.frombuffer(noise, np.uint8))[:count]


def _narrow(spec: DType, count: int, salt: bytes, seed: int) -> Array:
    """Walks through all usable bit patterns, and starts each round somewhere else so that there is no period."""
    least = 1 << spec.mantissa
    half = (1 << spec.bits - 1) - 2 * least  # a float's normal numbers of one sign
    patterns = 2 * half if spec.kind == "float" else (1 << spec.bits) - 1
    step = patterns // 4 + seed % (patterns // 2)
    while math.gcd(step, patterns) != 1:
        step += 1
    rounds = count // patterns + 1
    starts = np.frombuffer(hashlib.shake_128(b"rounds" + salt).digest(4 * rounds), "<u4") % patterns
    walk = np.arange(min(count, patterns), dtype=np.uint32) * np.uint32(step) % patterns
    many = rounds > patterns  # then each round that can occur is worked out only once
    k = (np.arange(patterns, dtype=np.uint32) if many else starts)[:, None] + walk
    np.minimum(k, k - np.uint32(patterns), out=k)  # modulo `patterns`, but faster: below it, the difference wraps
    bits: Array = (k % half + least) | (k // half << spec.bits - 1) if spec.kind == "float" else k + 1
    rows = bits.astype(np.uint16 if spec.bits == 16 else np.uint8)
    return (rows[starts] if many else rows).ravel()[:count].view(spec.numpy)
