"""One invocation of an operator: all that an implementation is told."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from sliceoracle import contexts
from sliceoracle.contexts.assembly import at_version, undeclared
from sliceoracle.dtypes import Array, Shape, dtype_name
from sliceoracle.graph import Graph, Invocation, Node, Quantization, Tensor
from sliceoracle.model import write_model
from sliceoracle.ops.base import Invalid, Params, Window, bounded


@dataclass(frozen=True, eq=False)
class Call:
    """What an adapter's `run` receives. It never holds the expected values or the class."""

    input: Array
    params: Any  # a `Params`, typed loosely so that adapters can read its operator's fields
    index_mode: str = "constant"
    index_dtype: str = "int32"
    quantization: Quantization | None = None
    context: tuple[str, ...] = ()  # only adapters that take whole models get a call that has one
    decoy_keeps: frozenset[str] = frozenset()  # features that a decoy has if and only if this call does

    @property
    def op(self) -> str:
        return str(self.params.OP)

    @property
    def dtype(self) -> str:
        """The input's dtype, named as in case files."""
        return dtype_name(self.input.dtype)

    @staticmethod
    def in_context(situation: contexts.Situation, decoy_keeps: frozenset[str] = frozenset()) -> Call:
        """Raises Misfit."""
        s = situation
        how = s.index_mode, s.index_dtype, s.quantization, s.context, decoy_keeps
        return Call(contexts.build(s).operator_input, s.params, *how)

    @cached_property
    def model(self) -> contexts.Model:
        """The model of a call in a context. It makes its own inputs, and `input` is what the operator then reads."""
        indices = self.index_mode, self.index_dtype
        shape, q = self.input.shape, self.quantization
        return contexts.build(contexts.Situation(shape, self.dtype, self.params, *indices, q, self.context))

    @cached_property
    def output_shapes(self) -> list[Shape]:
        """Of the model: the right ones or, for illegal parameters, what they naively ask for, bounded and not empty."""
        if self.context:
            return [y.shape for y in self.model.outputs]
        if windows := legal_windows(self.params, self.input.shape, self.index_dtype):
            return [window.shape for window in windows]
        return [bounded(shape, self.input.shape) for shape in self.params.naive_shapes(self.input.shape)]

    def tflite(self) -> bytes:
        """The whole model. It declares `output_shapes`, and leaves the lengths open for run-time indices."""
        return write_model(lower(self))

    def model_inputs(self) -> list[Array]:
        """What to feed the model, in order: the input, then any run-time index operands. A context may differ."""
        if self.context:
            return self.model.judged.invocation().inputs
        if self.index_mode == "constant":
            return [self.input]
        return [self.input, *(array for name, array in operands(self).items() if name != "input")]


@lru_cache(maxsize=256)  # a case is often the one before it in another dtype
def legal_windows(params: Params, shape: Shape, index_dtype: str = "int32") -> tuple[Window, ...] | None:
    try:
        return params.resolve(shape, index_dtype)
    except Invalid:
        return None


def operands(call: Call) -> dict[str, Array]:
    """The operator's input tensors, in the model's order."""
    params: Params = call.params
    return {
        name: call.input
        if name == "input"
        else np.array(getattr(params, name), params.operand_dtype(name, call.index_dtype))
        for name in params.OPERANDS
    }


def decoy(call: Call, *, reshape: bool = False) -> Call | None:
    """Other legal run-time indices for the same model, which select other elements.

    Invoking with them first exposes a kernel that reads its indices only once. The outputs keep their
    shapes unless `reshape` is set, which needs a model that leaves them open. A call in a context has none:
    see the invocations of its graph.
    """
    shape = call.input.shape
    if call.context:
        return None
    if call.index_mode == "constant" or not (own := legal_windows(call.params, shape, call.index_dtype)):
        return None
    for params in call.params.decoys_keeping(call.decoy_keeps, shape):
        windows = legal_windows(params, shape)
        # Empty outputs trip runtimes of their own, and this case must not take the blame for that.
        if not windows or windows == own or any(0 in window.shape for window in windows):
            continue
        if reshape or [window.shape for window in windows] == call.output_shapes:
            return replace(call, params=params)
    return None


def lower(call: Call, *, reshape: bool = False, declare: bool = True, version: int | None = None) -> Graph:
    """The call as a model, whose inputs are `call.model_inputs()`. Its first invocation is the decoy, if it has one.

    `reshape` is `decoy`'s, and also lets a context resize the inputs between invocations. Without it, every invocation
    has the declared shapes. Without `declare` the outputs state no shape, so that it is the kernel's own.
    """
    if call.context:
        graph = call.model.graph(reshape=reshape, decoy_keeps=call.decoy_keeps)
        graph = graph if declare else undeclared(graph)
        return at_version(graph, version) if version else graph
    params, dtype, runtime = call.params, call.dtype, call.index_mode == "runtime"
    x = Tensor("input", dtype, call.input.shape, call.quantization)
    given, inputs = [], [x]
    for name, array in operands(call).items():
        if name == "input":
            given.append(x)
        else:
            given.append(Tensor(name, dtype_name(array.dtype), array.shape, None, None if runtime else array))
            if runtime:
                inputs.append(given[-1])
    outputs = []
    for i, shape in enumerate(call.output_shapes):
        signature = (-1,) * len(shape) if runtime and declare else None
        outputs.append(Tensor(f"output{i}", dtype, shape if declare else None, call.quantization, None, signature))
    version = version or params.version(dtype, call.input.ndim)
    node = Node(params.CODE, version, tuple(given), tuple(outputs), params.OPTIONS, params.options())
    invocations = [Invocation(call.model_inputs(), call.output_shapes)]
    if runtime and (first := decoy(call, reshape=reshape)):
        invocations.insert(0, Invocation(first.model_inputs(), first.output_shapes))
    return Graph((*given, *outputs), (node,), tuple(inputs), node.outputs, tuple(invocations))
