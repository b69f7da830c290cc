"""What comes back from one call of an adapter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sliceoracle.dtypes import Array, Shape, dtype_name, from_bytes, to_bytes


@dataclass(frozen=True)
class Outputs:
    """An adapter's outputs, with `shapes_checked=False` if its runtime only echoed the declared shapes."""

    arrays: Sequence[Array]
    shapes_checked: bool = True


class Tensor(NamedTuple):
    dtype: str
    shape: Shape
    data: bytes

    @staticmethod
    def of(array: Array) -> Tensor:
        return Tensor(dtype_name(array.dtype), array.shape, to_bytes(array))

    def array(self) -> Array:
        return from_bytes(self.data, self.dtype, self.shape)


class Reply(NamedTuple):
    kind: Literal["outputs", "refused", "unsupported", "misbehaved", "error", "crash", "timeout", "lost"]
    message: str = ""
    outputs: tuple[Tensor, ...] = ()
    shapes_checked: bool = True
    reason: str = ""  # for "misbehaved": a reason of `Misbehaved`
    log: str = ""  # what was printed meanwhile
