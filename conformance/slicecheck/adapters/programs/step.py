"""One step of a model runner: a process, and what its exit status and its messages mean."""

from __future__ import annotations

import re
import subprocess
import sys
import threading
from collections.abc import Mapping
from enum import StrEnum
from typing import IO

from slicecheck.contract import Crashed, DeviceLost
from slicecheck.support.errors import InputError
from slicecheck.workers.process import describe_exit
from sliceoracle.errors import Misbehaved, Refused, Unsupported

Statuses = str | int | list[int]

_LOGGED_BYTES = 1 << 20
_LINE_BYTES = 4096  # of a longer line, only the end is read
_MESSAGE_LENGTH = 500
_FIRST_SIGNAL_STATUS = 126  # from here on, a shell reports a program that did not start or was killed
# What C, C++ and Python say.
_OUT_OF_MEMORY = (
    r"(?i)out of memory|cannot allocate memory|bad_alloc|bad_array_new_length|larger than max_size|MemoryError"
)


class Meaning(StrEnum):
    """Options are named after these. Where several messages were printed, the first of these decides."""

    LEFT_TO_CPU = "left_to_cpu"
    LOST = "lost"
    UNSUPPORTED = "unsupported"
    OUT_OF_MEMORY = "out_of_memory"
    WRONG_SIZE = "wrong_size"
    REFUSED = "refused"
    NOT_LOADED = "not_loaded"


class ModelNotLoaded(Exception):
    """No kernel saw the call, so this is no kernel's answer."""


class Meanings:
    """What a program's exit statuses and messages mean. `prefix` is what it puts before every message."""

    def __init__(self, statuses: Mapping[Meaning, Statuses], messages: Mapping[Meaning, str], prefix: str = "") -> None:
        self.statuses: dict[int, Meaning] = {}
        for meaning, given in statuses.items():
            for status in _statuses(meaning, given):
                if self.statuses.setdefault(status, meaning) != meaning:
                    raise InputError(f"option `{meaning}`: exit status {status} already has another meaning")
        texts = {Meaning.OUT_OF_MEMORY: _OUT_OF_MEMORY, **messages}
        self.patterns = {meaning: _pattern(meaning, texts[meaning]) for meaning in Meaning if texts.get(meaning)}
        self._prefix = re.compile(f"^(?:{prefix})")

    def run(self, words: list[str], step: str) -> None:
        """Returns if the step succeeded, and else raises what its end means. `step` starts each message."""
        try:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
            )
        except OSError as error:
            raise OSError(f"{step}cannot start `{words[0]}`: {error.strerror}") from None
        printed = _Printed(self.patterns)
        # In a thread, since a server that the command leaves running may hold the pipe for ever.
        thread = threading.Thread(target=printed.read, args=(process.stdout,), daemon=True)
        thread.start()
        status = process.wait()
        thread.join(1.0)
        printed.note(printed.unfinished)
        meaning = self._meaning(status, printed)
        if meaning is None and status == 0:
            return
        line = self._prefix.sub("", printed.lines.get(meaning, printed.last) if meaning else printed.last)
        raise _exception(meaning, status, step, line[-_MESSAGE_LENGTH:])

    def _meaning(self, status: int, printed: _Printed) -> Meaning | None:
        if status == 0:
            return Meaning.LEFT_TO_CPU if Meaning.LEFT_TO_CPU in printed.lines else None
        listed = self.statuses.get(status)
        if listed in (Meaning.LOST, Meaning.UNSUPPORTED):
            return listed
        if listed is None and not 0 < status < _FIRST_SIGNAL_STATUS and status != 255:
            return None  # it died, whatever it said before
        said = [meaning for meaning in Meaning if meaning in printed.lines]
        if listed is None and Meaning.LEFT_TO_CPU in said:
            said.remove(Meaning.LEFT_TO_CPU)  # that explains no failure
        return said[0] if said else listed


def _exception(meaning: Meaning | None, status: int, step: str, line: str) -> Exception:
    said = f": {line}" if line else ""
    message = f"{step}{describe_exit(status)}{said}"
    match meaning:
        case Meaning.LEFT_TO_CPU:
            return Unsupported(f"left to the CPU{said}")
        case Meaning.LOST:
            return DeviceLost(message)
        case Meaning.UNSUPPORTED:
            return Unsupported(message)
        case Meaning.OUT_OF_MEMORY:
            return Crashed(f"out of memory: {message}")
        case Meaning.WRONG_SIZE:
            return Misbehaved("shape", f"an output has another size than the model declares{said}")
        case Meaning.REFUSED:
            return Refused(message)
        case Meaning.NOT_LOADED:
            return ModelNotLoaded(message)
    hint = f" (if that is a refusal, add `--option refused={status}`)" if 0 < status < _FIRST_SIGNAL_STATUS else ""
    return Crashed(message + hint)


class _Printed:
    """The last line of a program's output, and the first that matches each pattern."""

    def __init__(self, patterns: Mapping[Meaning, re.Pattern[str]]) -> None:
        self._patterns = patterns
        self.lines: dict[Meaning, str] = {}
        self.last = ""
        self.unfinished = b""

    def read(self, pipe: IO[bytes]) -> None:
        """Also copies to the case's log as it comes, so that a time-out loses nothing."""
        room = _LOGGED_BYTES
        with pipe:
            while chunk := pipe.read(1 << 16):
                if room > 0:
                    sys.stderr.write(chunk.decode(errors="replace"))
                room -= len(chunk)
                *finished, self.unfinished = (self.unfinished[-_LINE_BYTES:] + chunk).split(b"\n")
                for line in finished:
                    self.note(line)

    def note(self, data: bytes) -> None:
        if line := data[-_LINE_BYTES:].decode(errors="replace").strip():
            self.last = line
            for meaning, pattern in self._patterns.items():
                if meaning not in self.lines and pattern.search(line):
                    self.lines[meaning] = line


def _statuses(option: str, given: Statuses) -> list[int]:
    words = given if isinstance(given, list | tuple) else str(given).replace(",", " ").split()
    if not all(re.fullmatch(r"[1-9]\d{0,9}", str(word)) for word in words):
        raise InputError(f"option `{option}` is `{given}`; write exit statuses above 0, such as 1 or 1,255")
    return [int(word) for word in words]


def _pattern(meaning: Meaning, text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text)
    except (re.error, TypeError) as error:
        raise InputError(f"option `{meaning}_message` is `{text}`, which is no regular expression: {error}") from None
    if pattern.search(""):
        raise InputError(f"option `{meaning}_message` is `{text}`, which needs no text to match; write a message")
    return pattern
