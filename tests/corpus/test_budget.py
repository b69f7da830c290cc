from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from slicecheck.corpus import budget_traits
from slicecheck.corpus.budget import ORDER_FILE, early, strongest
from slicecheck.corpus.profiles import load_profile
from slicecheck.corpus.selection import Selection
from slicecheck.strength.catalogue import FAULTS
from slicecheck.strength.order import COUNT, order_text
from slicecheck.strength.score import score
from slicecheck.tools.sweep.draw import draw, draw_in_context
from sliceoracle.ops import OPS
from support import make_corpus

UNCONFINED = [replace(fault, by_dtype=False, by_rank=False) for fault in FAULTS]


@pytest.fixture(scope="module")
def bundled():
    return Selection().load().entries


@pytest.fixture(scope="module")
def micro(bundled):
    profile = load_profile("micro")
    return [e for e in bundled if e.case.edition == 1 and profile.accepts(e.case, e.golden.klass)]


@pytest.fixture(scope="module")
def chosen(micro):
    return strongest(micro, 300)


def ids(entries):
    return [entry.case.id for entry in entries]


@pytest.mark.slow
def test_each_operator_keeps_its_dtypes_and_ranks(micro, chosen):
    def paths(entries):
        return {(case.op, path) for case, _ in entries for path in (case.dtype, len(case.shape))}

    assert len(set(ids(chosen))) == 300
    assert paths(chosen) == paths(micro) >= {("slice", "bool")}


def test_a_tiny_budget_has_every_dtype_and_rank_first(micro, chosen):
    for key in (lambda case: case.op, lambda case: case.dtype, lambda case: len(case.shape)):
        assert {key(case) for case, _ in chosen[:12]} == {key(case) for case, _ in micro}


@pytest.mark.slow
def test_300_cases_catch_nearly_all_that_micro_does(chosen):
    """All of `micro` catches 695."""
    result = score(chosen, UNCONFINED)
    assert len(result.variants) - len(result.survivors) >= 688


def test_the_choice_owes_nothing_to_the_order_and_grows_by_adding(micro, chosen):
    assert ids(strongest(micro[::-1], 100)) == ids(chosen[:100])


def test_traits_owe_nothing_to_the_cases_that_were_looked_at_before(micro):
    def afresh(entries):
        for function in vars(budget_traits).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()
        return {case.id: budget_traits.traits(case, golden.klass) for case, golden in entries}

    assert afresh(micro) == afresh(micro[::-1])


@pytest.mark.parametrize("drawn", [draw, draw_in_context])
def test_any_call_has_traits(drawn):
    """Empty windows, scalars and illegal parameters included."""
    rng = Random(0)
    assert all(budget_traits.traits(drawn(rng, list(OPS), (), range(7)), "valid") for _ in range(500))


def test_ones_own_cases_of_every_class_are_ranked(small):
    entries = Selection((str(small),)).load().entries
    assert Counter(ids(strongest(entries, 1000))) == Counter(ids(entries))
    assert {case.op for case, _ in strongest(entries, 5)} == {case.op for case, _ in entries}
    assert strongest([], 3) == []


def test_a_mix_gets_cases_in_a_context_beside_the_others(bundled, small):
    settled = [entry for entry in bundled if entry.case.edition <= 3]  # or each new case would draw another sample
    mix = [*settled[::10], *Selection((str(small),)).load().entries]
    chosen = strongest(mix, 200)
    assert 30 < sum(bool(case.context) for case, _ in chosen) < 100
    assert {case.dtype for case, _ in chosen} == {case.dtype for case, _ in mix}
    assert any(case.id.startswith("small/") for case, _ in chosen)


def test_a_case_that_shows_more_or_is_smaller_wins(tmp_path):
    cases = """
    op: slice
    cases:
      - {name: large, shape: [900000], begin: [2], size: [3]}
      - {name: little, shape: [9], begin: [2], size: [3]}
      - {name: blind, shape: [9], begin: [2], size: [0]}
    """
    assert ids(strongest(Selection((str(make_corpus(tmp_path, cases)),)).load().entries, 1)) == ["small/little"]


@pytest.mark.slow
def test_the_early_cases_are_up_to_date_and_sort_first(bundled):
    stored = ORDER_FILE.read_text(encoding="utf-8")
    assert stored == order_text(bundled), "run `python -m slicecheck.strength.order`"
    first = stored.splitlines()[1:]
    assert len(first) == COUNT
    assert ids(sorted(bundled, key=early)) == first + [id for id in ids(bundled) if id not in first]
