"""Puts the shards of a run back together."""

from __future__ import annotations

import json
from collections.abc import Sequence

from msgspec.structs import replace

from slicecheck.results.busy import within_allowance
from slicecheck.results.run import Run
from slicecheck.support.errors import InputError


def merge(runs: Sequence[Run]) -> list[Run]:
    """One run for each adapter's shards. Runs that are not shards stay as they are."""
    groups: dict[object, list[Run]] = {}
    for i, run in enumerate(runs):
        adapter = json.dumps([run.adapter.name, run.adapter.options], sort_keys=True)
        groups.setdefault(adapter if run.selection.shard else i, []).append(run)
    return [_join(group) if group[0].selection.shard else group[0] for group in groups.values()]


def _join(shards: list[Run]) -> Run:
    first, name = shards[0], shards[0].adapter.name

    def traits(run: Run) -> dict[str, object]:
        return {
            "number of shards": _shard(run)[1],
            "selection": replace(run.selection, shard=None, maybe_old=0),
            "cases": run.corpus,
            "adapter version": run.adapter.version,
            "the adapter's source": run.adapter.source,
            "--disputed": run.disputed,
            "baseline": run.baseline and (run.baseline.entries, run.baseline.edition),
        }

    for shard in shards:
        for what, value in traits(shard).items():
            if value != traits(first)[what]:
                raise InputError(f"the shards of `{name}` are not from one run: they differ in {what}")
    numbers = [_shard(shard)[0] for shard in shards]
    count = _shard(first)[1]
    for number in {number for number in numbers if numbers.count(number) > 1}:
        raise InputError(f"shard {number}/{count} of `{name}` is given twice")
    results = sorted((result for shard in shards for result in shard.results), key=lambda result: result.id)
    return replace(
        first,
        # Two builds of one source often differ, so this is no reason to refuse.
        adapter=replace(first.adapter, builds=tuple(sorted({b for shard in shards for b in shard.adapter.builds}))),
        selection=replace(first.selection, shard=None, maybe_old=sum(shard.selection.maybe_old for shard in shards)),
        results=within_allowance(results),
        findings=(),  # each shard's know nothing of the others' failures
        allow_skips=all(shard.allow_skips for shard in shards),
        missing_shards=tuple(f"{number}/{count}" for number in range(1, count + 1) if number not in numbers),
    )


def _shard(run: Run) -> tuple[int, int]:
    assert run.selection.shard
    return run.selection.shard
