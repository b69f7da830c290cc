"""Finds the faulty optimisers that no case in a context catches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from slicecheck.adapters.host import kernel_of
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.filters import Filter
from slicecheck.strength.fault import Variant
from slicecheck.strength.optimisers.optimiser import FaultyPass, Optimiser, changes, within
from slicecheck.strength.optimisers.piece import Piece, pieces
from slicecheck.strength.score import Score, Trial
from sliceoracle.call import Call, lower
from sliceoracle.contexts import trace
from sliceoracle.errors import Refused


def score_optimisers(
    entries: Iterable[CorpusEntry], faults: Sequence[FaultyPass], scope: Filter | None = None
) -> Score:
    """`scope` leaves out the optimisers whose operator or dtype was not asked for."""
    alive = {fault.name: _variants(fault, scope or Filter()) for fault in faults}
    tried = [variant for variants in alive.values() for variant in variants]
    for entry in entries:
        trial = Trial(entry, True, ())
        found = judged_pieces(trial.call())
        for fault in faults:
            left = alive[fault.name]
            # Running a model takes long, so only an optimiser that changes something in it is tried.
            near = [piece for piece in found if left and fault.matches(piece) and any(within(v, piece) for v in left)]
            hit = [piece for piece in near if _changes_something(fault, piece)]
            for variant in [v for v in left if any(within(v, piece) for piece in hit)]:
                if trial.fails(kernel_of(Optimiser(fault, [variant])), fault.name):
                    left.remove(variant)
    return Score(tried, [variant for variants in alive.values() for variant in variants])


def judged_pieces(call: Call) -> list[Piece]:
    """Those of its model's last invocation."""
    graph = lower(call, reshape=True)
    *earlier, values = (trace(graph, invocation.inputs) for invocation in graph.invocations)
    return list(pieces(graph, values, earlier[0] if earlier else None))


def _variants(fault: FaultyPass, scope: Filter) -> list[Variant]:
    def asked(variant: Variant) -> bool:
        return not scope.dtype or not set(scope.dtype).isdisjoint([variant.dtype] if variant.dtype else fault.dtypes)

    return [v for op in fault.ops if not scope.op or op in scope.op for v in fault.variants(op) if asked(v)]


def _changes_something(fault: FaultyPass, piece: Piece) -> bool:
    try:
        return bool(changes(fault, piece))
    except Refused:
        return True
