"""A model runner or a compiler: one process per step and case, on files in a folder of that case's own."""

from __future__ import annotations

import math
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from slicecheck.adapters import templates
from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.adapters.programs.step import Meaning, Meanings, Statuses
from slicecheck.contract import COMPILED, Compiled, DeviceLost, Outputs
from slicecheck.results.raw import read_output
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from sliceoracle.call import Call, lower
from sliceoracle.circle import write_circle
from sliceoracle.dtypes import DTYPES, Array, to_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported
from sliceoracle.graph import Graph
from sliceoracle.model import write_model

_NAMES = ("model", "compiled", "input", "inputs", "decoys", "output", "outputs", "dir")
_SLACK_BYTES = 1 << 20
_COMPILED_FILE, _DECOY_FILE = "compiled", "decoy{n}"


class _Files(NamedTuple):
    """The names in one case's folder."""

    model: str
    inputs: list[str]
    decoys: list[str]
    outputs: list[str]


class Command:
    takes_models = True
    _message_prefix = ""

    def __init__(
        self,
        command: str | list[str] | None = None,
        compile: str | list[str] | None = None,
        refused: Statuses = "",
        unsupported: Statuses = "",
        lost: Statuses = "",
        format: str = "tflite",
        input_file: str = "input{n}",
        output_file: str = "output{n}",
        version: str = "",
        max_workers: int | None = None,
        refused_message: str = "",
        unsupported_message: str = "",
        wrong_size_message: str = "",
        not_loaded_message: str = "",
        left_to_cpu_message: str = "",
    ) -> None:
        given = {"compile": compile, "command": command}
        self._steps = {key: CommandLine(key, words, _NAMES) for key, words in given.items() if words is not None}
        if not self._steps:
            raise InputError("it needs an option: add `--option command=...`, or `--option compile=...` alone")
        self._runs = "command" in self._steps
        self._names = {name for step in self._steps.values() for name in step.names}
        needs = [("model",), ("input", "inputs"), ("output", "outputs")] if self._runs else [("model",)]
        for needed in needs:
            if not self._names & {*needed, "dir"}:
                raise InputError(f"the command is never told its {needed[-1]}; put {{{needed[-1]}}} or {{dir}} in it")
        statuses = {Meaning.REFUSED: refused, Meaning.UNSUPPORTED: unsupported, Meaning.LOST: lost}
        messages = {
            Meaning.REFUSED: refused_message,
            Meaning.UNSUPPORTED: unsupported_message,
            Meaning.WRONG_SIZE: wrong_size_message,
            Meaning.NOT_LOADED: not_loaded_message,
            Meaning.LEFT_TO_CPU: left_to_cpu_message,
        }
        self._meanings = Meanings(statuses, messages, self._message_prefix)
        if format not in ("tflite", "circle"):
            raise InputError(f"option `format` is `{format}`; write tflite or circle")
        patterns = [input_file, output_file, _DECOY_FILE] if "decoys" in self._names else [input_file, output_file]
        for option, pattern in (("input_file", input_file), ("output_file", output_file)):
            if not re.fullmatch(r"[\w.-]*\{n\}[\w.-]*", str(pattern)) or patterns.count(pattern) > 1:
                raise InputError(f"option `{option}` is `{pattern}`; write a file name of its own with {{n}} in it")
        self._format, self._input_file, self._output_file = format, input_file, output_file
        self.version, self.max_workers = version, max_workers

    def run(self, call: Call) -> Outputs | Compiled:
        graph = lower(call)  # nothing is resized, since a raw file has no shape
        if self._runs:
            self._check_expressible(graph)
        *decoys, own = graph.invocations
        if self._runs and "decoys" in self._names and decoys:
            try:
                return self._attempt(graph, decoys[-1].inputs)
            except (Refused, Unsupported):
                pass  # it may have been the decoy that was turned down, and this case must not take the blame
        return self._attempt(graph, own.inputs)

    def script(self, call: Call) -> str:
        graph, marker = lower(call), "<folder>"
        files = self._files(graph)
        dtypes = [DTYPES[tensor.dtype].numpy.name for tensor in graph.outputs]
        outputs = list(zip(files.outputs, dtypes, graph.invocations[-1].output_shapes, strict=True))
        patterns = {meaning.value: pattern.pattern for meaning, pattern in self._meanings.patterns.items()}
        patterns.pop(Meaning.LEFT_TO_CPU, None)  # that is a skip, which has no script
        return templates.fill(
            __file__,
            [tensor.dtype for tensor in graph.tensors],
            model=files.model,
            source=f"case.{self._format}",
            inputs=files.inputs,
            decoys=files.decoys,
            outputs=outputs if self._runs else [],
            steps=list(self._words(Path(marker), files).values()),
            marker=marker,
            folder=str(Path.cwd()),
            patterns=patterns,
            statuses={status: meaning.value for status, meaning in self._meanings.statuses.items()},
            runs=self._runs,
        )

    def _check_expressible(self, graph: Graph) -> None:
        for name, count in (("input", len(graph.inputs)), ("output", len(graph.outputs))):
            if count > 1 and not self._names & {f"{name}s", "dir"}:
                raise Unsupported(f"the model has {count} {name}s, and the command takes one; use {{{name}s}}")

    def _attempt(self, graph: Graph, decoy: list[Array]) -> Outputs | Compiled:
        files = self._files(graph)
        model = write_circle(graph) if self._format == "circle" else write_model(graph)
        contents = {files.model: model, **_contents(files.inputs, graph.invocations[-1].inputs)}
        if files.decoys:
            contents |= _contents(files.decoys, decoy)
        # A new folder, so that no file of an earlier case can pass for an output.
        with tempfile.TemporaryDirectory(prefix="case-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            try:
                for file, data in contents.items():
                    (folder / file).write_bytes(data)
            except OSError as error:
                raise DeviceLost(f"cannot write the case's files in {folder}: {error.strerror}") from None
            for option, words in self._words(folder, files).items():
                self._meanings.run(words, "in the compile step, " if option == "compile" else "")
            if self._runs:
                return self._read_outputs(folder, files, graph)
            if "compiled" in self._names and not any(folder.glob(f"{_COMPILED_FILE}*")):
                raise _not_written(folder, _COMPILED_FILE)
            return COMPILED

    def _files(self, graph: Graph) -> _Files:
        def numbered(pattern: str, count: int) -> list[str]:
            return [pattern.format(n=n) for n in range(count)]

        return _Files(
            f"model.{self._format}",
            numbered(self._input_file, len(graph.inputs)),
            numbered(_DECOY_FILE, len(graph.inputs) if "decoys" in self._names else 0),
            numbered(self._output_file, len(graph.outputs)),
        )

    def _words(self, folder: Path, files: _Files) -> dict[str, list[str]]:
        """The command line of each step."""
        names = {
            "model": [files.model],
            "compiled": [_COMPILED_FILE],
            "input": files.inputs[:1],
            "inputs": files.inputs,
            "decoys": files.decoys,
            "output": files.outputs[:1],
            "outputs": files.outputs,
            "dir": [""],
        }
        values = {key: [str(folder / name) for name in value] for key, value in names.items()}
        return {option: step.fill(values) for option, step in self._steps.items()}

    def _read_outputs(self, folder: Path, files: _Files, graph: Graph) -> Outputs:
        names, dtypes = list(files.outputs), [tensor.dtype for tensor in graph.outputs]
        if (folder / (extra := self._output_file.format(n=len(names)))).exists():  # for the judge to count
            names.append(extra)
            dtypes.append("uint8")
        _check_sizes([folder / file for name in names for file in (name, f"{name}.shape")], graph)
        shapes, read = graph.invocations[-1].output_shapes, []
        for i, (name, dtype) in enumerate(zip(names, dtypes, strict=True)):
            if not (folder / name).is_file():
                raise _not_written(folder, name)
            read.append(read_output(folder / name, folder / f"{name}.shape", dtype, shapes[i : i + 1]))
        return Outputs([output.array for output in read], all(output.shape_stated for output in read))


def _contents(names: list[str], arrays: Sequence[Array]) -> dict[str, bytes]:
    return {name: to_bytes(array) for name, array in zip(names, arrays, strict=True)}


def _not_written(folder: Path, name: str) -> Misbehaved:
    found = ", ".join(sorted(file.name for file in folder.iterdir())[:10])
    return Misbehaved("unwritten", f"the command succeeded, but wrote no {name}; its folder holds {found}")


def _check_sizes(paths: list[Path], graph: Graph) -> None:
    judged = graph.invocations[-1]
    pairs = zip(graph.outputs, judged.output_shapes, strict=True)
    declared = sum(math.prod(shape) * DTYPES[tensor.dtype].numpy.itemsize for tensor, shape in pairs)
    given = sum(len(to_bytes(x)) for x in judged.inputs)
    limit = min(_SLACK_BYTES + 4 * (given + declared), limits.REPLY_BYTES)
    if (size := sum(path.stat().st_size for path in paths if path.is_file())) > limit:
        raise Misbehaved("shape", f"the output files have {size:,} bytes, far more than the case can need")
