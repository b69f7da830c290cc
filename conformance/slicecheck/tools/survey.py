"""Which adapters work on this machine. Each is really loaded, in a worker."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import entry_points

from slicecheck.adapters import BUNDLED
from slicecheck.adapters.loading import ENTRY_POINTS
from slicecheck.running.runner import Runner
from slicecheck.session.settings import setup
from slicecheck.support.errors import InputError
from slicecheck.workers.pool import cores


def survey() -> Iterator[tuple[str, str, str]]:
    """Each adapter's name, its state, and what it is or how to get it."""
    names = [*BUNDLED, *sorted(entry_points(group=ENTRY_POINTS).names - BUNDLED.keys())]
    with ThreadPoolExecutor(cores()) as executor:
        yield from executor.map(_probe, names)


def _probe(name: str) -> tuple[str, str, str]:
    summary = BUNDLED[name].summary if name in BUNDLED else "from an installed package"
    if name in BUNDLED and BUNDLED[name].needs_options:
        return name, "with options", summary
    try:
        with Runner(setup(name)) as runner:
            return name, "usable", ", ".join(filter(None, (summary, runner.adapter.version)))
    except InputError as error:
        return name, "not usable", f"{summary}: " + str(error).removeprefix(f"cannot load adapter `{name}`: ")
