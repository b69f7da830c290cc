"""The interpreter's optimised CPU kernels, from LiteRT or from TensorFlow."""

from __future__ import annotations

import contextlib

from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import Array
from sliceoracle.errors import Misbehaved, Refused
from sliceoracle.interpreter import Engine, invoke, invoke_checked
from sliceoracle.model import write_model


class LiteRT:
    engine = "litert"

    def __init__(self) -> None:
        self._engine = Engine.load(self.engine)
        self.version = self._engine.version

    def run(self, call: Call) -> list[Array]:
        model = write_model(call, declare="dynamic" if call.index_mode == "runtime" else "static")
        # The default resolver would hand the operator to XNNPACK.
        interpreter = self._engine.open(model, "BUILTIN_WITHOUT_DEFAULT_DELEGATES")
        if first := decoy(call, reshape=True):
            with contextlib.suppress(Refused, Misbehaved):  # only the case's own indices are judged
                invoke(interpreter, first)
        return invoke_checked(interpreter, call)


class TensorFlow(LiteRT):
    engine = "tensorflow"
