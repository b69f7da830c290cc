"""A fault: a kernel with one mistake, and a statement of where that mistake can show."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slicecheck.adapters.host import kernel_of
from slicecheck.strength.kernels import Kernel, right
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array
from sliceoracle.ops import OPS

SLICE, STRIDED, SPLIT, SPLIT_V = ("slice",), ("strided_slice",), ("split",), ("split_v",)
SLICES, SPLITS = SLICE + STRIDED, SPLIT + SPLIT_V
ALL = SLICES + SPLITS

# Kernels have a path for each of these ranks. Scalars and higher ranks have faults of their own.
RANKS = (1, 2, 3, 4, 5)


def from_rank(least: int) -> tuple[int, ...]:
    return tuple(rank for rank in RANKS if rank >= least)


def of_width(*sizes: int) -> tuple[str, ...]:
    """The types whose elements take one of these numbers of bytes."""
    return tuple(name for name, dtype in DTYPES.items() if dtype.bits / 8 in sizes)


BYTE_SIZED = of_width(1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Fault:
    name: str
    why: str
    ops: tuple[str, ...]
    kernel: Kernel
    ranks: Collection[int] = RANKS  # where the mistake can show at all
    dtypes: Collection[str] = tuple(DTYPES)
    # Which confined copies are tried. Each exception to "both" has its reason beside it.
    by_dtype: bool = True
    by_rank: bool = True
    edition: int = 1  # of the corpus, when it was added. Older cases may miss it

    def started(self) -> Kernel:
        """An adapter that remembers no earlier call. It is right on other operators."""
        kernel = copy.copy(self.kernel)
        return lambda call: kernel(call) if call.op in self.ops and call.dtype in self.dtypes else right(call)

    def run(self, call: Call) -> list[Array]:
        """The answer of a new kernel that gets the calls that a user's gets, the decoy included."""
        outputs: list[Array] = kernel_of(self.started(), decoy_first=True)(call)
        return outputs

    def variants(self, op: str) -> Iterator[Variant]:
        """In one operator's kernel: unconfined, then confined to each dtype and to each rank."""
        dtypes = [name for name in OPS[op].DTYPES if name in self.dtypes]
        if dtypes:
            yield Variant(self.name, op)
            yield from (Variant(self.name, op, dtype=name) for name in dtypes if self.by_dtype and len(dtypes) > 1)
            yield from (Variant(self.name, op, rank=n) for n in self.ranks if self.by_rank and len(self.ranks) > 1)


class Variant(NamedTuple):
    """One faulty kernel or optimiser: a fault in one operator, perhaps only for one dtype, input rank or place."""

    fault: str
    op: str
    dtype: str | None = None
    rank: int | None = None
    place: str | None = None  # of an optimiser: "on axis 3", "in later pieces", "before ADD"

    @property
    def confined(self) -> bool:
        return (self.dtype, self.rank, self.place) != (None, None, None)
