"""A trail: a minimal failing call, with the failures that were seen to lead to it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from slicecheck.corpus.case import Case
from slicecheck.corpus.smaller import HARMLESS, can_be_built, indices, is_step, plainer_cases, smaller
from slicecheck.diagnosis.bad_values import bad_value, least_on_that_value
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.looks import COARSE, Look, look, may_agree, may_lead_to
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.search import minimize
from slicecheck.diagnosis.terms import NO_TERMS
from slicecheck.diagnosis.traits import SINGLE, Needs, Traits, family, traits_alone, traits_of
from slicecheck.results.controls import holds
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result

_BORDER = 3  # passing calls that stand for where a bug ends
_AROUND = 8  # calls
_FEW = 16  # elements
_ONLY_AXIS = {"cuts-first-axis", "cuts-last-axis"}  # at rank 1, nothing shows which of them counts
_GAINED = {"whole-input", "one-output", SINGLE}  # by most calls, as they shrink
_STRIDES = ("wide-stride", "negative-stride")


@dataclass(eq=False)
class Trail:
    case: Case
    result: Result
    border: list[Case]  # passing calls that are one step simpler
    around: list[Result] = field(default_factory=list)  # of the nearest calls that are one step simpler
    of_value: bool = False  # the input holds one value, and the call is right on another
    failing: dict[str, Traits] = field(default_factory=dict)  # by fingerprint
    looks: set[Look | None] = field(default_factory=set)  # of the failures that were about its value
    passing_dtypes: set[str] = field(default_factory=set)  # in which the minimal call passes
    passing_ops: set[str] = field(default_factory=set)  # which are right when asked for the same elements

    def __post_init__(self) -> None:
        self.traits, self.manner = traits_of(self.case), manner(self.result)
        self.look = None if self.of_value else look(self.result)
        self.add([self.case])

    @property
    def families(self) -> frozenset[str]:
        """Its core, with each feature that has a family replaced by that. Any stride but 1 may set a bug off."""
        return frozenset("stride" if feature in _STRIDES else family(feature) or feature for feature in self.core)

    def may_look(self, seen: Look | None) -> bool:
        """A changed value can look like anything, so its looks are learnt from the failures that led here."""
        if self.of_value:
            return seen is None or seen in self.looks
        return may_agree(self.look, seen)

    def add(self, cases: Iterable[Case]) -> None:
        self.failing |= {case.fingerprint: traits_of(case) for case in cases}
        shared = Needs.shared_by(list(self.failing.values()))
        # A failure that is left on float32 seldom cares for the dtype, unless it is about a value.
        dtypes = frozenset() if self.case.dtype == "float32" and not self.of_value else shared.dtypes
        features = shared.features - _ONLY_AXIS if shared.max_rank == 1 else shared.features
        # The failures that it presumably explains. A minimal call has most of its terms by chance.
        self.reach = replace(shared, dtypes=dtypes, max_rank=None, features=features, terms=NO_TERMS)
        self.core = shared.features & self.traits.core


Link = tuple[Trail, Trail]  # an experiment led from one to the other


def follow(case: Case, lab: Lab, trails: list[Trail], shuns: Callable[[Case], bool] | None = None) -> Trail | None:
    """Shrinks a failure until it meets a trail, or else adds a new one. None if the call does not fail again.

    It takes no step to a call that it `shuns`.
    """
    result = lab.result(case)
    if not result or not result.failed:
        return None
    if copies := bad_value(case, result, lab):
        of_value = _of_value(*copies, lab, trails)
        of_value.add([case])
        of_value.looks.add(look(result))
        return of_value
    way, seen, path = manner(result), look(result), [case]
    open_to = (trail for trail in trails if not trail.of_value and not (shuns and shuns(trail.case)))
    known = {fingerprint: trail for trail in open_to for fingerprint in trail.failing}
    # If the same elements are right when asked for plainly, that must stay so, or a step could slip to another bug.
    isolated = case.dtype not in COARSE and not fails_in(_plainest(case), lab, way, seen)

    def fails(candidate: Case) -> bool:
        nonlocal seen
        failure = None if shuns and shuns(candidate) else fails_in(candidate, lab, way, seen)
        if not failure or (isolated and fails_in(_plainest(candidate), lab, way, seen)):
            return False
        if candidate.dtype != path[-1].dtype and bad_value(candidate, failure, lab):  # that dtype has a bug of its own
            return False
        if not may_lead_to(lab.result(path[-1]) or result, failure):
            return False
        seen = seen or look(failure)
        path.append(candidate)
        return True

    small = [t.reach for t in trails if (t.case.op, t.manner) == (case.op, way) and t.case.size < _FEW]
    steps = partial(_wary_steps, small) if result.outcome == Outcome.WRONG else smaller
    end = minimize(case, fails, lambda reached: reached.fingerprint in known, steps)
    if not (trail := known.get(end.fingerprint)):
        trail = _ending_at(end, lab.result(end) or result, lab)
        trails.append(trail)
    trail.add(path)
    return trail


def _wary_steps(small: list[Needs], case: Case) -> Iterator[Case]:
    """A wrong answer that shows in a few elements is easy to slip to, so the case keeps out of their `small` needs."""
    traits = traits_of(case)
    others = [needs for needs in small if not needs.met_by(traits)]
    lures = {feature for needs in others for feature in needs.features & _GAINED} - traits.features

    def may_leap(landing: Case) -> bool:
        return case.size >= _FEW and can_be_built(landing) and not any(n.met_by(traits_of(landing)) for n in others)

    return (step for step in smaller(case, may_leap) if not lures or lures.isdisjoint(traits_alone(step).features))


def _of_value(failing: Case, passing: Case, lab: Lab, trails: list[Trail]) -> Trail:
    """There is one for each operator and dtype. Shrinking would draw new values, and fail or pass by chance."""
    alike = (t for t in trails if t.of_value and (t.case.op, t.case.dtype) == (failing.op, failing.dtype))
    if not (trail := next(alike, None)):
        failing, passing = least_on_that_value(failing, passing, lab)
        result = lab.result(failing)
        assert result
        trail = Trail(failing, result, [passing], of_value=True)
        trails.append(trail)
    return trail


def fails_in(case: Case, lab: Lab, way: tuple[str, str], seen: Look | None = None) -> Result | None:
    """Its result, if it fails in that way."""
    result = lab.result(case)
    return result if result and manner(result) == way and may_agree(look(result), seen) else None


def _plainest(case: Case) -> Case:
    """The same elements of the same dtype, with as few features as can be."""
    while plainer := next((c for c in plainer_cases(case) if c.dtype == case.dtype and is_step(c, case)), None):
        case = plainer
    return case


def _ending_at(case: Case, result: Result, lab: Lab) -> Trail:
    """Its border has first the calls that lack only a feature, and then the nearest."""

    def nearest(cases: Iterator[Case]) -> dict[Case, Result]:
        steps = sorted((near for near in cases if is_step(near, case)), key=partial(distance, case))
        return {near: seen for near in steps if (seen := lab.result(near))}

    plainer, around = nearest(plainer_cases(case)), nearest(smaller(case))
    border = [near for near, seen in (plainer | around).items() if holds(seen)]
    return Trail(case, result, border[:_BORDER], list(around.values())[:_AROUND])


def distance(case: Case, near: Case) -> tuple[int, int, int]:
    """To a simpler call: in features, then axes, then numbers."""
    pairs = zip((*near.shape, *indices(near.params)), (*case.shape, *indices(case.params)), strict=False)
    return (
        len(case.features - near.features - HARMLESS),
        abs(len(near.shape) - len(case.shape)),
        sum(abs(a - b) for a, b in pairs),
    )
