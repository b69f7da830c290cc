"""The order in which failures are shrunk. The time may end at any point, so what tells most for its cost is first."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from slicecheck.diagnosis.failures import Failure
from slicecheck.results.outcome import Outcome

# Silent wrong answers matter most. A crash costs a new worker at each step, and a hang its time limit.
_PRICES = {
    Outcome.WRONG: 1,
    Outcome.REFUSED: 2,
    Outcome.ERROR: 2,
    Outcome.CRASH: 3,
    Outcome.ACCEPTED: 5,
    Outcome.TIMEOUT: 20,
}
_SAMPLE = 20  # failures of a kind, which tell how many are still wanted


def kinds(failures: Iterable[Failure]) -> list[tuple[float, list[Failure]]]:
    """Those of each operator and manner, with the time of their first turn, in that order.

    Among operators that fail alike, splits go first: slices can then be asked for their pieces, which saves shrinking.
    """
    groups: dict[object, list[Failure]] = {}
    for failure in sorted(failures, key=lambda f: (not f.case.params.OUTPUTS_FIELD, f.case.op)):
        groups.setdefault((failure.case.op, _way(failure)), []).append(failure)
    sizes = Counter(_way(failure) for group in groups.values() for failure in group)
    firsts = ((_wait(group[0], sizes[_way(group[0])]), group) for group in groups.values())
    return sorted(firsts, key=lambda first: first[0])


def in_turn(failures: Iterable[Failure], wanted: Callable[[Failure], object]) -> Iterator[Failure]:
    """Each kind gives its next failure that is still `wanted`. The more of those it has, the sooner it goes again."""
    waiting = [(due, place, group) for place, (due, group) in enumerate(kinds(failures))]
    while waiting:
        due, place, group = heapq.heappop(waiting)
        rest = iter(group)
        if failure := next(filter(wanted, rest), None):
            yield failure
            left = list(rest)
            every = 1 + len(left) // _SAMPLE
            count = every * len(list(filter(wanted, left[::every])))
            heapq.heappush(waiting, (due + _wait(failure, max(1, count)), place, left))


def _way(failure: Failure) -> object:
    return failure.manner, bool(failure.case.context)


def _wait(failure: Failure, alike: int) -> float:
    """Only whole seconds count, so that the order is the same from run to run."""
    return _PRICES[failure.result.outcome] * max(1, int(failure.result.seconds)) / math.log2(1 + alike)
