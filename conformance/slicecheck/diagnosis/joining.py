"""Decides which trails are one bug."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from slicecheck.diagnosis.likeness import PATHS, are_variants, in_common, need_the_same, same_dtypes
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Needs, Traits
from slicecheck.diagnosis.translation import Link
from slicecheck.results.outcome import Outcome
from sliceoracle.classes import CaseClass


@dataclass(frozen=True)
class Bug:
    trails: list[Trail]
    failing: list[Traits]  # of their calls, and of the run's failures that they explain

    @cached_property
    def ops(self) -> set[str]:
        return {trail.case.op for trail in self.trails}

    @cached_property
    def shared(self) -> Needs:
        return Needs.shared_by(self.failing)

    @cached_property
    def core(self) -> frozenset[str]:
        """The features that each of its minimal calls needs."""
        return frozenset.intersection(*(trail.families for trail in self.trails))

    @cached_property
    def roots(self) -> list[Trail]:
        """Where it shows without any feature, the features of its other trails say nothing of it."""
        return [trail for trail in self.trails if not trail.core] or self.trails

    def covers(self, other: Bug) -> bool:
        """Whether a minimal call of the other has all that this one needs."""
        sizes = Needs(min_rank=self.shared.min_rank, sizes=self.shared.sizes)
        return self.core <= other.core and any(sizes.met_by(trail.traits) for trail in other.trails)

    def __add__(self, other: Bug) -> Bug:
        return Bug(self.trails + other.trails, self.failing + other.failing)


def join(
    bugs: list[Bug], links: Iterable[Link], passing: Callable[[str], list[Traits]], unchecked: set[str]
) -> list[Bug]:
    """Starts from one for each trail. `passing` gives an operator's valid calls that pass.

    What the `unchecked` operators accept is one bug, whichever rule it breaks: they trust their input.
    """
    linked = set(links)
    tests: list[Callable[[Bug, Bug], bool]] = [
        lambda a, b: any(pair in linked or pair[::-1] in linked for pair in itertools.product(a.trails, b.trails)),
        lambda a, b: any(are_variants(*pair) for pair in itertools.product(a.trails, b.trails)),
        lambda a, b: any(need_the_same(*pair) for pair in itertools.product(a.roots, b.roots)),
        lambda a, b: all(t.case.op in unchecked and t.result.outcome == Outcome.ACCEPTED for t in (a + b).trails),
        # A trail that could not be shrunk far has the features of several bugs, and must meet its own first.
        lambda a, b: _share_a_feature(a, b) and (a.covers(b) or b.covers(a)),
        lambda a, b: _share_a_feature(a, b) and a.shared.min_rank == b.shared.min_rank,
        _share_a_feature,
        lambda a, b: _share_a_region(a, b, passing),
    ]
    for test in tests:
        joined: list[Bug] = []
        for bug in bugs:
            for other in list(joined):
                if test(other, bug) and not _mixes_copying_and_indexing(other + bug):
                    joined.remove(other)
                    bug = other + bug
            joined.append(bug)
        bugs = joined
    return bugs


def _mixes_copying_and_indexing(bug: Bug) -> bool:
    """What changes a value on its way does not change a shape, or refuse a call."""
    symptoms = {(trail.result.detail.symptom, trail.result.reason) for trail in bug.trails}
    return ("altered", "values") in symptoms and any(reason != "values" for _, reason in symptoms)


def _share_a_feature(a: Bug, b: Bug) -> bool:
    """One feature is mishandled, and that shows in several ways."""
    shared = (a.core & b.core) - PATHS
    if not (a.core <= b.core or b.core <= a.core):  # each needs something of its own, so more must speak for it
        shared -= {"negative-stride"}  # many a wrong bound shows best in reverse
        if _fail_unlike(a, b):
            return False
    return bool(shared) and _may_be_one(a, b)


def _share_a_region(a: Bug, b: Bug, passing: Callable[[str], list[Traits]]) -> bool:
    """Whether what both have in common is narrow, and takes hardly more passing calls than what one of them has."""
    if not _may_be_one(a, b) or any(trail.result.klass != CaseClass.VALID for trail in a.trails + b.trails):
        return False
    calls = [call for op in a.ops & b.ops for call in passing(op)]
    regions = (replace(bug.shared, dtypes=frozenset(), max_rank=None) for bug in (a, b, a + b))
    first, second, both = (sum(map(region.met_by, calls)) for region in regions)
    return both <= 1.5 * max(first, second) + 2 and both <= 0.3 * len(calls)


def _may_be_one(a: Bug, b: Bug) -> bool:
    """Other words or another crash site mean another line of the kernel."""

    def compatible(ours: Trail, theirs: Trail) -> bool:
        told = ours.result.outcome == theirs.result.outcome != Outcome.WRONG
        return (
            ours.case.op == theirs.case.op and same_dtypes(ours, theirs) and not (told and ours.manner != theirs.manner)
        )

    pairs = list(itertools.product(a.trails, b.trails))
    only_akin = (a.core & b.core).difference(*(in_common(*pair) for pair in pairs))
    return any(compatible(*pair) for pair in pairs) and not (only_akin and _fail_unlike(a, b))


def _fail_unlike(a: Bug, b: Bug) -> bool:
    return {trail.manner for trail in a.trails}.isdisjoint(trail.manner for trail in b.trails)
