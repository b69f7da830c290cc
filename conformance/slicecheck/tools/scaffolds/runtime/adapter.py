"""Joins a runtime that loads .tflite files to slicecheck."""

from ai_edge_litert.interpreter import Interpreter, OpResolverType

import slicecheck


class Runtime:
    def prepare(self, model):
        """`model` is the file's bytes. Raise slicecheck.Unsupported for what your runtime does not claim."""
        return Session(Interpreter(model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF))


class Session:
    def __init__(self, interpreter):
        self.interpreter = interpreter

    def invoke(self, inputs):
        """Takes and returns NumPy arrays, in the model's order. It may be called again, with other shapes."""
        try:
            for tensor, array in zip(self.interpreter.get_input_details(), inputs, strict=True):
                self.interpreter.resize_tensor_input(tensor["index"], array.shape)
            self.interpreter.allocate_tensors()
            for tensor, array in zip(self.interpreter.get_input_details(), inputs, strict=True):
                self.interpreter.set_tensor(tensor["index"], array)
            self.interpreter.invoke()
            return [self.interpreter.get_tensor(tensor["index"]) for tensor in self.interpreter.get_output_details()]
        except RuntimeError as error:  # only what your runtime raises on purpose
            raise slicecheck.Refused(str(error)) from None
        except ValueError as error:  # a limit of the Python binding, such as int4, is no fault of the runtime
            raise slicecheck.Unsupported(str(error)) from None
