"""Makes goldens as TensorFlow's own generator does: one conversion per case. Prints the mean seconds per case."""

import contextlib
import pickle
import statistics
import time
from pathlib import Path
from typing import Any

import tensorflow as tf

from sliceoracle.call import Call, operands


def golden(call: Call) -> list[Any]:
    def graph(x: Any) -> Any:
        return call.params.tensorflow(
            tf.raw_ops, {name: x if name == "input" else tf.constant(a) for name, a in operands(call).items()}
        )

    function = tf.function(graph, autograph=False)
    concrete = function.get_concrete_function(tf.TensorSpec(call.input.shape, call.input.dtype))
    model = tf.lite.TFLiteConverter.from_concrete_functions([concrete], function).convert()
    resolver = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], call.input)
    interpreter.invoke()
    return [interpreter.tensor(output["index"]) for output in interpreter.get_output_details()]


seconds = []
for call in pickle.loads(Path("calls.pickle").read_bytes()):
    start = time.perf_counter()
    with contextlib.suppress(Exception):  # the converter cannot make every valid case; those are not counted
        golden(call)
        seconds.append(time.perf_counter() - start)
print(len(seconds), statistics.mean(seconds[1:]))  # the first conversion also loads the converter
