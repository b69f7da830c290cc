"""The contexts that resemble an operator's surroundings in its model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.tools.extract.calls import Cut, loader_problem
from slicecheck.tools.extract.model import StoredOperator, StoredTensor
from sliceoracle.contexts import CONTEXTS, Misfit, check, has_neighbours
from sliceoracle.contexts.operators import Padding
from sliceoracle.graph import Builtin

Names = tuple[str, ...]

# A neighbour's context is `after-` or `before-` with its operator's name, but for these.
STEMS = {
    Builtin.AVERAGE_POOL_2D: "average-pool",
    Builtin.BATCH_MATMUL: "matmul",
    Builtin.CONCATENATION: "concat",
    Builtin.DEPTHWISE_CONV_2D: "depthwise",
    Builtin.MAX_POOL_2D: "max-pool",
    Builtin.RESIZE_BILINEAR: "bilinear",
    Builtin.RESIZE_NEAREST_NEIGHBOR: "resize",
    Builtin.REVERSE_V2: "reverse",
    Builtin.SPLIT_V: "split",
}
_STEMS = {int(code): STEMS.get(code, code.name.lower().replace("_", "-")) for code in Builtin}
_DATA_ANYWHERE = (Builtin.CONCATENATION, Builtin.PACK, Builtin.SPLIT, Builtin.TRANSPOSE_CONV)  # not only first
_PADDING, _STRIDE_W, _STRIDE_H, _DILATION_W, _DILATION_H = 0, 1, 2, 4, 5  # slots of Conv2DOptions
_MOST_CONSUMERS = 8  # that are looked at, for each piece


def in_context(case: Case, cut: Cut) -> list[Case]:
    """The call in the form of its model, between its producer and each kind of consumer, as far as those fit."""
    x = cut.operands["input"]
    form, producer = tuple(_form(case, cut)), _producer(x)
    pieces = [piece for piece in cut.operator.outputs if piece]
    consumers = dict.fromkeys(c for piece in pieces for c in piece.consumers[:_MOST_CONSUMERS])
    found = []
    for consumer in dict.fromkeys(_consumer(operator, cut.operator) for operator in consumers) or [()]:
        if both := _fitting(case, producer + form + consumer):
            found.append(both)
        else:
            found += filter(None, [_fitting(case, producer + form), _fitting(case, form + consumer)])
    if not found:
        found += filter(None, [_fitting(case, form)])
    if x.shape[:1] == (-1,):
        found += filter(None, [_fitting(case, ("open-batch",))])
    return found


def _fitting(case: Case, names: Names) -> Case | None:
    if not names:
        return None
    # Neighbours are exact only with the default quantization.
    quantization = DEFAULT_QUANTIZATION.get(case.dtype) if has_neighbours(names) else case.quantization
    case = replace(case, context=names, quantization=quantization, expect="valid")
    try:
        check(case.situation)  # most misfits show here, at no cost
    except Misfit:
        return None
    return None if loader_problem(case) else case


def _form(case: Case, cut: Cut) -> Iterator[str]:
    for name, tensor in cut.operands.items():
        if name != "input" and tensor.constant and case.index_mode == "runtime":
            yield from _known(f"constant-{name.replace('_', '-')}")
    if "axis" in cut.operands and cut.operands["axis"].shape == (1,):
        yield "vector-axis"


def _known(*names: str) -> Names:
    """The first that is a context, if any is."""
    return tuple(name for name in names if name in CONTEXTS)[:1]


def _producer(x: StoredTensor) -> Names:
    if x.constant:
        return ("of-constant",)
    if not x.producer:
        return ()
    stems = _stems(x.producer)
    if x.producer.code in (Builtin.ADD, Builtin.MUL) and any(t and t.constant for t in x.producer.inputs):
        stems = ["bias" if x.producer.code == Builtin.ADD else "scale"]
    return _known(*(f"after-{stem}" for stem in stems))


def _consumer(consumer: StoredOperator, cut: StoredOperator) -> Names:
    others = [tensor for tensor in consumer.inputs if tensor and tensor.producer is not cut]
    pieces = [tensor for tensor in consumer.inputs if tensor and tensor.producer is cut]
    if consumer.code == Builtin.CONCATENATION and len(set(pieces)) > 1:
        if others:
            return ("before-rejoin-extended",)
        return ("before-rejoin",) if tuple(pieces) == cut.outputs else ("before-rejoin-reversed",)
    names = _known(*(f"before-{stem}" for stem in _stems(consumer)))
    if not names:
        return ()
    if not CONTEXTS[names[0]].pairs or consumer.code in (Builtin.CONCATENATION, Builtin.PACK):
        # As another operand, such as a shape or a filter, the piece plays a part that the context does not give it.
        is_data = consumer.inputs[0] in pieces or consumer.code in _DATA_ANYWHERE
        return names if is_data else ()
    if not others:
        return (*names, "with-itself" if len(set(pieces)) == 1 else "with-next")
    if others[0].constant:
        names += ({0: "with-scalar", 1: "with-vector"}.get(len(others[0].shape), "with-constant"),)
    return names if consumer.inputs[0] in pieces else (*names, "swapped")


def _stems(operator: StoredOperator) -> list[str]:
    """The ends of the names that would suit it, best first."""
    if operator.code != Builtin.CONV_2D:
        return [_STEMS[operator.code]] if operator.code in _STEMS else []
    weights = (*operator.inputs, None, None)[1]
    traits = {
        "conv-strided": max(operator.option(_STRIDE_W), operator.option(_STRIDE_H)) > 1,
        "conv-dilated": max(operator.option(_DILATION_W), operator.option(_DILATION_H)) > 1,
        "conv-1x1": weights and weights.shape[1:3] == (1, 1),
        "conv-valid": operator.option(_PADDING, "b") == Padding.VALID,
        "conv-same": True,
    }
    return [stem for stem, present in traits.items() if present]
