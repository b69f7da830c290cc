"""Writes output that replaces only our own earlier output: never a user's file, nor one of ours that a user edited."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from slicecheck.support.errors import InputError
from slicecheck.support.files import encoded, shown, write_files

LEDGER = ".slicecheck-files.json"
_SIGNATURE = b"# slicecheck replaces this file only while it is unchanged: "


class OwnedFile(NamedTuple):
    subject: str  # what the file was written for, such as "shrink of CASE on ADAPTER"
    content: str | bytes


def write_owned(folder: Path, outputs: Mapping[str, OwnedFile]) -> None:
    """`outputs` has the files' paths within the folder. Raises InputError, with nothing written, if one is in the way.

    A ledger in the folder remembers what was written. Unchanged files that these subjects no longer need are removed.
    """
    ledger = _read_ledger(folder)
    for name, (subject, content) in outputs.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() == encoded(content):
            continue
        if name not in ledger:
            raise _in_the_way(path, "this command did not write it")
        if ledger[name][1] != _digest(path.read_bytes()):
            raise _in_the_way(path, "it was edited since this command wrote it")
        if ledger[name][0] != subject:
            raise _in_the_way(path, f"it belongs to the {ledger[name][0]}")
    subjects = {output.subject for output in outputs.values()}
    left_over = {name: digest for name, (subject, digest) in ledger.items() if subject in subjects}
    kept = {name: line for name, line in ledger.items() if name not in left_over}
    # A file that was there before us, with the same content, stays the user's.
    ours = (name for name in outputs if name in ledger or not (folder / name).exists())
    kept |= {name: (outputs[name].subject, _digest(encoded(outputs[name].content))) for name in ours}
    contents = {folder / name: output.content for name, output in outputs.items()}
    write_files(contents | {folder / LEDGER: msgspec.json.encode(kept)})
    for name in left_over.keys() - outputs.keys():
        path = folder / name
        within = path.resolve().is_relative_to(folder.resolve())
        if within and path.is_file() and _digest(path.read_bytes()) == left_over[name]:
            path.unlink()


def check_signed(path: Path) -> None:
    """Raises InputError unless `write_signed` may write there."""
    if path.is_file() and (data := path.read_bytes().replace(b"\r\n", b"\n")):
        body, _, digest = data.rpartition(_SIGNATURE)
        if digest.strip() != _digest(body).encode():
            raise _in_the_way(path, "this command did not write it, or it was edited since")


def write_signed(path: Path, text: str) -> None:
    """For a single YAML file, which carries its own digest in a last comment."""
    check_signed(path)
    body = encoded(text)
    write_files({path: body + _SIGNATURE + _digest(body).encode() + b"\n"})


def _read_ledger(folder: Path) -> dict[str, tuple[str, str]]:
    """The subject and the digest of each file. Without a ledger that can be read, no file is ours."""
    try:
        return msgspec.json.decode((folder / LEDGER).read_bytes(), type=dict[str, tuple[str, str]])
    except (OSError, ValueError):
        return {}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _in_the_way(path: Path, why: str) -> InputError:
    return InputError(f"{shown(path)} is in the way: {why}. Nothing was written; move it, or choose another place")
