"""What a neighbour computes from a misread piece is traced back to the misreading."""

import pytest

from slicecheck.adapters.host import kernel_of
from slicecheck.results.misreadings import MISREADINGS
from slicecheck.strength.catalogue import FaultyOptimiser
from sliceoracle.witness import ask_rules
from studies import Study, corpus


def study(fault, *contexts, calls=0):
    entries = [e for e in corpus() if set(contexts) & set(e.case.context) and e.case.size < 200]
    return Study(kernel_of(FaultyOptimiser(fault)), entries, calls)


@pytest.mark.parametrize(
    ("fault", "contexts", "name"),
    [
        ("convolution-loses-offset", ["before-conv-same"], "from-origin"),
        ("convolution-reads-view-as-dense", ["before-conv-same"], "gapless"),
        ("view-loses-stride", ["before-add", "before-relu"], "unstrided"),
        ("view-loses-reversal", ["before-add", "before-relu"], "unreversed"),
    ],
)
def test_a_cause_and_its_failures_name_the_misreading(fault, contexts, name):
    words = f"as if {MISREADINGS[name].words}"
    cause = max(study(fault, *contexts, calls=600).causes, key=lambda cause: len(cause.members))
    assert cause.pattern.startswith(words)
    assert any(result.detail.pattern[name] and result.detail.text.endswith(words) for result in cause.members)


def test_one_wrong_element_names_no_misreading_since_it_fits_by_chance():
    (cause,) = study("stays-packed-in-first-group", "after-conv-1x1", calls=600).causes
    assert cause.example.detail.pattern["from-origin"] and "as if" not in cause.example.detail.text


def test_another_mistake_gets_none_of_these_names():
    failures = [r for r in study("view-moved-to-first-operand", "swapped").results if r.failed]
    assert len(failures) > 20 and all(r.detail.pattern == dict.fromkeys(MISREADINGS, False) for r in failures)
    assert not any("as if" in r.detail.text for r in failures)


def test_a_misread_shape_that_no_reshape_could_take_is_no_error():
    def one_off(call):
        outputs = ask_rules(call)
        return [y + 1 for y in outputs] if call.context and "without-operator" not in call.context else outputs

    entries = [e for e in corpus() if "before-new-shape" in e.case.context]
    assert all(r.failed and not any(r.detail.pattern.values()) for r in Study(one_off, entries, 0).results)
