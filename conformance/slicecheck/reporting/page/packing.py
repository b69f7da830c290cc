"""How data travels to the page. `data.js` is the other end."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Hashable, Iterable

from slicecheck.support.jsontext import json_text


def pack(data: object) -> str:
    return base64.b64encode(zlib.compress(json_text(data).encode(), 2)).decode()


def column(values: Iterable[Hashable]) -> dict[str, object]:
    """Values that repeat: each distinct one once, and the place of each among those."""
    distinct: dict[Hashable, int] = {}
    places = [distinct.setdefault(value, len(distinct)) for value in values]
    return {"distinct": list(distinct), "places": places}
