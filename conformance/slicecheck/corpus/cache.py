"""Remembers what was read from a case file, so that an unchanged corpus is parsed once.

A record is used only if it is whole, and was made from the same bytes by the same code. Whatever goes wrong with the
cache, the file is simply read again.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import platformdirs

import sliceoracle
from slicecheck.support.errors import InputError
from slicecheck.support.files import write_files

_KEPT_SECONDS = 30 * 24 * 3600
_SEAL_BYTES = 32


def key(parts: Iterable[bytes]) -> str:
    digests = (hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(_code() + b"".join(digests)).hexdigest()


def recall(key: str) -> Any:
    """None unless `remember` stored something under the key."""
    try:
        data = _path(key).read_bytes()
    except OSError:
        return None
    seal, body = data[:_SEAL_BYTES], data[_SEAL_BYTES:]
    return pickle.loads(body) if seal == _seal(key, body) else None


def remember(key: str, value: object) -> None:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with contextlib.suppress(InputError, OSError):
        write_files({_path(key): _seal(key, body) + body})
        _prune(_path(key).parent)


def _path(key: str) -> Path:
    folder = os.environ.get("SLICECHECK_CACHE") or platformdirs.user_cache_dir("slicecheck")
    return Path(folder, f"{key}.cases")


def _seal(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


@functools.cache
def _prune(folder: Path) -> None:
    for path in folder.glob("*.cases"):
        if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
            path.unlink()


@functools.cache
def _code() -> bytes:
    """A digest of the source that turns files into cases."""
    ours = Path(__file__).parents[1]
    folders = (ours / "corpus", ours / "support", Path(sliceoracle.__file__).parent)
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(sys.version.encode() + b"".join(sources)).digest()
