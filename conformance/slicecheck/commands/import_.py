from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.session.gate import Gate
from slicecheck.tools.boards.import_ import import_run
from slicecheck.tools.boards.manifest import read_manifest


@click.command("import", cls=_options.WritesRun)
@click.argument("export", type=_options.PATH)
@click.argument("sources", type=_options.PATH, nargs=-1, required=True, metavar="LOG|FOLDER...")
@click.option("--name", default="target", metavar="NAME", help="What the report calls it. The default is `target`.")
@click.option(
    "--disputed",
    type=click.Choice(("either", "interpreter")),
    default="either",
    help="With `interpreter`, disputed cases demand its defined answers.",
)
@_options.gate
def command(export: Path, sources: tuple[Path, ...], name: str, disputed: str, gate: Gate) -> int:
    """Judge what a target produced, and write a report.

    EXPORT is the folder that `slicecheck export` wrote, or its manifest.json. After it come the serial logs of a `c`
    export, or the folders of output files of any other.
    """
    manifest = read_manifest(export)
    gate.check(name, manifest.head.selection)
    run, hints = import_run(manifest, sources, name, disputed)
    summary, status = gate.finish(run)
    click.echo("\n".join([summary, *hints]))
    return status
