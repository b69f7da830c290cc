"""A conformance suite for TensorFlow Lite's SLICE, STRIDED_SLICE, SPLIT and SPLIT_V.

The names in `__all__` are the whole public Python interface. Submodules are internal.
"""

# pytest imports this package in every session, so nothing here may import NumPy.
from importlib import import_module
from typing import TYPE_CHECKING, Any

from slicecheck.contract import COMPILED, Crashed, DeviceLost, Outputs
from sliceoracle.errors import Refused, Unsupported

if TYPE_CHECKING:
    from slicecheck.pytest_front.suite import suite
    from sliceoracle.call import Call

__all__ = ["COMPILED", "Call", "Crashed", "DeviceLost", "Outputs", "Refused", "Unsupported", "suite"]
__version__ = "0.1.0"

_HOMES = {"Call": "sliceoracle.call", "suite": "slicecheck.pytest_front.suite"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slicecheck' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
