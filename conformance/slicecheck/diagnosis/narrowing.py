"""Chooses the few conditions that tell a bug's failures from the calls that pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from slicecheck.diagnosis.surroundings import FACTS, is_neighbour
from slicecheck.diagnosis.terms import TERMS
from slicecheck.diagnosis.traits import Needs, Traits

_Options = Callable[[Needs, Needs], Iterator[Needs]]  # from what is needed so far, and what all failures share

_LEAST_SIZE = 3  # nearly every call that cuts anything has sizes of 2
_LEAST_CASES = 3  # fewer share many terms by chance
_NEARLY_ALL = 0.9  # of the passing calls may have a neighbour that is named: the minimal calls show that it is needed


def needs_of(needs: Needs, failing: Sequence[Traits], passing: Sequence[Traits], cases: int) -> Needs:
    """`needs`, and the few things more that all the failing calls have and most of the passing ones lack.

    So many of the failing calls are `cases` of the run. The others were made from those.
    """
    shared = Needs.shared_by(failing)

    def narrowed(needs: Needs, left: list[Traits], tighter: _Options, most: float = 0.5) -> tuple[Needs, list[Traits]]:
        while len(left) > len(failing) / 20:
            options = [(option, list(filter(option.met_by, left))) for option in tighter(needs, shared)]
            best, rest = min(options, key=lambda option: len(option[1]), default=(needs, left))
            if len(rest) > most * len(left):
                break
            needs, left = best, rest
        return needs, left

    needs, left = narrowed(needs, list(filter(needs.met_by, passing)), _by_its_neighbours, _NEARLY_ALL)
    any_rank = not any(map(is_neighbour, needs.features))  # a neighbour mostly has a rank of its own
    if any_rank and shared.min_rank > 1 and any(call.rank < shared.min_rank for call in left):
        needs = replace(needs, min_rank=shared.min_rank)
        left = list(filter(needs.met_by, left))
    plain, left = narrowed(needs, left, _by_the_call)
    if cases < _LEAST_CASES:
        return plain
    # Some term nearly always helps by chance, so they are named only if most of what is left fails.
    detailed, left = narrowed(plain, left, _by_its_terms)
    return detailed if len(left) < len(failing) else plain


def _by_its_neighbours(needs: Needs, shared: Needs) -> Iterator[Needs]:
    return _with_each(needs, sorted(filter(is_neighbour, shared.features)))


def _with_each(needs: Needs, features: list[str]) -> Iterator[Needs]:
    return (replace(needs, features=needs.features | {feature}) for feature in features)


def _by_the_call(needs: Needs, shared: Needs) -> Iterator[Needs]:
    one_rank = shared.min_rank == shared.max_rank
    yield replace(needs, min_rank=shared.min_rank if one_rank else needs.min_rank, max_rank=shared.max_rank)
    for i, least in enumerate(shared.sizes):
        if least >= _LEAST_SIZE:
            yield replace(needs, sizes=(*needs.sizes[:i], least, *needs.sizes[i + 1 :]))
    yield from _with_each(needs, sorted(shared.features - {"large", *FACTS}))
    yield from _with_each(needs, [fact for fact in FACTS if fact in shared.features])


def _by_its_terms(needs: Needs, shared: Needs) -> Iterator[Needs]:
    for i, (least, worth_naming) in enumerate(zip(shared.terms, TERMS.values(), strict=True)):
        if least >= worth_naming:
            yield replace(needs, terms=(*needs.terms[:i], least, *needs.terms[i + 1 :]))
