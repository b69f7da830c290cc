"""What the adapters of runtimes that share no code with TensorFlow Lite have in common."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sliceoracle.errors import Refused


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
