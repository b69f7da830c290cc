"""A piece is a pointer into its tensor's buffer, and the memory plan forgets who else needs that buffer."""

from __future__ import annotations

import numpy as np

from slicecheck.strength.fault import SLICES
from slicecheck.strength.kernels import unwritten
from slicecheck.strength.optimisers.optimiser import FaultyPass, refuse, where
from slicecheck.strength.optimisers.piece import Piece, Values
from slicecheck.strength.optimisers.readers import overwritten
from sliceoracle.graph import Node


def _contiguous(p: Piece) -> bool:
    return bool(p.cut and (np.diff(p.window.sources(p.x.shape).ravel()) == 1).all())


def _place(p: Piece, node: Node) -> int:
    return next(place for place, other in enumerate(p.graph.nodes) if other is node)


def _other_readers(p: Piece) -> list[Node]:
    """Of the whole tensor."""
    return [node for node in p.graph.consumers(p.source) if not p.piece(node.outputs[0])]


def _later_readers_spoilt(p: Piece) -> Values:
    found: Values = {}
    for node in _other_readers(p):
        if _place(p, node) > _place(p, p.reader):
            found |= p.run(
                node, {slot: overwritten(p) for slot, t in enumerate(node.inputs) if t.name == p.source.name}
            )
    return found


def _later_views_spoilt(p: Piece) -> Values:
    later = [q for q in p.siblings if q.read_by and _place(p, q.reader) > _place(p, p.reader)]
    return {name: y for q in later for name, y in q.read(q.taken(x=overwritten(p))).items()}


def _spoilt_under_view(p: Piece) -> Values | None:
    between = (node for node in _other_readers(p) if _place(p, p.node) < _place(p, node) < _place(p, p.reader))
    return next((p.read(p.taken(x=p.values[n.outputs[0].name])) for n in between if n.name == "ADD"), None)


def _freed_with_last_view(p: Piece) -> Values | None:
    """A node that runs after the last view's reader, and before this one's, gets the buffer."""
    last = [q for q in p.all if q.source.name == p.source.name][-1]
    if not last.read_by or _place(p, p.reader) - _place(p, last.reader) < 2:
        return None
    return p.read(unwritten(p.y.shape, p.y))


def _in_groups(p: Piece | None) -> bool:
    return p is not None and p.cut == [3] and p.axes[3].step == 1 and p.axes[3].start % 4 == 0


def _outer_offset_lost(p: Piece) -> Values | None:
    outer = p.piece(p.source)
    return p.read(p.taken(x=outer.from_origin())) if outer and _in_groups(outer) and _in_groups(p) else None


# fmt: off
FAULTS = [
    FaultyPass("in-place-on-contiguous-view", "The reader overwrites a dead view, although its buffer is read later.",
               where(_contiguous, _later_readers_spoilt), before=("RELU", "ADD")),
    FaultyPass("in-place-on-contiguous-overlap", "The reader overwrites a dead view, although a live one overlaps it.",
               where(_contiguous, _later_views_spoilt), SLICES, before=("ADD", "MUL")),
    FaultyPass("in-place-on-constant", "The reader overwrites a view of a constant, which lies in read-only memory.",
               where(lambda p: p.source.data is not None and _contiguous(p), refuse), before=("ADD",)),
    FaultyPass("in-place-under-view", "The tensor's last reader overwrites it, although a view of it is read later.",
               where(lambda p: p.made_by and p.read_by and _contiguous(p), _spoilt_under_view)),
    FaultyPass("freed-with-last-view", "Each view sets the end of its buffer's life, so the last one decides.",
               where(lambda p: p.read_by, _freed_with_last_view)),
    FaultyPass("view-of-view-loses-offset", "A view of whole groups of 4 channels forgets that its tensor is one too.",
               where(lambda p: p.read_by, _outer_offset_lost)),
]
# fmt: on
