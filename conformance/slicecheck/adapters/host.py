"""Hosts an adapter inside a worker: turns a case into a call, and whatever the adapter does into a reply."""

from __future__ import annotations

import traceback
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from slicecheck.adapters.driver import drive, is_model_adapter
from slicecheck.adapters.loading import load_adapter
from slicecheck.contract import COMPILED, Crashed, DeviceLost, Outputs
from slicecheck.corpus.case import Case
from slicecheck.results.reply import RawTensor, Reply
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from sliceoracle.dtypes import Array, to_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported


class AdapterHost:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self._adapter = load_adapter(name, options)
        self._run = kernel_of(self._adapter)
        try:
            version, most = (_attribute(self._adapter, key) for key in ("version", "max_workers"))
        except Exception as error:
            raise InputError(f"adapter `{name}` cannot report its version or max_workers: {error!r}") from None
        if most is not None and (not isinstance(most, int) or most < 1):
            raise InputError(f"adapter `{name}`: max_workers is {most!r}; write a positive integer")
        self.info = {"version": "" if version is None else str(version), "max_workers": most}

    def __call__(self, case: Case) -> Reply:
        return answer(self._run, case)

    def close(self) -> None:
        if hasattr(self._adapter, "close"):
            self._adapter.close()


def kernel_of(adapter: Any) -> Any:
    """The adapter as a function of one call."""
    return partial(drive, adapter) if is_model_adapter(adapter) else getattr(adapter, "run", adapter)


def answer(run: Any, case: Case) -> Reply:
    """Calls `run` on the case in this process."""
    call = case.call()
    data = call.input
    before = to_bytes(data)
    try:
        reply = _reply(run(call))
    except Refused as error:
        reply = Reply("refused", str(error))
    except Unsupported as error:
        return Reply("unsupported", str(error))
    except Misbehaved as error:
        return Reply("misbehaved", str(error), reason=error.reason)
    except Crashed as error:
        return Reply("crash", str(error))
    except DeviceLost as error:
        return Reply("lost", str(error))
    except BaseException as error:  # sys.exit too
        below = error.__traceback__.tb_next if error.__traceback__ else None
        return Reply("error", f"{type(error).__name__}: {error}", log="".join(traceback.format_tb(below)))
    try:
        unchanged = to_bytes(data) == before
    except TypeError:  # a string tensor that no longer holds strings
        unchanged = False
    return reply if unchanged else Reply("misbehaved", "the kernel changed its input", reason="input-changed")


def _attribute(adapter: Any, key: str) -> Any:
    value = getattr(adapter, key, None)
    return value() if callable(value) else value


def _reply(returned: Any) -> Reply:
    if returned is COMPILED:
        return Reply("compiled")
    outputs = returned if isinstance(returned, Outputs) else Outputs(returned)
    arrays = [
        _array(item) for item in (outputs.arrays if isinstance(outputs.arrays, list | tuple) else [outputs.arrays])
    ]
    if (size := sum(array.nbytes for array in arrays)) > limits.REPLY_BYTES or len(arrays) > 2 * limits.OUTPUTS:
        shapes = ", ".join(str(list(array.shape)) for array in arrays[:4])
        message = f"{len(arrays)} outputs of {size:,} bytes (shapes {shapes}) pass the limit on a reply"
        return Reply("misbehaved", message, reason="shape")
    return Reply("outputs", outputs=tuple(map(RawTensor.of, arrays)), shapes_checked=bool(outputs.shapes_checked))


def _array(item: Any) -> Array:
    if isinstance(item, bytes | str):  # what indexing a string tensor down to one element gives
        return np.array(item, object)
    if not hasattr(item, "__array__"):
        raise TypeError(f"the adapter returned {type(item).__name__} where a NumPy array, one per output, belongs")
    array = np.asarray(item)
    if array.dtype == object and not all(isinstance(element, bytes | str) for element in array.flat):
        raise Misbehaved("unwritten", "an output of dtype object holds elements that are not strings")
    return array
