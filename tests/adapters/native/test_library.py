"""Shared libraries, built with a real compiler: the example, and kernels that are broken on purpose."""

import ctypes
import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from slicecheck.adapters.host import answer
from slicecheck.adapters.loading import load_adapter
from slicecheck.adapters.native import header
from slicecheck.results.result import result_of
from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from slicecheck.tools.shrink.confirm import reproduce, reproduce_in_c, try_script
from slicecheck.tools.shrink.program import try_program
from sliceoracle.dtypes import DTYPES
from sliceoracle.errors import Unsupported
from support import ROOT, make_corpus, require_program, results

INCLUDE = ROOT / "conformance/slicecheck/include"
EXAMPLE = ROOT / "conformance/slicecheck/tools/scaffolds/c/kernel.c"

CASES = """
op: slice
shape: [7]
cases:
  - {name: tail, dtype: int32, begin: [2], size: [5]}
  - {name: like-poison, dtype: uint8, begin: [0], size: [4], values: [165, 90, 165, 90, 195, 60, 231]}
  - {name: nibbles, dtype: int4, begin: [1], size: [3]}
  - {name: past-end, dtype: int32, begin: [3], size: [5], expect: invalid}
  - {name: at-run-time, dtype: int32, begin: [2], size: [3], index_mode: runtime}
  - {name: halves, op: split, shape: [4], axis: 0, num_splits: 2}
"""

# A rank-1 SLICE, with one fault that the environment switches on, so that one build serves every test.
BROKEN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "slicecheck.h"
#ifndef INFO
#define INFO SLICECHECK_VERSION, "broken", 0, 0
#endif
#define FAULT(name) (getenv("FAULT") && !strcmp(getenv("FAULT"), name))
const slicecheck_kernel_info slicecheck_kernel = {INFO};
static volatile char sink;

