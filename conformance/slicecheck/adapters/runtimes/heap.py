"""Makes a native runtime's faults with heap memory show alike on every run."""

from __future__ import annotations

import contextlib
import ctypes
import ctypes.util
import os
import sys
from collections.abc import Iterator

from slicecheck.workers.worker import Restart
from sliceoracle.errors import POISON
from sliceoracle.graph import Graph

_M_PERTURB = -6
_NO_CACHE = "glibc.malloc.tcache_count=0"
_CHECKER = "c_malloc_debug"  # a library of glibc 2.34 and later
_mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None


def reach_small_blocks() -> None:
    """glibc does not poison the blocks that it recycles through its cache, which only a new process can be without."""
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    if _mallopt and _NO_CACHE not in tunables.split(":"):
        raise Restart({"GLIBC_TUNABLES": f"{tunables}:{_NO_CACHE}".lstrip(":")})


def check_block_ends() -> dict[str, str]:
    """Has glibc abort where a block is freed that was overrun. Otherwise that is harmless or fatal by chance.

    glibc's mark is one byte, so it misses an overrun where a byte of the block happens to stand in for that.
    Returns what a reproduction script must be started with. An allocator that the user preloads comes first, and wins.
    """
    preloaded = os.environ.get("LD_PRELOAD", "")
    if _CHECKER in preloaded:
        return {"LD_PRELOAD": preloaded, "GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "")}
    if library := ctypes.util.find_library(_CHECKER):
        tunables = f"{os.environ.get('GLIBC_TUNABLES', '')}:glibc.malloc.check=3".lstrip(":")
        raise Restart({"LD_PRELOAD": f"{preloaded}:{library}".lstrip(":"), "GLIBC_TUNABLES": tunables})
    return {}


@contextlib.contextmanager
def poisoned_heap(graph: Graph) -> Iterator[None]:
    """Meanwhile glibc fills new blocks with `POISON`, so that an output cannot inherit a freed copy of the input.

    A runtime that gets a shape wrong may ask for gigabytes, which would all be filled. So memory is limited.
    """
    if not _mallopt:
        yield
        return
    fed = sum(array.nbytes for array in graph.invocations[-1].inputs)
    with limited_heap((1 << 30) + 16 * fed):
        _mallopt(_M_PERTURB, POISON ^ 0xFF)
        try:
            yield
        finally:
            _mallopt(_M_PERTURB, 0)


@contextlib.contextmanager
def limited_heap(most: int) -> Iterator[None]:
    """To that many bytes, unless the user has set a limit."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
