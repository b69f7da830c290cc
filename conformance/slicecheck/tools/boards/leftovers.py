"""Tells which case folders hold answers that an earlier run of the harness left there."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from slicecheck.support import limits
from slicecheck.support.files import read_bytes
from slicecheck.tools.boards.text import decoded

LIST_FILE = "written.txt"
STATUS_FILE = "status.txt"
OUTPUT = re.compile(r"output(0|[1-9][0-9]*)\.(?:npy|bin)")
_SHAPE = re.compile(r"output[0-9]+\.shape")
_PAUSE_SECONDS = 1.0  # the least between two runs; copying a folder in some other order leaves no such pause

_Dated = list[tuple[float, Path]]  # for each answer file, its time and its folder


def leftovers(root: Path, folders: list[Path]) -> dict[Path, str]:
    """Those of the folders, which are in the manifest's order, each with the reason why it does not count."""
    if (root / LIST_FILE).is_file():
        return _unlisted(root / LIST_FILE, folders)
    times = [(time, folder) for folder in folders for time in sorted(map(_written, _answers(folder)))]
    stale = _overtaken_in_order(times) | _before_a_long_pause(times) | set(filter(_status_is_outdated, folders))
    advice = f"empty the folder of outputs and run again, or list the run's files in {LIST_FILE}"
    return dict.fromkeys(stale, f"by their times, an earlier run left files for this case; {advice}")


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
        elif missing := listed[folder.name] - present:
            reasons[folder] = f"{LIST_FILE} lists its {min(missing)}, which is missing"
    return reasons


def _overtaken_in_order(times: _Dated) -> set[Path]:
    """A harness that went through the cases in order, and missed some, leaves those older than the first case."""
    started = _of_first_case(times)
    old = [(time, folder) for time, folder in times if time < started - _PAUSE_SECONDS and folder != times[0][1]]
    new = [(time, folder) for time, folder in times if time >= started - _PAUSE_SECONDS]
    return {folder for _, folder in old} if old + new == sorted(old + new) else set()


def _before_a_long_pause(times: _Dated) -> set[Path]:
    """Parallel workers and copies keep no order. There, a run starts after a pause that no slow case explains."""
    started, longest, ended = _of_first_case(times), limits.CASE_SECONDS, None
    for later, earlier in pairwise(sorted((time for time, _ in times), reverse=True)):
        if later - earlier > longest:
            longest = later - earlier
            if later <= started:
                ended = earlier
                break
    return {folder for time, folder in times if ended is not None and time <= ended}


def _status_is_outdated(folder: Path) -> bool:
    """A crash or a timeout may be noted before the call. Any other status is written last."""
    status = folder / STATUS_FILE
    if not status.is_file() or not any(_written(file) > _written(status) for file in _answers(folder)):
        return False
    return decoded(read_bytes(status, limits.SERIAL_LOG_BYTES)).strip().lower().startswith(("refused", "unsupported"))


def _of_first_case(times: _Dated) -> float:
    return max((time for time, folder in times if folder == times[0][1]), default=0)


def _answers(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if _is_answer(file.name)]


def _is_answer(name: str) -> bool:
    return name == STATUS_FILE or bool(OUTPUT.fullmatch(name) or _SHAPE.fullmatch(name))


def _written(path: Path) -> float:
    return path.lstat().st_mtime
