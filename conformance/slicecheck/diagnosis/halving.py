"""Parts a bug whose failures have two triggers, if those have little in common or end in different ways.

Shrinking can slip from one bug to another, and minimal calls can be alike by chance. So this goes by all the failures.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse

from slicecheck.diagnosis.census import Census
from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.habits import Habits, opposed
from slicecheck.diagnosis.joining import Bug
from slicecheck.diagnosis.lab import Lab, Spent
from slicecheck.diagnosis.ledger import Ledger, telling
from slicecheck.diagnosis.parting import Members
from slicecheck.diagnosis.slips import same_slip
from slicecheck.diagnosis.trails import Trail, follow
from slicecheck.diagnosis.traits import Needs, Traits, traits_of
from slicecheck.diagnosis.triggers import Trigger, find_trigger
from slicecheck.results.outcome import Outcome
from sliceoracle.classes import CaseClass

_ENOUGH, _SEEDS = 20, 3  # failures; and minimal calls
_SAVED = 100  # bits
_LOOSE = 0.8  # of the cases that have all that the failures share, fewer fail
_FIRST, _SECOND, _MISSED = 0.98, 0.45, 0.06  # sharp triggers: the share that fails under each, and that both miss
_WIDE = 0.4  # of the cases have all that two unrelated triggers share
_UNLIKE = 0.5  # of the failures under one trigger would need another symptom, for both to end alike
_NEARLY_ALL = 0.9


@dataclass(eq=False)
class _Part:
    bug: Bug
    failures: list[Failure]
    needs: Needs | None = None  # its trigger, if it is a half


def halved(bugs: list[Bug], members: Members, census: Census, lab: Lab) -> tuple[list[Bug], Members]:
    """The bugs, of which some are now two, and the failures of each trail."""
    wholes = (_Part(bug, [failure for trail in bug.trails for failure in members[trail]]) for bug in bugs)
    parts = [part for whole in wholes for part in _halves(whole, census, lab)]
    for half in sorted(parts, key=lambda part: len(part.failures)):
        if home := next((part for part in parts if _belongs(half, part)), None):
            home.bug.trails += half.bug.trails
            home.bug.doubts[half.bug.trails[0]] = 0
            home.failures += half.failures
            parts.remove(half)
    homes: dict[Trail, list[Failure]] = {trail: [] for part in parts for trail in part.bug.trails}
    for part in parts:
        in_its_operator = {trail.case.op: trail for trail in part.bug.trails}
        for failure in part.failures:
            homes[in_its_operator.get(failure.case.op, part.bug.trails[0])].append(failure)
    return [part.bug for part in parts], homes


def _halves(whole: _Part, census: Census, lab: Lab) -> Iterator[_Part]:
    """Its parts, or else itself. Illegal calls stay with the first."""
    if triggers := _two_triggers(whole.bug, whole.failures, census):
        first, second = triggers

        def is_second(call: Traits) -> bool:
            return not first.met_by(call) and second.met_by(call)

        def leaves(f: Failure) -> bool:
            if _is_valid(f):
                return not first.met_by(f.traits)
            return f.result.klass == CaseClass.DISPUTED and is_second(f.traits)

        stay, leave = list(filterfalse(leaves, whole.failures)), list(filter(leaves, whole.failures))
        ours, theirs = _within(whole.bug, stay, first.met_by, lab), _within(whole.bug, leave, is_second, lab)
        if ours and theirs and not same_slip(ours.trails[0], theirs.trails[0]):
            ours.trails += filterfalse(_is_valid, whole.bug.trails)
            yield from _halves(_Part(ours, stay, first), census, lab)
            yield from _halves(_Part(theirs, leave, second), census, lab)
            return
    yield whole


def _belongs(half: _Part, other: _Part) -> bool:
    """Whether the half was only astray: a larger part has its trigger, operators and dtypes, and fails alike."""
    if not half.needs or len(other.failures) <= len(half.failures):
        return False
    alike = [f for f in other.failures if f.manner == half.bug.trails[0].manner and half.needs.met_by(f.traits)]
    ops, dtypes = {f.case.op for f in alike}, {f.case.dtype for f in alike}
    at_home = sum(f.case.op in ops and f.case.dtype in dtypes for f in half.failures)
    mostly = len(alike) >= _NEARLY_ALL * len(other.failures) and at_home > len(half.failures) / 2
    return mostly and not _end_differently(half.failures, alike)


def _two_triggers(bug: Bug, failures: list[Failure], census: Census) -> tuple[Needs, Needs] | None:
    valid = list(filter(_is_valid, failures))
    trails = [trail for trail in bug.trails if _is_valid(trail) and not trail.of_value and not trail.case.context]
    if len(valid) < _ENOUGH or not trails:
        return None
    ops, dtypes = {failure.case.op for failure in valid}, {failure.case.dtype for failure in valid}
    any_dtype = not any(trail.passing_dtypes for trail in trails)
    passing = [call for call in census.sample if call.op in ops and (any_dtype or call.dtype in dtypes)]
    failing = [failure.traits for failure in valid]
    ledger = Ledger(failing, telling(passing, failing))
    everything = ledger.failing | ledger.passing

    def count(calls: int) -> int:
        return (calls & ledger.failing).bit_count() + census.every * (calls & ledger.passing).bit_count()

    def share(trigger: Trigger) -> float:
        return (trigger.calls & ledger.failing).bit_count() / count(trigger.calls)

    seeds = list({(trail.core, trail.case.shape): trail.traits for trail in trails}.values())
    both = find_trigger(ledger, seeds[:1], everything, every=True)
    if share(both) >= _LOOSE:
        return None
    first = find_trigger(ledger, seeds[:_SEEDS], everything)
    ours, theirs = ([f for place, f in enumerate(valid) if first.calls >> place & 1 == side] for side in (1, 0))
    if not theirs:
        return None
    seeds = [seed for seed in seeds if not first.needs.met_by(seed)][:_SEEDS]
    second = find_trigger(ledger, [*seeds, theirs[0].traits], everything & ~first.calls)
    missed = (ledger.failing & ~first.calls & ~second.calls).bit_count() / len(valid)
    sharp = share(first) >= _FIRST and share(second) >= _SECOND and missed <= _MISSED
    unrelated = sharp and count(both.calls) >= _WIDE * count(everything)
    shorter = second.saved > 0 and first.saved + second.saved - both.saved > _SAVED
    return (first.needs, second.needs) if shorter and (unrelated or _end_differently(ours, theirs)) else None


def _end_differently(*sides: list[Failure]) -> bool:
    """A crash says nothing: a stray index gives one where it misses the memory, and wrong values elsewhere."""
    ours, theirs = (
        Counter(f.result.detail.symptom for f in side if f.result.outcome == Outcome.WRONG) for side in sides
    )
    if not ours or not theirs:
        return False
    unlike = sum(abs(ours[way] / ours.total() - theirs[way] / theirs.total()) for way in ours | theirs) / 2
    return unlike >= _UNLIKE or opposed(*(Habits.of(failure.result for failure in side) for side in sides)) > 0


def _within(bug: Bug, failures: list[Failure], has: Callable[[Traits], bool], lab: Lab) -> Bug | None:
    """The trails that it has, less the other part's calls. If it has none, a failure shrinks without leaving it."""
    trails = [trail for trail in bug.trails if _is_valid(trail) and has(trail.traits)]
    if not trails and (own := next((f for f in failures if _is_valid(f) and has(f.traits)), None)):
        with contextlib.suppress(Spent):
            follow(own.case, lab, trails, shuns=lambda case: not has(traits_of(case)))
        trails = trails or [Trail(own.case, own.result, [])]  # with no experiments left, the smallest must do
    copies = {t: replace(t, failing={key: call for key, call in t.failing.items() if has(call)}) for t in trails}
    doubts = {copies[trail]: bug.doubts[trail] for trail in trails[1:] if trail in bug.doubts}
    return Bug(list(copies.values()), doubts) if trails else None


def _is_valid(call: Failure | Trail) -> bool:
    return call.result.klass == CaseClass.VALID
