"""Which of a bug's failures, and of the calls that pass, meet each condition that one call meets.

A set of calls is an int with one bit for each, so that thousands of conditions are quickly tried together.
"""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from slicecheck.diagnosis.details import Details, details_of, is_place
from slicecheck.diagnosis.induction import as_bits
from slicecheck.diagnosis.table import Table
from slicecheck.diagnosis.traits import Needs, Traits

_EACH = 3  # details of one axis or run, at most


def telling(passing: Sequence[Traits], failing: Sequence[Traits]) -> Sequence[Traits]:
    """An empty output escapes most bugs, whatever else its call has."""
    if any("empty-output" in call.features for call in failing):
        return passing
    return [call for call in passing if "empty-output" not in call.features]


class Ledger:
    def __init__(self, failing: Sequence[Traits], passing: Sequence[Traits]) -> None:
        self._calls = [*failing, *passing]
        self.failing = (1 << len(failing)) - 1
        self.passing = (1 << len(self._calls)) - 1 - self.failing
        self._parts: dict[Details, int] = defaultdict(int)
        for place, call in enumerate(self._calls):
            for details in details_of(call.case):
                self._parts[details] |= 1 << place

    @functools.cached_property
    def _table(self) -> Table:
        return Table(self._calls)

    def conditions(self, call: Traits, enough: Callable[[int], bool]) -> Iterator[tuple[Needs, int]]:
        """Each of its features, sizes, terms and details, with the calls that have it, if those are `enough`."""
        for needs in Needs.shared_by([call]).each():
            if enough(calls := as_bits(self._table.meeting(needs))):
                yield needs, calls
        yield from ((Needs(details=(wanted,)), calls) for wanted, calls in self.details(call, enough))

    def details(self, call: Traits, enough: Callable[[int], bool]) -> Iterator[tuple[Details, int]]:
        """Each few that one of its axes or runs has, with the calls that have them, if those are `enough`."""

        def grown(wanted: Details, more: list[str], parts: dict[Details, int]) -> Iterator[tuple[Details, int]]:
            for number, words in enumerate(more):
                own = {details: calls for details, calls in parts.items() if words in details}
                if (wanted or not is_place(words)) and enough(calls := functools.reduce(operator.or_, own.values(), 0)):
                    yield wanted | {words}, calls
                    if len(wanted) + 1 < _EACH and not is_place(words):
                        yield from grown(wanted | {words}, more[number + 1 :], own)

        for ours in sorted(details_of(call.case), key=sorted):
            seen: dict[Details, int] = defaultdict(int)  # without the other details, most are equal
            for details, calls in self._parts.items():
                seen[details & ours] |= calls
            yield from grown(frozenset(), sorted(ours, key=lambda words: (is_place(words), len(words), words)), seen)
