"""The worker process: builds one handler, then answers requests until its pipe closes."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any, Protocol

from slicecheck.support.errors import InputError
from slicecheck.workers import frames


class Handler(Protocol):
    """Built in the worker by a picklable factory, which raises InputError or `Restart` if it cannot be."""

    info: dict[str, Any]  # sent to the runner once; `max_workers` in it limits the pool

    def __call__(self, request: Any, /) -> Any: ...

    def close(self) -> None: ...


class Restart(Exception):
    """The handler needs a process that was started with these environment variables, such as LD_PRELOAD."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment


def main() -> None:
    # The pipes move out of reach of the code under test: it reads nothing, and prints to the log on stderr.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # crashes are routine here
    with contextlib.suppress(EOFError, BrokenPipeError):
        sys.path[:] = frames.receive(requests)
        try:
            handler: Handler = frames.receive(requests)()
        except InputError as error:
            return frames.send(replies, ("failed", str(error)))
        except Restart as restart:
            return frames.send(replies, ("restart", restart.environment))
        try:
            frames.send(replies, ("ready", handler.info))
            while True:
                frames.send(replies, handler(frames.receive(requests)))
        finally:
            handler.close()
