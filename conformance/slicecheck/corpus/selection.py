"""A selection of cases, loaded with their goldens."""

from __future__ import annotations

import shlex
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct, to_builtins
from msgspec import field as stored_as
from msgspec.structs import replace

from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import read_cases
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.goldens import Golden, golden_path, read_goldens
from slicecheck.corpus.locate import CaseFile, find_case_files
from slicecheck.corpus.profiles import Profile, load_profile
from slicecheck.support.errors import InputError
from slicecheck.support.files import quoted, shown


class CorpusEntry(NamedTuple):
    case: Case
    golden: Golden


class SelectionRecord(Struct, frozen=True, omit_defaults=True):
    """A selection as results and manifests store it: the flags that were given, and what came of them."""

    cases: tuple[str, ...]
    op: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    max_rank: int | None = None
    klass: tuple[str, ...] = stored_as(default=(), name="class")
    having: tuple[str, ...] = stored_as(default=(), name="with")
    without: tuple[str, ...] = ()
    match: tuple[str, ...] = ()
    profile: str | None = None
    shard: tuple[int, int] | None = None
    edition: int | None = None
    deselected: int = 0  # by pytest
    need_models: int = 0  # cases that were left out, because the implementation is a kernel

    def flags(self) -> list[str]:
        """The command-line words that select the same cases."""
        words = []
        for key, given in to_builtins(replace(self, deselected=0, need_models=0)).items():
            if key == "shard":
                given = "{}/{}".format(*given)
            if (key, given) != ("cases", ("builtin",)):
                for value in given if isinstance(given, tuple) else [given]:
                    words += [f"--{key.replace('_', '-')}", str(value)]
        return words


@dataclass(frozen=True)
class Corpus:
    entries: list[CorpusEntry]
    selection: SelectionRecord
    oracle: str  # the engines and versions that wrote the goldens
    digest: str = ""  # of the selected cases before sharding, so that shards of different corpora do not merge


@dataclass(frozen=True)
class Selection:
    cases: tuple[str, ...] = ("builtin",)
    profile: str | None = None
    filter: Filter = field(default_factory=Filter)
    shard: tuple[int, int] | None = None  # (I, N), counted from 1
    edition: int | None = None  # the latest that is taken; by default the profile's, or else any

    def record(self) -> SelectionRecord:
        rule = self.filter
        flags = rule.op, rule.dtype, rule.max_rank, rule.klass, rule.having, rule.without, rule.match
        return SelectionRecord(self.cases, *flags, self.profile, self.shard, self.edition)

    def load(self, models: bool | Callable[[], bool] = True) -> Corpus:
        """Raises InputError on a bad file, a missing or stale golden, or if nothing is selected.

        Without `models`, cases that need a whole model are left out. A function is called only if there are any.
        """
        return self.narrow(self.candidates(), models)

    def candidates(self) -> Corpus:
        """The slow half of `load`, which needs no adapter."""
        profile = load_profile(self.profile) if self.profile else Profile()
        files = [file for file in find_case_files(self.cases) if self.filter.may_accept_family(file.family)]
        entries, engines = [], set()
        problems: list[str] = []
        for file, cases in read_files(files, self.filter.accepts_id):
            try:
                if cases:
                    engine, paired = _with_goldens(file, cases)
                    engines.add(engine)
                    entries += paired
            except InputError as error:
                problems += error.args
        if problems:
            raise InputError(*problems)
        entries = [e for e in entries if all(rule.accepts(e.case, e.golden.klass) for rule in (self.filter, profile))]
        if latest := self.edition or profile.edition:
            entries = [entry for entry in entries if entry.case.edition <= latest]
        return Corpus(entries, self.record(), ", ".join(sorted(engines)))

    def narrow(self, candidates: Corpus, models: bool | Callable[[], bool]) -> Corpus:
        entries, record = candidates.entries, candidates.selection
        for_kernels = [entry for entry in entries if "in-context" not in entry.case.features]
        if len(for_kernels) < len(entries) and not (models() if callable(models) else models):
            if not for_kernels:
                raise InputError("every selected case needs a whole model, and this way in takes single calls")
            entries, record = for_kernels, replace(record, need_models=len(entries) - len(for_kernels))
        digest = f"{zlib.crc32(' '.join(e.case.id + e.golden.call for e in entries).encode()):08x}"
        if self.shard:
            # Dealt in turn, in an order that owes nothing to the files', so shards are equal and alike.
            ranked = sorted((entry.case.id for entry in entries), key=lambda id: (zlib.crc32(id.encode()), id))
            mine = set(ranked[self.shard[0] - 1 :: self.shard[1]])
            entries = [entry for entry in entries if entry.case.id in mine]
        if not entries:
            given = shlex.join(self.record().flags())
            hint = "; a pattern must match the whole id, so try *TEXT*" if self.filter.match else ""
            raise InputError(f"the selection matches no case ({given}){hint}")
        return Corpus(entries, record, candidates.oracle, digest)


def load_one(id: str, cases: tuple[str, ...]) -> CorpusEntry:
    entries = Selection(cases, filter=Filter(match=(id,))).load().entries
    if len(entries) > 1:
        raise InputError(f"`{id}` matches {len(entries)} cases; name one, such as {entries[0].case.id}")
    return entries[0]


def read_files(files: Iterable[CaseFile], wanted: Callable[[str], object] = bool) -> list[tuple[CaseFile, list[Case]]]:
    """Raises InputError with the problems of all the files."""
    read = []
    problems: list[str] = []
    for file in files:
        try:
            read.append((file, read_cases(file.path, file.family, wanted)))
        except InputError as error:
            problems += error.args
    if problems:
        raise InputError(*problems)
    return read


def _with_goldens(file: CaseFile, cases: list[Case]) -> tuple[str, list[CorpusEntry]]:
    path, fix = golden_path(file.path), f"run `slicecheck regenerate {quoted(file.path)}`"
    if not path.exists():
        raise InputError(f"{shown(file.path)}: the goldens are missing; {fix}")
    try:
        engine, stored = read_goldens(path)
    except InputError as error:
        raise InputError(f"{error}; to replace it, {fix}") from None
    entries, bad = [], []
    for case in cases:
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
    return engine, entries
