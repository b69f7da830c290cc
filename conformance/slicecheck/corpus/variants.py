"""How one entry of a case file becomes many cases: `matrix`, `spread` and `embed`.

Ids and goldens depend on the order and the choices made here, so they are part of the case format.
"""

from __future__ import annotations

import hashlib
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from slicecheck.corpus.fields import read_mapping
from slicecheck.corpus.keys import CALL_KEYS, read_name
from slicecheck.corpus.parameters import Readings
from slicecheck.corpus.yamltree import Node, Problem, Problems
from slicecheck.support import limits
from slicecheck.support.errors import suggest
from slicecheck.support.text import clipped
from sliceoracle.dtypes import Shape
from sliceoracle.graph import Quantization
from sliceoracle.ops.base import Params, Surround


class Given(NamedTuple):
    """A key's value, or None if it could not be read, and the line that gave it."""

    value: Any
    line: int


Keys = dict[str, Given]
Choice = tuple[str, Keys]  # its part of the id, and the keys that it sets
Axes = dict[str, list[Choice]]

# Most cases of a spread have these, and `int32` in an id should mean the dtype.
_UNSAID = {"index_mode": "constant", "index_dtype": "int32"}


def read_keys(node: Node, fields: Any, problems: Problems) -> Keys:
    return {key: Given(value, node.line_of(key)) for key, value in read_mapping(node, fields, problems).items()}


def read_axes(given: Given | None, problems: Problems) -> Axes:
    """A `matrix` or `spread`: each entry is a key with a list of values, or any word with named sets of keys."""
    if given is None:
        return {}
    node: Node = given.value
    if not isinstance(node.value, dict):
        problems.add(node.line, "write a mapping from keys to lists, such as {dtype: [int8, int16]}")
        return {}
    axes = {}
    for key, child in node.value.items():
        try:
            axes[key] = _options(key, child, problems)
        except Problem as problem:
            problems.add(problem.line, f"`{clipped(key)}`: {problem}")
    return axes


def _options(key: str, node: Node, problems: Problems) -> list[Choice]:
    if isinstance(node.value, str) or not node.value:
        raise Problem(node.line, "write a list of one or more values in brackets")
    if isinstance(node.value, dict):
        return [
            (read_name(Node(label, node.line_of(label))), read_keys(child, CALL_KEYS, problems))
            for label, child in node.value.items()
        ]
    if key not in CALL_KEYS:
        raise Problem(node.line, f"unknown key; {suggest(key, CALL_KEYS)}")
    if key in ("values", "why"):
        raise Problem(node.line, f"these cannot be part of an id; name them, as in {{data: {{low: {{{key}: ...}}}}}}")
    read = [(CALL_KEYS[key].read(child), child.line) for child in node.value]
    return [(_label(key, value), {key: Given(value, line)}) for value, line in read]


def _label(key: str, value: Any) -> str:
    """From the value and not its spelling, so that FLOAT32 and float32, or 0x5 and 5, give one id."""
    if isinstance(value, Readings):
        value = value.first
    if key == "embed":
        return f"r{value[0]}a{value[1]}"
    if key == "context":
        return "+".join(value)
    if isinstance(value, Params):
        return re.sub(", ", "_", value.notation()[2:-1]).replace("()", "none")
    if isinstance(value, Quantization):
        return f"{value.scale}_{value.zero_point}"
    if isinstance(value, tuple):
        return ("x" if key == "shape" else "_").join(map(str, value)) or ("scalar" if key == "shape" else "none")
    return str(value).lower()


def expand(name: str, matrix: Axes, spread: Axes, line: int) -> Iterator[Choice]:
    """Each variant's name and keys.

    The rows are the matrix's combinations, repeated if a spread list is longer. Each spread list is dealt
    out over the rows, in an order that depends on the case's name: every value is used, and different
    cases pair different values.
    """
    combinations = math.prod(map(len, matrix.values()))
    count = max([combinations, *map(len, spread.values())])
    if count > limits.MATRIX_CASES:
        raise Problem(line, f"the matrix makes {count:,} cases, past the limit of {limits.MATRIX_CASES:,}")
    hands = [_deal(options, f"{name}/{key}", _UNSAID.get(key)) for key, options in spread.items()]
    for row in itertools.islice(itertools.cycle(itertools.product(*matrix.values())), count):
        chosen = [*row, *map(next, hands)]
        label = "-".join(label for label, _ in chosen if label)
        yield f"{name}[{label}]" if label else name, joined(*(keys for _, keys in chosen))


def joined(*parts: Keys) -> Keys:
    """A later key replaces an earlier one, but contexts combine."""
    keys = {key: given for part in parts for key, given in part.items()}
    contexts = [part["context"] for part in parts if "context" in part]
    if len(contexts) > 1 and all(given.value is not None for given in contexts):
        keys["context"] = Given(tuple(name for given in contexts for name in given.value), contexts[-1].line)
    return keys


def _deal(options: list[Choice], seed: str, unsaid: str | None) -> Iterator[Choice]:
    for turn in itertools.count():
        for label, keys in sorted(options, key=lambda o: hashlib.sha256(f"{seed}/{turn}/{o[0]}".encode()).digest()):
            yield "" if label == unsaid else label, keys


def embed(shape: Shape, params: Params, rank: int, axis: int, around: str) -> tuple[Shape, Params]:
    """Adds axes around the case's own. A cropped axis loses its first index, or its last, in turn."""
    added = [
        Surround(n, (range(1, n), range(n - 1))[i % 2] if around == "cropped" else range(n))
        for i, n in enumerate(_added_lengths(shape, rank, axis, around))
    ]
    before, after = added[:axis], added[axis:]
    return (*(a.length for a in before), *shape, *(a.length for a in after)), params.embed(shape, before, after)


def _added_lengths(shape: Shape, rank: int, axis: int, around: str) -> list[int]:
    count = rank - len(shape)
    if around in ("unit", "thin"):
        return [3 if around == "thin" and i == count - 1 else 1 for i in range(count)]
    if rank > 5:  # lengths that all differ would make these tensors large
        return [2 + (axis + i) % 2 for i in range(count)]
    # The shortest lengths that no other axis has. Two or more indices of a cropped axis remain.
    free = (length for length in itertools.count(3 if around == "cropped" else 2) if length not in shape)
    lengths = list(itertools.islice(free, count))
    turn = axis % max(1, count)  # so that the shortest axis is not always the outermost
    return lengths[turn:] + lengths[:turn]
