"""Sorts a run's failures into causes. It reads stored results only, so every view gets the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from slicecheck.corpus.filters import Filter
from slicecheck.diagnosis.causes import Cause, smallest_first
from slicecheck.diagnosis.gaps import Gap
from slicecheck.diagnosis.guess import Guesser
from slicecheck.diagnosis.naming import name_fault
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result
from slicecheck.results.run import EntryRecord
from sliceoracle.classes import CaseClass

# Silent wrong answers come first: nobody notices them in a product.
_ORDER = (Outcome.WRONG, Outcome.CRASH, Outcome.TIMEOUT, Outcome.ERROR, Outcome.REFUSED, Outcome.ACCEPTED)


def find_causes(
    results: list[Result],
    findings: Sequence[Finding] = (),
    gaps: Sequence[Gap] = (),
    entries: Sequence[EntryRecord] = (),
) -> list[Cause]:
    """Each failure is in one cause. New ones come before those of the baseline's `entries`, and bugs before gaps."""
    failures = [result for result in results if result.failed]
    if not failures:
        return []
    guesser = Guesser(results)
    passed = [result for result in results if result.outcome == Outcome.PASS and result.klass == CaseClass.VALID]
    in_gaps = {result.id for gap in gaps for result in gap.members}
    causes = []
    for known in (False, True):
        own = [result for result in failures if (result.baseline == Standing.KNOWN) == known]
        found = _group(own, findings, gaps, entries if known else (), guesser)
        for cause in _by_fault(found, passed, guesser):
            valid = {result.id for result in cause.members if result.klass == CaseClass.VALID}
            reason = entries[cause.members[0].entry or 0].reason if known else ""
            causes.append(replace(cause, not_implemented=bool(valid) and valid <= in_gaps, reason=reason))
    return sorted(causes, key=_place)


def _place(cause: Cause) -> tuple[bool, bool, bool, int, int]:
    known = cause.members[0].baseline == Standing.KNOWN
    return (
        known,
        cause.not_implemented,
        cause.klass != CaseClass.VALID,
        _ORDER.index(cause.outcome),
        -len(cause.members),
    )


def _group(
    failures: list[Result],
    findings: Sequence[Finding],
    gaps: Sequence[Gap],
    entries: Sequence[EntryRecord],
    guesser: Guesser,
) -> list[Cause]:
    """The best evidence goes first: experiments, then the baseline's reasons, then gaps. The rest is guessed."""
    left = {result.id: result for result in failures}
    causes = []

    def take(ids: Sequence[str]) -> list[Result]:
        return smallest_first(left.pop(id) for id in ids if id in left)

    if members := take([result.id for result in failures if result.after]):
        causes.append(_guessed(members, guesser, Filter()))
    in_gaps = {result.id for gap in gaps for result in gap.members}
    for finding in findings:
        if members := take([id for id in finding.cases if id not in in_gaps]):
            causes.append(Cause(members, finding.filter, finding.fitting, finding))
    by_reason: dict[str, list[str]] = {}
    for result in left.values() if entries else ():
        by_reason.setdefault(entries[result.entry or 0].reason, []).append(result.id)
    causes += [_guessed(take(ids), guesser) for ids in by_reason.values()]
    for gap in gaps:
        if members := take([result.id for result in gap.members]):
            shown = (f for f in findings if f.whole and gap.filter.accepts(f.minimal, f.minimal.klass))
            causes.append(replace(_guessed(members, guesser, gap.filter), finding=next(shown, None)))
    return causes + [_guessed(members, guesser) for members in guesser.groups(list(left.values()))]


def _guessed(members: list[Result], guesser: Guesser, rule: Filter | None = None) -> Cause:
    members = smallest_first(members)
    rule = rule or guesser.filter(members)
    return Cause(members, rule, guesser.fitting(rule, members))


def _by_fault(causes: list[Cause], passed: list[Result], guesser: Guesser) -> list[Cause]:
    """Names catalogued faults. The causes that one fault explains are one, also if experiments ended too soon."""
    named: dict[object, Cause] = {}
    for place, cause in enumerate(causes):
        fault = None if cause.example.after else name_fault(cause.members, passed)
        key = fault if fault and cause.members[0].baseline != Standing.KNOWN else place
        if key in named:
            # The minimal call still holds. What it seemed to need was learnt from a part of the failures.
            found = named[key].finding
            found = found and structs.replace(found, others=(), implied=(), immaterial=())
            cause = replace(_guessed(named[key].members + cause.members, guesser), finding=found)
        named[key] = replace(cause, fault=fault)
    return list(named.values())
