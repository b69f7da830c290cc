"""The decoy of a kernel that is called directly, without a model."""

from __future__ import annotations

from sliceoracle.call import Call, decoy

OWN_INDICES = "called with the case's own indices"  # in the log, after what the decoy printed


def kernel_decoy(call: Call) -> Call | None:
    """A legal call to make before this one, with other run-time indices.

    One with the same output shapes is best, since a kernel may notice other shapes and read its indices again.
    """
    return decoy(call) or decoy(call, reshape=True)
