"""A program that prints the backtrace of its parent, which has crashed. `backtrace.py` starts it.

Its argument is a file descriptor that holds the addresses. It imports little: a run may crash thousands of times.
"""

# ruff: noqa: PTH119, PTH123  # pathlib takes longer to import than all the rest to run

import bisect
import mmap
import os
import struct
import sys

_SHOWN_FRAMES = 16
_NAME_LENGTH = 160
_FUNCTION_SYMBOL, _LOADED_SEGMENT, _SYMBOL_TABLES = 2, 1, (2, 11)  # STT_FUNC, PT_LOAD, SHT_SYMTAB and SHT_DYNSYM
_UNWIND_SEGMENT, _UNWIND_FORMAT = 0x6474E550, b"\x01\x1b\x03\x3b"  # PT_GNU_EH_FRAME, with a table of 32-bit offsets
_SYSTEM = ("libc.", "libc-", "libc_malloc", "libpthread", "libstdc++", "libc++", "libgcc_s", "ld-linux", "?")
_PYTHON = ("python", "libpython", "libffi", "_ctypes")


class Frame:
    def __init__(self, path: str, offset: int) -> None:
        self.path, self.file = path, os.path.basename(path) or "?"
        self.offset = offset  # in the file, until `name_frames` makes it the address that `addr2line` takes
        self.function = ""
        self.start = 0  # the address of its function, which even a stripped file knows

    def site(self) -> str:
        """The same for every crash in one function."""
        if self.function:
            return f"{short_name(self.function)} ({self.file})"
        return f"the function at {self.file}+{self.start:#x}" if self.start else self.place()

    def place(self) -> str:
        return f"{self.file}+{self.offset:#x}" if self.path else "no file"


def main(descriptor: int) -> None:
    # The first address is the signal's return, the second is the crash, and the rest each follow a call.
    found = [address for (address,) in struct.iter_unpack("Q", os.pread(descriptor, 4096, 0)) if address][1:]
    frames = _own_frames(locate(found[:1] + [address - 1 for address in found[1:]], os.getppid()))
    for path in {frame.path for frame in frames if frame.path}:
        name_frames(path, [frame for frame in frames if frame.path == path])
    if not frames:
        return
    # `abort` and `memcpy` are where it died, but their caller is at fault.
    site = next((frame for frame in frames if not frame.file.startswith(_SYSTEM)), frames[0])
    lines = ["", f"slicecheck: crashed in {site.site()}"]  # the last words before it may lack their newline
    lines += [f"  #{n} {frame.function[:_NAME_LENGTH] or '?'} ({frame.place()})" for n, frame in enumerate(frames)]
    os.write(2, os.fsencode("\n".join(lines) + "\n"))


def locate(addresses: list[int], pid: int) -> list[Frame]:
    with open(f"/proc/{pid}/maps", "rb") as file:
        rows = [os.fsdecode(line).rstrip("\n").split(maxsplit=5) for line in file if b" /" in line]
    mappings = [([int(end, 16) for end in row[0].split("-")], int(row[2], 16), row[5]) for row in rows]
    frames = []
    for address in addresses:
        inside = (Frame(path, at + address - start) for (start, end), at, path in mappings if start <= address < end)
        frames.append(next(inside, Frame("", 0)))
    return frames


def _own_frames(frames: list[Frame]) -> list[Frame]:
    """Those above the interpreter's, which are the same for every crash."""
    for n, frame in enumerate(frames[:_SHOWN_FRAMES]):
        if frame.file.startswith(_PYTHON):
            is_site = all(above.file.startswith(_SYSTEM) for above in frames[:n])
            return frames[: n + 1] if is_site else frames[:n]
    return frames[:_SHOWN_FRAMES]


def name_frames(path: str, frames: list[Frame]) -> None:
    """Reads the 64-bit ELF file that these frames lie in. They stay unnamed if it is gone or damaged."""
    try:
        with open(path, "rb") as file:
            elf = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        segments_at, sections_at, segment_count, section_count = struct.unpack_from("<32xQQ8xH2xH", elf)
        segments = [struct.unpack_from("<I4xQQ8xQ", elf, segments_at + 56 * i) for i in range(segment_count)]
        for frame in frames:
            for kind, offset, address, size in segments:
                if kind == _LOADED_SEGMENT and offset <= frame.offset < offset + size:
                    frame.offset += address - offset
                    break
        for kind, offset, address, _ in segments:
            if kind == _UNWIND_SEGMENT and elf[offset : offset + 4] == _UNWIND_FORMAT:
                _find_starts(elf, offset, address, frames)
        sections = [struct.unpack_from("<4xI16xQQI", elf, sections_at + 64 * i) for i in range(section_count)]
        for kind, offset, size, link in sections:
            if kind in _SYMBOL_TABLES:
                _name_from_table(elf, elf[offset : offset + size], sections[link][1], frames)
    except (OSError, ValueError, TypeError, IndexError, struct.error):
        pass


def _find_starts(elf: mmap.mmap, offset: int, address: int, frames: list[Frame]) -> None:
    """The table has each function's start and its record, both counted from the segment. The record has its length."""
    (count,) = struct.unpack_from("<I", elf, offset + 8)
    table = memoryview(elf)[offset + 12 : offset + 12 + 8 * count].cast("i")
    starts, records = table[::2], table[1::2]
    for frame in frames:
        if place := bisect.bisect(starts, frame.offset - address):
            start = address + starts[place - 1]
            (length,) = struct.unpack_from("<I", elf, offset + records[place - 1] + 12)
            frame.start = start if frame.offset < start + length else 0


def _name_from_table(elf: mmap.mmap, table: bytes, names_at: int, frames: list[Frame]) -> None:
    lowest, highest = min(frame.offset for frame in frames), max(frame.offset for frame in frames)
    for name, info, start, size in struct.iter_unpack("<IB3xQQ", table):
        if start <= highest and lowest < start + size and info & 15 == _FUNCTION_SYMBOL:
            for frame in frames:
                if start <= frame.offset < start + size and not frame.function:
                    frame.function = _demangled(elf[names_at + name : elf.find(b"\0", names_at + name)])


def _demangled(name: bytes) -> str:
    if not name.startswith(b"_Z"):
        return os.fsdecode(name)
    import ctypes

    try:
        demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    except OSError:
        return os.fsdecode(name)
    demangle.restype = ctypes.c_char_p
    return os.fsdecode(demangle(name, None, None, None) or name)


def short_name(function: str) -> str:
    """Without types, so that `void ops::Copy<float>(int) const` and its twin for int8 are one site: `ops::Copy`."""
    depth, kept = 0, ""
    for letter in function.replace("(anonymous namespace)::", ""):
        if letter in "<([{":
            depth += 1
        elif letter in ">)]}":
            depth = max(0, depth - 1)
        elif not depth:
            kept += letter
    words = [word for word in kept.split() if word != "const"]
    return words[-1].partition(".")[0] if words else function  # the optimiser's copies end in .cold, .isra.0 and so on


if __name__ == "__main__":
    main(int(sys.argv[1]))
