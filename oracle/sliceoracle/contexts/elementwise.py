"""Consumers that work on each element by itself."""

from __future__ import annotations

from typing import Any

import numpy as np

from sliceoracle.contexts import layers
from sliceoracle.contexts.builder import Builder, Pieces, Role, shape_of
from sliceoracle.contexts.consumers import consumer
from sliceoracle.contexts.operators import Activation, float_option
from sliceoracle.contexts.registry import FEATURE_MAPS, MATRIX, SOME_AXES, Stage, context
from sliceoracle.graph import Builtin, Quantization, Tensor


def _binary(code: Builtin, role: Role, **limits: Any) -> None:
    name = code.name.lower().replace("_", "-")

    @context(f"before-{name}", Stage.CONSUMER, f"before {code.name}", pairs=True, **limits)
    def read(b: Builder, pieces: Pieces) -> Pieces:
        return [layers.binary(b, code, x, y) for x, y in b.pairs(pieces, role)]


_binary(Builtin.ADD, Role.ADDEND)
_binary(Builtin.SUB, Role.ADDEND)
_binary(Builtin.MUL, Role.FACTOR)
_binary(Builtin.MAXIMUM, Role.PART)
_binary(Builtin.MINIMUM, Role.PART)
_binary(Builtin.SQUARED_DIFFERENCE, Role.PART, dtypes=FEATURE_MAPS)


@consumer("div", "DIV", dtypes=("float32",), ranks=SOME_AXES)
def _div(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.DIV, [x, _fractions(b, x)], (Activation.NONE,))


def _fractions(b: Builder, x: Tensor) -> Tensor:
    """A half or a quarter for each channel."""
    shape = shape_of(x)
    quarters = np.array(b.shuffled(shape[-1], 2) + 1, ndmin=len(shape) - 1)
    if x.quantization:
        return b.given(quarters.astype(np.int8), Quantization(0.25, 0))
    return b.given((quarters / 4).astype(np.float32))


@consumer("relu", "RELU", dtypes=FEATURE_MAPS)
def _relu(b: Builder, x: Tensor) -> Tensor:
    return layers.unary(b, Builtin.RELU, x)


@consumer("relu6", "RELU6", dtypes=FEATURE_MAPS, largest=15)
def _relu6(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.RELU6, [x])  # quantized like its input, which is all that TFLite Micro handles


@consumer("leaky-relu", "LEAKY_RELU", dtypes=FEATURE_MAPS, grain=2)
def _leaky_relu(b: Builder, x: Tensor) -> Tensor:
    return layers.unary(b, Builtin.LEAKY_RELU, x, float_option(0.5))


@consumer("prelu", "PRELU", dtypes=FEATURE_MAPS, ranks=MATRIX, grain=4)
def _prelu(b: Builder, x: Tensor) -> Tensor:
    return b.node(Builtin.PRELU, [x, _fractions(b, x)], (), b.result(layers.scale_of(x)))


@consumer("logistic", "LOGISTIC", dtypes=FEATURE_MAPS, grain=layers.FAR)
def _logistic(b: Builder, x: Tensor) -> Tensor:
    return layers.saturated(b, Builtin.LOGISTIC, x)


@consumer("tanh", "TANH", dtypes=FEATURE_MAPS, grain=layers.FAR)
def _tanh(b: Builder, x: Tensor) -> Tensor:
    return layers.saturated(b, Builtin.TANH, x)


@consumer("softmax", "SOFTMAX", dtypes=FEATURE_MAPS, ranks=range(1, 5), grain=layers.FAR)
def _softmax(b: Builder, x: Tensor) -> Tensor:
    return layers.saturated(b, Builtin.SOFTMAX, x, float_option(1))


@context("before-gate", Stage.CONSUMER, "before LOGISTIC and MUL", dtypes=("float32",), pairs=True, grain=layers.FAR)
def _gate(b: Builder, pieces: Pieces) -> Pieces:
    """A gated linear unit with `with-next`, and swish with `with-itself`. The ADD hides the sign of a zero."""
    results = []
    for x, y in b.pairs(pieces, Role.PART):
        gated = b.node(Builtin.MUL, [x, layers.saturated(b, Builtin.LOGISTIC, y)], (Activation.NONE,))
        results.append(layers.binary(b, Builtin.ADD, gated, b.given(np.array(1, np.float32))))
    return results


@consumer("abs", "ABS", dtypes=FEATURE_MAPS)
def _abs(b: Builder, x: Tensor) -> Tensor:
    return layers.unary(b, Builtin.ABS, x)


@consumer("neg", "NEG", dtypes=("float32", "int32"))
def _neg(b: Builder, x: Tensor) -> Tensor:
    return layers.negated(b, x)


@consumer("quantize", "QUANTIZE", dtypes=FEATURE_MAPS)
def _quantize(b: Builder, x: Tensor) -> Tensor:
    """int8 gets another scale. float32 goes to int8 and back, since outputs have the case's type."""
    finer = Tensor("", "int8", None, Quantization((layers.scale_of(x) or 1) / 2, -9))
    y = b.node(Builtin.QUANTIZE, [x], like=finer)
    return y if x.quantization else b.node(Builtin.DEQUANTIZE, [y], like=x)


@consumer("dequantize", "DEQUANTIZE", dtypes=("int8",))
def _dequantize(b: Builder, x: Tensor) -> Tensor:
    return layers.unary(b, Builtin.QUANTIZE, b.node(Builtin.DEQUANTIZE, [x], like=Tensor("", "float32", None)))


@consumer("cast", "CAST", dtypes=("float32", "int32"))
def _cast(b: Builder, x: Tensor) -> Tensor:
    """To the other type, and back."""
    other = Tensor("", "int32" if x.dtype == "float32" else "float32", None)
    return b.node(Builtin.CAST, [b.node(Builtin.CAST, [x], like=other)], like=x)
