"""Cases and goldens as text for the terminal."""

from __future__ import annotations

import json
import textwrap
from typing import Any

import numpy as np

from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import Side, expected_arrays
from slicecheck.corpus.values import as_text
from slicecheck.support.files import shown
from slicecheck.support.text import counted
from sliceoracle.call import lower
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import Array
from sliceoracle.graph import Tensor
from sliceoracle.ops.base import Invalid


def describe(entry: CorpusEntry) -> str:
    case, golden = entry
    keys = {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in case.keys(with_values=False).items()
    }
    if case.quantization:
        keys["quantization"] = json.dumps(vars(case.quantization))
    rows = {"class": golden.klass, "why": case.why, **keys, "numpy": case.notation}
    rows |= {
        "features": ", ".join(sorted(case.features)),
        "defined at": f"{shown(case.path)}:{case.line}" if case.path else "",
    }
    lines = [case.id, *(f"  {key:<17}{value}" for key, value in rows.items() if value)]
    lines += _model(case) if case.context else ["", f"input {list(case.shape)}", _grid(case.call().input)]
    sides = {"expected": golden.rules}
    if golden.klass == CaseClass.DISPUTED:
        sides = {"by the rules,": golden.rules, "by the interpreter,": golden.interpreter}
    for title, side in sides.items():
        if isinstance(side, str):
            reason = f": {rule}" if side is golden.rules and (rule := broken_rule(case)) else ""
            lines += ["", f"{title} {'a refusal' if side == 'refuses' else 'the answer is undefined'}{reason}"]
        for i, array in enumerate(expected_arrays(case, side) or ()):
            lines += ["", f"{title} output {i} {list(array.shape)}", _grid(array)]
    return "\n".join(lines)


def _model(case: Case) -> list[str]:
    """Each node on a line, and then the values that go into the model."""
    call = case.call()
    graph = lower(call)

    def names(tensors: tuple[Tensor, ...]) -> str:
        return ", ".join(tensor.name for tensor in tensors)

    lines = ["", f"model({names(graph.inputs)})"]
    for place, node in enumerate(graph.nodes):
        mark = "  # under test" if place == graph.subject else ""
        lines.append(f"  {names(node.outputs)} = {node.name}({names(node.inputs)}){mark}")
    lines.append(f"  return {names(graph.outputs)}")
    for earlier in lower(call, reshape=True).invocations[:-1]:
        lines += ["", f"first invoked with other inputs, of shapes {[list(x.shape) for x in earlier.inputs]}"]
    fed = dict(zip((tensor.name for tensor in graph.inputs), call.model_inputs(), strict=True))
    for tensor in graph.tensors:
        if (array := fed.get(tensor.name, tensor.data)) is not None:
            q = tensor.quantization
            scale = f", scale {q.scale}, zero point {q.zero_point}" if q else ""
            lines += ["", f"{tensor.name} {list(array.shape)} {tensor.dtype}{scale}", _grid(array)]
    return lines


def summarize(case: Case, side: Side, *, values: bool = True) -> str:
    """A side on one line."""
    if isinstance(side, str):
        return side
    arrays, parts = expected_arrays(case, side) if values else None, []
    for i, output in enumerate(side[:4]):
        items = as_text(arrays[i].ravel()[:25]) if arrays else []
        words = [f"shape {list(output.shape)}{':' * values}", *items[:24]]
        if len(items) > 24:
            words.append("...")
        if output.data is None:
            words.append(f"(sha256 {output.digest[:12]})")
        parts.append(" ".join(words))
    if len(side) > 4:
        parts.append(f"and {counted(len(side) - 4, 'more output')}")
    return "; ".join(parts)


def broken_rule(case: Case) -> str:
    try:
        case.params.resolve(case.shape, case.index_dtype)
    except Invalid as invalid:
        return f"{invalid} (the rule: {case.params.RULES[invalid.rule]})"
    return ""


def _grid(array: Array) -> str:
    flat = array.ravel()
    # NumPy lays out and abridges the positions; only those that it shows are turned into text.
    positions = np.arange(array.size).reshape(array.shape)
    formatter: Any = {"int": lambda i: as_text(flat[i : i + 1])[0]}
    return textwrap.indent(np.array2string(positions, 110, threshold=400, formatter=formatter), "  ")
