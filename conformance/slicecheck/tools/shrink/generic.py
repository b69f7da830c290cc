"""The script's `run` for an adapter that has no `script` of its own: it loads the adapter, and calls it."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from slicecheck.adapters.decoys import kernel_decoy
from slicecheck.adapters.loading import ENTRY_POINTS, source_and_attribute
from slicecheck.tools.shrink.repro import fill
from sliceoracle.call import Call


def generic_run(call: Call, adapter: str, options: Mapping[str, Any], takes_models: bool) -> str:
    """`options` are those that the adapter got, after conversion."""
    return _loading(adapter, options) + (fill("model") if takes_models else _kernel(call))


def _loading(name: str, options: Mapping[str, Any]) -> str:
    source, attribute = source_and_attribute(name)
    if not source:
        source, attribute = source_and_attribute(entry_points(group=ENTRY_POINTS)[name].value)
    if source.endswith(".py"):
        file = Path(source).resolve()
        folder, module = file.parent, f"SimpleNamespace(**runpy.run_path({str(file)!r}))"
    else:
        folder, module = Path.cwd(), f"importlib.import_module({source!r})"
    return fill("load", folder=repr(str(folder)), adapter=f"{module}.{attribute}", options=repr(dict(options)))


def _kernel(call: Call) -> str:
    return fill(
        "kernel",
        calls=[(vars(each.params), each.output_shapes) for each in (kernel_decoy(call), call) if each],
        call={"op": call.op, "dtype": call.dtype, "index_mode": call.index_mode, "index_dtype": call.index_dtype},
        quantization=call.quantization and f"SimpleNamespace(**{vars(call.quantization)})",
    )
