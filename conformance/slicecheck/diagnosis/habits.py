"""The patterns that a bug's wrong outputs have shown, counted."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from slicecheck.results.misreadings import MISREADINGS
from slicecheck.results.result import Result

Mark = tuple[str, bool]  # a question of a pattern, and whether it holds

_PRIOR = 0.3  # of a mark that was never seen
_LEAST = 4  # cases that make a habit
_ODDS = 5  # to 1: those of a habit that tells bugs apart. Some of the failures may be the other bug's
_FICKLE = {"first", "last"}  # these often change with the call
_PLAIN = 9  # to 1: the odds of a habit that is put into words
_MANY = 0.25  # of a cause's failures must show it, too
_LINEAR, _UNSHIFTED = ("linear", True), ("shifted", False)
_WORDS: dict[str, set[Mark]] = {  # the first whose marks are all habits is said
    "the right elements, in another order": {("reordered", True)},
    "the bytes of each wrong element are in another order": {("swapped", True)},
    "half of each wrong element's bytes are right": {("halved", True)},
    "all elements are the same distance off, as after a wrong start": {("shifted", True)},
    "rows are whole but misplaced, as with a wrong pitch of the input or output": {("rows", True), _LINEAR, _UNSHIFTED},
    "rows are read with a wrong step": {("rows", False), _LINEAR},
    "the distance off grows evenly, as with a wrong pitch or step": {_LINEAR, _UNSHIFTED},
    **{f"as if {misreading.words}": {(name, True)} for name, misreading in MISREADINGS.items()},
}


class Habits(Counter[Mark]):
    @staticmethod
    def of(results: Iterable[Result]) -> Habits:
        return Habits(mark for result in results for mark in result.detail.pattern.items())

    def likelihood(self, marks: Iterable[Mark]) -> float:
        """The log of the chance that the bug gives them all."""
        return sum(math.log((self[mark] + _PRIOR) / (self[mark] + self[opposite(mark)] + 2 * _PRIOR)) for mark in marks)

    def firm(self, odds: int) -> set[Mark]:
        """The marks that are that many times as common as their opposites."""
        return {mark for mark, count in self.items() if count >= max(_LEAST, odds * self[opposite(mark)])}


def opposite(mark: Mark) -> Mark:
    return mark[0], not mark[1]


def opposed(first: Habits, second: Habits) -> int:
    """How many habits of the one have their opposite in the other."""
    return sum(question not in _FICKLE for question, _ in first.firm(_ODDS) & set(map(opposite, second.firm(_ODDS))))


def pattern_in_words(failures: Sequence[Result]) -> str:
    """What they are like, if that points to a part of the copy."""
    firm = Habits.of(failures).firm(_PLAIN)
    for words, marks in _WORDS.items():
        if marks <= firm:
            count = sum(marks <= result.detail.pattern.items() for result in failures)
            if count >= max(_LEAST, _MANY * len(failures)):
                return f"{words} (seen in {count:,} cases)"
    return ""
