"""Reads a YAML file into cases, and writes cases as one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from slicecheck.corpus import values
from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.keys import CALL_KEYS, CASE_KEYS, FILE_KEYS
from slicecheck.corpus.parameters import OPERATOR_KEYS, OWN_KEYS
from slicecheck.corpus.variants import Given, Keys, embed, expand, joined, read_axes, read_keys
from slicecheck.corpus.yamltree import Node, Problem, Problems, parse_documents, read_documents
from slicecheck.support import limits
from sliceoracle import contexts
from sliceoracle.dtypes import DTYPES, Shape, to_bytes
from sliceoracle.graph import Quantization
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Params, field_types


class Content(NamedTuple):
    cases: list[Case]
    untested: int  # operators of the model that the file came from, which have no case


def read_cases(path: Path, family: str) -> list[Case]:
    return read_content(path, family).cases


def read_content(path: Path, family: str, wanted: Callable[[str], object] = bool) -> Content:
    """The file's cases whose id is `wanted`. Ids start with `family`. Raises InputError with every problem."""
    problems = Problems(path)
    documents = read_documents(problems)
    cases = _cases(documents, family, wanted, problems)
    problems.check()
    counts = (d.value["untested"] for d in documents if isinstance(d.value, dict) and "untested" in d.value)
    return Content(cases, sum(map(FILE_KEYS["untested"].read, counts)))


def problem_with(case: Case) -> str | None:
    """The first reason why the case, once written, would not read back, or its context would not fit."""
    problems = Problems(Path())
    _cases(parse_documents(dump_cases([case]), problems), "", bool, problems)
    if case.context and not problems.found:
        try:
            contexts.build(case.situation)
        except contexts.Misfit as misfit:
            return str(misfit)
    return next((message for _, message in problems.found), None)


def _cases(documents: list[Node], family: str, wanted: Callable[[str], object], problems: Problems) -> list[Case]:
    cases = []
    lines: dict[str, int] = {}
    for name, defaults, own, line in (entry for document in documents for entry in _entries(document, problems)):
        if name in lines:
            problems.add(line, f"the name `{name}` is already used at line {lines[name]}; give each case its own")
        lines[name] = line
        if len(lines) > limits.FILE_CASES:
            problems.add(line, f"the file passes the limit of {limits.FILE_CASES:,} cases")
            break
        if wanted(f"{family}/{name}"):
            try:
                if case := _build(f"{family}/{name}", defaults, own, problems.path, line, problems):
                    cases.append(case)
            except Problem as problem:
                problems.add(problem.line, str(problem))
    if not lines and not problems.found:
        problems.add(1, "the file holds no cases; write a `cases:` list")
    return cases


