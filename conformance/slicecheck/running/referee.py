"""Decides what an answer says about a case, given what its worker had done before.

Real kernels corrupt the heap, and a fresh process for every case is too slow. So workers are shared, by these rules:

1. A worker is *damaged* once a call on it may have written where it should not: a wrong answer, a crash, or an
   illegal call that was not refused. Passes, skips and clean refusals leave it sound.
2. After a refusal or a failure, the worker repeats a legal call that has passed before. To fail that is a *relapse*.
3. After a relapse or a surprise, the case is run again on a fresh worker. What it does there is its own doing.
4. What does not happen again stands if the worker was sound, with the calls that came before: the implementation
   keeps state, or races. If the worker was damaged, a fresh one repeats its harmless calls, and the failure is
   forgiven only if those still pass.
5. A busy machine may explain two timeouts, if the same calls then go through.
6. A refusal that is allowed, and a failure or a skip in a context, count only if their controls pass.
"""

from __future__ import annotations

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.results.busy import BUSY_TIMEOUTS
from slicecheck.results.controls import holds, is_refusal, with_controls
from slicecheck.results.detail import History
from slicecheck.results.outcome import DEATHS, Outcome, Standing
from slicecheck.results.reply import Reply
from slicecheck.results.result import Result, result_of
from slicecheck.workers.pool import Halted, Past, Seat
from slicecheck.workers.process import Request, Response
from sliceoracle.classes import CaseClass

# Fresh workers cost time. These limits are reached only in a run that has failed already, and past them failures stand.
CONFIRMATIONS = 16  # surprises of one class that a fresh worker has repeated
STATEFUL_FAILURES = 100  # by rule 4
_QUICK_SECONDS = 0.05
_NAMED = 5  # of the calls that came before


class _Asked(NamedTuple):
    """One call in a worker's past."""

    entry: CorpusEntry
    harmful: bool
    passed: bool


@dataclass(frozen=True)
class _Attempt:
    """One run of a case, and the check that followed it."""

    result: Result
    past: Past
    asked: Sequence[_Asked]  # the worker's latest calls, which end with the case and its check
    harmful: bool = False  # the case may have damaged the worker, whatever its controls then made of it
    relapse: Result | None = None


