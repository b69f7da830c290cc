"""A model runner on LiteRT: raw tensors in, raw tensors out. Exit status 3 is a refusal, and 4 is unsupported."""

import argparse
import sys
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

REFUSED, UNSUPPORTED = 3, 4
DTYPES = ("float32", "int8", "uint8", "int16", "int32", "int64", "bool")


def leave(status, why):
    print(why, file=sys.stderr)  # the last line becomes the result's message
    sys.exit(status)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--inputs", nargs="+", type=Path, required=True)
parser.add_argument("--outputs", nargs="+", type=Path, required=True)
args = parser.parse_args()

interpreter = Interpreter(args.model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
try:
    inputs = interpreter.get_input_details()
except ValueError as error:
    leave(UNSUPPORTED, error)
for tensor, path in zip(inputs, args.inputs, strict=True):
    dtype = np.dtype(tensor["dtype"])
    if dtype.name not in DTYPES or path.stat().st_size != dtype.itemsize * tensor["shape"].prod():
        leave(UNSUPPORTED, "this runner has no such element type")

try:
    interpreter.allocate_tensors()
    for tensor, path in zip(inputs, args.inputs, strict=True):
        interpreter.set_tensor(tensor["index"], np.fromfile(path, tensor["dtype"]).reshape(tensor["shape"]))
    interpreter.invoke()
except RuntimeError as error:
    leave(REFUSED, error)

for tensor, path in zip(interpreter.get_output_details(), args.outputs, strict=True):
    path.write_bytes(interpreter.get_tensor(tensor["index"]).tobytes() if tensor["shape"].all() else b"")
    # This file is optional. Without it, the results say that shapes went unchecked.
    Path(f"{path}.shape").write_text(",".join(map(str, tensor["shape"])))
