from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.results.merge import merge
from slicecheck.results.run import Run
from slicecheck.session import folder
from slicecheck.session.gate import Gate


@click.command(cls=_options.WritesRun)
@click.argument("results", nargs=-1, required=True, type=_options.PATH)
@_options.gate
def command(results: tuple[Path, ...], gate: Gate) -> int:
    """Render stored results again, merge shards, or compare implementations.

    RESULTS are results files or their folders. Shards of one run are merged; other runs are put side by side.
    The exit status is the verdict's.
    """
    loaded = {path: Run.load(path) for path in results}
    if gate.out and any(run.selection.shard for run in loaded.values()):
        # `report shards/* --out shards/merged` also names its own earlier output, the second time.
        for path in [
            path for path, run in loaded.items() if folder.has_results(gate.out, path) and not run.selection.shard
        ]:
            folder.set_aside(gate.out)
            results = tuple(other for other in results if other != path)
    runs = merge([loaded[path] for path in results])
    if len(runs) > 1 and gate.baseline:
        raise click.UsageError("a baseline belongs to one implementation, but these are several runs")
    text, status = gate.finish_all(runs)
    click.echo(text)
    return status
