"""Answers slicecheck's requests: one line in, one line out, until stdin ends."""

import json
import sys
from types import SimpleNamespace

import kernel
import numpy as np

# These operators only copy, so an element's size is all that matters here.
SIZES = {
    1: ("int8", "uint8", "bool", "float8_e4m3fn", "float8_e5m2"),
    2: ("int16", "uint16", "float16", "bfloat16"),
    4: ("int32", "uint32", "float32"),
    8: ("int64", "uint64", "float64", "complex64"),
    16: ("complex128",),
}
WORDS = ("op", "dtype", "index_mode", "index_dtype", "input")  # every other value is JSON


def answer(request):
    size = next((size for size, dtypes in SIZES.items() if request.dtype in dtypes), None)
    if size is None or request.op not in kernel.OPERATORS:
        return f"unsupported the kernel has no {request.op} of {request.dtype}"
    x = np.frombuffer(bytes.fromhex(request.input), f"V{size}").reshape(request.shape)
    try:
        outputs = kernel.OPERATORS[request.op](x, request)
    except ValueError as error:  # only what your kernel raises on purpose
        return f"refused {error}"
    return "ok " + " ".join(f"[{','.join(map(str, y.shape))}]:{y.tobytes().hex()}" for y in outputs)


print("@slicecheck protocol 1 my kernel", flush=True)
for line in sys.stdin:
    pairs = (field.split("=") for field in line.split())
    request = SimpleNamespace(**{key: value if key in WORDS else json.loads(value) for key, value in pairs})
    print("@slicecheck", request.id, answer(request), flush=True)
