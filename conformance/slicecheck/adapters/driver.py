"""The one driver for adapters that load models: it writes a call's model, has it prepared, and invokes it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from slicecheck.contract import Compiled, Crashed, DeviceLost, ModelAdapter, Outputs, Session
from sliceoracle.call import Call, lower
from sliceoracle.dtypes import Array, to_bytes
from sliceoracle.errors import Misbehaved
from sliceoracle.graph import Graph, Invocation
from sliceoracle.model import write_model


class ModelFile(bytes):
    """The bytes of a .tflite file. The bundled adapters read its `graph`, so that they need not parse them."""

    graph: Graph

    @classmethod
    def of(cls, graph: Graph) -> Self:
        model = cls(write_model(graph))
        model.graph = graph
        return model


def is_model_adapter(adapter: object) -> bool:
    return hasattr(adapter, "prepare") and not hasattr(adapter, "run")


def graph_for(adapter: object, call: Call) -> Graph:
    """An adapter with `resizes_outputs = False` gets only decoys that keep the outputs' shapes."""
    return lower(call, reshape=getattr(adapter, "resizes_outputs", True))


def drive(adapter: ModelAdapter, call: Call, model: ModelFile | None = None) -> Outputs | Compiled:
    """`model` is the call's, for a caller that has written it already."""
    model = model or ModelFile.of(graph_for(adapter, call))
    *decoys, judged = model.graph.invocations
    with _prepared(adapter, model) as session:
        if isinstance(session, Compiled):
            return session
        if all(_survives(session, decoy) for decoy in decoys):
            return _answer(session, judged, call)
    # A session that turned a decoy down may be of no further use, and this case must not take the blame for that.
    with _prepared(adapter, model) as session:
        return session if isinstance(session, Compiled) else _answer(session, judged, call)


@contextlib.contextmanager
def _prepared(adapter: ModelAdapter, model: ModelFile) -> Iterator[Session | Compiled]:
    session = adapter.prepare(model)
    if not isinstance(session, Compiled) and not hasattr(session, "invoke"):
        wanted = "an object with `invoke`, or slicecheck.COMPILED"
        raise TypeError(f"`prepare` returned {type(session).__name__}; return {wanted}")
    try:
        yield session
    finally:
        if hasattr(session, "close"):
            session.close()


def _survives(session: Session, decoy: Invocation) -> bool:
    try:
        session.invoke(decoy.inputs)
    except (Crashed, DeviceLost):
        raise
    except Misbehaved:  # it ran, and only the case's own answer is judged
        return True
    except Exception:
        return False
    return True


def _answer(session: Session, judged: Invocation, call: Call) -> Outputs:
    watched = [x for x in judged.inputs if x is not call.input]  # the host watches that one, for every adapter
    before = list(map(to_bytes, watched))
    outputs = _copied(session.invoke(judged.inputs))
    if list(map(to_bytes, watched)) != before:
        raise Misbehaved("input-changed", "the runtime changed an input of the model")
    return outputs


def _copied(returned: Sequence[Array] | Outputs) -> Outputs:
    """Outputs are often views of the session's memory, which is about to go."""
    outputs = returned if isinstance(returned, Outputs) else Outputs(returned)
    arrays: Any = outputs.arrays if isinstance(outputs.arrays, list | tuple) else [outputs.arrays]
    return Outputs([np.asarray(y).copy() if hasattr(y, "__array__") else y for y in arrays], outputs.shapes_checked)
