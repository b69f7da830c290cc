"""What changed between two runs."""

from __future__ import annotations

from slicecheck.diagnosis.manners import evidence
from slicecheck.results.controls import is_refusal
from slicecheck.results.outcome import GRADE, Outcome
from slicecheck.results.result import Result
from slicecheck.results.run import Run
from slicecheck.support.errors import InputError
from slicecheck.support.text import counted, plain
from sliceoracle.classes import CaseClass

_SECTIONS = (
    "Regressions",
    "Fixes",
    "Changed sides",
    "Other changes",
    "Not run",
    "Only in the old run",
    "Only in the new run",
)


def diff(old: Run, new: Run, most: int | None) -> tuple[str, int]:
    """The text, with at most `most` cases a section, and the exit status."""
    before, after = ({result.id: result for result in run.results} for run in (old, new))
    if before.keys().isdisjoint(after):
        raise InputError("the two runs have no case in common")
    sections: dict[str, list[str]] = {title: [] for title in _SECTIONS}
    left_out = [f"{id}: {_state(was)}" for id, was in before.items() if id not in after]
    unproven, keeps_state = 0, any(result.after for result in new.results)
    for id, now in after.items():
        was = before.get(id)
        section = _section(was, now)
        if section == "Fixes" and now.klass == CaseClass.DISPUTED and old.disputed != new.disputed:
            section = "Other changes"  # less may have been demanded of it
        if section == "Fixes" and was and (left_out or keeps_state):  # the failure may have moved, or lack its calls
            if was.after:
                section = "Other changes"
            elif left_out:
                unproven += was.may_need_others
        if section:
            change = f"{_state(was)} -> {_state(now)}" if was else _state(now)
            sections[section].append(f"{id}: {change}" + (f": {evidence(now)}" if now.failed else ""))
    lines = [f"{word}: {run.adapter.name} {run.adapter.version}" for word, run in (("old", old), ("new", new))]
    if not new.selection.failed:
        sections["Only in the old run"] = left_out
    elif left_out:
        lines.append(f"The new run repeats what failed, so it says nothing of {counted(len(left_out), 'other case')}.")
    if unproven:
        lines.append(f"Of the fixes, {unproven:,} had not been seen to fail alone, so only a whole run proves them.")
    for title, rows in sections.items():
        if rows:
            lines += ["", f"{title}: {len(rows)}", *(f"  {plain(row)}" for row in rows[:most])]
            if most and len(rows) > most:
                lines.append(f"  and {len(rows) - most} more; --all lists them")
    if not any(sections.values()):
        lines += ["", "No case changed."]
    incomplete = sections["Not run"] or sections["Only in the old run"] or new.missing_shards
    return "\n".join(lines), 1 if sections["Regressions"] else 3 if incomplete else 0


def _section(was: Result | None, now: Result) -> str | None:
    if now.outcome == Outcome.NOT_RUN:
        return "Not run"
    if was is None or was.outcome == Outcome.NOT_RUN:
        # A failure that needs earlier calls lands on any case, so it is no less a regression on a new one.
        return "Regressions" if now.after else "Only in the new run"
    # Release 0.1 ran no controls, so its pass by a refusal may never have meant more.
    unchecked = (
        now.outcome == Outcome.INCONCLUSIVE and (is_refusal(was) or was.outcome == Outcome.DISPUTED) and not was.control
    )
    if GRADE[now.outcome] > GRADE[was.outcome] and not unchecked:
        return "Regressions"
    if now.after and not was.after and now.failed:  # whatever it did before, it now also harms other calls
        return "Regressions"
    if GRADE[was.outcome] > GRADE[now.outcome] <= GRADE[Outcome.COMPILED]:
        return "Fixes"
    if was.outcome == now.outcome:
        return "Changed sides" if was.side != now.side else None
    return "Other changes"


def _state(result: Result) -> str:
    return f"{result.outcome} ({result.side})" if result.side else result.outcome
