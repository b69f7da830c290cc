import math
from pathlib import Path

import click

from slicecheck.commands import _options
from slicecheck.corpus.profiles import Profile, load_profile
from slicecheck.running.runner import Setup
from slicecheck.session import settings
from slicecheck.tools.sweep.plan import SweepPlan
from slicecheck.tools.sweep.session import sweep

_SECONDS = 120


@click.command()
@click.option("--profile", metavar="NAME|FILE", help="Only cases that this profile would take.")
@click.option("--op", multiple=True, metavar="OP", help="Only this operator. Repeats.")
@click.option("--dtype", multiple=True, metavar="DTYPE", help="Only this dtype. Repeats.")
@click.option("--max-rank", metavar="N", help="Only inputs up to this rank.")
@click.option("--class", "klass", multiple=True, metavar="CLASS", help="Only valid, invalid or disputed. Repeats.")
@click.option("--with", "having", multiple=True, metavar="FEATURE", help="Only cases with this feature. Repeats.")
@click.option("--without", multiple=True, metavar="FEATURE", help="Only cases without this feature. Repeats.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Of the random cases. The default is 0.")
@click.option("--count", type=click.IntRange(0, 1 << 60), metavar="N", help="Stop after this many random cases.")
@click.option("--seconds", type=float, metavar="S", help=f"Stop after this long. Without --count, {_SECONDS}.")
@click.option("--random-only", is_flag=True, help="Leave out the exhaustive part.")
@click.option("--forbid-skips", is_flag=True, help="A skip is a finding, as under a profile in `run`.")
@click.option("--out", type=_options.PATH, metavar="FILE.yaml", help="The default is reports/sweep/findings.yaml.")
@_options.setup
def command(
    setup: Setup,
    profile: str | None,
    op: tuple[str, ...],
    dtype: tuple[str, ...],
    max_rank: str | None,
    klass: tuple[str, ...],
    having: tuple[str, ...],
    without: tuple[str, ...],
    seed: int,
    count: int | None,
    seconds: float | None,
    random_only: bool,
    forbid_skips: bool,
    out: Path | None,
) -> int:
    """Judge an implementation on generated cases.

    First every small call, then random ones, with the interpreter as a live oracle. Failures are saved as a case file.
    Where the implementation takes whole models, some of the random cases are in a context.
    """
    if seconds is not None and not 0 < seconds < math.inf:
        raise click.BadParameter("write a positive number", param_hint="--seconds")
    if random_only and count == 0:
        raise click.UsageError("--random-only with --count 0 leaves nothing to run")
    wanted = settings.selection(
        op=op, dtype=dtype, max_rank=max_rank, klass=klass, having=having, without=without
    ).filter
    budget = seconds or (_SECONDS if count is None else None)
    plan = SweepPlan(wanted, load_profile(profile) if profile else Profile(), seed, count, budget, random_only, profile)
    text, status = sweep(plan, setup, out, forbid_skips)
    click.echo(text)
    return status
