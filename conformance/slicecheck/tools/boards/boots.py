"""Follows the boots of one image through a log. A boot is one run of the image, from a reset to its end or its death.

A boot prints its lines in a fixed order, so each line is given to a boot that waits for exactly that one. This also
sorts out boards that share a log. A line that no boot waits for goes to the nearest boot behind it, which has lost
lines, or else to a stray boot: its `start` line was lost, or the line is repeated or late.

Every boot must reach `done`. Where one does not, the case that it stops at is never a pass. It is a crash if nothing
else can explain it, and is otherwise suspect.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from slicecheck.results.reply import Reply
from slicecheck.tools.boards.manifest import Item
from slicecheck.tools.boards.rebuild import DAMAGED, SUSPECT, is_last, rebuild
from slicecheck.tools.boards.records import Line
from slicecheck.tools.boards.text import excerpt

_TEXT_LINES = 200  # kept from the start of what a case printed, and from its end
_STOPPED = Reply("lost", "a run stops here, and the log is too damaged to show if the kernel crashed", reason=SUSPECT)
SILENT = Reply("crash", "the log stops in this case: the kernel crashed or hung, unless the capture was ended early")


class Mixed(Exception):
    """Boards share the log, and it cannot be told what became of one."""


class _Phase(IntEnum):
    BEGIN = 0
    FIRST_RUN = 1
    SECOND_RUN = 2


class _Position(NamedTuple):
    """The line that a boot waits for."""

    case: int  # its place in the image; one past the last stands for `done`
    phase: _Phase = _Phase.BEGIN


@dataclass(eq=False)
class _Boot:
    at: _Position
    stray: bool = False
    begun: int = 0  # cases
    doubtful: bool = False  # lines were lost just before its last one, or may have been after it
    restarted: bool = False  # a `start` line followed its last one
    lines: list[Line] = field(default_factory=list)  # of the case that it is in
    text: list[str] = field(default_factory=list)

    def details(self) -> int:
        """How many different `shape` and `data` lines it has seen in its present run."""
        return len(set(takewhile(lambda line: line.kind != "ran", reversed(self.lines))))


class Boots:
    def __init__(self, items: list[Item]) -> None:
        self._items, self._numbers = items, [item.number for item in items]
        self._waiting: dict[_Position, list[_Boot]] = {}
        self._latest: _Boot | None = None  # the one that printed last
        self._previous: Line | None = None
        self._starts: set[int] = set()  # the places from which boots started
        self._unended: Counter[int] = Counter()  # by place: `begin` lines, less last lines
        self._mixed = False

    def overhear(self, line: Line) -> None:
        """Text that is not the runner's, or what is left of a line that was."""
        if boot := self._latest:
            boot.doubtful |= line.kind == "damaged"
            if boot.at.phase != _Phase.BEGIN:
                boot.text += line.fields
                del boot.text[_TEXT_LINES:-_TEXT_LINES]

    def take(self, line: Line) -> Iterator[tuple[int, Reply]]:
        """Yields the replies of the cases that the line ends."""
        repeated, self._previous = line == self._previous, line
        case = len(self._items) if line.kind == "done" else bisect_left(self._numbers, line.number)
        if line.kind == "start":
            self._start(case)
            return
        if line.kind == "begin" and line.fields[0]:  # it says where its boot started, in case that line was lost
            first = bisect_left(self._numbers, int(line.fields[0]))
            if first not in self._starts:
                self._start(first)
        if line.kind in ("shape", "data") and (inside := self._inside(case)):
            for each in inside:  # the checksum in a `ran` line tells whose it was
                each.lines.append(line)
            return
        wanted = _Position(case, _phase(line))
        # The only line that a restart can repeat is the first of a boot.
        may_restart = line.kind == "begin" and self._latest and self._latest.begun == 1
        if repeated and wanted not in self._waiting and not may_restart:
            return
        boot = self._claim(wanted)
        if boot.at.case < case and boot.at.phase != _Phase.BEGIN:
            yield from self._close(boot, _STOPPED if boot.restarted else DAMAGED)
        elif boot.at.case < case and boot.restarted and boot.at.case not in self._starts:
            yield from self._close(boot, _STOPPED)
        boot.doubtful, boot.restarted, boot.at = boot.at != wanted, False, wanted
        yield from self._advance(boot, line)

    def unfinished(self) -> Iterator[tuple[int, Reply]]:
        """The cases at which boots stopped, once the log has ended. Raises Mixed."""
        for boot in (boot for boots in self._waiting.values() for boot in boots):
            case = boot.at.case
            if boot.at.phase != _Phase.BEGIN:
                yield from self._close(boot, self._death(boot))
            elif case < len(self._items) and not self._may_pause(boot):
                yield from self._close(boot, _STOPPED)  # the next case's `begin` may be all that is lost

    def _start(self, case: int) -> None:
        if boot := self._latest:
            boot.restarted = True
            # A target that resumes further on had begun another case, whose lines are lost.
            boot.doubtful |= case > boot.at.case + 1
        self._starts.add(case)
        self._latest = _Boot(_Position(case))
        self._waiting.setdefault(self._latest.at, []).append(self._latest)

    def _inside(self, case: int) -> list[_Boot]:
        phases = (_Phase.FIRST_RUN, _Phase.SECOND_RUN)
        return [boot for phase in phases for boot in self._waiting.get(_Position(case, phase), ())]

    def _claim(self, wanted: _Position) -> _Boot:
        """The boot that a line belongs to, which then no longer waits."""
        at = wanted if wanted in self._waiting else max((at for at in self._waiting if at < wanted), default=None)
        if at is None:
            return _Boot(wanted, stray=self._latest is not None)
        # Of boots that wait alike, the one that has seen most of the run, and else the latest.
        boot = max(reversed(self._waiting[at]), key=_Boot.details)
        self._waiting[at].remove(boot)
        if not self._waiting[at]:
            del self._waiting[at]
        self._mixed |= at == wanted and boot is not self._latest and not boot.stray
        return boot

    def _advance(self, boot: _Boot, line: Line) -> Iterator[tuple[int, Reply]]:
        self._latest, case = boot, boot.at.case
        if line.kind == "done":
            return
        if line.kind == "begin":
            boot.begun += 1
            self._unended[case] += 1
        else:
            boot.lines.append(line)
        if is_last(line):
            self._unended[case] -= 1
            yield from self._close(boot)
            boot.at = _Position(case + 1)
        else:
            boot.at = _Position(case, _Phase.SECOND_RUN if line.kind == "ran" else _Phase.FIRST_RUN)
        self._waiting.setdefault(boot.at, []).append(boot)

    def _may_pause(self, boot: _Boot) -> bool:
        """Between two cases: the log ends there, another boot goes on from there, or this was only a stray line."""
        if boot is self._latest:
            return True
        return boot.at.case in self._starts if boot.begun else boot.stray

    def _death(self, boot: _Boot) -> Reply:
        if boot.stray or self._unended[boot.at.case] <= 0:
            return _STOPPED
        if boot.restarted:
            crash = Reply("crash", "the target restarted in this case: the kernel crashed or hung")
            return _STOPPED if boot.doubtful else crash
        if boot is self._latest:
            return DAMAGED if boot.doubtful else SILENT
        if self._mixed and not boot.doubtful:
            raise Mixed(f"one of them stops in case {self._numbers[boot.at.case]}, which may have crashed")
        return _STOPPED

    def _close(self, boot: _Boot, *instead_of_end: Reply) -> Iterator[tuple[int, Reply]]:
        item, log = self._items[boot.at.case], excerpt("".join(boot.text))
        for reply in (*instead_of_end, *rebuild(item.entry, boot.lines)):
            yield item.number, reply._replace(log=log)
        boot.lines, boot.text = [], []


def _phase(line: Line) -> _Phase:
    if line.kind in ("begin", "done"):
        return _Phase.BEGIN
    return _Phase.SECOND_RUN if line.kind == "ran" and line.fields[0] == "1" else _Phase.FIRST_RUN
