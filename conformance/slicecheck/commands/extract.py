from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.tools.extract.extraction import extract


@click.command()
@click.argument("models", nargs=-1, required=True, type=_options.PATH, metavar="MODEL...")
@click.option("--out", required=True, type=_options.PATH, metavar="FILE.yaml", help="The case file to write.")
@click.option(
    "--unknown-length",
    type=click.IntRange(1, (1 << 31) - 1),
    metavar="N",
    help="Take every unknown length, such as the batch size, as N. The default leaves those operators out.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(models: tuple[Path, ...], out: Path, unknown_length: int | None, force: bool) -> int:
    """Write a case for each distinct slice and split in your models.

    MODEL is a .tflite or .circle file. No weights are copied.
    """
    click.echo(extract(models, out, unknown_length, force))
    return 0
