import click

from slicecheck.commands import _options
from slicecheck.corpus.selection import Selection
from slicecheck.strength.catalogue import FAULTS, find
from slicecheck.strength.score import score, summary
from slicecheck.support.errors import InputError
from slicecheck.support.progress import progress


@click.command()
@_options.selection
@click.option("--fault", "names", multiple=True, metavar="NAME", help="Only this fault. Repeats.")
@click.option("--list", "listing", is_flag=True, help="Describe the faults, and run nothing.")
def command(selection: Selection, names: tuple[str, ...], listing: bool) -> int:
    """Score cases by the faulty kernels that they catch.

    Each fault is tried in each operator, then confined to each dtype and to each rank. Exits 1 if any survives.
    """
    faults = [find(name) for name in dict.fromkeys(names)] or FAULTS
    if listing:
        click.echo("\n".join(f"{fault.name} ({', '.join(fault.ops)}): {fault.why}" for fault in faults))
        return 0
    entries = selection.load().entries
    result = score(entries, progress(faults, len(faults), "strength"), selection.filter)
    if not result.kernels:
        raise InputError("no fault applies to the selected operators, dtypes and ranks")
    click.echo(summary(result, faults, len(entries)))
    return int(bool(result.survivors))
