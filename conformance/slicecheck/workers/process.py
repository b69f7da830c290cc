"""One worker process, seen from the runner."""

from __future__ import annotations

import contextlib
import io
import math
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from slicecheck.workers import forker, frames, reaper
from slicecheck.workers.log import Log

_CLOSE_SECONDS = 10.0
_REST_SECONDS = 0.025
_FEW = 4


class Stopped(Exception):
    """The run is over, so the request has no answer."""


class Request(NamedTuple):
    content: object
    seconds: float  # that it may take


class Response(NamedTuple):
    value: Any
    log: str
    seconds: float
    death: Literal["", "crash", "timeout"] = ""
    message: str = ""  # about the death


class Worker:
    def __init__(
        self,
        process: subprocess.Popen[bytes] | forker.Child,
        log: Log,
        stopped: threading.Event,
        on_close: Callable[[Worker], None],
    ) -> None:
        assert process.stdin and isinstance(process.stdout, io.BufferedReader)
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        self._log, self._stopped, self._on_close = log, stopped, on_close
        self.pid = process.pid
        self.alive = True
        self.busy = False
        self.deadline = math.inf  # the supervisor kills the process once this has passed, and sets `overdue`
        self.overdue = False
        self._caught_up = True

    def tell(self, message: object) -> None:
        """If the worker is dead, the next answer says so."""
        with contextlib.suppress(OSError):
            frames.send(self._requests, message)

    def ask(self, batch: Sequence[Request]) -> Iterator[Response]:
        """One response for each request, up to and including the first that is not routine.

        The worker answers each request before it begins the next. So if it dies, it did so in the first request
        without an answer, however many were in flight.
        """
        self.busy = True
        if self._stopped.is_set():
            self.busy = False
            raise Stopped
        self.deadline = time.monotonic() + batch[0].seconds  # a stuck worker does not even read
        self.tell([request.content for request in batch])
        started = time.monotonic()
        for done, request in enumerate(batch, 1):
            response, routine = self._receive(request.seconds)
            self.busy = routine and request is not batch[-1]
            yield response
            if not routine:
                return
            # Answers gather in the pipe meanwhile. To be woken by each would take the core from a worker.
            if self._caught_up and (left := len(batch) - done) > _FEW:
                time.sleep(min(_REST_SECONDS, (time.monotonic() - started) / done * left / 4))

    def close(self) -> None:
        """Gives the handler time to tear down, then kills what is left."""
        if not self.alive:
            return
        self.alive = False
        with contextlib.suppress(OSError):
            self._requests.close()
        self._wait(0 if self.busy else _CLOSE_SECONDS)
        self._on_close(self)
        self._replies.close()
        self._log.close()

    def _receive(self, seconds: float) -> tuple[Response, bool]:
        started = time.monotonic()
        self.deadline = started + seconds
        try:
            self._caught_up = frames.is_newest(self._replies)
            value, routine = frames.receive(self._replies)
            answered = True
        except (EOFError, OSError):
            answered = False
        self.deadline, took = math.inf, time.monotonic() - started
        if answered and not self.overdue:
            return Response(value, self._log.take(), took), routine
        self._wait(1.0)
        log = self._log.take_last_words()
        self.close()
        if self._stopped.is_set():
            raise Stopped
        if self.overdue:
            return Response(None, log, took, "timeout", f"no answer within {seconds:g} s"), False
        return Response(None, log, took, "crash", describe_exit(self._process.returncode or 0)), False

    def _wait(self, seconds: float) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(max(seconds, 0.001))
            reaper.kill_tree(self.pid)
            self._process.wait()


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"the process exited with status {status if status < 256 else hex(status)}"
    with contextlib.suppress(ValueError):
        return f"the process was killed by {signal.Signals(-status).name}"
    return f"the process was killed by signal {-status}"
