from dataclasses import replace

import click

from slicecheck.commands import _options
from slicecheck.corpus.selection import Selection
from slicecheck.running.runner import Setup
from slicecheck.session.folder import for_rerun
from slicecheck.session.gate import Gate
from slicecheck.session.settings import for_selection
from slicecheck.session.whole_run import run_selection


@click.command(cls=_options.WritesRun)
@_options.selection
@_options.setup
@_options.gate
def command(selection: Selection, setup: Setup, gate: Gate) -> int:
    """Judge an implementation, and write a report.

    ADAPTER is a name from `slicecheck adapters`, file.py:name, package.module:name, or a shared library.
    """
    if selection.rerun and not gate.out:
        gate = replace(gate, out=for_rerun(gate.folder(setup.adapter)))
    baseline = gate.check(setup.adapter, selection.record())
    summary, status = gate.finish(run_selection(selection, for_selection(setup, selection), baseline))
    click.echo(summary)
    return status