class Referee:
    def __init__(
        self,
        request: Callable[[CorpusEntry], Request],
        mark: Callable[[Result], Result],
        must_pass: Callable[[CorpusEntry], bool],
        like_interpreter: bool,
    ) -> None:
        """`mark` applies the baseline, and `must_pass` holds for the valid cases that it does not list."""
        self._request, self._mark, self._must_pass = request, mark, must_pass
        self._like_interpreter = like_interpreter
        self._canary: CorpusEntry | None = None  # the legal call of rule 2
        self._canary_cost = math.inf
        self._controls: dict[str, Result] = {}
        self._lacks: set[object] = set()  # refusals of neighbours that a fresh worker has repeated
        self._repeated: Counter[bool] = Counter()  # the most harmless calls that were repeated, legal or with others
        self._counts: Counter[object] = Counter()
        self._lock = threading.Lock()

    def settle(self, entry: CorpusEntry, seat: Seat, response: Response, past: Past) -> Result:
        first = self._examine(entry, seat, response, past)
        if not self._needs_fresh_worker(first) and not self._passes_at_once(entry, first.result, seat):
            return self._own_result(first, seat)
        seat.renew()
        alone = self._own_result(self._examine(entry, seat, *seat.ask(self._request(entry))), seat)
        if _surprises(alone):
            self._count(_budget(alone))
            return alone
        return self._weigh(first, alone, seat)

    def _examine(self, entry: CorpusEntry, seat: Seat, response: Response, past: Past) -> _Attempt:
        """Rules 1, 2 and 6."""
        asked = seat.recent
        result = self._judge(entry, seat, response)
        if result.klass == CaseClass.VALID and holds(result):
            self._offer_canary(entry, result)
        plain_skip = result.outcome == Outcome.SKIPPED and not entry.case.context
        if plain_skip or (holds(result) and not is_refusal(result)):
            return _Attempt(self._mark(result), past, asked)
        harmful, check, relapse = _may_damage(result), self._canary, None

        def ask(control: CorpusEntry) -> Result:
            nonlocal check, relapse
            alone, here = self._control(control, seat)
            relapse = relapse or here
            if holds(alone) and not entry.case.context:  # the legal call that is most like the case
                check = control
            return alone

        result = with_controls(entry.case, result, ask)
        if check and not relapse and seat.alive and self._counts["stateful"] < STATEFUL_FAILURES:
            again = self._judge(check, seat, seat.ask(self._request(check))[0])
            if again.failed:
                relapse = again
                seat.renew()
        return _Attempt(self._mark(result), past, asked, harmful, relapse)

    def _offer_canary(self, entry: CorpusEntry, passed: Result) -> None:
        """It is repeated after every failure, so a slow one, or one without values to check, gives way."""
        cost = math.inf if "empty-output" in passed.features else max(passed.seconds, _QUICK_SECONDS)
        better = not self._canary or cost < self._canary_cost / 2
        if better and self._must_pass(entry):  # a case that the baseline lists may pass by luck
            self._canary, self._canary_cost = entry, cost

    def _control(self, control: CorpusEntry, seat: Seat) -> tuple[Result, Result | None]:
        """Its result alone, which is worked out once; and its failure, if it failed only on this worker."""
        if known := self._controls.get(control.case.id):
            return known, None
        here = alone = self._judge(control, seat, seat.ask(self._request(control))[0])
        if here.failed and _lack(control, here) not in self._lacks:
            seat.renew()
            alone = self._judge(control, seat, seat.ask(self._request(control))[0])
            if lack := _lack(control, alone):
                self._lacks.add(lack)
        if _may_damage(alone):  # that is the control's doing, and must not excuse what the next case does
            seat.renew()
        self._controls[control.case.id] = alone
        return alone, here if here.failed and holds(alone) else None

    def _judge(self, entry: CorpusEntry, seat: Seat, response: Response) -> Result:
        reply = Reply(response.death, response.message) if response.death else Reply(*response.value)
        if reply.kind == "lost":
            raise Halted(reply.message)
        if response.log or response.death:
            reply = reply._replace(log=response.log + reply.log, seconds=reply.seconds or response.seconds)
        result = result_of(entry, reply, like_interpreter=self._like_interpreter)
        harmful = _may_damage(result)
        seat.damaged |= harmful
        seat.recent.append(_Asked(entry, harmful, result.klass == CaseClass.VALID and holds(result)))
        return result

    def _needs_fresh_worker(self, attempt: _Attempt) -> bool:
        """Rule 3."""
        if not attempt.past.calls:  # it was on one, but the machine may have been busy
            hung = attempt.result.outcome == Outcome.TIMEOUT and _surprises(attempt.result)
            return hung and self._count("hung at once") <= BUSY_TIMEOUTS
        if attempt.relapse or not _surprises(attempt.result):
            return attempt.relapse is not None
        if self._counts["stateful"] >= STATEFUL_FAILURES:
            return False
        return attempt.result.outcome in DEATHS or self._counts[_budget(attempt.result)] < CONFIRMATIONS

    def _passes_at_once(self, entry: CorpusEntry, result: Result, seat: Seat) -> bool:
        """Where no fresh worker is spent on a failure, a second call on the same one still shows a race or a count."""
        if not result.failed or not _surprises(result) or result.seconds > _QUICK_SECONDS or not seat.alive:
            return False
        if self._counts[_budget(result)] < CONFIRMATIONS or self._counts["stateful"] >= STATEFUL_FAILURES:
            return False
        return not self._judge(entry, seat, seat.ask(self._request(entry))[0]).failed

    def _own_result(self, attempt: _Attempt, seat: Seat) -> Result:
        """What an attempt shows by itself."""
        if attempt.relapse and not attempt.harmful:
            return self._held_against(attempt, _relapsed(attempt.result, attempt.relapse), attempt.result, seat)
        confirmed = attempt.result.failed and not attempt.past.calls
        return replace(attempt.result, confirmed=True) if confirmed else attempt.result

    def _weigh(self, first: _Attempt, alone: Result, seat: Seat) -> Result:
        """Rule 4: the first attempt went wrong, and the one on a fresh worker did not."""
        if first.result.failed and _surprises(first.result):
            failure = first.result
        elif first.relapse and not first.harmful and not alone.after:
            failure = _relapsed(first.result, first.relapse)
        else:
            return alone if first.result.outcome == alone.outcome or alone.after else _forgiven(first.result, alone)
        if first.past.damaged and not self._fails_undamaged(first.asked, failure.outcome, seat):
            return _forgiven(failure, alone)
        return self._held_against(first, failure, alone, seat)

    def _fails_undamaged(self, asked: Sequence[_Asked], outcome: Outcome, seat: Seat) -> bool:
        """Whether the harmless calls alone go wrong. `outcome` is that of the failure that the damage might explain.

        They are made twice over, which makes up for the calls that are left out, and spares all shorter lists a turn.
        """
        harmless = [call for call in asked if not call.harmful]
        legal = all(call.entry.golden.klass == CaseClass.VALID for call in harmless)
        if not self._canary or len(asked) <= self._repeated[legal] or self._counts["stateful"] >= STATEFUL_FAILURES:
            return False
        seat.renew()
        try:
            for call in [*harmless, _Asked(self._canary, False, True)] * 2:
                again = self._mark(self._judge(call.entry, seat, seat.ask(self._request(call.entry))[0]))
                spoilt = call.passed and again.failed and again.outcome != Outcome.TIMEOUT  # that may be the machine
                dies_alike = again.klass == CaseClass.VALID and again.outcome == outcome in DEATHS
                if (spoilt or dies_alike) and _surprises(again):
                    return True
                if seat.damaged:
                    break
            self._repeated[legal] = max(self._repeated[legal], seat.calls)
            return False
        finally:
            seat.renew()

    def _held_against(self, attempt: _Attempt, failure: Result, otherwise: Result, seat: Seat) -> Result:
        """A failure on a sound worker, with the calls that came before it."""
        ids = [call.entry.case.id for call in list(attempt.asked)[-_NAMED - 4 :]]
        place = max(i for i, id in enumerate(ids) if id == failure.id)
        relapsed = failure is not attempt.result  # then the case itself is one of the calls that came before
        history = History(attempt.past.calls + relapsed, tuple(ids[: place + relapsed][-_NAMED:]), otherwise.outcome)
        result = self._mark(replace(failure, after=history))
        fails_run = result.baseline == Standing.UNLISTED
        if failure.outcome == Outcome.TIMEOUT and self._machine_was_busy(attempt.asked, seat):
            return replace(_forgiven(failure, otherwise), busy=history if fails_run else None)
        if fails_run:
            self._count("stateful")
        return result

    def _machine_was_busy(self, asked: Sequence[_Asked], seat: Seat) -> bool:
        """Rule 5."""
        if self._count("busy") > BUSY_TIMEOUTS:
            return False
        seat.renew()
        went_through = not any(seat.ask(self._request(call.entry))[0].death for call in list(asked))
        seat.renew()
        return went_through

    def _count(self, what: object) -> int:
        with self._lock:
            self._counts[what] += 1
            return self._counts[what]


