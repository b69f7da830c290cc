"""The folder that `shrink` writes. Only its own, unchanged files for the same case and adapter are ever replaced."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from slicecheck.corpus.casefile import dump_cases
from slicecheck.corpus.goldens import dump_goldens
from slicecheck.corpus.keys import as_name
from slicecheck.diagnosis.search import Shrunk
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown, write_files
from slicecheck.tools.shrink.confirm import told
from slicecheck.tools.shrink.repro import Files

_RECEIPT = ".shrink.json"
_ALWAYS_WRITTEN = ("case.yaml", "case.golden.json", "case.tflite", "repro.py")


class _Receipt(msgspec.Struct, frozen=True):
    adapter: str
    id: str
    digests: dict[str, str]  # by file name


def case_files(shrunk: Shrunk) -> Files:
    """The case is named after its origin and its call, so that several shrunk cases can be loaded together."""
    case, golden = shrunk.entry
    suffix = f"-{case.fingerprint[:6]}"
    name = as_name(case.id)[: limits.NAME_LENGTH - len(suffix)] + suffix
    minimal = replace(case, id=f"case/{name}", why=told(shrunk.result), expect=golden.klass)
    return {"case.yaml": dump_cases([minimal]), "case.golden.json": dump_goldens(shrunk.engine, {name: golden})}


@dataclass(frozen=True)
class Folder:
    path: Path
    adapter: str
    id: str  # of the case before it was shrunk

    def check(self, names: Iterable[str] = _ALWAYS_WRITTEN) -> None:
        """Raises InputError if writing these files would lose something."""
        own = self._own_files()
        for name in names:
            if os.path.lexists(self.path / name) and name not in own:
                raise InputError(
                    f"{shown(self.path / name)} is not what `slicecheck shrink` wrote for {self.id} on {self.adapter}; "
                    "move it, or choose another --out"
                )

    def write(self, files: Files) -> None:
        contents = {
            name: text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text
            for name, text in files.items()
        }
        self.check(contents)
        outdated = self._own_files() - contents.keys()
        receipt = _Receipt(self.adapter, self.id, {name: _digest(data) for name, data in contents.items()})
        contents[_RECEIPT] = msgspec.json.encode(receipt)
        write_files({self.path / name: data for name, data in contents.items()})
        for name in outdated:
            (self.path / name).unlink()

    def _own_files(self) -> set[str]:
        path = self.path / _RECEIPT
        if not path.exists():
            return set()
        try:
            receipt = msgspec.json.decode(read_bytes(path, limits.JSON_BYTES), type=_Receipt)
        except msgspec.DecodeError as error:
            raise InputError(f"{shown(path)} is damaged: {error}; choose another --out") from None
        if (receipt.adapter, receipt.id) != (self.adapter, self.id):
            return set()
        present = (file for file in self.path.iterdir() if file.name in receipt.digests and file.is_file())
        return {file.name for file in present if _digest(file.read_bytes()) == receipt.digests[file.name]}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
