"""Messages between the runner and its workers: a length, then a pickle. Both ends are our own code."""

from __future__ import annotations

import io
import pickle
from typing import IO, Any

from slicecheck.support import limits


def send(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(8, "little") + data)
    pipe.flush()


def is_newest(pipe: io.BufferedReader) -> bool:
    """Waits for a message. Whether it was whole, with nothing after it, when the pipe was last read."""
    arrived = pipe.peek()
    return len(arrived) == 8 + int.from_bytes(arrived[:8], "little")


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError if the other end is gone, or is too damaged to make sense."""
    size = int.from_bytes(pipe.read(8), "little")
    if not 0 < size <= 2 * limits.REPLY_BYTES:
        raise EOFError
    try:
        return pickle.loads(pipe.read(size))
    except Exception:
        raise EOFError from None
