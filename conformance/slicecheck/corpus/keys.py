"""The keys of a case file. The loader and the published JSON Schema are both made from these."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Any

import numpy as np

from slicecheck.corpus import fields as f
from slicecheck.corpus.fields import Field
from slicecheck.corpus.parameters import INT64, OPERATOR_KEYS
from slicecheck.corpus.yamltree import Node, Problem
from slicecheck.support import limits
from slicecheck.support.text import clipped
from sliceoracle.classes import CaseClass
from sliceoracle.contexts import CONTEXTS
from sliceoracle.dtypes import DTYPES
from sliceoracle.graph import Quantization
from sliceoracle.ops import OPS

_EMBED = r"r(\d\d?)a(\d\d?)"
_MOST_CONTEXTS = 8


def as_name(text: str) -> str:
    """The nearest text that an id can hold: it must work in a shell, in `pytest -k` and as a file name."""
    return re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", text)).strip("-.")[: limits.NAME_LENGTH] or "case"


def read_name(node: Node) -> str:
    text = node.value if isinstance(node.value, str) and node.value else f.scalar(node, "a name")
    name = unicodedata.normalize("NFC", text.strip())
    if not re.fullmatch(rf"\w[\w.+-]{{0,{limits.NAME_LENGTH - 1}}}", name):
        rule = f"a name is up to {limits.NAME_LENGTH} letters, digits and `_.+-`"
        raise Problem(node.line, f"`{clipped(text)}` cannot be part of an id: {rule}; write `{as_name(text)}`")
    return name


def _quantization(node: Node) -> Quantization | str:
    if isinstance(node.value, str) and (node.value.lower() == "none" or node.is_null):
        return "none"
    if not isinstance(node.value, dict) or set(node.value) != {"scale", "zero_point"}:
        raise Problem(node.line, "write `none` or both keys, as in {scale: 0.5, zero_point: -3}")
    text = f.scalar(node.value["scale"], "a positive number")
    try:
        with np.errstate(over="ignore"):
            scale = float(str(np.float32(text)))  # as the model will hold it
    except ValueError:
        scale = math.nan
    if not 0 < scale < math.inf:
        raise Problem(node.value["scale"].line, f"scale `{clipped(text)}` will not do; write a positive float32")
    return Quantization(scale, INT64.read(node.value["zero_point"]))


def _values(node: Node) -> Node:
    if not isinstance(node.value, list):
        raise Problem(node.line, "write a flat list in brackets, such as [1, 2, 3]")
    return node  # read once the dtype is known


def _embed(node: Node) -> tuple[int, int]:
    found = re.fullmatch(_EMBED, f.scalar(node, "a rank and an axis, such as r4a2"))
    if not found or not int(found[2]) < int(found[1]) <= limits.RANK:
        raise Problem(node.line, f"write a rank up to {limits.RANK} and one of its axes, such as r4a2")
    return int(found[1]), int(found[2])


_CONTEXT = Field(f.choice(CONTEXTS).read, {"$ref": "#/$defs/context"})
_QUANTIZATION = f.mapping_schema(
    {"scale": Field(_quantization, {"type": ["number", "string"]}), "zero_point": INT64}, ("scale", "zero_point")
)

# The keys that may stand in a case, at the top of a file as its default, and in `matrix` or `spread`.
CALL_KEYS: dict[str, Field] = {
    "op": f.choice(OPS).doc("The operator."),
    "dtype": f.choice(DTYPES).doc("The element type. The default is float32."),
    "shape": f.list_of(f.integer(0, (1 << 31) - 1), limits.RANK).doc("The input's shape. [] is a scalar."),
    **OPERATOR_KEYS,
    "quantization": Field(_quantization, {"anyOf": [{"enum": ["none", None]}, _QUANTIZATION]}).doc(
        "The quantization of the input and the outputs. int8, uint8 and int16 have a default."
    ),
    "values": Field(_values, {"type": "array"}).doc("A flat list that replaces the generated input."),
    "index_mode": f.choice(("constant", "runtime")).doc("Whether the index operands are model constants or inputs."),
    "index_dtype": f.choice(("int32", "int64")).doc("The type of the index operands."),
    "embed": Field(_embed, {"type": "string", "pattern": f"^{_EMBED}$"}).doc(
        "r4a2 puts the case's axes into a tensor of rank 4, starting at axis 2."
    ),
    "around": f.choice(("whole", "cropped", "unit", "thin")).doc(
        "The axes that `embed` adds: kept whole, cropped, of length 1 (unit), or 1 but for a last of 3 (thin)."
    ),
    "context": f.list_of(_CONTEXT, _MOST_CONTEXTS, or_one=True).doc(
        "The neighbours of the operator, or the form of its model: the name of a context, or a list that combine."
    ),
    "expect": f.choice((*CaseClass, "any")).doc("The class. Regeneration fails where the witnesses say otherwise."),
    "edition": f.EDITION.doc("The edition of the corpus that added the case. The default is 1."),
    "why": f.TEXT.doc("The behaviour that is tested, in a sentence."),
}

_BUNDLES = {"type": "object", "additionalProperties": {"$ref": "#/$defs/keys"}}
_AXES = {
    "type": "object",
    "properties": {key: {"anyOf": [f.list_of(field).schema, _BUNDLES]} for key, field in CALL_KEYS.items()},
    "additionalProperties": _BUNDLES,
}
_SHARED_KEYS = CALL_KEYS | {
    "matrix": Field(f.ANYTHING.read, {"$ref": "#/$defs/axes"}).doc("One case for every combination of these values."),
    "spread": Field(f.ANYTHING.read, {"$ref": "#/$defs/axes"}).doc("Values that the cases take in turn."),
}
CASE_KEYS = {"name": Field(read_name, f.TEXT.schema).doc("The last part of the case's id."), **_SHARED_KEYS}
FILE_KEYS = {
    "cases": Field(f.list_of(f.ANYTHING).read, {"type": "array", "items": {"$ref": "#/$defs/case"}}),
    **_SHARED_KEYS,
    "format": f.FORMAT,
    "untested": f.integer(0, 1 << 31).doc("How many operators of the model that the file came from have no case."),
    "anchors": f.ANYTHING.doc("A place to define YAML anchors. It has no meaning of its own."),
}


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "slicecheck case file",
        **f.mapping_schema(FILE_KEYS, ["cases"]),
        "$defs": {
            "case": f.mapping_schema(CASE_KEYS, ["name"]),
            "keys": f.mapping_schema(CALL_KEYS),
            "axes": _AXES,
            "context": {"enum": list(CONTEXTS)},
        },
    }
