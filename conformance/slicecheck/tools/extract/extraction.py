"""Writes the calls of some models as one case file."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from slicecheck.corpus.case import Case
from slicecheck.corpus.casefile import dump_cases
from slicecheck.corpus.locate import SUFFIXES
from slicecheck.running.oracle import Oracle
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.files import quoted, shown, write_files
from slicecheck.support.progress import progress
from slicecheck.support.text import counted
from slicecheck.tools.extract.inputs import Inputs
from slicecheck.tools.extract.survey import DistinctCall, Survey, printable
from slicecheck.tools.extract.trial import SECONDS, Trials
from sliceoracle.contexts import where
from sliceoracle.ops import OPS

_SHOWN = 20  # lines of each list; the file has them all
_CLASS_NOTES = {
    "invalid": "TensorFlow Lite refuses this call",
    "disputed": "TensorFlow and the interpreter disagree on this call, so a refusal is allowed",
}


def extract(models: Sequence[Path], out: Path, inputs: Inputs, force: bool = False, seconds: float = SECONDS) -> str:
    """Returns what to print."""
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out: `{shown(out)}` will not do; a case file ends in .yaml")
    labels = _labels(models)
    with contextlib.closing(Trials(seconds)) as trials:
        survey = Survey(inputs, trials)
        for path, label in labels.items():
            survey.add_file(path, label)
    inputs.check_used()
    _classify(survey)
    names = ", ".join(labels.values())
    if not survey.found:
        kinds = ", ".join(name.upper() for name in OPS)
        cause = "every operator was left out" if survey.left_out else f"there is no {kinds} operator"
        runs = [f"ran {line}" for line in survey.runs]
        raise InputError(f"{names}: nothing was written: {cause}", *survey.left_out, *runs)
    text = dump_cases(map(_described, survey.found.values()), f"The calls in {names}.", len(survey.left_out))
    for title, lines in (("Ran:", survey.runs), ("Left out:", survey.left_out)):
        if lines:
            text += "".join(f"# {line}\n" for line in (title, *lines))
    if len(data := text.encode()) > limits.YAML_BYTES:
        raise InputError(f"the cases pass the limit of {limits.YAML_BYTES >> 20} MB a file; give fewer models")
    if out.is_file() and not force and (out.stat().st_size != len(data) or out.read_bytes() != data):
        raise InputError(f"{shown(out)} exists; give another --out, or replace it with --force")
    write_files({out: text})
    return _report(survey, out)


def _classify(survey: Survey) -> None:
    """Sets `expect`. Only the interpreter can tell whether it disputes a call."""
    if not (everything := list(survey.found.values())):
        return
    with Oracle() as oracle:
        testimonies = list(progress(oracle.ask([found.case for found in everything]), len(everything), "extract"))
    for found, (golden, objection) in zip(everything, testimonies, strict=True):
        found.case = replace(found.case, expect=golden.klass)
        if found.case.context:
            if objection or golden.klass != "valid":  # the operator is still tested alone
                del survey.found[found.case.fingerprint]
        elif objection:
            del survey.found[found.case.fingerprint]
            survey.left_out += [f"{place}: {objection}" for place in found.places]
        elif note := _CLASS_NOTES.get(golden.klass):
            found.notes[note] = None


def _labels(models: Sequence[Path]) -> dict[Path, str]:
    """File names where they differ, so that the result does not depend on where the models lie."""
    paths = list(dict.fromkeys(models))
    distinct = len({path.name for path in paths}) == len(paths)
    return {path: printable(path.name if distinct else shown(path)) for path in paths}


def _described(found: DistinctCall) -> Case:
    case, (first, *others) = found.case, found.places
    call = f"{case.params.notation()} {where(case.context)}," if case.context else case.params.notation()
    more = f", and in {len(others)} more" if others else ""
    notes = "".join(f" Note: {note}." for note in found.notes)
    return replace(case, why=f"{call} in {first}{more}.{notes}")


def _report(survey: Survey, out: Path) -> str:
    alone = [found for found in survey.found.values() if not found.case.context]
    operators = sum(len(found.places) for found in alone)
    total = operators + len(survey.left_out)
    lines = [f"{shown(out)}: {counted(len(alone), 'case')}, for {operators} of {total} operators"]
    if surrounded := len(survey.found) - len(alone):
        lines.append(f"and {counted(surrounded, 'case')} in a context, for runtimes that take whole models")
    notes = [f"{found.case.name}: {note}" for found in alone for note in found.notes]
    for title, items in (("ran", survey.runs), ("left out", survey.left_out), ("notes", notes)):
        if items:
            rest = [f"and {len(items) - _SHOWN} more, which are in the file"] if items[_SHOWN:] else []
            lines += [f"{title}:", *(f"  {item}" for item in (*items[:_SHOWN], *rest))]
    steps = [f"slicecheck regenerate {quoted(out)}", f"slicecheck run ADAPTER --cases {quoted(out)}"]
    return "\n".join([*lines, "next:", *(f"  {step}" for step in steps)])
