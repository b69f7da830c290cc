"""`--update-baseline`: the shortest edit that we can find after which a baseline fits a run exactly."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec.structs import replace as replace_fields

from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.causes import describe, evidence, symptoms
from slicecheck.diagnosis.induction import Index, Match
from slicecheck.gating.baseline import Baseline, Known, moved
from slicecheck.results.outcome import Outcome, kind
from slicecheck.results.result import Result, not_run
from slicecheck.results.run import Run
from slicecheck.support.errors import InputError
from slicecheck.support.text import plain

_WORTH_A_PATTERN = 1.3  # about three ids
_FEW = 8  # exceptions that an entry may gain before it is described anew


def updated(old: Baseline, run: Run) -> Baseline:
    """Cases that were not run keep what the old baseline says of them, so a selection changes nothing outside it."""
    selection = run.selection
    stateful = _stateful_entries(old, run)
    edition = max(old.edition or 1, *(result.edition for result in run.results))
    old = replace(old, entries=tuple(entry for entry in old.entries if not entry.stateful))
    sources = tuple(
        dict.fromkeys(
            (*(old.cases or ["builtin"] * bool(old.entries)), *(moved(c, Path(), Path()) for c in selection.cases))
        )
    )
    subjects, whole = _universe(run, sources, edition)
    index = Index(subjects)
    taken = [
        index.bits(i for i, subject in enumerate(subjects) if entry.takes(subject, subject.klass))
        for entry in old.entries
    ]
    unseen = index.bits(i for i, subject in enumerate(subjects) if subject.outcome == Outcome.NOT_RUN)
    wanted = {
        name: index.bits(i for i, subject in enumerate(subjects) if kind(subject.outcome) == name)
        for name in ("skipped", "refused", "error", "wrong")
    }
    left = unseen
    for entry, cases in zip(old.entries, taken, strict=True):
        wanted[str(kind(entry.outcome))] |= cases & left
        left &= ~cases

    cover = _Cover(index, subjects)
    # Any entry may take a case on which every answer is allowed.
    cover.left &= ~index.bits(
        i for i, subject in enumerate(subjects) if subject.outcome == Outcome.DISPUTED and subject.undefined
    )
    for entry, cases in zip(old.entries, taken, strict=True):
        cases &= cover.left
        good = cases & (~wanted["skipped"] if entry.flaky else wanted[str(kind(entry.outcome))])
        if not good and whole and (cases or not unseen):
            continue
        exceptions = cover.id_patterns(cases & ~good, good if whole else index.all & ~(cases & ~good))
        if len(exceptions) <= _FEW or entry.flaky or entry.filter.match or not whole:
            cover.add(_without(entry, exceptions, cover, good), good)
        else:
            cover.learn(good, entry, Match(entry.filter, cases))
    scope = Known("", Outcome.WRONG, Filter(), profile=selection.profile and moved(selection.profile, Path(), Path()))
    inside = index.bits(i for i, subject in enumerate(subjects) if scope.takes(subject, subject.klass))
    for cases in wanted.values():  # in this order, since a skip hides a refusal, and a refusal a wrong answer
        cover.learn(cases, scope, Match(Filter(), inside))
    return Baseline((*cover.entries, *stateful), sources, edition)


def _alone(result: Result) -> Result:
    """What the case does by itself. If it shows nothing, the baseline keeps what it says of it."""
    outcome = (result.after.alone or Outcome.NOT_RUN) if result.after else result.outcome
    return replace_fields(result, outcome=Outcome.NOT_RUN if outcome == Outcome.INCONCLUSIVE else outcome)


def _stateful_entries(old: Baseline, run: Run) -> list[Known]:
    """Such failures land on any case, and not in every run. So their entries name no case, and are never pruned."""
    entries = [entry for entry in old.entries if entry.stateful]
    for result in (result for result in run.results if result.after):
        if not any(entry.takes(result, result.klass) and entry.allows(result.outcome) for entry in entries):
            reason = plain(f"The implementation keeps state or races. One case: {result.id}")
            entries.append(Known(reason, result.outcome, Filter(klass=(result.klass,)), stateful=True))
    return entries


def _universe(run: Run, sources: tuple[str, ...], edition: int) -> tuple[list[Result], bool]:
    """Every case that the baseline can speak of, and whether all its corpora could be read."""
    subjects, whole = {result.id: _alone(result) for result in run.results}, True
    for source in sources:
        try:
            subjects |= {
                e.case.id: not_run(e)
                for e in Selection((source,), edition=edition).load().entries
                if e.case.id not in subjects
            }
        except InputError:
            whole = False
    return list(subjects.values()), whole


def _without(entry: Known, exceptions: tuple[str, ...], cover: _Cover, good: int) -> Known:
    """The entry less those cases. One that lists ids gets a shorter list instead."""
    if not exceptions:
        return entry
    if not entry.filter.match or not good:
        return replace(entry, exceptions=(*entry.exceptions, *exceptions))
    return replace(entry, filter=replace(entry.filter, match=cover.id_patterns(good, ~good)), exceptions=())


class _Cover:
    """A list of entries under construction. `left` is the cases that none of them takes."""

    def __init__(self, index: Index, subjects: list[Result]) -> None:
        self.index, self.subjects = index, subjects
        self.entries: list[Known] = []
        self.left = index.all
        members: dict[str, list[int]] = {}
        for i, subject in enumerate(subjects):
            for pattern in _wider(subject.id):
                members.setdefault(pattern, []).append(i)
        self._wide = {pattern: index.bits(positions) for pattern, positions in members.items() if len(positions) > 1}

    def add(self, entry: Known, cases: int) -> None:
        self.entries.append(entry)
        self.left &= ~cases

    def learn(self, cases: int, like: Known, start: Match) -> None:
        """Adds entries for these cases, which fail alike: patterns while they pay, then lists of ids."""
        while cases := cases & self.left:
            others = self.left & ~cases

            def saving(found: Match, cases: int = cases, others: int = others) -> float:
                """More cases count for less and less: a second entry is shorter than many exceptions."""
                good, bad = found.cases & cases, found.cases & others
                spared = math.log2(good.bit_count() * len(self.id_patterns(good, others))) / 2
                return (spared - len(self.id_patterns(bad, good)) / 10) * found.weight

            searches = (
                self.index.best(cases, others, partial(_score, strictness), start) for strictness in (1, 4, 30, 300)
            )
            found = max(searches, key=saving)
            if saving(found) < _WORTH_A_PATTERN:
                break
            exceptions = self.id_patterns(found.cases & others, found.cases & cases)
            rule = replace(like, filter=found.filter, exceptions=(*like.exceptions, *exceptions))
            self._describe(rule, found.cases & cases)
        for of_op in self.index.sets["op"].values():
            if good := cases & of_op:
                listed = replace(start.filter, match=self.id_patterns(good, start.cases & of_op & ~good))
                self._describe(replace(like, filter=listed), good, listed=True)

    def _describe(self, entry: Known, cases: int, listed: bool = False) -> None:
        members = [self.subjects[i] for i in self.index.positions(cases)]
        if len(ops := {result.op for result in members}) == 1:
            entry = replace(entry, filter=replace(entry.filter, op=tuple(ops)))
        if not entry.reason:
            outcome = Counter(result.outcome for result in members).most_common(1)[0][0]
            subject = f"Some {describe(Filter(op=entry.filter.op))} cases" if listed else describe(entry.filter)
            ((said, count),) = Counter(map(evidence, members)).most_common(1)
            # Wrong values differ from run to run, and would make noise in a diff.
            quote = f": {said}" if kind(outcome) != Outcome.WRONG and count > len(members) / 2 else ""
            entry = replace(entry, reason=plain(f"{subject}: {symptoms(members)}{quote}"), outcome=outcome)
        self.add(entry, cases)

    def id_patterns(self, cases: int, others: int) -> tuple[str, ...]:
        """Few patterns that take all of `cases` and none of the `others` that are left."""
        others &= self.left
        patterns: dict[str, None] = {}
        for i in self.index.positions(cases):
            wider = (p for p in _wider(self.subjects[i].id) if (self._wide.get(p, 0) & cases).bit_count() > 1)
            patterns[next((p for p in wider if not self._wide[p] & others), self.subjects[i].id)] = None
        return tuple(patterns)


def _score(strictness: int, hits: int, misses: int) -> float:
    return hits * (hits / (hits + misses)) ** strictness


def _wider(id: str) -> Iterator[str]:
    """Patterns that take this id, the widest first: its folders, its file, its entry."""
    yield from (id[: i + 1] + "*" for i, character in enumerate(id) if character in "/[")
