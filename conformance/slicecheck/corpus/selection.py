"""A selection of cases, loaded with their goldens."""

from __future__ import annotations

import dataclasses
import shlex
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct, to_builtins
from msgspec import field as stored_as
from msgspec.structs import replace

from slicecheck.corpus.budget import strongest
from slicecheck.corpus.claim import profile_in_words
from slicecheck.corpus.entries import CorpusEntry, check_ids, for_each, read_entries
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.locate import find_case_files
from slicecheck.corpus.profiles import Profile, load_profile
from slicecheck.support.errors import InputError
from slicecheck.support.text import counted

_NOT_FLAGS = ("profile_words", "outside", "need_models", "deselected", "untested_operators", "unconfirmed", "maybe_old")


class SelectionRecord(Struct, frozen=True, omit_defaults=True):
    """A selection as results and manifests store it."""

    # The flags that were given.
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
    budget: int | None = None
    failed: str | None = None
    cause: int | None = None
    # What came of them.
    profile_words: str = ""
    outside: int | None = None  # cases of the files that the flags leave out, but for --shard. Release 0.1 lacks it
    need_models: int = 0  # cases that were left out, because the implementation is a kernel
    deselected: int = 0  # by pytest
    untested_operators: int = 0  # of a user's models, which `extract` could not turn into cases
    unconfirmed: int = 0  # cases of `failed` that may have failed there only because of the calls that are left out
    maybe_old: int = 0  # imported cases whose files an earlier run may have left

    @property
    def filter(self) -> Filter:
        return Filter.from_keys(to_builtins(self))

    def flags(self) -> list[str]:
        """The command-line words that select the same cases."""
        words = []
        for key, given in to_builtins(self).items():
            if key == "shard":
                given = "{}/{}".format(*given)
            if key not in _NOT_FLAGS and (key, given) != ("cases", ("builtin",)):
                for value in given if isinstance(given, tuple) else [given]:
                    words += [f"--{key.replace('_', '-')}", str(value)]
        return words


class Rerun(NamedTuple):
    """What `--failed` asks for."""

    results: str
    cause: int | None
    ids: frozenset[str]
    like_interpreter: bool  # as that run judged disputed cases
    unconfirmed: frozenset[str]  # the ids of the failures that may need its other cases
    total: int  # its number of cases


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
    budget: int | None = None
    rerun: Rerun | None = None

    def record(self) -> SelectionRecord:
        rule = self.filter
        flags = rule.op, rule.dtype, rule.max_rank, rule.klass, rule.having, rule.without, rule.match
        failed, cause = (self.rerun.results, self.rerun.cause) if self.rerun else (None, None)
        return SelectionRecord(self.cases, *flags, self.profile, self.shard, self.edition, self.budget, failed, cause)

    def load(self, models: bool | Callable[[], bool] = True) -> Corpus:
        """Raises InputError on a bad file, a missing or stale golden, or if nothing is selected.

        Without `models`, cases that need a whole model are left out. A function is called only if there are any.
        """
        return self.narrow(self.candidates(), models)

    def candidates(self) -> Corpus:
        """The first and slow half of `load`, which needs no adapter."""
        profile = load_profile(self.profile) if self.profile else Profile()
        files = for_each(find_case_files(self.cases), lambda file: read_entries(file, self.filter))
        entries = [entry for file in files for entry in file.entries]
        check_ids(entry.case for entry in entries)
        if self.rerun:
            entries = self._of_rerun(entries, self.rerun)
        if self.filter != Filter():
            entries = [entry for entry in entries if self.filter.accepts(entry.case, entry.golden.klass)]
        if self.profile:
            entries = [entry for entry in entries if profile.accepts(entry.case, entry.golden.klass)]
        if latest := self.edition or profile.edition:
            entries = [entry for entry in entries if entry.case.edition <= latest]
        entries = with_decoys_in_claim(entries, self.filter, profile)
        words = profile_in_words(profile, with_edition=not self.edition) if self.profile else ""
        outside = max(0, sum(file.total for file in files) - len(entries))
        engines = sorted({file.engine for file in files if file.entries})
        untested = sum(file.untested for file in files)
        record = replace(self.record(), profile_words=words, outside=outside, untested_operators=untested)
        return Corpus(entries, record, ", ".join(engines))

    def narrow(self, candidates: Corpus, models: bool | Callable[[], bool]) -> Corpus:
        """The second half of `load`."""
        entries, record = candidates.entries, candidates.selection
        for_kernels = [entry for entry in entries if not entry.case.context]
        if len(for_kernels) < len(entries) and not (models() if callable(models) else models):
            if not for_kernels:
                raise InputError("every selected case needs a whole model, and this way in takes single calls")
            entries, record = for_kernels, replace(record, need_models=len(entries) - len(for_kernels))
        if self.budget and self.budget < len(entries):
            chosen = {entry.case.id for entry in strongest(entries, self.budget)}
            record = replace(record, outside=(record.outside or 0) + len(entries) - len(chosen))
            entries = [entry for entry in entries if entry.case.id in chosen]
        if self.rerun and len(entries) < self.rerun.total:
            record = replace(record, unconfirmed=sum(entry.case.id in self.rerun.unconfirmed for entry in entries))
        digest = f"{zlib.crc32(' '.join(e.case.id + e.golden.call for e in entries).encode()):08x}"
        if self.shard:
            entries = _shard(entries, *self.shard)
        if not entries:
            given = shlex.join(self.record().flags())
            hint = "; a pattern must match the whole id, so try *TEXT*" if self.filter.match else ""
            raise InputError(f"the selection matches no case ({given}){hint}")
        return Corpus(entries, record, candidates.oracle, digest)

    def _of_rerun(self, entries: list[CorpusEntry], rerun: Rerun) -> list[CorpusEntry]:
        gone = set(filter(self.filter.accepts_id, rerun.ids)) - {entry.case.id for entry in entries}
        if gone:
            what = f"{counted(len(gone), 'case')} of {rerun.results}, such as {min(gone)}"
            raise InputError(f"--failed: the case files lack {what}; name the right ones with --cases")
        return [entry for entry in entries if entry.case.id in rerun.ids]


def with_decoys_in_claim(entries: list[CorpusEntry], rule: Filter, profile: Profile) -> list[CorpusEntry]:
    """A kernel that claims no wide strides must not die of a decoy that has one."""
    rules = rule, *profile.include, *profile.exclude
    if not (named := frozenset(feature for each in rules for feature in (*each.having, *each.without))):
        return entries
    return [
        e._replace(case=dataclasses.replace(e.case, decoy_keeps=named)) if e.case.index_mode == "runtime" else e
        for e in entries
    ]


def _shard(entries: list[CorpusEntry], number: int, count: int) -> list[CorpusEntry]:
    """Dealt in turn, in an order that owes nothing to the files', so shards are equal and alike."""
    ranked = sorted((entry.case.id for entry in entries), key=lambda id: (zlib.crc32(id.encode()), id))
    mine = set(ranked[number - 1 :: count])
    return [entry for entry in entries if entry.case.id in mine]


def load_one(id: str, cases: tuple[str, ...]) -> CorpusEntry:
    entries = Selection(cases, filter=Filter(match=(id,))).load().entries
    if len(entries) > 1:
        raise InputError(f"`{id}` matches {len(entries)} cases; name one, such as {entries[0].case.id}")
    return entries[0]
