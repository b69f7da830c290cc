"""Reads a flatbuffer in place, checking every offset. The `flatbuffers` package checks none."""

from __future__ import annotations

import mmap
import struct
from typing import Any, NamedTuple

_TEXT_BYTES = 200


class Damaged(Exception):
    """The file is cut short, or is not what its identifier says."""


class Extent(NamedTuple):
    start: int
    length: int  # in elements


class Flatbuffer:
    def __init__(self, data: bytes | mmap.mmap) -> None:
        self._data = data
        self._entries_left = len(data) // 4

    def spend(self, entries: int) -> None:
        """Each entry of a list takes four bytes. More of them means shared lists, which could take forever to walk."""
        self._entries_left -= entries
        if self._entries_left < 0:
            raise Damaged("it refers to more tables than it has room for")

    def root(self) -> Table:
        return self.table(0)

    def table(self, pointer: int) -> Table:
        self.spend(1)
        return Table(self, pointer + self.number("I", pointer))

    def check(self, start: int, size: int) -> None:
        if start < 0 or start + size > len(self._data):
            where = start if start < 0 else start + size
            raise Damaged(f"it refers to byte {where:,}, but has {len(self._data):,}")

    def numbers(self, code: str, extent: Extent) -> tuple[Any, ...]:
        self.check(extent.start, extent.length * struct.calcsize(f"<{code}"))
        return struct.unpack_from(f"<{extent.length}{code}", self._data, extent.start)

    def number(self, code: str, start: int) -> int:
        return int(self.numbers(code, Extent(start, 1))[0])


class Table:
    """Fields are named by their slot in the schema. One that is absent is 0 or empty."""

    def __init__(self, file: Flatbuffer, start: int) -> None:
        self.file, self._start = file, start
        vtable = start - file.number("i", start)
        vtable_size, size = file.numbers("H", Extent(vtable, 2))
        if vtable_size < 4 or size < 4:
            raise Damaged(f"there is no table at byte {start:,}")
        file.check(vtable, vtable_size)
        file.check(start, size)
        self._slots = Extent(vtable + 4, (vtable_size - 4) // 2)

    def _field(self, slot: int) -> int:
        offset = self.file.number("H", self._slots.start + 2 * slot) if slot < self._slots.length else 0
        return offset and self._start + offset

    def number(self, slot: int, code: str) -> int:
        return self.file.number(code, at) if (at := self._field(slot)) else 0

    def table(self, slot: int) -> Table | None:
        return self.file.table(at) if (at := self._field(slot)) else None

    def vector(self, slot: int, width: int) -> Extent:
        """Where a vector lies. Its elements are not touched."""
        if not (at := self._field(slot)):
            return Extent(0, 0)
        at += self.file.number("I", at)
        extent = Extent(at + 4, self.file.number("I", at))
        self.file.check(extent.start, extent.length * width)
        return extent

    def numbers(self, slot: int, code: str, most: int) -> tuple[Any, ...]:
        """No more than the first `most` elements of a vector."""
        start, length = self.vector(slot, struct.calcsize(f"<{code}"))
        return self.file.numbers(code, Extent(start, min(length, most)))

    def tables(self, slot: int) -> list[Table]:
        start, length = self.vector(slot, 4)
        return [self.file.table(start + 4 * i) for i in range(length)]

    def text(self, slot: int) -> str:
        return bytes(self.numbers(slot, "B", _TEXT_BYTES)).decode(errors="replace")
