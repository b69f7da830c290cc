"""What adapters return and raise. Importing this needs no NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Final, Protocol

if TYPE_CHECKING:
    from sliceoracle.dtypes import Array


@dataclass(frozen=True)
class Outputs:
    """An adapter's outputs, with `shapes_checked=False` if its runtime only echoed the declared shapes."""

    arrays: Sequence[Array]
    shapes_checked: bool = True


class Compiled(Enum):
    COMPILED = "a compiler took the model, and nothing here can run what it made"


COMPILED: Final = Compiled.COMPILED


class Crashed(Exception):
    """A program that the adapter started died on this call."""


class DeviceLost(Exception):
    """The device or connection under test is gone. This case and all that remain are `not_run`."""


class Session(Protocol):
    """One model, loaded into a runtime. It may also have `close`."""

    def invoke(self, inputs: list[Array], /) -> Sequence[Array] | Outputs: ...


class ModelAdapter(Protocol):
    """A runtime that loads .tflite files."""

    def prepare(self, model: bytes, /) -> Session | Compiled: ...