def dump_cases(cases: Iterable[Case], why: str = "", untested: int = 0) -> str:
    """A case file that reads back as these calls, one entry each. Names must be valid and unique."""
    entries = []
    for case in cases:
        extra = {"expect": str(case.expect)} if case.expect != "valid" else {}
        entries.append({"name": case.name, **({"why": case.why} if case.why else {}), **case.keys(), **extra})
    heading = {key: value for key, value in {"why": why, "untested": untested}.items() if value}
    document = {"format": 1, **heading, "cases": entries}
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def _entries(document: Node, problems: Problems) -> Iterator[tuple[str, Keys, Keys, int]]:
    if isinstance(document.value, dict) and (other := document.value.keys() & {"known", "include", "exclude"}):
        what = "baseline" if "known" in other else "profile"
        problems.add(document.line, f"this is a {what}, not a case file; move it out of the folder of cases")
        return
    defaults = read_keys(document, FILE_KEYS, problems)
    if "cases" not in defaults and isinstance(document.value, dict):
        problems.add(document.line, "`cases` is missing; write a list of cases under it")
    names: dict[str, int] = {}
    for node in defaults.pop("cases", Given((), 0)).value or ():
        own = read_keys(node, CASE_KEYS, problems)
        if "name" not in own and isinstance(node.value, dict):
            problems.add(node.line, "`name` is missing; give the case one, such as `name: last-row`")
        if not isinstance(node.value, dict):
            continue
        name, line = own.pop("name", Given(None, node.line))
        name = name or f"line {line}"  # stands in while the other keys are checked
        if name in names:
            problems.add(line, f"the name `{name}` is already used at line {names[name]}; give each case its own")
            continue
        names[name] = line
        # A case's matrix replaces the file's. What the case sets itself is taken out of an inherited one.
        axes = [read_axes(own.get(key), problems) for key in ("matrix", "spread")]
        for key in CALL_KEYS:
            if key != "context" and (key in own) + sum(key in axis for axis in axes) > 1:
                problems.add(line, f"`{key}` is set twice, in the case, its `matrix` or its `spread`; keep one")
        taken = {*own, *axes[0], *axes[1]}
        for i, key in enumerate(("matrix", "spread")):
            if key not in own:
                axes[i] = {k: v for k, v in read_axes(defaults.get(key), problems).items() if k not in taken}
        try:
            for variant, keys in expand(name, axes[0], axes[1], line):
                yield variant, defaults, joined(own, keys), line
        except Problem as problem:
            problems.add(problem.line, str(problem))


def _build(id: str, defaults: Keys, own: Keys, path: Path, line: int, problems: Problems) -> Case | None:
    keys = defaults | own

    def get(key: str, default: Any = None) -> Any:
        return keys[key].value if key in keys else default

    missing = [key for key in ("op", "shape") if key not in keys]
    for key in missing:
        problems.add(line, f"`{key}` is missing; write it in the case or at the top of the file")
    params = _params(get("op"), defaults, own, line, problems) if get("op") else None
    shape, dtype, index_dtype = get("shape"), get("dtype", "float32"), get("index_dtype", "int32")
    if shape is None or dtype is None:
        return None
    if params and get("embed"):
        rank, axis = get("embed")
        if axis + len(shape) > rank:
            raise Problem(keys["embed"].line, f"`embed`: {len(shape)} axes do not fit from axis {axis} of rank {rank}")
        shape, params = embed(shape, params, rank, axis, get("around", "whole"))
    _check_size(shape, dtype, keys["shape"].line)
    data = _values(get("values"), dtype, shape, problems) if get("values") else None
    quantization = _quantization(keys, "quantization" in own, dtype)
    if params is None:
        return None
    _check_widths(params, index_dtype or "int64", keys, line)
    mode, expect, why = get("index_mode", "constant"), get("expect", "valid"), (get("why") or "").strip()
    origin, context = (path, line, get("edition", 1)), get("context") or ()
    case = Case(id, shape, dtype, params, mode, index_dtype, quantization, data, expect, why, *origin, context)
    if context and mode and index_dtype:
        _check_context(case, keys["context"].line)
    return case


def _check_context(case: Case, line: int) -> None:
    """Only what is quick to see. Regeneration builds the model, and finds the rest."""
    if case.values is not None:
        raise Problem(line, "a context makes its own inputs, so that its neighbours are exact; leave `values` out")
    try:
        contexts.check(case.situation)
    except contexts.Misfit as misfit:
        raise Problem(line, f"{case.name}: {misfit}") from None


