"""Starts workers, holds them to their deadlines, and sees that none outlives the run."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.workers import forker, interpreter, reaper
from slicecheck.workers.log import Log
from slicecheck.workers.process import Request, Stopped, Worker
from slicecheck.workers.worker import Handler

# A group of its own keeps Ctrl-C from a worker, and lets us kill whatever it started.
_DETACHED: dict[str, Any] = {"creationflags": 0x200} if sys.platform == "win32" else {"start_new_session": True}


class Supervisor:
    def __init__(self, factory: Callable[[], Handler], python: str | None) -> None:
        """`python` is the workers' interpreter, if not ours."""
        self._factory, self._python = factory, python
        self._path = None if python else sys.path
        try:
            self._scratch = Path(tempfile.mkdtemp(prefix="slicecheck-"))
        except OSError as error:
            raise InputError(f"cannot make a temporary folder: {error.strerror}; set TMPDIR") from None
        # One core each: a thread pool for BLAS would only slow the start.
        self._environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "TMPDIR": str(self._scratch)}
        self._directory = Path.cwd()
        # What the handler says of itself, once one has been built.
        self.info: Any = None
        self.max_workers: int | None = None
        self._preload: tuple[str, ...] = ()
        self._server: forker.ForkServer | None = None
        self._may_fork = sys.platform == "linux"
        self._stopped = threading.Event()
        self._workers: set[Worker] = set()
        self._lock = threading.Lock()
        command = [sys.executable, "-I", "-S", reaper.__file__, str(self._scratch)]
        self._reaper = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **_DETACHED)
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self) -> Worker:
        """A worker that is ready. Raises InputError if its handler cannot be built."""
        for _ in range(3):
            worker = self._launch()
            worker.tell(self._path)
            (response,) = worker.ask([Request(self._factory, limits.START_SECONDS)])
            if response.death:
                raise InputError(f"the worker failed while loading: {response.message}\n{response.log}".strip())
            state, content = response.value
            if state == "ready":
                self.info, self.max_workers, self._preload = content
                return worker
            worker.close()
            if state == "failed":
                raise InputError(content)
            self._environment = self._environment | content
        raise InputError(f"the adapter keeps asking for a restart with {', '.join(content)}")

    def start_server(self) -> None:
        """The one that forks workers, unless it runs already or cannot."""
        with self._lock:
            if self._may_fork and self._preload and not self._server:
                command = interpreter.command(self._python, forker.__name__)
                try:
                    self._server = forker.ForkServer(command, self._path, self._preload, **self._place)
                except OSError:
                    self._may_fork = False

    def interrupt(self) -> None:
        """Starts no more workers, and kills those that are busy. Idle ones can still close their adapters."""
        with self._lock:
            self._stopped.set()
            busy = [worker for worker in self._workers if worker.busy]
        for worker in busy:
            reaper.kill_tree(worker.pid)

    def close(self) -> None:
        try:
            for worker in list(self._workers):
                worker.close()
        finally:
            if self._server:
                self._server.close()
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._reaper.communicate()

    def _launch(self) -> Worker:
        log = Log()
        try:
            if self._stopped.is_set():
                raise Stopped
            process = self._fork(log) or self._spawn(log)
        except BaseException:
            log.close()
            raise
        worker = Worker(process, log, self._stopped, self._forget)
        with self._lock:
            self._workers.add(worker)
            self._tell_reaper(f"+{worker.pid}\n")
        return worker

    def _spawn(self, log: Log) -> subprocess.Popen[bytes]:
        command = interpreter.command(self._python, "slicecheck.workers.worker")
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log.sink, **self._place)

    def _fork(self, log: Log) -> forker.Child | None:
        """Every worker but the first is forked, where that works."""
        self.start_server()
        try:
            return self._server.fork(log.sink) if self._server and self._may_fork else None
        except OSError:
            self._may_fork = False
            return None

    @property
    def _place(self) -> dict[str, Any]:
        return {"env": self._environment, "cwd": self._directory, **_DETACHED}

    def _forget(self, worker: Worker) -> None:
        with self._lock:
            self._workers.discard(worker)
            self._tell_reaper(f"-{worker.pid}\n")

    def _tell_reaper(self, line: str) -> None:
        assert self._reaper.stdin
        with contextlib.suppress(OSError, ValueError):
            self._reaper.stdin.write(line.encode())

    def _watch(self) -> None:
        while not self._stopped.wait(0.05):
            with self._lock:
                for worker in self._workers:
                    if time.monotonic() > worker.deadline:
                        worker.overdue = True
                        reaper.kill_tree(worker.pid)
