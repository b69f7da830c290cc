"""The `gtest` export, built with CMake against Debian's GoogleTest."""

import re
import subprocess
from pathlib import Path

import pytest

from boards_support import CASES, FAULTS, HARMLESS, C, exported, judged, log_of, with_fault
from slicecheck.support.errors import InputError
from slicecheck.tools.boards.manifest import read_manifest
from support import make_corpus, require, require_program

pytestmark = pytest.mark.slow

MORE = """
  - {name: far, expect: any, shape: [3], begin: [-2147483648], end: [2147483647], strides: [1], begin_mask: -2147483648}
  - {name: far64, op: slice, shape: [3], begin: [-9223372036854775808], size: [1], index_dtype: int64, expect: invalid}
  - {name: sizes64, op: split_v, shape: [3], axis: 0, size_splits: [1, 2], index_dtype: int64}
  - {name: one, shape: [2], index: "0", expect: any, matrix: {dtype: [complex64, complex128, float64, uint32, uint64]}}
  - {name: tiny, shape: [3], index: "::-1", values: [1e-45, 1e20, -0.0], why: "A comment's end */ \\\\"}
  - {name: DISABLED_x, op: slice, shape: [], begin: [], size: []}
  - {name: disabled-x, op: split, shape: [2], axis: 0, num_splits: 1}
"""


@pytest.fixture(scope="module")
def tests(tmp_path_factory):
    """The folder that holds `export` and `build`."""
    require(Path("/usr/include/gtest/gtest.h").exists(), "GoogleTest: install Debian's libgtest-dev")
    cmake, home = require_program("cmake", "cmake"), tmp_path_factory.mktemp("gtest")
    exported(make_corpus(tmp_path_factory.mktemp("cases"), CASES + MORE), home / "export", "gtest")
    flags = (f"-DKERNEL={C / 'faulty.c'}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror -pedantic")
    for arguments in (("-S", "export", "-B", "build", *flags), ("--build", "build")):
        done = subprocess.run([cmake, *arguments], cwd=home, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return home


def ctest(tests, fault, *flags):
    done = with_fault(fault, "ctest", "--test-dir", "build", *flags, cwd=tests)
    return done.returncode, dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]+(\w+)", done.stdout))


def test_a_right_kernel_passes_one_named_test_for_each_case(tests):
    status, found = ctest(tests, "")
    assert status == 0 and set(found.values()) == {"Passed"}
    assert {"Small.box_int8", "Small.past_end", "Small.disabled_x", "Small.disabled_x_2"} < set(found)
    assert len(found) - 1 == sum(not item.place.left_out for item in read_manifest(tests / "export").items)
    assert "Slice(/*begin*/ {1, 2}, /*size*/ {2, -1})" in (tests / "export/slicecheck_test.cc").read_text()


@pytest.mark.parametrize("fault", ["traps", "exits"])
def test_a_death_hides_no_other_test(tests, fault):
    status, found = ctest(tests, fault, "-R", "box|All")
    assert status and [name for name in found if found[name] == "Passed"] == ["Small.box_float32", "Small.box_int32"]
    assert len(found) == 4


@pytest.mark.parametrize("fault", [*HARMLESS, *FAULTS])
def test_it_fails_the_cases_that_import_fails(tests, program, read, fault):
    done = with_fault(fault, tests / "build/slicecheck_test", "--gtest_filter=-*.far64:*.disabled_x")
    failed = {
        re.sub(r"\W+", "_", id).strip("_") for id, result in read(log_of(program, fault)).items() if result.failed
    }
    assert set(re.findall(r"FAILED  \] Small\.(\w+)", done.stdout)) == failed
    assert done.returncode == (fault in FAULTS)


def test_what_only_several_calls_show(tests):
    assert ctest(tests, "keeps-indices", "-R", "runtime") == (8, {"Small.columns_runtime": "Failed"})
    status, found = ctest(tests, "wrong-on-5th-call", "-R", "box|All")
    assert status and [name for name in found if found[name] != "Passed"] == ["AllCasesInOneProcess"]


def test_a_refusal_counts_only_with_its_control(tests):
    assert ctest(tests, "no-float", "-R", "past_end")[1] == {"Small.past_end": "Skipped"}


def test_skips_alone_do_not_pass(tests):
    command = ("env", "SLICECHECK_NEED_PASS=1", tests / "build/slicecheck_test", "--gtest_filter=*box*:*uneven")
    done = with_fault("unsupported", *command)
    assert done.returncode == 1 and "no valid case passed" in done.stdout


def test_there_is_nothing_to_import(tests):
    with pytest.raises(InputError, match="run it with ctest"):
        judged(tests / "export", tests / "build")
