"""A trigger is a few conditions under which calls mostly fail. The best one says most briefly which of them do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slicecheck.diagnosis.details import price_of
from slicecheck.diagnosis.induction import bits_to_pick
from slicecheck.diagnosis.ledger import Ledger
from slicecheck.diagnosis.traits import Needs, Traits

_FEWEST = 3  # failures that have a trigger
_BEAM, _DEPTH = 2, 4
_PRICE = 7.0  # bits, for each thing that a trigger names


class Trigger(NamedTuple):
    saved: float  # bits, in saying which calls fail, less its price
    calls: int  # in the ledger, which meet it
    price: float = 0
    needs: Needs = Needs()


def find_trigger(ledger: Ledger, seeds: Sequence[Traits], among: int, every: bool = False) -> Trigger:
    """A beam search `among` those calls, in what each seed meets. It misses no failure if it needs `every` one."""
    failing, passing = among & ledger.failing, among & ledger.passing
    fails, passes = failing.bit_count(), passing.bit_count()
    untold = bits_to_pick(fails, passes)

    def enough(calls: int) -> bool:
        return (calls & failing).bit_count() >= (fails if every else _FEWEST)

    def steps(found: Trigger, options: dict[int, tuple[Needs, float]]) -> Iterator[Trigger]:
        for meeting, (needs, more) in options.items():
            calls, price = found.calls & meeting, found.price + more
            hits, misses = (calls & failing).bit_count(), (calls & passing).bit_count()
            if hits * passes > misses * fails:  # or it would tell the passing calls
                saved = untold - price - bits_to_pick(hits, misses) - bits_to_pick(fails - hits, passes - misses)
                if saved > found.saved:
                    yield Trigger(saved, calls, price, found.needs.and_also(needs))

    best = Trigger(0, among)
    for seed in seeds:
        cheapest_last = sorted(ledger.conditions(seed, enough), key=lambda option: -_price(option[0], seed))
        options = {calls & among: (needs, _price(needs, seed)) for needs, calls in cheapest_last}
        beam = [Trigger(0, among)]
        for _ in range(_DEPTH):
            best_last = sorted((step for found in beam for step in steps(found, options)), key=_saved)
            beam = sorted({step.calls: step for step in best_last}.values(), key=_saved)[-_BEAM:]
            best = max([best, *beam], key=_saved)
    return best


def _saved(trigger: Trigger) -> float:
    return trigger.saved


def _price(condition: Needs, seed: Traits) -> float:
    """A feature that shrinking has kept is likely needed."""
    if condition.details:
        return _PRICE * price_of(condition.details[0], seed.core)
    return _PRICE * (0.3 if condition.features & seed.core else 1)
