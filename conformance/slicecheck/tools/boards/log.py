"""Reads a serial log: which case each line belongs to, and whether a case that never ends crashed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from slicecheck.results.reply import Reply
from slicecheck.support.errors import InputError
from slicecheck.tools.boards.manifest import Item, Manifest
from slicecheck.tools.boards.rebuild import DAMAGED, is_last, rebuild
from slicecheck.tools.boards.records import Line, read_lines
from slicecheck.tools.boards.text import excerpt

_TEXT_LINES = 200  # kept from the start of what a case printed, and from its end


@dataclass
class _Attempt:
    """A case that has begun."""

    item: Item
    lines: list[Line] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    doubtful: bool = False  # a line that could not be read may have been its last

    def signed(self, reply: Reply) -> tuple[int, Reply]:
        return self.item.number, reply._replace(log=excerpt("".join(self.text)))

    def crash(self, how: str) -> tuple[int, Reply]:
        return self.signed(DAMAGED if self.doubtful else Reply("crash", f"{how}: the kernel crashed or hung"))


def read_log(text: str, name: str, manifest: Manifest, versions: set[str]) -> Iterator[tuple[int, Reply]]:
    """Each reply with its case's number; a case can have several. Adds the kernel's versions to `versions`."""
    items = {item.number: item for item in manifest.items if "image" in item.place}
    running: dict[int, _Attempt] = {}  # by image, since boards may share a log
    reached: dict[int, int] = {}  # by image: the last case that is known to be over since its start
    crashes: dict[int, tuple[int, Reply]] = {}  # held back, in case more lines of the case follow
    found = False
    for line in read_lines(text, manifest.id):
        if line.kind in ("text", "damaged"):
            for attempt in running.values():
                attempt.text += line.fields
                del attempt.text[_TEXT_LINES:-_TEXT_LINES]
                attempt.doubtful |= line.kind == "damaged"
            continue
        if line.export != manifest.id:
            raise InputError(f"{name}: the log is from another export, {line.export}, not from {manifest.id}")
        found = True
        if line.kind in ("start", "done"):
            image = int(line.fields[0])
            reached[image] = 0 if line.kind == "start" else len(manifest.items)
            versions.update(filter(None, line.fields[1:]))
            if last := running.pop(image, None):
                # A target that resumes further on had begun another case, whose lines are lost.
                later = line.number - 1 > last.item.number and line.number - 1 in items
                last.doubtful |= line.kind == "done" or later
                crashes[last.item.number] = last.crash("the target restarted in this case")
            continue
        if line.number not in items:  # printed after the kernel wrote over the runner's variables
            continue
        image = items[line.number].place["image"]
        if (crash := crashes.pop(line.number, None)) and line.kind == "begin":
            yield crash
        if image in running and running[image].item.number != line.number:
            yield running.pop(image).signed(DAMAGED)
        attempt = running.setdefault(image, _Attempt(items[line.number]))
        attempt.doubtful = line.number <= reached.get(image, 0)  # a line that comes late, or twice
        if line.kind != "begin":
            attempt.lines.append(line)
        if is_last(line):
            reached[image] = max(line.number, reached.get(image, 0))
            yield from map(attempt.signed, rebuild(attempt.item.entry, running.pop(image).lines))
    if not found:
        raise InputError(f"{name}: there is no intact line of the runner in it; such a line starts with `@sc1`")
    yield from crashes.values()
    yield from (attempt.crash("the log stops in this case") for attempt in running.values())
