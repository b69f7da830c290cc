"""Samsung ONE's luci-interpreter, through its `circle-interpreter` program."""

from __future__ import annotations

import re
import shutil
import subprocess

from slicecheck.adapters.programs.command import Command
from slicecheck.contract import Compiled, Outputs
from slicecheck.support.errors import InputError
from sliceoracle.call import Call
from sliceoracle.errors import Unsupported


class Luci(Command):
    _message_prefix = "(ERROR: |Error: )+"  # its main adds the first to exceptions that may start with the second

    def __init__(self, program: str = "circle-interpreter") -> None:
        if not (path := shutil.which(str(program))):
            raise InputError(
                f"there is no program `{program}`; install ONE's one-compiler package, or add `--option program=PATH`"
            )
        try:
            said = subprocess.run([path, "--version"], capture_output=True, timeout=30, check=False)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"cannot run {path}: {error}") from None
        if said.returncode in (126, 127):  # the loader could not start it
            raise InputError(f"cannot run {path}: {said.stderr.decode(errors='replace').strip()}")
        version = re.search(r"version (\S+)", said.stdout.decode(errors="replace"))
        # Every exception gives 255, so only the message tells a kernel's check from the rest.
        super().__init__(
            [path, "{model}", "{dir}/input", "{dir}/output"],
            refused=255,
            refused_message="Invalid operator",  # the importer's own check of an operator's parameters
            unsupported_message=r"(?i)unsupported|not (yet )?supported|not (yet )?implemented|\bNYI\b",
            wrong_size_message="Invalid data size",
            not_loaded_message=(
                "Failed to load|Invalid input file|Internal Exception|Cannot open file|Failed to (read|write) data"
            ),
            format="circle",
            version=version[1] if version else "",
        )

    def run(self, call: Call) -> Outputs | Compiled:
        if call.dtype in ("string", "int4"):
            raise Unsupported(f"circle-interpreter sizes its files by whole, fixed bytes, which {call.dtype} is not")
        return super().run(call)
