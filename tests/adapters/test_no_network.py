"""slicecheck never causes a network request. The independent runtimes are observed as they are gated."""

import socket
import subprocess
import sys

import pytest

from offline import INDEPENDENT, observed, offline
from slicecheck.adapters import BUNDLED
from support import ROOT, make_corpus, require_module, require_program

SLICECHECK = (sys.executable, "-m", "slicecheck")
CASES = """
cases:
  - {name: box, op: slice, shape: [4, 7], begin: [1, 2], size: [2, -1]}
  - {name: past-end, op: slice, shape: [5], begin: [3], size: [3], expect: invalid}
"""
MODULES = {"tensorflow": "tensorflow", "tflm": "tflite_micro", "onert": "onert", "gles": "moderngl"}
# For those that run the user's code: a shell command that makes some, and their options.
WAYS_IN = {
    "delegate": (
        f"cc -shared -fPIC '{ROOT}/tests/adapters/runtimes/toy_delegate.c' -o libtoy.so",
        ["path=./libtoy.so", "powered=true"],
    ),
    "library": ("$SLICECHECK new c . && cc -shared -fPIC kernel.c -o libkernel.so", ["path=./libkernel.so"]),
    "process": ("$SLICECHECK new process .", ["command={python} serve.py"]),
    "command": (
        "$SLICECHECK new command .",
        ["command={python} runner.py {model} --inputs {inputs} --outputs {outputs}", "refused=3"],
    ),
    # No package has circle-interpreter, so this observes the adapter around a program that refuses everything.
    "luci": ("printf '#!/bin/sh\\nexit 255' > circle && chmod +x circle", ["program=./circle"]),
}
CHATTY = """
    import contextlib, socket, threading
    from slicecheck.adapters import reference

    def chat():
        with contextlib.suppress(OSError), socket.socket() as stream:
            stream.connect({stream})
        with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
            datagrams.sendto(b"hello", {datagrams})

    def run(call):
        thread = threading.Thread(target=chat)
        thread.start()
        thread.join()
        return reference.run(call)
"""


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("two"), CASES)


@pytest.mark.slow
def test_a_request_from_a_thread_of_a_worker_is_seen(cases, write, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        write("chatty.py", CHATTY.format(stream=stream.getsockname(), datagrams=datagrams.getsockname()))
        done, requests = observed(*SLICECHECK, "run", "chatty.py", "--cases", cases, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        for call, server in (("connect", stream), ("sendto", datagrams)):
            assert any(f"{call}(" in line and f"htons({server.getsockname()[1]})" in line for line in requests)
        stream.setblocking(False)
        with pytest.raises(BlockingIOError):  # the connection was seen, but not made
            stream.accept()


@pytest.mark.parametrize("adapter", [name for name in BUNDLED if name not in INDEPENDENT])
@pytest.mark.slow
def test_an_adapter_makes_no_request(adapter, cases, tmp_path):
    if adapter in MODULES:
        require_module(MODULES[adapter], f'pip install ".[{adapter}]"')
    if adapter == "litert-gpu":
        require_program("chromium", "chromium and libvulkan1")
    prepare, options = WAYS_IN.get(adapter, ("", []))
    if "cc " in prepare:
        require_program("cc", "gcc")
    subprocess.run(
        prepare.replace("$SLICECHECK", f"'{sys.executable}' -m slicecheck"), shell=True, cwd=tmp_path, check=True
    )
    flags = [word for option in options for word in ("--option", option)]
    done = offline(*SLICECHECK, "run", adapter, *flags, "--cases", cases, "--jobs", 1, cwd=tmp_path)
    assert ("1 refused" if adapter == "luci" else "1 pass") in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_openvino_never_reaches_its_telemetry_module(cases, write, tmp_path):
    """The real module stays silent for a user who has opted out, so a stand-in tells whether it is imported."""
    require_module("openvino", 'pip install ".[openvino]"')
    write("path/openvino_telemetry/__init__.py", f"open({str(tmp_path / 'imported')!r}, 'w')\nraise ImportError")
    env = {"PYTHONPATH": str(tmp_path / "path")}
    done = offline(*SLICECHECK, "run", "openvino", "--cases", cases, "--jobs", 1, cwd=tmp_path, env=env)
    assert "1 pass" in done.stdout, done.stdout + done.stderr
    assert not (tmp_path / "imported").exists()
    offline(sys.executable, "-c", "import openvino", cwd=tmp_path, env=env)
    assert (tmp_path / "imported").exists()
