"""Records as JSON text."""

import contextlib
import json

import msgspec


def json_text(value: object) -> str:
    """Compact, and ASCII, so that it reads the same in any locale."""
    # msgspec is ten times as quick, but escapes nothing, and refuses the lone surrogates that a message can hold.
    with contextlib.suppress(UnicodeError):
        return msgspec.json.encode(value, enc_hook=str).decode("ascii")
    return json.dumps(msgspec.to_builtins(value, enc_hook=str), separators=(",", ":"))
