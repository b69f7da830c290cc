"""Just enough of the FlatBuffers format to write a model.

The `flatbuffers` package is pure Python, and takes many times longer for a model than the interpreter does to run it.
Here each object holds all that it refers to. References are relative, so the same bytes serve in any model. They
depend only on the outlines of the objects, of which there are few, so they are worked out once.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

Slot = TypeVar("Slot", bound=int)


class Outline(NamedTuple):
    size: int  # in bytes, a whole number of four-byte words
    entry: int  # where a reference points
    alignment: int  # that the start needs


Part: TypeAlias = tuple[bytes, Outline]  # a table or a vector, followed by all that it refers to
Frame: TypeAlias = tuple[bytes, Outline]  # the same, as a format with `%b` for each part that it refers to


def vector(data: bytes, count: int, alignment: int = 4) -> Part:
    """Zeros fill it up, so that a kernel which reads a little too far sees the same in every model."""
    entry = alignment - 4  # the elements are aligned, and their count stands before them
    data = bytes(entry) + struct.pack("<I", count) + data + bytes(-len(data) % alignment)
    return data, Outline(len(data), entry, alignment)


@functools.lru_cache(maxsize=4096)
def numbers(code: str, values: tuple[float, ...]) -> Part:
    """`code` is `struct`'s, for a type of four or eight bytes."""
    return vector(struct.pack(f"<{len(values)}{code}", *values), len(values), struct.calcsize(f"<{code}"))


def string(text: str) -> Part:
    return vector(text.encode() + b"\0", len(text.encode()))


def tables(parts: Iterable[Part]) -> Part:
    contents, outlines = tuple(zip(*parts, strict=True)) or ((), ())
    frame, outline = _vector_frame(outlines)
    return frame % contents, outline


def table(objects: Mapping[Slot, Part], scalars: Mapping[Slot, int] | None = None) -> Part:
    """A table from its fields by slot. A scalar that is 0 is left out.

    Each scalar takes four bytes. Being little-endian, that also serves a field of one byte.
    """
    contents, outlines = zip(*objects.values(), strict=True) if objects else ((), ())
    frame, outline = _table_frame(tuple(objects), tuple(scalars.items()) if scalars else (), outlines)
    return frame % contents, outline


def finish(root: Part, identifier: bytes) -> bytes:
    data, outline = root
    start = max(8, outline.alignment)
    return struct.pack("<I4s", start + outline.entry, identifier).ljust(start, b"\0") + data


@functools.lru_cache(maxsize=4096)
def _vector_frame(outlines: Sequence[Outline]) -> Frame:
    return _frame(struct.pack("<I", len(outlines)), 0, outlines)


@functools.lru_cache(maxsize=8192)
def _table_frame(objects: tuple[int, ...], scalars: Iterable[tuple[int, int]], outlines: Sequence[Outline]) -> Frame:
    given = {slot: value for slot, value in scalars if value}
    vtable = _vtable((*given, *objects))
    return _frame(vtable + struct.pack(f"<{len(given) + 1}i", len(vtable), *given.values()), len(vtable), outlines)


@functools.cache
def _vtable(slots: tuple[int, ...]) -> bytes:
    """For a table that has these fields, in this order."""
    places = [4 + 4 * slots.index(slot) if slot in slots else 0 for slot in range(max(slots, default=-1) + 1)]
    vtable = struct.pack(f"<{len(places) + 2}H", 4 + 2 * len(places), 4 + 4 * len(slots), *places)
    return vtable + bytes(len(vtable) % 4)


def _frame(head: bytes, entry: int, outlines: Sequence[Outline]) -> Frame:
    """The head, a reference to each part, and a place for each."""
    here = len(head)
    end, most = here + 4 * len(outlines), 4
    references, places = [], []
    for size, start, alignment in outlines:
        padding = -end % alignment
        references.append(end + padding + start - here)
        places.append(bytes(padding) + b"%b")
        here, end, most = here + 4, end + padding + size, max(most, alignment)
    fixed = head + struct.pack(f"<{len(outlines)}I", *references)
    return fixed.replace(b"%", b"%%") + b"".join(places), Outline(end, entry, most)
