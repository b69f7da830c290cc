"""Reduces a failing case to a minimal one that fails in the same way."""

from __future__ import annotations

import itertools
import math
import re
import time
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.casefile import dump_cases
from slicecheck.corpus.goldens import dump_goldens, expected_arrays
from slicecheck.corpus.selection import CorpusEntry
from slicecheck.diagnosis.causes import evidence
from slicecheck.results.judge import demanded
from slicecheck.results.outcome import Outcome, kind
from slicecheck.results.result import Result
from slicecheck.running.oracle import Oracle
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.errors import InputError
from slicecheck.support.files import write_files
from slicecheck.support.text import plain
from slicecheck.tools.shrink.repro import outcome_of, repro_files
from sliceoracle.call import decoy
from sliceoracle.dtypes import DTYPES, Shape, from_bytes, to_bytes
from sliceoracle.ops.base import WINDOW_FEATURES, Params

# A smaller case may gain these. Any other new feature could lead to another bug.
_HARMLESS = {*WINDOW_FEATURES, "explicit-values", "one-output"} - {"empty-output"}
_COUNTING = 64  # up to this many elements, the input becomes 1, 2, 3, ... if the failure allows


class Shrunk(NamedTuple):
    entry: CorpusEntry
    result: Result
    minimal: bool  # no step makes it smaller; otherwise the time ran out
    implementation: str
    engine: str


def shrink(entry: CorpusEntry, setup: Setup, seconds: float) -> Shrunk:
    """The result is the case's own if it does not fail."""
    with Runner(replace(setup, jobs=1)) as runner, Oracle(jobs=1) as oracle:
        original = result = runner.result(entry)
        tried, deadline = {entry.case.fingerprint}, time.monotonic() + seconds

        def attempt(case: Case) -> bool:
            nonlocal entry, result
            if (
                case.fingerprint in tried
                or case.features - entry.case.features - _HARMLESS
                or time.monotonic() > deadline
            ):
                return False
            tried.add(case.fingerprint)
            if _broken_rules(case) != _broken_rules(entry.case):
                return False
            ((golden, objection),) = oracle.ask([replace(case, expect="any")])
            if objection or golden.klass != original.klass:
                return False
            if _manner(found := runner.result(CorpusEntry(case, golden))) != _manner(original):
                return False
            entry, result = CorpusEntry(case, golden), found
            return True

        while original.failed and any(map(attempt, _smaller(entry.case))):
            pass
        if (
            original.failed
            and entry.case.size <= _COUNTING
            and DTYPES[entry.case.dtype].kind in ("float", "int", "uint")
        ):
            attempt(
                replace(
                    entry.case,
                    values=to_bytes(np.arange(1, entry.case.size + 1).astype(DTYPES[entry.case.dtype].numpy)),
                )
            )
    implementation = f"{setup.adapter} {runner.adapter.version}".strip()
    return Shrunk(entry, result, time.monotonic() <= deadline, implementation, oracle.engine)


def write_report(shrunk: Shrunk, setup: Setup, folder: Path) -> bool:
    """Writes the case, its model and its script. Returns whether the script, which is run, shows the failure."""
    (case, golden), result = shrunk.entry, shrunk.result
    if (folder / "case.yaml").exists() and not (folder / "repro.py").exists():
        raise InputError(f"{folder / 'case.yaml'} is not from `slicecheck shrink`; choose another --out")
    told = plain(f"{result.call}: {result.outcome}: {evidence(result)}")
    minimal = replace(case, id="case/minimal", why=told, expect=golden.klass)
    stored = {"case.yaml": dump_cases([minimal]), "case.golden.json": dump_goldens(shrunk.engine, {"minimal": golden})}
    expected = expected_arrays(case, demanded(golden, setup.like_interpreter))
    title = f"{plain(shrunk.implementation)}\n{told}"
    # Most failures need no earlier invocation, and the script is shorter without.
    for first in dict.fromkeys((None, decoy(case.call()) or decoy(case.call(), reshape=True))):
        files = stored | repro_files(case, setup, title, expected, first, result.shapes_checked)
        write_files({folder / name: content for name, content in files.items()})
        seen = outcome_of(folder / "repro.py", setup.timeout + 30)
        if kind(Outcome(seen)) == kind(result.outcome) or (seen, result.outcome) == (Outcome.REFUSED, Outcome.ERROR):
            return True
    return False


def _manner(result: Result) -> tuple[str, str]:
    """A refusal in other words has another cause. Its numbers change as the case shrinks."""
    worded = result.outcome in (Outcome.REFUSED, Outcome.ERROR)
    return result.outcome, re.sub(r"[^A-Za-z]+", " ", evidence(result)) if worded else result.reason


def _broken_rules(case: Case) -> set[str]:
    return {feature for feature in case.features if feature.startswith("breaks-")}


def _smaller(case: Case) -> Iterator[Case]:
    """Each is simpler than the case, so the search ends. The boldest steps come first."""
    yield replace(case, values=None)
    yield replace(case, index_mode="constant")
    if all(abs(number) < 1 << 31 for number in _numbers(case.params)):
        yield replace(case, index_dtype="int32")
    if case.values is None:
        yield replace(case, dtype="float32", quantization=None)
    if case.quantization:
        yield replace(case, quantization=DEFAULT_QUANTIZATION.get(case.dtype))
    steps = itertools.chain(case.params.simpler(case.shape), _nudged(case.shape, case.params))
    for shape, params in steps:
        if _size(shape, params) < _size(case.shape, case.params):
            yield from _with_values(replace(case, shape=shape, params=params), case)


def _with_values(case: Case, larger: Case) -> Iterator[Case]:
    if larger.values is None:
        yield case
        return
    flat = from_bytes(larger.values, larger.dtype, larger.shape).ravel()
    for start in range(min(flat.size, 32) if case.size < flat.size else 1):  # the value that matters may be anywhere
        yield replace(case, values=to_bytes(np.resize(np.roll(flat, -start), case.size)))


def _numbers(params: Params) -> list[int]:
    values = (getattr(params, field.name) for field in fields(params))
    return [int(number) for value in values for number in (value if isinstance(value, tuple) else [value])]


def _size(shape: Shape, params: Params) -> tuple[int, ...]:
    numbers = _numbers(params)
    return len(shape), math.prod(n or 1 for n in shape), len(numbers), sum(2 * abs(n) + (n < 0) for n in numbers)


def _nudged(shape: Shape, params: Params) -> Iterator[tuple[Shape, Params]]:
    """One number moved towards 0, then two or three by the same amount: a length and the indices that depend on it."""
    numbers = [*shape, *_numbers(params)]
    places = [i for i, number in enumerate(numbers) if number][:24]
    for count in (1, 2, 3):
        for group in itertools.combinations(places, count):
            least = min(abs(numbers[i]) for i in group)
            for amount in dict.fromkeys((least, least - 1, least // 2, least // 8, 2, 1)):
                if 0 < amount <= least:
                    moved = [n - amount * (1 if n > 0 else -1) if i in group else n for i, n in enumerate(numbers)]
                    yield tuple(moved[: len(shape)]), _rebuilt(params, iter(moved[len(shape) :]))


def _rebuilt(params: Params, numbers: Iterator[int]) -> Params:
    old: dict[str, Any] = vars(params)
    new = {
        k: tuple(itertools.islice(numbers, len(v))) if isinstance(v, tuple) else type(v)(next(numbers))
        for k, v in old.items()
    }
    return type(params)(**new)
