"""Turns what targets produced into a run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from slicecheck.results.outcome import GRADE, Outcome
from slicecheck.results.reply import Reply
from slicecheck.results.result import Result, result_of
from slicecheck.results.run import AdapterRecord, Run
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown
from slicecheck.support.text import counted
from slicecheck.tools.boards.boots import SILENT
from slicecheck.tools.boards.controls import controlled
from slicecheck.tools.boards.leftovers import LIST_FILE
from slicecheck.tools.boards.log import opens_inside, read_log
from slicecheck.tools.boards.manifest import Item, Manifest
from slicecheck.tools.boards.outputs import read_outputs
from slicecheck.tools.boards.rebuild import SUSPECT
from slicecheck.tools.boards.text import decoded

_HINTS = 6
_SPLIT = Reply("lost", "one log stops in this case, and another begins in it", reason=SUSPECT)


class Imported(NamedTuple):
    run: Run
    hints: list[str]  # how to complete it, or to trust it more


def import_run(manifest: Manifest, sources: Sequence[Path], name: str, disputed: str) -> Imported:
    """Where a case was run more than once, the worst result counts: no pass hides a failure.

    A gap in one source is filled by another, unless what is left of the case there suggests a failure.
    """
    head, items = manifest.head, manifest.items
    if head.kind == "gtest":
        raise InputError("a `gtest` export judges itself, and has nothing to import; run it with ctest")
    judged: dict[int, Result] = {}
    suspects: dict[int, Result] = {}
    versions: set[str] = set()
    maybe_old: set[int] = set()
    logs = {source: _read(source, manifest) for source in sources if not source.is_dir()}
    continued = {log: opens_inside(text, manifest) for log, text in logs.items()}
    for source in sources:
        own: dict[int, Result] = {}
        elsewhere = {number for other, number in continued.items() if other != source}
        if source in logs:
            replies = read_log(logs[source], shown(source), manifest, versions)
        else:
            replies = read_outputs(source, manifest, maybe_old)
        for number, reply in replies:
            if number in elsewhere and reply.message == SILENT.message:
                reply = _SPLIT
            result = _result(items[number - 1], reply, disputed)
            own[number] = max(own.get(number, result), result, key=_gravity)
            if reply.reason == SUSPECT:
                suspects[number] = result
        for number, result in own.items():
            judged[number] = max(judged.get(number, result), result, key=lambda r: (not _is_gap(r), _gravity(r)))
    suspects = {number: result for number, result in suspects.items() if not judged[number].failed}
    judged |= suspects
    results = {item.number: judged.get(item.number) or result_of(item.entry, _absent(item)) for item in items}
    adapter, cases = AdapterRecord(name, ", ".join(sorted(versions))), list(controlled(items, results))
    selection = replace(head.selection, maybe_old=len(maybe_old))
    run = Run(adapter, head.oracle, selection, cases, disputed, head.corpus, imported=head.kind)
    gaps = [] if run.complete else [item for item in items if item.place.image and _is_gap(results[item.number])]
    hints = _hints(gaps, {items[number - 1].place.image for number in suspects})
    if len(continued) > 1 and not run.complete:
        pieces = (log for log, number in continued.items() if number)
        hints += [f"{shown(log)} begins in mid-case. If it continues another log, join the two." for log in pieces]
    for folder in (source for source in sources if source.is_dir() and not (source / LIST_FILE).is_file()):
        hints.append(f"{shown(folder)} has no {LIST_FILE}, so only the files' times suggest that one run wrote them.")
    return Imported(run, hints)


def _read(log: Path, manifest: Manifest) -> str:
    text = decoded(read_bytes(log, limits.SERIAL_LOG_BYTES))
    if manifest.head.kind != "c":
        raise InputError(f"{shown(log)}: it is a file, but a `{manifest.head.kind}` export answers with a folder")
    return text


def _result(item: Item, reply: Reply, disputed: str) -> Result:
    result = result_of(item.entry, reply, like_interpreter=disputed == "interpreter")
    if reply.kind == "outputs" and reply.message and result.failed:  # only a part of the outputs came back
        return replace(result, detail=replace(result.detail, text=f"{result.detail.text} {reply.message}".strip()))
    return result


def _is_gap(result: Result) -> bool:
    return result.outcome == Outcome.NOT_RUN


def _gravity(result: Result) -> tuple[bool, bool, int]:
    return result.failed, _is_gap(result), GRADE.get(result.outcome, 0)


def _absent(item: Item) -> Reply:
    if item.place.left_out:
        return Reply("unsupported", f"left out of the export: {item.place.left_out}")
    if item.place.image:
        return Reply("lost", f"no log has case {item.number}, of image {item.place.image}")
    return Reply("lost", f"there are no output files in {item.place.folder}")


def _hints(gaps: list[Item], suspect_images: set[int]) -> list[str]:
    first: dict[int, int] = {}
    for item in gaps:
        first.setdefault(item.place.image, item.number)
    hints = [
        f"The log of image {image} may hide a failure. Run it again, and import the new log in place of the old."
        if image in suspect_images
        else f"To resume, run image {image} from case {number}, and import its log too, as a file of its own."
        for image, number in first.items()
    ]
    if len(hints) <= _HINTS:
        return hints
    return [*hints[: _HINTS - 1], f"{counted(len(hints) - _HINTS + 1, 'more image')} have cases left."]
