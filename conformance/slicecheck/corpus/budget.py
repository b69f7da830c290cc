"""The strongest cases of a selection: those that together have the most traits."""

from __future__ import annotations

import functools
import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from slicecheck.corpus.budget_traits import Trait, traits
from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import Golden
from sliceoracle.classes import CaseClass

EntryT = TypeVar("EntryT", bound=tuple[Case, Golden])

ORDER_FILE = Path(__file__).with_name("budget_order.txt")
_COMMON = ("float32", "int8", "uint8", "int16", "int32")  # few kernels skip these

# Worths are integers, so that sums are the same in any order and on any machine.
_TRAIT = 1 << 30
_PATH = _TRAIT << 12  # a dtype or a rank in one operator: worth more than all of a case's traits
_PRESENT = _PATH << 12  # an operator, a dtype or a rank


def strongest(entries: Sequence[EntryT], count: int) -> list[EntryT]:
    """The strongest first. The choice does not depend on the order of `entries`, and a larger count only adds to it."""
    mixed = sorted(entries, key=lambda entry: (zlib.crc32(entry[0].id.encode()), entry[0].id))  # for ties
    return [mixed[place] for place in itertools.islice(_greedy(mixed), min(count, len(mixed)))]


def early(entry: tuple[Case, Golden]) -> int:
    """A sort key that puts the strongest bundled cases first. All other cases are equal."""
    return _order().get(entry[0].id, 0)


@functools.cache
def _order() -> dict[str, int]:
    ids = ORDER_FILE.read_text(encoding="utf-8").splitlines()[1:]
    return {id: place - len(ids) for place, id in enumerate(ids)}


def _greedy(entries: Sequence[tuple[Case, Golden]]) -> Iterator[int]:
    """Takes, again and again, the case whose traits are worth the most for its cost."""
    rows, worths = _numbered(entries)
    lists: list[list[int]] = [[] for _ in worths]
    for place, row in enumerate(rows):
        for trait in row:
            lists[trait].append(place)
    holders = [np.array(places) for places in lists]
    gains = np.array([sum(map(worths.__getitem__, row)) for row in rows], np.int64)
    costs = np.array([_cost(case) for case, _ in entries])
    left, seen = list(worths), [0] * len(worths)
    while True:
        best = int(np.argmax(gains / costs))
        yield best
        for trait in rows[best]:
            # A trait keeps a little worth, since a fault may need it beside something that no trait names.
            seen[trait] += 1
            now = worths[trait] // (1 + seen[trait]) ** 3 if worths[trait] <= _TRAIT else 0
            gains[holders[trait]] -= left[trait] - now
            left[trait] = now
        gains[best] = -1


def _numbered(entries: Sequence[tuple[Case, Golden]]) -> tuple[list[list[int]], list[int]]:
    """Each case's traits as numbers, and each number's worth. The more conditions a fault needs, the rarer it is."""
    number = itertools.count().__next__
    present: dict[object, int] = defaultdict(number)
    paths: dict[object, int] = defaultdict(number)
    contexts: dict[object, int] = defaultdict(number)
    by_op: dict[str, dict[Trait, int]] = defaultdict(lambda: defaultdict(number))
    rows = []
    for case, golden in entries:
        row = [present[key] for key in (case.op, case.dtype, len(case.shape))]
        row += (contexts[name] for name in set(case.context))
        if golden.klass == CaseClass.VALID and not case.context and "empty-output" not in case.features:
            row += paths[case.op, case.dtype], paths[case.op, len(case.shape)]
        rows.append([*row, *map(by_op[case.op].__getitem__, traits(case, golden.klass))])
    worths = dict.fromkeys(present.values(), _PRESENT) | dict.fromkeys(paths.values(), _PATH)
    worths |= dict.fromkeys(contexts.values(), _TRAIT)  # in any operator, since a pass often treats them alike
    for known in by_op.values():
        worths |= {place: _TRAIT // 4 ** (len(trait) - 1) for trait, place in known.items()}
    return rows, [worths[place] for place in range(len(worths))]


def _cost(case: Case) -> int:
    """Each doubling past 1,024 elements adds a quarter, so a large case must show what no small one does."""
    least = 8 if case.context else 4 if case.dtype in _COMMON else 6
    return least + (case.size >> 10).bit_length()
