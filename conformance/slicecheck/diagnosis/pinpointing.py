"""Adds to a bug's needs the details that some axis or run has in each failure, and none has in most passing calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slicecheck.diagnosis.details import Details, is_sized, price_of
from slicecheck.diagnosis.induction import bits_to_pick
from slicecheck.diagnosis.ledger import Ledger, telling
from slicecheck.diagnosis.traits import Needs, Traits

_PARTS = 2  # so many axes or runs are named at most
_LEFT = 0.6  # of the passing calls may have them
_BITS = 7  # that a detail must save. There are a few hundred, and some fit by chance
_GAIN = 0.11  # to be worth reading: the mean of the rise in the share of failures, and of the part of the bits saved
_LOOSE = 0.2  # if no more of the cases pass, the needs are good enough


def pinpointed(needs: Needs, failing: Sequence[Traits], passing: Sequence[Traits], cases: int, right: int) -> Needs:
    """Of the run's cases that meet the needs so far, so many `cases` are its failures, and so many are `right`."""
    passing = telling(passing, failing)
    fitting = list(filter(needs.met_by, passing))
    if right <= _LOOSE * (cases + right) or not fitting:
        return needs

    def share(passes: int) -> float:
        return cases / (cases + right * passes / len(fitting))

    def best(options: dict[Details, int], before: int) -> Details | None:
        """Each option has the number of passing calls that it leaves."""
        saved = {wanted: bits_to_pick(cases, before) - bits_to_pick(cases, after) for wanted, after in options.items()}
        unsized = max((saved[wanted] for wanted in options if not any(map(is_sized, wanted))), default=0)
        worths = {}
        for wanted, after in options.items():
            price = price_of(wanted, needs.features)
            least = max(_BITS * price, unsized + _BITS if any(map(is_sized, wanted)) else 0)
            gain = (share(after) - share(before) + saved[wanted] / bits_to_pick(cases, len(fitting))) / 2
            if saved[wanted] > least and after <= _LEFT * before and gain > _GAIN * price:
                worths[wanted] = gain - _GAIN * price, -len(wanted)
        return max(worths, key=worths.__getitem__, default=None)

    ledger = Ledger(failing, fitting)
    having, left = dict(ledger.details(failing[0], lambda calls: not ledger.failing & ~calls)), ledger.passing
    for _ in range(_PARTS):
        if found := best({wanted: (left & calls).bit_count() for wanted, calls in having.items()}, left.bit_count()):
            needs, left = replace(needs, details=(*needs.details, found)), left & having[found]

    def fits_as_well(looser: Needs) -> bool:
        return share(sum(map(looser.met_by, passing))) >= share(left.bit_count()) - _GAIN / 4

    # A size or a term may only have stood in for them.
    while needs.details and (looser := next(filter(fits_as_well, _looser(needs)), None)):
        needs = looser
    return needs


def _looser(needs: Needs) -> Iterator[Needs]:
    def each_dropped(numbers: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        return ((*numbers[:i], 0, *numbers[i + 1 :]) for i, least in enumerate(numbers) if least)

    yield from (replace(needs, terms=terms) for terms in each_dropped(needs.terms))
    yield from (replace(needs, sizes=sizes) for sizes in each_dropped(needs.sizes))
