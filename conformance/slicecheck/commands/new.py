from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.tools import scaffolding


@click.command()
@click.argument("kind", type=click.Choice(scaffolding.kinds()))
@click.argument("folder", type=_options.PATH, required=False)
def command(kind: str, folder: Path | None) -> None:
    """Write a small working starter to put your kernel or runtime in.

    FOLDER is slicecheck-KIND by default. No file is ever overwritten.
    """
    click.echo(scaffolding.write(kind, folder or Path(f"slicecheck-{kind}")))
