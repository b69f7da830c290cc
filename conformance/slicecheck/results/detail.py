"""The parts of a result that explain it."""

from __future__ import annotations

from msgspec import Struct

from slicecheck.results.outcome import Outcome
from sliceoracle.dtypes import Shape


class Excerpt(Struct, frozen=True, omit_defaults=True):
    """A small window on a tensor. Columns are its last axis, and rows all the others. An empty one has only a shape."""

    shape: Shape
    row: int | None = None
    column: int | None = None
    columns: int | None = None
    cells: tuple[str, ...] = ()
    marks: str = ""  # one letter for each cell, or `.`


class Box(Struct, frozen=True, omit_defaults=True):
    """An operator, input, constant or output of a model."""

    name: str
    reads: tuple[tuple[int, int], ...] = ()  # for each operand, the place of its box and which of that box's results
    shapes: tuple[Shape, ...] = ()  # of its results
    subject: bool = False  # the operator under test


class Detail(Struct, frozen=True, omit_defaults=True):
    """Of a failure."""

    symptom: str = ""
    text: str = ""
    answer: str = ""  # a digest of the outputs
    output: int | None = None  # the one that the excerpts show
    input: Excerpt | None = None
    expected: Excerpt | None = None
    actual: Excerpt | None = None
    read: Excerpt | None = None  # of the input again, around a misread element that lies outside the first
    model: tuple[Box, ...] = ()  # of a case in a context
    pattern: dict[str, bool] = {}  # of wrong values


class Control(Struct, frozen=True):
    """The control that a result was held to."""

    call: str
    outcome: Outcome


class History(Struct, frozen=True):
    """What a worker had done before a failure that does not show on a fresh one."""

    calls: int
    last: tuple[str, ...]  # the ids of the latest of them, in order
    alone: Outcome | None = None  # the case's outcome on a fresh worker, if that was tried
