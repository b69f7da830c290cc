from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.reporting.diff import diff
from slicecheck.results.run import Run


@click.command()
@click.argument("old", type=_options.PATH)
@click.argument("new", type=_options.PATH)
@click.option("--all", "everything", is_flag=True, help="List every case, not the first 50 of each section.")
def command(old: Path, new: Path, everything: bool) -> int:
    """List regressions, fixes and changed sides between two runs.

    OLD and NEW are results files or their folders. The exit status is 1 if anything regressed,
    and otherwise 3 if NEW lacks a case of OLD without being a rerun by --failed.
    """
    text, status = diff(Run.load(old), Run.load(new), None if everything else 50)
    click.echo(text)
    return status
