"""What comes back from one call of an adapter."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sliceoracle.dtypes import Array, Shape, dtype_name, from_bytes, to_bytes

# `right` stands for outputs that a worker has already found to be the golden's, and so did not send.
ReplyKind = Literal[
    "outputs", "right", "compiled", "refused", "unsupported", "misbehaved", "error", "crash", "timeout", "lost"
]


class RawTensor(NamedTuple):
    dtype: str
    shape: Shape
    data: bytes

    @staticmethod
    def of(array: Array) -> RawTensor:
        return RawTensor(dtype_name(array.dtype), array.shape, to_bytes(array))

    def array(self) -> Array:
        return from_bytes(self.data, self.dtype, self.shape)


class Reply(NamedTuple):
    kind: ReplyKind
    message: str = ""
    outputs: tuple[RawTensor, ...] = ()
    shapes_checked: bool = True
    reason: str = ""  # for "misbehaved": a reason of `Misbehaved`
    log: str = ""  # what was printed meanwhile
    seconds: float = 0.0
