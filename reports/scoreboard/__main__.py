from __future__ import annotations

from pathlib import Path

import click

from slicecheck.session.gate import Gate
from slicecheck.session.whole_run import run_selection
from slicecheck.support.errors import InputError
from slicecheck.support.files import write_files

from . import page, store
from .findings import NotConfirmed, confirm
from .runtimes import REPORTS, RUNTIMES

_PATH = click.Path(path_type=Path)
_names = click.argument("names", nargs=-1, type=click.Choice(list(RUNTIMES)))
_folder = click.option(
    "--folder", type=_PATH, default=REPORTS / "runs", help="Of the results.  [default: reports/runs]"
)


@click.group()
def main() -> None:
    """The scoreboard of the bundled runtimes. `run` and `confirm` store results, and `write` only reads them."""


@main.command("run")
@_names
@_folder
def run_command(names: tuple[str, ...], folder: Path) -> None:
    """Run these runtimes, or all, on the corpus, and confirm their findings. One that cannot load is left out."""
    for name in names or RUNTIMES:
        runtime = RUNTIMES[name]
        click.echo(f"== {name}")
        store.forget(folder, name)
        try:
            run = run_selection(runtime.selection, runtime.setup())
        except InputError as error:
            click.echo(f"left out: {error}")
            continue
        if not run.complete:
            raise InputError(f"the run of {name} was cut short")
        store.store_run(folder, run)
        store.store_findings(folder, name, confirm(runtime))


@main.command("confirm")
@_names
@_folder
def confirm_command(names: tuple[str, ...], folder: Path) -> None:
    """Only confirm the findings of these runtimes, or of all."""
    for name in names or RUNTIMES:
        findings = confirm(RUNTIMES[name])
        store.store_findings(folder, name, findings)
        click.echo(f"{name}: {len(findings)} confirmed")


@main.command("write")
@_folder
@click.option("--page", "path", type=_PATH, default=REPORTS / "README.md", help="[default: reports/README.md]")
def write_command(folder: Path, path: Path) -> None:
    """Write the page and the side-by-side report from the stored results."""
    if not (stored := store.load(folder)):
        raise InputError("there are no results; run `make scoreboard`")
    write_files({path: page.render(stored)})
    Gate(out=folder / "all").finish_all([each.run for each in stored.values()])
    click.echo(f"Wrote {path} and {folder / 'all/report.html'}")


if __name__ == "__main__":
    try:
        main(prog_name="python -m reports.scoreboard")
    except (InputError, NotConfirmed) as error:
        raise SystemExit(str(error)) from None
