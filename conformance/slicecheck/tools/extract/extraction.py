"""Collects the distinct calls of some models, and writes them as one case file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
from slicecheck.tools.extract.calls import LeftOut, case_of
from slicecheck.tools.extract.model import Operator, open_model
from sliceoracle.ops import OPS

_SHOWN = 20  # lines of each list; the file has them all
_CLASS_NOTES = {
    "invalid": "TensorFlow Lite refuses this call",
    "disputed": "TensorFlow and the interpreter disagree on this call, so a refusal is allowed",
}


@dataclass
class DistinctCall:
    """One distinct call, and the operators that make it."""

    case: Case
    places: list[str] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)  # an ordered set


@dataclass
class Survey:
    found: dict[str, DistinctCall] = field(default_factory=dict)  # by fingerprint
    left_out: list[str] = field(default_factory=list)


def extract(models: Sequence[Path], out: Path, unknown_length: int | None = None, force: bool = False) -> str:
    """Returns what to print."""
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out: `{shown(out)}` will not do; a case file ends in .yaml")
    labels = _labels(models)
    survey = survey_models(labels, unknown_length)
    _classify(survey)
    if not survey.found:
        kinds = ", ".join(name.upper() for name in OPS)
        cause = "every operator was left out" if survey.left_out else f"there is no {kinds} operator"
        raise InputError(f"{', '.join(labels.values())}: nothing was written: {cause}", *survey.left_out)
    text = dump_cases(map(_described, survey.found.values()), f"The calls in {', '.join(labels.values())}.")
    if survey.left_out:
        text += "".join(f"# {line}\n" for line in ("Left out:", *survey.left_out))
    if len(data := text.encode()) > limits.YAML_BYTES:
        raise InputError(f"the cases pass the limit of {limits.YAML_BYTES >> 20} MB a file; give fewer models")
    if out.is_file() and not force and (out.stat().st_size != len(data) or out.read_bytes() != data):
        raise InputError(f"{shown(out)} exists; give another --out, or replace it with --force")
    write_files({out: text})
    return _report(survey, out)


def survey_models(labels: dict[Path, str], unknown_length: int | None) -> Survey:
    """The distinct calls, with their class still open."""
    survey = Survey()
    for path, label in labels.items():
        with open_model(path) as operators:
            for operator in operators:
                place = _place(label, operator)
                try:
                    case, notes = case_of(operator, unknown_length)
                except LeftOut as reason:
                    survey.left_out.append(f"{place}: {reason}")
                    continue
                found = survey.found.setdefault(case.fingerprint, DistinctCall(replace(case, id=_name(case))))
                found.places.append(place)
                found.notes.update(dict.fromkeys(notes))
    return survey


def _classify(survey: Survey) -> None:
    """Sets `expect`. Only the interpreter can tell whether it disputes a call."""
    if not (everything := list(survey.found.values())):
        return
    with Oracle() as oracle:
        testimonies = list(progress(oracle.ask([found.case for found in everything]), len(everything), "extract"))
    for found, (golden, objection) in zip(everything, testimonies, strict=True):
        found.case = replace(found.case, expect=golden.klass)
        if objection:
            del survey.found[found.case.fingerprint]
            survey.left_out += [f"{place}: {objection}" for place in found.places]
        elif note := _CLASS_NOTES.get(golden.klass):
            found.notes[note] = None


def _labels(models: Sequence[Path]) -> dict[Path, str]:
    """File names where they differ, so that the result does not depend on where the models lie."""
    paths = list(dict.fromkeys(models))
    distinct = len({path.name for path in paths}) == len(paths)
    return {path: _printable(path.name if distinct else shown(path)) for path in paths}


def _place(label: str, operator: Operator) -> str:
    name = next((f" `{_printable(y.name[-60:])}`" for y in operator.outputs if y and y.name), "")
    return f"{label}, subgraph {operator.subgraph}, operator {operator.index}, {operator.op.OP.upper()}{name}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


def _name(case: Case) -> str:
    """It depends on the call alone, so a baseline outlives a new version of the model."""
    shape = "x".join(map(str, case.shape))[:60] or "scalar"
    return f"{case.op}-{case.dtype}-{shape}-{case.fingerprint[:8]}"


def _described(found: DistinctCall) -> Case:
    more = f", and in {len(found.places) - 1} more" if found.places[1:] else ""
    notes = "".join(f" Note: {note}." for note in found.notes)
    return replace(found.case, why=f"{found.case.params.notation()} in {found.places[0]}{more}.{notes}")


def _report(survey: Survey, out: Path) -> str:
    everything = survey.found.values()
    cases, operators = len(everything), sum(len(found.places) for found in everything)
    total = operators + len(survey.left_out)
    lines = [f"{shown(out)}: {counted(cases, 'case')}, for {operators} of {total} operators"]
    notes = [f"{found.case.name}: {note}" for found in everything for note in found.notes]
    for title, items in (("left out", survey.left_out), ("notes", notes)):
        if items:
            rest = [f"and {len(items) - _SHOWN} more, which are in the file"] if items[_SHOWN:] else []
            lines += [f"{title}:", *(f"  {item}" for item in (*items[:_SHOWN], *rest))]
    steps = [f"slicecheck regenerate {quoted(out)}", f"slicecheck run ADAPTER --cases {quoted(out)}"]
    return "\n".join([*lines, "next:", *(f"  {step}" for step in steps)])
