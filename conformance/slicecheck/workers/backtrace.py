"""Has a process that crashes in native code print a backtrace to stderr. For Linux on x86-64, with glibc.

A handler in Python would wait for ever for a lock that the crash left held: the interpreter's, or the heap's.
So each handler here is a fixed list of calls into libc, as machine code, and another process finds the names.
"""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
import platform
import re
import shlex
import signal
import struct
import sys
from pathlib import Path

_FRAMES = 64
_PATIENCE_SECONDS = 3  # after this, the process dies without a backtrace
_STACK_BYTES = 256 << 10
_CODE_BYTES = 32 << 10
_SA_ONSTACK, _SS_DISABLE = 0x08000000, 2
_ACTION = struct.Struct("P128siP")  # struct sigaction: handler, mask, flags, restorer
_STACK = struct.Struct("PiN")  # stack_t: address, flags, size
_SITE = re.compile(r"slicecheck: crashed in (.+)")  # in older results it may begin within a line

_kept: list[mmap.mmap] = []  # what the handlers use


def install() -> None:
    """Leaves alone each signal that already has a handler, such as a sanitizer's. Does nothing where it cannot."""
    if sys.platform == "linux" and platform.machine() == "x86_64" and sys.maxsize > 1 << 32 and not _kept:
        with contextlib.suppress(OSError, AttributeError):  # another libc, or a ban on executable memory
            _install(ctypes.CDLL("libc.so.6"))


def crash_site(log: str) -> str:
    """Such as `copy_rows (libkernel.so)`: the same in every run. Empty if the log has no backtrace."""
    sites = _SITE.findall(log)
    return sites[-1] if sites else ""


def _install(libc: ctypes.CDLL) -> None:
    fatal = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT, signal.SIGTRAP)
    ours = [number for number in fatal if not _has_handler(libc, number)]
    # The first backtrace loads the unwinder, which a handler could not safely do.
    libc.backtrace(ctypes.create_string_buffer(8), 1)
    file = os.memfd_create("backtrace", 0)  # inherited by the process that reads it
    os.ftruncate(file, 8 * _FRAMES)
    frames = _address(mmap.mmap(file, 8 * _FRAMES))
    reader = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("symbols.py")), str(file)])
    code = _Code(libc)
    command = code.constant(os.fsencode(f"exec {reader}"))
    nudge = signal.SIGUSR2
    hold_nudge = ("pthread_sigmask", signal.SIG_SETMASK, code.constant(struct.pack("Q120x", 1 << nudge - 1)), 0)

    wait = code.handler(("sleep", _PATIENCE_SECONDS + 1))
    actions = {}
    for number in ours:
        die = code.handler(("signal", number, signal.SIG_DFL), hold_nudge, ("raise", number))
        report = code.handler(
            *(("sigaction", other, wait, 0) for other in (*ours, nudge)),  # for other threads that crash
            hold_nudge,
            ("system", command),
            ("signal", number, signal.SIG_DFL),
            ("raise", number),
        )
        # The unwinder cannot step through our code, so `backtrace` must be a handler's last call. The nudge then
        # starts `report`. So does a second crash, if the stack is too damaged to unwind.
        actions[number] = code.handler(
            *(("sigaction", other, report, 0) for other in (*ours, nudge)),
            ("sigaction", signal.SIGALRM, die, 0),
            hold_nudge,
            ("alarm", _PATIENCE_SECONDS),
            ("raise", nudge),
            ("backtrace", frames, _FRAMES),
        )
    code.make_executable()
    _provide_stack(libc)
    for number, action in actions.items():
        libc.sigaction(number, ctypes.c_void_p(action), None)


class _Code:
    """Writes x86-64 functions that only call libc, with constant arguments."""

    _ARGUMENTS = (b"\x48\xbf", b"\x48\xbe", b"\x48\xba")  # mov rdi, rsi or rdx, and a constant
    _TARGET = b"\x48\xb8"  # mov rax, and a constant
    _CALL = b"\x50\xff\xd0\x58"  # push rax, which aligns the stack; call rax; pop rax
    _JUMP = b"\xff\xe0"  # jmp rax

    def __init__(self, libc: ctypes.CDLL) -> None:
        self._libc = libc
        self._memory = mmap.mmap(-1, _CODE_BYTES, flags=mmap.MAP_PRIVATE)
        self._address = _address(self._memory)

    def constant(self, data: bytes) -> int:
        """The address of a copy that no stray write can reach. It ends in a zero, as a C string must."""
        address = self._address + self._memory.tell()
        self._memory.write(data + bytes(8 - len(data) % 8))
        return address

    def handler(self, *calls: tuple[str, *tuple[int, ...]]) -> int:
        """The address of a `struct sigaction` for a function that makes these calls."""
        start = self.constant(self._CALL.join(self._load(*call) for call in calls) + self._JUMP)
        return self.constant(_ACTION.pack(start, b"", _SA_ONSTACK, 0))

    def make_executable(self) -> None:
        if self._libc.mprotect(ctypes.c_void_p(self._address), _CODE_BYTES, mmap.PROT_READ | mmap.PROT_EXEC):
            raise OSError("cannot make memory executable")

    def _load(self, name: str, *arguments: int) -> bytes:
        function = ctypes.cast(getattr(self._libc, name), ctypes.c_void_p).value
        moves = [*zip(self._ARGUMENTS, arguments, strict=False), (self._TARGET, function)]
        return b"".join(move + struct.pack("Q", value) for move, value in moves)


def _has_handler(libc: ctypes.CDLL, number: int) -> bool:
    action = ctypes.create_string_buffer(_ACTION.size)
    libc.sigaction(number, None, action)
    return bool(_ACTION.unpack(action.raw)[0])


def _provide_stack(libc: ctypes.CDLL) -> None:
    """Handlers need a stack of their own when the crash is that the usual one is full."""
    current = ctypes.create_string_buffer(_STACK.size)
    libc.sigaltstack(None, current)
    if _STACK.unpack(current.raw)[1] & _SS_DISABLE:
        stack = mmap.mmap(-1, _STACK_BYTES, flags=mmap.MAP_PRIVATE)
        libc.sigaltstack(_STACK.pack(_address(stack), 0, _STACK_BYTES), None)


def _address(memory: mmap.mmap) -> int:
    _kept.append(memory)
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))
