from dataclasses import replace
from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.corpus.keys import as_name
from slicecheck.corpus.selection import load_one
from slicecheck.diagnosis.causes import evidence
from slicecheck.diagnosis.search import shrink
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.support.text import plain
from slicecheck.tools.shrink.confirm import reproduce
from slicecheck.tools.shrink.folder import Folder, case_files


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
    folder = Folder(out or Path("reports", "shrunk", as_name(entry.case.id)), setup.adapter, entry.case.id)
    with Runner(replace(setup, jobs=1)) as runner:
        result = runner.result(entry)
        if not result.failed:
            raise InputError(f"{entry.case.id} does not fail on {setup.adapter}: its outcome is {result.outcome}")
        folder.check()
        shrunk = shrink(entry, result, runner, seconds)
        script = reproduce(shrunk.entry, shrunk.result, setup, runner)
    folder.write(case_files(shrunk) | script.files)
    click.echo(f"{'Minimal' if shrunk.minimal else 'Smallest so far (see --seconds)'}: {shrunk.result.call}")
    click.echo(plain(f"{shrunk.result.outcome}: {evidence(shrunk.result)}"))
    click.echo(f"Wrote case.yaml, case.tflite and repro.py in {shown(folder.path)}")
    if script.confirmed:
        click.echo("repro.py was run, and shows the failure.")
    else:
        instead = plain(f"{script.seen.outcome}: {script.seen.message[:300]}").removesuffix(": ")
        click.echo(f"repro.py was run, and does NOT show the failure by itself. Its outcome is {instead}")
