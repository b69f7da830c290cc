"""What the page unpacks only to search or to open a case: each result's words, log and excerpts, as far as they fit."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from slicecheck.reporting.page.packing import pack
from slicecheck.reporting.summary import Summary
from slicecheck.results.result import Result

_EXAMPLES = 5  # the smallest cases of each cause, which keep everything for longest
_NONE, _LEFT_OUT = -1, -2  # in place of a place in the table


class Need(IntEnum):
    """The last are the first to be left out."""

    EXAMPLE = 0
    WORDS = 1
    FAILURES_LOG = 2
    EXCERPTS = 3
    OTHER_LOG = 4


class Layer(NamedTuple):
    """What one result has to show of one kind."""

    need: Need
    rank: int  # of its result, within its cause
    case: int
    run: int
    name: str  # words, log or excerpts
    value: Hashable


def pack_details(summaries: Sequence[Summary], ids: list[str], room: int) -> str:
    """At most `room` bytes. Results share equal values, so those are kept or left out together."""
    numbers = {id: number for number, id in enumerate(ids)}
    parts = [
        Layer(Need.EXAMPLE if result.failed and rank < _EXAMPLES else need, rank, numbers[result.id], run, layer, value)
        for run, summary in enumerate(summaries)
        for rank, result in _ranked(summary)
        for need, layer, value in _layers(result)
    ]
    parts.sort()
    firsts: dict[Hashable, int] = {}
    origins = [firsts.setdefault(part.value, i) for i, part in enumerate(parts)]
    kept = list(firsts.values())
    while True:
        table = sorted(kept, key=lambda i: (parts[i].name, parts[i].case))  # neighbours are alike, and compress well
        places = {origin: place for place, origin in enumerate(table)}
        runs = [{layer: [_NONE] * len(ids) for layer in ("words", "log", "excerpts")} for _ in summaries]
        for part, origin in zip(parts, origins, strict=True):
            runs[part.run][part.name][part.case] = places.get(origin, _LEFT_OUT)
        packed = pack({"table": [parts[i].value for i in table], "runs": runs})
        if len(packed) <= room or not kept:
            return packed
        kept = kept[: int(len(kept) * min(0.8, 0.9 * room / len(packed)))]


def _ranked(summary: Summary) -> Iterator[tuple[int, Result]]:
    for cause in summary.causes:
        yield from enumerate(cause.members)
    others = (r for r in summary.run.results if (r.message or r.log or r.unstable or r.control) and not r.failed)
    yield from enumerate(others, _EXAMPLES)


def _layers(result: Result) -> Iterator[tuple[Need, str, Hashable]]:
    detail = result.detail
    words = result.message, detail.text, result.unstable, result.control, result.after, result.confirmed
    if any(words):
        yield Need.WORDS, "words", words
    if result.log:
        yield Need.FAILURES_LOG if result.failed else Need.OTHER_LOG, "log", result.log
    if detail.input:
        tensors = detail.input, detail.expected, detail.actual, detail.read
        yield Need.EXCERPTS, "excerpts", (detail.output, *tensors, detail.model)
