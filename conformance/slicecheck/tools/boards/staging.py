"""Fills an export's folder whole or not at all, and never at the cost of a file that is not an export's own."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from slicecheck.support.errors import InputError
from slicecheck.support.files import quoted, shown
from slicecheck.tools.boards.manifest import NAME, read_manifest

_STAGE = ".exporting"


@contextlib.contextmanager
def staged(out: Path) -> Iterator[Path]:
    """Yields an empty folder. If the block succeeds, its content replaces the earlier export in `out`, if any."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{shown(out)}: it is a file; give --out a folder")
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    # Inside `out`, which may be a mount point or the shell's own folder. It also keeps a second export away.
    stage = out / _STAGE
    try:
        stage.mkdir(parents=True)
    except FileExistsError:
        raise InputError(f"{shown(out)}: another export is at work here; if not, remove {quoted(stage)}") from None
    except OSError as error:
        raise InputError(f"{shown(out)}: cannot write it: {error.strerror}") from None
    try:
        old = _earlier_export(out)
        (stage / "new").mkdir()
        yield stage / "new"
        # The manifest goes first and comes last, so a folder that has one is whole.
        new = sorted((stage / "new").iterdir(), key=lambda path: path.name == NAME)
        _move([(path, stage / f"old-{path.name}") for path in old] + [(path, out / path.name) for path in new])
        made = []
    except OSError as error:
        raise InputError(f"{shown(out)}: cannot write it: {error.strerror}") from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        for folder in made:
            with contextlib.suppress(OSError):
                folder.rmdir()


def _earlier_export(out: Path) -> list[Path]:
    present = sorted((path for path in out.iterdir() if path.name != _STAGE), key=lambda path: path.name != NAME)
    own: set[str] = set()
    if present:
        with contextlib.suppress(InputError):
            manifest = read_manifest(out)
            own = {NAME, "cases", *manifest.head.files, *(name.partition("/")[0] for name in manifest.head.files)}
            for place in (item.place for item in manifest.items):
                own.add(place.folder)
                own.update(f"{place.folder}/{name}" for names in place.files.values() for name in names)
    for top in present:
        for path in _tree(top):
            if (name := path.relative_to(out).as_posix()) not in own:
                raise InputError(f"{shown(out)}: it holds {name}, which no export wrote; give --out a new folder")
    return present


def _tree(top: Path) -> Iterator[Path]:
    yield top
    yield from top.rglob("*")


def _move(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise
