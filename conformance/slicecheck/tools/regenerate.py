"""Makes goldens, and says how they differ from the stored ones."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slicecheck.corpus import locate
from slicecheck.corpus.case import Case
from slicecheck.corpus.describe import summarize
from slicecheck.corpus.goldens import Golden, dump_goldens, golden_path, read_goldens
from slicecheck.corpus.selection import read_files
from slicecheck.running.oracle import Oracle
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown, write_files
from slicecheck.support.limits import JSON_BYTES
from slicecheck.support.progress import progress
from sliceoracle.classes import CaseClass


@dataclass
class Regeneration:
    engine: str
    cases: int = 0
    old_engines: set[str] = field(default_factory=set)
    drift: list[tuple[int, str]] = field(default_factory=list)  # by urgency, the lowest first
    objections: list[str] = field(default_factory=list)
    files: dict[Path, str | bytes] = field(default_factory=dict)


def regenerate(
    sources: tuple[str, ...], engine: str, jobs: int | None, check: bool, out: Path | None
) -> tuple[str, int]:
    """Returns what to print and the exit status."""
    files = locate.find_case_files(sources or ["builtin"])
    if locate.INSTALLED and not (check or out) and any(file.path.is_relative_to(locate.BUILTIN) for file in files):
        raise InputError(
            "the bundled goldens are part of this installation; give your own cases' PATH, --check or --out DIR"
        )
    with Oracle(engine, jobs) as oracle:
        if len(files) > 10:  # reading that many takes as long
            oracle.warm_up()
        read = read_files(files)
        everything = [case for _, cases in read for case in cases]
        state = Regeneration(oracle.engine, len(everything))
        testimonies = iter(list(progress(oracle.ask(everything), len(everything), "regenerate")))
    for file, cases in read:
        goldens = {}
        for case, (golden, objection) in zip(cases, testimonies, strict=False):
            goldens[case.name] = golden
            if case.expect not in ("any", golden.klass):
                objection = objection or f"`expect` is {case.expect}, but it is {_tell(case, golden)}"
            if objection:
                state.objections.append(f"{shown(file.path)}:{case.line}: {case.id}: {objection}")
        _compare(state, file, cases, goldens)
        if check:
            continue
        target = out / file.relative if out else file.path
        state.files[golden_path(target)] = dump_goldens(state.engine, goldens)
        if out:  # with its cases, so that the folder can be run as it is
            state.files[target] = read_bytes(file.path, JSON_BYTES)
    write = not check and (out is not None or not state.objections)
    if write:
        write_files({path: text for path, text in state.files.items() if not _holds(path, text)})
    return _report(state, check, out, write), int(bool(state.objections or (check and state.drift)))


def _holds(path: Path, content: str | bytes) -> bool:
    return path.is_file() and path.read_bytes() == (content.encode() if isinstance(content, str) else content)


def _compare(state: Regeneration, file: locate.CaseFile, cases: list[Case], goldens: dict[str, Golden]) -> None:
    stored: dict[str, Any] = {}
    if golden_path(file.path).exists():
        try:
            engine, stored = read_goldens(golden_path(file.path))
            state.old_engines.add(engine)
        except InputError as error:
            if "upgrade slicecheck" in str(error):  # a later release's file is not ours to replace
                raise
            state.drift.append((3, str(error)))
    for case in cases:
        new = goldens[case.name]
        try:
            old = Golden.from_json(stored[case.name], case) if case.name in stored else None
            lack = "stale" if case.name in stored else "missing"
        except ValueError:
            old, lack = None, "damaged"
        if old is None:
            state.drift.append((3, f"{case.id}: the golden is {lack}; the case is {new.klass}"))
        elif old != new:
            urgency = 0 if _grip(new) < _grip(old) else 1 if old.klass != new.klass else 2
            title = case.id + (" (stops gating)" if urgency == 0 else "")
            state.drift.append((urgency, f"{title}\n  old: {_tell(case, old)}\n  new: {_tell(case, new)}"))
    state.drift += [(4, f"{file.family}/{name}: the golden has no case") for name in stored if name not in goldens]


def _grip(golden: Golden) -> int:
    """How much a golden demands of an implementation."""
    return 2 if golden.klass != CaseClass.DISPUTED else int(golden.interpreter != "undefined")


def _tell(case: Case, golden: Golden) -> str:
    if golden.klass == CaseClass.DISPUTED:
        return f"disputed (rules: {summarize(case, golden.rules)} | interpreter: {summarize(case, golden.interpreter)})"
    return "invalid" if golden.klass == CaseClass.INVALID else f"valid, {summarize(case, golden.rules)}"


def _report(state: Regeneration, check: bool, out: Path | None, written: bool) -> str:
    others = sorted(state.old_engines - {state.engine})
    lines = [f"engine: {state.engine}" + (f" (the stored goldens are from {', '.join(others)})" if others else "")]
    # New and removed cases are routine when goldens are being written.
    lines += [text for urgency, text in sorted(state.drift, key=lambda item: item[0]) if check or urgency < 3]
    lines += state.objections
    count = f"{state.cases} cases, {len(state.drift) or 'none'} {'drifted' if check else 'changed'}"
    if state.objections:
        count += f", {len(state.objections)} not as expected"
    if written:
        return "\n".join([*lines, f"{count}; goldens are {f'in {shown(out)}' if out else 'beside the cases'}"])
    advice = "" if check else "; nothing was written: correct `expect`, or review candidates with --out DIR"
    return "\n".join([*lines, count + advice])
