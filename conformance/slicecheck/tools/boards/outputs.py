"""Reads the output files that a harness left for each case."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from slicecheck.results.reply import RawTensor, Reply
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown
from slicecheck.tools.boards.manifest import NAME, Item, Manifest, read_manifest
from slicecheck.tools.boards.npy import from_npy
from slicecheck.tools.boards.text import decoded, excerpt
from sliceoracle.dtypes import DTYPES, Shape, from_bytes

_OUTPUT = re.compile(r"output(0|[1-9][0-9]*)\.(?:npy|bin)")
_STATUS: dict[str, Any] = {word: word for word in ("refused", "unsupported", "timeout")} | {"crashed": "crash"}
_TEXT_BYTES = 16 << 20


def read_outputs(root: Path, manifest: Manifest) -> Iterator[tuple[int, Reply]]:
    """The reply of each case that has one, with the case's number."""
    if manifest.kind == "c":
        raise InputError(f"{shown(root)}: it is a folder, but a `c` export answers with a log; name the log files")
    if (root / NAME).is_file() and (other := read_manifest(root).id) != manifest.id:
        raise InputError(f"{shown(root)}: it belongs to another export, {other}, not to {manifest.id}")
    found = False
    for item in (item for item in manifest.items if "folder" in item.place):
        folders = (root / item.place["folder"], root / item.place["folder"].removeprefix("cases/"))
        for folder in filter(Path.is_dir, folders):
            found = True
            try:
                if reply := _reply(folder, item):
                    yield item.number, reply
            except (ValueError, InputError) as error:
                yield item.number, Reply("error", str(error))
    if not found:
        example = next(item.place["folder"] for item in manifest.items if "folder" in item.place)
        raise InputError(f"{shown(root)}: it has no case folder of export {manifest.id}, such as {example}")


def _reply(folder: Path, item: Item) -> Reply | None:
    if (folder / "status.txt").exists():
        text = decoded(read_bytes(folder / "status.txt", _TEXT_BYTES)).strip()
        first, _, rest = text.partition("\n")
        word, message = re.split(r"[\s:]+", first + " ", maxsplit=1)
        if word.lower() not in _STATUS:
            raise ValueError(f"status.txt starts with `{word[:40]}`; write one of {', '.join(_STATUS)}")
        return Reply(_STATUS[word.lower()], message.strip() or word, log=excerpt(rest))
    files = sorted((int(found[1]), path) for path in folder.iterdir() if (found := _OUTPUT.fullmatch(path.name)))
    if not files:
        return None
    if [index for index, _ in files] != list(range(len(files))):
        names = ", ".join(path.name for _, path in files[:8])
        raise ValueError(f"the outputs are {names}; write one file for each, numbered from 0")
    if (size := sum(path.stat().st_size for _, path in files)) > limits.REPLY_BYTES:
        return Reply("misbehaved", f"outputs of {size:,} bytes pass the limit on a reply", reason="shape")
    tensors, checked = [], True
    for index, path in files:
        data, dtype = read_bytes(path, limits.REPLY_BYTES), item.entry.case.dtype
        try:
            if path.suffix == ".npy":
                tensors.append(RawTensor.of(from_npy(data, dtype)))
                continue
            stated = _stated_shape(path.with_suffix(".shape"))
        except ValueError as error:
            raise ValueError(f"{path.name}: {error}") from None
        checked &= stated is not None
        tensor = _raw(data, dtype, _likely_shapes(item, index) if stated is None else [stated])
        if tensor is None or stated not in (None, tensor.shape):
            what = "" if stated is None else f" of shape {list(stated)}"
            return Reply(
                "misbehaved", f"the {len(data)} bytes of {path.name} are no {dtype} tensor{what}", reason="shape"
            )
        tensors.append(tensor)
    return Reply("outputs", outputs=tuple(tensors), shapes_checked=checked)


def _stated_shape(path: Path) -> Shape | None:
    if not path.exists():
        return None
    words = re.sub(r"[][(),x]", " ", decoded(read_bytes(path, _TEXT_BYTES))).split()
    if len(words) > 2 * limits.RANK or not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
        raise ValueError(f"{path.name} is not a shape; write lengths, such as `2 3`, or nothing for a scalar")
    return tuple(map(int, words))


def _likely_shapes(item: Item, index: int) -> list[Shape]:
    golden = item.entry.golden
    sides = [side for side in (golden.rules, golden.interpreter) if not isinstance(side, str)]
    return [side[index].shape for side in sides if index < len(side)]


def _raw(data: bytes, dtype: str, shapes: list[Shape]) -> RawTensor | None:
    """The bytes in the first of the shapes that they fill, or else flat. None if they are no whole elements."""
    try:
        count = from_bytes(data, dtype).size
    except ValueError:
        return None
    counts = (count, count - 1) if DTYPES[dtype].bits == 4 else (count,)
    shape = next((shape for shape in shapes if math.prod(shape) in counts), (count,))
    # Packing it again clears int4's spare nibble, which is no element.
    return RawTensor.of(from_bytes(data, dtype, shape))
