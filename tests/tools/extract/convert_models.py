"""Writes the models for test_extract.py with TensorFlow's converter: `python convert_models.py FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf


def mixed(x):
    y = x[:, 1::2, ::-1, 2]
    box = tf.slice(x, [0, 1, 2, 0], [1, -1, 3, 5])
    wide = tf.slice(x, tf.constant([0, 2, 0, 1], tf.int64), tf.constant([1, 2, 6, 3], tf.int64))
    again = tf.slice(tf.tanh(x), [0, 1, 2, 0], [1, -1, 3, 5])
    return y, box, wide, again, *tf.split(x, 3, axis=2), *tf.split(x, [2, 3], axis=-1)


def weighted(x):
    weights = np.random.default_rng(0).normal(size=(12, 10)).astype(np.float32)
    return tf.nn.relu(x @ weights)[:, 1:8:3]


def looping(x, n):
    def body(i, y):
        return i + 1, tf.concat([y[:, 5:], y[:, 0:5]], axis=1) * 2

    return tf.while_loop(lambda i, _: i < n, body, (0, x))[1]


def open_ended(batched, fixed, start, unranked):
    return batched[:, 1:7:2], tf.slice(fixed, start, [2]), fixed[1:8:3], unranked[..., 1:3]


def framed(x, n):
    """No length or index here is in the file, and the rows of `pairs` are not the batch."""
    pairs = tf.reshape(x, [-1, 2])

    def body(i, y):
        return i + 1, y + tf.slice(pairs, [i, 0], [1, 2])

    unreached = tf.cond(n > 99, lambda: tf.slice(x, [0, n], [1, 1]), lambda: tf.zeros([1, 1]))
    return pairs[: tf.shape(x)[0] + 1], tf.while_loop(lambda i, _: i < n, body, (0, tf.zeros([1, 2])))[1], unreached


def convert(function, *specs, **settings):
    concrete = tf.function(function, autograph=False).get_concrete_function(*specs)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], tf.Module())
    for key, value in settings.items():
        setattr(converter, key, value)
    return converter.convert()


def samples():
    return ([x] for x in np.random.default_rng(1).normal(size=(4, 2, 12)).astype(np.float32))


if __name__ == "__main__":
    spec = tf.TensorSpec
    models = {
        "mixed": convert(mixed, spec([1, 8, 6, 5])),
        "outside": convert(mixed, spec([1, 8, 6, 5]), _experimental_use_buffer_offset=True),
        "quantized": convert(
            weighted, spec([2, 12]), optimizations=[tf.lite.Optimize.DEFAULT], representative_dataset=samples
        ),
        "looping": convert(looping, spec([3, 7]), spec([], tf.int32)),
        "framed": convert(framed, spec([None, 8]), spec([], tf.int32)),
        "open": convert(open_ended, spec([None, 8]), spec([9]), spec([1], tf.int32), spec(None)),
    }
    for name, content in models.items():
        Path(sys.argv[1], f"{name}.tflite").write_bytes(content)
