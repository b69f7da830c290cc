"""The lines that the C runner prints: `@sc1 EXPORT CASE KIND FIELDS @CRC32`, anywhere in a line of a log."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

_NUMBER = r" (-?\d{1,10})"
_TEXT = r"(?: (.*))?"
_FIELDS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "start": _NUMBER + _TEXT,  # the image, the kernel's version. CASE is where it starts
        "begin": rf"(?:{_NUMBER})?",  # where its boot started, which release 0.1 did not print
        "shape": rf"{_NUMBER * 2}([ \d-]*)",  # the line's place in the run, the output, its lengths
        "data": rf"{_NUMBER * 2} ((?:[0-9a-f]{{2}})+)",  # the output, the offset, the bytes
        # The run, its status, the lines that it printed, whether all shapes were stated, the bytes that differ,
        # the outputs' checksum, the kernel's message.
        "ran": rf" ([01]) ([a-z-]+){_NUMBER * 4}{_TEXT}",
        "done": _NUMBER,  # the image
    }.items()
}
_RECORD = re.compile(r"(@sc1 ([0-9a-f]{12}) (-?\d{1,10}) ([a-z]{1,8})([ -?A-~]{0,250})) @([0-9a-f]{8})", re.ASCII)


class Line(NamedTuple):
    kind: str  # one of `_FIELDS`; `text` for a line that is not the runner's; `damaged` for one that was
    fields: tuple[str, ...] = ()
    export: str = ""
    number: int = 0


def read_lines(text: str, export_id: str) -> Iterator[Line]:
    remains = re.compile(f"@sc1|{export_id}")
    for line in (found[0] for found in re.finditer(r"[^\n]+", text)):
        at = 0
        for found in _RECORD.finditer(line):
            body, export, number, kind, rest, crc = found.groups()
            fields = _FIELDS[kind].fullmatch(rest) if kind in _FIELDS else None
            if fields and zlib.crc32(body.encode()) == int(crc, 16):
                if remains.search(line, at, found.start()):
                    yield Line("damaged")
                yield Line(kind, fields.groups(""), export, int(number))
                at = found.end()
        if remains.search(line, at):
            yield Line("damaged")
        elif not at and line.strip():
            yield Line("text", (line + "\n",))
