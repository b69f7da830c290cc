"""Baselines: known failures and skips, as a short list of patterns that people review.

The first entry that takes a case says how it must fail. So an entry hides nothing: a case that it takes
and that passes, or fails in another way, fails the run.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import replace as replace_fields

from slicecheck.corpus import fields as f
from slicecheck.corpus.filters import FILTER_KEYS, Filter
from slicecheck.corpus.profiles import Profile, bundled_profiles, load_profile
from slicecheck.corpus.yamltree import Problems, read_documents
from slicecheck.diagnosis.induction import Classed
from slicecheck.results.outcome import FAILURES, Outcome, Standing, kind
from slicecheck.results.result import Result
from slicecheck.support.errors import InputError

_FILE_KEYS = {"known": f.list_of(f.ANYTHING), "cases": f.list_of(f.TEXT, or_one=True), "format": f.FORMAT}
_ENTRY_KEYS = {
    "reason": f.TEXT,
    "outcome": f.choice((*sorted(FAILURES), "skipped")),
    "flaky": f.BOOLEAN,
    "profile": f.TEXT,
    **FILTER_KEYS,
    "except": f.list_of(f.TEXT, or_one=True),
}
_HEADER = """\
# Known failures and skips. The first entry that takes a case says how it must fail.
# `--update-baseline` rewrites this file and keeps each `reason`, but no comments.
"""


@dataclass(frozen=True)
class Known:
    reason: str
    outcome: Outcome
    filter: Filter
    exceptions: tuple[str, ...] = ()  # id patterns
    profile: str | None = None
    flaky: bool = False  # its cases may have any outcome but a skip
    line: int = field(default=0, compare=False)

    def takes(self, subject: Classed) -> bool:
        return (
            self.filter.accepts(subject, subject.klass)
            and not (self.exceptions and self._exceptions.accepts_id(subject.id))
            and self.scope.accepts(subject, subject.klass)
        )

    @cached_property
    def scope(self) -> Profile:
        return load_profile(self.profile) if self.profile else Profile()

    @cached_property
    def _exceptions(self) -> Filter:
        return Filter(match=self.exceptions)

    def to_keys(self) -> dict[str, Any]:
        keys = {"reason": self.reason, "outcome": str(self.outcome), "flaky": self.flaky, "profile": self.profile}
        keys |= {**self.filter.to_keys(), "except": list(self.exceptions)}
        given = {key: value for key, value in keys.items() if value is not False and value not in (None, [])}
        return {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in given.items()}


@dataclass(frozen=True)
class Baseline:
    entries: tuple[Known, ...] = ()
    cases: tuple[str, ...] = ()  # the corpora that it was written for

    def mark(self, result: Result) -> Result:
        """The result with its `baseline` and `entry`."""
        unlisted = replace_fields(result, baseline=Standing.UNLISTED, entry=None)
        number = next((i for i, entry in enumerate(self.entries) if entry.takes(result)), None)
        if number is None or result.outcome == Outcome.NOT_RUN:
            return unlisted
        entry, now = self.entries[number], kind(result.outcome)
        tolerated = entry.flaky and now != Outcome.SKIPPED
        if now is None and (tolerated or result.undefined):
            return unlisted
        known = tolerated or now == kind(entry.outcome)
        standing = Standing.KNOWN if known else Standing.CHANGED if now else Standing.FIXED
        return replace_fields(result, baseline=standing, entry=number)

    def dump(self, path: Path) -> str:
        """Paths are written relative to the file, so that it works from any directory."""
        cases = [moved(source, Path(), path.parent) for source in self.cases]
        known = [replace(e, profile=e.profile and moved(e.profile, Path(), path.parent)) for e in self.entries]
        for name in (*cases, *(entry.profile or "" for entry in known)):
            if not name.isprintable():
                raise InputError(f"the path {name!r} cannot be stored in a baseline; rename it, or use a UTF-8 locale")
        head = yaml.safe_dump({"format": 1, "cases": cases}, sort_keys=False, default_flow_style=None)
        entries = [
            yaml.dump([entry.to_keys()], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=118)
            for entry in known
        ]
        return _HEADER + head + ("known:\n" + "\n".join(entries) if entries else "known: []\n")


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


def load_baseline(path: Path) -> Baseline:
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
        extras = keys.get("except") or (), keys.get("profile"), bool(keys.get("flaky"))
        entries.append(
            Known(
                keys.get("reason", ""),
                Outcome(keys.get("outcome") or "wrong"),
                Filter.from_keys(keys),
                *extras,
                node.line,
            )
        )
    problems.check()
    return Baseline(tuple(entries), tuple(moved(name, path.parent, Path()) for name in top.get("cases") or ()))
