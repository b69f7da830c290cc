"""A run's folder never shows an earlier run's files as those of a run that did not finish."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from pathlib import Path

from slicecheck.results.run import FILE, SET_ASIDE
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown, write_files

REPORT, MARKDOWN, JUNIT = "report.html", "summary.md", "junit.xml"
_NAMES = (FILE, REPORT, MARKDOWN, JUNIT)


def for_rerun(folder: Path) -> Path:
    """Where a run of a few cases writes by default, so that it does not replace the report of the whole."""
    return folder.with_name(f"{folder.name}-rerun")


def has_results(folder: Path, results: str | Path) -> bool:
    """Whether these results, given as their file or their folder, are the folder's."""
    path = Path(results).resolve()
    return folder.resolve() == (path if path.is_dir() else path.parent)


def set_aside(folder: Path) -> None:
    """Renames what an earlier run left. It is kept until there is something to replace it."""
    for name in _NAMES:
        try:
            if (folder / name).is_file():
                (folder / name).replace(folder / f"{name}{SET_ASIDE}")
        except FileNotFoundError:  # another run was quicker
            continue
        except OSError as error:
            raise InputError(f"{shown(folder)}: cannot write there: {error.strerror}") from None


def publish(folder: Path, contents: Mapping[str, str]) -> None:
    write_files({folder / name: content for name, content in contents.items()})
    for name in contents:
        with contextlib.suppress(OSError):
            (folder / f"{name}{SET_ASIDE}").unlink()
