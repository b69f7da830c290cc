"""Runs `slicecheck` in a new process that is forked with its imports done, which halves the time of most tests."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["pytest", "slicecheck.commands._main", "slicecheck.commands.run"])


def forked(args, cwd, timeout):
    """Like `subprocess.run` on `python -m slicecheck`, with its output as text."""
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "stdout"), Path(folder, "stderr")
        process = _CONTEXT.Process(target=_main, args=(args, os.fspath(cwd), dict(os.environ), streams))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(args, timeout)
        return subprocess.CompletedProcess(args, process.exitcode, *(path.read_text() for path in streams))


def _main(args, cwd, environment, streams):
    from slicecheck.commands._main import main

    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:] = [cwd, *(path for path in sys.path if not Path(path).is_relative_to(Path(__file__).parent))]
    sys.argv[1:] = args
    main()
