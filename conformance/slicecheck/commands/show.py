import click

from slicecheck.commands import _options
from slicecheck.corpus.describe import describe
from slicecheck.corpus.selection import load_one


@click.command()
@click.argument("id")
@_options.cases
def command(id: str, cases: tuple[str, ...]) -> None:
    """Print one case: its parameters, input and expected outputs."""
    click.echo(describe(load_one(id, cases)))
