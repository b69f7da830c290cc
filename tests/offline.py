"""Runs a command under strace, to see whether it or any process below it addresses an internet socket."""

import os
import re
import subprocess
import tempfile

from support import require_program

# Every `connect` is made to fail as well, so that a request is seen but not sent. Looking up a name needs one too.
STRACE = "strace -f -qq --seccomp-bpf -s0 -e signal=none -e trace=connect,sendto,sendmsg,sendmmsg".split()  # noqa: SIM905
BLOCK = ["-e", "inject=connect:error=ENETUNREACH"]
# Packages go quiet where they see one of these, and a user's machine has none.
QUIETING = re.compile(r"CI|.*_CI|TF_BUILD|GITHUB_.*|JENKINS_.*|DO_NOT_TRACK|.*TELEMETRY.*")

# The runtimes that share no code with TensorFlow Lite. They are slow to start, so their other tests run under strace.
INDEPENDENT = ("openvino", "onnxruntime", "tvm", "tosa", "opencv", "vela")


def observed(*command, cwd, env=None):
    """The finished process, and strace's line for each call that named an internet address."""
    require_program("strace", "strace")
    environment = {key: value for key, value in os.environ.items() if not QUIETING.fullmatch(key)} | (env or {})
    with tempfile.NamedTemporaryFile("r") as trace:
        words = [*STRACE, *BLOCK, "-o", trace.name, *map(str, command)]
        done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
        return done, [line for line in trace if "AF_INET" in line]


def offline(*command, cwd, env=None):
    done, requests = observed(*command, cwd=cwd, env=env)
    assert requests == []
    return done
