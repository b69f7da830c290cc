"""A short script that reproduces one failure without slicecheck. `scripts/` has a part for each kind of adapter."""

from __future__ import annotations

import io
import math
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import fields
from importlib import resources
from importlib.metadata import entry_points
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from slicecheck.adapters import BUNDLED
from slicecheck.adapters.loading import ENTRY_POINTS, SHARED_LIBRARY, load_adapter
from slicecheck.adapters.programs import protocol
from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.corpus.case import Case
from slicecheck.running.runner import Setup
from sliceoracle.call import Call, legal_windows, lower, operands
from sliceoracle.dtypes import DTYPES, Array, dtype_name
from sliceoracle.model import write_model

_LITERAL = 64  # elements; a larger array goes into a file beside the script


def repro_files(
    case: Case, setup: Setup, title: str, expected: list[Array] | None, first: Call | None, shapes: bool
) -> dict[str, str | bytes]:
    """`repro.py` and what it reads, by name. `first` is a call to invoke before the case's own."""
    call, files = case.call(), dict[str, str | bytes]()

    def literal(array: Array, name: str) -> str:
        dtype = "object" if array.dtype == object else repr(dtype_name(array.dtype))
        if array.size > _LITERAL and array.dtype != object:
            np.save(buffer := io.BytesIO(), array.view(f"V{array.itemsize}"))
            files[f"{name}.npy"] = buffer.getvalue()
            return f"np.load(HERE / '{name}.npy').view({dtype})"
        flat = array.ravel()
        plain = array.dtype.kind in "iubO" or (array.dtype.kind == "f" and np.isfinite(flat).all())
        items = [float(str(item)) for item in flat] if array.dtype.kind == "f" and plain else flat.tolist()
        text = (
            f"np.array({items}, {dtype})"
            if plain
            else f"np.frombuffer(bytearray.fromhex('{flat.tobytes().hex()}'), {dtype})"
        )
        return text if array.ndim == 1 else f"{text}.reshape({array.shape})"

    feeds = (", ".join(["x", *(literal(a, "index") for a in c.model_inputs()[1:])]) for c in (first, call) if c)
    wanted = (
        "None" if expected is None else f"[{', '.join(literal(y, f'expected{i}') for i, y in enumerate(expected))}]"
    )
    data = [
        f"x = {literal(call.input, 'input')}",
        f"feeds = [{', '.join(f'[{feed}]' for feed in feeds)}]",
        f"expected = {wanted}",
    ]
    kind, values = _runtime(call, setup)
    model = "case.circle" if values.get("circle") else "case.tflite"
    files["case.tflite"] = call.tflite()
    files[model] = write_model(lower(call), circle=True) if values.get("circle") else files["case.tflite"]
    files["repro.py"] = _fill(
        "frame",
        title="\n".join(f"# {line}" for line in title.splitlines()),
        imports="import numpy as np" if DTYPES[case.dtype].native else "import ml_dtypes\nimport numpy as np",
        model=repr(model),
        data="\n".join(data),
        run=_fill(kind, shapes=call.output_shapes, **values),
        shape="shape" if shapes and kind != "command" else "size",
    )
    return files


