"""Delegates of the interpreter: XNNPACK, and a vendor's external library.

The interpreter prepares its own CPU kernel first, and runs it whenever a delegate declines. Neither that
kernel's answer nor its refusal may count as the delegate's, so without a sign of the delegate a case is skipped.
"""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any

from ai_edge_litert.interpreter import load_delegate

from slicecheck.adapters.driver import ModelFile
from slicecheck.adapters.runtimes.litert import NO_DELEGATES, interpreter_script
from slicecheck.contract import DeviceLost, Outputs
from slicecheck.support.errors import InputError
from sliceoracle.call import Call
from sliceoracle.dtypes import Array
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.graph import Graph
from sliceoracle.interpreter import Engine, InterpreterSession

FORK_SAFE = True


class XNNPack:
    def __init__(self, latest_features: bool = False) -> None:
        self._engine = Engine.load("litert")
        self._latest = latest_features
        self.version = f"litert {self._engine.version}"

    def prepare(self, model: ModelFile) -> _Delegated:
        # XNNPACK works out the output shapes itself, and resizes the tensors to them.
        return _Delegated(self._engine, model, "BUILTIN", experimental_default_delegate_latest_features=self._latest)

    def script(self, call: Call) -> str:
        latest = ["experimental_default_delegate_latest_features=True"] if self._latest else []
        return interpreter_script("BUILTIN", *latest)


class External:
    """Every option but `path` and `max_workers` goes to the delegate."""

    def __init__(self, /, path: str, max_workers: int = 1, **options: Any) -> None:
        self.max_workers = max_workers  # a second process that finds the device busy would look like a refusal
        self._engine = Engine.load("litert")
        self._options = {key: str(v).lower() if isinstance(v, bool) else str(v) for key, v in options.items()}
        file = Path(str(path)).expanduser()
        # Without a file of that name, it is left to the system's library search.
        self._path = str(file.resolve()) if file.is_file() else str(path)
        self._create()
        digest = f" sha256:{hashlib.sha256(file.read_bytes()).hexdigest()[:12]}" if file.is_file() else ""
        self.version = f"{file.name}{digest}, litert {self._engine.version}"

    def _create(self) -> Any:
        try:
            return load_delegate(self._path, self._options)
        except OSError as error:
            raise InputError(str(error)) from None
        except AttributeError:
            raise InputError(f"{self._path} is no external delegate: it lacks tflite_plugin_create_delegate") from None
        except ValueError as error:
            said = str(error).partition("\n")[2].strip() or "it gave no reason"
            raise DeviceLost(f"{self._path} did not create its delegate: {said}") from None

    def prepare(self, model: ModelFile) -> _Delegated:
        # A delegate need not survive its interpreter, so each case gets a new one.
        return _Delegated(self._engine, model, NO_DELEGATES, own_shapes=False, experimental_delegates=[self._create()])

    def script(self, call: Call) -> str:
        delegate = f"lite.load_delegate({self._path!r}, {self._options!r})"
        return interpreter_script(NO_DELEGATES, f"experimental_delegates=[{delegate}]")


def blame(message: str, graph: Graph) -> Refused | Unsupported:
    """What a failure of the runtime means for its delegate. It is a refusal only if it names the delegate."""
    said = " ".join(message.split())
    # The model's own nodes are CPU kernels. A delegate's replacements are numbered after them.
    failed = [int(number) for number in re.findall(r"Node number (\d+) \(", said)]
    if all(number >= len(graph.nodes) for number in failed) and (failed or "after delegate application" in said):
        return Refused(said)
    return Unsupported(f"the runtime stopped before the delegate ran{': ' if said else ''}{said}")


def _delegated_nodes(interpreter: Any, graph: Graph) -> set[int]:
    """The interpreter lists only a replacement's inputs and outputs. It replaced the nodes that lie between them."""
    wrapper, taken = interpreter._interpreter, set()
    producers = {tensor: i for i, node in enumerate(graph.nodes) for tensor in graph.indices(node.outputs)}
    for replacement in range(len(graph.nodes), wrapper.NumNodes()):
        seen, pending = set(wrapper.NodeInputs(replacement)), list(wrapper.NodeOutputs(replacement))
        while pending:
            tensor = pending.pop()
            if tensor not in seen and tensor in producers:
                seen.add(tensor)
                taken.add(producers[tensor])
                pending += graph.indices(graph.nodes[producers[tensor]].inputs)
    return taken


class _Delegated:
    """Without `own_shapes` the right shapes prove nothing, since the CPU kernel sets them. Wrong ones count."""

    def __init__(
        self, engine: Engine, model: ModelFile, resolver: str, own_shapes: bool = True, **options: Any
    ) -> None:
        try:
            interpreter = engine.open(bytes(model), resolver, **options)
        except Refused as error:
            raise blame(str(error), model.graph) from None
        # Before any invoke: the CPU kernel could crash, and the delegate would take the blame.
        # A control of neighbours has no operator under test. They run wherever they would in the case.
        if model.graph.subject is not None and model.graph.subject not in _delegated_nodes(interpreter, model.graph):
            raise Unsupported("the delegate left the operator to the CPU")
        self._session = InterpreterSession(interpreter, model.graph)
        self._graph, self._own_shapes = model.graph, own_shapes

    def invoke(self, inputs: list[Array]) -> Outputs:
        try:
            arrays = self._session.invoke(inputs)
        except Refused as error:
            raise blame(str(error), self._graph) from None
        as_declared = [y.shape for y in arrays] == self._graph.invocations[-1].output_shapes
        return Outputs(arrays, shapes_checked=self._own_shapes or not as_declared)
