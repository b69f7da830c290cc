"""The reproduction scripts of `command` and `process`, run for real."""

import sys

import pytest

from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.tools.shrink.confirm import reproduce
from support import make_corpus

CASES = """
op: slice
shape: [5]
cases:
  - {name: whole, begin: [0], size: [5], matrix: {dtype: [int4, string, float32]}}
  - {name: late, dtype: int8, begin: [2], size: [2], index_mode: runtime}
  - {name: past-end, begin: [3], size: [3], expect: invalid}
"""
COPY = "cp $0/input0 $0/output0"
CACHING_RUNNER = "dd if=$0/input0 of=$0/output0 bs=1 count=2 skip=$(od -An -td4 $0/decoy1 | tr -d ' ')"
CACHING_SERVER = """
import sys
print("@slicecheck protocol 1", flush=True)
begin = None
for line in sys.stdin:
    r = dict(field.split("=") for field in line.split())
    begin = int(r["begin"][1:-1]) if begin is None else begin
    print("@slicecheck", r["id"], "ok ?:" + r["input"][2 * begin :][:4], flush=True)
"""


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    corpus = settings.selection(str(make_corpus(tmp_path_factory.mktemp("scripts"), CASES))).load()
    return {entry.case.id.removeprefix("small/"): entry for entry in corpus.entries}


def shell(code, *words):
    return ["sh", "-c", code, "{dir}", *words]


@pytest.mark.parametrize(
    ("case", "options", "outcome"),
    [
        ("whole[int4]", {"command": shell(COPY)}, "pass"),
        ("whole[string]", {"command": shell(COPY)}, "pass"),
        ("whole[float32]", {"command": shell(f"grep -q CIR0 $0/model.circle && {COPY}"), "format": "circle"}, "pass"),
        ("whole[float32]", {"command": shell(f"{COPY}; echo 5,1 > $0/output0.shape")}, "wrong"),
        ("whole[float32]", {"command": shell("echo no room; exit 3")}, "refused"),
        ("whole[float32]", {"command": shell("echo std::bad_alloc; exit 3")}, "crash"),
        ("whole[float32]", {"command": shell("echo odd size; exit 3"), "wrong_size_message": "odd size"}, "wrong"),
        ("late", {"command": shell(CACHING_RUNNER, "{decoys}")}, "wrong"),
        ("past-end", {"compile": "true {model}"}, "accepted"),
        ("late", {"compile": "false {model}"}, "crash"),
    ],
)
@pytest.mark.slow
def test_a_commands_script_does_what_the_run_did(entries, case, options, outcome):
    check(Setup("command", {"refused": 3, **options}, jobs=1), entries[case], outcome)


def test_a_servers_script_sends_the_decoy(entries):
    check(Setup("process", {"command": [sys.executable, "-c", CACHING_SERVER]}, jobs=1), entries["late"], "wrong")


def check(setup, entry, outcome):
    with Runner(setup) as runner:
        result = runner.result(entry)
        _, seen, confirmed = reproduce(entry, result, setup, runner)
    assert (result.outcome, seen.outcome, confirmed) == (outcome, outcome, True), seen.printed
