"""The runtimes on the scoreboard, and how each is run."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from pathlib import Path

from slicecheck.corpus.selection import Selection
from slicecheck.running.runner import Setup

REPORTS = Path(__file__).resolve().parents[1]
TOSA_PYTHON = Path(f"{sys.prefix}-tosa", "bin", "python")  # the Makefile puts that environment beside ours


@dataclass(frozen=True)
class Runtime:
    name: str
    timeout: float = 30  # shorter for those that hang on some illegal calls
    selection: Selection = field(default_factory=Selection)
    python: Path | None = None

    def setup(self, jobs: int | None = None) -> Setup:
        python = str(self.python) if self.python else None
        return Setup(self.name, jobs=jobs, timeout=self.timeout, python=python, max_timeouts=0)


RUNTIMES = {
    runtime.name: runtime
    for runtime in (
        Runtime("litert"),
        Runtime("tensorflow"),
        Runtime("xnnpack"),
        # It compiles a shader for each case, which can take half a minute on a software driver.
        Runtime("litert-gpu", timeout=120, selection=Selection(profile="gpu", edition=4)),
        Runtime("tflm", timeout=10),
        Runtime("onert", timeout=10),
        Runtime("openvino"),
        Runtime("onnxruntime", timeout=120),  # its scripts import TensorFlow
        Runtime("tvm", timeout=300),  # it takes seconds to compile a split into hundreds of pieces
        Runtime("tosa", python=TOSA_PYTHON),
        Runtime("opencv"),
        Runtime("vela", timeout=300),  # it takes about a minute to compile a split into 1,030 pieces
    )
}
