"""Learns from the run where one bug strikes, and tells whether it would have struck some other calls too.

The learner is a small random forest. As in `induction`, a set of calls is an int with one bit for each.
"""

from __future__ import annotations

import random
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from slicecheck.diagnosis.induction import as_bits
from slicecheck.diagnosis.traits import Traits
from sliceoracle.dtypes import DTYPES, Array

_TREES = 20
_TRIED = 0.3  # the share of the questions that a branch may choose from
_STEPS = 16  # thresholds on each number, besides its four least values


def share_struck(failing: Sequence[Traits], passing: Sequence[Traits], others: Sequence[Traits]) -> float:
    """The share of the `others` that the bug of the `failing` calls seems to reach."""
    questions = list(dict.fromkeys(_questions([*others, *failing, *passing])))
    chance = random.Random(0)

    def struck(bad: int, good: int, asked: int) -> float:
        """How many of the asked calls fail, going by the bad and good calls that gave the same answers so far."""
        known = bad | good
        if not (bad and good and asked and (useful := [yes for yes in questions if 0 != yes & known != known])):
            return asked.bit_count() * bad.bit_count() / known.bit_count()
        tried = chance.sample(useful, 1 + int(_TRIED * (len(useful) - 1)))
        best = min(tried, key=lambda yes: _mixed(bad & yes, good & yes) + _mixed(bad & ~yes, good & ~yes))
        return sum(struck(bad & side, good & side, asked & side) for side in (best, ~best))

    asked = (1 << len(others)) - 1
    bad = (1 << len(failing)) - 1 << len(others)
    good = (1 << len(passing)) - 1 << len(others) + len(failing)
    return statistics.fmean(struck(bad, good, asked) for _ in range(_TREES)) / len(others)


def _mixed(bad: int, good: int) -> float:
    """Gini's impurity, times the number of calls."""
    ours, theirs = bad.bit_count(), good.bit_count()
    return ours * theirs / (ours + theirs)


def _questions(calls: Sequence[Traits]) -> Iterator[int]:
    """For each question, the calls that answer yes."""
    having: dict[str, Array] = defaultdict(lambda: np.zeros(len(calls), bool))
    for i, call in enumerate(calls):
        for mark in (call.op, call.dtype, *call.features):
            having[mark][i] = True
    yield from (as_bits(having[mark]) for mark in sorted(having))
    for column in np.array([(DTYPES[c.dtype].bits, c.rank, *c.sizes, *c.terms) for c in calls], float).T:
        values = np.unique(column)
        yield from (as_bits(column > value) for value in (*values[:4], *values[4 :: 1 + len(values) // _STEPS]))
