"""The interpreter's optimised CPU kernels, from LiteRT or from TensorFlow."""

from __future__ import annotations

from slicecheck.adapters.driver import ModelFile
from sliceoracle.call import Call
from sliceoracle.interpreter import Engine, InterpreterSession

NO_DELEGATES = "BUILTIN_WITHOUT_DEFAULT_DELEGATES"  # the default resolver would hand the operator to XNNPACK

_SCRIPT = """\
def run():
    {imports}

    interpreter = lite.Interpreter(MODEL, {arguments})
    interpreter.allocate_tensors()
    for inputs in feeds:
        for tensor, value in zip(interpreter.get_input_details(), inputs):
            if tuple(tensor["shape"]) != value.shape:
                interpreter.resize_tensor_input(tensor["index"], value.shape)
        interpreter.allocate_tensors()
        for tensor, value in zip(interpreter.get_input_details(), inputs):
            interpreter.set_tensor(tensor["index"], value)
        interpreter.invoke()
    return [interpreter.get_tensor(tensor["index"]) for tensor in interpreter.get_output_details()]
"""


def interpreter_script(resolver: str, *arguments: str, engine: str = "litert") -> str:
    """`arguments` are the source of more keyword arguments for the interpreter."""
    imports, resolvers = "from ai_edge_litert import interpreter as lite", "lite.OpResolverType"
    if engine == "tensorflow":
        imports, resolvers = "from tensorflow import lite", "lite.experimental.OpResolverType"
    first = f"experimental_op_resolver_type={resolvers}.{resolver}"
    return _SCRIPT.format(imports=imports, arguments=", ".join([first, *arguments]))


class LiteRT:
    engine = "litert"

    def __init__(self) -> None:
        self._engine = Engine.load(self.engine)
        self.version = self._engine.version

    def prepare(self, model: ModelFile) -> InterpreterSession:
        return InterpreterSession(self._engine.open(bytes(model), NO_DELEGATES), model.graph)

    def script(self, call: Call) -> str:
        return interpreter_script(NO_DELEGATES, engine=self.engine)


class TensorFlow(LiteRT):
    engine = "tensorflow"
