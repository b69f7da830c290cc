"""Explains one failure in the kernel's terms."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import Side, expected_arrays
from slicecheck.corpus.values import as_text
from slicecheck.results.detail import Detail
from slicecheck.results.excerpt import grid
from slicecheck.results.misreadings import MISREADINGS, misreadings
from slicecheck.results.pattern import Pattern, pattern_of
from slicecheck.results.reply import RawTensor, Reply
from slicecheck.results.sketch import sketch
from sliceoracle.dtypes import DTYPES, Array, Shape, element_keys, to_bytes
from sliceoracle.errors import POISON
from sliceoracle.ops.base import Invalid

_SAMPLE = 256  # wrong elements that are looked at to tell what kind of fault it is


def explain(case: Case, wanted: Side, reply: Reply, reason: str) -> Detail:
    """A failure's `detail`: its `symptom`, a sentence of `text`, and excerpts of one `output` and the input."""
    call = case.call()
    x = call.input
    expected = expected_arrays(case, wanted, x) or []
    actual = [_array(tensor) for tensor in reply.outputs]
    number = next((i for i, pair in enumerate(zip(expected, reply.outputs, strict=False)) if _differ(*pair)), 0)
    want, got = (arrays[number] if number < len(arrays) else None for arrays in (expected, actual))
    symptom, text = reason, ""
    own = sources = wrong = read = None
    pattern: Pattern = {}
    try:
        windows = case.params.resolve(case.shape, case.index_dtype)
        # A context may reorder the pieces. None fits the interpreter's side of a dispute, or what a neighbour changed.
        for window in windows if case.context else windows[number : number + 1]:
            if want is not None and to_bytes(window.take(x)) == to_bytes(want):
                own, sources = window, window.sources(case.shape).ravel()
                break
    except Invalid as invalid:
        text = f"the call is illegal: {invalid}"
    if want is not None and got is not None and got.dtype == want.dtype:
        got = got if reply.shapes_checked or got.size != want.size else got.reshape(want.shape)
        if got.size == want.size:
            wrong = np.flatnonzero(element_keys(got) != element_keys(want))
        if reason == "shape" and wrong is not None and not wrong.size and want.size:
            text = f"output {number} has the right values in shape {list(got.shape)}, not {list(want.shape)}"
            symptom = "reshaped"
        elif reason == "values" and wrong is not None and wrong.size:
            computed = bool(case.context) and sources is None
            symptom, text, read = _wrong_values(None if computed else x, want, got, wrong, sources, number)
            if own and not case.context and case.values is None:  # given values repeat, and hold zeros
                pattern = pattern_of(x, own, got, altered=symptom == "altered")
            if case.context and symptom != "unwritten":
                pattern = misreadings(call.model, reply.outputs)
                fitting = (name for name in pattern if pattern[name] and wrong.size > 1)  # one may fit by chance
                text += next((f", as if {MISREADINGS[name].words}" for name in fitting), "")
    first = int(wrong[0]) if wrong is not None and wrong.size else 0
    focus = int(sources[first]) if sources is not None and sources.size else 0
    marks = {"s": sources}
    if symptom == "misread" and sources is not None:
        marks["t"] = np.array([focus])
    if read is not None:
        marks["r"] = np.array([read])
    around = grid(x, focus, marks)
    return Detail(
        symptom,
        text,
        digest(reply.outputs),
        number,
        input=around,
        expected=None if want is None else grid(want, first, {}),
        actual=None if got is None else grid(got, first, {"w": wrong}),
        read=None if read is None or "r" in around.marks else grid(x, read, marks),
        model=sketch(call.model.judged.graph) if case.context else (),
        pattern=pattern,
    )


def digest(outputs: Sequence[RawTensor]) -> str:
    """Equal for equal answers. Shapes count only by their size, since some runtimes do not report them."""
    parts = (b"%d:%s" % (math.prod(tensor.shape), tensor.data) for tensor in outputs)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12] if outputs else ""


