"""Turns the text of shared options, and `[tool.slicecheck]` of the user's pyproject.toml, into settings."""

from __future__ import annotations

import math
import pickle
import re
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from slicecheck.corpus import fields
from slicecheck.corpus.filters import FILTER_KEYS, Filter
from slicecheck.corpus.selection import Selection
from slicecheck.corpus.yamltree import Node, Problem
from slicecheck.running.runner import Setup
from slicecheck.session.gate import Gate
from slicecheck.session.rerun import rerun_of
from slicecheck.support import limits
from slicecheck.support.errors import InputError, suggest
from slicecheck.support.files import read_bytes, shown
from slicecheck.support.text import listed
from slicecheck.workers.interpreter import find_python

Texts = Sequence[str] | str | None

_POSITIVE = fields.integer(1, 1 << 31)


def selection(
    cases: Texts = None,
    profile: Texts = None,
    op: Texts = None,
    dtype: Texts = None,
    max_rank: str | int | None = None,
    klass: Texts = None,
    match: Texts = None,
    shard: str | None = None,
    edition: str | int | None = None,
    having: Texts = None,
    without: Texts = None,
    budget: str | int | None = None,
    failed: str | Path | None = None,
    cause: str | int | None = None,
) -> Selection:
    _refuse_empty(profile=profile, cases=cases, failed=failed)
    keys: dict[str, Any] = {"match": _many(match)}
    for key, given in (("op", op), ("dtype", dtype), ("class", klass), ("with", having), ("without", without)):
        words = [word for text in _many(given) for word in text.split(",")]
        keys[key] = tuple(_read(key, word, FILTER_KEYS[key])[0] for word in words)
    if max_rank is not None:
        keys["max_rank"] = _read("max-rank", max_rank, fields.integer(0, 1 << 31))
    latest = None if edition is None else _read("edition", edition, fields.EDITION)
    most = None if budget is None else _read("budget", budget, _POSITIVE)
    sources, claimed, rerun = _many(cases), _last_profile(_many(profile)), None
    if failed is not None:
        rerun, earlier = rerun_of(str(failed), None if cause is None else _read("cause", cause, _POSITIVE))
        sources, claimed = sources or earlier.selection.cases, claimed or earlier.selection.profile
        latest = latest or earlier.selection.edition
    elif cause is not None:
        raise InputError("--cause needs --failed RESULTS, the run that has the cause")
    return Selection(sources or ("builtin",), claimed, Filter.from_keys(keys), _shard(shard), latest, most, rerun)


def _last_profile(given: Sequence[str]) -> str | None:
    if ignored := [name for name in given if name != given[-1]]:
        print(f"slicecheck: only the last --profile counts: {given[-1]}, not {listed(ignored)}", file=sys.stderr)
    return given[-1] if given else None


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", str(text))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard: `{text}` will not do; write I/N with I from 1 to N, such as 2/4")
    return int(found[1]), int(found[2])


def setup(
    adapter: str,
    option: Texts | dict[str, Any] = None,
    jobs: str | int | None = None,
    timeout: str | float | None = None,
    disputed: str | None = None,
    python: str | Path | None = None,
    max_timeouts: str | int | None = None,
    fail_fast: bool = False,
    no_experiments: bool = False,
) -> Setup:
    """What the command line gives wins over pyproject.toml."""
    project = _project()
    options = dict(project.get("options", {}).get(adapter, {}))
    if isinstance(option, dict):
        options |= option
    for text in () if isinstance(option, dict) else _many(option):
        key, equals, value = text.partition("=")
        if not key or not equals:
            raise InputError(f"--option: `{text}` will not do; write KEY=VALUE")
        options.pop(key.replace("_", "-"), None)
        options[key] = value
    try:
        pickle.dumps(options)
    except Exception as error:
        raise InputError(f"the adapter's options cannot be sent to a worker; use plain values: {error}") from None
    jobs = project.get("jobs") if jobs is None else jobs
    timeout = project.get("timeout", limits.CASE_SECONDS) if timeout is None else timeout
    try:
        seconds = float(timeout)
    except (ValueError, TypeError):
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise InputError(f"--timeout: `{timeout}` will not do; write a positive number of seconds")
    side = _read("disputed", disputed or "either", fields.choice(("either", "interpreter")))
    count = None if jobs is None else _read("jobs", jobs, fields.integer(1, 1024))
    _refuse_empty(python=python)
    interpreter = None if python is None else find_python(str(python))
    most = limits.TIMEOUTS if max_timeouts is None else _read("max-timeouts", max_timeouts, fields.integer(0, 1 << 31))
    return Setup(
        adapter, options, count, seconds, side == "interpreter", interpreter, most, fail_fast, not no_experiments
    )


def for_selection(setup: Setup, selection: Selection) -> Setup:
    """A rerun demands no less than the run that it repeats."""
    return replace(setup, like_interpreter=True) if selection.rerun and selection.rerun.like_interpreter else setup


def gate(
    baseline: str | Path | None = None,
    update_baseline: bool = False,
    allow_skips: bool = False,
    out: str | Path | None = None,
    write_profile: str | Path | None = None,
) -> Gate:
    _refuse_empty(baseline=baseline, out=out, write_profile=write_profile)
    if update_baseline and not baseline:
        raise InputError("--update-baseline needs --baseline FILE")
    return Gate(_path(baseline), update_baseline, allow_skips, _path(out), _path(write_profile))


def _path(given: str | Path | None) -> Path | None:
    return Path(given) if given else None


def _refuse_empty(**given: Any) -> None:
    """An unset variable in a CI script must not quietly drop a claim or a gate."""
    for flag, value in given.items():
        if value == "" or "" in _many(value):
            raise InputError(f"--{flag.replace('_', '-')} is empty; give it a value, or leave it out")


def _many(given: Texts) -> tuple[str, ...]:
    return (str(given),) if isinstance(given, str | Path) else tuple(map(str, given or ()))


def _read(flag: str, text: object, field: fields.Field) -> Any:
    try:
        return field.read(Node(str(text), 0, quoted=True))
    except Problem as problem:
        raise InputError(f"--{flag}: {problem}") from None


def _project() -> dict[str, Any]:
    """The table of the nearest pyproject.toml, in this folder or above."""
    files = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    if (path := next((file for file in files if file.is_file()), None)) is None:
        return {}
    try:
        table = tomllib.loads(read_bytes(path, limits.YAML_BYTES).decode("utf-8-sig"))["tool"]["slicecheck"]
    except (KeyError, TypeError):
        return {}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown(path)}: not valid TOML: {error}") from None
    known, options = ("jobs", "timeout", "options"), table.get("options", {}) if isinstance(table, dict) else None
    if not isinstance(options, dict) or not all(isinstance(value, dict) for value in options.values()):
        raise InputError(f"{shown(path)}: write an adapter's options under [tool.slicecheck.options.ADAPTER]")
    for key in table.keys() - set(known):
        raise InputError(f"{shown(path)}: unknown key `{key}` in [tool.slicecheck]; {suggest(key, known)}")
    for key, kinds in (("jobs", (int,)), ("timeout", (int, float))):
        if key in table and not (type(table[key]) in kinds and 0 < table[key] < math.inf):
            raise InputError(f"{shown(path)}: `{key}` in [tool.slicecheck] is {table[key]!r}; write a positive number")
    return dict(table)
