"""`slicecheck new`: copies a folder of scaffolds/, and says what to do next.

A folder's NEXT.txt is not copied. Its first line says what to edit. A line `copy: PATH [NAME]` adds a file from
elsewhere in the package, and `then: TEXT` introduces commands that need something of the user's. Every other line is
a command to run in the new folder.
"""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from slicecheck.support.errors import InputError
from slicecheck.support.files import shown, write_files

_PACKAGE = Path(__file__).parents[1]
_SCAFFOLDS = Path(__file__).with_name("scaffolds")


def kinds() -> list[str]:
    return sorted(path.parent.name for path in _SCAFFOLDS.glob("*/NEXT.txt"))


def write(kind: str, folder: Path) -> str:
    """Returns the text to print."""
    sources = {path.name: path for path in (_SCAFFOLDS / kind).iterdir() if path.is_file()}
    summary, *lines = filter(None, sources.pop("NEXT.txt").read_text(encoding="utf-8").splitlines())
    introduction, commands = "It passes as it stands:", []
    for line in lines:
        if line.startswith("copy: "):
            words = line.split()
            sources[Path(words[-1]).name] = _PACKAGE / words[1]
        elif line.startswith("then: "):
            introduction = line.removeprefix("then: ")
        else:
            commands.append(line)
    if taken := [shown(folder / name) for name in sorted(sources) if os.path.lexists(folder / name)]:
        raise InputError(f"{', '.join(taken)}: already there, so nothing was written; name another folder")
    write_files({folder / name: path.read_bytes() for name, path in sources.items()})
    place = shown(folder)
    if place != ".":
        target = f"./{place}" if place.startswith("-") else place  # `cd` would take it for a flag
        commands.insert(0, f"cd {shlex.quote(target)}")
    steps = "".join(f"\n  {command}" for command in commands)
    return f"Wrote {', '.join(sorted(sources))} in {place}\n{summary}\n{introduction}{steps}"
