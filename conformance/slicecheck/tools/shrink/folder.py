"""The folder that `shrink` writes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from slicecheck.corpus.casefile import dump_cases
from slicecheck.corpus.goldens import dump_goldens
from slicecheck.corpus.keys import as_name
from slicecheck.diagnosis.search import Shrunk
from slicecheck.support import limits
from slicecheck.support.owned import OwnedFile, write_owned
from slicecheck.tools.shrink.confirm import told
from slicecheck.tools.shrink.repro import Files


def case_files(shrunk: Shrunk, id: str) -> Files:
    """The case is named after its origin and its call, so that several shrunk cases can be loaded together."""
    case, golden = shrunk.entry
    suffix = f"-{case.fingerprint[:6]}"
    name = as_name(id)[: limits.NAME_LENGTH - len(suffix)] + suffix
    minimal = replace(case, id=f"case/{name}", why=told(shrunk.result), expect=golden.klass)
    return {"case.yaml": dump_cases([minimal]), "case.golden.json": dump_goldens(shrunk.engine, {name: golden})}


def write_folder(folder: Path, files: Files, adapter: str, id: str) -> None:
    """Replaces only unchanged files that were written for the same case and adapter."""
    write_owned(folder, {name: OwnedFile(f"shrink of {id} on {adapter}", content) for name, content in files.items()})
