"""A short cut on Linux for every worker but the first. A kernel that keeps crashing needs many.

Most of a worker's start goes into imports. A fork server does them once, never builds a handler, and forks a
worker on demand. Nothing relies on it: where it fails, workers start as usual.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Sequence
from typing import IO, Any

from slicecheck.support import limits
from slicecheck.workers import worker


class ForkServer:
    def __init__(self, command: list[str], path: list[str] | None, preload: Sequence[str], **popen: Any) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            quiet = subprocess.DEVNULL
            self._process = subprocess.Popen(command, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, **popen)
        self._socket.send(json.dumps([path, preload]).encode())
        self.pid = self._process.pid

    def fork(self, log: int) -> Child:
        """Raises OSError if it cannot."""
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        news, their_news = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with contextlib.ExitStack() as on_failure:
            on_failure.enter_context(news)
            pipes = on_failure.enter_context(open(our_output, "wb")), on_failure.enter_context(open(our_input, "rb"))
            with open(their_input, "rb"), open(their_output, "wb"), their_news:
                socket.send_fds(self._socket, [b"+"], [their_input, their_output, log, their_news.fileno()])
            child = Child(news, *pipes)
            on_failure.pop_all()
        return child

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()


class Child:
    """As much of `subprocess.Popen` as a worker needs. The server sends its id, and later its status, on `news`."""

    def __init__(self, news: socket.socket, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._news, self.stdin, self.stdout = news, stdin, stdout
        self.pid = self._read(limits.START_SECONDS)
        self.returncode: int | None = None

    def wait(self, timeout: float | None = None) -> None:
        try:
            self.returncode = self._read(timeout) if self.returncode is None else self.returncode
        except TimeoutError:
            raise subprocess.TimeoutExpired("worker", timeout or 0) from None
        except OSError:  # the server was killed, so the status is lost
            self.returncode = -9
        self._news.close()

    def _read(self, timeout: float | None) -> int:
        self._news.settimeout(timeout)
        if not (message := self._news.recv(32)):
            raise BrokenPipeError
        return int(message)


def main() -> None:
    runner = socket.socket(fileno=os.dup(0))
    path, preload = json.loads(runner.recv(1 << 16))
    sys.path[:] = path or sys.path
    for module in preload:
        importlib.import_module(module)
    children: dict[int, int] = {}  # each one's `news`, by its id

    def report_exits() -> None:
        for pid in list(children):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                with contextlib.suppress(OSError), open(children.pop(pid), "wb") as news:
                    news.write(b"%d" % os.waitstatus_to_exitcode(status))

    # A signal only wakes the loop, so that `children` never changes under its feet.
    alarm, bell = socket.socketpair()
    bell.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(bell.fileno())
    while True:
        if alarm in select.select([runner, alarm], [], [])[0]:
            alarm.recv(4096)
            report_exits()
            continue
        if not (streams := socket.recv_fds(runner, 1, 4)[1]):
            return
        *standard, news = streams
        if not (pid := os.fork()):
            _become_worker(standard, [news, *children.values(), runner.detach(), alarm.detach(), bell.detach()])
        for stream in standard:
            os.close(stream)
        children[pid] = news
        os.write(news, b"%d" % pid)


def _become_worker(standard: list[int], servers: list[int]) -> None:
    try:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()
        for number, stream in enumerate(standard):
            os.dup2(stream, number)
        for stream in (*standard, *servers):
            os.close(stream)
        worker.main()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
