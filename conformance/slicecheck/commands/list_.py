import click

from slicecheck.commands import _options
from slicecheck.corpus.selection import Selection


@click.command()
@_options.selection
@click.option("--long", is_flag=True, help="Also each case's class, dtype, shape and call, separated by tabs.")
def command(selection: Selection, long: bool) -> None:
    """Print the ids of the selected cases."""
    lines = (
        f"{case.id}\t{golden.klass}\t{case.dtype}\t{list(case.shape)}\t{case.notation}" if long else case.id
        for case, golden in selection.load().entries
    )
    click.echo("\n".join(lines))
