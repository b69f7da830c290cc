import functools
import re
from pathlib import Path
from typing import Any, get_args

import click

from slicecheck.commands import _options
from slicecheck.corpus.selection import Selection
from slicecheck.tools.boards.export import export
from slicecheck.tools.boards.images import Capacity
from slicecheck.tools.boards.manifest import Kind


def _size(flag: str, help: str) -> _options.Decorator:
    def parse(context: Any, option: Any, text: str | None) -> int | None:
        found = re.fullmatch(r"([0-9]{1,10})(?:([KM])(?:I?B)?)?", (text or "").upper())
        if text is not None and not found:
            raise click.BadParameter(f"`{text}` will not do; write bytes, such as 65536, 64K or 2M")
        return int(found[1]) << {"K": 10, "M": 20}.get(found[2], 0) if found else None

    return click.option(flag, metavar="SIZE", callback=parse, help=help)


@click.command()
@click.option(
    "--format",
    "kind",
    type=click.Choice(get_args(Kind)),
    required=True,
    help="Arrays, models, C for a board, or GoogleTest.",
)
@_options.selection
@click.option("--out", type=_options.PATH, required=True, metavar="DIR", help="A new folder, or an earlier export.")
@click.option("--circle", is_flag=True, help="tflite: write .circle models.")
@click.option("--models", is_flag=True, help="c: embed each case's .tflite, for an interpreter such as TFLite Micro.")
@_size("--flash", "c: the board's flash, such as 256K. The cases are split into images that fit.")
@_size("--ram", "c: the board's RAM, such as 64K.")
@_size("--reserve-flash", "c: the flash that your kernel, start-up code and libraries take. The default is 16K.")
@_size("--reserve-ram", "c: the RAM that their variables and stack take. The default is 4K.")
def command(kind: Kind, selection: Selection, out: Path, circle: bool, models: bool, **sizes: int | None) -> None:
    """Write cases for a target that has no Python.

    `slicecheck import` judges what comes back. A `gtest` export judges itself.
    """
    given = {key: size for key, size in sizes.items() if size is not None}
    if circle and kind != "tflite":
        raise click.UsageError("--circle goes with --format tflite")
    if (models or given) and kind != "c":
        raise click.UsageError(f"--{next(iter(given), 'models').replace('_', '-')} goes with --format c")
    warn = functools.partial(click.echo, err=True)
    click.echo(export(selection, kind, out, Capacity(**given), models=models, circle=circle, warn=warn))
