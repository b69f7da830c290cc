"""A case: one call, with a name."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeAlias

from slicecheck.corpus import values
from sliceoracle.call import Call
from sliceoracle.contexts import CONTEXTS, Situation, where
from sliceoracle.dtypes import Shape, from_bytes, to_bytes
from sliceoracle.graph import Quantization
from sliceoracle.inputs import generate
from sliceoracle.ops import OPS
from sliceoracle.ops.base import WINDOW_FEATURES, CallForm, Invalid, Params, Window, window_features

# Keys of a case file with their values, as JSON and YAML hold them.
CaseKeys: TypeAlias = dict[str, bool | int | str | list[Any] | dict[str, int | float]]

# Delegates decline these types without quantization. A power of two survives a trip through float.
DEFAULT_QUANTIZATION = {
    "int8": Quantization(0.5, -3),
    "uint8": Quantization(0.25, 131),
    "int16": Quantization(0.125, 0),
}

LARGE = 32767  # elements: past this, a 16-bit counter overflows
FEATURES = tuple(
    dict.fromkeys(
        (
            *(feature for op in OPS.values() for feature in op.FEATURES),
            *WINDOW_FEATURES,
            *(
                "runtime-indices",
                "int64-indices",
                "quantized",
                "unquantized",
                "explicit-values",
                "empty-input",
                "large",
            ),
            *(f"breaks-{rule}" for op in OPS.values() for rule in op.RULES),
            "converter-writes",
            "in-context",
            *CONTEXTS,
        )
    )
)


_MAIN_KEYS = ("op", "dtype", "shape")
_PORTABLE = (
    "id", "shape", "dtype", "params", "index_mode", "index_dtype", "quantization", "values", "expect", "context",
    "decoy_keeps", "fingerprint",
)  # fmt: skip


@cache
def _shared(features: frozenset[str]) -> frozenset[str]:
    """One object for equal sets, which take most of a corpus's memory otherwise."""
    return features


