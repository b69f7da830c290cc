"""Hears what native code prints, for a runtime that gives its reasons nowhere else."""

from __future__ import annotations

import contextlib
import io
import os
import tempfile
from collections.abc import Iterator

_LIMIT = 1 << 16  # bytes


@contextlib.contextmanager
def overheard() -> Iterator[io.StringIO]:
    """Diverts descriptor 2, and has its text once the block is over. A crash meanwhile takes the text with it."""
    text, original = io.StringIO(), os.dup(2)
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), 2)
        try:
            yield text
        finally:
            os.dup2(original, 2)
            os.close(original)
            file.seek(0)
            text.write(file.read(_LIMIT).decode(errors="replace").replace("\r", ""))
