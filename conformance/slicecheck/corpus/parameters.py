"""The keys of a case file that belong to an operator.

Two operators may give one name to different kinds of value. A file's defaults and its `matrix` can choose the operator
after such a key is read, so the key is read for each, and the case takes its own operator's reading.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from slicecheck.corpus import fields as f
from slicecheck.corpus.fields import Field
from slicecheck.corpus.notation import parse_index
from slicecheck.corpus.yamltree import Node, Problem
from slicecheck.support import limits
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Params, field_types

INT32 = f.integer(-(1 << 31), (1 << 31) - 1)
INT64 = f.integer(-(1 << 63), (1 << 63) - 1)

_PLAIN = {tuple: f.list_of(INT64, limits.INDEX_ENTRIES), int: INT32, bool: f.BOOLEAN}
_OF_OUTPUTS = {tuple: f.list_of(INT64, limits.OUTPUTS), int: f.integer(-(1 << 31), limits.OUTPUTS)}


@dataclass(frozen=True)
class Readings:
    """By operator: a key's value, or the problem that it is to that operator. At least one is a value."""

    by_op: dict[str, Any]

    @property
    def first(self) -> Any:
        return next(value for value in self.by_op.values() if not isinstance(value, Problem))


def _index(op: type[Params], node: Node) -> Params:
    try:
        return op.from_index(parse_index(f.scalar(node, 'NumPy notation in quotes, such as "1:, ::2"')))
    except ValueError as error:
        raise Problem(node.line, str(error)) from None


def _own_keys(op: type[Params]) -> dict[str, Field]:
    keys = {}
    for name, kind in field_types(op).items():
        kinds = _OF_OUTPUTS if name == op.OUTPUTS_FIELD else _PLAIN
        keys[name] = f.MASK if name in op.MASKS else kinds[kind]
    if op.INDEXED:
        keys["index"] = Field(partial(_index, op), {"type": ["string", "integer"]})
    return keys


def _shared(key: str) -> Field:
    owners = {op: keys[key] for op, keys in OWN_KEYS.items() if key in keys}
    kinds = list({id(field): field for field in owners.values()}.values())

    def read(node: Node) -> Readings:
        found = {id(field): _reading(field, node) for field in kinds}
        if all(isinstance(value, Problem) for value in found.values()):
            raise found[id(kinds[0])]
        return Readings({op: found[id(field)] for op, field in owners.items()})

    schema = kinds[0].schema if len(kinds) == 1 else {"anyOf": [field.schema for field in kinds]}
    what = "NumPy notation, in place of the vectors and the masks" if key == "index" else "A parameter"
    return Field(read, schema).doc(f"{what} of {' and '.join(owners)}.")


def _reading(field: Field, node: Node) -> Any:
    try:
        return field.read(node)
    except Problem as problem:
        return problem


OWN_KEYS = {name: _own_keys(op) for name, op in OPS.items()}
OPERATOR_KEYS = {key: _shared(key) for keys in OWN_KEYS.values() for key in keys}
