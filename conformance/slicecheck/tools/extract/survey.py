"""Collects the distinct calls of some models."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from slicecheck.corpus.case import Case
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.tools.extract.calls import Cut, LeftOut, Unseen, case_of, cut_of, title
from slicecheck.tools.extract.containers import mapped, models_in
from slicecheck.tools.extract.flatbuffer import Damaged, Flatbuffer
from slicecheck.tools.extract.inputs import Feed, Inputs
from slicecheck.tools.extract.model import StoredModel, StoredOperator, read_model
from slicecheck.tools.extract.neighbours import in_context
from slicecheck.tools.extract.trial import TrialReport, TrialRequest, Trials

_SHOWN_FEEDS = 8


@dataclass
class DistinctCall:
    """One distinct call, and the operators that make it."""

    case: Case
    places: dict[str, None] = field(default_factory=dict)  # an ordered set, like the notes
    notes: dict[str, None] = field(default_factory=dict)


@dataclass
class Survey:
    inputs: Inputs
    trials: Trials
    found: dict[str, DistinctCall] = field(default_factory=dict)  # by fingerprint, with their class still open
    left_out: list[str] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)  # a line for each model that was run

    def add_file(self, path: Path, label: str) -> None:
        """Raises InputError with one line."""
        for file in models_in(path):
            member = printable(file.member)
            try:
                with mapped(file.path) as data:
                    self._add_model(read_model(Flatbuffer(data), data[4:8] == b"CIR0"), file.path, label + member)
            except Damaged as error:
                raise InputError(f"{shown(path)}{member}: the model is truncated or damaged: {error}") from None
            except OSError as error:
                raise InputError(f"{shown(path)}{member}: cannot read it: {error.strerror}") from None

    def _add_model(self, model: StoredModel, path: Path, label: str) -> None:
        operators = list(filter(title, model.operators))
        trial = self._trial(model, operators, path, label)
        for operator in operators:
            place = _place(label, operator)
            try:
                self._add_cut(cut_of(model, operator), trial, place)
            except Unseen as reason:
                run = "the run did not reach it" if trial.failure else "it gave no elements in the run"
                self.left_out.append(f"{place}: {run}, and {reason}")
            except LeftOut as reason:
                self.left_out.append(f"{place}: {reason}")

    def _add_cut(self, cut: Cut, trial: TrialReport, place: str) -> None:
        seen = trial.sightings.get((cut.operator.subgraph, cut.operator.index))
        case, notes = case_of(cut, seen, self.inputs.unknown_length)
        self._add_case(case, place).notes.update(dict.fromkeys(notes))
        for surrounded in in_context(case, cut):
            self._add_case(surrounded, place)

    def _add_case(self, case: Case, place: str) -> DistinctCall:
        found = self.found.setdefault(case.fingerprint, DistinctCall(replace(case, id=_name(case))))
        found.places[place] = None
        return found

    def _trial(self, model: StoredModel, operators: list[StoredOperator], path: Path, label: str) -> TrialReport:
        """The model is run only if that can show something."""
        cuts = []
        for operator in operators:
            with contextlib.suppress(LeftOut):
                cuts.append(cut_of(model, operator))
        feeds = {signature.subgraph: self.inputs.feeds(model, signature) for signature in model.signatures}
        every_feed = [feed for own in feeds.values() for feed in own]
        if not any(feed.given for feed in every_feed):
            cuts = [cut for cut in cuts if cut.needs_run]
        if not cuts:
            return TrialReport({})
        watches = {(cut.operator.subgraph, cut.operator.index): cut.watch() for cut in cuts}
        trial = self.trials.run(TrialRequest(str(path.absolute()), feeds, watches))
        ending = f", which failed: {trial.failure}" if trial.failure else ""
        self.runs.append(printable(f"{label}, on {_described(every_feed)}{ending}"))
        return trial


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


def _described(feeds: list[Feed]) -> str:
    words = [f"`{feed.name}` {'of unknown rank' if feed.shape is None else list(feed.shape)}" for feed in feeds]
    if words[_SHOWN_FEEDS:]:
        words[_SHOWN_FEEDS:] = [f"and {len(words) - _SHOWN_FEEDS} more"]
    return ", ".join(words) or "no inputs"


def _place(label: str, operator: StoredOperator) -> str:
    name = next((f" `{printable(y.name[-60:])}`" for y in operator.outputs if y and y.name), "")
    return f"{label}, subgraph {operator.subgraph}, operator {operator.index}, {title(operator)}{name}"


def _name(case: Case) -> str:
    """It depends on the call alone, so a baseline outlives a new version of the model."""
    shape = "x".join(map(str, case.shape))[:60] or "scalar"
    return f"{case.op}-{case.dtype}-{shape}-{case.fingerprint[:8]}"
