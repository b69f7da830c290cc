"""Turns what targets produced into a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import Reply
from slicecheck.results.result import Result, result_of
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown
from slicecheck.tools.boards.log import read_log
from slicecheck.tools.boards.manifest import Item, Manifest
from slicecheck.tools.boards.outputs import read_outputs
from slicecheck.tools.boards.text import decoded


def import_run(manifest: Manifest, sources: Sequence[Path], name: str, disputed: str) -> Run:
    """Where a case was run more than once, the worst result counts: no pass hides a failure."""
    judged: dict[int, Result] = {}
    versions: set[str] = set()
    for number, reply in (pair for source in sources for pair in _replies(source, manifest, versions)):
        result = result_of(manifest.items[number - 1].entry, reply, like_interpreter=disputed == "interpreter")
        if reply.kind == "outputs" and reply.message and result.failed:  # only a part of the outputs came back
            told = replace(result.detail, text=f"{result.detail.text} {reply.message}".strip())
            result = replace(result, detail=told)
        if number not in judged or _weight(result) > _weight(judged[number]):
            judged[number] = result
    results = [judged.get(item.number) or result_of(item.entry, _absent(item)) for item in manifest.items]
    adapter = AdapterRecord(name, ", ".join(sorted(versions)))
    return Run(adapter, manifest.oracle, manifest.selection, results, disputed, manifest.corpus, imported=manifest.kind)


def resume_hints(manifest: Manifest, run: Run) -> list[str]:
    """For each image that has cases left to run, where to start it."""
    first: dict[int, int] = {}
    for item, result in zip(manifest.items, run.results, strict=True):
        if result.outcome == Outcome.NOT_RUN and "image" in item.place:
            first.setdefault(item.place["image"], item.number)
    hints = [f"To resume, run image {image} from case {n}, and import its log too." for image, n in first.items()]
    return hints if len(hints) <= 6 else [*hints[:5], f"{len(hints) - 5} more images have cases left."]


def _replies(source: Path, manifest: Manifest, versions: set[str]) -> Iterator[tuple[int, Reply]]:
    if source.is_dir():
        return read_outputs(source, manifest)
    text = decoded(read_bytes(source, limits.SERIAL_LOG_BYTES))
    if manifest.kind != "c":
        raise InputError(f"{shown(source)}: it is a file, but a `{manifest.kind}` export answers with a folder")
    return read_log(text, shown(source), manifest, versions)


def _weight(result: Result) -> tuple[bool, bool, bool]:
    return result.failed, result.outcome == Outcome.SKIPPED, result.outcome != Outcome.NOT_RUN


def _absent(item: Item) -> Reply:
    if "left_out" in item.place:
        return Reply("unsupported", f"left out of the export: {item.place['left_out']}")
    if "image" in item.place:
        return Reply("lost", f"no log has case {item.number}, of image {item.place['image']}")
    return Reply("lost", f"there are no output files in {item.place.get('folder')}")
