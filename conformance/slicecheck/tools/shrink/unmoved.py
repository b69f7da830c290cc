"""The script parts of the adapters that do not yet have their own `script`."""

from __future__ import annotations

import math
from dataclasses import fields
from importlib import resources
from pathlib import Path
from typing import Any

from slicecheck.adapters.loading import SHARED_LIBRARY, load_adapter
from slicecheck.adapters.programs import protocol
from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.running.runner import Setup
from slicecheck.tools.shrink.repro import fill
from sliceoracle.call import Call, legal_windows, operands
from sliceoracle.dtypes import DTYPES


def part(call: Call, setup: Setup) -> str | None:
    name, options = setup.adapter, {key.replace("-", "_"): value for key, value in setup.options.items()}
    folder = str(Path.cwd())
    if name in ("litert-gpu", "tflm", "onert"):
        return fill(name, backends=repr(options.get("backends", "cpu")), shapes=call.output_shapes)
    if name == "library" or SHARED_LIBRARY.search(name):
        return fill("library", shapes=call.output_shapes, **_library(call, options.get("path", name)))
    if name in ("command", "luci"):
        plan = load_adapter(name, setup.options).plan(call)
        text = fill("command", shapes=call.output_shapes, **_reprs(**plan, folder=folder))
        return text.replace("Path(MODEL)", '(HERE / "case.circle")') if plan.get("circle") else text
    if name == "process":
        words = CommandLine("command", options["command"]).fill({})
        return fill(name, **_reprs(command=words, request=protocol.request(1, call), folder=folder))
    return fill("gles", **_shader(call, options.get("shader"))) if name == "gles" else None


def _reprs(**values: object) -> dict[str, Any]:
    return {key: repr(value) if value is not False else "" for key, value in values.items()}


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


def _absolute(path: str) -> str:
    return str(Path(path).resolve()) if Path(path).exists() else path
