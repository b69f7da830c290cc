"""Baselines: known failures and skips, as a short list of patterns that people review.

The first entry that takes a case says how that case must fail. If the case passes, or fails in another way, the run
fails. So a wide entry cannot hide a new bug behind a known one.
"""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import replace as replace_fields

from slicecheck.corpus import fields as f
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.filters import FILTER_KEYS, Filter, Subject
from slicecheck.corpus.profiles import Profile, bundled_profiles, load_profile
from slicecheck.corpus.selection import Selection
from slicecheck.corpus.yamltree import Problems, read_documents, read_text
from slicecheck.gating.comments import split_blocks
from slicecheck.results.outcome import FAILURES, Outcome, Standing, kind
from slicecheck.results.result import Result
from slicecheck.support.errors import InputError
from sliceoracle.classes import CaseClass

_FILE_KEYS = {
    "known": f.list_of(f.ANYTHING),
    "cases": f.list_of(f.TEXT, or_one=True),
    "edition": f.EDITION,
    "format": f.FORMAT,
}
_ENTRY_KEYS = {
    "reason": f.TEXT,
    "outcome": f.choice((*sorted(FAILURES), "skipped")),
    "flaky": f.BOOLEAN,
    "exact": f.BOOLEAN,
    "stateful": f.BOOLEAN,
    "profile": f.TEXT,
    **FILTER_KEYS,
    "except": f.list_of(f.TEXT, or_one=True),
}
_HEADER = "# Known failures and skips. The first entry that takes a case says how it must fail.\n"
_OUTDATED = "# `--update-baseline` rewrites this file and keeps each `reason`, but no comments.\n"  # from release 0.1


@dataclass(frozen=True)
class Known:
    reason: str
    outcome: Outcome
    filter: Filter
    exceptions: tuple[str, ...] = ()  # id patterns
    profile: str | None = None
    flaky: bool = False  # its cases may have any outcome but a skip
    exact: bool = False  # its cases must have this very outcome, and not another of its kind
    stateful: bool = False  # it takes the failures that need earlier calls, and no other result
    line: int = field(default=0, compare=False)
    comment: str = field(default="", compare=False)  # the lines above it in its file
    text: str = field(default="", compare=False)  # its own lines there, for as long as it is unchanged

    def takes(self, subject: Subject, klass: CaseClass) -> bool:
        return (
            self.filter.accepts(subject, klass)
            and not (self.exceptions and self._exceptions.accepts_id(subject.id))
            and self.scope.accepts(subject, klass)
        )

    def allows(self, outcome: Outcome) -> bool:
        if self.flaky and outcome != Outcome.SKIPPED:
            return True
        return outcome == self.outcome if self.exact else kind(outcome) == kind(self.outcome)

    @cached_property
    def scope(self) -> Profile:
        return load_profile(self.profile) if self.profile else Profile()

    @cached_property
    def _exceptions(self) -> Filter:
        return Filter(match=self.exceptions)

    def to_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"reason": self.reason, "outcome": str(self.outcome), "flaky": self.flaky}
        keys |= {"exact": self.exact, "stateful": self.stateful, "profile": self.profile}
        keys |= {**self.filter.to_keys(), "except": list(self.exceptions)}
        return {key: value for key, value in keys.items() if value is not False and value not in (None, [])}


