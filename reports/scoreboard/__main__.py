from __future__ import annotations

from pathlib import Path

import click

from slicecheck.corpus.selection import Selection
from slicecheck.session.gate import Gate
from slicecheck.session.whole_run import run_selection
from slicecheck.support.errors import InputError
from slicecheck.support.files import write_files

from . import page, store
from .findings import NotConfirmed, confirm
from .runtimes import REPORTS, RUNTIMES

_RUNS = REPORTS / "runs"
_PATH = click.Path(path_type=Path)
_names = click.argument("names", nargs=-1, type=click.Choice(list(RUNTIMES)))
_into = click.option("--into", type=_PATH, default=_RUNS, help="Where the results go.  [default: reports/runs]")


@click.group()
def main() -> None:
    """The scoreboard of the bundled runtimes. `run` and `confirm` store results, and `write` only reads them."""


@main.command("run")
@_names
@_into
def run_command(names: tuple[str, ...], into: Path) -> None:
    """Run these runtimes, or all, on the corpus, and confirm their findings. One that cannot load is left out."""
    for name in names or RUNTIMES:
        runtime = RUNTIMES[name]
        click.echo(f"== {name}")
        try:
            run = run_selection(Selection(profile=runtime.profile), runtime.setup())
        except InputError as error:
            click.echo(f"left out: {error}")
            store.forget(into, name)
            continue
        if not run.complete:
            raise InputError(f"the run of {name} was cut short")
        store.store_run(into, run)
        store.store_findings(into, name, confirm(runtime))


@main.command("confirm")
@_names
@_into
def confirm_command(names: tuple[str, ...], into: Path) -> None:
    """Only confirm the findings of these runtimes, or of all."""
    for name in names or RUNTIMES:
        findings = confirm(RUNTIMES[name])
        store.store_findings(into, name, findings)
        click.echo(f"{name}: {len(findings)} confirmed")


@main.command("write")
@click.argument("folders", nargs=-1, type=_PATH)
@click.option("--page", "path", type=_PATH, default=REPORTS / "README.md", help="[default: reports/README.md]")
def write_command(folders: tuple[Path, ...], path: Path) -> None:
    """Write the page from the results in FOLDERS, by default reports/runs, and the side-by-side report in the first."""
    folders = folders or (_RUNS,)
    if not (stored := store.load(folders)):
        raise InputError("there are no results; run `make scoreboard`")
    write_files({path: page.render(stored)})
    Gate(out=folders[0] / "all").finish_all([each.run for each in stored.values()])
    click.echo(f"Wrote {path} and {folders[0] / 'all/report.html'}")


if __name__ == "__main__":
    try:
        main(prog_name="python -m reports.scoreboard")
    except (InputError, NotConfirmed) as error:
        raise SystemExit(str(error)) from None
