"""The `c` format: deals cases into images that fit a board, and writes them with the runner's sources."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slicecheck.corpus.selection import CorpusEntry
from slicecheck.tools.boards.manifest import Item
from slicecheck.tools.boards.table import record_of
from sliceoracle.errors import Unsupported

_RUNNER = Path(__file__).with_name("runner")
_HEADER = Path(__file__).parents[2] / "include" / "slicecheck.h"
SOURCES = ("slicecheck.h", "slicecheck_runner.h", "slicecheck_runner.c")

# The runner's code, and its variables and stack. These bound an unoptimised build for any Cortex-M.
RUNNER_FLASH, RUNNER_RAM = 6 << 10, 2 << 10


@dataclass(frozen=True)
class Budget:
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
    records: list[tuple[Item, bytes]] = field(default_factory=list)

    @property
    def file(self) -> str:
        return f"image-{self.number}.c"

    def to_json(self, budget: Budget) -> dict[str, Any]:
        span = {"first": self.records[0][0].number, "last": self.records[-1][0].number}
        ram = self.memory + RUNNER_RAM + budget.reserve_ram
        return {"number": self.number, "file": self.file, **span, "flash": self.flash, "ram": ram}


def deal(entries: Iterable[CorpusEntry], budget: Budget, models: bool) -> tuple[list[Item], list[Image]]:
    items: list[Item] = []
    images: list[Image] = []
    flash, ram = RUNNER_FLASH + budget.reserve_flash, RUNNER_RAM + budget.reserve_ram
    for number, entry in enumerate(entries, 1):
        try:
            words, memory = record_of(number, entry, models)
            for what, needed, most in (("flash", flash + len(words), budget.flash), ("RAM", ram + memory, budget.ram)):
                if most is not None and needed > most:
                    raise Unsupported(f"it fits no image: it needs {needed:,} bytes of {what}, and there are {most:,}")
        except Unsupported as error:
            items.append(Item(number, entry, {"left_out": str(error)}))
            continue
        if not images or (budget.flash is not None and images[-1].flash + len(words) > budget.flash):
            images.append(Image(len(images) + 1, flash))
        image = images[-1]
        items.append(Item(number, entry, {"image": image.number}))
        image.records.append((items[-1], words))
        image.flash += len(words)
        image.memory = max(image.memory, memory)
    return items, images


def write_sources(out: Path, images: list[Image], export_id: str, models: bool) -> None:
    call = (_RUNNER / ("call_model.inc" if models else "call_kernel.inc")).read_text("ascii")
    header = (_RUNNER / "slicecheck_runner.h").read_text("ascii").replace("MODELS 0", f"MODELS {int(models)}")
    runner = (_RUNNER / "slicecheck_runner.c").read_text("ascii").replace('#include "slicecheck_call.inc"\n', call)
    for name, text in zip(SOURCES, (_HEADER.read_text("ascii"), header, runner), strict=True):
        (out / name).write_text(text, "ascii", newline="\n")
    for image in images:
        (out / image.file).write_text(_source(image, export_id, models), "ascii", newline="\n")


def _source(image: Image, export_id: str, models: bool) -> str:
    lines = [f"/* Image {image.number} of slicecheck export {export_id}. */", '#include "slicecheck_runner.h"', ""]
    lines += [
        f"#if SLICECHECK_RUNNER_VERSION != 1 || SLICECHECK_MODELS != {int(models)}",
        '#error "build this image with the runner of its own export"',
        "#endif",
        "",
        "static const uint32_t table[] = {",
    ]
    for item, data in image.records:
        words = [hex(word) if word > 9 else str(word) for (word,) in struct.iter_unpack("<I", data)]
        # Nothing in a name may end the comment, splice a line or make a trigraph.
        name = re.sub(r"[^A-Za-z0-9_.+:/\[\]-]", "_", item.entry.case.id)
        lines.append(f"/* {item.number}: {name} */")
        lines += (",".join(words[i : i + 10]) + "," for i in range(0, len(words), 10))
    lines += [
        "};",
        f"static unsigned char memory[{image.memory} + SLICECHECK_SPARE];",
        "const slicecheck_image_info slicecheck_image = {",
        f'    "{export_id}", table, memory, {image.number}, sizeof table / sizeof *table, sizeof memory}};',
    ]
    return "\n".join(lines) + "\n"
