"""Controls on a target. Nothing can be asked of it afterwards, so an export carries all that could matter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace as replace_case

from msgspec.structs import replace

from slicecheck.corpus.controls import context_controls, refusal_control
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.results.controls import held_to, holds, is_refusal, with_controls
from slicecheck.results.detail import Control, History
from slicecheck.results.outcome import DEATHS, Outcome
from slicecheck.results.result import Result, not_run
from slicecheck.tools.boards.manifest import Item
from sliceoracle.classes import CaseClass


def in_order(entries: Sequence[CorpusEntry]) -> list[Item]:
    """For tests, each of which holds its own control."""
    legal_first = sorted(entries, key=lambda entry: entry.golden.klass != CaseClass.VALID)
    return [Item(number, entry) for number, entry in enumerate(legal_first, 1)]


def with_their_controls(entries: Sequence[CorpusEntry]) -> list[Item]:
    """The calls in the order to make them: the legal ones first, since an illegal one may damage memory.

    An invalid case has its control twice: among the legal calls, and right after it, to show what its refusal left.
    """
    items: list[Item] = []
    numbers: dict[str, int] = {}

    def add(entry: CorpusEntry, controls: tuple[int, ...] = (), *, is_control: bool = False) -> None:
        items.append(Item(len(items) + 1, entry, controls, is_control))

    def shared(control: CorpusEntry) -> int:
        if control.case.id not in numbers:
            add(control, is_control=True)
            numbers[control.case.id] = len(items)
        return numbers[control.case.id]

    for entry in _of_class(entries, CaseClass.VALID):
        own = context_controls(entry.case) if entry.case.context else ()
        add(entry, tuple(shared(control) for control in own if control))
    invalid = [(entry, _control_of(entry)) for entry in _of_class(entries, CaseClass.INVALID)]
    for entry in (*_of_class(entries, CaseClass.INVALID), *_of_class(entries, CaseClass.DISPUTED)):
        shared(_control_of(entry))
    for entry, control in invalid:
        add(entry, (shared(control), len(items) + 2))
        again = replace_case(control.case, id=f"{control.case.id}-after-{len(items)}")
        add(control._replace(case=again), is_control=True)
    for entry in _of_class(entries, CaseClass.DISPUTED):
        add(entry)
    return items


def controlled(items: Sequence[Item], results: Mapping[int, Result]) -> Iterator[Result]:
    """The result of each selected case, in the light of its controls."""
    peers: dict[str, Result] = {}
    if any(item.entry.golden.klass != CaseClass.VALID and not item.controls for item in items):
        peers = _peers(items, results)
    for item in items:
        if item.is_control:
            continue
        result = results[item.number]
        if item.place.left_out:
            yield result
        elif item.entry.case.context:
            yield _in_context(item, result, [results[number] for number in item.controls])
        elif item.controls:
            before, after = (results[number] for number in item.controls)
            yield _between(result, before, after, item.number)
        elif not is_refusal(result):
            yield result
        elif peer := peers.get(_control_of(item.entry).case.id):
            yield held_to(result, peer)
        else:
            message = "the export has no legal call like it, so the refusal may have any reason; export again"
            yield replace(result, outcome=Outcome.INCONCLUSIVE, message=message)


def _control_of(entry: CorpusEntry) -> CorpusEntry:
    return refusal_control(entry.case, entry.golden.klass)


def _of_class(entries: Iterable[CorpusEntry], klass: CaseClass) -> Iterator[CorpusEntry]:
    return (entry for entry in entries if entry.golden.klass == klass)


def _in_context(item: Item, result: Result, controls: list[Result]) -> Result:
    alone = controls[0]
    if holds(result) and alone.outcome in (Outcome.WRONG, *DEATHS):  # nothing else would show this failure
        message = f"it passes in its context, but the operator alone is {alone.outcome}: {alone.message}"
        told = Control(alone.call, alone.outcome)
        return replace(result, outcome=alone.outcome, reason=alone.reason, message=message, log=alone.log, control=told)
    by_id = {control.id: control for control in controls}
    return with_controls(
        item.entry.case, result, lambda entry: by_id.get(entry.case.id) or not_run(entry, "export again")
    )


def _between(result: Result, before: Result, after: Result, number: int) -> Result:
    """An invalid case, between two runs of its control."""
    if result.failed or result.outcome == Outcome.NOT_RUN:
        return result
    for passed, failed, when, calls in ((before, after, "after", number), (after, before, "before", number - 1)):
        if holds(passed) and failed.failed:
            said = f": {failed.message}" if failed.message else ""
            message = f"{when} this call, the legal call {failed.call}, which also passed, is {failed.outcome}{said}"
            history = History(calls, (result.id,) if failed is after else ())
            log = result.log + failed.log
            return replace(result, outcome=failed.outcome, reason="state", message=message, log=log, after=history)
    if not is_refusal(result):
        return result
    return held_to(result, after if holds(before) else before)


def _peers(items: Sequence[Item], results: Mapping[int, Result]) -> dict[str, Result]:
    """For the id of each control, a valid case that can stand for it. Release 0.1 exported no controls."""
    peers: dict[str, Result] = {}
    for item in items:
        if item.entry.golden.klass == CaseClass.VALID:
            id, result = refusal_control(item.entry.case, CaseClass.INVALID).case.id, results[item.number]
            if id not in peers or (holds(result) and not holds(peers[id])):
                peers[id] = result
    return peers
