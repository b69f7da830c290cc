"""Reads the output files that a harness left for each case."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from slicecheck.results.raw import read_output
from slicecheck.results.reply import RawTensor, Reply, ReplyKind
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown
from slicecheck.tools.boards.leftovers import OUTPUT, STATUS_FILE, leftovers
from slicecheck.tools.boards.manifest import NAME, Item, Manifest, read_manifest
from slicecheck.tools.boards.npy import from_npy
from slicecheck.tools.boards.text import decoded, excerpt
from sliceoracle.dtypes import Shape
from sliceoracle.errors import Misbehaved

_STATUS: dict[str, ReplyKind] = {
    "refused": "refused",
    "unsupported": "unsupported",
    "timeout": "timeout",
    "crashed": "crash",
}
_TEXT_BYTES = 16 << 20


def read_outputs(root: Path, manifest: Manifest, maybe_old: set[int]) -> Iterator[tuple[int, Reply]]:
    """The reply of each case that has one, with its number. Adds to `maybe_old` what an earlier run may have left."""
    if manifest.head.kind == "c":
        raise InputError(f"{shown(root)}: it is a folder, but a `c` export answers with a log; name the log files")
    if (root / NAME).is_file() and (other := read_manifest(root).id) != manifest.id:
        raise InputError(f"{shown(root)}: it belongs to another export, {other}, not to {manifest.id}")
    items = [item for item in manifest.items if item.place.folder]
    folders = [
        (item, folder)
        for item in items
        for folder in (root / item.place.folder, root / item.place.folder.removeprefix("cases/"))
        if folder.is_dir()
    ]
    if not folders:
        example = items[0].place.folder
        raise InputError(f"{shown(root)}: it has no case folder of export {manifest.id}, such as {example}")
    stale, doubtful = leftovers(root, [folder for _, folder in folders])
    maybe_old.update(item.number for item, folder in folders if folder in doubtful and not item.is_control)
    for item, folder in folders:
        try:
            if reply := Reply("lost", stale[folder]) if folder in stale else _reply(folder, item):
                yield item.number, reply
        except Misbehaved as fault:
            yield item.number, Reply("misbehaved", str(fault), reason=fault.reason)
        except (ValueError, InputError) as error:
            yield item.number, Reply("error", str(error))


def _reply(folder: Path, item: Item) -> Reply | None:
    files = sorted((int(found[1]), path) for path in folder.iterdir() if (found := OUTPUT.fullmatch(path.name)))
    if (status := folder / STATUS_FILE).exists():
        return _status(status)
    if not files:
        return None
    if [index for index, _ in files] != list(range(len(files))):
        names = ", ".join(path.name for _, path in files[:8])
        raise ValueError(f"the outputs are {names}; write one file for each, numbered from 0")
    if (size := sum(path.lstat().st_size for _, path in files)) > limits.REPLY_BYTES:
        raise Misbehaved("shape", f"outputs of {size:,} bytes pass the limit on a reply")
    tensors, checked, dtype = [], True, item.entry.case.dtype
    for index, path in files:
        if path.suffix == ".npy":
            try:
                array = from_npy(read_bytes(path, limits.REPLY_BYTES), dtype)
            except ValueError as error:
                raise ValueError(f"{path.name}: {error}") from None
        else:
            array, stated = read_output(path, path.with_suffix(".shape"), dtype, _likely_shapes(item, index))
            checked &= stated
        tensors.append(RawTensor.of(array))
    return Reply("outputs", outputs=tuple(tensors), shapes_checked=checked)


def _status(path: Path) -> Reply:
    first, _, rest = decoded(read_bytes(path, _TEXT_BYTES)).strip().partition("\n")
    word, message = re.split(r"[\s:]+", first + " ", maxsplit=1)
    if word.lower() not in _STATUS:
        raise ValueError(f"{path.name} starts with `{word[:40]}`; write one of {', '.join(_STATUS)}")
    return Reply(_STATUS[word.lower()], message.strip() or word, log=excerpt(rest))


def _likely_shapes(item: Item, index: int) -> list[Shape]:
    golden = item.entry.golden
    sides = [side for side in (golden.rules, golden.interpreter) if not isinstance(side, str)]
    return [side[index].shape for side in sides if index < len(side)]
