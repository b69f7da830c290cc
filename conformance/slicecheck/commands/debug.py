import click

from slicecheck.commands import _options
from slicecheck.corpus.selection import load_one
from slicecheck.session import settings
from slicecheck.tools.debug import debug, describe, passed


@click.command()
@click.argument("adapter")
@click.argument("id")
@_options.cases
@click.option("--option", multiple=True, metavar="K=V", help="An option for the adapter. Repeats.")
@click.option("--disputed", metavar="either|interpreter", help="With `interpreter`, demand its defined answer.")
def command(adapter: str, id: str, cases: tuple[str, ...], option: tuple[str, ...], disputed: str | None) -> int:
    """Run one case in this very process, for gdb, lldb, valgrind or pdb.

    There is no time limit. Exit status: 0 if the case passes, 1 if not. A crash ends the process with its signal.
    """
    result = debug(settings.setup(adapter, option, disputed=disputed), load_one(id, cases))
    click.echo(describe(result))
    return 0 if passed(result) else 1