@dataclass(frozen=True)
class Case:
    id: str
    shape: Shape
    dtype: str
    params: Params
    index_mode: str = "constant"
    index_dtype: str = "int32"
    quantization: Quantization | None = None
    values: bytes | None = None  # as `to_bytes` gives them; None for the generated input
    expect: str = "valid"
    why: str = ""
    path: Path | None = None
    line: int = 0
    edition: int = 1  # of the corpus, in which it was added
    context: tuple[str, ...] = ()
    decoy_keeps: frozenset[str] = frozenset()  # the features that the run's claim speaks of

    @staticmethod
    def from_keys(id: str, keys: Mapping[str, Any]) -> Case:
        """The inverse of `keys`, for what we stored ourselves. Raises KeyError, TypeError or ValueError."""
        rest: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in keys.items()}
        op, dtype, shape = rest.pop("op"), rest.pop("dtype"), rest.pop("shape")
        mode, index_dtype = rest.pop("index_mode", "constant"), rest.pop("index_dtype", "int32")
        quantization = DEFAULT_QUANTIZATION.get(dtype)
        if "quantization" in rest:
            given = rest.pop("quantization")
            quantization = Quantization(**given) if isinstance(given, dict) else None
        data = to_bytes(values.decode(rest.pop("values"), dtype)) if "values" in rest else None
        context = rest.pop("context", ())
        return Case(id, shape, dtype, OPS[op](**rest), mode, index_dtype, quantization, data, context=context)

    @property
    def op(self) -> str:
        return self.params.OP

    @property
    def name(self) -> str:
        """The id without the file's path, as the goldens key it."""
        return self.id.rpartition("/")[2]

    @cached_property
    def notation(self) -> str:
        """The call as NumPy would write it, then all that sets it apart from that plain form."""
        extras = [f"{name}={str(value).lower()}" for name, value in self.params.unsaid().items()]
        if self.index_mode == "runtime":
            extras.append("run-time indices")
        if self.index_dtype != "int32":
            extras.append(f"{self.index_dtype} indices")
        if (own := self.quantization) != DEFAULT_QUANTIZATION.get(self.dtype):
            extras.append(f"scale={own.scale}, zero_point={own.zero_point}" if own else "no quantization")
        call = f"{self.params.notation()} with {', '.join(extras)}" if extras else self.params.notation()
        return f"{call}, {where(self.context)}" if self.context else call

    @property
    def situation(self) -> Situation:
        indices = self.index_mode, self.index_dtype
        return Situation(self.shape, self.dtype, self.params, *indices, self.quantization, self.context)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal calls, whatever their names. It ties a golden to its case, and salts the input."""
        quantization = self.quantization and (float(self.quantization.scale).hex(), self.quantization.zero_point)
        call = (self.op, self.dtype, self.shape, self.param_keys(), self.index_mode, self.index_dtype, quantization)
        given = b"" if self.values is None else b"=" + self.values
        context = repr(self.context) if self.context else ""
        return hashlib.sha256((repr(call) + context).encode() + given).hexdigest()[:12]

    def portable(self) -> Case:
        """For a worker: without what it has no use for, and without a path, which other Pythons cannot unpickle."""
        copy = object.__new__(Case)  # the other fields keep their defaults
        vars(copy).update({name: getattr(self, name) for name in _PORTABLE})
        return copy

    def call(self) -> Call:
        if self.context:
            return Call.in_context(self.situation, self.decoy_keeps)
        if self.values is None:
            data = generate(self.dtype, self.shape, self.fingerprint.encode())
        else:
            data = from_bytes(self.values, self.dtype, self.shape).copy()
        return Call(data, self.params, self.index_mode, self.index_dtype, self.quantization, (), self.decoy_keeps)

    @cached_property
    def features(self) -> frozenset[str]:
        """What the case is, in the words of `FEATURES`. Profiles, baselines and causes select by these."""
        found = set(self.params.features(self.shape))
        windows: tuple[Window, ...] = ()
        try:
            windows = self.params.resolve(self.shape, self.index_dtype)
            found.update(window_features(self.shape, windows))
        except Invalid as invalid:
            found.add(f"breaks-{invalid.rule}")
        contexts = [CONTEXTS[name] for name in self.context if name in CONTEXTS]
        quantized = self.quantization is not None
        form = CallForm(self.shape, self.dtype, quantized, self.index_mode, self.index_dtype, windows, self.context)
        traits = {
            "runtime-indices": self.index_mode == "runtime",
            "int64-indices": self.index_dtype == "int64",
            "quantized": quantized,
            "unquantized": self.quantization is None and self.dtype in DEFAULT_QUANTIZATION,
            "explicit-values": self.values is not None,
            "empty-input": self.size == 0,
            "large": self.size > LARGE,
            "converter-writes": all(context.converted for context in contexts) and self.params.converter_writes(form),
            "in-context": bool(self.context),
        }
        found.update(context.name for context in contexts)
        return _shared(frozenset(found.union(name for name, present in traits.items() if present)))

    @cached_property
    def other_keys(self) -> CaseKeys:
        """Its keys but for `op`, `dtype`, `shape` and `values`."""
        return {key: value for key, value in self.keys(with_values=False).items() if key not in _MAIN_KEYS}

    def param_keys(self) -> CaseKeys:
        """The operator's parameters as a case file has them, without those at their default."""
        pairs = ((f, getattr(self.params, f.name)) for f in fields(self.params))
        return {
            f.name: list(v) if isinstance(v, tuple) else v for f, v in pairs if f.default is MISSING or v != f.default
        }

    def keys(self, *, with_values: bool = True) -> CaseKeys:
        """The call as an entry of a case file, without the keys that are at their default."""
        entry: CaseKeys = {"op": self.op, "dtype": self.dtype, "shape": list(self.shape), **self.param_keys()}
        if self.index_mode != "constant":
            entry["index_mode"] = self.index_mode
        if self.index_dtype != "int32":
            entry["index_dtype"] = self.index_dtype
        if self.quantization != DEFAULT_QUANTIZATION.get(self.dtype):
            entry["quantization"] = dict(vars(self.quantization)) if self.quantization else "none"
        if self.context:
            entry["context"] = list(self.context)
        if with_values and self.values is not None:
            entry["values"] = values.encode(from_bytes(self.values, self.dtype, self.shape))
        return entry
