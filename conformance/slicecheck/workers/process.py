"""Worker processes, seen from the runner."""

from __future__ import annotations

import contextlib
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.workers import forker, frames, reaper
from slicecheck.workers.worker import Handler

# Importing a runtime or connecting to a device may take far longer than one case.
_START_SECONDS = 300.0
_CLOSE_SECONDS = 10.0
_PLAIN_STARTS = 2  # of replacements, before a template is worth its own start
# A group of its own keeps Ctrl-C from a worker, and lets us kill whatever it started.
_DETACHED: dict[str, Any] = {"creationflags": 0x200} if sys.platform == "win32" else {"start_new_session": True}
# -u also unbuffers C's stdout, so a crash loses nothing that was printed. -P keeps the user's files from
# shadowing ours. os._exit skips the exit handlers of a runtime whose heap may be corrupt.
_WORKER = [sys.executable, "-u", "-P", "-c", "import os, slicecheck.workers.worker as w; w.main(); os._exit(0)"]


class Stopped(Exception):
    """The run is over, so the request has no answer."""


class Response(NamedTuple):
    value: Any
    death: Literal["", "crash", "timeout"] = ""
    message: str = ""
    log: str = ""


class Supervisor:
    """Starts workers, holds them to their deadlines, and sees that none outlives the run."""

    def __init__(self, factory: Callable[[], Handler]) -> None:
        self.factory = factory
        try:
            self.scratch = Path(tempfile.mkdtemp(prefix="slicecheck-"))
        except OSError as error:
            raise InputError(f"cannot make a temporary folder: {error.strerror}; set TMPDIR") from None
        # One core each: a thread pool for BLAS would only slow the start.
        self.environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "TMPDIR": str(self.scratch)}
        self._directory = Path.cwd()
        self._templates: list[forker.ForkServer] = []
        self._closed_workers = 0
        self._may_fork = sys.platform == "linux"
        self.stopped = threading.Event()
        self._workers: set[Worker] = set()
        self._lock = threading.Lock()
        command = [sys.executable, "-I", "-S", reaper.__file__, str(self.scratch)]
        self._reaper = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **_DETACHED)
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self) -> Worker:
        """A worker that is ready. Raises InputError if its handler cannot be built."""
        for _ in range(3):
            with self._lock:
                if self.stopped.is_set():
                    raise Stopped
                worker = Worker(self)
                self._workers.add(worker)
                self._tell_reaper(f"+{worker.pid}\n")
            answer = worker.ask(self.factory, _START_SECONDS, first=sys.path)
            died: Any = ("failed", f"the worker failed while loading: {answer.message}")
            state, content = answer.value or died
            if state == "ready":
                worker.info = content
                return worker
            worker.close()
            if state == "failed":
                raise InputError("\n".join(filter(None, (content, answer.log.strip() if answer.death else ""))))
            self.environment = self.environment | content
        raise InputError(f"the adapter keeps asking for a restart with {', '.join(content)}")

    def launch(self, log: IO[bytes]) -> subprocess.Popen[bytes] | forker.Child:
        place = {"env": self.environment, "cwd": self._directory, **_DETACHED}
        if self._may_fork and self._closed_workers >= _PLAIN_STARTS:
            try:
                if not any(template.idle for template in self._templates):
                    self._templates.append(forker.ForkServer(**place))
                return next(template for template in self._templates if template.idle).fork(log)
            except OSError:
                self._may_fork = False
        return subprocess.Popen(_WORKER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, **place)

    def forget(self, worker: Worker) -> None:
        with self._lock:
            if worker in self._workers:
                self._workers.remove(worker)
                self._closed_workers += bool(worker.info)
                self._tell_reaper(f"-{worker.pid}\n")

    def interrupt(self) -> None:
        """Starts no more workers, and kills those that are busy. Idle ones can still close their adapters."""
        with self._lock:
            self.stopped.set()
            busy = [worker for worker in self._workers if worker.deadline < math.inf]
        for worker in busy:
            reaper.kill_tree(worker.pid)

    def close(self) -> None:
        try:
            for worker in list(self._workers):
                worker.close()
        finally:
            for template in self._templates:
                template.close()
            shutil.rmtree(self.scratch, ignore_errors=True)
            self._reaper.communicate()

    def _tell_reaper(self, line: str) -> None:
        assert self._reaper.stdin
        with contextlib.suppress(OSError, ValueError):
            self._reaper.stdin.write(line.encode())

    def _watch(self) -> None:
        while not self.stopped.wait(0.05):
            with self._lock:
                for worker in self._workers:
                    if time.monotonic() > worker.deadline:
                        worker.overdue = True
                        reaper.kill_tree(worker.pid)


class Worker:
    def __init__(self, supervisor: Supervisor) -> None:
        self.info: dict[str, Any] = {}
        self.deadline = math.inf
        self.overdue = False
        self.alive = True
        self._supervisor = supervisor
        self._log = tempfile.TemporaryFile("a+b", buffering=0, dir=supervisor.scratch)  # noqa: SIM115
        self._process = supervisor.launch(self._log)
        self.pid = self._process.pid

    def ask(self, request: object, seconds: float, first: object = None) -> Response:
        """Sends `first`, if any, and the request. The worker is closed if it dies or runs out of time."""
        assert self._process.stdin and self._process.stdout
        self.deadline = time.monotonic() + seconds
        try:
            if self._supervisor.stopped.is_set():
                raise Stopped
            if first is not None:
                frames.send(self._process.stdin, first)
            frames.send(self._process.stdin, request)
            value = frames.receive(self._process.stdout)
        except (EOFError, OSError):
            pass
        else:
            if not self.overdue:
                return Response(value, log=self._take_log())
        finally:
            self.deadline = math.inf
        self._wait(1.0)
        log = self._take_log()
        self.close()
        if self._supervisor.stopped.is_set():
            raise Stopped
        if self.overdue:
            return Response(None, "timeout", f"no answer within {seconds:g} s", log)
        return Response(None, "crash", describe_exit(self._process.returncode or 0), log)

    def close(self) -> None:
        """Gives the handler time to tear down, then kills what is left."""
        if not self.alive:
            return
        self.alive = False
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self._wait(_CLOSE_SECONDS)
        self._supervisor.forget(self)
        self._process.stdout.close()
        self._log.close()

    def _wait(self, seconds: float) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
            reaper.kill_tree(self.pid)
            self._process.wait()

    def _take_log(self) -> str:
        if not (size := os.fstat(self._log.fileno()).st_size):
            return ""
        self._log.seek(0)
        if size <= limits.LOG_BYTES:
            data = self._log.read(size)
        else:
            data = self._log.read(limits.LOG_BYTES * 3 // 4) + b"\n[%d bytes left out]\n" % (size - limits.LOG_BYTES)
            self._log.seek(size - limits.LOG_BYTES // 4)
            data += self._log.read(limits.LOG_BYTES // 4)
        self._log.truncate(0)
        self._log.seek(0)
        return data.decode(errors="replace")


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"the process exited with status {status if status < 256 else hex(status)}"
    with contextlib.suppress(ValueError):
        return f"the process was killed by {signal.Signals(-status).name}"
    return f"the process was killed by signal {-status}"
