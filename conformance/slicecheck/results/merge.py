"""Puts the shards of a run back together."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace

from slicecheck.results.run import Run
from slicecheck.support.errors import InputError


def merge(runs: Sequence[Run]) -> list[Run]:
    """One run for each adapter's shards. Runs that are not shards stay as they are."""
    groups: dict[object, list[Run]] = {}
    for i, run in enumerate(runs):
        adapter = json.dumps([run.adapter["name"], run.adapter["options"]], sort_keys=True)
        groups.setdefault(adapter if run.selection.get("shard") else i, []).append(run)
    return [_join(group) if group[0].selection.get("shard") else group[0] for group in groups.values()]


def _join(shards: list[Run]) -> Run:
    first, name = shards[0], shards[0].adapter["name"]

    def traits(run: Run) -> dict[str, object]:
        selection = {key: value for key, value in run.selection.items() if key != "shard"}
        return {
            "number of shards": run.selection["shard"][1],
            "selection": selection,
            "cases": run.corpus,
            "adapter version": run.adapter["version"],
            "--disputed": run.disputed,
            "baseline": run.baseline.get("entries"),
        }

    for shard in shards:
        for what, value in traits(shard).items():
            if value != traits(first)[what]:
                raise InputError(f"the shards of `{name}` are not from one run: they differ in {what}")
    numbers = [shard.selection["shard"][0] for shard in shards]
    count = first.selection["shard"][1]
    for number in {number for number in numbers if numbers.count(number) > 1}:
        raise InputError(f"shard {number}/{count} of `{name}` is given twice")
    return replace(
        first,
        selection={key: value for key, value in first.selection.items() if key != "shard"},
        results=sorted((result for shard in shards for result in shard.results), key=lambda result: result.id),
        allow_skips=all(shard.allow_skips for shard in shards),
        missing_shards=[f"{number}/{count}" for number in range(1, count + 1) if number not in numbers],
    )
