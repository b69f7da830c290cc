"""Lets a library that was built with AddressSanitizer load into Python, which was not."""

from __future__ import annotations

import ctypes
import mmap
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from slicecheck.support.errors import InputError
from slicecheck.workers.worker import Restart


def preload_for(library: Path) -> None:
    """Raises Restart if the library needs the sanitizer's runtime, which must be the first that a process loads."""
    if sys.platform != "linux" or hasattr(ctypes.CDLL(None), "__asan_init"):
        return
    needed = re.findall(r"=> (/.*) \(0x", _output("ldd", str(library)))
    runtimes = [path for path in needed if re.match(r"libasan\.|libclang_rt\.asan", Path(path).name)]
    if not runtimes and has_address_sanitizer(library):
        runtimes = [_compilers_runtime()]
    if runtimes:
        # The runtime looks up C++'s `throw` once, as it starts.
        cxx = [path for path in needed if Path(path).name.startswith(("libstdc++.", "libc++abi."))]
        raise Restart(
            {
                "LD_PRELOAD": " ".join((runtimes[0], *cxx, os.environ.get("LD_PRELOAD", ""))).strip(),
                # Python never frees everything. Later options win, so the user's come last.
                "ASAN_OPTIONS": "detect_leaks=0:print_legend=0:" + os.environ.get("ASAN_OPTIONS", ""),
            }
        )


def script_environment(library: Path) -> dict[str, str]:
    """What a reproduction script must be started with to load the library. Ask once it is loaded here."""
    if not has_address_sanitizer(library):
        return {}
    return {"LD_PRELOAD": os.environ.get("LD_PRELOAD", ""), "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1"}


def _compilers_runtime() -> str:
    """Clang leaves it to the program to bring the runtime."""
    for name in (f"libclang_rt.asan-{platform.machine()}.so", "libclang_rt.asan.so"):
        if (path := Path(_output("clang", f"-print-file-name={name}").strip())).is_absolute() and path.is_file():
            return str(path)
    raise InputError(
        "it was built with AddressSanitizer, whose runtime cannot be found; "
        "link it with -fsanitize=address (Clang: and -shared-libasan), or name the runtime in LD_PRELOAD"
    )


def has_address_sanitizer(library: Path) -> bool:
    if not library.stat().st_size:
        return False
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"\0__asan_init\0") >= 0


def _output(*command: str) -> str:
    try:
        return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout)
    except OSError:
        return ""
