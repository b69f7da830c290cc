"""Makes goldens, and says how they differ from the stored ones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from slicecheck.corpus import locate
from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import read_cases
from slicecheck.corpus.describe import summarize
from slicecheck.corpus.entries import FileContents, check_ids, for_each, recalled
from slicecheck.corpus.goldens import Golden, dump_goldens, golden_path, read_goldens
from slicecheck.corpus.locate import CaseFile
from slicecheck.running.oracle import Oracle, Testimony
from slicecheck.support.errors import InputError, UnknownFormat
from slicecheck.support.files import encoded, read_bytes, shown, write_files
from slicecheck.support.limits import YAML_BYTES
from slicecheck.support.owned import OwnedFile, write_owned
from slicecheck.support.progress import progress
from slicecheck.support.text import counted
from sliceoracle.classes import CaseClass


class Change(IntEnum):
    """The most urgent first."""

    STOPS_GATING = 1
    OTHER_CLASS = 2
    OTHER_ANSWER = 3
    NO_GOLDEN = 4
    NO_CASE = 5


class FileCases(NamedTuple):
    file: CaseFile
    cases: list[Case]
    known: FileContents | None  # its cases with their stored goldens, if the cache has them


@dataclass
class Regeneration:
    engine: str
    cases: int = 0
    old_engines: set[str] = field(default_factory=set)
    drift: list[tuple[Change, str]] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    goldens: dict[CaseFile, dict[str, Golden]] = field(default_factory=dict)
    current: set[CaseFile] = field(default_factory=set)  # their stored goldens are these, from the same engine


def regenerate(
    sources: tuple[str, ...], engine: str, jobs: int | None, check: bool, out: Path | None
) -> tuple[str, int]:
    """Returns what to print and the exit status."""
    files = locate.find_case_files(sources or ["builtin"])
    if locate.INSTALLED and not (check or out) and any(file.path.is_relative_to(locate.BUILTIN) for file in files):
        raise InputError(
            "the bundled goldens are part of this installation; give your own cases' PATH, --check or --out DIR"
        )
    if out and any((out / file.relative).resolve() == file.path.resolve() for file in files):
        raise InputError(f"--out: {shown(out)} holds these very cases; without --out, the goldens go beside them")
    with Oracle(engine, jobs) as oracle:
        if len(files) > 10:  # reading that many takes as long
            oracle.warm_up()
        read = for_each(files, _read)
        everything = [case for source in read for case in source.cases]
        check_ids(everything)
        state = Regeneration(oracle.engine, len(everything))
        testimonies = iter(progress(oracle.ask(everything), len(everything), "regenerate"))
        for source in read:
            _take(state, source, testimonies)
    if out:
        _write_candidates(state, out)
    elif not check and not state.objections:
        outdated = (file for file in state.goldens if file not in state.current)
        texts = {golden_path(file.path): dump_goldens(state.engine, state.goldens[file]) for file in outdated}
        write_files({path: text for path, text in texts.items() if not _holds(path, text)})
    return _report(state, check, out), int(bool(state.objections or (check and state.drift)))


def _read(file: CaseFile) -> FileCases:
    if known := recalled(file):
        return FileCases(file, [entry.case for entry in known.entries], known)
    return FileCases(file, read_cases(file.path, file.family), None)


def _take(state: Regeneration, source: FileCases, testimonies: Iterator[Testimony]) -> None:
    goldens = state.goldens[source.file] = {}
    for case, (golden, objection) in zip(source.cases, testimonies, strict=False):
        goldens[case.name] = golden
        if case.expect not in ("any", golden.klass):
            objection = objection or f"`expect` is {case.expect}, but it is {_tell(case, golden)}"
        if objection:
            state.objections.append(f"{shown(source.file.path)}:{case.line}: {case.id}: {objection}")
    if (
        source.known
        and source.known.orphans == 0
        and [e.golden for e in source.known.entries] == list(goldens.values())
    ):
        state.old_engines.add(source.known.engine)
        if source.known.engine == state.engine:
            state.current.add(source.file)
    else:
        _compare(state, source, goldens)


def _write_candidates(state: Regeneration, out: Path) -> None:
    """With their cases, so that the folder can be run as it is."""
    outputs = {}
    for file, goldens in state.goldens.items():
        subject = f"regeneration of {shown(file.path)}"
        if file.relative.as_posix() in outputs:
            raise InputError(f"--out: two case files are named {file.relative}; regenerate one at a time")
        outputs[file.relative.as_posix()] = OwnedFile(subject, read_bytes(file.path, YAML_BYTES))
        outputs[golden_path(file.relative).as_posix()] = OwnedFile(subject, dump_goldens(state.engine, goldens))
    write_owned(out, outputs)


def _holds(path: Path, content: str) -> bool:
    return path.is_file() and path.read_bytes() == encoded(content)


def _compare(state: Regeneration, source: FileCases, goldens: dict[str, Golden]) -> None:
    path = golden_path(source.file.path)
    stored: dict[str, Any] = {}
    if path.exists():
        try:
            engine, stored = read_goldens(path)
            state.old_engines.add(engine)
        except UnknownFormat:
            raise
        except InputError as error:
            state.drift.append((Change.NO_GOLDEN, str(error)))
    for case in source.cases:
        if drift := _drift(case, stored, goldens[case.name]):
            state.drift.append(drift)
    orphans = (name for name in stored if name not in goldens)
    state.drift += [(Change.NO_CASE, f"{source.file.family}/{name}: the golden has no case") for name in orphans]


def _drift(case: Case, stored: dict[str, Any], new: Golden) -> tuple[Change, str] | None:
    try:
        old = Golden.from_json(stored[case.name], case) if case.name in stored else None
        lack = "stale" if case.name in stored else "missing"
    except ValueError:
        old, lack = None, "damaged"
    if old is None:
        return Change.NO_GOLDEN, f"{case.id}: the golden is {lack}; the case is {new.klass}"
    if old == new:
        return None
    both = f"\n  old: {_tell(case, old)}\n  new: {_tell(case, new)}"
    if _grip(new) < _grip(old):
        return Change.STOPS_GATING, f"{case.id} (stops gating){both}"
    return Change.OTHER_ANSWER if old.klass == new.klass else Change.OTHER_CLASS, case.id + both


def _grip(golden: Golden) -> int:
    """How much a golden demands of an implementation."""
    if golden.klass != CaseClass.DISPUTED:
        return 2
    return 0 if golden.interpreter == "undefined" else 1


def _tell(case: Case, golden: Golden) -> str:
    if golden.klass == CaseClass.DISPUTED:
        return f"disputed (rules: {summarize(case, golden.rules)} | interpreter: {summarize(case, golden.interpreter)})"
    return "invalid" if golden.klass == CaseClass.INVALID else f"valid, {summarize(case, golden.rules)}"


def _report(state: Regeneration, check: bool, out: Path | None) -> str:
    others = sorted(state.old_engines - {state.engine})
    lines = [f"engine: {state.engine}" + (f" (the stored goldens are from {', '.join(others)})" if others else "")]
    # New and removed cases are routine when goldens are being written.
    by_urgency = sorted(state.drift, key=lambda item: item[0])
    lines += [text for change, text in by_urgency if check or change < Change.NO_GOLDEN]
    lines += state.objections
    last = f"{counted(state.cases, 'case')}, {len(state.drift) or 'none'} {'drifted' if check else 'changed'}"
    if state.objections:
        last += f", {len(state.objections)} not as expected"
    if out:
        last += f"; goldens are in {shown(out)}"
    elif not check and state.objections:
        last += "; nothing was written: correct `expect`, or review candidates with --out DIR"
    elif not check:
        last += "; goldens are beside the cases"
    return "\n".join([*lines, last])
