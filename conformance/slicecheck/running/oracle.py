"""Asks the witnesses about cases, in workers, so that the interpreter's crash is one case's result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import Golden
from slicecheck.support.errors import InputError
from slicecheck.workers.pool import Halted, Job, Past, Pool, Seat
from slicecheck.workers.process import Request, Response
from slicecheck.workers.worker import Handler
from sliceoracle import witness
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.contexts import Misfit
from sliceoracle.dtypes import DTYPES
from sliceoracle.interpreter import Engine
from sliceoracle.ops import Slice
from sliceoracle.ops.base import Hazard

# The interpreter takes well under a second on the largest tensor that a case may have, or it hangs.
_TIMEOUT = 10.0


class Testimony(NamedTuple):
    golden: Golden
    objection: str = ""  # why the golden cannot be trusted, if it cannot


class Oracle:
    def __init__(self, engine: str = "litert", jobs: int | None = None) -> None:
        self._pool = Pool(partial(_Witnesses, engine), jobs)
        self.engine: str = self._pool.info  # with its version

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def warm_up(self) -> None:
        """Has the workers start in the background, and one import ml_dtypes, which takes about a second."""
        dtypes = ["bfloat16", *["float32"] * (self._pool.size - 1)]
        self._pool.submit([_job(Case("warm/up", (1,), dtype, Slice((0,), (1,)))) for dtype in dtypes])

    def ask(self, cases: Sequence[Case]) -> Iterator[Testimony]:
        """In the order of the cases."""
        jobs = list(map(_job, cases))
        order = sorted(range(len(jobs)), key=lambda i: not jobs[i].legal)
        futures = dict(zip(order, self._pool.submit(jobs[i] for i in order), strict=True))
        try:
            yield from (futures.pop(i).result() for i in range(len(jobs)))
        except Halted as error:
            raise InputError(f"the oracle stopped: {error}") from None


def _harmless(case: Case) -> bool:
    """Whether the interpreter can be trusted not to damage its process."""
    if case.expect == "any":
        return case.params.hazard(case.shape, case.index_dtype) == Hazard.NONE
    return case.expect == "valid" and legal_windows(case.params, case.shape, case.index_dtype) is not None


def _job(case: Case) -> Job[Testimony]:
    request = Request(case.portable(), _TIMEOUT)
    return Job(request, _harmless(case), partial(_settle, case, request), not DTYPES[case.dtype].native)


def _settle(case: Case, request: Request, seat: Seat, response: Response, past: Past) -> Testimony:
    """A golden is only ever what the interpreter does by itself, so whatever is not routine is asked again, alone."""
    if past.calls and (response.death or not _is_routine(case, response.value)):
        seat.renew()
        response, _ = seat.ask(request)
    if response.death:
        return Testimony(Golden.of(case, CaseClass.DISPUTED, witness.ask_rules(case.call()), "undefined"))
    testimony: Testimony = response.value
    return testimony


def _is_routine(case: Case, testimony: Testimony) -> bool:
    """Whether the class is the expected one. With `any`, a dispute over a harmless call is not."""
    if case.expect == "any":
        return testimony.golden.klass != CaseClass.DISPUTED or not _harmless(case)
    return testimony.golden.klass == case.expect


class _Witnesses(Handler):
    def __init__(self, engine: str) -> None:
        try:
            self._engine = Engine.load(engine)
        except ImportError as error:
            package = "ai-edge-litert" if engine == "litert" else engine
            raise InputError(f"the engine `{engine}` cannot load ({error}); install {package}") from None
        self.info = f"{engine} {self._engine.version}"
        self.preload = (__name__,)

    def __call__(self, case: Case) -> tuple[Testimony, bool]:
        testimony = self._testimony(case)
        return testimony, _is_routine(case, testimony)

    def _testimony(self, case: Case) -> Testimony:
        try:
            call = case.call()
        except Misfit as misfit:
            return Testimony(Golden.of(case, CaseClass.DISPUTED, "undefined", "undefined"), str(misfit))
        rules, objection = witness.ask_rules(call), ""
        try:
            interpreter = witness.ask_interpreter(self._engine, call, rules)
        except Exception as error:  # a limit of the binding, or a fault of ours: it says nothing of the interpreter
            interpreter, objection = "undefined", f"the interpreter could not be asked: {error}"
        if self._engine.name == "tensorflow" and not witness.tensorflow_exception(call):
            alone = replace(call, context=())
            if not witness.same(witness.ask_rules(alone), witness.ask_tensorflow(alone)):
                objection = "tf.raw_ops disagrees with the rules"
        return Testimony(Golden.of(case, witness.classify(rules, interpreter), rules, interpreter), objection)
