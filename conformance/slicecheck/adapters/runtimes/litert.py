"""The interpreter's optimised CPU kernels, from LiteRT or from TensorFlow."""

from __future__ import annotations

from slicecheck.adapters.driver import ModelFile
from sliceoracle.interpreter import Engine, InterpreterSession


class LiteRT:
    engine = "litert"

    def __init__(self) -> None:
        self._engine = Engine.load(self.engine)
        self.version = self._engine.version

    def prepare(self, model: ModelFile) -> InterpreterSession:
        # The default resolver would hand the operator to XNNPACK.
        return InterpreterSession(self._engine.open(bytes(model), "BUILTIN_WITHOUT_DEFAULT_DELEGATES"), model.graph)


class TensorFlow(LiteRT):
    engine = "tensorflow"
