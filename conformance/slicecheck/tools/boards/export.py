"""Writes a selection as a folder that a target can use without Python."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import msgspec

from slicecheck.corpus.selection import Selection
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.support.progress import progress
from slicecheck.tools.boards.folders import write_folders
from slicecheck.tools.boards.images import SOURCES, Budget, deal, write_sources
from slicecheck.tools.boards.manifest import NAME, Item, dump_manifest
from slicecheck.tools.boards.staging import staged
from sliceoracle.classes import CaseClass

KINDS = ("npy", "tflite", "c")
_NAMED = 20


def export(selection: Selection, kind: str, out: Path, budget: Budget, *, models: bool, circle: bool) -> str:
    """Returns the summary to print."""
    corpus = selection.load()
    # Valid cases first, as in any run: what an illegal call does to memory must not fall on them.
    ordered = sorted(corpus.entries, key=lambda entry: entry.golden.klass != CaseClass.VALID)
    entries = progress(ordered, len(ordered), "export")
    head: dict[str, Any] = {"kind": kind, "oracle": corpus.oracle, "corpus": corpus.digest}
    head["selection"] = msgspec.to_builtins(corpus.selection)
    with staged(out) as stage:
        if kind == "c":
            items, images = deal(entries, budget, models)
            head["options"] = {"models": models, **vars(budget)}
            head["files"] = [*SOURCES, *(image.file for image in images)]
            head["images"] = [image.to_json(budget) for image in images]
        else:
            items = write_folders(entries, stage, kind, circle)
            head |= {"options": {"circle": circle} if kind == "tflite" else {}, "files": []}
        left_out = [item for item in items if "left_out" in item.place]
        if len(left_out) == len(items):
            raise InputError("none of the selected cases can be exported", *_named(left_out[:_NAMED]))
        id, text = dump_manifest(head, items)
        if kind == "c":
            write_sources(stage, images, id, models)
        (stage / NAME).write_text(text, "ascii", newline="\n")
    lines = [f"Export {id}: {len(items) - len(left_out):,} of {len(items):,} cases are in {shown(out)}"]
    lines += (
        "  {file}: cases {first} to {last}, {flash:,} bytes of flash, {ram:,} of RAM".format(**image)
        for image in head.get("images", ())
    )
    if left_out:
        lines += [f"Left out, and skipped on import: {len(left_out):,}", *(f"  {x}" for x in _named(left_out[:_NAMED]))]
    if len(left_out) > _NAMED:
        lines.append(f"  and {len(left_out) - _NAMED:,} more, marked `left_out` in {shown(out / NAME)}")
    return "\n".join(lines)


def _named(items: list[Item]) -> list[str]:
    return [f"{item.entry.case.id}: {item.place['left_out']}" for item in items]
