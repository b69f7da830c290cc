"""A model in outline, for the report's picture of a context."""

from __future__ import annotations

from slicecheck.results.detail import Box
from sliceoracle.graph import Graph, Tensor

_WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED")


def sketch(graph: Graph) -> tuple[Box, ...]:
    """Each box comes after those that it reads. Constant indices, axes, shapes, filters and biases are left out."""
    boxes: list[Box] = []
    origins: dict[str, tuple[int, int]] = {}

    def add(name: str, reads: tuple[Tensor, ...], makes: tuple[Tensor, ...], subject: bool = False) -> None:
        drawn = [tensor for tensor in reads if not _is_parameter(tensor)]
        if name in _WEIGHTED:
            drawn = [tensor for tensor in drawn if tensor.data is None] or drawn
        for tensor in drawn:
            if tensor.name not in origins:
                add("input" if tensor.data is None else "constant", (), (tensor,))
        origins.update({tensor.name: (len(boxes), number) for number, tensor in enumerate(makes)})
        shapes = tuple(tensor.shape or () for tensor in makes)
        boxes.append(Box(name, tuple(origins[tensor.name] for tensor in drawn), shapes, subject))

    for place, node in enumerate(graph.nodes):
        add(node.name, node.inputs, node.outputs, place == graph.subject)
    for number, tensor in enumerate(graph.outputs):
        add(f"output {number}", (tensor,), ())
    return tuple(boxes)


def _is_parameter(tensor: Tensor) -> bool:
    return tensor.data is not None and tensor.data.ndim < 2 and tensor.dtype in ("int32", "int64")
