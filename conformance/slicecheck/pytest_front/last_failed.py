"""Remembers, beside pytest's own record for `--lf`, which failures may not show in a smaller run."""

from __future__ import annotations

from typing import Literal

import pytest

from slicecheck.results.run import Run

_KEY = "slicecheck/doubts"

Doubt = Literal["stateful", "unconfirmed"]  # it needed earlier calls, or was not seen to fail without them


def doubts(config: pytest.Config, suite: str) -> dict[str, Doubt]:
    """By case id."""
    return _stored(config).get(suite, {})


def remember(config: pytest.Config, suite: str, run: Run) -> None:
    """Only a whole run clears a case by passing it."""
    if not hasattr(config, "cache"):  # the plugin is turned off
        return
    whole = run.complete and not run.selection.deselected
    found = doubts(config, suite)
    for result in run.results:
        if result.after or result.may_need_others:
            found[result.id] = "stateful" if result.after else "unconfirmed"
        elif whole or result.failed:
            found.pop(result.id, None)
    config.cache.set(_KEY, _stored(config) | {suite: found})


def _stored(config: pytest.Config) -> dict[str, dict[str, Doubt]]:
    stored: dict[str, dict[str, Doubt]] = config.cache.get(_KEY, {})
    return stored
