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


def test_a_failed_check_is_known_by_its_words_and_not_by_the_model_that_it_dumps():
    text = "Check '{}' failed at src/shapes.hpp:66: while validating node 'Slice({}) -> (dynamic)' with name 'Slice_1'"
    first, second = (refusal(text.format("rank > 0", node * 9)) for node in ("Parameter[], ", "Convert, Constant, "))
    assert first == second != refusal(text.format("axis > 0", "Parameter[], " * 9))


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("delegate.cc:482 {}; check the log for details", ("no such type", "too many axes")),
        ("status.h:77 Check failed: status.ok() INVALID_ARGUMENT: tensor {}", ("type unsupported", "rank too high")),
        ("begin<{} node->inputs", ("0 is not supported in", "end is required for")),
    ],
)
def test_a_common_handler_does_not_hide_the_reason(text, reasons):
    assert len({refusal(text.format(reason)) for reason in reasons}) == 2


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


def test_a_kernels_own_allocator_is_not_taken_for_glibc():
    assert crash("copy_rows", "arena_malloc(): invalid size") != crash("resize", "arena_malloc(): invalid size")
