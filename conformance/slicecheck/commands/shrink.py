from dataclasses import replace
from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.keys import as_name
from slicecheck.corpus.selection import load_one
from slicecheck.diagnosis.manners import evidence
from slicecheck.diagnosis.search import shrink
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.errors import InputError
from slicecheck.support.files import shown
from slicecheck.support.text import listed, plain
from slicecheck.tools.shrink.confirm import Reproduction, reproduce, reproduce_in_c
from slicecheck.tools.shrink.folder import case_files, write_folder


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
    with Runner(replace(setup, jobs=1)) as runner:
        shrunk = shrink(entry, _failure(entry, setup, runner), runner, seconds)
        reproductions = {"repro.py": reproduce(shrunk.entry, shrunk.result, setup, runner)}
        if program := reproduce_in_c(shrunk.entry, shrunk.result, setup, runner):
            reproductions["repro.c"] = program
    files = case_files(shrunk, entry.case.id)
    for reproduction in reproductions.values():
        files |= reproduction.files
    folder = out or Path("reports", "shrunk", as_name(entry.case.id))
    write_folder(folder, files, setup.adapter, entry.case.id)
    click.echo(f"{'Minimal' if shrunk.minimal else 'Smallest so far (see --seconds)'}: {shrunk.result.call}")
    click.echo(plain(f"{shrunk.result.outcome}: {evidence(shrunk.result)}"))
    names = [name for name in ("case.yaml", "case.tflite", *reproductions) if name in files]
    click.echo(f"Wrote {listed(names, 'and')} in {shown(folder)}")
    for name, reproduction in reproductions.items():
        click.echo(plain(_said_of(name, reproduction)))


def _failure(entry: CorpusEntry, setup: Setup, runner: Runner) -> Result:
    """Raises InputError unless the case fails by itself."""
    id, adapter = entry.case.id, setup.adapter
    if entry.case.context and not runner.takes_models:
        raise InputError(f"{id} is in a context, so it needs a whole model, and {adapter} takes single calls")
    result = runner.result(entry)
    if result.failed and result.after:
        raise InputError(
            plain(f"{id} fails on {adapter} {evidence(result)}. ")
            + "The implementation keeps state from one call to the next, so no single call can show this failure"
        )
    if result.outcome == Outcome.PASS:
        raise InputError(
            f"{id} does not fail on {adapter} by itself: its outcome is pass. If a run says that it failed only after "
            "other calls, the implementation keeps state or races, and only that run can show the failure again"
        )
    if not result.failed:
        raise InputError(f"{id} does not fail on {adapter}: its outcome is {result.outcome}")
    return result


def _said_of(name: str, reproduction: Reproduction) -> str:
    files, seen, confirmed = reproduction
    if confirmed:
        return f"{name} was run, and shows the failure."
    if seen.outcome == Outcome.NOT_RUN:
        return f"{name} was not {'tried' if files else 'written'}: {seen.message[:300]}"
    instead = ": ".join(filter(None, (seen.outcome, seen.exception, seen.message[:300])))
    return f"{name} was run, and does NOT show the failure by itself. Its outcome is {instead}"
