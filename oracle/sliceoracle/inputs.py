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
        flat = strings([b"%03x" % (seed % 4096)]) + _tails(1 << count.bit_length())[:count]
    elif spec.kind == "bool":
        flat = _tossed(salt, count, dtype, False, True)
    elif spec.bits <= 16:
        flat = _narrow(spec, count, salt, seed)
    elif spec.kind in ("int", "uint"):
        # The last digits count from 1. The first ones lie beyond what a float of the same width holds exactly.
        base = (100 + seed % 90) * 10 ** (7 if spec.bits == 32 else 16)
        flat = np.arange(base + 1, base + 1 + count, dtype=spec.numpy)
        if spec.kind == "int":
            flat *= _tossed(salt, count, dtype, 1, -1)
        else:  # sets the top bit
            flat += _tossed(salt, count, dtype, 0, 2 * 10**9 if spec.bits == 32 else 9 * 10**18)
    else:
        # The whole part counts from 1. The fraction is never exact in binary, so it fills the mantissa.
        fraction = (seed % 100 * 10 + (1, 3, 7, 9)[seed // 100 % 4]) / 1000
        whole = np.arange(1.0, min(count, _FLOAT_POSITIONS) + 1)
        real = (whole if whole.size == count else np.resize(whole, count)) + fraction
        real *= _tossed(salt, count, "float64", 1, -1)
        flat = (real + 1j * (0.5 - real) if spec.kind == "complex" else real).astype(spec.numpy)
    return flat.reshape(shape)


@functools.cache
def _tails(count: int) -> Array:
    """`count` is a power of two."""
    last = strings([b"%s%d" % (b"." * (1 + i % 3), i) for i in range(count // 2, count)])
    return np.concatenate([_tails(count // 2), last]) if count > 1 else last


def _tossed(salt: bytes, count: int, dtype: str, tails: int, heads: int) -> Array:
    """One of the two values for each toss of a coin."""
    noise = np.frombuffer(hashlib.shake_128(b"coins" + salt).digest((count + 7) // 8), np.uint8)
    return _eight_tosses(dtype, tails, heads).take(noise, 0).ravel()[:count]


@functools.cache
def _eight_tosses(dtype: str, tails: int, heads: int) -> Array:
    """A row for each byte."""
    return np.array([tails, heads], dtype)[np.unpackbits(np.arange(256, dtype=np.uint8))].reshape(256, 8)


def _narrow(spec: DType, count: int, salt: bytes, seed: int) -> Array:
    """Walks through all usable bit patterns, and starts each round somewhere else so that there is no period."""
    twice = _usable_twice(spec.name)
    patterns = len(twice) // 2
    step = patterns // 4 + seed % (patterns // 2)
    while math.gcd(step, patterns) != 1:
        step += 1
    rounds = count // patterns + 1
    noise = hashlib.shake_128(b"rounds" + salt).digest(4 * rounds)
    walk = np.arange(0, min(count, patterns) * step, step, dtype=np.uint32) % patterns
    flat: Array
    if rounds == 1:
        flat = twice[int.from_bytes(noise, "little") % patterns :].take(walk)
    else:
        starts = np.frombuffer(noise, "<u4") % patterns
        many = rounds > patterns  # then each round that can occur is worked out only once
        rows = twice.take((np.arange(patterns) if many else starts)[:, None] + walk)
        flat = (rows[starts] if many else rows).ravel()[:count]
    return flat


@functools.cache
def _usable_twice(dtype: str) -> Array:
    """A float's normal numbers, or all of an integer's but 0. Twice over, so that a walk need not wrap."""
    spec = DTYPES[dtype]
    sign, least = 1 << spec.bits - 1, 1 << spec.mantissa
    normal = np.arange(least, sign - least)
    bits = np.concatenate([normal, normal | sign]) if spec.kind == "float" else np.arange(1, 2 * sign)
    return np.tile(bits, 2).astype(np.uint16 if spec.bits == 16 else np.uint8).view(spec.numpy)
