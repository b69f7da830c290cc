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
from slicecheck.workers.worker import Handler
from sliceoracle.dtypes import Array, Shape
from sliceoracle.interpreter import Engine
from sliceoracle.ops.base import Ints

SECONDS = 60.0
_MEMORY_BYTES = 4 << 30  # beside the mapped model
_ERRORS = (RuntimeError, ValueError, TypeError, OverflowError, MemoryError)

OperatorKey = tuple[int, int]  # a subgraph, and an operator in it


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


class TrialReport(NamedTuple):
    sightings: dict[OperatorKey, Sighting]
    failure: str | None = None  # why the model did not run to its end


class TrialRequest(NamedTuple):
    path: str
    feeds: dict[int, list[Feed]]  # for each subgraph that is invoked
    watches: dict[OperatorKey, Watch]


class Trials:
    """No process is started until a model needs one."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._pool: Pool | None = None

    def run(self, request: TrialRequest) -> TrialReport:
        self._pool = self._pool or Pool(_Observer, 1)
        (future,) = self._pool.submit([Job(Request(request, self._seconds), True, _settle)])
        try:
            return future.result()
        except Halted as error:
            raise InputError(f"the interpreter stopped: {error}") from None

    def close(self) -> None:
        if self._pool:
            self._pool.close()


def _settle(seat: Seat, response: Response, past: Past) -> TrialReport:
    seat.renew()
    return TrialReport({}, response.message) if response.death else response.value


class _Observer(Handler):
    def __init__(self) -> None:
        self._engine = Engine.load("litert")
        self.preload = (__name__,)
        if sys.platform == "linux":
            import resource

            most = resource.getrlimit(resource.RLIMIT_DATA)[1]
            if most == resource.RLIM_INFINITY or most > _MEMORY_BYTES:
                resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, most))

    def __call__(self, request: TrialRequest) -> tuple[TrialReport, bool]:
        trial = self._trial(request, filler=1)
        # A size or a stride must not be 0, but a position on a short axis must be.
        if trial.failure or len(trial.sightings) < len(request.watches):
            second = self._trial(request, filler=0)
            trial = TrialReport(second.sightings | trial.sightings, second.failure and trial.failure)
        return trial, False

    def _trial(self, request: TrialRequest, filler: int) -> TrialReport:
        try:
            interpreter = self._engine.interpreter(
                model_path=request.path,
                experimental_op_resolver_type=self._engine.resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
                experimental_preserve_all_tensors=True,
            )
        except _ERRORS as error:
            return TrialReport({}, _one_line(error, request.path))
        failure = _invoke_all(interpreter, request, filler)
        watches, marks = dict(request.watches), {}
        for place, watch in request.watches.items():
            # An operator in a branch that was not taken, or past a failure, may have memory but has no real indices.
            if watch.indices and (failure or place[0] not in request.feeds):
                try:
                    marks[place] = _mark(interpreter, place[0], watch)
                except _ERRORS:
                    del watches[place]
        if marks:
            _invoke_all(interpreter, request, filler)
        seen = {place: _sighting(interpreter, place[0], watch, marks.get(place)) for place, watch in watches.items()}
        return TrialReport({place: sighting for place, sighting in seen.items() if sighting}, failure)


def _invoke_all(interpreter: Any, request: TrialRequest, filler: int) -> str | None:
    """The first failure, if there is one."""
    failure = None
    for subgraph, feeds in request.feeds.items():
        try:
            _invoke(interpreter, subgraph, feeds, filler)
        except _ERRORS as error:
            failure = failure or _one_line(error, request.path)
    return failure


def _invoke(interpreter: Any, subgraph: int, feeds: list[Feed], filler: int) -> None:
    """As a signature's runner does, which cannot be used: it fails on an empty output."""
    native, arrays = interpreter._interpreter, {}
    for feed in feeds:
        if feed.shape is None:
            raise ValueError(f"the input `{feed.name}` has an unknown rank; give --input-shape {feed.name}=SHAPE")
        dtype = interpreter._get_tensor_details(feed.tensor, subgraph)["dtype"]
        arrays[feed.tensor] = np.resize(np.array(feed.values or [filler], dtype), feed.shape)
        native.ResizeInputTensor(feed.tensor, np.array(feed.shape, np.int32), False, subgraph)
    native.AllocateTensors(subgraph)
    for tensor, array in arrays.items():
        native.SetTensor(tensor, array, subgraph)
    native.Invoke(subgraph)


def _shape(interpreter: Any, subgraph: int, tensor: int) -> Shape:
    return tuple(interpreter._get_tensor_details(tensor, subgraph)["shape"].tolist())


def _result(interpreter: Any, subgraph: int, watch: Watch) -> tuple[int, Array]:
    """The first output with elements. It has memory only once the kernel has been prepared for its input's shape."""
    for tensor in watch.outputs:
        if 0 not in _shape(interpreter, subgraph, tensor):
            return tensor, np.asarray(interpreter.get_tensor(tensor, subgraph))
    raise ValueError("every output is empty")


def _mark(interpreter: Any, subgraph: int, watch: Watch) -> bytes:
    """Fills the result with its complement, which stays unless the operator runs."""
    tensor, result = _result(interpreter, subgraph, watch)
    mark = (~result.ravel().view(np.uint8)).view(result.dtype).reshape(result.shape)
    interpreter._interpreter.SetTensor(tensor, mark, subgraph)
    return mark.tobytes()


def _sighting(interpreter: Any, subgraph: int, watch: Watch, mark: bytes | None) -> Sighting | None:
    try:
        if _result(interpreter, subgraph, watch)[1].tobytes() == mark:
            return None
        indices = {
            name: tuple(np.ravel(interpreter.get_tensor(tensor, subgraph))[: limits.OUTPUTS + 1].tolist())
            for name, tensor in watch.indices.items()
        }
        shape, *outputs = (_shape(interpreter, subgraph, tensor) for tensor in (watch.input, *watch.outputs))
    except _ERRORS:
        return None
    return Sighting(shape, indices, outputs)


def _one_line(error: Exception, path: str) -> str:
    """Without the path, so that a case file does not depend on where the model lies."""
    return " ".join(str(error).replace(path, "the model").split())[:200].rstrip(".") or type(error).__name__
