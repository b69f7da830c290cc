from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.tools.regenerate import regenerate
from sliceoracle.interpreter import ENGINES


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--check", is_flag=True, help="Write nothing, list what has drifted, and exit 1 if anything has.")
@click.option("--engine", type=click.Choice(ENGINES), default="litert", help="tensorflow also consults tf.raw_ops.")
@click.option("--out", type=_options.PATH, metavar="DIR", help="Write candidates there, even where `expect` fails.")
@_options.jobs
def command(paths: tuple[str, ...], check: bool, engine: str, out: Path | None, jobs: int | None) -> int:
    """Make goldens with TensorFlow Lite's interpreter.

    PATH is a case file or a folder of them. The default is the bundled corpus.
    """
    if check and out:
        raise click.UsageError("--check writes nothing, so it cannot go with --out")
    text, status = regenerate(paths, engine, jobs, check, out)
    click.echo(text)
    return status
