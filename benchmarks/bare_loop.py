"""The least that running the cases can cost: one process, ready-made models and inputs, and no checks."""

import contextlib
import pickle
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter, OpResolverType

for model, inputs in pickle.loads(Path("models.pickle").read_bytes()):
    interpreter = Interpreter(
        model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    )
    interpreter.allocate_tensors()
    raw = interpreter._interpreter  # get_input_details would cost more than the invocation
    with contextlib.suppress(ValueError):  # the binding cannot pass some empty tensors
        for index, (dtype, value) in zip(raw.InputIndices().tolist(), inputs, strict=True):
            if dtype.startswith("float8"):
                interpreter.tensor(index)()[...] = value
            else:
                interpreter.set_tensor(index, value)
        del raw
        interpreter.invoke()
        for index in interpreter._interpreter.OutputIndices().tolist():
            interpreter.get_tensor(index)
