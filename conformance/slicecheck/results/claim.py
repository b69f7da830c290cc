"""What a run's verdict is about, in words, and how much it leaves untested."""

from __future__ import annotations

from slicecheck.corpus.claim import filter_in_words
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import SelectionRecord
from slicecheck.support.text import counted, listed


def claim(selection: SelectionRecord) -> str:
    return f"{_tested(selection)}. {_untested(selection)}".strip()


def _tested(selection: SelectionRecord) -> str:
    """From the widest to the narrowest."""
    steps = []
    if selection.profile:  # release 0.1 stored only its name
        words = f" ({selection.profile_words})" if selection.profile_words else ""
        steps.append(f"the profile {selection.profile}{words}")
    if selection.filter != Filter():
        steps.append(filter_in_words(selection.filter))
    if selection.edition:
        steps.append(f"the cases up to edition {selection.edition}")
    if selection.failed:
        what = f"the cases of cause {selection.cause}" if selection.cause else "what failed"
        steps.append(f"{what} in {selection.failed}")
    if selection.budget:
        steps.append(f"the strongest {counted(selection.budget, 'case')}")
    if selection.shard:
        steps.append("shard {} of {}".format(*selection.shard))
    source = listed("the bundled corpus" if name == "builtin" else name for name in selection.cases or ["no file"])
    return f"from {source}, {'; of those, '.join(steps)}" if steps else f"all cases of {source}"


def _untested(selection: SelectionRecord) -> str:
    parts = []
    if selection.outside:
        parts.append(f"{counted(selection.outside, 'case')} outside that selection")
    if selection.need_models:
        parts.append(f"{counted(selection.need_models, 'case')} for whole models, which a kernel does not take")
    if selection.deselected:
        parts.append(f"{counted(selection.deselected, 'case')} that pytest deselected")
    if selection.untested_operators:
        parts.append(f"{counted(selection.untested_operators, 'operator')} that `extract` left out")
    return f"Not tested: {'; '.join(parts)}." if parts else ""
