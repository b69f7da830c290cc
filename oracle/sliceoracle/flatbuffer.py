"""Just enough of the FlatBuffers format to write a model.

The `flatbuffers` package is pure Python and more than doubles the time for a model, which regeneration cannot afford.
As there, a buffer grows from its end, and an object is known by its distance from the end.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from typing import TypeVar

Slot = TypeVar("Slot", bound=int)

_ALIGNMENT = 16  # the largest that anything asks for


class Builder:
    def __init__(self) -> None:
        self._chunks: list[bytes] = []
        self._size = 0
        self._vtables: dict[tuple[int, ...], int] = {}

    def vector(self, data: bytes, count: int, alignment: int = 4) -> int:
        return self._push(struct.pack("<I", count) + data + bytes(-(self._size + len(data)) % alignment))

    def numbers(self, code: str, values: Sequence[float]) -> int:
        """`code` is `struct`'s, for a type of four bytes, or `q`."""
        if code == "q":
            return self.vector(struct.pack(f"<{len(values)}q", *values), len(values), 8)
        return self._push(struct.pack(f"<I{len(values)}{code}", len(values), *values))

    def string(self, text: str) -> int:
        return self.vector(text.encode() + b"\0", len(text.encode()))

    def tables(self, objects: list[int]) -> int:
        first = self._size + 4 * len(objects)
        return self.numbers("I", [first - 4 * i - target for i, target in enumerate(objects)])

    def table(self, objects: Mapping[Slot, int], scalars: Mapping[Slot, int] | None = None) -> int:
        """A table from its fields by slot. A field that is 0 is left out.

        Each scalar takes four bytes. Being little-endian, that also serves a field of one byte.
        """
        fields = {slot: value for slot, value in {**objects, **(scalars or {})}.items() if value}
        if (slots := tuple(fields)) not in self._vtables:
            places = [4 + 4 * slots.index(slot) if slot in fields else 0 for slot in range(max(slots, default=-1) + 1)]
            vtable = struct.pack(f"<{len(places) + 2}H", 4 + 2 * len(places), 4 + 4 * len(slots), *places)
            self._vtables[slots] = self._push(vtable + bytes(len(vtable) % 4))
        start = self._size + 4 + 4 * len(slots)
        words = [
            start - 4 * i - value if slot in objects else value for i, (slot, value) in enumerate(fields.items(), 1)
        ]
        return self._push(struct.pack(f"<{len(words) + 1}i", self._vtables[slots] - start, *words))

    def finish(self, root: int, identifier: bytes) -> bytes:
        self._push(bytes(-(self._size + 8) % _ALIGNMENT))
        return struct.pack("<I4s", self._size + 8 - root, identifier) + b"".join(reversed(self._chunks))

    def _push(self, data: bytes) -> int:
        self._chunks.append(data)
        self._size += len(data)
        return self._size
