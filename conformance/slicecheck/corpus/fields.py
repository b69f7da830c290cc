"""Kinds of YAML value. Each reads a node and describes itself as JSON Schema, so the two cannot drift."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from slicecheck.corpus.yamltree import Node, Problem, Problems
from slicecheck.support.errors import suggest
from slicecheck.support.text import clipped, parse_boolean, parse_integer

_TENSORFLOW_TYPES = {"dtfloat": "float32", "dthalf": "float16", "dtdouble": "float64"}


@dataclass(frozen=True)
class Field:
    read: Callable[[Node], Any]
    schema: dict[str, Any]

    def doc(self, description: str) -> Field:
        return replace(self, schema={"description": description, **self.schema})


def scalar(node: Node, wanted: str) -> str:
    if not isinstance(node.value, str) or node.is_null:
        found = "nothing" if node.is_null else "a list" if isinstance(node.value, list) else "a mapping"
        raise Problem(node.line, f"found {found}; write {wanted}")
    return node.value


def integer(low: int, high: int) -> Field:
    def read(node: Node) -> int:
        text = scalar(node, "an integer")
        if (value := parse_integer(text)) is None:
            raise Problem(node.line, f"`{clipped(text)}` is not an integer; write one such as 3 or -1")
        if not low <= value <= high:
            raise Problem(node.line, f"{value} is out of range; write an integer from {low} to {high}")
        return value

    return Field(read, {"type": "integer", "minimum": low, "maximum": high})


def _mask(node: Node) -> int:
    text = scalar(node, "an integer such as 5, 0b101 or 0x5")
    if re.fullmatch(r"0+[1-9]\d*", text) and int(text[-80:]) > 1:
        raise Problem(node.line, f"`{clipped(text)}` could be binary, octal or decimal; write 0b..., or drop the 0")
    value: int = integer(-(1 << 31), (1 << 32) - 1).read(node)
    return value - (1 << 32) if value >= 1 << 31 else value  # the schema's masks are int32


def _boolean(node: Node) -> bool:
    text = scalar(node, "true or false")
    if (value := parse_boolean(text)) is None:
        raise Problem(node.line, f"`{clipped(text)}` is not true or false; write one of those")
    return value


MASK = Field(_mask, {"type": ["integer", "string"], "pattern": "^0[bxo][0-9a-fA-F_]+$"})
BOOLEAN = Field(_boolean, {"type": "boolean"})
TEXT = Field(lambda node: scalar(node, "text"), {"type": ["string", "number", "boolean"]})
EDITION = integer(1, 1000)
ANYTHING = Field(lambda node: node, {})


def _version(node: Node) -> int:
    if (text := scalar(node, "1")) != "1":
        raise Problem(
            node.line, f"format {clipped(text)} is unknown to this release, which reads 1; upgrade slicecheck"
        )
    return 1


FORMAT = Field(_version, {"const": 1}).doc("The version of this file format. A file without one is version 1.")


def spelled(text: str, names: Iterable[str]) -> str | None:
    """The name that `text` spells, whatever its case and separators: STRIDED_SLICE, StridedSlice.

    A type may also be named as in TensorFlow Lite's or TensorFlow's C++: kTfLiteInt8, DT_FLOAT.
    """
    bare = re.sub(r"[\s_-]", "", text).lower()
    bare = _TENSORFLOW_TYPES.get(bare) or re.sub(r"^(ktflite|dt)", "", bare)
    return next((name for name in names if re.sub(r"[_-]", "", name) == bare), None)


def choice(names: Iterable[str]) -> Field:
    known = list(map(str, names))

    def read(node: Node) -> str:
        text = scalar(node, f"one of {', '.join(known)}")
        if name := text if text in known else spelled(text, known):
            return name
        raise Problem(node.line, f"`{clipped(text)}` is unknown; {suggest(text.lower(), known)}")

    camel = (name.title().replace("_", "") for name in known if "_" in name)
    return Field(read, {"enum": [*known, *map(str.upper, known), *camel]})


def list_of(item: Field, most: int | None = None, *, or_one: bool = False) -> Field:
    def read(node: Node) -> tuple[Any, ...]:
        if not isinstance(node.value, list):
            if or_one:
                return (item.read(node),)
            raise Problem(node.line, "write a list in brackets, such as [2, 3]")
        if most is not None and len(node.value) > most:
            raise Problem(node.line, f"{len(node.value)} entries pass the limit of {most}")
        return tuple(item.read(child) for child in node.value)

    schema = {"type": "array", "items": item.schema} | ({"maxItems": most} if most else {})
    return Field(read, {"anyOf": [item.schema, schema]} if or_one else schema)


def mapping_schema(fields: Mapping[str, Field], required: Iterable[str] = ()) -> dict[str, Any]:
    properties = {key: field.schema for key, field in fields.items()}
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def read_mapping(node: Node, fields: Mapping[str, Field], problems: Problems) -> dict[str, Any]:
    """The values of a mapping. One that cannot be read is added to `problems` and comes back as None."""
    if not isinstance(node.value, dict):
        problems.add(node.line, f"write a mapping here, with keys such as {', '.join(list(fields)[:4])}")
        return {}
    values: dict[str, Any] = {}
    for key, child in node.value.items():
        if key not in fields:
            problems.add(node.line_of(key), f"unknown key `{clipped(key)}`; {suggest(key, fields)}")
            continue
        try:
            values[key] = fields[key].read(child)
        except Problem as problem:
            problems.add(problem.line, f"`{key}`: {problem}")
            values[key] = None
    return values
