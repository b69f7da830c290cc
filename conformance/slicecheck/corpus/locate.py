"""Finds case files, and the part of an id that each one's path gives."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from slicecheck.corpus.keys import as_name
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the corpus inside the package. A checkout has it at the top, where an edit takes effect at once.
INSTALLED = (_PACKAGE / "builtin").is_dir()
BUILTIN = _PACKAGE / "builtin" if INSTALLED else _PACKAGE.parents[1] / "cases"
SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class CaseFile:
    path: Path
    relative: Path  # to the root of its corpus

    @property
    def family(self) -> str:
        # As UTF-8, so that ids do not depend on the locale.
        return "/".join(
            as_name(os.fsencode(part).decode(errors="replace")) for part in self.relative.with_suffix("").parts
        )


def find_case_files(sources: Iterable[str]) -> list[CaseFile]:
    """Each source is `builtin`, a file, or a folder to search. Folders named `profiles` are passed over."""
    found: dict[tuple[Path, str], CaseFile] = {}
    for source in sources:
        path = BUILTIN if source == "builtin" else Path(source)
        if not path.exists():
            raise InputError(f"{source}: no such file or folder")
        # A part of the bundled corpus keeps the ids that it has in the whole.
        root = BUILTIN if path.resolve().is_relative_to(BUILTIN) else None
        path = path.resolve() if root else path
        root = root or (path if path.is_dir() else path.parent)
        paths = [p for p in sorted(path.rglob("*")) if _holds_cases(p, path)] if path.is_dir() else [path]
        if not paths:
            raise InputError(f"{source}: there are no .yaml or .yml case files in this folder")
        families: dict[str, CaseFile] = {}
        for file in (CaseFile(p, p.relative_to(root)) for p in paths):
            found.setdefault((file.path.resolve(), file.family), file)
            if (other := families.setdefault(file.family, file)) is not file:
                both = f"{shown(other.path)} and {shown(file.path)}"
                raise InputError(f"{both} would both give ids that start with `{file.family}/`; rename one")
    return list(found.values())


def _holds_cases(path: Path, root: Path) -> bool:
    parts = path.relative_to(root).parts
    hidden = "profiles" in parts or any(part.startswith(".") for part in parts)
    return path.suffix.lower() in SUFFIXES and not hidden and path.is_file()
