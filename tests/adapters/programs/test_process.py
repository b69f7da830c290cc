"""The `process` adapter on real programs, and its parser on any bytes."""

import io
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slicecheck.adapters import reference
from slicecheck.adapters.host import answer
from slicecheck.adapters.loading import load_adapter
from slicecheck.adapters.programs import protocol
from slicecheck.contract import DeviceLost
from slicecheck.results.result import result_of
from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from sliceoracle.call import Call
from sliceoracle.dtypes import strings, to_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported
from sliceoracle.graph import Quantization
from sliceoracle.ops import OPS
from support import ROOT, require_program

CALL = Call(
    np.arange(1, 7, dtype=np.int8).reshape(2, 3), OPS["slice"]((0, 1), (2, -1)), quantization=Quantization(0.5, 3)
)
ANSWERS = (protocol.ProtocolError, protocol.KernelError, Refused, Unsupported, DeviceLost, Misbehaved)

# Runs `fault` on the first request that it ever gets, and answers `right` to every other.
PROGRAM = """
import os, subprocess, sys, time
right, mark = sys.argv[1:]
def say(text): os.write(1, text.encode("latin-1"))
if os.path.exists(mark + ".gone"): sys.exit(255)
say("Welcome to the board\\r\\n@slicecheck protocol 1 v7\\r\\n")
for line in sys.stdin:
    head = "@slicecheck " + line.split()[0][3:]
    if os.path.exists(mark):
        say(f"{head} ok {right}\\n")
    else:
        open(mark, "w").close()
        exec(fault)
"""
CHILD = "p = subprocess.Popen(['sleep', '600']); open(mark, 'w').write(f'{os.getpid()} {p.pid}'); "


@pytest.fixture(scope="module")
def entries(small):
    return settings.selection(str(small)).load().entries


@pytest.fixture(scope="module")
def entry(entries):
    return next(entry for entry in entries if entry.case.id == "small/box[int8]")


def options(tmp_path, entry, fault):
    (y,) = reference.run(entry.case.call())
    (tmp_path / "program.py").write_text(f"fault = {fault!r}" + PROGRAM)
    words = [sys.executable, "-S", tmp_path / "program.py", f"[2,5]:{y.tobytes().hex()}", tmp_path / "mark"]
    return {"command": list(map(str, words))}


