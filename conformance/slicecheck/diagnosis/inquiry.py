"""Which failures are shrunk and varied, and which trail explains each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.joining import Bug
from slicecheck.diagnosis.lab import MOST_ELEMENTS, Lab
from slicecheck.diagnosis.restating import restated
from slicecheck.diagnosis.room import with_more_room
from slicecheck.diagnosis.surroundings import COUNTS
from slicecheck.diagnosis.trails import Link, Trail, follow
from slicecheck.diagnosis.traits import Needs
from slicecheck.diagnosis.translation import as_slice, in_other_operators
from slicecheck.diagnosis.turns import in_turn
from slicecheck.diagnosis.twins import Twins
from slicecheck.diagnosis.untried import needing_its_masks, needing_its_type
from slicecheck.diagnosis.variations import vary_axes, vary_dtype, vary_width
from slicecheck.results.outcome import Outcome, kind
from sliceoracle.classes import CaseClass

_IN_VAIN = 6  # failures of one operator and manner that are shrunk and show nothing new
_LOOKOUT, _LARGE = 100, 300_000  # so many of a trail's failures, of fewer elements, are searched for a stray


class Inquiry:
    def __init__(self, failures: list[Failure], lab: Lab, dtypes: list[str], in_gaps: set[str]) -> None:
        """`dtypes` are those to try. The failures that seem to be `in_gaps`, by id, come last."""
        self.failures, self.lab, self._dtypes, self._in_gaps = failures, lab, dtypes, in_gaps
        self.trails: list[Trail] = []
        self.links: list[Link] = []
        self.same_bytes: list[Link] = []
        self._followed: dict[str, Trail | None] = {}  # by the failure's id
        self._answer_wrongly = {f.case.op for f in failures if f.result.outcome == Outcome.WRONG}

    def into(self, failures: list[Failure], lab: Lab) -> Inquiry:
        """A new one, into some of its failures."""
        return Inquiry(failures, lab, self._dtypes, self._in_gaps)

    def survey(self) -> None:
        """Shrinks failures until each resembles a trail."""
        for failure in self._in_turn(lambda f: f.result.id not in self._in_gaps and not self.resembles(f)):
            self._follow(failure)
        for failure in self._in_turn(lambda f: f.result.id in self._in_gaps and not self.resembles(f)):
            self._follow(failure)

    def run(self) -> None:
        """What tells most comes first, since the budget may end it at any point."""
        self.survey()
        for trail in self.trails:
            self._vary(trail)
        # A second bug can hide among the failures that a wide one seems to explain. So those that differ get a trial.
        in_vain: Counter[object] = Counter()

        def differs(f: Failure) -> bool:
            return self._is_novel(f) or (in_vain[f.case.op, f.manner] < _IN_VAIN and not self.explains(f))

        for failure in self._in_turn(differs):
            found = self._follow(failure)
            in_vain[failure.case.op, failure.manner] += not found
            for trail in found:
                self._vary(trail)
        for failure in self.failures:
            if failure.result.klass == CaseClass.DISPUTED and not (self.explains(failure) or self.resembles(failure)):
                ops = self._operators(failure.manner)
                self._followed[failure.result.id] = as_slice(failure.case, failure.result, ops, self.lab, self.trails)

    def adopt(self, other: Inquiry) -> None:
        """Takes the trails to which the other followed failures that resemble none here."""
        for failure in other.failures:
            id, trail = failure.result.id, other._followed.get(failure.result.id)
            is_new = trail and all(own.case != trail.case for own in self.trails)
            if trail and is_new and id not in self._followed and not self.resembles(failure):
                self.trails.append(trail)
                self._followed[id] = trail

    def explains(self, failure: Failure, merit: Callable[[Trail], Any] | None = None) -> Trail | None:
        """The trail that it was seen to lead to, or else the best one that it has all the traits of."""
        if failure.result.id in self._followed:
            return self._followed[failure.result.id]
        return max(self._fitting(failure), key=merit or _narrowness, default=None)

    def resembles(self, failure: Failure) -> Trail | None:
        """For a failure that is disputed, huge or too late to be shrunk: a trail that needs its features or type."""
        outcome = failure.result.outcome

        def is_like(trail: Trail) -> bool:
            if failure.result.klass == CaseClass.DISPUTED:
                alike = (trail.result.klass, kind(trail.result.outcome)) == (CaseClass.VALID, kind(outcome))
            else:
                alike = trail.manner == failure.manner and trail.result.klass == failure.result.klass
            # The interpreter's other dtypes were never tried.
            dtypes = trail.reach.dtypes if failure.case.dtype in failure.case.params.DTYPES else frozenset()
            alike = alike and trail.may_look(failure.look)
            if MOST_ELEMENTS < max(trail.case.shape, default=0) <= max(failure.case.shape, default=0):
                return alike  # only an empty input with such an axis can be tried, so the trail has idle features
            # A corner of several features is disputed at its least rank.
            rank = 0 if failure.result.klass == CaseClass.DISPUTED and len(trail.core) > 1 else trail.reach.min_rank
            return alike and Needs(dtypes, rank, None, trail.core).met_by(failure.traits)

        own = [trail for trail in self.trails if trail.case.op == failure.case.op and is_like(trail)]
        if failure.case.context and not own:
            own = [trail for trail in self.trails if _shares_a_pass(trail, failure)]
        untried = self.trails, failure.case, failure.result
        return max(own or needing_its_type(*untried) or needing_its_masks(*untried), key=_narrowness, default=None)

    def part_strays(self, failures: list[Failure], twins: Twins) -> None:
        """A trail's failure on which its twins are right may have slipped to it. That shrinks again, clear of them."""
        usable = [f for f in failures if f.result.klass == CaseClass.VALID and not f.case.context]
        usable = [f for f in usable if f.case.size < _LARGE]
        if self.lab.spent or all(twins.show_in(f.case) for f in usable[:: 1 + len(usable) // _LOOKOUT]):
            return
        met: list[Trail] = []
        for failure in usable:
            if twins.show_in(failure.case):
                continue
            if known := next((trail for trail in met if fits(trail, failure)), None):
                self._followed[failure.result.id] = known
                continue
            for trail in self._follow(failure, twins.show_in):
                self._vary(trail)
            met += filter(None, [self._followed[failure.result.id]])

    def decide(self, bugs: list[Bug]) -> None:
        """Shrinks each failure that has all that two bugs need, only to see which of the known trails it meets."""
        numbers = {trail: number for number, bug in enumerate(bugs) for trail in bug.trails}
        for failure in self._in_turn(lambda f: len({numbers.get(t, t) for t in self._fitting(f)}) > 1):
            if (trail := follow(failure.case, self.lab, list(self.trails))) in self.trails:
                self._followed[failure.result.id] = trail

    def _fitting(self, failure: Failure) -> list[Trail]:
        """The trails that it has all the traits of. Those that plainly look like it beat those that only may."""
        trails = [trail for trail in self.trails if fits(trail, failure)]
        return [trail for trail in trails if failure.look and failure.look in (trail.look, *trail.looks)] or trails

    def _in_turn(self, wanted: Callable[[Failure], object]) -> Iterator[Failure]:
        certain = [failure for failure in self.failures if failure.result.klass != CaseClass.DISPUTED]
        return in_turn(certain, lambda failure: failure.result.id not in self._followed and wanted(failure))

    def _follow(self, failure: Failure, shuns: Callable[[Case], bool] | None = None) -> list[Trail]:
        """Returns the trails that it found: its own, and those of other operators that are asked for the same."""
        count = place = len(self.trails)
        self._followed[failure.result.id] = follow(failure.case, self.lab, self.trails, shuns)
        while place < len(self.trails):
            trail, place = self.trails[place], place + 1
            self.links += in_other_operators(trail, self._operators(trail.manner), self.lab, self.trails)
            self.same_bytes += restated(trail, self._dtypes, self.lab, self.trails)
            if trail.case.op in self._answer_wrongly:
                self.links += with_more_room(trail, self.lab, self.trails)
            if trail.case.dtype != "float32":  # or each dtype would be shrunk anew
                vary_dtype(trail, self.lab, self._dtypes)
        return self.trails[count:]

    def _operators(self, way: tuple[str, str]) -> list[str]:
        return sorted({failure.case.op for failure in self.failures if failure.manner == way})

    def _is_novel(self, failure: Failure) -> bool:
        """Whether it has a feature, or a dtype that matters, that no failure on its trail was seen to have."""
        trail = self.explains(failure) or self.resembles(failure)
        if not trail:
            return True
        seen = trail.failing.values()
        if failure.case.dtype in trail.passing_dtypes and not any(t.dtype in trail.passing_dtypes for t in seen):
            return True
        return bool(failure.traits.core.difference(*(traits.features for traits in seen)))

    def _vary(self, trail: Trail) -> None:
        vary_axes(trail, self.lab)
        vary_width(trail, self.lab)
        vary_dtype(trail, self.lab, self._dtypes)


def fits(trail: Trail, failure: Failure) -> bool:
    alike = trail.case.op == failure.case.op and trail.manner == failure.manner and trail.may_look(failure.look)
    return alike and trail.reach.met_by(failure.traits)


def _shares_a_pass(trail: Trail, failure: Failure) -> bool:
    """A compiler's pass mostly takes all four operators, so each context is first shrunk in only one."""
    if not trail.case.context or trail.manner != failure.manner or not trail.may_look(failure.look):
        return False
    facts = trail.reach.features & (trail.traits.facts.difference(COUNTS))
    return Needs(trail.reach.dtypes, trail.reach.min_rank, None, trail.core | facts).met_by(failure.traits)


def _narrowness(trail: Trail) -> tuple[int, bool, int, int]:
    return len(trail.traits.core), trail.case.dtype != "float32", trail.traits.rank, sum(trail.reach.sizes)
