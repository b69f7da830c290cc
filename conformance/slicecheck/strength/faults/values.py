"""Values that are changed on the way: through another type, a floating-point register, or requantization."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from slicecheck.strength.fault import ALL, SLICES, STRIDED, Fault, from_rank
from slicecheck.strength.kernels import Kernel, converted, refusing, when, windows
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array, strings
from sliceoracle.ops.base import Window

_FLOATS = ("float32", "float16", "bfloat16", "float64")  # those that processors compute in
_SIGNED = ("int8", "int16", "int32", "int64")
_UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
_WIDE = ("int32", "uint32", "int64", "uint64")
_QUANTIZED = ("int8", "uint8", "int16")
_FLOAT_OF_WIDTH = {4: DTYPES["float32"], 8: DTYPES["float64"]}

_Path = Callable[[Window, Call], object]  # whether an output takes it


def _through(dtype: str) -> Kernel:
    def rule(y: Array, _: Call) -> Array:
        between = y.astype(dtype)
        if y.dtype.kind == "f" or between.dtype.kind != "f":
            return between
        # What a cast does past the type's range differs between platforms.
        return np.where(np.abs(between) < float(np.iinfo(y.dtype).max), between, 0)

    return converted(rule)


def _float_bits(rule: Callable[[Array, Array, Any, Any], Array]) -> Kernel:
    """The rule gets the bits, those without the sign, and the bits of infinity and of the least normal number."""

    def change(y: Array, call: Call) -> Array:
        spec = DTYPES[call.dtype] if call.dtype in _FLOATS else _FLOAT_OF_WIDTH[y.itemsize]
        bits = y.view(f"u{y.itemsize}")
        normal, sign = 1 << spec.mantissa, 1 << spec.bits - 1
        scalar = bits.dtype.type
        return (
            rule(bits, bits & scalar(sign - 1), scalar(sign - normal), scalar(normal)).astype(bits.dtype).view(y.dtype)
        )

    return converted(change)


_QUIETED = _float_bits(lambda bits, size, inf, normal: np.where(size > inf, bits | normal // bits.dtype.type(2), bits))
_FLUSHED = _float_bits(lambda bits, size, inf, normal: np.where(size < normal, bits ^ size, bits))


def _on_one_path() -> Iterator[Fault]:
    """Most paths move bytes, and one moves floats. It is the same at every rank."""

    def fault(path: str, what: str, ops: tuple[str, ...], taken: _Path, rank: int = 1) -> Fault:
        kernel = when(lambda call: call.input.ndim and all(taken(w, call) for w in windows(call)), _QUIETED)
        why = f"Only the path for {what} sets a NaN's quiet bit."
        dtypes = ("float32",) if path == "long-run" else _FLOATS  # a case has to list that many values
        return Fault(f"{path}-quiets-nan", why, ops, kernel, from_rank(rank), dtypes, by_rank=False, edition=4)

    def strided(axes: tuple[range, ...], sign: int) -> bool:
        return any(len(kept) > 1 and sign * kept.step > 1 for kept in axes)

    yield fault("stride", "a stride on the last axis", STRIDED, lambda w, _: strided(w.axes[-1:], 1))
    yield fault("stride-down", "a stride below -1", STRIDED, lambda w, _: strided(w.axes, -1))
    yield fault("outer-stride", "a stride on an outer axis", STRIDED, lambda w, _: strided(w.axes[:-1], 1), 2)
    yield fault("column", "a column", ALL, lambda w, _: len(w.axes[-1]) == 1 and any(a[1:] for a in w.axes), 2)
    yield fault("whole-input", "the whole input", ALL, lambda w, call: w.axes == tuple(map(range, call.input.shape)))
    yield fault("one-element", "single elements", ALL, lambda w, _: all(len(kept) == 1 for kept in w.axes))
    yield fault("long-run", "runs of 128 elements", ALL, lambda w, _: len(w.axes[-1]) >= 128)


def _requantized(rule: Callable[[Array, Any, int], Array]) -> Kernel:
    """The rule gets the values as int64, the scale as float32 and the zero point. Its result is saturated."""

    def change(y: Array, call: Call) -> Array:
        if not (q := call.quantization):
            return y
        changed = rule(y.astype(np.int64), np.float32(q.scale), q.zero_point)
        return np.asarray(np.nan_to_num(changed).clip(*DTYPES[call.dtype].limits))

    return converted(change)


def _real(q: Array, scale: Any, zero: int) -> Array:
    return np.asarray((q - zero).astype(np.float32) * scale)


def _texts(rule: Callable[[bytes], bytes]) -> Kernel:
    return converted(lambda y, _: strings([rule(text) for text in y]))


# fmt: off
FAULTS = [
    Fault("through-float16", "Values pass through a half float.", ALL, _through("float16"),
          dtypes=["float32", "float64", "int16", "uint16", "int32"]),
    Fault("through-float32", "Values pass through a float.", ALL, _through("float32"), dtypes=["float64", *_WIDE]),
    Fault("through-float64", "Values pass through a double.", ALL, _through("float64"), dtypes=["int64", "uint64"]),
    Fault("through-int32", "Values pass through an int.", ALL, _through("int32"), dtypes=["int64", "uint64"]),
    Fault("through-int16", "Values pass through a short.", ALL, _through("int16"), dtypes=_WIDE),
    Fault("through-int8", "The 16-bit path shares the 8-bit path's temporary.", ALL, _through("int8"),
          dtypes=["int16", "uint16"]),
    Fault("last-mantissa-bit-lost", "The datapath is one bit short of the mantissa.", ALL,
          _float_bits(lambda bits, *_: bits >> 1 << 1), dtypes=_FLOATS),
    Fault("signalling-nan-quieted", "A floating-point move sets a NaN's quiet bit.", ALL, _QUIETED, dtypes=_FLOATS),
    Fault("nan-payload-lost", "Every NaN becomes the default one.", ALL,
          _float_bits(lambda bits, size, inf, normal: np.where(size > inf, inf | normal // bits.dtype.type(2), bits)),
          dtypes=_FLOATS),
    Fault("nan-clamped", "An activation's min and max turn NaN into a number.", ALL,
          _float_bits(lambda bits, size, inf, _: np.where(size > inf, inf, bits)), dtypes=_FLOATS),
    Fault("infinity-clamped", "An activation's range cuts infinity to the greatest finite value.", ALL,
          _float_bits(lambda bits, size, inf, _: bits - (size == inf)), dtypes=_FLOATS),
    Fault("subnormals-flushed", "A floating-point move flushes subnormal numbers to zero.", ALL,
          _FLUSHED, dtypes=_FLOATS),
    Fault("negative-zero-lost", "Values are added to a zeroed output, so -0 becomes +0.", ALL,
          _float_bits(lambda bits, size, *_: np.where(size == 0, size, bits)), dtypes=_FLOATS),
    Fault("clamped-to-half-range", "Finite values are limited to a half float's range.", ALL,
          converted(lambda y, _: np.where(np.isfinite(y), y.clip(-65504, 65504), y)), dtypes=["float32", "float64"]),
    Fault("integers-flushed-as-floats", "Integers share the float path, where small ones are subnormal.", ALL,
          _FLUSHED, dtypes=_WIDE),
    Fault("integers-quieted-as-floats", "Integers share the float path, where some are signalling NaNs.", ALL,
          _QUIETED, dtypes=_WIDE),
    Fault("least-value-clamped", "Values are clamped to a symmetric range, such as -127 to 127.", ALL,
          converted(lambda y, _: np.maximum(y, np.iinfo(y.dtype).min + 1)), dtypes=_SIGNED),
    Fault("greatest-value-clamped", "The clamp's upper bound is exclusive.", ALL,
          converted(lambda y, _: y - (y == np.iinfo(y.dtype).max)), dtypes=_SIGNED + _UNSIGNED),
    Fault("unsigned-saturated-as-signed", "Unsigned values are packed with signed saturation.", ALL,
          converted(lambda y, _: np.minimum(y, y.dtype.type(np.iinfo(y.dtype).max // 2))), dtypes=_UNSIGNED),
    Fault("signed-saturated-as-unsigned", "Signed values are packed with unsigned saturation.", ALL,
          converted(lambda y, _: np.maximum(y, 0)), dtypes=_SIGNED),
    Fault("zeros-skipped", "Zeros are not stored, as if the output had been cleared.", ALL,
          converted(lambda y, _: np.where(y == 0, y.dtype.type(0x25), y)), dtypes=_SIGNED + _UNSIGNED + _FLOATS),
    Fault("imaginary-part-lost", "Complex elements are moved as floats.", SLICES,
          converted(lambda y, _: y.real), dtypes=["complex64", "complex128"]),
    *_on_one_path(),

    Fault("zero-point-dropped", "The input's zero point is subtracted, and the output's is not added.", ALL,
          _requantized(lambda q, _, zero: q - zero), dtypes=["int8", "uint8"]),
    Fault("centred-in-8-bits", "value - zero point is saturated to 8 signed bits.", ALL,
          _requantized(lambda q, _, zero: (q - zero).clip(-128, 127) + zero), dtypes=["int8", "uint8"]),
    Fault("requantized-by-truncation", "Values are dequantized, then quantized again without rounding.", ALL,
          _requantized(lambda q, scale, zero: np.trunc(_real(q, scale, zero) * (1 / scale)) + zero), dtypes=_QUANTIZED),
    Fault("scale-in-fixed-point", "The scale is rounded to 16 fraction bits on the way in only.", ALL,
          _requantized(lambda q, s, zero: np.rint((q - zero) * np.rint(float(s) * 65536) / 65536 / s) + zero),
          dtypes=_QUANTIZED),
    Fault("unquantized-refused", "An 8- or 16-bit tensor must have quantization.", ALL,
          when(lambda call: not call.quantization, refusing(lambda *_: True)), dtypes=_QUANTIZED),

    # Strings take one generic path, whatever the rank.
    *(Fault(name, why, SLICES, _texts(rule), dtypes=["string"], by_rank=False) for name, why, rule in (
        ("string-ends-at-nul", "Strings are copied with strcpy.", lambda text: text.partition(b"\0")[0]),
        ("string-length-in-uint8", "A string's length is kept in 8 bits.", lambda text: text[: len(text) % 256]),
        ("string-decoded", "Strings are decoded as UTF-8.", lambda text: text.decode(errors="replace").encode()),
        ("empty-string-gets-a-byte", "The byte loop tests after its first round.", lambda text: text or b"\0"),
    )),
    Fault("strings-assumed-equally-long", "Every string gets the length of the first.", SLICES,
          converted(lambda y, _: strings([text.ljust(len(y[0]), b"\0")[: len(y[0])] for text in y])),
          dtypes=["string"]),
]
# fmt: on
