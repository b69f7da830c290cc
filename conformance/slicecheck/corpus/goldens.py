"""Goldens: what the witnesses answered, stored beside the cases as JSON with one line per case."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from slicecheck.corpus import values
from slicecheck.corpus.case import Case
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_json, shown
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import Array, Shape, from_bytes, to_bytes

# Larger outputs are stored as a digest of the interpreter's bytes; the rules rebuild them when they are shown.
_INLINE = 24
_INLINE_DISPUTED = 4096  # the interpreter's side of a dispute cannot be rebuilt


@dataclass(frozen=True)  # with slots, pickling these would take several times as long
class Expected:
    """One output."""

    shape: Shape
    data: bytes | None
    digest: str = ""

    @staticmethod
    def of(array: Array, inline: bool) -> Expected:
        data = to_bytes(array)
        return Expected(array.shape, data) if inline or not array.size else Expected(array.shape, None, _digest(data))

    def matches(self, data: bytes) -> bool:
        return _digest(data) == self.digest if self.data is None else data == self.data

    def to_json(self, dtype: str) -> dict[str, Any]:
        if self.data is None:
            return {"shape": list(self.shape), "sha256": self.digest}
        return {"shape": list(self.shape), "values": values.encode(from_bytes(self.data, dtype, self.shape))}


Side: TypeAlias = tuple[Expected, ...] | Literal["refuses", "undefined"]


@dataclass(frozen=True)
class Golden:
    call: str  # the case's fingerprint
    dtype: str
    klass: CaseClass
    rules: Side
    interpreter: Side

    @staticmethod
    def of(case: Case, klass: CaseClass, rules: list[Array] | str, interpreter: list[Array] | str) -> Golden:
        def side(answer: Any, inline: int) -> Any:
            if isinstance(answer, str):
                return answer
            small = sum(y.size for y in answer) <= inline
            return tuple(Expected.of(y, small) for y in answer)

        witnessed = side(interpreter, _INLINE_DISPUTED if klass == CaseClass.DISPUTED else _INLINE)
        ruled = side(rules, _INLINE) if klass == CaseClass.DISPUTED else witnessed
        return Golden(case.fingerprint, case.dtype, klass, ruled, witnessed)

    def to_json(self) -> dict[str, Any]:
        sides: dict[str, Side] = {}
        if self.klass == CaseClass.VALID:
            sides = {"outputs": self.interpreter}
        elif self.klass == CaseClass.DISPUTED:
            sides = {"rules": self.rules, "interpreter": self.interpreter}
        stored = {
            key: side if isinstance(side, str) else [y.to_json(self.dtype) for y in side] for key, side in sides.items()
        }
        return {"call": self.call, "class": self.klass, **stored}

    @staticmethod
    def from_json(entry: Any, case: Case) -> Golden | None:
        """None if the entry belongs to another call. Raises ValueError if it is damaged."""

        def side(stored: Any) -> Side:
            return stored if stored in ("refuses", "undefined") else tuple(_expected(y, case.dtype) for y in stored)

        try:
            if entry["call"] != case.fingerprint:
                return None
            if entry["class"] == "disputed":
                rules, interpreter = side(entry["rules"]), side(entry["interpreter"])
            elif entry["class"] == "valid" and isinstance(entry["outputs"], list) and entry["outputs"]:
                rules = interpreter = side(entry["outputs"])
            elif entry["class"] == "invalid":
                rules = interpreter = "refuses"
            else:
                raise ValueError("the class or the outputs are unknown")
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(error) from None
        return Golden(case.fingerprint, case.dtype, CaseClass(entry["class"]), rules, interpreter)


def expected_arrays(case: Case, side: Side, data: Array | None = None) -> list[Array] | None:
    """A side's outputs in full; None if it has none, or only digests that the rules do not reproduce.

    `data` is the case's input, for a caller that has it already.
    """
    if isinstance(side, str):
        return None
    if all(y.data is not None for y in side):
        return [from_bytes(y.data or b"", case.dtype, y.shape) for y in side]
    if case.context:
        arrays = case.call().model.outputs
    else:
        data = case.call().input if data is None else data
        arrays = [window.take(data) for window in legal_windows(case.params, case.shape, case.index_dtype) or ()]
    whole = len(arrays) == len(side) and all(
        y.shape == array.shape and y.matches(to_bytes(array)) for y, array in zip(side, arrays, strict=True)
    )
    return arrays if whole else None


def golden_path(case_file: Path) -> Path:
    return case_file.with_suffix(".golden.json")


def read_goldens(path: Path) -> tuple[str, dict[str, Any]]:
    """The engine that wrote the file, with its version, and the entries by case name, not yet checked."""
    data = read_json(path, "golden")
    if not isinstance(data.get("cases"), dict) or not isinstance(data.get("engine"), str):
        raise InputError(f"{shown(path)}: not a golden file: it lacks `engine` or `cases`")
    return data["engine"], data["cases"]


def dump_goldens(engine: str, goldens: Mapping[str, Golden]) -> str:
    lines = ",\n".join(
        f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(golden.to_json(), separators=(',', ':'))}"
        for name, golden in goldens.items()
    )
    return f'{{"format": 1, "engine": {json.dumps(engine)}, "cases": {{\n{lines}\n}}}}\n'


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _expected(stored: Any, dtype: str) -> Expected:
    shape = tuple(stored["shape"])
    if not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError("a shape is not a list of lengths")
    if "values" not in stored:
        return Expected(shape, None, str(stored["sha256"]))
    if not isinstance(stored["values"], list) or len(stored["values"]) != math.prod(shape):
        raise ValueError("the values do not fill the shape")
    return Expected(shape, to_bytes(values.decode(stored["values"], dtype)))
