"""The `slicecheck` command. Each subcommand is a module of `slicecheck.commands`, imported when it is used."""

from __future__ import annotations

import gc
import importlib
import io
import os
import pkgutil
import sys

import click

from slicecheck import __version__, commands
from slicecheck.support.errors import InputError
from slicecheck.support.signals import interrupt_on_stop

_SHOWN_PROBLEMS = 200


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name.removesuffix("_") for module in modules if not module.name.startswith("_"))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which means "does not conform"
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141  # as for SIGPIPE

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = f"{cmd_name}_" if cmd_name in ("import", "list") else cmd_name
        command: click.Command = importlib.import_module(f"slicecheck.commands.{module}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="slicecheck")
def cli() -> None:
    """Checks SLICE, STRIDED_SLICE, SPLIT and SPLIT_V kernels against TensorFlow Lite.

    Exit status: 0 conforms, 1 does not, 2 bad usage or input, 3 incomplete.
    """


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads costs more than a small run
    gc.set_threshold(500_000)  # cases and results pile up without cycles, and the default walks them again and again
    interrupt_on_stop()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(cli.main(prog_name="slicecheck", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except InputError as error:
        for problem in error.args[:_SHOWN_PROBLEMS]:
            click.echo(f"error: {problem}", err=True)
        if len(error.args) > _SHOWN_PROBLEMS:
            click.echo(f"error: and {len(error.args) - _SHOWN_PROBLEMS} more", err=True)
        sys.exit(2)
    except OSError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
        sys.exit(3)
    finally:
        gc.freeze()  # or Python walks every case and result once more as it exits
