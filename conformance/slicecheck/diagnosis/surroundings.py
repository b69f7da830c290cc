"""What a compiler's pass would see in a case's model. Quite different contexts can have the same facts.

So a piece is the second operand both in `swapped` and in `with-next`, and `after-slice` is `before-slice` to a pass.
"""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from slicecheck.diagnosis.loops import first_read, nest
from sliceoracle.contexts import Situation, build
from sliceoracle.contexts.evaluation import CUTS, read_cut
from sliceoracle.contexts.operators import Padding
from sliceoracle.graph import Node, Tensor

_BINARY = "ADD SUB MUL DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE PRELU"
_UNARY = "RELU RELU6 LEAKY_RELU LOGISTIC TANH ABS NEG"
_CONVERSIONS = "QUANTIZE DEQUANTIZE CAST"
_WINDOWS = "CONV_2D DEPTHWISE_CONV_2D MAX_POOL_2D AVERAGE_POOL_2D"  # their options begin with the padding and strides
_PRODUCTS = "FULLY_CONNECTED BATCH_MATMUL"
_CUTS = "SLICE STRIDED_SLICE SPLIT SPLIT_V UNPACK"
# One pass often takes all operators of a family.
_FAMILIES = {
    "a binary operator": _BINARY,
    "a unary operator": _UNARY,
    "a conversion": _CONVERSIONS,
    "an elementwise operator": f"{_BINARY} {_UNARY} {_CONVERSIONS}",
    "a convolution": "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV",
    "a pool": "MAX_POOL_2D AVERAGE_POOL_2D",
    "a sliding window": _WINDOWS,
    "an upsampling": "RESIZE_NEAREST_NEIGHBOR RESIZE_BILINEAR TRANSPOSE_CONV",
    "a matrix product": _PRODUCTS,
    "a layer with weights": f"CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV {_PRODUCTS}",
    "a reduction": "SUM MEAN REDUCE_MAX SOFTMAX",
    "a join": "CONCATENATION PACK",
    "a reshape": "RESHAPE EXPAND_DIMS",
    "a rearrangement": "RESHAPE EXPAND_DIMS TRANSPOSE PAD MIRROR_PAD TILE GATHER REVERSE_V2 DEPTH_TO_SPACE "
    "SPACE_TO_DEPTH UNPACK",
    "another cut": _CUTS,
}


class _View:
    """The model's cuts, which are the operator and any other slice or split, and what they touch."""

    def __init__(self, situation: Situation) -> None:
        model = build(situation)
        self.situation, self.resized, self.graph = situation, bool(model.earlier), model.judged.graph
        graph, values = self.graph, model.judged.values
        self.source = model.judged.operands["input"]
        self.indices = [tensor for name, tensor in model.judged.operands.items() if name != "input"]
        self.cuts = [node for node in graph.nodes if node.code in CUTS]
        self.pieces = {piece.name for cut in self.cuts for piece in cut.outputs}
        self.others = [node for place, node in enumerate(graph.nodes) if place != graph.subject]
        self.readers = [node for node in self.others if self.pieces & _names(node.inputs)]
        self.chained = any(node and node.name in _CUTS.split() for node in (graph.producer(self.source), *self.readers))
        self.binary = [node for node in self.readers if node.name in _BINARY.split()]
        operands = ((x.name, node.outputs[0].name) for node in self.binary for x in node.inputs)
        self.broadcast = {x for x, result in operands if values[x].shape != values[result].shape}
        self.uses = Counter(x.name for x in (*graph.outputs, *(x for node in graph.nodes for x in node.inputs)))
        self.twice = {name for name in (self.source.name, *self.pieces) if self.uses[name] > 1}
        calls = (read_cut(cut, [values[x.name] for x in cut.inputs]) for cut in self.cuts)
        self.windows = [(w, x.shape) for x, params in calls for w in params.resolve(x.shape) if all(w.axes)]
        self.steps = {kept.step for window, _ in self.windows for kept in window.axes if len(kept) > 1}


_Holds = Callable[[_View], object]

