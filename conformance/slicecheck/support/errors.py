"""Errors that end a command or a run."""

from collections.abc import Iterable


class InputError(Exception):
    """Bad usage or bad input: each argument is one problem. It is shown without a traceback, with exit status 2."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class UnknownFormat(InputError):
    """A stored file is from a later release, so it is not ours to replace."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """What to write in place of a word that is none of the choices."""
    import difflib

    known = list(choices)
    close = [f"{word}32"] if f"{word}32" in known else difflib.get_close_matches(word, known, n=1)
    return f"did you mean `{close[0]}`?" if close else f"write one of {', '.join(known)}"
