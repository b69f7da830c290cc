"""A bug's first two trails may be unlike by chance, and so start two groups. These rules join them after all."""

from __future__ import annotations

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from slicecheck.diagnosis.census import Census, Group, Scope
from slicecheck.diagnosis.checks import Checks
from slicecheck.diagnosis.descriptions import fit_one_description
from slicecheck.diagnosis.likeness import Suspect, may_be_one
from slicecheck.diagnosis.nesting import is_foreseen, lies_within
from slicecheck.diagnosis.slips import same_slip
from slicecheck.diagnosis.trails import Link
from slicecheck.diagnosis.traits import Needs
from slicecheck.results.outcome import Outcome
from sliceoracle.classes import CaseClass

Weigh = Callable[[Suspect, Suspect], float]

_ALIKE = 2.0  # points


def kin(bugs: Sequence[Sequence[Suspect]], weigh: Weigh, census: Census, checks: Checks) -> Iterator[Link]:
    """A link between each two of these that are one bug."""
    for ours, theirs in itertools.combinations(bugs, 2):
        if same_slip(ours[0].trail, theirs[0].trail) or _alike_on_average(ours, theirs, weigh):
            yield ours[0].trail, theirs[0].trail
    for ours, theirs in itertools.permutations(bugs, 2):
        if any(checks.fail_both(legal.trail, theirs[0].trail) for legal in ours):
            yield ours[0].trail, theirs[0].trail
    groups = list(filter(None, map(group_of, bugs)))
    for first, second in itertools.combinations(groups, 2):
        if fit_one_description(first, second, census):
            yield first.trails[0], second.trails[0]
    for inner in groups:
        outer = [group for group in groups if lies_within(inner, group, census)]
        outer = outer or [group for group in groups if is_foreseen(inner, group, census)]
        if len(outer) == 1:  # or it would tie two bugs together
            yield inner.trails[0], outer[0].trails[0]


def _alike_on_average(ours: Sequence[Suspect], theirs: Sequence[Suspect], weigh: Weigh) -> bool:
    """One of the two must give wrong answers, since refusals with other words may each be a gap."""
    pairs = list(itertools.product(ours, theirs))
    wrong = [(a.trail, b.trail) for a, b in pairs if Outcome.WRONG in (a.trail.result.outcome, b.trail.result.outcome)]
    possible = any(may_be_one(a, b, linked=False) for a, b in wrong if a.manner == b.manner or a.core == b.core)
    return possible and statistics.fmean(itertools.starmap(weigh, pairs)) > _ALIKE


def group_of(suspects: Sequence[Suspect]) -> Group | None:
    valid = [suspect for suspect in suspects if suspect.trail.result.klass == CaseClass.VALID]
    trails, cases = [suspect.trail for suspect in valid], [traits for suspect in valid for traits in suspect.cases]
    if not cases:
        return None
    needs = replace(Needs.shared_by([*cases, *(trail.traits for trail in trails)]), max_rank=None)
    return Group(trails, cases, Scope(frozenset(trail.case.op for trail in trails), needs))
