"""ONNX Runtime without the suite: one import, and the calls of `smoke` in a plain loop."""

import contextlib
import pickle
from pathlib import Path

from slicecheck.adapters.driver import drive
from slicecheck.adapters.runtimes.onnxruntime import ONNXRuntime

runtime = ONNXRuntime()
for call in pickle.loads(Path("smoke.pickle").read_bytes()):
    with contextlib.suppress(Exception):
        drive(runtime, call)  # type: ignore[arg-type]
