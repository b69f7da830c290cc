"""Buffers for native code: guard bytes on both sides, and beyond those, pages that cannot be touched."""

from __future__ import annotations

import ctypes
import mmap
import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

Place = Literal["aligned", "skewed", "first", "last"]  # "first" and "last" touch the unreadable pages

MAX_ALIGNMENT = 4096
_STEP = max(mmap.PAGESIZE, 16 << 10)
_FENCE = 4 * _STEP
_KEPT = 16 * _STEP  # larger regions are not worth keeping for the next call


class _Region:
    def __init__(self, size: int, libc: Any) -> None:
        self.size = size
        self.memory = mmap.mmap(-1, size + 2 * _FENCE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory)) + _FENCE
        for fence in (self.address - _FENCE, self.address + size) if libc else ():
            libc.mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(_FENCE), 0)


@dataclass(slots=True)
class Buffer:
    name: str
    address: int
    size: int
    region: _Region
    start: int  # in the region
    image: bytes  # the region as it was handed over

    def read(self) -> bytes:
        return self.region.memory[_FENCE + self.start : _FENCE + self.start + self.size]

    def changes(self) -> tuple[int | None, int | None]:
        """Offsets from `address`: of the nearest guard byte that was changed, and of the first byte inside."""
        now, then = self.region.memory[_FENCE:-_FENCE], self.image
        if now == then:
            return None, None
        start, end = self.start, self.start + self.size
        outside = None
        if now[end:] != then[end:]:
            outside = self.size + _first_difference(now[end:], then[end:])
        elif now[:start] != then[:start]:
            outside = -1 - _first_difference(now[:start][::-1], then[:start][::-1])
        return outside, _first_difference(now[start:end], then[start:end]) if now[start:end] != then[
            start:end
        ] else None


def _first_difference(a: bytes, b: bytes) -> int:
    return next(i for i in range(len(a)) if a[i] != b[i])


class Arena:
    """Hands out the buffers of one call at a time. Regions are used again, since mapping one is slow."""

    def __init__(self, alignment: int, padding: int) -> None:
        self._alignment, self._padding = alignment, padding
        self._libc: Any = None if sys.platform == "win32" else ctypes.CDLL(None)
        self._free: defaultdict[int, list[_Region]] = defaultdict(list)
        self._used: list[_Region] = []
        # AddressSanitizer knows nothing of our mappings until it is told which bytes are guards.
        self._poison: Any = getattr(self._libc, "__asan_poison_memory_region", None)
        self._unpoison: Any = getattr(self._libc, "__asan_unpoison_memory_region", None)
        if self._poison and self._unpoison:
            self._poison.argtypes = self._unpoison.argtypes = (ctypes.c_void_p, ctypes.c_size_t)

    def place(self, name: str, data: bytes, element: int, place: Place, guard: int) -> Buffer:
        """`element` is the size of one element, and `guard` the byte to put around the data."""
        margin = -(-min(len(data) + 1, _FENCE) // MAX_ALIGNMENT) * MAX_ALIGNMENT
        size = -(-(len(data) + 2 * margin + MAX_ALIGNMENT) // _STEP) * _STEP
        region = self._free[size].pop() if self._free[size] else _Region(size, self._libc)
        self._used.append(region)
        unit, readable = max(element, self._alignment), len(data) + self._padding
        starts = {"aligned": margin, "skewed": margin + unit, "first": 0, "last": (size - readable) // unit * unit}
        start, byte = starts[place], bytes([guard])
        image = b"".join((byte * start, data, byte * (size - start - len(data))))
        region.memory[_FENCE:-_FENCE] = image
        if self._poison:
            self._poison(region.address, size)
            self._unpoison(region.address + start, readable)
        return Buffer(name, region.address + start, len(data), region, start, image)

    def release(self) -> None:
        """Ends the call. Its buffers can be inspected from now until the next `place`."""
        for region in self._used:
            if self._unpoison:
                self._unpoison(region.address, region.size)
            if region.size <= _KEPT:
                self._free[region.size].append(region)
        self._used.clear()
