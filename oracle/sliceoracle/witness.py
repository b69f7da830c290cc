"""The witnesses of a call, and the class that their answers give it."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from sliceoracle.call import Call, legal_windows, lower, operands
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, Array, element_keys, same_bytes, strings
from sliceoracle.errors import Misbehaved, Refused
from sliceoracle.interpreter import Engine, InterpreterSession
from sliceoracle.model import write_model
from sliceoracle.ops.base import Hazard, Params

Answer: TypeAlias = list[Array] | Literal["refuses", "undefined"]


def ask_rules(call: Call) -> Answer:
    """In a context, NumPy stands in for the neighbours."""
    if call.context:
        return call.model.outputs
    windows = legal_windows(call.params, call.input.shape, call.index_dtype)
    return [window.take(call.input) for window in windows] if windows else "refuses"


def ask_interpreter(engine: Engine, call: Call, rules: Answer) -> Answer:
    """The reference kernels' answer. This can crash or hang the process, which also means "undefined"."""
    if call.params.hazard(call.input.shape, call.index_dtype) == Hazard.ERRATIC:
        return "undefined"
    # No declared shape, so that the shape is the kernel's own. Version 1, because TensorFlow registers its
    # reference STRIDED_SLICE only up to version 4, although the same code handles all of them.
    graph = lower(call, declare=False, version=1)
    try:
        outputs = InterpreterSession(engine.open(write_model(graph), "BUILTIN_REF"), graph).invoke(call.model_inputs())
    except Refused:
        return "refuses"
    except Misbehaved:
        return "undefined"
    if same(outputs, rules):
        return rules  # the very same bits, and later comparisons are then free
    if call.context:
        return outputs
    # These operators only copy. A value that the input lacks was read from stray memory.
    known = set(element_keys(call.input).tolist())
    return outputs if all(known.issuperset(element_keys(y).tolist()) for y in outputs) else "undefined"


def ask_tensorflow(call: Call) -> Answer:
    import tensorflow as tf

    try:
        tensors = {name: tf.constant(a, tf.string if a.dtype == object else None) for name, a in operands(call).items()}
        outputs = [tensor.numpy() for tensor in call.params.tensorflow(tf.raw_ops, tensors)]
    except (tf.errors.OpError, ValueError, TypeError):
        return "refuses"
    return [strings([y]).reshape(()) if isinstance(y, bytes) else np.asarray(y) for y in outputs]


def tensorflow_exception(call: Call) -> str | None:
    """Why `tf.raw_ops` need not agree with the rules on this call. These are all the exceptions."""
    params: Params = call.params
    if reason := params.tensorflow_exception():
        return reason
    if DTYPES[call.dtype].bits == 4 or call.dtype.startswith("float8"):
        return "TensorFlow lacks kernels for int4 and float8"
    if call.input.ndim > 8:
        return "TensorFlow's kernels stop at rank 8"
    return None


def same(a: Answer, b: Answer) -> bool:
    if isinstance(a, str) or isinstance(b, str):
        return isinstance(a, str) and isinstance(b, str) and a == b
    return a is b or (
        len(a) == len(b)
        and all(x.shape == y.shape and x.dtype == y.dtype and same_bytes(x, y) for x, y in zip(a, b, strict=True))
    )


def classify(rules: Answer, interpreter: Answer) -> CaseClass:
    if not same(rules, interpreter):
        return CaseClass.DISPUTED
    return CaseClass.INVALID if isinstance(rules, str) else CaseClass.VALID
