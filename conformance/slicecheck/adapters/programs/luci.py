"""Samsung ONE's luci-interpreter, through its `circle-interpreter` program."""

from __future__ import annotations

import re
import shutil
import subprocess

from slicecheck.adapters.programs.command import Command
from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError
from sliceoracle.call import Call
from sliceoracle.errors import Unsupported


class Luci(Command):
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
        # An exception in a kernel gives 255. A model that does not load gives 1, which is no answer of a kernel's.
        super().__init__(
            [path, "{model}", "{dir}/input", "{dir}/output"],
            refused=255,
            format="circle",
            version=version[1] if version else "",
        )

    def run(self, call: Call) -> Outputs:
        if call.dtype in ("string", "int4"):
            raise Unsupported(f"circle-interpreter sizes its files by whole, fixed bytes, which {call.dtype} is not")
        return super().run(call)
