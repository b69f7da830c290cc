"""A C or C++ shared library that implements include/slicecheck.h."""

from __future__ import annotations

import _ctypes
import ctypes
import hashlib
import os
from dataclasses import fields, replace
from pathlib import Path

from slicecheck.adapters import templates
from slicecheck.adapters.decoys import OWN_INDICES, kernel_decoy
from slicecheck.adapters.native import header, sanitizer
from slicecheck.adapters.native.compare import compare
from slicecheck.adapters.native.guarded import MAX_ALIGNMENT, Arena, Place
from slicecheck.adapters.native.kernel_call import KernelCall, Layout
from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError
from slicecheck.workers.log import aside
from sliceoracle.call import Call, operands
from sliceoracle.dtypes import DTYPES, from_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported

ALIGNED, SKEWED, FIRST, LAST = Place.ALIGNED, Place.SKEWED, Place.FIRST, Place.LAST
_PLAIN = Layout("aligned buffers", ALIGNED, ALIGNED, ALIGNED)
_AFTER_DECOY = replace(_PLAIN, name="aligned buffers that had just held other run-time indices")
# Those that turn a stray read into a crash come last, so that a fault which can be described is.
_AGAIN = (
    Layout("buffers that have only the least alignment", SKEWED, SKEWED, SKEWED, 0xFF, 0x3C),
    Layout("unreadable memory right after the input and each index operand", LAST, LAST, ALIGNED, 0xFF, 0x3C),
    Layout("unreadable memory right before the input and each index operand", FIRST, FIRST, SKEWED, 0xFF, 0x3C),
)
_FENCED_INDICES = (
    replace(_PLAIN, name="unreadable memory right after each index operand and the input's shape", indices=LAST),
    replace(_PLAIN, name="unreadable memory right before each index operand and the input's shape", indices=FIRST),
)
_ZEROS_AROUND_INDICES = replace(_PLAIN, name="zeros around each index operand and the input's shape", index_guard=0)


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
        self._functions = {op: getattr(library, f"slicecheck_{op}", None) for op in header.OPERATORS}
        if not any(self._functions.values()):
            names = ", ".join(f"slicecheck_{op}" for op in header.OPERATORS)
            raise InputError(f"it exports none of {names}; define one, with the signature in slicecheck.h")
        self._file, self._arena = file, Arena(info.alignment, info.padding)
        self._needs_room = bool(info.alignment or info.padding)
        # What a kernel asked for weakens the check, so the results must show it.
        asked = [f"{key} {value}" for key in ("alignment", "padding") if (value := getattr(info, key))]
        self.version = ", ".join(filter(None, ((info.version or b"").decode(errors="replace"), *asked)))
        self.builds = (hashlib.sha256(file.read_bytes()).hexdigest()[:12],)
        self.max_workers, self._handle = max_workers, library._handle

    def close(self) -> None:
        """Runs the library's destructors, which a worker's exit would skip."""
        getattr(_ctypes, "FreeLibrary" if os.name == "nt" else "dlclose")(self._handle)

    def run(self, call: Call) -> Outputs:
        if call.op not in header.OPERATORS:
            raise Unsupported(f"slicecheck.h has no {call.op}")
        if self._functions[call.op] is None:
            raise Unsupported(f"the library has no slicecheck_{call.op}")
        if call.dtype == "string":
            raise Unsupported("slicecheck.h has no string tensors")
        if decoy := kernel_decoy(call):
            aside(f"called first with other run-time indices: {decoy.params.notation()}")
            self._answer(decoy, _PLAIN)
            aside(OWN_INDICES)
        try:
            first = self._agreed_answer(call, _AFTER_DECOY if decoy else _PLAIN)
        except (Misbehaved, Unsupported):
            self._look_for_stray_indices(call)
            raise
        if first.status == header.REFUSED:
            raise Refused(first.message or "the kernel returned SLICECHECK_REFUSED")
        arrays = [from_bytes(data, call.dtype, shape) for data, shape in zip(first.data, first.shapes, strict=True)]
        return Outputs(arrays, shapes_checked=len(first.stated) == len(arrays))

    def script(self, call: Call) -> str:
        names = [field.name for field in fields(call.params)]  # in the header's order, which has operands first
        calls = []
        for each in filter(None, (kernel_decoy(call), call)):
            tensors = operands(each)
            indices = [(tensors[name].ravel().tolist(), tensors[name].dtype.name) for name in names if name in tensors]
            calls.append((indices, each.output_shapes))
        return templates.fill(
            __file__,
            [call.dtype],
            path=str(self._file),
            environment=sanitizer.script_environment(self._file),
            function=f"slicecheck_{call.op}",
            calls=calls,
            numbers=[int(getattr(call.params, name)) for name in names if name not in call.params.OPERANDS],
            code=DTYPES[call.dtype].code,
            bits=DTYPES[call.dtype].bits,
            scale=call.quantization.scale if call.quantization else 0,
            zero_point=call.quantization.zero_point if call.quantization else 0,
            runtime=int(call.index_mode == "runtime"),
            sides=[] if self._needs_room else ["end", "start"],
        )

    def _agreed_answer(self, call: Call, layout: Layout) -> KernelCall:
        """The first of several calls, which must all answer alike."""
        first = self._claimed(call, layout)
        for other in _AGAIN:
            _called_again(other)
            compare(call, first, self._claimed(call, other))
        return first

    def _claimed(self, call: Call, layout: Layout) -> KernelCall:
        made = KernelCall(self._functions[call.op], call, self._arena, layout)
        if made.status not in header.STATUSES:
            raise ValueError(f"slicecheck_{call.op} returned {made.status}, which is no status of slicecheck.h")
        if made.status == header.UNSUPPORTED:
            message = made.message or "the kernel returned SLICECHECK_UNSUPPORTED"
            raise Unsupported(f"{message}, with {layout.name}" if layout in _AGAIN else message)
        return made

    def _look_for_stray_indices(self, call: Call) -> None:
        """An index that was read from outside its operand can cause any other symptom, so this fault comes first."""
        for layout in _FENCED_INDICES:
            _called_again(layout)
            self._answer(call, layout)
        # No fence is near where the kernel asks for alignment or padding. Then its answer gives it away.
        _called_again(_ZEROS_AROUND_INDICES)
        before, zeros, after = (self._answer(call, each) for each in (_PLAIN, _ZEROS_AROUND_INDICES, _PLAIN))
        if before == after != zeros:
            raise Misbehaved("values", "the answer depends on bytes outside an index operand or the input's shape")

    def _answer(self, call: Call, layout: Layout) -> object:
        """What the kernel does, in a form that can only be compared."""
        try:
            made = KernelCall(self._functions[call.op], call, self._arena, layout)
        except Misbehaved as fault:
            return fault.reason
        return made.status, made.shapes, made.data


def _kernel_info(library: ctypes.CDLL) -> header.KernelInfo:
    try:
        info = header.KernelInfo.in_dll(library, "slicecheck_kernel")
    except ValueError:
        line = 'const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "1.0", 0, 0};'
        raise InputError(f"it does not export slicecheck_kernel; include slicecheck.h and add `{line}`") from None
    if not 1 <= info.header_version <= header.VERSION:
        raise InputError(
            f"it was built against version {info.header_version} of slicecheck.h, "
            f"and this release speaks version {header.VERSION}; "
            f"upgrade slicecheck, or build it again with {header.FILE}"
        )
    if info.alignment & (info.alignment - 1) or max(info.alignment, info.padding) > MAX_ALIGNMENT:
        raise InputError(
            f"it asks for alignment {info.alignment} and padding {info.padding}; "
            f"each may be up to {MAX_ALIGNMENT}, and the alignment is 0 or a power of two"
        )
    return info


def _called_again(layout: Layout) -> None:
    aside(f"called again, with {layout.name}")