def _may_damage(result: Result) -> bool:
    """Rule 1."""
    if result.outcome == Outcome.DISPUTED:
        return result.side == "undefined" or (
            result.side == "interpreter" and result.expectation.interpreter != "refuses"
        )
    return result.outcome in (Outcome.WRONG, Outcome.ACCEPTED, *DEATHS)


def _lack(control: CorpusEntry, result: Result) -> object:
    """What a refusal of neighbours has in common with the many others of its kind, or None for any other result."""
    if not control.case.context or result.outcome != Outcome.REFUSED:
        return None
    return result.dtype, re.sub(r"\d+", "", result.message)


def _surprises(result: Result) -> bool:
    """Whether it is a failure that the baseline does not know, or a pass where it lists one."""
    return result.baseline == Standing.FIXED or (result.failed and result.baseline != Standing.KNOWN)


def _budget(result: Result) -> object:
    return result.klass, result.baseline == Standing.NEW


def _relapsed(result: Result, relapse: Result) -> Result:
    """The relapse, as a failure of the case that it followed. Running that case alone runs its check too."""
    said = f": {relapse.message}" if relapse.message else ""
    message = f"after this call, the legal call {relapse.call}, which passes alone, is {relapse.outcome}{said}"
    return replace(
        result, outcome=relapse.outcome, reason="state", side="", message=message, log=result.log + relapse.log
    )


def _forgiven(failure: Result, alone: Result) -> Result:
    return replace(alone, unstable=f"{failure.outcome}: {failure.message}")
