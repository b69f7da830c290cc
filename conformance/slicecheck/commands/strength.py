import click

from slicecheck.commands import _options
from slicecheck.corpus.selection import Selection
from slicecheck.strength.catalogue import FAULTS, PASSES, find
from slicecheck.strength.fault import Fault
from slicecheck.strength.optimisers.score import score_optimisers
from slicecheck.strength.score import score, summary
from slicecheck.support.errors import InputError
from slicecheck.support.progress import progress


@click.command()
@_options.selection
@click.option("--fault", "names", multiple=True, metavar="NAME", help="Only this fault. Repeats.")
@click.option("--list", "listing", is_flag=True, help="Describe the faults, and run nothing.")
def command(selection: Selection, names: tuple[str, ...], listing: bool) -> int:
    """Score cases by the faulty kernels and optimisers that they catch.

    Cases of one operator are tried on the kernels, and cases in a context on the optimisers. Each fault is tried in
    each operator, then confined to each dtype, rank or place. Exits 1 if a kernel survives, or an optimiser
    that was named or scored without kernels.
    """
    faults = [find(name) for name in dict.fromkeys(names)] or FAULTS + PASSES
    if listing:
        click.echo("\n".join(f"{fault.name} ({', '.join(fault.ops)}): {fault.why}" for fault in faults))
        return 0
    entries = selection.load().entries
    alone, in_context = [e for e in entries if not e.case.context], [e for e in entries if e.case.context]
    # A kind of fault that was not named is left out if the selection has no case for it.
    kernels = [fault for fault in faults if isinstance(fault, Fault) and (alone or names)]
    passes = [fault for fault in faults if not isinstance(fault, Fault) and (in_context or names)]
    scores = []
    if kernels:
        scores.append(("kernel", alone, score(alone, progress(kernels, len(kernels), "kernels"), selection.filter)))
    if passes:
        cases = progress(in_context, len(in_context), "optimisers")
        scores.append(("optimiser", in_context, score_optimisers(cases, passes, selection.filter)))
    whys = {fault.name: fault.why for fault in faults}
    if not (texts := [summary(result, whys, len(used), noun) for noun, used, result in scores if result.variants]):
        raise InputError("no fault applies to the selected operators, dtypes and ranks")
    click.echo("\n\n".join(texts))
    # Optimisers came with edition 2, and must not turn a check of the kernels red.
    return int(any(result.survivors for _, _, result in (scores if names else scores[:1])))
