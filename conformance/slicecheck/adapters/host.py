"""Hosts an adapter inside a worker: turns a case into a call, and whatever the adapter does into a reply."""

from __future__ import annotations

import contextlib
import sys
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slicecheck.adapters.decoys import OWN_INDICES, kernel_decoy
from slicecheck.adapters.driver import ModelFile, drive, graph_for, is_model_adapter
from slicecheck.adapters.loading import load
from slicecheck.contract import COMPILED, Crashed, DeviceLost, Outputs
from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import Golden
from slicecheck.results.judge import judge
from slicecheck.results.outcome import Outcome
from slicecheck.results.reply import RawTensor, Reply
from slicecheck.support import limits
from slicecheck.support.errors import InputError
from slicecheck.support.text import counted
from slicecheck.workers.log import aside
from slicecheck.workers.worker import Handler
from sliceoracle.call import Call
from sliceoracle.dtypes import DTYPES, Array, to_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported

_SMALL = 16384  # elements


class Question(NamedTuple):
    case: Case
    golden: Golden | None = None  # given if a pass is all that the runner needs to hear. No adapter sees it


class ScriptQuestion(NamedTuple):
    case: Case


class AdapterInfo(NamedTuple):
    version: str
    source: str  # a digest of the user's Python code
    builds: tuple[str, ...]  # of a shared library, its digest
    takes_models: bool  # it can run a case that needs a whole model
    options: dict[str, Any]  # as the adapter got them


class AdapterHost(Handler):
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        loaded = load(name, options)
        self._adapter = adapter = loaded.adapter
        self._run = kernel_of(adapter, decoy_first=not loaded.bundled)
        try:
            version, most = (_attribute(adapter, key) for key in ("version", "max_workers"))
        except Exception as error:
            raise InputError(f"adapter `{name}` cannot report its version or max_workers: {error!r}") from None
        if most is not None and (not isinstance(most, int) or most < 1):
            raise InputError(f"adapter `{name}`: max_workers is {most!r}; write a positive integer")
        version = "" if version is None else str(version)
        builds = getattr(adapter, "builds", ()) if loaded.bundled else ()
        self.info = AdapterInfo(version, loaded.source, builds, takes_models(adapter), loaded.options)
        self.max_workers = most
        module = getattr(adapter, "__module__", "")
        fork_safe = loaded.bundled and getattr(sys.modules[module], "FORK_SAFE", False)
        self.preload = (__name__, module) if fork_safe else (__name__,)
        self._ready: dict[str, tuple[Call, ModelFile]] = {}

    def look_ahead(self, questions: Sequence[Question]) -> None:
        """Writes the small models in one go. Between calls of a runtime, which fills the CPU's caches, it is slower."""
        self._ready = {}
        if len(questions) > 1 and is_model_adapter(self._adapter):
            cases = [q.case for q in questions if isinstance(q, Question) and q.golden and _is_quick(q.case)]
            with contextlib.suppress(Exception):  # it comes again in the turn of the case that it belongs to
                calls = [case.call() for case in cases]
                graphs = [graph_for(self._adapter, call) for call in calls]
                models = map(ModelFile.of, graphs)
                self._ready = {case.id: (call, model) for case, call, model in zip(cases, calls, models, strict=True)}

    def __call__(self, question: Question | ScriptQuestion) -> tuple[object, bool]:
        """A reply travels as a plain tuple, which pickles several times as fast."""
        if isinstance(question, ScriptQuestion):
            return self._adapter.script(question.case.call()) if hasattr(self._adapter, "script") else None, False
        started = time.perf_counter()
        reply = self.answer(question.case)
        seconds = time.perf_counter() - started
        if question.golden and judge(question.golden, reply).outcome == Outcome.PASS:
            return tuple(Reply("right", shapes_checked=reply.shapes_checked, seconds=seconds)), True
        skipped = reply.kind == "unsupported" and not question.case.context  # in a context, its controls follow
        routine = skipped or (reply.kind == "compiled" and question.golden is not None)
        return tuple(reply._replace(seconds=seconds)), routine

    def answer(self, case: Case) -> Reply:
        if ready := self._ready.pop(case.id, None):
            call, model = ready
            return _answer(partial(drive, self._adapter, model=model), call)
        return answer(self._run, case)

    def close(self) -> None:
        if hasattr(self._adapter, "close"):
            self._adapter.close()


def _is_quick(case: Case) -> bool:
    """To make ready, which the first request of the batch waits for."""
    return case.size <= _SMALL and not case.context and (DTYPES[case.dtype].native or "ml_dtypes" in sys.modules)


def takes_models(adapter: Any) -> bool:
    """Of an adapter, or of its class."""
    return is_model_adapter(adapter) or getattr(adapter, "takes_models", False) is True


def kernel_of(adapter: Any, *, decoy_first: bool = False) -> Any:
    """The adapter as a function of one call. Model adapters always get the decoy, and bundled ones see to their own."""
    if is_model_adapter(adapter):
        return partial(drive, adapter)
    run = getattr(adapter, "run", adapter)
    return partial(_after_decoy, run) if decoy_first else run


def _after_decoy(run: Any, call: Call) -> Any:
    if first := kernel_decoy(call):
        aside(f"called first with the decoy {first.params.notation()}")
        try:
            run(replace(first, input=call.input.copy()))
        except (Crashed, DeviceLost):
            raise
        except Exception:  # only the case's own indices are judged
            pass
        aside(OWN_INDICES)
    return run(call)


def answer(run: Any, case: Case) -> Reply:
    """Calls `run` on the case in this process."""
    try:
        call = case.call()
    except ModuleNotFoundError as error:  # in an environment that has only NumPy and the runtime
        return Reply("unsupported", f"{case.dtype} needs {error.name}, which the worker's environment lacks")
    return _answer(run, call)


def _answer(run: Any, call: Call) -> Reply:
    data = call.input
    before = to_bytes(data)  # a copy of the array would share its strings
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
        message = f"the reply passes its limit, with {counted(len(arrays), 'output')} of {size:,} bytes ({shapes})"
        return Reply("misbehaved", message, reason="shape")
    return Reply("outputs", outputs=tuple(map(RawTensor.of, arrays)), shapes_checked=bool(outputs.shapes_checked))


def _array(item: Any) -> Array:
    if isinstance(item, (bytes, str)):  # what indexing a string tensor down to one element gives
        return np.array(item, object)
    if not hasattr(item, "__array__"):
        raise TypeError(f"the adapter returned {type(item).__name__} where a NumPy array, one per output, belongs")
    array = np.asarray(item)
    if array.dtype == object and not all(issubclass(kind, bytes | str) for kind in set(map(type, array.flat))):
        raise Misbehaved("unwritten", "an output of dtype object holds elements that are not strings")
    return array
