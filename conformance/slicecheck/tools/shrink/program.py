"""For a C library: a C program that shows one failure, and that a team can keep as a test."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from slicecheck.adapters.loading import SHARED_LIBRARY
from slicecheck.adapters.native import header
from slicecheck.adapters.native.sanitizer import has_address_sanitizer
from slicecheck.results.outcome import Outcome
from slicecheck.running.runner import Setup
from slicecheck.support.files import write_files
from slicecheck.tools.shrink.repro import Files, Seen, fill
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import DTYPES, Array, Shape, byte_size, dtype_name, to_bytes

MOST_ELEMENTS = 1 << 18  # of the input, times the number of outputs
_PAGE = 65536  # as in the template
_INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
_VERDICT = re.compile(r"^(right|wrong|refused|accepted|error)(?:: (.*))?$", re.MULTILINE)


def library_of(setup: Setup) -> Path | None:
    if setup.adapter == "library":
        return Path(str(setup.options["path"])).absolute()
    return Path(setup.adapter).absolute() if SHARED_LIBRARY.search(setup.adapter) else None


def program_files(call: Call, decoy: Call | None, expected: list[Array] | None, title: str = "") -> Files:
    """`repro.c` and the header. `expected` is None for a refusal."""
    source = _Definitions()
    x = source.operand(0, "input", call.input), source.operand(1, "input_shape", np.array(call.input.shape, np.int32))
    params = source.params(call, "")
    shapes = call.output_shapes if expected is None else [y.shape for y in expected]
    outputs, first = source.tensors("expected", shapes, expected), ""
    if decoy:
        first = fill(
            "program-decoy",
            op=call.op,
            params=source.params(decoy, "earlier_"),
            shapes=source.tensors("earlier", decoy.output_shapes),
        )
    # As much as the harness grants `set_shape`, with guard bytes on both sides.
    room = byte_size((header.most_elements(call.input.size),), call.dtype) + 8192
    quantization = call.quantization
    program = fill(
        "program",
        title="\n".join(f" * {line}" for line in re.sub(r"([*/?])(?=[*/?])", r"\1 ", title).splitlines()),
        arrays="\n".join(source.arrays),
        must_refuse=int(expected is None),
        outputs=len(shapes),
        bits=DTYPES[call.dtype].bits,
        pages=-(-room // _PAGE),
        expected=outputs,
        input=f"{x[0]}, (const int32_t *){x[1]}, {call.input.ndim}",
        dtype=f"SLICECHECK_{call.dtype.upper()}",
        quantization=f"{float(quantization.scale)}f, {quantization.zero_point}" if quantization else "0, 0",
        runtime=int(call.index_mode == "runtime"),
        decoy=f"\n{first.rstrip()}" if first else "",
        op=call.op,
        params=params,
    )
    return {"repro.c": program, "slicecheck.h": header.FILE.read_bytes()}


def try_program(files: Files, library: Path, seconds: float) -> Seen:
    """Builds `repro.c` against the library, and runs it."""
    if not shutil.which("cc"):
        return Seen(Outcome.NOT_RUN, "there is no `cc` to build it with")
    flags = ["-fsanitize=address"] if has_address_sanitizer(library) else []
    with tempfile.TemporaryDirectory() as folder:
        write_files({Path(folder, name): content for name, content in files.items()})
        command = ["cc", *flags, "repro.c", str(library), "-Xlinker", "-rpath", "-Xlinker", str(library.parent)]
        built = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if built.returncode:
            return Seen(Outcome.NOT_RUN, "it did not build: " + " ".join(built.stderr.split()))
        try:
            done = subprocess.run(
                [Path(folder, "a.out")], stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            return Seen(Outcome.TIMEOUT)
    printed = (done.stderr + b"\n" + done.stdout).decode(errors="replace")
    if done.returncode < 0 or "ERROR: AddressSanitizer" in printed:
        return Seen(Outcome.CRASH, printed=printed)
    if not (verdicts := _VERDICT.findall(printed)):
        return Seen(Outcome.NOT_RUN, f"it ended with status {done.returncode}: {printed.strip()}", printed)
    word, message = verdicts[-1]
    return Seen(Outcome.PASS if word == "right" else Outcome(word), message, printed)


class _Definitions:
    """Collects the definitions of the arrays that its expressions name."""

    def __init__(self) -> None:
        self.arrays: list[str] = []

    def array(self, name: str, array: Array) -> str:
        kind, items = _items(array)
        line = f"static const {kind} {name}[] = {{{', '.join(items) or '0 /* empty */'}}};"
        self.arrays.append(textwrap.fill(line, 120, subsequent_indent="    ", break_on_hyphens=False))
        return name

    def operand(self, slot: int, name: str, array: Array) -> str:
        return f"fenced({slot}, {self.array(name, array)}, {f'sizeof {name}' if array.size else 0})"

    def tensors(self, name: str, shapes: Sequence[Shape], arrays: Sequence[Array] | None = None) -> str:
        tensors = []
        for i, shape in enumerate(shapes):
            data = "0" if arrays is None else "(void *)" + self.array(f"{name}{i}", arrays[i])
            tensors.append(f"{{{data}, {self.array(f'{name}{i}_shape', np.array(shape, np.int32))}, {len(shape)}}}")
        return ",\n    ".join(tensors)

    def params(self, call: Call, prefix: str) -> str:
        """The header lists the parameters in the order of their dataclass, which has the operands first."""
        tensors, members = operands(call), []
        for slot, name in enumerate((field.name for field in fields(call.params)), 2):
            if (array := tensors.get(name)) is None:
                members.append(f"{int(getattr(call.params, name))} /* {name} */")
            else:
                data = self.operand(slot, f"{prefix}{name}_data", array)
                members.append(f"{{{data}, SLICECHECK_{array.dtype.name.upper()}, {array.size}}}")
        return "".join(f"\n      {member}," for member in members) + "\n  "


def _items(array: Array) -> tuple[str, list[str]]:
    """The C type, and literals that have exactly the array's bits."""
    dtype, flat = dtype_name(array.dtype), array.ravel()
    if dtype in _INTEGERS:
        suffix = "u" if dtype == "uint64" else ""
        return f"{dtype}_t", ["INT64_MIN" if n == -(1 << 63) else f"{n}{suffix}" for n in flat.tolist()]
    if dtype == "float32" and np.isfinite(flat).all():
        return "float", [f"{number!s}f" for number in flat]
    if dtype == "float64" and np.isfinite(flat).all():
        return "double", [str(number) for number in flat]
    return "unsigned char", [f"0x{byte:02x}" for byte in to_bytes(array)]
