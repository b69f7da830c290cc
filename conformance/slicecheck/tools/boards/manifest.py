"""An export's manifest. It holds each case and its golden, so an import never needs the corpus."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from slicecheck import __version__
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import Golden
from slicecheck.corpus.selection import SelectionRecord
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_json, shown
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import Shape
from sliceoracle.graph import Quantization

NAME = "manifest.json"
Kind = Literal["npy", "tflite", "c", "gtest"]

_CASE_KEYS = ("op", "dtype", "shape", "index_mode", "index_dtype", "quantization", "values", "context")
_FOLDER = re.compile(r"cases/[\w-]+", re.ASCII)


class Destination(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Where a case went, or why it went nowhere."""

    output_shapes: tuple[Shape, ...] | None = None
    folder: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)  # by role
    image: int = 0
    left_out: str = ""


@dataclass(frozen=True)
class Item:
    """A call in an export."""

    number: int
    entry: CorpusEntry
    controls: tuple[int, ...] = ()  # the numbers of the calls that its result is held to
    is_control: bool = False  # it was not selected, and gets no result of its own
    place: Destination = Destination()  # noqa: RUF009  # it is frozen


class ImageRecord(Struct, frozen=True):
    number: int
    file: str
    first: int
    last: int
    flash: int
    ram: int


class Head(Struct, frozen=True):
    """All of a manifest but its id and its cases."""

    kind: Kind
    oracle: str
    corpus: str
    selection: SelectionRecord
    options: dict[str, bool | int | None]
    files: tuple[str, ...]  # all but the manifest and the cases' folders
    images: tuple[ImageRecord, ...] = ()


@dataclass(frozen=True)
class Manifest:
    id: str
    head: Head
    items: list[Item]

    @staticmethod
    def of(head: Head, items: list[Item]) -> Manifest:
        return Manifest(_id(_content(head, items)), head, items)

    def dump(self) -> str:
        """One line per case."""
        content = {"id": self.id, **_content(self.head, self.items)}
        cases = content.pop("cases")
        assert isinstance(cases, list)
        lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
        return f'{json.dumps(content)[:-1]}, "cases": [\n{lines}\n]}}\n'


class _CaseRecord(Destination, frozen=True):
    number: int
    id: str
    klass: CaseClass = field(name="class")
    op: str
    dtype: str
    shape: Shape
    params: dict[str, bool | int | tuple[int, ...]]
    index_mode: str
    index_dtype: str
    quantization: Quantization | None
    why: str
    golden: dict[str, object]  # for `Golden.from_json`
    edition: int = 1
    context: tuple[str, ...] = ()
    values: object = None
    controls: tuple[int, ...] = ()
    is_control: bool = False


def folder_of(number: int, case: Case) -> str:
    """Safe on any file system. The fingerprint keeps the outputs of a case that has since changed from matching."""
    words = re.sub(r"[^A-Za-z0-9_]+", "-", case.id)[-48:].strip("-")
    return f"cases/{number:05}-{words}-{case.fingerprint[:6]}"


def read_manifest(path: Path) -> Manifest:
    """`path` is a manifest, or the folder of one."""
    path = path / NAME if path.is_dir() else path
    data = read_json(path, "manifest")
    try:
        if (id := data.pop("id")) != _id(data):
            raise InputError(f"{shown(path)}: the manifest was changed after it was written; export again")
        items = [_item(record) for record in msgspec.convert(data["cases"], list[_CaseRecord])]
        for number, item in enumerate(items, 1):
            if item.number != number or not all(1 <= control <= len(items) for control in item.controls):
                raise ValueError(f"case {number} has another number, or a control that is not there")
        return Manifest(id, msgspec.convert(data, Head), items)
    except (KeyError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{shown(path)}: not the manifest of an export, or a damaged one: {error!r}") from None


def _content(head: Head, items: list[Item]) -> dict[str, object]:
    cases = msgspec.to_builtins([_record(item) for item in items])
    return {"format": 1, "slicecheck": __version__, **msgspec.to_builtins(head), "cases": cases}


def _id(content: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def _record(item: Item) -> _CaseRecord:
    case, golden = item.entry
    return _CaseRecord(
        number=item.number,
        id=case.id,
        klass=golden.klass,
        op=case.op,
        dtype=case.dtype,
        shape=case.shape,
        params={key.name: getattr(case.params, key.name) for key in fields(case.params)},
        index_mode=case.index_mode,
        index_dtype=case.index_dtype,
        quantization=case.quantization,
        why=case.why,
        golden=golden.to_json(),
        edition=case.edition,
        context=case.context,
        values=case.keys().get("values"),
        controls=item.controls,
        is_control=item.is_control,
        **msgspec.structs.asdict(item.place),
    )


def _item(record: _CaseRecord) -> Item:
    keys = {key: value for key, value in msgspec.to_builtins(record).items() if key in _CASE_KEYS}
    case = Case.from_keys(record.id, keys | record.params)
    case = replace(case, expect=record.klass, why=record.why, edition=record.edition)
    golden = Golden.from_json(record.golden, case)
    if golden is None or (record.folder and not _FOLDER.fullmatch(record.folder)):
        raise ValueError(f"case {record.number} does not fit its golden or its folder")
    place = Destination(**{key: getattr(record, key) for key in Destination.__struct_fields__})
    return Item(record.number, CorpusEntry(case, golden), record.controls, record.is_control, place)
