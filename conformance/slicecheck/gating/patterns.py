"""Writes a set of cases down briefly: as a filter with exceptions, or as a list of id patterns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.induction import Index
from slicecheck.results.result import Result


class Patterns:
    """Sets of cases are an `Index`'s: ints with one bit for each result. A case in neither set may go either way."""

    def __init__(self, results: list[Result]) -> None:
        self.results, self.index = results, Index(results)
        members: dict[str, list[int]] = {}
        for i, result in enumerate(results):
            for pattern in _wider(result.id):
                members.setdefault(pattern, []).append(i)
        self._wide = {pattern: self.index.bits(places) for pattern, places in members.items() if len(places) > 1}

    def where(self, test: Callable[[Result], object]) -> int:
        return self.index.bits(i for i, result in enumerate(self.results) if test(result))

    def named(self, ids: Collection[str]) -> int:
        return self.where(lambda result: result.id in ids)

    def members(self, cases: int) -> list[Result]:
        return [self.results[i] for i in self.index.positions(cases)]

    def select(self, start: Filter, wanted: int, unwanted: int) -> tuple[Filter, tuple[str, ...]]:
        """A filter within `start`, and its exceptions: the shortest pair that takes the wanted and no unwanted."""
        options: list[tuple[Filter, tuple[str, ...]]] = []
        for rule in (start, self.index.envelope(wanted, unwanted, start)[1].filter):
            too_many = self.index.taken(rule) & unwanted
            options.append((rule, self.ids(too_many, wanted)))
            options.append((replace(rule, match=self.ids(wanted, too_many)), ()))
        return min(options, key=lambda option: len(option[0].to_keys()) + len(option[0].match) + len(option[1]))

    def ids(self, wanted: int, unwanted: int) -> tuple[str, ...]:
        """For each wanted case, the widest pattern that takes no unwanted one, or else its id."""
        patterns: dict[str, None] = {}
        for result in self.members(wanted):
            shared = (p for p in _wider(result.id) if (self._wide.get(p, 0) & wanted).bit_count() > 1)
            patterns[next((p for p in shared if not self._wide[p] & unwanted), result.id)] = None
        return tuple(patterns)


def _wider(id: str) -> Iterator[str]:
    """Patterns that take this id, the widest first: its folders, its file, its variants."""
    yield from (id[: i + 1] + "*" for i, character in enumerate(id) if character in "/[")
