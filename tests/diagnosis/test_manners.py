"""Which messages and crashes come from one line of a kernel."""

import pytest

from slicecheck.diagnosis.manners import evidence, manner
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result


def result(outcome, message="", log=""):
    return Result(
        id="a", klass="valid", op="slice", dtype="int8", shape=(2,), outcome=outcome, message=message, log=log
    )


def refusal(message, log=""):
    return manner(result(Outcome.REFUSED, message, log))


def crash(site, words=""):
    return manner(result(Outcome.CRASH, log=f"{words}\nslicecheck: crashed in {site} (libkernel.so)\n"))


def test_a_failed_check_is_known_by_its_line_and_not_by_the_model_that_it_dumps():
    text = "Check 'rank > 0' failed at src/shapes.hpp:{}: while validating {}"
    first, second = (refusal(text.format(66, node)) for node in ("Slice(Parameter f32[])", "Slice(Convert, Constant)"))
    assert first == second != refusal(text.format(67, "Slice(Parameter f32[])"))


def test_a_handler_that_names_its_own_line_is_known_by_the_reason():
    assert refusal("delegate.cc:482 failed: no such type") != refusal("delegate.cc:482 failed: too many axes")


def test_checks_that_name_no_line_are_known_by_all_their_words():
    text = "check failed while the kernel was being prepared: "
    assert refusal(text + "no such type") != refusal(text + "too many axes")


def test_the_name_of_an_output_does_not_count():
    assert len({refusal(f"cannot import ({name})") for name in ("output0", "output1_pre", "piece", "piece_6")}) == 1
    assert refusal("the input is too large") != refusal("the output is too large")


@pytest.mark.parametrize(
    "quotes",
    [
        ("3x4", "5", "1x2x3x4"),
        ("tensor<0xf32>", "tensor<2x3xcomplex<f32>>", "tensor<7x!quant.uniform<i8:f32, 2.5e-01:3>>"),
        ('["output0"(model.tflite)]', '["output0"(model.tflite), "output1"(model.tflite)]'),
    ],
)
def test_a_quoted_shape_type_or_list_of_outputs_does_not_count(quotes):
    assert len({refusal(f"cannot lower {quote} as an operand") for quote in quotes}) == 1
    assert refusal(f"cannot lower {quotes[-1]} as an operand") != refusal(f"cannot lower {quotes[-1]} as a result")


def test_a_long_line_of_the_log_counts_whole_although_only_its_start_is_shown():
    lines = [f"at {time} s: {'words ' * 40}the end" for time in (1, 1000)]
    assert refusal("status 1", lines[0]) == refusal("status 1", lines[1]) != refusal("status 1", lines[0] + " of it")
    assert "the end" not in evidence(result(Outcome.REFUSED, "status 1", lines[0]))


@pytest.mark.parametrize(
    "words", ["double free or corruption (out)", "malloc(): invalid size (unsorted)", "corrupted double-linked list"]
)
def test_damage_to_the_heap_is_one_manner_wherever_it_is_noticed(words):
    assert crash("release", words) == crash("resize", "free(): invalid pointer") != crash("release")
