"""Builds the script for a failure and runs it, to see whether it fails as the case did."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from slicecheck.adapters.decoys import kernel_decoy
from slicecheck.corpus.case import Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import expected_arrays
from slicecheck.diagnosis.manners import evidence
from slicecheck.results.judge import demanded
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.files import write_files
from slicecheck.support.text import plain
from slicecheck.tools.shrink.generic import generic_run
from slicecheck.tools.shrink.program import MOST_ELEMENTS, library_of, program_files, try_program
from slicecheck.tools.shrink.repro import Files, Seen, repro_files
from sliceoracle.call import Call, lower
from sliceoracle.dtypes import Array, Shape
from sliceoracle.graph import Graph

_START_SECONDS = 30  # a script imports its runtime, which a case's timeout does not cover
_COMPARED_WORDS = 40  # a stored message may be cut short
_VERDICT = re.compile(r"^(?:(right|wrong|accepted|compiled)\b.{0,20}$|refused: (\w+): )", re.MULTILINE)
_MISTAKES = ("TypeError", "NameError", "AttributeError", "KeyError", "ImportError", "ModuleNotFoundError")
_RAISED = {"Crashed": Outcome.CRASH, "Unsupported": Outcome.SKIPPED, "DeviceLost": Outcome.NOT_RUN}


class Reproduction(NamedTuple):
    files: Files
    seen: Seen
    confirmed: bool  # it shows the failure


def reproduce(entry: CorpusEntry, result: Result, setup: Setup, runner: Runner) -> Reproduction:
    """`repro.py` and what it reads."""
    call, run = entry.case.call(), run_source(entry.case, setup, runner)
    expected, title = _expected(entry, setup), _title(result, runner)
    attempts = []
    for graph in _graphs(call):
        files = repro_files(call, run, graph, expected, title=title, shapes_checked=result.shapes_checked)
        seen = try_script(files, setup)
        attempts.append(Reproduction(files, seen, shows(seen, result)))
        if attempts[-1].confirmed:
            return attempts[-1]
    return attempts[0]


def reproduce_in_c(entry: CorpusEntry, result: Result, setup: Setup, runner: Runner) -> Reproduction | None:
    """`repro.c` and its header, if the adapter is a C library."""
    if not (library := library_of(setup)):
        return None
    call = entry.case.call()
    if call.input.size * len(call.output_shapes) > MOST_ELEMENTS:
        return Reproduction({}, Seen(Outcome.NOT_RUN, "the case is too large for inline arrays"), False)
    attempts = []
    for decoy in dict.fromkeys((None, kernel_decoy(call))):
        files = program_files(call, decoy, _expected(entry, setup), _title(result, runner))
        seen = try_program(files, library, setup.timeout)
        # Its buffers end at unreadable pages, so a stray access that spoiled the answer may crash it.
        strayed = seen.outcome == Outcome.CRASH and result.outcome in (Outcome.WRONG, Outcome.ACCEPTED)
        attempts.append(Reproduction(files, seen, strayed or _same_outcome(seen, result)))
        if attempts[-1].confirmed:
            return attempts[-1]
    return attempts[0]


def _expected(entry: CorpusEntry, setup: Setup) -> list[Array] | None:
    return expected_arrays(entry.case, demanded(entry.golden, setup.like_interpreter))


def _title(result: Result, runner: Runner) -> str:
    return "\n".join((plain(f"{runner.adapter.name} {runner.adapter.version}".strip()), told(result)))


def told(result: Result) -> str:
    return plain(f"{result.call}: {result.outcome}: {evidence(result)}")


def run_source(case: Case, setup: Setup, runner: Runner) -> str:
    """The source of `def run():`. It is the adapter's own, if that has one."""
    return runner.script(case) or generic_run(case.call(), setup.adapter, runner.options, runner.takes_models)


def _graphs(call: Call) -> Iterator[Graph]:
    """The judged invocation alone comes first: most failures need no decoy, and the script is shorter without."""
    fixed, reshaping = lower(call), lower(call, reshape=True)
    yield replace(fixed, invocations=fixed.invocations[-1:])
    if len(fixed.invocations) > 1:
        yield fixed
    if _shapes(reshaping) != _shapes(fixed):
        yield reshaping


def _shapes(graph: Graph) -> list[list[Shape]]:
    return [[array.shape for array in each.inputs] + each.output_shapes for each in graph.invocations]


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
        return Seen(_RAISED.get(exception, Outcome.REFUSED), stdout[verdicts[-1].end() :].strip(), printed, exception)
    if word == "compiled" and done.returncode:
        return Seen(Outcome.ACCEPTED, printed=printed)
    return Seen(Outcome.PASS if word == "right" else Outcome(word), printed=printed)


def shows(seen: Seen, result: Result) -> bool:
    """Whether the script failed as the case did. A script can also die of a mistake of its own."""
    if result.outcome not in (Outcome.REFUSED, Outcome.ERROR):
        return _same_outcome(seen, result)
    if seen.outcome != Outcome.REFUSED or (seen.exception in _MISTAKES and seen.exception not in result.message):
        return False
    return _same_message(seen, result) and _same_log(seen, result)


def _same_outcome(seen: Seen, result: Result) -> bool:
    # A stray access kills the process or spoils the answer, depending on what lies around the buffers.
    if result.outcome == Outcome.CRASH:
        return seen.outcome in (Outcome.CRASH, Outcome.WRONG)
    if result.reason == "out-of-bounds" and seen.outcome == Outcome.CRASH:
        return True
    return seen.outcome == result.outcome


def _same_message(seen: Seen, result: Result) -> bool:
    """The script printed the case's message, or its exception is that message without the adapter's additions."""
    wanted, raised, printed = _words(result.message), _words(seen.message), iter(_words(seen.printed))
    if not wanted:
        return not raised
    within = bool(raised) and f" {' '.join(raised)} " in f" {' '.join(wanted)} "
    return within or all(word in printed for word in wanted[:_COMPARED_WORDS])


def _same_log(seen: Seen, result: Result) -> bool:
    """A message may be as vague as "exit status 1". Then the reason is the line of the log that `evidence` adds."""
    line = evidence(result).removeprefix(result.message.strip().partition("\n")[0])
    ours = f"slicecheck: {line.removeprefix(' (').removesuffix(')')}"  # a note of the harness, which no script prints
    return ours in result.log or set(_words(line)[:-1]) <= set(_words(seen.printed))


def _words(text: str) -> list[str]:
    """Without paths and numbers, which differ from run to run."""
    return re.findall(r"[^\W\d_]+", re.sub(r"\S*[/\\]\S*|0x[0-9a-fA-F]+", " ", text))
