"""Cuts a baseline's text into its entries, so that an update can write back those that it leaves alone."""

from __future__ import annotations

import textwrap
from typing import NamedTuple

import yaml


class Block(NamedTuple):
    comment: str = ""  # the lines above the entry
    text: str = ""  # its own lines, or nothing if they cannot stand alone


def split_blocks(text: str, entry_lines: list[int]) -> tuple[str, list[Block]]:
    """The comment lines that belong to no entry, and a block for each entry. Lines are counted from 1."""
    lines = text.replace("\r\n", "\n").split("\n")
    blocks = []
    used: set[int] = set()
    for number in entry_lines:
        start = number - 2 if number > 1 and lines[number - 2].strip() == "-" else number - 1
        if start in used or start >= len(lines) or not lines[start].lstrip().startswith("-"):  # in a [...] list
            blocks.append(Block())
            continue
        top, end = _top(lines, start, used), _end(lines, start)
        used.update(range(top, end))
        own = textwrap.dedent("".join(f"{line}\n" for line in lines[start:end]))
        blocks.append(Block(_comments(lines[top:start]), own if _stands_alone(own) else ""))
    return _comments([line for i, line in enumerate(lines) if i not in used]), blocks


def _top(lines: list[str], start: int, used: set[int]) -> int:
    while start and start - 1 not in used and _says_nothing(lines[start - 1]):
        start -= 1
    return start


def _end(lines: list[str], start: int) -> int:
    """After the last line that is indented more than the entry's dash."""
    end = start + 1
    for i in range(start + 1, len(lines)):
        if lines[i].strip() and _indent(lines[i]) > _indent(lines[start]):
            end = i + 1
        elif not _says_nothing(lines[i]):
            break
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _says_nothing(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _comments(lines: list[str]) -> str:
    return "".join(f"{line.strip()}\n" for line in lines if line.lstrip().startswith("#"))


def _stands_alone(text: str) -> bool:
    """Not so if it uses another entry's anchor, or if a comment at the margin kept it from being dedented."""
    try:
        return text.startswith("-") and yaml.compose(text, yaml.BaseLoader) is not None
    except yaml.YAMLError:
        return False
