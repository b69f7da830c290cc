"""A C or C++ shared library that implements include/slicecheck.h."""

from __future__ import annotations

import _ctypes
import contextlib
import ctypes
import os
import stat
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from slicecheck.adapters.native import header, sanitizer
from slicecheck.adapters.native.guarded import MAX_ALIGNMENT, Arena
from slicecheck.adapters.native.header import Invocation, Layout
from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, from_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported
from sliceoracle.ops import OPS

# Those that turn a stray read into a crash come last, so that a fault which can be described is.
_LAYOUTS = (
    Layout("aligned buffers", "aligned", "aligned", 0),
    Layout("buffers that have only the least alignment", "skewed", "skewed", 0xFF),
    Layout("unreadable memory right after the input and each index operand", "last", "aligned", 0xFF),
    Layout("unreadable memory right before the input and each index operand", "first", "skewed", 0xFF),
)
_WORDS = ("ok", "refused", "unsupported")


class Library:
    def __init__(self, path: str, max_workers: int | None = None) -> None:
        file = Path(str(path)).absolute()  # a bare name would be looked up among the system's libraries
        if not file.is_file():
            raise InputError(f"there is no file {path}")
        sanitizer.preload_for(file)
        try:
            library = ctypes.CDLL(str(file))
        except OSError as error:
            raise InputError(f"{error}; it must be a shared library for this machine (cc -shared -fPIC)") from None
        info = _kernel_info(library)
        self._functions = {op: getattr(library, f"slicecheck_{op}", None) for op in OPS}
        if not any(self._functions.values()):
            names = ", ".join(f"slicecheck_{op}" for op in OPS)
            raise InputError(f"it exports none of {names}; define one, with the signature in slicecheck.h")
        self._arena = Arena(info.alignment, info.padding)
        # What a kernel asked for weakens the check, so the results must show it.
        asked = [f"{key} {value}" for key in ("alignment", "padding") if (value := getattr(info, key))]
        self.version = ", ".join(filter(None, ((info.version or b"").decode(errors="replace"), *asked)))
        self.max_workers, self._handle = max_workers, library._handle

    def close(self) -> None:
        """Runs the library's destructors, which a worker's exit would skip."""
        getattr(_ctypes, "FreeLibrary" if os.name == "nt" else "dlclose")(self._handle)

    def run(self, call: Call) -> Outputs:
        if (function := self._functions[call.op]) is None:
            raise Unsupported(f"the library has no slicecheck_{call.op}")
        if call.dtype == "string":
            raise Unsupported("slicecheck.h has no string tensors")
        runs: list[Invocation] = []
        for layout in _LAYOUTS:
            with _noted(f"slicecheck: called again, with {layout.name}\n") if runs else contextlib.nullcontext():
                this = Invocation(function, call, self._arena, layout)
            if this.status not in header.STATUSES:
                raise ValueError(f"slicecheck_{call.op} returned {this.status}, which is no status of slicecheck.h")
            if this.status == header.UNSUPPORTED:
                message = this.message or "the kernel returned SLICECHECK_UNSUPPORTED"
                raise Unsupported(f"{message}, with {layout.name}" if runs else message)
            if runs:
                _compare(call, runs[0], this)
            else:
                runs.append(this)
        (first,) = runs
        if first.status == header.REFUSED:
            raise Refused(first.message or "the kernel returned SLICECHECK_REFUSED")
        arrays = [from_bytes(data, call.dtype, shape) for data, shape in zip(first.data, first.shapes, strict=True)]
        return Outputs(arrays, shapes_checked=len(first.stated) == len(arrays))


def _kernel_info(library: ctypes.CDLL) -> header.KernelInfo:
    try:
        info = header.KernelInfo.in_dll(library, "slicecheck_kernel")
    except ValueError:
        line = 'const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "1.0", 0, 0};'
        raise InputError(f"it does not export slicecheck_kernel; include slicecheck.h and add `{line}`") from None
    if info.header_version != header.VERSION:
        ours = Path(__file__).parents[2] / "include" / "slicecheck.h"
        raise InputError(
            f"it was built against version {info.header_version} of slicecheck.h, "
            f"and this release speaks version {header.VERSION}; build it again with {ours}"
        )
    if info.alignment & (info.alignment - 1) or max(info.alignment, info.padding) > MAX_ALIGNMENT:
        raise InputError(
            f"it asks for alignment {info.alignment} and padding {info.padding}; "
            f"each may be up to {MAX_ALIGNMENT}, and the alignment is 0 or a power of two"
        )
    return info


def _compare(call: Call, a: Invocation, b: Invocation) -> None:
    """A kernel's answer must not depend on where its buffers lie, or on what lies in and around them."""
    one, other = f"with {a.layout.name}", f"with {b.layout.name}"
    if a.status != b.status:
        said = "".join(f" ({run.message})" for run in (a, b) if run.message)
        raise Misbehaved("values", f"the status is {_WORDS[a.status]} {one}, but {_WORDS[b.status]} {other}{said}")
    if a.status != header.OK:
        return
    for i, shape in enumerate(a.shapes):
        if shape != b.shapes[i]:
            raise Misbehaved("shape", f"output {i} has shape {list(shape)} {one}, but {list(b.shapes[i])} {other}")
        if a.data[i] == b.data[i]:
            continue
        x, y = (_element_bytes(call, run.data[i], shape) for run in (a, b))
        if (x == y).all():  # only int4's spare nibble differs
            continue
        if shape != call.output_shapes[i]:
            raise Misbehaved("shape", f"output {i} has shape {list(shape)}, not {list(call.output_shapes[i])}")

        def holding(first: int, second: int, x: Array = x, y: Array = y, i: int = i) -> Array:
            p, q = (_element_bytes(call, bytes([byte]) * len(a.data[i]), a.shapes[i]) for byte in (first, second))
            return np.flatnonzero(((x == p) & (y == q)).any(axis=1))

        if (found := holding(a.layout.poison, b.layout.poison)).size:
            count = f"{found.size} of {len(x)} elements of output {i}"
            raise Misbehaved("unwritten", f"the kernel left {count} unwritten, the first at {_at(found[0], shape)}")
        if (found := holding(a.layout.input_guard, b.layout.input_guard)).size:
            raise Misbehaved("values", f"output {i} at {_at(found[0], shape)} was read from outside the input")
        n = np.flatnonzero((x != y).any(axis=1))[0]
        bits = [f"0x{bytes(row[n][::-1]).hex()}" for row in (x, y)]
        raise Misbehaved("values", f"output {i} at {_at(n, shape)} is {bits[0]} {one}, but {bits[1]} {other}")


def _element_bytes(call: Call, data: bytes, shape: tuple[int, ...]) -> Array:
    """One row per element."""
    return from_bytes(data, call.dtype, shape).reshape(-1).view(np.uint8).reshape(-1, call.input.itemsize)


def _at(flat: int, shape: tuple[int, ...]) -> list[int]:
    return [int(index) for index in np.unravel_index(flat, shape)]


@contextlib.contextmanager
def _noted(note: str) -> Iterator[None]:
    """Leaves the note in the case's log only if the kernel prints or dies: after a crash it is too late to write."""
    before = os.fstat(2)
    if not stat.S_ISREG(before.st_mode):
        yield
        return
    written = os.write(2, note.encode())
    try:
        yield
    finally:
        if os.fstat(2).st_size == before.st_size + written:
            os.ftruncate(2, before.st_size)
            os.lseek(2, 0, os.SEEK_END)
