"""`slicecheck.suite`: the suite as a value in the user's own test file."""

from __future__ import annotations

import inspect
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slicecheck.session.options import GATE, SELECTION, SETUP
from slicecheck.support.errors import suggest

_RENAMED = {"klass": "class_", "having": "with_", "option": "options"}
_KEYWORDS = {_RENAMED.get(o.key, o.key): o.key for o in (*SELECTION, *SETUP, *GATE)}


@dataclass(frozen=True)
class Suite:
    adapter: str
    given: dict[str, Any]  # by `Option.key`

    def beside(self, folder: Path) -> Suite:
        """With its files looked for next to the test file first, so that pytest can start anywhere."""

        def path(text: str, new: bool = False) -> str:
            there = (folder / text).exists() or (new and not Path(text).exists())
            return (
                os.path.relpath(folder / text) if there and text != "builtin" and not Path(text).is_absolute() else text
            )

        file, colon, name = self.adapter.partition(".py:")
        adapter = (
            f"{path(file + '.py')}:{name}" if colon else path(self.adapter) if "." in self.adapter else self.adapter
        )
        given = dict(self.given)
        if cases := given.get("cases"):
            given["cases"] = [path(os.fspath(p)) for p in ([cases] if isinstance(cases, str | Path) else cases)]
        for key in ("baseline", "profile"):
            if isinstance(given.get(key), str | Path) and given[key] and (key == "baseline" or "." in str(given[key])):
                given[key] = path(os.fspath(given[key]), new=key == "baseline")
        return Suite(adapter, given)


def suite(adapter: Any, **settings: Any) -> Any:
    """Assigned to a name in a test file, this becomes one test per case.

    `adapter` is an adapter's name, or a function or class at the top level of a file. The settings are the
    options of `slicecheck run`, with `class_` for `--class`, `with_` for `--with`, and a dict `options` for `--option`.
    """
    for key in settings.keys() - _KEYWORDS.keys():
        raise TypeError(f"suite() has no setting `{key}`; {suggest(key, _KEYWORDS)}")
    name = os.fspath(adapter) if isinstance(adapter, str | Path) else _name(adapter)

    # A function, so that without the plugin pytest runs it and the suite cannot vanish unnoticed.
    def test() -> None:
        raise RuntimeError("slicecheck's pytest plugin is not loaded; add `-p slicecheck.pytest_plugin`")

    vars(test)["slicecheck_suite"] = Suite(name, {_KEYWORDS[key]: value for key, value in settings.items()})
    return test


def _name(adapter: Any) -> str:
    """Workers are fresh processes, so they must be able to find the adapter by name."""
    if "<" in getattr(adapter, "__qualname__", "<"):
        raise TypeError("suite() takes an adapter's name, or a function or class at the top level of a file")
    in_package = "." in adapter.__module__ or inspect.getfile(adapter).endswith("__init__.py")
    return f"{adapter.__module__ if in_package else inspect.getfile(adapter)}:{adapter.__qualname__}"
