"""Tells which case folders hold answers that an earlier run of the harness left there."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from slicecheck.support import limits
from slicecheck.support.files import read_bytes
from slicecheck.tools.boards.text import decoded

LIST_FILE = "written.txt"
STATUS_FILE = "status.txt"
OUTPUT = re.compile(r"output(0|[1-9][0-9]*)\.(?:npy|bin)")
_SHAPE = re.compile(r"output[0-9]+\.shape")
_PAUSE_SECONDS = 1.0  # the least between two runs; copying a folder in some other order leaves no such pause


class Leftovers(NamedTuple):
    stale: dict[Path, str]  # each with the reason why it does not count
    doubtful: set[Path]  # their times fit two runs as well as one


class _File(NamedTuple):
    time: float
    place: int  # of its folder in the manifest
    created: float  # its folder's time, which is that of the last file to be created there


def leftovers(root: Path, folders: list[Path]) -> Leftovers:
    """Of the folders, which are in the manifest's order."""
    if (root / LIST_FILE).is_file():
        return Leftovers(_unlisted(root / LIST_FILE, folders), set())
    files = sorted(
        _File(time, place, _written(folder))
        for place, folder in enumerate(folders)
        for time in map(_written, _answers(folder))
    )
    old, doubtful = _before_a_second_run(files)
    stale = {folders[file.place] for file in files[: max(old, _before_a_long_pause(files))]}
    stale.update(filter(_status_is_outdated, folders))
    advice = f"empty the folder of outputs and run again, or list the run's files in {LIST_FILE}"
    reasons = dict.fromkeys(stale, f"by their times, an earlier run left files for this case; {advice}")
    return Leftovers(reasons, {folders[file.place] for file in files[:doubtful]} - stale)


def _unlisted(path: Path, folders: list[Path]) -> dict[Path, str]:
    listed: dict[str, set[str]] = defaultdict(set)
    for line in decoded(read_bytes(path, limits.SERIAL_LOG_BYTES)).splitlines():
        file = PureWindowsPath(line.strip())  # it takes either slash. The root may have lain anywhere
        if _is_answer(file.name):
            listed[file.parent.name].add(file.name)
    reasons = {}
    for folder in folders:
        present = {file.name for file in _answers(folder)}
        if extra := present - listed[folder.name]:
            reasons[folder] = f"{LIST_FILE} does not list its {min(extra)}, which an earlier run may have left"
        elif missing := listed[folder.name] - present - {STATUS_FILE}:  # `crashed` is removed after the call
            reasons[folder] = f"{LIST_FILE} lists its {min(missing)}, which is missing"
    return reasons


def _before_a_second_run(files: list[_File]) -> tuple[int, int]:
    """How many of the oldest files are from before a pause between two runs, and how many may be.

    One slow case among parallel workers also overtakes, and a second run that is whole also rewrites.
    """
    furthest = list(accumulate((file.place for file in files), max))
    # A file that is opened before a slow call is newer than its folder too, but no other was finished meanwhile.
    renewed = [f.created < min(f.time - _PAUSE_SECONDS, files[max(i - 1, 0)].time) for i, f in enumerate(files)]
    first_rewritten = next((i for i, f in enumerate(files) if f.created < f.time - _PAUSE_SECONDS), len(files))
    in_order, rewritten, doubtful = True, 0, 0
    for cut in reversed(range(1, len(files))):
        before, after, count = files[cut - 1], files[cut], len(files) - cut
        rewritten += renewed[cut]
        if after.time - before.time > _PAUSE_SECONDS:
            overtook, again, most = in_order and after.place < furthest[cut - 1], 2 * rewritten > count, count > cut
            if (overtook and (again or most)) or (again and most and first_rewritten >= cut):
                return cut, doubtful
            if overtook or again:
                doubtful = max(doubtful, cut)
        in_order &= before.place <= after.place
    return 0, doubtful


def _before_a_long_pause(files: list[_File]) -> int:
    """Parallel workers and copies keep no order. There, a run starts after a pause that no slow case explains."""
    first_case, longest = min((file.place for file in files), default=0), limits.CASE_SECONDS
    started = max((file.time for file in files if file.place == first_case), default=0)
    for cut in reversed(range(1, len(files))):
        if (pause := files[cut].time - files[cut - 1].time) > longest:
            if files[cut].time <= started:
                return cut
            longest = pause
    return 0


def _status_is_outdated(folder: Path) -> bool:
    """A crash or a timeout may be noted before the call. Any other status is written last."""
    status = folder / STATUS_FILE
    if not status.is_file() or not any(_written(file) > _written(status) for file in _answers(folder)):
        return False
    return decoded(read_bytes(status, limits.SERIAL_LOG_BYTES)).strip().lower().startswith(("refused", "unsupported"))


def _answers(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if _is_answer(file.name)]


def _is_answer(name: str) -> bool:
    return name == STATUS_FILE or bool(OUTPUT.fullmatch(name) or _SHAPE.fullmatch(name))


def _written(path: Path) -> float:
    return path.lstat().st_mtime
