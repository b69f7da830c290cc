"""An export's manifest. It holds each case and its golden, so an import never needs the corpus."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from slicecheck import __version__
from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import Golden
from slicecheck.corpus.selection import CorpusEntry, SelectionRecord
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_json, shown

NAME = "manifest.json"
_PLACE = ("folder", "files", "image", "left_out")
_CASE_KEYS = ("op", "dtype", "shape", "index_mode", "index_dtype", "quantization", "values")
_FOLDER = re.compile(r"cases/[\w-]+", re.ASCII)


@dataclass(frozen=True)
class Item:
    """An exported case. `place` says where it went: its folder and files, its image, or why it was `left_out`."""

    number: int
    entry: CorpusEntry
    place: dict[str, Any]


@dataclass(frozen=True)
class Manifest:
    id: str
    kind: str
    oracle: str
    corpus: str
    selection: SelectionRecord
    files: list[str]  # those beside the manifest
    items: list[Item]


def folder_of(number: int, case: Case) -> str:
    """Safe on any file system. The fingerprint keeps the outputs of a case that has since changed from matching."""
    words = re.sub(r"[^A-Za-z0-9_]+", "-", case.id)[-48:].strip("-")
    return f"cases/{number:05}-{words}-{case.fingerprint[:6]}"


def dump_manifest(head: dict[str, Any], items: list[Item]) -> tuple[str, str]:
    """The export's id, and the text with one line per case."""
    head = {"format": 1, "slicecheck": __version__, **head}
    cases = [_to_json(item) for item in items]
    id = _id({**head, "cases": cases})
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    return id, f'{json.dumps({"id": id, **head})[:-1]}, "cases": [\n{lines}\n]}}\n'


def read_manifest(path: Path) -> Manifest:
    """`path` is a manifest, or the folder of one."""
    path = path / NAME if path.is_dir() else path
    data = read_json(path, "manifest")
    try:
        if (id := data.pop("id")) != _id(data):
            raise InputError(f"{shown(path)}: the manifest was changed after it was written; export again")
        items = [_from_json(number, case) for number, case in enumerate(data["cases"], 1)]
        return Manifest(
            id,
            data["kind"],
            data["oracle"],
            data["corpus"],
            msgspec.convert(data["selection"], SelectionRecord),
            data["files"],
            items,
        )
    except (KeyError, TypeError, AttributeError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{shown(path)}: not the manifest of an export, or a damaged one: {error!r}") from None


def _id(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def _to_json(item: Item) -> dict[str, Any]:
    case, golden = item.entry
    return {
        "number": item.number,
        "id": case.id,
        "class": golden.klass,
        "op": case.op,
        "dtype": case.dtype,
        "shape": case.shape,
        "params": {field.name: getattr(case.params, field.name) for field in fields(case.params)},
        "index_mode": case.index_mode,
        "index_dtype": case.index_dtype,
        "quantization": case.quantization and vars(case.quantization),
        **item.place,
        "why": case.why,
        "edition": case.edition,
        **({} if case.values is None else {"values": case.keys()["values"]}),
        "golden": golden.to_json(),
    }


def _from_json(number: int, data: dict[str, Any]) -> Item:
    keys = {key: data[key] for key in _CASE_KEYS if key in data} | data["params"]
    case = replace(Case.from_keys(data["id"], keys), expect=data["class"], why=data["why"])
    case = replace(case, edition=data.get("edition", 1))
    golden = Golden.from_json(data["golden"], case)
    if golden is None or data["number"] != number or not _FOLDER.fullmatch(data.get("folder", "cases/none")):
        raise ValueError(f"case {number} does not fit its golden, its number or its folder")
    return Item(number, CorpusEntry(case, golden), {key: value for key, value in data.items() if key in _PLACE})