def _params(op: str, defaults: Keys, own: Keys, line: int, problems: Problems) -> Params | None:
    """A case that names its own operator passes over the file's defaults for other operators."""
    allowed, indexed = OWN_KEYS[op], set(OPS[op].INDEXED)
    meant = own if "op" in own else defaults | own
    for key in (key for key in meant if key in OPERATOR_KEYS and key not in allowed):
        problems.add(meant[key].line, f"`{key}` is not a parameter of {op}; write {', '.join(field_types(OPS[op]))}")
    keys = {key: _read_for(op, key, given, problems) for key, given in (defaults | own).items() if key in allowed}
    index = keys.pop("index", None)
    if index and "index" not in own and indexed.intersection(own):
        index = None
    if index:
        for key in indexed.intersection(own if "index" in own else keys):
            problems.add(keys[key].line, f"`index` stands in place of `{key}`; write only one of them")
        for key in (key for key in keys if key not in indexed and keys[key].value):
            vectors = ", ".join(name for name in OPS[op].INDEXED if name not in OPS[op].MASKS)
            problems.add(keys[key].line, f"NumPy notation has no `{key}`; write {vectors}")
        return index.value  # type: ignore[no-any-return]
    missing = [f.name for f in fields(OPS[op]) if f.default is MISSING and f.name not in keys]
    if missing:
        instead = " (or `index`)" if "index" in allowed else ""
        problems.add(line, f"{op} needs {', '.join(f'`{key}`' for key in missing)}{instead}")
    if missing or any(given.value is None for given in keys.values()):
        return None
    return OPS[op](**{key: given.value for key, given in keys.items()})


def _read_for(op: str, key: str, given: Given, problems: Problems) -> Given:
    value = given.value and given.value.by_op[op]
    if isinstance(value, Problem):
        problems.add(value.line, f"`{key}` of {op}: {value}")
        return Given(None, given.line)
    return Given(value, given.line)


def _check_widths(params: Params, index_dtype: str, keys: Keys, line: int) -> None:
    """Here and not per key, since `index` and `embed` also make numbers."""
    for name, value in vars(params).items():
        dtype = params.operand_dtype(name, index_dtype) if name in params.OPERANDS else "int32"
        low, high = DTYPES[dtype].limits
        for number in (n for n in (value if isinstance(value, tuple) else [value]) if not low <= n <= high):
            wider = dtype == "int32" and isinstance(value, tuple)
            advice = "`index_dtype: int64`" if wider else "a smaller number"
            at = keys.get(name) or keys.get("index")
            raise Problem(at.line if at else line, f"`{name}`: {number} does not fit {dtype}; write {advice}")


def _check_size(shape: Shape, dtype: str, line: int) -> None:
    most = limits.STRING_ELEMENTS if dtype == "string" else limits.TENSOR_BYTES // max(1, DTYPES[dtype].bits // 8)
    if 0 in shape:  # it takes no memory, but kernels and NumPy still multiply the other axes
        most = limits.TENSOR_BYTES
    if (count := math.prod(length or 1 for length in shape)) > most:
        raise Problem(line, f"`shape`: {count:,} elements pass the limit of {most:,} for {dtype}")


def _values(node: Node, dtype: str, shape: Shape, problems: Problems) -> bytes | None:
    assert isinstance(node.value, list)
    if len(node.value) != math.prod(shape):
        wanted = f"a flat list of {math.prod(shape)}"
        problems.add(node.line, f"`values` has {len(node.value)} entries; shape {list(shape)} needs {wanted}")
        return None
    items = [[str(c.value) for c in n.value] if isinstance(n.value, list) else n.value for n in node.value]
    try:
        return to_bytes(values.decode(items, dtype))
    except values.BadValue as error:
        problems.add(node.value[error.position].line, f"`values`: {error}")
        return None


def _quantization(keys: Keys, in_case: bool, dtype: str) -> Quantization | None:
    if "quantization" not in keys:
        return DEFAULT_QUANTIZATION.get(dtype)
    quantization, line = keys["quantization"]
    if not isinstance(quantization, Quantization):
        return None
    if DTYPES[dtype].kind not in ("int", "uint"):
        if in_case:
            raise Problem(line, f"`quantization`: {dtype} cannot be quantized; write an integer dtype, or `none`")
        return None
    low, high = DTYPES[dtype].limits
    if not low <= quantization.zero_point <= high:
        raise Problem(
            line, f"`quantization`: zero_point {quantization.zero_point} does not fit {dtype}; write {low} to {high}"
        )
    return quantization
