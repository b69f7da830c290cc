from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.corpus.keys import as_name
from slicecheck.corpus.selection import load_one
from slicecheck.diagnosis.causes import evidence
from slicecheck.running.runner import Setup
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.support.text import plain
from slicecheck.tools.shrink.search import shrink, write_report


@click.command()
@_options.setup
@click.argument("id")
@_options.cases
@click.option("--out", type=_options.PATH, metavar="DIR", help="Where to write. The default is reports/shrunk/ID.")
@click.option(
    "--seconds", type=click.FloatRange(0), default=120, help="When to stop making it smaller. The default is 120."
)
def command(setup: Setup, id: str, cases: tuple[str, ...], out: Path | None, seconds: float) -> None:
    """Reduce a failure to a minimal case, with a model and a script for a bug report."""
    entry = load_one(id, cases)
    shrunk = shrink(entry, setup, seconds)
    if not shrunk.result.failed:
        raise InputError(f"{entry.case.id} does not fail on {setup.adapter}: its outcome is {shrunk.result.outcome}")
    out = out or Path("reports", "shrunk", as_name(entry.case.id))
    confirmed = write_report(shrunk, setup, out)
    click.echo(f"{'Minimal' if shrunk.minimal else 'Smallest so far (see --seconds)'}: {shrunk.result.call}")
    click.echo(plain(f"{shrunk.result.outcome}: {evidence(shrunk.result)}"))
    click.echo(f"Wrote case.yaml, case.tflite and repro.py in {shown(out)}")
    click.echo(f"repro.py was run, and {'shows the failure' if confirmed else 'does NOT show the failure by itself'}.")
