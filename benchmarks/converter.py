"""Makes goldens as TensorFlow's own generator does: one conversion per case. Prints the seconds that those took."""

import pickle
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


calls = pickle.loads(Path("calls.pickle").read_bytes())
golden(calls[0])  # the first conversion also loads the converter
start = time.perf_counter()
for call in calls:
    golden(call)
print(time.perf_counter() - start)
