"""Asks the witnesses about cases, in workers, so that the interpreter's crash is one case's result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

from slicecheck.contract import DeviceLost
from slicecheck.corpus.case import Case
from slicecheck.corpus.goldens import Golden
from slicecheck.support.errors import InputError
from slicecheck.workers.pool import Assessed, Job, Pool
from slicecheck.workers.process import Response
from sliceoracle import witness
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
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
        self._pool: Pool[Testimony] = Pool(partial(_Witnesses, engine), jobs, _TIMEOUT)
        self.engine: str = self._pool.info["engine"]  # with its version

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def warm_up(self) -> None:
        """Has the workers start and import ml_dtypes in the background, which takes each about a second."""
        case = Case("warm/up", (1,), "bfloat16", Slice((0,), (1,)))
        for _ in range(self._pool.size):
            self._pool.submit(Job(case, True, partial(_assess, case)))

    def ask(self, cases: Sequence[Case]) -> Iterator[Testimony]:
        """In the order of the cases."""
        jobs = [Job(case, _harmless(case), partial(_assess, case)) for case in cases]
        futures = {i: self._pool.submit(jobs[i]) for i in sorted(range(len(jobs)), key=lambda i: not jobs[i].legal)}
        try:
            yield from (futures.pop(i).result().result for i in range(len(jobs)))
        except DeviceLost as error:
            raise InputError(f"the oracle stopped: {error}") from None


def _harmless(case: Case) -> bool:
    """Whether the interpreter can be trusted not to damage its process."""
    if case.expect == "any":
        return case.params.hazard(case.shape, case.index_dtype) == Hazard.NONE
    return case.expect == "valid" and legal_windows(case.params, case.shape, case.index_dtype) is not None


def _assess(case: Case, answer: Response) -> Assessed[Testimony]:
    if answer.death:
        golden = Golden.of(case, CaseClass.DISPUTED, witness.ask_rules(case.call()), "undefined")
        return Assessed(Testimony(golden), failed=True, surprising=True)
    testimony: Testimony = answer.value
    surprising = testimony.golden.klass == CaseClass.DISPUTED and case.expect != "disputed" and _harmless(case)
    surprising = surprising or case.expect not in ("any", testimony.golden.klass)
    return Assessed(testimony, surprising, surprising)


class _Witnesses:
    def __init__(self, engine: str) -> None:
        try:
            self._engine = Engine.load(engine)
        except ImportError as error:
            package = "ai-edge-litert" if engine == "litert" else engine
            raise InputError(f"the engine `{engine}` cannot load ({error}); install {package}") from None
        self.info = {"engine": f"{engine} {self._engine.version}"}

    def __call__(self, case: Case) -> Testimony:
        call = case.call()
        rules, objection = witness.ask_rules(call), ""
        try:
            interpreter = witness.ask_interpreter(self._engine, call, rules)
        except Exception as error:  # a limit of the binding, or a fault of ours: it says nothing of the interpreter
            interpreter, objection = "undefined", f"the interpreter could not be asked: {error}"
        held = self._engine.name == "tensorflow" and not witness.tensorflow_exception(call)
        if held and not witness.same(rules, witness.ask_tensorflow(call)):
            objection = "tf.raw_ops disagrees with the rules"
        return Testimony(Golden.of(case, witness.classify(rules, interpreter), rules, interpreter), objection)

    def close(self) -> None:
        pass
