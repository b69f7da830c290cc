"""A compiler's mistake shows beside each neighbour that its pass takes, and each gives a minimal call of its own."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from slicecheck.diagnosis.looks import may_agree
from slicecheck.diagnosis.surroundings import KINDS, SHAPED, arrangement, kinds_of
from slicecheck.diagnosis.trails import Link, Trail
from slicecheck.diagnosis.traits import family
from sliceoracle.call import legal_windows


def may_share_a_pass(a: Trail, b: Trail) -> bool:
    """Whether their contexts allow that they are one bug. They do if neither has one."""
    if not a.case.context or not b.case.context:
        return a.case.context == b.case.context
    ours, theirs = arrangement(a.case.context), arrangement(b.case.context)
    if a.manner != b.manner:
        return ours == theirs and a.case.op == b.case.op
    if not (ours <= theirs or theirs <= ours):
        return False  # a constant and a partner each need some reader, and may well have the same
    return bool(ours & theirs or a.families & b.families or kinds_of(a.case.context) & kinds_of(b.case.context))


def same_pass(bugs: Sequence[Sequence[Trail]]) -> Iterator[Link]:
    """A link between each two of these that have one minimal call, in contexts of one kind."""
    fused = [trails for trails in bugs if trails[0].case.context]
    for ours, theirs in itertools.combinations(fused, 2):
        if any(_are_alike(a, b) for a in ours for b in theirs if _of_a_kind(a, b)):
            yield ours[0], theirs[0]
    # A context of two kinds may show the bug of either. It gets one link, or it would tie the two together.
    for mixed in (trails[0] for trails in fused):
        kinds = kinds_of(mixed.case.context)
        plainer = (t for trails in fused for t in trails if frozenset() < kinds_of(t.case.context) < kinds)
        if trail := next((trail for trail in plainer if _are_alike(trail, mixed)), None):
            yield trail, mixed


def _of_a_kind(a: Trail, b: Trail) -> bool:
    """A constant or a partner needs some reader, and then any will do."""
    ours, theirs = kinds_of(a.case.context), kinds_of(b.case.context)
    return bool(arrangement(a.case.context) - KINDS) or (bool(ours) and ours == theirs)


def _are_alike(a: Trail, b: Trail) -> bool:
    if (a.case.op, a.manner, arrangement(a.case.context)) != (b.case.op, b.manner, arrangement(b.case.context)):
        return False
    if a.case.dtype in b.passing_dtypes or b.case.dtype in a.passing_dtypes:
        return False
    kinds = kinds_of(a.case.context)
    same_call = _features(a) == _features(b) if kinds and kinds <= SHAPED else _cuts(a) == _cuts(b)
    return same_call and may_agree(a.look, b.look)


def _features(trail: Trail) -> frozenset[str]:
    return trail.core - {*trail.case.context, *map(family, trail.case.context)}


def _cuts(trail: Trail) -> object:
    """What it takes of each axis. Those of length 1 are left out, since a neighbour may need a rank."""
    case = trail.case
    windows = legal_windows(case.params, case.shape, case.index_dtype) or ()
    return [[(n, kept) for n, kept in zip(case.shape, window.axes, strict=True) if n != 1] for window in windows]
