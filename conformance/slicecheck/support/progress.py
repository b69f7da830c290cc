"""Progress: a bar on a terminal, and a line now and then in a log."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

LINE_SECONDS = 30.0


def progress(items: Iterable[T], total: int | None, label: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return _logged(items, total, label)
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, unit="case", leave=False, delay=0.3, dynamic_ncols=True)


def _logged(items: Iterable[T], total: int | None, label: str) -> Iterator[T]:
    """From a thread, so that a log also shows a run that is stuck."""
    done, started, over = 0, time.monotonic(), threading.Event()

    def report() -> None:
        while not over.wait(LINE_SECONDS):
            count = f"{done:,}" if total is None else f"{done:,} of {total:,}"
            with contextlib.suppress(OSError):
                print(f"{label}: {count} done after {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        for item in items:
            done += 1
            yield item
    finally:
        over.set()