def all_gone(mark):
    def alive(pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
        return state and not state.startswith("Z")

    require_program("ps", "procps")
    pids = mark.read_text().split()
    for _ in range(200):
        if not any(map(alive, pids)):
            return len(pids) == 2
        time.sleep(0.05)
    return False


def test_a_request_is_as_documented():
    line = protocol.request(7, CALL).decode()
    assert line == (
        "id=7 op=slice dtype=int8 shape=[2,3] scale=0.5 zero_point=3 index_mode=constant index_dtype=int32 "
        "begin=[0,1] size=[2,-1] output_shapes=[[2,2]] input=010203040506\n"
    )
    assert line in (ROOT / "docs/programs.md").read_text()


def test_the_c_server_runs_the_c_example(tmp_path, entries):
    sources = [
        ROOT / "conformance/slicecheck/tools/scaffolds/serve/serve.c",
        ROOT / "conformance/slicecheck/tools/scaffolds/c/kernel.c",
    ]
    flags = [
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsanitize=address",
        f"-I{ROOT}/conformance/slicecheck/include",
    ]
    subprocess.run([require_program("cc", "build-essential"), *flags, "-o", tmp_path / "serve", *sources], check=True)
    # A relay that adds a banner and turns line ends into CRLF, as a remote shell may.
    relay = ["sh", "-c", """echo 'Last login: never'; "$0" | sed -u 's/$/\r/'""", str(tmp_path / "serve")]
    with Runner(Setup("process", {"command": relay}, jobs=1)) as runner:
        found = list(runner.run(entries))
        assert runner.adapter.version == "example"
    assert all(r.outcome == ("disputed" if r.klass == "disputed" else "pass") and r.shapes_checked for r in found)


@pytest.mark.parametrize(
    ("fault", "outcome", "message"),
    [
        (r"say(f'debug\n\xff\0no newline{head} ok {right}\nmore\n')", "pass", ""),
        (r"say(f'{head} ok ?{right[5:]}\n')", "pass", ""),
        (r"say(f'{head} ok {right[:-2]}00\n')", "wrong", "values"),
        (r"say(f'{head} ok [5,2]{right[5:]}\n')", "wrong", "[5, 2], not [2, 5]"),
        (r"say(f'{head} ok ?{right[5:-2]}\n')", "wrong", "9"),
        (r"say(f'{head} ok {right} ?:00\n')", "wrong", "2 outputs, not 1"),
        (r"say(f'{head} ok\n')", "wrong", "0 outputs, not 1"),
        (r"say(f'{head} refused no room\n')", "refused", "no room"),
        (r"say(f'{head} unsupported no int8\n')", "skipped", "no int8"),
        (r"say(f'{head} error bad state\n')", "error", "bad state"),
        (r"say(f'{head} lost unplugged\n')", "not_run", "unplugged"),
        (r"say(f'{head} ok {right[:-2]}\n')", "error", "has 9 bytes, but int8 of shape [2, 5] takes 10"),
        (r"say(f'{head} ok {right[:9]}debug\n{right[9:]}\n')", "error", "not pairs of hex digits"),
        (r"say(f'{head} ok [9999999999,9999999999]:00\n')", "error", "has 1 bytes"),
        (r"say(f'{head}0 ok {right}\n')", "error", "must start with that id"),
        (r"say(f'{head} fine\n')", "error", "the status is `fine`"),
        (r"while True: say('x' * 65536)", "error", "without finishing a reply"),
        (r"say(f'{head} ok {right}'); os._exit(0)", "crash", "exited with status 0, 31 bytes into its reply"),
        (r"os.kill(os.getpid(), 9)", "crash", "killed by SIGKILL, before it replied"),
    ],
)
def test_a_fault_is_named_and_costs_only_its_case(tmp_path, entry, capfd, fault, outcome, message):
    adapter = load_adapter("process", options(tmp_path, entry, fault))
    try:
        first, second = (result_of(entry, answer(adapter.run, entry.case)) for _ in range(2))
    finally:
        adapter.close()
    assert first.outcome == outcome and message in first.message, first.message
    assert second.outcome == "pass" and adapter.version == "v7"
    if outcome == "pass":
        assert first.shapes_checked == ("?" not in fault)
        assert ("stray output on stdout: debug" in capfd.readouterr().err) == ("debug" in fault)


# A right server on the NumPy rules, but for `fault`, which may change `indices` or answer for itself.
STRIDER = """
import json, sys
print("@slicecheck protocol 1", flush=True)
cache = {}
for line in sys.stdin:
    r = dict(field.split("=") for field in line.split())
    shape, *indices = (json.loads(r[key]) for key in ("shape", "begin", "end", "strides"))
    reply = ""
    exec(sys.argv[1])
    import numpy as np
    masks = int(r["begin_mask"]), int(r["end_mask"])
    index = [
        slice(None if masks[0] >> i & 1 else b, None if masks[1] >> i & 1 else e, s)
        for i, (b, e, s) in enumerate(zip(*indices))
    ]
    y = np.frombuffer(bytes.fromhex(r["input"]), r["dtype"]).reshape(shape)[tuple(index)]
    print("@slicecheck", r["id"], reply or f"ok ?:{y.tobytes().hex()}", flush=True)
"""


@pytest.mark.parametrize(
    ("fault", "outcome", "message"),
    [
        ("pass", "pass", ""),
        ("indices = cache.setdefault(r['shape'], indices)", "wrong", ""),
        ("if r['id'] == '1': reply = 'refused'", "pass", ""),
        ("if r['id'] == '1': reply = 'ok [9]:00'", "pass", ""),
        ("if r['id'] == '1': reply = 'lost unplugged'", "not_run", "unplugged"),
        ("if r['id'] == '1': sys.exit(9)", "crash", "on the run-time indices sent first"),
    ],
    ids=["right", "caches", "refuses-decoy", "garbles-decoy", "lost-on-decoy", "dies-on-decoy"],
)
def test_a_decoy_exposes_a_cache_and_is_not_judged_itself(entries, fault, outcome, message):
    entry = next(entry for entry in entries if entry.case.id == "small/columns[runtime]")
    adapter = load_adapter("process", {"command": [sys.executable, "-c", STRIDER, fault]})
    result = result_of(entry, answer(adapter.run, entry.case))
    adapter.close()
    assert result.outcome == outcome and message in result.message, result.message


def test_an_operator_that_the_protocol_lacks_is_skipped():
    adapter = load_adapter("process", {"command": "echo @slicecheck protocol 1"})
    with pytest.raises(Unsupported, match="protocol 1 has no reverse_v2"):
        adapter.run(SimpleNamespace(op="reverse_v2"))
    adapter.close()


def test_a_dropped_connection_blames_no_case(tmp_path, entry):
    with Runner(Setup("process", options(tmp_path, entry, "open(mark + '.gone', 'w'); sys.exit(255)"))) as runner:
        result = runner.result(entry)
    assert result.outcome == "not_run" and "could not be started again" in result.message


@pytest.mark.parametrize(
    ("fault", "timeout", "outcome"),
    [("time.sleep(600)", 2, "timeout"), ("os._exit(7)", 60, "crash"), (r"say(f'{head} ok {right}\n')", 60, "pass")],
)
@pytest.mark.slow
def test_no_process_is_left_behind(tmp_path, entry, fault, timeout, outcome):
    with Runner(Setup("process", options(tmp_path, entry, CHILD + fault), timeout=timeout)) as runner:
        result = runner.result(entry)
    assert (result.unstable or result.outcome).startswith(outcome)  # one hang may be a busy machine's
    assert all_gone(tmp_path / "mark")


def test_a_long_request_meets_a_talkative_program():
    code = """
import sys
print("@slicecheck protocol 1", flush=True)
print("chatter " * 50000, flush=True)
print("@slicecheck 1 ok ?:" + sys.stdin.readline().split("input=")[1], flush=True)
"""
    call = Call(np.arange(100_000, dtype=np.int32), OPS["slice"]((0,), (-1,)))
    adapter = load_adapter("process", {"command": [sys.executable, "-S", "-c", code]})
    assert np.array_equal(adapter.run(call).arrays[0], call.input)
    adapter.close()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"command": "echo @slicecheck protocol 2"}, "speaks version 2 of the protocol, and this release version 1"),
        ({"command": "echo @slicecheck hello"}, "first line must be `@slicecheck protocol 1`"),
        ({"command": "false"}, "did not greet: the process exited with status 1"),
        ({"command": "cat", "start_timeout": "0.1"}, "is stdout flushed"),
        ({"command": "cat", "start_timeout": "nan"}, "positive number"),
        ({"command": "no-such-program"}, "no executable program `no-such-program`"),
        ({}, "--option command="),
    ],
)
def test_a_program_that_cannot_be_used_is_explained(given, message):
    with pytest.raises(InputError, match=message):
        load_adapter("process", given)


