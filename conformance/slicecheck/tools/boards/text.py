"""Text on its way to or from a target."""

import codecs
import re

from slicecheck.support import limits

_NOISE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\ufeff]")


def decoded(data: bytes) -> str:
    """Without colours or control characters, and with plain line ends. PowerShell's `>` writes UTF-16."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data[2:6]
    text = data.decode("utf-16" if wide else "utf-8", "replace")
    return _NOISE.sub("", re.sub(r"\r\n?", "\n", text))


def excerpt(text: str) -> str:
    half = limits.LOG_BYTES // 2
    return text if len(text) <= 2 * half else f"{text[:half]}\n[...]\n{text[-half:]}"


def c_text(text: str) -> str:
    """One line that is safe in a C comment or string: it cannot end either, splice a line or make a trigraph."""
    return re.sub(r'[^ -~]|["\\?]|(?<=/)\*|\*(?=/)', "_", text)
