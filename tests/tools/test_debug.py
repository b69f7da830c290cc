"""`slicecheck debug`, alone and under real debuggers."""

import os
import signal
import subprocess
import sys

import pytest

from support import ROOT, require_program

KERNEL = """
    #include "slicecheck.h"
    const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "", 0, 0};
    static int64_t third(slicecheck_indices indices) { return ((const volatile int32_t *)indices.data)[2]; }
    int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *p) {
      third(p->begin);
      return SLICECHECK_REFUSED;
    }
"""
ADAPTERS = """
    import os
    import slicecheck
    from slicecheck.adapters import reference
    from slicecheck.workers.worker import Restart

    class Kernel:
        def __init__(self, fault=""):
            self.fault = fault
            if fault == "restarts" or (fault == "needs-variable" and "NEEDED" not in os.environ):
                raise Restart({"NEEDED": "1"})
            print("pid", os.getpid())

        def run(self, call):
            if self.fault == "stops":
                breakpoint()
            if self.fault in ("Refused", "Unsupported"):
                raise getattr(slicecheck, self.fault)("no")
            if self.fault == "raises":
                raise KeyError("oops")
            return [-y for y in reference.run(call)] if self.fault == "negates" else reference.run(call)

        def close(self):
            print("closed")
"""


@pytest.fixture
def debug(small, tmp_path, write):
    write("adapters.py", ADAPTERS)

    def debug(adapter, case, *flags, under=(), typed=""):
        words = [*under, sys.executable, "-m", "slicecheck", "debug", adapter, f"small/{case}", "--cases", small]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        environment = {**os.environ, "PYTHONBREAKPOINT": "", "DEBUGINFOD_URLS": ""}
        with subprocess.Popen([*words, *flags], cwd=tmp_path, env=environment, text=True, **pipes) as process:
            said = process.communicate(typed, timeout=300)[0]
        return process.returncode, said.replace(f"pid {process.pid}\n", "the same process\n")

    return debug


@pytest.fixture
def library(tmp_path, write):
    def library(*flags):
        write("kernel.c", KERNEL)
        words = [
            require_program("cc", "build-essential"),
            "-g",
            "-shared",
            "-fPIC",
            *flags,
            "-o",
            "libk.so",
            "kernel.c",
        ]
        subprocess.run([*words, f"-I{ROOT}/conformance/slicecheck/include"], cwd=tmp_path, check=True)
        return "./libk.so"

    return library


@pytest.mark.parametrize(
    ("fault", "case", "status", "said"),
    [
        ("", "box[int8]", 0, "\npass"),
        ("", "past-end", 0, "\npass"),
        ("", "lost-entry", 0, "\ndisputed"),
        ("needs-variable", "box[int8]", 0, "starting again, with NEEDED set"),
        ("negates", "box[int32]", 1, "\nwrong: output 0 at [0, 0]"),
        ("Unsupported", "box[int8]", 1, "\nskipped: no"),
        ("Refused", "past-end", 1, "\ninconclusive: its control"),
        ("raises", "box[int8]", 1, 'adapters.py", line'),
    ],
)
@pytest.mark.slow
def test_the_status_says_whether_the_case_passes(debug, fault, case, status, said):
    found, output = debug("adapters.py:Kernel", case, "--option", f"fault={fault}")
    assert found == status and said in output, output
    assert "the same process" in output and "closed" in output


def test_a_disputed_case_can_be_held_to_the_interpreter(debug):
    status, said = debug("adapters.py:Kernel", "lost-entry", "--disputed", "interpreter")
    assert status == 1 and "\nwrong" in said


def test_endless_restarts_are_an_error(debug):
    status, said = debug("adapters.py:Kernel", "row", "--option", "fault=restarts")
    assert status == 2 and "keeps asking for a restart with NEEDED" in said


def test_pdb_stops_in_a_python_kernel(debug):
    status, said = debug("adapters.py:Kernel", "box[int8]", "--option", "fault=stops", typed="p call.params.size\nc\n")
    assert status == 0 and "(Pdb) (2, -1)" in said, said


@pytest.mark.slow
def test_gdb_stops_at_a_breakpoint_and_then_at_the_crash(debug, library):
    commands = ["set breakpoint pending on", "tbreak slicecheck_slice", "run", "p p->begin.count", "continue", "bt 2"]
    gdb = [require_program("gdb", "gdb"), "-nx", "-batch", *(f"--eval-command={line}" for line in commands), "--args"]
    _, said = debug(library(), "box[int8]", under=gdb)
    assert "$1 = 2" in said and "SIGSEGV" in said, said
    assert "in third (indices=...) at kernel.c:4" in said and "in slicecheck_slice" in said


def test_without_a_debugger_a_crash_prints_a_backtrace(debug, library):
    status, said = debug(library(), "box[int8]")
    assert status == -signal.SIGSEGV and "crashed in third (libk.so)" in said


def test_a_sanitized_library_gets_its_runtime(debug, library):
    status, said = debug(library("-fsanitize=address"), "box[int8]")
    assert status == 1 and "AddressSanitizer" in said and "kernel.c:4" in said, said
    assert "slicecheck: crashed" not in said


def test_a_kernel_is_never_given_a_case_in_a_context(cli, write):
    write("kernel.py", "def run(call): return [call.input]")
    done = cli("debug", "kernel.py:run", "contexts/known-bugs/layout[float32]")
    assert done.returncode == 2 and "needs a whole model" in done.stderr
