"""What experiments found out about one bug. A run stores it, so that every later view shows the same cause."""

from __future__ import annotations

from msgspec import Struct

from slicecheck.corpus.filters import Filter
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result


class Finding(Struct, frozen=True, omit_defaults=True):
    cases: tuple[str, ...]  # the ids of the failures that it explains
    minimal: Result  # of the smallest call that was seen to fail in this way
    filter: Filter  # takes all those failures
    others: tuple[str, ...] = ()  # what they all have that no filter can say, such as "a row of 256 or more"
    implied: tuple[str, ...] = ()  # features of the filter that go without saying beside those
    immaterial: tuple[str, ...] = ()  # what was varied to no effect, such as "any dtype"
    fitting: dict[Outcome, int] = {}  # what became of the run's cases that meet all those conditions
    nearby: str = ""  # a call that is nearly the minimal one, and passes
    also: tuple[str, ...] = ()  # other minimal calls, which are probably the same bug, and how they fail
    whole: bool = False  # no call that the filter takes was seen to work
