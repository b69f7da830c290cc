"""The `c` format: deals cases into images that fit a board, and writes them with the runner's sources."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from slicecheck.adapters.native.header import FILE as HEADER
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.tools.boards.manifest import Destination, ImageRecord, Manifest
from slicecheck.tools.boards.table import record_of
from slicecheck.tools.boards.text import c_text
from sliceoracle.errors import Unsupported

_RUNNER = Path(__file__).with_name("runner")
SOURCES = ("slicecheck.h", "slicecheck_runner.h", "slicecheck_runner.c")

# The runner's code, and its variables and stack. These bound an unoptimised build for any Cortex-M.
RUNNER_FLASH, RUNNER_RAM = 6 << 10, 2 << 10


@dataclass(frozen=True)
class Capacity:
    """The board's bytes, or None for no limit, and those of them that the user's own code and stack take."""

    flash: int | None = None
    ram: int | None = None
    reserve_flash: int = 16 << 10
    reserve_ram: int = 4 << 10


@dataclass
class Image:
    number: int
    flash: int  # with the runner and the reserve
    memory: int = 0  # the buffer of its largest case
    operators: frozenset[int] = frozenset()  # in its models
    records: dict[int, bytes] = field(default_factory=dict)  # by the case's number

    @property
    def file(self) -> str:
        return f"image-{self.number}.c"

    @property
    def source_size(self) -> int:
        """Roughly: a word of four bytes takes up to eleven characters."""
        return sum(map(len, self.records.values())) * 11 // 4

    def record(self, capacity: Capacity) -> ImageRecord:
        ram = self.memory + RUNNER_RAM + capacity.reserve_ram
        return ImageRecord(self.number, self.file, min(self.records), max(self.records), self.flash, ram)


def deal(entries: Iterable[CorpusEntry], capacity: Capacity, models: bool) -> tuple[list[Destination], list[Image]]:
    places: list[Destination] = []
    images: list[Image] = []
    flash, ram = RUNNER_FLASH + capacity.reserve_flash, RUNNER_RAM + capacity.reserve_ram
    for number, entry in enumerate(entries, 1):
        try:
            words, memory, operators = record_of(number, entry, models)
            needs = ("flash", flash + len(words), capacity.flash), ("RAM", ram + memory, capacity.ram)
            for what, needed, most in needs:
                if most is not None and needed > most:
                    raise Unsupported(f"it fits no image: it needs {needed:,} bytes of {what}, and there are {most:,}")
        except Unsupported as error:
            places.append(Destination(left_out=str(error)))
            continue
        if not images or (capacity.flash is not None and images[-1].flash + len(words) > capacity.flash):
            images.append(Image(len(images) + 1, flash))
        image = images[-1]
        places.append(Destination(image=image.number))
        image.records[number] = words
        image.operators |= operators
        image.flash += len(words)
        image.memory = max(image.memory, memory)
    return places, images


def write_sources(out: Path, images: list[Image], manifest: Manifest, models: bool) -> None:
    codes = sorted({code for image in images for code in image.operators})
    uses = " || ".join(f"(code) == {code}" for code in codes)
    call = (_RUNNER / ("call_model.inc" if models else "call_kernel.inc")).read_text("ascii")
    header = (_RUNNER / "slicecheck_runner.h").read_text("ascii").replace("MODELS 0", f"MODELS {int(models)}")
    header = header.replace("OPERATORS 0", f"OPERATORS {len(codes)}").replace(
        "USES(code) 0", f"USES(code) ({uses or 0})"
    )
    runner = (_RUNNER / "slicecheck_runner.c").read_text("ascii").replace('#include "slicecheck_call.inc"\n', call)
    for name, text in zip(SOURCES, (HEADER.read_text("ascii"), header, runner), strict=True):
        (out / name).write_text(text, "ascii", newline="\n")
    for image in images:
        (out / image.file).write_text(_source(image, manifest, models), "ascii", newline="\n")


def _source(image: Image, manifest: Manifest, models: bool) -> str:
    lines = [f"/* Image {image.number} of slicecheck export {manifest.id}. */", '#include "slicecheck_runner.h"', ""]
    lines += [
        f"#if SLICECHECK_RUNNER_VERSION != 1 || SLICECHECK_MODELS != {int(models)}",
        '#error "build this image with the runner of its own export"',
        "#endif",
        "",
        "static const uint32_t table[] = {",
    ]
    for number, data in image.records.items():
        words = [hex(word) if word > 9 else str(word) for (word,) in struct.iter_unpack("<I", data)]
        lines.append(f"/* {number}: {c_text(manifest.items[number - 1].entry.case.id)} */")
        lines += (",".join(words[i : i + 10]) + "," for i in range(0, len(words), 10))
    lines += [
        "};",
        f"static unsigned char memory[{image.memory} + SLICECHECK_SPARE];",
        "const slicecheck_image_info slicecheck_image = {",
        f'    "{manifest.id}", table, memory, {image.number}, sizeof table / sizeof *table, sizeof memory}};',
    ]
    return "\n".join(lines) + "\n"
