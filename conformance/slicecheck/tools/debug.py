"""Runs one case in this process, where a debugger can stop in the kernel."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import NoReturn

from slicecheck.adapters.host import AdapterHost
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.diagnosis.manners import evidence
from slicecheck.results.controls import with_controls
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result, result_of
from slicecheck.running.runner import Setup
from slicecheck.support.errors import InputError
from slicecheck.support.text import plain
from slicecheck.workers import backtrace
from slicecheck.workers.worker import Restart

_RESTARTS, _MOST_RESTARTS = "SLICECHECK_RESTARTS", 3


def debug(setup: Setup, entry: CorpusEntry) -> Result:
    backtrace.install()
    try:
        host = AdapterHost(setup.adapter, setup.options)
    except Restart as restart:
        _restart(restart.environment)

    def ask(asked: CorpusEntry) -> Result:
        return result_of(asked, host.answer(asked.case), like_interpreter=setup.like_interpreter)

    try:
        if entry.case.context and not host.info.takes_models:
            raise InputError(f"{entry.case.id} needs a whole model, and `{setup.adapter}` takes single calls")
        return with_controls(entry.case, ask(entry), ask)  # the case comes first, so a breakpoint stops in it first
    finally:
        host.close()


def passed(result: Result) -> bool:
    """Whether the implementation did all that the case asks of it."""
    return result.outcome in (Outcome.PASS, Outcome.DISPUTED, Outcome.COMPILED)


def describe(result: Result) -> str:
    said = evidence(result) if result.failed else result.message
    verdict = f"{result.outcome}: {plain(said)}" if said else result.outcome
    return f"{result.log}{result.id}: {result.call}\n{verdict}"


def _restart(environment: dict[str, str]) -> NoReturn:
    """Starts this command again with more variables. It keeps its process id, so a debugger follows it."""
    count = int(os.environ.get(_RESTARTS, 0))
    if count == _MOST_RESTARTS:
        raise InputError(f"the adapter keeps asking for a restart with {', '.join(environment)}")
    print(f"slicecheck: starting again, with {', '.join(environment)} set", file=sys.stderr)
    sys.stdout.flush()
    words = [sys.executable, *sys.orig_argv[1:]]
    variables = {**os.environ, **environment, _RESTARTS: str(count + 1)}
    if sys.platform == "win32":  # its `exec` would lose the exit status
        sys.exit(subprocess.run(words, env=variables, check=False).returncode)
    os.execve(sys.executable, words, variables)
