"""The patterns that a bug's wrong answers have shown, counted."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable

from slicecheck.results.result import Result

Answer = tuple[str, bool]  # to one question of a pattern

_PRIOR = 0.3  # of an answer that was never seen
_LEAST = 4  # cases that make a habit
_PLAIN = 9  # to 1: the odds of a habit that is put into words
# The first that holds is said. Each needs all of its answers, and is counted by the first.
_WORDS: dict[str, tuple[Answer, ...]] = {
    "the right elements, in another order": (("reordered", True),),
    "elements with their bytes in another order, or with only one half right": (("torn", True),),
    "all elements are read the same distance from their places, as from a wrong start": (("shifted", True),),
    "the innermost loop steps rightly from wrong places, as with a wrong pitch": (("rows", True), ("shifted", False)),
    "the innermost loop takes a wrong step": (("rows", False), ("linear", True)),
}


class Habits(Counter[Answer]):
    @staticmethod
    def of(results: Iterable[Result]) -> Habits:
        return Habits(answer for result in results for answer in result.detail.pattern.items())

    def likelihood(self, answers: Iterable[Answer]) -> float:
        """The log of the chance that the bug gives them all."""
        return sum(math.log((self[answer] + _PRIOR) / (self._asked(answer) + 2 * _PRIOR)) for answer in answers)

    def firm(self, odds: int) -> set[Answer]:
        """The answers that are that many times as common as their opposites."""
        return {answer for answer, count in self.items() if count >= max(_LEAST, odds * (self._asked(answer) - count))}

    def in_words(self) -> str:
        firm = self.firm(_PLAIN)
        for words, answers in _WORDS.items():
            if firm.issuperset(answers):
                return f"{words} ({self[answers[0]]:,} of the {self._asked(answers[0]):,} failures that can tell)"
        return ""

    def _asked(self, answer: Answer) -> int:
        return self[answer[0], True] + self[answer[0], False]
