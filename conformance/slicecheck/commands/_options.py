"""Options that several commands share. Each decorator hands its command one object."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from slicecheck.session import settings
from slicecheck.session.options import GATE, SELECTION, SETUP, Option

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path)


def _group(name: str, options: Iterable[Option], build: Callable[..., Any], *more: str) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def command(**given: Any) -> Any:
            own = {key: given.pop(key) for key in (*more, *(option.key for option in options))}
            return function(**given, **{name: build(**own)})

        for o in reversed(list(options)):
            kind: dict[str, Any] = {"metavar": o.metavar, "multiple": o.repeats} if o.metavar else {"is_flag": True}
            click.option(f"--{o.flag}", o.key, help=o.help, **kind)(command)
        return command

    return decorate


selection = _group("selection", SELECTION, settings.selection)
gate = _group("gate", GATE, settings.gate)
_setup = _group("setup", SETUP, settings.setup, "adapter")


def setup(function: Callable[..., Any]) -> Callable[..., Any]:
    """The argument ADAPTER and the options that say how to run it."""
    return click.argument("adapter")(_setup(function))


jobs = click.option("--jobs", type=click.IntRange(1), help="Worker processes. The default is one per core.")
cases = click.option(
    "--cases",
    multiple=True,
    default=["builtin"],
    metavar="PATH",
    help="Where the case is, if not in the bundled corpus.",
)
