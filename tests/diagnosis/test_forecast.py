"""Whether a bug would have struck some other calls too."""

import numpy as np
import pytest

from slicecheck import Crashed
from slicecheck.adapters.reference import run as right
from slicecheck.diagnosis.forecast import share_struck
from slicecheck.diagnosis.traits import traits_of
from studies import ALL_FAULTS, Study, chosen


@pytest.fixture(scope="module")
def calls():
    return [traits_of(entry.case) for entry in chosen(op=("strided_slice",), dtype=("float32", "int32"))]


def struck(calls, fails, other):
    known = [call for call in calls if not other(call)]
    failing, passing = list(filter(fails, known)), [call for call in known if not fails(call)]
    return share_struck(failing, passing, list(filter(other, calls)))


def either(call):
    return "negative-stride" in call.features or ("shrink" in call.features and call.rank > 2)


def test_calls_that_have_what_a_bug_needs_are_struck_although_no_one_description_fits_it(calls):
    assert struck(calls, either, lambda call: either(call) and call.rank == 4) > 0.9


def test_calls_that_a_second_bug_picks_are_struck_as_often_as_they_have_it_by_chance(calls):
    chance = np.mean([either(call) for call in calls if call.rank == 4])
    assert struck(calls, either, lambda call: call.rank == 4) == pytest.approx(chance, abs=0.1)


def test_it_is_repeatable_and_gives_the_rate_among_calls_that_look_the_same(calls):
    assert struck(calls, either, lambda call: call.rank == 1) == struck(calls, either, lambda call: call.rank == 1)
    assert share_struck(calls[:1] * 3, calls[:1], calls[:1]) == 0.75


def pieces_by_a_shift(crashes):
    """The length is divided by a shift, as if the number of pieces were a power of two."""

    def kernel(call):
        outputs, count = right(call), call.params.num_splits
        if crashes(call, count & count - 1):
            raise Crashed("segmentation fault")
        return [np.concatenate([y, y], call.params.axis) for y in outputs] if count & count - 1 else outputs

    return Study(kernel, chosen(op=("split",), max_elements=30_000), 1500, ALL_FAULTS).causes


def test_a_crash_in_the_largest_of_a_bugs_cases_is_that_bug():
    (cause,) = pieces_by_a_shift(lambda call, uneven: uneven and call.input.nbytes > 4096)
    assert {result.outcome for result in cause.members} == {"wrong", "crash"}


def test_a_crash_in_all_large_cases_is_another_bug():
    assert [cause.outcome for cause in pieces_by_a_shift(lambda call, _: call.input.nbytes > 4096)] == [
        "wrong",
        "crash",
    ]
