"""A model runner: one process per case, on files in a folder of that case's own."""

from __future__ import annotations

import math
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.adapters.programs.protocol import declared_output, decode
from slicecheck.contract import Crashed, DeviceLost, Outputs
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.workers.process import describe_exit
from sliceoracle.call import Call, lower
from sliceoracle.dtypes import Array, to_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported
from sliceoracle.model import write_model

Codes = str | int | list[int]

_NAMES = ("model", "compiled", "input", "inputs", "output", "outputs", "dir")
_SLACK_BYTES = 1 << 20
_SHAPE = re.compile(rb"(?:[][\s,]*+\d{1,10}\b){0,64}[][\s,]*+")


class Command:
    def __init__(
        self,
        command: str | list[str],
        compile: str | list[str] | None = None,
        refused: Codes = "",
        unsupported: Codes = "",
        lost: Codes = "",
        format: str = "tflite",
        input_file: str = "input{n}",
        output_file: str = "output{n}",
        version: str = "",
        max_workers: int | None = None,
    ) -> None:
        given = {"command": command} if compile is None else {"compile": compile, "command": command}
        self._steps = {option: CommandLine(option, words, _NAMES) for option, words in given.items()}
        self._names = {name for step in self._steps.values() for name in step.names}
        for needed in (("model",), ("input", "inputs"), ("output", "outputs")):
            if not self._names & {*needed, "dir"}:
                raise InputError(f"the command is never told its {needed[-1]}; put {{{needed[-1]}}} or {{dir}} in it")
        self._answers: dict[int, Callable[[str], Exception]] = {}
        for option, codes, answer in (
            ("refused", refused, Refused),
            ("unsupported", unsupported, Unsupported),
            ("lost", lost, DeviceLost),
        ):
            for code in _codes(option, codes):
                if self._answers.setdefault(code, answer) is not answer:
                    raise InputError(f"option `{option}`: exit status {code} already has another meaning")
        if format not in ("tflite", "circle"):
            raise InputError(f"option `format` is `{format}`; write tflite or circle")
        for option, pattern in (("input_file", input_file), ("output_file", output_file)):
            if not re.fullmatch(r"[\w.-]*\{n\}[\w.-]*", str(pattern)) or input_file == output_file:
                raise InputError(f"option `{option}` is `{pattern}`; write a file name of its own with {{n}} in it")
        self._format, self._input_file, self._output_file = format, input_file, output_file
        self.version, self.max_workers = version, max_workers

    def run(self, call: Call) -> Outputs:
        arrays, count = call.model_inputs(), len(call.output_shapes)
        for name, files in (("input", len(arrays)), ("output", count)):
            if files > 1 and not self._names & {f"{name}s", "dir"}:
                raise Unsupported(f"the model has {files} {name}s, and the command takes one; use {{{name}s}}")
        # A new folder, so that no file of an earlier case can pass for an output.
        with tempfile.TemporaryDirectory(prefix="case-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            model, inputs, outputs, steps = self._layout(folder, call)
            try:
                model.write_bytes(write_model(lower(call), circle=self._format == "circle"))
                for path, array in zip(inputs, arrays, strict=True):
                    path.write_bytes(to_bytes(array))
            except OSError as error:
                raise DeviceLost(f"cannot write the case's files in {folder}: {error.strerror}") from None
            for option, words in steps.items():
                self._execute(words, "in the compile step, " * (option == "compile"))
            extra = folder / self._output_file.format(n=count)
            outputs += [extra] * extra.exists()
            _check_sizes(outputs, call)
            read = [_read_output(path, i, call) for i, path in enumerate(outputs)]
        return Outputs([array for array, _ in read], shapes_checked=all(stated for _, stated in read))

    def plan(self, call: Call) -> dict[str, object]:
        """What a script needs to do the same, in a folder that it puts in place of `{dir}`."""
        model, inputs, outputs, steps = self._layout(Path("{dir}"), call)
        return {
            "model_file": model.name,
            "inputs": [path.name for path in inputs],
            "outputs": [path.name for path in outputs],
            "steps": list(steps.values()),
            "refused": [status for status, answer in self._answers.items() if answer is Refused],
            "circle": self._format == "circle",
        }

    def _layout(self, folder: Path, call: Call) -> tuple[Path, list[Path], list[Path], dict[str, list[str]]]:
        """The model's, inputs' and outputs' files, and the words of each step."""
        model = folder / f"model.{self._format}"
        inputs = [folder / self._input_file.format(n=n) for n in range(len(call.model_inputs()))]
        outputs = [folder / self._output_file.format(n=n) for n in range(len(call.output_shapes))]
        paths = ([model], [folder / "compiled"], inputs[:1], inputs, outputs[:1], outputs, [folder])
        values = {key: list(map(str, value)) for key, value in zip(_NAMES, paths, strict=True)}
        return model, inputs, outputs, {option: step.fill(values) for option, step in self._steps.items()}

    def _execute(self, words: list[str], step: str) -> None:
        try:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
            )
        except OSError as error:
            raise OSError(f"{step}cannot start `{words[0]}`: {error.strerror}") from None
        tail = bytearray()
        # In a thread, since a server that the command leaves running may hold the pipe for ever.
        thread = threading.Thread(target=_forward, args=(process.stdout, tail), daemon=True)
        thread.start()
        status = process.wait()
        thread.join(1.0)
        if status:
            last = tail.decode(errors="replace").strip().splitlines()[-1:]
            message = ": ".join((step + describe_exit(status), *last))
            if status in self._answers:
                raise self._answers[status](message)
            hint = f" (if that is a refusal, add `--option refused={status}`)" if 0 < status < 126 else ""
            raise Crashed(message + hint)


