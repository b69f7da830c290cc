"""Joins kernel.py to slicecheck."""

from types import SimpleNamespace

import kernel

import slicecheck


def run(call):
    """Returns one NumPy array per output."""
    if call.op not in kernel.OPERATORS:
        raise slicecheck.Unsupported(f"the kernel has no {call.op}")
    params = SimpleNamespace(**vars(call.params), index_dtype=call.index_dtype)
    try:
        return kernel.OPERATORS[call.op](call.input, params)
    except ValueError as error:  # only what your kernel raises on purpose
        raise slicecheck.Refused(str(error)) from None
