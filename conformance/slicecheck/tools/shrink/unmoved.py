"""The script parts of the adapters that do not yet have their own `script`."""

from __future__ import annotations

from slicecheck.running.runner import Setup
from slicecheck.tools.shrink.repro import fill
from sliceoracle.call import Call


def part(call: Call, setup: Setup) -> str | None:
    name, options = setup.adapter, {key.replace("-", "_"): value for key, value in setup.options.items()}
    if name in ("litert-gpu", "tflm", "onert"):
        return fill(name, backends=repr(options.get("backends", "cpu")), shapes=call.output_shapes)
    return None
