"""What neighbours compute does not tell where they read. So the model is run with each usual misreading of a piece."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from slicecheck.results.pattern import Pattern
from slicecheck.results.reply import RawTensor
from sliceoracle.contexts import Model, evaluate
from sliceoracle.dtypes import Array, Shape, to_bytes
from sliceoracle.ops.base import Invalid, Params, Window

_LARGEST = 1 << 14  # elements of the operator's input. A larger model takes too long to run four times


class Misreading(NamedTuple):
    words: str  # they follow "as if"
    sources: Callable[[Window, Shape], Array]  # the places in the flattened input that it reads


def _by_axis(change: Callable[[range], range]) -> Callable[[Window, Shape], Array]:
    return lambda window, shape: Window(tuple(map(change, window.axes)), window.shape).sources(shape)


MISREADINGS = {
    "from-origin": Misreading(
        "each piece had lost its offset", _by_axis(lambda r: r if r.step < 0 else range(0, len(r) * r.step, r.step))
    ),
    "unstrided": Misreading(
        "each piece had lost its strides", _by_axis(lambda r: r if r.step < 0 else range(r.start, r.start + len(r)))
    ),
    "unreversed": Misreading("no piece were reversed", _by_axis(lambda r: r[::-1] if r.step < 0 else r)),
    "gapless": Misreading(
        "each piece were one block of memory from its first element on",
        lambda window, shape: window.sources(shape).flat[0] + np.arange(math.prod(window.shape)),
    ),
}


def misreadings(model: Model, wrong: Sequence[RawTensor]) -> Pattern:
    """For each, whether it gives all those outputs."""
    if math.prod(model.situation.shape) > _LARGEST:
        return {}
    given = [tensor.data for tensor in wrong]
    return {name: _outputs(model, misreading) == given for name, misreading in MISREADINGS.items()}


def _outputs(model: Model, misreading: Misreading) -> list[bytes] | None:
    graph = model.judged.graph
    try:
        outputs = evaluate(graph, model.judged.of(graph.inputs), functools.partial(_cut, misreading))
    except (Invalid, ValueError):  # a misread piece was a shape or an index
        return None
    return list(map(to_bytes, outputs))


def _cut(misreading: Misreading, x: Array, params: Params) -> list[Array]:
    return [
        x.take(misreading.sources(window, x.shape), mode="wrap").reshape(window.shape)
        if all(window.axes)
        else window.take(x)
        for window in params.resolve(x.shape)
    ]
