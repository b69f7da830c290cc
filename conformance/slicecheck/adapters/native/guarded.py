"""Buffers for native code: guard bytes on both sides, and beyond those, pages that cannot be touched.

A buffer lies in a region of its own:

    | fence | guard bytes | data | guard bytes | fence |
"""

from __future__ import annotations

import ctypes
import mmap
import sys
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

MAX_ALIGNMENT = 4096
_REGION_STEP = max(mmap.PAGESIZE, 16 << 10)  # sizes are multiples of this, so that most regions suit most buffers
_FENCE_BYTES = 4 * _REGION_STEP
_LARGEST_KEPT = 16 * _REGION_STEP  # a larger region is not worth keeping for the next call
_PROT_NONE = 0


class Place(Enum):
    """Where the data lies in its region."""

    ALIGNED = auto()  # in the middle, at a multiple of MAX_ALIGNMENT
    SKEWED = auto()  # in the middle, with only the least alignment
    FIRST = auto()  # right after the first fence
    LAST = auto()  # right before the second fence


class _Region:
    """Memory between two fences."""

    def __init__(self, size: int, libc: Any) -> None:
        self.size = size
        self._memory = mmap.mmap(-1, _FENCE_BYTES + size + _FENCE_BYTES)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._memory)) + _FENCE_BYTES
        if libc:
            for fence in (self.address - _FENCE_BYTES, self.address + size):
                libc.mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(_FENCE_BYTES), _PROT_NONE)

    def read(self, start: int, end: int) -> bytes:
        return self._memory[_FENCE_BYTES + start : _FENCE_BYTES + end]

    def write(self, image: bytes) -> None:
        self._memory[_FENCE_BYTES : _FENCE_BYTES + self.size] = image


@dataclass(slots=True)
class Buffer:
    name: str
    region: _Region
    start: int  # of the data, in the region
    size: int
    image: bytes  # the whole region, as it was handed over

    @property
    def address(self) -> int:
        return self.region.address + self.start

    def read(self) -> bytes:
        return self.region.read(self.start, self.start + self.size)

    def changed_guard(self) -> int | None:
        """The changed guard byte that is nearest to the data, as an offset from `address`."""
        if past := self._changes(self.start + self.size, self.region.size):
            return past[0]
        if before := self._changes(0, self.start):
            return before[-1]
        return None

    def changed_data(self) -> int | None:
        """The first byte of the data that was changed."""
        inside = self._changes(self.start, self.start + self.size)
        return inside[0] if inside else None

    def _changes(self, start: int, end: int) -> list[int]:
        """The changed bytes in this part of the region, as offsets from `address`."""
        now, then = self.region.read(start, end), self.image[start:end]
        if now == then:
            return []
        return [start - self.start + i for i in range(len(now)) if now[i] != then[i]]


class Arena:
    """Hands out the buffers of one call at a time. Regions are used again, since mapping one is slow."""

    def __init__(self, alignment: int, padding: int) -> None:
        self._alignment, self._padding = alignment, padding
        self._libc: Any = None if sys.platform == "win32" else ctypes.CDLL(None)
        self._free: defaultdict[int, list[_Region]] = defaultdict(list)  # by size
        self._used: list[_Region] = []
        # AddressSanitizer knows nothing of our mappings until it is told which bytes are guards.
        self._poison: Any = getattr(self._libc, "__asan_poison_memory_region", None)
        self._unpoison: Any = getattr(self._libc, "__asan_unpoison_memory_region", None)
        if self._poison and self._unpoison:
            self._poison.argtypes = self._unpoison.argtypes = (ctypes.c_void_p, ctypes.c_size_t)

    def place(self, name: str, data: bytes, element: int, place: Place, guard: int) -> Buffer:
        """`element` is the size of one element, and `guard` the byte to put around the data."""
        # As many guard bytes as the data has, so that an overrun by a whole tensor is still described.
        margin = _round_up(min(len(data) + 1, _FENCE_BYTES), MAX_ALIGNMENT)
        region = self._take(_round_up(margin + MAX_ALIGNMENT + len(data) + margin, _REGION_STEP))
        alignment = max(element, self._alignment)
        readable = len(data) + self._padding
        match place:
            case Place.ALIGNED:
                start = margin
            case Place.SKEWED:
                start = margin + alignment
            case Place.FIRST:
                start = 0
            case Place.LAST:
                start = region.size - _round_up(readable, alignment)
        byte = bytes([guard])
        image = (byte * start + data).ljust(region.size, byte)
        region.write(image)
        if self._poison:
            self._poison(region.address, region.size)
            self._unpoison(region.address + start, readable)
        return Buffer(name, region, start, len(data), image)

    def release(self) -> None:
        """Ends the call. Its buffers can be inspected from now until the next `place`.

        A next call that asks for the same buffers gets the same addresses, as in a model that is invoked again.
        """
        for region in reversed(self._used):
            if self._unpoison:
                self._unpoison(region.address, region.size)
            if region.size <= _LARGEST_KEPT:
                self._free[region.size].append(region)
        self._used.clear()

    def _take(self, size: int) -> _Region:
        region = self._free[size].pop() if self._free[size] else _Region(size, self._libc)
        self._used.append(region)
        return region


def _round_up(number: int, step: int) -> int:
    return (number + step - 1) // step * step
