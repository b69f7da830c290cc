"""Finds causes by experiment: shrinks a few failures of each kind, joins those that meet, and varies what is left."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Collection, Mapping, Sequence

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.causes import smallest_first
from slicecheck.diagnosis.census import Census
from slicecheck.diagnosis.checks import Checks
from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.fusions import join_in_context
from slicecheck.diagnosis.gaps import find_gaps
from slicecheck.diagnosis.halving import halved
from slicecheck.diagnosis.inquiry import Inquiry, fits
from slicecheck.diagnosis.joining import Bug, join
from slicecheck.diagnosis.lab import CALLS, Ask, Lab, Spent
from slicecheck.diagnosis.likeness import Suspect
from slicecheck.diagnosis.parting import parted, rehomed
from slicecheck.diagnosis.scouts import scouting, shared
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Traits, traits_alone, traits_of
from slicecheck.diagnosis.twins import Twins, find_twins
from slicecheck.diagnosis.writeup import write_up
from slicecheck.results.controls import holds
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from sliceoracle.classes import CaseClass

_SAMPLE = 600  # passing cases of each operator, against which needs are chosen


def worth_experiments(result: Result) -> bool:
    """Not so a failure that needs earlier calls, or whose reason a baseline gives."""
    return result.failed and not result.after and result.baseline != Standing.KNOWN


def investigate(
    results: Sequence[Result],
    cases: Mapping[str, Case],
    ask: Ask,
    calls: int = CALLS,
    without: Collection[str] = (),
    scouts: int = 0,
) -> list[Finding]:
    """`cases` are those of the results, by id. Failures that the calls did not suffice for are in no finding.

    A measurement on catalogued faults does `without` their help. So many `scouts` call `ask` from other threads.
    """
    failures = [Failure.of(cases[r.id], r) for r in smallest_first(filter(worth_experiments, results))]
    dtypes = sorted({"float32", "int8", "int32", *(r.dtype for r in results if r.outcome != Outcome.SKIPPED)})
    in_gaps, ask = {result.id for gap in find_gaps(results) for result in gap.members}, shared(ask)
    inquiry = Inquiry(failures, Lab(ask, calls), dtypes, in_gaps)
    with scouting(inquiry, ask, scouts), contextlib.suppress(Spent):
        inquiry.run()

    @functools.cache
    def passing(op: str, klass: CaseClass, in_context: bool) -> list[Traits]:
        passed = [cases[r.id] for r in results if r.op == op and r.klass == klass and holds(r)]
        made = [case for case, r in inquiry.lab.made if r.op == op and r.klass == klass and holds(r)]
        traits = traits_of if in_context else traits_alone
        return [traits(case) for calls in (passed, made) for case in calls[:: 1 + len(calls) // _SAMPLE]]

    @functools.cache
    def sureness(trail: Trail) -> tuple[int, float]:
        """How many features it needs, and then the share of failures among the calls that have all its traits."""
        failing = sum(fits(trail, failure) for failure in inquiry.failures)
        right = sum(map(trail.reach.met_by, passing(trail.case.op, trail.result.klass, bool(trail.case.context))))
        return len(trail.traits.core), failing / (1 + failing + right)

    def sort_out() -> tuple[dict[Trail, list[Failure]], list[Bug]]:
        members: dict[Trail, list[Failure]] = {trail: [] for trail in inquiry.trails}
        unexplained = []
        for failure in inquiry.failures:
            if trail := inquiry.explains(failure, sureness) or inquiry.resembles(failure):
                members[trail].append(failure)
            elif failure.case.context:
                unexplained.append(failure)
        for trail in members.keys() - twins.keys():
            twins[trail] = find_twins(trail, [(failure.case, failure.result) for failure in members[trail]], without)
        suspects = [Suspect(t, [f.traits for f in own], twins[t]) for t, own in members.items() if not t.case.context]
        bugs = join(suspects, inquiry.links, inquiry.same_bytes, census, checks)
        if fused := {trail: own for trail, own in members.items() if trail.case.context}:
            right = [traits_of(cases[r.id]) for r in results if cases[r.id].context and holds(r)]
            passes, homes = join_in_context(fused, unexplained, right)
            return members | dict(homes), bugs + passes
        return members, bugs

    census, checks = Census(results, cases), Checks(results)
    twins: dict[Trail, Twins] = {}
    members, bugs = sort_out()
    proven = [trail for trail in members if twins[trail].proven]
    if proven or len(bugs) > 1:  # otherwise no failure can move
        with contextlib.suppress(Spent):
            for trail in proven:
                inquiry.part_strays(members[trail], twins[trail])
            inquiry.decide(bugs)
        members, bugs = sort_out()
    bugs = [part for bug in bugs for part in parted(bug, members, inquiry.links + inquiry.same_bytes)]
    bugs, homes = halved(bugs, rehomed(members, bugs), census, inquiry.lab)

    def written(bugs: list[Bug]) -> list[Finding]:
        owned = ((bug, [failure for trail in bug.trails for failure in homes[trail]]) for bug in bugs)
        return [write_up(bug, own, passing, results, cases) for bug, own in owned if own]

    def or_its_gaps(bug: Bug) -> list[Finding]:
        """Operators that each lack other dtypes or ranks fail alike, but no one filter can say what they lack."""
        together, parts = written([bug]), bug.by_operator()
        refused = all(trail.result.outcome == Outcome.REFUSED for trail in bug.trails)
        if refused and len(parts) > 1 and not any(finding.whole for finding in together):
            apart = written(parts)
            if all(finding.whole for finding in apart):
                return apart
        return together

    return [finding for bug in bugs for finding in or_its_gaps(bug)]
