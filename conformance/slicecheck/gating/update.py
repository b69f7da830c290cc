"""`--update-baseline`: edits a baseline until it fits a run exactly.

First each old entry is kept, narrowed or dropped. Then each cause that no entry takes gets a new one. A case belongs
to the first entry that takes it, so both steps go down the list, and `left` holds the cases that are still free.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as replace_fields

from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.gating.baseline import Baseline, Known, moved
from slicecheck.gating.patterns import Patterns
from slicecheck.gating.topics import Topic, topics
from slicecheck.results.outcome import Outcome, Standing, kind
from slicecheck.results.result import Result, not_run
from slicecheck.results.run import Run
from slicecheck.support.errors import InputError
from slicecheck.support.text import plain

_FEW = 8  # exceptions that an entry may gain before its filter is chosen anew


def updated(old: Baseline, run: Run) -> Baseline:
    """Cases that were not run keep what the old baseline says of them, unless they lie in a new gap."""
    edition = max(old.edition or 1, *(result.edition for result in run.results))
    earlier = old.cases or (("builtin",) if old.entries else ())
    sources = tuple(dict.fromkeys((*earlier, *(moved(source, Path(), Path()) for source in run.selection.cases))))
    unseen, knows_all = _unseen(run, sources, edition)
    editor = _Editor([*map(_alone, run.results), *unseen], knows_all)
    for entry in old.entries:
        if not entry.stateful:
            editor.revise(entry)
    profile = run.selection.profile and moved(run.selection.profile, Path(), Path())
    for topic in topics(editor.unlisted(), run.findings):
        editor.add(topic, profile)
    return Baseline((*editor.entries, *_stateful_entries(old, run)), sources, edition, comment=old.comment)


class _Editor:
    def __init__(self, results: list[Result], knows_all: bool) -> None:
        """Without `knows_all`, the baseline also speaks of cases that are not among the results."""
        self.entries: list[Known] = []
        self._cases, self._knows_all = Patterns(results), knows_all
        self._unseen = self._cases.where(lambda result: result.outcome == Outcome.NOT_RUN)
        self._inconclusive = self._cases.where(lambda result: result.outcome == Outcome.INCONCLUSIVE)
        # Any entry may take a case on which every answer is allowed.
        self._left = self._cases.where(lambda result: not (result.outcome == Outcome.DISPUTED and result.undefined))

    def revise(self, entry: Known) -> None:
        """Keeps an old entry for the cases that still fail as it says, and for those of which the run shows nothing."""
        taken = self._taken_by(entry)
        allowed = self._cases.where(lambda result: entry.allows(result.outcome))
        right = taken & (allowed | self._unseen | self._inconclusive)
        wrong = taken & ~right
        if not self._knows_all:  # then no pattern may reach further than the cases that we know
            self._keep(_except(entry, tuple(result.id for result in self._cases.members(wrong))))
        elif right:
            self._keep(self._narrowed(entry, right, wrong))
        elif not taken and self._unseen:  # a partial run is no time to tidy up
            self._keep(entry)

    def unlisted(self) -> list[Result]:
        """The results, without the failures and skips that an entry takes."""
        listed = {result.id for result in self._cases.members(self._cases.index.all & ~self._left)}
        return [result for result in self._cases.results if result.id not in listed or not kind(result.outcome)]

    def add(self, topic: Topic, profile: str | None) -> None:
        wanted = self._left & self._cases.named(topic.ids)
        if not wanted:
            return
        outcome = Counter(result.outcome for result in self._cases.members(wanted)).most_common(1)[0][0]
        entry = Known(plain(topic.reason), outcome, Filter(), profile=profile)
        unwanted = self._taken_by(entry) & ~wanted & ~self._inconclusive
        if topic.reliable:  # then it explains whatever else meets its filter and fails alike
            unwanted &= ~self._cases.where(lambda result: entry.allows(result.outcome))
        if topic.is_gap:
            unwanted &= ~self._unseen
        rule, exceptions = self._cases.select(topic.filter, wanted, unwanted)
        self._keep(replace(entry, filter=rule, exceptions=exceptions))

    def _narrowed(self, entry: Known, right: int, wrong: int) -> Known:
        exceptions = self._cases.ids(wrong, right)
        if not wrong or (not entry.filter.match and (len(exceptions) <= _FEW or entry.flaky)):
            return _except(entry, exceptions)
        start = replace(entry.filter, match=())
        others = self._taken_by(replace(entry, filter=start, exceptions=())) & ~right
        rule, exceptions = self._cases.select(start, right, others)
        return replace(entry, filter=rule, exceptions=exceptions, text="")

    def _taken_by(self, entry: Known) -> int:
        return self._left & self._cases.where(lambda result: entry.takes(result, result.klass))

    def _keep(self, entry: Known) -> None:
        self.entries.append(entry)
        self._left &= ~self._taken_by(entry)


def _except(entry: Known, patterns: tuple[str, ...]) -> Known:
    return replace(entry, exceptions=(*entry.exceptions, *patterns), text="") if patterns else entry


def _alone(result: Result) -> Result:
    """What the case does by itself, whatever the old baseline made of that."""
    outcome = (result.after.alone or Outcome.NOT_RUN) if result.after else result.outcome
    return replace_fields(result, outcome=outcome, after=None, baseline=Standing.UNLISTED, entry=None)


def _unseen(run: Run, sources: tuple[str, ...], edition: int) -> tuple[list[Result], bool]:
    """The cases that the baseline speaks of and the run lacks, and whether all their files could be read."""
    seen = {result.id for result in run.results}
    unseen: dict[str, Result] = {}
    knows_all = True
    for source in sources:
        try:
            entries = Selection((source,), edition=edition).candidates().entries
        except InputError:
            entries, knows_all = [], False
        if run.selection.need_models:  # those cases never apply to this implementation
            entries = [entry for entry in entries if not entry.case.context]
        unseen |= {entry.case.id: not_run(entry) for entry in entries if entry.case.id not in seen}
    return list(unseen.values()), knows_all


def _stateful_entries(old: Baseline, run: Run) -> list[Known]:
    """Such failures land on any case, and not in every run. So their entries name no case, and are never pruned."""
    entries = [entry for entry in old.entries if entry.stateful]
    for result in (result for result in run.results if result.after):
        if not any(entry.takes(result, result.klass) and entry.allows(result.outcome) for entry in entries):
            reason = plain(f"The implementation keeps state or races. One case: {result.id}")
            entries.append(Known(reason, result.outcome, Filter(klass=(result.klass,)), stateful=True))
    return entries
