"""Reading files within limits, and writing them whole or not at all."""

from __future__ import annotations

import json
import os
import secrets
import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slicecheck.support import limits
from slicecheck.support.errors import InputError, UnknownFormat


def shown(path: Path) -> str:
    """The path as the user would type it."""
    absolute, here = path.absolute(), Path.cwd()
    return str(absolute.relative_to(here)) if absolute.is_relative_to(here) else str(path)


def quoted(path: Path) -> str:
    """The path for a command line that the user can paste."""
    return shlex.quote(shown(path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe or a device reports no size, and may never end.
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > limit else file.read(size or limit + 1)
    except OSError as error:
        raise InputError(f"{shown(path)}: cannot read it: {error.strerror}") from None
    if max(size, len(data)) > limit:
        raise InputError(f"{shown(path)}: the file is larger than the limit of {limit >> 20} MB")
    return data


def read_json(path: Path, what: str) -> dict[str, Any]:
    """A stored JSON object whose `format` this release knows. A file without one is version 1."""
    try:
        data = json.loads(read_bytes(path, limits.JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown(path)}: not a {what} file: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{shown(path)}: not a {what} file: it holds no JSON object")
    if data.get("format", 1) != 1:
        raise UnknownFormat(
            f"{shown(path)}: {what} format {data['format']!r} is unknown to this release; upgrade slicecheck"
        )
    return data


def encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def why_unwritable(folder: Path) -> str | None:
    """What would stop a file from being made there, if anything. The folder need not exist yet."""
    try:
        tempfile.TemporaryFile(dir=next(p for p in (folder, *folder.absolute().parents) if p.exists())).close()
    except OSError as error:
        return str(error.strerror)
    return None


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Replaces no file until all the new ones are on disk, and leaves nothing behind if that fails."""
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            data = encoded(content)
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise InputError(f"{shown(path)}: cannot write it: it is a directory")
            target = path.resolve()
            if target.exists() and not target.is_file():  # such as /dev/stdout, which must not be replaced
                path.write_bytes(data)
                continue
            staged[target] = target.with_name(f".{secrets.token_hex(6)}.tmp")
            staged[target].write_bytes(data)
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise InputError(f"{shown(path)}: cannot write it: {error.strerror}") from None
    finally:
        for temporary in staged.values():
            if temporary.exists():
                temporary.unlink()
