"""A kernel may change special values only on the path that it keeps for long inputs."""

import numpy as np
import pytest

from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from sliceoracle.call import legal_windows
from sliceoracle.ops import OPS

SPECIAL = {
    "float32": {0x7F800001, 0x80000000, 1},  # a signalling NaN, -0 and a subnormal
    "float16": {0x7C01, 0x8000, 1},
    "bfloat16": {0x7F81, 0x8000, 1},
    "float64": {0x7FF0000000000001, 1 << 63, 1},
    "int16": {0x8000, 0x7FFF},
    "int8": {0x80, 0x7F},
    "uint8": {0, 0xFF},
}


@pytest.fixture(scope="module")
def long_cases():
    entries = Selection(filter=Filter(klass=("valid",), max_elements=2000)).load(models=False).entries
    return [case for case, _ in entries if case.size >= 256]


@pytest.mark.parametrize(("op", "dtype"), [(op, dtype) for op in OPS for dtype in SPECIAL if dtype in OPS[op].DTYPES])
def test_special_values_are_copied_in_a_long_output(long_cases, op, dtype):
    copied = set()
    for case in (case for case in long_cases if (case.op, case.dtype) == (op, dtype)):
        for window in legal_windows(case.params, case.shape, case.index_dtype):
            if (y := window.take(case.call().input)).size >= 128:
                copied |= set(np.unique(y.view(f"u{y.itemsize}")).tolist())
    assert SPECIAL[dtype] <= copied
