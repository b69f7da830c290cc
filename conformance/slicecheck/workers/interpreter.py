"""The Python that workers run in: ours, or that of another environment."""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from slicecheck.support.errors import InputError
from slicecheck.workers import boot

_CHECK = """
import sys
if sys.version_info < (3, 11):
    sys.exit("it is Python %d.%d, and workers need 3.11 or later" % sys.version_info[:2])
import importlib.util
if not importlib.util.find_spec("numpy"):
    sys.exit("NumPy is not installed there; install it, and the runtime")
print("usable")
"""


def command(python: str | None, module: str) -> list[str]:
    """The words that run `module.main()`."""
    specs = map(importlib.util.find_spec, ("sliceoracle", "slicecheck"))
    packages = [str(spec.origin) for spec in specs if spec]
    # -u also unbuffers C's stdout, so a crash loses nothing that was printed. -P keeps other files from shadowing ours.
    return [python or sys.executable, "-u", "-P", boot.__file__, module, *packages]


def find_python(given: str) -> str:
    """The interpreter at a path, of a name, or in an environment's folder. Raises InputError if it will not do."""
    path = Path(given).expanduser()
    if path.is_dir():
        path /= "Scripts/python.exe" if os.name == "nt" else "bin/python"
    if not (found := shutil.which(path.absolute() if path.is_file() else path)):
        raise InputError(f"--python: there is no program {path}")
    try:
        done = subprocess.run([found, "-c", _CHECK], stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"--python: cannot run {given}: {error}") from None
    if b"usable" not in done.stdout.split():
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"--python: cannot use {given}: {said or 'it is no Python interpreter'}")
    return str(found)
