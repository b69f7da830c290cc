"""How many timeouts a busy machine may explain, in a run that several referees have judged in parts."""

from __future__ import annotations

from msgspec.structs import replace

from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result

BUSY_TIMEOUTS = 2


def within_allowance(results: list[Result]) -> list[Result]:
    """Each shard, and each of pytest's processes, forgives its own share. The timeouts past one share stand."""
    excess = {result.id for result in [r for r in results if r.busy][BUSY_TIMEOUTS:]}
    return [_timeout(result) if result.id in excess else result for result in results]


def _timeout(forgiven: Result) -> Result:
    return replace(
        forgiven,
        outcome=Outcome.TIMEOUT,
        side="",
        reason="",
        message=forgiven.unstable.removeprefix(f"{Outcome.TIMEOUT}: "),
        control=None,
        after=forgiven.busy,
        busy=None,
        unstable="",
        baseline=Standing.UNLISTED,
        entry=None,
    )
