"""A long-lived program that answers on stdout, here or behind `ssh` or `adb shell`."""

from __future__ import annotations

import contextlib
import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from slicecheck.adapters import templates
from slicecheck.adapters.decoys import kernel_decoy
from slicecheck.adapters.programs import protocol
from slicecheck.adapters.programs.command_line import CommandLine
from slicecheck.adapters.programs.protocol import ProtocolError
from slicecheck.contract import Crashed, DeviceLost, Outputs
from slicecheck.support.errors import InputError
from slicecheck.workers.process import describe_exit
from sliceoracle.call import Call
from sliceoracle.errors import Unsupported

_POLL_SECONDS = 0.2
_DRAIN_SECONDS = 2.0
_EXIT_SECONDS = 5.0


class Process:
    def __init__(self, command: str | list[str], start_timeout: float = 30.0, max_workers: int | None = None) -> None:
        if not isinstance(start_timeout, int | float) or not 0 < start_timeout < math.inf:
            raise InputError(f"option `start_timeout` is {start_timeout!r}; write a positive number of seconds")
        self._command, self._start_timeout = CommandLine("command", command).fill({}), start_timeout
        self.max_workers = max_workers
        self._number = 0
        self._start()

    def close(self) -> None:
        self._child.end(_EXIT_SECONDS)

    def run(self, call: Call) -> Outputs:
        if call.op not in protocol.OPERATORS:
            raise Unsupported(f"protocol {protocol.VERSION} has no {call.op}")
        try:
            if decoy := kernel_decoy(call):
                self._send_decoy(decoy)
            message = self._ask(call)
            return protocol.parse_reply(message, self._number, call)
        except (Crashed, ProtocolError) as fault:
            # At once, and not for the next case: a dropped connection must not count as this case's crash.
            self._child.end(0)
            try:
                self._start()
            except InputError as error:
                raise DeviceLost(f"{fault}, and it could not be started again: {error}") from None
            raise

    def script(self, call: Call) -> str:
        calls = [each for each in (kernel_decoy(call), call) if each]
        return templates.fill(
            __file__,
            [call.dtype],
            command=self._command,
            folder=str(Path.cwd()),
            requests=[protocol.request(number, each) for number, each in enumerate(calls, 1)],
            mark=f"{protocol.MARK.decode()}{len(calls)} ",
            shapes=call.output_shapes,
        )

    def _ask(self, call: Call) -> bytes:
        self._number += 1
        request = protocol.request(self._number, call)
        return self._child.exchange(request, protocol.reply_limit(call, request))

    def _send_decoy(self, decoy: Call) -> None:
        """What the program answers is not judged, but it must answer."""
        try:
            message = self._ask(decoy)
            protocol.split_reply(message, self._number)
        except (Crashed, ProtocolError) as fault:
            raise type(fault)(f"{fault}, on the run-time indices sent first: {decoy.params.notation()}") from None

    def _start(self) -> None:
        try:
            self._child = _Child(self._command)
        except OSError as error:
            raise InputError(f"cannot start `{self._command[0]}`: {error.strerror}") from None
        try:
            self.version = protocol.parse_greeting(self._child.exchange(b"", protocol.SLACK_BYTES, self._start_timeout))
        except (Crashed, ProtocolError, TimeoutError) as error:
            self._child.end(0)
            raise InputError(f"`{self._command[0]}` did not greet: {error}") from None


class _Child:
    """It stays in the worker's process group, so the runner's time limit and clean-up reach it."""

    def __init__(self, command: list[str]) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # Reading while writing lets the program print, or die, before it has taken a long request.
        self._reader, self._writer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._ended = False

    def exchange(self, request: bytes, limit: int, seconds: float = math.inf) -> bytes:
        assert self._process.stdout
        self._writer.submit(self._send, request)
        reply = self._reader.submit(protocol.read_message, self._process.stdout, limit, _log)
        deadline, exited = time.monotonic() + seconds, False
        # A process that the program started may hold the pipe open after its death.
        while not wait([reply], _DRAIN_SECONDS if exited else _POLL_SECONDS).done:
            if exited:
                raise Crashed(f"{describe_exit(self._process.returncode)}, before it replied")
            if time.monotonic() > deadline:
                raise TimeoutError(f"no line `@slicecheck protocol 1` came within {seconds:g} s; is stdout flushed?")
            exited = self._process.poll() is not None
        try:
            return reply.result()
        except EOFError as when:
            try:
                raise Crashed(f"{describe_exit(self._process.wait(_EXIT_SECONDS))}, {when}") from None
            except subprocess.TimeoutExpired:
                raise ProtocolError(f"the program closed its stdout {when}") from None

    def end(self, seconds: float) -> None:
        """Closes its stdin, and kills it if it is still there after that long."""
        if self._ended:
            return
        self._ended = True
        assert self._process.stdin and self._process.stdout
        # Each pipe is closed by its own thread, which may still be stuck on it.
        self._writer.submit(self._process.stdin.close)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        self._process.kill()
        self._process.wait()
        self._reader.submit(self._process.stdout.close)
        for thread in (self._writer, self._reader):
            thread.shutdown(wait=False)

    def _send(self, request: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(request)
        self._process.stdin.flush()


def _log(stray: bytes) -> None:
    print("stray output on stdout:", stray.decode(errors="replace"), file=sys.stderr)
