"""Names the fault of a kernel that answers one call in two ways."""

from __future__ import annotations

import numpy as np

from slicecheck.adapters.native import header
from slicecheck.adapters.native.kernel_call import KernelCall
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, from_bytes
from sliceoracle.errors import Misbehaved

_WORDS = ("ok", "refused", "unsupported")


def compare(call: Call, a: KernelCall, b: KernelCall) -> None:
    """A kernel's answer must not depend on where its buffers lie, or on what lies in and around them."""
    one, other = f"with {a.layout.name}", f"with {b.layout.name}"
    if a.status != b.status:
        said = "".join(f" ({run.message})" for run in (a, b) if run.message)
        raise Misbehaved("values", f"the status is {_WORDS[a.status]} {one}, but {_WORDS[b.status]} {other}{said}")
    if a.status != header.OK:
        return
    for i, shape in enumerate(a.shapes):
        if shape != b.shapes[i]:
            raise Misbehaved("shape", f"output {i} has shape {list(shape)} {one}, but {list(b.shapes[i])} {other}")
        if a.data[i] != b.data[i]:
            _compare_values(call, a, b, i)


def _compare_values(call: Call, a: KernelCall, b: KernelCall, i: int) -> None:
    shape = a.shapes[i]
    x, y = _element_bytes(call, a.data[i], shape), _element_bytes(call, b.data[i], shape)
    if (x == y).all():  # only int4's spare nibble differs
        return
    if shape != call.output_shapes[i]:
        raise Misbehaved("shape", f"output {i} has shape {list(shape)}, not {list(call.output_shapes[i])}")

    def holding(in_a: int, in_b: int) -> Array:
        """The elements with a byte that follows this pattern from one call to the other."""
        p, q = (_element_bytes(call, bytes([byte]) * len(a.data[i]), shape) for byte in (in_a, in_b))
        return np.flatnonzero(((x == p) & (y == q)).any(axis=1))

    if (found := holding(a.layout.poison, b.layout.poison)).size:
        count = f"{found.size} of {len(x)} elements of output {i}"
        raise Misbehaved("unwritten", f"the kernel left {count} unwritten, the first at {_at(found[0], shape)}")
    if (found := holding(a.layout.input_guard, b.layout.input_guard)).size:
        raise Misbehaved("values", f"output {i} at {_at(found[0], shape)} was read from outside the input")
    n = np.flatnonzero((x != y).any(axis=1))[0]
    one, other = (f"0x{bytes(rows[n][::-1]).hex()} with {run.layout.name}" for rows, run in ((x, a), (y, b)))
    raise Misbehaved("values", f"output {i} at {_at(n, shape)} is {one}, but {other}")


def _element_bytes(call: Call, data: bytes, shape: tuple[int, ...]) -> Array:
    """One row per element."""
    return from_bytes(data, call.dtype, shape).reshape(-1).view(np.uint8).reshape(-1, call.input.itemsize)


def _at(flat: int, shape: tuple[int, ...]) -> list[int]:
    return [int(index) for index in np.unravel_index(flat, shape)]