def _codes(option: str, given: Codes) -> list[int]:
    words = given if isinstance(given, list | tuple) else str(given).replace(",", " ").split()
    if not all(re.fullmatch(r"[1-9]\d{0,9}", str(word)) for word in words):
        raise InputError(f"option `{option}` is `{given}`; write exit statuses above 0, such as 1 or 1,255")
    return [int(word) for word in words]


def _forward(pipe: IO[bytes], tail: bytearray) -> None:
    """Copies to the case's log as it comes, so that a time-out loses nothing."""
    room = _SLACK_BYTES
    with pipe:
        while chunk := pipe.read(1 << 16):
            tail[:] = (tail + chunk)[-500:]
            if room > 0:
                sys.stderr.write(chunk.decode(errors="replace"))
            room -= len(chunk)


def _check_sizes(outputs: list[Path], call: Call) -> None:
    files = [file for path in outputs for file in (path, _shape_file(path)) if file.is_file()]
    declared = sum(map(math.prod, call.output_shapes)) * call.input.itemsize
    limit = min(_SLACK_BYTES + 4 * (len(to_bytes(call.input)) + declared), limits.REPLY_BYTES)
    if (size := sum(file.stat().st_size for file in files)) > limit:
        raise Misbehaved("shape", f"the output files have {size:,} bytes, far more than the case can need")


def _shape_file(output: Path) -> Path:
    return output.with_name(f"{output.name}.shape")


def _read_output(path: Path, i: int, call: Call) -> tuple[Array, bool]:
    """The output, and whether the command stated its shape."""
    if not path.is_file():
        found = ", ".join(sorted(file.name for file in path.parent.iterdir())[:10])
        raise Misbehaved("unwritten", f"the command succeeded, but wrote no {path.name}; its folder holds {found}")
    data = path.read_bytes()
    if not (beside := _shape_file(path)).is_file():
        return declared_output(data, i, call), False
    if not (found_shape := _SHAPE.fullmatch(beside.read_bytes())):
        raise ValueError(f"{beside.name} must hold only the lengths, such as 2,3")
    try:
        return decode(data, call.dtype, tuple(map(int, re.findall(rb"\d+", found_shape[0])))), True
    except ValueError as error:
        raise Misbehaved("shape", f"output {i} {error}") from None