# A split has these by itself, and a slice does not.
COUNTS: dict[str, _Holds] = {
    "three pieces or more": lambda v: len(v.pieces) > 2,
    "two pieces or more": lambda v: len(v.pieces) > 1,
}
ARRANGEMENTS: dict[str, _Holds] = {
    "two cuts in a row": lambda v: v.chained,
    "another cut beside it": lambda v: len(v.cuts) > 1 and not v.chained,
    "a fused activation": lambda v: "fused-relu" in v.situation.context,
    "a piece as the second operand": lambda v: any(node.inputs[1].name in v.pieces for node in v.binary),
    "a piece that is broadcast": lambda v: v.broadcast & v.pieces,
    "a reader that broadcasts": lambda v: v.broadcast,
    "a reader with a constant operand": lambda v: any(x.data is not None for node in v.binary for x in node.inputs),
    "a reader of several pieces": lambda v: any(len(v.pieces & _names(node.inputs)) > 1 for node in v.readers),
    "a piece that is not read": lambda v: not all(v.uses[piece] for piece in v.pieces),
    "a piece that is needed twice": lambda v: v.twice - {v.source.name},
    "an input that is needed again": lambda v: v.source.name in v.twice,
    "an output that is also read": lambda v: v.twice & _names(v.graph.outputs),
    "a tensor that is needed twice": lambda v: v.twice,
    "a constant input": lambda v: v.source.name not in v.graph.varying,
    "both constant and run-time indices": lambda v: len({index.data is None for index in v.indices}) > 1,
    "computed indices": lambda v: any(map(v.graph.producer, v.indices)),
    "indices that are needed twice": lambda v: any(v.uses[index.name] > 1 for index in v.indices),
    "an input that had another shape": lambda v: v.resized,
    "an earlier invocation": lambda v: v.resized or v.situation.index_mode == "runtime" or v.situation.earlier,
}
# The bug may be in a neighbour that is a cut, so the pieces of any cut count.
_OF_PIECES: dict[str, _Holds] = {
    "a piece at an offset": lambda v: any(first_read(w, shape) for w, shape in v.windows),
    "a non-contiguous piece": lambda v: any(loop.step != 1 for w, shape in v.windows for loop in nest(w, shape)),
    "a cut of the last axis": lambda v: any(w.axes[-1] != range(shape[-1]) for w, shape in v.windows if shape),
    "a strided piece": lambda v: v.steps - {1, -1},
    "a reversed piece": lambda v: min(v.steps, default=1) < 0,
    "a strided or reversed piece": lambda v: v.steps - {1},
    "a piece smaller than its input": lambda v: any(math.prod(w.shape) < math.prod(shape) for w, shape in v.windows),
    "a cut that drops an axis": lambda v: (
        any(len(w.shape) < len(shape) for w, shape in v.windows) or any(n.name == "UNPACK" for n in v.graph.nodes)
    ),
}
FACTS = ARRANGEMENTS | _OF_PIECES | COUNTS  # of those that explain a failure equally well, the first is named


@functools.lru_cache(maxsize=1 << 13)
def facts_of(situation: Situation) -> frozenset[str]:
    """Those of `FACTS` that hold, and its neighbours, such as "before ADD" and "before a binary operator"."""
    view = _View(situation)
    return frozenset({*_neighbours(view), *(words for words, holds in FACTS.items() if holds(view))})


def is_neighbour(words: str) -> bool:
    return words.startswith(("before ", "after "))


def is_one_operator(words: str) -> bool:
    """Such as "before ADD", and not "before a binary operator"."""
    return is_neighbour(words) and words.partition(" ")[2].isupper()


def _neighbours(view: _View) -> Iterator[str]:
    """Also those further off: a pass may first remove what stands between."""
    made, needed = set(view.pieces), {view.source.name}
    for node in view.others:
        if made & _names(node.inputs):
            made |= _names(node.outputs)
            yield from (f"before {words}" for words in _called(node))
    for node in reversed(view.others):
        if needed & _names(node.outputs):
            needed |= _names(node.inputs)
            yield from (f"after {words}" for words in _called(node))


def _called(node: Node) -> Iterator[str]:
    yield from (node.name, "another operator")
    yield from (family for family, operators in _FAMILIES.items() if node.name in operators.split())
    if node.name in _WINDOWS.split() and node.options[0] == Padding.SAME:
        yield "a padded window"
    if node.name in _WINDOWS.split() and max(node.options[1:3]) > 1:
        yield "a strided window"


def _names(tensors: Iterable[Tensor]) -> set[str]:
    return {tensor.name for tensor in tensors}
