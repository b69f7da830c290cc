"""Reads a serial log: which image and case each line belongs to."""

from __future__ import annotations

from collections.abc import Iterator

from slicecheck.results.reply import Reply
from slicecheck.support.errors import InputError
from slicecheck.tools.boards.boots import Boots, Mixed
from slicecheck.tools.boards.manifest import Item, Manifest
from slicecheck.tools.boards.records import read_lines


def read_log(text: str, name: str, manifest: Manifest, versions: set[str]) -> Iterator[tuple[int, Reply]]:
    """Each reply with its case's number; a case can have several. Adds the kernel's versions to `versions`."""
    image_of = {item.number: item.place.image for item in manifest.items}
    items: dict[int, list[Item]] = {}
    for item in (item for item in manifest.items if item.place.image):
        items.setdefault(item.place.image, []).append(item)
    images: dict[int, Boots] = {}
    found = False
    for line in read_lines(text, manifest.id):
        if line.kind in ("text", "damaged"):
            for boots in images.values():
                boots.overhear(line)
            continue
        if line.export != manifest.id:
            raise InputError(f"{name}: the log is from another export, {line.export}, not from {manifest.id}")
        found = True
        image = int(line.fields[0]) if line.kind in ("start", "done") else image_of.get(line.number, 0)
        if image not in items:  # printed after the kernel wrote over the runner's variables
            continue
        if line.kind == "start" and line.fields[1]:
            versions.add(line.fields[1])
        if image not in images:
            images[image] = Boots(items[image])
        yield from images[image].take(line)
    if not found:
        raise InputError(f"{name}: there is no intact line of the runner in it; such a line starts with `@sc1`")
    for image, boots in images.items():
        try:
            yield from boots.unfinished()
        except Mixed as error:
            mixed = f"{name}: it mixes the lines of two runs of image {image}, and {error}"
            raise InputError(f"{mixed}; run it again, with a log for each board") from None


def opens_inside(text: str, manifest: Manifest) -> int | None:
    """The number of the case in whose middle the log begins, if it does."""
    first = next((line for line in read_lines(text, manifest.id) if line.export), None)
    return first.number if first and first.kind not in ("start", "begin", "done") else None