@dataclass(frozen=True)
class Baseline:
    entries: tuple[Known, ...] = ()
    cases: tuple[str, ...] = ()  # the corpora that it was written for
    edition: int | None = None  # of the corpus that it was written for. Release 0.1 wrote none, which means 1
    fallback_cases: tuple[str, ...] = field(default=(), compare=False)  # those of the run, for a file that names none
    comment: str = field(default=_HEADER, compare=False)  # the comment lines that belong to no entry

    def lists(self, entry: CorpusEntry) -> bool:
        """Whether the case may do something else than pass, without failing the run."""
        return self._is_new(entry.case.edition) or self._first(entry.case, entry.golden.klass) is not None

    def mark(self, result: Result) -> Result:
        """The result with its `baseline` and `entry`."""
        standing, number = self._standing(result)
        return replace_fields(result, baseline=standing, entry=number)

    def _standing(self, result: Result) -> tuple[Standing, int | None]:
        if self._is_new(result.edition):
            return Standing.NEW, None
        if result.after:
            number = self._excuse_for_state(result)
            return Standing.UNLISTED if number is None else Standing.KNOWN, number
        number = self._first(result, result.klass)
        if number is None or result.outcome in (Outcome.NOT_RUN, Outcome.INCONCLUSIVE):
            return Standing.UNLISTED, None
        entry = self.entries[number]
        if kind(result.outcome):
            return Standing.KNOWN if entry.allows(result.outcome) else Standing.CHANGED, number
        return (Standing.UNLISTED, None) if entry.flaky or result.undefined else (Standing.FIXED, number)

    def _is_new(self, edition: int) -> bool:
        return edition > (self.edition or 1)

    def _first(self, subject: Subject, klass: CaseClass) -> int | None:
        return next((i for i, e in enumerate(self.entries) if not e.stateful and e.takes(subject, klass)), None)

    def _excuse_for_state(self, result: Result) -> int | None:
        for number, entry in enumerate(self.entries):
            if entry.stateful and entry.takes(result, result.klass) and entry.allows(result.outcome):
                return number
        return self._admission if self.edition is None else None

    @cached_property
    def _admission(self) -> int | None:
        """Release 0.1 had no `stateful`. There, an entry for wrong answers or crashes on valid cases stood for it."""
        listing = {i for i, entry in enumerate(self.entries) if entry.outcome in (Outcome.WRONG, Outcome.CRASH)}
        for source in (self.cases or self.fallback_cases) if listing else ():
            with contextlib.suppress(InputError):  # a corpus that cannot be read excuses nothing
                for case, golden in Selection((source,), edition=1).load().entries:
                    if golden.klass == CaseClass.VALID and (number := self._first(case, golden.klass)) in listing:
                        return number
        return None

    def dump(self, path: Path) -> str:
        """Paths are written relative to the file, so that it works from any directory."""
        cases = [moved(source, Path(), path.parent) for source in self.cases]
        known = [replace(e, profile=e.profile and moved(e.profile, Path(), path.parent)) for e in self.entries]
        for name in (*cases, *(entry.profile or "" for entry in known)):
            if not name.isprintable():
                raise InputError(f"the path {name!r} cannot be stored in a baseline; rename it, or use a UTF-8 locale")
        head = yaml.safe_dump(
            {"format": 1, "edition": self.edition or 1, "cases": cases}, sort_keys=False, default_flow_style=None
        )
        entries = [entry.comment + (entry.text or dump_items([entry.to_keys()])) for entry in known]
        return self.comment + head + ("known:\n" + "\n".join(entries) if entries else "known: []\n")


def dump_items(items: list[dict[str, Any]]) -> str:
    """A YAML list of mappings, as people would write it: a list of one is its item."""
    plain = [{k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in item.items()} for item in items]
    return yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=118)


def moved(name: str, base: Path, new_base: Path) -> str:
    """A path that is relative to `base`, as seen from `new_base`. The names of what is bundled stay."""
    if name == "builtin" or name in bundled_profiles():
        return name
    try:
        return Path(os.path.relpath(base / name, new_base)).as_posix()
    except ValueError:  # on another drive
        return str((base / name).absolute())


class _Dumper(yaml.SafeDumper):
    """Short words go on one line, and ids on one line each."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        inline = all(isinstance(item, int) or (isinstance(item, str) and "/" not in item) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=inline)


_Dumper.add_representer(list, _Dumper.represent_list)


def load_baseline(path: Path, run_cases: tuple[str, ...] = ("builtin",)) -> Baseline:
    problems = Problems(path)
    documents = read_documents(problems)
    if len(documents) > 1:
        problems.add(documents[1].line, "a baseline is one YAML document")
    top = f.read_mapping(documents[0], _FILE_KEYS, problems) if documents else {}
    entries = []
    for node in top.get("known") or ():
        keys = f.read_mapping(node, _ENTRY_KEYS, problems)
        for key in ("reason", "outcome"):
            if key not in keys and isinstance(node.value, dict):
                problems.add(node.line, f"`{key}` is missing; every entry says how its cases fail, and why")
        for key in FILTER_KEYS:
            if keys.get(key) == ():
                problems.add(node.line_of(key), f"`{key}` is empty; list what it takes, or remove the entry")
        try:
            if keys.get("profile"):
                keys["profile"] = moved(keys["profile"], path.parent, Path())
                load_profile(keys["profile"])
        except InputError as error:
            problems.add(node.line_of("profile"), str(error))
        if keys.get("flaky") and keys.get("exact"):
            problems.add(node.line_of("exact"), "`flaky` allows any outcome and `exact` only one; keep one of them")
        outcome = Outcome(keys.get("outcome") or Outcome.WRONG)
        which = Filter.from_keys(keys), keys.get("except") or (), keys.get("profile")
        flaky, exact, stateful = (bool(keys.get(key)) for key in ("flaky", "exact", "stateful"))
        entries.append(Known(keys.get("reason", ""), outcome, *which, flaky, exact, stateful, node.line))
    problems.check()
    cases = tuple(moved(name, path.parent, Path()) for name in top.get("cases") or ())
    comment, blocks = split_blocks(read_text(path), [entry.line for entry in entries])
    written = (replace(entry, **block._asdict()) for entry, block in zip(entries, blocks, strict=True))
    return Baseline(tuple(written), cases, top.get("edition"), run_cases, comment.replace(_OUTDATED, ""))
