"""Makes memory that a native runtime never wrote look the same on every run."""

from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Iterator

from sliceoracle.call import Call, legal_windows
from sliceoracle.errors import POISON

_M_PERTURB = -6
_mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None


@contextlib.contextmanager
def poisoned_heap(call: Call) -> Iterator[None]:
    """Meanwhile glibc fills new blocks with `POISON`, so that an output cannot inherit a freed copy of the input.

    Not for illegal calls, on which a runtime may ask for gigabytes that it never touches.
    """
    if not _mallopt or not legal_windows(call.params, call.input.shape):
        yield
        return
    _mallopt(_M_PERTURB, POISON ^ 0xFF)
    try:
        yield
    finally:
        _mallopt(_M_PERTURB, 0)
