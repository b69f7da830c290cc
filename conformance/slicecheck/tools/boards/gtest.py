"""The `gtest` format: a GoogleTest file against slicecheck.h, with one test for each case."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from slicecheck.adapters.decoys import kernel_decoy
from slicecheck.adapters.native import header
from slicecheck.corpus.controls import refusal_control
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import expected_arrays
from slicecheck.tools.boards.manifest import Destination
from slicecheck.tools.boards.text import c_text
from sliceoracle.call import Call, operands
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, Array, Shape, dtype_name, to_bytes
from sliceoracle.errors import Unsupported

_FIXED = Path(__file__).with_name("gtest_files")
_COPIED = (header.FILE, _FIXED / "slicecheck_gtest.h", _FIXED / "slicecheck_gtest.cc", _FIXED / "CMakeLists.txt")
_TESTS = "slicecheck_test.cc"
FILES = (*(path.name for path in _COPIED), _TESTS)

_MAKERS = {"slice": "Slice", "strided_slice": "StridedSlice", "split": "Split", "split_v": "SplitV"}
_INLINE = 256  # elements; more would lie on the stack, and hide the test
_WIDTH = 116


def source(entries: Iterable[CorpusEntry], has_profile: bool) -> tuple[list[Destination], str]:
    parts = [
        "// Written by `slicecheck export --format gtest`. slicecheck_gtest.h says what the functions check.",
        '#include "slicecheck_gtest.h"\n\nusing namespace slicecheck;\n',
        f"const bool slicecheck::kHasProfile = {str(has_profile).lower()};",
    ]
    places = []
    names: set[str] = set()
    for entry in entries:
        try:
            parts.append(_test(entry, names))
            places.append(Destination())
        except Unsupported as error:
            places.append(Destination(left_out=str(error)))
    return places, "\n".join(parts) + "\n"


def write_sources(out: Path, text: str) -> None:
    for path in _COPIED:
        (out / path.name).write_bytes(path.read_bytes())
    (out / _TESTS).write_text(text, "ascii", newline="\n")


def _test(entry: CorpusEntry, names: set[str]) -> str:
    """Raises Unsupported."""
    case, golden = entry
    if case.dtype == "string":
        raise Unsupported("slicecheck.h has no string tensors")
    if case.op not in _MAKERS:
        raise Unsupported(f"slicecheck.h has no {case.op}")
    if golden.interpreter == "undefined":
        raise Unsupported("any answer is allowed, even a crash, so there is nothing to assert")
    tables: list[str] = []
    body = list(_body(entry, tables))
    comments = [case.id, f"{case.notation} on {case.dtype} {list(case.shape)}"]
    lines = [f"// {c_text(comment)}" for comment in comments]
    lines += textwrap.wrap(c_text(" ".join(case.why.split())), _WIDTH, initial_indent="// ", subsequent_indent="// ")
    lines.append(f"TEST({_name(case.id, names)}) {{")
    for statement in (*tables, *body):
        wrapped = [statement] if len(statement) <= _WIDTH else re.findall(rf"(.{{1,{_WIDTH - 4}}})(?: |$)", statement)
        lines.append("  " + "\n      ".join(wrapped))
    return "\n".join(["", *lines, "}"])


def _body(entry: CorpusEntry, tables: list[str]) -> Iterator[str]:
    case, golden = entry
    call = case.call()
    yield from _call("call", call, _tensor(call.input, tables))
    if golden.klass == CaseClass.INVALID:
        control, right = refusal_control(case, golden.klass)
        yield from _call("control", control.call(), _tensor(control.call().input, tables))
        outputs = _tensors(expected_arrays(control, right.rules), tables)
        yield f"ExpectRefusal(call, /*shapes*/ {_shapes(call.output_shapes)}, control, {outputs});"
    elif golden.klass == CaseClass.DISPUTED:
        sides = [side for side in (golden.rules, golden.interpreter) if not isinstance(side, str)]
        allowed = ", ".join(f"Outputs{_tensors(expected_arrays(case, side), tables)}" for side in sides)
        yield f"ExpectRefusalOrOneOf(call, /*shapes*/ {_shapes(call.output_shapes)}, {{{allowed}}});"
    else:
        outputs = _tensors(expected_arrays(case, golden.rules, call.input), tables)
        if decoy := kernel_decoy(call):
            yield from _call("decoy", decoy, "call.input")
            yield f"ExpectOutputsAfter(decoy, /*shapes*/ {_shapes(decoy.output_shapes)}, call, {outputs});"
        else:
            yield f"ExpectOutputs(call, {outputs});"


def _call(name: str, call: Call, x: str) -> Iterator[str]:
    indices = {key: array for key, array in operands(call).items() if key != "input"}
    given = ", ".join(f"/*{key}*/ {_braced(map(_integer, array.ravel().tolist()))}" for key, array in indices.items())
    yield f"Call {name} = {_MAKERS[call.op]}({given});"
    yield f"{name}.On(SLICECHECK_{call.dtype.upper()}, /*bits*/ {DTYPES[call.dtype].bits}, {x});"
    for key in fields(call.params):
        if key.name not in indices and (value := int(getattr(call.params, key.name))):
            yield f"{name}.{key.name} = {_integer(int(np.int64(value).astype(np.int32)))};"
    if call.index_dtype == "int64":
        yield f"{name}.index_dtype = SLICECHECK_INT64;"
    if call.index_mode == "runtime":
        yield f"{name}.runtime_indices = 1;"
    if call.quantization:
        yield f"{name}.scale = {float(np.float32(call.quantization.scale))!r}f;"
        yield f"{name}.zero_point = {call.quantization.zero_point};"


def _tensors(arrays: Sequence[Array] | None, tables: list[str]) -> str:
    if arrays is None:
        raise Unsupported("its golden is a digest that the rules do not reproduce; regenerate it")
    return _braced(_tensor(array, tables) for array in arrays)


def _tensor(array: Array, tables: list[str]) -> str:
    """An expression. The values of a large tensor are added to `tables`, as a statement."""
    shape = _braced(map(str, array.shape))
    if not array.size:
        return f"Empty({shape})"
    c_type, values = _literals(array)
    if array.size <= _INLINE:
        return f"Of<{c_type}>({shape}, {_braced(values)})"
    tables.append(f"static const {c_type} values{len(tables)}[] = {_braced(values)};")
    return f"Of({shape}, values{len(tables) - 1})"


def _literals(array: Array) -> tuple[str, Iterable[str]]:
    """Numbers where C++ is sure to give the same bits, and else the bits. A complex number is a pair."""
    dtype, data = DTYPES[dtype_name(array.dtype)], to_bytes(array)
    bits = dtype.bits // 2 if dtype.kind == "complex" else max(dtype.bits, 8)
    if dtype.kind in ("int", "uint", "bool") and dtype.bits != 4:
        stored = f"int{bits}" if dtype.kind == "int" else f"uint{bits}"
        return f"{stored}_t", map(_integer, np.frombuffer(data, stored).tolist())
    if bits >= 32 and np.isfinite(numbers := np.frombuffer(data, f"float{bits}")).all():
        return ("float", (f"{x!s}f" for x in numbers)) if bits == 32 else ("double", map(str, numbers))
    return f"uint{bits}_t", map(hex, np.frombuffer(data, f"uint{bits}").tolist())


def _integer(value: int) -> str:
    return "INT64_MIN" if value == -(1 << 63) else f"{value}u" if value >= 1 << 63 else str(value)


def _braced(items: Iterable[str]) -> str:
    return f"{{{', '.join(items)}}}"


def _shapes(shapes: Sequence[Shape]) -> str:
    return _braced(f"Shape{_braced(map(str, shape))}" for shape in shapes)


def _name(id: str, taken: set[str]) -> str:
    """`slice/windows/box[int8]` is `SliceWindows, box_int8`. Names that would clash get a number."""
    family, _, case = id.rpartition("/")
    suite = "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", family))
    suite = suite if suite[:1].isalpha() else f"Cases{suite}"
    name = stem = "_".join(re.findall(r"[A-Za-z0-9]+", case)).lower() or "case"  # DISABLED_ would not be run
    count = 1
    while f"{suite}, {name}" in taken:
        count += 1
        name = f"{stem}_{count}"
    taken.add(f"{suite}, {name}")
    return f"{suite}, {name}"