def test_an_endless_reply_is_not_read_past_the_limit():
    stream = io.BytesIO(b"@slicecheck 1 ok " + b"0" * 10_000)
    with pytest.raises(protocol.ProtocolError, match="more than 100 bytes"):
        protocol.read_message(stream, 100, print)
    assert stream.tell() == 101


def test_strings_travel_as_tensorflow_lite_stores_them():
    call = Call(strings([b"a", b"", b"b\0"]), OPS["slice"]((0,), (3,)))
    (array,) = protocol.parse_reply(b"1 ok [3]:" + to_bytes(call.input).hex().encode(), 1, call).arrays
    assert array.tolist() == [b"a", b"", b"b\0"]


PIECES = [b"@slicecheck ", b"1 ok ", b" ", b"\n", b"\r", b"[", b"]", b"?", b":", b",", b"0", b"2", b"ff", b"9" * 10]
NOISE = st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=12).map(b"".join)


@given(NOISE, st.integers(0, 40), st.integers(0, 6), st.sampled_from(["int8", "float32", "string"]))
def test_a_damaged_reply_gives_outputs_or_a_named_fault(noise, at, cut, dtype):
    good = b"@slicecheck 1 ok [2,2]:02030506\n"
    x = strings([b"a"] * 6).reshape(2, 3) if dtype == "string" else CALL.input.astype(dtype)
    try:
        message = protocol.read_message(io.BytesIO(good[:at] + noise + good[at + cut :]), 90, len)
        outputs = protocol.parse_reply(message, 1, Call(x, CALL.params))
    except (*ANSWERS, EOFError) as error:
        assert str(error)
    else:
        assert all(array.dtype == x.dtype and array.nbytes < 90 for array in outputs.arrays)


@given(st.binary(max_size=60).filter(lambda noise: protocol.MARK not in noise), st.binary(min_size=4, max_size=4))
def test_stray_bytes_before_a_reply_never_change_it(noise, data):
    message = protocol.read_message(
        io.BytesIO(noise + b"@slicecheck 1 ok [2,2]:%s\r\n" % data.hex().encode()), 200, len
    )
    assert protocol.parse_reply(message, 1, CALL).arrays[0].tobytes() == data
