"""What adapters add to native runtimes, so that none is blamed or credited for our harness."""

import ctypes.util
import os
import subprocess
import sys

import pytest

from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from support import make_corpus, require, require_module, results

CASES = """
op: strided_slice
shape: [4, 7]
cases:
  - {name: late, index: "1:, ::2", index_mode: runtime}
  - {name: late-split, op: split, axis: 0, num_splits: 2, index_mode: runtime}
  - {name: uint8, op: slice, dtype: uint8, begin: [1, 2], size: [2, -1]}
  - {name: plain-int16, dtype: int16, quantization: none, index: "1:, ::2"}
  - {name: resized, op: slice, begin: [1, 1], size: [-1, -1], context: resized-up}
  - {name: other-rank, op: split, shape: [2, 4, 6], axis: -1, num_splits: 2, context: resized-rank}
  - {name: two-inputs, op: slice, begin: [1, 1], size: [2, 3], context: [before-sub, reversed-inputs]}
  - {name: overrun, shape: [7], begin: [0], end: [0], strides: [1], end_mask: 1, shrink_axis_mask: 1}
  - {name: no-room, op: slice, shape: [4], begin: [5], size: [-1], expect: invalid}
"""
RECYCLED = """
import ctypes
from slicecheck.adapters.runtimes import heap
from slicecheck.workers.worker import Restart
from sliceoracle.call import Call, lower, np
from sliceoracle.ops.slice import Slice
try:
    heap.reach_small_blocks()
except Restart as restart:
    raise SystemExit(restart.environment["GLIBC_TUNABLES"])
libc = ctypes.CDLL(None)
libc.malloc.restype = ctypes.c_void_p
with heap.poisoned_heap(lower(Call(np.zeros(1), Slice((0,), (1,))))):
    libc.free(ctypes.c_void_p(libc.malloc(64)))
    print(ctypes.string_at(libc.malloc(64), 64).hex())
"""


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    return settings.selection(str(make_corpus(tmp_path_factory.mktemp("native"), CASES))).load().entries


def run(adapter, module, entries):
    require_module(module, f'pip install ".[{adapter}]"')
    with Runner(Setup(adapter, jobs=1)) as runner:
        return {result.id.removeprefix("small/"): result for result in runner.run(entries)}


def test_onert_is_judged_on_its_kernels(entries):
    found = run("onert", "onert", entries)
    assert {name: (r.outcome, r.reason) for name, r in found.items() if r.outcome != "pass"} == {
        "overrun": ("wrong", "out-of-bounds"),
        "no-room": ("accepted", ""),  # it works out a length of -1, and then refuses our buffer
    }


def test_micro_takes_whole_models_at_their_declared_shapes(entries):
    found = run("tflm", "tflite_micro", entries)
    assert [found[name].outcome for name in ("two-inputs", "resized", "late")] == ["pass", "pass", "refused"]
    assert "Non-constant" in found["late"].log


def test_the_heap_poison_reaches_a_small_block_that_is_recycled():
    def python(tunables):
        environment = os.environ | {"GLIBC_TUNABLES": tunables}
        return subprocess.run([sys.executable, "-c", RECYCLED], env=environment, capture_output=True, text=True)

    asked = python("glibc.malloc.arena_max=2").stderr.strip()
    assert asked.startswith("glibc.malloc.arena_max=2:")
    assert python(asked).stdout.strip() == "a5" * 64


OVERRUNS = """
    import ctypes
    import numpy as np
    from slicecheck.adapters.reference import run as reference
    from slicecheck.adapters.runtimes.heap import check_block_ends

    class Kernel:
        def __init__(self, checked=False):
            if checked:
                check_block_ends()

        def run(self, call):
            block = np.empty(2001, np.uint8)
            if call.op == "split_v":
                mark = ctypes.c_ubyte.from_address(block.ctypes.data + 2001)
                mark.value ^= 0xFF
                block[:] = mark.value  # glibc looks further back for its mark, and stale bytes could match it
            del block
            return reference(call)
"""


@pytest.mark.parametrize(
    ("checked", "failures"), [(False, set()), (True, {"small/thirds[float32]", "small/thirds[int8]"})]
)
@pytest.mark.parametrize("preloaded", ["", "libm.so.6"])
def test_the_heap_check_shows_a_write_that_leaves_the_outputs_right(
    cli, write, small, tmp_path, monkeypatch, checked, failures, preloaded
):
    monkeypatch.setenv("LD_PRELOAD", preloaded)
    require(ctypes.util.find_library("c_malloc_debug"), "glibc 2.34 or later")
    write("kernel.py", OVERRUNS)
    cli("run", "kernel.py:Kernel", f"--option=checked={checked}", "--cases", small, "--class=valid", "--out=out")
    assert {id for id, result in results(tmp_path / "out").items() if result["outcome"] != "pass"} == failures
