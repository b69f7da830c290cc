"""Asks TensorFlow's own converter what it makes of calls.

Run as a program, since TensorFlow is best kept out of the tests' process. In the folder that it is given, each
NAME.call becomes NAME.tflite, and each NAME.cases becomes NAME.written. All but the models are pickles.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from tensorflow.lite.python.convert_phase import ConverterError

from sliceoracle.call import operands
from sliceoracle.dtypes import DTYPES

TOGETHER = 16  # a call that fails the conversion is found by halving, and each try converts the others again


def converter_for(function, specs):
    owner = tf.Module()
    owner.model = tf.function(function, input_signature=specs, autograph=False)
    return tf.lite.TFLiteConverter.from_concrete_functions([owner.model.get_concrete_function()], owner)


def convert(call):
    constants = operands(call)
    names = ["input", *(name for name in constants if name != "input" and call.index_mode == "runtime")]
    given = dict(constants)
    if call.quantization:  # the converter quantizes a float model
        given["input"] = np.linspace(-1, 1, call.input.size, dtype=np.float32).reshape(call.input.shape)

    def model(*tensors):
        outputs = call.params.tensorflow(tf.raw_ops, constants | dict(zip(names, tensors, strict=True)))
        return {f"output{i}": y for i, y in enumerate(outputs)}

    converter = converter_for(model, [tf.TensorSpec(given[n].shape, given[n].dtype, n) for n in names])
    if call.quantization:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[given["input"]]]
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def indices(case):
    params = case.params
    names = (name for name in params.OPERANDS if name != "input")
    return {name: np.array(getattr(params, name), params.operand_dtype(name, case.index_dtype)) for name in names}


def fed(case):
    """The index operands that are inputs of the model."""
    given = indices(case) if case.index_mode == "runtime" else {}
    return {name: array for name, array in given.items() if f"constant-{name.replace('_', '-')}" not in case.context}


def specs(case, prefix):
    dtype = tf.float32 if case.quantization else tf.string if case.dtype == "string" else DTYPES[case.dtype].numpy
    own = [tf.TensorSpec(array.shape, array.dtype, prefix + name) for name, array in fed(case).items()]
    return [tf.TensorSpec(case.shape, dtype, f"{prefix}input"), *own]


def outputs(case, x, *inputs):
    """There are none if TensorFlow refuses the call as it builds the graph."""
    if case.quantization:  # as after quantization-aware training, which needs no run of the model
        x = tf.quantization.fake_quant_with_min_max_args(x, -1, 1, min(DTYPES[case.dtype].bits, 16), True)
    given = {"input": x} | indices(case) | dict(zip(fed(case), inputs, strict=True))
    try:
        return case.params.tensorflow(tf.raw_ops, given)
    except (TypeError, ValueError):
        return []


def convert_together(cases, uint8):
    """One model, in which each case has its own inputs."""
    signature = [specs(case, f"case{i}_") for i, case in enumerate(cases)]

    def model(*inputs):
        return [y for case, own in zip(cases, inputs, strict=True) for y in outputs(case, *own)] or [tf.zeros(1)]

    if uint8:  # only the interface of TensorFlow 1 quantizes to it
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            inputs = [[tf.compat.v1.placeholder(s.dtype, s.shape, s.name) for s in own] for own in signature]
            flat = [x for own in inputs for x in own]
            converter = tf.compat.v1.lite.TFLiteConverter.from_session(session, flat, model(*inputs))
        converter.inference_type = tf.uint8
        converter.quantized_input_stats = {x.op.name: (128, 127) for x in flat}
    else:
        converter = converter_for(model, signature)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.allow_custom_ops = True  # what it has no operator for does not then stop the others
    return schema.ModelT.InitFromPackedBuf(converter.convert())


def is_the_case(model, operator, case):
    """Whether the operator makes the case's call, leaving aside the scale and the zero point."""
    params, tensors = case.params, [model.subgraphs[0].tensors[i] for i in operator.inputs]
    if model.operatorCodes[operator.opcodeIndex].builtinCode != params.CODE:
        return False
    given = dict(zip(params.OPERANDS, tensors, strict=True))
    x = given.pop("input")
    found = [x.type, tuple(x.shape if x.shape is not None else ()), x.quantization.scale is not None]
    wanted = [DTYPES[case.dtype].code, case.shape, case.quantization is not None]
    for name, array in indices(case).items():
        data = model.buffers[given[name].buffer].data
        found += [given[name].type, b"" if data is None else bytes(data)]
        wanted += [DTYPES[array.dtype.name].code, b"" if name in fed(case) else array.tobytes()]
    options = tuple(vars(operator.builtinOptions).values()) if operator.builtinOptions else ()
    return found == wanted and options == params.options()


def written_together(cases, uint8):
    try:
        model = convert_together(cases, uint8)
    except ConverterError:
        if len(cases) == 1:
            return set()
        half = len(cases) // 2
        return written_together(cases[:half], uint8) | written_together(cases[half:], uint8)
    graph, written = model.subgraphs[0], set()
    names = {i: graph.tensors[i].name.decode().removeprefix("serving_default_") for i in graph.inputs}
    owners = {i: cases[int(name.split("_")[0].removeprefix("case"))] for i, name in names.items()}
    for operator in graph.operators:
        for case in {owners[i] for i in operator.inputs if i in owners}:
            owners |= dict.fromkeys(operator.outputs, case)
            if is_the_case(model, operator, case):
                written.add(case.id)
    return written


def written(cases):
    """The ids of the cases whose call is in the converted model, as it was asked for."""
    found = set()
    for uint8 in (False, True):
        group = [case for case in cases if uint8 == (case.dtype == "uint8" and case.quantization is not None)]
        for start in range(0, len(group), TOGETHER):
            found |= written_together(group[start : start + TOGETHER], uint8)
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for path in folder.glob("*.call"):
        path.with_suffix(".tflite").write_bytes(convert(pickle.loads(path.read_bytes())))
    for path in folder.glob("*.cases"):
        path.with_suffix(".written").write_bytes(pickle.dumps(written(pickle.loads(path.read_bytes()))))
