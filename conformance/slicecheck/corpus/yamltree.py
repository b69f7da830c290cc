"""YAML as a tree of text with line numbers.

PyYAML parses; its YAML 1.1 guessing is not used, since it reads `1:3` as 63, `010` as 8 and `no` as false,
and lets a repeated key win. Each field gives its own text a meaning. No tag is ever constructed.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown
from slicecheck.support.text import clipped

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map"))}


@dataclass(slots=True)
class Node:
    value: str | list[Node] | dict[str, Node]
    line: int
    quoted: bool = False
    size: int = 1  # nodes in the tree, with aliases expanded
    key_lines: dict[str, int] | None = None

    @property
    def is_null(self) -> bool:
        return not self.quoted and self.value in ("", "~", "null", "Null", "NULL")

    def line_of(self, key: str) -> int:
        return (self.key_lines or {}).get(key, self.line)


class Problem(Exception):
    """Something wrong at a line of the file being read."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Problems:
    """Collects all that is wrong with one file, to report it at once."""

    path: Path
    found: dict[tuple[int, str], None] = field(default_factory=dict)

    def add(self, line: int, message: str) -> None:
        self.found[line, message] = None

    def check(self) -> None:
        if self.found:
            ordered = sorted(self.found, key=lambda problem: problem[0])
            raise InputError(*(f"{shown(self.path)}:{line}: {message}" for line, message in ordered))


def read_documents(problems: Problems) -> list[Node]:
    """The file's documents, without the empty ones. Raises InputError if it is not YAML."""
    text = ""
    try:
        text = read_text(problems.path)
        if marker := re.search(r"^(<{7}|>{7})( |\r?$)", text, re.MULTILINE):
            line = text.count("\n", 0, marker.start()) + 1
            raise Problem(line, "this is a marker of a merge conflict; resolve the conflict and remove its markers")
        return parse_documents(text, problems)
    except Problem as problem:
        problems.add(problem.line, str(problem))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        problems.add(line + 1, f"not valid YAML: {error.problem}{_hint(text, line)}")
    except yaml.YAMLError:
        bad = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        problems.add(text.count("\n", 0, bad.start() if bad else 0) + 1, "not valid YAML: remove the control character")
    problems.check()
    raise AssertionError("unreachable")


def parse_documents(text: str, problems: Problems) -> list[Node]:
    """Raises Problem or YAMLError."""
    events = yaml.parse(text, _LOADER)
    builder = _Builder(events, problems)
    documents = [builder.node(next(events), 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    return [document for document in documents if not document.is_null]


def _hint(text: str, line: int) -> str:
    source = "".join(text.split("\n")[line : line + 1])
    if "\N{NO-BREAK SPACE}" in text:
        return f"; line {text[: text.index(chr(0xA0))].count(chr(10)) + 1} has a no-break space, so write a plain one"
    if re.search("[\u2018\u2019\u201c\u201d]", source):
        return '; write straight quotes in place of curly ones, as in "1:, ::2"'
    if re.search(r"[{,]\s*[a-z_]+:[^\s:]", source):
        return "; write a space after each key's colon"
    if "\t" in source:
        return "; indent with spaces, not tabs"
    return (
        '; put the text in quotes, as in `index: "1:, ::2"`' if re.search(r"(index|why|match|reason):", source) else ""
    )


def read_text(path: Path) -> str:
    data = read_bytes(path, limits.YAML_BYTES)
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    else:  # without a mark, YAML tells UTF-16 by the zero byte of its first, ASCII, character
        encoding = {0: "utf-16-be", 1: "utf-16-le"}.get(data.find(0, 0, 2), "utf-8-sig")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Problem(data.count(b"\n", 0, error.start) + 1, "not UTF-8 or UTF-16 text: save it as UTF-8") from None


class _Builder:
    def __init__(self, events: Iterator[Any], problems: Problems) -> None:
        self.events, self.problems = events, problems
        self.anchors: dict[str, Node] = {}
        self.count = 0

    def node(self, event: Any, depth: int) -> Node:
        line, before = event.start_mark.line + 1, self.count
        alias = isinstance(event, yaml.AliasEvent)
        if alias and event.anchor not in self.anchors:
            raise Problem(line, f"`*{event.anchor}` has no complete anchor before it; quote text that starts with *")
        self.count += self.anchors[event.anchor].size if alias else 1
        if self.count > limits.YAML_NODES:
            raise Problem(line, f"with its aliases expanded, the file passes the limit of {limits.YAML_NODES:,} values")
        if alias:
            return self.anchors[event.anchor]
        if depth > limits.YAML_DEPTH:
            raise Problem(line, f"nesting passes the limit of {limits.YAML_DEPTH} levels")
        if event.tag not in _PLAIN_TAGS:
            raise Problem(line, f"remove the tag `{event.tag}`: these files hold plain data")
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, line, quoted=bool(event.style) or event.tag == "tag:yaml.org,2002:str")
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self._children(depth)), line)
        else:
            node = self._mapping(line, depth)
        node.size = self.count - before
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def _mapping(self, line: int, depth: int) -> Node:
        own: dict[str, Node] = {}
        lines: dict[str, int] = {}
        children = self._children(depth)
        for key, value in zip(children, children, strict=True):
            if not isinstance(key.value, str):
                self.problems.add(key.line, "a key must be plain text")
            elif value.is_null and not key.quoted and (glued := re.fullmatch(r"([a-z_]+):(.+)", key.value)):
                raise Problem(key.line, f"a colon needs a space after it; write `{glued[1]}: {clipped(glued[2])}`")
            elif key.value in own:
                self.problems.add(key.line, f"`{key.value}` is repeated from line {lines[key.value]}; keep one")
            else:
                own[key.value], lines[key.value] = value, key.line
        merged: dict[str, Node] = {}
        if merge := own.pop("<<", None):
            for source in merge.value if isinstance(merge.value, list) else [merge]:
                if not isinstance(source.value, dict):
                    raise Problem(merge.line, "`<<` takes a mapping or a list of mappings")
                merged = merged | {key: value for key, value in source.value.items() if key not in merged}
                lines = (source.key_lines or {}) | lines
        return Node(merged | own, line, key_lines=lines)
