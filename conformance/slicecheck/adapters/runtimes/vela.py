"""Vela, Arm's compiler for Ethos-U NPUs. Nothing here runs its output, so the best outcome is `compiled`."""

from __future__ import annotations

import contextlib
import io
from importlib import metadata

from ethosu.vela import vela
from ethosu.vela.architecture_features import Accelerator
from ethosu.vela.tflite.Model import Model

from slicecheck.adapters.driver import ModelFile
from slicecheck.adapters.runtimes.foreign import on_disk, refusing
from slicecheck.contract import COMPILED, Compiled
from slicecheck.support.errors import InputError, suggest
from sliceoracle.call import Call
from sliceoracle.errors import Refused, Unsupported
from sliceoracle.graph import Graph

FORK_SAFE = True

_SCRIPT = """\
def run():
    import tempfile

    from ethosu.vela import vela

    with tempfile.TemporaryDirectory() as folder:
        if vela.main([MODEL, "--accelerator-config", {accelerator!r}, "--output-dir", folder]):
            raise RuntimeError("Vela failed")
        if b"ethos-u" not in next(Path(folder).glob("*.tflite")).read_bytes():
            print("left to the CPU")
            sys.exit(0)
"""


class Vela:
    def __init__(self, accelerator: str = "ethos-u55-256") -> None:
        if accelerator not in (known := Accelerator.member_list()):
            raise InputError(f"Vela has no accelerator `{accelerator}`; {suggest(accelerator, known)}")
        self.version = f"{metadata.version('ethos-u-vela')} for {accelerator}"
        self._accelerator = accelerator

    def prepare(self, model: ModelFile) -> Compiled:
        with on_disk(model) as path:
            arguments = [str(path), "--accelerator-config", self._accelerator, "--output-dir", str(path.parent)]
            with refusing(RuntimeError, LookupError), contextlib.redirect_stdout(io.StringIO()) as said:
                status = vela.main(arguments)
            if status:
                raise Refused(said.getvalue().strip())
            compiled = Model.GetRootAsModel(path.with_stem(f"{path.stem}_vela").read_bytes(), 0)
        if not _on_the_npu(model.graph, compiled):
            raise Unsupported("Vela leaves the operator to the CPU")
        return COMPILED

    def script(self, call: Call) -> str:
        return _SCRIPT.format(accelerator=self._accelerator)


def _on_the_npu(graph: Graph, compiled: Model) -> bool:
    """What Vela declines stays in the model, under its own code. What it takes becomes the operator `ethos-u`."""
    main = compiled.Subgraphs(0)
    subject = graph.nodes[graph.subject]
    names = {tensor.name.encode() for tensor in subject.outputs}
    alone = [node.code for node in graph.nodes].count(subject.code) == 1
    for_the_npu = False
    for operator in map(main.Operators, range(main.OperatorsLength())):
        code = compiled.OperatorCodes(operator.OpcodeIndex())
        written = {main.Tensors(operator.Outputs(i)).Name() for i in range(operator.OutputsLength())}
        if code.CustomCode() == b"ethos-u":
            for_the_npu = True
        elif max(code.BuiltinCode(), code.DeprecatedBuiltinCode()) == subject.code and (alone or written & names):
            return False
    return for_the_npu
