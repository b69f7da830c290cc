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

    A runtime that gets a shape wrong may ask for gigabytes, which would all be filled. So memory is limited,
    and illegal calls, where running out of it would count as a refusal, are left alone.
    """
    if not _mallopt or not legal_windows(call.params, call.input.shape):
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, ((1 << 30) + 8 * call.input.nbytes, hard))
    _mallopt(_M_PERTURB, POISON ^ 0xFF)
    try:
        yield
    finally:
        _mallopt(_M_PERTURB, 0)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
