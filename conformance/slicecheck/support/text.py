"""Text for people to read."""

import re


def plain(text: str) -> str:
    """One line, without the control characters with which a kernel's message could drive the terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: " " if found[0].isspace() else repr(found[0])[1:-1], text
    )


def counted(count: int, noun: str) -> str:
    """Such as "1 valid case" or "1,200 valid cases"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
