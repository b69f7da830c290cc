"""Command lines that users give as options. They are split into words once, and never reach a shell."""

from __future__ import annotations

import itertools
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence

from slicecheck.support.errors import InputError, suggest

_PLACEHOLDER = re.compile(r"\{(?P<text>\{\w+\})\}|\{(?P<name>[A-Za-z_]\w*)\}")
_LISTS = {"inputs", "outputs", "decoys"}  # each stands for any number of files


class CommandLine:
    def __init__(self, option: str, given: object, names: Collection[str] = ()) -> None:
        """`given` is text that is quoted as for a shell, or a list of words. `{python}` is always known."""
        self._words = _split(option, given)
        self.names = {name for word in self._words for name in _names(word)}
        known = [f"{{{name}}}" for name in (*names, "python")]
        for name in sorted(self.names - {*names, "python"}):
            hint = suggest(f"{{{name}}}", known)
            raise InputError(f"option `{option}`: unknown `{{{name}}}`; {hint} (`{{{{{name}}}}}` is that text itself)")
        for word in self._words:
            if len(lists := sorted(_names(word) & _LISTS)) > 1:
                both = f"{{{lists[0]}}} and {{{lists[1]}}}"
                raise InputError(f"option `{option}`: `{word}` has both {both}; give each a word")
        program = self._words[0]
        if not _names(program) and not shutil.which(program):
            here = f"; write ./{program} for the one in this folder" if shutil.which(f"./{program}") else ""
            raise InputError(f"option `{option}`: there is no executable program `{program}`{here}")

    def fill(self, values: Mapping[str, Sequence[str]]) -> list[str]:
        """A word is repeated for each value of its placeholder."""
        values = {**values, "python": [sys.executable]}
        filled = []
        for word in self._words:
            names = list(_names(word))
            for chosen in itertools.product(*(values[name] for name in names)):
                filled.append(_fill(word, dict(zip(names, chosen, strict=True))))
        return filled


def _fill(word: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: found["text"] or values[found["name"]], word)


def _names(word: str) -> set[str]:
    return {name for _, name in _PLACEHOLDER.findall(word) if name}


def _split(option: str, given: object) -> list[str]:
    if isinstance(given, str):
        lexer = shlex.shlex(given, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        lexer.escape = "" if sys.platform == "win32" else "\\"
        try:
            given = list(lexer)
        except ValueError as error:
            raise InputError(f"option `{option}`: {str(error).lower()} in `{given}`") from None
    if not isinstance(given, list | tuple) or not given or not all(isinstance(word, str) for word in given):
        raise InputError(f"option `{option}` is {given!r}; write a command line, or a list of its words")
    return list(given)
