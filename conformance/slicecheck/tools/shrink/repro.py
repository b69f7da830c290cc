"""A short script that reproduces one failure without slicecheck: the data, the adapter's `run`, and the comparison."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from importlib import resources
from string import Template
from typing import NamedTuple, TypeAlias

import numpy as np

from slicecheck.results.outcome import Outcome
from sliceoracle.call import Call
from sliceoracle.circle import write_circle
from sliceoracle.dtypes import DTYPES, Array, dtype_name
from sliceoracle.graph import Graph
from sliceoracle.model import write_model

Files: TypeAlias = dict[str, str | bytes]  # by name

_LITERAL = 64  # elements; a larger array goes into a file beside the script


class Seen(NamedTuple):
    """What a script or a program did."""

    outcome: Outcome
    message: str = ""
    printed: str = ""
    exception: str = ""  # the class of the one that ended a script


def repro_files(
    call: Call,
    run: str,
    graph: Graph,
    expected: list[Array] | None,
    *,
    title: str = "",
    shapes_checked: bool = True,
) -> Files:
    """`repro.py` and what it reads. `run` is the source of `def run():`, and `expected` is None for a refusal.

    `run` may use `MODEL` (the path of case.tflite), `HERE` (its folder), `x` (the operator's input), `feeds` (the
    model's inputs, once for each invocation), `np`, `Path` and `sys`. If it names case.circle, that is written too.
    """
    files: Files = {"case.tflite": write_model(graph)}
    if "case.circle" in run:
        files["case.circle"] = write_circle(graph)

    def listed(arrays: Sequence[Array], name: str) -> str:
        sources = ("x" if a is call.input else _literal(a, f"{name}{i}", files) for i, a in enumerate(arrays))
        return f"[{', '.join(sources)}]"

    feeds = (listed(invocation.inputs, f"feed{n}-") for n, invocation in enumerate(graph.invocations))
    data = [
        f"feeds = [{', '.join(feeds)}]",
        f"expected = {None if expected is None else listed(expected, 'expected')}",
    ]
    if re.search(r"\bx\b", run + data[0]):  # in a context, the operator need not read an input of the model
        data.insert(0, f"x = {_literal(call.input, 'input', files)}")
    native = all(DTYPES[tensor.dtype].native for tensor in graph.tensors)
    files["repro.py"] = fill(
        "frame",
        title="\n".join(f"# {line}" for line in title.splitlines()),
        imports="import numpy as np" if native else "import ml_dtypes\nimport numpy as np",
        data="\n".join(data),
        run=run.strip(),
        shape="shape" if shapes_checked else "size",
    )
    return files


def fill(name: str, **values: object) -> str:
    """A template from `scripts/`."""
    return Template((resources.files(__package__) / "scripts" / f"{name}.txt").read_text("utf-8")).substitute(values)


def _literal(array: Array, name: str, files: Files) -> str:
    """The source of the array. A large one is added to `files`."""
    dtype = "object" if array.dtype == object else repr(dtype_name(array.dtype))
    if array.size > _LITERAL and array.dtype != object:
        np.save(buffer := io.BytesIO(), array.view(f"V{array.itemsize}"))
        files[f"{name}.npy"] = buffer.getvalue()
        return f"np.load(HERE / '{name}.npy').view({dtype})"
    flat = array.ravel()
    if array.dtype.kind in "iubO":
        text = f"np.array({flat.tolist()}, {dtype})"
    elif array.dtype.kind == "f" and DTYPES[dtype_name(array.dtype)].native and np.isfinite(flat).all():
        text = f"np.array({[float(str(item)) for item in flat]}, {dtype})"
    else:
        text = f"np.frombuffer(bytearray.fromhex('{flat.tobytes().hex()}'), {dtype})"
    return text if array.ndim == 1 else f"{text}.reshape({array.shape})"
