"""Builds the script for a failure and runs it, to see whether it fails as the case did."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import expected_arrays
from slicecheck.corpus.selection import CorpusEntry
from slicecheck.diagnosis.causes import evidence
from slicecheck.results.judge import demanded
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.files import write_files
from slicecheck.support.text import plain
from slicecheck.tools.shrink.generic import generic_run
from slicecheck.tools.shrink.repro import Files, repro_files
from sliceoracle.call import Call, lower
from sliceoracle.graph import Invocation

_START_SECONDS = 30  # a script imports its runtime, which a case's timeout does not cover
_COMPARED_WORDS = 40  # a stored message may be cut short
_VERDICT = re.compile(r"^(?:(right|wrong|accepted|compiled)\b.{0,20}$|refused: (\w+): )", re.MULTILINE)
_RAISED = {"Crashed": Outcome.CRASH, "Unsupported": Outcome.SKIPPED, "DeviceLost": Outcome.NOT_RUN}


class Seen(NamedTuple):
    """What a script did."""

    outcome: Outcome
    message: str = ""  # of its exception
    printed: str = ""


class Reproduction(NamedTuple):
    files: Files
    seen: Seen
    confirmed: bool  # the script shows the failure


def reproduce(entry: CorpusEntry, result: Result, setup: Setup, runner: Runner) -> Reproduction:
    case, golden = entry
    call, run = case.call(), run_source(case, setup, runner)
    expected = expected_arrays(case, demanded(golden, setup.like_interpreter))
    title = "\n".join((plain(f"{setup.adapter} {runner.adapter.version}".strip()), told(result)))
    attempts = []
    for invocations in _invocations(call):
        files = repro_files(call, run, invocations, expected, title=title, shapes_checked=result.shapes_checked)
        seen = try_script(files, setup)
        attempts.append(Reproduction(files, seen, shows(seen, result)))
        if attempts[-1].confirmed:
            return attempts[-1]
    return attempts[0]


def told(result: Result) -> str:
    return plain(f"{result.call}: {result.outcome}: {evidence(result)}")


def run_source(case: Case, setup: Setup, runner: Runner) -> str:
    """The source of `def run():`. It is the adapter's own, if that has one."""
    return runner.script(case) or generic_run(case.call(), setup.adapter, runner.options, runner.takes_models)


def _invocations(call: Call) -> Iterator[tuple[Invocation, ...]]:
    """The judged one alone comes first: most failures need no decoy, and the script is shorter without."""
    plain_decoys, reshaping = lower(call).invocations, lower(call, reshape=True).invocations
    yield plain_decoys[-1:]
    if len(plain_decoys) > 1:
        yield plain_decoys
    if [each.output_shapes for each in reshaping] != [each.output_shapes for each in plain_decoys]:
        yield reshaping


def try_script(files: Files, setup: Setup) -> Seen:
    """Runs `repro.py` in a process of its own, under the adapter's interpreter."""
    with tempfile.TemporaryDirectory() as folder:
        write_files({Path(folder, name): content for name, content in files.items()})
        command = [setup.python or sys.executable, str(Path(folder, "repro.py"))]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=setup.timeout + _START_SECONDS
            )
        except subprocess.TimeoutExpired:
            return Seen(Outcome.TIMEOUT)
    stdout, stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    printed, verdicts = stderr + stdout, list(_VERDICT.finditer(stdout))
    if done.returncode not in (0, 1):
        return Seen(Outcome.CRASH, printed=printed)
    if not verdicts:
        return Seen(Outcome.ERROR, stderr.strip().rpartition("\n")[2], printed)
    word, exception = verdicts[-1].groups()
    if exception:
        return Seen(_RAISED.get(exception, Outcome.REFUSED), stdout[verdicts[-1].end() :].strip(), printed)
    if word == "compiled" and done.returncode:
        return Seen(Outcome.ACCEPTED, printed=printed)
    return Seen(Outcome.PASS if word == "right" else Outcome(word), printed=printed)


def shows(seen: Seen, result: Result) -> bool:
    """Whether the script failed as the case did. A script can also die of a mistake of its own."""
    if result.outcome in (Outcome.REFUSED, Outcome.ERROR):
        return seen.outcome == Outcome.REFUSED and _same_words(seen, result)
    # A stray access kills the process or spoils the answer, depending on what lies around the buffers.
    if result.outcome == Outcome.CRASH:
        return seen.outcome in (Outcome.CRASH, Outcome.WRONG)
    if result.reason == "out-of-bounds" and seen.outcome == Outcome.CRASH:
        return True
    return seen.outcome == result.outcome


def _same_words(seen: Seen, result: Result) -> bool:
    """The script printed the case's message, or its exception is that message without the adapter's additions."""
    wanted, raised, printed = _words(result.message), _words(seen.message), iter(_words(seen.printed))
    if not wanted:
        return not raised
    if all(word in printed for word in wanted[:_COMPARED_WORDS]):
        return True
    # What remains may be as vague as "exit status 1", so the runtime must also have printed the same.
    logged = _words(evidence(result).removeprefix(result.message.strip().partition("\n")[0]))[:-1]
    within = bool(raised) and f" {' '.join(raised)} " in f" {' '.join(wanted)} "
    return within and set(logged) <= set(_words(seen.printed))


def _words(text: str) -> list[str]:
    """Without paths and numbers, which differ from run to run."""
    return re.findall(r"[^\W\d_]+", re.sub(r"\S*[/\\]\S*|0x[0-9a-fA-F]+", " ", text))
