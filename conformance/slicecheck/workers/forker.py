"""A short cut on Linux for runs that need many workers, because their kernel keeps crashing.

Most of a worker's start goes into importing NumPy. A template process does that once, never loads an
adapter, and forks one worker at a time. Nothing relies on it: where it fails, workers start as usual.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import socket
import subprocess
import sys
from typing import IO, Any

from slicecheck.workers import worker


class ForkServer:
    def __init__(self, **popen: Any) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [sys.executable, "-u", "-P", "-m", __name__]
            self._process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **popen
            )
        self.child: Child | None = None

    def fork(self, log: IO[bytes]) -> Child:
        """Raises OSError if it cannot."""
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        with open(their_input, "rb"), open(their_output, "wb"), contextlib.ExitStack() as on_failure:
            pipes = on_failure.enter_context(open(our_output, "wb")), on_failure.enter_context(open(our_input, "rb"))
            socket.send_fds(self._socket, [b"+"], [their_input, their_output, log.fileno()])
            self.child = Child(self, self.read(60), *pipes)
            on_failure.pop_all()
        return self.child

    def read(self, timeout: float | None) -> int:
        self._socket.settimeout(timeout)
        if not (message := self._socket.recv(32)):
            raise BrokenPipeError
        return int(message)

    @property
    def idle(self) -> bool:
        return self.child is None or self.child.returncode is not None

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()


class Child:
    """As much of `subprocess.Popen` as a worker needs."""

    def __init__(self, template: ForkServer, pid: int, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._template, self.pid, self.stdin, self.stdout = template, pid, stdin, stdout
        self.returncode: int | None = None

    def wait(self, timeout: float | None = None) -> None:
        try:
            self.returncode = self._template.read(timeout) if self.returncode is None else self.returncode
        except TimeoutError:
            raise subprocess.TimeoutExpired("worker", timeout or 0) from None
        except OSError:  # the template was killed, so the status is lost
            self.returncode = -9


def _serve() -> None:
    importlib.import_module("slicecheck.adapters.host")
    runner = socket.socket(fileno=os.dup(0))
    while streams := socket.recv_fds(runner, 1, 3)[1]:
        if not (pid := os.fork()):
            os.setsid()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
        for stream in streams:
            os.close(stream)
        if not pid:
            runner.close()
            worker.main()
            os._exit(0)
        runner.send(b"%d" % pid)
        runner.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


if __name__ == "__main__":
    _serve()
