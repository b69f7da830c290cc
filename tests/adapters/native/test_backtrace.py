"""Real crashes in a real library. Each must end the process at once, with its own signal."""

import signal
import subprocess
import sys

import pytest

from slicecheck.workers.backtrace import crash_site
from slicecheck.workers.symbols import short_name
from support import require_program

SOURCE = r"""
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <unistd.h>
int *volatile nowhere;
volatile int zero;
namespace ops { template <class T> static void Copy(T value) { *nowhere = value; } }
static int deeper(int n) { volatile char room[100]; room[0] = n; return deeper(n + 1) + room[0]; }
extern "C" {
static void copy_rows() { memset(nowhere, 1, 100 + zero); }
void in_libc() { copy_rows(); }
void in_template() { ops::Copy<float>(1); }
void in_thread() { std::thread([] { ops::Copy<int>(1); }).join(); }
void in_many_threads() { for (int i = 0; i < 8; i++) std::thread([] { ops::Copy<int>(1); }).detach(); pause(); }
static void copy(int second) { if (second) nowhere[9] = 2; else *nowhere = 1; }
void first_write() { copy(0); }
void second_write() { copy(1); }
void divides() { zero = 5 / zero; }
void traps() { __builtin_trap(); }
void throws() { throw std::runtime_error("uncaught"); }
void raises() { raise(SIGBUS); }
void recurses() { deeper(0); }
void holds_the_heap() {  // with a second thread, `free` aborts while it holds the heap's lock
  std::thread(pause).detach();
  char *p = (char *)malloc(5000), *q = (char *)malloc(5000);
  memset(p, 0xFF, 5100 + zero), free(p), free(q);
}
void smashes_the_stack() { char room[8]; memset(room, 0xA5, 200 + zero); abort(); }
void jumps_nowhere() { ((void (*)())nowhere)(); }
}
"""
# PyDLL keeps the interpreter's lock during the call, as most bindings do.
CALL = (
    "import ctypes, sys, slicecheck.workers.backtrace as b; {}; b.install(); ctypes.PyDLL(sys.argv[1])[sys.argv[2]]()"
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="backtraces are for Linux")


def build(folder, *flags):
    (folder / "source.cc").write_text(SOURCE)
    compiler = require_program("c++", "build-essential")
    words = [compiler, "-w", "-shared", "-fPIC", "-pthread", *flags, "-o", "libcrash.so", "source.cc"]
    subprocess.run(words, cwd=folder, check=True)
    return folder / "libcrash.so"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("a crash's home"))


def crash(library, function, before="pass"):
    words = [sys.executable, "-c", CALL.format(before), library, function]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, cwd=library.parent)
    return -done.returncode, done.stderr


@pytest.mark.parametrize(
    ("function", "number", "site"),
    [
        ("in_libc", signal.SIGSEGV, "copy_rows"),
        ("in_template", signal.SIGSEGV, "ops::Copy"),
        ("in_thread", signal.SIGSEGV, "ops::Copy"),
        ("divides", signal.SIGFPE, "divides"),
        ("traps", signal.SIGILL, "traps"),
        ("throws", signal.SIGABRT, "throws"),
        ("raises", signal.SIGBUS, "raises"),
        ("recurses", signal.SIGSEGV, "deeper"),
        ("holds_the_heap", signal.SIGABRT, "holds_the_heap"),
        ("smashes_the_stack", signal.SIGABRT, "smashes_the_stack"),
    ],
)
def test_a_crash_names_its_site_and_keeps_its_signal(library, function, number, site):
    died_of, log = crash(library, function)
    assert (died_of, crash_site(log)) == (number, f"{site} (libcrash.so)"), log


@pytest.mark.parametrize("function", ["in_many_threads", "jumps_nowhere"])
def test_a_crash_that_is_hard_to_trace_keeps_its_signal(library, function):
    assert crash(library, function)[0] == signal.SIGSEGV


def test_callers_are_listed_up_to_the_interpreter(library):
    lines = crash(library, "in_template")[1].splitlines()
    assert [line.partition(" (libcrash.so+0x")[0] for line in lines[2:]] == [
        "  #0 void ops::Copy<float>(float)",
        "  #1 in_template",
    ]


def test_without_symbols_the_site_is_the_same_in_every_run(tmp_path):
    stripped = build(tmp_path, "-s")
    first, second = (crash_site(crash(stripped, "in_libc")[1]) for _ in range(2))
    assert first == second and first.startswith("the function at libcrash.so+0x")


def test_without_symbols_two_crashes_in_one_function_have_one_site(tmp_path):
    stripped = build(tmp_path, "-s")
    first, second, other = (crash(stripped, name)[1] for name in ("first_write", "second_write", "in_libc"))
    assert crash_site(first) == crash_site(second) != crash_site(other)
    assert first.splitlines()[2] != second.splitlines()[2]


def test_a_function_without_an_unwind_table_does_not_get_the_site_of_the_one_before(tmp_path):
    (tmp_path / "bare.c").write_text(
        "static void one() { *(int *)0 = 1; }\nvoid bare_one() { one(); }\n"
        "static void two() { *(int *)0 = 2; }\nvoid bare_two() { two(); }\n"
    )
    bare = [require_program("cc", "gcc"), "-c", "-fPIC", "-fno-asynchronous-unwind-tables", "bare.c"]
    subprocess.run(bare, cwd=tmp_path, check=True)
    stripped = build(tmp_path, "-s", "bare.o")
    first, second = (crash_site(crash(stripped, name)[1]) for name in ("bare_one", "bare_two"))
    assert first != second and first.startswith("libcrash.so+0x")


def test_the_site_is_found_after_a_line_that_was_not_ended(library):
    log = crash(library, "in_libc", "import os; os.write(2, b'copying')")[1]
    assert log.startswith("copying") and crash_site(log) == "copy_rows (libcrash.so)"


def test_another_handler_is_left_alone(library):
    died_of, log = crash(library, "in_libc", "import faulthandler; faulthandler.enable()")
    assert died_of == signal.SIGSEGV and "Fatal Python error" in log and not crash_site(log)


@pytest.mark.parametrize("reader", ["exit 1", "exec sleep 5 2>&- >&-"], ids=["fails", "hangs"])
@pytest.mark.slow
def test_a_broken_reader_costs_only_the_backtrace(library, write, reader):
    program = write("python", f"#!/bin/sh\n{reader}\n")
    program.chmod(0o755)
    assert crash(library, "throws", f"sys.executable = {str(program)!r}")[0] == signal.SIGABRT


@pytest.mark.parametrize(
    ("function", "short"),
    [
        ("void nnfw::cker::Split<std::pair<int, int> >(Shape const&, int*) const", "nnfw::cker::Split"),
        ("(anonymous namespace)::Eval(Context*) [clone .cold]", "Eval"),
        ("copy.constprop.0", "copy"),
    ],
)
def test_a_site_leaves_out_types(function, short):
    assert short_name(function) == short


def test_a_backtrace_begins_a_line_of_its_own(library):
    _, log = crash(library, "traps", before="import os; os.write(2, b'last words')")
    assert log.splitlines()[:2] == ["last words", "slicecheck: crashed in traps (libcrash.so)"]