int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *p) {
  int32_t width = call->element_bits / 8, begin = slicecheck_index(p->begin, 0), size = slicecheck_index(p->size, 0);
  if (call->runtime_indices) {
    static const void *seen;
    static int32_t calls, kept;
    if (FAULT("caches-first") ? !calls : p->begin.data != seen) kept = begin;
    if (FAULT("caches-first") || FAULT("caches-by-address")) begin = kept;
    seen = p->begin.data, calls++;
    if (begin != 2 && FAULT("refuses-decoy")) return SLICECHECK_REFUSED;
    if (begin != 2 && FAULT("skips-decoy")) return SLICECHECK_UNSUPPORTED;
    if (begin != 2 && FAULT("overruns-decoy")) ((char *)call->outputs[0].data)[size * width] = 0;
    if (begin != 2 && FAULT("dies-on-decoy")) abort();
  }
  if (FAULT("index-decides-writing") && slicecheck_index(p->begin, 1) < 0) return SLICECHECK_OK;
  if (FAULT("shape-decides-writing") && call->input.shape[-1] < 0) return SLICECHECK_OK;
  if (FAULT("index-decides-claim") && slicecheck_index(p->begin, 1)) return SLICECHECK_UNSUPPORTED;
  if (FAULT("index-decides-overrun") && slicecheck_index(p->size, 1)) ((char *)call->outputs[0].data)[-1] = 0;
  if (FAULT("refuses-all")) return call->message = "not today", SLICECHECK_REFUSED;
  int32_t shape[2] = {size, 1};
  char *in = call->input.data, *out;
  size_t n = size * width;
  if (begin + size > call->input.shape[0] && !FAULT("trusting")) return call->message = "too long", SLICECHECK_REFUSED;
  if (FAULT("short-shape")) shape[0]--, n -= width;
  if (FAULT("huge-shape")) shape[0] = INT32_MAX;
  if (FAULT("negative-shape")) shape[0] = -1;
  if (!FAULT("no-shape") && !call->set_shape(call, FAULT("bad-output"), 1 + FAULT("extra-axis"), shape)) {
    return SLICECHECK_REFUSED;
  }
  out = call->outputs[0].data;
  if (!width) {
    for (int i = 0; i < size - FAULT("short"); i++) {
      int nibble = in[(begin + i) / 2] >> (begin + i) % 2 * 4 & 15, shift = i % 2 * 4;
      out[i / 2] = (out[i / 2] & ~(15 << shift)) | nibble << shift;
    }
    return SLICECHECK_OK;
  }
  if (FAULT("needs-alignment") && ((uintptr_t)in | (uintptr_t)out) % 16) return SLICECHECK_REFUSED;
  if (FAULT("rounds-address")) in -= (uintptr_t)in % 16;
  if (FAULT("short")) n -= width;
  if (FAULT("short-byte")) n -= 1;
  if (FAULT("overrun")) n += width;
  if (FAULT("shifted")) begin++;
  if (FAULT("from-start")) begin = 0;
  memcpy(out, in + begin * width, n);
  if (FAULT("underrun")) out[-1] = 0;
  if (FAULT("far")) out[n + 2000] = 0;
  if (FAULT("poison-overrun")) out[n] = (char)0xE7;
  if (FAULT("input")) in[5] = 0;
  if (FAULT("past-input")) in[7 * width] = 0;
  if (FAULT("index")) *(int32_t *)p->size.data = 0;
  if (FAULT("input-shape")) *(int32_t *)call->input.shape = 0;
  if (FAULT("peek")) sink = in[7 * width + 3];
  if (FAULT("peek-before")) sink = in[-1];
  if (FAULT("peek-index")) sink = (char)slicecheck_index(p->begin, 1);
  if (FAULT("abort")) puts("last words"), abort();
  return FAULT("status") ? -1 : SLICECHECK_OK;
}
"""


def build(folder, source, *flags, name="libkernel.so", compiler="cc"):
    require_program(compiler, "build-essential")
    (folder / "source.c").write_text(source)
    command = [compiler, "-shared", "-fPIC", f"-I{INCLUDE}", *flags, "-o", name, "source.c"]
    subprocess.run(command, cwd=folder, check=True)
    return str(folder / name)


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    corpus = settings.selection(str(make_corpus(tmp_path_factory.mktemp("c"), CASES, "c"))).load()
    return {entry.case.id.removeprefix("c/"): entry for entry in corpus.entries}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    return build(tmp_path_factory.mktemp("broken"), BROKEN)


def here(adapter, entry):
    """Judges a case in this process, which is quicker where the kernel cannot crash."""
    return result_of(entry, answer(load_adapter(adapter, {}).run, entry.case))


def isolated(adapter, entry):
    with Runner(Setup(adapter, jobs=1)) as runner:
        return runner.result(entry)


def test_the_example_passes_every_fixed_width_case(cli, tmp_path):
    build(tmp_path, EXAMPLE.read_text(), "-O2", "-fsanitize=undefined", "-fno-sanitize-recover=all")
    done = cli("run", "libkernel.so", "--out", "out")
    assert done.returncode == 0, done.stdout + done.stderr
    found = results(tmp_path / "out").values()
    for result in found:
        wanted = "skipped" if result["dtype"] == "string" else "disputed" if result["class"] == "disputed" else "pass"
        assert (result["outcome"], result.get("shapes_checked", True)) == (wanted, True), result
        assert "log" not in result
    assert {result["dtype"] for result in found} >= {"int4", "int8", "float32", "string"}
    assert json.loads((tmp_path / "out/results.json").read_text())["adapter"]["version"] == "example"


@pytest.mark.parametrize("language", [("cc", "-std=c99"), ("c++", "-xc++", "-std=c++11")], ids=["c", "c++"])
@pytest.mark.slow
def test_the_example_builds_strictly_and_exports_its_names(tmp_path, entries, language):
    flags = ("-Wall", "-Wextra", "-Werror", "-pedantic", "-fvisibility=hidden", *language[1:])
    library = build(tmp_path, EXAMPLE.read_text(), *flags, name="libk.so.1.2", compiler=language[0])
    assert {here(library, entry).outcome for entry in entries.values()} == {"pass"}


@pytest.mark.parametrize(("second", "verdict"), [("-O0", "CONFORMS"), ("-O1", "PARTIAL: the shards ran 2 different")])
def test_shards_of_two_builds_do_not_vouch_for_either(cli, tmp_path, small, second, verdict):
    for shard, flag in (1, "-O0"), (2, second):
        build(tmp_path, EXAMPLE.read_text(), flag)
        cli("run", "libkernel.so", "--cases", small, "--dtype=float32", f"--shard={shard}/2", f"--out=s{shard}")
    done = cli("report", "s1", "s2")
    assert done.returncode == 0 and f"Verdict: {verdict}" in done.stdout


def test_the_header_and_its_mirror_agree(tmp_path):
    structs = {"call": header.CCall, "tensor": header.CTensor, "indices": header.CIndices}
    structs |= {"kernel_info": header.KernelInfo} | {
        f"{op}_params": header.params_struct(op) for op in header.OPERATORS
    }
    facts = {"SLICECHECK_VERSION": header.VERSION, "SLICECHECK_REFUSED": header.REFUSED}
    facts |= {f"SLICECHECK_{name.upper()}": dtype.code for name, dtype in DTYPES.items() if dtype.bits}
    for name, struct in structs.items():
        facts[f"sizeof(slicecheck_{name})"] = ctypes.sizeof(struct)
        facts |= {f"offsetof(slicecheck_{name}, {key})": getattr(struct, key).offset for key, _ in struct._fields_}
    checks = "".join(f'_Static_assert({fact} == {value}, "{fact}");\n' for fact, value in facts.items())
    build(tmp_path, '#include "slicecheck.h"\n' + checks)


def test_a_right_kernel_passes_whatever_its_values_look_like(broken, entries):
    found = {name: here(broken, entry) for name, entry in entries.items()}
    halves = found.pop("halves")
    assert (halves.outcome, halves.message) == ("skipped", "the library has no slicecheck_split")
    assert {(result.outcome, result.shapes_checked) for result in found.values()} == {("pass", True)}
    assert found["past-end"].message == "too long"


@pytest.mark.parametrize(
    ("fault", "case", "outcome", "reason", "message"),
    [
        ("short", "tail", "wrong", "unwritten", r"1 of 5 elements of output 0 unwritten, the first at \[4\]"),
        ("short", "like-poison", "wrong", "unwritten", r"1 of 4 .* \[3\]"),
        ("short", "nibbles", "wrong", "unwritten", r"1 of 3 .* \[2\]"),
        ("short-byte", "tail", "wrong", "unwritten", r"\[4\]"),
        ("overrun", "tail", "wrong", "out-of-bounds", "past the end of output 0, at byte 20 of 20"),
        ("poison-overrun", "tail", "wrong", "out-of-bounds", "past the end of output 0"),
        ("underrun", "tail", "wrong", "out-of-bounds", "before the start of output 0, at byte -1"),
        ("far", "tail", "wrong", "out-of-bounds", "at byte 2020"),
        ("past-input", "tail", "wrong", "out-of-bounds", "past the end of input"),
        ("input", "like-poison", "wrong", "input-changed", "changed input, at byte 5"),
        ("index", "tail", "wrong", "input-changed", "changed size"),
        ("input-shape", "tail", "wrong", "input-changed", "changed the input's shape"),
        ("shifted", "tail", "wrong", "values", r"at \[4\] was read from outside the input"),
        ("from-start", "tail", "wrong", "values", ""),
        ("rounds-address", "tail", "wrong", "values", "with buffers that have only the least alignment"),
        ("needs-alignment", "tail", "wrong", "values", "ok with aligned buffers, but refused"),
        ("short-shape", "tail", "wrong", "shape", r"\[4\], not \[5\]"),
        ("extra-axis", "tail", "wrong", "shape", r"\[5, 1\], not \[5\]"),
        ("huge-shape", "tail", "wrong", "shape", r"\[2147483647\], not \[5\]"),
        ("negative-shape", "tail", "wrong", "shape", r"\[-1\], not \[5\]"),
        ("bad-output", "tail", "wrong", "shape", "output 1 of 1"),
        ("trusting", "past-end", "accepted", "", ""),
        ("status", "tail", "error", "", "returned -1"),
    ],
)
def test_a_fault_is_named(broken, entries, monkeypatch, fault, case, outcome, reason, message):
    monkeypatch.setenv("FAULT", fault)
    result = here(broken, entries[case])
    assert (result.outcome, result.reason) == (outcome, reason), result.message
    assert re.search(message, result.message)


def test_shapes_go_unchecked_unless_the_kernel_states_them(broken, entries, monkeypatch):
    monkeypatch.setenv("FAULT", "no-shape")
    result = here(broken, entries["tail"])
    assert (result.outcome, result.shapes_checked) == ("pass", False)


@pytest.mark.parametrize(
    ("fault", "signal", "log"),
    [
        ("peek", "SIGSEGV", "slicecheck: called again, with unreadable memory right after the input"),
        ("peek-index", "SIGSEGV", "slicecheck: called again, with unreadable memory right after the input"),
        ("peek-before", "SIGSEGV", "slicecheck: called again, with unreadable memory right before the input"),
        ("index-decides-writing", "SIGSEGV", "slicecheck: called again, with unreadable memory right after each index"),
        ("index-decides-claim", "SIGSEGV", "slicecheck: called again, with unreadable memory right after each index"),
        ("index-decides-overrun", "SIGSEGV", "slicecheck: called again, with unreadable memory right after each index"),
        ("shape-decides-writing", "SIGSEGV", "slicecheck: called again, with unreadable memory right before each"),
        ("abort", "SIGABRT", "last words"),
    ],
)
def test_a_crash_keeps_its_cause(broken, entries, monkeypatch, fault, signal, log):
    monkeypatch.setenv("FAULT", fault)
    result = isolated(broken, entries["tail"])
    assert result.outcome == "crash" and signal in result.message
    assert result.log.startswith(log)


@pytest.mark.parametrize(
    ("fault", "asks", "outcome"),
    [("needs-alignment", "16,0", "pass"), ("peek", "0,4", "pass"), ("overrun", "4096,4096", "wrong")],
)
def test_a_kernel_gets_what_it_asks_for_and_no_more(tmp_path, entries, monkeypatch, fault, asks, outcome):
    monkeypatch.setenv("FAULT", fault)
    library = build(tmp_path, BROKEN, f"-DINFO=1,0,{asks}")
    assert isolated(library, entries["tail"]).outcome == outcome
    assert (
        re.fullmatch(r"(alignment \d+)?(, )?(padding \d+)?", version := load_adapter(library, {}).version) and version
    )


def test_a_stray_index_is_named_where_padding_keeps_it_from_crashing(tmp_path, entries, monkeypatch):
    monkeypatch.setenv("FAULT", "index-decides-writing")
    result = here(build(tmp_path, BROKEN, "-DINFO=1,0,0,16"), entries["tail"])
    assert result.outcome == "wrong" and "depends on bytes outside an index operand" in result.message


@pytest.mark.parametrize(
    ("fault", "outcome", "said"),
    [
        ("caches-first", "wrong", "wrong values"),
        ("caches-by-address", "wrong", "had just held other run-time indices"),
        ("refuses-decoy", "pass", ""),
        ("skips-decoy", "pass", ""),
        ("overruns-decoy", "pass", ""),
        ("dies-on-decoy", "crash", "called first with other run-time indices"),
    ],
)
def test_a_decoy_exposes_a_cache_and_is_not_judged_itself(broken, entries, monkeypatch, fault, outcome, said):
    monkeypatch.setenv("FAULT", fault)
    result = isolated(broken, entries["at-run-time"])
    assert result.outcome == outcome and said in result.message + result.log, result


@pytest.mark.parametrize(
    ("fault", "case"),
    [
        ("short", "nibbles"),
        ("shifted", "tail"),
        ("underrun", "tail"),
        ("index", "tail"),
        ("extra-axis", "tail"),
        ("peek", "tail"),
        ("peek-before", "tail"),
        ("index-decides-writing", "tail"),
        ("trusting", "past-end"),
        ("refuses-all", "tail"),
        ("caches-by-address", "at-run-time"),
    ],
)
@pytest.mark.slow
def test_the_script_and_the_program_show_the_fault_and_then_its_fix(broken, entries, monkeypatch, fault, case):
    monkeypatch.setenv("FAULT", fault)
    setup = Setup(broken, jobs=1)
    with Runner(setup) as runner:
        result = runner.result(entries[case])
        files, seen, confirmed = reproduce(entries[case], result, setup, runner)
        program = reproduce_in_c(entries[case], result, setup, runner)
    assert confirmed and seen.outcome == result.outcome, seen.printed
    assert program.confirmed, program.seen
    assert ("earlier" in program.files["repro.c"]) == (case == "at-run-time")
    monkeypatch.delenv("FAULT")
    assert try_program(program.files, Path(broken), 30).outcome == "pass"
    assert try_script(files, setup).outcome == ("refused" if case == "past-end" else "pass")


def test_an_operator_that_the_header_lacks_is_skipped(broken):
    with pytest.raises(Unsupported, match=r"slicecheck\.h has no reverse_v2"):
        load_adapter(broken, {}).run(SimpleNamespace(op="reverse_v2"))


def test_destructors_run_at_the_end(tmp_path, entries, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = BROKEN + '__attribute__((destructor)) static void end(void) { fclose(fopen("closed", "w")); }'
    assert isolated(build(tmp_path, source), entries["tail"]).outcome == "pass"
    assert (tmp_path / "closed").exists()


@pytest.mark.slow
def test_address_sanitizer_reports_a_stray_read(tmp_path, entries, monkeypatch):
    library = build(tmp_path, BROKEN, "-g", "-fsanitize=address")
    assert isolated(library, entries["tail"]).outcome == "pass"
    monkeypatch.setenv("FAULT", "peek")
    with Runner(setup := Setup(library, jobs=1)) as runner:
        result = runner.result(entries["tail"])
        for way in (reproduce, reproduce_in_c):
            assert way(entries["tail"], result, setup, runner).seen.outcome == "crash"
    assert result.outcome == "crash"
    assert re.search(r"AddressSanitizer.*READ of size 1.*slicecheck_slice .*source\.c:\d+", result.log, re.DOTALL)
    assert "called again" not in result.log  # seen in the guard bytes, with no unreadable page near


def test_address_sanitizer_allows_exceptions(tmp_path, entries):
    source = """
        #include "slicecheck.h"
        const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, 0, 0, 0};
        int slicecheck_slice(slicecheck_call *, const slicecheck_slice_params *) {
          try { throw 1; } catch (int) { return SLICECHECK_REFUSED; }
        }
    """
    library = build(tmp_path, source, "-xc++", "-fsanitize=address", compiler="c++")
    assert isolated(library, entries["tail"]).outcome == "refused"


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("-DINFO=2,0,0,0", "built against version 2 of slicecheck.h, and this release speaks version 1"),
        ("-DINFO=1,0,24,0", "alignment 24"),
        ("-DINFO=1,0,0,5000", "padding 5000"),
        ("-Dslicecheck_kernel=other", "does not export slicecheck_kernel"),
        ("-Dslicecheck_slice=other", "exports none of slicecheck_slice"),
        ("-c", "must be a shared library"),
    ],
    ids=["version", "alignment", "padding", "no-info", "no-operator", "object-file"],
)
def test_a_library_that_cannot_be_used_is_explained(tmp_path, flag, message):
    with pytest.raises(InputError, match=message):
        load_adapter(build(tmp_path, BROKEN, flag), {})


@pytest.mark.parametrize("name", ["gone.so", "gone.so.3", "gone.dylib", "GONE.DLL"])
def test_a_library_is_known_by_its_name(name):
    with pytest.raises(InputError, match=f"there is no file {name}"):
        load_adapter(name, {})
