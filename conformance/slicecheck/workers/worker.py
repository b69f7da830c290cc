"""The worker process: builds one handler, then answers batches of requests until its pipe closes."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import IO, Any

from slicecheck.support.errors import InputError
from slicecheck.workers import backtrace, frames, log


class Handler(ABC):
    """Built in the worker by a picklable factory, which raises InputError or `Restart` if it cannot be."""

    info: Any = None  # sent to the runner once
    max_workers: int | None = None
    preload: tuple[str, ...] = ()  # modules that are slow to import, and safe to import before a fork

    def look_ahead(self, requests: Sequence[Any], /) -> None:  # noqa: B027
        """Gets each batch first. It must run none of the code under test, or the wrong request could be blamed."""

    @abstractmethod
    def __call__(self, request: Any, /) -> tuple[Any, bool]:
        """The answer, and whether it is routine. After any other, the worker drops the rest of its batch and waits."""

    def close(self) -> None:  # noqa: B027
        """The last call."""


class Restart(Exception):
    """The handler needs a process that was started with these environment variables, such as LD_PRELOAD."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment


def main() -> None:
    # The pipes move out of reach of the code under test: it reads nothing, and prints to the log on stderr.
    requests, replies, printed = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log.in_worker = True
    backtrace.install()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # crashes are routine here
    with contextlib.suppress(EOFError, BrokenPipeError):
        _serve(requests, replies, printed)


def _serve(requests: IO[bytes], replies: IO[bytes], printed: int) -> None:
    def answer(value: object, routine: bool = False) -> None:
        os.write(printed, log.END)
        frames.send(replies, (value, routine))

    sys.path[:] = frames.receive(requests) or sys.path
    try:
        (factory,) = frames.receive(requests)
        handler: Handler = factory()
    except InputError as error:
        return answer(("failed", str(error)))
    except Restart as restart:
        return answer(("restart", restart.environment))
    gc.freeze()  # or each full collection walks all that the runtime has imported
    try:
        answer(("ready", (handler.info, handler.max_workers, handler.preload)))
        while True:
            batch = frames.receive(requests)
            handler.look_ahead(batch)
            for request in batch:
                value, routine = handler(request)
                answer(value, routine)
                if not routine:
                    break
    finally:
        handler.close()
