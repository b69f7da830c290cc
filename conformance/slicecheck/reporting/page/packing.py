"""How data travels to the page. `data.js` is the other end."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Hashable, Iterable

from msgspec import to_builtins


def pack(data: object) -> str:
    # Not msgspec's encoder, which refuses the lone surrogates that a kernel's message can hold.
    text = json.dumps(data, separators=(",", ":"), default=to_builtins, check_circular=False)
    return base64.b64encode(zlib.compress(text.encode(), 2)).decode()


def column(values: Iterable[Hashable]) -> dict[str, object]:
    """Values that repeat: each distinct one once, and the place of each among those."""
    distinct: dict[Hashable, int] = {}
    places = [distinct.setdefault(value, len(distinct)) for value in values]
    return {"distinct": to_builtins(list(distinct)), "places": places}
