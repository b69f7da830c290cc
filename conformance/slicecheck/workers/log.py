"""What a worker prints. It goes through a pipe, so that a kernel which prints in a loop fills no disk."""

from __future__ import annotations

import os
import queue
import re
import threading

from slicecheck.support import limits

END = b"\0slicecheck: end of request\0"
_ASIDE = "\0slicecheck: aside\0"
_HEAD, _TAIL = limits.LOG_BYTES * 3 // 4, limits.LOG_BYTES // 4
_REST_SECONDS = 0.05

in_worker = False


def aside(text: str) -> None:
    """A line for the case's log that is kept only if the kernel then prints or dies: afterwards it is too late."""
    if in_worker:
        os.write(2, f"{_ASIDE}slicecheck: {text}\n".encode())


class Log:
    """The runner's end. The worker writes `END` after each request, and a thread cuts the stream there."""

    def __init__(self) -> None:
        source, self.sink = os.pipe()
        self._parts: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._wanted = threading.Event()
        threading.Thread(target=self._drain, args=(source,), daemon=True).start()

    def take(self) -> str:
        """What was printed during the oldest request that has been answered."""
        part = self._next()
        return _text(part + _ASIDE.encode()) if part else ""

    def take_last_words(self) -> str:
        """Likewise, once the worker is dead."""
        os.write(self.sink, END)
        return _text(self._next())

    def close(self) -> None:
        os.close(self.sink)

    def _next(self) -> bytes:
        if self._parts.empty():
            self._wanted.set()
        return self._parts.get()

    def _drain(self, source: int) -> None:
        part, left_out = b"", 0
        while chunk := os.read(source, 1 << 16):
            *finished, part = (part + chunk).split(END)
            for whole in finished:
                self._parts.put(_abridged(whole, left_out))
                left_out = 0
            if len(part) > _HEAD + _TAIL:
                left_out += len(part) - _HEAD - _TAIL
                part = part[:_HEAD] + part[-_TAIL:]
            if not chunk.replace(END, b""):  # nothing was printed, and to wake for each request would slow the worker
                self._wanted.wait(_REST_SECONDS)
                self._wanted.clear()
        os.close(source)


def _abridged(part: bytes, left_out: int) -> bytes:
    left_out += max(0, len(part) - _HEAD - _TAIL)
    return part[:_HEAD] + b"\n[%d bytes left out]\n" % left_out + part[-_TAIL:] if left_out else part


def _text(part: bytes) -> str:
    """Drops each aside that only another one follows."""
    return re.sub(f"{_ASIDE}.*\n(?={_ASIDE})", "", part.decode(errors="replace")).replace(_ASIDE, "")