def _array(tensor: RawTensor) -> Array | None:
    try:
        return tensor.array()
    except (TypeError, ValueError):  # a dtype that we have no name for, or only part of the bytes
        return None


def _differ(expected: Array, actual: RawTensor) -> bool:
    return expected.shape != actual.shape or to_bytes(expected) != actual.data


def _wrong_values(
    x: Array | None, want: Array, got: Array, wrong: Array, sources: Array | None, number: int
) -> tuple[str, str, int | None]:
    """The symptom, the sentence, and the input position that the first wrong element came from.

    `x` is None if neighbours computed the output, whose values then do not tell where they were read.
    """
    first, sample = int(wrong[0]), wrong[:_SAMPLE]
    count = f"{wrong.size} of {want.size} elements"
    is_, should = (as_text(array.ravel()[first : first + 1])[0] for array in (got, want))
    element = f"output {number} at {_position(first, want.shape)} is {is_}, not {should}"
    source = "" if x is None or sources is None else _position(int(sources[first]), x.shape)
    if _untouched(got, sample, wrong.size):
        where = "" if wrong.size == want.size else f", starting at {_position(first, want.shape)}"
        if any(got.ravel()[sample].tobytes()):
            return "unwritten", f"output {number} was never written ({count}{where})", None
        return "unwritten", f"output {number} holds zeros, as if never written ({count}{where})", None
    if x is None:
        return "values", f"{element} ({count} differ)", None
    keys, values = element_keys(x), element_keys(got)[sample]
    present = [np.flatnonzero(keys == value) for value in values[:8]]
    copied = all(places.size for places in present)
    if _near(got.ravel()[sample], want.ravel()[sample]) and (not copied or got.itemsize == 1):
        return "altered", f"{element}: the value was changed on its way from input {source} ({count})", None
    if not present[0].size:
        return "foreign", f"{element}; the input has no such value: it was never written, or is stray ({count})", None
    read = int(present[0][0]) if present[0].size == 1 else None
    sure = "" if read is not None else "probably "
    if read is None and sources is not None:
        read = None if x.dtype == bool else _likeliest(present, sources[sample[:8]])
    told = "read the wrong element" if read is None else f"{sure}read input {_position(read, x.shape)}"
    return "misread", f"{element}: {told}{f', should have read {source}' if source else ''} ({count} differ)", read


def _untouched(got: Array, sample: Array, wrong: int) -> bool:
    """Whether the wrong elements hold poison or zeros, and that is unlikely to be a misread."""
    if got.dtype == object:
        return False
    held = set(got.ravel()[sample].tobytes())
    if got.dtype.name in ("bool", "int4"):
        return (held == {POISON} and got.dtype.name == "bool") or (wrong > 4 and not any(got.tobytes()))
    return held == {0} or (held == {POISON} and (got.itemsize > 1 or wrong > 1))


def _near(got: Array, want: Array) -> bool:
    """Rounded, flushed to zero, or another NaN: what a detour through a number type does."""
    if got.dtype.name not in DTYPES or got.dtype.name in ("bool", "int4"):
        return False
    with np.errstate(all="ignore"):
        kind = complex if got.dtype.kind == "c" else float
        slack = 1 if got.dtype.kind in "iu" else 1e-30
        return bool(np.isclose(got.astype(kind), want.astype(kind), rtol=0.01, atol=slack, equal_nan=True).all())


def _likeliest(present: list[Array], sources: Array) -> int | None:
    """Where a value stands several times: the least offset that also explains the next wrong elements."""
    offsets = present[0] - sources[0]
    for places, source in list(zip(present, sources, strict=True))[1:3]:
        offsets = np.intersect1d(offsets, places - source)
    return int(offsets[np.abs(offsets).argmin()] + sources[0]) if offsets.size and len(present) > 2 else None


def _position(flat: int, shape: Shape) -> str:
    return str([int(i) for i in np.unravel_index(flat, shape)]) if shape else "[]"
