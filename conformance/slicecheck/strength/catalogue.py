"""Every fault, and adapters that run one."""

from __future__ import annotations

import difflib

from slicecheck.strength.fault import Fault
from slicecheck.strength.faults import boxes, checks, loops, masks, operands, ranges, shortcuts, splits, values
from slicecheck.strength.kernels import right
from slicecheck.strength.optimisers import layouts, memory, producers, readers, seams, structure
from slicecheck.strength.optimisers.optimiser import FaultyPass, Optimiser
from slicecheck.support.errors import InputError, suggest
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array

_KINDS = boxes, ranges, masks, splits, operands, loops, shortcuts, values, checks
FAULTS: tuple[Fault, ...] = tuple(fault for kind in _KINDS for fault in kind.FAULTS)
_PASS_KINDS = readers, producers, structure, memory, layouts, seams
PASSES: tuple[FaultyPass, ...] = tuple(fault for kind in _PASS_KINDS for fault in kind.FAULTS)


def find(name: str) -> Fault | FaultyPass:
    known = {fault.name: fault for fault in FAULTS + PASSES}
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean `{close[0]}`?" if close else "see `slicecheck strength --list`"
        raise InputError(f"no fault is named `{name}`; {hint}")
    return known[name]


class Faulty:
    """A kernel with one fault, perhaps only for one dtype or one input rank."""

    def __init__(self, fault: str, dtype: str | None = None, rank: int | None = None) -> None:
        if dtype is not None and dtype not in DTYPES:
            raise InputError(f"the dtype `{dtype}` is unknown; {suggest(dtype, DTYPES)}")
        if not isinstance(found := find(fault), Fault):
            raise InputError(f"`{fault}` is an optimiser's fault; run it with {__name__}:FaultyOptimiser")
        self._kernel, self._dtype, self._rank = found.started(), dtype, rank

    def run(self, call: Call) -> list[Array]:
        faulty = self._dtype in (None, call.dtype) and self._rank in (None, call.input.ndim)
        return self._kernel(call) if faulty else right(call)


class FaultyOptimiser(Optimiser):
    """A runtime with one faulty pass, in every operator."""

    def __init__(self, fault: str) -> None:
        if not isinstance(found := find(fault), FaultyPass):
            raise InputError(f"`{fault}` is a kernel's fault; run it with {__name__}:Faulty")
        super().__init__(found, [next(found.variants(op)) for op in found.ops])
