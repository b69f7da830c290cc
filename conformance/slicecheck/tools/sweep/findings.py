"""What a sweep found, condensed to the simplest cases, and saved as a case file with its goldens."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count, zip_longest
from pathlib import Path

from slicecheck.corpus.casefile import dump_cases
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import dump_goldens, golden_path
from slicecheck.corpus.locate import SUFFIXES
from slicecheck.diagnosis.manners import evidence
from slicecheck.results.result import Result
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown, why_unwritable, write_files

SAVED = 200
_KEPT = 500  # for each way of failing, which bounds the memory and the work per failure
# What fails on the plain path stands for the other dtypes and ranks too.
_PLAIN = {"float32", "rank-1", "quantized", "converter-writes"}


@dataclass(frozen=True)
class Failure:
    entry: CorpusEntry
    outcome: str
    message: str
    traits: frozenset[str]

    @property
    def cost(self) -> tuple[int, int]:
        return len(self.traits), self.entry.case.size


class Failures:
    """Drops a failure if another fails in the same way with only some of its traits."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, ...], list[Failure]] = defaultdict(list)

    def add(self, entry: CorpusEntry, result: Result) -> None:
        case = entry.case
        traits = (case.features | {case.dtype, f"rank-{len(case.shape)}"}) - _PLAIN
        new = Failure(entry, result.outcome, evidence(result) if result.after else result.message, traits)
        key = case.op, result.klass, result.outcome, result.reason
        if not any(old.traits <= traits and old.cost <= new.cost for old in self._groups[key]):
            others = (old for old in self._groups[key] if not traits <= old.traits)
            self._groups[key] = sorted((*others, new), key=lambda failure: failure.cost)[:_KEPT]

    def simplest(self) -> list[Failure]:
        """The ways of failing take turns, so that a common one cannot crowd out a rare one."""
        return [finding for turn in zip_longest(*self._groups.values()) for finding in turn if finding][:SAVED]


def _free(path: Path) -> bool:
    return not path.exists() and not golden_path(path).exists()


def _unused(path: Path) -> Path:
    return next(p for n in count(1) if _free(p := path if n == 1 else path.with_stem(f"{path.stem}-{n}")))


def destination(out: Path | None) -> Path:
    """Checked before the sweep starts, so that its findings are not lost at the end."""
    if out and out.suffix not in SUFFIXES:
        raise InputError(f"--out: {shown(out)} is not a case file; write a name that ends in .yaml")
    if out and not _free(out):
        raise InputError(f"--out: {shown(out)} or its goldens exist already; remove them, or give another name")
    path = out or Path("reports", "sweep", "findings.yaml")
    if why := why_unwritable(path.parent):
        raise InputError(f"{shown(path)}: cannot write it: {why}")
    return path


def save(findings: list[Failure], path: Path, engine: str, why: str) -> Path:
    """Returns the file's path, which is numbered if `path` is taken."""
    cases, goldens = [], {}
    for finding in findings:
        case, golden = finding.entry
        name = f"{finding.outcome}-{case.op}-{case.fingerprint}"
        if name not in goldens:
            cases.append(replace(case, id=name, expect=golden.klass, why=case.notation[:200]))
            goldens[name] = golden
    path = _unused(path)
    write_files({path: dump_cases(cases, why), golden_path(path): dump_goldens(engine, goldens)})
    return path
