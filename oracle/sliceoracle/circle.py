"""Writes a graph as a .circle file, the format of Samsung ONE."""

from __future__ import annotations

from dataclasses import replace

from sliceoracle.dtypes import DTYPES
from sliceoracle.errors import Unsupported
from sliceoracle.graph import Graph
from sliceoracle.model import write_model

_LAST_CODE = DTYPES["int4"].code  # where TensorType ends in circle's schema 0.9


def write_circle(graph: Graph) -> bytes:
    """Raises Unsupported for a dtype that circle has no code for."""
    for tensor in graph.tensors:
        if DTYPES[tensor.dtype].code > _LAST_CODE:
            raise Unsupported(f"the circle format has no {tensor.dtype}")
    # ONE's importer reads an open length as 0, and its programs size their buffers by that.
    fixed = tuple(tensor._replace(signature=None) for tensor in graph.tensors)
    return write_model(replace(graph, tensors=fixed), circle=True)
