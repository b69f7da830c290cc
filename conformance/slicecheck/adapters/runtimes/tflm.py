"""TensorFlow Lite Micro, through its Python wheel."""

from __future__ import annotations

from importlib import metadata

from tflite_micro.python.tflite_micro import runtime

from slicecheck.adapters.driver import ModelFile, graph_for
from slicecheck.adapters.runtimes.heap import poisoned_heap, reach_small_blocks
from slicecheck.contract import Outputs
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, byte_size
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.graph import Graph

FORK_SAFE = True
_UNBOUND = ("string", "int4", "uint16", "bfloat16", "float8_e4m3fn", "float8_e5m2")

_SCRIPT = """\
def run():
    from tflite_micro.python.tflite_micro import runtime

    interpreter = runtime.Interpreter.from_file(MODEL, arena_size={arena})
    for inputs in feeds:
        for i, value in enumerate(inputs):
            interpreter.set_input(value, i)
        if status := interpreter.invoke():
            raise RuntimeError(f"invoke returned status {{status}}")
    return [interpreter.get_output(i) for i in range({outputs})]
"""


class Micro:
    resizes_outputs = False

    def __init__(self) -> None:
        reach_small_blocks()
        # The path tells a vendor whether this is the wheel built from their fork.
        try:
            release = metadata.version("tflite-micro")
        except metadata.PackageNotFoundError:
            release = "not installed as a package"
        self.version = f"{release} ({runtime._runtime.__file__})"

    def prepare(self, model: ModelFile) -> _Session:
        for tensor in (*model.graph.inputs, *model.graph.outputs):
            if tensor.dtype in _UNBOUND:
                raise Unsupported(f"TFLite Micro's Python binding cannot pass {tensor.dtype} tensors")
        return _Session(model)

    def script(self, call: Call) -> str:
        graph = graph_for(self, call)
        return _SCRIPT.format(arena=_arena_size(graph), outputs=len(graph.outputs))


class _Session:
    def __init__(self, model: ModelFile) -> None:
        self._graph = model.graph
        try:
            with poisoned_heap(model.graph):
                self._interpreter = runtime.Interpreter.from_bytes(bytes(model), arena_size=_arena_size(model.graph))
        except RuntimeError as error:  # the reason is only on stderr, which is kept with the case
            raise Refused(str(error)) from None

    def invoke(self, inputs: list[Array]) -> Outputs:
        for i, (tensor, array) in enumerate(zip(self._graph.inputs, inputs, strict=True)):
            if array.shape != tensor.shape:
                raise Unsupported("TFLite Micro cannot resize an input")
            try:
                self._interpreter.set_input(array, i)
            except ValueError as error:
                raise Unsupported(f"TFLite Micro's Python binding cannot pass this input: {error}") from None
        try:
            if status := self._interpreter.invoke():
                raise Refused(f"invoke returned status {status}")
        except RuntimeError as error:
            raise Refused(str(error)) from None
        # The shapes are those that the model declares.
        return Outputs([self._interpreter.get_output(i) for i in range(len(self._graph.outputs))], shapes_checked=False)


def _arena_size(graph: Graph) -> int:
    """Room for every tensor at once, so that no refusal comes from a lack of it."""
    sizes = (byte_size(tensor.shape or (), tensor.dtype) for tensor in graph.tensors)
    return sum(size + 512 for size in sizes) + (64 << 10) * len(graph.nodes)
