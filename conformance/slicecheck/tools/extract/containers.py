"""Finds the models in a file: a model itself, a zip such as MediaPipe's .task, or a .litertlm bundle."""

from __future__ import annotations

import contextlib
import lzma
import mmap
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.tools.extract.flatbuffer import Damaged, Flatbuffer

_IDENTIFIERS = (b"TFL3", b"CIR0")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, RuntimeError)
_ZIP_DEPTH = 2  # a .task may hold others
# Weights hardly compress, so a zip that grows by more than this was made to fill the disk.
_ZIP_GROWTH, _ZIP_SLACK = 20, 64 << 20

# From LiteRT-LM's litertlm_header_schema.fbs. The header is a flatbuffer that lists the sections.
_BUNDLE_MAGIC, _BUNDLE_VERSION, _BUNDLE_HEADER = b"LITERTLM", 1, 32
_SECTION_METADATA, _SECTIONS, _BEGIN, _END = 1, 0, 1, 2


class FoundModel(NamedTuple):
    path: Path  # a model from inside another file is a temporary copy, since the interpreter takes whole files
    member: str = ""  # where it lies in the file that was given, as in "/detector.tflite"


def models_in(path: Path) -> Iterator[FoundModel]:
    """Each can be read until the next is asked for. Raises InputError with one line."""
    if path.exists() and not path.is_file():
        raise InputError(f"{shown(path)}: not a regular file; give a .tflite or .circle file")
    found = False
    try:
        for model in _models(FoundModel(path), _ZIP_DEPTH):
            found = True
            yield model
    except OSError as error:
        raise InputError(f"{shown(path)}: cannot read it: {error.strerror or error}") from None
    except (Damaged, *_ZIP_ERRORS) as error:
        raise InputError(f"{shown(path)}: the file is truncated or damaged: {error}") from None
    if not found:
        raise InputError(f"{shown(path)}: not a .tflite or .circle model, nor a .task or .litertlm file that holds one")


@contextlib.contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _models(file: FoundModel, depth: int) -> Iterator[FoundModel]:
    with file.path.open("rb") as stream:
        head = stream.read(8)
    if head[4:] in _IDENTIFIERS:  # first, since a model's metadata may end it with a zip
        yield file
    elif head == _BUNDLE_MAGIC:
        yield from _in_bundle(file)
    elif depth and _starts_zip(head):
        yield from _in_zip(file, depth)


def _starts_zip(head: bytes) -> bool:
    """MediaPipe pads the start, to align the first model."""
    return head.lstrip(b"\0").startswith(b"PK\3\4")


def _in_zip(file: FoundModel, depth: int) -> Iterator[FoundModel]:
    """By content, since the models of a language model's .task have no suffix."""
    room = _ZIP_GROWTH * file.path.stat().st_size + _ZIP_SLACK
    with zipfile.ZipFile(file.path) as archive, tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "member")
        if min((member.header_offset for member in archive.infolist()), default=0) >= 8:
            raise Damaged("its list of members is missing")  # what was found is that of a zip inside it
        for member in archive.infolist():
            with archive.open(member) as source:
                head = source.read(8)
                if head[4:] not in _IDENTIFIERS and not _starts_zip(head):
                    continue
                if (room := room - member.file_size) < 0:
                    raise Damaged(f"it unpacks to more than {_ZIP_GROWTH} times its size")
                with copy.open("wb") as target:
                    target.write(head)
                    shutil.copyfileobj(source, target)
            yield from _models(FoundModel(copy, f"{file.member}/{member.filename}"), depth - 1)


def _in_bundle(file: FoundModel) -> Iterator[FoundModel]:
    with mapped(file.path) as data, tempfile.TemporaryDirectory() as folder:
        header, copy, room = Flatbuffer(data), Path(folder, "section"), len(data)
        if (version := header.number("I", len(_BUNDLE_MAGIC))) != _BUNDLE_VERSION:
            raise InputError(f"{shown(file.path)}: a LiteRT-LM bundle of version {version}; only version 1 is known")
        metadata = header.table(_BUNDLE_HEADER).table(_SECTION_METADATA)
        for number, section in enumerate(metadata.tables(_SECTIONS) if metadata else ()):
            begin, end = section.number(_BEGIN, "Q"), section.number(_END, "Q")
            header.check(begin, end - begin)
            if end - begin >= 8 and data[begin + 4 : begin + 8] in _IDENTIFIERS:
                if (room := room - (end - begin)) < 0:
                    raise Damaged("its sections overlap")
                with memoryview(data) as view:
                    copy.write_bytes(view[begin:end])
                yield FoundModel(copy, f"{file.member}/section {number}")
