"""`--write-profile`: a profile that claims all but what the implementation lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from slicecheck.corpus.filters import Filter
from slicecheck.corpus.profiles import Profile, load_profile
from slicecheck.diagnosis.gaps import Gap, lacking
from slicecheck.gating.baseline import dump_items
from slicecheck.gating.patterns import Patterns
from slicecheck.gating.topics import skip_topics
from slicecheck.results.outcome import Outcome
from slicecheck.results.run import Run
from slicecheck.support.text import plain
from sliceoracle.classes import CaseClass


def profile_text(run: Run, gaps: Sequence[Gap]) -> str:
    """It leaves out the gaps and all other skips, and never a case that failed in another way than by a refusal."""
    start = _start(run)
    include = [rule.to_keys() for rule in start.include if start.include != (Filter(),)]
    exclude = [{"why": "Left out before.", **rule.to_keys()} for rule in start.exclude] + list(_exclusions(run, gaps))
    head = {"format": 1, "edition": max(result.edition for result in run.results)}
    parts = [f"# What {plain(run.adapter.name)} implements, as --write-profile saw it. Use it with --profile.\n"]
    parts += [f"{key}: {value}\n" for key, value in head.items()]
    parts += [f"{key}:\n{dump_items(items)}" for key, items in (("include", include), ("exclude", exclude)) if items]
    return "".join(parts)


def _start(run: Run) -> Profile:
    """What the run claimed. A list of ids, as in `smoke`, is a sample and no claim."""
    if run.selection.profile:
        profile = load_profile(run.selection.profile)
        if not any(rule.match for rule in profile.include):
            return profile
    return Profile((replace(run.selection.filter, match=()),))


def _exclusions(run: Run, gaps: Sequence[Gap]) -> Iterator[dict[str, Any]]:
    cases = Patterns(run.results)
    bugs = cases.where(lambda result: result.failed and (result.outcome != Outcome.REFUSED or result.after))
    left = cases.index.all
    for gap in gaps:
        rule = gap.filter
        if cases.index.taken(rule) & bugs:  # no valid case, since a gap has none that ran
            rule = replace(rule, klass=(CaseClass.VALID,))
        left &= ~cases.index.taken(rule)
        yield {"why": f"Not implemented: {lacking(gap.filter)}.", **rule.to_keys()}
    unwanted = left & cases.where(lambda result: result.outcome not in (Outcome.SKIPPED, Outcome.INCONCLUSIVE))
    for topic in skip_topics(cases.members(left), ()):
        wanted = cases.named(topic.ids)
        rule, exceptions = cases.select(topic.filter, wanted, unwanted)
        if exceptions:  # a profile has none
            rule = replace(rule, match=cases.ids(wanted, cases.index.taken(replace(rule, match=())) & unwanted))
        yield {"why": plain(topic.reason), **rule.to_keys()}
