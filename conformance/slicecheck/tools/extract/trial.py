"""Runs a model in the interpreter, to see the shapes and indices that its file does not hold.

Each run has a worker of its own, since a damaged model can crash it, hang it or leave it damaged.
"""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.tools.extract.inputs import Feed
from slicecheck.workers.pool import Halted, Job, Past, Pool, Seat
from slicecheck.workers.process import Request, Response
from sliceoracle.dtypes import Shape
from sliceoracle.interpreter import Engine
from sliceoracle.ops.base import Ints

SECONDS = 60.0
_MEMORY_BYTES = 4 << 30  # beside the mapped model
_ERRORS = (RuntimeError, ValueError, TypeError, OverflowError, MemoryError)

Place = tuple[int, int]  # a subgraph, and an operator in it


class Watch(NamedTuple):
    """The tensors of one operator."""

    input: int
    indices: dict[str, int]  # those that are computed at run time
    outputs: list[int]


class Sighting(NamedTuple):
    """An operator as it last ran."""

    shape: Shape
    indices: dict[str, Ints]
    output_shapes: list[Shape]


class Trial(NamedTuple):
    sightings: dict[Place, Sighting]
    failure: str | None = None  # why the model did not run to its end


class Question(NamedTuple):
    path: str
    feeds: dict[str | None, list[Feed]]  # by the key of a signature
    watches: dict[Place, Watch]


class Trials:
    """No process is started until a model needs one."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._pool: Pool | None = None

    def run(self, question: Question) -> Trial:
        self._pool = self._pool or Pool(_Observer, 1)
        (future,) = self._pool.submit([Job(Request(question, self._seconds), True, _settle)])
        try:
            return future.result()
        except Halted as error:
            raise InputError(f"the interpreter stopped: {error}") from None

    def close(self) -> None:
        if self._pool:
            self._pool.close()


def _settle(seat: Seat, response: Response, past: Past) -> Trial:
    seat.renew()
    return Trial({}, response.message) if response.death else response.value


class _Observer:
    def __init__(self) -> None:
        self._engine = Engine.load("litert")
        self.info = None
        self.max_workers: int | None = None
        self.preload: tuple[str, ...] = (__name__,)
        if sys.platform == "linux":
            import resource

            most = resource.getrlimit(resource.RLIMIT_DATA)[1]
            if most == resource.RLIM_INFINITY or most > _MEMORY_BYTES:
                resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, most))

    def __call__(self, question: Question) -> tuple[Trial, bool]:
        trial = self._trial(question, filler=1)
        # A size or a stride must not be 0, but a position on a short axis must be.
        if trial.failure or len(trial.sightings) < len(question.watches):
            second = self._trial(question, filler=0)
            trial = Trial(second.sightings | trial.sightings, second.failure and trial.failure)
        return trial, False

    def _trial(self, question: Question, filler: int) -> Trial:
        try:
            interpreter = self._engine.interpreter(
                model_path=question.path,
                experimental_op_resolver_type=self._engine.resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
                experimental_preserve_all_tensors=True,
            )
        except _ERRORS as error:
            return Trial({}, _one_line(error, question.path))
        failure = None
        for key, feeds in question.feeds.items():
            try:
                _invoke(interpreter, key, feeds, filler)
            except _ERRORS as error:
                failure = failure or _one_line(error, question.path)
        seen = {place: _sighting(interpreter, place[0], watch) for place, watch in question.watches.items()}
        return Trial({place: sighting for place, sighting in seen.items() if sighting}, failure)

    def close(self) -> None:
        pass


def _invoke(interpreter: Any, key: str | None, feeds: list[Feed], filler: int) -> None:
    runner = None if key is None else interpreter.get_signature_runner(key)
    details = runner.get_input_details().values() if runner else interpreter.get_input_details()
    dtypes = {detail["index"]: detail["dtype"] for detail in details}
    arrays = {}
    for feed in feeds:
        if feed.shape is None:
            raise ValueError(f"the input `{feed.name}` has an unknown rank; give --input-shape {feed.name}=SHAPE")
        arrays[feed] = np.resize(np.array(feed.values or [filler], dtypes.get(feed.tensor)), feed.shape)
    if runner:
        runner(**{feed.name: array for feed, array in arrays.items()})
        return
    for feed, array in arrays.items():
        interpreter.resize_tensor_input(feed.tensor, array.shape)
    interpreter.allocate_tensors()
    for feed, array in arrays.items():
        interpreter.set_tensor(feed.tensor, array)
    interpreter.invoke()


def _sighting(interpreter: Any, subgraph: int, watch: Watch) -> Sighting | None:
    """None unless an output has memory, which it gets only once the kernel has read these shapes and indices."""

    def shape(tensor: int) -> Shape:
        return tuple(interpreter._get_tensor_details(tensor, subgraph)["shape"].tolist())

    def values(tensor: int) -> Ints:
        return tuple(np.ravel(interpreter.get_tensor(tensor, subgraph))[: limits.OUTPUTS + 1].tolist())

    try:
        shapes = [shape(tensor) for tensor in watch.outputs]
        filled = [tensor for tensor, own in zip(watch.outputs, shapes, strict=True) if 0 not in own]
        if not filled:
            return None
        interpreter.get_tensor(filled[0], subgraph)
        return Sighting(shape(watch.input), {name: values(tensor) for name, tensor in watch.indices.items()}, shapes)
    except _ERRORS:
        return None


def _one_line(error: Exception, path: str) -> str:
    """Without the path, so that a case file does not depend on where the model lies."""
    return " ".join(str(error).replace(path, "the model").split())[:200].rstrip(".") or type(error).__name__
