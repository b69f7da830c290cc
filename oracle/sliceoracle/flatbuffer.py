"""Just enough of the FlatBuffers format to write a model.

The `flatbuffers` package is pure Python, and takes many times longer for a model than the interpreter does to run it.
Here each object holds all that it refers to. References are relative, so the same bytes serve in any model.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

Slot = TypeVar("Slot", bound=int)


class Part(NamedTuple):
    """A table or a vector, followed by all that it refers to."""

    data: bytes  # a whole number of four-byte words
    entry: int = 0  # where a reference to it points
    alignment: int = 4  # that the start of `data` needs


def vector(data: bytes, count: int, alignment: int = 4) -> Part:
    """Zeros fill it up, so that a kernel which reads a little too far sees the same in every model."""
    entry = alignment - 4  # the elements are aligned, and their count stands before them
    return Part(bytes(entry) + struct.pack("<I", count) + data + bytes(-len(data) % alignment), entry, alignment)


@functools.lru_cache(maxsize=4096)
def numbers(code: str, values: tuple[float, ...]) -> Part:
    """`code` is `struct`'s, for a type of four or eight bytes."""
    return vector(struct.pack(f"<{len(values)}{code}", *values), len(values), struct.calcsize(f"<{code}"))


def string(text: str) -> Part:
    return vector(text.encode() + b"\0", len(text.encode()))


def tables(parts: Sequence[Part]) -> Part:
    return _referring(struct.pack("<I", len(parts)), 0, parts)


def table(objects: Mapping[Slot, Part], scalars: Mapping[Slot, int] | None = None) -> Part:
    """A table from its fields by slot. A scalar that is 0 is left out.

    Each scalar takes four bytes. Being little-endian, that also serves a field of one byte.
    """
    head, entry = _head(tuple(objects), tuple(scalars.items()) if scalars else ())
    return _referring(head, entry, tuple(objects.values()))


def finish(root: Part, identifier: bytes) -> bytes:
    start = max(8, root.alignment)
    return struct.pack("<I4s", start + root.entry, identifier).ljust(start, b"\0") + root.data


@functools.lru_cache(maxsize=4096)
def _head(objects: tuple[int, ...], scalars: Iterable[tuple[int, int]]) -> tuple[bytes, int]:
    """A table's vtable and the table up to its references, and where the table starts."""
    given = {slot: value for slot, value in scalars if value}
    slots = (*given, *objects)
    places = [4 + 4 * slots.index(slot) if slot in slots else 0 for slot in range(max(slots, default=-1) + 1)]
    vtable = struct.pack(f"<{len(places) + 2}H", 4 + 2 * len(places), 4 + 4 * len(slots), *places)
    vtable += bytes(len(vtable) % 4)
    return vtable + struct.pack(f"<{len(given) + 1}i", len(vtable), *given.values()), len(vtable)


def _referring(head: bytes, entry: int, parts: Sequence[Part]) -> Part:
    """The head, a reference to each part, and the parts."""
    here = len(head)
    end, most = here + 4 * len(parts), 4
    references, chunks = [], []
    for data, start, alignment in parts:
        if alignment > 4:
            chunks.append(bytes(-end % alignment))
            end, most = end + -end % alignment, max(most, alignment)
        references.append(end + start - here)
        chunks.append(data)
        here, end = here + 4, end + len(data)
    return Part(b"".join([head, struct.pack(f"<{len(parts)}I", *references), *chunks]), entry, most)
