"""Writes a selection as a folder that a target can use without Python."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from slicecheck.corpus.selection import Corpus, Selection
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.support.progress import progress
from slicecheck.support.text import counted
from slicecheck.tools.boards import gtest, host, images
from slicecheck.tools.boards.controls import in_order, with_their_controls
from slicecheck.tools.boards.folders import write_folders
from slicecheck.tools.boards.images import Capacity
from slicecheck.tools.boards.manifest import NAME, Destination, Head, ImageRecord, Item, Kind, Manifest
from slicecheck.tools.boards.staging import staged

# Bytes of source. A compiler needs many times as much memory, and far more for code than for a table.
HUGE_SOURCE, HUGE_TESTS = 64 << 20, 16 << 20
_NAMED = 20


def export(
    selection: Selection,
    kind: Kind,
    out: Path,
    capacity: Capacity,
    *,
    models: bool,
    circle: bool,
    warn: Callable[[str], object],
) -> str:
    """Returns the summary to print."""
    corpus = selection.load(models=models or kind == "tflite")
    items = with_their_controls(corpus.entries) if kind != "gtest" else in_order(corpus.entries)
    entries = progress((item.entry for item in items), len(items), "export")
    with staged(out) as stage:
        if kind == "c":
            places, dealt = images.deal(entries, capacity, models)
            records = tuple(image.record(capacity) for image in dealt)
            files = (*images.SOURCES, *host.FILES, *(record.file for record in records))
            manifest = _manifest(corpus, kind, items, places, {"models": models, **vars(capacity)}, files, records)
            if (size := max(image.source_size for image in dealt)) > HUGE_SOURCE:
                warn(_too_large(size, "Give --flash to deal the cases into several images, or select fewer"))
            images.write_sources(stage, dealt, manifest, models)
            host.write_host(stage, manifest)
        elif kind == "gtest":
            places, text = gtest.source(entries, bool(selection.profile))
            manifest = _manifest(corpus, kind, items, places, {}, gtest.FILES)
            if len(text) > HUGE_TESTS:
                warn(_too_large(len(text), "Select less, such as with --without large --budget 300"))
            gtest.write_sources(stage, text)
        else:
            places = write_folders(entries, stage, kind, circle)
            manifest = _manifest(corpus, kind, items, places, {"circle": circle} if kind == "tflite" else {})
        (stage / NAME).write_text(manifest.dump(), "ascii", newline="\n")
    return _summary(manifest, out)


def _manifest(
    corpus: Corpus,
    kind: Kind,
    items: list[Item],
    places: list[Destination],
    options: dict[str, bool | int | None],
    files: tuple[str, ...] = (),
    records: tuple[ImageRecord, ...] = (),
) -> Manifest:
    placed = [replace(item, place=place) for item, place in zip(items, places, strict=True)]
    if len(left_out := _left_out(placed)) == len(corpus.entries):
        raise InputError("none of the selected cases can be exported", *left_out[:_NAMED])
    return Manifest.of(Head(kind, corpus.oracle, corpus.digest, corpus.selection, options, files, records), placed)


def _left_out(items: list[Item]) -> list[str]:
    return [f"{i.entry.case.id}: {i.place.left_out}" for i in items if i.place.left_out and not i.is_control]


def _too_large(size: int, advice: str) -> str:
    return f"Warning: writing a source file of some {size >> 20:,} MB, which a compiler may not manage. {advice}."


def _summary(manifest: Manifest, out: Path) -> str:
    left_out, head = _left_out(manifest.items), manifest.head
    selected = sum(not item.is_control for item in manifest.items)
    lines = [f"Export {manifest.id}: {selected - len(left_out):,} of {counted(selected, 'case')} in {shown(out)}"]
    if controls := sum(item.is_control and not item.place.left_out for item in manifest.items):
        lines[0] += f", with {counted(controls, 'control')}"
    lines += (
        f"  {image.file}: cases {image.first} to {image.last}, {image.flash:,} bytes of flash, {image.ram:,} of RAM"
        for image in head.images
    )
    if count := head.selection.need_models:
        lines.append(f"Not tested: {counted(count, 'case')} in a context, which only `tflite` and --models take")
    if left_out:
        fate = "" if head.kind == "gtest" else ", and skipped on import"
        lines += [f"Left out{fate}: {len(left_out):,}", *(f"  {x}" for x in left_out[:_NAMED])]
    if len(left_out) > _NAMED:
        lines.append(f"  and {len(left_out) - _NAMED:,} more, marked `left_out` in {shown(out / NAME)}")
    return "\n".join(lines)
