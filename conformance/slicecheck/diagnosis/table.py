"""The traits of many calls as arrays, to find quickly which of them meet some needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from slicecheck.diagnosis.terms import TERMS
from slicecheck.diagnosis.traits import SIZES, Needs, Traits
from sliceoracle.dtypes import Array


class Table:
    """Each answer has a bool for every call."""

    def __init__(self, calls: Sequence[Traits]) -> None:
        sizes = [(call.rank, *call.sizes, *call.terms) for call in calls]
        self._sizes = np.array(sizes, float).reshape(len(calls), 1 + len(SIZES) + len(TERMS))
        self._marks: dict[object, Array] = defaultdict(lambda: np.zeros(len(calls), bool))
        for place, call in enumerate(calls):
            self.mark(place, call.op, call.dtype, *call.features)

    def mark(self, place: int, *marks: object) -> None:
        for mark in marks:
            self._marks[mark][place] = True

    def having(self, *marks: object) -> Array:
        """Any of these: an operator, a dtype, a feature, or what else was marked."""
        found: Array = np.any([self._marks[mark] for mark in marks], axis=0)
        return found

    def meeting(self, needs: Needs) -> Array:
        """Whatever their dtype, and however high their rank."""
        least = np.array([needs.min_rank, *needs.sizes, *needs.terms], float)
        large_enough = (self._sizes[:, least > 0] >= least[least > 0]).all(axis=1)
        found: Array = np.all([large_enough, *(self._marks[feature] for feature in needs.features)], axis=0)
        return found

    def covered(self, needs: Needs) -> Array:
        """Those that meet the needs, in a dtype that these name."""
        found: Array = self.meeting(needs) & self.having(*needs.dtypes)
        return found
