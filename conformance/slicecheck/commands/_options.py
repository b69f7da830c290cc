"""Options that several commands share. Each decorator hands its command one object."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from slicecheck.session import folder, settings
from slicecheck.session.gate import Gate
from slicecheck.session.options import GATE, SELECTION, SETUP, Option

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path)


class WritesRun(click.Command):
    """Sets an earlier run's files aside before anything can go wrong, even the reading of the command line."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lenient = click.Context(self, resilient_parsing=True, ignore_unknown_options=True)
        given, _, _ = self.make_parser(lenient).parse_args(list(args))
        texts = {key: value for key, value in given.items() if isinstance(value, str) and value}
        name = texts.get("adapter") or (texts.get("name", "target") if self.name == "import" else None)
        out = Gate().folder(name) if name else None
        read = list(given["results"]) if isinstance(given.get("results"), tuple) else []
        if out and "failed" in texts:
            out = folder.for_rerun(out)
            read.append(texts["failed"])
        if "out" in texts:
            out = Path(texts["out"])
        if out and not {"-h", "--help"} & set(args) and not any(folder.has_results(out, path) for path in read):
            folder.set_aside(out)
        return super().parse_args(ctx, args)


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
