"""What the adapters of runtimes that share no code with TensorFlow Lite have in common."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from slicecheck.adapters.runtimes.heap import limited_heap
from sliceoracle.dtypes import Array
from sliceoracle.errors import Refused, Unsupported


@contextlib.contextmanager
def on_disk(model: bytes) -> Iterator[Path]:
    """The model as a file, in a folder of its own that goes afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        path.write_bytes(model)
        yield path


@contextlib.contextmanager
def refusing(*errors: type[Exception]) -> Iterator[None]:
    """Takes these errors for the runtime's refusal. Put only the runtime's own calls inside."""
    try:
        yield
    except errors as error:
        raise Refused(" ".join(f"{type(error).__name__}: {error}".split())) from None


def as_complex(y: Array) -> Array:
    """For a runtime that holds a complex tensor as float32, with one more axis of length 2."""
    return y.view(np.complex64)[..., 0] if y.dtype == np.float32 and y.shape[-1:] == (2,) else y


@contextlib.contextmanager
def bounded_memory(inputs: list[Array]) -> Iterator[None]:
    """For a runtime that pads an axis to its stride, and so would fill gigabytes. Reaching the bound is a skip."""
    bound = (1 << 30) + 64 * sum(array.nbytes for array in inputs)
    try:
        with limited_heap(bound):
            yield
    except MemoryError:
        raise Unsupported(f"it needs more than the {bound >> 20:,} MiB that the adapter allows it") from None
