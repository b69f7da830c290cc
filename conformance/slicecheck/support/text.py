"""Text from people, and for them."""

import re
from collections.abc import Iterable


def plain(text: str) -> str:
    """One line, without the control characters with which a kernel's message could drive the terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: " " if found[0].isspace() else repr(found[0])[1:-1], text
    )


def counted(count: int, noun: str) -> str:
    """Such as "1 valid case" or "1,200 valid cases"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Iterable[object], last: str = "and") -> str:
    """Such as "a, b and c"."""
    *others, final = map(str, words)
    return f"{', '.join(others)} {last} {final}" if others else final


def clipped(text: str) -> str:
    """A user's text, fit for one line of a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")[1:-1]


def parse_integer(text: str) -> int | None:
    """Decimal, also with leading zeros, or with a 0b, 0o or 0x prefix. None if it is not an integer."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    try:
        return int(text, 0 if text.lstrip("+-")[1:2].isalpha() else 10) if text.isascii() and len(text) < 80 else None
    except ValueError:
        return None


def parse_boolean(text: str) -> bool | None:
    """None if it is neither."""
    word = text.strip().lower()
    return True if word in ("true", "yes", "on", "1") else False if word in ("false", "no", "off", "0") else None