def outcome_of(script: Path, timeout: float) -> str:
    """Runs the script in a process of its own."""
    try:
        done = subprocess.run([sys.executable, script], stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return "timeout"
    said = re.findall(r"^(right$|wrong$|accepted$|refused(?=:))", done.stdout.decode(errors="replace"), re.MULTILINE)
    return "crash" if done.returncode not in (0, 1) else said[-1] if said else "error"


def _fill(name: str, **values: object) -> str:
    return Template((resources.files(__package__) / "scripts" / f"{name}.txt").read_text("utf-8")).substitute(values)


def _runtime(call: Call, setup: Setup) -> tuple[str, dict[str, Any]]:
    """Which script runs this adapter, and the Python source for its blanks."""
    name, options = setup.adapter, {key.replace("-", "_"): value for key, value in setup.options.items()}
    if name in ("litert", "tensorflow", "xnnpack", "delegate"):
        return "interpreter", _interpreter(name, setup.options)
    if name in ("litert-gpu", "tflm", "onert"):
        return name, {"backends": repr(options.get("backends", "cpu"))}
    if name == "library" or SHARED_LIBRARY.search(name):
        return "library", _library(call, options.get("path", name))
    if name in ("command", "luci"):
        return "command", _reprs(**load_adapter(name, setup.options).plan(call), folder=str(Path.cwd()))
    if name == "process":
        words = CommandLine("command", options["command"]).fill({})
        return name, _reprs(command=words, request=protocol.request(1, call), folder=str(Path.cwd()))
    return ("gles", _shader(call, options.get("shader"))) if name == "gles" else ("python", _python(call, setup))


def _reprs(**values: object) -> dict[str, Any]:
    return {key: repr(value) if value is not False else "" for key, value in values.items()}


def _interpreter(name: str, options: Mapping[str, Any]) -> dict[str, str]:
    setup = (
        "import tensorflow as tf\n\n    lite = tf.lite"
        if name == "tensorflow"
        else "from ai_edge_litert import interpreter as lite\n"
    )
    resolver = "BUILTIN" if name == "xnnpack" else "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
    arguments = (
        f"experimental_op_resolver_type=lite.{'experimental.' * (name == 'tensorflow')}OpResolverType.{resolver}"
    )
    if name == "delegate":
        own = {key: str(value) for key, value in options.items() if key not in ("path", "max_workers")}
        arguments += f", experimental_delegates=[lite.load_delegate({_absolute(options['path'])!r}, {own!r})]"
    if str(options.get("latest_features")).lower() in ("true", "1", "yes", "on"):
        arguments += ", experimental_default_delegate_latest_features=True"
    return {"setup": setup, "arguments": arguments}


def _library(call: Call, path: str) -> dict[str, Any]:
    tensors, names = operands(call), [field.name for field in fields(call.params)]
    indices = (f"np.array({tensors[n].ravel().tolist()}, '{tensors[n].dtype}')" for n in names if n in tensors)
    return {"indices": f"[{', '.join(indices)}]"} | _reprs(
        numbers=[int(getattr(call.params, name)) for name in names if name not in tensors],
        code=DTYPES[call.dtype].code,
        scale=call.quantization.scale if call.quantization else 0,
        zero_point=call.quantization.zero_point if call.quantization else 0,
        runtime=int(call.index_mode == "runtime"),
        path=_absolute(path),
        function=f"slicecheck_{call.op}",
    )


def _shader(call: Call, path: str | None) -> dict[str, Any]:
    lead = [range(1)] * (4 - call.input.ndim)
    boxes = [
        [*lead, *window.axes]
        for window in legal_windows(call.params, call.input.shape) or ()
        if math.prod(window.shape)
    ]
    windows = [tuple(zip(*((axis.start, axis.step, len(axis)) for axis in box), strict=True)) for box in boxes]
    return _reprs(
        windows=windows, path=_absolute(path or str(resources.files("slicecheck.adapters.shaders") / "slice.comp"))
    )


def _python(call: Call, setup: Setup) -> dict[str, Any]:
    name = f"slicecheck.adapters.{BUNDLED[setup.adapter].target}" if setup.adapter in BUNDLED else setup.adapter
    name = next((point.value for point in entry_points(group=ENTRY_POINTS, name=name)), name)
    source, _, attribute = (name, "", "run") if name.endswith(".py") else name.rpartition(":")
    if in_file := source.endswith(".py"):
        module = f"SimpleNamespace(**runpy.run_path({_absolute(source)!r}))"
    else:
        module = f"importlib.import_module({source!r})"
    quantization = call.quantization and f"SimpleNamespace(**{vars(call.quantization)})"
    return {"adapter": f"{module}.{attribute}", "quantization": quantization} | _reprs(
        folder=str(Path(source).resolve().parent if in_file else Path.cwd()),
        options=dict(setup.options),
        call={"op": call.op, "dtype": call.dtype, "index_mode": call.index_mode, "index_dtype": call.index_dtype},
        params=vars(call.params),
    )


def _absolute(path: str) -> str:
    return str(Path(path).resolve()) if Path(path).exists() else path
