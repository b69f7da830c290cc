"""Ends a run's workers and removes its scratch folder once the runner is gone, however it went.

A worker cannot do that itself while native code hangs. This runs as a script on the bare standard library:
it reads `+PID` and `-PID` lines until the runner's end of the pipe closes.
"""

import contextlib
import os
import signal
import sys


def kill_tree(pid: int) -> None:
    """Kills a process that leads its own group, and all that it started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            import subprocess

            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)


def _main(scratch: str) -> None:
    alive: set[int] = set()
    for line in sys.stdin:
        (alive.add if line[0] == "+" else alive.discard)(int(line[1:]))
    for pid in alive:
        kill_tree(pid)
    if os.path.isdir(scratch):  # noqa: PTH112
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _main(sys.argv[1])
