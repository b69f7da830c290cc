import re
from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.tools.extract.extraction import extract
from slicecheck.tools.extract.inputs import Inputs, Setting
from slicecheck.tools.extract.trial import SECONDS


def _setting(text: str, number: str, example: str) -> Setting:
    name, _, numbers = text.rpartition("=")
    words = re.split("[,x]", numbers.strip("[]()").replace(" ", "")) if numbers.strip("[]()") else []
    if not all(re.fullmatch(number, word) for word in words):
        raise click.BadParameter(f"`{text}` will not do; write it as {example}")
    return Setting(name, tuple(map(int, words)))


def _shapes(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> tuple[Setting, ...]:
    return tuple(_setting(text, "[1-9][0-9]{0,8}", "image=1,224,224,3, with lengths of 1 or more") for text in texts)


def _values(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> tuple[Setting, ...]:
    settings = tuple(_setting(text, "-?[0-9]{1,18}", "begin=0,2") for text in texts)
    if not all(setting.name and setting.numbers for setting in settings):
        raise click.BadParameter("give the input's name and its values, as in begin=0,2")
    return settings


@click.command()
@click.argument("models", nargs=-1, required=True, type=_options.PATH, metavar="MODEL...")
@click.option("--out", required=True, type=_options.PATH, metavar="FILE.yaml", help="The case file to write.")
@click.option(
    "--input-shape",
    multiple=True,
    callback=_shapes,
    metavar="[NAME=]SHAPE",
    help="Run the model with this shape for an input, as in image=1,224,224,3. Repeat it for more inputs.",
)
@click.option(
    "--input-values",
    multiple=True,
    callback=_values,
    metavar="NAME=VALUES",
    help="Run the model with these whole numbers in an input, as in begin=0,2. Repeat it for more inputs.",
)
@click.option(
    "--unknown-length",
    type=click.IntRange(1, (1 << 31) - 1),
    metavar="N",
    help="Take every unknown length of an input, such as the batch size, as N. The default is the model's, mostly 1.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long one model may run.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(
    models: tuple[Path, ...],
    out: Path,
    input_shape: tuple[Setting, ...],
    input_values: tuple[Setting, ...],
    unknown_length: int | None,
    timeout: float,
    force: bool,
) -> int:
    """Write a case for each distinct slice and split in your models.

    MODEL is a .tflite, .circle, .task or .litertlm file. It is run in the interpreter if it has unknown lengths or
    run-time indices. No weights are copied.
    """
    click.echo(extract(models, out, Inputs(unknown_length, input_shape, input_values), force, timeout))
    return 0
