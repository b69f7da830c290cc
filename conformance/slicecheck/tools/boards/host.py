"""The `main` for a PC in a `c` export. It judges as it runs, so it gets a table of what each case must do."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path

from slicecheck.corpus.goldens import Side, expected_arrays
from slicecheck.tools.boards.manifest import Item, Manifest
from slicecheck.tools.boards.text import c_text
from sliceoracle.dtypes import to_bytes

FILES = ("host/main.c", "host/cases.inc")


def write_host(out: Path, manifest: Manifest) -> None:
    lines = [
        f"/* The cases of slicecheck export {manifest.id}, for main.c. */",
        f"enum {{ HAS_PROFILE = {int(bool(manifest.head.selection.profile))} }};",
        "static const expectation cases[] = {",
        "{NULL, 0, VALID, {0, 0}, {{0, 0}, {0, 0}}},",
        *map(_row, manifest.items),
        "};\n",
    ]
    main = (Path(__file__).with_name("runner") / "host_main.c").read_text("ascii")
    (out / "host").mkdir()
    for name, text in zip(FILES, (main, "\n".join(lines)), strict=True):
        (out / name).write_text(text, "ascii", newline="\n")


def _row(item: Item) -> str:
    case, golden = item.entry
    id = "NULL" if item.is_control else f'"{c_text(case.id)}"'
    demand = "UNDEFINED" if golden.interpreter == "undefined" else golden.klass.upper()
    sides = dict.fromkeys((golden.rules, golden.interpreter)) if item.place.image else {}
    answers = [answer for side in sides if (answer := _answer(item, side))] or ["{0, 0}"]
    first, second = (*item.controls, 0, 0)[:2]
    return f"{{{id}, {item.place.image}, {demand}, {{{first}, {second}}}, {{{answers[0]}, {answers[-1]}}}}},"


def _answer(item: Item, side: Side) -> str | None:
    """The checksums of the values and of the shapes, as the runner makes them."""
    if not (arrays := expected_arrays(item.entry.case, side)):
        return None
    shapes = b"".join(struct.pack(f"<{y.ndim + 1}i", y.ndim, *y.shape) for y in arrays)
    return f"{{{zlib.crc32(b''.join(map(to_bytes, arrays))):#x}, {zlib.crc32(shapes):#x}}}"
