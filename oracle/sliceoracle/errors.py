"""What a kernel or its adapter can answer in place of outputs."""

from typing import Literal

POISON = 0xA5  # the byte that outputs are filled with beforehand, where a harness can reach them

Reason = Literal["unwritten", "out-of-bounds", "input-changed", "shape", "values"]


class Refused(Exception):
    """The implementation rejected the call cleanly."""


class Unsupported(Exception):
    """The implementation does not claim to handle this call, or its binding cannot express it."""


class Misbehaved(Exception):
    """The code around a kernel saw it go wrong in a way that its outputs alone do not show."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason
