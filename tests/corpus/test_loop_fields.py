"""A copy's loops have fields, and a kernel may keep any one of them in too few bits."""

from collections import defaultdict

import pytest

from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.loops import nest
from sliceoracle.call import legal_windows
from sliceoracle.ops import OPS

DTYPES = ("float32", "int8")


def fields(window, shape):
    """Of the two innermost loops that repeat, once axes are merged. Steps count elements."""
    loops = nest(window, shape)
    written = loops.pop(0)[0] if loops and loops[0][1] == 1 else 1
    of = "runs" if written > 1 else "elements"
    for place, (count, step) in zip(("inner", "outer"), loops, strict=False):
        yield f"{place} count of {of}", count
        yield f"{place} step of {of}{' down' * (step < 0)}", abs(step)
        if written > 1:
            yield f"{place} output step of {of}", written
        written *= count


@pytest.fixture(scope="module")
def greatest():
    found = defaultdict(lambda: defaultdict(int))
    for case, golden in Selection().load(models=False).entries:
        if golden.klass == "valid" and case.dtype in DTYPES and case.size:
            windows = [
                window for window in legal_windows(case.params, case.shape, case.index_dtype) if all(window.axes)
            ]
            for name, value in (field for window in windows for field in fields(window, case.shape)):
                found[case.op, case.dtype][name] = max(found[case.op, case.dtype][name], value)
    return found


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("op", "count"), [("slice", 11), ("strided_slice", 15), ("split", 5), ("split_v", 5)])
def test_every_field_passes_8_bits(greatest, op, count, dtype):
    assert len(greatest[op, dtype]) == count
    assert [name for name, value in greatest[op, dtype].items() if value < 256] == []


@pytest.mark.parametrize("op", OPS)
def test_every_inner_step_passes_16_bits_in_bytes(greatest, op):
    steps = {name: value for name, value in greatest[op, "float32"].items() if "inner" in name and "step" in name}
    # SPLIT would need 16,384 outputs for such a column, and its output's step is at most half of the input's.
    beyond = ["inner output step of runs", "inner step of elements"] if op == "split" else []
    assert sorted(name for name, value in steps.items() if 4 * value < 65536) == beyond
