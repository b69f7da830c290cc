"""Reads case files, and pairs each case with its golden."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from slicecheck.corpus import cache
from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import Content, read_content
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.goldens import Golden, golden_path, read_goldens
from slicecheck.corpus.locate import CaseFile
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import quoted, read_bytes, shown

T = TypeVar("T")

_WORTH_CACHING = 20  # cases in a file


class CorpusEntry(NamedTuple):
    case: Case
    golden: Golden


class FileContents(NamedTuple):
    entries: list[CorpusEntry]
    engine: str  # that wrote the goldens, with its version
    total: int  # of all its cases, also those that were not wanted
    untested: int = 0  # operators of the model that it came from
    orphans: int = 0  # goldens without a case


def for_each(files: Iterable[CaseFile], read: Callable[[CaseFile], T]) -> list[T]:
    """Raises InputError with the problems of all the files."""
    done = []
    problems: list[str] = []
    for file in files:
        try:
            done.append(read(file))
        except InputError as error:
            problems += error.args
    if problems:
        raise InputError(*problems)
    return done


def check_ids(cases: Iterable[Case]) -> None:
    """Files of different sources may share a name, as long as their cases do not."""
    first: dict[str, Case] = {}
    for case in cases:
        if (other := first.setdefault(case.id, case)) is not case:
            both = " and ".join(shown(c.path) for c in (other, case) if c.path)
            raise InputError(f"{both} would both give the id `{case.id}`; rename one")


def read_entries(file: CaseFile, wanted: Filter) -> FileContents:
    """At least the entries whose ids are wanted. Raises InputError on a bad file, or a missing or stale golden."""
    if not wanted.may_accept_family(file.family):
        return FileContents([], "", _count_goldens(file))
    if known := recalled(file):
        return known
    if wanted.match:  # only these are built, so that one case is quick to get, and a bad one elsewhere does no harm
        content = read_content(file.path, file.family, wanted.accepts_id)
        contents = _with_goldens(file, content) if content.cases else FileContents([], "", 0)
        return contents._replace(total=_count_goldens(file))
    key = _key(file)
    contents = _with_goldens(file, read_content(file.path, file.family))
    if contents.total >= _WORTH_CACHING and key and key == _key(file):  # nobody wrote to the files meanwhile
        for case in (entry.case for entry in contents.entries):
            _ = case.features, case.notation, case.other_keys  # a case keeps these, and every result needs them
        cache.remember(key, contents)
    return contents


def recalled(file: CaseFile) -> FileContents | None:
    """The whole file, if it and its goldens are as they were when they were last read."""
    key = _key(file)
    contents: FileContents | None = cache.recall(key) if key else None
    return contents


def _key(file: CaseFile) -> str | None:
    paths = file.path, golden_path(file.path)
    if not all(path.is_file() for path in paths):
        return None
    texts = read_bytes(paths[0], limits.YAML_BYTES), read_bytes(paths[1], limits.JSON_BYTES)
    return cache.key([os.fsencode(file.path), file.family.encode(), *texts])


def _count_goldens(file: CaseFile) -> int:
    path = golden_path(file.path)
    return read_bytes(path, limits.JSON_BYTES).count(b'"call":') if path.is_file() else 0


def _with_goldens(file: CaseFile, content: Content) -> FileContents:
    path, fix = golden_path(file.path), f"run `slicecheck regenerate {quoted(file.path)}`"
    if not path.exists():
        raise InputError(f"{shown(file.path)}: the goldens are missing; {fix}")
    try:
        engine, stored = read_goldens(path)
    except InputError as error:
        raise InputError(f"{error}; to replace it, {fix}") from None
    entries, bad = [], []
    for case in content.cases:
        try:
            golden = Golden.from_json(stored[case.name], case) if case.name in stored else None
        except ValueError:
            bad.append((case, "damaged"))
            continue
        if golden and case.expect in ("any", golden.klass):
            entries.append(CorpusEntry(case, golden))
        else:
            bad.append((case, "stale" if case.name in stored else "missing"))
    if bad:
        (case, state), more = bad[0], f" (and {len(bad) - 1} more)" if len(bad) > 1 else ""
        raise InputError(f"{shown(file.path)}:{case.line}: the golden of {case.id} is {state}{more}; {fix}")
    return FileContents(entries, engine, len(entries), content.untested, len(stored) - len(entries))
