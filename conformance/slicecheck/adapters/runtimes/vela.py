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
    """What Vela takes becomes the operator `ethos-u`. What it declines stays in the model, under its own code."""
    main = compiled.Subgraphs(0)
    operators = [main.Operators(i) for i in range(main.OperatorsLength())]
    codes = [compiled.OperatorCodes(operator.OpcodeIndex()) for operator in operators]
    if all(code.CustomCode() != b"ethos-u" for code in codes):
        return False
    if graph.subject is None:  # a control, which holds only neighbours
        return True
    subject = graph.nodes[graph.subject]
    left = [o for o, code in zip(operators, codes, strict=True) if code.DeprecatedBuiltinCode() == subject.code]
    if [node.code for node in graph.nodes].count(subject.code) == 1:
        return not left
    written = {main.Tensors(o.Outputs(i)).Name().decode() for o in left for i in range(o.OutputsLength())}
    return written.isdisjoint(tensor.name for tensor in subject.outputs)
