"""Run as a program: converts each pickled call in a folder with TensorFlow's own converter."""

import pickle
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from sliceoracle.call import operands


def convert(call):
    constants = operands(call)
    names = ["input", *(name for name in constants if name != "input" and call.index_mode == "runtime")]
    fed = dict(constants)
    if call.quantization:  # the converter quantizes a float model
        fed["input"] = np.linspace(-1, 1, call.input.size, dtype=np.float32).reshape(call.input.shape)

    @tf.function(input_signature=[tf.TensorSpec(fed[n].shape, fed[n].dtype, n) for n in names], autograph=False)
    def model(*tensors):
        outputs = call.params.tensorflow(tf.raw_ops, constants | dict(zip(names, tensors, strict=True)))
        return {f"output{i}": y for i, y in enumerate(outputs)}

    owner = tf.Module()
    owner.model = model
    converter = tf.lite.TFLiteConverter.from_concrete_functions([model.get_concrete_function()], owner)
    if call.quantization:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[fed["input"]]]
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


if __name__ == "__main__":
    for path in Path(sys.argv[1]).glob("*.pickle"):
        path.with_suffix(".tflite").write_bytes(convert(pickle.loads(path.read_bytes())))
